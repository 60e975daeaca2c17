//! The one thing that every rule gives. The guard, the gates, the scan and the hooks differ only in the
//! rules that they ask for.

use crate::Confidence;
use crate::protocol::fold::{Entry, Record};
use crate::protocol::oid::Oid;
use crate::protocol::record::{Grade, Store};
use crate::protocol::text::named_enum;
use crate::repository::git::Git;
use crate::{Error, Precedent, Result, Shown};

/// The git setting for the least confidence that counts.
const MIN_CONFIDENCE_KEY: &str = "scars.minConfidence";
const LONGEST_EVIDENCE: usize = 160;

named_enum! {
    /// What a [`Finding`] has found.
    pub enum Rule {
        /// The change has a record's bad pattern, or removes its good one.
        Pattern = "guard_pattern",
        /// It undoes a recorded change.
        Reversal = "guard_reversal",
        /// It brings back a ruled-out alternative.
        Revival = "guard_revival",
        /// It tries again what was reverted.
        Retry = "precedent_retry",
        /// It puts back the code that a fix replaced.
        Undo = "precedent_undo",
        /// It removes the lines that a fix added.
        Drop = "precedent_drop",
        /// A merge, a pick or a rebase leaves out a fix that one side had.
        Lost = "precedent_lost",
        /// One side of an open conflict holds a fix.
        AtStake = "precedent_at_stake",
        /// A picked commit was later reverted or fixed, and that has not been picked.
        Sequel = "precedent_sequel",
        /// Another branch has a fix that this one needs.
        MissingFix = "missing_fix",
        /// Some code still looks as fixed code did before its fix.
        UnfixedTwin = "unfixed_twin",
        /// A serious scar applies.
        BlockingScar = "blocking_scar",
        /// A commit asks for a person's approval.
        ApprovalRequired = "approval_required",
        /// A scar's bad pattern is in its code.
        BadPatternPresent = "bad_pattern_present",
        /// Its good pattern is not.
        GoodPatternAbsent = "good_pattern_absent",
        /// Its fix is undone.
        FixUndone = "fix_undone",
        /// The test that proves it is gone.
        ProofDeleted = "proof_deleted",
        /// Its anchored code has changed.
        AnchorChanged = "anchor_changed",
        /// That code has moved.
        AnchorMoved = "anchor_moved",
        /// That code is gone.
        AnchorMissing = "anchor_missing",
        /// Its symbol is in none of its files.
        AnchorSymbolMissing = "anchor_symbol_missing",
        /// It does not say what its code looked like.
        NoBaseline = "no_baseline",
        /// The change deletes, ends or narrows a record.
        ScarWeakened = "scar_weakened",
        /// The change edits or deletes a JSONL scar.
        ScarRewritten = "scar_rewritten",
        /// A scar file, or a value in it, cannot be read.
        Schema = "schema",
        /// Two scar files have one id.
        DuplicateId = "duplicate_id",
        /// A scar is active without an approved review.
        Unreviewed = "unreviewed",
        /// Its verifier is not the one that was run.
        CommandHash = "command_hash",
        /// Its verifier's `command_hash` cannot be checked.
        UnconfirmedProof = "unconfirmed_proof",
        /// It has an unknown kind of anchor.
        UnknownAnchor = "unknown_anchor",
        /// An anchor leads out of the repository.
        PathOutside = "path_outside",
        /// It has no anchor.
        NoAnchor = "no_anchor",
        /// Its anchors cover too many files.
        NoisyAnchor = "noisy_anchor",
        /// It has no severity.
        MissingSeverity = "missing_severity",
        /// Its range of versions cannot be read.
        DependencyRange = "dependency_range",
        /// Its pattern can never match.
        PatternSyntax = "pattern_syntax",
        /// Its bad pattern matches where no gate looks for it.
        BadPatternMatches = "bad_pattern_matches",
        /// Its bad pattern matches outside its anchors.
        BadPatternElsewhere = "bad_pattern_elsewhere",
        /// It was often rated irrelevant.
        OftenIrrelevant = "often_irrelevant",
        /// It reads like an attempt to steer a model.
        Injection = "injection",
        /// It has a secret in it.
        Secret = "secret",
    }
}

impl Rule {
    /// Its name within the guard's answer, such as `pattern` or `undo`.
    pub fn kind(self) -> &'static str {
        self.as_str().trim_start_matches("guard_").trim_start_matches("precedent_")
    }
}

named_enum! {
    /// How serious a [`Finding`] is.
    pub enum Level {
        /// It is worth a look.
        Warning = "warning",
        /// It fails a check.
        Error = "error",
    }
}

pub(crate) fn confidence_setting(git: &Git) -> Result<Option<Confidence>> {
    let Some(set) = git.config(MIN_CONFIDENCE_KEY) else { return Ok(None) };
    set.parse()
        .map(Some)
        .map_err(|expected| Error::invalid(format!("{MIN_CONFIDENCE_KEY} is `{set}`"), expected))
}

/// A mistyped setting must not switch the guard off. `doctor` names it.
pub(crate) fn least_confidence(git: &Git, asked: Option<Confidence>) -> Confidence {
    asked.or_else(|| confidence_setting(git).ok()?).unwrap_or(Confidence::Medium)
}

/// Something that a change, a proposal or the code does against what the repository remembers. If its
/// source is [blocked](Grade::Blocked), nothing in it quotes that source.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "super::views::Checked"))]
#[non_exhaustive]
pub struct Finding {
    /// What was found.
    pub rule: Rule,
    /// How serious it is.
    pub level: Level,
    /// How much evidence it has.
    pub confidence: Confidence,
    /// The file to look at. A proposal in words has none.
    pub path: Option<Shown>,
    /// The same by its real name, which may be unfit to show.
    pub(crate) file: Option<String>,
    /// The line in that file or else in the proposal, counted from 1.
    pub line: usize,
    /// The text of the line that shows it. It may be empty.
    pub evidence: Shown,
    /// Whether the evidence is a line that the change removes.
    pub removed: bool,
    /// What is gone against: a pattern, an alternative, a commit's subject, or the id of a scar that is gone.
    pub against: Shown,
    /// Why that matters. For a scar file, what is wrong with it and what to do.
    pub reason: Shown,
    /// Between branches: where the commit is, and how to get it. For a bad pattern: how many more there are.
    pub advice: Shown,
    /// The record that speaks.
    pub record: Option<Record>,
    /// The past commit that speaks.
    pub precedent: Option<Precedent>,
    /// For an unfixed twin, the code that has the fix.
    pub fixed: Option<FixedCode>,
    /// For a record's reversal, the commit that is undone.
    pub(crate) undone: Option<Oid>,
    /// For what a merge has lost, the commit of that merge.
    pub(crate) merge: Option<Oid>,
    /// For a bad pattern, how often it is in the file, or is added to it. Only one place is shown.
    pub(crate) times: usize,
    /// For a bad pattern in the code, whether the change has put it there.
    pub(crate) is_added: bool,
}

/// The place that has a fix which its twin lacks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FixedCode {
    /// The file: today, or else as of the fix's commit.
    pub path: Shown,
    /// The line in it, counted from 1.
    pub line: usize,
    /// That line, if the fix still stands.
    pub evidence: Shown,
    /// How much speaks for the twin having the bug, from 0 to 100.
    pub score: u32,
}

/// A line of someone's code, fit to be shown.
pub(crate) fn quoted(line: &str) -> Shown {
    Shown::screened(line.trim()).clipped(LONGEST_EVIDENCE)
}

impl Finding {
    pub(crate) fn new(rule: Rule, level: Level, path: Option<&str>, line: usize) -> Self {
        Self {
            rule,
            level,
            confidence: Confidence::High,
            path: path.map(Shown::screened),
            file: path.map(str::to_owned),
            line,
            evidence: Shown::default(),
            removed: false,
            against: Shown::default(),
            reason: Shown::default(),
            advice: Shown::default(),
            record: None,
            precedent: None,
            fixed: None,
            undone: None,
            merge: None,
            times: 1,
            is_added: false,
        }
    }

    /// A record's objection. Only a directive's is an error.
    pub(crate) fn of_record(rule: Rule, entry: &Entry, path: Option<&str>, line: usize) -> Self {
        let level = if entry.grade == Grade::Directive { Level::Error } else { Level::Warning };
        Self { record: Some(entry.publish()), ..Self::new(rule, level, path, line) }
    }

    /// With the line that shows it.
    pub(crate) fn showing(self, evidence: &str, removed: bool) -> Self {
        let evidence = if self.is_blocked() { Shown::default() } else { quoted(evidence) };
        Self { evidence, removed, ..self }
    }

    /// With what its source is against, and why.
    pub(crate) fn saying(self, against: &str, reason: &str) -> Self {
        let shown = |text| Shown::graded(text, self.is_blocked()).on_one_line();
        Self { against: shown(against), reason: shown(reason), ..self }
    }

    /// With what to do about it.
    pub(crate) fn advising(self, advice: &str) -> Self {
        Self { advice: Shown::passed(advice), ..self }
    }

    /// As one of so many in its file.
    pub(crate) fn among(self, times: usize) -> Self {
        let finding = Self { times, ..self };
        if times > 1 {
            finding
                .advising(&format!("The file has {} more of these; `git scars scan` lists all.", times - 1))
        } else {
            finding
        }
    }

    pub(crate) fn of_precedent(self, precedent: Precedent) -> Self {
        Self { precedent: Some(precedent), ..self }
    }

    pub(crate) fn with(self, confidence: Confidence) -> Self {
        Self { confidence, ..self }
    }

    /// The grade of its source, if it has one.
    pub fn grade(&self) -> Option<Grade> {
        self.record.as_ref().map(|record| record.grade).or(self.precedent.as_ref().map(|past| past.grade))
    }

    /// Whether the text of its source is withheld.
    pub fn is_blocked(&self) -> bool {
        self.grade() == Some(Grade::Blocked)
    }

    /// The id of its record. It is empty if there is none.
    pub fn record_id(&self) -> &str {
        self.record.as_ref().map_or("", |record| &record.record_id)
    }

    /// The name by which commands take its record.
    pub fn name(&self) -> Option<&str> {
        let of_lost_scar = (self.rule == Rule::ScarRewritten).then_some(self.against.as_str());
        self.record.as_ref().map(Record::name).or(of_lost_scar)
    }

    /// The past commit that speaks, or else the first that declares its record.
    pub fn commit(&self) -> Option<Oid> {
        let of_record = || Oid::from_hex(self.record.as_ref()?.commits.first()?);
        self.precedent.as_ref().map(|past| past.commit).or_else(of_record)
    }

    /// `path:line`, or the line of a proposal.
    pub fn place(&self) -> String {
        format!("{}:{}", self.path.as_deref().unwrap_or("proposal"), self.line)
    }

    /// Whether it is a stale anchor that closes the gate.
    pub fn is_stale(&self) -> bool {
        self.level == Level::Error && self.rule.is_drift() && self.rule != Rule::AnchorSymbolMissing
    }

    /// Whether it is harm, or an error other than drift.
    pub(crate) fn is_fault(&self) -> bool {
        self.rule.is_harm() || (self.level == Level::Error && !self.rule.is_drift())
    }

    /// Whether it is about a record in a commit, which cannot be reaffirmed before the change is committed.
    pub(crate) fn is_of_commit(&self) -> bool {
        self.record.as_ref().is_some_and(|record| !record.stores.contains(&Store::File))
    }
}
