//! Running the verifiers of many scars, each distinct command once.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;

use super::runner::{Trial, VerifierRunner};
use super::verify::{Verification, Verify, untrusted};
use crate::operations::gate::rules::harm::may_hold_proof;
use crate::protocol::fold::Entry;
use crate::protocol::record::{Grade, Lifecycle};
use crate::protocol::text::named_enum;
use crate::repository::scar_store::file_of;
use crate::scars::Scars;
use crate::{Changes, Error, Result, Stage};

/// The question for [`Scars::verify_all`]. The default is every active scar and every draft that has a verifier.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sweep {
    /// Only the scars whose code or tests these changes touch.
    pub changes: Option<Changes>,
    /// The consent, and the time limit of each command.
    pub verify: Verify,
    /// Reaffirm, under this name, each proven scar that has drifted and whose command passes.
    pub reaffirm_as: Option<String>,
}

named_enum! {
    /// How a command ended on the current tree.
    pub enum RunResult {
        /// It passed.
        Passed = "passed",
        /// It failed.
        Failed = "failed",
        /// It could not be run, or was stopped.
        Inconclusive = "inconclusive",
    }
}

/// One command, and the scars that it stands for.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CommandRun {
    /// The command.
    pub argv: Vec<String>,
    /// The names of the scars.
    pub scars: Vec<String>,
    /// How it ended.
    pub result: RunResult,
    /// The end of what it printed, redacted, or why it could not run.
    pub output: String,
}

/// The answer of [`Scars::verify_all`].
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Swept {
    /// Each distinct command.
    pub runs: Vec<CommandRun>,
    /// What came of proving each draft that had no proof.
    pub drafts: Vec<Verification>,
    /// For each draft that was not tried, a sentence that says why.
    pub drafts_left: Vec<String>,
    /// The scars that were reaffirmed.
    pub reaffirmed: Vec<String>,
    /// For each drifted scar that passed and was not, a sentence that says why.
    pub not_reaffirmed: Vec<String>,
}

type ScarsByCommand = BTreeMap<Vec<String>, Vec<Rc<Entry>>>;

impl Scars<'_> {
    fn by_command(&self, sweep: &Sweep) -> Result<ScarsByCommand> {
        let touched = sweep
            .changes
            .as_ref()
            .map(|changes| self.repo.compare(changes))
            .transpose()?
            .map(|change| change.places());
        self.repo.read(|memory| {
            let mut found = ScarsByCommand::new();
            for entry in
                memory.all().into_iter().filter(|entry| entry.in_force() && entry.grade != Grade::Blocked)
            {
                let Some(scar) =
                    entry.in_file().and_then(|d| d.scar()).filter(|scar| !scar.verifier.argv.is_empty())
                else {
                    continue;
                };
                let is_own_test = |file: &str| {
                    let is_named = scar.verifier.argv.iter().any(|argument| argument.contains(file));
                    may_hold_proof(scar, file, &memory.roles)
                        && (is_named || memory.files_of(&entry).iter().any(|old| old.footprint.path == file))
                };
                let concerns = |place| memory.applies(&entry, place) || is_own_test(place.as_str());
                if touched.as_ref().is_none_or(|places| places.iter().any(concerns)) {
                    found.entry(scar.verifier.argv.clone()).or_default().push(entry.clone());
                }
            }
            Ok(found)
        })
    }

    /// The names of the drafts without proof, each with whether it has a command. A sweep of a change has none.
    fn unproven_drafts(&self, sweep: &Sweep) -> Result<Vec<(String, bool)>> {
        self.repo.read(|memory| {
            let is_wanted = |entry: &Rc<Entry>| {
                sweep.changes.is_none()
                    && entry.lifecycle == Lifecycle::Draft
                    && entry.grade != Grade::Blocked
            };
            let scars = memory
                .all()
                .into_iter()
                .filter(is_wanted)
                .filter_map(|entry| entry.in_file()?.scar().cloned());
            Ok(scars
                .filter(|scar| !scar.claims_proof())
                .map(|scar| (scar.id, !scar.verifier.argv.is_empty()))
                .collect())
        })
    }

    fn prove_drafts(&self, sweep: &Sweep, swept: &mut Swept) -> Result<()> {
        let (drafts, without_command): (Vec<_>, Vec<_>) =
            self.unproven_drafts(sweep)?.into_iter().partition(|(_, has_command)| *has_command);
        let left = |(name, _)| format!("{name}: it has no test command; add one with `git scars edit`");
        swept.drafts_left.extend(without_command.into_iter().map(left));
        for (done, (name, _)) in drafts.iter().enumerate() {
            if !self.repo.observer.allows(Stage::Verifying, done, Some(drafts.len())) {
                return Err(Error::Cancelled);
            }
            match self.verify(name, &sweep.verify) {
                Ok(verification) => swept.drafts.push(verification),
                Err(Error::Invalid { message, hint }) => {
                    swept.drafts_left.push(format!("{name}: {message}; {hint}"))
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The commands of a sweep that need the user's consent, because this clone has not run them before.
    pub fn unapproved_verifiers(&self, sweep: &Sweep) -> Result<Vec<Vec<String>>> {
        let mut commands = self.unapproved_of_active(sweep)?;
        for (name, _) in self.unproven_drafts(sweep)?.iter().filter(|(_, has_command)| *has_command) {
            commands.extend(self.unapproved_verifier(name)?.filter(|argv| !commands.contains(argv)));
        }
        Ok(commands)
    }

    fn unapproved_of_active(&self, sweep: &Sweep) -> Result<Vec<Vec<String>>> {
        let mut commands = Vec::new();
        for entry in self.by_command(sweep)?.values().flatten() {
            commands.extend(self.unapproved_verifier(&entry.id)?);
        }
        commands.dedup();
        Ok(commands)
    }

    /// Runs each distinct command of the active scars once, on the current tree, which shows that their bugs
    /// are still gone. Then it tries to [prove](Self::verify) each draft.
    pub fn verify_all(&self, sweep: &Sweep) -> Result<Swept> {
        if let Some(argv) = self.unapproved_of_active(sweep)?.first().filter(|_| !sweep.verify.consent) {
            return Err(untrusted(argv));
        }
        let (commands, mut swept) = (self.by_command(sweep)?, Swept::default());
        let drifted = if sweep.reaffirm_as.is_some() { self.drifted(None)? } else { Vec::new() };
        for (done, (argv, entries)) in commands.iter().enumerate() {
            if !self.repo.observer.allows(Stage::Verifying, done, Some(commands.len())) {
                return Err(Error::Cancelled);
            }
            entries.iter().try_for_each(|entry| self.allow(file_of(entry)?.1))?;
            let runner = VerifierRunner { repo: self.repo, argv, timeout: sweep.verify.timeout };
            let (result, output) = match runner.run_in(self.repo.git.worktree()?, &[]) {
                Trial::Passed { output } => (RunResult::Passed, output),
                Trial::Failed { output } => (RunResult::Failed, output),
                Trial::Void { cause } => (RunResult::Inconclusive, cause),
            };
            let scars: Vec<_> = entries.iter().map(|entry| entry.publish().name().to_owned()).collect();
            if let Some(reviewer) = sweep.reaffirm_as.as_ref().filter(|_| result == RunResult::Passed) {
                for (entry, name) in entries.iter().zip(&scars).filter(|(_, name)| drifted.contains(name)) {
                    self.reaffirm_by_proof(entry, name, reviewer, &mut swept)?;
                }
            }
            swept.runs.push(CommandRun { argv: argv.clone(), scars, result, output });
        }
        self.prove_drafts(sweep, &mut swept)?;
        Ok(swept)
    }

    fn reaffirm_by_proof(&self, entry: &Entry, name: &str, reviewer: &str, swept: &mut Swept) -> Result<()> {
        if !file_of(entry)?.1.claims_proof() {
            swept.not_reaffirmed.push(format!(
                "{name} is not reaffirmed: its test was never seen to fail; run `git scars verify {}`",
                entry.publish().handle()
            ));
            return Ok(());
        }
        match self.reaffirm(name, reviewer, "its test passes") {
            Ok(step) if step.proposed => swept.not_reaffirmed.push(step.to_string()),
            Ok(_) => swept.reaffirmed.push(name.to_owned()),
            Err(Error::Invalid { message, .. }) => swept.not_reaffirmed.push(message),
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
