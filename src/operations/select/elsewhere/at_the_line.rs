//! The commits of other branches that change the very lines of a trace. A panic has too few words to find them by.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::{descends_from_head, version_here, without_copies};
use crate::Result;
use crate::analysis::code::before_or_after::Version;
use crate::analysis::code::file_lines::FileLines;
use crate::analysis::code::footprint::{Footprint, has};
use crate::analysis::past::PastChange;
use crate::analysis::precedent::subject;
use crate::operations::select::answers::{Answer, may_be_a_fix};
use crate::operations::select::fit::Confidence;
use crate::operations::select::focus::Target;
use crate::protocol::format::message;
use crate::repository::index::schema::{ANNOUNCED_AT, CHANGED_BY};
use crate::repository::memory::Memory;

/// Of the fixes at the line that failed, the later ones are seldom about this failure.
const MOST_AT_THE_LINE: usize = 2;
/// So many frames of a trace are looked at.
const INNER_FRAMES: usize = 3;
/// Of the changes to a file that announce no fix, the next so many are looked at, if they have no more lines than this.
const NEXT_CHANGES: usize = 10;
const SMALL_CHANGE: usize = 10;
/// A fix of more lines in the file is about none of them in particular.
const LONGEST_AT_THE_LINE: usize = 60;

/// The commits in a file on other branches that call themselves fixes, and the next few small changes there.
fn fixes_in(memory: &Memory, file: &str) -> Result<Vec<PastChange>> {
    let is_elsewhere = |number: &u32| memory.is_searched(*number) && !memory.reachable.contains(*number);
    let mut fixes = memory.index.cache.list(&ANNOUNCED_AT, file);
    fixes.retain(|it| !it.announcement.is_tentative && is_elsewhere(&it.site.number));
    let numbers = memory.index.cache.list(&CHANGED_BY, file).into_iter().filter(is_elsewhere);
    let mut others: Vec<_> = numbers.filter_map(|number| memory.index.commit(number)).collect();
    others.retain(|it| {
        it.announcement.is_none_or(|said| said.is_tentative) && descends_from_head(memory, it.site.commit)
    });
    others.sort_by_key(|it| (it.site.time, it.site.commit));
    let next = others.iter().take(NEXT_CHANGES).filter(|it| may_be_a_fix(memory, it));
    let read = next.filter_map(|it| Some(memory.with_footprints(&memory.objects.commit(it.site.commit)?)));
    Ok(memory
        .read_precedents(&fixes)?
        .into_iter()
        .chain(read.filter(|past| past.size() <= SMALL_CHANGE))
        .collect())
}

/// What a commit of another branch does at the line of a frame.
struct AtTheLine {
    is_innermost: bool,
    /// Whether it changes that very line, or only adds lines beside it, as a check does.
    replaces: bool,
    only_adds: bool,
    tells_of_crash: bool,
    shares_words: bool,
}

impl AtTheLine {
    fn confidence(&self) -> Option<Confidence> {
        let Self { is_innermost, replaces, only_adds, tells_of_crash, shares_words } = *self;
        let signs = [is_innermost, replaces || only_adds, tells_of_crash, shares_words];
        if is_innermost && replaces && tells_of_crash {
            return Some(Confidence::High);
        }
        let needed = if is_innermost { 2 } else { 3 };
        // A neighbour of the line has the line's words around it, whatever it is about.
        ((replaces || only_adds || tells_of_crash) && signs.iter().filter(|holds| **holds).count() >= needed)
            .then_some(Confidence::Medium)
    }
}

/// The fixes on other branches that change the line of one of the inner frames, or the lines just around it.
fn found(memory: &Memory, target: &Target, by_words: &[Answer]) -> Result<Vec<Answer>> {
    let of_words: HashSet<_> = by_words.iter().map(|it| it.commit).collect();
    let frames =
        target.frames.all.iter().filter(|it| it.frame.line.is_some() && memory.roles.of(&it.file).is_source);
    let (mut found, mut fixes) = (Vec::new(), HashMap::new());
    for (depth, own) in frames.take(INNER_FRAMES).enumerate() {
        if !fixes.contains_key(&own.file) {
            fixes.insert(&own.file, fixes_in(memory, &own.file)?);
        }
        let Some((number, false)) = own.line_here(memory).filter(|_| !fixes[&own.file].is_empty()) else {
            continue;
        };
        let file = FileLines::new(&own.file, &memory.text(&own.file).unwrap_or_default());
        let Some(line) = file.lines.get(number - 1).copied().flatten().filter(|line| line.distinctive) else {
            continue;
        };
        for past in &fixes[&own.file] {
            let (commit, mut changes) = (past.site.commit, past.files.iter().map(|it| &it.footprint));
            let is_there = |it: &&Footprint| {
                it.path == own.file
                    && it.size() <= LONGEST_AT_THE_LINE
                    && (has(&it.removed, &line) || has(&it.near, &line))
                    && it.is_at(&file.lines, number - 1)
            };
            let Some(change) = changes.find(is_there) else { continue };
            let tells_of_crash =
                subject::is_grave(message::subject(&memory.objects.require(commit)?.message));
            let (replaces, only_adds) = (has(&change.removed, &line), change.removed.is_empty());
            let at = AtTheLine {
                is_innermost: depth == 0,
                replaces,
                only_adds,
                tells_of_crash,
                shares_words: of_words.contains(&commit),
            };
            if let Some(confidence) =
                at.confidence().filter(|_| version_here(memory, past) == Some(Version::Before))
            {
                let answer = Answer::at_a_line(commit, &format!("{}:{number}", own.file), confidence);
                found.push(((Reverse(confidence), past.site.time, commit), answer));
            }
        }
    }
    found.sort_by_key(|(order, _)| *order);
    let mut answers = without_copies(memory, found.into_iter().map(|(_, answer)| answer).collect())?;
    answers.truncate(MOST_AT_THE_LINE);
    Ok(answers)
}

/// Both kinds of answers in one order. Those at the line come first, unless they are not sure, and the first by
/// words is sure or is lacked too.
fn merged(memory: &Memory, mut by_words: Vec<Answer>, at_the_line: Vec<Answer>) -> Vec<Answer> {
    let stays_first = |first: &Answer| match first.fit_ahead_of(by_words.get(1)).confidence {
        Confidence::High => true,
        Confidence::Medium => !memory.is_reachable(first.commit),
        Confidence::Low => false,
    };
    let is_sure = at_the_line.iter().any(|it| it.fit.confidence == Confidence::High);
    let start = usize::from(!is_sure && by_words.first().is_some_and(stays_first));
    by_words.splice(start..start, at_the_line);
    by_words
}

/// The answers to a failure on all branches, given those by its words.
pub fn answers(memory: &Memory, target: &Target, by_words: Vec<Answer>) -> Result<Vec<Answer>> {
    let at_the_line = found(memory, target, &by_words)?;
    Ok(merged(memory, without_copies(memory, by_words)?, at_the_line))
}
