//! The patch format of Codex, which has no line numbers.

use crate::operations::advise::Edit;

pub fn edits(patch: &str) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    for line in patch.lines() {
        let header = line.strip_prefix("*** ").and_then(|header| header.split_once(" File: "));
        if let Some((action, path)) = header {
            let content = (action != "Update").then(String::new);
            edits.push(Edit {
                path: path.trim().into(),
                content,
                replacements: vec![Default::default()],
                replace_all: false,
            });
        }
        let Some(edit) = edits.last_mut().filter(|_| !line.starts_with("***")) else { continue };
        if line.starts_with("@@") {
            edit.replacements.push(Default::default());
        } else if let Some((old, new)) = edit.replacements.last_mut() {
            let text = format!("{}\n", line.get(1..).unwrap_or_default());
            old.extend((!line.starts_with('+')).then_some(text.as_str()));
            edit.content.as_mut().unwrap_or(new).extend((!line.starts_with('-')).then_some(text.as_str()));
        }
    }
    edits
}
