//! The functions, types and constants that only the other branch has. A fix that uses one may apply, and will not work.

use std::collections::{BTreeSet, HashMap};

use super::branch::Branch;
use crate::analysis::code::{definitions, diff, source_lines};
use crate::protocol::digest::lexer::Kind;
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::text::is_word_char;
use crate::repository::git::{Change, Commit};

/// A name that a fix uses and this branch lacks.
pub struct LackedName {
    pub name: String,
    /// The commit that defined it.
    pub commit: Oid,
}

/// Each name with the file that defines it on the other branch.
pub struct NewNames<'b> {
    branch: &'b Branch<'b>,
    files: HashMap<String, String>,
}

/// The words in the code that a commit adds to sources.
fn words_added(branch: &Branch, commit: &Commit) -> BTreeSet<String> {
    let mut changes = branch.objects.changes(commit).unwrap_or_default();
    changes.retain(|change| branch.memory.roles.of(&change.path).is_source);
    let mut words = BTreeSet::new();
    for change in branch.objects.texts_of(&changes).unwrap_or_default() {
        let [old, new] = source_lines::of_change(&change);
        let added = diff::hunks(&old, &new).into_iter().flat_map(|hunk| &new[hunk.new]);
        let tokens = added.filter(|line| !line.is_in_tests).flat_map(|line| line.tokens());
        words.extend(tokens.filter(|token| token.kind == Kind::Word).map(|token| token.text.to_owned()));
    }
    words
}

impl<'b> NewNames<'b> {
    /// For each of some fixes, the names that it lacks here.
    pub fn lacked_by(branch: &'b Branch<'b>, fixes: &[&Commit]) -> Vec<Vec<LackedName>> {
        let used = Vec::from_iter(fixes.iter().map(|fix| words_added(branch, fix)));
        let names = Self::among(branch, &used.iter().flatten().map(String::as_str).collect());
        let lacked = |(fix, words): (&&Commit, BTreeSet<String>)| {
            let named = |name: String| Some(LackedName { commit: names.definer(&name, fix)?, name });
            words.into_iter().filter_map(named).collect()
        };
        fixes.iter().zip(used).map(lacked).collect()
    }

    /// Those of some words that the other branch defines, and that no code of this one has.
    fn among(branch: &'b Branch<'b>, words: &BTreeSet<&str>) -> Self {
        let (objects, roles, mut files) = (branch.objects, &branch.memory.roles, HashMap::new());
        let text_of = |file: &Change| objects.text(file.new?, limits::SOURCE);
        let differing = objects.diff(Some(branch.tree), Some(branch.other_tree)).unwrap_or_default();
        for file in differing.iter().filter(|file| !words.is_empty() && roles.of(&file.path).is_source) {
            let text = text_of(file).unwrap_or_default();
            let used = definitions::names_in(&text).filter(|name| words.contains(name));
            files.extend(used.map(|name| (name.to_owned(), file.path.clone())));
        }
        let own = objects.diff(None, Some(branch.tree)).unwrap_or_default();
        for file in own.iter().filter(|file| roles.of(&file.path).is_code) {
            if files.is_empty() {
                break;
            }
            let text = text_of(file).unwrap_or_default();
            text.split(|c| !is_word_char(c)).filter(|it| !it.is_empty()).for_each(|it| _ = files.remove(it));
        }
        Self { branch, files }
    }

    /// The commit that defined a name, if that came before a fix.
    fn definer(&self, name: &str, fix: &Commit) -> Option<Oid> {
        let (branch, objects) = (self.branch, self.branch.objects);
        let (log, parent) = (branch.log(self.files.get(name)?), *fix.parents.first()?);
        let earlier = Vec::from_iter(log.iter().filter(|(commit, _)| branch.descends(parent, *commit)));
        let has_it = |(commit, file): &&(Oid, String)| {
            let blob = objects.commit(*commit).and_then(|commit| objects.lookup(commit.tree, file));
            let text = blob.and_then(|blob| objects.text(blob, limits::SOURCE)).unwrap_or_default();
            text.contains(name) && definitions::names_in(&text).any(|defined| defined == name)
        };
        // The newest come first, and a name is seldom taken out and brought back.
        let oldest =
            earlier.first().filter(|it| has_it(it)).map(|_| earlier.partition_point(has_it).max(1) - 1)?;
        Some(earlier[oldest].0)
    }
}
