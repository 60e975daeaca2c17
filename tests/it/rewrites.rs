//! Rewrites that git reports wrongly or not at all, and records that wait for a commit.

use crate::support::{Repo, Team, record, source};

const A: &str = "r-aaaaaa";
const B: &str = "r-bbbbbb";
const NONE: [&str; 0] = [];
const UNSEEN: &str = "-c core.hooksPath=/dev/null";

fn noted(repo: &Repo, path: &str, id: &str) {
    repo.commit(path, &source(&id[2..]), &format!("Add {path}"));
    repo.run(&format!("record --commit HEAD --id {id} --warn 'mind {path}'")).code(0);
}

/// A branch with A on `a.py` and B on `b.py`, both in notes only, while `main` has moved on.
fn topic() -> Repo {
    let repo = Repo::hooked();
    repo.git("switch -q -c topic");
    noted(&repo, "a.py", A);
    noted(&repo, "b.py", B);
    repo.sh("git switch -q main; echo more >> base.txt; git commit -qam More; git switch -q topic").code(0);
    repo
}

#[test]
fn a_skipped_commit_takes_its_record_with_it() {
    for verb in ["pick", "fixup"] {
        let repo = topic();
        repo.sh(
            "git switch -q main; echo clash > b.py; git add .; git commit -qm Clash; git switch -q topic",
        )
        .code(0);
        repo.rebase_with(&format!("2s/^pick/{verb}/")).code(1);
        repo.git("rebase --skip");
        assert_eq!(repo.ids(""), [A], "{verb}");
        repo.run("query").code(0);
    }
}

#[test]
fn a_commit_that_is_dropped_with_its_revert_stays_away() {
    let repo = topic();
    repo.git("revert --no-edit HEAD~");
    repo.rebase_with("1d;3d").code(0);
    repo.run("query").code(0);
    repo.commit("c.py", "c\n", "Go on");
    repo.run("doctor --fix");
    assert_eq!(repo.ids(""), [B]);
}

#[test]
fn a_commit_keeps_its_record_when_its_revert_is_folded_into_it() {
    let repo = topic();
    repo.git("revert --no-edit HEAD~");
    repo.rebase_with("2,3s/^pick/fixup/").code(0);
    assert!(repo.state(A).contains("reverted"));
    assert_eq!(repo.ids("b.py"), [B]);
}

#[test]
fn a_branch_that_ends_in_a_revert_is_recognised_in_a_squash() {
    let repo = topic();
    repo.git("revert --no-edit HEAD");
    repo.by("forge")
        .sh(&format!(
            "git switch -qc landed main; git merge -q --squash topic; git {UNSEEN} commit -qm Landed"
        ))
        .code(0);
    repo.sh("git switch -q main; git merge -q landed").code(0);
    assert_eq!(repo.ids("a.py"), [A]);
    assert!(repo.state(B).contains("reverted"));
}

#[test]
fn a_branch_that_changes_a_mode_is_recognised_in_a_squash() {
    let repo = Repo::hooked();
    repo.commit("run.sh", "true\n", "Add a script");
    repo.git("switch -qc topic");
    noted(&repo, "a.py", A);
    repo.sh("chmod +x run.sh; git commit -qam Executable").code(0);
    let squash =
        format!("git switch -qc landed main; git merge -q --squash topic; git {UNSEEN} commit -qm Landed");
    repo.by("forge").sh(&squash).code(0);
    repo.sh("git switch -q main; git merge -q landed").code(0).lacks("may belong");
    assert_eq!(repo.ids("a.py"), [A]);
}

#[test]
fn someone_elses_change_to_the_same_file_is_no_near_miss() {
    let repo = Repo::hooked();
    repo.commit("a.py", "first = 1\n", "Start");
    repo.git("switch -qc topic");
    repo.commit("a.py", "first = 1\nsecond = 2\n", "Count to two");
    repo.run(&format!("record --commit HEAD --id {A} --warn 'mind the count'")).code(0);
    let other =
        format!("git switch -qc landed main; echo 'name = 3' >> a.py; git {UNSEEN} commit -qam 'Name it'");
    repo.by("colleague").sh(&other).code(0);
    repo.sh("git switch -q main; git merge -q landed").code(0).lacks("may belong");
}

#[test]
fn a_carried_path_gives_way_to_its_name_after_a_second_squash() {
    let repo = topic();
    repo.rebase_with("2s/^pick/fixup/").code(0);
    repo.sh("git mv a.py c.py; git commit -qm Rename").code(0);
    repo.rebase_with("2s/^pick/fixup/").code(0);
    assert_eq!(repo.json(&format!("show {A}"))["record"]["paths"], serde_json::json!(["c.py"]));
}

#[test]
fn a_commit_that_is_split_at_a_stop_gives_its_record_to_each_part() {
    let repo = Repo::hooked();
    repo.git("switch -q -c topic");
    repo.write("c.py", source("third"));
    noted(&repo, "a.py", A);
    repo.rebase_with("1s/^pick/edit/").code(0);
    repo.sh("git reset -q HEAD~; git add a.py; git commit -qm One; git add c.py; git commit -qm Two
             echo x > x.txt; git add x.txt; git commit -qm Three; git rebase --continue")
        .code(0);
    assert_eq!([repo.ids("a.py"), repo.ids("c.py")], [[A], [A]]);
    assert_eq!(repo.ids("x.txt"), NONE);
}

#[test]
fn a_record_written_at_a_stop_survives_the_fixups_after_it() {
    let repo = topic();
    repo.rebase_with("1s/^pick/edit/;2s/^pick/fixup/").code(0);
    repo.run("record --commit HEAD --id r-cccccc --warn late").code(0);
    repo.git("rebase --continue");
    assert_eq!(repo.ids(""), [A, B, "r-cccccc"]);
}

#[test]
fn a_rewrite_without_hooks_is_reported_and_the_next_hook_mends_it() {
    let rewrites = [
        "rebase -q main",
        "commit -q --amend -m Other",
        "-c sequence.editor='sed -i.bak 2s/^pick/fixup/' rebase -qi main",
    ];
    for rewrite in rewrites {
        let repo = topic();
        repo.git(&format!("{UNSEEN} {rewrite}"));
        repo.run("query b.py").code(3).says("stranded").says(B);
        repo.run("doctor").code(1).says("became");
        repo.try_git("commit --allow-empty -m Next").code(0).says("carried");
        assert_eq!([repo.ids("a.py"), repo.ids("b.py")], [[A], [B]], "{rewrite}");
        repo.run("query b.py").code(0);
    }
}

#[test]
fn a_change_id_pairs_commits_that_have_nothing_else_in_common() {
    let repo = Repo::hooked();
    let become_change = |content: &str| {
        repo.sh(&format!(
            "echo {content} > a.py; git add a.py; who='dev <dev@example.com> {}000000000 +0000'
             id=$(printf 'tree %s\\nparent %s\\nauthor %s\\ncommitter %s\\nchange-id kxqz\\n\\n{content}\\n' \\
                $(git write-tree) $(git rev-list --max-parents=0 HEAD) \"$who\" \"$who\" | git hash-object -w -t commit --stdin)
             git update-ref -m 'export from another tool' HEAD $id",
            content.len() - 2
        ))
        .code(0);
    };
    become_change("one");
    repo.run(&format!("record --commit HEAD --id {A} --warn w")).code(0);
    become_change("four");
    repo.run("doctor --fix").says("fixed");
    assert_eq!(repo.ids("a.py"), [A]);
}

#[test]
fn the_map_of_a_filter_is_followed() {
    let repo = topic();
    let old = repo.git("rev-parse HEAD");
    repo.git(&format!("{UNSEEN} commit -q --amend -m Filtered"));
    repo.write(".git/filter-repo/commit-map", format!("old  new\n{old} {}\n", repo.git("rev-parse HEAD")));
    repo.sh("git reflog expire --expire=now --all; git gc -q --prune=now").code(0);
    repo.run("query").code(3).says("stranded");
    repo.run("doctor --fix").says("fixed");
    assert_eq!(repo.ids("b.py"), [B]);
}

#[test]
fn a_dropped_or_corrected_record_is_not_guessed_back() {
    let repo = Repo::hooked();
    repo.warn("a.py", A);
    repo.git("commit -q --amend -m Plain");
    repo.run(&format!("record --drop {A}")).code(0);
    repo.sh("git reset -q --soft HEAD~; git commit -qm Again; git scars doctor --fix").code(0);
    assert_eq!(repo.ids(""), NONE);
}

#[test]
fn dropping_one_record_spares_the_rest_of_its_paragraph() {
    let repo = Repo::trusting();
    repo.note(
        "scars",
        "HEAD",
        &[A, B, "r-cccccc"].map(|id| record(id, &format!("Warn: {id}"))[8..].to_owned()).concat(),
    );
    repo.run(&format!("record --drop {B}")).code(0);
    assert_eq!(repo.ids(""), [A, "r-cccccc"]);
    assert_eq!(repo.state(A), "directive active");
}

#[test]
fn a_squash_follows_renames_of_paths_and_anchors() {
    let repo = topic();
    repo.run("record --commit HEAD --id r-cccccc --warn w --files b.py").code(0);
    repo.sh("git mv a.py c.py; git mv b.py d.py; git commit -qm Rename
             git switch -q main; git merge -q --squash topic; git commit -qm All")
        .code(0);
    assert_eq!(repo.ids("c.py"), [A]);
    assert_eq!(repo.ids("d.py"), [B, "r-cccccc"]);
}

#[test]
fn a_reverted_record_stays_reverted_when_both_commits_are_rewritten() {
    for edit in ["", "2,3s/^pick/fixup/"] {
        let repo = topic();
        repo.git("revert --no-edit --reference HEAD");
        repo.rebase_with(edit).code(0);
        repo.git("rebase -q --force-rebase main");
        assert_eq!([repo.state(A), repo.state(B)], ["directive active", "claim active reverted"], "{edit}");
    }
}

#[test]
fn a_pending_record_keeps_to_its_branch_and_follows_its_work() {
    let repo = topic();
    repo.write("a.py", source("changed"));
    repo.run("record --id r-cccccc --warn w").code(0);
    repo.sh("git stash -q; git switch -qc hotfix; echo fix >> base.txt; git commit -qam Fix")
        .code(0)
        .says("still waits on topic");
    repo.run("doctor").says("r-cccccc waits for a commit on topic");
    repo.sh(
        "git switch -q topic; git merge -q --no-edit main; git cherry-pick hotfix || git cherry-pick --abort",
    )
    .code(0);
    assert_eq!(repo.ids(""), [A, B]);
    repo.sh("git stash pop -q; git switch -qc feature; git commit -qam Change").code(0);
    assert_eq!(repo.ids("a.py"), [A, "r-cccccc"]);
}

#[test]
fn a_pending_record_keeps_its_writer_and_one_of_release_1_still_lands() {
    let repo = Repo::hooked();
    repo.write(".git/scars/pending", &record(B, "Warn: old")[8..]);
    repo.by("guest").run(&format!("record --id {A} --warn w")).code(0);
    repo.commit("a.py", "a", "Add");
    assert_eq!([repo.state(A), repo.state(B)], ["claim active", "directive active"]);
}

#[test]
fn nothing_of_ours_rescues_a_commit_that_git_would_abort() {
    let repo = Repo::hooked();
    repo.write(".git/template", "Subject\n\nLimit: fill this in\n");
    repo.run("record --warn w").code(0);
    for options in [
        "commit -s",
        "commit -t .git/template",
        "-c commit.template=.git/template commit -s",
        "-c core.commentChar=% commit -v",
    ] {
        repo.try_git(&format!("{options} --allow-empty")).code(1).says("Aborting");
    }
}

#[test]
fn notes_come_with_their_commits_or_the_answer_says_so() {
    let team = Team::new();
    let (dev, other) = (team.member("dev"), team.member("other"));
    for (path, id) in [("a.py", A), ("b.py", B)] {
        noted(&dev, path, id);
        dev.git("push -q");
        other.git("fetch -q origin main");
        other.run("query").code(0);
        other.git("reset -q --hard origin/main");
        other.run("query").code(3).says("notes fetch");
        other.run("doctor --fix").says("fixed");
        other.run("query").code(0).says(id);
    }
    let fresh = team.forge();
    fresh.run("record --commit HEAD --warn own").code(0);
    fresh.run("query").code(3);
}

#[test]
fn a_renamed_remote_keeps_its_notes_and_leaves_its_name_free() {
    let team = Team::new();
    let (dev, other) = (team.member("dev"), team.member("other"));
    other.git("remote rename origin upstream");
    noted(&dev, "a.py", A);
    dev.git("push -q");
    other.sh("git fetch -q upstream; git reset -q --hard upstream/main").code(0);
    other.run("query").code(0).says(A);
    other
        .sh("git init -q --bare ../fork.git; git remote add origin ../fork.git; git push -q origin main")
        .code(0);
    other.run("notes push origin").code(0);
    other.cd("../fork.git").try_git("log main --notes=scars").says(A);
}

#[test]
fn a_squash_keeps_its_records_when_git_has_forgotten_it() {
    for detour in ["git reset -q", "git stash -q; git stash pop -q"] {
        let repo = topic();
        repo.sh(&format!("git switch -q main; git merge -q --squash topic; {detour}")).code(0);
        repo.commit_all("Both");
        assert_eq!([repo.ids("a.py"), repo.ids("b.py")], [[A], [B]], "{detour}");
    }
    let repo = topic();
    repo.sh("git switch -q main; git merge -q --squash topic; git reset -q --hard").code(0);
    repo.commit("a.py", &source("unrelated"), "Start over");
    assert_eq!(repo.ids(""), NONE);
}

#[test]
fn a_picked_merge_brings_the_records_of_its_branch() {
    for (merge, main_line) in
        [("git switch -q main; git merge -q --no-edit topic", 1), ("git merge -q --no-edit main", 2)]
    {
        let repo = topic();
        repo.sh(&format!("git branch release main~; {merge}; git tag merged; git switch -q release")).code(0);
        repo.git(&format!("cherry-pick -m {main_line} merged"));
        assert_eq!([repo.ids("a.py"), repo.ids("b.py")], [[A], [B]], "{merge}");
    }
}

#[test]
fn a_note_that_comes_after_its_commit_was_replaced_is_reported_and_carried() {
    for cure in ["git scars doctor --fix", "git push -q; git commit -q --allow-empty -m Next"] {
        let team = Team::new();
        let dev = team.member("dev");
        dev.commit("a.py", &source("a"), "Add");
        dev.git("push -q");
        let reviewer = team.member("reviewer");
        reviewer.sh(&format!("git scars record --commit HEAD --id {A} --warn late; git push -q")).code(0);
        dev.sh("git commit -q --amend -m Reworded; git push -qf; git fetch -q").code(0);
        dev.run("query a.py").code(3).says(A);
        dev.sh(cure);
        dev.run("query a.py").code(0).says(A);
    }
}

#[test]
fn a_push_finds_a_forges_squash_that_no_merge_brought() {
    let team = Team::new();
    let dev = team.member("dev");
    dev.git("switch -qc topic");
    noted(&dev, "a.py", A);
    dev.git("push -q origin topic");
    team.forge().sh("git merge -q --squash origin/topic; git commit -qm Landed; git push -q").code(0);
    dev.sh("git fetch -q; git switch -qc next origin/main; git push -q origin next").code(0);
    assert_eq!(dev.ids("a.py"), [A]);
}

#[test]
fn a_fetch_without_notes_is_noticed_when_fetch_head_does_not_show_it() {
    let team = Team::new();
    let ways = [
        "git fetch -q --no-write-fetch-head origin main; git merge -q --no-verify origin/main",
        "git fetch -q origin main; git fetch -q . HEAD; git switch -q --detach origin/main",
        "git remote add second ../remote.git; git fetch -q second; git fetch -q . HEAD; git switch -qc work second/main",
    ];
    let readers = ["one", "two", "three"].map(|name| team.member(name));
    let dev = team.member("dev");
    noted(&dev, "a.py", A);
    dev.git("push -q");
    for (reader, way) in readers.iter().zip(ways) {
        reader.env("GIT_SCARS_SKIP", "1").sh(way).code(0);
        reader.run("query a.py").code(3);
        reader.run("doctor --fix").says("fixed");
        reader.run("query a.py").code(0).says(A);
    }
}

#[test]
fn notes_follow_their_commits_to_a_separate_push_address() {
    let team = Team::new();
    let (dev, fork) = (team.member("dev"), team.remote.clone_to("fork.git", "--bare"));
    dev.git("remote set-url --push origin ../fork.git");
    dev.commit("a.py", &source("a"), "Add");
    dev.sh(&format!("git push -q; git fetch -q; git scars record --commit HEAD --id {A} --warn late"))
        .code(0);
    noted(&dev, "b.py", B);
    dev.run("notes push").code(0);
    fork.try_git("log -p refs/notes/scars").says(A).lacks(B);
}

#[test]
fn commits_that_a_reset_took_back_are_not_carried_again_with_old_paths() {
    let repo = Repo::hooked();
    repo.commit("base.txt", "base\n", "Start");
    noted(&repo, "a.py", A);
    noted(&repo, "b.py", B);
    repo.sh(
        "git reset -q --soft HEAD~2; git commit -qm Both; git reset -q --soft HEAD~; git commit -qm Again",
    )
    .code(0);
    repo.sh("git mv a.py c.py; git commit -qm Rename").code(0);
    repo.sh("GIT_SEQUENCE_EDITOR=\"sed -i.bak '2s/^pick/fixup/'\" git rebase -q -i HEAD~2").code(0);
    repo.git("commit -q --amend -m Reworded");
    assert_eq!(repo.json(&format!("show {A}"))["record"]["paths"], serde_json::json!(["c.py"]));
}

#[test]
fn a_record_on_a_backport_does_not_move_to_its_original() {
    for pick in ["git cherry-pick -x main", "GIT_COMMITTER_DATE=2031-01-01T00:00:00Z git cherry-pick main"] {
        let repo = Repo::hooked();
        repo.commit("a.py", &source("a"), "Start");
        repo.git("branch release");
        repo.commit("b.py", &source("b"), "Mend the order");
        repo.git("switch -q release");
        repo.commit("version", "1.1", "Release");
        repo.sh(pick).code(0);
        repo.run("record --commit HEAD --id r-oldabi --warn 'keep the old ABI'").code(0);
        repo.git("switch -q main");
        repo.run("query b.py").code(0).lacks("r-oldabi");
        repo.commit("c.py", &source("c"), "Go on");
        repo.run("doctor --fix").lacks("r-oldabi");
        assert_eq!(repo.ids("b.py"), [""; 0], "{pick}");
        assert_eq!(repo.ids("b.py --rev release"), ["r-oldabi"]);
    }
}
