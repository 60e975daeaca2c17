//! Taking withdrawn wording out of the history of the local notes, which `git push --mirror` and a clone of
//! this clone would copy. What a remote has already stays as it is.

use std::collections::{BTreeMap, HashMap};

use crate::Result;
use crate::protocol::format::{message, notes};
use crate::protocol::oid::Oid;
use crate::protocol::record::Block;
use crate::repository::Repo;
use crate::repository::git::{Byline, Commit, NOTES_REFS, Objects, Role};
use crate::repository::rewrites::REACH;
use crate::repository::withdrawn::Withdrawn;

struct Scrubber<'a> {
    repo: &'a Repo,
    objects: Objects,
    withdrawn: Withdrawn,
    /// The trees of the notes that remotes have.
    published: Vec<Oid>,
    /// Each notes commit that was written anew, with its replacement.
    replaced: HashMap<Oid, Oid>,
}

impl Scrubber<'_> {
    /// What may stay of a block on a commit. `latest` is the note that the commit has now.
    fn left_of(&self, target: Oid, block: &Block, latest: &[Block]) -> Option<Block> {
        let is_discarded = self.withdrawn.is_left_with(&block.id(), target);
        let left = self.withdrawn.left_of(block, latest).filter(|_| !is_discarded);
        let has_it = |tree: &Oid| self.objects.note_blocks(self.objects.note(*tree, target)).contains(block);
        if left.as_ref() != Some(block) && self.published.iter().any(has_it) {
            Some(block.clone())
        } else {
            left
        }
    }

    /// The commit that takes the place of a notes commit. `latest` is the tree of the ref's tip.
    fn scrub(&self, commit: &Commit, latest: Oid) -> Result<Oid> {
        let parents: Vec<_> = commit.parents.iter().map(|id| *self.replaced.get(id).unwrap_or(id)).collect();
        let before = self
            .objects
            .notes_tree(commit.parents.first().copied())
            .map_err(|id| self.objects.failure(id))?;
        let (mut texts, mut is_changed) = (BTreeMap::new(), parents != commit.parents);
        for (target, (_, blob)) in
            self.objects.note_changes(before, Some(commit.tree)).map_err(|id| self.objects.failure(id))?
        {
            let text = self.objects.note_text(blob)?;
            let now = self.objects.note_blocks(self.objects.note(latest, target));
            let scrubbed = notes::revised(&text, |block| self.left_of(target, block, &now));
            is_changed |= scrubbed != text;
            texts.insert(target, scrubbed);
        }
        if !is_changed {
            return Ok(commit.id);
        }
        let git = &self.repo.git;
        let sign = commit.is_signed
            && self.repo.wrote(&git.byline(Role::Committer)?.writer, &commit.author, commit.id)?;
        let by = Byline { time: commit.author_time, writer: commit.author.clone(), sign };
        git.rewrite_notes(&parents, &texts, |_, new| new.to_owned(), &commit.message, &by)
    }
}

impl Repo {
    /// Notes down what the user takes back, and clears the local notes of it.
    pub(crate) fn withdraw(&self, change: impl FnOnce(&mut Withdrawn)) -> Result<()> {
        if Withdrawn::change(&self.git, change)? { self.scrub_notes() } else { Ok(()) }
    }

    /// The records whose withdrawn wording is in the message of a commit that `tips` lead to and `hidden` do not.
    pub(crate) fn withdrawn_in_messages(&self, tips: &[Oid], hidden: &[Oid]) -> Result<Vec<(String, Oid)>> {
        let (withdrawn, objects, mut found) = (Withdrawn::read(&self.git)?, self.git.objects(), Vec::new());
        if withdrawn.is_empty() {
            return Ok(found);
        }
        for commit in self.git.newest(tips, hidden, REACH)? {
            for block in message::read(&objects.require(commit)?.message).blocks() {
                if withdrawn.left_of(&block, &[]).as_ref() != Some(&block) {
                    found.push((block.id(), commit));
                }
            }
        }
        Ok(found)
    }

    pub(crate) fn scrub_notes(&self) -> Result<()> {
        let published_tips = self.git.published_notes_tips()?;
        let scrubbed = |tip: Option<Oid>| {
            let Some(tip) = tip else { return Ok(None) };
            let objects = self.git.objects().with_cache();
            let published =
                published_tips.iter().map(|tip| Ok(objects.require(*tip)?.tree)).collect::<Result<_>>()?;
            let (latest, withdrawn) = (objects.require(tip)?.tree, Withdrawn::read(&self.git)?);
            let mut scrubber =
                Scrubber { repo: self, objects, withdrawn, published, replaced: HashMap::new() };
            for old in self.git.oldest_first(&[tip], &published_tips)? {
                let new = scrubber.scrub(&scrubber.objects.require(old)?, latest)?;
                scrubber.replaced.insert(old, new);
            }
            Ok(scrubber.replaced.get(&tip).copied())
        };
        NOTES_REFS.iter().try_for_each(|name| self.git.advance(name, scrubbed))
    }
}
