//! Choosing the precedents that bear on a question.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::answers::{self, Among, Answer};
use super::elsewhere;
use super::filter::RecordFilter;
use super::fit::{Confidence, Fit};
use super::focus::Target;
use super::precedent::{self, Precedent};
use super::words::Question;
use crate::analysis::code::file_lines::FileLines;
use crate::analysis::past::PastChange;
use crate::protocol::fold::Site;
use crate::protocol::oid::Oid;
use crate::protocol::record::Grade;
use crate::protocol::trust::screen;
use crate::repository::index::cues::Cue;
use crate::repository::index::schema::Announced;
use crate::repository::memory::Memory;
use crate::{Result, Shown};

/// A busy file has hundreds, and nobody reads more than a few.
pub const FEW: usize = 3;
/// So many commits are ranked in full for a question in words or about a folder, or ten for each that is wanted.
const SHORTLIST: usize = 150;
/// Where nobody asked, a file's fix needs this weight to be brought up.
const WORTH_TELLING: u32 = 5;
/// Where nobody asked, words bring up only the answer that leads, and one that rivals it.
const MOST_UNASKED: usize = 2;
const MOST_BEHIND_FRAMES: usize = 2;
/// A question about more files than this is about none in particular.
const MOST_FILES: usize = 20;

/// Which precedents a question wants.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub most: usize,
    /// Whether nobody has asked, as in a hook. Then only what is weighty, or a confident answer.
    pub is_unasked: bool,
    /// The commits that the answer has already, as an objection or through a record.
    pub told: &'a [Oid],
    /// Whether those count whose code has been rewritten or deleted since.
    pub all_history: bool,
    /// Which commits words find.
    pub among: Among,
    pub filter: Option<&'a RecordFilter>,
    pub grep: Option<&'a regex::Regex>,
}

impl Wanted<'_> {
    pub const FEW: Self = Self {
        most: FEW,
        is_unasked: false,
        told: &[],
        all_history: false,
        among: Among::Precedents,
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
    /// The words of the question that no commit or record has.
    pub unknown_words: Vec<Shown>,
    stories: HashSet<u64>,
}

impl Selection {
    /// A past change as it would be listed, or `None` if it is not to be.
    fn admit(
        &mut self,
        memory: &Memory,
        wanted: &Wanted,
        past: &PastChange,
        (file, line): (&str, Option<usize>),
    ) -> Option<Precedent> {
        let commit = past.site.commit;
        if wanted.told.contains(&commit) {
            log::debug!("{} is left out, as a record or an objection speaks for it", commit.short());
            return None;
        }
        let precedent = Precedent::of(memory, past, file, line)?;
        let is_new = self.stories.insert(precedent.story(past));
        if !is_new {
            log::debug!("{} is left out, as it or a copy of it is listed", commit.short());
        }
        is_new.then_some(precedent)
    }

    fn list(&mut self, wanted: &Wanted, precedent: Precedent) {
        let commit = precedent.commit.short();
        self.has_more = self.precedents.len() == wanted.most;
        if self.has_more {
            log::debug!("the list ends at {}, before {commit}", wanted.most);
        } else {
            log::debug!("{commit} (weight {}) ranks {}", precedent.weight, self.precedents.len() + 1);
            self.precedents.push(precedent);
        }
    }

    fn offer(
        &mut self,
        memory: &Memory,
        wanted: &Wanted,
        past: &PastChange,
        file: &str,
        line: Option<usize>,
    ) {
        if !self.has_more
            && stands(memory, past)
            && let Some(precedent) = self.admit(memory, wanted, past, (file, line))
        {
            self.list(wanted, precedent);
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
                self.offer(memory, wanted, &past, &main_file(memory, &past), None);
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

    /// The first few of those for the functions of a trace. To have been there is weak evidence.
    fn add_behind_frames(&mut self, memory: &Memory, target: &Target, wanted: &Wanted) -> Result<()> {
        let (before, had_more) = (self.precedents.len(), self.has_more);
        self.add_behind_lines(
            memory,
            target,
            &Wanted { most: wanted.most.min(before + MOST_BEHIND_FRAMES), ..*wanted },
        )?;
        self.has_more = had_more;
        for precedent in &mut self.precedents[before..] {
            let place = format!("{}:{}", precedent.path, precedent.line.unwrap_or(1));
            precedent.fit = Some(Fit { confidence: Confidence::Low, matched: vec![Shown::screened(&place)] });
        }
        Ok(())
    }

    /// The weightiest that still hold in the files, folders and globs which a target names.
    fn add_weightiest(&mut self, memory: &Memory, target: &Target, wanted: &Wanted) -> Result<()> {
        let mut files = Vec::new();
        for place in &target.places {
            let found = memory.present.files(place)?;
            files.extend(if found.is_empty() { memory.follow(place.as_str(), None) } else { found });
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

    /// An answer as it would be listed, or `None` if it is not to be.
    fn admit_answer(
        &mut self,
        memory: &Memory,
        wanted: &Wanted,
        answer: &Answer,
    ) -> Result<Option<Precedent>> {
        let past = memory.past_change(answer.commit)?;
        let is_wanted = (wanted.among != Among::Precedents || past.announcement.is_some())
            && wanted.admits(memory, past.site)
            && ((wanted.among == Among::AllCommits && answer.is_full) || stands(memory, &past));
        if !is_wanted {
            return Ok(None);
        }
        let is_here = memory.is_reachable(answer.commit) || wanted.among == Among::AllCommits;
        let elsewhere = if is_here { None } else { elsewhere::find(memory, &past)? };
        if !is_here && elsewhere.is_none() {
            return Ok(None);
        }
        let precedent = self.admit(memory, wanted, &past, (&main_file(memory, &past), None));
        Ok(precedent.map(|precedent| Precedent { elsewhere, ..precedent }))
    }

    /// Lists answers in their order, and reads no more of them than that takes.
    fn offer_answers(&mut self, memory: &Memory, wanted: &Wanted, answers: &[Answer]) -> Result<()> {
        if self.has_more {
            return Ok(());
        }
        // The first answer is judged by the second, even where only one is wanted.
        let room = (wanted.most - self.precedents.len()).max(1).saturating_add(1);
        let mut admitted: Vec<(&Answer, Precedent)> = Vec::new();
        for answer in answers {
            admitted.extend(self.admit_answer(memory, wanted, answer)?.map(|precedent| (answer, precedent)));
            if admitted.len() == room {
                break;
            }
        }
        let Some(first) = admitted.first().map(|(answer, _)| *answer) else { return Ok(()) };
        let second = admitted.get(1).map(|(answer, _)| *answer);
        for (position, (answer, precedent)) in admitted.into_iter().enumerate() {
            let leads = position < MOST_UNASKED && first.is_rivalled_by(answer);
            if wanted.is_unasked && !(answer.is_worth_telling && leads) {
                log::debug!(
                    "{} is left out, as nobody asked, and it is no leading answer",
                    answer.commit.short()
                );
                continue;
            }
            let fit = if position == 0 { answer.fit_ahead_of(second) } else { answer.fit.clone() };
            // Which words a blocked message has would give away some of its text.
            let matched = if precedent.grade == Grade::Blocked { Vec::new() } else { fit.matched };
            self.list(wanted, Precedent { fit: Some(Fit { matched, ..fit }), ..precedent });
        }
        Ok(())
    }

    /// The commits that have the words of a task or a failure: the confident answers, and the others.
    fn search(
        &mut self,
        memory: &Memory,
        target: &Target,
        wanted: &Wanted,
    ) -> Result<(Vec<Answer>, Vec<Answer>)> {
        if target.question.text().is_empty() && target.frames.all.is_empty() {
            return Ok(Default::default());
        }
        let question = Question::new(memory, &target.question)?;
        if !wanted.is_unasked {
            // Trying one of them notes what the answer had to do without.
            memory.read_precedents(&question.lacking[..question.lacking.len().min(1)])?;
        }
        let mut all = answers::ranked(memory, &question, target, wanted.shortlist(), wanted.among)?;
        if wanted.among == Among::PossibleFixes {
            all = elsewhere::answers(memory, target, all)?;
        }
        let is_found_whole = all
            .first()
            .is_some_and(|it| it.fit.matched.iter().any(|word| word.as_str() == question.wording.text()));
        // A log has many, and they tell nobody how to ask better.
        if target.error.is_empty() && !is_found_whole {
            let unknown = question.unknown_words(|term| !memory.cued(&[Cue::Word(term)]).is_empty());
            self.unknown_words = unknown.into_iter().map(Shown::screened).collect();
        }
        Ok(all.into_iter().partition(|answer| answer.fit.confidence > Confidence::Low))
    }
}

fn stands(memory: &Memory, past: &PastChange) -> bool {
    let stands = memory.stands(past);
    if !stands {
        log::debug!("{} is left out, as it was reverted", past.site.commit.short());
    }
    stands
}

/// Today's name of the file that a commit changed most, or else of its first source.
fn main_file(memory: &Memory, past: &PastChange) -> String {
    let largest = past.files.iter().rev().max_by_key(|file| file.footprint.size());
    let first_source = || {
        let paths = memory.index.commit(memory.index.number(past.site.commit)?)?.paths;
        paths.into_iter().min_by_key(|path| !memory.roles.of(path).is_source)
    };
    let then = largest.map(|file| file.footprint.path.clone()).or_else(first_source);
    then.and_then(|path| memory.names_here(&path, past.site.number).into_iter().next()).unwrap_or_default()
}

/// Less is better.
fn rank(past: &PastChange) -> impl Ord + use<> {
    Reverse((past.weight(), past.site.time, past.site.commit))
}

/// The few precedents that wrote the lines which a target names or edits, but for those that were `told` of already.
pub fn behind_lines(memory: &Memory, target: &Target, told: &[Oid]) -> Result<Selection> {
    let mut selection = Selection::default();
    selection.add_behind_lines(memory, target, &Wanted { told, ..Wanted::FEW })?;
    Ok(selection)
}

/// Whatever passes the filters, the newest first.
fn of_whole_history(memory: &Memory, wanted: &Wanted) -> Result<Selection> {
    let mut all = if wanted.shortlist() == usize::MAX { memory.index.all_announced() } else { Vec::new() };
    all.retain(|it| memory.reachable.contains(it.site.number));
    all.sort_by_key(|it| Reverse((it.site.time, it.site.commit)));
    let mut selection = Selection::default();
    selection.offer_commits(memory, wanted, all.into_iter())?;
    Ok(selection)
}

/// By a target's lines, by its words, and else by its files. Words that do not fit well come last.
fn of_target(memory: &Memory, target: &Target, wanted: &Wanted) -> Result<Selection> {
    let mut selection = Selection::default();
    let (is_failure, has_lines) =
        (!target.error.is_empty(), !target.selected.is_empty() || !target.symbols.is_empty());
    if has_lines && !is_failure {
        selection.add_behind_lines(memory, target, wanted)?;
    }
    let (confident, nearest) = selection.search(memory, target, wanted)?;
    selection.offer_answers(memory, wanted, &confident)?;
    if has_lines && is_failure && !wanted.is_unasked {
        selection.add_behind_frames(memory, target, wanted)?;
    } else if !has_lines && !is_failure {
        selection.add_weightiest(memory, target, wanted)?;
        if wanted.all_history {
            selection.add_overwritten(memory, target, wanted)?;
        }
    }
    if !wanted.is_unasked && !selection.has_more {
        selection.offer_answers(memory, wanted, &nearest)?;
        // More of what does not fit is worth no hint.
        selection.has_more = false;
    }
    Ok(selection)
}

/// The precedents that bear on a target.
pub fn about(memory: &Memory, target: &Target, wanted: &Wanted) -> Result<Selection> {
    let mut selection = match target.everything {
        _ if !memory.repo.uses_precedents() => Selection::default(),
        true => of_whole_history(memory, wanted)?,
        false => of_target(memory, target, wanted)?,
    };
    if !wanted.is_unasked {
        precedent::name_releases(memory, &mut selection.precedents)?;
    }
    Ok(selection)
}
