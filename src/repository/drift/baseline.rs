//! The digests that drift is measured from.

use std::collections::{BTreeMap, HashSet};

use super::Inspector;
use crate::Repo;
use crate::protocol::digest::syntax::Language;
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::ScarFile;
use crate::protocol::limits;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::Key;
use crate::repository::git::Side;
use crate::repository::memory::{Memory, own_paths};

/// A digest for each `path` and `path#symbol`.
pub type Baseline = BTreeMap<String, String>;

/// The one key of a scar file's baseline that is no path.
pub const RECORDED_AT: &str = "recorded_at";

pub fn split_key(key: &str) -> (&str, Option<&str>) {
    key.rsplit_once('#')
        .filter(|(file, _)| Language::of(file).is_some())
        .map_or((key, None), |(file, name)| (file, Some(name)))
}

impl Inspector<'_> {
    /// A scar file has its baseline in it. That of a commit record is its symbols as of its commit.
    pub(super) fn baseline_of(&self, entry: &Entry) -> Baseline {
        if let Some(scar) = entry.in_file().and_then(|d| d.scar()) {
            let places: Vec<_> = self.memory.anchors(&entry.block);
            let exact: HashSet<_> = places.iter().map(Pattern::as_str).collect();
            let anchored = |file: &str| exact.contains(file) || places.iter().any(|place| place.covers(file));
            let recorded =
                scar.baseline.iter().filter_map(|(key, digest)| Some((path::anchor(key)?, digest.clone())));
            return recorded.filter(|(key, _)| key != RECORDED_AT && anchored(split_key(key).0)).collect();
        }
        let names: Vec<_> = entry.block.all(Key::Symbol).map(str::to_owned).collect();
        let latest = entry.latest();
        let Some(commit) = latest
            .commit()
            .filter(|_| !names.is_empty())
            .and_then(|site| self.memory.objects.commit(site.commit))
        else {
            return Baseline::new();
        };
        let same: Vec<_> =
            entry.declarations.iter().filter(|d| d.commit() == latest.commit()).cloned().collect();
        let places: Vec<_> = self
            .memory
            .anchors(&entry.block)
            .into_iter()
            .chain(own_paths(&same).into_iter().map(Pattern::literal))
            .collect();
        let then = self.memory.repo.snapshot(Side::Tree(commit.tree));
        let mut baseline = Inspector { memory: self.memory, now: &then }.measure(&places, &names);
        baseline.retain(|key, _| split_key(key).1.is_some());
        baseline
    }

    /// The newest committed version of a file that `fits`.
    pub fn version(&self, file: &str, fits: impl Fn(&[u8]) -> bool) -> Option<Vec<u8>> {
        const MOST_VERSIONS: usize = 500;
        let (git, objects) = (&self.memory.repo.git, &self.memory.objects);
        let commits =
            self.memory.or_gap(git.commits_changing(&[Pattern::literal(file.to_owned())], MOST_VERSIONS))?;
        let content = |id| objects.blob(objects.lookup(objects.commit(id)?.tree, file)?, limits::INPUT);
        commits.into_iter().filter_map(content).find(|bytes| fits(bytes))
    }
}

impl Repo {
    /// The baseline of a scar's anchors as they are in the working tree.
    pub(crate) fn baseline(&self, memory: &Memory, scar: &ScarFile) -> Baseline {
        let places: Vec<_> = scar.anchors.files.iter().filter_map(|file| memory.anchor(file)).collect();
        let mut baseline = Inspector { memory, now: &self.present() }.measure(&places, &scar.anchors.symbols);
        baseline.insert(RECORDED_AT.into(), self.timestamp());
        baseline
    }
}
