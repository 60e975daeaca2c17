//! A record falls with its revert, however that was made.

use crate::support::Repo;

const ID: &str = "r-aaaaaa";

/// A branch with a record, merged with this message.
fn merged(message: &str) -> Repo {
    let repo = Repo::trusting();
    repo.warn("older.py", "r-older1");
    repo.git("switch -q -c topic");
    repo.warn("a.py", ID);
    repo.commit("b.py", "b = 1\n", "More");
    repo.git("switch -q main");
    repo.git(&format!("merge -q --no-ff topic -m '{message}'"));
    repo.commit("c.py", "c = 1\n", "Unrelated");
    repo
}

#[test]
fn the_revert_of_a_merge_takes_back_what_it_brought_and_its_own_revert_restores_that() {
    let repo = merged("Merge topic");
    repo.by("guest").git("revert --no-edit -m 1 HEAD~");
    assert_eq!([repo.state(ID), repo.state("r-older1")], ["claim active reverted", "directive active"]);
    repo.git("revert --no-edit HEAD");
    assert_eq!(repo.state(ID), "directive active");
}

#[test]
fn a_forges_revert_is_found_by_its_pull_request_or_its_title() {
    let github = "Merge pull request #8 from acme/topic\n\nCap it";
    let gitlab = "Merge branch topic into main\n\nSee merge request acme/shop!8";
    let cases = [
        (github, "Revert \"Cap it\" (#9)\n\nReverts acme/shop#8\n"),
        (github, "Revert \"Cap it\"\n"),
        (gitlab, "Back out\n\nThis reverts merge request !8\n"),
    ];
    for (merge, revert) in cases {
        let repo = merged(merge);
        repo.by("guest").commit("d.py", "d = 1\n", revert);
        assert!(repo.state(ID).starts_with("directive"), "a mere claim ends nothing: {revert}");
        repo.git("rm -q a.py b.py");
        repo.by("guest").commit_all(revert);
        assert_eq!(repo.state(ID), "claim active reverted", "{revert}");
        repo.run("check --diff HEAD~..HEAD").code(1).says("scar_weakened");
    }
}

#[test]
fn an_agents_claim_to_revert_is_not_its_users_word() {
    let repo = Repo::hooked();
    let commit = repo.warn("a.py", ID);
    repo.agent().commit_all(format!("Tidy\n\nThis reverts commit {commit}.\n"));
    assert_eq!(repo.state(ID), "directive active contested");
}
