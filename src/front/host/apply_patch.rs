//! The patch format of Codex, which has no line numbers.

use git_scars::retrieve::ProposedEdit;

pub fn edits(patch: &str) -> Vec<ProposedEdit> {
    let mut edits: Vec<ProposedEdit> = Vec::new();
    for line in patch.lines() {
        let header = line.strip_prefix("*** ").and_then(|header| header.split_once(" File: "));
        if let Some((action, path)) = header {
            let mut edit = ProposedEdit::of(path.trim());
            edit.content = (action != "Update").then(String::new);
            edit.replacements.push(Default::default());
            edits.push(edit);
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
