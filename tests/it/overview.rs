//! The short help, the status, and the filters of `list` and `query`.

use crate::support::{Repo, column, record, scar};

#[test]
fn the_short_help_fits_a_screen_and_leads_to_the_rest() {
    let repo = Repo::nowhere();
    let short = repo.run("-h").code(0).says("help --all").lacks("tetra-check").out;
    assert!(short.lines().count() <= 24 && short.lines().all(|line| line.chars().count() <= 80), "{short}");
    let listed = short.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    assert_eq!(Vec::from_iter(listed.take(4)), ["why", "triage", "guard", "scan"]);
    let all = repo.run("help --all").code(0).says("tetra-check").says("Exit codes").out;
    let groups = Vec::from_iter(all.lines().filter(|line| line.ends_with(':')));
    assert!(groups.ends_with(&["Kept from GitScars:", "Kept from tetra-scar:", "Exit codes:"]), "{groups:?}");
    repo.run("").code(3).says("help --all");
}

#[test]
fn the_bare_command_is_a_status() {
    let repo = Repo::trusting();
    repo.run("").code(0).says("nothing is uncommitted").says("git scars init");
    repo.commit("a.py", "a = 1\n", &record("r-noeval", "Warn: parse it\nX-Scar-Dont: eval(x)"));
    repo.commit("b.py", "b = 1\n", "Lock\n\nWarn: hold the lock\nRecord-Id: r-draft1\nProvenance: drafted");
    repo.run("hook install").code(0);
    repo.write("a.py", "a = eval(x)\n");
    repo.run("record --warn 'mind it'").code(0);
    repo.run("status").says("will go onto your next commit");
    repo.run("").code(0).says("1 objection").says("r-noeval").says("r-draft1").says("Set-up: in order");
    assert_eq!(repo.json("")["change"]["matches"][0]["record_id"], "r-noeval");
}

#[test]
fn list_and_query_take_the_same_filters() {
    let repo = Repo::trusting();
    let on = |day: &str| {
        let time = format!("{day}T12:00:00Z");
        repo.env("GIT_COMMITTER_DATE", &time).env("GIT_AUTHOR_DATE", &time)
    };
    on("2020-01-10").commit("a.py", "a\n", &record("r-ended1", "Warn: old"));
    on("2021-01-10").by("eve").commit("b.py", "b\n", &record("r-byeve1", "Warn: hers\nX-Scar-Severity: low"));
    on("2022-01-10").commit("a.py", "c\n", &record("r-newer1", "Warn: new\nSupersedes: r-ended1"));
    on("2023-01-10").commit(".gitscars/scars/x.md", &scar("r-infile", "mind it", "a.py", ""), "Scar");

    for (filter, expected) in [
        ("--since 2021-01-10 --until 2022-01-10", &["r-byeve1", "r-newer1"][..]),
        ("--author EVE", &["r-byeve1"]),
        ("--grade claim --state active", &["r-byeve1"]),
        ("--state superseded", &["r-ended1"]),
        ("--severity low,high", &["r-byeve1", "r-infile"]),
        ("--store file", &["r-infile"]),
    ] {
        for command in ["list", "query"] {
            let mut found = column(&repo.json(&format!("{command} {filter}"))["records"], "record_id");
            found.sort();
            assert_eq!(found, expected, "{command} {filter}");
        }
    }
    repo.run("list --since yesterday").code(3).says("2026-03-01");
    repo.run("query --store cloud").code(3).says("commit, note, file, jsonl");
}
