//! The patch format of Codex, which has no line numbers.

use git_scars::retrieve::ProposedEdit;

pub fn is_in(text: &str) -> bool {
    text.contains("*** Begin Patch")
}

pub fn edits(patch: &str) -> Vec<ProposedEdit> {
    let mut edits: Vec<ProposedEdit> = Vec::new();
    for line in patch.lines().take_while(|line| *line != "*** End Patch") {
        if let Some((edit, path)) = edits.last_mut().zip(line.strip_prefix("*** Move to: ")) {
            edit.moved_to = Some(path.trim().into());
        } else if line.starts_with("***") {
            edits.extend(open_file(line));
        } else if let Some(edit) = edits.last_mut() {
            add_line(edit, line);
        }
    }
    edits
}

/// The edit that a header such as `*** Update File: a.py` starts.
fn open_file(header: &str) -> Option<ProposedEdit> {
    let (action, path) = header.strip_prefix("*** ")?.split_once(" File: ")?;
    let mut edit = ProposedEdit::of(path.trim());
    // A file that is added or deleted gets its whole content from the patch.
    if action != "Update" {
        edit.content = Some(String::new());
    }
    edit.replacements.push(Default::default());
    Some(edit)
}

/// Each hunk becomes one replacement. A line of context is on both of its sides.
fn add_line(edit: &mut ProposedEdit, line: &str) {
    if line.starts_with("@@") {
        edit.replacements.push(Default::default());
        return;
    }
    let Some((old, new)) = edit.replacements.last_mut() else { return };
    let new = edit.content.as_mut().unwrap_or(new);
    let text = format!("{}\n", line.get(1..).unwrap_or_default());
    if !line.starts_with('+') {
        old.push_str(&text);
    }
    if !line.starts_with('-') {
        new.push_str(&text);
    }
}
