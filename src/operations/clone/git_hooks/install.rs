//! Installing the git hooks beside whatever is there.

use gix::bstr::ByteSlice;

use super::placement::Placement;
use super::status::{HOOKS, HookState, HooksStatus};
use super::{Hook, HookCall, HookOutcome, LateAdvice, late, offer};
use crate::gate::Finding;
use crate::repository::files;
use crate::repository::git::version;
use crate::{Error, Repo, Result};

/// The git hooks of one repository.
pub struct Hooks<'r> {
    repo: &'r Repo,
}

impl Hooks<'_> {
    /// Which hooks are in place.
    pub fn status(&self) -> Result<HooksStatus> {
        Ok(Placement::of(&self.repo.git)?.status())
    }

    /// Puts in a hook that is needed for a short while. Returns whether git will call us there.
    pub(super) fn put_in(&self, hook: Hook) -> Result<bool> {
        let site = Placement::of(&self.repo.git)?;
        if site.inspect(hook).state == HookState::Installed {
            return Ok(true);
        }
        if !site.has_room_for(hook)? {
            return Ok(false);
        }
        site.write(hook).map(|()| true)
    }

    pub(super) fn is_in_place(&self, hook: Hook) -> bool {
        Placement::of(&self.repo.git).is_ok_and(|site| site.inspect(hook).state == HookState::Installed)
    }

    /// Whether git starts our own script at a hook, with no hook manager in between.
    pub(super) fn is_started_by_git(&self, hook: Hook) -> bool {
        cfg!(unix) && Placement::of(&self.repo.git).is_ok_and(|site| site.is_first(hook))
    }

    /// The opposite of [`Self::put_in`].
    pub(super) fn take_out(&self, hook: Hook) -> Result<()> {
        let site = Placement::of(&self.repo.git)?;
        site.remove(hook)?;
        site.clear_kept_folder()
    }

    /// Installs the hooks that are missing, and renews our own. They start the `git-scars` on `PATH`, or
    /// else the [one that was named](crate::OpenOptions::program).
    pub fn install(&self) -> Result<HooksStatus> {
        version::require_supported()?;
        let site = Placement::of(&self.repo.git)?;
        if let Some(program) = &self.repo.program {
            let for_shell =
                gix::path::to_unix_separators_on_windows(program.as_os_str().as_encoded_bytes().as_bstr());
            files::write(&site.program_note, [for_shell.as_bytes(), b"\n"].concat())?;
        }
        for hook in site.status().hooks {
            if hook.state == HookState::Missing || hook.outdated {
                site.write(hook.name)?;
            }
        }
        Ok(site.status())
    }

    /// Fails where [`Self::uninstall`] could not remove every hook.
    pub fn require_removable(&self) -> Result<()> {
        self.repo.require_person("remove the hooks")?;
        let site = Placement::of(&self.repo.git)?;
        let edited = HOOKS.into_iter().filter(|hook| site.has_added_lines(*hook));
        let edited: Vec<_> = edited.map(|hook| site.slot(hook).display().to_string()).collect();
        if edited.is_empty() {
            return Ok(());
        }
        Err(Error::invalid(
            format!("nothing was removed, as lines were added to {}", edited.join(", ")),
            "take those lines out and run this again, or delete ours by hand",
        ))
    }

    /// Removes our hooks, and puts the earlier ones back. If lines were added to one, none is removed.
    pub fn uninstall(&self) -> Result<HooksStatus> {
        self.require_removable()?;
        let site = Placement::of(&self.repo.git)?;
        HOOKS.into_iter().chain([Hook::ReferenceTransaction]).try_for_each(|hook| site.remove(hook))?;
        site.clear_kept_folder()?;
        files::remove_if_exists(&site.program_note)?;
        Ok(site.status())
    }

    /// The folder to which earlier hooks move, if it is there.
    pub(crate) fn folder_of_earlier_hooks(&self) -> Result<Option<std::path::PathBuf>> {
        Ok(Some(Placement::of(&self.repo.git)?.kept_folder()).filter(|folder| folder.exists()))
    }

    /// Does the work of one hook, for a program that runs hooks itself. A failure becomes a remark.
    pub fn run(&self, call: &HookCall) -> HookOutcome {
        super::run_hook(self.repo, call)
    }

    /// Works out the advice that hooks had no time for, unless another process stays busy with that. It is kept
    /// in the words that `in_words` gives.
    pub fn finish_advice(&self, in_words: impl Fn(&Finding) -> String) -> Result<()> {
        late::finish(self.repo, in_words)
    }

    /// The advice that has been finished. Neither this nor a hook gives it again.
    pub fn take_late_advice(&self) -> Result<Vec<LateAdvice>> {
        late::take(&self.repo.git)
    }

    /// Waits for the end of the push behind a [`HookOutcome::offer`], and publishes the notes if no hook has.
    pub fn watch(&self, offer: &str) -> Result<()> {
        offer::watch_offer(self.repo, offer)
    }
}

impl Repo {
    /// The git hooks, which check commits and keep records with them.
    pub fn hooks(&self) -> Hooks<'_> {
        Hooks { repo: self }
    }
}
