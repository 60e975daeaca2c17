//! A failure in the repository's terms: its errors, and the frames that are the project's own.

use std::collections::HashSet;

use serde::Serialize;

use crate::Result;
use crate::analysis::code::{blocks, source_lines};
use crate::analysis::failure::{Frame, Traces};
use crate::protocol::digest::languages::Language;
use crate::protocol::digest::symbols;
use crate::repository::Repo;
use crate::repository::memory::Memory;
use crate::repository::own_files::OwnFiles;

/// How many files and functions are listed, and searched for by their names.
const MOST: usize = 40;
/// So many frames are looked for.
const MOST_FRAMES: usize = 300;

/// The clues in a log.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Failure {
    /// The lines that say what went wrong.
    pub signatures: Vec<String>,
    /// The project's files that it names, from the innermost frame on.
    pub files: Vec<String>,
    /// The project's functions, in the same order.
    pub symbols: Vec<String>,
}

/// A frame in one of the project's files.
#[derive(Clone, Debug)]
pub struct OwnFrame {
    pub file: String,
    pub frame: Frame,
    /// The position of its trace. A place that stands in no trace has none.
    pub trace: Option<usize>,
}

impl OwnFrame {
    /// The line that it is on here, and whether that is only its number in another version of the file.
    pub fn line_here(&self, memory: &Memory) -> Option<(usize, bool)> {
        let Self { file, frame, .. } = self;
        let (source, number) = (memory.text(file)?, frame.line?);
        let lines: Vec<_> = source.lines().map(str::trim).collect();
        let is_there = (1..=lines.len()).contains(&number);
        let declared = frame.function().map(|_| memory.symbols(file, &source)).unwrap_or_default();
        let own = symbols::named(&declared, frame.function().unwrap_or_default());
        let is_inside = |number: &usize| own.is_empty() || own.iter().any(|it| it.lines.contains(number));
        let Some(code) = frame.code.as_deref().filter(|code| !code.is_empty()) else {
            let has_code =
                || source_lines::read(file, &source).get(number - 1).is_some_and(|line| line.has_code());
            return is_there.then(|| (number, !is_inside(&number) || !has_code()));
        };
        // A prefix of the log may have taken the start of the code.
        let quoted = (1..=lines.len()).filter(|number| lines[number - 1].ends_with(code));
        let nearest = quoted.filter(|it| *it == number || is_inside(it)).min_by_key(|it| it.abs_diff(number));
        nearest.map(|number| (number, false)).or(is_there.then_some((number, true)))
    }
}

/// The project's part in the traces of a failure.
#[derive(Default)]
pub struct OwnFrames {
    /// From the innermost on, and then the places that stand in no trace.
    pub all: Vec<OwnFrame>,
    is_chained: bool,
}

fn first_of_each(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    items.filter(|item| seen.insert(item.clone())).take(MOST).collect()
}

/// Every program has a `main`.
fn is_telling(function: &str) -> bool {
    !function.eq_ignore_ascii_case("main")
}

/// The project's file that a frame is in, the frame, and the position of its trace.
type Placed<'f> = (Option<String>, &'f Frame, Option<usize>);

/// Any project has a `main.go`. Where longer paths show the folder that this one was built in, a file at the root is there too.
fn drop_those_of_other_checkouts(frames: &mut [Placed]) {
    let root =
        |(file, frame, _): &Placed| Some(frame.file.as_ref()?.strip_suffix(file.as_deref()?)?.to_owned());
    let is_at_root = |(file, ..): &Placed| file.as_ref().is_some_and(|file| !file.contains('/'));
    let roots: Vec<_> = frames.iter().filter(|it| !is_at_root(it)).filter_map(root).collect();
    for placed in frames.iter_mut().filter(|it| is_at_root(it) && !roots.is_empty()) {
        if root(placed).is_some_and(|root| root.len() > "./".len() && !roots.contains(&root)) {
            placed.0 = None;
        }
    }
}

/// Gives the frames of an older version the file that theirs has become.
fn follow_renames(repo: &Repo, own: &OwnFiles, frames: &mut [Placed]) -> Result<()> {
    if frames.iter().all(|(file, frame, _)| file.is_some() || frame.file.is_none()) {
        return Ok(());
    }
    let renamed = repo.read(|memory| {
        let now = |frame: &Frame| {
            let given = frame.file.as_deref()?;
            let mut tails =
                [given].into_iter().chain(given.match_indices('/').map(|(at, _)| &given[at + 1..]));
            tails.find_map(|old| {
                let new =
                    memory.follow(old, None).into_iter().find(|new| new != old && memory.exists(new))?;
                own.was_meant(frame, old, &new).then_some(new)
            })
        };
        Ok(Vec::from_iter(frames.iter().map(|(file, frame, _)| file.clone().or_else(|| now(frame)))))
    })?;
    frames.iter_mut().zip(renamed).for_each(|(placed, file)| placed.0 = file);
    Ok(())
}

/// Gives the frames that have only a name the file that defines it.
fn find_definitions(repo: &Repo, own: &OwnFiles, frames: &mut [Placed]) -> Result<()> {
    let is_open = |file: &Option<String>, frame: &Frame| {
        file.is_none() && frame.file.is_none() && frame.package.as_ref().is_none_or(|it| own.has_package(it))
    };
    let mut open: Vec<_> = frames.iter_mut().filter(|(file, frame, _)| is_open(file, frame)).collect();
    let names = first_of_each(
        open.iter().filter_map(|it| it.1.function()).filter(|it| is_telling(it)).map(Into::into),
    );
    let lines = repo.git.lines_with(repo.present().side, &names)?;
    for (file, frame, _) in &mut open {
        let defines = |(file, line): &&(String, String)| {
            Language::of(file).is_some() && frame.function().is_some_and(|name| blocks::defines(line, name))
        };
        *file = lines
            .iter()
            .filter(defines)
            .map(|(file, _)| file)
            .find(|file| own.may_define(file, frame))
            .cloned();
    }
    Ok(())
}

impl OwnFrames {
    pub fn among(repo: &Repo, traces: &Traces, log: &str) -> Result<Self> {
        let stacks = traces.stacks.iter().enumerate();
        let in_traces =
            stacks.flat_map(|(trace, frames)| frames.iter().map(move |frame| (frame, Some(trace))));
        let named: Vec<_> =
            in_traces.take(MOST_FRAMES).chain(traces.mentions.iter().map(|it| (it, None))).collect();
        if named.is_empty() {
            return Ok(Self::default());
        }
        let own = OwnFiles::of(repo, log)?;
        let mut frames: Vec<_> =
            named.into_iter().map(|(frame, trace)| (own.file_of(frame), frame, trace)).collect();
        drop_those_of_other_checkouts(&mut frames);
        follow_renames(repo, &own, &mut frames)?;
        find_definitions(repo, &own, &mut frames)?;
        let all = frames
            .into_iter()
            .filter_map(|(file, frame, trace)| Some(OwnFrame { file: file?, frame: frame.clone(), trace }));
        Ok(Self { all: all.collect(), is_chained: traces.is_chained })
    }

    pub fn failure(&self, signatures: &[String]) -> Failure {
        let named = self.all.iter().filter(|it| it.frame.function().is_some_and(is_telling));
        Failure {
            signatures: signatures.to_vec(),
            files: first_of_each(self.all.iter().map(|it| it.file.clone())),
            symbols: first_of_each(named.filter_map(|it| it.frame.symbol())),
        }
    }

    /// The frames that a maintainer would blame: the innermost, the innermost in the program itself, and the
    /// innermost of an exception that was raised for that one.
    pub fn innermost(&self, is_source: impl Fn(&str) -> bool) -> Vec<&OwnFrame> {
        let numbered = || self.all.iter().filter(|it| it.frame.line.is_some());
        let Some(first) = numbered().next() else { return Vec::new() };
        let in_source = numbered().find(|it| it.trace == first.trace && is_source(&it.file));
        let last_trace = numbered().filter_map(|it| it.trace).max().filter(|_| self.is_chained);
        let of_effect = numbered().find(|it| last_trace.is_some() && it.trace == last_trace);
        let mut frames: Vec<_> = [Some(first), in_source, of_effect].into_iter().flatten().collect();
        let mut seen = HashSet::new();
        frames.retain(|it| seen.insert((&it.file, it.frame.line)));
        frames
    }
}
