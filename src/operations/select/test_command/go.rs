//! `go test`

use std::collections::BTreeSet;

use super::{Suite, below, words_of};
use crate::analysis::code::diff::FileChange;
use crate::protocol::path;

const OTHER_SYSTEMS: [&str; 8] =
    ["windows", "darwin", "freebsd", "netbsd", "openbsd", "solaris", "plan9", "wasm"];

pub fn command(suite: &Suite) -> Option<Vec<String>> {
    let ((module, ..), test) = (suite.above(&["go.mod"]).next()?, suite.first);
    // A tag of the project's own keeps a test out of a plain run.
    let is_tagged = |line: &str| {
        line.starts_with("//go:build") && !["linux", "unix", "!"].iter().any(|it| line.contains(it))
    };
    let is_for_other_system = OTHER_SYSTEMS.iter().any(|system| test.path.contains(&format!("_{system}_")));
    let is_outside_workspace =
        suite.above(&["go.work"]).any(|(folder, _, text)| !text.contains(below(folder, module)));
    if test.new.lines().any(is_tagged) || is_for_other_system || is_outside_workspace {
        return None;
    }
    let package = |file: &&FileChange| format!("./{}", below(module, path::parent(&file.path)));
    let packages: BTreeSet<_> = suite.tests.iter().chain([&test]).map(package).collect();
    let words: &[&str] = if module.is_empty() { &["go", "test"] } else { &["go", "test", "-C", module] };
    words_of(words, packages)
}
