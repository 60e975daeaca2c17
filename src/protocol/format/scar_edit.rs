//! Editing a scar file in place: comments, order and unknown keys stay.

use serde_json::{Value, json};
use yaml_edit::{Mapping, YamlFile};

use super::scar::{ScarFile, front_matter};
use super::yaml;
use crate::protocol::text::escape_yaml;

/// The text of the file with its fields changed to those of `new`. The error says why not.
pub fn rewrite(text: &str, new: &ScarFile) -> Result<String, String> {
    let old = ScarFile::parse(text).map_err(|error| error.to_string())?;
    let front = front_matter(text).map_err(|error| error.to_string())?.yaml;
    let mut yaml = text[front.clone()].replace("\r\n", "\n");
    for (path, value) in differences(&old.fields(), &new.fields(), &[]) {
        yaml = set(&yaml, &path, value)
            .ok_or_else(|| format!("`{}` cannot be edited in this layout", path.join(".")))?;
    }
    let yaml = if text.contains("\r\n") { yaml.replace('\n', "\r\n") } else { yaml };
    let edited = [&text[..front.start], &yaml, &text[front.end..]].concat();
    match ScarFile::parse(&edited) {
        Ok(reread) if reread.fields() == new.fields() => Ok(edited),
        _ => Err("its layout cannot be edited safely".to_owned()),
    }
}

/// The paths of the values that differ, each with its new value.
fn differences(old: &Value, new: &Value, path: &[String]) -> Vec<(Vec<String>, Value)> {
    match (old, new) {
        // A mapping that the file does not have yet is written whole.
        (Value::Object(before), Value::Object(after)) if !yaml::is_empty(old) => {
            let removed = before.keys().filter(|key| !after.contains_key(*key));
            let mut found = Vec::new();
            for key in after.keys().chain(removed) {
                let inner_path = [path, std::slice::from_ref(key)].concat();
                found.extend(differences(&old[key], &new[key], &inner_path));
            }
            found
        }
        _ if old == new => Vec::new(),
        _ => vec![(path.to_vec(), new.clone())],
    }
}

/// The YAML with the value at `path` replaced.
fn set(yaml: &str, path: &[String], value: Value) -> Option<String> {
    let file: YamlFile = yaml.parse().ok()?;
    let (key, parents) = path.split_last()?;
    let mut mapping = file.document()?.as_mapping()?;
    for parent in parents {
        mapping = mapping.get_mapping(parent.as_str())?;
    }
    put(&mapping, key, &value)?;
    Some(format!("{}\n", file.to_string().trim_end_matches('\n')))
}

/// Sets a key, or removes it for an empty value. A mapping that is there keeps its unknown keys.
fn put(mapping: &Mapping, key: &str, value: &Value) -> Option<()> {
    if let (Some(inner), Value::Object(fields)) = (mapping.get_mapping(key), value) {
        return fields.iter().try_for_each(|(key, value)| put(&inner, key, value));
    }
    if yaml::is_empty(value) {
        mapping.remove(key);
        return Some(());
    }
    // yaml-edit takes a parsed node, so the value is written under a key of its own and read back.
    let written = if mapping.is_flow_style() {
        // JSON is YAML too, and the only layout that may stand inside braces.
        format!("v: {}\n", escape_yaml(&value.to_string()))
    } else {
        yaml::write(&json!({ "v": value }))
    };
    let parsed: YamlFile = written.parse().ok()?;
    mapping.set(key, parsed.document()?.get("v")?);
    Some(())
}
