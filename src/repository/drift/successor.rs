//! Finding a symbol that is gone from its file, under another name or in another file.

use std::collections::HashSet;

use super::accepted::{Accepted, CodeVersion, gist_of};
use super::anchors::Location;
use super::{Freshness, Inspector};
use crate::analysis::code::file_names;
use crate::protocol::digest::symbols::{self, short_name};
use crate::repository::snapshot::source_text;

/// The share of their pairs of tokens that two versions of one symbol have in common, at least.
const ALIKE: f64 = 0.6;
/// Only so many files of a change are searched for a renamed symbol.
const MOST_FILES: usize = 20;

fn likeness(one: &[String], other: &[String]) -> f64 {
    let (one, other): (HashSet<_>, HashSet<_>) = (one.windows(2).collect(), other.windows(2).collect());
    one.intersection(&other).count() as f64 / one.union(&other).count().max(1) as f64
}

/// A symbol that is gone from its file.
struct LostSymbol<'a> {
    accepted: &'a Accepted<'a>,
    key: &'a str,
    file: &'a str,
    name: &'a str,
}

impl Inspector<'_> {
    pub(super) fn find_lost_symbol(
        &self,
        accepted: &Accepted,
        key: &str,
        file: &str,
        name: &str,
    ) -> Location {
        let lost = LostSymbol { accepted, key, file, name };
        let mut mentioning = self.memory.or_gap(self.now.containing(short_name(name))).unwrap_or_default();
        mentioning.retain(|file| self.memory.roles.of(file).is_code);
        let namesakes: Vec<_> =
            mentioning.iter().filter_map(|there| self.sighting(accepted, key, there, name)).collect();

        // A changed symbol of that name is surely the same one in a file that its own was renamed to.
        let renamed = self.renames(file);
        let is_in_renamed_file =
            |found: &&Location| found.moved_to.as_ref().is_some_and(|there| renamed.contains(there));
        let unchanged = namesakes.iter().find(|found| found.state == Freshness::Moved);
        if let Some(found) = unchanged.or_else(|| namesakes.iter().find(is_in_renamed_file)) {
            return found.clone();
        }
        let mut files = vec![file.to_owned()];
        files.extend(renamed.into_iter().chain(namesakes.into_iter().filter_map(|found| found.moved_to)));
        files.extend(
            self.uncommitted_files()
                .into_iter()
                .filter(|other| file_names::family(other) == file_names::family(file)),
        );
        self.likest(&lost, files.iter().take(MOST_FILES)).unwrap_or(Location::unmoved(Freshness::Missing))
    }

    /// Among the symbols that have appeared in these files since, the one that is most like it.
    fn likest<'f>(&self, lost: &LostSymbol, files: impl Iterator<Item = &'f String>) -> Option<Location> {
        let old_name = short_name(lost.name);
        let tokens_in = |bytes: &[u8]| {
            self.essential_tokens(CodeVersion { file: lost.file, symbol: Some(lost.name), bytes })
        };
        let mut history =
            self.changes_of(lost.file).filter_map(|commit| Some((commit, self.bytes_at(commit, lost.file)?)));
        let (last_seen, last_tokens) = history.find_map(|(commit, bytes)| {
            source_text(&bytes).contains(old_name).then(|| Some((commit, tokens_in(&bytes)?)))?
        })?;

        let mut best: Option<(f64, Location)> = None;
        for file in files {
            let Some(bytes) = self.bytes(file) else { continue };
            let earlier =
                self.memory.symbols(file, &source_text(&self.bytes_at(last_seen, file).unwrap_or_default()));
            for symbol in self.memory.symbols(file, &source_text(&bytes)) {
                if earlier.iter().any(|known| known.name == symbol.name) {
                    continue;
                }
                let mut tokens = self
                    .essential_tokens(CodeVersion { file, symbol: Some(&symbol.name), bytes: &bytes })
                    .unwrap_or_default();
                for token in tokens.iter_mut().filter(|token| *token == short_name(&symbol.name)) {
                    old_name.clone_into(token);
                }
                let share = likeness(&last_tokens, &tokens);
                if share >= ALIKE && best.as_ref().is_none_or(|(most, _)| share > *most) {
                    let is_unchanged = lost.accepted.covers_gist(lost.key, &gist_of(&tokens));
                    let found = Location {
                        state: if is_unchanged { Freshness::Moved } else { Freshness::Changed },
                        moved_to: (file != lost.file).then(|| file.clone()),
                        renamed_to: (!symbols::same_name(&symbol.name, lost.name)).then_some(symbol.name),
                        line: *symbol.lines.start(),
                    };
                    best = Some((share, found));
                }
            }
        }
        best.map(|(_, found)| found)
    }
}
