//! Whether lines that a change removes live on in another layout or wording.

use std::collections::HashSet;

use super::ChangedFile;
use crate::analysis::code::footprint::Line;
use crate::analysis::code::layout::squeezed;
use crate::analysis::code::source_lines::{self, SourceLine};
use crate::protocol::text::is_word_char;

/// A removed line whose words come back to this degree was edited, and not taken out.
const REWORDED: f64 = 0.7;
/// Each line is searched for in all that is new, so no more than this many are.
const MOST_LINES: usize = 200;

/// The words of a line's code, with those in its strings.
fn words<'a>(line: &SourceLine<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    line.tokens().flat_map(|token| token.text.split(|c| !is_word_char(c))).filter(|word| !word.is_empty())
}

/// The code that a change adds to any of its files.
pub struct NewCode {
    words: HashSet<String>,
    /// Its text without layout.
    squeezed: String,
}

impl NewCode {
    pub fn of(files: &[&ChangedFile]) -> Self {
        Self::of_lines(files, |file, line| file.footprint.wrote(line))
    }

    /// Only the lines that `counts` accepts.
    pub fn of_lines(files: &[&ChangedFile], counts: impl Fn(&ChangedFile, &Line) -> bool) -> Self {
        let mut code = Vec::new();
        for file in files {
            let lines = source_lines::read(&file.change.path, &file.change.new).into_iter().zip(file.after());
            // A line of signs alone has no hash, and may complete one that was wrapped.
            code.extend(
                lines
                    .filter(|(line, hash)| !line.is_in_tests && hash.is_none_or(|hash| counts(file, &hash)))
                    .map(|(line, _)| line),
            );
        }
        Self { words: code.iter().flat_map(words).map(str::to_owned).collect(), squeezed: squeezed(&code) }
    }

    /// Whether at least half of the lines at these positions of an old file are in it, in some form.
    pub fn has_most_of(&self, file: &ChangedFile, lost: &[usize]) -> bool {
        most_of(file, lost, |line| self.has_words_of(line) || self.has_text_of(line))
    }

    /// The same, with no difference but their layout.
    pub fn has_text_of_most(&self, file: &ChangedFile, lost: &[usize]) -> bool {
        most_of(file, lost, |line| self.has_text_of(line))
    }

    fn has_words_of(&self, line: &SourceLine) -> bool {
        let own: HashSet<_> = words(line).collect();
        own.iter().filter(|word| self.words.contains(**word)).count() as f64 >= REWORDED * own.len() as f64
    }

    fn has_text_of(&self, line: &SourceLine) -> bool {
        self.squeezed.contains(&squeezed([line]))
    }
}

fn most_of(file: &ChangedFile, lost: &[usize], lives_on: impl Fn(&SourceLine) -> bool) -> bool {
    let old = source_lines::read(&file.change.path, &file.change.old);
    let sample = &lost[..lost.len().min(MOST_LINES)];
    sample.iter().filter(|position| lives_on(&old[**position])).count() * 2 >= sample.len().max(1)
}
