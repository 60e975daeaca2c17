//! The lines that are being edited, and how much each record has to do with them.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::rc::Rc;

use crate::protocol::code::diff::FileChange;
use crate::protocol::code::footprint::{self, Line};
use crate::protocol::code::symbols::{self, same_name};
use crate::protocol::record::Entry;
use crate::repository::memory::Memory;

/// What a line is worth to the records that wrote it.
const DISTINCTIVE: u32 = 10_000;
const PLAIN: u32 = 3_000;
/// The lines just around an edit count for this much less.
const NEARBY: u32 = 50;
const MARGIN: usize = 3;

/// The lines that are being edited.
#[derive(Clone, Default)]
pub struct Touch {
    worth: BTreeMap<String, HashMap<Line, u32>>,
    /// Each touched file with its text and the touched lines.
    ranges: Vec<(String, String, Vec<RangeInclusive<usize>>)>,
}

/// How much a record has to do with a touch.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Overlap {
    /// Whether it is the latest record to have written one of the touched lines.
    pub wrote: bool,
    pub weight: u32,
    /// Whether it changed one of the symbols that were asked about.
    pub symbol: bool,
}

impl Touch {
    pub fn is_empty(&self) -> bool {
        self.worth.is_empty()
    }

    /// Ranges of lines, counted from 1. An empty range is the gap before its start.
    pub fn add(&mut self, file: &str, source: &str, ranges: impl IntoIterator<Item = RangeInclusive<usize>>) {
        let (lines, worth): (Vec<_>, _) =
            (footprint::lines(file, source).collect(), self.worth.entry(file.to_owned()).or_default());
        let ranges: Vec<_> = ranges.into_iter().collect();
        self.ranges.push((file.to_owned(), source.to_owned(), ranges.clone()));
        for range in ranges {
            for n in range.start().saturating_sub(MARGIN).max(1)
                ..=range.end().saturating_add(MARGIN).min(lines.len())
            {
                let Some(line) = lines[n - 1] else { continue };
                let own = if line.distinctive { DISTINCTIVE } else { PLAIN }
                    / if range.contains(&n) { 1 } else { NEARBY };
                worth.entry(line).and_modify(|known| *known = own.max(*known)).or_insert(own);
            }
        }
    }

    /// Whether a touched line lies within a symbol of this name.
    pub fn is_within(&self, memory: &Memory, name: &str) -> bool {
        self.ranges.iter().filter(|(_, source, _)| source.contains(symbols::short_name(name))).any(
            |(file, source, ranges)| {
                let meets = |own: &RangeInclusive<usize>| {
                    ranges.iter().any(|range| range.start() <= own.end() && own.start() <= range.end())
                };
                symbols::named(&memory.symbols(file, source), name).iter().any(|symbol| meets(&symbol.lines))
            },
        )
    }

    /// The lines that a change replaces.
    pub fn add_change(&mut self, change: &FileChange) {
        self.add(
            &change.old_path,
            &change.old,
            change.hunks().into_iter().map(|hunk| hunk.old.start + 1..=hunk.old.end),
        );
    }

    /// The lines of these symbols, where the file declares them.
    pub fn add_symbols(&mut self, memory: &Memory, file: &str, names: &[String]) {
        let source = memory
            .repo
            .present()
            .text(file)
            .filter(|source| names.iter().any(|name| source.contains(symbols::short_name(name))));
        let Some(source) = source else { return };
        let declared = memory.symbols(file, &source);
        let ranges: Vec<_> = names
            .iter()
            .flat_map(|name| symbols::named(&declared, name))
            .map(|symbol| symbol.lines.clone())
            .collect();
        if !ranges.is_empty() {
            self.add(file, &source, ranges);
        }
    }

    /// The overlap of each record. A line that several wrote is worth that much less to each.
    pub fn overlaps(&self, memory: &Memory, entries: &[Rc<Entry>], names: &[String]) -> Vec<Overlap> {
        let mut overlaps = vec![Overlap::default(); entries.len()];
        let mut writers: HashMap<(&str, Line), Vec<(usize, i64)>> = HashMap::new();
        for (n, entry) in entries.iter().enumerate().filter(|_| !self.is_empty()) {
            for trace in memory.traces(entry) {
                for (file, worth) in &self.worth {
                    let here = trace.names.contains(file);
                    // In another file, only distinctive lines can be told to have moved.
                    let written = trace
                        .mark
                        .added
                        .iter()
                        .chain(&trace.mark.arrived)
                        .filter(|line| here || line.distinctive);
                    for line in written.filter(|line| worth.contains_key(line)) {
                        writers.entry((file, *line)).or_default().push((n, trace.site.time));
                    }
                    let changed =
                        if here && !names.is_empty() { memory.changed_symbols(&trace) } else { Vec::new() };
                    let within = |own: &str, asked: &str| {
                        same_name(own, asked) || own.split('.').any(|outer| outer == asked)
                    };
                    overlaps[n].symbol |=
                        changed.iter().any(|own| names.iter().any(|asked| within(own, asked)));
                }
            }
        }
        for ((file, line), writers) in writers {
            let (worth, latest) = (self.worth[file][&line], writers.iter().map(|(_, time)| *time).max());
            for (n, time) in &writers {
                overlaps[*n].weight =
                    overlaps[*n].weight.saturating_add((worth / writers.len() as u32).max(1));
                overlaps[*n].wrote |= worth >= PLAIN && Some(*time) == latest;
            }
        }
        overlaps
    }
}
