//! What a person deletes in an editor stays deleted, whichever command opened it.

use crate::support::{Repo, Team, record};

const ID: &str = "r-aaaaaa";
const DELETE: &str = "/^ *\\(Warn\\|Record-Id\\|Provenance\\):/d";

/// A branch `topic` of two commits, the first with a record, and a `main` that has moved on.
fn topic(team: &Team) -> Repo {
    let repo = team.member("dev");
    repo.git("switch -qc topic");
    repo.commit("a.py", &crate::support::source("a"), &record(ID, "Warn: Initech pays late"));
    repo.commit("b.py", "b = 1\n", "More");
    repo.git("switch -q main");
    repo.commit("other.py", "other = 1\n", "Other");
    repo.git("switch -q topic");
    repo
}

const EDITORS: [&str; 11] = [
    "git reset -q --hard HEAD~; git commit -q --amend",
    "GIT_SEQUENCE_EDITOR='sed -i.bak 1s/^pick/reword/' git rebase -q -i main",
    "GIT_SEQUENCE_EDITOR='sed -i.bak -e 1s/^pick/reword/ -e 2s/^pick/fixup/' git rebase -q -i main",
    "GIT_SEQUENCE_EDITOR='sed -i.bak 2s/^pick/squash/' git rebase -q -i main",
    "git switch -q main; git cherry-pick -e topic~",
    "git switch -q main; git cherry-pick -n topic~; git commit -q",
    "git switch -q main; git merge -q --squash topic; git commit -q",
    "old=$(git rev-parse HEAD~); git reset -q --soft HEAD~2; git commit -q -c $old",
    "git switch -q main; echo clash > a.py; git add a.py; git commit -qm Clash; git switch -q topic
     git rebase -q main || { git checkout -q --theirs a.py; git add a.py; git rebase --continue; }",
    "git format-patch -1 --stdout topic~ > ../mail; git switch -q main; printf 'e\\ny\\n' | git am -i ../mail",
    "git reset -q --hard HEAD~; git log -1 --format=%B > ../message; git commit -q --amend -e -F ../message",
];

#[test]
fn it_is_named_stays_home_and_can_be_brought_back() {
    for editor in EDITORS {
        let team = Team::new();
        let repo = topic(&team);
        let said = repo.editing(DELETE).sh(editor).code(0).lacks("carried").err;
        assert_eq!(said.matches(&format!("left {ID} behind")).count(), 1, "{editor}: {said}");
        repo.sh("git scars doctor --fix >/dev/null; git commit -q --allow-empty -m Later; git push -q origin HEAD").code(0);
        assert_eq!(repo.run("query --json").code(0).json()["records"], serde_json::json!([]), "{editor}");
        team.remote.everything().lacks("Initech");

        let way_back = said.split('`').find(|span| span.starts_with("git scars carry")).unwrap();
        repo.sh(&format!("{way_back}; git push -q origin HEAD")).code(0);
        assert_eq!(repo.state(ID), "directive active", "{editor}");
        team.remote.everything().says("Initech");
    }
}

#[test]
fn it_does_not_come_back_with_a_forges_squash() {
    for editor in [EDITORS[1], EDITORS[4], EDITORS[6]] {
        let team = Team::new();
        let repo = topic(&team);
        repo.git("push -q origin main");
        repo.editing(DELETE).sh(editor).code(0);
        repo.git("push -q origin HEAD:refs/heads/request");
        team.forge().sh("git merge -q --squash origin/request; git commit -qm 'Landed (#1)'; git push -q origin main :request").code(0);
        repo.sh("git switch -q main; git reset -q --hard origin/main; git pull -q --prune; git push -q")
            .code(0);
        repo.run("query").code(0).lacks("Initech");
        team.remote.everything().lacks("Initech");
    }
}

#[test]
fn it_comes_back_neither_from_a_backup_nor_from_a_colleagues_clone() {
    for earlier in ["git branch backup", "git push -q origin topic; (cd ../colleague; git pull -q)"] {
        let team = Team::new();
        let (repo, colleague) = (topic(&team), team.member("colleague"));
        repo.sh(&format!("git push -q origin main; {earlier}")).code(0);
        repo.editing(DELETE).sh(EDITORS[1]).code(0);
        repo.git("push -qf origin topic");
        team.forge().sh("git merge -q --squash origin/topic; git commit -qm 'Landed (#1)'; git push -q origin main :topic").code(0);
        for clone in [colleague, repo] {
            clone.sh("git switch -q main; git pull -q --prune; git push -q").code(0).lacks("carried");
            clone.run("query").code(0).lacks(ID);
            clone.run("doctor").lacks(ID);
        }
    }
}

#[test]
fn a_colleague_does_not_carry_it_to_a_copy_from_its_published_original() {
    for editor in [EDITORS[4], EDITORS[6]] {
        let team = Team::new();
        let repo = topic(&team);
        repo.git("push -q origin main topic");
        repo.editing(DELETE).sh(editor).code(0);
        repo.sh("git commit -q --amend -m Landed; git push -q origin main").code(0);
        let colleague = team.member("colleague");
        colleague.sh("git commit -q --allow-empty -m Later; git push -q").code(0).lacks("carried");
        colleague.run("query").code(0).lacks(ID);
    }
}

#[test]
fn an_edit_outlives_the_message_that_had_the_old_wording() {
    for amendment in ["git commit -q --amend", "git commit -q --amend -m Clean"] {
        let repo = Repo::hooked();
        repo.warn("a.py", ID);
        repo.editing("s/mind/heed/").run(&format!("edit {ID}")).code(0);
        repo.editing(DELETE).sh(amendment).code(0);
        repo.run("query").says("directive").says("heed").lacks("mind");
        repo.try_git("log --all -p").lacks("mind");
    }
}

#[test]
fn a_record_that_is_corrected_in_a_squash_keeps_to_its_own_files() {
    let repo = topic(&Team::new());
    repo.editing("s/Initech/A customer/").sh(EDITORS[3]).code(0);
    assert_eq!((repo.ids("a.py"), repo.ids("b.py")), (vec![ID.to_owned()], vec![]));
    repo.run("query").says("A customer").lacks("Initech");
}

#[test]
fn what_is_left_of_a_record_is_mirrored() {
    let repo = Repo::hooked();
    repo.commit("a.py", "a = 1\n", &record(ID, "Warn: stays\nLimit: goes"));
    repo.editing("/^Limit/d").git("commit -q --amend");
    repo.try_git("notes --ref=scars show").says("stays").lacks("goes");
}

#[test]
fn a_record_that_is_commented_out_or_has_only_its_id_left_is_deleted() {
    for edit in ["s/^\\(Warn\\|Record-Id\\|Provenance\\):/# &/", "/^Warn:/d", "/^Warn:/d; /^Record-Id:/d"] {
        let repo = Repo::hooked();
        repo.warn("a.py", ID);
        repo.editing(edit).try_git("commit --amend").code(0).says(&format!("left {ID} behind"));
        assert_eq!(repo.ids(""), [""; 0], "{edit}");
    }
}

#[test]
fn an_amendment_after_an_edit_has_the_last_word() {
    let team = Team::new();
    let repo = topic(&team);
    repo.git("reset -q --hard HEAD~");
    repo.editing("s/Initech/Initrode/").run(&format!("edit {ID}")).code(0);
    repo.editing("s/Initech/A customer/").sh("git commit -q --amend; git push -q origin topic").code(0);
    repo.run("query").says("A customer").lacks("Init");
    repo.try_git("log --all -p").lacks("Init");
}

#[test]
fn it_stays_on_the_branch_that_it_was_copied_from() {
    let copies = ["git cherry-pick -e topic~", "git cherry-pick topic~; git commit -q --amend"];
    let landings = [
        "git merge -q --squash topic; git commit -qm Feature",
        "git push -q origin topic; git branch -qD topic; (cd ../forge; git fetch -q; git merge -q --squash origin/topic
         git commit -qm 'Landed (#1)'; git push -q origin main :topic); git pull -q --prune --rebase",
    ];
    for (copy, landing) in copies.iter().flat_map(|copy| landings.map(|landing| (copy, landing))) {
        let team = Team::new();
        let (repo, _forge) = (topic(&team), team.forge());
        repo.sh("git switch -qc release origin/main; git commit -q --allow-empty -m Release").code(0);
        repo.editing(DELETE).sh(copy).code(0);
        repo.sh(&format!("git switch -q main; {landing}")).code(0);
        assert_eq!(
            (repo.ids(""), repo.ids("--rev release")),
            (vec![ID.to_owned()], vec![]),
            "{copy}: {landing}"
        );
    }
}

#[test]
fn it_stays_deleted_when_a_refused_commit_is_tried_again() {
    let repo = Repo::hooked();
    repo.warn("a.py", ID);
    repo.editing(&format!("{DELETE}; 1s/$/\\n\\nBlast: wrong/")).try_git("commit --amend").code(1);
    repo.editing("/^Blast/d").try_git("commit --amend -e -F .git/COMMIT_EDITMSG").code(0).says("left");
    assert_eq!(repo.ids(""), [""; 0]);
}

#[test]
fn an_editor_that_is_given_up_deletes_nothing() {
    let repo = Repo::hooked();
    repo.warn("a.py", ID);
    repo.editing("d").try_git("commit --amend").code(1);
    repo.try_git("commit --amend -m Plain").code(0).says("carried");
    assert_eq!(repo.ids(""), [ID]);
}

#[test]
fn an_edit_names_the_unpushed_message_that_has_the_old_wording() {
    let team = Team::new();
    let repo = topic(&team).editing("s/Initech/a customer/");
    repo.run(&format!("edit {ID}")).code(0).says("still has the old wording").says("git rebase -i");
    repo.try_git("push origin topic").says("goes out with the old wording");
    repo.editing("s/late/soon/").run(&format!("edit {ID}")).code(0).lacks("old wording");
}
