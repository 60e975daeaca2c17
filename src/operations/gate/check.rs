//! `check` and `lint`: what is wrong with the scar files, and with the code they are anchored to.

use serde::Serialize;

use super::case::{self, Subject};
use super::rules::table::{self, Group};
use super::{Finding, Gates, Level, pass};
use crate::{Changes, Result, Sources};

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

impl Gates<'_> {
    fn audit(&self, subject: &Subject, groups: &[Group]) -> Result<Findings> {
        case::open(self.repo, subject, |case| {
            let judgement = pass::run(case, groups)?;
            let (checked, sources) =
                judgement.audited.map_or_else(|| case.sources().map(|it| (0, it)), Ok)?;
            Ok(Findings { sources, checked, findings: judgement.of_scars })
        })
    }

    /// Whether the scar files are valid and their anchors current. With `changes`, only the scars that
    /// they touch are checked, against the content after them.
    pub fn check(&self, changes: Option<&Changes>) -> Result<Findings> {
        self.audit(&Subject::change(changes.cloned()), table::CHECK)
    }

    /// Audits the scar files for schema, safety and noise. Drift is only a warning here.
    pub fn lint(&self) -> Result<Findings> {
        let mut report = self.audit(&Subject::default(), table::LINT)?;
        report.findings.iter_mut().filter(|it| it.is_stale()).for_each(|stale| stale.level = Level::Warning);
        Ok(report)
    }
}
