//! Which commits count as fixes, in the layouts and the languages that projects have.

use crate::support::{Repo, column, source};

/// The kinds of precedent that a file has, after a commit with this message changed it.
fn kinds(repo: &Repo, file: &str, message: &str) -> Vec<String> {
    repo.commit(file, &source("before"), "Start it");
    repo.commit(
        file,
        &source("before").replace("compute_before(value, 3)", "checked(value, three)"),
        message,
    );
    column(&repo.json(&format!("query {file}"))["precedents"], "kind")
}

#[test]
fn a_fix_is_known_in_the_words_that_people_use() {
    for message in [
        "Fix XSS in comments",
        "🐛 Escape the title",
        "修复登录失败",
        "Corrige el cálculo del total",
        "ログインの不具合を修正",
    ] {
        assert_eq!(kinds(&Repo::new(), "app.py", message), ["fix"], "{message}");
    }
    for message in ["Fix a typo", "Add a dark theme", "Bump the version"] {
        assert!(kinds(&Repo::new(), "app.py", message).is_empty(), "{message}");
    }
}

#[test]
fn a_package_named_example_has_a_past_and_a_folder_of_examples_has_none() {
    assert_eq!(kinds(&Repo::new(), "src/main/java/com/example/App.java", "Fix a crash"), ["fix"]);
    assert!(kinds(&Repo::new(), "examples/demo.py", "Fix a crash").is_empty());
}

#[test]
fn a_squash_that_lists_a_revert_of_its_own_step_is_no_revert() {
    let message = format!(
        "Fix a crash (#4)\n\n* Try\n\n* Revert \"Try\"\n\nThis reverts commit {}.",
        "ab12".repeat(10)
    );
    assert_eq!(kinds(&Repo::new(), "app.py", &message), ["fix"]);
}

#[test]
fn a_fix_that_only_its_merge_announces_is_found() {
    let repo = Repo::new();
    repo.commit("app.py", &source("before"), "Start it");
    repo.git("switch -qc topic");
    repo.commit("app.py", &source("after"), "wip");
    repo.git("switch -q main");
    repo.git(
        "merge -q --no-ff topic -m 'Merge pull request #3 from dev/topic' -m 'Fix a crash at the start'",
    );
    assert_eq!(column(&repo.json("query app.py")["precedents"], "subject"), ["Fix a crash at the start"]);
}

#[test]
fn generated_and_vendored_files_have_no_past() {
    for attribute in ["linguist-generated", "linguist-vendored=true"] {
        let repo = Repo::new();
        repo.commit(".gitattributes", &format!("api/*.py {attribute}\n"), "Mark them");
        assert!(kinds(&repo, "api/client.py", "Fix a crash").is_empty(), "{attribute}");
    }
}

#[test]
fn a_project_states_its_own_sources_tests_and_words() {
    let repo = Repo::new();
    assert!(kinds(&repo, "docs/site.py", "MENDS the total").is_empty());
    repo.commit(
        ".gitscars/config.yaml",
        "sources: [docs]\ntests: [checks]\nfix_words: [mends]\n",
        "Settings",
    );
    assert_eq!(column(&repo.json("query docs/site.py")["precedents"], "kind"), ["fix"]);
    repo.write("checks/totals.py", "assert total() == 3\n");
    repo.commit("docs/site.py", &source("again"), "Mends the total again");
    assert_eq!(repo.json("query docs/site.py")["precedents"][0]["test"], "checks/totals.py");
}

#[test]
fn settings_are_read_with_any_line_ending() {
    for ending in ["\r\n", "\r"] {
        let repo = Repo::new();
        let settings = ["# Ours", "sources: [docs]", "fix_words: [mends]", ""].join(ending);
        repo.commit(".gitscars/config.yaml", &settings, "Settings");
        assert_eq!(kinds(&repo, "docs/site.py", "Mends the total"), ["fix"], "{ending:?}");
    }
}

#[test]
fn the_test_of_a_fix_is_one_that_can_be_run() {
    let repo = Repo::new();
    repo.commit("app.c", &source("before"), "Start it");
    repo.write("tests/Makefile", "all: totals\n");
    repo.write("tests/unit/totals.tcl", "assert_equal 3 [total]\n");
    repo.commit("app.c", &source("after"), "Fix the total");
    assert_eq!(repo.json("query app.c")["precedents"][0]["test"], "tests/unit/totals.tcl");
}
