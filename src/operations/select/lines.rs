//! The lines that a question is about, and the one lookup of which past changes wrote them.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use crate::analysis::code::file_lines::FileLines;
use crate::analysis::code::footprint::{Line, MARGIN};
use crate::analysis::past::PastChange;
use crate::protocol::digest::symbols;
use crate::repository::memory::Memory;

/// What a line is worth to the changes that wrote it.
const DISTINCTIVE: u32 = 10_000;
const PLAIN: u32 = 3_000;
/// The lines just around those in question count for this much less.
const NEARBY: u32 = 50;

/// Some lines of one file.
#[derive(Clone)]
pub struct SelectedFile {
    pub path: String,
    pub source: String,
    /// Counted from 1. An empty range is the gap before its start.
    pub ranges: Vec<RangeInclusive<usize>>,
    lines: FileLines,
}

#[derive(Clone, Default)]
pub struct SelectedLines {
    pub files: Vec<SelectedFile>,
    /// By a symbol's short name, which of the files declare one.
    declarers: OnceCell<HashMap<String, BTreeSet<usize>>>,
}

/// How much some past changes have to do with the selected lines. More is better.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Authorship {
    /// Whether they are the latest to have written one of the lines.
    pub is_latest: bool,
    /// A line that several wrote is worth that much less to each.
    pub weight: u32,
    /// How many of the lines they wrote.
    pub lines: usize,
    /// The first of those: the position of its file, and its number from 1.
    pub first: Option<(usize, usize)>,
}

/// A selected line, or one just beside it.
#[derive(Clone, Copy)]
struct Spot {
    file: usize,
    position: usize,
    is_selected: bool,
}

impl SelectedLines {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn add(&mut self, file: &str, source: &str, ranges: impl IntoIterator<Item = RangeInclusive<usize>>) {
        self.files.push(SelectedFile {
            path: file.to_owned(),
            source: source.to_owned(),
            ranges: ranges.into_iter().collect(),
            lines: FileLines::new(file, source),
        });
    }

    /// Adds the lines of these symbols, where the file declares them.
    pub fn add_symbols(&mut self, memory: &Memory, file: &str, names: &[String]) {
        let mentions_one =
            |source: &String| names.iter().any(|name| source.contains(symbols::short_name(name)));
        let Some(source) = memory.text(file).filter(mentions_one) else { return };
        let declared = memory.symbols(file, &source);
        let named = names.iter().flat_map(|name| symbols::named(&declared, name));
        let ranges: Vec<_> = named.map(|symbol| symbol.lines.clone()).collect();
        if !ranges.is_empty() {
            self.add(file, &source, ranges);
        }
    }

    /// Whether a selected line lies within a symbol of this name.
    pub fn is_within(&self, memory: &Memory, name: &str) -> bool {
        let declarers = self.declarers.get_or_init(|| {
            let mut declarers: HashMap<String, BTreeSet<usize>> = HashMap::new();
            for (position, file) in self.files.iter().enumerate() {
                for symbol in memory.symbols(&file.path, &file.source) {
                    declarers
                        .entry(symbols::short_name(&symbol.name).to_owned())
                        .or_default()
                        .insert(position);
                }
            }
            declarers
        });
        declarers.get(symbols::short_name(name)).into_iter().flatten().any(|position| {
            let file = &self.files[*position];
            let meets = |own: &RangeInclusive<usize>| {
                file.ranges.iter().any(|range| range.start() <= own.end() && own.start() <= range.end())
            };
            symbols::named(&memory.symbols(&file.path, &file.source), name)
                .iter()
                .any(|symbol| meets(&symbol.lines))
        })
    }

    fn spots_by_line(&self) -> HashMap<Line, Vec<Spot>> {
        let mut spots: HashMap<Line, Vec<Spot>> = HashMap::new();
        for (file, SelectedFile { ranges, lines, .. }) in self.files.iter().enumerate() {
            let mut is_selected = vec![None; lines.lines.len()];
            for range in ranges {
                let last = range.end().saturating_add(MARGIN).min(is_selected.len());
                for number in range.start().saturating_sub(MARGIN).max(1)..=last {
                    is_selected[number - 1] = is_selected[number - 1].max(Some(range.contains(&number)));
                }
            }
            for (position, (line, is_selected)) in lines.lines.iter().zip(is_selected).enumerate() {
                if let Some((line, is_selected)) = line.zip(is_selected) {
                    spots.entry(line).or_default().push(Spot { file, position, is_selected });
                }
            }
        }
        spots
    }

    /// The spots that a change wrote. In another file than its own, only distinctive lines can be told to have moved.
    fn written_by(&self, past: &PastChange, spots: &HashMap<Line, Vec<Spot>>) -> Vec<(Line, Spot)> {
        let mut written = Vec::new();
        for old in &past.files {
            for line in old.footprint.added.iter().chain(&old.footprint.also_written) {
                let is_its_own = |spot: &&Spot| match &self.files[spot.file] {
                    file if old.names.contains(&file.path) => {
                        file.lines.is_written_by(&old.footprint, spot.position)
                    }
                    _ => line.distinctive,
                };
                written.extend(
                    spots.get(line).into_iter().flatten().filter(is_its_own).map(|spot| (*line, *spot)),
                );
            }
            for (position, file) in
                self.files.iter().enumerate().filter(|(_, it)| old.names.contains(&it.path))
            {
                for at in file.lines.rearranged_by(&old.footprint) {
                    let Some(line) = file.lines.lines[at].filter(|line| !old.footprint.wrote(line)) else {
                        continue;
                    };
                    let own = spots
                        .get(&line)
                        .into_iter()
                        .flatten()
                        .filter(|it| (it.file, it.position) == (position, at));
                    written.extend(own.map(|spot| (line, *spot)));
                }
            }
        }
        written
    }

    /// The authorship of each candidate, which is the changes of one record, or one precedent.
    pub fn authorship(&self, candidates: &[&[PastChange]]) -> Vec<Authorship> {
        let spots = self.spots_by_line();
        let mut writers = HashMap::new();
        for (candidate, changes) in candidates.iter().enumerate() {
            for past in *changes {
                for (line, spot) in self.written_by(past, &spots) {
                    let entry = writers.entry((spot.file, spot.position)).or_insert((line, spot, Vec::new()));
                    entry.2.push((candidate, past.site.time));
                }
            }
        }
        let mut all = vec![Authorship::default(); candidates.len()];
        for (line, spot, writers) in writers.into_values() {
            let worth = if line.distinctive { DISTINCTIVE } else { PLAIN }
                / if spot.is_selected { 1 } else { NEARBY };
            let latest = writers.iter().map(|(_, time)| *time).max();
            for (candidate, time) in &writers {
                let own = &mut all[*candidate];
                own.weight = own.weight.saturating_add((worth / writers.len() as u32).max(1));
                if spot.is_selected {
                    own.is_latest |= Some(*time) == latest;
                    own.lines += 1;
                    own.first = own.first.into_iter().chain([(spot.file, spot.position + 1)]).min();
                }
            }
        }
        all
    }
}
