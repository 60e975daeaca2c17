//! Parse, write, parse is the identity in every store.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::scar::{self, Dependency, ScarFile};
use super::{message, notes};
use crate::protocol::record::{Block, Trailer};

const TEXT: &str =
    r#"(?s)[a-z:#|'"`\\ \-\[\{é日\u{85}\u{2028}\u{1b}\u{202e}\u{e0041}\t\n]{0,20}|no|null|~|1234e56|---"#;

fn block() -> impl Strategy<Value = Block> {
    let key =
        prop::sample::select(&["Warn", "ruled-out", "Limit", "Blast", "Record-Id", "Expires", "X-Any"][..]);
    let trailer = (key, TEXT).prop_map(|(key, value)| Trailer::new(key, value.replace('\n', " ").trim()));
    prop::collection::vec(trailer, 1..6)
        .prop_map(|all| Block::new(&all))
        .prop_filter("a record", Block::is_record)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn trailers(block in block()) {
        prop_assert_eq!(message::read(&format!("Subject\n\n{block}")).blocks(), [block]);
    }

    #[test]
    fn notes(blocks in prop::collection::vec(block(), 1..4)) {
        prop_assert_eq!(notes::read(&notes::write(&blocks)).blocks(), blocks);
    }

    #[test]
    fn scar_files(texts in prop::collection::vec(TEXT.prop_filter("a blank is an absence", |text| !text.trim().is_empty()), 6)) {
        let mut scar = ScarFile { id: "x".into(), title: "t".into(), lesson: texts[0].clone(), ..ScarFile::default() };
        scar.anchors.files = texts[1..3].to_vec();
        scar.anchors.dependencies = vec![Dependency { name: "d".into(), version: texts[3].clone() }];
        scar.baseline.insert(texts[4].clone(), "digest".into());
        scar.body = texts[5].trim().into();
        prop_assert_eq!(ScarFile::parse(&scar.render()).map_err(|error| error.to_string()), Ok(scar));
    }
}

#[test]
fn a_new_scar_file_is_plain_to_any_reader() {
    let mut scar = ScarFile { id: "no".into(), lesson: "a\u{202e}b\u{1b}\n".into(), ..ScarFile::default() };
    scar.anchors.files = vec!["1e3".into()];
    scar.anchors.dependencies = vec![Dependency::parse("d@1.10")];
    for key in ["a.py#f", "b\u{202e}", "on"] {
        scar.baseline.insert(key.into(), "2026-01-01".into());
    }
    let expected = r#"---
id: "no"
lesson: "a\u202eb\e\n"
anchors:
  files:
    - "1e3"
  dependencies:
    - name: "d"
      version: "1.10"
baseline:
  "a.py#f": "2026-01-01"
  "b\u202e": "2026-01-01"
  "on": "2026-01-01"
---
"#;
    assert_eq!(scar.render(), expected);
}

#[test]
fn the_line_of_a_key_is_not_one_that_only_looks_like_it() {
    let text =
        "\n---\nlesson: |\n  state: é\nlifecycle:\n  state: active\nanchors: {files: [a]}\n---\nid: body\n";
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        assert_eq!(["state", "files", "id"].map(|key| scar::line_of(&text, key)), [6, 7, 1]);
    }
}

#[test]
fn a_key_too_long_for_one_line_keeps_its_invisible_characters() {
    let mut scar = ScarFile { id: "x".into(), title: "t".into(), ..ScarFile::default() };
    scar.baseline.insert("\u{200e}a/".repeat(500), "digest".into());
    assert!(scar.render().is_ascii());
    assert_eq!(ScarFile::parse(&scar.render()).map_err(|error| error.to_string()), Ok(scar));
}
