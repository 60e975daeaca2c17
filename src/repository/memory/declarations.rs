//! The repository as a [`Chronicle`]: what the protocol asks about commits is answered from the index.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::Memory;
use super::fold::{CommitHead, Facts, Note, declare_line};
use crate::protocol::fold::{Ancestry, Chronicle, Declaration, Site};
use crate::protocol::format::jsonl::ScarLine;
use crate::protocol::format::revert::{self, Graph, RevertClaim};
use crate::protocol::oid::Oid;
use crate::protocol::record::{Aliases, alias_of};
use crate::protocol::trust::Writer;
use crate::protocol::{Policy, limits};
use crate::repository::git::signature;
use crate::repository::index::listing::Summary;
use crate::repository::index::scar_files::content_hash;
use crate::repository::index::schema::{
    ALIASED, FACTS, FILE_EDITS, MENTIONS, NOTES, RECORD_REVERTED_BY, REVERTED_BY, SCAR_FILE, SIGNERS,
};
use crate::repository::policy;

/// An id, and its alias if it has one.
pub fn spellings(id: &str) -> Vec<String> {
    [id.to_owned()].into_iter().chain(alias_of(id)).collect()
}

/// A commit's change to a scar file.
pub struct ScarChange {
    pub site: Site,
    pub writer: Writer,
    /// The content that it wrote.
    pub blob: Oid,
}

impl Memory<'_> {
    /// Every declaration that has this id, follows it or supersedes it.
    pub fn mentions(&self, id: &str) -> Vec<Declaration> {
        let spellings = spellings(id);
        let commits: BTreeSet<_> =
            spellings.iter().flat_map(|id| self.index.cache.list(&MENTIONS, id)).collect();
        let mut found = Vec::new();
        for commit in commits {
            found.extend(self.declared_on(commit).iter().filter(|d| d.mentions(id)).cloned());
        }
        let files = self.files_by_id.get_or_init(|| {
            let mut by_id: HashMap<String, Vec<usize>> = HashMap::new();
            for (n, summary) in
                self.files.iter().enumerate().filter_map(|(n, f)| Some((n, f.state.as_ref().ok()?)))
            {
                let ids: BTreeSet<_> = summary.refers.iter().chain([&summary.id]).collect();
                ids.into_iter().for_each(|id| by_id.entry(id.clone()).or_default().push(n));
            }
            by_id
        });
        let files = spellings.iter().filter_map(|id| files.get(id)).flatten().map(|n| &self.files[*n]);
        found.extend(files.filter_map(|file| self.declared_in(&file.path, file.state.as_ref().ok()?)));
        found
    }

    pub fn aliases(&self) -> &Aliases {
        self.aliases.get_or_init(|| {
            let in_commits = self.index.cache.list(&ALIASED, "");
            Aliases::of(in_commits.iter().chain(self.summaries().map(|(_, file)| &file.id)))
        })
    }

    /// The declarations in a commit's message and notes, if the commit is reachable.
    pub fn declared_on(&self, commit: Oid) -> Rc<[Declaration]> {
        if let Some(known) = self.declared.borrow().get(&commit) {
            return known.clone();
        }
        let found = self.declare_commit(commit).into_iter().map(|d| d.without_aliases(self.aliases()));
        let found = Vec::from_iter(found);
        self.declared.borrow_mut().entry(commit).or_insert(found.into()).clone()
    }

    /// The declaration in a scar file, or in a line of `scars.jsonl`.
    pub fn declared_in(&self, path: &str, summary: &Summary) -> Option<Declaration> {
        let (scar, hostile) = self.index.cache.get(&SCAR_FILE, summary.content.to_le_bytes())?;
        let Some(written) = summary.appended else {
            let declared = self.declare_file(path, scar, hostile, self.last_change(path, summary.content));
            return Some(declared.without_aliases(self.aliases()));
        };
        let line = ScarLine {
            id: scar.id,
            what_broke: scar.title,
            never_again: scar.lesson,
            created_at: String::new(),
        };
        Some(declare_line(&line, written, hostile))
    }

    /// The commit that wrote this content, unless the file has an uncommitted edit.
    fn last_change(&self, path: &str, content: u64) -> Option<(Site, Writer)> {
        if let Some(held) = self.held.iter().find(|held| held.path == path && held.content == content) {
            return Some(held.written.clone());
        }
        let edits = self.edits_of(path);
        edits.first()?;
        let committed = self.objects.lookup(self.head_tree()?, path)?;
        self.objects.text(committed, limits::SCAR_FILE).filter(|text| content_hash(text) == content)?;
        self.latest_edit(edits.iter().filter(|edit| edit.blob == committed))
    }

    /// The reachable changes to a scar file.
    pub fn edits_of(&self, path: &str) -> Vec<ScarChange> {
        let all = self.index.cache.list(&FILE_EDITS, path).into_iter();
        let reachable = all.filter(|(site, ..)| self.reachable.contains(site.number));
        reachable.map(|(site, writer, blob)| ScarChange { site, writer, blob }).collect()
    }

    /// The commit that first had a scar file, and its author.
    pub fn first_edit(&self, path: &str) -> Option<(Site, Writer)> {
        self.edits_of(path)
            .into_iter()
            .map(|edit| (edit.site, edit.writer))
            .min_by_key(|(site, _)| site.number)
    }

    fn latest_edit<'e>(&self, edits: impl Iterator<Item = &'e ScarChange>) -> Option<(Site, Writer)> {
        let heads = self.index.heads(edits.collect(), |edit| edit.site.number);
        let latest = heads.into_iter().max_by_key(|edit| (edit.site.time, edit.site.commit))?;
        Some((latest.site, latest.writer.clone()))
    }

    /// The change that gave a file the content that it has in the commit `holder`, as last made in
    /// the history of the commit `until`.
    fn edit_behind(&self, path: &str, holder: Oid, until: Oid) -> Option<(Site, Writer)> {
        let blob = self.objects.lookup(self.objects.commit(holder)?.tree, path)?;
        let edits = self.edits_of(path);
        self.latest_edit(edits.iter().filter(|edit| edit.blob == blob && self.contains(until, edit.site)))
    }

    /// The changes from which git made a commit's version of a file, if it is a merge or a revert.
    fn ingredients(&self, path: &str, id: Oid) -> Vec<(Site, Writer)> {
        let Some(commit) = self.objects.commit(id) else { return Vec::new() };
        let is_revert = revert::names_a_target(&commit.message);
        match &commit.parents[..] {
            [] => Vec::new(),
            [parent] if is_revert => Vec::from_iter(self.edit_behind(path, id, *parent)),
            [_] => Vec::new(),
            sides => sides.iter().filter_map(|side| self.edit_behind(path, *side, *side)).collect(),
        }
    }

    /// Whether a file in the working tree differs from its committed version.
    pub fn has_uncommitted_edit(&self, path: &str) -> bool {
        let committed = self.head_tree().and_then(|tree| self.objects.lookup(tree, path));
        let committed = committed.and_then(|blob| self.objects.text(blob, limits::INPUT));
        committed.as_deref().map(content_hash) != self.text(path).as_deref().map(content_hash)
    }
}

impl Chronicle for Memory<'_> {
    fn policy(&self) -> &Policy {
        &self.repo.policy
    }

    fn signers(&self, commit: Oid) -> Vec<String> {
        let git = &self.repo.git;
        let (keyring, allowed) =
            self.keyring.get_or_init(|| (signature::keyring_state(git), policy::allowed_signers(git)));
        let key = [commit.as_ref(), &keyring.to_le_bytes(), &content_hash(allowed).to_le_bytes()].concat();
        // "No signature" is not kept, since git says the same when it cannot run the verifier.
        let verify =
            || self.or_gap(signature::fingerprints(git, commit, allowed)).filter(|keys| !keys.is_empty());
        self.index.cache.get_or(&SIGNERS, key, verify).unwrap_or_default()
    }

    fn facts(&self, commit: Oid) -> Option<Facts> {
        self.index.cache.get(&FACTS, commit).filter(|facts| self.reachable.contains(facts.site.number))
    }

    fn notes(&self, commit: Oid) -> Vec<Note> {
        if self.tips.notes.is_empty() {
            return Vec::new();
        }
        self.index.cache.get(&NOTES, commit).unwrap_or_default().into_values().collect()
    }

    fn head_of(&self, commit: Oid) -> Option<CommitHead> {
        let commit = self.objects.commit(commit).filter(|_| self.is_reachable(commit))?;
        Some(CommitHead { author: commit.author, message: commit.message })
    }

    fn number_of(&self, commit: Oid) -> Option<u32> {
        self.index.number(commit)
    }

    fn contains(&self, commit: Oid, site: Site) -> bool {
        self.index.number(commit).is_some_and(|number| self.index.reaches(number, site.number))
    }

    fn reverts_of(&self, commit: Oid) -> Vec<RevertClaim> {
        self.index.cache.list(&REVERTED_BY, commit)
    }

    fn reverts_of_record(&self, id: &str) -> Vec<Oid> {
        if self.tips.notes.is_empty() {
            return Vec::new();
        }
        spellings(id).iter().flat_map(|id| self.index.cache.list(&RECORD_REVERTED_BY, id)).collect()
    }

    fn edits_passed_on(&self, path: &str, site: Site) -> Vec<(Site, Writer)> {
        let (mut found, mut open, mut seen) = (Vec::new(), vec![site.commit], BTreeSet::new());
        while let Some(commit) = open.pop() {
            for (earlier, writer) in self.ingredients(path, commit) {
                if seen.insert(earlier.commit) {
                    open.push(earlier.commit);
                    found.push((earlier, writer));
                }
            }
        }
        found
    }

    fn is_exact_revert(&self, revert: Oid, target: Oid) -> bool {
        self.objects.undoes(revert, target)
    }
}
