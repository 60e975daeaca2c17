//! Moving records to the commits that replace theirs. The rules are in the protocol's `carry`.

mod recover;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::protocol::format::{message, notes};
use crate::protocol::oid::Oid;
use crate::protocol::record::carry::{self, Held, Holder};
use crate::protocol::record::{Block, Record};
use crate::protocol::trust::Writer;
use crate::repository::Repo;
use crate::repository::git::{Byline, NOTES_REFS, Renames, signature};
use crate::repository::memory::Viewpoint;
use crate::repository::sources::Sources;
use crate::{Error, Result};

pub use recover::{Recovery, Stranded};

/// Commits, oldest first, and the one that takes their place.
pub struct Rewrite {
    pub old: Vec<Oid>,
    pub new: Oid,
}

#[derive(Default, Serialize)]
pub struct Carried {
    /// The records that would have vanished.
    pub carried: BTreeSet<String>,
    /// The records that were left behind for a corrected one.
    pub replaced: BTreeSet<String>,
}

#[derive(Serialize)]
pub struct Conservation {
    #[serde(flatten)]
    pub sources: Sources,
    pub conserved: usize,
    pub lost: Vec<Record>,
}

/// A block on a commit, with its writer and the commit whose signature would attest that.
pub struct Attributed {
    pub held: Held,
    pub writer: Writer,
    pub signed: Oid,
}

impl Repo {
    /// The blocks on these commits, reachable or not. Commits without any are left out. This does
    /// not use the index, so that a hook never waits for one to be built.
    pub(crate) fn blocks_on(&self, commits: &BTreeSet<Oid>) -> Result<BTreeMap<Oid, Vec<Attributed>>> {
        let (objects, mut all) = (self.git.objects().with_cache(), BTreeMap::<_, Vec<_>>::new());
        let held = |found: &message::Found, in_message| Held {
            block: found.block(),
            in_message,
            recovered: found.recovered,
            own: false,
        };
        for commit in commits.iter().filter_map(|id| objects.commit(*id)) {
            for found in message::read(&commit.message).records {
                let (writer, signed) = (commit.author.clone(), commit.id);
                all.entry(commit.id).or_default().push(Attributed {
                    held: held(&found, true),
                    writer,
                    signed,
                });
            }
        }
        for tip in self.git.tips()?.1.into_values().collect::<BTreeSet<_>>() {
            let tree = objects.require(tip)?.tree;
            let read = |id: &Oid| {
                Some((*id, objects.note_text(Some(objects.note(tree, *id)?)).map(|text| notes::read(&text))))
            };
            let readings = commits.iter().filter_map(read).map(|(id, reading)| Ok((id, reading?)));
            let readings: BTreeMap<_, _> = readings.collect::<Result<_>>()?;
            let origins = objects
                .blame_notes(tip, readings.iter().map(|(id, reading)| (*id, reading.blocks())).collect());
            for (id, origins) in origins {
                for held in readings[&id].records.iter().map(|found| held(found, false)) {
                    if let Some((_, origin)) = origins.iter().find(|(block, _)| *block == held.block) {
                        all.entry(id).or_default().push(Attributed {
                            held,
                            writer: origin.writer.clone(),
                            signed: origin.commit,
                        });
                    }
                }
            }
        }
        Ok(all)
    }

    /// Whether `me` wrote something. Where signatures are required, the name alone does not show it.
    pub(crate) fn wrote(&self, me: &Writer, writer: &Writer, signed: Oid) -> bool {
        let keys = || signature::fingerprints(&self.git, signed).unwrap_or_default();
        me.names(writer) && (!self.policy.require_signed || self.policy.trusts(writer, keys))
    }

    /// Gives each new commit a note with the records of its old ones. Doing it twice changes nothing.
    pub(crate) fn carry(&self, rewrites: &[Rewrite]) -> Result<Carried> {
        let commits =
            rewrites.iter().flat_map(|rewrite| rewrite.old.iter().chain([&rewrite.new])).copied().collect();
        let blocks = self.blocks_on(&commits)?;
        let mut report = Carried::default();
        if blocks.is_empty() {
            return Ok(report);
        }
        // Inside a hook, git's author is that of the commit at hand. The committer is the user.
        let (me, objects) = (self.git.byline("COMMITTER")?, self.git.objects());
        let holder = |id: Oid, with_paths: bool| {
            let held = blocks.get(&id).into_iter().flatten();
            let held =
                held.map(|a| Held { own: self.wrote(&me.writer, &a.writer, a.signed), ..a.held.clone() });
            let changes =
                objects.commit(id).filter(|_| with_paths).and_then(|commit| objects.changes(&commit).ok());
            let paths =
                changes.map(|changes| Renames::find(&objects, &changes).paths(&changes)).unwrap_or_default();
            Holder { commit: id.to_string(), paths, held: held.collect() }
        };
        let mut additions = BTreeMap::<_, Vec<_>>::new();
        for Rewrite { old, new } in rewrites {
            let folded = old.len() > 1;
            let sources: Vec<_> =
                old.iter().filter(|id| blocks.contains_key(id)).map(|id| holder(*id, folded)).collect();
            let mut target = holder(*new, folded && !sources.is_empty());
            let plan = carry::plan(&sources, &target, folded);
            let noted =
                |block: &Block| Held { block: block.clone(), in_message: false, recovered: false, own: true };
            target.held.extend(plan.notes.iter().map(noted));
            let message = Holder {
                held: target.held.iter().filter(|h| h.in_message).cloned().collect(),
                ..target.clone()
            };
            // What came from an old commit is in the plan already, under its true provenance.
            let mut mirror = carry::plan(&[message], &target, false).notes;
            mirror
                .retain(|block| !sources.iter().flat_map(|source| &source.held).any(|held| held.says(block)));
            additions.entry(*new).or_default().extend(plan.notes.into_iter().chain(mirror));
            report.carried.extend(plan.rescued);
            report.replaced.extend(plan.replaced);
        }
        // A mirror needs no signature, since the commit has one.
        let sign = self.policy.require_signed
            && rewrites.iter().any(|rewrite| rewrite.old.iter().any(|old| *old != rewrite.new));
        let first_hand = additions.values().flatten().any(|block| block.provenance() != "inherited");
        self.write_notes(&additions, &Byline { sign: sign && first_hand, ..me })?;
        Ok(report)
    }

    pub(crate) fn write_notes(&self, blocks: &BTreeMap<Oid, Vec<Block>>, by: &Byline) -> Result<()> {
        let texts = blocks
            .iter()
            .filter(|(_, blocks)| !blocks.is_empty())
            .map(|(id, blocks)| (*id, notes::write(blocks)));
        let texts: BTreeMap<_, _> = texts.collect();
        if texts.is_empty() {
            return Ok(());
        }
        let by =
            Byline { sign: by.sign && self.git.config_flag("commit.gpgSign") == Some(true), ..by.clone() };
        self.git.advance(NOTES_REFS[0], |tip| self.git.commit_notes(tip.as_slice(), &texts, &by).map(Some))
    }

    /// Carries the records of a range, such as a pull request, onto the commit it was squashed into.
    pub(crate) fn carry_range(&self, range: &str, onto: &str) -> Result<Carried> {
        let new = self.git.resolve(onto)?;
        let range = if range.contains("..") || range.contains("^!") {
            range.to_owned()
        } else {
            format!("{range}^!")
        };
        let mut old = self.git.rev_list(&[&range])?;
        if old.is_empty() {
            return Err(Error::invalid(
                format!("`{range}` has no commits"),
                "give the old commits as BASE..TIP",
            ));
        }
        // After a true merge they are all still there.
        let kept_out: BTreeSet<_> = self.git.rev_list(&[range, format!("^{new}")])?.into_iter().collect();
        old.retain(|id| kept_out.contains(id));
        self.carry(&self.pair_up(old, new))
    }

    /// The records that `before` has and `after` has not.
    pub(crate) fn conserved(&self, before: &str, after: &str) -> Result<Conservation> {
        let (before, after) = (self.git.resolve(before)?, self.git.resolve(after)?);
        let (had, earlier) =
            self.read_at(Viewpoint::Commit(before), |memory| Ok((memory.all(), memory.sources())))?;
        self.read_at(Viewpoint::Commit(after), |memory| {
            let lost: Vec<_> =
                had.iter().filter(|entry| memory.entry(&entry.id).is_none()).map(|e| e.publish()).collect();
            let sources = if earlier.is_complete() { memory.sources() } else { earlier.clone() };
            Ok(Conservation { sources, conserved: had.len() - lost.len(), lost })
        })
    }
}
