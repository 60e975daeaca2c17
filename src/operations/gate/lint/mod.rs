//! `check` and `lint`: what is wrong with the scar files, and with the code they are anchored to.

mod audit;
mod auditor;
mod harm;

use std::collections::BTreeMap;

use serde::Serialize;

use self::audit::{Purpose, audit};
use self::auditor::Auditor;
pub(crate) use self::harm::may_hold_proof;
use super::case::base::Weakened;
use crate::gate::{Finding, Gates, Level, Rule};
use crate::protocol::fold::Entry;
use crate::protocol::format::jsonl::{self, ScarLine};
use crate::protocol::format::scar;
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::repository::Repo;
use crate::repository::comparison::{Changes, Comparison};
use crate::repository::drift::Inspector;
use crate::repository::git::Side;
use crate::repository::memory::Viewpoint;
use crate::repository::sources::Sources;
use crate::{Result, Shown};

/// The answer of [`Gates::check`] and [`Gates::lint`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Findings {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// How many scars were checked.
    pub checked: usize,
    /// What is wrong with them.
    pub findings: Vec<Finding>,
}

/// What some findings amount to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// There is no error.
    Sound,
    /// A scar file is broken, or its bad pattern is in the code.
    Invalid,
    /// Anchored code has changed, and someone has to look at it.
    Stale,
}

impl Finding {
    /// Whether two findings are about one fault, whose line may have moved.
    fn is_same_fault(&self, other: &Self) -> bool {
        (self.rule, self.name(), &self.file, &self.reason)
            == (other.rule, other.name(), &other.file, &other.reason)
    }
}

impl Findings {
    /// Makes an error of all harm, and a warning of all other drift.
    pub fn fail_only_on_harm(&mut self) {
        for finding in &mut self.findings {
            if finding.rule.is_harm() {
                finding.level = Level::Error;
            } else if finding.rule.is_drift() {
                finding.level = Level::Warning;
            }
        }
    }

    /// What they amount to.
    pub fn verdict(&self) -> Verdict {
        let stale = self.findings.iter().any(Finding::is_stale);
        let is_fault = |finding: &Finding| {
            // A bad pattern or a lost symbol is what a stale anchor looks like, and no fault of the file.
            let is_symptom = stale && (finding.rule.is_harm() || finding.rule.is_drift());
            finding.level == Level::Error && !is_symptom
        };
        if self.findings.iter().any(is_fault) {
            Verdict::Invalid
        } else if stale {
            Verdict::Stale
        } else {
            Verdict::Sound
        }
    }
}

/// The finding about a record that a change weakens. A JSONL scar has a rule of its own.
fn weakened(Weakened { record, how, is_accepted }: &Weakened) -> Option<Finding> {
    if record.stores == [crate::Store::Jsonl] {
        return None;
    }
    let file = record.file.as_ref().map(|file| &file.path).or(record.paths.first());
    let (level, caveat) = match is_accepted {
        true => (Level::Warning, ""),
        false => (Level::Error, ", and its author is not trusted here; see `git scars trust`"),
    };
    Some(Finding {
        record: Some(record.clone()),
        reason: Shown::passed(&format!("this change {how}{caveat}")),
        ..Finding::new(Rule::ScarWeakened, level, Some(file.map_or(scar::DIRECTORY, Shown::as_str)), 1)
    })
}

/// The JSONL scars that a change edits or deletes.
fn rewritten_lines(comparison: &Comparison) -> Vec<Finding> {
    let path = path::join(jsonl::DIRECTORY, jsonl::SCARS);
    let Some(changed) = comparison.files.iter().find(|file| file.old_path == path) else { return Vec::new() };
    let before = lines_by_id(&comparison.before(changed).unwrap_or_default());
    let after = lines_by_id(&comparison.after.text(&path).unwrap_or_default());
    let message = "the scar on this line was edited or deleted; put it back, as the file is only appended to";
    let finding = |(id, line): (String, usize)| {
        Finding::new(Rule::ScarRewritten, Level::Error, Some(&path), line).saying(&id, message)
    };
    before.into_iter().filter(|(id, _)| !after.contains_key(id)).map(finding).collect()
}

/// The line number of each scar in a `scars.jsonl`, by its record id.
fn lines_by_id(text: &str) -> BTreeMap<String, usize> {
    jsonl::read::<ScarLine>(text).flatten().map(|(number, line)| (line.block().id(), number)).collect()
}

impl Repo {
    /// The findings in what a change leaves behind.
    fn audit_result(&self, comparison: &Comparison) -> Result<Findings> {
        let now = &comparison.after;
        let since = comparison.span.map(|span| span.fork).or(self.git.head()?);
        let purpose = Purpose::CheckTouched(&comparison.places(), since);
        let viewpoint = match (now.side, comparison.span) {
            (Side::Staged, _) => Viewpoint::Staged(now),
            (Side::Tree(_), Some(span)) => Viewpoint::Past(span.tip),
            _ => Viewpoint::Present,
        };
        let mut report = self.read_at(viewpoint, |memory| Ok(audit(&Inspector { memory, now }, purpose)))?;
        report.findings.extend(rewritten_lines(comparison));
        Ok(report)
    }

    /// The findings that a commit had in the places that a later change touches.
    fn audit_commit(&self, commit: Oid, touched: &[Pattern], since: Option<Oid>) -> Result<Findings> {
        let then = self.snapshot(Side::Tree(self.git.objects().require(commit)?.tree));
        self.read_at(Viewpoint::Past(commit), |memory| {
            Ok(audit(&Inspector { memory, now: &then }, Purpose::CheckTouched(touched, since)))
        })
    }

    /// The harm that has come to one record in the working tree.
    pub(crate) fn harm_to(&self, entry: &Entry) -> Result<Vec<Finding>> {
        self.read(|memory| {
            let inspector = Inspector { memory, now: &memory.present };
            let mut auditor = Auditor::new(&inspector, entry);
            auditor.harm();
            Ok(auditor.findings)
        })
    }

    /// The errors and the harm that the staged change brings about, and that none of the commit's parents had.
    pub(crate) fn faults_of_staged_change(&self) -> Result<Findings> {
        let comparison = self.compare(&Changes::Staged)?;
        let mut report = self.audit_result(&comparison)?;
        report.findings.retain(|finding| finding.level == Level::Error || finding.rule.is_harm());
        for parent in self.git.head()?.into_iter().chain(self.git.merge_heads()?) {
            if report.findings.is_empty() {
                break;
            }
            let earlier = self.audit_commit(parent, &comparison.places(), self.git.head()?)?.findings;
            report.findings.retain(|finding| !earlier.iter().any(|old| old.is_same_fault(finding)));
        }
        Ok(report)
    }
}

impl Gates<'_> {
    /// Whether the scar files are valid and their anchors current. With `changes`, only the scars that
    /// they touch are checked, against the content after them.
    pub fn check(&self, changes: Option<&Changes>) -> Result<Findings> {
        let Some(changes) = changes else {
            return self
                .repo
                .read(|memory| Ok(audit(&Inspector { memory, now: &memory.present }, Purpose::CheckAll)));
        };
        if let Some((repo, changes)) = self.repo.at_end_of(Some(changes))? {
            return repo.gates().check(Some(&changes));
        }
        let comparison = self.repo.compare(changes)?;
        let mut report = self.repo.audit_result(&comparison)?;
        report.findings.extend(self.repo.base_records(Some(changes))?.0.weakened.iter().filter_map(weakened));
        Ok(report)
    }

    /// Audits the scar files for schema, safety and noise. Drift is only a warning here.
    pub fn lint(&self) -> Result<Findings> {
        self.repo.read(|memory| Ok(audit(&Inspector { memory, now: &self.repo.present() }, Purpose::Lint)))
    }
}
