//! The server's gate refuses harm, and only harm.

use crate::servers::served;
use crate::support::{Repo, record, scar};

/// Like [`served`], with a fix and then its scar on `main`.
fn scarred() -> (Repo, Repo) {
    let (repo, server) = served();
    repo.commit("run.py", "run(line, shell=True)\n", "Run");
    repo.commit("run.py", "run(split(line))\n", "Split it");
    repo.commit(
        ".gitscars/scars/s.md",
        &scar("r-scar01", "pass a list", "run.py", "bad_pattern: shell=True\n"),
        "Scar",
    );
    repo.git("push -q origin main");
    (repo, server)
}

#[test]
fn a_forced_push_may_not_lose_a_scar_its_fix_or_a_directive() {
    let pushes = [
        ("git reset -q --hard HEAD~", "r-scar01"),
        ("git reset -q --hard HEAD~3; git commit -q --allow-empty -m Stale", "r-scar01"),
        ("git rebase -q --onto HEAD~2 HEAD~", "shell=True"),
        ("git rebase -q --onto HEAD~4 HEAD~3", "r-noredis"),
        ("git switch -q --orphan other; git commit -q --allow-empty -m Anew", "r-scar01"),
    ];
    for (rewrite, named) in pushes {
        let (repo, _) = scarred();
        repo.sh(rewrite).code(0);
        repo.try_git("push -f origin HEAD:main").code(1).says(named).says("refuses this push");
    }
}

#[test]
fn a_writer_reworks_their_own_branch_freely_and_an_outsider_does_not() {
    let (repo, _) = scarred();
    repo.git("switch -qc topic");
    repo.warn("a.py", "r-topic1");
    repo.commit(".gitscars/scars/t.md", &scar("r-scar02", "mind it", "a.py", ""), "Scar");
    repo.sh("git push -q origin topic; git reset -q --hard main").code(0);
    repo.by("eve").commit("b.py", "b = 1\n", "Another way");
    repo.env("PUSHER", "eve@example.com")
        .try_git("push -f origin topic")
        .code(1)
        .says("r-topic1")
        .says("r-scar02");
    repo.git("push -qf origin topic");
}

#[test]
fn a_record_that_is_only_in_a_note_may_be_rebased_before_its_note_arrives() {
    let (repo, _) = served();
    repo.run("init").code(0);
    repo.commit("a.py", &crate::support::source("a"), "Add");
    repo.sh("git scars record --commit HEAD --id r-noted1 --warn w; git push -q origin main").code(0);
    repo.sh("git commit -q --amend -m Reworded; git push -qf origin main").code(0);
}

#[test]
fn a_branch_is_blamed_for_its_own_lines_and_not_for_mains() {
    for update in ["git merge -q --no-edit main", "git rebase -q main", "git reset -q --hard main"] {
        let (repo, server) = served();
        repo.commit_all(record("r-noshell", "Warn: w\nX-Scar-Dont: shell=True\nX-Scar-File: **/*.py"));
        repo.git("push -q origin main");
        repo.git("switch -qc topic");
        repo.commit("topic.txt", "topic\n", "Work");
        repo.sh("git push -q origin topic; git switch -q main").code(0);
        repo.commit("cache.py", "run(line, shell=True)\n", "Cache");
        server.git("fetch -q ../repo main:main");
        repo.sh(&format!("git switch -q topic; {update}; git push -qf origin topic")).code(0);
        repo.commit("own.py", "run(line, shell=True)\n", "Own");
        repo.try_git("push origin topic").code(1).says("own.py").lacks("cache.py");
    }
}

#[test]
fn the_default_branch_answers_for_an_old_branch_that_it_takes_in() {
    let (repo, _) = served();
    repo.git("switch -qc old HEAD~");
    repo.commit("cache.py", "import redis\n", "Cache");
    repo.sh("git push -q origin old; git switch -q main; git merge -q --no-edit old").code(0);
    repo.try_git("push origin main").code(1).says("r-noredis");
}

#[test]
fn a_message_is_judged_as_the_commit_hook_judges_it() {
    let (repo, _) = served();
    for trailer in ["Tested: on two boards", "Supersedes: #12", "Undo: revert this commit"] {
        repo.commit_all(format!("Rework\n\n{trailer}\n"));
        repo.git("push -q origin main");
    }
    repo.commit_all("Rework\n\nTested: on two boards\n");
    repo.env("PUSHER", "eve@example.com").git("push -q origin main");
    repo.commit_all(record("r-broken", "Warn: w\nBlast: everything"));
    repo.try_git("push origin main").code(1).says("Blast");
}

#[test]
fn an_outsider_removes_only_their_own_notes() {
    let (repo, _) = served();
    let eve = repo.by("eve").env("PUSHER", "eve@example.com");
    repo.note("scars", "HEAD", "Warn: mind it\nRecord-Id: r-ofdev1\n");
    repo.git("push -q origin refs/notes/scars");
    eve.note("scars", "HEAD~", "Warn: hers\nRecord-Id: r-ofeve1\n");
    eve.sh("git push -q origin refs/notes/scars; git notes --ref scars remove HEAD~; git push -q origin refs/notes/scars").code(0);
    eve.git("notes --ref scars remove HEAD");
    for pusher in ["eve@example.com", ""] {
        eve.env("PUSHER", pusher).try_git("push origin refs/notes/scars").code(1).says("r-ofdev1");
    }
    repo.git("push -q origin refs/notes/scars");
}

#[test]
fn both_ways_that_a_refusal_names_get_a_retirement_through() {
    let ways = [
        ("git scars retire r-noredis; COMMIT", "git scars notes push"),
        (
            "COMMIT; git scars retire r-noredis",
            "git commit -q --amend --no-edit --trailer 'Supersedes: r-noredis'",
        ),
    ];
    for (work, way) in ways {
        let (repo, _) = served();
        repo.run("init").code(0);
        repo.sh(&work.replace("COMMIT", "echo 'import redis' > pool.py; git commit -qam Share")).code(0);
        repo.try_git("push origin main").code(1).says("git scars notes push").says("Supersedes: ID");
        repo.sh(&format!("{way}; git push -q origin main")).code(0);
    }
}

#[test]
fn an_outsider_may_backport_a_scar_and_may_not_make_it_a_claim() {
    let (repo, _) = scarred();
    let eve = repo.by("eve").env("PUSHER", "eve@example.com");
    eve.sh("git switch -qc release HEAD~; git commit -q --allow-empty -m Release; git cherry-pick main")
        .code(0);
    eve.git("push -q origin release");
    eve.sh("git switch -q main; sed -i 's/pass a list/do as you like/' .gitscars/scars/s.md; git commit -qnam Tidy").code(0);
    eve.try_git("push origin main").code(1).says("makes it a claim").lacks("retired");
}

#[test]
fn a_provenance_of_another_convention_passes() {
    let (repo, _) = scarred();
    repo.commit("b.py", "b = 1\n", "Build\n\nProvenance: github-actions");
    repo.git("push -q origin main");
}

#[test]
fn an_outsider_may_restack_a_branch_and_land_what_a_trusted_author_has_pushed() {
    let (repo, _) = scarred();
    repo.git("switch -qc topic");
    repo.warn("a.py", "r-topic1");
    repo.commit("t.py", "t = 1\n", "Try");
    repo.sh("git revert --no-edit HEAD; git push -q origin topic; git switch -qc mine").code(0);
    let eve = repo.by("eve").env("PUSHER", "eve@example.com");
    eve.commit("m.py", "m = 1\n", "Mine");
    eve.sh("git push -q origin mine; git rebase -q --onto main topic; git push -qf origin mine").code(0);
    eve.sh("git cherry-pick main..topic; git -c core.hooksPath=/dev/null push -q origin HEAD:main").code(0);
}
