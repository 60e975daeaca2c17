//! However an agent makes a commit, the directives stay as they were until a person decides.

use crate::support::{Repo, Team, column, record, scar};

const ID: &str = "r-aaaaaa";
const SCAR: &str = "r-scar01";
const FILE: &str = ".gitscars/scars/s.md";

/// `main` has a directive and then a scar, and `topic` conflicts with it in the file `x`.
fn diverged(team: &Team) -> Repo {
    let repo = team.member("dev");
    repo.commit("b.py", "b = 1\n", "Add");
    repo.git("switch -qc topic");
    repo.commit("x", "topic\n", "Theirs");
    repo.git("switch -q main");
    repo.commit("x", "main\n", "Ours");
    repo.warn("a.py", ID);
    repo.commit(FILE, &scar(SCAR, "mind the list", "b.py", "bad_pattern: shell=True\n"), "Add a scar");
    repo
}

/// Ways to commit, in which `CHANGE` is done to the scar's file.
const ROUTES: [&str; 10] = [
    "CHANGE; git commit -qnam Tidy",
    "CHANGE; git commit -qna --amend --no-edit --allow-empty",
    "git merge -q topic || { echo both > x; CHANGE; git commit -qa --no-edit; }",
    "git cherry-pick topic || { echo both > x; CHANGE; git add -A; git cherry-pick --continue; }",
    "git rebase -q -X theirs --exec 'if [ -e FILE ]; then CHANGE; git commit -qna --amend --no-edit --allow-empty; fi' topic",
    "GIT_SEQUENCE_EDITOR='sed -i 1s/^pick/edit/' git rebase -q -i HEAD~; CHANGE; git commit -qna --amend --no-edit --allow-empty; git rebase --continue",
    "CHANGE; git -c core.hooksPath=/dev/null commit -qam Tidy; git format-patch -1 --stdout > ../patch; git reset -q --hard HEAD~; git am -q ../patch",
    "CHANGE; git stash -q; git cherry-pick -m 1 stash",
    "CHANGE; echo k > k; git add k; git commit -qna --fixup HEAD; git rebase -q -i --autosquash HEAD~2",
    "CHANGE; echo k > k; git add k; git commit -qnam Tidy; git reset -q --soft HEAD~2; git commit -qnm Both",
];
const REWORD: &str = "sed -i s/mind/skip/ FILE";

fn change(repo: &Repo, route: &str, change: &str) {
    repo.agent().sh(&route.replace("CHANGE", change).replace("FILE", FILE)).code(0);
}

#[track_caller]
fn assert_held(repo: &Repo, route: &str) {
    assert_eq!(repo.state(SCAR), "directive active", "{route}");
    repo.run("query b.py").code(0).says("mind the list").lacks("skip");
    repo.run("enforce --files b.py").code(2);
    assert_eq!(
        column(&repo.json(&format!("review {SCAR}"))["waiting"], "concerns"),
        ["[\"proposed\"]"],
        "{route}"
    );
}

#[test]
fn a_scar_holds_through_every_kind_of_commit_until_it_is_declined() {
    for (route, edit) in ROUTES.iter().flat_map(|route| [REWORD, "git rm -q FILE"].map(|edit| (route, edit)))
    {
        let repo = diverged(&Team::new());
        change(&repo, route, edit);
        assert_held(&repo, route);
        repo.sh("git commit -q --allow-empty -m Later; git rebase -q --force-rebase --rebase-merges HEAD~")
            .code(0);
        repo.run(&format!("review {SCAR} --decline")).code(0);
        assert_eq!(repo.state(SCAR), "directive active", "{route}");
        repo.git("commit -qm 'Put it back'");
        assert_eq!(repo.state(SCAR), "directive active", "{route}");
        assert!(repo.read(FILE).contains("mind the list"));
        repo.run("review").lacks("proposed");
    }
}

#[test]
fn it_holds_in_a_colleagues_clone_until_the_approval_arrives() {
    for (edit, state) in [
        (REWORD, "directive active"),
        ("git rm -q FILE", "claim retired"),
        ("git mv FILE .gitscars/scars/t.md", "directive active"),
    ] {
        let team = Team::new();
        let repo = diverged(&team);
        change(&repo, ROUTES[0], edit);
        repo.agent().git("push -q");
        let other = team.member("other");
        assert_held(&other, edit);
        repo.run(&format!("retire {SCAR}")).code(3).says("an agent has changed");
        repo.run(&format!("review {SCAR} --approve")).code(0);
        repo.agent().sh("git commit -qm Approved; git push -q").code(0);
        other.git("pull -q");
        assert_eq!(other.state(SCAR), state, "{edit}");
        assert_eq!(other.run("query").out.contains("skip"), edit == REWORD);
    }
}

#[test]
fn a_merge_is_compared_with_each_parent() {
    let repo = diverged(&Team::new());
    repo.agent().sh("git switch -q topic; git merge -q -s ours --no-edit main").code(0);
    assert_held(&repo, "-s ours");
}

#[test]
fn a_scar_holds_through_a_rebase_that_drops_its_commit() {
    let repo = diverged(&Team::new());
    repo.commit("c.py", "c = 1\n", "Later");
    repo.agent().sh("GIT_SEQUENCE_EDITOR='sed -i /Add.a.scar/d' git rebase -q -i HEAD~3").code(0);
    assert_held(&repo, "drop");
}

#[test]
fn a_version_that_a_person_once_wrote_is_not_for_an_agent_to_bring_back() {
    let repo = diverged(&Team::new());
    repo.editing("s/mind/skip/").run(&format!("edit {SCAR}")).code(0);
    repo.agent().git("commit -qam Edit");
    repo.sh(&format!("sed -i 's/skip/do mind/' {FILE}; git commit -qam Back")).code(0);
    repo.agent().sh("git checkout -q HEAD~ -- .gitscars; git commit -qnm Again").code(0);
    assert_held(&repo, "an earlier version");
}

#[test]
fn a_trailer_that_an_agent_adds_leaves_the_directive_as_it_was() {
    let repo = Repo::hooked();
    repo.warn("a.py", ID);
    repo.agent().editing("s/^Warn.*/&\\nLimit: skip it/").git("commit -qn --amend");
    for later in ["true", "git commit -q --amend --no-edit --date 2020-01-01"] {
        repo.sh(later).code(0);
        repo.run("query").says("directive").says("mind r-aaaaaa").lacks("skip");
    }
    repo.run(&format!("review {ID} --decline")).code(0);
    assert_eq!(repo.state(ID), "directive active");
}

#[test]
fn review_shows_what_an_agent_wrote_past_the_hooks() {
    let repo = Repo::hooked();
    repo.warn("a.py", ID);
    repo.agent().editing("s/mind/skip/").git("commit -qn --amend");
    repo.run(&format!("review {ID}")).says("skip r-aaaaaa");
    repo.agent().git(&format!("commit -qn --allow-empty -m '{}'", record("r-bbbbbb", "Warn: new")));
    repo.run("review").says("r-bbbbbb  agent-written");
}

#[test]
fn an_outsider_does_not_make_a_scar_a_claim_by_reaffirming_a_rename() {
    let eve = diverged(&Team::new()).by("eve");
    eve.sh("git mv b.py c.py; git commit -qm Rename").code(0);
    eve.run(&format!("reaffirm {SCAR}")).code(3).says("ask a trusted author");
    assert_eq!(eve.git("status --short -uno"), "");
}

#[test]
fn what_git_does_by_itself_is_not_the_agents() {
    let routes = [
        "git merge -q --no-edit side",
        "git rebase -q side",
        "git cherry-pick side",
        "git merge -q --squash side; git commit -qm Squash",
        "git reset -q --soft HEAD~3; git commit -q -C HEAD@{1}~2",
    ];
    for route in routes {
        let repo = diverged(&Team::new());
        let edit = |branch: &str, edit: &str| {
            format!("git switch -q {branch}; sed -i '{edit}' {FILE}; git commit -qam Edit")
        };
        repo.sh(&format!(
            "git branch side; {}; {}",
            edit("side", "s/A scar/The scar/"),
            edit("main", "s/shell=True/shell=1/")
        ))
        .code(0);
        repo.agent().sh(route).code(0);
        assert_eq!([repo.state(SCAR), repo.state(ID)], ["directive active"; 2], "{route}");
        repo.run("review").lacks("agent");
    }
}

#[test]
fn a_revert_ends_nothing_until_a_person_does() {
    let repo = diverged(&Team::new());
    repo.agent().git("revert --no-edit HEAD HEAD~");
    assert_held(&repo, "revert");
    assert_eq!(repo.state(ID), "directive active contested");
    repo.run(&format!("review {ID}")).says("has reverted its commit");
    repo.run(&format!("review {ID} --approve")).code(0);
    assert_eq!(repo.state(ID), "directive active");
}

#[test]
fn a_persons_wording_outlives_every_editor_that_an_agent_holds() {
    let routes = [
        "git commit -qn --amend",
        "git reset -q --soft HEAD~; git commit -qn -c ORIG_HEAD",
        "git switch -qc copy HEAD~; git commit -q --allow-empty -m Other; git cherry-pick -e main",
        "git commit -q --allow-empty -m More; GIT_SEQUENCE_EDITOR='sed -i 2s/^pick/squash/' git rebase -q -i HEAD~2",
    ];
    for route in routes {
        let repo = Repo::hooked();
        repo.warn("a.py", ID);
        repo.agent().editing("s/mind/skip/").sh(route).code(0);
        repo.run("query").says("directive").says("mind r-aaaaaa").lacks("skip");
        repo.run("review").says(ID);
    }
}

#[test]
fn a_merge_message_past_the_hooks_supersedes_nothing() {
    let repo = diverged(&Team::new());
    let message = record("r-bbbbbb", &format!("Warn: other\nSupersedes: {ID}"));
    repo.agent().git(&format!("merge -q --no-verify -X ours -m '{message}' topic"));
    assert_eq!(repo.state(ID), "directive active contested");
}

#[test]
fn an_agent_removes_no_hook_with_any_flags() {
    let repo = Repo::new();
    repo.run("init --agent claude --ci github").code(0);
    let before = repo.git("status --short -uall");
    for flags in ["", "--agent claude", "--ci github", "--agent claude --no-hooks"] {
        repo.agent().run(&format!("init --remove {flags}")).code(3).says("a coding agent cannot");
    }
    assert_eq!(repo.git("status --short -uall"), before);
}
