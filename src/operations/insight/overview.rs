//! The whole memory at once, for someone who wants to browse it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use serde::Serialize;

use super::Insight;
use crate::analysis::past::PastChange;
use crate::operations::retrieve::story::{Event, story};
use crate::operations::select::focus::Target;
use crate::operations::select::score;
use crate::protocol::fold::Entry;
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::repository::drift::Inspector;
use crate::repository::memory::Memory;
use crate::scars::Waiting;
use crate::{CommitId, Precedent, Record, Result, Shown, Sources};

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
    pub files: Vec<Shown>,
    /// Every record in any state, newest first.
    pub records: Vec<OverviewRecord>,
    /// Every fix and revert that no record stands for, newest first.
    pub precedents: Vec<OverviewPrecedent>,
    /// What there is at each file and folder at HEAD that has anything.
    pub places: BTreeMap<Shown, OverviewPlace>,
    /// False if `scars.precedents` turns them off.
    pub uses_precedents: bool,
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
    /// The fixes and reverts that it was written on.
    pub stands_for: Vec<Precedent>,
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
    pub paths: Vec<Shown>,
}

/// What [`Repo::query`](crate::Repo::query) finds at a file or a folder, with all history and no limit.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct OverviewPlace {
    /// Positions in [`Overview::records`].
    pub records: Vec<usize>,
    /// Positions in [`Overview::precedents`].
    pub precedents: Vec<usize>,
}

/// An overview while it is put together.
struct Chart<'a> {
    memory: &'a Memory<'a>,
    records: Vec<OverviewRecord>,
    /// For a commit, the positions of the records that speak for it.
    speakers: HashMap<Oid, Vec<usize>>,
    precedents: Vec<OverviewPrecedent>,
    places: BTreeMap<String, OverviewPlace>,
    stories: HashSet<u64>,
}

impl<'a> Chart<'a> {
    /// Every record, at each of these files and the folders above them.
    fn of_records(memory: &'a Memory<'a>, files: &[String]) -> Self {
        let mut entries = memory.all();
        entries.retain(|entry| !entry.is_tombstone());
        entries.sort_by_key(|entry| Reverse(entry.time()));
        let inspector = Inspector { memory, now: &memory.present };
        let with_story = |entry: &Rc<Entry>| OverviewRecord {
            record: entry.publish(),
            story: story(&inspector, entry),
            stands_for: Vec::new(),
        };
        let positions: HashMap<_, _> = entries.iter().map(|entry| entry.id.clone()).zip(0..).collect();

        let names: BTreeSet<_> = files.iter().flat_map(|file| path::ancestors(file)).collect();
        let place = |name: &str| {
            let found = score::select(memory, &Target::at(name), |_| true);
            let records = found.iter().filter_map(|it| positions.get(&it.entry.id).copied()).collect();
            (name.to_owned(), OverviewPlace { records, precedents: Vec::new() })
        };
        let places = names.into_iter().filter(|name| !name.is_empty()).map(place).collect();
        let records = entries.iter().map(with_story).collect();
        let mut speakers: HashMap<_, Vec<_>> = HashMap::new();
        for (position, entry) in entries.iter().enumerate() {
            entry
                .speaks_for()
                .into_iter()
                .for_each(|commit| speakers.entry(commit).or_default().push(position));
        }
        Self { memory, records, speakers, precedents: Vec::new(), places, stories: HashSet::new() }
    }

    /// A fix is an entry of its own only at the places where no record speaks for it.
    fn add_precedent(&mut self, past: &PastChange) -> Option<()> {
        let names: BTreeSet<_> = past.files.iter().flat_map(|file| &file.names).collect();
        let precedent = Precedent::in_full(self.memory, past, names.first()?)?;
        let speakers = self.speakers.get(&past.site.commit).cloned().unwrap_or_default();
        for position in &speakers {
            let known = &mut self.records[*position].stands_for;
            known.extend((!known.contains(&precedent)).then(|| precedent.clone()));
        }
        let has_speaker =
            |place: &OverviewPlace| speakers.iter().any(|position| place.records.contains(position));
        // A file that is gone has no place of its own, and counts in its folder.
        let is_spoken_for = |file: &str| self.places.get(file).map_or(!speakers.is_empty(), has_speaker);
        let own: Vec<_> = names.into_iter().filter(|file| !is_spoken_for(file)).collect();
        if own.is_empty() || !self.stories.insert(precedent.story(past)) {
            return None;
        }
        for name in own.iter().flat_map(|file| path::ancestors(file)).collect::<BTreeSet<_>>() {
            if let Some(place) = self.places.get_mut(name).filter(|place| !has_speaker(place)) {
                place.precedents.push(self.precedents.len());
            }
        }
        let paths = own.into_iter().filter_map(|name| Shown::unless_hostile(name)).collect();
        self.precedents.push(OverviewPrecedent { precedent, paths });
        Some(())
    }
}

impl Insight<'_> {
    /// Every file, record and precedent, and what waits for review.
    pub fn overview(&self) -> Result<Overview> {
        let waiting = self.repo.scars().queue()?.waiting;
        self.repo.read(|memory| {
            let tree = memory.head_tree().map(|tree| memory.objects.files(tree)).transpose()?;
            let files: Vec<_> = tree.into_iter().flatten().map(|file| file.path).collect();
            let mut chart = Chart::of_records(memory, &files);
            let precedents = memory.precedents_ever_in(&[Pattern::literal(String::new())])?;
            for past in precedents.iter().filter(|past| memory.stands(past)) {
                chart.add_precedent(past);
            }
            chart.places.retain(|_, place| !(place.records.is_empty() && place.precedents.is_empty()));
            Ok(Overview {
                head: memory.tips.head,
                files: files.iter().filter_map(|file| Shown::unless_hostile(file)).collect(),
                records: chart.records,
                precedents: chart.precedents,
                places: chart
                    .places
                    .into_iter()
                    .filter_map(|(name, place)| Some((Shown::unless_hostile(&name)?, place)))
                    .collect(),
                uses_precedents: self.repo.uses_precedents(),
                waiting: waiting.clone(),
                sources: memory.sources(),
            })
        })
    }
}
