//! The diffs in a proposal, as changes to this repository's files.

use crate::analysis::code::diff::FileChange;
use crate::analysis::code::patch::{FilePatch, NEW, OLD};
use crate::analysis::code::unified::{self, Changeset};
use crate::protocol::format::message;
use crate::protocol::format::revert::Graph;
use crate::protocol::limits;
use crate::protocol::record::{Key, split_trailer};
use crate::protocol::trust::Writer;
use crate::repository::Repo;
use crate::repository::comparison::text_to_judge;
use crate::repository::snapshot::Snapshot;
use crate::{Error, Result, Shown};

/// What the text that comes with a change says about it.
#[derive(Default)]
pub struct Description {
    /// The ids that it supersedes.
    pub supersedes: Vec<String>,
    /// Who wrote it, as a mail or a log says.
    pub author: Option<Writer>,
    /// The text as a commit message.
    pub message: String,
}

/// A proposal, taken apart.
#[derive(Default)]
pub struct Parts {
    pub diffs: Vec<(Description, Vec<FileChange>)>,
    /// Its sentences, each on the line where it stood.
    pub prose: String,
    /// The files that its diffs change and that this repository does not have.
    pub unknown_files: Vec<String>,
}

pub fn take_apart(repo: &Repo, proposal: &str) -> Result<Parts> {
    limits::INPUT.check("the proposal", proposal.len())?;
    let text = unified::without_colour(proposal);
    let Some(diffs) = unified::parse(&text)? else {
        if is_list_of_files(repo, &text) {
            return Err(unified::refuse("a list of file names"));
        }
        return Ok(Parts { prose: text.into_owned(), ..Parts::default() });
    };
    let snapshots: Vec<_> = [repo.present()].into_iter().chain(repo.committed()).collect();
    let mut parts = Parts { prose: without_records(&diffs.prose), ..Parts::default() };
    for changeset in &diffs.changesets {
        let mut changes = Vec::new();
        for (position, patch) in changeset.files.iter().enumerate() {
            let (mut change, is_known) = whole_file(repo, patch, changeset.blobs.get(&position), &snapshots)?;
            if patch.is_binary {
                change = behind_binary(repo, change, changeset.blobs.get(&position), &snapshots)?;
            }
            if !is_known && patch.names[OLD].is_some() {
                parts.unknown_files.push(change.old_path.clone());
            }
            changes.push(change);
        }
        parts.diffs.push((described(changeset), changes));
    }
    Ok(parts)
}

/// Whether a text only names files of this repository. One bare word may as well be a proposal.
fn is_list_of_files(repo: &Repo, text: &str) -> bool {
    let names = unified::listed_names(text);
    let is_here = |name: &String| {
        repo.is_real_name(name) || repo.locate(name.as_ref()).is_ok_and(|path| repo.is_real_name(&path))
    };
    // A file that the change deletes is not here any more, and has no space as a sentence would.
    let could_be_name = |name: &String| !name.contains(' ') || is_here(name);
    names.iter().all(could_be_name) && names.iter().any(|name| name.contains(['/', '.']) && is_here(name))
}

/// Git shows no lines for a file that is marked `-diff` or is large, and calls it binary. They
/// are then read from the blobs that the diff names.
fn behind_binary(
    repo: &Repo,
    change: FileChange,
    blobs: Option<&[String; 2]>,
    snapshots: &[Snapshot],
) -> Result<FileChange> {
    if let Some([old, new]) = blobs
        && let Some(old) = named_content(repo, old, &change.old_path)?
        && let Some(new) = named_content(repo, new, &change.path)?
    {
        let old = text_to_judge(&old).unwrap_or_default();
        match text_to_judge(&new) {
            Some(new) => return Ok(FileChange { old, new, ..change }),
            None if old.is_empty() => return Ok(change),
            // Text that turns binary would hide what is added to it.
            None => {}
        }
    }
    let versions =
        snapshots.iter().map(|snapshot| snapshot.read(&change.old_path)).collect::<Result<Vec<_>>>()?;
    if versions
        .into_iter()
        .flatten()
        .filter(|bytes| bytes.len() <= limits::SOURCE.bytes)
        .any(|bytes| text_to_judge(&bytes).is_some())
    {
        return Err(Error::invalid(
            format!("the diff does not show the lines of `{}`, which is text", Shown::screened(&change.path)),
            "give the output of `git diff --text`",
        ));
    }
    Ok(change)
}

/// The content whose id starts with these digits, if git or the working tree has it.
fn named_content(repo: &Repo, digits: &str, path: &str) -> Result<Option<Vec<u8>>> {
    if digits.bytes().all(|digit| digit == b'0') {
        return Ok(Some(Vec::new()));
    }
    let objects = repo.git.objects();
    if let Some(content) = objects.expand(digits).and_then(|id| objects.blob(id, limits::SOURCE)) {
        return Ok(Some(content));
    }
    let Ok(file) = repo.inside(path) else { return Ok(None) };
    if !file.metadata().is_ok_and(|meta| meta.is_file() && meta.len() <= limits::SOURCE.bytes as u64) {
        return Ok(None);
    }
    let is_named = repo.git.blob_of(path)?.is_some_and(|id| id.to_string().starts_with(digits));
    if is_named { repo.present().read(path) } else { Ok(None) }
}

/// The path of one side of a patch: the likeliest reading of its name that is a file here.
fn path_of(repo: &Repo, patch: &FilePatch, side: usize, snapshots: &[Snapshot]) -> Option<String> {
    let candidates = patch.candidates(side);
    let is_file = |name: &String| snapshots.iter().any(|snapshot| !matches!(snapshot.read(name), Ok(None)));
    // `git diff --relative` names files from the working directory.
    let readings = |name: &&str| [(*name).to_owned()].into_iter().chain(repo.locate(name.as_ref()).ok());
    // A new file is not there yet, so a namesake in another directory says nothing about it.
    let considered = if patch.names[OLD].is_none() { 1 } else { candidates.len() };
    let existing = candidates.iter().take(considered).flat_map(readings).find(is_file);
    existing.or(candidates.first().map(|name| (*name).to_owned()))
}

/// A patch as a whole file, by what that holds in the working tree or at HEAD, and whether it is there.
fn whole_file(
    repo: &Repo,
    patch: &FilePatch,
    blobs: Option<&[String; 2]>,
    snapshots: &[Snapshot],
) -> Result<(FileChange, bool)> {
    let (old_path, path) = (path_of(repo, patch, OLD, snapshots), path_of(repo, patch, NEW, snapshots));
    let path = path.or(old_path.clone()).unwrap_or_default();
    let old_path = old_path.unwrap_or(path.clone());
    let mut versions = Vec::new();
    for snapshot in snapshots {
        versions
            .extend(snapshot.text(&old_path)?.map_or_else(|| snapshot.text(&path), |text| Ok(Some(text)))?);
    }
    // Hunks alone may start inside a string or a comment, so the version that the diff names is the next best.
    let named = || {
        let objects = repo.git.objects();
        let blob = objects.expand(&blobs?[OLD])?;
        objects.blob(blob, limits::SOURCE).as_deref().and_then(text_to_judge)
    };
    Ok((patch.complete(&old_path, &path, &versions, named), !versions.is_empty()))
}

/// What the commit message or the mail before a diff says about it.
fn described(changeset: &Changeset) -> Description {
    let message = changeset.preamble.split("\n---").next().unwrap_or_default();
    let blocks = message::read(message).blocks();
    let author =
        message.lines().find_map(|line| line.strip_prefix("From: ").or(line.strip_prefix("Author: ")));
    Description {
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
