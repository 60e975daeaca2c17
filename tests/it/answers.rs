//! Questions in words: what is found, how sure the answer is, and what it says of a commit.

use serde_json::{Value, json};

use crate::support::{HOSTILE, Repo, column, source};

const NAIVE: &str = "class Ledger:
    def settle(self, invoice):
        amount = invoice.gross_amount
        self.journal.append(amount)
        return amount
";
const ROUNDING: &str = "Fix totals that are off by a cent (#41)";

fn rounded() -> String {
    NAIVE.replace("invoice.gross_amount", "quantize_bankers(invoice.gross_amount)")
}

/// A few unrelated commits, and the code that a fix is about.
fn shop() -> Repo {
    let repo = Repo::new();
    for name in ["theme", "mailer", "search"] {
        repo.commit(&format!("{name}.py"), &source(name), &format!("Add the {name}"));
    }
    repo.commit("books/ledger.py", NAIVE, "Keep a journal");
    repo
}

fn first(repo: &Repo, question: &str) -> Value {
    repo.json(question)["precedents"][0].clone()
}

fn commits(repo: &Repo, question: &str) -> Vec<String> {
    column(&repo.json(question)["precedents"], "commit")
}

#[test]
fn a_fix_is_found_by_a_name_that_only_its_lines_have() {
    let repo = shop();
    let fix = repo.commit("books/ledger.py", &rounded(), ROUNDING);
    for question in
        ["why quantize_bankers", "query --task 'bankers quantizing'", "--no-index why quantizeBankers"]
    {
        let answer = first(&repo, question);
        assert_eq!(answer["commit"], fix, "{question}");
        assert_ne!(answer["confidence"], "low", "{question}");
    }
}

#[test]
fn a_revert_is_found_by_the_words_of_what_it_took_back() {
    for message in [None, Some("Merged PR 9: Revert \"Round\""), Some("Go back to the old journal")] {
        let repo = shop();
        let tried = repo.commit("books/ledger.py", &rounded(), "Round\n\nAuditors want symmetric halves.");
        repo.git(&format!("revert --no-edit {tried}"));
        message.iter().for_each(|message| _ = repo.git(&format!("commit -q --amend -m '{message}'")));
        let answer = first(&repo, "query --task 'symmetric halves for the auditors'");
        assert_eq!(answer["commit"], repo.git("rev-parse HEAD"), "{message:?}");
        assert_eq!(answer["kind"], "revert");
        assert_eq!(
            answer["took_back"],
            if message == Some("Go back to the old journal") { "Round" } else { "" }
        );
    }
}

#[test]
fn why_also_gives_what_was_taken_back_and_says_so() {
    let repo = shop();
    repo.commit("books/ledger.py", &rounded(), "Use a faster gizmo");
    repo.git("revert --no-edit HEAD");
    let revert = repo.git("rev-parse HEAD");
    repo.git("revert --no-edit HEAD");
    repo.run("why gizmo").says(&format!("{}  precedent, since reverted", &revert[..8]));
    assert!(!commits(&repo, "query --task gizmo").contains(&revert));
}

#[test]
fn a_foreign_question_is_told_first_that_nothing_fits_and_gets_nothing_unasked() {
    let repo = shop();
    let fix = repo.commit("books/ledger.py", &rounded(), "Fix an entry that is booked twice");
    let question = "the sprinkler waters the lawn twice";
    for command in ["why", "query --task", "recall --task"] {
        let said = repo.run(&format!("{command} '{question}'")).code(0).out;
        assert!(
            said.starts_with("Nothing fits well. No commit mentions: sprinkler, waters, lawn\n"),
            "{said}"
        );
        assert_eq!(
            said.lines().filter(|line| line.contains(&fix[..8]) || line.contains("booked")).count(),
            1
        );
    }
    let answer = first(&repo, &format!("why {question}"));
    assert_eq!((&answer["confidence"], &answer["matched"]), (&json!("low"), &json!(["twice"])));
    assert_eq!(repo.run(&format!("inject --task '{question}'")).out, "");
}

#[test]
fn only_a_clear_leader_is_highly_confident_and_no_more_than_two_are_given_unasked() {
    let repo = shop();
    let mut code = NAIVE.to_owned();
    for name in ["euros", "dollars", "francs"] {
        code += &source(name);
        repo.commit("books/ledger.py", &code, &format!("Fix the rounding of refunds in {name}"));
    }
    assert_eq!(first(&repo, "why rounding of refunds --limit 1")["confidence"], "medium");
    assert_eq!(first(&repo, "why rounding of refunds in francs")["confidence"], "high");
    let unasked = |task: &str| repo.run(&format!("inject --task '{task}'")).out.matches(" commit=").count();
    assert_eq!([unasked("rounding of refunds"), unasked("rounding of refunds in francs")], [2, 1]);
}

#[test]
fn why_gives_a_commit_that_is_no_fix_as_what_it_is() {
    let repo = shop();
    repo.commit("books/ledger.py", &rounded(), "Read rates from the tariffdb");
    let decision = repo.commit(
        "books/ledger.py",
        NAIVE.replace("self.", "this.").as_str(),
        "Drop the tariffdb\n\nNobody kept it up to date.",
    );
    let answer = first(&repo, "why did we stop using tariffdb");
    assert_eq!((&answer["commit"], &answer["kind"]), (&json!(decision), &json!("change")));
    assert!(commits(&repo, "query --task tariffdb").is_empty());
}

#[test]
fn why_takes_what_people_paste() {
    let repo = shop();
    repo.git("switch -qc topic");
    let fix = repo.commit("books/ledger.py", &rounded(), "Fix totals on Python 3.12 and over HTTP/2");
    repo.git("switch -q -");
    repo.git("merge -q --no-ff topic -m 'Merge pull request #41 from a/topic' -m 'Mend the totals'");
    for pasted in [
        "books/ledger.py:3:18",
        "books/ledger.py:3:18:",
        "ledger.py:3",
        "'books/ledger.py(3,18)'",
        "'  File \"/srv/shop/books/ledger.py\", line 3, in settle'",
        "'at settle (/srv/shop/books/ledger.py:3:18)'",
        "'https://example.com/a/shop/blob/main/books/ledger.py?plain=1#L3-L4'",
        "Ledger.settle",
        "'books::Ledger::settle()'",
        "3.12",
        "HTTP/2",
        "'#41'",
        "https://example.com/a/shop/pull/41/files",
        &format!("https://example.com/a/shop/commit/{fix}"),
        &fix[..9],
    ] {
        let answers = repo.json(&format!("why {pasted}"))["precedents"].clone();
        let is_it = |answer: &Value| answer["commit"] == fix && answer["confidence"] != "low";
        assert!(answers.as_array().unwrap().iter().any(is_it), "{pasted}: {answers}");
    }
    repo.run("why books/nothing.py:3").code(3);
}

#[test]
fn why_finds_what_has_no_terms_as_git_does() {
    let repo = shop();
    let mut code = NAIVE.to_owned();
    let mut commit = |message: &str| {
        code += "\nx = 1\n";
        repo.commit("books/ledger.py", &code, message)
    };
    commit("Read the config while starting, meanwhile loop");
    let found = [
        ("--no-config", commit("Honour --no-config")),
        ("while loop", commit("End the while loop")),
        ("configurable", commit("Mention that it is configurable")),
        ("&&", commit("Parse && in scripts")),
        ("ubscrip", commit("Renew subscriptions")),
        ("CVE-2021-4422", commit("Escape names\n\nFixes CVE-2021-4422")),
    ];
    commit("Fix the configuration, and configure the configured");
    commit("Escape paths for CVE-2021-4504");
    for (question, commit) in found {
        let answer = repo.run(&format!("why --json -- '{question}'")).out;
        let answers = serde_json::from_str::<Value>(&answer).unwrap()["precedents"].clone();
        assert_eq!(
            (&answers[0]["commit"], &answers[0]["confidence"] != "low"),
            (&json!(commit), true),
            "{question}"
        );
    }
    repo.run("why CVE-2021-9999").says("Nothing fits well");
}

#[test]
fn a_link_counts_its_lines_at_its_own_commit_and_another_branchs_fix_is_a_fix() {
    let repo = shop();
    let linked = repo.git("rev-parse HEAD");
    repo.commit("books/ledger.py", &rounded(), ROUNDING);
    let link = format!("why https://example.com/a/shop/blob/{linked}/books/ledger.py#L3");
    repo.run(&link).code(0).says("Keep a journal").lacks(ROUNDING);
    repo.run(&link.replace(&linked, "elsewhere")).code(3).says("`elsewhere` is not a commit here");
    let fix = repo.git("rev-parse HEAD");
    repo.git(&format!("switch -qc old {linked}"));
    assert_eq!(first(&repo, &format!("why {fix}"))["kind"], "fix");
}

#[test]
fn a_frame_of_the_installed_package_is_a_place_in_its_source() {
    let repo = shop();
    repo.commit("src/till/drawer.py", NAIVE, "Open the drawer");
    repo.run("why 'File \"/usr/lib/site-packages/till/drawer.py\", line 3'").says("src/till/drawer.py:3");
    repo.run("why src/till/drawer.py:3 --limit 0").code(0).lacks("No commit");
}

#[test]
fn a_name_that_no_message_has_leads_to_the_commit_that_wrote_it() {
    let repo = shop();
    repo.run("why Ledger.settle").code(0).says("Keep a journal");
}

#[test]
fn the_release_is_the_first_tag_that_has_the_commit() {
    let repo = shop();
    repo.git("tag v1.8.0");
    let fix = repo.commit("books/ledger.py", &rounded(), ROUNDING);
    assert_eq!(first(&repo, "why off by a cent")["release"], Value::Null);
    repo.git("tag nightly");
    repo.git("tag jira-123");
    repo.git("tag before-python-3.12");
    // A release branch that is never checked out again.
    repo.git("switch -qc stable");
    repo.commit("VERSION", "1.9.0", "Release");
    repo.git("tag -a v1.9.0 -m Release");
    repo.git("switch -q -");
    repo.commit("VERSION", "1.10.0", "Release");
    repo.git("tag v1.10.0");
    repo.git("tag v1");
    for question in
        ["why off by a cent", "why books/ledger.py:3", "triage --error 'totals are off by a cent'"]
    {
        assert_eq!(first(&repo, question)["release"], "v1.9.0", "{question}");
    }
    repo.run(&format!("show {fix}")).says("v1.9.0");
    repo.git("tag -d v1.9.0");
    assert_eq!(first(&repo, "why off by a cent")["release"], "v1.10.0");
}

#[test]
fn the_tag_of_another_package_is_no_release() {
    let repo = shop();
    repo.write("books/pyproject.toml", "");
    repo.commit("packages/till/package.json", "{}", "Split the packages");
    repo.commit("books/ledger.py", &rounded(), ROUNDING);
    repo.git("tag till@2.0.0");
    assert_eq!(first(&repo, "why off by a cent")["release"], Value::Null);
    repo.commit("books/VERSION", "1.1", "Release");
    repo.git("tag books-v1.1");
    assert_eq!(first(&repo, "why off by a cent")["release"], "books-v1.1");
}

#[test]
fn a_comment_is_shown_as_one_and_only_where_the_fix_wrote_it() {
    const NEW: &str = "        # Halves must go to the even cent, or the sums drift upwards\n";
    const MOVED: &str = "        # The journal is read by the nightly export of the accounts\n";
    let repo = shop();
    let before = format!("{MOVED}{NAIVE}\n    def reopen(self):\n        return self.journal.pop()\n");
    repo.commit("books/ledger.py", &before, "Reopen");
    let after = before
        .replace(MOVED, "")
        .replace(
            "        amount = invoice.gross_amount",
            &format!("{NEW}        amount = quantize(invoice.gross_amount)"),
        )
        .replace(
            "        return self.journal.pop()",
            &format!("{MOVED}        return self.journal.pop_checked()"),
        );
    repo.commit("books/ledger.py", &after, &format!("{ROUNDING}\n\nAuthored by: one, two"));
    repo.run("why books/ledger.py:4").says("comment    Halves must").lacks("because");
    for question in ["why books/ledger.py:10", "why off by a cent"] {
        repo.run(question).says(ROUNDING).lacks("comment").lacks("because");
    }
    repo.write("books/ledger.py", &before);
    repo.run("guard").says("Halves must").lacks("because");
}

#[test]
fn a_record_is_found_by_the_terms_of_commits_and_says_how_well() {
    let repo = shop();
    repo.run("record --commit HEAD --id r-paging1 --warn '分页组件在最后一页会重复请求'").code(0);
    repo.run("record --commit HEAD~ --id r-digest1 --warn 'The proxy strips MD5 digests.'").code(0);
    let found = repo.json("why 分页组件")["records"][0].clone();
    assert_eq!((&found["record_id"], &found["matched"]), (&json!("r-paging1"), &json!(["分页组件"])));
    repo.run("why MD5").says("r-digest1");
    repo.run("why MD4").lacks("r-digest1");
    let foreign = "a proxy strips paint from the old garden fence before sanding, priming and varnishing";
    assert_eq!(repo.json(&format!("query --task '{foreign}'"))["fits"]["r-digest1"]["confidence"], "low");
    repo.run(&format!("inject --task '{foreign}'")).lacks("r-digest1");
}

#[test]
fn the_words_that_come_back_have_no_secret_and_nothing_of_a_blocked_message() {
    let repo = shop();
    repo.commit("books/ledger.py", &rounded(), &format!("{ROUNDING}\n\n{HOSTILE}"));
    assert_eq!(first(&repo, "why off by a cent")["matched"], json!([]));
    repo.run("why 'does postgres://shop:Zq7xVb29LmKp@db/shop hang'").says("postgres").lacks("Zq7");
}

#[test]
fn a_secret_that_was_wrapped_onto_the_next_line_is_not_shown() {
    let repo = shop();
    let body =
        "The proxy failed on the header Authorization: Bearer\nZk3Jd8sLq0Pw7Xn2Vb5Tc9Ry4Ue6Ia1OoP and hung.";
    repo.commit("books/ledger.py", &rounded(), &format!("{ROUNDING}\n\n{body}"));
    repo.run("show HEAD").says("and hung").lacks("Zk3Jd8");
}

#[test]
fn harvest_takes_no_lesson_from_a_credit_and_no_pattern_from_test_data() {
    let extractor = |checksum: &str, call: &str| {
        format!(
            "class Site:\n    _TESTS = [{{\n        'url': make_address(base_host, '{checksum}', query_part),\n    }}]\n\n    \
             def extract(self, page):\n        a = 1\n        return self.{call}(page,\n            a)\n"
        )
    };
    let repo = shop();
    repo.commit("site.py", &extractor("old", "first"), "Add a site");
    repo.commit(
        "site.py",
        &extractor("new", "last"),
        "Fix the site (#3)\n\nFix bug in 0123abcd\nAuthored by: one, two",
    );
    let draft = repo.json("harvest --allow-untested")["drafts"][0].clone();
    assert_eq!(draft["has_lesson"], false);
    let scar = repo.read(draft["path"].as_str().unwrap());
    assert!(!scar.contains("make_address") && !scar.contains("Authored"), "{scar}");
}

#[test]
fn the_pull_request_of_another_project_is_not_ours() {
    let repo = shop();
    repo.git("config remote.origin.url git@example.com:me/shop.git");
    let ours = repo.commit("books/ledger.py", &rounded(), "Round half to even (#43)");
    let theirs = repo.commit("VERSION", "2", "Work around https://example.com/acme/money/pull/43");
    let found =
        |address: &str| column(&repo.run(&format!("why --json {address}")).json()["precedents"], "commit");
    assert!(found("https://example.com/acme/shop/pull/43").contains(&ours));
    assert_eq!(found("https://example.com/acme/money/pull/43"), [theirs]);
}
