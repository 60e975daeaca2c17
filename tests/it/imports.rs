//! What teams wrote for other tools: decision records, scar files and contextual commits.

use crate::support::{HOSTILE, Repo};

const MADR: &str = "---
status: accepted
---
# Keep jobs in the database

## Context and Problem Statement

Mail is sent by `src/jobs.py`, and must survive a restart.

## Considered Options

* A table in PostgreSQL
* RabbitMQ
* Cron scripts

## Decision Outcome

Chosen option: \"A table in PostgreSQL\", because we run one already.

## Pros and Cons of the Options

### RabbitMQ

* Good, because it has priorities
* Bad, because nobody is on call for it
";
const FENCE: &str = "---
type: fence
title: Mail: wait two seconds between tries
severity: high
anchors:
  - path: src/jobs.py
status: active
---

The provider bans senders who retry at once.
";

fn nygard(title: &str, status: &str) -> String {
    format!(
        "# {title}\n\n## Status\n\n{status}\n\n## Context\n\nWe need one.\n\n## Decision\n\nWe will do so.\n"
    )
}

fn project() -> Repo {
    let repo = Repo::trusting();
    repo.commit("src/jobs.py", "def send():\n    pass\n", "Add jobs");
    repo
}

#[test]
fn rejected_options_become_ruled_out_in_a_draft_however_the_file_was_saved() {
    let saved = [
        MADR.to_owned(),
        format!("\u{feff}{}", MADR.replace('\n', "\r\n")),
        MADR.replace('\n', "\n\n"),
        MADR.replace("# ", "#\u{a0}"),
    ];
    for text in saved {
        let repo = project();
        repo.write("docs/0004-jobs.md", text);
        assert_eq!(repo.json("import docs")["ids"], serde_json::json!(["adr-0004-jobs"]));
        repo.run("show adr-0004-jobs")
            .says("draft")
            .says("src/jobs.py")
            .says("ruled out  RabbitMQ\n    because  nobody is on call for it")
            .says("ruled out  Cron scripts")
            .lacks("ruled out  A table");
        repo.run("guard --proposal 'Use RabbitMQ for mail'").code(0);
        repo.run("promote adr-0004-jobs --reviewer dev --exception 'a decision has no test'").code(0);
        repo.run("guard --proposal 'Use RabbitMQ for mail'").code(1);
    }
}

#[test]
fn what_was_superseded_stays_superseded() {
    let repo = project();
    repo.write("adr/0001-xml.md", nygard("1. Store XML", "Superceded by [2. Store JSON](0002-json.md)"));
    repo.write(
        "adr/0002-json.md",
        nygard("2. Store JSON", "Accepted\n\nSupercedes [1. Store XML](0001-xml.md)"),
    );
    repo.write("adr/0003-ftp.md", nygard("3. Deploy by FTP", "Deprecated"));
    repo.run("import adr").code(0);
    let lifecycle = |id: &str| repo.json(&format!("show {id}"))["record"]["lifecycle"].clone();
    assert_eq!(
        ["adr-0001-xml", "adr-0002-json", "adr-0003-ftp"].map(lifecycle),
        ["superseded", "draft", "retired"]
    );
    repo.run("lint").code(0);
}

#[test]
fn a_second_import_adds_only_what_is_new_and_keeps_edits() {
    let repo = project();
    repo.write("docs/0004-jobs.md", MADR);
    repo.write("docs/README.md", "# Decisions\n\nThey are listed here.\n");
    repo.run("import docs").code(0);
    let file = ".gitscars/scars/adr-0004-jobs.md";
    let edited = repo.read(file).replace("medium", "low");
    repo.write(file, &edited);
    repo.write("docs/more/wait.md", FENCE);
    let report = repo.json("import docs");
    assert_eq!((&report["ids"][0], &report["known"]), (&"scar-wait".into(), &1.into()));
    assert_eq!(report["left_out"][0]["path"], "docs/README.md");
    assert_eq!(repo.read(file), edited);
    repo.write("docs/0005-untitled.md", MADR.replace("# Keep jobs in the database", ""));
    repo.run("import docs --json").says("it has no title");
    repo.run("import nowhere").code(3).says("nowhere");
}

#[test]
fn a_scar_file_is_read_although_its_front_matter_is_no_yaml() {
    let repo = project();
    repo.write(".scars/0001-wait.fence.md", FENCE);
    repo.write(".scars/0002-bad.fence.md", FENCE.replace("The provider", HOSTILE));
    repo.run("import .scars").lacks("PINEAPPLE");
    repo.run("show scar-0001")
        .says("Mail: wait two seconds")
        .says("high")
        .says("src/jobs.py")
        .says("bans senders");
}

#[test]
fn contextual_lines_are_claims_even_from_a_trusted_author() {
    let repo = project();
    let message = "feat(mail): queue it\n\nintent(mail): survive restarts\n\
        rejected(queue): RabbitMQ — nobody is on call\n  for it\nconstraint(mail): two tries a minute at most\n\n\
        ```\nrejected(example): Kafka — only quoted\n```\n";
    repo.commit("src/jobs.py", "def send():\n    enqueue()\n", message);
    repo.run("query src/jobs.py")
        .says("claim")
        .says("ruled out  RabbitMQ\n    because  nobody is on call for it")
        .says("limit      two tries a minute at most")
        .lacks("directive")
        .lacks("survive")
        .lacks("Kafka");
    repo.run("guard --proposal 'Use RabbitMQ for mail'").code(1);
    repo.run("validate --range HEAD~..HEAD").code(0);
}
