//! Whether a change undoes a recorded one: it removes most of what that added, and restores most
//! of what that removed.

use std::ops::Range;

use super::edit::{Edit, Edits};
use super::{Confidence, Hit, MatchKind, lesson};
use crate::Result;
use crate::analysis::code::footprint::{self, Line, Mark, has};
use crate::analysis::code::rewording::Fresh;
use crate::analysis::code::role;
use crate::analysis::twin::repair::Repair;
use crate::protocol::fold::Entry;
use crate::repository::memory::{Imprint, Memory};

/// Where the recorded change both added and removed lines, more than this share of each must match.
const MOST: f64 = 0.5;
/// Where it did only one of those, there is less to go by, so more has to match.
const NEARLY_ALL: f64 = 0.7;
/// This many added lines are a check of their own, however much the record added elsewhere.
const A_WHOLE_CHECK: usize = 3;

/// What the record is against, and why.
type Texts<'a> = (&'a str, &'a str);

/// Some distinctive lines of a recorded change, and how many of them the proposal turns round.
#[derive(Default)]
struct Turned {
    total: usize,
    found: usize,
}

impl Turned {
    fn count(&mut self, recorded: &[Line], proposed: &[Line]) {
        for line in recorded.iter().filter(|line| line.distinctive) {
            self.total += 1;
            self.found += usize::from(has(proposed, line));
        }
    }

    fn exceeds(&self, share: f64) -> bool {
        self.found as f64 > share * self.total as f64
    }
}

/// One recorded commit, held against a proposal.
struct Replay<'s, 'a> {
    /// What it did to the files that hold its fix.
    recorded: Vec<&'s Mark>,
    /// Those of them that the proposal edits, each with that edit.
    pairs: Vec<(&'s Mark, &'a Edit<'a>)>,
    edits: &'s Edits<'a>,
}

pub(super) fn find<'a>(memory: &Memory, entry: &'a Entry, edits: &Edits<'a>) -> Result<Option<Hit<'a>>> {
    let against = match entry.latest().subject.as_str() {
        "" => entry.block.advice().next().unwrap_or_default(),
        subject => subject,
    };
    let imprints = memory.traces(entry);
    let texts = (against, lesson(entry));
    for commit in imprints.chunk_by(|a, b| a.site == b.site) {
        let replay = Replay::new(&entry.id, commit, edits);
        let repairs = memory.repairs(&[commit[0].site.commit])?.concat();
        let hit = if replay.is_undone() {
            replay.by_lines(&repairs, texts)
        } else {
            replay.by_shape(&repairs, texts)
        };
        if hit.is_some() {
            return Ok(hit);
        }
    }
    Ok(None)
}

/// A fix is usually undone while its tests and docs stay, and they change while the fix stays. So
/// they only count for a commit that changed nothing else.
fn holding_the_fix(commit: &[Imprint]) -> Vec<&Imprint> {
    let distance = |imprint: &Imprint| match imprint.mark.path.as_str() {
        file if role::is_code(file) && !role::is_test(file) => 0,
        file if !role::is_derived(file) => 1,
        _ => 2,
    };
    let nearest = commit.iter().map(distance).min();
    commit.iter().filter(|imprint| Some(distance(imprint)) == nearest).collect()
}

/// The edit of the file itself or else, since code moves, of one that loses its lines.
fn edit_of<'a>(id: &str, imprint: &Imprint, edits: &Edits<'a>) -> Option<&'a Edit<'a>> {
    let loses_its_lines = |edit: &&Edit| {
        edit.mark.removed.iter().any(|line| line.distinctive && has(&imprint.mark.added, line))
    };
    let same_file = imprint.names.iter().find_map(|name| edits.of(name));
    same_file.or_else(|| edits.under(id).iter().copied().find(loses_its_lines))
}

/// The distinctive lines of a text that are in both lists, each with its number.
fn lines_in_both<'t>(
    file: &'t str,
    source: &'t str,
    one: &'t [Line],
    other: &'t [Line],
) -> impl Iterator<Item = (usize, &'t str)> {
    let is_in_both = |line: Line| line.distinctive && has(one, &line) && has(other, &line);
    (1..).zip(source.lines()).filter(move |(_, text)| footprint::line(file, text).is_some_and(is_in_both))
}

impl<'s, 'a> Replay<'s, 'a> {
    fn new(id: &str, commit: &'s [Imprint], edits: &'s Edits<'a>) -> Self {
        let own = holding_the_fix(commit);
        let pairs =
            own.iter().filter_map(|imprint| Some((&imprint.mark, edit_of(id, imprint, edits)?))).collect();
        Self { recorded: own.iter().map(|imprint| &imprint.mark).collect(), pairs, edits }
    }

    fn edits_every_file(&self) -> bool {
        self.pairs.len() == self.recorded.len()
    }

    fn is_undone(&self) -> bool {
        !self.pairs.is_empty() && (self.puts_the_files_back() || self.turns_the_lines_round())
    }

    /// This also undoes a change of order or of indentation.
    fn puts_the_files_back(&self) -> bool {
        let is_put_back = |(fix, edit): &(&Mark, &Edit)| {
            let (before, after) = fix.ends;
            before != after && edit.mark.ends == (after, before) && edit.change.path == edit.change.old_path
        };
        self.edits_every_file() && self.pairs.iter().all(is_put_back)
    }

    fn turns_the_lines_round(&self) -> bool {
        let (mut taken_out, mut restored) = (Turned::default(), Turned::default());
        for (fix, edit) in &self.pairs {
            taken_out.count(&fix.added, &edit.mark.removed);
            restored.count(&fix.removed, &edit.mark.added);
        }
        match (taken_out.total, restored.total) {
            (0, 0) => false,
            (0, erased) => restored.exceeds(NEARLY_ALL) && (erased > 1 || self.edits_every_file()),
            (written, 0) => {
                taken_out.exceeds(NEARLY_ALL) && self.is_the_heart(written) && !self.is_reworded()
            }
            (_, erased) => {
                restored.exceeds(MOST) && (taken_out.exceeds(MOST) || (erased > 1 && taken_out.found > 0))
            }
        }
    }

    /// Whether this many added lines are a real part of the recorded change.
    fn is_the_heart(&self, written: usize) -> bool {
        let in_all_files =
            self.recorded.iter().flat_map(|fix| &fix.added).filter(|line| line.distinctive).count();
        written * 2 >= in_all_files || written >= A_WHOLE_CHECK
    }

    /// Without old lines to restore, only the absence of the new ones tells a reversal from a rewrite.
    fn is_reworded(&self) -> bool {
        let mut lost = Vec::new();
        for (fix, Edit { change, mark, .. }) in &self.pairs {
            lost.extend(
                lines_in_both(&change.path, &change.old, &fix.added, &mark.removed).map(|(_, text)| text),
            );
        }
        Fresh::new(self.edits.all.iter().map(|edit| (edit.change, &edit.mark))).has_most_of(&lost)
    }

    /// The hit for a change that turns the recorded lines round.
    fn by_lines(&self, repairs: &[Repair], texts: Texts<'a>) -> Option<Hit<'a>> {
        let hit = self.evidence(texts)?;
        if !hit.removed || self.puts_the_files_back() {
            return Some(hit);
        }
        // Nothing old comes back.
        if self.edits.rework().keeps(repairs) {
            return None;
        }
        Some(hit.with(if self.is_replaced() { Confidence::Low } else { Confidence::Medium }))
    }

    /// Whether new code takes the place of the recorded lines, as when a function is rewritten.
    fn is_replaced(&self) -> bool {
        let (mut lost, mut gained) = (0, 0);
        for (fix, Edit { change, mark, .. }) in &self.pairs {
            let gone: Vec<_> = lines_in_both(&change.path, &change.old, &fix.added, &mark.removed).collect();
            let new: Vec<_> = lines_in_both(&change.path, &change.new, &mark.added, &mark.added).collect();
            let within = |lines: &[(usize, &str)], range: &Range<usize>| {
                lines.iter().filter(|(number, _)| range.contains(&(number - 1))).count()
            };
            lost += gone.len();
            let hunks = change.hunks().into_iter().filter(|hunk| within(&gone, &hunk.old) > 0);
            gained += hunks.map(|hunk| within(&new, &hunk.new)).sum::<usize>();
        }
        gained * 2 >= lost
    }

    /// The hit for a change that undoes the commit under other names, or in another layout or file.
    fn by_shape(&self, repairs: &[Repair], texts: Texts<'a>) -> Option<Hit<'a>> {
        let is_at_hand = |repair: &Repair| self.pairs.iter().any(|(fix, _)| fix.path == repair.path);
        if !repairs.iter().any(is_at_hand) {
            return None;
        }
        let relapse = self.edits.rework().undoes(repairs, is_at_hand)?;
        let edit = self.edits.all.iter().find(|edit| edit.change.path == relapse.change.path)?;
        let hit = match relapse.dropped_line {
            Some(line) => edit.removal(MatchKind::Reversal, line, texts),
            None => edit.hit(MatchKind::Reversal, relapse.line, texts),
        };
        Some(hit.with(Confidence::Medium))
    }

    /// A line that comes back, or else one that goes, or else the first that differs.
    fn evidence(&self, texts: Texts<'a>) -> Option<Hit<'a>> {
        for (fix, edit @ Edit { change, mark, .. }) in &self.pairs {
            if let Some((line, _)) =
                lines_in_both(&change.path, &change.new, &fix.removed, &mark.added).next()
            {
                return Some(edit.hit(MatchKind::Reversal, line, texts));
            }
        }
        for (fix, edit @ Edit { change, mark, .. }) in &self.pairs {
            if let Some((line, _)) =
                lines_in_both(&change.path, &change.old, &fix.added, &mark.removed).next()
            {
                return Some(edit.removal(MatchKind::Reversal, line, texts));
            }
        }
        let (_, edit) = self.pairs.first()?;
        let line = edit.change.hunks().first().map_or(1, |hunk| hunk.new.start + 1);
        Some(edit.hit(MatchKind::Reversal, line, texts))
    }
}
