//! Each host's payloads and replies. Fields that are absent or of another type count as empty.

use std::path::{Path, PathBuf};

use git_scars::retrieve::{Failure, Moment, ProposedEdit};
use git_scars::text::escape_json;
use serde_json::{Value, json};

use super::{Event, Host, Reply, apply_patch};

const EDIT_TOOLS: [&str; 6] = ["Edit", "MultiEdit", "Write", "NotebookEdit", "write_file", "replace"];
/// What stands before a command's exit code in its output, in lower case.
const EXIT_CODE_LABELS: [&str; 3] = ["exit code: ", "exit code ", "exited with code "];
/// The events before a conversation is summarised, and loses what it was told.
const COMPACTIONS: [&str; 2] = ["preCompact", "PreCompress"];
/// The events at which a host shows the model our text only if we stop the tool.
const VERDICT_ONLY: [&str; 3] = ["preToolUse", "BeforeTool", "pre_write_code"];

/// The first of these fields that is a string with something in it.
fn field(object: &Value, names: &[&str]) -> String {
    let mut texts = names.iter().filter_map(|name| object[name].as_str());
    texts.find(|text| !text.is_empty()).unwrap_or_default().to_owned()
}

fn file(input: &Value) -> Option<PathBuf> {
    let path = field(input, &["file_path", "notebook_path", "absolute_path", "path"]);
    (!path.is_empty()).then(|| PathBuf::from(path))
}

fn edits(input: &Value) -> Option<Vec<ProposedEdit>> {
    let mut proposed = ProposedEdit::of(file(input)?);
    // A tool with one replacement has its fields in the input itself.
    let replacements = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    for replacement in replacements {
        let old = field(replacement, &["old_string"]).replace("\r\n", "\n");
        let new = field(replacement, &["new_string", "new_source"]).replace("\r\n", "\n");
        proposed.replacements.push((old, new));
    }
    proposed.content = input["content"].as_str().map(str::to_owned);
    proposed.replace_all = input["replace_all"] == true;
    Some(vec![proposed])
}

/// Every string in a tool's result, whatever its shape.
fn output(result: &Value) -> String {
    match result {
        // Some hosts give an object as JSON in a string.
        Value::String(text) => match serde_json::from_str(text) {
            Ok(inner @ Value::Object(_)) => output(&inner),
            _ => text.clone(),
        },
        Value::Array(items) => items.iter().map(output).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => fields.values().map(output).collect::<Vec<_>>().join("\n"),
        _ => String::new(),
    }
}

fn reports_nonzero_exit(output: &str) -> bool {
    let output = output.to_ascii_lowercase();
    let mut codes = EXIT_CODE_LABELS.iter().filter_map(|label| output.split_once(label));
    codes.any(|(_, code)| code.starts_with(|digit| matches!(digit, '1'..='9')))
}

/// For hosts that do not say whether a command failed, its output has to.
fn finished(command: String, result: &Value) -> Moment {
    let output = output(result);
    if reports_nonzero_exit(&output) || !Failure::read(&output).signatures.is_empty() {
        Moment::Failure { command, output }
    } else {
        Moment::Command(command)
    }
}

/// What the agent is doing at the event called `name`. `input` is what it gave its tool.
fn moment(name: &str, payload: &Value, input: &Value) -> Option<Moment> {
    let tool = field(payload, &["tool_name"]);
    let is_edit = EDIT_TOOLS.contains(&tool.as_str());
    let command = field(input, &["command"]);
    let moment = match (name, tool.as_str()) {
        ("UserPromptSubmit" | "BeforeAgent", _) => Moment::Prompt(field(payload, &["prompt"])),
        ("PreToolUse" | "postToolUse" | "AfterTool", "Read" | "read_file") => Moment::Read(file(input)?),
        ("PreToolUse", "apply_patch") => Moment::Edit { edits: apply_patch::edits(&command), done: false },
        ("PreToolUse", "Bash" | "PowerShell") => Moment::Command(command),
        ("PreToolUse" | "preToolUse" | "BeforeTool" | "", _) if is_edit => {
            Moment::Edit { edits: edits(input)?, done: false }
        }
        ("pre_write_code", _) => Moment::Edit { edits: edits(input)?, done: false },
        ("postToolUse" | "AfterTool", _) if is_edit => Moment::Edit { edits: edits(input)?, done: true },
        ("PostToolUse" | "AfterTool", "Bash" | "run_shell_command") => {
            finished(command, &payload["tool_response"])
        }
        ("postToolUse", "Shell") => finished(command, &payload["tool_output"]),
        ("PostToolUseFailure", "Bash" | "PowerShell") if payload["is_interrupt"] != true => {
            Moment::Failure { command, output: field(payload, &["error"]) }
        }
        _ => return None,
    };
    Some(moment)
}

/// The directory around which to look for the repository.
fn directory(host: Host, payload: &Value, input: &Value, moment: Option<&Moment>) -> Option<PathBuf> {
    let named = [&payload["cwd"], &payload["workspace_roots"][0], &input["cwd"]];
    match named.into_iter().filter_map(Value::as_str).map(Path::new).find(|folder| folder.is_dir()) {
        Some(folder) => {
            let nested = moment.and_then(|moment| nested_checkout(folder, moment));
            Some(nested.unwrap_or(folder).to_owned())
        }
        // Windsurf names no directory for an edit, only the file.
        None if host == Host::Windsurf => {
            let file = file(input)?;
            let mut folders = file.ancestors().skip(1);
            folders.find(|folder| folder.is_absolute() && folder.is_dir()).map(PathBuf::from)
        }
        None => None,
    }
}

/// The worktree or submodule below the agent's directory that holds the file in question.
fn nested_checkout<'a>(directory: &Path, moment: &'a Moment) -> Option<&'a Path> {
    let file = match moment {
        Moment::Read(file) => file,
        Moment::Edit { edits, .. } => &edits.first()?.path,
        _ => return None,
    };
    let is_below = |folder: &&Path| folder.starts_with(directory) && *folder != directory;
    file.ancestors().skip(1).take_while(is_below).find(|folder| folder.join(".git").exists())
}

/// The id of the conversation, or nothing. A subagent has a context of its own.
fn conversation(payload: &Value) -> String {
    let id = field(payload, &["conversation_id", "trajectory_id", "session_id"]);
    if id.is_empty() { id } else { id + &field(payload, &["agent_id"]) }
}

pub fn read(installed_for: Host, payload: &Value) -> Event {
    // Cursor runs Claude's hooks too.
    let host = if payload["cursor_version"].is_string() { Host::Cursor } else { installed_for };
    let name = field(payload, &["hook_event_name", "agent_action_name"]);
    let input = if host == Host::Windsurf { &payload["tool_info"] } else { &payload["tool_input"] };
    let moment = moment(&name, payload, input);
    let starts_afresh = name.eq_ignore_ascii_case("SessionStart") && payload["source"] != "resume";
    Event {
        host,
        conversation: conversation(payload),
        directory: directory(host, payload, input, moment.as_ref()),
        moment,
        forgets: starts_afresh || COMPACTIONS.contains(&name.as_str()),
        can_inform: !VERDICT_ONLY.contains(&name.as_str()),
        name: if name.is_empty() { "PreToolUse".into() } else { name },
    }
}

/// Advice never carries a decision: an `allow` would skip the user's own permission prompt.
pub fn reply(event: &Event, text: &str, deny: bool) -> Reply {
    let answer = match event.host {
        Host::Windsurf => return Reply { stderr: format!("{text}\n"), blocks: deny, ..Reply::default() },
        Host::Cursor if deny => json!({
            "permission": "deny",
            "agent_message": text,
            "user_message": "git scars stopped this edit once",
        }),
        Host::Cursor => json!({ "additional_context": text }),
        Host::Gemini if deny => json!({ "decision": "deny", "reason": text }),
        _ if deny => json!({ "hookSpecificOutput": {
            "hookEventName": event.name,
            "permissionDecision": "deny",
            "permissionDecisionReason": text,
        } }),
        _ => json!({ "hookSpecificOutput": { "hookEventName": event.name, "additionalContext": text } }),
    };
    Reply { stdout: format!("{}\n", escape_json(&answer.to_string())), ..Reply::default() }
}
