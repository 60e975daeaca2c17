//! `cargo test`

use std::collections::BTreeSet;

use super::{Suite, below, words_of};
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::{inline_tests, test_cases};
use crate::analysis::words::terms;
use crate::protocol::path;

/// What a `cfg` may ask for, and be true on a usual machine once its features are on.
const USUAL: [&str; 7] = ["all", "any", "feature", "unix", "test", "panic", "debug_assertions"];

fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('"').skip(1).step_by(2)
}

/// The features that make a condition true. `None` if it takes more than that.
fn features_for(condition: &str) -> Option<Vec<&str>> {
    let mut parts = condition.split("not(");
    let wanted: Vec<_> =
        parts.next().into_iter().chain(parts.filter_map(|rest| Some(rest.split_once(')')?.1))).collect();
    let words = wanted.iter().flat_map(|part| part.split('"').step_by(2)).flat_map(terms::words);
    let is_usual = words.into_iter().all(|word| USUAL.contains(&word)) && !condition.contains("not(feature");
    let features =
        wanted.iter().flat_map(|part| part.split("feature").skip(1)).filter_map(|rest| quoted(rest).next());
    is_usual.then(|| features.collect())
}

/// The features that a file's tests need. `None` if they would pass without running.
fn features_of(source: &str) -> Option<Vec<&str>> {
    let conditions = |opening| source.split(opening).skip(1).filter_map(|rest: &str| rest.split(")]").next());
    let mut features = conditions("#![cfg(").map(features_for).collect::<Option<Vec<_>>>()?;
    features.extend(conditions("#[cfg(").filter_map(features_for));
    let is_all_ignored =
        source.contains("#[ignore") && source.matches("#[ignore").count() >= source.matches("test]").count();
    (!is_all_ignored).then(|| features.concat())
}

/// The target that a test is in, and the features that the manifest requires for it.
fn target_of<'t>(
    suite: &Suite,
    package: &str,
    manifest: &'t str,
    test: &'t FileChange,
) -> Option<(&'t str, Vec<&'t str>)> {
    let file = below(package, &test.path);
    let name = match file.split('/').collect::<Vec<_>>()[..] {
        ["tests", name] => name.trim_end_matches(".rs"),
        ["tests", folder, ..]
            if suite.memory.exists(&path::join(package, &format!("tests/{folder}/main.rs"))) =>
        {
            folder
        }
        _ => return None,
    };
    let mut sections = manifest.split("[[test]]").skip(1).filter_map(|rest| rest.split("\n[").next());
    let Some(section) = sections.find(|section| quoted(section).any(|value| value == name || value == file))
    else {
        return (!manifest.contains("autotests")).then_some((name, Vec::new()));
    };
    let value = |key, end| {
        section.split_once(key).and_then(|(_, rest): (_, &str)| rest.split(end).next()).unwrap_or_default()
    };
    Some((quoted(value("\nname", '\n')).next()?, quoted(value("required-features", ']')).collect()))
}

pub fn command(suite: &Suite) -> Option<Vec<String>> {
    let ((package, _, manifest), first) = (suite.above(&["Cargo.toml"]).next()?, suite.first);
    let (mut arguments, mut features, mut targets) = (Vec::new(), BTreeSet::new(), Vec::new());
    for test in suite.tests.iter().filter(|test| test_cases::are_in(&test.path, &test.new)) {
        let (target, required) = target_of(suite, package, &manifest, test)?;
        features.extend(required.into_iter().chain(features_of(&test.new)?));
        targets.extend(["--test".to_owned(), target.to_owned()]);
    }
    if suite.tests.is_empty() {
        targets.extend(inline_tests::first_added(&first.path, &first.old, &first.new));
    }
    if !package.is_empty() {
        arguments.extend(["--manifest-path".into(), path::join(package, "Cargo.toml")]);
    }
    if !features.is_empty() {
        arguments.extend(["--features".into(), Vec::from_iter(features).join(",")]);
    }
    words_of(&["cargo", "test"], arguments.into_iter().chain(targets))
}
