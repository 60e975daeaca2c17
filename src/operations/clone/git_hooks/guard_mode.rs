//! What the guard does in the middle of git's work.

use super::HookOutcome;
use crate::protocol::text::named_enum;
use crate::repository::git::Git;

/// The git setting for what the guard does at a commit.
pub const GUARD_KEY: &str = "scars.guard";

named_enum! {
    pub enum GuardMode {
        Advise = "advise",
        Block = "block",
        Off = "off",
    }
}

pub(super) fn guard_mode(git: &Git, outcome: &mut HookOutcome) -> GuardMode {
    match git.config(GUARD_KEY).map(|mode| mode.parse()) {
        Some(Ok(mode)) => mode,
        Some(Err(expected)) => {
            outcome.say(format!("{GUARD_KEY}: {expected}; the guard only advises"));
            GuardMode::Advise
        }
        None => GuardMode::Advise,
    }
}
