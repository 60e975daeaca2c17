//! Each host's payloads. Fields that are absent or of another type count as empty.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use git_scars::retrieve::{Moment, ProposedEdit};
use serde_json::Value;

use super::{Event, Host, apply_patch};

const READ_TOOLS: [&str; 4] = ["Read", "read_file", "view", "read"];
/// The names of tools that no other host has.
const VS_CODE_TOOLS: [&str; 5] = [
    "replace_string_in_file",
    "multi_replace_string_in_file",
    "create_file",
    "insert_edit_into_file",
    "run_in_terminal",
];
const EDIT_TOOLS: [&str; 14] = [
    "replace_string_in_file",
    "multi_replace_string_in_file",
    "create_file",
    "insert_edit_into_file",
    "Edit",
    "MultiEdit",
    "Write",
    "NotebookEdit",
    "write_file",
    "replace",
    "edit",
    "create",
    "write",
    "apply_patch",
];
const SHELL_TOOLS: [&str; 7] =
    ["run_in_terminal", "Bash", "PowerShell", "Shell", "run_shell_command", "bash", "powershell"];

/// What stands before a command's exit code in its output, in lower case.
const EXIT_CODE_LABELS: [&str; 3] = ["exit code: ", "exit code ", "exited with code "];

/// The events that come between the model's replies. Gemini's `PreCompress` comes before every
/// request, whether or not it compresses.
const REQUESTS: [&str; 3] = ["PostToolBatch", "BeforeModel", "PreCompress"];

/// The events at which a host shows the model our text only if we stop the tool.
const VERDICT_ONLY: [&str; 3] = ["preToolUse", "BeforeTool", "pre_write_code"];

/// What Gemini puts before the first line that a command printed.
const GEMINI_LABEL: &str = "Output: ";
/// How the lines start that Gemini puts around what a command printed.
const GEMINI_FRAME: [&str; 4] =
    ["<untrusted_context", "</untrusted_context>", "Background PIDs: ", "Process Group PGID: "];

/// The first of these fields that is a string with something in it.
fn field(object: &Value, names: &[&str]) -> String {
    let mut texts = names.iter().filter_map(|name| object[name].as_str());
    texts.find(|text| !text.is_empty()).unwrap_or_default().to_owned()
}

fn file(input: &Value) -> Option<PathBuf> {
    let path = field(input, &["file_path", "notebook_path", "absolute_path", "path", "filePath"]);
    (!path.is_empty()).then(|| PathBuf::from(path))
}

fn edits(input: &Value) -> Option<Vec<ProposedEdit>> {
    let patch =
        input.as_str().map_or_else(|| field(input, &["command", "patchText", "input"]), str::to_owned);
    if apply_patch::is_in(&patch) {
        return Some(apply_patch::edits(&patch));
    }
    if let Some(replacements) = input["replacements"].as_array() {
        return Some(by_file(replacements.iter().filter_map(edits).flatten()));
    }
    let mut proposed = ProposedEdit::of(file(input)?);
    // A tool with one replacement has its fields in the input itself.
    let replacements = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    for replacement in replacements {
        let old = field(replacement, &["old_string", "old_str", "oldString"]).replace("\r\n", "\n");
        let new = field(replacement, &["new_string", "new_source", "new_str", "newString", "code"])
            .replace("\r\n", "\n");
        proposed.replacements.push((old, new));
    }
    proposed.content = input["content"].as_str().or(input["file_text"].as_str()).map(str::to_owned);
    proposed.replace_all =
        ["replace_all", "replaceAll", "allow_multiple"].iter().any(|name| input[name] == true);
    Some(vec![proposed])
}

/// Makes one edit of those that are about the same file.
fn by_file(edits: impl Iterator<Item = ProposedEdit>) -> Vec<ProposedEdit> {
    let mut joined: Vec<ProposedEdit> = Vec::new();
    for edit in edits {
        match joined.iter_mut().find(|known| known.path == edit.path) {
            Some(known) => known.replacements.extend(edit.replacements),
            None => joined.push(edit),
        }
    }
    joined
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

/// Left in, the words of the frame would be looked for in the history along with the error.
fn without_geminis_frame(output: &str) -> String {
    let is_own = |line: &&str| !GEMINI_FRAME.iter().any(|start| line.starts_with(start));
    output.lines().filter(is_own).collect::<Vec<_>>().join("\n").replacen(GEMINI_LABEL, "", 1)
}

/// How a command has ended.
fn ending(host: Host, command: String, payload: &Value) -> Moment {
    let results = [
        &payload["tool_response"]["llmContent"],
        &payload["toolResult"]["textResultForLlm"],
        &payload["tool_response"],
        &payload["tool_output"],
    ];
    let output = results.into_iter().find(|result| !result.is_null()).map(output).unwrap_or_default();
    let output = if host == Host::Gemini { without_geminis_frame(&output) } else { output };
    let has_failed = match host {
        // It has another event for a failure.
        Host::Claude => false,
        Host::Opencode => payload["tool_response"]["exit"] != 0,
        Host::Gemini | Host::Copilot => reports_nonzero_exit(&output),
        _ => return Moment::Output { command, output },
    };
    if has_failed { Moment::Failure { command, output } } else { Moment::Success { command, output } }
}

/// What the agent is doing at the event called `name`. `input` is what it gave its tool.
fn moment(host: Host, name: &str, payload: &Value, input: &Value) -> Option<Moment> {
    let tool = field(payload, &["tool_name", "toolName"]);
    let command = field(input, &["command"]);
    let is_shell = SHELL_TOOLS.contains(&tool.as_str());
    let is_patching = is_shell && command.contains("apply_patch") && apply_patch::is_in(&command);
    let is_edit = EDIT_TOOLS.contains(&tool.as_str()) || is_patching;
    let is_read = READ_TOOLS.contains(&tool.as_str());
    let moment = match name {
        "UserPromptSubmit" | "userPromptSubmitted" | "BeforeAgent" => {
            Moment::Prompt(field(payload, &["prompt"]))
        }
        "Stop" | "AfterAgent" | "agentStop" if payload["agentId"].is_null() => Moment::Finish,
        "PreToolUse" | "postToolUse" | "AfterTool" if is_read => Moment::Read(file(input)?),
        "PreToolUse" | "preToolUse" | "BeforeTool" | "" if is_edit => {
            Moment::Edit { edits: edits(input)?, done: false }
        }
        "pre_write_code" => Moment::Edit { edits: edits(input)?, done: false },
        "postToolUse" | "AfterTool" if is_edit => Moment::Edit { edits: edits(input)?, done: true },
        "PreToolUse" if is_shell => Moment::Command(command),
        "PostToolUse" | "postToolUse" | "AfterTool" if is_shell => ending(host, command, payload),
        "PostToolUseFailure" if is_shell && payload["is_interrupt"] != true => {
            Moment::Failure { command, output: field(payload, &["error"]) }
        }
        _ => return None,
    };
    Some(moment)
}

/// Gemini keeps one session id through compression and for its subagents, so only the messages of a
/// request tell whose context it is. The user's own, uncompressed, is the thread without a name.
fn thread(payload: &Value) -> String {
    let messages = payload["llm_request"]["messages"].as_array().into_iter().flatten();
    let opening: Vec<_> = messages.take(2).map(|message| output(&message["content"])).collect();
    let summary = opening.iter().find(|text| text.contains("<state_snapshot>"));
    let Some(mark) = summary.or(opening.first().filter(|text| !text.contains("<session_context>"))) else {
        return String::new();
    };
    let mut hasher = DefaultHasher::new();
    mark.hash(&mut hasher);
    format!("{:x}", hasher.finish())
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
    let id = field(payload, &["conversation_id", "trajectory_id", "session_id", "sessionId"]);
    if id.is_empty() { id } else { id + &field(payload, &["agent_id", "agentId"]) }
}

/// The host that has sent a payload. Cursor and VS Code run the hooks that were installed for others.
fn sender(installed_for: Host, payload: &Value) -> Host {
    let event = field(payload, &["hook_event_name", "hookEventName"]);
    let is_vs_code = match installed_for {
        Host::Copilot => event.starts_with(char::is_uppercase),
        _ => VS_CODE_TOOLS.contains(&field(payload, &["tool_name"]).as_str()),
    };
    if payload["cursor_version"].is_string() {
        Host::Cursor
    } else if is_vs_code {
        Host::VsCode
    } else {
        installed_for
    }
}

/// `event` is the name of the event, for a host whose payloads lack it.
pub fn read(installed_for: Host, event: Option<&str>, payload: &Value) -> Event {
    let host = sender(installed_for, payload);
    let name = match event.filter(|_| host != Host::VsCode) {
        Some(event) => event.to_owned(),
        None => field(payload, &["hook_event_name", "hookEventName", "agent_action_name"]),
    };
    let given = match host {
        Host::Windsurf => &payload["tool_info"],
        Host::Copilot => &payload["toolArgs"],
        _ => &payload["tool_input"],
    };
    // Some hosts give an object as JSON in a string.
    let unpacked = given.as_str().and_then(|text| serde_json::from_str(text).ok()).filter(Value::is_object);
    let input = unpacked.as_ref().unwrap_or(given);
    let moment = moment(host, &name, payload, input);
    let starts_afresh = name.eq_ignore_ascii_case("SessionStart") && payload["source"] != "resume";
    let is_compacted =
        name.eq_ignore_ascii_case("PreCompact") || (name == "PreCompress" && payload["trigger"] == "manual");
    Event {
        host,
        conversation: conversation(payload),
        directory: directory(host, payload, input, moment.as_ref()),
        moment,
        forgets: starts_afresh || is_compacted,
        request: REQUESTS.contains(&name.as_str()).then(|| thread(payload)),
        can_inform: !VERDICT_ONLY.contains(&name.as_str()),
        name: if name.is_empty() { "PreToolUse".into() } else { name },
    }
}
