//! Finding records by place, by cue and by name.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::Memory;
use crate::protocol::fold::{self, Entry};
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::normalise_id;
use crate::repository::index::cache;
use crate::repository::index::cues::Cue;
use crate::repository::index::listing::{Sought, Summary};
use crate::repository::index::schema::{CHILDREN, CUES, IDS, MAYBE_RENAMED, RENAMED_FROM};
use crate::repository::sources::Unreadable;
use crate::{Error, Result};

impl Memory<'_> {
    fn entries(&self, ids: impl IntoIterator<Item = String>) -> Vec<Rc<Entry>> {
        let ids: BTreeSet<_> = ids.into_iter().map(|id| self.aliases().resolve(&id).to_owned()).collect();
        ids.iter().filter_map(|id| self.entry(id)).collect()
    }

    fn ids(&self) -> impl Iterator<Item = String> {
        self.index.cache.list(&IDS, "").into_iter().chain(self.summaries().map(|(_, file)| file.id.clone()))
    }

    /// Whether there may be any record at all. Most repositories have none, and pay nothing for them.
    pub fn has_records(&self) -> bool {
        self.index.meta.has_records || !self.files.is_empty()
    }

    /// Every record, in any state, by id.
    pub fn all(&self) -> Vec<Rc<Entry>> {
        self.entries(self.ids())
    }

    /// Each scar file as a record of its own, whatever else has its id.
    pub fn file_entries(&self) -> Vec<Rc<Entry>> {
        let alone = |(path, summary): (&str, &Summary)| {
            let others = self.mentions(&summary.id).into_iter().filter(|d| d.id != summary.id);
            let mut entry = fold::fold(
                &summary.id,
                others.chain(self.declared_in(path, summary)).collect(),
                self.today,
                &self.index,
            )?;
            self.fill_scope(&mut entry);
            Some(Rc::new(entry))
        };
        self.summaries().filter(|(_, file)| file.appended.is_none()).filter_map(alone).collect()
    }

    /// The records, in any state, that apply to one of these places, or whose code moved there.
    pub fn at(&self, places: &[Pattern]) -> Vec<Rc<Entry>> {
        let mut found = BTreeMap::new();
        if !self.has_records() {
            return Vec::new();
        }
        for place in places {
            let (file, names) = (place.as_str(), self.names(place));
            let moved = self.moved_into(file).into_iter().chain(self.arrived_in(file));
            found.extend(
                self.filed_at(place, &names).into_iter().chain(moved).map(|entry| (entry.id.clone(), entry)),
            );
        }
        found.into_values().collect()
    }

    /// The records whose scope covers a place, given its [`names`](Self::names).
    pub(super) fn filed_at(&self, place: &Pattern, names: &BTreeSet<String>) -> Vec<Rc<Entry>> {
        let filed = names.iter().flat_map(|name| self.index.cache.list(&CUES, Cue::Path(name).key()));
        let named = names.iter().flat_map(|name| self.anchored(name, move |anchor| anchor == name));
        let directory = if place.base().is_empty() { String::new() } else { format!("{}/", place.base()) };
        let below = self.anchored(&directory, |anchor| anchor.starts_with(&directory));
        let mut entries = self.entries(filed.map(|(id, _)| id).chain(named).chain(below));
        entries.retain(|entry| self.applies(entry, place));
        entries
    }

    /// The ids of the scar files whose anchors sort from `first` on, for as long as those `fit`.
    fn anchored(&self, first: &str, fit: impl Fn(&str) -> bool) -> impl Iterator<Item = String> {
        let all = self.files_by_place.get_or_init(|| {
            let mut all = Vec::new();
            for (n, file) in self.files.iter().enumerate() {
                all.extend(file.state.iter().flat_map(|file| &file.places).map(|place| (place.clone(), n)));
            }
            all.sort_unstable();
            all
        });
        let rest = &all[all.partition_point(|(place, _)| place.as_str() < first)..];
        let fitting = rest.iter().take_while(move |(place, _)| fit(place));
        fitting.filter_map(|(_, n)| Some(self.files[*n].state.as_ref().ok()?.id.clone()))
    }

    /// Every path that a record about `place` can be filed under: those above and below it, and
    /// the names that they had before.
    pub(super) fn names(&self, place: &Pattern) -> BTreeSet<String> {
        let mut open: Vec<_> = path::ancestors(place.base()).skip(1).map(str::to_owned).collect();
        let mut below = vec![place.base().to_owned()];
        while let Some(name) = below.pop() {
            let children = self.index.cache.list(&CHILDREN, &name);
            below.extend(children.iter().map(|child| path::join(&name, child)));
            open.extend(
                (!children.is_empty() || place.covers(&name) || name == place.base()).then_some(name),
            );
        }
        let mut names = BTreeSet::new();
        while let Some(name) = open.pop() {
            if names.contains(&name) {
                continue;
            }
            let renames = self.index.cache.list(&RENAMED_FROM, &name).into_iter();
            open.extend(renames.filter(|(number, _)| self.reachable.contains(*number)).map(|(_, old)| old));
            if !self.index.meta.missing.is_empty()
                && self.index.cache.list(&MAYBE_RENAMED, &name).iter().any(|n| self.reachable.contains(*n))
            {
                self.report(Unreadable::not_fetched(&name, "whether it was renamed cannot be told"));
            }
            names.insert(name);
        }
        names
    }

    /// The ids filed under enough of these cues, with how many of the cues each has.
    pub fn hits(&self, cues: &[Cue]) -> Vec<(String, usize)> {
        let mut lists: Vec<_> = cues.iter().map(|cue| self.index.cache.encoded(&CUES, cue.key())).collect();
        lists.retain(|list| !list.is_empty());
        let mut counts: HashMap<&str, (usize, usize, u8)> = HashMap::new();
        for (n, list) in lists.iter().enumerate() {
            for (id, needed) in
                cache::items::<(&str, u8)>(list).filter(|(_, needed)| usize::from(*needed) <= lists.len())
            {
                let (last, count, fewest) = counts.entry(id).or_insert((usize::MAX, 0, needed));
                (*count, *last, *fewest) = (*count + usize::from(*last != n), n, needed.min(*fewest));
            }
        }
        let enough = counts.into_iter().filter(|(_, (_, count, needed))| *count >= usize::from(*needed));
        let sought = Sought::new(cues);
        let files =
            self.summaries().map(|(_, file)| (file.id.clone(), file.hits(&sought))).filter(|(_, n)| *n > 0);
        enough.map(|(id, (_, count, _))| (id.to_owned(), count)).chain(files).collect()
    }

    /// The records that are filed under enough of these cues. The caller checks the match itself.
    pub fn cued(&self, cues: &[Cue]) -> Vec<Rc<Entry>> {
        self.entries(self.hits(cues).into_iter().map(|(id, _)| id))
    }

    /// The record whose id, or whose scar file's id, starts with `name`.
    pub fn find(&self, name: &str) -> Result<Rc<Entry>> {
        let by_file = |fits: &dyn Fn(&str) -> bool| {
            let files = self.summaries().filter(|(_, file)| fits(&file.name));
            files.map(|(_, file)| file.id.clone()).collect::<Vec<_>>()
        };
        let mut found = self.entries(by_file(&|own| own == name).into_iter().chain([normalise_id(name)]));
        if found.is_empty() && !name.is_empty() {
            let prefix = name.to_ascii_lowercase();
            let ids = self.ids().filter(|id| id.starts_with(&prefix) || id[2..].starts_with(&prefix));
            found = self.entries(ids.chain(by_file(&|own| own.to_ascii_lowercase().starts_with(&prefix))));
        }
        if found.len() > 1 {
            let some: Vec<_> = found.iter().take(5).map(|entry| entry.publish().name().to_owned()).collect();
            let message = format!("`{name}` fits {} records", found.len());
            return Err(Error::invalid(message, format!("give more of the id, as in {}", some.join(", "))));
        }
        found.pop().ok_or_else(|| {
            let gaps = self.sources().gaps();
            let hint = gaps.first().map_or("`git scars list` shows the ids", String::as_str);
            Error::invalid(format!("no record has the id `{name}`"), hint)
        })
    }
}
