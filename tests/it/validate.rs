use crate::support::{Repo, column, record};

fn rules(repo: &Repo, message: &str) -> String {
    column(&repo.feed("validate --json", message).json()["violations"], "rule").join(" ")
}

#[test]
fn ids_are_checked_against_history_and_the_message_itself() {
    let repo = Repo::new();
    repo.warn("a.py", "r-aaaaaa");
    assert_eq!(rules(&repo, &record("r-bbbbbb", "Follows: r-aaaaaa")), "");
    assert_eq!(rules(&repo, &record("r-bbbbbb", "Supersedes: r-nosuch")), "dangling-ref");
    assert_eq!(rules(&repo, &record("r-aaaaaa", "Warn: other")), "duplicate-id");
    assert_eq!(rules(&repo, &record("r-aaaaaa", "Warn: other\nSupersedes: r-aaaaaa")), "");
    assert_eq!(
        rules(&repo, &(record("r-bbbbbb", "Warn: w") + "\n" + &record("r-cccccc", "Follows: r-bbbbbb"))),
        ""
    );
}

#[test]
fn messages_give_the_fix_and_never_the_secret() {
    let repo = Repo::new();
    repo.feed("validate", "Fix\n\nRejected: a | b\n").code(1).says("write `Ruled-out`");
    repo.feed("validate", "Fix\n\nSupercedes: r-aaaaaa\n").code(1).says("write `Supersedes`");
    repo.feed("validate", "Fix\n\nFixes: 12\nReviewed-by: A\nLink: x\nVerified-by: B\n").code(0);
    let token = format!("ghp_{}", "a1".repeat(18));
    repo.feed("validate --json", format!("Fix\n\nWarn: use {token}\n")).code(1).says("secret").lacks(&token);
    repo.feed("validate", "Fix\n\nWarn: the token: refreshed hourly, password=<yours>\n").code(0);
}

#[test]
fn a_range_is_checked_where_it_stands() {
    let repo = Repo::new();
    repo.git("switch -q -c topic");
    repo.warn("a.py", "r-aaaaaa");
    let bad = repo.commit_all(record("r-bbbbbb", "Follows: r-aaaaaa\nUndo: hard"));
    repo.git("switch -q main");
    assert_eq!(column(&repo.json("validate --range main..topic")["violations"], "commit"), [bad]);
    repo.run("validate --commit topic~").code(0);
    repo.run("validate --range main..nothing").code(3).says("nothing");
}

#[test]
fn checks_that_cannot_run_are_named() {
    let repo = Repo::nowhere();
    repo.feed("validate", record("r-aaaaaa", "Warn: w")).code(0).says("not checked: duplicate-id");
    repo.feed("validate", record("r-aaaaaa", "Follows: r-bbbbbb")).code(3).says("not checked: dangling-ref");
}
