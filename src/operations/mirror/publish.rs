//! Pushing the notes on commits that a remote has, and no others.

use std::collections::{BTreeMap, BTreeSet};

use super::Link;
use crate::Result;
use crate::protocol::format::notes;
use crate::protocol::oid::Oid;
use crate::protocol::record::Block;
use crate::repository::Repo;
use crate::repository::git::{Byline, NOTES_REFS, tracking_ref};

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
        let [Some(ours), theirs] = self.git.refs(&[name, &tracking_ref(remote, name)])?[..] else {
            return Ok(Outgoing::default());
        };
        let objects = self.git.objects();
        let their_tree = theirs.map(|tip| objects.require(tip)).transpose()?.map(|tip| tip.tree);
        let mut changes =
            objects.note_changes(their_tree, Some(objects.require(ours)?.tree)).unwrap_or_default();
        changes.retain(|target, (_, new)| new.is_some() && objects.size(*target).is_some());
        let mut outgoing = Outgoing { ours: Some(ours), theirs, ..Outgoing::default() };
        if changes.is_empty() {
            return Ok(outgoing);
        }
        let wanted = changes.keys().map(|id| format!("{id}\n"));
        let input: String = wanted.chain(arriving.iter().map(|id| format!("^{id}\n"))).collect();
        let known = format!("--remotes={remote}");
        let private = self.git.command(["rev-list", "--stdin", "--not", &known]).input(input).text()?;
        let private: BTreeSet<_> = private.lines().filter_map(Oid::from_hex).collect();
        for (target, (old, new)) in changes {
            if private.contains(&target) {
                outgoing.held_back += 1;
                continue;
            }
            let (there, mut blocks) = (objects.note_blocks(old), objects.note_blocks(new));
            blocks.retain(|block| !there.contains(block));
            outgoing.blocks.extend((!blocks.is_empty()).then_some((target, blocks)));
        }
        Ok(outgoing)
    }

    /// Commits the outgoing blocks onto the remote's tip, each under the name of its writer.
    fn stage(&self, outgoing: Outgoing) -> Result<Option<Oid>> {
        let Some(ours) = outgoing.ours else { return Ok(None) };
        let signs = self.policy.require_signed && self.git.config_flag("commit.gpgSign") == Some(true);
        let me = signs.then(|| self.git.byline("COMMITTER")).transpose()?;
        let mut by_writer: BTreeMap<Byline, BTreeMap<Oid, Vec<Block>>> = BTreeMap::new();
        for (target, blocks) in self.git.objects().with_cache().blame_notes(ours, outgoing.blocks) {
            for (block, origin) in blocks {
                let sign =
                    me.as_ref().is_some_and(|me| self.wrote(&me.writer, &origin.writer, origin.commit));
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
        let mut pushed = 0;
        for name in NOTES_REFS {
            let tracking = tracking_ref(link.remote, name);
            for attempt in 1..=ATTEMPTS {
                let outgoing = self.outgoing(link.remote, name, arriving)?;
                let (count, base) = (outgoing.blocks.len(), outgoing.theirs);
                let Some(tip) = self.stage(outgoing)?.filter(|_| count > 0) else { break };
                // The push is not forced, which makes it the compare-and-swap.
                let plain = format!("remote.{}.mirror=false", link.remote);
                let args = [
                    "-c",
                    &plain,
                    "push",
                    "-q",
                    "--no-verify",
                    "--no-follow-tags",
                    "--no-signed",
                    "--recurse-submodules=no",
                ];
                let spec = format!("{tip}:{name}");
                let Err(error) = self
                    .git
                    .command(args.into_iter().chain(["--", link.remote, &spec]))
                    .remote(link.deadline)
                else {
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
