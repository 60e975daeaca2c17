//! A history that is given as text, for callers without a repository.

use std::collections::{BTreeSet, HashMap};

use chrono::{DateTime, Utc};

use super::{
    Ancestry, Chronicle, CommitHead, Declaration, Facts, Note, NoteOrigin, Record, Site, declare_line, fold,
};
use crate::protocol::format::jsonl::{self, ScarLine};
use crate::protocol::format::revert::{self, Graph, RevertClaim};
use crate::protocol::format::scar::ScarFile;
use crate::protocol::format::{message, notes};
use crate::protocol::oid::Oid;
use crate::protocol::record::Aliases;
use crate::protocol::text::{decode, sha256};
use crate::protocol::trust::{Policy, Writer};
use crate::{Error, Result};

/// A text, and who wrote it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Authored {
    /// A commit message, a note or a scar file.
    pub text: String,
    /// An address, or `Name <address>`.
    pub author: String,
    /// The fingerprint of the key that signed its commit, if the caller has found the signature valid.
    pub signer: Option<String>,
}

impl Authored {
    /// A text that is not signed.
    pub fn new(text: impl Into<String>, author: impl Into<String>) -> Self {
        Self { text: text.into(), author: author.into(), signer: None }
    }
}

/// One commit of a [`Timeline`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TimelineCommit {
    /// Its id.
    pub id: Oid,
    /// Its parents. Those that the timeline does not have are passed over.
    pub parents: Vec<Oid>,
    /// The committer's time.
    pub time: DateTime<Utc>,
    /// Its message.
    pub message: Authored,
    /// What was added to its notes, oldest first.
    pub notes: Vec<Authored>,
    /// The commit whose change it exactly takes back. Without this, only a trusted author's word
    /// makes it a revert.
    pub undoes: Option<Oid>,
}

impl TimelineCommit {
    /// A commit without parents or notes.
    pub fn new(id: Oid, time: DateTime<Utc>, message: Authored) -> Self {
        Self { id, parents: Vec::new(), time, message, notes: Vec::new(), undoes: None }
    }
}

/// Commits, notes and scar files in memory. All of its commits count as reachable.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    commits: Vec<TimelineCommit>,
    files: Vec<(ScarFile, Option<Authored>)>,
    lines: Vec<ScarLine>,
}

impl Timeline {
    /// Adds a commit. Its parents come before it.
    pub fn add_commit(&mut self, commit: TimelineCommit) {
        self.commits.push(commit);
    }

    /// Adds a scar file. Its author is the one who last committed it, or is empty if nobody has.
    pub fn add_scar_file(&mut self, file: Authored) -> Result<()> {
        let scar = ScarFile::parse(&decode(file.text.as_bytes())).map_err(|fault| {
            Error::invalid(format!("the scar file is unusable at {fault}"), "correct that line")
        })?;
        self.files.push((scar, (!file.author.is_empty()).then_some(file)));
        Ok(())
    }

    /// Adds the scars of a `scars.jsonl`. Returns the numbers of the lines that cannot be read.
    pub fn add_scar_lines(&mut self, text: &str) -> Vec<u64> {
        let mut unreadable = Vec::new();
        for line in jsonl::read(text) {
            match line {
                Ok((_, line)) => self.lines.push(line),
                Err(fault) => unreadable.push(fault.line),
            }
        }
        unreadable
    }

    /// Every record, graded at the moment `at` for a reader with this policy, in the order in which
    /// they first appear.
    pub fn fold(&self, policy: &Policy, at: DateTime<Utc>) -> Vec<Record> {
        let reader = TimelineUnderPolicy::new(self, policy);
        let all = reader.declarations();
        let (mut records, mut seen) = (Vec::new(), BTreeSet::new());
        for id in all.iter().map(|declaration| &declaration.id).filter(|id| seen.insert(*id)) {
            let related = all.iter().filter(|declaration| declaration.mentions(id)).cloned().collect();
            records.extend(fold(id, related, at.date_naive(), &reader).map(|entry| entry.publish()));
        }
        records
    }
}

/// Stands for the commit that wrote a note or a file, of which a timeline knows only the signer.
fn stand_in(text: &Authored) -> Oid {
    Oid::of_digest(&sha256(format!("{text:?}")))
}

/// A timeline under one policy. A commit's number is its position.
struct TimelineUnderPolicy<'a> {
    timeline: &'a Timeline,
    policy: &'a Policy,
    numbers: HashMap<Oid, u32>,
    signers: HashMap<Oid, &'a String>,
    reverts: Vec<RevertClaim>,
}

impl<'a> TimelineUnderPolicy<'a> {
    fn new(timeline: &'a Timeline, policy: &'a Policy) -> Self {
        let commits = &timeline.commits;
        let messages = commits.iter().map(|commit| (commit.id, &commit.message));
        let files = timeline.files.iter().filter_map(|(_, source)| source.as_ref());
        let others =
            commits.iter().flat_map(|commit| &commit.notes).chain(files).map(|text| (stand_in(text), text));
        let mut reader = Self {
            timeline,
            policy,
            reverts: Vec::new(),
            numbers: commits.iter().map(|commit| commit.id).zip(0..).collect(),
            signers: messages
                .chain(others)
                .filter_map(|(id, text)| Some((id, text.signer.as_ref()?)))
                .collect(),
        };
        let claims = |commit: &TimelineCommit| {
            revert::claims(&reader, commit.id, &commit.parents, &commit.message.text)
        };
        reader.reverts = commits.iter().flat_map(claims).collect();
        reader
    }

    fn commit(&self, id: Oid) -> Option<&TimelineCommit> {
        self.timeline.commits.get(*self.numbers.get(&id)? as usize)
    }

    fn declarations(&self) -> Vec<Declaration> {
        let Timeline { commits, files, lines } = self.timeline;
        let mut all: Vec<_> = commits.iter().flat_map(|commit| self.declare_commit(commit.id)).collect();
        for (scar, source) in files {
            // Where a file was committed is not known, so it is on top of no commit.
            let last_change = source.as_ref().map(|source| {
                (Site { commit: stand_in(source), time: 0, number: u32::MAX }, Writer::parse(&source.author))
            });
            all.push(self.declare_file("", scar.clone(), scar.is_hostile(), last_change));
        }
        for line in lines {
            let written = jsonl::seconds(&line.created_at).unwrap_or(0);
            all.push(declare_line(line, written, line.as_file().is_hostile()));
        }
        let aliases = Aliases::of(all.iter().map(|declaration| &declaration.id));
        all.into_iter().map(|declaration| declaration.without_aliases(&aliases)).collect()
    }
}

impl Ancestry for TimelineUnderPolicy<'_> {
    fn reaches(&self, newer: u32, older: u32) -> bool {
        let Some(between) = self.timeline.commits.get(older as usize..=newer as usize) else { return false };
        let mut ancestors = BTreeSet::from_iter(between.last().map(|commit| commit.id));
        for commit in between.iter().rev() {
            if ancestors.contains(&commit.id) {
                ancestors.extend(&commit.parents);
            }
        }
        between.first().is_some_and(|commit| ancestors.contains(&commit.id))
    }
}

impl Chronicle for TimelineUnderPolicy<'_> {
    fn policy(&self) -> &Policy {
        self.policy
    }

    fn signers(&self, commit: Oid) -> Vec<String> {
        Vec::from_iter(self.signers.get(&commit).copied().cloned())
    }

    fn facts(&self, id: Oid) -> Option<Facts> {
        let (commit, number) = (self.commit(id)?, *self.numbers.get(&id)?);
        let site = Site { commit: id, time: commit.time.timestamp(), number };
        let Authored { text, author, .. } = &commit.message;
        Some(Facts::new(site, &Writer::parse(author), text, None, &message::read(text)))
    }

    fn notes(&self, id: Oid) -> Vec<Note> {
        let Some(commit) = self.commit(id) else { return Vec::new() };
        let read = |(note, time): (&Authored, i64)| {
            let origin = NoteOrigin { commit: stand_in(note), writer: Writer::parse(&note.author), time };
            let origins = notes::blocks(&note.text).into_iter().map(|block| (block, origin.clone()));
            Note::read(&note.text, &origins.collect())
        };
        // Each note is taken to be a second younger than what came before it.
        commit.notes.iter().zip(commit.time.timestamp() + 1..).map(read).collect()
    }

    fn head_of(&self, id: Oid) -> Option<CommitHead> {
        let Authored { text, author, .. } = &self.commit(id)?.message;
        Some(CommitHead { author: Writer::parse(author), message: text.clone() })
    }

    fn number_of(&self, commit: Oid) -> Option<u32> {
        self.numbers.get(&commit).copied()
    }

    fn contains(&self, commit: Oid, site: Site) -> bool {
        self.numbers.get(&commit).is_some_and(|number| self.reaches(*number, site.number))
    }

    fn reverts_of(&self, id: Oid) -> Vec<RevertClaim> {
        self.reverts.iter().filter(|claim| claim.target == id).copied().collect()
    }

    fn reverts_of_record(&self, _: &str) -> Vec<Oid> {
        self.timeline
            .commits
            .iter()
            .filter(|commit| !commit.notes.is_empty())
            .map(|commit| commit.id)
            .collect()
    }

    fn is_exact_revert(&self, revert: Oid, target: Oid) -> bool {
        self.undoes(revert, target)
    }
}

impl revert::Graph for TimelineUnderPolicy<'_> {
    fn expand(&self, digits: &str) -> Option<Oid> {
        let mut fitting = self.numbers.keys().filter(|id| id.to_string().starts_with(digits));
        fitting.next().copied().filter(|_| fitting.next().is_none())
    }

    fn parents_and_message(&self, id: Oid) -> Option<(Vec<Oid>, String)> {
        self.commit(id).map(|commit| (commit.parents.clone(), commit.message.text.clone()))
    }

    fn between(&self, hidden: Oid, tip: Oid) -> Vec<Oid> {
        let leads_to =
            |from: Oid, to: u32| self.numbers.get(&from).is_some_and(|from| self.reaches(*from, to));
        let brought =
            self.numbers.iter().filter(|(_, number)| leads_to(tip, **number) && !leads_to(hidden, **number));
        brought.map(|(id, _)| *id).collect()
    }

    fn undoes(&self, revert: Oid, target: Oid) -> bool {
        self.commit(revert).is_some_and(|commit| commit.undoes == Some(target))
    }
}
