//! From facts to declarations: who wrote each, whether they are trusted, and whether the commit
//! still stands.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Declaration, Facts, Note, NoteOrigin, Revert, Screened, Site};
use crate::protocol::format::jsonl::ScarLine;
use crate::protocol::format::message;
use crate::protocol::format::revert::RevertClaim;
use crate::protocol::format::scar::ScarFile;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Part, Rider, Store, is_same_id};
use crate::protocol::trust::{Policy, Writer};

/// Who made a commit, and what they said.
pub struct CommitHead {
    pub author: Writer,
    pub message: String,
}

/// A history as one reader sees it. A repository is one, and so is a [`Timeline`](super::Timeline).
/// They answer the questions at the top, and the rules below are the same for both.
pub trait Chronicle {
    /// Whether `revert` takes back exactly what `target` changed.
    fn is_exact_revert(&self, revert: Oid, target: Oid) -> bool;
    fn policy(&self) -> &Policy;
    /// The keys behind a valid signature on a commit, which may be one of the notes' own.
    fn signers(&self, commit: Oid) -> Vec<String>;
    /// The facts of a reachable commit. One without a record or a note need not have any.
    fn facts(&self, commit: Oid) -> Option<Facts>;
    fn notes(&self, commit: Oid) -> Vec<Note>;
    /// `None` unless the commit is reachable.
    fn head_of(&self, commit: Oid) -> Option<CommitHead>;
    /// A reachable commit's number, as a [`Site`] has it.
    fn number_of(&self, commit: Oid) -> Option<u32>;
    /// Whether `commit` is the one at `site`, or comes after it.
    fn contains(&self, commit: Oid, site: Site) -> bool;
    /// The commits whose messages say that they revert this one.
    fn reverts_of(&self, commit: Oid) -> Vec<RevertClaim>;
    /// The commits that may have a rider which says that they revert this record.
    fn reverts_of_record(&self, id: &str) -> Vec<Oid>;

    /// The earlier changes to a scar file that the one at `site` only passes on: those that a merge
    /// combines, and those that a revert brings back.
    fn edits_passed_on(&self, _path: &str, _site: Site) -> Vec<(Site, Writer)> {
        Vec::new()
    }

    /// Whether the policy trusts this author of this commit.
    fn trusts(&self, writer: &Writer, commit: Oid) -> bool {
        self.policy().trusts(writer, || self.signers(commit))
    }

    /// Whether a trusted author stands behind a part of a commit, and did not just pass it on from
    /// someone who is not trusted.
    fn vouches(&self, author: &Writer, commit: Oid, part: &Part) -> bool {
        if !self.trusts(author, commit) {
            return false;
        }
        let riders = riders_that_count(self, &self.notes(commit), author);
        let credited = riders.iter().filter_map(|rider| rider.writer_of(part));
        let listed = self.head_of(commit).map(|head| message::squashed_commits(&head.message));
        let squashed = listed.iter().flatten().map(|(_, writer)| writer);
        credited.chain(squashed).all(|writer| writer.names(author) || trusts_name(self, writer))
    }

    /// The coding agent that a rider credits with a part of this author's commit.
    fn agent_behind(&self, author: &Writer, commit: Oid, part: &Part) -> Option<Writer> {
        let riders = riders_that_count(self, &self.notes(commit), author);
        riders.iter().filter_map(|rider| rider.writer_of(part)).find(|by| by.is_agent()).cloned()
    }

    /// Whether a reachable commit takes this one's change back, and is not itself reverted.
    fn revert(&self, commit: Oid) -> Revert {
        revert_of(self, commit, Reverted::Change)
    }

    /// The declarations in a commit's message, and then those in its notes.
    fn declare_commit(&self, commit: Oid) -> Vec<Declaration> {
        let Some(facts) = self.facts(commit) else { return Vec::new() };
        let notes = self.notes(commit);
        let holder = Declarer {
            chronicle: self,
            riders: riders_that_count(self, &notes, &facts.author),
            revert: revert_of(self, commit, Reverted::Records),
            changed: facts.changed.as_deref().map(Rc::from),
            facts: &facts,
        };
        let own = NoteOrigin { commit, writer: facts.author.clone(), time: facts.site.time };
        let mut found: Vec<_> =
            facts.records.iter().map(|record| holder.declare(record.clone(), Store::Commit, &own)).collect();
        // Both notes refs may have the same block from the same hand.
        let mut seen = HashSet::new();
        for (record, origin) in notes.into_iter().flat_map(|note| note.records) {
            if seen.insert((origin.commit, record.block.clone())) {
                found.push(holder.declare(record, Store::Note, &origin));
            }
        }
        found
    }

    /// The declaration in a scar file. `last_change` is the commit that wrote this very content and
    /// its author; a file with an uncommitted edit has none.
    fn declare_file(
        &self,
        path: &str,
        scar: ScarFile,
        hostile: bool,
        last_change: Option<(Site, Writer)>,
    ) -> Declaration {
        let part = Part::File(path.to_owned());
        let is_vouched = |(site, writer): &(Site, Writer)| self.vouches(writer, site.commit, &part);
        let mut trusted = last_change.as_ref().is_some_and(is_vouched);
        let (site, mut writer) = last_change.unzip();
        if trusted && let Some(site) = site {
            let passed_on = self.edits_passed_on(path, site);
            if let Some((_, outsider)) = passed_on.into_iter().find(|edit| !is_vouched(edit)) {
                trusted = false;
                writer = Some(outsider);
            }
        }
        if let (Some(site), Some(author)) = (site, &writer) {
            writer = self.agent_behind(author, site.commit, &part).or(writer);
        }
        let plain = Declaration::new(scar.block(), Store::File);
        let file = Some((path.to_owned(), Rc::new(scar)));
        Declaration {
            trusted,
            written: site.map_or(0, |site| site.time),
            site,
            writer,
            hostile,
            file,
            ..plain
        }
    }
}

/// The declaration in a line of `scars.jsonl`. It has no writer, and needs no history.
pub fn declare_line(line: &ScarLine, written: i64, hostile: bool) -> Declaration {
    Declaration { written, hostile, ..Declaration::new(line.block(), Store::Jsonl) }
}

/// What all the declarations on one commit share.
struct Declarer<'a, C: ?Sized> {
    chronicle: &'a C,
    facts: &'a Facts,
    riders: Vec<Rider>,
    revert: Revert,
    changed: Option<Rc<[String]>>,
}

impl<C: Chronicle + ?Sized> Declarer<'_, C> {
    /// The true writer of a record that the commit's author only passed on. A note that mirrors the
    /// message has the same true writer as the message.
    fn credited(&self, record: &Screened, writer: &Writer) -> Option<&Writer> {
        let part = Part::Record(record.id.clone());
        let credited = self.riders.iter().find_map(|rider| rider.writer_of(&part))?;
        // An agent that has added to a person's record has not written the note that keeps the original.
        let is_same = |own: &Screened| {
            own.block.includes(&record.block) && (!credited.is_agent() || record.block.includes(&own.block))
        };
        let is_in_message = self.facts.records.iter().any(is_same);
        (*writer == self.facts.author && is_in_message).then_some(credited)
    }

    /// The numbers of the commits that say they revert a record of this commit.
    fn alleging(&self, id: &str) -> Vec<u32> {
        let Self { chronicle, facts, .. } = *self;
        let claims = chronicle.reverts_of(facts.site.commit).into_iter().map(|claim| claim.revert);
        let by_message = claims.filter(|revert| standing(chronicle, *revert).is_some());
        let by_rider = reverting_riders(chronicle, id, facts.site).into_iter().map(|(commit, _)| commit);
        by_message.chain(by_rider).filter_map(|commit| chronicle.number_of(commit)).collect()
    }

    fn declare(&self, record: Screened, store: Store, origin: &NoteOrigin) -> Declaration {
        let Self { chronicle, facts, .. } = *self;
        let credited = self.credited(&record, &origin.writer);
        let revert = self.revert.max(revert_by_rider(chronicle, &record.id, facts.site));
        Declaration {
            alleged_in: if revert == Revert::Alleged { self.alleging(&record.id) } else { Vec::new() },
            trusted: chronicle.trusts(&origin.writer, origin.commit)
                && credited.is_none_or(|writer| trusts_name(chronicle, writer)),
            writer: Some(credited.unwrap_or(&origin.writer).clone()),
            revert,
            id: record.id,
            block: record.block,
            store,
            site: Some(facts.site),
            written: origin.time,
            recovered: record.recovered,
            hostile: record.hostile || facts.hostile,
            subject: facts.subject.clone(),
            changed: self.changed.clone(),
            file: None,
        }
    }
}

/// Whether the policy trusts someone of whom only the name is known.
fn trusts_name(chronicle: &(impl Chronicle + ?Sized), writer: &Writer) -> bool {
    chronicle.policy().trusts(writer, Vec::new)
}

/// A rider counts if the commit's author wrote it, or someone who is trusted.
fn riders_that_count(chronicle: &(impl Chronicle + ?Sized), notes: &[Note], author: &Writer) -> Vec<Rider> {
    let counts =
        |origin: &NoteOrigin| origin.writer.names(author) || chronicle.trusts(&origin.writer, origin.commit);
    let riders = notes.iter().flat_map(|note| &note.riders);
    riders.filter(|(_, origin)| counts(origin)).map(|(rider, _)| rider.clone()).collect()
}

/// What falls with a commit.
#[derive(Clone, Copy, PartialEq)]
enum Reverted {
    /// Its records. An agent does not end those, however exactly it takes their change back.
    Records,
    /// Its change, and with that its own word that it reverts another.
    Change,
}

/// Whether a reachable commit reverts this one, and is not itself reverted.
fn revert_of(chronicle: &(impl Chronicle + ?Sized), commit: Oid, reverted: Reverted) -> Revert {
    let mut strongest = Revert::No;
    for RevertClaim { revert, named, .. } in chronicle.reverts_of(commit) {
        let Some(CommitHead { author, .. }) = standing(chronicle, revert) else { continue };
        let may_count =
            reverted == Reverted::Change || chronicle.agent_behind(&author, revert, &Part::Reverts).is_none();
        let is_real = chronicle.vouches(&author, revert, &Part::Reverts)
            || (may_count && chronicle.is_exact_revert(revert, named));
        strongest = strongest.max(if is_real { Revert::Yes } else { Revert::Alleged });
    }
    strongest
}

/// A commit that is reachable, and that nothing has reverted.
fn standing(chronicle: &(impl Chronicle + ?Sized), commit: Oid) -> Option<CommitHead> {
    chronicle.head_of(commit).filter(|_| chronicle.revert(commit) != Revert::Yes)
}

/// The riders on the commit at `site`, or on a later one, that say that a record's change was taken back.
fn reverting_riders(chronicle: &(impl Chronicle + ?Sized), id: &str, site: Site) -> Vec<(Oid, NoteOrigin)> {
    let mut found = Vec::new();
    for commit in chronicle.reverts_of_record(id) {
        if standing(chronicle, commit).is_none() || !chronicle.contains(commit, site) {
            continue;
        }
        for (rider, origin) in chronicle.notes(commit).into_iter().flat_map(|note| note.riders) {
            if matches!(&rider, Rider::Reverts(reverted) if is_same_id(reverted, id)) {
                found.push((commit, origin));
            }
        }
    }
    found
}

fn revert_by_rider(chronicle: &(impl Chronicle + ?Sized), id: &str, site: Site) -> Revert {
    let strength = |(commit, origin): (Oid, NoteOrigin)| {
        let is_real =
            chronicle.trusts(&origin.writer, origin.commit) || chronicle.is_exact_revert(commit, site.commit);
        let agent = || chronicle.agent_behind(&chronicle.head_of(commit)?.author, commit, &Part::Reverts);
        if is_real && agent().is_none() { Revert::Yes } else { Revert::Alleged }
    };
    reverting_riders(chronicle, id, site).into_iter().map(strength).max().unwrap_or_default()
}
