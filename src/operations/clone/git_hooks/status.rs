//! Which hooks are in place, and what keeps the others from running.

use std::path::PathBuf;

use serde::Serialize;

use super::Hook;
use crate::protocol::text::named_enum;

/// What to tell a user whose hooks cannot find the program.
pub const NOT_ON_PATH: &str = "git-scars is not on PATH, so the hooks do nothing";
/// What to tell a user for whom git runs no hooks.
pub const SWITCHED_OFF: &str = "core.hooksPath names no folder, so git runs no hooks here";

pub(super) const HOOKS: [Hook; 8] = [
    Hook::PreCommit,
    Hook::PrepareCommitMsg,
    Hook::CommitMsg,
    Hook::PostCommit,
    Hook::PostRewrite,
    Hook::PostMerge,
    Hook::PostApplypatch,
    Hook::PrePush,
];

named_enum! {
    /// Whether git will call us at a hook.
    pub enum HookState {
        /// It will.
        Installed = "installed",
        /// It will after [`Hooks::install`](super::Hooks::install).
        Missing = "missing",
        /// The user has to add a line to a file that is theirs.
        Manual = "manual",
    }
}

/// The state of all hooks.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct HooksStatus {
    /// Each hook that has work for us.
    pub hooks: Vec<HookStatus>,
    /// Whether the hooks can find `git-scars`.
    pub on_path: bool,
    /// Whether `core.hooksPath` keeps git from running any hook.
    pub switched_off: bool,
}

/// The state of one hook.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct HookStatus {
    /// Which hook it is.
    pub name: Hook,
    /// Whether git will call us there.
    pub state: HookState,
    /// The hook's file or, if it has to be set up by hand, the file to edit.
    pub file: PathBuf,
    /// What to add to that file.
    pub lines: Option<String>,
    /// Whether the script is that of an earlier release, which [`Hooks::install`](super::Hooks::install) renews.
    pub outdated: bool,
    /// Whether someone has changed our script so that their lines or ours may not run. It is left as it is.
    pub altered: bool,
}

impl HooksStatus {
    /// One sentence for each thing that keeps the hooks from working even where they are installed.
    pub fn obstacles(&self) -> Vec<&'static str> {
        let all = [(self.switched_off, SWITCHED_OFF), (!self.on_path, NOT_ON_PATH)];
        all.into_iter().filter(|(applies, _)| *applies).map(|(_, sentence)| sentence).collect()
    }

    /// Whether git will call us at this hook.
    pub fn has(&self, hook: Hook) -> bool {
        !self.switched_off
            && self.hooks.iter().any(|status| status.name == hook && status.state == HookState::Installed)
    }
}
