//! Preparing a clone.

use serde::Serialize;

use super::git_hooks::{DRIFT_KEY, DriftMode, OFFERS, TOLD};
use super::mirror::audience::ENROLLED_KEY;
use crate::Result;
use crate::clone::{HookState, HooksStatus, Party, Setup};
use crate::operations::clone::git_hooks;
use crate::protocol::format::scar;
use crate::protocol::text::count;
use crate::protocol::{limits, path};
use crate::repository::git::version;
use crate::repository::sources::History;
use crate::repository::{files, policy, settings};

/// In the clone's state: the address that `init` has made it trust.
const TRUSTED_BY_INIT: &str = "trusted-by-init";

/// The state that can be made again. The rest is what people wrote, rated, allowed or withdrew.
const REMOVABLE_STATE: [&str; 18] = [
    OFFERS,
    TOLD,
    "offers.lock",
    "let-go.lock",
    "index",
    "asked",
    "fetched",
    "originals",
    "conversations",
    "deliveries.jsonl",
    "examined",
    "settled",
    "wanted",
    "offers.jsonl",
    "notes.lock",
    "warming.lock",
    "pending.lock",
    TRUSTED_BY_INIT,
];

/// One thing that was done, or that went wrong without stopping the rest.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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

    /// Enrols the usual remote, sets up and fetches each remote's notes, and builds the index. The working tree gets
    /// only the empty folder for scar files, which git does not show.
    pub fn init(&self) -> Result<Vec<Step>> {
        version::require_supported()?;
        let mut steps = Vec::new();
        if self.repo.git.root.is_some() {
            let folder = self.repo.inside(scar::DIRECTORY)?;
            std::fs::create_dir_all(&folder).map_err(crate::Error::io(&folder))?;
        }
        if let Some(address) = self.repo.enrol()? {
            steps.push(Step::done(format!(
                "Enrolled {address}: your pushes will share the team's records with it, as git notes"
            )));
        }
        for remote in self.repo.git.remotes() {
            let other =
                self.repo.git.fetch_address(&remote).filter(|address| !self.repo.is_enrolled(address));
            steps.extend(other.map(|address| {
                Step::done(format!(
                    "{remote} gets only your own notes, as {ENROLLED_KEY} does not list {address}"
                ))
            }));
            if self.repo.configure_transport(&remote)? {
                steps.push(Step::done(format!("Set `git fetch` to bring the notes of {remote}")));
            }
            steps.push(match self.repo.fetch_notes(self.repo.unattended(&remote)) {
                Ok(0) => Step::done(format!("Fetched the notes of {remote}: it has no new records")),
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
        if git_hooks::is_gerrit_project(&self.repo.git) {
            let change_ids = "With a remote on Gerrit, our commit-msg hook adds the Change-Id, as git-review installs no second one";
            steps.push(Step::done(change_ids));
        }
        steps.extend(self.first_index()?);
        Ok(steps)
    }

    /// An index that cannot be saved only makes calls slow, so the rest of the set-up goes on.
    fn first_index(&self) -> Result<Vec<Step>> {
        let index = match self.index() {
            Err(error @ crate::Error::Io { .. }) => {
                let cause = error.chain();
                return Ok(vec![Step::failed(format!(
                    "Could not save the index ({cause}); run `git scars index` later"
                ))]);
            }
            index => index?,
        };
        let (commits, records) = (count(index.commits, "commit"), count(index.records, "record"));
        let mut steps = vec![Step::done(format!("Indexed {commits} with {records}"))];
        let unfetched = index.sources.unreadable.iter().find(|gap| gap.is_not_fetched());
        steps.extend(unfetched.map(|gap| Step::failed(format!("Incomplete: {gap}"))));
        if index.sources.history == History::Shallow {
            steps.push(Step::failed(
                "This clone has only part of the history; `git scars doctor` says how to get the rest",
            ));
        }
        Ok(steps)
    }

    /// Trusts the user's own address, in a way that [`Self::remove`] undoes.
    pub fn trust_user(&self, address: &str) -> Result<()> {
        self.repo.trust().add(&Party::Author(address.to_owned()))?;
        files::write(&self.repo.git.state(TRUSTED_BY_INIT), address)
    }

    /// Takes out the hooks and all that [`Self::init`] and [`Self::trust_user`] have put into this clone.
    /// What would stop it half way stops it before it begins. Every record stays, also those that were only fetched or that wait for a commit.
    pub fn remove(&self) -> Result<Vec<Step>> {
        let git = &self.repo.git;
        self.repo.hooks().require_removable()?;
        // This fails where the notes are locked, and loses nothing if a later step fails.
        self.repo.merge_all_notes()?;
        git.require_writable_config()?;
        self.repo.hooks().uninstall()?;
        let mut steps = vec![Step::done("Removed the git hooks")];
        steps.extend(self.repo.hooks().folder_of_earlier_hooks()?.map(|folder| {
            Step::done(format!("Left {}: it has files of yours whose old places are taken", folder.display()))
        }));
        for remote in git.remotes() {
            if git.forget_notes_of(&remote)? {
                steps.push(Step::done(format!("`git fetch` no longer brings the notes of {remote}")));
            }
        }
        if let Some(address) = files::read_if_exists(&git.state(TRUSTED_BY_INIT), limits::INPUT)? {
            git.remove_config(policy::AUTHOR[0], &address)?;
            steps.push(Step::done(format!("This clone no longer trusts {address}")));
        }
        for url in git.config_values(ENROLLED_KEY) {
            git.remove_config(ENROLLED_KEY, &url)?;
        }
        // It is the default, so taking it out changes nothing.
        git.remove_config(DRIFT_KEY, DriftMode::Advise.as_str())?;
        if let Some(root) = &git.root {
            files::remove_if_empty(&root.join(scar::DIRECTORY));
            files::remove_if_empty(&root.join(path::parent(scar::DIRECTORY)));
        }
        for name in REMOVABLE_STATE {
            files::remove_all(&git.state(name))?;
        }
        files::remove_if_empty(&git.state(""));
        steps.push(Step::done("Every record is kept"));
        Ok(steps)
    }

    /// Whether nobody has begun to set this clone up: it has none of our hooks, and fetches no remote's notes.
    /// A bare repository needs neither.
    pub fn is_untouched(&self) -> Result<bool> {
        for remote in self.repo.git.remotes() {
            if self.repo.mirror().status(&remote)?.configured {
                return Ok(false);
            }
        }
        Ok(self.repo.git.root.is_some()
            && self.repo.hooks().status()?.hooks.iter().all(|hook| hook.state != HookState::Installed))
    }
}
