use std::path::Path;
use std::process::Command;

use crate::support::{BINARY, Repo};

use crate::suite;

fn cases() -> Vec<suite::Case> {
    suite::load(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_fold_is_the_same_in_a_real_repository() {
    let (repo, mut cases) = (Repo::nowhere(), cases());
    // A case can name a signer, and a real commit needs the key. The tests of trust have keys.
    cases.retain(|case| case.input["op"] == "fold" && !case.input.to_string().contains("\"signer\""));
    // A random history may have commits that no branch of a real one would order in the same way.
    cases.retain(|case| !case.name.contains("/found-"));
    assert!(cases.len() > 50);
    let failure = |mut case: suite::Case| {
        case.input["git"] = true.into();
        case.failure(repo.command(BINARY).arg("conform")).unwrap()
    };
    assert_eq!(cases.into_iter().filter_map(failure).collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn the_shipped_suite_has_every_case() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance/suite.jsonl");
    let text: String = cases().iter().map(suite::Case::line).collect();
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&file, &text).unwrap();
    }
    assert!(std::fs::read_to_string(file).unwrap() == text, "run `UPDATE_GENERATED=1 cargo test`");
}

#[test]
fn every_case_is_in_a_level() {
    let groups = suite::groups_of("writer").unwrap();
    assert_eq!(cases().iter().find(|case| !groups.contains(&case.group())).map(|case| &case.name), None);
    assert!(!suite::groups_of("reader").unwrap().contains(&"fold"));
}

#[test]
fn the_binary_passes_every_case() {
    let repo = Repo::nowhere();
    let failure = |case: &suite::Case| case.failure(repo.command(BINARY).arg("conform")).unwrap();
    assert!(cases().len() > 100);
    assert_eq!(cases().iter().filter_map(failure).collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn the_runner_fails_a_wrong_implementation() {
    let script = format!("'{BINARY}' conform | sed s/claim/directive/");
    let fails = |name: &str| {
        let case = cases().into_iter().find(|case| case.name == name).unwrap();
        case.failure(Command::new("sh").args(["-c", &script])).unwrap().is_some()
    };
    assert!(fails("grade/untrusted"));
    assert!(!fails("grade/directive"));
}

#[test]
fn git_agrees_with_the_cases_for_the_exact_reader() {
    let repo = Repo::nowhere();
    for case in cases().iter().filter(|case| case.input["op"] == "trailers") {
        let git = repo.exec(
            "git",
            "interpret-trailers --parse --no-divider",
            case.input["message"].as_str().unwrap(),
        );
        assert_eq!(
            serde_json::json!(git.out.lines().collect::<Vec<_>>()),
            case.expect["trailers"],
            "{}",
            case.name
        );
    }
}

#[test]
fn the_spec_names_every_case_and_no_other() {
    let spec = Path::new(env!("CARGO_MANIFEST_DIR")).join("spec").read_dir().unwrap();
    let spec = spec.filter(|file| file.as_ref().unwrap().path().extension().unwrap() == "md");
    let text: String = spec.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    // A citation is `[group: name, name]`.
    let citation = regex::Regex::new(r"\[([a-z]+): ([a-z0-9,\s-]+)\]").unwrap();
    let mut named = std::collections::BTreeSet::new();
    for found in citation.captures_iter(&text) {
        named.extend(found[2].split(',').map(|name| format!("{}/{}", &found[1], name.trim())));
    }
    let existing =
        cases().into_iter().map(|case| case.name).filter(|name| !name.contains("/found-")).collect();
    assert_eq!(named.symmetric_difference(&existing).collect::<Vec<_>>(), [""; 0]);
}
