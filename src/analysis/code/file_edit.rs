//! What one commit did to one file, as far as that shows without a lexer. A failure has hundreds of commits to
//! weigh, and a [footprint](super::footprint) of each would take several times as long as `git blame`.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::diff::{self, FileChange, Hunk};
use crate::analysis::precedent::search_terms::{CodeTerms, Counts};
use crate::protocol::text;

/// A shorter line is in every function.
const SHORTEST_LINE: usize = 4;

/// The hash of a line without what formatters change.
pub type LineKey = u32;

#[derive(Default, Serialize, Deserialize)]
pub struct FileEdit {
    /// The lines that it added, and did not just move or lay out anew. They are sorted.
    written: Vec<LineKey>,
    /// The terms of the code that it changed.
    pub terms: Counts,
}

fn squeezed<'l>(lines: &'l [&str]) -> impl Iterator<Item = u8> + 'l {
    lines.iter().flat_map(|line| line.bytes()).filter(|byte| !b" \t'\",;()\\".contains(byte))
}

pub fn line_key(line: &str) -> Option<LineKey> {
    let code = Vec::from_iter(squeezed(&[line]));
    (code.len() >= SHORTEST_LINE).then(|| text::hash(code) as LineKey)
}

impl FileEdit {
    pub fn of(change: &FileChange) -> Self {
        let (old, new) = (diff::lines(&change.old), diff::lines(&change.new));
        let mut hunks = diff::hunks(&old, &new);
        hunks.retain(|hunk| squeezed(&old[hunk.old.clone()]).ne(squeezed(&new[hunk.new.clone()])));
        let mut balance: HashMap<LineKey, i32> = HashMap::new();
        for Hunk { old: removed, new: added } in hunks.iter().cloned() {
            for (lines, sign) in [(&old[removed], -1), (&new[added], 1)] {
                lines
                    .iter()
                    .filter_map(|line| line_key(line))
                    .for_each(|key| *balance.entry(key).or_default() += sign);
            }
        }
        let mut written: Vec<_> =
            balance.into_iter().filter(|(_, count)| *count > 0).map(|(key, _)| key).collect();
        written.sort_unstable();
        let mut terms = CodeTerms::default();
        terms.add(&old, &new, hunks);
        Self { written, terms: terms.counts() }
    }

    pub fn written(&self) -> &[LineKey] {
        &self.written
    }

    pub fn wrote(&self, line: Option<LineKey>) -> bool {
        line.is_some_and(|line| self.written.binary_search(&line).is_ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reformatting_writes_nothing_and_a_new_sign_does() {
        let edit = |new: &str| {
            FileEdit::of(&FileChange::new("a.py", "total = add(a, 'b') + 1\n".into(), new.into()))
        };
        let wrapped = edit("total = add(\n    a,\n    \"b\",\n) + 1\n");
        assert!(wrapped.written.is_empty() && wrapped.terms.is_empty());
        assert!(edit("total = add(a, 'b') - 1\n").wrote(line_key("  total = add(a, \"b\") - 1")));
    }
}
