//! An agent proposes, and a person decides.

use serde_json::json;

use crate::support::{Repo, column, record, scar};

const ID: &str = "r-aaaaaa";
const SCAR: &str = "r-scar01";
const FILE: &str = ".gitscars/scars/s.md";

/// A directive in a commit, and another in a scar file that closes the gate on `b.py`.
fn directed() -> Repo {
    let repo = Repo::hooked();
    repo.warn("a.py", ID);
    repo.write("b.py", "b = 1\n");
    repo.commit(FILE, &scar(SCAR, "mind the list", "b.py", "bad_pattern: shell=True\n"), "Add a scar");
    repo
}

fn waiting(repo: &Repo) -> Vec<String> {
    column(&repo.json("review")["waiting"], "concerns")
}

#[track_caller]
fn assert_untouched(repo: &Repo) {
    for id in [ID, SCAR] {
        assert!(repo.state(id).starts_with("directive active"), "{id} is {}", repo.state(id));
    }
    repo.run("enforce --files b.py").code(2);
}

#[test]
fn an_agents_ending_waits_for_a_person_and_is_credited_to_it() {
    let endings = [
        (ID, "retire ID", "retired"),
        (SCAR, "retire ID", "retired"),
        (SCAR, "review ID --retire", "retired"),
        (SCAR, "contradict ID --rationale wrong", "contradicted"),
        (SCAR, "supersede ID --by r-aaaaaa", "superseded"),
    ];
    for (id, command, state) in endings {
        let repo = directed();
        repo.agent().run(&command.replace("ID", id)).code(0).says("a person has to approve");
        assert_untouched(&repo);
        repo.agent().run(&format!("review {id} --approve")).code(3);
        repo.run(&format!("review {id}")).says("the agent claude proposes to");
        repo.run(&format!("review {id} --approve")).code(0);
        assert_eq!(repo.state(id), format!("claim {state}"));
        repo.run(&format!("show {id}")).says("the agent claude").says("(proposed by claude)");
        assert_eq!(waiting(&repo), [""; 0]);
    }
}

#[test]
fn an_agents_edit_is_shown_as_a_diff_and_can_be_declined() {
    for id in [ID, SCAR] {
        let repo = directed();
        let edit = || repo.agent().editing("s/mind/skip/").run(&format!("edit {id}")).code(0);
        edit();
        assert_untouched(&repo);
        repo.run(&format!("review {id}")).says("skip");
        repo.run(&format!("review {id} --decline")).code(0);
        assert_eq!(waiting(&repo), [""; 0]);
        repo.run("query").lacks("skip");
        edit();
        repo.run(&format!("review {id} --approve")).code(0);
        repo.run("query").says("skip");
    }
}

#[test]
fn an_agent_changes_its_own_drafts_freely_and_promotes_none() {
    let repo = Repo::hooked();
    let agent = repo.agent();
    agent.run(&format!("record --commit HEAD --id {ID} --warn hasty")).code(0);
    agent.editing("s/hasty/better/").run(&format!("edit {ID}")).code(0);
    repo.run("query").says("better");
    agent.run(&format!("retire {ID}")).code(0);
    assert_eq!(repo.state(ID), "claim retired");

    agent.run("add --title Draft --lesson words --files base.txt").code(0);
    agent.editing("s/state: .*/state: active/").run("edit draft").code(0).says("a person has to approve");
    assert_eq!(repo.state("draft"), "claim draft");
}

#[test]
fn an_agents_trailer_ends_nothing_until_its_record_is_approved() {
    for options in ["", "--no-verify"] {
        let repo = directed();
        let message = record("r-bbbbbb", &format!("Warn: other\nSupersedes: {ID}\nSupersedes: {SCAR}"));
        repo.agent().exec("git", &format!("commit -q --allow-empty {options} -F -"), message).code(0);
        repo.agent().git("commit -q --amend --allow-empty --no-edit");
        assert_untouched(&repo);
        repo.run("show r-bbbbbb").says("claim").says("the agent claude");
        repo.run("review r-bbbbbb --approve").code(0);
        assert_eq!(repo.state(ID), "claim superseded");
    }
}

#[test]
fn an_agent_does_not_end_the_claim_of_a_person_who_is_not_trusted() {
    let repo = Repo::new();
    repo.warn("a.py", ID);
    repo.agent()
        .run(&format!("record --commit HEAD --warn other --supersedes {ID}"))
        .code(0)
        .says("stays in force");
    assert_eq!(repo.state(ID), "claim active contested");
}

#[test]
fn an_agents_amendment_keeps_the_persons_wording() {
    for edit in ["s/mind/skip/", "/^Warn\\|^Record\\|^Prov/d"] {
        let repo = Repo::hooked();
        repo.warn("a.py", ID);
        repo.agent().editing(edit).git("commit -q --amend");
        repo.run("query").says("directive").says("mind r-aaaaaa").lacks("skip");
    }
}

#[test]
fn an_agents_change_to_a_scar_file_is_held_and_not_committed() {
    for change in [format!("sed -i 's/state: active/state: retired/' {FILE}"), format!("git rm -q {FILE}")] {
        let repo = directed();
        repo.agent().sh(&format!("{change}; git commit -qam Tidy")).code(1).says("a person decides");
        assert_untouched(&repo);
        repo.run(&format!("review {SCAR} --decline")).code(0);
        assert_eq!(repo.git("status --short"), "");

        repo.agent().sh(&format!("{change}; git commit -qam Tidy")).code(1);
        repo.run(&format!("review {SCAR} --approve")).code(0);
        repo.agent().git("commit -qam Tidy");
        repo.run("enforce --files b.py").code(0);
    }
}

#[test]
fn a_scar_file_that_an_agent_commits_is_a_claim_unless_a_person_wrote_it() {
    let repo = directed();
    repo.agent().commit(".gitscars/scars/copy.md", &scar("r-copy01", "trust me", "a.py", ""), "Copy");
    assert_eq!(repo.state("r-copy01"), "claim active");
    repo.run("show r-copy01").says("the agent claude");
    repo.run("review r-copy01 --approve").code(0);
    repo.agent().commit_all("Commit what the user approved");
    assert_eq!(repo.state("r-copy01"), "directive active");

    repo.agent()
        .sh(&format!("sed -i 's/state: active/state: retired/' {FILE}; git commit -qnam Tidy"))
        .code(0);
    repo.run("check --diff HEAD~..HEAD").code(1).says("scar_weakened");
    repo.run("review").says(SCAR);
}

#[test]
fn an_agents_reaffirmation_opens_no_gate() {
    let repo = Repo::hooked();
    repo.sh(
        "git scars add --title Base --lesson words --files base.txt; git scars promote base --exception seen",
    )
    .code(0);
    repo.commit_all("Add a scar");
    repo.commit("base.txt", "other\n", "Change");
    repo.agent().run("reaffirm base").code(0).says("a person has to approve");
    repo.run("check").code(2);
    repo.run("review base --approve").code(0);
    repo.run("check").code(0);
}

#[test]
fn an_agent_neither_trusts_nor_consents_nor_takes_the_hooks_out() {
    let repo = directed();
    repo.run("add --title Proof --lesson words --files a.py --verify 'touch ran'").code(0);
    repo.run("record --commit HEAD --id r-cccccc --warn mine").code(0);
    let refused = [
        "trust add other@example.com",
        "trust remove dev@example.com",
        "verify proof --yes",
        "record --drop r-cccccc",
        "hook uninstall",
        "init --remove",
    ];
    for command in refused {
        repo.agent().run(command).code(3).says("a coding agent cannot");
    }
    repo.by("other").agent().run("init --trust-me").code(0);
    assert_eq!(repo.json("trust")["trusted_authors"], json!(["dev@example.com"]));
    assert!(!repo.dir.join("ran").exists());
}

#[test]
fn no_refusal_tells_an_agent_how_to_get_past_it() {
    let repo = directed();
    repo.write("b.py", "run(shell=True)\n");
    repo.agent().try_git("commit -qam Run").code(1).lacks("retire").lacks("--no-verify").lacks("Supersedes");
    repo.agent().run(&format!("reaffirm {SCAR}")).code(3).lacks("retire");
}

#[test]
fn each_hosts_shell_is_known() {
    for mark in
        ["AI_AGENT", "ANTIGRAVITY_AGENT", "CODEX_THREAD_ID", "COPILOT_AGENT", "CURSOR_AGENT", "GEMINI_CLI"]
    {
        let repo = Repo::trusting();
        repo.env(mark, "1").run(&format!("record --commit HEAD --id {ID} --warn w")).code(0);
        assert_eq!(repo.state(ID), "claim active", "{mark}");
    }
}

#[test]
fn a_harmful_edit_is_refused_in_each_form_that_hosts_send() {
    let repo = directed();
    repo.git("config scars.agentWait 60000");
    let replacement = json!({ "filePath": "b.py", "oldString": "b = 1", "newString": "run(shell=True)" });
    let patch = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@\n+c = 1\n*** End Patch\n";
    let of_vs_code = [
        ("replace_string_in_file", replacement.clone()),
        ("multi_replace_string_in_file", json!({ "replacements": [replacement] })),
        ("create_file", json!({ "filePath": "b.py", "content": "run(shell=True)" })),
        ("insert_edit_into_file", json!({ "filePath": "b.py", "code": "run(shell=True)" })),
        ("apply_patch", json!({ "input": patch })),
    ];
    for (tool, input) in of_vs_code {
        let payload = json!({ "hook_event_name": "PreToolUse", "session_id": tool, "tool_name": tool, "tool_input": input });
        let answer = repo.feed("hook agent copilot --event preToolUse", payload.to_string()).json();
        assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny", "{tool}");
    }
    let arguments = json!({ "path": "b.py", "old_str": "b = 1", "new_str": "run(shell=True)" }).to_string();
    let payload = json!({ "sessionId": "cli", "toolName": "edit", "toolArgs": arguments });
    assert_eq!(
        repo.feed("hook agent copilot --event preToolUse", payload.to_string()).json()["permissionDecision"],
        "deny"
    );
}
