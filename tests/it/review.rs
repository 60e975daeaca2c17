//! The queue, editing, and a record's story.

use crate::drift::active_scar;
use crate::support::{HOSTILE, Repo, column, record, source};

fn waiting(repo: &Repo) -> Vec<String> {
    column(&repo.json("review --at 2026-06-01")["waiting"], "concerns")
}

fn deeds(repo: &Repo, id: &str) -> Vec<String> {
    column(&repo.json(&format!("show {id}"))["story"], "deed")
}

fn editing(repo: &Repo, expression: &str) -> Repo {
    repo.env("GIT_EDITOR", &format!("sed -i.bak '{expression}'"))
}

#[test]
fn everything_that_waits_is_in_one_queue_and_approval_empties_it() {
    let repo = Repo::trusting();
    repo.commit(
        "a.py",
        &source("a"),
        "Change\n\nWarn: keep the lock\nRecord-Id: r-drafted\nProvenance: drafted",
    );
    repo.commit("b.py", &source("b"), &record("r-expiry", "Warn: the vendor is slow\nExpires: 2026-06-10"));
    repo.commit("c.py", &source("c"), &record("r-contest", "Warn: mind the order"));
    repo.by("guest").commit("d.txt", "d", &record("r-outsider", "Supersedes: r-contest"));
    repo.commit("e.py", &source("e"), &record("r-first1", "Warn: never round prices before adding taxes"));
    repo.commit("e.py", &source("f"), &record("r-second", "Warn: never round prices before adding taxes"));
    active_scar(&repo, "--files a.py");
    repo.run("add --title Draft --lesson 'flush before closing' --files b.py").code(0);
    repo.commit("a.py", &source("g"), "Drift");
    repo.commit("a.py", &source("h"), "Drift again");
    let concerns = ["contested", "drifted", "drafted", "draft", "expiring", "duplicate"];
    assert_eq!(waiting(&repo), concerns.map(|concern| format!("[\"{concern}\"]")));

    let head = repo.git("rev-parse HEAD");
    for item in repo.json("review --at 2026-06-01")["waiting"].as_array().unwrap() {
        repo.run(&format!("review --at 2026-06-01 --approve {}", item["record"]["record_id"])).code(0);
    }
    assert_eq!((waiting(&repo), repo.git("rev-parse HEAD")), (vec![], head));
    assert_eq!([repo.state("r-drafted"), repo.state("r-contest")], ["directive active"; 2]);
    assert_eq!(deeds(&repo, "r-drafted"), ["wrote", "approved"]);
    assert_eq!(repo.json("show r-drafted")["record"]["paths"], serde_json::json!(["a.py"]));
    repo.run("show r-expiry").says("2027-06-10");
}

#[test]
fn only_a_trusted_person_can_approve_and_never_blocked_text() {
    let repo = Repo::trusting();
    repo.by("guest").warn("a.py", "r-aaaaaa");
    repo.commit("b.py", "b", &format!("Change\n\nWarn: {HOSTILE}\nRecord-Id: r-bbbbbb\nProvenance: drafted"));
    repo.run("show r-aaaaaa").says("guest@example.com> is not trusted").says("review r-aaaaaa --approve");
    repo.by("other").run("review r-aaaaaa --approve").code(3).says("trust add other@example.com");
    repo.run("review r-aaaaaa --approve").code(0);
    assert_eq!(repo.state("r-aaaaaa"), "directive active");
    repo.run("review r-bbbbbb --approve").code(3).says("blocked");
    repo.run("review --json").code(0).says("r-bbbbbb").lacks("PINEAPPLE");
}

#[test]
fn an_edit_of_a_commit_record_keeps_its_id_and_survives_a_rebase() {
    let repo = Repo::hooked();
    repo.git("checkout -qb topic");
    repo.commit("a.py", &source("a"), &record("r-aaaaaa", "Warn: first\nLimit: stays\nBlast: local"));
    let said = || column(&repo.json("show r-aaaaaa")["record"]["trailers"], "value");
    editing(&repo, "s/first/second/;/Blast/d").run("edit r-aaaaaa").code(0);
    assert_eq!(said(), ["stays", "second", "r-aaaaaa", "authored"]);
    editing(&repo, "s/second/first/").run("edit r-aaaaaa").code(0);
    assert_eq!(said(), ["stays", "first", "r-aaaaaa", "authored"]);
    assert_eq!(deeds(&repo, "r-aaaaaa"), ["wrote", "edited", "edited"]);
    editing(&repo, "s/first/third/").run("edit r-aaaaaa").code(0);

    repo.sh("git checkout -q main; git commit -q --allow-empty -m More; git rebase -q main topic").code(0);
    assert_eq!(
        (said(), repo.state("r-aaaaaa")),
        (["stays", "third", "r-aaaaaa", "authored"].map(String::from).into(), "directive active".into())
    );
    editing(&repo, "s/Limit: stays/Blast: huge/")
        .run("edit r-aaaaaa")
        .code(3)
        .says("Blast")
        .says("your text is in");
    editing(&repo.by("guest"), "s/third/mine/").run("edit r-aaaaaa").code(3).says("not trusted");
}

#[test]
fn an_edit_of_a_scar_file_is_validated_first() {
    let repo = Repo::new();
    let id = active_scar(&repo, "--files base.txt");
    editing(&repo, "s/^id: .*/id: other/").run(&format!("edit {id}")).code(3).says("the id must stay");
    editing(&repo, "s/^lesson: /severity: dire\\nlesson: /")
        .run(&format!("edit {id}"))
        .code(3)
        .says("severity");
    repo.run(&format!("edit {id}")).code(0).says("Nothing was changed");
    editing(&repo, "s/mind it/mind it well/").run(&format!("edit {id}")).code(0);
    repo.run(&format!("show {id}")).says("mind it well");
}

#[test]
fn a_retirement_gives_its_reason_and_can_be_undone() {
    let repo = Repo::trusting();
    repo.warn("a.py", "r-aaaaaa");
    let scar = active_scar(&repo, "--files a.py");
    repo.commit_all("Add a scar");
    for id in ["r-aaaaaa", &scar] {
        for _ in 0..2 {
            repo.run(&format!("retire {id} --because 'carts are gone'")).code(0);
            repo.run(&format!("show {id}")).says("carts are gone").says("--undo");
            repo.run(&format!("retire {id} --undo")).code(0);
            assert_eq!(repo.state(id), "directive active");
        }
    }
    assert_eq!(deeds(&repo, "r-aaaaaa"), ["wrote", "retired", "restored", "retired", "restored"]);
    repo.run("retire r-aaaaaa --undo").code(3).says("cannot be restored");
}

#[test]
fn show_says_what_a_typed_trailer_lacks_and_list_marks_an_alternative() {
    let repo = Repo::trusting();
    repo.commit("a.py", "a", "Change\n\nRuled-out: Redis | nobody runs it\nRecord-Id: r-aaaaaa\n");
    repo.run("show r-aaaaaa").says("Provenance: authored");
    repo.run("list").says("ruled out: Redis");
}
