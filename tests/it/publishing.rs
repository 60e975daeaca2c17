//! Only what the user meant to publish goes out.

use std::time::Duration;

use crate::support::{Repo, Team, record};

const ID: &str = "r-aaaaaa";
const KEY: &str = concat!("AKIA", "IOSFODNN7EXAMPLE");

/// A member who has committed a record that names a customer.
fn hasty(team: &Team) -> Repo {
    let repo = team.member("dev");
    repo.commit("a.py", "a = 1\n", &record(ID, "Warn: Initech pays late"));
    repo
}

fn refuse(server: &Repo, branch: &str) {
    server.script("hooks/update", &format!("#!/bin/sh\n[ \"$1\" != refs/heads/{branch} ]\n"));
}

fn notes_of(server: &Repo) -> String {
    server.git("log -p --glob=refs/notes/* --ignore-missing")
}

/// For a push that git gives no sign of, after which a process of its own publishes.
fn await_note(server: &Repo, text: &str) {
    let has_arrived = || notes_of(server).contains(text);
    assert!(
        (0..600).any(|_| has_arrived() || {
            std::thread::sleep(Duration::from_millis(100));
            false
        }),
        "no `{text}`"
    );
}

#[test]
fn notes_follow_only_the_branches_that_the_server_accepts() {
    let team = Team::new();
    let repo = hasty(&team);
    refuse(&team.remote, "main");
    repo.try_git("push").code(1);
    assert_eq!(team.remote.git("for-each-ref refs/notes"), "");

    repo.git("switch -q -c topic origin/main");
    repo.warn("b.py", "r-bbbbbb");
    repo.try_git("push origin main topic").code(1);
    let notes = notes_of(&team.remote);
    assert!(notes.contains("r-bbbbbb") && !notes.contains("Initech"), "{notes}");
}

#[test]
fn a_commit_pays_nothing_for_the_hook_that_hears_of_a_push() {
    let team = Team::new();
    let repo = hasty(&team);
    let hook = repo.dir.join(".git/hooks/reference-transaction");
    assert!(!hook.exists());
    repo.git("push -q");
    assert!(notes_of(&team.remote).contains("Initech") && !hook.exists());
}

#[test]
fn the_users_own_reference_transaction_hook_runs_throughout() {
    let team = Team::new();
    let repo = hasty(&team);
    let own = "#!/bin/sh\ncat >> .git/seen\n";
    repo.script(".git/hooks/reference-transaction", own);
    repo.git("push -q");
    assert!(notes_of(&team.remote).contains("Initech"));
    assert!(repo.read(".git/seen").contains("refs/remotes/origin/main"));
    assert_eq!(repo.read(".git/hooks/reference-transaction"), own);
}

#[test]
fn notes_follow_a_tag_although_git_gives_no_sign_of_it() {
    let team = Team::new();
    let repo = hasty(&team);
    repo.sh("git tag v1; git push -q origin v1").code(0);
    await_note(&team.remote, "Initech");
}

#[test]
fn each_push_url_gets_the_notes_of_what_it_has_accepted() {
    let team = Team::new();
    let second = team.remote.clone_to("second.git", "--bare");
    second.by("guest").note("scars", "main", "Warn: from a guest\n");
    let repo = hasty(&team);
    repo.git(&format!("remote set-url --add origin {}", second.dir.display()));
    refuse(&second, "main");
    repo.try_git("push");
    repo.run("notes push").code(0);
    assert!(notes_of(&team.remote).contains("Initech") && !notes_of(&second).contains("Initech"));

    refuse(&second, "none");
    repo.git("push -q");
    assert!(notes_of(&second).contains("Initech") && notes_of(&second).contains("from a guest"));
}

#[test]
fn wording_that_was_replaced_or_deleted_never_goes_out() {
    let reword = "GIT_SEQUENCE_EDITOR='sed -i.bak 1s/^pick/reword/' git rebase -q -i origin/main";
    let fixup = "git commit -q --allow-empty -m Later; git commit -q --fixup=reword:HEAD~; GIT_EDITOR=true git rebase -q -i --autosquash origin/main";
    for rewrite in ["git commit -q --amend", reword, fixup] {
        for (edit, left) in [("s/Initech/a customer/", 1), ("/^Warn\\|^Record\\|^Prov/d", 0)] {
            let team = Team::new();
            let repo = hasty(&team);
            repo.editing(edit).sh(rewrite).code(0);
            repo.git("push -q");
            team.remote.everything().lacks("Initech");
            assert_eq!(repo.ids("").len(), left, "{rewrite}: {edit}");
        }
    }
}

#[test]
fn an_edited_note_goes_out_only_as_it_is_now() {
    let team = Team::new();
    let repo = team.member("dev");
    repo.run(&format!("record --commit HEAD --id {ID} --warn 'Initech pays late' --limit 'ten at most'"))
        .code(0);
    repo.editing("s/Initech/a customer/").run(&format!("edit {ID}")).code(0);
    repo.sh(
        "git commit -q --allow-empty -m One; git push -q; git commit -q --allow-empty -m Two; git push -q",
    )
    .code(0);
    team.remote.everything().lacks("Initech");
    repo.run("notes status").says("lacks the notes on 0 commits");
    let other = team.member("other");
    other.run("query").says("a customer pays late").says("ten at most");
    assert_eq!(other.state(ID), "directive active");
}

#[test]
fn what_a_history_filter_has_scrubbed_stays_out() {
    for (scrub, left) in [("s/Initech/a customer/", 2), ("/^Warn\\|^Record\\|^Prov/d", 1)] {
        let team = Team::new();
        let repo = hasty(&team);
        repo.run("record --commit HEAD --id r-bbbbbb --warn 'only in a note'").code(0);
        repo.sh(&format!(
            "old=$(git rev-parse HEAD); new=$(git cat-file commit HEAD | sed '{scrub}' | git hash-object -t commit -w --stdin)
             git update-ref refs/heads/main $new; git reflog expire --expire=now --all; git gc -q --prune=now
             mkdir .git/filter-repo; echo $old $new > .git/filter-repo/commit-map; git push -q"
        ))
        .code(0);
        team.remote.everything().lacks("Initech").says("only in a note");
        assert_eq!(repo.ids("").len(), left);
    }
}

#[test]
fn an_old_secret_is_redacted_on_every_route_and_doctor_names_its_commit() {
    let repo = Repo::trusting();
    let message = format!(
        "Rotate {KEY}\n\nWarn: staging needs {KEY}\nRuled-out: Redis | its key is {KEY}\nRecord-Id: {ID}\n"
    );
    let commit = repo.commit("a.py", "a = 1\n", &message);
    repo.write(".gitscars/scars/s.md", crate::support::scar("s", "mind it", "a.py", "") + KEY);
    let routes = [
        "query a.py",
        "why a.py:1",
        "list",
        "show r-aaa",
        "show --raw r-aaa",
        "show s",
        "inject --files a.py",
    ];
    let more = [
        "recall --files a.py",
        "guard --proposal 'add Redis'",
        "bundle export",
        "report --html --out page.html",
    ];
    for route in routes.iter().chain(&more) {
        repo.run(route).lacks(KEY).lacks("Usage:");
        repo.run(&format!("{route} --json")).lacks(KEY);
    }
    assert!(!repo.read("page.html").contains(KEY));
    repo.run("query a.py").says("staging needs [redacted]");
    repo.run("doctor").says(&format!("commit {} holds", &commit[..8])).says("s.md holds").lacks(KEY);
}

#[test]
fn a_secret_that_was_amended_away_is_not_published_in_a_note() {
    let team = Team::new();
    let repo = team.member("dev");
    repo.sh(&format!("git commit -qn --allow-empty -m Add -m 'Warn: use {KEY}'; git commit -q --amend --allow-empty -m Add; git push -q")).code(0);
    team.remote.everything().says("use [redacted]").lacks(KEY);
}
