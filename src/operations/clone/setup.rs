//! Preparing a clone.

use serde::Serialize;

use super::git_hooks::{DRIFT_KEY, DriftMode};
use crate::Result;
use crate::clone::{HookState, HooksStatus, Setup};
use crate::protocol::format::scar;
use crate::protocol::text::count;
use crate::repository::{files, settings};

/// One thing that was done, or that went wrong without stopping the rest.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// Whether it went well.
    pub ok: bool,
    /// One sentence about it.
    pub message: String,
}

impl HooksStatus {
    /// How many hooks are in place, as a step of setting up.
    pub fn summary(&self) -> Step {
        let installed = self.hooks.iter().filter(|hook| hook.state == HookState::Installed).count();
        Step::done(format!("{installed} of {} in place", count(self.hooks.len(), "git hook")))
    }
}

impl Step {
    fn done(message: impl Into<String>) -> Self {
        Self { ok: true, message: message.into() }
    }

    fn failed(message: impl Into<String>) -> Self {
        Self { ok: false, message: message.into() }
    }
}

impl Setup<'_> {
    /// The repository's shared settings, from the root.
    pub const SETTINGS_FILE: &'static str = settings::FILE;
    /// Creates `.gitscars/`, sets up and fetches each remote's notes, and builds the index. In a clone
    /// without our hooks it also sets `scars.drift` to `advise`, so call it before installing them.
    pub fn init(&self) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        // A clone that has our hooks already was set up when all drift refused a commit, and stays so.
        let is_fresh =
            self.repo.hooks().status()?.hooks.iter().all(|hook| hook.state != HookState::Installed);
        if is_fresh && self.repo.git.config(DRIFT_KEY).is_none() {
            self.repo.git.set_config(DRIFT_KEY, DriftMode::Advise.as_str())?;
        }
        if self.repo.git.root.is_some() {
            let (folder, file) = (self.repo.inside(scar::DIRECTORY)?, self.repo.inside(settings::FILE)?);
            std::fs::create_dir_all(&folder).map_err(crate::Error::io(&folder))?;
            if file.symlink_metadata().is_err() {
                files::write(&file, settings::TEMPLATE)?;
                steps.push(Step::done(format!("Created {}", settings::FILE)));
            }
        }
        for remote in self.repo.git.remotes() {
            if self.repo.configure_transport(&remote)? {
                steps.push(Step::done(format!("Set `git fetch` to bring the notes of {remote}")));
            }
            steps.push(match self.repo.fetch_notes(self.repo.unattended(&remote)) {
                Ok(gained) => Step::done(format!(
                    "Fetched the notes of {remote}: {} with new records",
                    count(gained, "commit")
                )),
                Err(error) => Step::failed(format!(
                    "Could not reach {remote} ({}); run `git scars notes fetch` later",
                    error.chain()
                )),
            });
        }
        for warning in self.repo.overwriting_refspecs() {
            steps.push(Step::failed(format!("Careful: {warning}; see `git scars doctor`")));
        }
        let index = self.index()?;
        steps.push(Step::done(format!(
            "Indexed {} with {}",
            count(index.commits, "commit"),
            count(index.records, "record")
        )));
        Ok(steps)
    }
}
