//! Installing the git hooks beside whatever is there.
//!
//! A hook that is in the way is never edited or renamed. It moves, under its own name, to a folder
//! beside the hooks folder, and ours runs it first.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use serde::Serialize;

use super::script::{Condition, KEPT, MARK, PROGRAM_NOTE, Predecessor};
use super::{Hook, HookCall, HookOutcome};
use crate::protocol::text::named_enum;
use crate::repository::files;
use crate::repository::git::{Git, version};
use crate::{Error, Repo, Result};

/// What to tell a user whose hooks cannot find the program.
pub const NOT_ON_PATH: &str = "git-scars is not on PATH, so the hooks do nothing";
/// What to tell a user for whom git runs no hooks.
pub const SWITCHED_OFF: &str = "core.hooksPath names no folder, so git runs no hooks here";

const HOOKS: [Hook; 8] = [
    Hook::PreCommit,
    Hook::PrepareCommitMsg,
    Hook::CommitMsg,
    Hook::PostCommit,
    Hook::PostRewrite,
    Hook::PostMerge,
    Hook::PostApplypatch,
    Hook::PrePush,
];
/// The first git that runs the hooks which are defined in its settings.
const HOOKS_IN_CONFIG: version::Version = (2, 54);

const LEFTHOOK_FILES: [&str; 7] = [
    "lefthook.yml",
    ".lefthook.yml",
    "lefthook.yaml",
    ".lefthook.yaml",
    ".config/lefthook.yml",
    "lefthook-local.yml",
    ".lefthook-local.yml",
];

named_enum! {
    /// Whether git will call us at a hook.
    pub enum HookState {
        /// It will.
        Installed = "installed",
        /// It will after [`Hooks::install`].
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
    /// Whether the script is that of an earlier release, which [`Hooks::install`] renews.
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

/// A file's text. One that cannot be read is neither ours nor anyone's whom we know.
fn text_of(file: &Path) -> String {
    fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default()
}

fn is_ours(file: &Path) -> bool {
    text_of(file).contains(MARK)
}

fn is_there(file: &Path) -> bool {
    file.symlink_metadata().is_ok()
}

/// Whether a file is a link that our script made to its namesake in the hooks folder.
fn is_neighbour_link(file: &Path) -> bool {
    let folder = file.parent().and_then(Path::file_stem).unwrap_or_default();
    file.read_link()
        .is_ok_and(|target| target == Path::new("..").join(folder).join(file.file_name().unwrap_or_default()))
}

/// Whether two paths name one entry of one folder, which need not be there.
fn is_same_entry(one: &Path, other: &Path) -> bool {
    let folder = |path: &Path| dunce::canonicalize(path.parent()?).ok();
    one.file_name() == other.file_name() && folder(one).is_some() && folder(one) == folder(other)
}

/// The relative path from the hooks folder to a file in it, or in a folder beside it.
fn path_between(folder: &Path, file: &Path) -> PathBuf {
    let from_above =
        || Path::new("..").join(file.strip_prefix(folder.parent().unwrap_or(folder)).unwrap_or(file));
    file.strip_prefix(folder).map_or_else(|_| from_above(), Path::to_owned)
}

fn is_executable(file: &Path) -> bool {
    #[cfg(unix)]
    return file
        .metadata()
        .is_ok_and(|meta| std::os::unix::fs::PermissionsExt::mode(&meta.permissions()) & 0o111 != 0);
    #[cfg(not(unix))]
    file.is_file()
}

/// The git hooks of one repository.
pub struct Hooks<'r> {
    repo: &'r Repo,
}

/// Where the hooks are.
struct Placement<'r> {
    git: &'r Git,
    folder: PathBuf,
    /// Whether other repositories use the folder too.
    shared: bool,
    /// Whether it is part of the working tree, where its files are the team's.
    versioned: bool,
    switched_off: bool,
    program_note: PathBuf,
}

impl Placement<'_> {
    /// The pre-commit framework runs `NAME.legacy` before its own hooks.
    fn slot(&self, hook: Hook) -> PathBuf {
        let file = self.folder.join(hook.as_str());
        if text_of(&file).contains("File generated by pre-commit") {
            file.with_extension("legacy")
        } else {
            file
        }
    }

    fn kept_folder(&self) -> PathBuf {
        self.folder.with_added_extension(KEPT)
    }

    fn kept(&self, hook: Hook) -> PathBuf {
        self.kept_folder().join(hook.as_str())
    }

    /// Where release 1 put an earlier hook.
    fn renamed(&self, hook: Hook) -> PathBuf {
        self.folder.join(format!("{hook}.{KEPT}"))
    }

    fn has_kept(&self, hook: Hook) -> bool {
        is_there(&self.kept(hook)) && !is_neighbour_link(&self.kept(hook))
    }

    fn script(&self, hook: Hook) -> String {
        hook.script(if self.has_kept(hook) {
            Predecessor::Moved
        } else if self.slot(hook).extension().is_some() {
            Predecessor::Manager
        } else {
            Predecessor::None
        })
    }

    /// Our script under another name, if the hook that took its place calls it by that name.
    fn wrapped(&self, hook: Hook) -> Option<PathBuf> {
        let wrapper = text_of(&self.slot(hook));
        let is_called = |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let suffix = name.strip_prefix(hook.as_str()).unwrap_or_default();
            !suffix.is_empty() && wrapper.contains(suffix)
        };
        let holds_ours = |file: &PathBuf| {
            is_ours(file)
                || file.read_dir().is_ok_and(|parts| parts.flatten().any(|part| is_ours(&part.path())))
        };
        self.folder.read_dir().ok()?.flatten().map(|entry| entry.path()).filter(is_called).find(holds_ours)
    }

    fn lefthook_files(&self) -> Vec<PathBuf> {
        LEFTHOOK_FILES.iter().map(|name| self.git.top().join(name)).filter(|file| file.exists()).collect()
    }

    fn husky_file(&self, hook: Hook) -> Option<PathBuf> {
        self.folder.ends_with(".husky/_").then(|| self.folder.with_file_name(hook.as_str()))
    }

    /// Whether `hook.NAME.enabled` is false, for an event or for a hook that is defined in git's settings.
    fn is_disabled(&self, name: impl std::fmt::Display) -> bool {
        let key = format!("hook.{name}.enabled");
        self.git.config(&key).is_some() && !self.git.is_enabled(&key) && version::is_at_least(HOOKS_IN_CONFIG)
    }

    /// Whether a hook that is defined in git's settings calls us at this event.
    fn is_configured(&self, hook: Hook) -> bool {
        let calls_us = |name: &String| {
            let command = self.git.config(&format!("hook.{name}.command")).unwrap_or_default();
            let events = self.git.config_values(&format!("hook.{name}.event"));
            // An empty value clears the list.
            let mut events = events.iter().rev().take_while(|event| !event.is_empty());
            command.contains(&format!("scars hook run {hook}"))
                && events.any(|event| event == hook.as_str())
                && !self.is_disabled(name)
        };
        self.git.subsections("hook", "command").iter().any(calls_us) && version::is_at_least(HOOKS_IN_CONFIG)
    }

    /// The file through which git reaches us at a hook.
    fn caller(&self, hook: Hook) -> Option<PathBuf> {
        let slot = Some(self.slot(hook)).filter(|slot| is_executable(slot))?;
        let calls_us = |file: &PathBuf| {
            let call = format!("hook run {hook}");
            text_of(file).lines().any(|line| line.contains(&call) && !line.trim_start().starts_with('#'))
        };
        let by_lefthook =
            if text_of(&slot).contains("lefthook") { self.lefthook_files() } else { Vec::new() };
        let mut candidates = [slot].into_iter().chain(by_lefthook).chain(self.husky_file(hook));
        candidates.find(calls_us).or_else(|| self.wrapped(hook))
    }

    /// Whether the hook in the slot can move aside. A tool that writes its hook anew makes a second
    /// copy of the one that has moved, which is then no loss.
    fn can_move(&self, hook: Hook) -> bool {
        let is_copy = text_of(&self.kept(hook)) == text_of(&self.slot(hook));
        !self.versioned && (!self.has_kept(hook) || is_copy)
    }

    /// The file that the user has to edit and the lines to add, where we must not write ourselves.
    fn instructions(&self, hook: Hook) -> Option<(PathBuf, String)> {
        let (slot, line) = (self.slot(hook), hook.call("\"$@\""));
        if let Some(file) = self.husky_file(hook) {
            return Some((file, line));
        }
        // lefthook only claims the hooks that its settings name, and pushes ours aside there.
        let claims = |file: &PathBuf| text_of(file).lines().any(|line| line.starts_with(&format!("{hook}:")));
        let files = self.lefthook_files();
        if let Some(file) = files.iter().find(|file| claims(file) || text_of(&slot).contains("lefthook")) {
            let input = if hook.reads_input() { "\n      use_stdin: true" } else { "" };
            return Some((
                file.clone(),
                format!("{hook}:\n  commands:\n    git-scars:\n      run: {}{input}", hook.call("{0}")),
            ));
        }
        let is_occupied = is_there(&slot) && !is_ours(&slot);
        // Such a script runs, so its call of us must have been taken out.
        let is_users = self.has_added_lines(hook) && is_executable(&slot);
        (self.shared || is_users || (is_occupied && !self.can_move(hook))).then_some((slot, line))
    }

    /// The condition of our script. `None` if the hook is not ours.
    fn condition(&self, hook: Hook) -> Option<Condition> {
        let text = text_of(&self.slot(hook));
        text.contains(MARK).then(|| hook.condition(&text))
    }

    /// Whether our script has lines of someone else's, which must not be lost.
    fn has_added_lines(&self, hook: Hook) -> bool {
        matches!(self.condition(hook), Some(Condition::Extended | Condition::Altered))
    }

    fn inspect(&self, name: Hook) -> HookStatus {
        let slot = self.slot(name);
        let status =
            |state, file, lines| HookStatus { name, state, file, lines, outdated: false, altered: false };
        if self.is_disabled(name) {
            let lines = format!("[hook \"{name}\"]\n\tenabled = true");
            return status(HookState::Manual, self.git.common_dir.join("config"), Some(lines));
        }
        if self.is_configured(name) {
            return status(HookState::Installed, self.git.common_dir.join("config"), None);
        }
        if let Some(file) = self.caller(name) {
            let condition = self.condition(name).filter(|_| file == slot);
            return HookStatus {
                outdated: condition == Some(Condition::Outdated),
                altered: condition == Some(Condition::Altered),
                ..status(HookState::Installed, file, None)
            };
        }
        match self.instructions(name) {
            Some((file, lines)) => status(HookState::Manual, file, Some(lines)),
            None => status(HookState::Missing, slot, None),
        }
    }

    fn status(&self) -> HooksStatus {
        let on_path = which::which("git-scars").is_ok()
            || is_executable(text_of(&self.program_note).trim_end().as_ref());
        HooksStatus {
            hooks: HOOKS.map(|hook| self.inspect(hook)).into(),
            on_path,
            switched_off: self.switched_off,
        }
    }

    fn move_aside(&self, file: &Path, hook: Hook) -> Result<()> {
        fs::create_dir_all(self.kept_folder())
            .and_then(|()| fs::rename(file, self.kept(hook)))
            .map_err(Error::io(file))?;
        self.redirect_links(file, &self.kept(hook))
    }

    /// Makes the links to a hook follow it when it moves. They would otherwise lead to our script, or to
    /// nothing.
    fn redirect_links(&self, old: &Path, new: &Path) -> Result<()> {
        for folder in [self.folder.clone(), self.kept_folder()] {
            for link in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
                let Ok(target) = link.read_link() else { continue };
                if is_neighbour_link(&link) || !is_same_entry(&folder.join(&target), old) {
                    continue;
                }
                let target =
                    if target.is_absolute() { new.to_owned() } else { path_between(&self.folder, new) };
                files::remove_if_exists(&link)?;
                symlink(&target, &link).map_err(Error::io(&link))?;
            }
        }
        Ok(())
    }

    fn write(&self, hook: Hook) -> Result<()> {
        let slot = self.slot(hook);
        if is_there(&slot) && !is_ours(&slot) {
            self.move_aside(&slot, hook)?;
        } else if is_there(&self.renamed(hook)) && !self.has_kept(hook) {
            self.move_aside(&self.renamed(hook), hook)?;
        }
        let script = if self.has_added_lines(hook) {
            fs::read(&slot).map_err(Error::io(&slot))?
        } else {
            self.script(hook).into_bytes()
        };
        files::replace(&slot, |file| {
            #[cfg(unix)]
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
            std::io::Write::write_all(file, &script)
        })
    }

    fn remove(&self, hook: Hook) -> Result<()> {
        let slot = self.slot(hook);
        if !is_ours(&slot) || self.has_added_lines(hook) {
            return Ok(());
        }
        let earlier = [self.kept(hook), self.renamed(hook)]
            .into_iter()
            .find(|file| is_there(file) && !is_neighbour_link(file));
        let Some(earlier) = earlier else { return files::remove_if_exists(&slot) };
        fs::rename(&earlier, &slot).map_err(Error::io(&slot))?;
        self.redirect_links(&earlier, &slot)
    }

    /// Removes the links beside the earlier hooks, and their folder unless something else is in it.
    fn clear_kept_folder(&self) -> Result<()> {
        let Ok(entries) = self.kept_folder().read_dir() else { return Ok(()) };
        let (links, others): (Vec<_>, Vec<_>) =
            entries.flatten().map(|entry| entry.path()).partition(|file| is_neighbour_link(file));
        if others.is_empty() {
            links.iter().try_for_each(|link| files::remove_if_exists(link))?;
            fs::remove_dir(self.kept_folder()).map_err(Error::io(&self.kept_folder()))?;
        }
        Ok(())
    }
}

impl Hooks<'_> {
    fn site(&self) -> Result<Placement<'_>> {
        let git = &self.repo.git;
        let found = git.hooks_folder()?;
        // A folder that is not there yet has no link to resolve.
        let real = dunce::canonicalize(&found.path).unwrap_or_else(|_| found.path.clone());
        let is_in_tree =
            |folder: &Path| folder.starts_with(git.top()) && !folder.starts_with(&git.common_dir);
        let versioned = is_in_tree(&found.path) || is_in_tree(&real);
        Ok(Placement {
            git,
            folder: found.path,
            shared: found.shared,
            versioned,
            switched_off: found.switched_off,
            program_note: git.state(PROGRAM_NOTE),
        })
    }

    /// Which hooks are in place.
    pub fn status(&self) -> Result<HooksStatus> {
        Ok(self.site()?.status())
    }

    /// Puts in a hook that is needed for a short while. Returns whether git will call us there.
    pub(super) fn put_in(&self, hook: Hook) -> Result<bool> {
        let site = self.site()?;
        if site.inspect(hook).state == HookState::Installed {
            return Ok(true);
        }
        let slot = site.slot(hook);
        // In a folder of the team's, the next commit could take the file along.
        let is_seen_by_git = site.versioned && !self.repo.git.is_ignored(&slot.to_string_lossy())?;
        let has_room = !is_there(&slot) || site.can_move(hook);
        if site.shared || is_seen_by_git || !has_room || site.is_disabled(hook) {
            return Ok(false);
        }
        site.write(hook).map(|()| true)
    }

    /// The opposite of [`Self::put_in`].
    pub(super) fn take_out(&self, hook: Hook) -> Result<()> {
        let site = self.site()?;
        site.remove(hook)?;
        site.clear_kept_folder()
    }

    /// Installs the hooks that are missing, and renews our own. They start the `git-scars` on `PATH`, or
    /// else the [one that was named](crate::OpenOptions::program).
    pub fn install(&self) -> Result<HooksStatus> {
        version::require_supported()?;
        let site = self.site()?;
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

    /// Removes our hooks, and puts the earlier ones back. One to which lines were added stays, and is
    /// named in the error.
    pub fn uninstall(&self) -> Result<HooksStatus> {
        self.repo.require_person("remove the hooks")?;
        let site = self.site()?;
        HOOKS.into_iter().chain([Hook::ReferenceTransaction]).try_for_each(|hook| site.remove(hook))?;
        site.clear_kept_folder()?;
        files::remove_if_exists(&site.program_note)?;
        let edited = HOOKS.into_iter().filter(|hook| site.has_added_lines(*hook));
        let edited: Vec<_> = edited.map(|hook| site.slot(hook).display().to_string()).collect();
        if !edited.is_empty() {
            return Err(Error::invalid(
                format!("the hooks are removed, except where lines were added: {}", edited.join(", ")),
                "take those lines out and run this again, or delete ours by hand",
            ));
        }
        Ok(site.status())
    }

    /// Does the work of one hook, for a program that runs hooks itself. A failure becomes a remark,
    /// and never a refusal.
    pub fn run(&self, call: &HookCall) -> HookOutcome {
        self.repo.run_hook(call)
    }
}

impl Repo {
    /// The git hooks, which check commits and keep records with them.
    pub fn hooks(&self) -> Hooks<'_> {
        Hooks { repo: self }
    }
}
