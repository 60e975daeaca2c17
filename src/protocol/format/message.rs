//! The tolerant reader: every record in a commit message, also where git does not look.

use std::collections::HashSet;
use std::ops::Range;

use super::trailers::{self, is_blank, is_space};
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Block, Key, Trailer, is_record_key, split_trailer};
use crate::protocol::trust::Writer;

/// The line with which `git merge --squash` starts its message.
const SQUASH_HEADING: &str = "Squashed commit of the following:";

/// A record as it was found in a text.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// Its trailers as written, with those of other tools between them.
    pub trailers: Vec<Trailer>,
    /// Whether git would miss some of it.
    pub recovered: bool,
    /// The lines that it lies within, counted from 0.
    pub lines: Range<usize>,
    /// The id of the record before it, when no blank line came between them.
    pub extra_id: Option<Trailer>,
    pub(super) wrapped: bool,
    pub(super) indent: usize,
    /// Whether prose comes before or after it in its paragraph.
    pub(super) prose_before: bool,
    pub(super) prose_after: bool,
}

/// All that a message or a note holds.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub records: Vec<Found>,
    /// Why a record was left out: it is past a limit.
    pub left_out: Vec<String>,
    /// The keys of advice that stands alone amid prose, and is taken for prose.
    pub passed_over: Vec<Key>,
}

impl Reading {
    pub(super) fn within_limits(mut records: Vec<Found>) -> Self {
        let (mut left_out, mut total) = (Vec::new(), 0);
        records.retain(|found| {
            let large = found.trailers.iter().find(|t| t.value.len() > limits::VALUE.bytes);
            let cause = match large {
                Some(trailer) => format!("`{}` {}", trailer.key, limits::VALUE.excess()),
                None if total + found.trailers.len() > limits::TRAILERS => {
                    format!("it is past the limit of {} trailers for a message", limits::TRAILERS)
                }
                None => {
                    total += found.trailers.len();
                    return true;
                }
            };
            left_out.push(format!("record {} is left out: {cause}", found.block().id()));
            false
        });
        Self { records, left_out, passed_over: Vec::new() }
    }

    pub fn blocks(&self) -> Vec<Block> {
        self.records.iter().map(Found::block).collect()
    }
}

fn key_of(trailer: &Trailer) -> Option<Key> {
    trailer.known().or_else(|| Key::from_lore(&trailer.key))
}

impl Found {
    pub fn block(&self) -> Block {
        Block::new(&self.trailers)
    }

    fn keys(&self) -> HashSet<Key> {
        self.trailers.iter().filter_map(key_of).collect()
    }

    /// A sentence can start with `Record-Id:` too, so the value has to be one word.
    fn has_id(&self) -> bool {
        self.trailers.iter().any(|t| key_of(t) == Some(Key::RecordId) && !t.value.contains(' '))
    }

    /// Whether a run with one key is a paragraph of advice in our own words. Agents write one above the
    /// trailers that credit them. A rejection with its reason is never prose, wherever it stands.
    fn is_plain_advice(&self, is_above_trailers: bool) -> bool {
        let is_advice = |trailer: &Trailer| match trailer.known() {
            Some(Key::RuledOut) => is_above_trailers || trailer.value.contains(" | "),
            Some(Key::Warn | Key::Limit) => is_above_trailers,
            _ => false,
        };
        !self.prose_before && !self.prose_after && self.trailers.iter().any(is_advice)
    }

    /// Whether it ends its paragraph with advice in our own words, as trailers right under the subject do.
    fn is_closing_advice(&self) -> bool {
        let advises = self.trailers.iter().any(|trailer| trailer.known().is_some_and(Key::is_advice));
        advises && !self.prose_after && !self.wrapped
    }

    /// Several ids in one run mean several records that lost the blank line between them.
    pub(super) fn split_by_id(self) -> Vec<Self> {
        let is_id = |trailer: &Trailer| key_of(trailer) == Some(Key::RecordId);
        let ids: HashSet<_> = self.trailers.iter().filter(|t| is_id(t)).map(|t| &t.value).collect();
        if ids.len() < 2 {
            return vec![self];
        }
        let id_leads = self.trailers.iter().find(|t| key_of(t).is_some()).is_some_and(is_id);
        let last_id = self.trailers.iter().rposition(is_id).unwrap_or(0);
        let (mut parts, mut keys) = (vec![Vec::new()], HashSet::new());
        for (n, trailer) in self.trailers.iter().enumerate() {
            if let Some(key) = key_of(trailer) {
                let opens = key < Key::RecordId || (!key.repeats() && keys.contains(&key));
                if keys.contains(&Key::RecordId) && n <= last_id && (is_id(trailer) || (opens && !id_leads)) {
                    parts.push(Vec::new());
                    keys.clear();
                }
                keys.insert(key);
            }
            parts.last_mut().expect("starts with one part").push(trailer.clone());
        }
        let mut previous_id = None;
        let record = |trailers: Vec<Trailer>| {
            let extra_id = std::mem::replace(&mut previous_id, trailers.iter().find(|t| is_id(t)).cloned());
            Self { trailers, extra_id, lines: self.lines.clone(), ..self }
        };
        parts.into_iter().map(record).collect()
    }
}

/// Reads a commit message.
pub fn read(message: &str) -> Reading {
    let keyed = |line: &str| split_trailer(line.trim_start()).is_some_and(|(key, _)| is_record_key(key));
    if !message.lines().any(keyed) {
        return Reading::default();
    }
    let lines = trailers::lines(message);
    let exact = trailers::locate(&lines);
    let squash = lines.iter().position(|line| line.trim() == SQUASH_HEADING);
    let mut runs: Vec<(Found, HashSet<Key>)> = Vec::new();
    let (paragraphs, mut previous_end) = (paragraphs(&lines, exact.as_ref()), None);
    let title_end = paragraphs.first().map_or(0, |title| title.end);
    for (n, paragraph) in paragraphs.into_iter().enumerate() {
        let mut pieces = scan(&lines, paragraph.clone());
        if let Some(block) = exact.clone().filter(|block| block.start == paragraph.start) {
            prefer_exact(&mut pieces, trailers::unfold(&lines[block.clone()]), block);
        }
        for piece in pieces {
            let keys = piece.keys();
            // Without an id, a subject line, an indented example or a wrapped sentence is prose.
            let quoted = piece.indent > 0 && squash.is_none_or(|line| line > paragraph.start);
            let is_in_title = n == 0 && (keyed(lines[paragraph.start]) || !piece.is_closing_advice());
            let prose = is_in_title || quoted || (piece.wrapped && piece.prose_before);
            if piece.recovered && prose && !piece.has_id() {
                continue;
            }
            let adjacent =
                previous_end.is_some_and(|end| lines[end..piece.lines.start].iter().all(|l| is_blank(l)));
            previous_end = Some(piece.lines.end).filter(|_| n > 0);
            match runs.last_mut().filter(|(run, known)| adjacent && continues(run, known, &piece, &keys)) {
                Some((run, known)) => {
                    run.trailers.extend(piece.trailers);
                    (run.lines.end, run.prose_after, run.recovered) =
                        (piece.lines.end, piece.prose_after, true);
                    known.extend(keys);
                }
                None => runs.push((piece, keys)),
            }
        }
    }
    // What git itself reads is never lost to the paragraph above it.
    let in_final_block = |run: &Found| {
        exact.as_ref().is_some_and(|block| run.lines.end == block.end && run.lines.start < block.start)
    };
    let is_record = |(run, keys): &(Found, HashSet<Key>)| {
        !run.recovered
            || keys.len() > 1
            || run.has_id()
            || in_final_block(run)
            || run.lines.end <= title_end
            || run.is_plain_advice(exact.is_some())
    };
    let (runs, lone): (Vec<_>, Vec<_>) = runs.into_iter().partition(is_record);
    let records = runs.into_iter().flat_map(|(run, _)| run.split_by_id());
    let passed_over =
        lone.iter().filter_map(|(run, _)| run.trailers[0].known()).filter(|key| key.is_advice());
    Reading {
        passed_over: passed_over.collect(),
        ..Reading::within_limits(records.filter(|found| found.block().is_record()).collect())
    }
}

/// Git's own reading of the final block stands, unless it cuts a wrapped value short.
fn prefer_exact(pieces: &mut Vec<Found>, trailers: Vec<Trailer>, lines: Range<usize>) {
    if !pieces.iter().any(|piece| piece.wrapped) && trailers.iter().any(|t| is_record_key(&t.key)) {
        *pieces = vec![Found { trailers, lines, ..Found::default() }];
    }
}

/// Whether `piece`, a paragraph further on, is more of the record in `run`.
fn continues(run: &Found, run_keys: &HashSet<Key>, piece: &Found, keys: &HashSet<Key>) -> bool {
    let advises = |keys: &HashSet<Key>| keys.iter().any(|key| key.is_advice());
    let clash = keys.iter().any(|key| !key.repeats() && run_keys.contains(key));
    let both_whole =
        run_keys.contains(&Key::RecordId) && advises(run_keys) && advises(keys) && keys.len() > 1;
    let sentence = run.wrapped && run_keys.len() == 1 && !piece.recovered && advises(keys);
    !(clash || both_whole || sentence || run.prose_after || piece.prose_before || run.indent != piece.indent)
}

/// The runs of non-blank lines outside code fences. Within `exact`, fences mean nothing.
pub(super) fn paragraphs(lines: &[&str], exact: Option<&Range<usize>>) -> Vec<Range<usize>> {
    let (mut found, mut fence) = (Vec::<Range<usize>>::new(), None);
    for (n, line) in lines.iter().enumerate() {
        let text = line.trim();
        let marker = ["```", "~~~"].into_iter().find(|marker| text.starts_with(marker));
        let marker = marker.filter(|marker| !text.trim_start_matches(['`', '~']).contains(marker));
        let in_block = exact.is_some_and(|block| block.contains(&n));
        if !in_block && marker.is_some() && (fence.is_none() || fence == marker) {
            fence = if fence.is_none() { marker } else { None };
        } else if (in_block || fence.is_none()) && !is_blank(line) {
            match found.last_mut().filter(|paragraph| paragraph.end == n) {
                Some(paragraph) => paragraph.end += 1,
                None => found.push(n..n + 1),
            }
        }
    }
    found
}

/// The runs of trailer-shaped lines in one paragraph that hold a record key.
pub(super) fn scan(lines: &[&str], paragraph: Range<usize>) -> Vec<Found> {
    let (mut pieces, mut open, mut prose_before) = (Vec::new(), None::<Found>, false);
    for n in paragraph {
        let text = lines[n].trim_matches(is_space);
        let indent = lines[n].len() - lines[n].trim_start_matches([' ', '\t']).len();
        if lines[n].starts_with('#') || text.starts_with("(cherry picked from commit ") {
            continue;
        }
        let last = open.as_ref().and_then(|piece| piece.trailers.last());
        let takes_prose = last.is_some_and(|t| key_of(t).is_some_and(Key::is_prose));
        // In the middle of a sentence, `too: …` or `https://…` is no trailer.
        let is_key = |key: &str| !takes_prose || is_record_key(key) || key.starts_with(char::is_uppercase);
        let pair = split_trailer(text).filter(|(key, _)| is_key(key));
        let trailer = pair.map(|(key, value)| Trailer::new(key, value.trim_matches(is_space)));
        match (&mut open, trailer) {
            (Some(piece), Some(trailer)) if indent <= piece.indent => piece.trailers.push(trailer),
            (Some(piece), _) if indent > piece.indent || (takes_prose && !text.starts_with(['*', '-'])) => {
                piece.wrapped |= indent <= piece.indent;
                let last = piece.trailers.last_mut().expect("a piece opens with a trailer");
                last.value.extend([if last.value.is_empty() { "" } else { " " }, text]);
            }
            (None, Some(trailer)) => {
                let trailers = vec![trailer];
                open = Some(Found {
                    trailers,
                    recovered: true,
                    lines: n..n,
                    indent,
                    prose_before,
                    ..Found::default()
                });
            }
            _ => {
                pieces.extend(open.take().map(|piece| Found { prose_after: true, ..piece }));
                prose_before = true;
            }
        }
        if let Some(piece) = &mut open {
            piece.lines.end = n + 1;
        }
    }
    pieces.extend(open);
    pieces.retain(|piece| piece.trailers.iter().any(|t| is_record_key(&t.key)));
    pieces
}

/// The first line with text on it.
pub fn subject(message: &str) -> &str {
    message.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default()
}

/// The commits that a message says it reverts, in the words of `git revert`. With `--reference`,
/// git abbreviates their ids.
pub fn reverted_commits(message: &str) -> impl Iterator<Item = &str> {
    const SHORTEST_ID: usize = 4;
    message.lines().filter_map(|line| {
        let rest = line.trim_start().strip_prefix("This reverts commit ")?;
        rest.split(|c: char| !c.is_ascii_hexdigit()).next().filter(|digits| digits.len() >= SHORTEST_ID)
    })
}

/// The commits and authors that a message of `git merge --squash` lists, newest first.
pub fn squashed_commits(message: &str) -> Vec<(Oid, Writer)> {
    let mut lines = message.lines().skip_while(|line| line.trim() != SQUASH_HEADING);
    let mut listed = Vec::new();
    while let Some(line) = lines.next() {
        let Some(id) = line.strip_prefix("commit ").and_then(|rest| Oid::from_hex(rest.split(' ').next()?))
        else {
            continue;
        };
        let author = lines.find_map(|line| line.strip_prefix("Author:")).unwrap_or_default();
        listed.push((id, Writer::parse(author)));
    }
    listed
}

/// Whether `git commit --fixup=amend:` or `--fixup=reword:` wrote this message.
pub fn amends_message(message: &str) -> bool {
    subject(message).starts_with("amend! ")
}
