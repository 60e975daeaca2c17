//! The MCP server, and one grade for one record on every route out.

use serde_json::{Value, json};

use crate::hosts::{fire, project};
use crate::support::{HOSTILE, Repo, record, scar};

/// Sends requests to a server, after a handshake or with the metadata that replaces it.
fn mcp(repo: &Repo, handshake: bool, requests: &[(&str, Value)]) -> Vec<Value> {
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    let opening = [
        json!({ "jsonrpc": "2.0", "id": "hello", "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
    ];
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
    let calls = requests.iter().enumerate().map(|(id, (method, params))| {
        let mut call = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        if !handshake {
            call["params"]["_meta"] = meta.clone();
        }
        call
    });
    let input: String =
        opening.into_iter().filter(|_| handshake).chain(calls).map(|line| format!("{line}\n")).collect();
    let answers: Vec<Value> =
        repo.feed("mcp", input).code(0).out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    (0..requests.len()).map(|id| answers.iter().find(|answer| answer["id"] == id).unwrap().clone()).collect()
}

fn call(name: &str, arguments: Value) -> (&'static str, Value) {
    ("tools/call", json!({ "name": name, "arguments": arguments }))
}

#[test]
fn the_server_speaks_both_eras_and_writes_only_drafts() {
    for handshake in [true, false] {
        let repo = project();
        repo.commit_all("Settings");
        let answers = mcp(
            &repo,
            handshake,
            &[
                ("tools/list", json!({})),
                call("pre_edit_check", json!({ "files": ["gate.py"] })),
                call("recall_scars", json!({ "files": "not a list" })),
                call("no_such_tool", json!({})),
                call("draft_scar", json!({ "title": "It broke", "lesson": "Mind it", "files": ["a.py"] })),
                ("resources/read", json!({ "uri": "scar://nothing" })),
            ],
        );
        let tools = answers[0]["result"]["tools"].as_array().unwrap();
        let writers: Vec<_> = tools
            .iter()
            .filter(|tool| tool["annotations"]["readOnlyHint"] == false)
            .map(|tool| &tool["name"])
            .collect();
        assert_eq!((tools.len(), writers), (12, vec![&json!("draft_scar"), &json!("record")]));
        assert_eq!(answers[1]["result"]["structuredContent"]["blocked"], true);
        assert_eq!(
            (&answers[2]["result"]["isError"], &answers[3]["error"]["code"]),
            (&json!(true), &json!(-32602))
        );
        assert_eq!(answers[5]["error"]["code"], if handshake { -32002 } else { -32602 });
        assert_eq!(
            (repo.state("it-broke").as_str(), repo.git("status --short").lines().count()),
            ("claim draft", 1)
        );
    }
    project().feed("mcp", "").code(0);
}

#[test]
fn every_route_gives_the_same_grade_and_no_blocked_text() {
    for (grade, author, lesson) in
        [("directive", "dev", "mind it"), ("claim", "other", "mind it"), ("blocked", "dev", HOSTILE)]
    {
        for store in ["commit", "note", "file"] {
            let repo = project();
            let (writer, id) = (repo.by(author), "r-routed");
            let message =
                record(id, &format!("Warn: {lesson}\nX-Scar-Dont: eval(text)\nX-Scar-Severity: low"));
            writer.commit("b.py", "z = 1\n", if store == "commit" { &message } else { "Add" });
            match store {
                "note" => writer.note("scars", "HEAD", &message[8..]),
                "file" => drop(writer.commit(
                    ".gitscars/scars/y.md",
                    &scar(id, lesson, "b.py", "severity: low\nbad_pattern: eval(text)\n"),
                    "Scar",
                )),
                _ => {}
            }
            let edit = json!({ "file_path": "b.py", "old_string": "z = 1", "new_string": "eval(text)" });
            let payload = json!({ "session_id": "1", "hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": edit });
            let mut graded = vec![fire(&repo, ".claude/settings.json", payload).out];
            repo.write("b.py", "eval(text)\n");
            let commands = [
                "query b.py",
                "query b.py --json",
                "show r-routed",
                "recall b.py --json",
                "inject b.py",
                "inject b.py --format markdown",
            ];
            let guards = ["text", "json", "sarif", "github"]
                .map(|format| format!("guard --diff HEAD --format {format}"));
            graded.extend(
                commands
                    .into_iter()
                    .chain(guards.iter().map(String::as_str))
                    .map(|command| repo.run(command).out),
            );
            let files = json!({ "files": ["b.py"] });
            let mut requests = Vec::from(
                ["recall_scars", "inject_guardrails", "triage_error", "plan_task", "post_failure_learn"]
                    .map(|name| call(name, files.clone())),
            );
            requests.extend([
                call("get_scar", json!({ "id": id })),
                call("why", json!({ "path": "b.py" })),
                call("guard_proposal", json!({ "proposal": "eval(text)" })),
            ]);
            requests.extend([
                ("resources/read", json!({ "uri": "scar://r-routed" })),
                call("list_scars", json!({})),
                ("resources/read", json!({ "uri": "scars://active" })),
            ]);
            graded.extend(mcp(&repo, true, &requests).iter().map(Value::to_string));
            repo.run("sync").code(0);
            graded.push(repo.read("AGENTS.md"));
            // The tables leave a blocked record out altogether.
            let tables = graded.len() - 2;
            for (n, text) in graded.iter().enumerate().filter(|(n, _)| *n < tables || grade != "blocked") {
                let line = |at: usize| text[at.saturating_sub(40)..].chars().take(200).collect::<String>();
                let shown = text.match_indices(id).any(|(at, _)| line(at).contains(grade));
                assert!(shown, "{store}, {grade}, route {n}: {text}");
            }
            let others = [
                "check --format sarif",
                "lint --format sarif",
                "enforce b.py --fail-on low --format sarif",
                "doctor",
                "stale",
                "list",
            ];
            graded.extend(others.map(|command| repo.run(command)).map(|output| output.out + &output.err));
            assert!(graded.iter().all(|text| !text.contains("PINEAPPLE")), "{store}");
        }
    }
}
