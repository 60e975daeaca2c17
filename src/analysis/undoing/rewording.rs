//! Whether lines that a change removes live on in another layout or wording.

use std::collections::HashSet;

use super::ChangedFile;
use crate::analysis::code::comments;
use crate::analysis::code::footprint::{Line, squeeze};
use crate::protocol::text::is_word_char;

/// A removed line whose words come back to this degree was edited, and not taken out.
const REWORDED: f64 = 0.7;
/// Each line is searched for in all that is new, so no more than this many are.
const MOST_LINES: usize = 200;

fn words(text: &str) -> HashSet<String> {
    text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()).map(str::to_owned).collect()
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
        let mut code = String::new();
        for file in files {
            for (text, line) in file.change.new.lines().zip(file.after()) {
                // A line of signs alone has no hash, and may complete one that was wrapped.
                let is_new = line.is_none_or(|line| counts(file, &line));
                if is_new && !comments::is_comment(&file.change.path, text) {
                    code.extend([text, "\n"]);
                }
            }
        }
        Self { words: words(&code), squeezed: squeeze(&code) }
    }

    /// Whether at least half of the lines at these positions of an old file are in it, in some form.
    pub fn has_most_of(&self, file: &ChangedFile, lost: &[usize]) -> bool {
        let old: Vec<_> = file.change.old.lines().collect();
        let lives_on = |position: &&usize| {
            let own = words(old[**position]);
            own.intersection(&self.words).count() as f64 >= REWORDED * own.len() as f64
                || self.squeezed.contains(&squeeze(old[**position]))
        };
        let sample = &lost[..lost.len().min(MOST_LINES)];
        sample.iter().filter(lives_on).count() * 2 >= sample.len().max(1)
    }
}
