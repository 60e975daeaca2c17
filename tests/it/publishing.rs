//! Only what the user meant to publish goes out.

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
    team.remote.eventually(|server| notes_of(server).contains("Initech"));
}

#[test]
fn notes_follow_a_tag_to_a_server_with_many_and_a_push_to_a_url() {
    let team = Team::new();
    let start = team.remote.git("rev-parse main");
    let tags: String = (0..1500).map(|n| format!("create refs/tags/v2.{n} {start}\n")).collect();
    team.remote.exec("git", "update-ref --stdin", tags).code(0);
    let repo = hasty(&team);
    repo.sh("git tag v1; git push -q origin v1").code(0).says("follow to");
    team.remote.eventually(|server| notes_of(server).contains("Initech"));
    repo.warn("b.py", "r-bbbbbb");
    repo.git(&format!("push -q {} main", team.remote.dir.display()));
    team.remote.eventually(|server| notes_of(server).contains("r-bbbbbb"));
}

#[test]
fn a_push_that_publishes_says_so_in_one_line() {
    let team = Team::new();
    let repo = hasty(&team);
    repo.warn("b.py", "r-bbbbbb");
    let address = team.remote.dir.canonicalize().unwrap();
    let expected = format!("git scars: published the notes of 2 records to {}\n", address.display());
    assert_eq!(repo.try_git("push -q").err, expected);
    assert_eq!(repo.try_git("push -q").err, "");
    repo.run("record --commit HEAD --warn late").code(0);
    repo.try_git("push -q").says("1 record to");
}

#[test]
fn a_refusal_and_a_dry_run_publish_nothing_and_leave_nothing_behind() {
    let team = Team::new();
    let repo = team.member("dev");
    repo.run("record --commit HEAD --warn 'on what it has'").code(0);
    repo.git("push -q --dry-run");
    repo.eventually(Repo::is_at_rest);
    repo.warn("a.py", ID);
    repo.sh("git tag v1; git push -qn origin v1; git push -qn").code(0);
    repo.eventually(Repo::is_at_rest);
    refuse(&team.remote, "main");
    repo.try_git("push").code(1);
    repo.eventually(Repo::is_at_rest);
    repo.git("fetch -q");
    assert_eq!(team.remote.git("for-each-ref refs/notes"), "");
}

/// A hook manager's line does not say which process the push is, and on Windows no script can.
#[test]
fn publishing_needs_no_knowledge_of_processes() {
    let team = Team::new();
    let repo = hasty(&team);
    repo.script(".git/hooks/pre-push", "#!/bin/sh\ngit-scars hook run pre-push \"$@\"\n");
    refuse(&team.remote, "main");
    repo.try_git("push").code(1);
    repo.commit_all("Go on");
    assert!(repo.is_at_rest());
    refuse(&team.remote, "none");
    repo.try_git("push -q").says("published");
    assert!(repo.is_at_rest());
    repo.warn("b.py", "r-bbbbbb");
    repo.sh("git tag v1; git push -q origin v1").code(0);
    team.remote.eventually(|server| notes_of(server).contains("r-bbbbbb"));
}

#[test]
fn a_slow_push_publishes_whatever_happens_meanwhile() {
    let team = Team::new();
    let backup = team.remote.clone_to("backup.git", "--bare");
    let repo = hasty(&team);
    let wait = "#!/bin/sh\ntouch ../asked; until [ -e ../go ]; do sleep 0.05; done\n";
    team.remote.script("hooks/pre-receive", wait);
    repo.sh("git remote add backup ../backup.git
             git push -q origin main & until [ -e ../asked ]; do sleep 0.05; done
             git push -q backup main || true; git commit -q --allow-empty -m Meanwhile || true; touch ../go; wait")
        .code(0);
    assert!(notes_of(&team.remote).contains("Initech") && notes_of(&backup).contains("Initech"));
}

#[test]
fn what_a_hook_has_started_dies_with_it() {
    let team = Team::new();
    let repo = hasty(&team);
    let hang = "#!/bin/sh\nif grep -q refs/notes; then echo $$ > ../hung; exec sleep 600; fi\n";
    team.remote.script("hooks/pre-receive", hang);
    repo.git("config scars.timeout 600");
    let mut command = repo.command("git");
    std::os::unix::process::CommandExt::process_group(command.args(["push", "-q"]), 0);
    let mut push = command.spawn().unwrap();
    repo.eventually(|repo| repo.sh("test -s ../hung").code == 0);
    repo.sh(&format!("kill -s INT -- -{}", push.id())).code(0);
    push.wait().unwrap();
    repo.eventually(|repo| repo.sh("ps -o stat= -p $(cat ../hung) | grep -qv Z").code != 0);
}

#[test]
fn a_dead_remote_is_asked_once_for_a_series_of_picks() {
    let team = Team::new();
    let (dev, other) = (team.member("dev"), team.member("other"));
    for name in ["a.py", "b.py", "c.py"] {
        dev.commit(name, name, "Add");
    }
    dev.git("push -q");
    other.script("../dead", "#!/bin/sh\necho asked >> ../calls; exit 1\n");
    other.commit("own.py", "own", "Own");
    other.sh("git fetch -q origin main; git config remote.origin.uploadpack ../dead; git cherry-pick main..origin/main").code(0);
    assert_eq!(other.read("../calls"), "asked\n");
    other.git("config --unset remote.origin.uploadpack");
    other.run("notes fetch").code(0);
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
    repo.run("notes status").says("has the notes on all");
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

#[test]
fn answers_stay_complete_after_the_first_notes_are_published() {
    let team = Team::new();
    let repo = hasty(&team);
    repo.sh("git fetch -q; git push -q").says("published");
    repo.run("list").code(0);
}
