//! What each commit of a file wrote of the code that a failure involves.

use std::collections::{BTreeMap, HashMap};

use super::files::Clues;
use crate::analysis::code::file_lines::FileLines;
use crate::analysis::code::footprint::{Footprint, Line};
use crate::analysis::words::terms::{self, Term};
use crate::operations::select::words::Question;
use crate::protocol::digest::symbols::{Symbol, short_name};
use crate::repository::index::schema::IndexedCommit;
use crate::repository::memory::Memory;

/// The function around a line that a failure gives by its number. The number may be from another version.
const AT_A_NUMBERED_LINE: f32 = 0.5;
/// With this many lines, a commit has half of what can be had for a function, a name or a term.
const HALF: f32 = 2.0;

#[derive(Clone, Default)]
pub struct Involvement {
    /// For lines that it wrote in the functions that the failure names.
    pub functions: f32,
    /// For lines that it wrote which use the failure's names.
    pub names: f32,
    /// For the question's terms on its lines, and in the names of their functions.
    pub terms: f32,
    /// For changing those functions, though none of its lines there is left.
    pub beside: f32,
    /// How many of its lines are still there.
    pub lines: usize,
    /// The functions and names behind the first two, as they are shown.
    pub symbols: Vec<String>,
    /// The file and the line that count most.
    pub place: Option<(String, usize)>,
}

impl Involvement {
    pub fn add(&mut self, other: Self) {
        self.functions += other.functions;
        self.names += other.names;
        self.terms += other.terms;
        self.beside += other.beside;
        self.lines += other.lines;
        self.place = self.place.take().or(other.place);
        for symbol in other.symbols {
            if !self.symbols.contains(&symbol) {
                self.symbols.push(symbol);
            }
        }
    }
}

fn saturated(lines: usize) -> f32 {
    lines as f32 / (lines as f32 + HALF)
}

/// A file, with what the failure says of each line.
struct ImplicatedFile<'a> {
    file: &'a str,
    clues: &'a Clues<'a>,
    question: &'a Question,
    lines: FileLines,
    positions: HashMap<Line, Vec<usize>>,
    symbols: Vec<Symbol>,
    /// For each symbol, how much the failure points at it, and the positions of the question's terms in its name.
    symbol_clues: Vec<(f32, Vec<usize>)>,
    /// For each line, its innermost symbol, and the positions of the names and of the terms on it.
    line_clues: Vec<(Option<usize>, Vec<usize>, Vec<usize>)>,
}

impl<'a> ImplicatedFile<'a> {
    fn new(memory: &Memory, file: &'a str, clues: &'a Clues<'a>, question: &'a Question) -> Self {
        let source = memory.text(file).unwrap_or_default();
        let (lines, symbols) = (FileLines::new(file, &source), memory.symbols(file, &source));
        let asked: HashMap<Term, usize> =
            question.terms.iter().enumerate().map(|(position, it)| (it.asked.term, position)).collect();
        let terms_in = |text: &str| {
            let mut found = Vec::new();
            terms::read(text, |term| {
                found.extend(asked.get(&term).filter(|position| !found.contains(*position)).copied())
            });
            found
        };
        let names_in = |text: &str| {
            let is_there = |position: &usize| {
                text.contains(&clues.names[*position].text)
                    && terms::words(text).any(|word| word == clues.names[*position].text)
            };
            (0..clues.names.len()).filter(is_there).collect()
        };
        let mut line_clues: Vec<_> =
            source.lines().map(|text| (None, names_in(text), terms_in(text))).collect();
        let mut symbol_clues = Vec::new();
        for (position, symbol) in symbols.iter().enumerate() {
            let own = line_clues.get_mut(symbol.lines.start() - 1..*symbol.lines.end()).unwrap_or_default();
            own.iter_mut().for_each(|line| line.0 = Some(position));
            let named = clues.names.iter().find(|name| name.text == short_name(&symbol.name));
            symbol_clues.push((named.map_or(0.0, |name| name.weight), terms_in(short_name(&symbol.name))));
        }
        if symbol_clues.iter().all(|(weight, _)| *weight == 0.0) {
            for number in
                clues.target.frames.all.iter().filter(|it| it.file == file).filter_map(|it| it.frame.line)
            {
                if let Some((Some(symbol), ..)) = line_clues.get(number.wrapping_sub(1)) {
                    symbol_clues[*symbol].0 = AT_A_NUMBERED_LINE;
                }
            }
        }
        let mut positions: HashMap<Line, Vec<usize>> = HashMap::new();
        for (position, line) in lines.lines.iter().enumerate() {
            line.iter().for_each(|line| positions.entry(*line).or_default().push(position));
        }
        Self { file, clues, question, lines, positions, symbols, symbol_clues, line_clues }
    }

    /// The lines that a commit wrote, of those that no later one has taken.
    fn take_lines(&self, footprint: &Footprint, is_taken: &mut [bool]) -> Vec<usize> {
        let alike = footprint.added.iter().filter_map(|line| self.positions.get(line)).flatten().copied();
        let mut own: Vec<_> = alike
            .filter(|position| !is_taken[*position] && self.lines.is_written_by(footprint, *position))
            .collect();
        own.sort_unstable();
        own.iter().for_each(|position| is_taken[*position] = true);
        own
    }

    fn involvement(&self, footprint: &Footprint, own: &[usize]) -> Involvement {
        let [mut in_symbols, mut with_names, mut with_terms] =
            [(); 3].map(|()| BTreeMap::<usize, usize>::new());
        for (symbol, names, terms) in own.iter().map(|position| &self.line_clues[*position]) {
            symbol.iter().for_each(|symbol| *in_symbols.entry(*symbol).or_default() += 1);
            names.iter().for_each(|name| *with_names.entry(*name).or_default() += 1);
            let of_symbol = symbol.iter().flat_map(|symbol| &self.symbol_clues[*symbol].1);
            terms.iter().chain(of_symbol).for_each(|term| *with_terms.entry(*term).or_default() += 1);
        }
        let sum = |counts: &BTreeMap<usize, usize>, weight: &dyn Fn(usize) -> f32| {
            counts.iter().map(|(key, lines)| weight(*key) * saturated(*lines)).sum()
        };
        let unique_neighbours =
            footprint.near.iter().filter_map(|line| self.positions.get(line)).filter(|all| all.len() == 1);
        let is_named = |symbol: &usize| self.symbol_clues[*symbol].0 > 0.0;
        let touched: Vec<_> =
            unique_neighbours.filter_map(|all| self.line_clues[all[0]].0).filter(is_named).collect();
        let functions = in_symbols
            .keys()
            .chain(&touched)
            .filter(|symbol| is_named(symbol))
            .map(|symbol| self.symbols[*symbol].name.as_str());
        let mut symbols: Vec<_> = functions
            .chain(with_names.keys().map(|name| self.clues.names[*name].text.as_str()))
            .map(|name| format!("`{name}`"))
            .collect();
        let mut seen = std::collections::HashSet::new();
        symbols.retain(|name| seen.insert(name.clone()));
        let telling = |position: &&usize| {
            let (symbol, names, terms) = &self.line_clues[**position];
            (symbol.as_ref().is_some_and(is_named), names.len(), terms.len())
        };
        Involvement {
            functions: sum(&in_symbols, &|symbol| self.symbol_clues[symbol].0),
            names: sum(&with_names, &|name| self.clues.names[name].weight),
            terms: sum(&with_terms, &|term| self.question.terms[term].weight),
            beside: touched.iter().map(|symbol| self.symbol_clues[*symbol].0).fold(0.0, f32::max),
            lines: own.len(),
            symbols,
            place: own.iter().rev().max_by_key(telling).map(|position| (self.file.to_owned(), position + 1)),
        }
    }
}

/// The latest commits of a file, each with its part in the code that the failure involves.
pub fn involvement(
    memory: &Memory,
    file: &str,
    clues: &Clues,
    question: &Question,
    most: usize,
) -> Vec<(IndexedCommit, Involvement)> {
    let (implicated, log) = (ImplicatedFile::new(memory, file, clues, question), memory.log_of(file, most));
    let edits: Vec<_> = log.iter().map(|(commit, name)| (commit.site.commit, name.as_str())).collect();
    let footprints = memory.index.file_footprints(&memory.objects, &edits);
    let mut is_taken = vec![false; implicated.line_clues.len()];
    let mut found = Vec::new();
    for ((commit, _), footprint) in log.into_iter().zip(footprints) {
        if let Some(footprint) = footprint.filter(|footprint| footprint.changes_code) {
            found.push((
                commit,
                implicated.involvement(&footprint, &implicated.take_lines(&footprint, &mut is_taken)),
            ));
        }
    }
    found
}
