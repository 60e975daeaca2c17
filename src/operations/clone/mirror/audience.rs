//! Who may get a note. Every way in which notes leave a clone asks here.
//!
//! An enrolled address gets the notes on the commits that it has. Any other gets the user's own notes on the
//! commits that a push of theirs delivers, and more only when they ask for it by `notes push`.

use std::collections::{BTreeMap, BTreeSet};

use crate::Result;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Block, Key, Rider};
use crate::protocol::trust::Writer;
use crate::repository::Repo;
use crate::repository::git::{Address, Role, without_login};
use crate::repository::rewrites::{CommitRecords, has_published_record};

/// The git setting that lists the URLs of the enrolled addresses.
pub const ENROLLED_KEY: &str = "scars.enrolled";

pub type BlocksByCommit = BTreeMap<Oid, Vec<Block>>;

/// Which notes a server may get, of those on the commits that it has.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub enum Share {
    All,
    /// The user's own, on the commits that these tips lead to and those in `had` do not.
    Own {
        tips: Vec<Oid>,
        had: Vec<Oid>,
    },
}

/// The ids of the records among some blocks.
pub fn record_ids(notes: &BlocksByCommit) -> BTreeSet<String> {
    notes.values().flatten().filter(|block| block.is_record()).map(Block::id).collect()
}

/// Tells the user's own words from those that they only pass on.
struct Authorship<'a> {
    repo: &'a Repo,
    me: Writer,
    records: CommitRecords,
}

impl Authorship<'_> {
    /// What a coding agent writes here, it writes for its user.
    fn is_me(&self, writer: &Writer) -> bool {
        self.me.has_address_of(writer) || writer.is_agent()
    }

    fn is_own(&self, commit: Oid, block: &Block) -> Result<bool> {
        if !block.is_record() {
            return Ok(self
                .records
                .riders(commit)
                .iter()
                .any(|(rider, by)| rider.block() == *block && self.is_me(by)));
        }
        let copies: Vec<_> =
            self.records.blocks(commit).iter().filter(|it| it.held.block.id() == block.id()).collect();
        let in_notes = || copies.iter().filter(|it| !it.held.in_message);
        if !in_notes().any(|it| it.held.block.includes(block) && self.is_me(&it.writer)) {
            return Ok(false);
        }
        // The message goes wherever its commit goes.
        if copies.iter().any(|it| it.held.in_message && it.held.says(block)) {
            return Ok(true);
        }
        // An edit or an approval of someone else's record tells of it, however much is reworded.
        for copy in in_notes() {
            let block = &copy.held.block;
            let is_own =
                if block.is_inherited() { self.wrote_original(block)? } else { self.is_me(&copy.writer) };
            if !is_own {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn wrote_original(&self, copy: &Block) -> Result<bool> {
        let named = copy.get(Key::Provenance).and_then(|value| Oid::from_hex(value.rsplit(' ').next()?));
        let Some(origin) = named else { return Ok(false) };
        let records = CommitRecords::read(&self.repo.git, [origin])?;
        let mut originals = records.blocks(origin).iter().filter(|it| !it.held.block.is_inherited());
        Ok(originals.any(|it| it.held.says(copy) && self.is_me(&it.writer)))
    }
}

impl Repo {
    pub(crate) fn is_enrolled(&self, address: &Address) -> bool {
        let urls = self.git.config_values(ENROLLED_KEY);
        urls.iter().any(|url| self.git.address(&self.git.rewritten(url)) == *address)
    }

    /// Enrols the address of the usual remote, unless one is enrolled. A later `init` must not take a public
    /// fork, or a remote that was pointed elsewhere, for the team's server. Returns the address if it is new.
    pub(crate) fn enrol(&self) -> Result<Option<Address>> {
        let url = self.mirror().choose_remote(None).ok().and_then(|remote| self.git.fetch_url(&remote));
        let Some(url) = url.filter(|_| self.git.config(ENROLLED_KEY).is_none()) else { return Ok(None) };
        self.git.add_config(ENROLLED_KEY, &without_login(&url))?;
        Ok(Some(self.git.address(&url)))
    }

    /// The notes on the commits that these tips lead to.
    pub(crate) fn notes_below(&self, mut notes: BlocksByCommit, tips: &[Oid]) -> Result<BlocksByCommit> {
        let reached = self.git.reached(notes.keys().copied(), tips)?;
        notes.retain(|commit, _| reached.contains(commit));
        Ok(notes)
    }

    /// The same, and the riders which say that a published record was left with a commit that has been replaced.
    fn notes_on_what_it_had(&self, notes: BlocksByCommit, tips: &[Oid]) -> Result<BlocksByCommit> {
        let mut due = self.notes_below(notes.clone(), tips)?;
        let is_left =
            |block: &Block| matches!(Rider::parse(block.to_string().trim_end()), Some(Rider::Left(_)));
        for (commit, mut riders) in notes {
            riders.retain(is_left);
            if !riders.is_empty() && has_published_record(&self.git, commit)? {
                due.entry(commit).or_insert(riders);
            }
        }
        Ok(due)
    }

    /// The part of some notes that the user wrote.
    pub(crate) fn own_notes(&self, notes: BlocksByCommit) -> Result<BlocksByCommit> {
        if notes.is_empty() {
            return Ok(notes);
        }
        let me = self.git.byline(Role::Committer)?.writer;
        let authorship =
            Authorship { repo: self, me, records: CommitRecords::read(&self.git, notes.keys().copied())? };
        let mut own = BlocksByCommit::new();
        for (commit, blocks) in notes {
            for block in blocks {
                if authorship.is_own(commit, &block)? {
                    own.entry(commit).or_default().push(block);
                }
            }
        }
        Ok(own)
    }

    /// The part of some notes that a server with these tips may get.
    pub(crate) fn shared(&self, notes: BlocksByCommit, has: &[Oid], share: &Share) -> Result<BlocksByCommit> {
        let notes = self.notes_on_what_it_had(notes, has)?;
        let Share::Own { tips, had } = share else { return Ok(notes) };
        let mut delivered = self.notes_below(notes, tips)?;
        let earlier = self.git.reached(delivered.keys().copied(), had)?;
        delivered.retain(|commit, _| !earlier.contains(commit));
        self.own_notes(delivered)
    }
}
