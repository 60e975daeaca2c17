//! Pushing notes. Only what the user means to publish goes out: the notes on commits that the remote
//! has accepted, without what the user has withdrawn, and without secrets.

use std::collections::{BTreeMap, BTreeSet};

use crate::Result;
use crate::protocol::format::notes;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Block, Key};
use crate::repository::Repo;
use crate::repository::git::{Byline, Link, NOTES_REFS, Role, missing};

use crate::repository::withdrawn::Withdrawn;

const ATTEMPTS: usize = 8;

/// What one notes ref has for a remote.
#[derive(Default)]
pub(super) struct Outgoing {
    ours: Option<Oid>,
    theirs: Option<Oid>,
    pub blocks: BTreeMap<Oid, Vec<Block>>,
    pub held_back: usize,
}

/// The blocks of a note that a remote lacks, as they may be published.
fn publishable(note: &[Block], there: &[Block], withdrawn: &Withdrawn) -> Vec<Block> {
    let mut blocks = Vec::new();
    for block in note.iter().filter(|block| !there.contains(block)) {
        let id = block.id();
        let kept = Block::new(block.trailers().iter().filter(|trailer| !withdrawn.has_trailer(&id, trailer)));
        let repeats_the_rest = |other: &Block| other != block && other.id() == id && other.includes(&kept);
        if withdrawn.has_record(&id) || (kept != *block && note.iter().any(repeats_the_rest)) {
            continue;
        }
        blocks.push(block.clone());
    }
    blocks.retain(|block| !there.contains(&as_published(block, withdrawn)));
    blocks
}

fn as_published(block: &Block, withdrawn: &Withdrawn) -> Block {
    let id = block.id();
    let kept = block.trailers().iter().filter(|trailer| !withdrawn.has_trailer(&id, trailer));
    let published = Block::new(kept).redacted();
    // An id that is derived from the content would change with it.
    if published.id() == id { published } else { published.with(Key::RecordId, [id]) }
}

impl Repo {
    /// `received` are the tips of all that the remote has.
    pub(super) fn outgoing(&self, remote: &str, name: &str, received: &[Oid]) -> Result<Outgoing> {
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
        let targets = Vec::from_iter(changes.keys().copied());
        let private = BTreeSet::from_iter(self.git.newest(&targets, received, usize::MAX)?);
        let withdrawn = Withdrawn::read(&self.git)?;
        for (target, (old, new)) in changes {
            if private.contains(&target) {
                outgoing.held_back += 1;
                continue;
            }
            let note = notes::blocks(&objects.note_text(new)?);
            let blocks = publishable(&note, &objects.note_blocks(old), &withdrawn);
            outgoing.blocks.extend((!blocks.is_empty()).then_some((target, blocks)));
        }
        Ok(outgoing)
    }

    /// Commits the outgoing blocks onto the remote's tip, each under the name of its writer.
    fn stage(&self, outgoing: Outgoing, link: Link) -> Result<Option<Oid>> {
        let Some(ours) = outgoing.ours else { return Ok(None) };
        let signs = self.policy.heeds_signatures() && (self.signs_unasked() || link.deadline.is_none());
        let me = signs.then(|| self.git.byline(Role::Committer)).transpose()?;
        let withdrawn = Withdrawn::read(&self.git)?;
        let mut by_writer: BTreeMap<Byline, BTreeMap<Oid, Vec<Block>>> = BTreeMap::new();
        for (target, blocks) in self.git.objects().with_cache().blame_notes(ours, outgoing.blocks) {
            for (block, origin) in blocks {
                let sign = match &me {
                    Some(me) => self.wrote(&me.writer, &origin.writer, origin.commit)?,
                    None => false,
                };
                let by = Byline { time: origin.time, writer: origin.writer, sign };
                by_writer
                    .entry(by)
                    .or_default()
                    .entry(target)
                    .or_default()
                    .push(as_published(&block, &withdrawn));
            }
        }
        by_writer.iter().try_fold(outgoing.theirs, |tip, (by, blocks)| {
            let texts = blocks.iter().map(|(target, blocks)| (*target, notes::write(blocks))).collect();
            self.git.commit_notes(tip.as_slice(), &texts, by).map(Some)
        })
    }

    /// Notes that were fetched from any remote go wherever their commits go.
    fn merge_all_notes(&self) -> Result<()> {
        self.git.remotes().iter().try_for_each(|remote| self.merge_notes(remote).map(drop))
    }

    /// Whether there may be notes to publish once a remote has accepted these tips. It is not asked.
    pub(crate) fn may_have_notes_for(&self, link: Link, offered: &[Oid]) -> Result<bool> {
        self.merge_all_notes()?;
        if link.url.is_some() {
            return Ok(self.git.refs(&NOTES_REFS)?.iter().any(Option::is_some));
        }
        let received = [offered, &self.git.tracking_tips(link.remote)?].concat();
        for name in NOTES_REFS {
            if !self.outgoing(link.remote, name, &received)?.blocks.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Publishes to each of a remote's push URLs, by the branches and tags that it has now. One that fails
    /// does not keep the others from their notes.
    pub(crate) fn push_notes_everywhere(&self, link: Link) -> Result<usize> {
        let urls = self.git.push_urls(link.remote)?;
        if urls.is_empty() {
            return self.push_notes(link, &self.git.remote_tips(link)?);
        }
        let results: Vec<_> =
            urls.iter().map(|url| self.push_notes(Link { url: Some(url), ..link }, &[])).collect();
        results.into_iter().try_fold(0, |most, pushed| Ok(most.max(pushed?)))
    }

    /// The tips of what the server behind a link has. The tracking branches do not tell which of several
    /// push URLs has accepted them.
    fn received_by(&self, link: Link) -> Result<Vec<Oid>> {
        if link.url.is_none() {
            return self.git.tracking_tips(link.remote);
        }
        let mut tips = self.git.remote_tips(link)?;
        if self.git.push_urls(link.remote)?.len() == 1 {
            tips.extend(self.git.tracking_tips(link.remote)?);
        }
        Ok(tips)
    }

    /// `accepted` are tips that the remote is known to have, beside its tracking branches. Returns how many
    /// commits gained records there.
    pub(crate) fn push_notes(&self, link: Link, accepted: &[Oid]) -> Result<usize> {
        let received = [accepted, &self.received_by(link)?].concat();
        self.merge_all_notes()?;
        if link.url.is_some() {
            // The new notes go on top of those of this very server.
            self.fetch_notes(link)?;
        }
        let mut pushed = 0;
        for name in NOTES_REFS {
            let tracking = self.git.tracking_ref(link.remote, name);
            for attempt in 1..=ATTEMPTS {
                let outgoing = self.outgoing(link.remote, name, &received)?;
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
