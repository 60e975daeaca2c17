//! From stored facts to declarations: who wrote each, whether they are trusted, and whether the
//! commit still stands.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::Memory;
use crate::protocol::format::jsonl::ScarLine;
use crate::protocol::format::message;
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Ancestry, Declaration, Part, Revert, Rider, Site, Store};
use crate::protocol::trust::Writer;
use crate::repository::git::{Commit, NoteOrigin, signature};
use crate::repository::index::scar_files::{Summary, content_hash};
use crate::repository::index::schema::{
    FACTS, FILE_EDITS, MENTIONS, NOTES, RECORD_REVERTED_BY, REVERTED_BY, SCAR_FILE, SIGNERS, Written,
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
            let (riders, in_message) = (self.riders(commit, &facts.author), facts.records.clone());
            let mut declare = |record: Written, store, writer: Writer, signed: Oid, written| {
                // A note that only mirrors the message has the same true writer as the message.
                let is_passed_on =
                    writer == facts.author && in_message.iter().any(|own| own.block.includes(&record.block));
                let part = Part::Record(record.id.clone());
                let credited =
                    riders.iter().find_map(|rider| rider.writer_of(&part)).filter(|_| is_passed_on);
                found.push(Declaration {
                    trusted: self.trusts(&writer, signed)
                        && credited.is_none_or(|other| self.trusts_name(other)),
                    writer: Some(credited.cloned().unwrap_or(writer)),
                    revert: revert.max(self.revert_of_record(&record.id, facts.site)),
                    id: record.id,
                    block: record.block,
                    store,
                    site: Some(facts.site),
                    written,
                    recovered: record.recovered,
                    hostile: record.hostile || facts.hostile,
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
            trusted: site.zip(writer.as_ref()).is_some_and(|(site, writer)| {
                self.vouches(writer, site.commit, &Part::File(path.to_owned()))
            }),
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

    /// Whether a file in the working tree differs from its committed version.
    pub fn has_uncommitted_edit(&self, path: &str) -> bool {
        let committed = self.head_tree().and_then(|tree| self.objects.lookup(tree, path));
        let committed = committed.and_then(|blob| self.objects.text(blob, limits::INPUT));
        committed.as_deref().map(content_hash) != self.present.text(path).as_deref().map(content_hash)
    }

    /// Whether the policy trusts this author of this commit.
    pub fn trusts(&self, writer: &Writer, commit: Oid) -> bool {
        self.repo.policy.trusts(writer, || {
            let keyring = self.keyring.get_or_init(|| signature::keyring_state(&self.repo.git));
            let key = [commit.as_ref(), &keyring.to_le_bytes()].concat();
            // "No signature" is not kept, since git says the same when it cannot run the verifier.
            let verify = || {
                self.or_gap(signature::fingerprints(&self.repo.git, commit)).filter(|keys| !keys.is_empty())
            };
            self.index.cache.get_or(&SIGNERS, key, verify).unwrap_or_default()
        })
    }

    /// Whether the policy trusts someone of whom only the name is known.
    pub fn trusts_name(&self, writer: &Writer) -> bool {
        self.repo.policy.trusts(writer, Vec::new)
    }

    fn all_riders(&self, commit: Oid) -> Vec<(Rider, NoteOrigin)> {
        if self.tips.notes.is_empty() {
            return Vec::new();
        }
        let notes = self.index.cache.get(&NOTES, commit).unwrap_or_default();
        notes.into_values().flat_map(|note| note.riders).collect()
    }

    /// The riders on a commit that count: those by its author, or by someone who is trusted.
    fn riders(&self, commit: Oid, author: &Writer) -> Vec<Rider> {
        let counts =
            |origin: &NoteOrigin| origin.writer.names(author) || self.trusts(&origin.writer, origin.commit);
        self.all_riders(commit)
            .into_iter()
            .filter(|(_, origin)| counts(origin))
            .map(|(rider, _)| rider)
            .collect()
    }

    /// Whether a trusted author stands behind a part of a commit, and did not just pass it on from
    /// someone who is not trusted.
    pub fn vouches(&self, author: &Writer, commit: Oid, part: &Part) -> bool {
        if !self.trusts(author, commit) {
            return false;
        }
        let riders = self.riders(commit, author);
        let credited = riders.iter().filter_map(|rider| rider.writer_of(part));
        let squashed = self.objects.commit(commit).map(|commit| message::squashed_commits(&commit.message));
        let squashed = squashed.iter().flatten().map(|(_, writer)| writer);
        credited.chain(squashed).all(|writer| writer.names(author) || self.trusts_name(writer))
    }

    /// A commit that is reachable, and that nothing has reverted.
    fn standing_commit(&self, id: Oid) -> Option<Commit> {
        self.objects.commit(id).filter(|_| self.is_reachable(id) && self.revert(id) != Revert::Yes)
    }

    /// Whether a rider on a commit, or on a later one, says that a record's change was taken back.
    fn revert_of_record(&self, id: &str, site: Site) -> Revert {
        let claim = Rider::Reverts(id.to_owned());
        let verdict = |commit: Oid| {
            let revert = self.standing_commit(commit)?;
            self.index.number(commit).filter(|number| self.index.reaches(*number, site.number))?;
            let mut riders =
                self.all_riders(commit).into_iter().filter(|(rider, _)| *rider == claim).peekable();
            riders.peek()?;
            let is_trusted = riders.any(|(_, origin)| self.trusts(&origin.writer, origin.commit));
            Some(if is_trusted || self.objects.undoes(&revert, site.commit) {
                Revert::Yes
            } else {
                Revert::Alleged
            })
        };
        let commits = if self.tips.notes.is_empty() {
            Vec::new()
        } else {
            self.index.cache.list(&RECORD_REVERTED_BY, id)
        };
        commits.into_iter().filter_map(verdict).max().unwrap_or_default()
    }

    /// Whether a reachable commit reverts this one, and is not itself reverted.
    pub fn revert(&self, commit: Oid) -> Revert {
        let verdict = |id: Oid| {
            let revert = self.standing_commit(id)?;
            let is_real =
                self.vouches(&revert.author, id, &Part::Reverts) || self.objects.undoes(&revert, commit);
            Some(if is_real { Revert::Yes } else { Revert::Alleged })
        };
        self.index.cache.list(&REVERTED_BY, commit).into_iter().filter_map(verdict).max().unwrap_or_default()
    }
}
