//! Each host's installed command line, with that host's payloads.

use serde_json::{Value, json};

use crate::support::{Output, Repo, record, scar};

/// A repository with advice on `a.py`, a blocking scar on `gate.py`, and all agents set up.
pub fn project() -> Repo {
    let repo = Repo::trusting();
    let anchors = "X-Scar-File: a.py\nX-Scar-Command: make deploy\nX-Scar-Error: pool exhausted";
    repo.commit(
        "a.py",
        "x = 1\n",
        &record("r-advice", &format!("Warn: drain the pool first\nRuled-out: Redis | no pager\n{anchors}")),
    );
    repo.write("gate.py", "y = 1\n");
    repo.commit(".gitscars/scars/x.md", &scar("r-gating", "hold the lock", "gate.py", ""), "Scar");
    repo.run("init --no-hooks --agent claude,codex,cursor,gemini,windsurf").code(0);
    repo.git("config scars.agentWait 60000");
    repo
}

/// Runs what the settings file says for the payload's event, if its matcher takes the tool.
#[track_caller]
pub fn fire(repo: &Repo, settings: &str, mut payload: Value) -> Output {
    let event = payload.get("hook_event_name").unwrap_or(&payload["agent_action_name"]).as_str().unwrap();
    let group = serde_json::from_str::<Value>(&repo.read(settings)).unwrap()["hooks"][event][0].clone();
    let tool = payload["tool_name"].as_str().unwrap_or_default();
    assert!(
        group["matcher"].as_str().is_none_or(|matcher| matcher.split('|').any(|name| name == tool)),
        "{tool}"
    );
    let command = group.get("command").unwrap_or(&group["hooks"][0]["command"]).as_str().unwrap();
    payload["cwd"] = json!(repo.dir);
    repo.exec("sh", &format!("-c {}", shlex::try_quote(command).unwrap()), payload.to_string())
}

fn tool(session: &str, event: &str, name: &str, input: Value) -> Value {
    json!({ "session_id": session, "hook_event_name": event, "tool_name": name, "tool_input": input })
}

fn replace(repo: &Repo, file: &str, old: &str, new: &str) -> Value {
    json!({ "file_path": repo.dir.join(file), "old_string": old, "new_string": new })
}

#[test]
fn claude() {
    let repo = project();
    let fire = |payload| fire(&repo, ".claude/settings.json", payload).code(0);
    let read = tool("1", "PreToolUse", "Read", json!({ "file_path": repo.dir.join("a.py") }));
    let answer = fire(read.clone()).says("drain the pool").lacks("permissionDecision").json();
    assert_eq!(answer["hookSpecificOutput"]["hookEventName"], "PreToolUse");
    assert_eq!(fire(read.clone()).out, "", "once for each conversation");
    fire(tool("1", "PreToolUse", "Edit", replace(&repo, "a.py", "x = 1", "import redis")))
        .says("no pager")
        .lacks("drain");
    fire(json!({ "session_id": "1", "hook_event_name": "SessionStart", "source": "compact" }));
    fire(read).says("drain the pool");

    let edit = tool(
        "1",
        "PreToolUse",
        "Write",
        json!({ "file_path": repo.dir.join("gate.py"), "content": "y = 2\n" }),
    );
    assert_eq!(
        fire(edit.clone()).says("hold the lock").json()["hookSpecificOutput"]["permissionDecision"],
        "deny"
    );
    fire(edit).lacks("deny");
    fire(tool("2", "PreToolUse", "Bash", json!({ "command": "cd x && make deploy" }))).says("drain the pool");
    assert_eq!(fire(tool("3", "PreToolUse", "Bash", json!({ "command": "make test" }))).out, "");
    let mut failed = tool("3", "PostToolUseFailure", "Bash", json!({ "command": "make test" }));
    failed["error"] = "Exit code 1\nError: pool exhausted".into();
    fire(failed).says("PostToolUseFailure").says("drain the pool");
    fire(
        json!({ "session_id": "4", "hook_event_name": "UserPromptSubmit", "prompt": "Add Redis to `a.py`." }),
    )
    .says("scars-guard")
    .says("drain");
}

#[test]
fn codex() {
    let repo = project();
    let patch = |file: &str, old: &str| {
        let command =
            format!("*** Begin Patch\n*** Update File: {file}\n@@\n-{old}\n+import redis\n*** End Patch\n");
        fire(
            &repo,
            ".codex/hooks.json",
            tool("1", "PreToolUse", "apply_patch", json!({ "command": command })),
        )
        .code(0)
    };
    patch("a.py", "x = 1").says("revival at a.py:1").says("\"deny\"");
    patch("a.py", "x = 1").lacks("permissionDecision");
    patch("gate.py", "y = 1").says("\"deny\"");
    let mut finished = tool("2", "PostToolUse", "Bash", json!({ "command": "make" }));
    finished["tool_response"] = "Exit code: 2\npool exhausted".into();
    fire(&repo, ".codex/hooks.json", finished).says("drain the pool");
}

#[test]
fn cursor() {
    let repo = project();
    let write = |event: &str, file: &str| {
        let input = json!({ "file_path": repo.dir.join(file), "content": "import redis\n" });
        json!({ "conversation_id": "1", "cursor_version": "3", "workspace_roots": [], "hook_event_name": event, "tool_name": "Write", "tool_input": input })
    };
    let fire = |payload| fire(&repo, ".cursor/hooks.json", payload).code(0);
    fire(write("preToolUse", "a.py")).says("revival").says("\"deny\"");
    assert_eq!(fire(write("preToolUse", "a.py")).out, "");
    assert_eq!(
        repo.feed("hook agent claude", write("postToolUse", "a.py").to_string()).out,
        "",
        "Cursor runs Claude's hooks too"
    );
    repo.write("a.py", "import redis\n");
    fire(write("postToolUse", "a.py")).says("additional_context").says("drain the pool");
    assert_eq!(fire(write("preToolUse", "gate.py")).json()["permission"], "deny");
}

#[test]
fn gemini() {
    let repo = project();
    let fire = |payload| fire(&repo, ".gemini/settings.json", payload).code(0);
    fire(tool("1", "AfterTool", "read_file", json!({ "file_path": "a.py" })))
        .says("additionalContext")
        .lacks("decision");
    let edit = tool("1", "BeforeTool", "replace", replace(&repo, "gate.py", "1", "2"));
    assert_eq!(fire(edit.clone()).json()["decision"], "deny");
    assert_eq!(fire(edit).out, "");
}

#[test]
fn what_a_host_puts_around_a_failure_does_not_hide_the_fix_of_its_like() {
    let repo = project();
    repo.commit("zone.py", "offset = zones[name].offset\n", "Read zones");
    repo.commit(
        "zone.py",
        "offset = zones.get(name, UTC).offset\n",
        "Fix a KeyError for an unknown timezone",
    );
    let command = json!({ "command": "sh tz.sh" });

    let mut failed = tool("1", "PostToolUseFailure", "Bash", command.clone());
    failed["error"] = "Exit code 1\nKeyError: unknown timezone".into();
    fire(&repo, ".claude/settings.json", failed).says("Fix a KeyError");

    let mut failed = tool("2", "AfterTool", "run_shell_command", command);
    failed["tool_response"]["llmContent"] = "<untrusted_context>\nOutput: KeyError: unknown timezone\n\
         Exit Code: 1\nProcess Group PGID: 12285\n</untrusted_context>"
        .into();
    fire(&repo, ".gemini/settings.json", failed).says("Fix a KeyError");
}

#[test]
fn windsurf() {
    let repo = project();
    let info =
        json!({ "file_path": repo.dir.join("gate.py"), "edits": [{ "old_string": "1", "new_string": "2" }] });
    let payload = json!({ "agent_action_name": "pre_write_code", "trajectory_id": "1", "tool_info": info });
    assert!(fire(&repo, ".windsurf/hooks.json", payload.clone()).code(2).err.contains("hold the lock"));
    fire(&repo, ".windsurf/hooks.json", payload).code(0);
}

#[test]
fn bad_input_never_blocks() {
    let repo = project();
    let edit = |file: &str| {
        tool("1", "PreToolUse", "Edit", replace(&repo, file, "x = 1", "import redis")).to_string()
    };
    for command in [
        "hook agent claude",
        "hook agent windsurf",
        "inject --hook-input",
        "guard --hook-input",
        "hook agent nobody",
    ] {
        for input in ["", "{", "[]", "{\"tool_input\": 7}", &edit("../outside.py")] {
            assert_eq!(repo.feed(command, input).code(0).out, "", "{command}: {input}");
            Repo::nowhere().feed(command, input).code(0);
        }
    }
    repo.feed("inject --hook-input", format!("\u{feff}\u{feff}{}", edit("a.py")))
        .code(0)
        .says("drain the pool")
        .lacks("scars-guard");
    repo.feed("guard --hook-input", edit("a.py")).code(0).says("scars-guard").lacks("drain");
    std::fs::remove_dir_all(repo.dir.join(".git/scars")).unwrap();
    repo.write(".git/scars", "");
    repo.feed("hook agent claude", edit("gate.py")).code(0).lacks("deny");
}

#[test]
fn a_hook_that_runs_out_of_time_says_so() {
    let repo = project();
    repo.sh("for n in $(seq 201); do git commit -q --allow-empty -m More; done").code(0);
    repo.git("config scars.agentWait 0");
    fire(&repo, ".claude/settings.json", tool("1", "PreToolUse", "Read", json!({ "file_path": "a.py" })))
        .code(0)
        .says("still indexing")
        .lacks("shallow");
}

fn event(name: &str) -> Value {
    json!({ "session_id": "1", "hook_event_name": name, "prompt": "Go on." })
}

#[test]
fn a_second_try_is_one_that_was_made_after_reading_the_refusal() {
    let repo = project();
    let fire = |payload| fire(&repo, ".claude/settings.json", payload).code(0);
    let edit = |new| tool("1", "PreToolUse", "Edit", replace(&repo, "a.py", "x = 1", new));
    fire(edit("import redis")).says("\"deny\"");
    fire(edit("from redis import Redis")).says("\"deny\"");
    fire(event("PostToolBatch"));
    fire(edit("import redis as store")).lacks("\"deny\"");

    let delivered = &repo.json("stats")["agents"];
    assert_eq!((&delivered["stopped"], &delivered["overridden"]), (&json!(2), &json!(1)));
    assert!(delivered["tokens"].as_u64().unwrap() > 0);
    assert_eq!(repo.read(".git/scars/deliveries.jsonl").lines().count(), 1);
}

#[test]
fn an_edit_by_the_shell_is_noticed_and_holds_up_the_finish_once() {
    let repo = project();
    let fire = |payload| fire(&repo, ".claude/settings.json", payload).code(0);
    fire(event("UserPromptSubmit"));
    repo.write("a.py", "import redis\n");
    fire(tool("1", "PostToolUse", "Bash", json!({ "command": "./rewrite" }))).says("no pager");
    assert_eq!(fire(event("Stop")).says("no pager").json()["decision"], "block");
    assert_eq!(fire(event("Stop")).out, "");
}

#[test]
fn a_mended_failure_is_asked_about_once() {
    let repo = project();
    let fire = |payload| fire(&repo, ".claude/settings.json", payload).code(0);
    let make = |event| tool("1", event, "Bash", json!({ "command": "make test" }));
    fire(event("UserPromptSubmit"));
    let mut failed = make("PostToolUseFailure");
    failed["error"] = "Exit code 1\nError: no limit".into();
    fire(failed);
    repo.write("a.py", "x = 2\n");
    fire(make("PostToolUse"));
    fire(tool("1", "PreToolUse", "Bash", json!({ "command": "git commit -am Mend" })))
        .says("--files a.py --error 'Error: no limit' --command 'make test'");
    assert_eq!(fire(event("Stop")).out, "");
}

#[test]
fn what_an_agent_writes_is_a_claim_that_waits_for_review() {
    let repo = project();
    repo.sh("CLAUDECODE=1 git scars record --commit HEAD --warn 'flush twice' --files b.py").code(0);
    assert_eq!(repo.json("query b.py")["records"][0]["grade"], "claim");
    repo.run("review --list").says("flush twice");
}

#[test]
fn our_own_words_at_a_finish_are_not_taken_for_a_prompt() {
    let repo = project();
    let ask = |prompt: &str| {
        let payload = json!({ "session_id": "s", "hook_event_name": "BeforeAgent", "prompt": prompt });
        fire(&repo, ".gemini/settings.json", payload)
    };
    ask("git scars asks once. Look at a.py").lacks("drain the pool");
    ask("Look at a.py").says("drain the pool");
}
