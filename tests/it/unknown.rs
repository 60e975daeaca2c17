//! Unknown is not empty, and nothing is lost without a word.

use serde_json::json;

use crate::support::{Repo, Team, record, scar, source};

const ID: &str = "r-aaaaaa";

#[test]
fn a_blobless_clone_names_the_one_command_that_completes_it() {
    let repo = Repo::new();
    let buggy = "def load(items, index):\n    return items[index].value + compute(index)\n";
    repo.commit("load.py", buggy, "Add");
    let fixed = buggy.replace("items[index].value + compute", "checked(items, index) + compute_safely");
    repo.commit("load.py", &fixed, "Fix a crash on a missing item (#3)");
    repo.commit("load.py", &(fixed + "LIMIT = 1\n"), "Add a limit");
    repo.git("config uploadpack.allowAnySHA1InWant true");
    let thin = repo.clone_to("thin", "--filter=blob:none");
    thin.run("init").code(0).says("index --fetch");
    thin.write("load.py", format!("{buggy}LIMIT = 1\n"));
    for question in ["guard", "query load.py", "why load.py:2", "scan", "index"] {
        thin.run(question).code(3).says("run `git scars index --fetch`");
    }
    thin.run("doctor").code(1).says("index --fetch").lacks("complete");
    thin.run("index --fetch").code(0);
    thin.run("guard --fail-on-precedent").code(1).says("Fix a crash").lacks("warning");
}

#[test]
fn a_team_list_that_is_gone_makes_every_answer_incomplete() {
    let team = Team::new();
    let repo = team.member("lead");
    repo.commit(".gitscars/trusted", "lead@example.com\n", "Trust");
    repo.git("push -q");
    repo.run("trust adopt").code(0);
    team.remote.git("branch -m main trunk");
    repo.git("fetch -q --prune");
    repo.run("enforce --files base.txt").code(3).says("git scars trust adopt origin");
    repo.run("trust adopt origin").code(0);
    repo.run("enforce --files base.txt").code(0);
}

#[test]
fn a_jump_to_a_forges_squash_is_noticed_and_the_next_commit_mends_it() {
    for jump in
        ["switch -q -c next origin/main", "reset -q --hard origin/main", "switch -q --detach origin/main"]
    {
        let team = Team::new();
        let repo = team.member("dev");
        repo.git("switch -q -c topic");
        repo.warn("a.py", ID);
        repo.git("push -q origin topic");
        team.forge()
            .sh("git merge -q --squash origin/topic; git commit -qm 'Landed (#1)'; git push -q")
            .code(0);
        repo.git("fetch -q");
        repo.git(jump);
        repo.run("query a.py").code(3).says(ID);
        repo.commit("b.py", "b = 1\n", "Go on");
        assert_eq!(repo.ids("a.py"), [ID], "{jump}");
    }
}

#[test]
fn a_note_follows_a_fixup_without_hooks_that_rewrites_the_only_line() {
    let repo = Repo::hooked();
    repo.commit("a.py", "limit = compute(10)\n", "Add a limit");
    repo.run(&format!("record --commit HEAD --id {ID} --warn w")).code(0);
    repo.write("a.py", "bound = measure(20)\n");
    repo.sh("git add a.py; export GIT_AUTHOR_DATE=$(git log -1 --format=%aI)
             git update-ref -m 'fixup: updating HEAD' HEAD $(git commit-tree -p HEAD~ -m 'Add a limit' $(git write-tree))")
        .code(0);
    repo.run("query a.py").code(3).says(ID);
    repo.run("doctor --fix");
    assert_eq!(repo.ids("a.py"), [ID]);
}

#[test]
fn a_lone_trailer_becomes_a_record_or_is_named() {
    let repo = Repo::hooked();
    let credit = "Generated with a tool\n\nCo-Authored-By: Pair <pair@example.com>\n";
    repo.agent().commit("a.py", "a", &format!("Keep sessions\n\nRuled-out: Redis | no pager\n\n{credit}"));
    repo.run("query a.py").says("no pager").says("claim");
    let message = "Keep order\n\nWarn: mind the order\n\nMore prose.\n";
    repo.exec("git", "commit -q --allow-empty -F -", message).code(0).says("`Warn:` stands alone");
}

#[test]
fn an_objection_is_heard_where_no_state_can_be_written() {
    let repo = Repo::trusting();
    repo.git("config scars.agentWait 60000");
    repo.commit("a.py", "run(key)\n", &record(ID, "Warn: keys are hostile\nX-Scar-Dont: shell=True"));
    repo.write(".git/scars", "in the way");
    let input = json!({ "file_path": "a.py", "old_string": "key", "new_string": "key, shell=True" });
    let payload = json!({ "session_id": "s", "hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": input });
    repo.feed("hook agent claude", payload.to_string()).says("keys are hostile").lacks("deny");
}

#[test]
fn an_edit_does_not_overwrite_what_changed_while_the_editor_was_open() {
    let repo = Repo::trusting();
    repo.commit(".gitscars/scars/s.md", &scar("s", "mind it", "base.txt", ""), "Add a scar");
    repo.write("editor.sh", "echo Mine. >> \"$1\"; echo Theirs. >> .gitscars/scars/s.md\n");
    repo.env("GIT_EDITOR", "sh editor.sh")
        .run("edit s")
        .code(3)
        .says("has changed since")
        .says("your text is in");
    assert!(repo.read(".gitscars/scars/s.md").ends_with("Theirs.\n"));
}

#[test]
fn only_the_hooks_fail_open() {
    let repo = Repo::new();
    repo.run("guard --diff nowhere hook agent").code(3);
    repo.run("query --bogus inject").code(3);
    repo.run("-C . hook agent nobody").code(0);
    repo.run("--color never inject --bogus").code(0);
}

#[test]
fn a_harmless_id_is_shown_as_written_and_its_alias_still_finds_it() {
    let (id, repo) = ("r-discardstalesessions", Repo::trusting());
    repo.commit("a.py", &source("a"), &record(id, "Warn: drain it"));
    assert_eq!(repo.ids(""), [id]);
    repo.note("scars", "HEAD", "Limit: ten at most\nRecord-Id: r-51d4f1dab4c2\n");
    assert_eq!(repo.ids(""), [id]);
    repo.run("show r-51d4f1dab4c2").says(id).says("drain it").says("ten at most");
    repo.commit_all(record("r-bbbbbb", "Supersedes: r-51d4f1dab4c2"));
    assert_eq!(repo.state(id), "claim superseded");
}

#[test]
fn validate_reads_comments_as_git_is_set_to() {
    let repo = Repo::new();
    repo.git("config core.commentChar ';'");
    let scissors = "; ------------------------ >8 ------------------------";
    repo.feed("validate", format!("Add\n\nWarn: w\n{scissors}\n\nBlast: wide\n")).code(0).says("1 record");
}

#[test]
fn replaced_commits_are_followed_in_a_reftable() {
    let repo = Repo::nowhere();
    if repo.try_git("init -q --ref-format=reftable").code != 0 {
        return eprintln!("skipped: this git has no reftable");
    }
    let old = repo.warn("a.py", ID);
    repo.sh(&format!("git checkout -q --orphan new; git commit -qm Import; git replace --graft HEAD {old}"))
        .code(0);
    assert_eq!(repo.ids("a.py"), [ID]);
    repo.git("config core.useReplaceRefs false");
    assert_eq!(repo.ids("a.py"), [""; 0]);
}
