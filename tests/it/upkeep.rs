//! Living with scar files: harm refuses a commit, and other drift does not.

use crate::drift::active_scar;
use crate::support::{Repo, column, record};

const BUGGY: &str = "def mean(items):\n    log('start')\n    check_all(items)\n    result = sum(items) / len(items)\n    audit(result)\n    log('end')\n    return result\n";
const TEST: &str = "# An empty cart has no mean.\ngrep -q 'max(len' stats.py\n";

fn fixed() -> String {
    BUGGY.replace("/ len(items)", "/ max(len(items), 1)")
}

/// A clone that was set up afresh, with a proven scar of a real fix.
fn proven() -> (Repo, String) {
    let repo = Repo::trusting();
    repo.commit("stats.py", BUGGY, "Add the mean");
    repo.write("tests/empty.sh", TEST);
    repo.commit("stats.py", &fixed(), "Fix the mean of an empty cart");
    repo.run("init").code(0);
    let id =
        repo.json("add from-commit HEAD --verify 'sh tests/empty.sh'")["id"].as_str().unwrap().to_owned();
    repo.run(&format!("verify {id} --yes")).code(0);
    repo.run(&format!("promote {id}")).code(0);
    repo.commit_all("Add a scar");
    (repo, id)
}

fn edit(repo: &Repo, file: &str, old: &str, new: &str) {
    assert!(repo.read(file).contains(old), "{old}");
    repo.write(file, repo.read(file).replace(old, new));
}

#[test]
fn drift_near_an_intact_fix_waits_for_nobody() {
    let (repo, id) = proven();
    edit(&repo, "stats.py", "'start'", "'begin'");
    assert_eq!(repo.try_git("commit -qam Reword").code(0).err, "");
    assert!(!repo.run("review").out.contains(&id));
    repo.run("check").code(2).says(&id);
}

#[test]
fn harmless_drift_of_the_fix_itself_is_one_line_of_advice() {
    let (repo, id) = proven();
    edit(&repo, "stats.py", "result = sum", "result = 1.0 * sum");
    let done = repo.try_git("commit -qam Reword").code(0).says(&id).says("git scars review");
    assert_eq!(done.err.lines().count(), 1);
    repo.run("check").code(2);
    repo.run("check --fail-on harm").code(0).says("warning");
    edit(&repo, "stats.py", "'end'", "'done'");
    assert_eq!(repo.try_git("commit -qam Again").code(0).err, "");
}

#[test]
fn a_strict_clone_refuses_drift_and_names_the_setting() {
    let (repo, _) = proven();
    repo.git("config scars.drift strict");
    edit(&repo, "stats.py", "'start'", "'begin'");
    repo.try_git("commit -qam Reword").code(1).says("scars.drift advise");
    repo.sh("git add -u; git scars reaffirm --staged; git commit -qm Reword; git scars check").code(0);
}

#[test]
fn each_kind_of_harm_refuses_the_commit_and_the_reaffirmation() {
    let (repo, id) = proven();
    let scar = format!(".gitscars/scars/{id}.md");
    let refused = |rule: &str| {
        repo.try_git("commit -qam Tidy").code(1).says(rule);
        repo.run("check --fail-on harm").code(1).says(rule);
        repo.run("check --diff HEAD --fail-on harm").code(1).says(rule);
        repo.run(&format!("reaffirm {id}")).code(3).says("not reaffirmed");
        repo.git("reset -q --hard");
    };
    repo.write("stats.py", BUGGY);
    refused("bad_pattern_present");
    edit(&repo, "stats.py", "sum(items) / max(len(items), 1)", "average(items)");
    refused("good_pattern_absent");
    repo.git("rm -q tests/empty.sh");
    refused("proof_deleted");
    repo.write("tests/empty.sh", "true\n");
    refused("proof_deleted");

    let without_patterns: String =
        repo.read(&scar).split_inclusive('\n').filter(|line| !line.contains("_pattern:")).collect();
    repo.commit(&scar, &without_patterns, "Drop the patterns");
    repo.write("stats.py", BUGGY.replace("result", "outcome"));
    refused("fix_undone");
}

#[test]
fn code_that_moves_or_is_renamed_does_no_harm_and_is_followed() {
    let (repo, id) = proven();
    edit(&repo, "stats.py", "def mean", "def average");
    repo.try_git("commit -qam Rename").code(0);
    repo.run("check").code(2).says("is now `average` in stats.py").lacks("symbol_missing");
    repo.sh(&format!("git scars reaffirm {id}; git commit -qm Follow; git scars check")).code(0);

    repo.write("maths.py", fixed().replace("def mean", "def average").replace("'end'", "'done'"));
    repo.commit("stats.py", "from maths import average\n", "Move");
    repo.run("check").code(2).says("moved to maths.py and changed").lacks("good_pattern_absent");
    repo.write("maths.py", BUGGY.replace("def mean", "def average"));
    repo.try_git("commit -qam Tidy").code(1).says("bad_pattern_present");
}

#[test]
fn comments_and_layout_are_no_drift_in_a_whole_file_either() {
    for (file, before, after) in [
        (
            "a.c",
            "/* Retruns 0. */\nint f(void) { return 0; }\n",
            "/* Returns 0. */\nint f(void)\n{\n\treturn 0;\n}\n",
        ),
        ("a.sql", "select 0; -- one\n", "-- two\nselect\n  0;\n"),
    ] {
        let repo = Repo::new();
        repo.commit(file, before, "Add");
        active_scar(&repo, &format!("--files {file}"));
        repo.commit_all("Add a scar");
        repo.commit(file, after, "Format");
        repo.run("check").code(0);
        repo.write(file, after.replace('0', "1"));
        repo.run("check").code(2);
    }
}

#[test]
fn reaffirmations_of_one_function_merge_and_rebase_fresh() {
    for join in ["merge -q --no-edit topic", "rebase -q topic"] {
        let (repo, id) = proven();
        repo.git("config scars.drift strict");
        for (branch, old, new) in [("-b topic", "'start'", "'begin', 1"), ("main", "log('end')", "flush()")] {
            repo.git(&format!("checkout -q {branch}"));
            edit(&repo, "stats.py", old, new);
            repo.sh(&format!("git scars reaffirm {id} --because 'still guarded'; git commit -qam Edit"))
                .code(0);
        }
        repo.git(join);
        repo.run("check").code(0);
        repo.run(&format!("show {id}")).says("reaffirmed").says("still guarded");
        edit(&repo, "stats.py", "audit", "report");
        repo.run("check").code(2);
    }
}

#[test]
fn a_commit_record_is_not_reaffirmed_with_its_bug_back() {
    let repo = Repo::trusting();
    repo.commit(
        "stats.py",
        &fixed(),
        &record("r-aaaaaa", "Warn: w\nX-Scar-Symbol: mean\nX-Scar-Dont: / len(items)"),
    );
    repo.commit("stats.py", BUGGY, "Tidy");
    repo.run("reaffirm r-aaaaaa").code(3).says("/ len(items)");
}

#[test]
fn one_run_of_a_command_reaffirms_all_that_it_has_proved() {
    let (repo, id) = proven();
    let unproven = active_scar(&repo, "--files stats.py --verify 'sh tests/empty.sh'");
    active_scar(&repo, "--files base.txt --verify false");
    repo.commit_all("More scars");
    edit(&repo, "stats.py", "'start'", "'begin'");
    repo.run("verify --all").code(3).says("not trusted");
    let swept = repo
        .run("verify --diff HEAD --reaffirm --yes --json")
        .code(0)
        .says(&format!("{unproven} is not reaffirmed"))
        .json();
    assert_eq!(
        (column(&swept["runs"], "result"), &swept["reaffirmed"]),
        (vec!["passed".into()], &serde_json::json!([id]))
    );
    repo.run("verify --all --yes").code(1).says("Test 2 of 2").says("1 of 2 commands passed, for 3 scars");
}

#[test]
fn a_test_inside_the_fixed_file_is_proof() {
    let repo = Repo::new();
    repo.commit("lib.rs", "pub fn mean(sum: u32, n: u32) -> u32 {\n    sum / n\n}\n", "Add");
    let tests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn empty_cart() {\n        super::mean(0, 0);\n    }\n}\n";
    repo.commit(
        "lib.rs",
        &format!("pub fn mean(sum: u32, n: u32) -> u32 {{\n    sum / n.max(1)\n}}\n{tests}"),
        "Fix the mean",
    );
    // Like a test runner, this passes where there is no test.
    repo.write("run.sh", "! grep -q empty_cart lib.rs || grep -q max lib.rs\n");
    let id =
        repo.json("add from-commit HEAD --verify 'sh run.sh empty_cart'")["id"].as_str().unwrap().to_owned();
    repo.run(&format!("verify {id} --yes")).code(0).says("fail_to_pass");
    repo.run(&format!("promote {id}")).code(0);
    repo.commit_all("Add a scar");
    edit(&repo, "lib.rs", tests, "");
    repo.run("check").code(1).says("the test `empty_cart` is gone");
}
