//! A past commit as answers give it.

use std::cell::LazyCell;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::elsewhere::Elsewhere;
use super::fit::{Confidence, Fit};
use crate::analysis::code::diff;
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::PrecedentKind;
use crate::analysis::precedent::comment::AddedComment;
use crate::analysis::precedent::identity;
use crate::protocol::format::message;
use crate::protocol::oid::Oid;
use crate::protocol::record::Grade;
use crate::protocol::text;
use crate::protocol::trust::screen;
use crate::repository::index::schema::CommitSummary;
use crate::repository::memory::Memory;
use crate::{Result, Shown};

const LONGEST_SUBJECT: usize = 160;

/// A past fix or revert, or in some answers any other commit. It is no record, so it is a claim at most.
/// When it is [blocked](Grade::Blocked), its texts are empty.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Precedent {
    /// The fix or the revert.
    pub commit: Oid,
    /// Which of the two it is.
    pub kind: PrecedentKind,
    /// `claim`, or `blocked` if its message tries to take over a model.
    pub grade: Grade,
    /// Whether it was itself taken back. Only `why` and `show` give such a commit.
    pub is_reverted: bool,
    /// When it was committed.
    pub date: DateTime<Utc>,
    /// How much evidence there is that it matters, from 1 to 10.
    pub weight: u32,
    /// Who wrote it.
    pub author: Shown,
    /// Its subject line.
    pub subject: Shown,
    /// For a revert: the commit that it took back, if that is known.
    pub reverts: Option<Oid>,
    /// The subject of that commit, where its own does not quote it. It may be empty.
    pub took_back: Shown,
    /// Why, in its author's words, from its message. It is empty if that does not tell.
    pub reason: Shown,
    /// Where there is no reason: a comment that it wrote at the line in question. It may be empty.
    pub comment: Shown,
    /// A test that came with it, and is still there.
    pub test: Option<Shown>,
    /// The file in question.
    pub path: Shown,
    /// The first line there that it bears on, counted from 1.
    pub line: Option<usize>,
    /// The first tag that has it. Questions look that up, and gates and hooks do not.
    pub release: Option<Shown>,
    /// From `triage`, for a fix that this checkout lacks: where it is, and how to take it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elsewhere: Option<Elsewhere>,
    /// How well it fits, if it was found by words or is a suspect.
    #[serde(flatten)]
    pub fit: Option<Fit>,
}

impl Precedent {
    /// `None` if its commit cannot be read.
    pub(crate) fn of(memory: &Memory, past: &PastChange, path: &str, line: Option<usize>) -> Option<Self> {
        let whole = Self::in_full(memory, past, path)?;
        let precedent = Self { subject: whole.subject.clipped(LONGEST_SUBJECT), line, ..whole };
        let Some(position) = line.and_then(|line| line.checked_sub(1)) else { return Some(precedent) };
        let source = LazyCell::new(|| memory.text(path).unwrap_or_default());
        Some(precedent.with_comment(memory, past, |comment| comment.is_at(&diff::lines(&source), position)))
    }

    /// Without a reason, it gets the first comment that it wrote and that is in question, in place of any other.
    pub(crate) fn with_comment(
        self,
        memory: &Memory,
        past: &PastChange,
        is_in_question: impl Fn(&AddedComment) -> bool,
    ) -> Self {
        let is_wanted = self.reason.is_empty() && self.grade != Grade::Blocked;
        let comments = if is_wanted { memory.added_comments(past) } else { Vec::new() };
        let comment =
            comments.into_iter().find(is_in_question).and_then(|it| Shown::unless_hostile(&it.text));
        Self { comment: comment.unwrap_or_default(), ..self }
    }

    /// Its reason, or else its comment under that name, for where one text has to do.
    pub fn explanation(&self) -> Shown {
        if self.comment.is_empty() {
            return self.reason.clone();
        }
        Shown::passed(&format!("Its comment says: {}", self.comment))
    }

    /// With all of its subject, for where there is room.
    pub(crate) fn in_full(memory: &Memory, past: &PastChange, path: &str) -> Option<Self> {
        let CommitSummary { author, subject, reason, is_hostile } = memory.commit_summary(past)?;
        let mut tests = past.tests.iter().flat_map(|test| memory.follow(test, Some(past.site.number)));
        let test = tests.find(|test| memory.has_tests(test));
        let is_hostile = is_hostile
            || test.as_deref().is_some_and(screen::is_hostile)
            || memory.has_blocked_record(past.site.commit);
        let shown = |text: &str| Shown::graded(text, is_hostile);
        let reverted = memory.reverted_commit(past);
        let is_quoted = |other: &&str| identity::title(&subject).contains(&identity::title(other));
        let took_back = reverted.as_ref().map(|it| message::subject(&it.message)).filter(|it| !is_quoted(it));
        Some(Self {
            commit: past.site.commit,
            kind: past.kind(),
            grade: if is_hostile { Grade::Blocked } else { Grade::Claim },
            is_reverted: !memory.stands(past),
            date: DateTime::from_timestamp(past.site.time, 0).unwrap_or_default(),
            weight: past.announcement.map_or(1, |_| past.weight()),
            author: shown(&author),
            subject: shown(&subject),
            reverts: reverted.as_ref().map(|it| it.id),
            took_back: shown(took_back.unwrap_or_default()).clipped(LONGEST_SUBJECT),
            reason: shown(&reason),
            comment: Shown::default(),
            test: test.filter(|_| !is_hostile).map(|test| shown(&test)),
            path: Shown::screened(path),
            line: None,
            release: None,
            elsewhere: None,
            fit: None,
        })
    }

    /// Whether it was found by words, and they do not fit well.
    pub fn is_far_fetched(&self) -> bool {
        self.fit.as_ref().is_some_and(|fit| fit.confidence == Confidence::Low)
    }

    /// The same for a fix and for its copy on another branch, which are two commits and one story.
    pub(crate) fn story(&self, past: &PastChange) -> u64 {
        let lines: Vec<_> =
            past.files.iter().map(|it| (&it.footprint.added, &it.footprint.removed)).collect();
        let files: Vec<_> = past.files.iter().map(|it| &it.footprint.path).collect();
        text::hash(format!("{} {files:?} {lines:?}", self.subject.clipped(LONGEST_SUBJECT / 2)))
    }
}

/// Fills in the first release of each.
pub fn name_releases<'p>(
    memory: &Memory,
    precedents: impl IntoIterator<Item = &'p mut Precedent>,
) -> Result<()> {
    let mut precedents = precedents.into_iter().peekable();
    if precedents.peek().is_some() {
        let releases = memory.releases()?;
        for precedent in precedents {
            precedent.release =
                memory.first_release(&releases, precedent.commit).map(|it| Shown::screened(&it.tag));
        }
    }
    Ok(())
}
