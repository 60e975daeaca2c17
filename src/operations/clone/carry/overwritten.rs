//! Keeping a person's version of a scar file when its commit is rewritten with an agent's.

use std::collections::BTreeSet;

use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Part, Rider};
use crate::protocol::trust::Writer;
use crate::repository::git::{Commit, Git};
use crate::repository::index::scar_files::content_hash;
use crate::repository::proposals::Overwritten;
use crate::repository::rewrites::{CommitRecords, Rewrite};
use crate::{Repo, Result};

pub fn scar_text(git: &Git, blob: Option<Oid>) -> Option<String> {
    git.objects().text(blob?, limits::SCAR_FILE)
}

pub fn version(git: &Git, commit: Option<Oid>, file: &str) -> Option<String> {
    let objects = git.objects();
    scar_text(git, objects.lookup(objects.commit(commit?)?.tree, file))
}

/// An amendment or a rebase takes the person's version of a file out of the history. This notes where it is.
pub fn keep_overwritten(repo: &Repo, commit: &Commit, file: &str, sources: &[Commit]) -> Result<()> {
    let has_written = |source: &&Commit| {
        let text = version(&repo.git, Some(source.id), file);
        text.is_some() && source.parents.iter().all(|parent| version(&repo.git, Some(*parent), file) != text)
    };
    let hash_in = |commit: &Commit| version(&repo.git, Some(commit.id), file).as_deref().map(content_hash);
    let replaced = sources.iter().rev().filter(|source| !commit.parents.contains(&source.id));
    for source in replaced.filter(has_written) {
        let (records, part) = (CommitRecords::read(&repo.git, [source.id])?, Part::File(file.to_owned()));
        let mut writers = records.riders(source.id).iter().filter_map(|(rider, _)| rider.writer_of(&part));
        let persons = if writers.any(Writer::is_agent) {
            repo.overwritten(file, hash_in(source))?
        } else {
            Some(source.id)
        };
        if let Some(persons) = persons {
            return repo.note_overwritten(&Overwritten {
                path: file.to_owned(),
                by: hash_in(commit),
                commit: persons,
            });
        }
    }
    Ok(())
}

/// Keeps a person's version of a scar file when anyone squashes their commit with an agent's.
/// `riders` are the new commit's.
pub fn keep_versions_squashed_over(repo: &Repo, rewrite: &Rewrite, riders: &BTreeSet<Rider>) -> Result<()> {
    let objects = repo.git.objects();
    for rider in riders.iter().filter(|_| rewrite.old.len() > 1) {
        if let Rider::WrittenBy { part: Part::File(file), writer } = rider
            && writer.is_agent()
        {
            let sources: Vec<_> = rewrite.old.iter().filter_map(|id| objects.commit(*id)).collect();
            keep_overwritten(repo, &objects.require(rewrite.new)?, file, &sources)?;
        }
    }
    Ok(())
}
