use std::process::Stdio;

use crate::support::{BINARY, Repo, Team, shell_blocks};

#[test]
fn init_is_repeatable_settles_the_mirror_and_works_offline() {
    let team = Team::new();
    let repo = team.forge();
    repo.run("query").code(3).says("never fetched");
    repo.run("init").code(0);
    assert_eq!(repo.git("status --short --ignored"), "");
    let settings = repo.read(".git/config");
    repo.run("init").code(0).lacks("Created");
    assert_eq!(repo.read(".git/config"), settings);
    repo.git("fetch");
    assert_eq!(repo.json("query")["notes"], "absent");
    repo.run("doctor").code(0);
    repo.git("remote set-url origin /nowhere");
    repo.run("init").code(0).says("Could not reach origin");
    repo.run("notes fetch").code(3);
}

#[test]
fn two_clones_annotate_one_commit() {
    let team = Team::new();
    let (dev, other) = (team.member("dev"), team.member("other"));
    dev.run("record --commit HEAD --id r-aaaaaa --warn one --blast local").code(0);
    other.run("record --commit HEAD --id r-bbbbbb --warn two --blast local").code(0);
    dev.run("notes status").says("lacks the notes on 1 commit");
    other.run("notes push").code(0);
    dev.git("fetch");
    assert_eq!(dev.ids(""), ["r-aaaaaa", "r-bbbbbb"], "plain fetch drops nothing, and counts at once");
    dev.run("notes sync").code(0);
    other.run("notes fetch").code(0);
    for repo in [&dev, &other, &team.member("new")] {
        assert_eq!([repo.state("r-aaaaaa"), repo.state("r-bbbbbb")], ["directive active", "claim active"]);
        assert_eq!(repo.git("notes --ref=scars show").matches("Blast: local").count(), 2);
    }
}

#[test]
fn only_notes_on_pushed_commits_are_published() {
    let team = Team::new();
    let repo = team.member("dev");
    repo.git("switch -q -c private");
    repo.warn("secret.py", "r-private");
    repo.git("switch -q main");
    repo.warn("a.py", "r-public");
    repo.git("push -q --dry-run");
    assert_eq!(team.remote.git("for-each-ref refs/notes"), "");
    repo.git("push -q");
    team.remote.try_git("cat-file --batch-all-objects --batch").says("r-public").lacks("r-private");
    team.remote.try_git("log --notes=scars --format=%N").says("r-public");
}

#[test]
fn a_partial_clone_gets_the_contents_of_notes() {
    let team = Team::new();
    let (dev, partial) = (team.member("dev"), team.remote.clone_to("partial", "--filter=blob:none"));
    partial.run("init").code(0);
    dev.commit("a.py", "a", "Add");
    dev.run("record --commit HEAD --id r-aaaaaa --warn w").code(0);
    dev.git("push -q");
    partial.git("pull -q");
    partial.run("query a.py").code(0).says("r-aaaaaa");
}

#[test]
fn a_remote_that_stalls_or_refuses_notes_does_not_fail_the_push() {
    for (answer, complaint) in [("exec sleep 600", "did not answer in time"), ("exit 1", "notes push")] {
        let team = Team::new();
        let repo = team.member("dev");
        team.remote
            .script("hooks/pre-receive", &format!("#!/bin/sh\nif grep -q refs/notes; then {answer}; fi\n"));
        repo.git("config scars.timeout 1");
        let id = repo.warn("a.py", "r-aaaaaa");
        repo.try_git("push").code(0).says(complaint);
        assert_eq!(team.remote.git("rev-parse main"), id);
    }
}

fn writer(repo: &Repo, n: usize) -> std::process::Child {
    let args = ["record", "--commit", "HEAD", "--id", &format!("r-{n:06}"), "--warn", "w"];
    repo.command(BINARY).args(args).stdout(Stdio::null()).spawn().unwrap()
}

#[test]
fn sixteen_writers_lose_nothing() {
    let repo = Repo::new();
    for mut child in (0..16).map(|n| writer(&repo, n)).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(repo.ids("").len(), 16);
}

#[test]
fn a_killed_writer_leaves_a_repository_that_works() {
    let repo = Repo::new();
    assert!(writer(&repo, 0).wait().unwrap().success());
    for n in 1..30 {
        let mut child = writer(&repo, n);
        std::thread::sleep(std::time::Duration::from_millis(n as u64 * 3));
        child.kill().and_then(|()| child.wait()).unwrap();
        repo.run("query").code(0).says("r-000000");
    }
    // Nothing shows whether a lock's maker is dead, so only the user may remove it.
    repo.write(".git/refs/notes/scars.lock", "");
    repo.run("record --commit HEAD --warn w").code(3).says("scars.lock");
    repo.run("doctor").code(1).says("scars.lock");
    std::fs::remove_file(repo.dir.join(".git/refs/notes/scars.lock")).unwrap();
    assert!(writer(&repo, 99).wait().unwrap().success());
    repo.git("fsck");
    assert_eq!(repo.ids(""), repo.ids("--no-index"));
}

#[test]
fn the_plain_git_recipes_work() {
    let repo = Repo::hooked();
    repo.commit(
        "src/session.py",
        "x",
        "Keep sessions\n\nWarn: mind restarts\nRuled-out: Redis | no pager\nRecord-Id: r-4b7e21\n",
    );
    let outputs: Vec<_> = shell_blocks("docs/plain-git.md")
        .iter()
        .map(|recipe| repo.exec("sh", "", recipe).code(0).out)
        .collect();
    let note = "Ruled-out: Redis | no pager\nWarn: mind restarts\nRecord-Id: r-4b7e21\n";
    assert_eq!(outputs, ["mind restarts\n", "Ruled-out: Redis | no pager\n", "Keep sessions\n", note]);
}

#[test]
fn a_record_that_is_dropped_before_the_push_is_never_published() {
    let team = Team::new();
    let repo = team.member("dev");
    repo.warn("a.py", "r-private");
    repo.git("commit -q --amend -m Plain");
    repo.run("record --drop r-private").code(0).lacks("still has it");
    repo.git("push -q");
    team.remote.try_git("cat-file --batch-all-objects --batch").lacks("r-private");
}
