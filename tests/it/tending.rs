//! Harvest, dedupe, bundles, feedback and the reports.

use crate::drift::active_scar;
use crate::support::{HOSTILE, Repo, column, record, scar};

#[test]
fn harvest_drafts_real_fixes_and_reverts_once() {
    let repo = Repo::new();
    let code = |n: usize| format!("def total(items):\n    return compute_{n}(items)\n");
    repo.commit("a.py", &code(0), "Add");
    let commits = [
        ("Fix the total of an empty cart\n\nIt divided by zero. Closes #12.", true),
        ("Fix a typo in the total", true),
        ("Decide what to fix first", true),
        ("Fix formatting of negative totals", false),
        ("Round half up\n\nFixes: 0123abcd (\"Add discounts\")", true),
        ("Cache the total", false),
    ];
    repo.commit("pytest.ini", "[pytest]\n", "Use pytest");
    for (n, (message, tested)) in (1..).zip(commits) {
        tested.then(|| repo.write("test_a.py", format!("assert {n}\n")));
        repo.commit("a.py", &code(n), message);
    }
    repo.git("revert --no-edit HEAD");
    repo.write("test_a.py", "assert 99\n");
    repo.commit("a.py", &code(5).replace("(items)", "( items )"), "Fix the layout");

    let found = |args: &str| column(&repo.json(&format!("harvest {args}"))["drafts"], "confidence").join(" ");
    assert_eq!(found("--dry-run --allow-untested --min-confidence 4"), "10 10 7 4");
    assert_eq!(
        [found("--dry-run --max-files 1"), found("--dry-run --max 2"), found("--dry-run --since HEAD~")],
        ["7", "7", ""]
    );
    assert_eq!(found("--dry-run -n 1"), "10");
    assert_eq!(column(&repo.json("harvest --dry-run")["drafts"], "has_lesson"), ["true", "false", "false"]);
    assert_eq!([found(""), found("")], ["10 10 7", ""]);
    repo.run("show fix-the-total")
        .says("It divided by zero")
        .says("symbol     total")
        .says("pytest test_a.py")
        .says("draft");
    repo.run("show reverted").says("ruled out  Cache the total");
    repo.run("harvest --since nowhere").code(3);
    Repo::with_options("").run("harvest").code(0).says("0 drafts");
}

#[test]
fn dedupe_proposes_commands_that_work() {
    let repo = Repo::new();
    repo.commit(
        "a",
        "1",
        &record("r-aaaaaa", "Warn: a scar is that the pool must be drained before workers fork"),
    );
    repo.commit("a", "2", &record("r-cccccc", "Warn: the pool is small"));
    repo.write(".gitscars/scars/x.md", scar("r-bbbbbb", "Drain pools before a worker forks.", "a", ""));
    let commands = column(&repo.json("dedupe --dry-run")["pairs"], "command");
    assert_eq!(commands, ["git scars supersede r-aaaaaa --by r-bbbbbb"]);
    assert_eq!(repo.json("dedupe --min 0.1")["pairs"].as_array().unwrap().len(), 2);
    repo.exec("sh", "", &commands[0]).code(0);
    repo.run("dedupe").code(0).says("0 duplicates");
    repo.run("dedupe --min 85").code(3);
}

#[test]
fn dedupe_keeps_the_more_severe_and_says_what_would_be_lost() {
    let repo = Repo::new();
    repo.commit(
        "a",
        "1",
        &record("r-aaaaaa", "Warn: pass a list\nX-Scar-Severity: critical\nExpires: 2999-01-01"),
    );
    repo.commit("b", "1", &record("r-bbbbbb", "Warn: pass a list"));
    repo.run("dedupe").says("supersede r-bbbbbb --by r-aaaaaa").says("give up b, the time after 2999-01-01");
}

#[test]
fn lint_names_a_commit_record_that_keeps_being_rated_irrelevant() {
    let repo = Repo::new();
    repo.warn("a", "r-aaaaaa");
    for _ in 0..3 {
        repo.run("lint").lacks("often_irrelevant");
        repo.run("feedback r-aaaaaa --rating irrelevant").code(0);
    }
    repo.run("lint").says("often_irrelevant").says("r-aaaaaa");
}

#[test]
fn a_bundle_arrives_whole_as_drafts_or_not_at_all() {
    let (source, target) = (Repo::new(), Repo::new());
    source.commit("a", "1", &record("r-aaaaaa", "Ruled-out: Redis | no pager"));
    source.commit("a", "2", &record("r-bbbbbb", &format!("Warn: {HOSTILE}")));
    let id = active_scar(&source, "--files a --severity critical --verify true");
    let bundle = source.run("bundle export").code(0).says("left out 1 scar").lacks("PINEAPPLE").out;
    assert_eq!(source.json("bundle export --severity high --out ../b.json")["count"], 1);

    for (text, args, cause) in [
        (bundle.replace("pager", "beeper"), "", "checksum"),
        (bundle.clone(), "--prefix ../", "may only have"),
        ("{}".into(), "", "not a gitscars"),
    ] {
        target.feed(&format!("bundle import - {args}"), text).code(3).says(cause);
    }
    target.write(&format!(".gitscars/scars/{id}.md"), "mine");
    target.feed("bundle import -", &bundle).code(3).says("exists already");
    assert_eq!(target.dir.join(".gitscars/scars").read_dir().unwrap().count(), 1);
    std::fs::remove_dir_all(target.dir.join(".gitscars")).unwrap();
    target
        .feed("bundle import - --prefix org-", format!("\u{feff}{}", bundle.replace('\n', "\r\n")))
        .code(0)
        .says("2 drafts");
    target.run("show org-r-a").says("draft").says("unreviewed").says("no pager");
    target.commit_all("Import");
    target.run(&format!("verify org-{id}")).code(3).says("not trusted");
}

#[test]
fn feedback_stats_and_coverage() {
    let repo = Repo::new();
    repo.commit("src/a.py", "1", &record("r-aaaaaa", "Warn: w\nVerified: by test\nUnverified: under load"));
    for n in 0..2 {
        repo.commit("lib/b.py", &n.to_string(), "Fix a crash");
    }
    let id = active_scar(&repo, "--files src/a.py");
    for _ in 0..3 {
        repo.run("lint").lacks("often_irrelevant");
        repo.run(&format!("feedback {id} --rating irrelevant --notes no")).code(0);
    }
    repo.run("lint").says("often_irrelevant");
    repo.run("feedback nothing --rating helpful").code(3);
    let stats = repo.json("stats");
    assert_eq!(
        [&stats["states"]["active"], &stats["freshness"]["current"], &stats["feedback"]["irrelevant"]],
        [2, 1, 3]
    );
    let coverage = repo.json("coverage");
    assert_eq!(coverage["commits"], serde_json::json!({ "covered": 1, "total": 4 }));
    assert_eq!(coverage["often_fixed"], serde_json::json!([{ "path": "lib/b.py", "fixes": 2 }]));
    repo.run("coverage src")
        .code(0)
        .says("████████████████████  100%")
        .says("1 record with something verified")
        .lacks("lib");
    repo.run("coverage ../x").code(3);
    Repo::nowhere().run("stats").code(3);
}
