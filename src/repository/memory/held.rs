//! Scar files that a coding agent has changed. Each counts as a person last wrote it, until a person decides.

use std::collections::{BTreeMap, BTreeSet};

use super::Memory;
use super::declarations::ScarChange;
use crate::Lifecycle;
use crate::protocol::fold::{Ancestry, Chronicle, Site};
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::record::Part;
use crate::protocol::trust::Writer;
use crate::repository::index::listing::{ListedFile, ScarListing};
use crate::repository::index::scar_files::content_hash;
use crate::repository::index::schema::{AGENTS_FILES, SCAR_FILE};
use crate::repository::proposals::Action;

/// A scar file that an agent's commit has changed or deleted.
#[derive(Clone)]
pub struct HeldFile {
    pub path: String,
    pub record_id: String,
    pub agent: String,
    /// The person's version, which counts, and the hash of its text.
    pub blob: Oid,
    pub content: u64,
    /// The commit that wrote that version, and its author.
    pub written: (Site, Writer),
    /// The file that has the agent's version, unless there is none.
    pub replacement: Option<String>,
    /// Whether the person's version is back in the file, so that nothing is left to decide.
    pub is_put_back: bool,
}

/// The commits in which an agent changed one file, each with the agent's name.
type AgentsChanges = Vec<(Site, String)>;

impl Memory<'_> {
    fn listed(&self, path: &str, blob: Option<Oid>) -> Option<ListedFile> {
        self.index
            .scar_files_in_blobs(&self.objects, blob.map(|blob| (path.to_owned(), blob)).into_iter())
            .pop()
    }

    /// A file that an agent was not allowed to commit counts as HEAD has it.
    pub(super) fn hold_refused_changes(&self, listing: &mut ScarListing) {
        for proposal in self.or_gap(self.repo.open_proposals()).unwrap_or_default() {
            let Action::ChangeFile { path, .. } = proposal.action else { continue };
            listing.retain(|file| file.path != path);
            listing.extend(self.listed(&path, self.blob_at_head(&path)));
        }
    }

    /// Puts the persons' versions in the place of those that agents have committed.
    pub(super) fn hold_committed_changes(&mut self) {
        let changes = self.agents_changes();
        for (path, of_agents) in &changes {
            let Some((mut held, old)) = self.held_file(path, of_agents) else { continue };
            let has_same_id =
                |file: &&ListedFile| file.state.as_ref().is_ok_and(|it| it.id == held.record_id);
            let moved_to = self.files.iter().filter(has_same_id).find(|file| file.path != *path);
            let moved_to = moved_to.map(|file| file.path.clone());
            if moved_to.as_ref().is_some_and(|file| !self.is_still_agents(file, &changes)) {
                continue;
            }
            self.files.retain(|file| file.path != *path && Some(&file.path) != moved_to.as_ref());
            self.files.push(old);
            held.replacement = held.replacement.or(moved_to);
            self.held.push(held);
        }
    }

    fn agents_changes(&self) -> BTreeMap<String, AgentsChanges> {
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        let filed =
            if self.tips.notes.is_empty() { Vec::new() } else { self.index.cache.list(&AGENTS_FILES, "") };
        for (commit, path) in BTreeSet::from_iter(filed) {
            let Some(facts) = self.facts(commit) else { continue };
            if let Some(agent) = self.agent_behind(&facts.author, commit, &Part::File(path.clone())) {
                changes.entry(path).or_default().push((facts.site, agent.name));
            }
        }
        changes
    }

    /// The changes that persons have made to a file, and those of agents that no person has written over.
    fn undecided(&self, path: &str, of_agents: &AgentsChanges) -> (Vec<ScarChange>, AgentsChanges) {
        let mut of_persons = self.edits_of(path);
        of_persons.retain(|edit| of_agents.iter().all(|(site, _)| site.commit != edit.site.commit));
        let is_decided =
            |site: &Site| of_persons.iter().any(|edit| self.index.reaches(edit.site.number, site.number));
        let open = of_agents.iter().filter(|(site, _)| !is_decided(site)).cloned().collect();
        (of_persons, open)
    }

    fn is_still_agents(&self, path: &str, changes: &BTreeMap<String, AgentsChanges>) -> bool {
        let is_undecided =
            changes.get(path).is_some_and(|of_agents| !self.undecided(path, of_agents).1.is_empty());
        is_undecided && self.persons_uncommitted(path).is_none()
    }

    fn blob_in(&self, commit: Oid, path: &str) -> Option<Oid> {
        self.objects.lookup(self.objects.commit(commit)?.tree, path)
    }

    fn hash_of(&self, blob: Option<Oid>) -> Option<u64> {
        self.objects.text(blob?, limits::SCAR_FILE).as_deref().map(content_hash)
    }

    /// The hash of what a person's command has written to a file since HEAD.
    fn persons_uncommitted(&self, path: &str) -> Option<u64> {
        let now = self.or_gap(self.repo.scar_file_hash(path))?.filter(|_| self.has_uncommitted_edit(path))?;
        self.or_gap(self.repo.is_persons_version(path, Some(now)))?.then_some(now)
    }

    /// The person's version that the agent's `first` change has replaced. Where that change rewrote the
    /// person's commit, only this clone knows.
    fn persons_version(&self, path: &str, first: Site, of_persons: Vec<ScarChange>) -> Option<ScarChange> {
        let overwritten =
            self.or_gap(self.repo.overwritten(path, self.hash_of(self.blob_at_head(path)))).flatten();
        if let Some(commit) = overwritten.and_then(|id| self.objects.commit(id)) {
            let site = Site { commit: commit.id, time: commit.time, number: first.number };
            return Some(ScarChange { site, blob: self.blob_in(commit.id, path)?, writer: commit.author });
        }
        let earlier =
            of_persons.into_iter().filter(|edit| self.index.reaches(first.number, edit.site.number));
        let latest = self.index.heads(earlier.collect(), |edit| edit.site.number);
        // Of two sides of a merge, it is the one that the agent has not taken.
        let is_gone = |edit: &ScarChange| Some(edit.blob) != self.blob_at_head(path);
        let latest =
            latest.into_iter().max_by_key(|edit| (is_gone(edit), edit.site.time, edit.site.commit))?;
        let parents = self.objects.commit(first.commit)?.parents;
        parents.into_iter().any(|parent| self.blob_in(parent, path).is_some()).then_some(latest)
    }

    fn held_file(&self, path: &str, of_agents: &AgentsChanges) -> Option<(HeldFile, ListedFile)> {
        let (of_persons, open) = self.undecided(path, of_agents);
        let (first, agent) = open.iter().min_by_key(|(site, _)| site.number)?;
        let version = self.persons_version(path, *first, of_persons)?;
        let at_head = self.blob_at_head(path);
        let is_as_agent_left_it = open.iter().any(|(site, _)| self.blob_in(site.commit, path) == at_head);
        if !is_as_agent_left_it {
            return None;
        }
        let old = self.listed(path, Some(version.blob))?;
        let summary = old.state.as_ref().ok()?;
        let (scar, _) = self.index.cache.get(&SCAR_FILE, summary.content.to_le_bytes())?;
        let decided = self.persons_uncommitted(path);
        if scar.state() == Lifecycle::Draft || decided.is_some_and(|now| now != summary.content) {
            return None;
        }
        let held = HeldFile {
            path: path.to_owned(),
            record_id: summary.id.clone(),
            agent: agent.clone(),
            blob: version.blob,
            content: summary.content,
            written: (version.site, version.writer),
            replacement: at_head.map(|_| path.to_owned()),
            is_put_back: decided.is_some() || at_head == Some(version.blob),
        };
        Some((held, old))
    }
}
