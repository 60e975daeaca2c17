//! A real bug and its fix, from draft to retirement.

use crate::drift::active_scar;
use crate::support::{BINARY, HOSTILE, Repo, column, record, scar};

const BUGGY: &str = "def mean(items):\n    return sum(items) / len(items)\n\n\ndef other():\n    return 1\n";
const FIXED: &str =
    "def mean(items):\n    return sum(items) / max(len(items), 1)\n\n\ndef other():\n    return 1\n";

/// The test is a shell script, so that these tests need no other toolchain.
fn fixed_bug() -> Repo {
    let repo = Repo::hooked();
    repo.commit("stats.py", BUGGY, "Add");
    repo.script("tests/empty.sh", "#!/bin/sh\necho password=hunter2hunter2\ngrep -q 'max(len' stats.py\n");
    repo.commit("stats.py", FIXED, "fix: mean of nothing\n\nAn empty list divided by zero.\n");
    repo
}

fn draft(repo: &Repo, verify: &str) -> String {
    let id = repo.json(&format!("add --title Bug --files stats.py --verify \"{verify}\""))["id"].clone();
    id.as_str().unwrap().to_owned()
}

#[test]
fn from_fix_to_gate_to_reaffirmation() {
    let repo = fixed_bug();
    let added = repo.json("add from-commit HEAD --severity high --verify tests/empty.sh");
    let (id, path) = (added["id"].as_str().unwrap(), added["path"].as_str().unwrap());
    repo.run("show mean")
        .says("An empty list divided by zero.")
        .says("symbol     mean")
        .says("/ len(items)")
        .says("max(len(items), 1)");
    assert_eq!(repo.json("recall --files stats.py")["count"], 0, "a draft reaches nobody");
    repo.run(&format!("promote {id} --reviewer dev")).code(3).says("no fail-to-pass proof");
    repo.run(&format!("verify {id}")).code(3).says("not trusted");
    repo.feed(&format!("verify {id} -i"), "n\n").code(3);
    repo.feed(&format!("verify {id} -i"), "y\n").code(0).says("fail_to_pass").lacks("hunter2");
    repo.run(&format!("verify {id}")).code(0);
    repo.run(&format!("promote {id} --status active --reviewer dev --rationale 'read it'")).code(0);
    assert!(repo.read(path).contains("[redacted]"));
    repo.commit_all("Scar");
    assert_eq!(
        column(&repo.json("recall --files stats.py --symbols mean")["results"], "explanation"),
        ["file(+5), symbol(+3)"]
    );
    repo.run("enforce --files stats.py").code(2).says("directive").says("tests/empty.sh");
    repo.run("enforce --files stats.py --fail-on critical").code(0);
    repo.run("enforce --files ''").code(0);

    repo.commit("stats.py", &format!("# Helpers\n{}", FIXED.replace("return 1", "return 2")), "Harmless");
    repo.run("check").code(0);
    repo.write("stats.py", BUGGY);
    repo.run("check").code(2).says("bad_pattern_present").says("`mean` in stats.py changed");
    repo.run("check --staged").code(0);
    repo.write("stats.py", FIXED.replace("sum(", "fsum("));
    repo.git("config scars.drift strict");
    repo.try_git("commit -am Real").code(1).says("anchor_changed");
    repo.run(&format!("diff {id}")).says("-    return sum(").says("+    return fsum(");
    repo.run(&format!("reaffirm {id} --reviewer dev --rationale same")).code(0);
    repo.git("add stats.py");
    repo.run("check --staged").code(0);
    repo.try_git("commit -am Real").code(0);
    repo.run("check --diff HEAD~").code(0).says("1 scar checked");
}

#[test]
fn only_a_real_failure_at_the_base_is_proof() {
    let repo = fixed_bug();
    repo.write(".git/info/exclude", "local.txt\n");
    repo.write("local.txt", "");
    let cases = [
        ("true", "not_reproduced"),
        ("false", "failing"),
        ("no-such-program", "inconclusive"),
        ("sh -c 'test -f loc*'", "inconclusive"),
        ("sh -c 'sleep 600 & echo $! > ../pid; wait'", "inconclusive"),
        ("sh -c 'test -z $TOKEN && sh tests/empty.sh'", "fail_to_pass"),
    ];
    for (command, result) in cases {
        let output =
            repo.env("TOKEN", "x").run(&format!("verify {} --yes --timeout 2 --json", draft(&repo, command)));
        assert_eq!(output.json()["result"], result, "{command}");
        output.code(i32::from(result != "fail_to_pass"));
        assert_eq!(repo.git("worktree list").lines().count(), 1);
    }
    let status =
        std::fs::read_to_string(format!("/proc/{}/stat", repo.read("../pid").trim())).unwrap_or_default();
    assert!(!status.contains(") S "), "the whole process group ends: {status}");
    repo.run("add --title Bug --verify 'make && make test'").code(3).says("without a shell");
}

#[test]
fn an_interrupt_removes_the_worktree() {
    let repo = fixed_bug();
    let id = draft(&repo, "sh -c 'grep -q max stats.py || { kill $PPID; sleep 600; }'");
    repo.exec(BINARY, &format!("verify {id} --yes"), "").code(1).says("inconclusive");
    assert_eq!(repo.git("worktree list").lines().count(), 1);
}

#[test]
fn a_test_command_is_found_for_each_language() {
    let cases = [
        ("pkg/a.go", "pkg/a_test.go", "func TestA(t *testing.T)", "go test ./pkg"),
        ("a.py", "tests/test_a.py", "import pytest\ndef test_a(): pass", "python3 -m pytest tests/test_a.py"),
        (
            "a.py",
            "test_a.py",
            "class T(unittest.TestCase):\n def test_a(self): pass",
            "python3 -m unittest test_a.py",
        ),
        ("a.js", "a.test.js", "require('node:test'); test('a')", "node --test a.test.js"),
        ("src/lib.rs", "tests/empty.rs", "#[test]", "cargo test --test empty"),
    ];
    for (code, test, content, command) in cases {
        let repo = Repo::new();
        repo.write("go.mod", "module shop\n");
        repo.commit("Cargo.toml", "[package]\n", "Start");
        repo.write(test, format!("{content}\n"));
        repo.commit(code, "\n", "Fix it");
        repo.run("add from-commit HEAD").code(0);
        repo.run("show fix-it").says(command).says(&format!("paths      {code}\n"));
        repo.run("add from-commit HEAD").code(3).says("exists already");
    }
}

#[test]
fn a_program_that_another_suite_drives_is_not_given_to_pytest() {
    let repo = Repo::new();
    repo.write("tests/test-server.py", "def main(argv):\n    serve(argv)\n");
    repo.commit("server.py", "\n", "Fix it");
    repo.run("add from-commit HEAD").code(0);
    repo.run("show fix-it").lacks("pytest");
}

#[test]
fn illegal_transitions_and_cycles_are_refused() {
    let repo = Repo::new();
    let [a, b, c] = [(); 3].map(|()| active_scar(&repo, "--files base.txt"));
    repo.run(&format!("promote {a} --reviewer dev --exception x")).code(3).says("cannot be approved");
    repo.run(&format!("supersede {a} --by {a}")).code(3).says("cycle");
    repo.run(&format!("contradict {a} --by {b} --rationale wrong")).code(0);
    repo.run(&format!("reaffirm {a} --reviewer dev")).code(3);
    repo.run(&format!("supersede {a} --by {b}")).code(0);
    repo.run(&format!("supersede {b} --by {c}")).code(0);
    repo.run(&format!("supersede {c} --by {a}")).code(3);
    repo.run(&format!("retire {a}")).code(3);
    repo.run(&format!("retire {c}")).code(0);
    assert_eq!(
        [&a, &b, &c].map(|id| repo.state(id)),
        ["claim superseded", "claim superseded", "claim retired"]
    );
}

#[test]
fn a_record_changes_store_and_keeps_its_identity() {
    let repo = Repo::trusting();
    repo.commit(
        "a.py",
        "a",
        &record("r-aaaaaa", "Warn: one\nWarn: two\nRuled-out: Redis | no pager\nBlast: local"),
    );
    repo.run("add from-record r-aaaaaa").code(0);
    repo.run("promote r-aaaaaa --reviewer dev --exception known").code(0);
    repo.commit_all("Scar");
    assert_eq!(
        (repo.ids("a.py"), repo.state("r-aaaaaa")),
        (vec!["r-aaaaaa".into()], "directive active".into())
    );
    assert!(repo.read(".gitscars/scars/change-aaaaaa.md").contains("Ruled-out: Redis | no pager"));
    let id = active_scar(&repo, "--files base.txt");
    let recorded = repo.json(&format!("record --from {id} --amend"));
    assert_eq!(repo.ids("base.txt"), [recorded["id"].as_str().unwrap()]);
}

#[test]
fn the_interview_fills_a_draft() {
    let repo = Repo::new();
    repo.feed("add -i", "It broke\nMind it\nbase.txt\n\nhuge\nlow\n\n").code(0);
    repo.run("show it-broke").says("low  draft").says("Mind it");
    repo.run("add").code(3).says("both missing");
    repo.run("add --title t --files ../x").code(3).says("outside");
}

const FOREIGN: &str = "---\n# Kept by the platform team\nschema_version: \"1\"\nid: \"lost-update-5e1f\"\ntitle: \"Lost update\"  # short\n\
    lesson: >\n  Take the lock\n  first.\nowner: {team: core}\nanchors:\n  files:\n    - \"count.go\"\n  symbols: [Bump]\n\
    verifier:\n  result: \"fail_to_pass\"\n  argv: [\"go\", \"test\"]\n  command_hash: \"2d4b1ee683d6be10\"\n\
    baseline:\n  recorded_at: \"2026-10-11T08:00:00Z\"\n  count.go: \"DIGEST\"\n\
    review: {status: approved, reviewer: dev, ticket: 7}\nlifecycle:\n  # see the postmortem\n  state: \"active\"\n---\n\n### Story\nText.\n";

#[test]
fn a_gitscars_file_opens_unchanged_and_survives_an_edit() {
    for line_end in ["\n", "\r\n"] {
        let (repo, path) = (Repo::trusting(), ".gitscars/scars/lost.md");
        repo.commit("count.go", "package a\nfunc Bump() { n++ }\n", "Add");
        let digest = repo.exec("sha256sum", "count.go", "").out[..64].to_owned();
        repo.commit(path, &FOREIGN.replace("DIGEST", &digest).replace('\n', line_end), "Scar");
        repo.commit("count.go", "package a\n// Counts.\nfunc Bump() { n++ }\n", "Comment");
        let found = &repo.json("recall --files count.go")["results"][0];
        let fields = ["id", "score", "confidence", "freshness", "grade"]
            .map(|field| found[field].to_string())
            .join(" ");
        assert_eq!(fields, r#""lost-update-5e1f" 5 0.26 "current" "claim""#);
        repo.run("lint").code(0).says("unconfirmed_proof").says("missing_severity");
        repo.run("reaffirm lost --reviewer dev --rationale 'fine: # yes'").code(0);
        repo.run("retire lost").code(0);
        let text = repo.read(path);
        for kept in [
            "# Kept by",
            "# short",
            "owner: {team: core}",
            "ticket: 7",
            "# see the",
            "lesson: >",
            "### Story",
        ] {
            assert!(text.contains(kept), "{kept} in {text}");
        }
        assert_eq!(text.matches(line_end).count(), text.matches('\n').count());
    }
}

#[test]
fn lint_and_check_name_each_fault() {
    let repo = Repo::new();
    repo.commit("a.py", "# eval(text) is gone\nexec(text)\n", "Add");
    repo.exec("ln", "-s .. up", "").code(0);
    let cases = [
        (scar("x", "w", "a.py", "  symbols: [absent]\n"), "anchor_symbol_missing", 1),
        (scar("x", "w", "a.py", "bad_pattern: exec( text )\n"), "bad_pattern_present", 1),
        (
            scar("x", "w", "a.py", "bad_pattern: eval(text)\ngood_pattern: parse(text)\n"),
            "good_pattern_absent",
            0,
        ),
        (scar("x", "w", "a.py", "  symbol: [exec]\n"), "unknown_anchor", 0),
        (scar("x", "w", "../a.py", ""), "path_outside", 1),
        (scar("x", "w", "up/.gitconfig", ""), "path_outside", 1),
        (scar("x", "w", "**", ""), "noisy_anchor", 0),
        (scar("x", HOSTILE, "a.py", ""), "injection", 1),
        (scar("x", "w", "a.py", "").replace("approved", "pending"), "unreviewed", 1),
        (
            scar(
                "x",
                "w",
                "a.py",
                "verifier: {result: fail_to_pass, argv: [a], command_hash: 'sha256:00'}\n",
            ),
            "command_hash",
            1,
        ),
        ("no front matter".into(), "schema", 1),
    ];
    for (text, rule, code) in cases {
        repo.write(".gitscars/scars/x.md", text);
        repo.run("lint").code(code).says(rule).lacks("PINEAPPLE");
    }
    repo.run("check").code(1);
    repo.run("doctor").code(1).says("x.md:1");
    ["x", "y"]
        .iter()
        .for_each(|name| repo.write(&format!(".gitscars/scars/{name}.md"), scar("x", "w", "a.py", "")));
    repo.run("check").code(1).says("duplicate_id");
}

#[test]
fn commit_records_block_only_as_directives_and_ask_for_approval() {
    let repo = Repo::trusting();
    repo.by("other").commit("a", "1", &record("r-aaaaaa", "Warn: w\nX-Scar-Severity: high\nUndo: permanent"));
    repo.commit("a", "2", &record("r-bbbbbb", "Warn: w\nBlast: system"));
    repo.run("enforce --files a").code(0);
    assert_eq!(
        repo.json("enforce --diff HEAD~2")["approval"]["triggered_by"],
        serde_json::json!(["Blast:system", "Undo:permanent"])
    );
    repo.run("enforce --diff HEAD~ --require-approval").code(2).says("Blast:system").lacks("Undo");
    repo.commit("a", "3", &record("r-cccccc", &format!("Warn: {HOSTILE}\nX-Scar-Severity: critical")));
    repo.write("a", "4");
    repo.run("enforce --staged").code(0);
    repo.git("add a");
    repo.run("enforce --staged").code(2).says("r-cccccc").lacks("PINEAPPLE");
}

#[test]
fn an_outsider_cannot_open_the_gate_by_editing_the_directive() {
    for (author, code) in [("other", 2), ("dev", 0)] {
        let repo = Repo::trusting();
        repo.commit(".gitscars/scars/x.md", &scar("x", "w", "base.txt", ""), "Scar");
        repo.git("rm -q .gitscars/scars/x.md");
        repo.by(author).commit("base.txt", "changed", "Edit");
        repo.run("enforce --diff HEAD~").code(code);
    }
}

#[test]
fn enforce_points_at_the_changed_line() {
    let repo = Repo::trusting();
    repo.commit(
        "a.txt",
        "one\ntwo\nthree\n",
        &crate::support::record("r-aaaaaa", "Warn: w\nX-Scar-Severity: critical"),
    );
    repo.write("a.txt", "one\ntwo\n3\n");
    repo.run("enforce --diff HEAD --format github").code(2).says("file=a.txt,line=3");
}
