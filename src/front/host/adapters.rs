//! Each host's payloads and replies. Fields that are absent or of another type count as empty.

use std::path::PathBuf;

use git_scars::retrieve::{Failure, Moment, ProposedEdit};
use git_scars::text::escape_json;
use serde_json::{Value, json};

use super::{Event, Host, Reply, apply_patch};

/// The first of these fields that is a string with something in it.
fn field(object: &Value, names: &[&str]) -> String {
    names
        .iter()
        .find_map(|name| object[name].as_str().filter(|text| !text.is_empty()))
        .unwrap_or_default()
        .to_owned()
}

fn file(input: &Value) -> Option<PathBuf> {
    Some(field(input, &["file_path", "notebook_path", "absolute_path", "path"]))
        .filter(|path| !path.is_empty())
        .map(PathBuf::from)
}

fn edit(input: &Value, done: bool) -> Option<Moment> {
    let text = |edit: &Value, names: &[&str]| field(edit, names).replace("\r\n", "\n");
    let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    let mut proposed = ProposedEdit::of(file(input)?);
    for edit in edits {
        proposed.replacements.push((text(edit, &["old_string"]), text(edit, &["new_string", "new_source"])));
    }
    proposed.content = input["content"].as_str().map(str::to_owned);
    proposed.replace_all = input["replace_all"] == true;
    Some(Moment::Edit { edits: vec![proposed], done })
}

/// Every string in a tool's result, whatever its shape.
fn output(result: &Value) -> String {
    match result {
        Value::String(text) => serde_json::from_str(text)
            .ok()
            .filter(Value::is_object)
            .map_or_else(|| text.clone(), |inner| output(&inner)),
        Value::Array(items) => items.iter().map(output).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => fields.values().map(output).collect::<Vec<_>>().join("\n"),
        _ => String::new(),
    }
}

/// For hosts that do not say whether a command failed, its output has to.
fn finished(input: &Value, result: &Value) -> Moment {
    let (command, output) = (field(input, &["command"]), output(result));
    let status = output.to_ascii_lowercase();
    let nonzero = ["exit code: ", "exit code ", "exited with code "].iter().any(|label| {
        status.split(label).nth(1).is_some_and(|rest| rest.starts_with(|c: char| ('1'..='9').contains(&c)))
    });
    if nonzero || !Failure::read(&output).signatures.is_empty() {
        Moment::Failure { command, output }
    } else {
        Moment::Command(command)
    }
}

/// The worktree or submodule below the agent's directory that holds the file in question.
fn nested_checkout(directory: &std::path::Path, moment: &Moment) -> Option<PathBuf> {
    let file = match moment {
        Moment::Read(file) => file,
        Moment::Edit { edits, .. } => &edits.first()?.path,
        _ => return None,
    };
    let below =
        file.ancestors().skip(1).take_while(|folder| folder.starts_with(directory) && *folder != directory);
    { below }.find(|folder| folder.join(".git").exists()).map(PathBuf::from)
}

pub fn read(host: Host, payload: &Value) -> Event {
    let host = if payload["cursor_version"].is_string() { Host::Cursor } else { host };
    let (name, tool) =
        (field(payload, &["hook_event_name", "agent_action_name"]), field(payload, &["tool_name"]));
    let input = if host == Host::Windsurf { &payload["tool_info"] } else { &payload["tool_input"] };
    let (reads, command) = (|| file(input).map(Moment::Read), || field(input, &["command"]));
    let is_edit =
        ["Edit", "MultiEdit", "Write", "NotebookEdit", "write_file", "replace"].contains(&tool.as_str());
    let moment = match (name.as_str(), tool.as_str()) {
        ("UserPromptSubmit" | "BeforeAgent", _) => Some(Moment::Prompt(field(payload, &["prompt"]))),
        ("PreToolUse" | "postToolUse" | "AfterTool", "Read" | "read_file") => reads(),
        ("PreToolUse", "apply_patch") => {
            Some(Moment::Edit { edits: apply_patch::edits(&command()), done: false })
        }
        ("PreToolUse", "Bash" | "PowerShell") => Some(Moment::Command(command())),
        ("PreToolUse" | "preToolUse" | "BeforeTool" | "", _) if is_edit => edit(input, false),
        ("pre_write_code", _) => edit(input, false),
        ("postToolUse" | "AfterTool", _) if is_edit => edit(input, true),
        ("PostToolUse" | "AfterTool", "Bash" | "run_shell_command") => {
            Some(finished(input, &payload["tool_response"]))
        }
        ("postToolUse", "Shell") => Some(finished(input, &payload["tool_output"])),
        ("PostToolUseFailure", "Bash" | "PowerShell") if payload["is_interrupt"] != true => {
            Some(Moment::Failure { command: command(), output: field(payload, &["error"]) })
        }
        _ => None,
    };
    let near_file = || {
        file(input)?
            .ancestors()
            .skip(1)
            .find(|folder| folder.is_absolute() && folder.is_dir())
            .map(PathBuf::from)
    };
    let directory = [&payload["cwd"], &payload["workspace_roots"][0], &input["cwd"]]
        .into_iter()
        .filter_map(Value::as_str);
    let directory = directory.map(PathBuf::from).find(|folder| folder.is_dir());
    let directory = directory
        .map(|folder| moment.as_ref().and_then(|moment| nested_checkout(&folder, moment)).unwrap_or(folder));
    let conversation = field(payload, &["conversation_id", "trajectory_id", "session_id"]);
    let starts = name.eq_ignore_ascii_case("SessionStart") && payload["source"] != "resume";
    Event {
        host,
        // A subagent has a context of its own.
        conversation: if conversation.is_empty() {
            conversation
        } else {
            conversation + &field(payload, &["agent_id"])
        },
        directory: directory.or_else(|| (host == Host::Windsurf).then(near_file).flatten()),
        moment,
        forgets: starts || ["preCompact", "PreCompress"].contains(&name.as_str()),
        can_inform: !["preToolUse", "BeforeTool", "pre_write_code"].contains(&name.as_str()),
        name: if name.is_empty() { "PreToolUse".into() } else { name },
    }
}

/// Advice never carries a decision: an `allow` would skip the user's own permission prompt.
pub fn reply(event: &Event, text: &str, deny: bool) -> Reply {
    let answer = match (event.host, deny) {
        (Host::Windsurf, _) => {
            return Reply { stderr: format!("{text}\n"), blocks: deny, ..Reply::default() };
        }
        (Host::Cursor, true) => {
            json!({ "permission": "deny", "agent_message": text, "user_message": "git scars stopped this edit once" })
        }
        (Host::Cursor, false) => json!({ "additional_context": text }),
        (Host::Gemini, true) => json!({ "decision": "deny", "reason": text }),
        (_, true) => {
            json!({ "hookSpecificOutput": { "hookEventName": event.name, "permissionDecision": "deny", "permissionDecisionReason": text } })
        }
        (_, false) => {
            json!({ "hookSpecificOutput": { "hookEventName": event.name, "additionalContext": text } })
        }
    };
    Reply { stdout: format!("{}\n", escape_json(&answer.to_string())), ..Reply::default() }
}
