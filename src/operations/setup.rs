//! Preparing a clone.

use serde::Serialize;

use crate::Result;
use crate::protocol::format::scar;
use crate::protocol::text::count;
use crate::repository::{Repo, files, settings};

/// One thing that was done, or that went wrong without stopping the rest.
#[derive(Serialize)]
pub struct Step {
    pub ok: bool,
    pub message: String,
}

impl Step {
    pub fn done(message: impl Into<String>) -> Self {
        Self { ok: true, message: message.into() }
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self { ok: false, message: message.into() }
    }
}

impl Repo {
    /// Creates `.gitscars/`, sets up and fetches each remote's notes, and builds the index.
    pub(crate) fn init(&self) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        if self.git.root.is_some() {
            let (folder, file) = (self.inside(scar::DIRECTORY)?, self.inside(settings::FILE)?);
            std::fs::create_dir_all(&folder).map_err(crate::Error::io(&folder))?;
            if file.symlink_metadata().is_err() {
                files::write(&file, settings::TEMPLATE)?;
                steps.push(Step::done(format!("Created {}", settings::FILE)));
            }
        }
        for remote in self.git.remotes() {
            if self.configure_transport(&remote)? {
                steps.push(Step::done(format!("Set `git fetch` to bring the notes of {remote}")));
            }
            steps.push(match self.fetch_notes(self.unattended(&remote)) {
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
        for warning in self.overwriting_refspecs() {
            steps.push(Step::failed(format!("Careful: {warning}; see `git scars doctor`")));
        }
        let index = self.reindex(false)?;
        steps.push(Step::done(format!(
            "Indexed {} with {}",
            count(index.commits, "commit"),
            count(index.records, "record")
        )));
        Ok(steps)
    }
}
