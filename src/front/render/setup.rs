//! The state of a clone's setup as text.

use git_scars::clone::{FileAction, FileEdit, HookState, HooksStatus, Step};

use super::{Page, Tone};

pub fn steps(page: &mut Page, steps: &[Step]) {
    for step in steps {
        page.line(if step.ok { Tone::Plain } else { Tone::Caution }, &step.message);
    }
}

/// What is left for the user to do about the hooks.
pub fn hook_advice(page: &mut Page, status: &HooksStatus) {
    let manual: Vec<_> = status.hooks.iter().filter(|hook| hook.state == HookState::Manual).collect();
    for same_file in manual.chunk_by(|a, b| a.file == b.file) {
        page.gap().line(Tone::Caution, format_args!("Add this to {}:", same_file[0].file.display()));
        for lines in same_file.iter().filter_map(|hook| hook.lines.as_deref()) {
            page.quote(Tone::Plain, lines);
        }
    }
    for obstacle in status.obstacles() {
        page.gap().line(Tone::Caution, obstacle);
    }
}

/// What happened to each file or, as a `preview`, what would.
pub fn edits(page: &mut Page, edits: &[FileEdit], preview: bool) {
    for FileEdit { path, action, error, diff, .. } in edits {
        match (action, error) {
            (_, Some(error)) => page.line(Tone::Bad, format_args!("Left {path} alone: {error}")),
            (FileAction::Keep, _) => page.line(Tone::Quiet, format_args!("{path} needs no change")),
            _ if preview => {
                page.line(Tone::Strong, format_args!("Would {action} {path}")).quote(Tone::Quiet, diff)
            }
            (FileAction::Create, _) => page.say(format_args!("Created {path}")),
            (FileAction::Delete, _) => page.say(format_args!("Deleted {path}")),
            _ => page.say(format_args!("Updated {path}")),
        };
    }
}
