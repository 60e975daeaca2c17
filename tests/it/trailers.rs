//! The exact reader, with git as the oracle.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::{Repo, seeded};

const LINES: &[&str] = &[
    "",
    "",
    "",
    "",
    " ",
    "\t",
    "\r",
    "Subject",
    "some prose here",
    "Warn: a",
    "Warn: b ",
    "warn:c",
    "Limit : d",
    "Limit\t:\te",
    "Empty:",
    "Empty: ",
    "A_b: x",
    "TWO WORDS: x",
    "https://example.com",
    ": x",
    "-: x",
    " folded",
    "\tfolded  ",
    "  Key: in",
    "# comment",
    "#Key: x",
    "Signed-off-by: A",
    "signed-off-by: B",
    "Signed-off-by:C",
    "(cherry picked from commit abc)",
    "(cherry picked from commit a: b)",
    "---",
    "--- x",
    "Conflicts:",
    "\tsrc/a.c",
    "Key: é\u{a0}",
    "Key: a\r",
    "\u{c}x",
    "Key: \u{b}v\u{c}",
    "Ключ: x",
    "# ------------------------ >8 ------------------------",
];

#[test]
fn the_exact_reader_agrees_with_git() {
    const MARK: &str = "Z\n\nEnd-Of-Case: x\n";
    let repo = Repo::nowhere();
    let line = prop_oneof![3 => prop::sample::select(LINES), 1 => Just(""), 2 => Just("Key: value")];
    let message =
        (prop::collection::vec(line, 0..10), prop::sample::select(&["\n", "\n", "\r\n"][..]), any::<bool>())
            .prop_map(|(lines, end, last)| lines.join(end) + if last { end } else { "" });
    let mut runner = TestRunner::new(seeded(1));
    let messages: Vec<_> = (0..6000).map(|_| message.new_tree(&mut runner).unwrap().current()).collect();
    repo.write("mark", MARK);
    let mut files = String::new();
    for (n, message) in messages.iter().enumerate() {
        repo.write(&n.to_string(), message);
        files += &format!(" {n} mark");
    }
    let answers =
        repo.exec("git", &format!("interpret-trailers --parse --no-divider{files}"), "").code(0).out;
    let answers: Vec<_> = answers.split_terminator("End-Of-Case: x\n").collect();
    assert_eq!(answers.len(), messages.len());
    assert!(answers.iter().filter(|answer| !answer.is_empty()).count() > 500);
    for (message, git) in messages.iter().zip(answers) {
        let ours: String = git_scars::protocol::parse(message)
            .trailers
            .iter()
            .map(|t| format!("{}: {}\n", t.key, t.value))
            .collect();
        assert_eq!(ours, git, "{message:?}");
    }
}

#[test]
fn parse_needs_no_repository_and_reads_a_file_as_saved() {
    let repo = Repo::nowhere();
    repo.write("message", "\u{feff}Fix\r\n\r\nWarn: a\r\nRecord-Id: r-aaaaaa\r\n\r\nCo-authored-by: A\r\n");
    let parsed = repo.json("parse --message-file message");
    assert_eq!(parsed["trailers"], serde_json::json!([{ "key": "Co-authored-by", "value": "A" }]));
    assert_eq!(parsed["records"][0]["flags"][0], "recovered");
    repo.run("parse --message-file missing").code(3).says("missing");
}
