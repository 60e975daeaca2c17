//! The lines that are being edited, and how much each record has to do with them.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::rc::Rc;

use crate::analysis::code::footprint::{self, Line};
use crate::protocol::digest::symbols::{self, same_name};
use crate::protocol::fold::Entry;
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
    /// By a symbol's short name, which of those files declare one.
    declarers: OnceCell<HashMap<String, BTreeSet<usize>>>,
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

    /// Each touched file with its text and the touched lines.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str, &[RangeInclusive<usize>])> {
        self.ranges.iter().map(|(file, source, ranges)| (file.as_str(), source.as_str(), ranges.as_slice()))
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
        let declarers = self.declarers.get_or_init(|| {
            let mut declarers: HashMap<String, BTreeSet<usize>> = HashMap::new();
            for (n, (file, source, _)) in self.ranges.iter().enumerate() {
                for symbol in memory.symbols(file, source) {
                    declarers.entry(symbols::short_name(&symbol.name).to_owned()).or_default().insert(n);
                }
            }
            declarers
        });
        let files = declarers.get(symbols::short_name(name)).into_iter().flatten().map(|n| &self.ranges[*n]);
        { files }.any(|(file, source, ranges)| {
            let meets = |own: &RangeInclusive<usize>| {
                ranges.iter().any(|range| range.start() <= own.end() && own.start() <= range.end())
            };
            symbols::named(&memory.symbols(file, source), name).iter().any(|symbol| meets(&symbol.lines))
        })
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
        let mut holders: HashMap<Line, Vec<&str>> = HashMap::new();
        for (file, worth) in &self.worth {
            worth
                .keys()
                .filter(|line| line.distinctive)
                .for_each(|line| holders.entry(*line).or_default().push(file));
        }
        let mut writers: HashMap<(&str, Line), Vec<(usize, i64)>> = HashMap::new();
        for (n, entry) in entries.iter().enumerate().filter(|_| !self.is_empty()) {
            for trace in memory.traces(entry) {
                let here: Vec<_> =
                    trace.names.iter().filter_map(|name| self.worth.get_key_value(name)).collect();
                for line in trace.mark.added.iter().chain(&trace.mark.arrived) {
                    // In another file, only distinctive lines can be told to have moved.
                    let anywhere = holders.get(line).into_iter().flatten().copied();
                    let plain =
                        here.iter().filter(|(_, worth)| !line.distinctive && worth.contains_key(line));
                    for file in anywhere.chain(plain.map(|(file, _)| file.as_str())) {
                        writers.entry((file, *line)).or_default().push((n, trace.site.time));
                    }
                }
                let changed = if here.is_empty() || names.is_empty() {
                    Vec::new()
                } else {
                    memory.changed_symbols(&trace)
                };
                let within = |own: &str, asked: &str| {
                    same_name(own, asked) || own.split('.').any(|outer| outer == asked)
                };
                overlaps[n].symbol |= changed.iter().any(|own| names.iter().any(|asked| within(own, asked)));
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
