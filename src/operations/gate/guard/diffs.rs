//! The diffs in a proposal, as changes to this repository's files.

use crate::Result;
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::patch::{FilePatch, NEW, OLD};
use crate::analysis::code::unified::{self, Changeset};
use crate::protocol::format::message;
use crate::protocol::record::{Key, split_trailer};
use crate::protocol::trust::Writer;
use crate::repository::Repo;
use crate::repository::snapshot::Snapshot;

/// One change that is judged on its own.
#[derive(Default)]
pub(super) struct Proposed {
    pub changes: Vec<FileChange>,
    /// The ids that the text before it says it supersedes.
    pub supersedes: Vec<String>,
    /// Who that text says wrote it, as a mail or a log does.
    pub author: Option<Writer>,
    /// That text as a commit message.
    pub message: String,
}

/// A proposal, taken apart.
#[derive(Default)]
pub(super) struct Parts {
    pub diffs: Vec<Proposed>,
    /// Its sentences, each on the line where it stood.
    pub prose: String,
    /// The files that its diffs change and that this repository does not have.
    pub unknown_files: Vec<String>,
}

impl Repo {
    pub(super) fn take_apart(&self, proposal: &str) -> Result<Parts> {
        let text = unified::without_colour(proposal);
        let Some(diffs) = unified::parse(&text)? else {
            return Ok(Parts { prose: text.into_owned(), ..Parts::default() });
        };
        let snapshots: Vec<_> = [self.present()].into_iter().chain(self.committed()).collect();
        let mut parts = Parts { prose: without_records(&diffs.prose), ..Parts::default() };
        for changeset in &diffs.changesets {
            let mut proposed = described(changeset);
            for patch in &changeset.files {
                let (change, is_known) = self.whole_file(patch, &snapshots);
                if !is_known && patch.names[OLD].is_some() {
                    parts.unknown_files.push(change.old_path.clone());
                }
                proposed.changes.push(change);
            }
            parts.diffs.push(proposed);
        }
        Ok(parts)
    }

    /// The path of one side of a patch: the likeliest reading of its name that is a file here.
    fn path_of(&self, patch: &FilePatch, side: usize, snapshots: &[Snapshot]) -> Option<String> {
        let candidates = patch.candidates(side);
        let is_file = |name: &String| snapshots.iter().any(|snapshot| snapshot.read(name).is_some());
        // `git diff --relative` names files from the working directory.
        let readings = |name: &&str| [(*name).to_owned()].into_iter().chain(self.locate(name.as_ref()).ok());
        // A new file is not there yet, so a namesake in another directory says nothing about it.
        let considered = if patch.names[OLD].is_none() { 1 } else { candidates.len() };
        let existing = candidates.iter().take(considered).flat_map(readings).find(is_file);
        existing.or(candidates.first().map(|name| (*name).to_owned()))
    }

    /// A patch as a whole file, by what that holds in the working tree or at HEAD, and whether it is there.
    fn whole_file(&self, patch: &FilePatch, snapshots: &[Snapshot]) -> (FileChange, bool) {
        let (old_path, path) = (self.path_of(patch, OLD, snapshots), self.path_of(patch, NEW, snapshots));
        let path = path.or(old_path.clone()).unwrap_or_default();
        let old_path = old_path.unwrap_or(path.clone());
        let version = |snapshot: &Snapshot| snapshot.text(&old_path).or_else(|| snapshot.text(&path));
        let versions: Vec<_> = snapshots.iter().filter_map(version).collect();
        (patch.complete(&old_path, &path, &versions), !versions.is_empty())
    }
}

/// What the commit message or the mail before a diff says about it.
fn described(changeset: &Changeset) -> Proposed {
    let message = changeset.preamble.split("\n---").next().unwrap_or_default();
    let blocks = message::read(message).blocks();
    let author =
        message.lines().find_map(|line| line.strip_prefix("From: ").or(line.strip_prefix("Author: ")));
    Proposed {
        changes: Vec::new(),
        supersedes: blocks.iter().flat_map(|block| block.all(Key::Supersedes)).map(str::to_owned).collect(),
        author: author.map(Writer::parse),
        message: without_headers(message),
    }
}

/// A commit message without what a mail or a log puts before its subject.
fn without_headers(text: &str) -> String {
    let is_header = |line: &&str| {
        ["commit ", "From ", "From: ", "Author:", "Date:", "Merge:"]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let lines = text.lines().skip_while(|line| line.trim().is_empty() || is_header(line));
    lines.flat_map(|line| [line.trim_start().trim_start_matches("Subject: "), "\n"]).collect()
}

/// A record that comes with a change proposes nothing by what it rules out or forbids.
fn without_records(prose: &str) -> String {
    let is_record = |line: &str| {
        split_trailer(line.trim_start()).is_some_and(|(key, _)| crate::protocol::record::is_record_key(key))
    };
    prose.lines().flat_map(|line| [if is_record(line) { "" } else { line }, "\n"]).collect()
}
