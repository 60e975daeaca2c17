//! Proof that a scar's command fails before its fix and passes after it. Nothing else ever runs a
//! verifier.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::Serialize;

use crate::analysis::code::{failure, role};
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::{ScarFile, command_hash};
use crate::protocol::oid::Oid;
use crate::protocol::record::Grade;
use crate::protocol::text::{named_enum, neutralise};
use crate::protocol::trust::{screen, secrets};
use crate::protocol::{limits, path};
use crate::repository::comparison::Changes;
use crate::repository::git::Side;
use crate::repository::process::run_bounded;
use crate::repository::scar_store::file_of;
use crate::repository::{Repo, files};
use crate::scars::Scars;
use crate::{Error, Result, Stage};

/// The commands that the user of this clone has allowed: a record id and a hash on each line.
const ALLOWED: &str = "trusted-verifiers";
/// What toolchains need to find themselves. Everything else, and so every token, is dropped.
const ENVIRONMENT: [&str; 21] = [
    "PATH",
    "HOME",
    "USER",
    "LANG",
    "LC_ALL",
    "TMPDIR",
    "GOPATH",
    "GOROOT",
    "GOCACHE",
    "GOMODCACHE",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "PYENV_ROOT",
    "VIRTUAL_ENV",
    "JAVA_HOME",
    "SYSTEMROOT",
    "USERPROFILE",
    "LOCALAPPDATA",
    "TEMP",
    "PATHEXT",
];
const KEPT_LINES: usize = 20;

/// How [`Scars::verify`] may run a scar's command.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verify {
    /// Whether the user has agreed to run it. It runs with their rights, so a command that this clone
    /// has not run before is refused without this. [`Scars::unapproved_verifier`] gives it to show them.
    pub consent: bool,
    /// How long each run may take.
    pub timeout: Duration,
}

impl Default for Verify {
    fn default() -> Self {
        Self { consent: false, timeout: Duration::from_secs(600) }
    }
}

named_enum! {
    /// What a verifier showed.
    pub enum Outcome {
        /// It fails before the fix and passes after it, which is proof.
        FailToPass = "fail_to_pass",
        /// It fails now.
        Failing = "failing",
        /// It passes before the fix too.
        NotReproduced = "not_reproduced",
        /// It could not be run, or was stopped.
        Inconclusive = "inconclusive",
    }
}

/// The answer of [`Scars::verify`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// The scar's own id.
    pub id: String,
    /// What its command showed.
    pub result: Outcome,
    /// The same in a sentence.
    pub detail: String,
    /// The commit before the fix.
    pub base: Oid,
    /// The end of what the deciding run printed, redacted.
    pub output: String,
}

/// A detached worktree that is removed when this is dropped.
struct Checkout<'r> {
    repo: &'r Repo,
    path: PathBuf,
    /// The submodules that could not be filled in, because this clone does not have their commits.
    lacks: Vec<String>,
    _parent: tempfile::TempDir,
}

impl<'r> Checkout<'r> {
    /// A commit with the given files laid over it.
    fn new(repo: &'r Repo, commit: Oid, overlay: &[(String, Vec<u8>)]) -> Result<Self> {
        let parent = tempfile::tempdir().map_err(Error::io(&std::env::temp_dir()))?;
        let path = parent.path().canonicalize().map_err(Error::io(parent.path()))?.join("tree");
        let mut checkout = Self { repo, path, lacks: Vec::new(), _parent: parent };
        repo.git.add_worktree(&checkout.path, commit)?;
        let objects = repo.git.objects();
        for submodule in
            objects.files(objects.require(commit)?.tree)?.into_iter().filter(|file| file.is_submodule)
        {
            let copied =
                submodule.new.map(|pinned| repo.git.copy_submodule(&submodule.path, pinned, &checkout.path));
            if !matches!(copied, Some(Ok(()))) {
                checkout.lacks.push(submodule.path);
            }
        }
        for (file, content) in overlay {
            let Some(place) = gix::path::realpath(checkout.path.join(file))
                .ok()
                .filter(|real| real.starts_with(&checkout.path))
            else {
                continue;
            };
            files::write(&place, content)?;
            if let Ok(original) = repo.inside(file)?.metadata() {
                std::fs::set_permissions(&place, original.permissions()).map_err(Error::io(&place))?;
            }
        }
        // Node finds packages in any directory above the code.
        #[cfg(unix)]
        let _ = std::os::unix::fs::symlink(
            repo.git.worktree()?.join("node_modules"),
            checkout.path.with_file_name("node_modules"),
        );
        Ok(checkout)
    }
}

impl Drop for Checkout<'_> {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.path);
        let _ = self.repo.git.remove_worktree(&self.path);
    }
}

/// Whether the command passed, and its output. The error says why the run shows nothing.
fn run(repo: &Repo, argv: &[String], directory: &Path, timeout: Duration) -> Result<(bool, String), String> {
    let may_go_on = || repo.observer.allows(Stage::Verifying, 0, None);
    let program = if argv[0].contains('/') { directory.join(&argv[0]) } else { PathBuf::from(&argv[0]) };
    let mut command = Command::new(program);
    command
        .args(&argv[1..])
        .current_dir(directory)
        .stdin(Stdio::null())
        .env_clear()
        .env("PYTHONDONTWRITEBYTECODE", "1");
    command.envs(ENVIRONMENT.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    let done = run_bounded(&mut command, timeout, may_go_on)
        .map_err(|error| format!("it could not start: {error}"))?;
    let text = secrets::redact(&failure::plain(&done.output)).replace(&*directory.to_string_lossy(), ".");
    let lines: Vec<_> = text.lines().map(|line| crate::protocol::text::clip(line.trim_end(), 200)).collect();
    let tail =
        neutralise(screen::withhold(lines[lines.len().saturating_sub(KEPT_LINES)..].join("\n").trim()))
            .into_owned();
    match done.status {
        None => Err(format!(
            "it was stopped, being past {} s or printing without end, or on request",
            timeout.as_secs()
        )),
        Some(status) if matches!(status.code(), Some(126 | 127)) => {
            Err(format!("it could not start: {tail}"))
        }
        Some(status) => Ok((status.success(), tail)),
    }
}

impl Repo {
    /// The commits before and of the fix. Where the scar does not say, the fix is the latest change
    /// to its files, which may be uncommitted.
    fn commits_of(&self, scar: &ScarFile) -> Result<(Oid, Option<Oid>)> {
        let named = |name: &String| (!name.is_empty()).then(|| self.git.resolve(name)).transpose();
        let (base, mut fix) = (named(&scar.base_commit)?, named(&scar.fix_commit)?);
        if let Some(base) = base {
            return Ok((base, fix));
        }
        let anchors = scar.anchors.files.iter().filter_map(|file| path::anchor(file));
        let anchors: Vec<_> =
            anchors.map(|anchor| path::Pattern::as_meant(anchor, |name| self.is_real_name(name))).collect();
        let is_anchored = |file: &str| anchors.is_empty() || anchors.iter().any(|anchor| anchor.covers(file));
        if fix.is_none()
            && !self.uncommitted()?.iter().any(|file| file.old.is_some() && is_anchored(&file.path))
        {
            fix = self.git.commits_changing(&anchors, 1)?.pop();
        }
        let base = self.git.resolve(&fix.map_or("HEAD".into(), |fix| format!("{fix}^")));
        Ok((
            base.map_err(|_| {
                Error::invalid("there is no commit before the fix", "set `base_commit` in the scar file")
            })?,
            fix,
        ))
    }

    /// The fix's test files, and any file that the command names and that only exists today.
    fn overlay(&self, scar: &ScarFile, base: Oid, fix: Option<Oid>) -> Result<Vec<(String, Vec<u8>)>> {
        let fixed =
            self.compare(&Changes::Since(fix.map_or(base.to_string(), |fix| format!("{base}..{fix}"))))?;
        let tests = fixed.files.iter().filter(|file| role::is_test(&file.path));
        let mut overlay: Vec<_> =
            tests.filter_map(|file| Some((file.path.clone(), fixed.after.read(&file.path)?))).collect();
        let before = self.snapshot(Side::Tree(self.git.objects().require(base)?.tree));
        let words =
            scar.verifier.argv.iter().flat_map(|word| word.split([' ', ':'])).filter_map(path::normalise);
        for file in words.filter(|file| {
            before.read(file).is_none() && (role::is_test(file) || !scar.anchors.files.contains(file))
        }) {
            if overlay.iter().all(|(known, _)| *known != file) {
                overlay.extend(self.present().read(&file).map(|content| (file, content)));
            }
        }
        Ok(overlay)
    }
}

/// The scar file of a record whose verifier may be run, and its path.
fn verifiable(entry: &Entry) -> Result<(&str, &ScarFile)> {
    let (file, scar) = file_of(entry)?;
    if entry.grade == Grade::Blocked {
        return Err(Error::invalid(
            format!("{} is blocked", entry.id),
            "read it with `git scars show --raw`, and reword it",
        ));
    }
    if scar.verifier.argv.is_empty() {
        return Err(Error::invalid(
            format!("{} has no verifier", scar.id),
            format!("set `verifier.argv` in {file}"),
        ));
    }
    Ok((file, scar))
}

fn permit(scar: &ScarFile) -> String {
    format!("{} {}", scar.record_id(), command_hash(&scar.verifier.argv))
}

impl Scars<'_> {
    fn permits(&self) -> Result<String> {
        Ok(files::read_if_exists(&self.repo.git.state(ALLOWED), limits::INPUT)?.unwrap_or_default())
    }

    /// A scar's command, if it needs the user's consent because this clone has not run it before.
    pub fn unapproved_verifier(&self, name: &str) -> Result<Option<Vec<String>>> {
        let entry = self.repo.find_for_edit(name)?;
        let (_, scar) = verifiable(&entry)?;
        let is_allowed = self.permits()?.lines().any(|line| line == permit(scar));
        Ok((!is_allowed).then(|| scar.verifier.argv.clone()))
    }

    /// Runs a scar's command now, and in a checkout from before its fix, and writes the result into
    /// the scar file.
    pub fn verify(&self, name: &str, request: &Verify) -> Result<Verification> {
        let entry = self.repo.find_for_edit(name)?;
        let (file, scar) = verifiable(&entry)?;
        let (base, fix) = self.repo.commits_of(scar)?;
        if let Some(argv) = self.unapproved_verifier(name)? {
            if !request.consent {
                let command = shlex::try_join(argv.iter().map(String::as_str)).unwrap_or_default();
                let hint = "it runs with your rights, so read it first; then pass --interactive or --yes";
                return Err(Error::invalid(format!("`{command}` is not trusted on this clone"), hint));
            }
            files::write(&self.repo.git.state(ALLOWED), format!("{}{}\n", self.permits()?, permit(scar)))?;
        }
        let (result, detail, output) = self.try_out(scar, base, fix, request.timeout)?;
        if !self.repo.observer.allows(Stage::Verifying, 0, None) {
            return Err(Error::Cancelled);
        }
        let hash = command_hash(&scar.verifier.argv);
        let is_news = scar.verifier.result != result.as_str() || scar.verifier.command_hash != hash;
        if is_news && (result != Outcome::Inconclusive || scar.verifier.result.is_empty()) {
            self.repo.edit_scar(file, |scar| {
                let verifier = &mut scar.verifier;
                (verifier.result, verifier.command_hash) = (result.to_string(), hash);
                (verifier.verified_at, verifier.output) = (self.repo.timestamp(), output.clone());
            })?;
        }
        Ok(Verification { id: scar.id.clone(), result, detail, base, output })
    }

    fn try_out(
        &self,
        scar: &ScarFile,
        base: Oid,
        fix: Option<Oid>,
        timeout: Duration,
    ) -> Result<(Outcome, String, String)> {
        let (repo, argv) = (self.repo, &scar.verifier.argv);
        let overlay = repo.overlay(scar, base, fix)?;
        let at = |commit| {
            let checkout = Checkout::new(repo, commit, &overlay)?;
            Ok::<_, Error>(match (run(repo, argv, &checkout.path, timeout), checkout.lacks.first()) {
                (Ok((false, _)), Some(submodule)) => Err(format!(
                    "it fails without the submodule {submodule}, whose commit is not in this clone"
                )),
                (result, _) => result,
            })
        };
        let inconclusive =
            |place: &str, cause: String| (Outcome::Inconclusive, format!("{place}, {cause}"), String::new());
        Ok(match run(repo, argv, repo.git.worktree()?, timeout) {
            Err(cause) => inconclusive("on the current tree", cause),
            Ok((false, output)) => (Outcome::Failing, "it fails on the current tree".into(), output),
            Ok((true, _)) => match at(base)? {
                Err(cause) => inconclusive("at the base", cause),
                Ok((true, output)) => (Outcome::NotReproduced, "it passes at the base too".into(), output),
                // A command that fails in any fresh checkout would otherwise prove anything.
                Ok((false, output)) => match fix.map(at).transpose()? {
                    None | Some(Ok((true, _))) => {
                        (Outcome::FailToPass, "it fails at the base and passes now".into(), output)
                    }
                    Some(Err(cause)) => inconclusive("at the fix", cause),
                    Some(Ok((false, output))) => {
                        (Outcome::Inconclusive, "it also fails in a fresh checkout of the fix".into(), output)
                    }
                },
            },
        })
    }
}
