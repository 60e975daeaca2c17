//! Merging our entries into a host's JSON or TOML settings. Comments and layout stay.

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

/// What marks an entry as ours.
const PROGRAM: &str = "git-scars";

/// What comes before a hook's command, so that it does nothing where the program is not installed.
pub const IF_INSTALLED: &str = "command -v git-scars >/dev/null || exit 0; ";

/// Gives the bare commands that release 1 wrote their condition.
fn upgraded(text: &str) -> String {
    let command = format!("{PROGRAM} hook agent ");
    text.replace(&format!("\"{command}"), &format!("\"{IF_INSTALLED}{command}"))
}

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
    value.is_some_and(|value| value.to_string().contains(&format!("{PROGRAM} hook agent")))
}

/// Adds what is missing of `wanted`. What the user has, even under one of our names, stays.
fn add(object: &CstObject, wanted: &Value) -> Result<(), String> {
    for (key, value) in wanted.as_object().into_iter().flatten() {
        let clash = || format!("`{key}` does not have the shape that the host expects");
        match (object.get(key), value) {
            (None, _) => drop(object.append(key, input(value))),
            (Some(_), Value::Object(fields)) if fields.contains_key("command") => {}
            (Some(there), Value::Object(_)) => add(&there.object_value().ok_or_else(clash)?, value)?,
            (Some(there), Value::Array(items)) => {
                let list = there.array_value().ok_or_else(clash)?;
                if !is_our_hook(list.to_serde_value()) {
                    items.iter().for_each(|item| drop(list.append(input(item))));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Removes our entries, and the containers that they leave empty.
fn remove(object: &CstObject, ours: &Value) {
    for (key, value) in ours.as_object().into_iter().flatten() {
        let Some(there) = object.get(key) else { continue };
        let before = there.to_string();
        if let Some(list) = there.array_value() {
            for item in list.elements().into_iter().filter(|item| is_our_hook(item.to_serde_value())) {
                // The user may have put a hook of their own into our group.
                match item
                    .as_object()
                    .and_then(|group| group.array_value("hooks"))
                    .filter(|hooks| hooks.elements().len() > 1)
                {
                    Some(hooks) => hooks
                        .elements()
                        .into_iter()
                        .filter(|hook| is_our_hook(hook.to_serde_value()))
                        .for_each(|hook| hook.remove()),
                    None => item.remove(),
                }
            }
        } else if let Some(inner) = there.object_value() {
            if inner.to_serde_value().is_some_and(|server| server["command"] == PROGRAM) {
                there.remove();
                continue;
            }
            remove(&inner, value);
        }
        let left: String =
            there.value().map(|value| value.to_string()).unwrap_or_default().split_whitespace().collect();
        if there.to_string() != before && ["{}", "[]"].contains(&left.as_str()) {
            there.remove();
        }
    }
}

pub fn json(text: Option<&str>, ours: &Value, removing: bool) -> Result<Option<String>, String> {
    let Some(text) = text.filter(|text| !text.trim().is_empty()) else {
        return Ok(if removing { text.map(str::to_owned) } else { Some(format!("{ours:#}\n")) });
    };
    let root =
        CstRootNode::parse(text, &Default::default()).map_err(|error| format!("it is not JSON: {error}"))?;
    let object = root.object_value_or_create().ok_or("it is not a JSON object")?;
    if !removing {
        return add(&object, ours).map(|()| Some(upgraded(&root.to_string())));
    }
    remove(&object, ours);
    let edited = root.to_string();
    let left: String = edited.split_whitespace().collect();
    Ok(Some(edited).filter(|edited| edited == text || !["{}", "{\"version\":1}"].contains(&left.as_str())))
}

/// Registers the MCP server in Codex's `config.toml`.
pub fn toml(text: Option<&str>, removing: bool) -> Result<Option<String>, String> {
    let source = text.unwrap_or_default();
    let mut document: toml_edit::DocumentMut = source
        .parse()
        .map_err(|error: toml_edit::TomlError| format!("it is not TOML: {}", error.message()))?;
    let existing = document.get("mcp_servers").and_then(|servers| servers.get("scars"));
    let is_ours = existing.and_then(|server| server.get("command")?.as_str()) == Some(PROGRAM);
    if (removing && !is_ours) || (!removing && existing.is_some()) {
        return Ok(text.map(str::to_owned));
    }
    let mut parent = toml_edit::Table::new();
    parent.set_implicit(true);
    let servers = document
        .entry("mcp_servers")
        .or_insert(parent.into())
        .as_table_like_mut()
        .ok_or("`mcp_servers` is not a table")?;
    if removing {
        servers.remove("scars");
    } else {
        let server =
            [("command", toml_edit::Value::from(PROGRAM)), ("args", toml_edit::Value::from_iter(["mcp"]))];
        servers.insert("scars", toml_edit::Table::from_iter(server).into());
    }
    let edited = document.to_string();
    let edited =
        if source.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited };
    Ok(Some(edited).filter(|text| !text.trim().is_empty()))
}
