//! What an answer rests on: how much of the history and the notes could be seen, and what could not.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use super::Memory;
use crate::Result;
use crate::protocol::fold::Entry;
use crate::protocol::format::scar;
use crate::protocol::oid::Oid;
use crate::protocol::record::RecordId;
use crate::protocol::{path, text};
use crate::repository::index::schema::{FACTS, LOOSE_ANCHORS, NOTES, STRANDED, TROUBLED};
use crate::repository::rewrites::{LONGEST_BRANCH, Lead, Tracer, filter_map, has_filter_map};
use crate::repository::sources::{History, Notes, Sources, Stranded, Unreadable};
use crate::repository::withdrawn::Withdrawn;

/// So many damaged objects are named. `git fsck` names all.
const MOST_DAMAGED: usize = 8;

impl Memory<'_> {
    /// What the answers so far rest on.
    pub fn sources(&self) -> Sources {
        let notes = self.or_gap(self.notes_state()).unwrap_or(Notes::Unfetched);
        let stranded = self.or_gap(self.stranded()).unwrap_or_default();
        let unreadable = self.unreadable().into_iter().collect();
        // Whoever reads only the latest commits says so in other words: the clone is not shallow.
        let is_cut_short = self.repo.recent_only && self.history == History::Shallow;
        let history = if is_cut_short { History::Ready } else { self.history };
        Sources { history, notes, unreadable, stranded, unmatched: Vec::new() }
    }

    fn notes_state(&self) -> Result<Notes> {
        let git = &self.repo.git;
        let remotes = git.remotes();
        let mut any_was_asked = remotes.is_empty();
        for remote in &remotes {
            any_was_asked = any_was_asked || git.was_asked(remote)?;
        }
        // Commits that came without their notes matter once they are part of HEAD.
        let is_behind =
            git.bare_fetches()?.iter().flat_map(|fetch| &fetch.tips).any(|tip| self.is_reachable(*tip));
        Ok(if !any_was_asked || is_behind {
            Notes::Unfetched
        } else if self.tips.notes.is_empty() {
            Notes::Absent
        } else {
            Notes::Present
        })
    }

    fn unreadable(&self) -> BTreeSet<Unreadable> {
        let mut unreadable = self.trouble.borrow().clone();
        unreadable.extend(self.repo.policy_gap.clone());
        unreadable.extend(self.unfetched_files());
        // A partial clone lacks thousands, and has them all right.
        let lacking = self.index.meta.missing.iter().copied().filter(|_| self.repo.promisor().is_none());
        let damage = self.objects.damage(lacking.take(MOST_DAMAGED)).into_iter().take(MOST_DAMAGED);
        unreadable.extend(
            damage.map(|error| {
                Unreadable::new("the repository", &format!("{}; run `git fsck`", error.chain()))
            }),
        );
        unreadable.extend(self.or_gap(self.anchors_lost_to_filter()).into_iter().flatten());
        if self.repo.git.common_dir.join("info/grafts").exists() {
            let cause = "its grafts are not followed; run `git replace --convert-graft-file`";
            unreadable.insert(Unreadable::new("info/grafts", cause));
        }
        unreadable.extend(self.files.iter().filter_map(|file| file.state.clone().err()));
        for name in &self.index.meta.broken_notes {
            unreadable.insert(Unreadable::new(name, "its objects cannot be read; fetch it again"));
        }
        for commit in self.index.cache.list(&TROUBLED, "").into_iter().filter(|id| self.is_reachable(*id)) {
            let place = format!("commit {commit}");
            let notes = self.index.cache.get(&NOTES, commit).unwrap_or_default();
            let own = self.index.cache.get(&FACTS, commit).map(|facts| facts.left_out).unwrap_or_default();
            let left_out = own.iter().chain(notes.values().flat_map(|note| &note.left_out));
            unreadable.extend(left_out.map(|cause| Unreadable::over_limit(&place, cause)));
            if notes.values().any(|note| note.lost) {
                let cause = "its note is not in this clone; run `git scars notes fetch`";
                unreadable.insert(Unreadable::new(&place, cause));
            }
        }
        unreadable
    }

    /// The anchors that git-filter-repo has renamed past recognition. Their records are found nowhere.
    fn anchors_lost_to_filter(&self) -> Result<Vec<Unreadable>> {
        if !has_filter_map(&self.repo.git) {
            return Ok(Vec::new());
        }
        let mut loose = self.index.cache.list(&LOOSE_ANCHORS, "");
        loose.retain(|(commit, id, place)| {
            let is_anchored =
                |entry: Rc<Entry>| entry.in_force() && entry.scope.iter().any(|own| own.base() == place);
            self.is_reachable(*commit) && !self.exists(place) && self.entry(id).is_some_and(is_anchored)
        });
        let map = if loose.is_empty() { Default::default() } else { filter_map(&self.repo.git)? };
        loose.retain(|(commit, ..)| map.iter().any(|(old, new)| new == commit && old != new));
        let gap = |(_, id, place): &(Oid, String, String)| {
            let cause = format!(
                "{id} names this, and git-filter-repo has left no such place; run `git scars edit {id}`"
            );
            Unreadable::new(place, &cause)
        };
        Ok(loose.iter().map(gap).chain(self.scars_moved_by_filter()).collect())
    }

    /// A filter that moves the whole project into a folder takes the scar files along, to where nobody reads them.
    fn scars_moved_by_filter(&self) -> Option<Unreadable> {
        let root = self.repo.git.root.as_ref().filter(|_| self.files.is_empty())?;
        let mut folders = root.read_dir().ok()?.flatten().map(|entry| entry.file_name());
        let moved = |folder: std::ffi::OsString| Some(path::join(folder.to_str()?, scar::DIRECTORY));
        let place =
            folders.find_map(|folder| moved(folder).filter(|place| self.blob_at_head(place).is_some()))?;
        Some(Unreadable::new(
            &place,
            "git-filter-repo has moved the scar files; move .gitscars back to the top",
        ))
    }

    /// The versions of files that the answer had to do without. They are noted down for the fetch.
    fn unfetched_files(&self) -> Option<Unreadable> {
        let missed = self.objects.missed_blobs();
        let first = missed.first()?;
        if self.repo.promisor().is_none() {
            let cause = format!(
                "it lacks {}, such as {first}; run `git fsck`",
                text::count(missed.len(), "stored file")
            );
            return Some(Unreadable::new("the repository", &cause));
        }
        // A clone that cannot be written to cannot fetch either.
        let _ = self.repo.want(&missed);
        Some(Unreadable::not_fetched(
            "the history",
            "past fixes or other versions of files could not be read",
        ))
    }

    /// The records in notes that a rewrite has left behind, and that the next hook would carry.
    fn stranded(&self) -> Result<Vec<Stranded>> {
        if !self.at_head || self.tips.notes.is_empty() || self.repo.git.is_rebasing() {
            return Ok(Vec::new());
        }
        let mut tracer = Tracer::new(&self.repo.git);
        let leads = tracer.possible_leads(|step| step.from.is_none_or(|tip| self.is_reachable(tip)))?;
        if leads.is_empty() {
            return Ok(Vec::new());
        }
        let withdrawn = Withdrawn::read(&self.repo.git)?;
        let basis = text::hash(format!("{:?}{:?}{leads:?}{withdrawn:?}", self.tips.head, self.tips.notes));
        if let Some((_, known)) = self.index.cache.get(&STRANDED, "").filter(|(digest, _)| *digest == basis) {
            return Ok(known);
        }
        let (mut stranded, mut seen) = (BTreeSet::new(), HashSet::new());
        for lead in leads.iter().filter(|lead| self.may_have_lost(lead, &mut seen)) {
            for rewrite in
                tracer.follow(lead)?.rewrites.iter().filter(|rewrite| self.is_reachable(rewrite.new))
            {
                for commit in &rewrite.old {
                    for id in self.lost_with(*commit) {
                        if !withdrawn.rules_out(&self.repo.git, &id, *commit, rewrite.new)? {
                            let candidate = Some(rewrite.new);
                            stranded.insert(Stranded { record_id: RecordId(id), commit: *commit, candidate });
                        }
                    }
                }
            }
        }
        let mut stranded = Vec::from_iter(stranded);
        stranded.dedup_by(|a, b| a.record_id == b.record_id);
        self.index.cache.put(&STRANDED, "", &(basis, stranded.clone()));
        Ok(stranded)
    }

    /// The ids in a commit's notes that nothing reachable declares.
    fn lost_with(&self, commit: Oid) -> Vec<String> {
        let notes = self.index.cache.get(&NOTES, commit).unwrap_or_default();
        let ids = notes.into_values().flat_map(|note| note.records).map(|(record, _)| record.id);
        ids.filter(|id| self.entry(id).is_none()).collect()
    }

    /// A quick look that spares most calls from comparing any commits.
    fn may_have_lost(&self, lead: &Lead, seen: &mut HashSet<Oid>) -> bool {
        let Some(tip) = lead.former_tip() else { return true };
        let line = self.objects.first_parents(tip).take(LONGEST_BRANCH);
        let mut gone = line.take_while(|commit| !self.is_reachable(commit.id) && seen.insert(commit.id));
        gone.any(|commit| !self.lost_with(commit.id).is_empty())
    }
}
