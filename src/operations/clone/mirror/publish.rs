//! Pushing the notes on commits that a remote has, and no others.

use std::collections::BTreeMap;

use crate::Result;
use crate::protocol::format::notes;
use crate::protocol::oid::Oid;
use crate::protocol::record::Block;
use crate::repository::Repo;
use crate::repository::git::{Byline, Link, NOTES_REFS, Role, missing};

const ATTEMPTS: usize = 8;

/// What one notes ref has for a remote.
#[derive(Default)]
pub(super) struct Outgoing {
    ours: Option<Oid>,
    theirs: Option<Oid>,
    pub blocks: BTreeMap<Oid, Vec<Block>>,
    pub held_back: usize,
}

impl Repo {
    /// `arriving` are the tips that are being pushed at this moment.
    pub(super) fn outgoing(&self, remote: &str, name: &str, arriving: &[Oid]) -> Result<Outgoing> {
        let [Some(ours), theirs] = self.git.refs(&[name, &self.git.tracking_ref(remote, name)])?[..] else {
            return Ok(Outgoing::default());
        };
        let objects = self.git.objects();
        let their_tree = theirs.map(|tip| objects.require(tip)).transpose()?.map(|tip| tip.tree);
        let mut changes =
            objects.note_changes(their_tree, Some(objects.require(ours)?.tree)).map_err(missing)?;
        changes.retain(|target, (_, new)| new.is_some() && objects.size(*target).is_some());
        let mut outgoing = Outgoing { ours: Some(ours), theirs, ..Outgoing::default() };
        if changes.is_empty() {
            return Ok(outgoing);
        }
        let private = self.git.unknown_to(remote, &Vec::from_iter(changes.keys().copied()), arriving)?;
        for (target, (old, new)) in changes {
            if private.contains(&target) {
                outgoing.held_back += 1;
                continue;
            }
            let (there, mut blocks) = (objects.note_blocks(old), notes::blocks(&objects.note_text(new)?));
            blocks.retain(|block| !there.contains(block));
            outgoing.blocks.extend((!blocks.is_empty()).then_some((target, blocks)));
        }
        Ok(outgoing)
    }

    /// Commits the outgoing blocks onto the remote's tip, each under the name of its writer.
    fn stage(&self, outgoing: Outgoing, link: Link) -> Result<Option<Oid>> {
        let Some(ours) = outgoing.ours else { return Ok(None) };
        let signs = self.policy.heeds_signatures() && (self.signs_unasked() || link.deadline.is_none());
        let me = signs.then(|| self.git.byline(Role::Committer)).transpose()?;
        let mut by_writer: BTreeMap<Byline, BTreeMap<Oid, Vec<Block>>> = BTreeMap::new();
        for (target, blocks) in self.git.objects().with_cache().blame_notes(ours, outgoing.blocks) {
            for (block, origin) in blocks {
                let sign = match &me {
                    Some(me) => self.wrote(&me.writer, &origin.writer, origin.commit)?,
                    None => false,
                };
                let by = Byline { time: origin.time, writer: origin.writer, sign };
                by_writer.entry(by).or_default().entry(target).or_default().push(block);
            }
        }
        by_writer.iter().try_fold(outgoing.theirs, |tip, (by, blocks)| {
            let texts = blocks.iter().map(|(target, blocks)| (*target, notes::write(blocks))).collect();
            self.git.commit_notes(tip.as_slice(), &texts, by).map(Some)
        })
    }

    /// Returns how many commits gained records there. With nothing to send, the remote is left alone.
    pub(crate) fn push_notes(&self, link: Link, arriving: &[Oid]) -> Result<usize> {
        // Notes that were fetched from any remote go wherever their commits go.
        for remote in self.git.remotes() {
            self.merge_notes(&remote)?;
        }
        let mut pushed = 0;
        for name in NOTES_REFS {
            let tracking = self.git.tracking_ref(link.remote, name);
            for attempt in 1..=ATTEMPTS {
                let outgoing = self.outgoing(link.remote, name, arriving)?;
                let (count, base) = (outgoing.blocks.len(), outgoing.theirs);
                let Some(tip) = self.stage(outgoing, link)?.filter(|_| count > 0) else { break };
                let Err(error) = self.git.push_notes(link, name, tip) else {
                    self.git.advance(&tracking, |_| Ok(Some(tip)))?;
                    self.merge_notes(link.remote)?;
                    pushed += count;
                    break;
                };
                let overtaken = self.fetch_notes(link).is_ok() && self.git.reference(&tracking)? != base;
                if !overtaken || attempt == ATTEMPTS {
                    return Err(error);
                }
            }
        }
        Ok(pushed)
    }
}
