//! Merging our entries into a host's JSON or TOML settings. Comments and layout stay.

use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use toml_edit::{DocumentMut, Table, TableLike, TomlError};

use super::hook_command;
use crate::front::host::HOOK_CALL;

/// What marks an entry as ours.
const PROGRAM: &str = "git-scars";

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

fn is_our_hook(value: Option<Value>) -> bool {
    value.is_some_and(|value| value.to_string().contains(HOOK_CALL))
}

/// Adds what is missing of `wanted`. What the user has, even under one of our names, stays.
fn add(object: &CstObject, wanted: &Value) -> Result<(), String> {
    for (key, value) in wanted.as_object().into_iter().flatten() {
        let clash = || format!("`{key}` does not have the shape that the host expects");
        match (object.get(key), value) {
            (None, _) => {
                object.append(key, input(value));
            }
            // A server of our name is there already.
            (Some(_), Value::Object(fields)) if fields.contains_key("command") => {}
            (Some(there), Value::Object(_)) => add(&there.object_value().ok_or_else(clash)?, value)?,
            (Some(there), Value::Array(items)) => {
                let list = there.array_value().ok_or_else(clash)?;
                if !is_our_hook(list.to_serde_value()) {
                    for item in items {
                        list.append(input(item));
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Removes our entries, and the containers that they leave empty.
fn remove(object: &CstObject, ours: &Value) {
    // An earlier release may have used other events, so every list is searched for our hooks.
    for there in object.properties() {
        let key = there.name().and_then(|name| name.decoded_value().ok()).unwrap_or_default();
        let before = there.to_string();
        if let Some(list) = there.array_value() {
            remove_hooks(&list);
        } else if let Some((inner, value)) = there.object_value().zip(ours.get(&key)) {
            let is_ours = |server: Value| server["command"] == PROGRAM || server["command"][0] == PROGRAM;
            if inner.to_serde_value().is_some_and(is_ours) {
                there.remove();
                continue;
            }
            remove(&inner, value);
        }
        let left = there.value().map(|value| compact(&value.to_string())).unwrap_or_default();
        let was_emptied = there.to_string() != before && (left == "{}" || left == "[]");
        if was_emptied {
            there.remove();
        }
    }
}

/// Removes our hooks from the list of one event.
fn remove_hooks(list: &CstArray) {
    for item in list.elements().into_iter().filter(|item| is_our_hook(item.to_serde_value())) {
        let group = item.as_object().and_then(|group| group.array_value("hooks"));
        let hooks = group.map(|hooks| hooks.elements()).unwrap_or_default();
        // The user may have put a hook of their own into our group.
        if hooks.len() > 1 {
            for hook in hooks.into_iter().filter(|hook| is_our_hook(hook.to_serde_value())) {
                hook.remove();
            }
        } else {
            item.remove();
        }
    }
}

fn compact(json: &str) -> String {
    json.split_whitespace().collect()
}

/// The text of a JSON file after a change to its outermost object.
fn edit_json(text: &str, change: impl FnOnce(&CstObject) -> Result<(), String>) -> Result<String, String> {
    let root =
        CstRootNode::parse(text, &Default::default()).map_err(|error| format!("it is not JSON: {error}"))?;
    change(&root.object_value_or_create().ok_or("it is not a JSON object")?)?;
    Ok(root.to_string())
}

pub fn add_json(text: Option<&str>, ours: &Value) -> Result<String, String> {
    match text {
        Some(text) if !text.trim().is_empty() => {
            edit_json(&hook_command::renewed(text), |object| add(object, ours))
        }
        _ => Ok(format!("{ours:#}\n")),
    }
}

/// `None` if the file held nothing but our entries.
pub fn remove_json(text: &str, ours: &Value) -> Result<Option<String>, String> {
    if text.trim().is_empty() {
        return Ok(Some(text.to_owned()));
    }
    let edited = edit_json(text, |object| {
        remove(object, ours);
        Ok(())
    })?;
    // Cursor's file of hooks has a version, which we may have written.
    let was_emptied = edited != text && ["{}", r#"{"version":1}"#].contains(&compact(&edited).as_str());
    Ok((!was_emptied).then_some(edited))
}

/// Registers the MCP server in Codex's `config.toml`, unless it has one of that name.
pub fn add_codex_server(text: &str) -> Result<String, String> {
    let mut document = parse_toml(text)?;
    if codex_server(&document).is_some() {
        return Ok(text.to_owned());
    }
    let mut server = Table::new();
    server.insert("command", toml_edit::value(PROGRAM));
    server.insert("args", toml_edit::value(toml_edit::Value::from_iter(["mcp"])));
    codex_servers(&mut document)?.insert("scars", server.into());
    Ok(with_line_endings_of(text, document.to_string()))
}

/// `None` if the file held nothing but our server.
pub fn remove_codex_server(text: &str) -> Result<Option<String>, String> {
    let mut document = parse_toml(text)?;
    let command = codex_server(&document).and_then(|server| server.get("command")?.as_str());
    if command != Some(PROGRAM) {
        return Ok(Some(text.to_owned()));
    }
    codex_servers(&mut document)?.remove("scars");
    let edited = with_line_endings_of(text, document.to_string());
    Ok((!edited.trim().is_empty()).then_some(edited))
}

fn parse_toml(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error: TomlError| format!("it is not TOML: {}", error.message()))
}

fn codex_server(document: &DocumentMut) -> Option<&toml_edit::Item> {
    document.get("mcp_servers")?.get("scars")
}

/// The table of servers. One that has to be made gets no heading of its own.
fn codex_servers(document: &mut DocumentMut) -> Result<&mut dyn TableLike, String> {
    let mut new_table = Table::new();
    new_table.set_implicit(true);
    let servers = document.entry("mcp_servers").or_insert(new_table.into());
    Ok(servers.as_table_like_mut().ok_or("`mcp_servers` is not a table")?)
}

fn with_line_endings_of(original: &str, edited: String) -> String {
    if original.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited }
}
