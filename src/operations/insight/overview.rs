//! The whole memory at once, for someone who wants to browse it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;

use super::Insight;
use crate::analysis::past::PastChange;
use crate::operations::retrieve::story::{Event, story};
use crate::protocol::fold::Entry;
use crate::protocol::text::neutralise;
use crate::protocol::trust::screen::is_hostile;
use crate::repository::drift::Inspector;
use crate::repository::memory::Memory;
use crate::scars::Waiting;
use crate::{CommitId, Precedent, Record, Result, Sources};

/// The answer of [`Insight::overview`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Overview {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The commit at HEAD.
    pub head: Option<CommitId>,
    /// The files there.
    pub files: Vec<String>,
    /// Every record in any state, newest first.
    pub records: Vec<OverviewRecord>,
    /// Every fix and revert that has no record, newest first.
    pub precedents: Vec<OverviewPrecedent>,
    /// What waits for review.
    pub waiting: Vec<Waiting>,
}

/// A record in an [`Overview`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct OverviewRecord {
    /// The record.
    #[serde(flatten)]
    pub record: Record,
    /// What has happened to it, oldest first.
    pub story: Vec<Event>,
}

/// A fix or a revert in an [`Overview`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct OverviewPrecedent {
    /// What happened, and why.
    #[serde(flatten)]
    pub precedent: Precedent,
    /// The source files that it changed, as they are named today.
    pub paths: Vec<String>,
}

fn shown(path: &str) -> Option<String> {
    (!is_hostile(path)).then(|| neutralise(path).into_owned())
}

fn chart(memory: &Memory, past: &PastChange) -> Option<OverviewPrecedent> {
    let today =
        past.files.iter().flat_map(|file| memory.follow(&file.footprint.path, Some(past.site.number)));
    let paths: BTreeSet<_> = today.filter_map(|path| shown(&path)).collect();
    let precedent =
        Precedent::of(memory, past, paths.first().unwrap_or(&past.files.first()?.footprint.path), None)?;
    Some(OverviewPrecedent { precedent, paths: paths.into_iter().collect() })
}

impl Insight<'_> {
    /// Every file, record and precedent, and what waits for review.
    pub fn overview(&self) -> Result<Overview> {
        let waiting = self.repo.scars().queue()?.waiting;
        self.repo.read(|memory| {
            let files =
                memory.head_tree().map(|tree| memory.objects.files(tree)).transpose()?.unwrap_or_default();
            let precedents =
                if self.repo.uses_precedents() { memory.all_precedents(|_| true)? } else { Vec::new() };
            let speaking = precedents
                .iter()
                .filter(|past| memory.stands(past) && memory.declared_on(past.site.commit).is_empty());

            let mut entries = memory.all();
            entries.retain(|entry| !entry.is_tombstone());
            entries.sort_by_key(|entry| Reverse(entry.time()));
            let inspector = Inspector { memory, now: &memory.present };
            let with_story =
                |entry: &Entry| OverviewRecord { record: entry.publish(), story: story(&inspector, entry) };

            Ok(Overview {
                head: memory.tips.head,
                files: files.iter().filter_map(|file| shown(&file.path)).collect(),
                records: entries.iter().map(|entry| with_story(entry)).collect(),
                precedents: speaking.filter_map(|past| chart(memory, past)).collect(),
                waiting: waiting.clone(),
                sources: memory.sources(),
            })
        })
    }
}
