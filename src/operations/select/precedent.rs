//! Choosing the precedents that bear on a question, and putting them into words.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::filter::RecordFilter;
use super::focus::Target;
use super::words::{Hit, Question, recency};
use crate::analysis::code::file_lines::FileLines;
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::Announcement;
use crate::analysis::precedent::announcement::PrecedentKind;
use crate::protocol::fold::Site;
use crate::protocol::oid::Oid;
use crate::protocol::record::Grade;
use crate::protocol::text::{self};
use crate::protocol::trust::screen;
use crate::repository::index::schema::Announced;
use crate::repository::index::schema::CommitSummary;
use crate::repository::memory::Memory;
use crate::{Result, Shown};

/// A busy file has hundreds, and nobody reads more than a few.
pub const FEW: usize = 3;
/// So many commits are ranked in full for a question in words or about a folder, or ten for each that is wanted.
const SHORTLIST: usize = 150;
/// Where nobody asked, a file's fix needs this weight to be brought up.
const WORTH_TELLING: u32 = 5;
/// An answer in words ends where the score falls below this share of the best.
const FAR_BEHIND: f32 = 0.35;
/// A question about more files than this is about none in particular.
const MOST_FILES: usize = 20;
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
    /// When it was committed.
    pub date: DateTime<Utc>,
    /// How much evidence there is that it matters, from 1 to 10.
    pub weight: u32,
    /// Who wrote it.
    pub author: Shown,
    /// Its subject line.
    pub subject: Shown,
    /// Why, in its author's words: from its message, or else a comment that it added. It may be empty.
    pub reason: Shown,
    /// A test that came with it, and is still there.
    pub test: Option<Shown>,
    /// The file in question.
    pub path: Shown,
    /// The first line there that it bears on, counted from 1.
    pub line: Option<usize>,
}

impl Precedent {
    /// `None` if its commit cannot be read.
    pub(crate) fn of(memory: &Memory, past: &PastChange, path: &str, line: Option<usize>) -> Option<Self> {
        let whole = Self::in_full(memory, past, path)?;
        Some(Self { subject: whole.subject.clipped(LONGEST_SUBJECT), line, ..whole })
    }

    /// With all of its subject, for where there is room.
    pub(crate) fn in_full(memory: &Memory, past: &PastChange, path: &str) -> Option<Self> {
        let CommitSummary { author, subject, reason, is_hostile } = memory.commit_summary(past)?;
        let mut tests = past.tests.iter().flat_map(|test| memory.follow(test, Some(past.site.number)));
        let test = tests.find(|test| memory.exists(test));
        let is_hostile = is_hostile
            || test.as_deref().is_some_and(screen::is_hostile)
            || memory.has_blocked_record(past.site.commit);
        let shown = |text: &str| Shown::graded(text, is_hostile);
        Some(Self {
            commit: past.site.commit,
            kind: past.kind(),
            grade: if is_hostile { Grade::Blocked } else { Grade::Claim },
            date: DateTime::from_timestamp(past.site.time, 0).unwrap_or_default(),
            weight: past.announcement.map_or(1, |_| past.weight()),
            author: shown(&author),
            subject: shown(&subject),
            reason: shown(&reason),
            test: test.filter(|_| !is_hostile).map(|test| shown(&test)),
            path: Shown::screened(path),
            line: None,
        })
    }

    /// The same for a fix and for its copy on another branch, which are two commits and one story.
    pub(crate) fn story(&self, past: &PastChange) -> u64 {
        let lines: Vec<_> =
            past.files.iter().map(|it| (&it.footprint.added, &it.footprint.removed)).collect();
        let files: Vec<_> = past.files.iter().map(|it| &it.footprint.path).collect();
        text::hash(format!("{} {files:?} {lines:?}", self.subject.clipped(LONGEST_SUBJECT / 2)))
    }
}

/// Which precedents a question wants.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub most: usize,
    /// Whether nobody has asked, as in a hook. Then only what is weighty, or where rare words agree.
    pub is_unasked: bool,
    /// Whether one is left out for a record on its commit that applies to the same file.
    pub leaves_to_records: bool,
    /// Whether those count whose code has been rewritten or deleted since.
    pub all_history: bool,
    pub filter: Option<&'a RecordFilter>,
    pub grep: Option<&'a regex::Regex>,
}

impl Wanted<'_> {
    pub const FEW: Self = Self {
        most: FEW,
        is_unasked: false,
        leaves_to_records: true,
        all_history: false,
        filter: None,
        grep: None,
    };

    fn shortlist(&self) -> usize {
        let is_filtered = self.grep.is_some() || self.filter.is_some_and(|filter| !filter.is_empty());
        if is_filtered { usize::MAX } else { SHORTLIST.max(self.most.saturating_mul(10)) }
    }

    /// A search must not be a way to read a blocked message, one guess at a time.
    fn admits(&self, memory: &Memory, site: Site) -> bool {
        if self.shortlist() < usize::MAX {
            return true;
        }
        memory.objects.commit(site.commit).is_some_and(|commit| {
            let is_found = |grep: &regex::Regex| {
                grep.is_match(&Shown::passed(&commit.message))
                    && !screen::is_hostile(&commit.message)
                    && !memory.has_blocked_record(site.commit)
            };
            self.filter.is_none_or(|filter| filter.admits_commit(commit.time, &commit.author.to_string()))
                && self.grep.is_none_or(is_found)
        })
    }
}

/// The precedents for a question, the best first.
#[derive(Default)]
pub struct Selection {
    pub precedents: Vec<Precedent>,
    /// Whether the list was cut.
    pub has_more: bool,
    stories: HashSet<u64>,
    told: HashSet<Oid>,
}

impl Selection {
    fn offer(
        &mut self,
        memory: &Memory,
        wanted: &Wanted,
        past: &PastChange,
        file: &str,
        line: Option<usize>,
    ) {
        let commit = past.site.commit;
        if self.has_more || self.told.contains(&commit) {
            return;
        }
        if !memory.stands(past) {
            return log::debug!("{} is left out, as it was reverted", commit.short());
        }
        if wanted.leaves_to_records && memory.is_recorded(past, file) {
            return log::debug!("{} is left out, as a record speaks for it", commit.short());
        }
        let Some(precedent) = Precedent::of(memory, past, file, line) else { return };
        if !self.stories.insert(precedent.story(past)) {
            return log::debug!("{} is left out, as it or a copy of it is listed", commit.short());
        }
        self.has_more = self.precedents.len() == wanted.most;
        if self.has_more {
            log::debug!("the list ends at {}, before {}", wanted.most, commit.short());
        } else {
            log::debug!(
                "{} (weight {}) ranks {}",
                commit.short(),
                precedent.weight,
                self.precedents.len() + 1
            );
            self.precedents.push(precedent);
        }
    }

    /// Offers commits in their order, and reads no more of them than that takes.
    fn offer_commits(
        &mut self,
        memory: &Memory,
        wanted: &Wanted,
        commits: impl Iterator<Item = Announced>,
    ) -> Result<()> {
        for announced in commits.filter(|it| wanted.admits(memory, it.site)) {
            for past in memory.read_precedents(&[announced])? {
                let largest = past
                    .files
                    .iter()
                    .rev()
                    .max_by_key(|file| file.footprint.size())
                    .map(|file| &file.footprint.path);
                let names = memory.follow(largest.map_or("", String::as_str), Some(past.site.number));
                self.offer(memory, wanted, &past, names.first().map_or("", String::as_str), None);
            }
            if self.has_more {
                break;
            }
        }
        Ok(())
    }

    /// Those that wrote the lines which a target names, or edits.
    fn add_behind_lines(&mut self, memory: &Memory, target: &Target, wanted: &Wanted) -> Result<()> {
        let mut lines = target.lines_with_symbols(memory);
        lines.files.truncate(MOST_FILES);
        let files: Vec<_> = lines.files.iter().map(|file| file.path.as_str()).collect();
        let all = memory
            .some_precedents_in(&files, |commits| commits.retain(|it| wanted.admits(memory, it.site)))?;
        let authorship = lines.authorship(&all.iter().map(std::slice::from_ref).collect::<Vec<_>>());
        let mut found: Vec<_> = all.iter().zip(authorship).collect();
        found.sort_by_key(|(past, authorship)| (Reverse(authorship.lines), rank(past)));
        for (past, authorship) in found {
            log::debug!(
                "{} (weight {}) wrote {} of the lines",
                past.site.commit.short(),
                past.weight(),
                authorship.lines
            );
            if let Some((file, line)) = authorship.first {
                self.offer(memory, wanted, past, files[file], Some(line));
            }
        }
        Ok(())
    }

    /// The weightiest that still hold in the files, folders and globs which a target names.
    fn add_weightiest(&mut self, memory: &Memory, target: &Target, wanted: &Wanted) -> Result<()> {
        let mut files = Vec::new();
        for place in &target.places {
            let found = memory.present.files(place)?;
            files.extend(if found.is_empty() { vec![place.as_str().to_owned()] } else { found });
        }
        files.retain(|file| memory.roles.of(file).is_source);
        let mut all =
            memory.some_precedents_in(&files.iter().map(String::as_str).collect::<Vec<_>>(), |commits| {
                commits.retain(|it| wanted.admits(memory, it.site));
                if files.len() > 1 {
                    commits.sort_by_key(|it| {
                        Reverse((it.announcement.cites_advisory, it.site.time, it.site.commit))
                    });
                    commits.truncate(wanted.shortlist());
                }
            })?;
        for light in all.extract_if(.., |past| wanted.is_unasked && past.weight() < WORTH_TELLING) {
            log::debug!("{} weighs less than {WORTH_TELLING}, and nobody asked", light.site.commit.short());
        }
        all.sort_by_key(rank);
        let mut read = HashMap::new();
        for (past, old) in all.iter().flat_map(|past| past.files.iter().map(move |old| (past, old))) {
            let Some(file) = old.names.first().filter(|_| !self.has_more) else { continue };
            let lines = read
                .entry(file)
                .or_insert_with(|| FileLines::new(file, &memory.text(file).unwrap_or_default()));
            if lines.still_has(&old.footprint) {
                self.offer(memory, wanted, past, file, lines.first_line_of(&old.footprint));
            } else {
                log::debug!(
                    "{} is left out, as most of its lines in {file} are gone",
                    past.site.commit.short()
                );
            }
        }
        Ok(())
    }

    /// The rest of those that were ever in the places which a target names.
    fn add_overwritten(&mut self, memory: &Memory, target: &Target, wanted: &Wanted) -> Result<()> {
        if self.has_more || target.places.is_empty() {
            return Ok(());
        }
        for past in
            memory.precedents_ever_in(&target.places)?.iter().filter(|past| wanted.admits(memory, past.site))
        {
            for file in past.files.iter().flat_map(|file| &file.names) {
                self.offer(memory, wanted, past, file, None);
            }
        }
        Ok(())
    }

    /// Those whose messages have the words of a task or a failure. It counts if their code has others of them.
    fn add_by_words(&mut self, memory: &Memory, target: &Target, wanted: &Wanted) -> Result<()> {
        let question = Question::new(memory, &target.text)?;
        let mut hits = question.best(memory, wanted.shortlist(), true);
        let is_vague = |hit: &mut Hit| match wanted.is_unasked {
            true => !hit.is_strong,
            false => question.shared_words(hit.commit.site.number).is_empty(),
        };
        for hit in hits.extract_if(.., is_vague) {
            log::debug!("{} is left out, as it shares too few rare words", hit.commit.site.commit.short());
        }
        let newest = hits.iter().map(|hit| hit.commit.site.time).max().unwrap_or_default();
        let best: Vec<_> = hits.iter().take(SHORTLIST).filter_map(Hit::announced).collect();
        for (hit, code) in hits.iter_mut().zip(memory.code_terms(&best)?) {
            hit.score += question.score_in_code(hit.commit.site.number, &code);
        }
        for hit in &mut hits {
            let (commit, standing) = (hit.commit.site.commit, standing(hit, target, newest));
            log::debug!(
                "{} scores {:.2} for its words, times {standing:.2} for its age, kind and files",
                commit.short(),
                hit.score
            );
            hit.score *= standing;
        }
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        let least = hits.first().map_or(0.0, |best| best.score * FAR_BEHIND);
        log::debug!("a commit needs a score of {least:.2}");
        self.offer_commits(
            memory,
            wanted,
            hits.iter().filter(|hit| hit.score >= least).filter_map(Hit::announced),
        )
    }
}

/// Less is better.
fn rank(past: &PastChange) -> impl Ord + use<> {
    Reverse((past.weight(), past.site.time, past.site.commit))
}

/// What a commit's score in words is multiplied by: for being recent, plainly a fix, and in the places in question.
fn standing(hit: &Hit, target: &Target, newest: i64) -> f32 {
    const IF_RECENT: f32 = 1.2;
    const HALF_LIFE_IN_YEARS: f32 = 0.5;
    const IF_PLAIN: f32 = 0.5;
    /// Its paths make a wide fix a long text, which BM25 holds against it.
    const FOR_BREADTH: f32 = 0.1;
    const IF_IN_PLACE: f32 = 0.5;
    let is_plain =
        hit.commit.announcement.is_some_and(|said: Announcement| said.is_explicit || said.names_culprit);
    let is_in_place =
        hit.commit.paths.iter().any(|path| target.places.iter().any(|place| place.covers(path)));
    (1.0 + IF_RECENT * recency(hit.commit.site.time, newest, HALF_LIFE_IN_YEARS))
        * (1.0 + hit.commit.paths.len() as f32).powf(FOR_BREADTH)
        * (1.0 + IF_PLAIN * f32::from(is_plain))
        * (1.0 + IF_IN_PLACE * f32::from(is_in_place))
}

/// The few precedents that wrote the lines which a target names or edits, but for those that were `told` of already.
pub fn behind_lines(memory: &Memory, target: &Target, told: &[Oid]) -> Result<Selection> {
    let mut selection = Selection { told: told.iter().copied().collect(), ..Selection::default() };
    selection.add_behind_lines(memory, target, &Wanted::FEW)?;
    Ok(selection)
}

/// The precedents that bear on a target: by its lines, by its words, and else by its files.
pub fn about(memory: &Memory, target: &Target, wanted: &Wanted) -> Result<Selection> {
    let mut selection = Selection::default();
    if !memory.repo.uses_precedents() {
        return Ok(selection);
    }
    if target.everything {
        let mut all =
            if wanted.shortlist() == usize::MAX { memory.index.all_announced() } else { Vec::new() };
        all.retain(|it| memory.reachable.contains(it.site.number));
        all.sort_by_key(|it| Reverse((it.site.time, it.site.commit)));
        selection.offer_commits(memory, wanted, all.into_iter())?;
        return Ok(selection);
    }
    let (is_failure, has_lines) =
        (!target.error.is_empty(), !target.selected.is_empty() || !target.symbols.is_empty());
    if has_lines && !is_failure {
        selection.add_behind_lines(memory, target, wanted)?;
    }
    if !target.text.trim().is_empty() {
        // Any failure shares some words with some fix.
        selection.add_by_words(
            memory,
            target,
            &Wanted { is_unasked: wanted.is_unasked || is_failure, ..*wanted },
        )?;
    }
    if has_lines && is_failure && !wanted.is_unasked {
        selection.add_behind_lines(memory, target, wanted)?;
    } else if !has_lines && !is_failure {
        selection.add_weightiest(memory, target, wanted)?;
        if wanted.all_history {
            selection.add_overwritten(memory, target, wanted)?;
        }
    }
    Ok(selection)
}
