//! Proof that a scar's command fails before its fix and passes after it. Nothing else ever runs a
//! verifier.

use std::time::Duration;

use serde::Serialize;

use super::checkout::{Checkout, OverlayFile};
use super::runner::{Trial, VerifierRunner};
use crate::analysis::code::inline_tests;
use crate::analysis::words::shell::command_line;
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::{ScarFile, command_hash};
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::Grade;
use crate::protocol::text::named_enum;
use crate::protocol::trust::secrets;
use crate::repository::comparison::Changes;
use crate::repository::git::Side;
use crate::repository::scar_store::file_of;
use crate::repository::settings;
use crate::repository::{Repo, files};
use crate::scars::Scars;
use crate::{Error, Result, Stage};

/// The commands that the user of this clone has allowed: a record id and a hash on each line.
const ALLOWED: &str = "trusted-verifiers";
/// Long enough for a cold build and its tests.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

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
        Self { consent: false, timeout: DEFAULT_TIMEOUT }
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
#[cfg_attr(test, derive(schemars::JsonSchema))]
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

/// The commits on either side of a fix.
#[derive(Clone, Copy)]
struct FixCommits {
    /// The last with the bug.
    base: Oid,
    /// The one that fixed it, unless the fix is uncommitted or only the base is known.
    fix: Option<Oid>,
}

struct TrialFiles {
    /// The fix's tests, and any file that the command names and that only exists today.
    overlay: Vec<OverlayFile>,
    /// The code that the fix changed.
    fixed: Vec<String>,
}

/// What the runs of a verifier add up to.
struct Conclusion {
    outcome: Outcome,
    detail: String,
    /// What the deciding run printed.
    output: String,
}

impl Conclusion {
    fn new(outcome: Outcome, detail: &str, output: String) -> Self {
        Self { outcome, detail: detail.to_owned(), output }
    }

    fn void(place: &str, cause: &str) -> Self {
        Self::new(Outcome::Inconclusive, &format!("{place}, {cause}"), String::new())
    }
}

impl Repo {
    /// Where the scar does not name its commits, the fix is the latest change to its files.
    fn fix_commits(&self, scar: &ScarFile) -> Result<FixCommits> {
        let resolve = |name: &str| if name.is_empty() { Ok(None) } else { self.git.resolve(name).map(Some) };
        let named_base = resolve(&scar.base_commit)?;
        let named_fix = resolve(&scar.fix_commit)?;
        if let Some(base) = named_base {
            return Ok(FixCommits { base, fix: named_fix });
        }
        let fix = match named_fix {
            Some(fix) => Some(fix),
            None => self.latest_anchored_commit(scar)?,
        };
        let before_fix = fix.map_or("HEAD".into(), |fix| format!("{fix}^"));
        let base = self.git.resolve(&before_fix).map_err(|_| {
            Error::invalid("there is no commit before the fix", "set `base_commit` in the scar file")
        })?;
        Ok(FixCommits { base, fix })
    }

    /// The commit that last changed a scar's files. There is none if they have changed again since.
    fn latest_anchored_commit(&self, scar: &ScarFile) -> Result<Option<Oid>> {
        let as_meant = |anchor| Pattern::as_meant(anchor, |name| self.is_real_name(name));
        let anchors: Vec<_> =
            scar.anchors.files.iter().filter_map(|file| path::anchor(file)).map(as_meant).collect();
        let is_anchored = |file: &str| anchors.is_empty() || anchors.iter().any(|anchor| anchor.covers(file));
        if self.uncommitted()?.iter().any(|file| file.old.is_some() && is_anchored(&file.path)) {
            return Ok(None);
        }
        Ok(self.git.commits_changing(&anchors, 1)?.pop())
    }

    fn trial_files(&self, scar: &ScarFile, FixCommits { base, fix }: FixCommits) -> Result<TrialFiles> {
        let range = fix.map_or(base.to_string(), |fix| format!("{base}..{fix}"));
        let fixed = self.compare(&Changes::Since(range))?;
        let (roles, mut overlay) = (settings::roles(self.present()), Vec::new());
        for test in fixed.files.iter().filter(|file| roles.of(&file.path).is_test) {
            if let Some(content) = fixed.after.read(&test.path)? {
                overlay.push(OverlayFile { path: test.path.clone(), content, is_old_code: false });
            }
        }

        for change in fixed
            .contents()?
            .changes
            .iter()
            .filter(|change| !roles.of(&change.path).is_test && !change.old.is_empty())
        {
            if let Some(code) = inline_tests::grafted(&change.path, &change.old, &change.new) {
                overlay.push(OverlayFile {
                    path: change.old_path.clone(),
                    content: code.into_bytes(),
                    is_old_code: true,
                });
            }
        }
        let before = self.snapshot(Side::Tree(self.git.objects().require(base)?.tree));
        let words = scar.verifier.argv.iter().flat_map(|argument| argument.split([' ', ':']));
        for path in words.filter_map(path::normalise) {
            // Bringing in the anchored code would bring in the fix.
            let is_fixed_code = scar.anchors.files.contains(&path) && !roles.of(&path).is_test;
            let is_there = before.read(&path)?.is_some() || overlay.iter().any(|file| file.path == path);
            if !is_fixed_code
                && !is_there
                && let Some(content) = self.present().read(&path)?
            {
                overlay.push(OverlayFile { path, content, is_old_code: false });
            }
        }
        let sources =
            fixed.files.iter().filter(|file| file.old.is_some() && roles.of(&file.path).is_working_code());
        Ok(TrialFiles { overlay, fixed: sources.map(|file| file.old_path.clone()).collect() })
    }
}

/// Runs the command on the current tree, at the base and at the fix, until one of them decides.
fn prove(runner: &VerifierRunner, commits: FixCommits, files: &TrialFiles) -> Result<Conclusion> {
    let TrialFiles { overlay, fixed } = files;
    match runner.run_in(runner.repo.git.worktree()?, &[]) {
        Trial::Void { cause } => return Ok(Conclusion::void("on the current tree", &cause)),
        Trial::Failed { output } => {
            return Ok(Conclusion::new(Outcome::Failing, "it fails on the current tree", output));
        }
        Trial::Passed { .. } => {}
    }
    let failure_at_base = match run_at(runner, commits.base, overlay, fixed)? {
        Trial::Void { cause } => return Ok(Conclusion::void("at the base", &cause)),
        Trial::Passed { output } => {
            if may_run_other_code(runner, commits.base, files)? {
                let detail = "the old code never ran: it passes at the base even when the fixed files cannot be read. \
                    It may take today's, from an editable install or a linked package";
                return Ok(Conclusion::new(Outcome::Inconclusive, detail, output));
            }
            return Ok(Conclusion::new(Outcome::NotReproduced, "it passes at the base too", output));
        }
        Trial::Failed { output } => output,
    };
    // A command that fails in any fresh checkout would otherwise prove anything.
    if let Some(fix) = commits.fix {
        let tests: Vec<_> = overlay.iter().filter(|file| !file.is_old_code).cloned().collect();
        match run_at(runner, fix, &tests, fixed)? {
            Trial::Void { cause } => return Ok(Conclusion::void("at the fix", &cause)),
            Trial::Failed { output } => {
                let detail = "it also fails in a fresh checkout of the fix";
                return Ok(Conclusion::new(Outcome::Inconclusive, detail, output));
            }
            Trial::Passed { .. } => {}
        }
    }
    Ok(Conclusion::new(Outcome::FailToPass, "it fails at the base and passes now", failure_at_base))
}

/// Whether a command that names a test passes even with nonsense in place of the old code.
fn may_run_other_code(
    runner: &VerifierRunner,
    base: Oid,
    TrialFiles { overlay, fixed }: &TrialFiles,
) -> Result<bool> {
    if fixed.is_empty() || runner.argv.len() < 2 {
        return Ok(false);
    }
    let nonsense = |file: &String| OverlayFile {
        path: file.clone(),
        content: b") this is no code (\n".to_vec(),
        is_old_code: true,
    };
    let broken: Vec<_> = overlay.iter().cloned().chain(fixed.iter().map(nonsense)).collect();
    Ok(matches!(run_at(runner, base, &broken, fixed)?, Trial::Passed { .. }))
}

/// Runs the command in a fresh checkout. A failure shows nothing if a submodule is missing there.
fn run_at(runner: &VerifierRunner, commit: Oid, overlay: &[OverlayFile], fixed: &[String]) -> Result<Trial> {
    let checkout = Checkout::new(runner.repo, commit, overlay)?;
    let trial = runner.run_in(&checkout.path, &checkout.python_roots(fixed));
    if let Trial::Failed { .. } = trial
        && let Some(submodule) = checkout.missing_submodules.first()
    {
        let cause = format!("it fails without the submodule {submodule}, whose commit is not in this clone");
        return Ok(Trial::Void { cause });
    }
    Ok(trial)
}

/// The scar file of a record whose verifier may be run, and its path.
fn verifiable(entry: &Entry) -> Result<(&str, &ScarFile)> {
    let (file, scar) = file_of(entry)?;
    if entry.grade == Grade::Blocked {
        return Err(Error::invalid(
            format!("{} is blocked", entry.name()),
            "read it with `git scars show --raw`, and reword it",
        ));
    }
    if scar.verifier.argv.is_empty() {
        return Err(Error::invalid(
            format!("{} names no test", scar.id),
            format!("set `verifier.argv` in {file}"),
        ));
    }
    Ok((file, scar))
}

/// The line of [`ALLOWED`] that allows a scar's command.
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
        let commits = self.repo.fix_commits(scar)?;
        if let Some(argv) = self.unapproved_verifier(name)? {
            if !request.consent {
                return Err(untrusted(&argv));
            }
            self.allow(scar)?;
        }

        let runner = VerifierRunner { repo: self.repo, argv: &scar.verifier.argv, timeout: request.timeout };
        let conclusion = prove(&runner, commits, &self.repo.trial_files(scar, commits)?)?;
        if !self.repo.observer.allows(Stage::Verifying, 0, None) {
            return Err(Error::Cancelled);
        }
        // The result decides whether a scar in force is a directive, so only a person's run writes it.
        if self.repo.agent.is_none() || entry.is_draft_or_agents() {
            self.write_conclusion(file, scar, &conclusion)?;
        }
        let Conclusion { outcome, detail, output } = conclusion;
        Ok(Verification { id: scar.id.clone(), result: outcome, detail, base: commits.base, output })
    }

    pub(super) fn allow(&self, scar: &ScarFile) -> Result<()> {
        if self.permits()?.lines().any(|line| line == permit(scar)) {
            return Ok(());
        }
        self.repo.require_person("allow a command that this clone has not run before")?;
        let argv = &scar.verifier.argv;
        if let Some(kind) = argv.iter().chain([&argv.join(" ")]).find_map(|text| secrets::find(text)) {
            let message =
                format!("the command holds what looks like {kind}, so you cannot be shown all of it");
            return Err(Error::invalid(message, "take that out of the scar's file"));
        }
        files::write(&self.repo.git.state(ALLOWED), format!("{}{}\n", self.permits()?, permit(scar)))
    }

    /// Leaves the file alone if it says the same already, or if a result would give way to none.
    fn write_conclusion(&self, file: &str, scar: &ScarFile, conclusion: &Conclusion) -> Result<()> {
        let hash = command_hash(&scar.verifier.argv);
        let says_the_same =
            scar.verifier.result == conclusion.outcome.as_str() && scar.verifier.command_hash == hash;
        let would_lose_result =
            conclusion.outcome == Outcome::Inconclusive && !scar.verifier.result.is_empty();
        if says_the_same || would_lose_result {
            return Ok(());
        }
        self.repo.edit_scar(file, |scar| {
            scar.verifier.result = conclusion.outcome.to_string();
            scar.verifier.command_hash = hash;
            scar.verifier.verified_at = self.repo.timestamp();
            scar.verifier.output = conclusion.output.clone();
        })
    }
}

pub(super) fn untrusted(argv: &[String]) -> Error {
    let command = command_line(argv);
    let hint = "it runs with your rights, so read it first; then pass --interactive or --yes";
    Error::invalid(format!("`{command}` is not trusted on this clone"), hint)
}
