//! Which of a commit's deletions and additions are one file under a new name.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Change, Objects};
use crate::protocol::oid::Oid;
use crate::protocol::{limits, path, text};

/// A line that this many deleted files share says nothing about which one was renamed.
const COMMONPLACE: usize = 32;

#[derive(Debug, Default)]
pub struct Renames {
    /// Old and new names.
    pub files: Vec<(String, String)>,
    /// Added files that may be renames, where a partial clone lacks the blobs that would tell.
    pub undecided: Vec<String>,
    pub missing: Vec<Oid>,
}

/// For each distinct line of a file, the bytes that its occurrences take.
fn line_weights(content: &[u8]) -> HashMap<u64, usize> {
    let mut weights = HashMap::new();
    for piece in content.split(|b| *b == b'\n').flat_map(|line| line.trim_ascii_end().chunks(64)) {
        *weights.entry(text::hash(piece)).or_default() += piece.len() + 1;
    }
    weights
}

/// How many trailing components two paths share.
fn shared_tail(a: &str, b: &str) -> usize {
    a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| a == b).count()
}

impl Renames {
    /// As in git, a pair is a rename when the contents are the same or at least half alike.
    pub fn find(objects: &Objects, changes: &[Change]) -> Self {
        let only = |side: fn(&Change) -> Option<Oid>| -> Vec<(&str, Oid)> {
            changes
                .iter()
                .filter(|change| !change.is_submodule)
                .filter_map(|change| Some((change.path.as_str(), side(change)?)))
                .collect()
        };
        let (gone, added) =
            (only(|c| c.old.filter(|_| c.new.is_none())), only(|c| c.new.filter(|_| c.old.is_none())));
        let mut renames = Self::default();
        if gone.is_empty() || added.is_empty() {
            return renames;
        }
        let mut taken = HashSet::new();
        let mut by_content: HashMap<_, Vec<_>> = HashMap::new();
        for &(name, id) in &gone {
            by_content.entry((id, None)).or_default().push(name);
            by_content.entry((id, Some(path::file_name(name)))).or_default().push(name);
        }
        let exact = added.iter().flat_map(|&(new, id)| {
            let namesakes = by_content.get(&(id, Some(path::file_name(new))));
            let olds = namesakes.or(by_content.get(&(id, None)).filter(|_| !id.for_gix().is_empty_blob()));
            olds.into_iter().flatten().take(1000).map(move |old| (100, *old, new))
        });
        renames.pair(exact.collect(), &mut taken);
        let left =
            |files: &[(_, Oid)]| files.iter().copied().filter(|(name, _)| !taken.contains(name)).collect();
        let (gone, added): (Vec<_>, Vec<_>) = (left(&gone), left(&added));
        if !gone.is_empty() && !added.is_empty() {
            let similar = renames.similar(objects, &gone, &added);
            renames.pair(similar, &mut taken);
        }
        if !renames.missing.is_empty() {
            let open = added.iter().filter(|(name, _)| !taken.contains(name));
            renames.undecided = open.map(|(name, _)| (*name).to_owned()).collect();
        }
        renames
    }

    /// The changed paths, with a renamed file under its new name only.
    pub fn paths(&self, changes: &[Change]) -> Vec<String> {
        let old: HashSet<_> = self.files.iter().map(|(old, _)| old).collect();
        changes.iter().map(|change| &change.path).filter(|path| !old.contains(path)).cloned().collect()
    }

    /// Takes the best candidates first, each file once.
    fn pair<'a>(&mut self, mut candidates: Vec<(usize, &'a str, &'a str)>, taken: &mut HashSet<&'a str>) {
        candidates
            .sort_by_cached_key(|&(score, old, new)| (Reverse((score, shared_tail(old, new))), old, new));
        for (_, old, new) in candidates {
            if !taken.contains(old) && !taken.contains(new) {
                taken.extend([old, new]);
                self.files.push((old.to_owned(), new.to_owned()));
            }
        }
    }

    fn similar<'a>(
        &mut self,
        objects: &Objects,
        gone: &[(&'a str, Oid)],
        added: &[(&'a str, Oid)],
    ) -> Vec<(usize, &'a str, &'a str)> {
        let mut read = |id: Oid| {
            self.missing.extend(objects.size(id).is_none().then_some(id));
            line_weights(&objects.blob(id, limits::SOURCE).unwrap_or_default())
        };
        let (mut holders, mut sizes) = (HashMap::<u64, Vec<(usize, usize)>>::new(), Vec::new());
        for (n, (_, id)) in gone.iter().enumerate() {
            let weights = read(*id);
            sizes.push(weights.values().sum::<usize>());
            weights.into_iter().for_each(|(line, weight)| holders.entry(line).or_default().push((n, weight)));
        }
        let mut candidates = Vec::new();
        for &(new, id) in added {
            let weights = read(id);
            let (mut shared, mut commonplace) = (BTreeMap::<usize, usize>::new(), 0);
            for (line, weight) in &weights {
                match holders.get(line) {
                    Some(olds) if olds.len() > COMMONPLACE => commonplace += weight,
                    olds => olds
                        .into_iter()
                        .flatten()
                        .for_each(|(n, old)| *shared.entry(*n).or_default() += old.min(weight)),
                }
            }
            let size: usize = weights.values().sum();
            let score =
                |n: usize, bytes: usize| (bytes + commonplace).min(sizes[n]) * 100 / size.max(sizes[n]);
            let scored = shared.into_iter().map(|(n, bytes)| (score(n, bytes), gone[n].0, new));
            candidates.extend(scored.filter(|(score, ..)| *score >= 50));
        }
        candidates
    }

    /// The directories that are gone from `tree`, each with the place where most of its files went.
    pub fn directories(&self, objects: &Objects, tree: Oid) -> Vec<(String, String)> {
        let mut votes: BTreeMap<&str, BTreeMap<&str, usize>> = BTreeMap::new();
        for (old, new) in &self.files {
            let above = path::ancestors(old).zip(path::ancestors(new)).skip(1).take(shared_tail(old, new));
            for (old, new) in above.filter(|(old, new)| !old.is_empty() && !new.is_empty()) {
                *votes.entry(old).or_default().entry(new).or_default() += 1;
            }
        }
        let gone = votes.into_iter().filter(|(old, _)| objects.lookup(tree, old).is_none());
        let winner = |(old, news): (&str, BTreeMap<&str, usize>)| {
            Some((old.to_owned(), news.into_iter().max_by_key(|(_, votes)| *votes)?.0.to_owned()))
        };
        gone.filter_map(winner).collect()
    }
}
