//! Every way that git rewrites history, with the records in trailers and with them only in notes.

use crate::support::{Repo, Team, record, source};

const A: &str = "r-aaaaaa";
const B: &str = "r-bbbbbb";

/// Runs a workflow on a branch `topic` that holds A on `a.py` and then B on `b.py`, while `main`
/// has moved on. Afterwards each record must be on its own file, once, and still a directive.
fn survives(workflow: impl Fn(&Repo, &Team)) {
    for in_notes in [false, true] {
        let team = Team::new();
        let repo = team.member("dev");
        repo.git("switch -q -c topic");
        for (path, id) in [("a.py", A), ("b.py", B)] {
            if in_notes {
                repo.commit(path, &source(&id[2..]), "Add");
                repo.note("commitlore", "HEAD", &record(id, "Warn: w")[8..]);
            } else {
                repo.warn(path, id);
            }
        }
        repo.git("switch -q main");
        repo.commit("other.txt", "other\n", "Move on");
        repo.git("push -q origin main");
        repo.git("switch -q topic");
        workflow(&repo, &team);
        assert_eq!([repo.ids("a.py"), repo.ids("b.py")], [[A], [B]], "in notes: {in_notes}");
        assert_eq!([repo.state(A), repo.state(B)], ["directive active"; 2], "in notes: {in_notes}");
    }
}

#[test]
fn amend() {
    survives(|repo, _| {
        repo.git("commit -q --amend --no-edit");
        repo.try_git("commit -q --amend -m Other").code(0).says("git scars record --drop r-bbbbbb");
    });
}

#[test]
fn rebase_with_either_backend_then_prune() {
    for backend in ["--merge", "--apply"] {
        survives(|repo, _| {
            repo.git(&format!("rebase -q {backend} main"));
            repo.git("reflog expire --expire=now --all");
            repo.git("gc -q --prune=now");
        });
    }
}

#[test]
fn squash_and_fixup_on_a_detached_head_and_a_further_rebase() {
    for verb in ["squash", "fixup"] {
        survives(|repo, _| {
            repo.git("switch -q --detach");
            repo.rebase_with(&format!("2s/^pick/{verb}/")).code(0);
            repo.git("rebase -q --force-rebase main");
        });
    }
}

#[test]
fn autosquash() {
    survives(|repo, _| {
        repo.write("extra.txt", "x");
        repo.git("add extra.txt");
        repo.git("commit -q --fixup HEAD~");
        repo.git("rebase -q -i --autosquash main");
        assert_eq!(repo.ids("extra.txt"), [""; 0]);
    });
}

#[test]
fn a_rebase_that_stops_on_a_conflict() {
    survives(|repo, _| {
        repo.git("switch -q main");
        repo.commit("a.py", "theirs\n", "Clash");
        repo.git("switch -q topic");
        repo.try_git("rebase main").code(1);
        repo.write("a.py", "resolved\n");
        repo.git("add a.py");
        repo.git("rebase --continue");
    });
}

#[test]
fn pull_with_rebase() {
    survives(|repo, _| drop(repo.git("pull -q --rebase origin main")));
}

#[test]
fn cherry_pick_and_am() {
    survives(|repo, _| drop((repo.git("switch -q main"), repo.git("cherry-pick -x main..topic"))));
    survives(|repo, _| {
        let patches = repo.git("format-patch --stdout main..topic");
        repo.git("switch -q main");
        repo.exec("git", "am -q", patches).code(0);
    });
}

#[test]
fn merge_with_squash() {
    for commit in ["commit -q --no-edit", "commit -q --no-verify -m Both"] {
        survives(|repo, _| {
            for step in ["switch -q main", "merge -q --squash topic", commit, "branch -D topic"] {
                repo.git(step);
            }
        });
    }
}

#[test]
fn a_squash_by_hand() {
    survives(|repo, _| drop((repo.git("reset -q --soft HEAD~2"), repo.git("commit -q -m Both"))));
}

fn land(repo: &Repo, team: &Team, button: impl Fn(&Repo)) {
    repo.git("push -q origin topic");
    let forge = team.forge();
    forge.commit("more.txt", "more\n", "Move on again");
    button(&forge);
    forge.git("push -q origin main :topic");
    repo.git("switch -q main");
    repo.git("branch -D topic");
}

#[test]
fn the_buttons_of_a_forge() {
    let buttons: [fn(&Repo); 3] = [
        |forge| drop(forge.git("cherry-pick origin/main..origin/topic")),
        |forge| drop((forge.git("merge -q --squash origin/topic"), forge.commit_all("Both (#7)"))),
        |forge| {
            let details = forge.git("log --reverse '--format=* %B' origin/main..origin/topic");
            forge.git("merge -q --squash origin/topic");
            forge.commit_all(format!(
                "Both (#7)\n\n{details}\n\n---------\n\nCo-authored-by: dev <dev@example.com>\n"
            ));
        },
    ];
    for button in buttons {
        survives(|repo, team| {
            land(repo, team, button);
            repo.git("pull -q --ff-only --prune");
        });
    }
}

#[test]
fn a_squash_that_differs_is_reported_and_can_be_carried() {
    survives(|repo, team| {
        let old = repo.git("rev-parse topic");
        land(repo, team, |forge| {
            forge.git("merge -q --squash origin/topic");
            forge.commit("b.py", "changed in review\n", "Both (#7)");
        });
        repo.try_git("pull -q --ff-only --prune").code(0).says("r-bbbbbb may belong to");
        repo.run(&format!("validate --conserved {old} HEAD")).code(1).says(B);
        repo.run(&format!("carry main..{old} --onto HEAD")).code(0).says(B);
        let tip = repo.git("rev-parse refs/notes/scars");
        repo.run(&format!("carry main..{old} --onto HEAD")).code(0).says("already");
        assert_eq!(repo.git("rev-parse refs/notes/scars"), tip);
        repo.run(&format!("validate --conserved {old} HEAD")).code(0);
    });
}

#[test]
fn a_rewrite_without_hooks_is_stranded_until_doctor_mends_it() {
    let repo = Repo::hooked();
    repo.warn("a.py", A);
    repo.git("-c core.hooksPath=/dev/null commit -q --amend -m Other");
    repo.run("doctor").says("r-aaaaaa is on");
    repo.run("doctor --fix").says("fixed");
    assert_eq!(repo.ids("a.py"), [A]);
}

#[test]
fn a_correction_is_not_doubled_and_a_dropped_record_stays_dropped() {
    let repo = Repo::hooked();
    repo.commit("a.py", "a", &record(A, "Warn: the pool must be drained frist"));
    repo.exec("git", "commit -q --amend -F -", record(A, "Warn: the pool must be drained first")).code(0);
    repo.run("query").says("first").lacks("frist");
    repo.try_git("commit -q --amend -m Add -m 'Warn: the pool must be drained before a fork'")
        .code(0)
        .says("reworded it");
    let [id] = &repo.ids("")[..] else { panic!("doubled") };
    repo.run(&format!("retire {id}")).code(0);
    repo.git("commit -q --amend -m Again");
    assert_eq!(repo.ids(""), [""; 0]);
}

#[test]
fn carrying_never_launders() {
    for edit in ["2s/^pick/squash/", "2s/^pick/fixup/", "2s/^pick/fixup -C/", ""] {
        let repo = Repo::hooked();
        repo.git("switch -q -c topic");
        repo.commit("mine.txt", "x", "Mine");
        repo.by("other").warn("a.py", A);
        repo.by("other").note("scars", "HEAD", &record(B, "Warn: w")[8..]);
        repo.rebase_with(edit).code(0);
        repo.git("commit -q --amend --no-edit --reset-author");
        assert_eq!([repo.state(A), repo.state(B)], ["claim active"; 2], "{edit}");
    }
}

#[test]
fn a_reset_and_a_commit_with_further_edits() {
    survives(|repo, _| {
        repo.git("reset -q --soft HEAD~2");
        repo.commit("b.py", &(source("bbbbbb") + "more = 1\n"), "Both, and more");
    });
}

#[test]
fn a_pick_without_a_commit_is_followed_and_an_abandoned_squash_is_not() {
    let repo = Repo::hooked();
    repo.git("switch -q -c topic");
    repo.warn("a.py", A);
    for step in ["switch -q main", "merge -q --squash topic", "restore --staged --worktree ."] {
        repo.git(step);
    }
    repo.commit("other.txt", "x", "Unrelated");
    assert_eq!(repo.ids(""), [""; 0]);
    repo.git("cherry-pick -n topic");
    repo.git("commit -q -m Picked");
    assert_eq!(repo.ids("a.py"), [A]);
}
