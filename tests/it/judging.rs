//! One pass over a change, and a reason for every silence.

use crate::support::{Repo, column, record, scar};

const BROKEN: &str =
    "def mean(items):\n    values = read_values(items)\n    return sum(values) / len(values)\n";
const FIX: &str = "Fix a crash on an empty list\n\nFixes #3\n";

fn fixed() -> String {
    BROKEN.replace("len(values)", "max(len(values), 1)")
}

fn git_processes(repo: &Repo, command: &str) -> usize {
    repo.env("GIT_SCARS_LOG", "1")
        .run(command)
        .err
        .lines()
        .filter(|line| line.contains("] runs git "))
        .count()
}

#[test]
fn a_report_starts_hardly_more_of_git_than_the_guard() {
    let repo = Repo::trusting();
    repo.commit("src/stats.py", BROKEN, "Add");
    repo.commit("src/stats.py", &fixed(), FIX);
    repo.commit("src/sum.py", "LIMIT = 1\n", &record("r-limit1", "Warn: w"));
    repo.write(".gitscars/scars/all.md", scar("r-allsrc", "Parse it.", "src", "bad_pattern: eval(\n"));
    repo.commit(".gitscars/scars/mean.md", &scar("r-mean01", "Mind none.", "src/stats.py", ""), "Add scars");
    repo.git("switch -qc topic");
    repo.write("src/stats.py", fixed().replace("read_values", "load_values"));
    let assert_few = |change: &str| {
        let [guard, report] =
            ["guard", "report"].map(|view| git_processes(&repo, &format!("{view} {change}")));
        assert!((1..=guard + 2).contains(&report), "{change}: {report} against {guard}");
    };
    assert_few("");
    repo.commit_all("Load the values");
    assert_few("--diff main");
}

#[test]
fn the_log_is_off_unless_asked_for_and_changes_no_answer() {
    let repo = Repo::new();
    repo.commit("stats.py", BROKEN, "Add");
    let fix = repo.commit("stats.py", &fixed(), FIX);
    repo.write("stats.py", fixed().replace("read_values", "load_values"));
    let (plain, logged) = (repo.run("guard --json"), repo.env("GIT_SCARS_LOG", "1").run("guard --json"));
    assert_eq!((plain.err.as_str(), &plain.out), ("", &logged.out));
    assert!(logged.err.contains(&fix[..8]), "{}", logged.err);
    assert_eq!(repo.env("GIT_SCARS_LOG", "0").run("guard").err, "");
}

#[test]
fn a_proof_takes_its_tests_from_the_projects_own_folder() {
    let repo = Repo::trusting();
    repo.write(".gitscars/config.yaml", "tests: [probes]\n");
    repo.script("probes/empty.sh", "#!/bin/sh\n");
    repo.commit("stats.py", BROKEN, "Add");
    repo.script("probes/empty.sh", "#!/bin/sh\ngrep -q 'max(len' stats.py\n");
    repo.commit("stats.py", &fixed(), FIX);
    let added = repo.json("add from-commit HEAD --verify probes/empty.sh");
    repo.run(&format!("verify --yes {}", added["id"].as_str().unwrap())).code(0).says("fail_to_pass");
}

#[test]
fn a_change_cannot_mark_its_own_files_as_generated() {
    let repo = Repo::trusting();
    repo.commit(
        "src/run.py",
        "key = 1\n",
        &record("r-noeval", "Warn: w\nX-Scar-File: **/*.py\nX-Scar-Dont: eval("),
    );
    repo.write(".gitattributes", "src/table.py linguist-generated\n");
    repo.commit("src/table.py", "row = eval(key)\n", "Add a table");
    repo.run("guard --diff HEAD~1").code(1);
    repo.commit("src/table.py", "row = eval(key)\ncolumn = eval(name)\n", "Generate it again");
    repo.run("guard --diff HEAD~1").code(0);
    repo.commit(
        ".gitscars/scars/s.md",
        &scar("r-insrc1", "No.", "src", "bad_pattern: exec(\n"),
        "Add a scar",
    );
    repo.commit("src/table.py", "row = exec(key)\n", "Generate it once more");
    repo.run("guard --diff HEAD~1").code(1);
    repo.run("check --fail-on harm").code(1).says("bad_pattern_present");
}

#[test]
fn a_damaged_object_is_not_taken_for_an_absent_one() {
    let repo = Repo::new();
    repo.commit("stats.py", BROKEN, "Add");
    let fix = repo.commit("stats.py", &fixed(), FIX);
    repo.commit("other.py", "x = 1\n", "Add more");
    repo.run("index").code(0);
    let object = format!(".git/objects/{}/{}", &fix[..2], &fix[2..]);
    repo.sh(&format!("rm -f {object}; echo damaged > {object}")).code(0);
    repo.write("stats.py", BROKEN);
    repo.run("guard").code(3).says(&fix[..8]).says("cannot read object").says("git fsck");
}

#[test]
fn the_advice_of_a_precedent_does_not_replace_a_directives_objection() {
    let repo = Repo::trusting();
    repo.commit("stats.py", BROKEN, "Add");
    repo.git("branch offer");
    let fix = repo.commit("stats.py", &fixed(), FIX);
    let scar = scar("r-mean01", "Mind none.", "stats.py", &format!("fix_commit: \"{fix}\"\n"));
    repo.commit(".gitscars/scars/mean.md", &scar, "Add a scar");
    repo.git("switch -q offer");
    repo.commit("other.py", "x = 1\n", "Work");
    repo.git(&format!("merge -q -s ours {fix} -m Merge"));
    repo.git("merge -q main -m Merge");
    repo.git("switch -q main");
    repo.run("guard --diff main..offer").code(1).says("reversal").says("loses the fix");
}

#[test]
fn a_fix_of_indentation_is_behind_its_line() {
    let repo = Repo::new();
    let broken = "def send_all(items):\n    for item in items:\n        send(item)\n        close_session()\n    return items\n";
    repo.commit("send.py", broken, "Add");
    let fix = repo.commit("send.py", &broken.replace("        close", "    close"), FIX);
    for question in ["query send.py", "why send.py:4"] {
        assert_eq!(column(&repo.json(question)["precedents"], "commit"), [fix.as_str()], "{question}");
    }
    assert!(column(&repo.json("why send.py:2")["precedents"], "commit").is_empty());
}

#[test]
fn a_lost_version_of_a_fixed_file_makes_the_guard_incomplete() {
    let repo = Repo::new();
    repo.commit("stats.py", BROKEN, "Add");
    repo.commit("stats.py", &fixed(), FIX);
    let blob = repo.git("rev-parse HEAD~:stats.py");
    repo.sh(&format!("rm -f .git/objects/{}/{}", &blob[..2], blob[2..].trim())).code(0);
    repo.write("stats.py", BROKEN);
    repo.run("guard").code(3).says(&blob[..8]);
    repo.git("hash-object -w stats.py");
    repo.run("guard --fail-on-precedent").code(1);
}

#[test]
fn an_old_match_is_not_held_against_another_change() {
    let repo = Repo::hooked();
    repo.write("legacy.py", "def run(key):\n    return eval(key)\n");
    repo.write(".gitscars/scars/s.md", scar("r-noeval", "No.", "**/*.py", "bad_pattern: eval(\n"));
    repo.sh("git add -A; git commit -qnm Add; git mv legacy.py older.py").code(0);
    repo.commit("other.py", "x = 1\n", "Rename, and add a file");
    repo.run("check --diff HEAD~ --fail-on harm").code(1);
    assert!(column(&repo.json("report --diff HEAD~")["findings"], "rule").is_empty());
}
