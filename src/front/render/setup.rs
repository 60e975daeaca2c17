//! The state of a clone's setup as text.

use super::{Page, Tone};
use crate::front::install::git_hooks::{State, Status};
use crate::operations::setup::Step;

pub const NOT_ON_PATH: &str = "git-scars is not on PATH, so the hooks do nothing";

pub fn steps(page: &mut Page, steps: &[Step]) {
    for step in steps {
        page.line(if step.ok { Tone::Plain } else { Tone::Caution }, &step.message);
    }
}

/// What is left for the user to do about the hooks.
pub fn hook_advice(page: &mut Page, status: &Status) {
    let manual: Vec<_> = status.hooks.iter().filter(|hook| hook.state == State::Manual).collect();
    for same_file in manual.chunk_by(|a, b| a.file == b.file) {
        page.gap().line(Tone::Caution, format_args!("Add this to {}:", same_file[0].file.display()));
        for lines in same_file.iter().filter_map(|hook| hook.lines.as_deref()) {
            page.quote(Tone::Plain, lines);
        }
    }
    if !status.on_path {
        page.gap().line(Tone::Caution, NOT_ON_PATH);
    }
}
