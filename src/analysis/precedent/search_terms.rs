//! How much of a commit each term is: of its message and paths, and of the code that it changed.
//!
//! These are the fields of BM25F. The weights are fitted with `cargo bench --bench answers`.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::announcement::without_forge_subject;
use super::lexicon::{BUILT_IN, Class};
use super::template;
use crate::analysis::code::blocks;
use crate::analysis::code::diff::{self, FileChange, Hunk};
use crate::analysis::code::footprint::MARGIN;
use crate::analysis::words::terms::{self, Term};
use crate::protocol::record::{is_record_key, split_trailer};
use crate::protocol::text::start_of;

/// What one mention counts for, beside one in the body of a message.
const IN_SUBJECT: f32 = 2.5;
const IN_PATHS: f32 = 1.5;
const IN_CHANGED_LINE: f32 = 0.5;
const IN_HEAD_OF_BLOCK: f32 = 0.5;
const IN_MARGIN: f32 = 0.3;
/// In a longer text a mention counts for less. A subject is spared that.
const BODY: Length = Length { usual: 70.0, penalty: 0.6 };
const CODE: Length = Length { usual: 100.0, penalty: 0.85 };
/// However often code repeats a term, that counts for no more than this.
const MOST_IN_CODE: f32 = 1.5;
/// How soon repeating a term stops counting.
const SATURATION: f32 = 1.5;

/// What a message is about shows in its start.
const LONGEST_MESSAGE: usize = 16_000;
/// With more paths than this, a commit is less about each.
const FEW_PATHS: f32 = 3.0;
const MOST_PATHS: usize = 20;
/// A change of more lines is about no name in particular.
const MOST_LINES: usize = 400;
/// The rest of a longer line is data.
const LONGEST_LINE: usize = 300;

/// The term of every commit whose subject says that something is removed, or no longer done. No word has it.
pub fn ending() -> Term {
    terms::term("an ending")
}

struct Length {
    usual: f32,
    penalty: f32,
}

impl Length {
    fn divisor(&self, length: usize) -> f32 {
        1.0 - self.penalty + self.penalty * length as f32 / self.usual
    }
}

/// How often a commit has a term, weighed by where, in sixteenths.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Mentions(u8);

impl Mentions {
    const STEPS: f32 = 16.0;

    fn new(count: f32) -> Self {
        Self((count * Self::STEPS).round().max(1.0) as u8)
    }

    pub fn is_none(self) -> bool {
        self.0 == 0
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    /// How much of the commit the term is, from 0 to nearly 1.
    pub fn strength(self) -> f32 {
        let count = f32::from(self.0) / Self::STEPS;
        count / (count + SATURATION)
    }
}

/// Each term of a text once.
pub type Counts = Vec<(Term, Mentions)>;

fn summed(fields: &[(&[Term], f32)], most: f32) -> Counts {
    let mut counts: HashMap<Term, f32> = HashMap::new();
    for (terms, weight) in fields {
        terms.iter().for_each(|term| *counts.entry(*term).or_default() += weight);
    }
    let mut counts: Counts =
        counts.into_iter().map(|(term, count)| (term, Mentions::new(count.min(most)))).collect();
    counts.sort_unstable_by_key(|(term, _)| *term);
    counts
}

/// Trailers such as `Signed-off-by` name people, and records are found as records.
fn is_about_the_change(line: &&str) -> bool {
    !split_trailer(line).is_some_and(|(key, value)| is_record_key(key) || value.contains('@'))
}

/// The terms of a commit's message and paths. A revert is about what it `took_back` too.
pub fn of_message(message: &str, paths: &[String], took_back: &[String]) -> Counts {
    let (mut subject, mut body) = (Vec::new(), Vec::new());
    for whole in took_back.iter().map(String::as_str).chain([message]) {
        let own = without_forge_subject(whole);
        let written = template::strip(own);
        let mut lines = start_of(&written, LONGEST_MESSAGE).lines();
        subject.extend(terms::of_text(lines.next().unwrap_or_default()));
        lines.filter(is_about_the_change).for_each(|line| terms::read(line, |term| body.push(term)));
        for token in terms::tokens(&whole[..whole.len() - own.len()]) {
            let field = if terms::issue_number(token).is_some() { &mut subject } else { &mut body };
            field.extend(terms::of_text(token));
        }
    }
    let title = without_forge_subject(message).lines().next().unwrap_or_default().to_lowercase();
    if !took_back.is_empty() || BUILT_IN.classes(&title).has(Class::Ending) {
        subject.push(ending());
    }
    let in_paths: BTreeSet<_> = paths.iter().take(MOST_PATHS).flat_map(|path| terms::of_text(path)).collect();
    let in_paths = Vec::from_iter(in_paths);
    let in_one_path = IN_PATHS * (FEW_PATHS / paths.len() as f32).sqrt().min(1.0);
    let divisor = BODY.divisor(body.len() + in_paths.len());
    summed(&[(&subject, IN_SUBJECT), (&body, 1.0 / divisor), (&in_paths, in_one_path / divisor)], f32::MAX)
}

/// The terms of the lines that were changed, of those around them, and of the heads of their blocks.
#[derive(Default)]
pub struct CodeTerms<'a> {
    changed: Vec<&'a str>,
    margins: Vec<&'a str>,
    heads: Vec<&'a str>,
}

impl<'a> CodeTerms<'a> {
    pub fn add(&mut self, old: &[&'a str], new: &[&'a str], hunks: Vec<Hunk>) {
        let mut read_up_to = 0;
        for hunk in hunks.into_iter().take(MOST_LINES.saturating_sub(self.changed.len())) {
            let heads = blocks::heads(old, hunk.old.start);
            if blocks::is_test(&heads) {
                continue;
            }
            let above = hunk.old.start.saturating_sub(MARGIN).max(read_up_to).min(hunk.old.start);
            read_up_to = old.len().min(hunk.old.end + MARGIN);
            // Beyond an empty line there may be another function.
            let has_text = |line: &&&str| !line.trim().is_empty();
            self.margins.extend(old[above..hunk.old.start].iter().rev().take_while(has_text));
            self.margins.extend(old[hunk.old.end..read_up_to].iter().take_while(has_text));
            self.heads.extend(heads);
            self.changed.extend(old[hunk.old].iter().chain(&new[hunk.new]));
        }
    }

    pub fn counts(self) -> Counts {
        let [changed, margins, in_heads] = [self.changed, self.margins, self.heads].map(|lines| {
            let mut all = Vec::new();
            for line in lines.into_iter().take(MOST_LINES) {
                terms::read(start_of(line, LONGEST_LINE), |term| all.push(term));
            }
            all
        });
        let divisor = CODE.divisor(changed.len() + (margins.len() + in_heads.len()) / 2);
        let fields = [(&changed, IN_CHANGED_LINE), (&margins, IN_MARGIN), (&in_heads, IN_HEAD_OF_BLOCK)];
        summed(&fields.map(|(terms, weight)| (terms.as_slice(), weight / divisor)), MOST_IN_CODE)
    }
}

pub fn of_code(changes: &[FileChange]) -> Counts {
    let mut terms = CodeTerms::default();
    for change in changes {
        let (old, new) = (diff::lines(&change.old), diff::lines(&change.new));
        terms.add(&old, &new, diff::hunks(&old, &new));
    }
    terms.counts()
}
