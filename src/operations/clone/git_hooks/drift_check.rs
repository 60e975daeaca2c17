//! `pre-commit`: what a commit does to the scar files, and to the code that they are anchored to.

use std::collections::BTreeSet;
use std::time::Instant;

use super::HookOutcome;
use crate::Result;
use crate::gate::{Finding, Level};
use crate::operations::gate::case::Subject;
use crate::operations::gate::pass;
use crate::operations::gate::rules::table;
use crate::protocol::format::{jsonl, scar};
use crate::protocol::path;
use crate::protocol::text::named_enum;
use crate::repository::Repo;
use crate::repository::drift::Inspector;
use crate::repository::git::Git;
use crate::repository::waits::REMOTE_WAIT;

/// The git setting for what drift does at a commit.
pub const DRIFT_KEY: &str = "scars.drift";

named_enum! {
    pub enum DriftMode {
        /// Only harm refuses a commit.
        Advise = "advise",
        /// Any change to anchored code does, until it is reaffirmed.
        Strict = "strict",
    }
}

/// Names the records whose drift will wait for review.
fn advice_on_drift(repo: &Repo, drifted: &[Finding]) -> Result<Option<String>> {
    if drifted.is_empty() {
        return Ok(None);
    }
    let names = repo.read(|memory| {
        let inspector = Inspector { memory, now: &memory.present };
        let waits = |found: &&Finding| {
            memory.entry(found.record_id()).is_some_and(|entry| !inspector.drift_to_review(&entry).is_empty())
        };
        Ok(drifted.iter().filter(waits).filter_map(Finding::name).collect::<BTreeSet<_>>())
    })?;
    let list = crate::protocol::text::some_of(names.iter());
    Ok((!names.is_empty())
        .then(|| format!("this changes the code of {list}; `git scars review` when you have a moment")))
}

fn has_scar_files(repo: &Repo) -> bool {
    let has_files =
        |folder: &str| repo.git.top().join(folder).read_dir().is_ok_and(|mut files| files.next().is_some());
    let may_be_left_out = repo.git.is_sparse() && repo.is_real_name(path::parent(scar::DIRECTORY));
    has_files(scar::DIRECTORY) || has_files(jsonl::DIRECTORY) || may_be_left_out
}

fn drift_mode(git: &Git, outcome: &mut HookOutcome) -> DriftMode {
    match git.config(DRIFT_KEY).map(|mode| mode.parse()) {
        Some(Ok(mode)) => mode,
        Some(Err(expected)) => {
            outcome.say(format!("{DRIFT_KEY}: {expected}; drift is only advice"));
            DriftMode::Advise
        }
        None => DriftMode::Advise,
    }
}

/// Refuses a commit that breaks a scar file or does harm. A strict clone refuses any drift too.
pub(super) fn check_staged_scars(repo: &Repo, outcome: &mut HookOutcome) -> Result<()> {
    if !has_scar_files(repo) {
        return Ok(());
    }
    let deadline = Instant::now() + REMOTE_WAIT.read(&repo.git);
    let Some(judgement) =
        repo.by(deadline, |repo| pass::judge(repo, &Subject::commit(), table::PRE_COMMIT))?
    else {
        outcome.give_up("the scar files were not checked; `git scars check` does that");
        return Ok(());
    };
    let unreadable = judgement.audited.iter().flat_map(|(_, sources)| &sources.unreadable);
    outcome.remarks.extend(unreadable.map(ToString::to_string));
    let mut findings = judgement.of_scars;
    findings.retain(|finding| finding.level == Level::Error || finding.rule.is_harm());
    // Harm to a commit's record is left to the guard in `commit-msg`, which sees the message.
    findings.retain(|finding| !(finding.is_of_commit() && finding.rule.is_harm()));
    let drifted: Vec<_> = match drift_mode(&repo.git, outcome) {
        DriftMode::Advise => findings.extract_if(.., |finding| finding.rule.is_drift()).collect(),
        DriftMode::Strict => Vec::new(),
    };
    outcome.findings =
        findings.into_iter().map(|finding| Finding { level: Level::Error, ..finding }).collect();

    let refusing: Vec<_> = outcome.findings.iter().filter(|finding| !finding.is_of_commit()).collect();
    outcome.refused = !refusing.is_empty();
    let remark = if refusing.is_empty() {
        advice_on_drift(repo, &drifted)?
    } else if repo.agent.is_some() {
        Some("nothing was committed; mend that, or tell the user why it should stay".to_owned())
    } else if let Some(id) = refusing
        .iter()
        .filter(|finding| finding.rule.is_harm())
        .find_map(|finding| Some(finding.record.as_ref()?.handle()))
    {
        Some(format!(
            "nothing was committed; if this is meant, `git scars edit {id}` or `git scars retire {id}` and stage that, or pass --no-verify"
        ))
    } else if refusing.iter().all(|finding| finding.rule.is_drift()) {
        Some(format!(
            "nothing was committed; run `git scars reaffirm --staged`, or `git config {DRIFT_KEY} advise` to be stopped only for harm"
        ))
    } else {
        Some("nothing was committed; stage the scar file once it is mended, or pass --no-verify".to_owned())
    };
    outcome.remarks.extend(remark);
    Ok(())
}
