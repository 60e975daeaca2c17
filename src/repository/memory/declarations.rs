//! From stored facts to declarations: who wrote each, whether they are trusted, and whether the
//! commit still stands.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::Memory;
use crate::protocol::format::jsonl::ScarLine;
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Ancestry, Declaration, Revert, Site, Store};
use crate::protocol::trust::Writer;
use crate::repository::git::signature;
use crate::repository::index::scar_files::{Summary, content_hash};
use crate::repository::index::schema::{
    FACTS, FILE_EDITS, MENTIONS, NOTES, REVERTED_BY, SCAR_FILE, SIGNERS, Written,
};

impl Memory<'_> {
    /// Every declaration that has this id, follows it or supersedes it.
    pub fn mentions(&self, id: &str) -> Vec<Declaration> {
        let commits: BTreeSet<_> = self.index.cache.list(&MENTIONS, id).into_iter().collect();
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
        let files = files.get(id).into_iter().flatten().map(|n| &self.files[*n]);
        found.extend(files.filter_map(|file| self.declared_in(&file.path, file.state.as_ref().ok()?)));
        found
    }

    /// The declarations in a commit's message and notes, if the commit is reachable.
    pub fn declared_on(&self, commit: Oid) -> Rc<[Declaration]> {
        if let Some(known) = self.declared.borrow().get(&commit) {
            return known.clone();
        }
        let mut found = Vec::new();
        if let Some(facts) =
            self.index.cache.get(&FACTS, commit).filter(|f| self.reachable.contains(f.site.number))
        {
            let (revert, changed) = (self.revert(commit), facts.changed.map(Rc::from));
            let mut declare = |record: Written, store, writer: Writer, signed: Oid, written| {
                found.push(Declaration {
                    id: record.id,
                    block: record.block,
                    store,
                    site: Some(facts.site),
                    written,
                    trusted: self.trusts(&writer, signed),
                    writer: Some(writer),
                    recovered: record.recovered,
                    hostile: record.hostile || facts.hostile,
                    revert,
                    subject: facts.subject.clone(),
                    changed: changed.clone(),
                    file: None,
                });
            };
            for record in facts.records {
                declare(record, Store::Commit, facts.author.clone(), commit, facts.site.time);
            }
            if !self.tips.notes.is_empty() {
                let notes = self.index.cache.get(&NOTES, commit).unwrap_or_default();
                let mut seen = HashSet::new();
                for (record, origin) in notes.into_values().flat_map(|note| note.records) {
                    if seen.insert((origin.commit, record.block.clone())) {
                        declare(record, Store::Note, origin.writer, origin.commit, origin.time);
                    }
                }
            }
        }
        self.declared.borrow_mut().entry(commit).or_insert(found.into()).clone()
    }

    /// The declaration in a scar file. Its writer is the author of its last committed change.
    pub fn declared_in(&self, path: &str, summary: &Summary) -> Option<Declaration> {
        let (scar, hostile) = self.index.cache.get(&SCAR_FILE, summary.content.to_le_bytes())?;
        if let Some(written) = summary.appended {
            let block = ScarLine {
                id: scar.id,
                what_broke: scar.title,
                never_again: scar.lesson,
                created_at: String::new(),
            }
            .block();
            return Some(Declaration { written, hostile, ..Declaration::new(block, Store::Jsonl) });
        }
        let (site, writer) = self.last_change(path, summary.content).unzip();
        Some(Declaration {
            trusted: site.zip(writer.as_ref()).is_some_and(|(site, writer)| self.trusts(writer, site.commit)),
            written: site.map_or(0, |site| site.time),
            site,
            writer,
            hostile,
            file: Some((path.to_owned(), Rc::new(scar.clone()))),
            ..Declaration::new(scar.block(), Store::File)
        })
    }

    /// The commit that wrote this content, unless the file has an uncommitted edit.
    fn last_change(&self, path: &str, content: u64) -> Option<(Site, Writer)> {
        let mut edits = self.index.cache.list(&FILE_EDITS, path);
        edits.retain(|(site, ..)| self.reachable.contains(site.number));
        edits.first()?;
        let committed = self.objects.lookup(self.head_tree()?, path)?;
        self.objects.text(committed, limits::SCAR_FILE).filter(|text| content_hash(text) == content)?;
        edits.retain(|(_, _, blob)| *blob == committed);
        let last = self.index.heads(edits, |(site, ..)| site.number).into_iter();
        last.max_by_key(|(site, ..)| (site.time, site.commit)).map(|(site, writer, _)| (site, writer))
    }

    /// Whether the policy trusts this author of this commit.
    pub fn trusts(&self, writer: &Writer, commit: Oid) -> bool {
        self.repo.policy.trusts(writer, || {
            let keyring = self.keyring.get_or_init(|| signature::keyring_state(&self.repo.git));
            let key = [commit.as_ref(), &keyring.to_le_bytes()].concat();
            self.index
                .cache
                .get_or(&SIGNERS, key, || signature::fingerprints(&self.repo.git, commit))
                .unwrap_or_default()
        })
    }

    /// Whether a reachable commit reverts this one, and is not itself reverted.
    fn revert(&self, commit: Oid) -> Revert {
        let reverts =
            self.index.cache.list(&REVERTED_BY, commit).into_iter().filter(|id| self.is_reachable(*id));
        let verdict = |id: Oid| {
            let revert = self.objects.commit(id).filter(|_| self.revert(id) != Revert::Yes)?;
            let real = self.trusts(&revert.author, id) || self.objects.undoes(&revert, commit);
            Some(if real { Revert::Yes } else { Revert::Alleged })
        };
        reverts.filter_map(verdict).max().unwrap_or_default()
    }
}
