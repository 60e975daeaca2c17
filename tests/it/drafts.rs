//! Drafts that tell the truth: imported decisions, harvested anchors, patterns and proofs.

use serde_json::json;

use crate::support::{Repo, column};

fn decision(status: &str, decided: &str, more: &str) -> String {
    format!("Queue the mail\n==============\n\n{status}\n\nDecision\n--------\n\n{decided}\n\n{more}\n")
}

/// The state of the scar that a document gives, and then what it rules out.
fn imported(document: &str) -> Vec<String> {
    let repo = Repo::new();
    repo.write("adr/1-mail.md", document);
    repo.run("import adr").code(0);
    let record = &repo.json("show adr-1-mail")["record"];
    let trailers = column(&record["trailers"], "key").into_iter().zip(column(&record["trailers"], "value"));
    let options = trailers
        .filter(|(key, _)| key == "Ruled-out")
        .map(|(_, value)| value.split(" |").next().unwrap().to_owned());
    [record["lifecycle"].as_str().unwrap().to_owned()].into_iter().chain(options).collect()
}

#[test]
fn only_an_option_that_the_document_shows_to_have_lost_is_ruled_out() {
    let options = "## Considered options\n\n* Kafka\n* NATS\n* SQS";
    let headings = "## Options\n\n### Option 1: Kafka\n\nBig.\n\n### Option 2: NATS\n\nSmall.";
    let table = "## Alternatives considered\n\n| What | Status | Why |\n|---|---|---|\n| Kafka | Rejected | big |\n| SQS | Deferred | later |";
    for (decided, listed, lost) in [
        ("We use NATS rather than Kafka.", options, &["Kafka", "SQS"][..]),
        ("Chosen option: mix of \"NATS\" and \"SQS\", because both help.", options, &["Kafka"]),
        ("We use NATS for events. SQS stays for mail.", options, &["Kafka"]),
        ("We will not use Kafka.", options, &[]),
        ("We replace Kafka by NATS.", options, &[]),
        ("Chosen option: \"Something else\".", options, &[]),
        ("We go with option 2.", headings, &["Kafka"]),
        ("Chosen option: \"Use no queue\".", "## Options\n\n- Use a queue\n- Use no queue", &["Use a queue"]),
        ("We use NATS.", "## Alternatives considered\n\n- **Kafka**: too big\n- **NATS**: small", &["Kafka"]),
        ("We use NATS.", table, &["Kafka"]),
    ] {
        assert_eq!(imported(&decision("", decided, listed))[1..], *lost, "{decided}");
    }
}

#[test]
fn a_status_counts_wherever_it_stands_and_an_unknown_one_is_named() {
    for (status, state) in [
        ("**Status:** 🗑️ Deprecated.", "retired"),
        ("| Status | Date |\n|---|---|\n| **Superseded** by 2 | 2026 |", "superseded"),
        ("| | |\n|---|---|\n| Date | 2026 |\n| Status | Withdrawn |", "retired"),
        ("## Status\n\n~~Accepted~~ Obsolete", "retired"),
        ("## Status: accepted (partly superseded by 2)", "draft"),
    ] {
        assert_eq!(imported(&decision(status, "We use NATS.", "")), [state], "{status}");
    }
    assert_eq!(
        imported(&decision("## Status\n\n**Rejected**", "We use NATS.", "")),
        ["draft", "Queue the mail"]
    );
    let repo = Repo::new();
    repo.write("adr/1.md", decision("Status: on ice", "We use NATS.", ""));
    repo.write("adr/2.md", decision("", "We use one.", "## Options\n\n- Kafka\n- NATS"));
    repo.run("import adr").code(3).says("`on ice` is not understood").says("Ruled nothing out for adr/2.md");
}

#[test]
fn a_document_is_known_by_its_path_and_review_follows_its_changes() {
    let repo = Repo::trusting();
    let options = "## Options\n\n- Kafka\n- NATS";
    for package in ["api", "web app"] {
        repo.write(
            &format!("{package}/1-mail.md"),
            decision("", &format!("We use NATS in {package}."), options),
        );
    }
    assert_eq!(repo.json("import .")["ids"].as_array().unwrap().len(), 2);
    repo.run("review adr-1-mail --approve").code(0);
    let again = repo.json("import .");
    assert_eq!([&again["known"], &again["outdated"]], [&json!(2), &json!([])]);

    repo.write("api/1-mail.md", decision("", "We use Kafka.", options));
    assert_eq!(repo.json("import .")["outdated"], json!(["adr-1-mail"]));
    repo.run("review adr-1-mail --list").says("its document has changed");
    repo.run("review adr-1-mail --approve").code(0);
    repo.run("show adr-1-mail").says("We use Kafka").says("ruled out  NATS").lacks("ruled out  Kafka");

    repo.write("api/1-mail.md", decision("Status: deprecated", "We use Kafka.", options));
    repo.run("review adr-1-mail --approve").code(0);
    assert!(repo.state("adr-1-mail").contains("retired"));
}

const BEFORE: &str = "class Basket:
    def average(self):
        log_access(self.owner)
        return sum(self.prices) / len(self.prices)

    def label(self):
        return 'basket'
";

/// A harvested draft of a fix that mends a method and adds another. The test runs `command`.
fn harvested() -> (Repo, String, String) {
    let repo = Repo::hooked();
    repo.commit("src/basket.py", BEFORE, "Add baskets");
    let after = BEFORE.replace(
        "len(self.prices)\n",
        "self.count_or_one()\n\n    def count_or_one(self):\n        return max(len(self.prices), 1)\n",
    );
    repo.write("tests/test_basket.sh", "grep -q count_or_one \"${SOURCES:-src}/basket.py\"\n");
    repo.commit(
        "src/basket.py",
        &after,
        "Fix a crash on an empty basket (#3)\n\nThe average of nothing failed with a division by zero.",
    );
    let id = repo.json("add from-commit HEAD --severity critical --verify 'sh tests/test_basket.sh'")["id"]
        .as_str()
        .unwrap()
        .to_owned();
    (repo, id, after)
}

#[test]
fn a_scar_is_anchored_to_the_method_and_stays_out_of_the_queue_while_its_fix_stands() {
    let (repo, id, after) = harvested();
    repo.run(&format!("show {id}")).says("Basket.average").lacks("Basket,");
    repo.run(&format!("review {id} --approve")).code(0);
    repo.commit_all("Add the scar");
    repo.write("src/basket.py", after.replace("log_access(self.owner)", "audit(self.owner, 'read')"));
    repo.try_git("commit -qam Audit").code(0).lacks("review");
    assert_eq!(repo.json("review")["waiting"], json!([]));
    repo.run("check").code(2).says("anchor_changed");
    repo.write("src/basket.py", BEFORE);
    repo.try_git("commit -qam Simplify").code(1);
}

#[test]
fn an_agent_is_stopped_only_inside_the_symbol() {
    let (repo, id, _) = harvested();
    repo.run(&format!("review {id} --approve")).code(0);
    repo.commit_all("Add the scar");
    repo.git("config scars.agentWait 60000");
    for (old, is_stopped) in [("'basket'", false), ("log_access", true)] {
        let edit = json!({
            "hook_event_name": "PreToolUse", "session_id": old, "cwd": repo.dir, "tool_name": "Edit",
            "tool_input": { "file_path": repo.dir.join("src/basket.py"), "old_string": old, "new_string": "other" },
        });
        assert_eq!(
            repo.feed("hook agent claude", edit.to_string()).out.contains("\"deny\""),
            is_stopped,
            "{old}"
        );
    }
}

#[test]
fn drafts_are_proved_in_bulk_and_only_with_consent() {
    let (repo, id, _) = harvested();
    repo.run("verify --all").code(0).says("0 of 1 draft proved").says("not trusted");
    repo.run("verify --all --yes").code(0).says(&format!("fail_to_pass  {id}")).says("1 of 1 draft proved");
}

#[test]
fn a_draft_without_a_test_command_is_not_said_to_run() {
    let repo = Repo::new();
    repo.commit("server.c", "\n", "Fix it");
    repo.run("add from-commit HEAD").code(0);
    repo.run("verify --all").code(0).says("it has no test command").lacks("Running");
}

#[test]
fn a_test_that_takes_todays_code_is_not_blamed() {
    let (repo, id, _) = harvested();
    let file = format!(".gitscars/scars/{id}.md");
    let today = format!("- \"env\"\n    - \"SOURCES={}/src\"\n    - \"sh\"", repo.dir.display());
    repo.write(&file, repo.read(&file).replace("- \"sh\"", &today));
    repo.run(&format!("verify {id} --yes")).code(1).says("inconclusive: the old code never ran");
}

#[test]
fn a_bad_pattern_that_the_bug_did_not_have_is_named() {
    let (repo, ..) = harvested();
    repo.run("add from-commit HEAD --title One --bad-pattern 'len($$$) - 1'")
        .says("does not match the code before the fix");
    repo.run("add from-commit HEAD --title Two --bad-pattern 'sum($$$) / len($$$)'")
        .lacks("does not match the code");
}

#[test]
fn a_list_of_products_with_bare_carriage_returns_is_read() {
    let repo = Repo::new();
    repo.write(".gitscars/products.txt", "[queue]\rHermes: acme_msg\r");
    repo.commit_all(crate::support::record("r-hermes", "Ruled-out: Hermes | it is slow"));
    repo.write("app.py", "import acme_msg\n");
    repo.run("guard").code(1);
}

#[test]
fn a_store_with_bare_carriage_returns_is_refused_by_that_name() {
    let line =
        r#"{"what_broke": "a deploy", "never_again": "test first", "created_at": "2026-01-01T00:00:00Z"}"#;
    let stores = [
        (".gitscars/scars/old.md", "---\rid: old\r---\r".to_owned()),
        (".gitscars/memory/scars.jsonl", format!("{line}\r{line}\r")),
    ];
    for (file, text) in stores {
        let repo = Repo::new();
        repo.write(file, text);
        repo.run("lint").says("bare CR");
    }
}
