//! Whether lines that a change removes live on in another layout or wording.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::diff::FileChange;
use super::footprint::{self, Mark, has, squeeze};
use super::remarks;
use crate::protocol::text::is_word_char;

/// A removed line whose words come back to this degree was edited, and not taken out.
const REWORDED: f64 = 0.7;
/// Each line is searched for in all that is new, so no more than this many are.
const MOST_LINES: usize = 200;

fn words(text: &str) -> HashSet<String> {
    text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The code that a change adds to any of its files. It is gathered when it is first asked about.
pub struct Fresh<'a> {
    files: Vec<(&'a FileChange, &'a Mark)>,
    /// Its words, and its text without layout.
    gathered: OnceCell<(HashSet<String>, String)>,
}

impl<'a> Fresh<'a> {
    pub fn new(files: impl Iterator<Item = (&'a FileChange, &'a Mark)>) -> Self {
        Self { files: files.collect(), gathered: OnceCell::new() }
    }

    fn gather(&self) -> (HashSet<String>, String) {
        let mut code = String::new();
        for (change, mark) in &self.files {
            for (text, line) in change.new.lines().zip(footprint::lines(&change.path, &change.new)) {
                // A line of signs alone has no hash, and may complete one that was wrapped.
                let is_new = line.is_none_or(|line| has(&mark.added, &line) || has(&mark.arrived, &line));
                if is_new && !remarks::is_comment(&change.path, text) {
                    code.extend([text, "\n"]);
                }
            }
        }
        (words(&code), squeeze(&code))
    }

    /// Whether at least half of these removed lines are in it, in some form.
    pub fn has_most_of(&self, lost: &[&str]) -> bool {
        let (known, squeezed) = self.gathered.get_or_init(|| self.gather());
        let lives_on = |text: &&&str| {
            let own = words(text);
            own.intersection(known).count() as f64 >= REWORDED * own.len() as f64
                || squeezed.contains(&squeeze(text))
        };
        let sample = &lost[..lost.len().min(MOST_LINES)];
        sample.iter().filter(lives_on).count() * 2 >= sample.len().max(1)
    }
}
