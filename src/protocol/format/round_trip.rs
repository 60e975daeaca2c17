//! Parse, write, parse is the identity in every store.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::scar::{Dependency, ScarFile};
use super::{message, notes};
use crate::protocol::record::{Block, Trailer};

const TEXT: &str = r#"(?s)[a-z:#|'"`\\ \-\[\{é日\u{85}\u{2028}\u{1b}\t\n]{0,20}|no|null|~|1234e56|---"#;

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
    fn scar_files(texts in prop::collection::vec(TEXT, 6)) {
        let mut scar = ScarFile { id: "x".into(), title: "t".into(), lesson: texts[0].clone(), ..ScarFile::default() };
        scar.anchors.files = texts[1..3].to_vec();
        scar.anchors.dependencies = vec![Dependency { name: "d".into(), version: texts[3].clone() }];
        scar.baseline.insert(texts[4].clone(), "digest".into());
        scar.body = texts[5].trim().into();
        prop_assert_eq!(ScarFile::parse(&scar.render()).map_err(|error| error.to_string()), Ok(scar));
    }
}
