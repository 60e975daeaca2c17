//! What each commit of a file has to do with a failure: by the code that it changed, and by the lines and the
//! functions that it wrote.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::files::Clues;
use crate::analysis::code::file_edit::{FileEdit, LineKey, line_key};
use crate::analysis::words::terms::{self, Term};
use crate::operations::select::words::Question;
use crate::protocol::digest::symbols::short_name;
use crate::repository::index::schema::IndexedCommit;
use crate::repository::memory::Memory;

/// With this many lines, a commit has half of what can be had for a function or a term.
const HALF: f32 = 2.0;
/// A term in a function's name counts as this many of its lines.
const IN_NAME: f32 = 3.0;
/// A function of this many lines is of the usual length. Lines outside any are taken so many at a time.
const USUAL_FUNCTION: usize = 30;

/// A commit's part in some files. Each score is 0 without any.
#[derive(Clone, Default)]
pub struct Involvement {
    /// For the question's terms in the code that it changed, whatever became of that.
    pub changed: f32,
    /// For those on the lines of its own that are still there, and in the names of their functions.
    pub written: f32,
    /// For its lines in the one function that fits the question best.
    pub function: f32,
    /// For its lines in the functions that the failure names.
    pub named: f32,
    /// For the very lines of frames.
    pub framed: f32,
    /// The functions behind `named`.
    pub names: BTreeSet<String>,
    /// A bit for each of the question's terms that is behind `changed`.
    pub terms: u64,
    /// The file and the line that count most.
    pub place: Option<(String, usize)>,
}

impl Involvement {
    pub fn add(&mut self, other: Self) {
        self.changed = self.changed.max(other.changed);
        self.function = self.function.max(other.function);
        self.written += other.written;
        self.named += other.named;
        self.framed += other.framed;
        self.terms |= other.terms;
        self.names.extend(other.names);
        self.place = self.place.take().or(other.place);
    }
}

fn saturated(lines: f32) -> f32 {
    lines / (lines + HALF)
}

/// A function, or a stretch of lines outside any.
#[derive(Default)]
struct Function {
    name: String,
    /// How much the failure names it.
    named: f32,
    /// The positions of the question's terms in its name.
    terms: Vec<usize>,
    /// How well it fits the question.
    score: f32,
}

struct Line {
    key: Option<LineKey>,
    function: usize,
    terms: Vec<usize>,
    /// How near to the failure a frame on it is.
    framed: f32,
}

/// A file, with what the failure says of each line.
struct ImplicatedFile<'a> {
    file: &'a str,
    question: &'a Question,
    asked: HashMap<Term, usize>,
    lines: Vec<Line>,
    functions: Vec<Function>,
    /// The positions of the lines that no commit has been found for yet.
    open: HashMap<LineKey, Vec<usize>>,
}

impl<'a> ImplicatedFile<'a> {
    fn new(memory: &Memory, file: &'a str, clues: &Clues, question: &'a Question) -> Self {
        let asked =
            question.terms.iter().enumerate().map(|(position, it)| (it.asked.term, position)).collect();
        let mut own =
            Self { file, question, asked, lines: Vec::new(), functions: Vec::new(), open: HashMap::new() };
        let source = memory.text(file).unwrap_or_default();
        for (position, text) in source.lines().enumerate() {
            let (key, function) = (line_key(text), position / USUAL_FUNCTION);
            own.lines.push(Line { key, function, terms: own.terms_in(text), framed: 0.0 });
            own.functions.resize_with(function + 1, Function::default);
            key.into_iter().for_each(|key| own.open.entry(key).or_default().push(position));
        }
        for symbol in memory.symbols(file, &source) {
            let (name, position) = (short_name(&symbol.name), own.functions.len());
            let lines = own.lines.get_mut(symbol.lines.start() - 1..*symbol.lines.end()).unwrap_or_default();
            lines.iter_mut().for_each(|line| line.function = position);
            let (named, terms) = (clues.weight_of(name), own.terms_in(name));
            own.functions.push(Function { name: symbol.name, named, terms, score: 0.0 });
        }
        for (frame, nearness) in clues.frames_in(file) {
            let Some(line) = frame.line.and_then(|number| own.lines.get_mut(number.checked_sub(1)?)) else {
                continue;
            };
            line.framed = line.framed.max(nearness);
            // A panic gives only its line, and a lambda has no name.
            if frame.function().is_none() {
                own.functions[line.function].named = own.functions[line.function].named.max(nearness);
            }
        }
        own.score_functions();
        own
    }

    fn terms_in(&self, text: &str) -> Vec<usize> {
        let mut found = Vec::new();
        terms::read(text, |term| {
            found.extend(self.asked.get(&term).filter(|it| !found.contains(*it)).copied())
        });
        found
    }

    fn weighed(&self, counts: &BTreeMap<usize, f32>) -> f32 {
        counts.iter().map(|(term, lines)| self.question.terms[*term].weight * saturated(*lines)).sum()
    }

    fn score_functions(&mut self) {
        let mut lines_of = vec![Vec::new(); self.functions.len()];
        self.lines.iter().for_each(|line| lines_of[line.function].push(line));
        for (position, lines) in lines_of.iter().enumerate() {
            let per_line = 1.0 / (0.4 + 0.6 * lines.len() as f32 / USUAL_FUNCTION as f32);
            let mut counts: BTreeMap<_, _> =
                self.functions[position].terms.iter().map(|term| (*term, IN_NAME)).collect();
            lines
                .iter()
                .flat_map(|line| &line.terms)
                .for_each(|term| *counts.entry(*term).or_default() += per_line);
            self.functions[position].score = self.weighed(&counts);
        }
    }

    /// The lines that a commit wrote, of those that no later one has taken. One of several alike needs a neighbour.
    fn take_lines(&mut self, edit: &FileEdit) -> Vec<usize> {
        let is_written = |position: usize| self.lines.get(position).is_some_and(|line| edit.wrote(line.key));
        let mut own = Vec::new();
        for key in edit.written() {
            let Some(alike) = self.open.get_mut(key) else { continue };
            let is_alone = alike.len() == 1;
            own.extend(
                alike.extract_if(.., |at| is_alone || is_written(at.wrapping_sub(1)) || is_written(*at + 1)),
            );
        }
        own.sort_unstable();
        own
    }

    fn involvement(&mut self, edit: &FileEdit, file_score: f32) -> Involvement {
        let own = self.take_lines(edit);
        let (mut by_function, mut by_term) = (BTreeMap::<usize, f32>::new(), BTreeMap::new());
        for line in own.iter().map(|position| &self.lines[*position]) {
            *by_function.entry(line.function).or_default() += 1.0;
            let terms = line.terms.iter().chain(&self.functions[line.function].terms);
            terms.for_each(|term| *by_term.entry(*term).or_default() += 1.0);
        }
        let functions = || by_function.iter().map(|(at, lines)| (&self.functions[*at], saturated(*lines)));
        let changed = || {
            edit.terms
                .iter()
                .filter_map(|(term, mentions)| Some((*self.asked.get(term)?, mentions.strength())))
        };
        let telling = |position: &usize| {
            let (line, function) = (&self.lines[*position], &self.functions[self.lines[*position].function]);
            [line.framed, function.named, function.score, line.terms.len() as f32].map(f32::to_bits)
        };
        Involvement {
            changed: changed().map(|(term, strength)| self.question.terms[term].weight * strength).sum(),
            terms: changed().fold(0, |bits, (term, _)| bits | 1 << term),
            written: self.weighed(&by_term),
            function: functions().map(|(it, share)| it.score * share).fold(0.0, f32::max) * file_score.sqrt(),
            named: functions().map(|(it, share)| it.named * share).sum(),
            framed: own.iter().map(|position| self.lines[*position].framed).sum(),
            names: functions()
                .filter(|(it, _)| it.named > 0.0 && !["", "main"].contains(&it.name.as_str()))
                .map(|(it, _)| it.name.clone())
                .collect(),
            place: own
                .iter()
                .copied()
                .rev()
                .max_by_key(telling)
                .map(|position| (self.file.to_owned(), position + 1)),
        }
    }
}

/// The `most` latest commits of a file and of those that it was split from, each with the name that it had then.
fn log_of(memory: &Memory, file: &str, most: usize) -> Vec<(IndexedCommit, String)> {
    let mut log = memory.log_of(file, most);
    let splits = if log.len() < most { memory.splits_of(file) } else { Vec::new() };
    for (split, origin) in splits {
        // The commit that moved the lines here gets only those that nobody wrote before it.
        let older = memory.log_before(&origin, split, most.saturating_sub(log.len()));
        let mover = log.iter().position(|(commit, _)| commit.site.number == split).unwrap_or(log.len());
        log.splice(mover..mover, older);
    }
    log
}

/// The `most` latest commits of each file, each with its part in the failure. The files come with their scores.
pub fn involvement(
    memory: &Memory,
    files: &[(String, f32)],
    clues: &Clues,
    question: &Question,
    most: usize,
) -> Vec<(IndexedCommit, Involvement)> {
    let logs: Vec<_> = files.iter().map(|(file, _)| log_of(memory, file, most)).collect();
    let places: Vec<_> =
        logs.iter().flatten().map(|(commit, name)| (commit.site.commit, name.as_str())).collect();
    let (mut edits, mut all) = (memory.index.file_edits(&memory.objects, &places).into_iter(), Vec::new());
    for ((file, score), log) in files.iter().zip(logs) {
        log::debug!("the failure points at {file} with {score:.2}");
        let mut implicated = ImplicatedFile::new(memory, file, clues, question);
        for ((commit, _), edit) in log.into_iter().zip(&mut edits) {
            all.extend(edit.map(|edit| (commit, implicated.involvement(&edit, *score))));
        }
    }
    all
}
