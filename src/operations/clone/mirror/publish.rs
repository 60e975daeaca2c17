//! Sending notes to a server. It is asked what it has, since the tracking branches may be those of an
//! address that its name once had.

use std::collections::{BTreeMap, BTreeSet};

use super::audience::{BlocksByCommit, Share, record_ids};
use crate::Result;
use crate::protocol::format::notes;
use crate::protocol::oid::Oid;
use crate::repository::Repo;
use crate::repository::git::{Byline, Link, NOTES_REFS, NotesTips, Role, Server};
use crate::repository::withdrawn::{Withdrawn, redacted};

const ATTEMPTS: usize = 8;

/// What a server has gained.
#[derive(Default)]
pub struct Published {
    pub commits: BTreeSet<Oid>,
    pub records: BTreeSet<String>,
}

impl Repo {
    /// The blocks of one notes ref that the notes at `theirs` lack, apart from those that are withdrawn.
    fn lacking(&self, name: &str, theirs: Option<Oid>) -> Result<BlocksByCommit> {
        let (objects, withdrawn) = (self.git.objects(), Withdrawn::read(&self.git)?);
        let their_tree = objects.notes_tree(theirs).map_err(|id| objects.failure(id))?;
        let our_tree = objects.notes_tree(self.git.reference(name)?).map_err(|id| objects.failure(id))?;
        let mut lacking = BlocksByCommit::new();
        for (target, (old, new)) in
            objects.note_changes(their_tree, our_tree).map_err(|id| objects.failure(id))?
        {
            if new.is_none() || objects.size(target).is_none() {
                continue;
            }
            let (note, there) = (notes::blocks(&objects.note_text(new)?), objects.note_blocks(old));
            let is_lacking = |block: &&_| {
                let left = withdrawn.left_of(block, &note);
                !there.contains(block) && left.is_some_and(|left| !there.contains(&redacted(&left)))
            };
            let blocks: Vec<_> = note.iter().filter(is_lacking).cloned().collect();
            lacking.extend((!blocks.is_empty()).then_some((target, blocks)));
        }
        Ok(lacking)
    }

    /// The same for all notes refs together.
    pub(crate) fn all_lacking(&self, theirs: &NotesTips) -> Result<BlocksByCommit> {
        let mut all = BlocksByCommit::new();
        for (name, tip) in NOTES_REFS.iter().zip(theirs) {
            for (commit, blocks) in self.lacking(name, *tip)? {
                all.entry(commit).or_default().extend(blocks);
            }
        }
        Ok(all)
    }

    pub(super) fn copy_of_notes(&self, remote: &str) -> Result<NotesTips> {
        self.git.refs(&NOTES_REFS.map(|name| self.git.tracking_ref(remote, name)))
    }

    fn fetch_notes_of(&self, server: &Server) -> Result<NotesTips> {
        let Some(remote) = &server.remote else { return self.git.borrow_notes(server) };
        self.fetch_notes(Link { remote, deadline: server.deadline })?;
        self.copy_of_notes(remote)
    }

    /// A server's notes as they were last seen. It is only asked if they never were.
    pub(crate) fn notes_of(&self, server: &Server) -> Result<NotesTips> {
        match &server.remote {
            Some(remote) if self.git.is_copy_from_its_address(remote)? == Some(true) => {
                self.copy_of_notes(remote)
            }
            _ => self.fetch_notes_of(server),
        }
    }

    /// The branches of a server that have moved on to commits which are not here, each with its tip at the
    /// last fetch of each of these remotes.
    pub(crate) fn outdated_branches(
        &self,
        refs: &BTreeMap<String, Oid>,
        remotes: &[String],
    ) -> Result<Vec<(String, Oid)>> {
        let (objects, mut outdated) = (self.git.objects(), Vec::new());
        for name in refs.iter().filter(|(_, tip)| objects.size(**tip).is_none()).map(|(name, _)| name) {
            let tracking: Vec<_> =
                remotes.iter().filter_map(|remote| self.git.tracking_branch(remote, name)).collect();
            if !tracking.is_empty() {
                outdated
                    .extend(self.git.refs(&tracking)?.into_iter().flatten().map(|tip| (name.clone(), tip)));
            }
        }
        Ok(outdated)
    }

    /// Fetches the branches without which it cannot be told whether the server has these commits.
    fn catch_up_with(&self, server: &Server, refs: &BTreeMap<String, Oid>, commits: &[Oid]) -> Result<()> {
        let (names, last_seen): (Vec<_>, Vec<_>) =
            self.outdated_branches(refs, server.remote.as_slice())?.into_iter().unzip();
        let likely = self.git.reached(commits.iter().copied(), &last_seen)?;
        let certain = self.git.reached(likely.iter().copied(), &Vec::from_iter(refs.values().copied()))?;
        if likely == certain { Ok(()) } else { self.git.fetch_commits(server, &names) }
    }

    /// Commits blocks of a notes ref onto a server's tip, each under the name of its writer.
    fn stage(
        &self,
        name: &str,
        blocks: BlocksByCommit,
        theirs: Option<Oid>,
        server: &Server,
    ) -> Result<Option<Oid>> {
        let Some(ours) = self.git.reference(name)?.filter(|_| !blocks.is_empty()) else { return Ok(None) };
        let signs = self.policy.heeds_signatures() && (self.signs_unasked() || server.deadline.is_none());
        let me = signs.then(|| self.git.byline(Role::Committer)).transpose()?;
        let withdrawn = Withdrawn::read(&self.git)?;
        let mut by_writer: BTreeMap<Byline, BlocksByCommit> = BTreeMap::new();
        for (target, blocks) in self.git.objects().with_cache().blame_notes(ours, blocks) {
            for (block, origin) in blocks {
                let sign = match &me {
                    Some(me) => self.wrote(&me.writer, &origin.writer, origin.commit)?,
                    None => false,
                };
                let by = Byline { time: origin.time, writer: origin.writer, sign };
                let published = withdrawn.left_of(&block, &[]).map(|left| redacted(&left));
                by_writer.entry(by).or_default().entry(target).or_default().extend(published);
            }
        }
        by_writer.iter().try_fold(theirs, |tip, (by, blocks)| {
            let texts = blocks.iter().map(|(target, blocks)| (*target, notes::write(blocks))).collect();
            self.git.commit_notes(tip.as_slice(), &texts, by).map(Some)
        })
    }

    /// Gives a server, which has these refs, its share of the notes.
    pub(crate) fn publish(
        &self,
        server: &Server,
        refs: &BTreeMap<String, Oid>,
        share: &Share,
    ) -> Result<Published> {
        self.merge_all_notes()?;
        let mut theirs = self.notes_of(server)?;
        self.catch_up_with(server, refs, &Vec::from_iter(self.all_lacking(&theirs)?.into_keys()))?;
        let (has, mut published) = (Vec::from_iter(refs.values().copied()), Published::default());
        for (n, name) in NOTES_REFS.into_iter().enumerate() {
            for attempt in 1..=ATTEMPTS {
                let base = theirs[n];
                let due = self.shared(self.lacking(name, base)?, &has, share)?;
                let Some(tip) = self.stage(name, due.clone(), base, server)? else { break };
                let Err(error) = self.git.push_notes(server, name, base, tip) else {
                    self.note_published(server, name, tip)?;
                    published.records.extend(record_ids(&due));
                    published.commits.extend(due.into_keys());
                    break;
                };
                // Someone else may have been quicker.
                match self.fetch_notes_of(server) {
                    Ok(now) if now[n] != base && attempt < ATTEMPTS => theirs = now,
                    _ => return Err(error),
                }
            }
        }
        Ok(published)
    }

    fn note_published(&self, server: &Server, name: &str, tip: Oid) -> Result<()> {
        let Some(remote) = &server.remote else { return Ok(()) };
        self.git.advance(&self.git.tracking_ref(remote, name), |_| Ok(Some(tip)))?;
        // The server took the push only as it had no notes that we lack.
        self.git.note_asked(remote)?;
        self.merge_notes(remote).map(drop)
    }
}
