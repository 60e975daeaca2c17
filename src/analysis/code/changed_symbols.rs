//! The symbols that a change is in.

use std::collections::{BTreeSet, HashSet};

use super::diff::FileChange;
use crate::protocol::digest::symbols::extract;

/// The innermost symbols whose code a change alters or adds, each with whether it was there before.
pub fn of(change: &FileChange) -> Vec<(String, bool)> {
    let (old, new) = (extract(&change.old_path, &change.old), extract(&change.path, &change.new));
    let mut innermost = vec![None; change.new.lines().count() + 2];
    for symbol in &new {
        innermost.get_mut(symbol.lines.clone()).unwrap_or_default().fill(Some(symbol));
    }
    let texts: Vec<_> = change.new.lines().collect();
    // The blank line beside a new inner function is no change to the one around it.
    let is_blank = |line: usize| texts.get(line - 1).is_some_and(|text| text.trim().is_empty());
    let lines = change.hunks().into_iter().flat_map(|hunk| match hunk.new.is_empty() {
        true => vec![hunk.new.start],
        false => (hunk.new.start + 1..=hunk.new.end)
            .filter(|line| !hunk.old.is_empty() || !is_blank(*line))
            .collect(),
    });
    let (names, digests): (HashSet<_>, HashSet<_>) =
        old.iter().map(|symbol| (&symbol.name, (&symbol.name, &symbol.digest))).unzip();
    let differing = lines
        .filter_map(|line| *innermost.get(line)?)
        .filter(|symbol| !digests.contains(&(&symbol.name, &symbol.digest)));
    Vec::from_iter(
        differing.map(|symbol| (symbol.name.clone(), names.contains(&symbol.name))).collect::<BTreeSet<_>>(),
    )
}
