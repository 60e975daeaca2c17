//! Editing a scar file in place: comments, order and unknown keys stay.

use serde_json::{Value, json};
use yaml_edit::{Mapping, YamlFile};

use super::scar::{ScarFile, front_matter};
use super::yaml;

/// The text of the file with its fields changed to those of `new`. The error says why not.
pub fn rewrite(text: &str, new: &ScarFile) -> Result<String, String> {
    let old = ScarFile::parse(text).map_err(|error| error.to_string())?;
    let (front, _) = front_matter(text).map_err(|error| error.to_string())?;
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
    let (Value::Object(before), Value::Object(after), false) = (old, new, yaml::is_empty(old)) else {
        return Vec::from_iter((old != new).then(|| (path.to_vec(), new.clone())));
    };
    let keys = after.keys().chain(before.keys().filter(|key| !after.contains_key(*key)));
    keys.flat_map(|key| differences(&old[key], &new[key], &[path, std::slice::from_ref(key)].concat()))
        .collect()
}

fn set(yaml: &str, path: &[String], value: Value) -> Option<String> {
    let file: YamlFile = yaml.parse().ok()?;
    let (key, above) = path.split_last()?;
    let parent = above
        .iter()
        .try_fold(file.document()?.as_mapping()?, |mapping, key| mapping.get_mapping(key.as_str()))?;
    put(&parent, key, &value)?;
    Some(format!("{}\n", file.to_string().trim_end_matches('\n')))
}

fn put(mapping: &Mapping, key: &str, value: &Value) -> Option<()> {
    if let (Some(inner), Value::Object(fields)) = (mapping.get_mapping(key), value) {
        return fields.iter().try_for_each(|(key, value)| put(&inner, key, value));
    }
    if yaml::is_empty(value) {
        mapping.remove(key);
        return Some(());
    }
    // JSON is YAML too, and the only layout that may stand inside braces.
    let written =
        if mapping.is_flow_style() { format!("v: {value}\n") } else { yaml::write(&json!({ "v": value })) };
    mapping.set(key, written.parse::<YamlFile>().ok()?.document()?.get("v")?);
    Some(())
}
