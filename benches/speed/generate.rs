//! A history of any length that resembles a real one: a few large files that are edited most, merges,
//! moves, fixes and reverts, and a record in every tenth commit.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Stdio;

use crate::Failure;
use crate::timing::{command, time};

const COMMITS_PER_FILE: usize = 20;
/// One file in this many is large.
const LARGE_SHARE: usize = 100;
const LARGE_LINES: usize = 400;
const SMALL_LINES: usize = 16;
// One commit in this many is of that kind.
const RECORD_EVERY: usize = 10;
const FIX_EVERY: usize = 8;
const MERGE_EVERY: usize = 12;
const REVERT_EVERY: usize = 201;
const MOVE_EVERY: usize = 301;

const WORDS: [&str; 16] = [
    "batch", "cursor", "digest", "export", "filter", "gateway", "header", "invoice", "job", "key", "ledger",
    "mirror", "queue", "replica", "socket", "tenant",
];

/// A small deterministic generator, so that every run has the same history.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn phrase(&mut self) -> String {
        let [verb, first, second] = [(); 3].map(|()| WORDS[self.below(WORDS.len())]);
        format!("{verb} the {first} {second} of unit{}", self.below(5000))
    }
}

struct Source {
    path: String,
    /// For each line, the commit that wrote it.
    writers: Vec<usize>,
}

impl Source {
    fn new(number: usize, files: usize) -> Self {
        let lines = if number <= files / LARGE_SHARE { LARGE_LINES } else { SMALL_LINES };
        let path = format!("area{}/part{}/file{number}.py", number % 20, number % 199);
        Self { path, writers: vec![0; lines] }
    }

    /// The command of `git fast-import` that stores it.
    fn stored(&self) -> String {
        let line = |(n, writer): (usize, &usize)| {
            format!("step_{n} = {}(load, {writer})\n", WORDS[writer % WORDS.len()])
        };
        let text: String = self.writers.iter().enumerate().map(line).collect();
        format!("M 644 inline {}\ndata {}\n{text}", self.path, text.len())
    }
}

/// A line of a file, and its writer before an edit.
struct LineEdit {
    file: usize,
    line: usize,
    earlier: usize,
}

struct Project {
    dice: Dice,
    sources: Vec<Source>,
    latest: Vec<LineEdit>,
}

impl Project {
    /// The subject of a commit, and what it does.
    fn step(&mut self, number: usize) -> (String, String) {
        let files = self.sources.len();
        if number.is_multiple_of(MOVE_EVERY) {
            let source = &mut self.sources[self.dice.below(files)];
            let new = source.path.replace(".py", "m.py");
            let old = std::mem::replace(&mut source.path, new);
            return (format!("Move {old}"), format!("R {old} {}\n", source.path));
        }
        let subject = if number.is_multiple_of(REVERT_EVERY) {
            self.latest.iter().for_each(|edit| self.sources[edit.file].writers[edit.line] = edit.earlier);
            format!("Revert \"Change {}\"", number - 1)
        } else {
            self.latest.clear();
            for _ in 0..=number % 3 {
                let file = self.dice.below(files).pow(2) / files;
                let writers = &mut self.sources[file].writers;
                let line = self.dice.below(writers.len());
                self.latest.push(LineEdit {
                    file,
                    line,
                    earlier: std::mem::replace(&mut writers[line], number),
                });
            }
            if number.is_multiple_of(FIX_EVERY) {
                format!("fix: crash {number}")
            } else {
                format!("Change {number}")
            }
        };
        (subject, self.latest.iter().map(|edit| self.sources[edit.file].stored()).collect())
    }

    fn message(&mut self, number: usize, subject: &str) -> String {
        let mut message = format!("{subject}\n\nWe {}.\n", self.dice.phrase());
        if number % RECORD_EVERY == RECORD_EVERY - 1 {
            let [option, reason, warning] = [(); 3].map(|()| self.dice.phrase());
            message += &format!("\nRuled-out: {option} | it would {reason}\nWarn: do not {warning}\n");
            message += &format!("Record-Id: r-{number:08}\n");
        }
        message
    }
}

fn header(branch: &str, number: usize, message: &str) -> String {
    let committer = format!("committer dev <dev@example.com> {} +0000", 1_000_000_000 + number * 60);
    format!(
        "commit refs/heads/{branch}\nmark :{}\n{committer}\ndata {}\n{message}",
        number + 1,
        message.len()
    )
}

pub fn history(repo: &Path, commits: usize) -> Result<(), Failure> {
    time(repo, "git init -q -b main")?;
    let mut import =
        command(repo, "git -c core.compression=1 fast-import --quiet")?.stdin(Stdio::piped()).spawn()?;
    let mut out = BufWriter::new(import.stdin.take().ok_or("no pipe")?);
    let files = commits / COMMITS_PER_FILE + 1;
    let sources = (0..files).map(|number| Source::new(number, files)).collect();
    let mut project = Project { dice: Dice(1), sources, latest: Vec::new() };

    let everything: String = project.sources.iter().map(Source::stored).collect();
    write!(out, "{}{everything}", header("main", 0, "Start\n"))?;
    let mut number = 1;
    while number < commits {
        let (subject, changes) = project.step(number);
        let message = project.message(number, &subject);
        // A commit's mark is one more than its number.
        if number % MERGE_EVERY == 1 {
            write!(out, "{}from :{number}\n{changes}", header("topic", number, &message))?;
            number += 1;
            write!(out, "{}merge :{number}\n{changes}", header("main", number, "Merge a topic\n"))?;
        } else {
            write!(out, "{}{changes}", header("main", number, &message))?;
        }
        number += 1;
    }
    drop(out);
    if !import.wait()?.success() {
        return Err("git fast-import failed".into());
    }
    time(repo, "git reset -q --hard").map(drop)
}
