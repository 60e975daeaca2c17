//! What is wrong with a pushed commit or note itself: a secret, a broken or forged record, or a removal.

use std::collections::{BTreeMap, BTreeSet};

use super::Judge;
use crate::operations::gate::validate::{has_ids, is_fault_of_writer, is_ours};
use crate::protocol::fold::Chronicle;
use crate::protocol::format::{message, notes};
use crate::protocol::oid::Oid;
use crate::protocol::record::Block;
use crate::protocol::record::validate::Rule;
use crate::protocol::text::some_of;
use crate::protocol::trust::{Writer, secrets};
use crate::protocol::{limits, path};
use crate::repository::git::{Change, Commit};
use crate::repository::memory::{Memories, Memory, ScarChange, Viewpoint};
use crate::repository::rewrites::CommitRecords;
use crate::{Result, Shown};

/// Where scar files, JSONL scars and the team's list are.
const OUR_FOLDER: &str = ".gitscars";

impl Judge<'_> {
    /// Why what a commit says cannot be its author's word, though it would pass for that.
    fn forgery(&self, memory: &Memory, commit: &Commit) -> Option<String> {
        let author = &commit.author;
        let why = match self.pusher.as_ref().filter(|pusher| !self.is_trusted(pusher)) {
            _ if !self.repo.policy.lists_author(author) => return None,
            _ if self.repo.policy.needs_signature(author) => {
                (!memory.trusts(author, commit.id)).then_some("lacks their signature")?
            }
            Some(_) => "is pushed by someone who is not trusted; ask them to push it",
            None => return None,
        };
        Some(format!(
            "{} speaks in the name of {}, and {why}",
            commit.id.short(),
            Shown::screened(&author.email)
        ))
    }

    /// Whether the server has this record from this writer already, as when it is only rebased or copied.
    fn is_known(memory: &Memory, block: &Block, writer: &Writer) -> bool {
        let declared = memory.mentions(&block.id());
        declared.iter().any(|known| {
            known.block.includes(block) && known.writer.as_ref().is_some_and(|it| it.names(writer))
        })
    }

    fn secret_in(&self, memory: &Memory, commit: &Commit, place: &str, blob: Option<Oid>) -> Option<String> {
        let kind = secrets::find(&memory.objects.text(blob?, limits::INPUT)?)?;
        Some(format!("{} has a secret ({kind}) in {}", commit.id.short(), Shown::screened(place)))
    }

    /// `sources` are tips of the server, from which the commit may have been copied.
    pub(super) fn faults_of_commit(
        &self,
        memories: &Memories,
        commit: &Commit,
        sources: &[Oid],
    ) -> Result<Vec<String>> {
        let memory = &*memories.at(Viewpoint::Present)?;
        let tree_of = |id: &Oid| memory.objects.commit(*id).map(|parent| parent.tree);
        let folder = |tree: Option<Oid>| memory.objects.lookup(tree?, OUR_FOLDER);
        let mut files = memory
            .objects
            .diff(folder(commit.parents.first().and_then(tree_of)), folder(Some(commit.tree)))
            .map_err(|id| memory.objects.failure(id))?;
        files.iter_mut().for_each(|file| file.path = path::join(OUR_FOLDER, &file.path));
        // A merge that takes a file as it was on another side did not write it.
        files.retain(|file| {
            commit
                .parents
                .iter()
                .skip(1)
                .filter_map(tree_of)
                .all(|tree| memory.objects.lookup(tree, &file.path) != file.new)
        });
        let mut faults: Vec<_> =
            files.iter().filter_map(|file| self.secret_in(memory, commit, &file.path, file.new)).collect();
        let Some(forgery) = self.forgery(memory, commit) else { return Ok(faults) };
        let mut records = message::read(&commit.message).records;
        records.retain(|it| {
            (is_ours(it) || has_ids(it)) && !Self::is_known(memory, &it.block(), &commit.author)
        });
        // Anyone may rebase or backport what its author has pushed before.
        for tip in sources {
            if !records.is_empty() || !files.is_empty() {
                let there = memories.at(Viewpoint::Past(*tip))?;
                records.retain(|it| !Self::is_known(&there, &it.block(), &commit.author));
                files.retain(|file| !self.is_copied_from(&there, commit, file));
            }
        }
        let reverted = memory.objects.reverted_by(commit);
        let targets = CommitRecords::read(&self.repo.git, reverted.iter().copied())?;
        if !records.is_empty() || !files.is_empty() || reverted.iter().any(|target| targets.matters(*target))
        {
            faults.push(forgery);
        }
        Ok(faults)
    }

    /// Whether a commit writes a scar file as its author has on another line of history, where it still stands.
    fn is_copied_from(&self, there: &Memory, commit: &Commit, file: &Change) -> bool {
        let is_original = |edit: &ScarChange| {
            Some(edit.blob) == file.new
                && commit.author.names(&edit.writer)
                && self.repo.git.is_ancestor(edit.site.commit, commit.id).is_ok_and(|is_behind| !is_behind)
        };
        there.blob_at_head(&file.path) == file.new && there.edits_of(&file.path).iter().any(is_original)
    }

    pub(super) fn faults_of_notes(&self, memories: &Memories, commit: &Commit) -> Result<Vec<String>> {
        let memory = &*memories.at(Viewpoint::Present)?;
        let objects = &memory.objects;
        let trees = commit
            .parents
            .iter()
            .map(|parent| Ok(objects.require(*parent)?.tree))
            .collect::<Result<Vec<_>>>()?;
        let (mut faults, mut says_something_new) = (Vec::new(), false);
        for (target, (_, new)) in objects
            .note_changes(trees.first().copied(), Some(commit.tree))
            .map_err(|id| memory.objects.failure(id))?
        {
            let earlier = trees
                .iter()
                .map(|tree| objects.note_text(objects.note(*tree, target)))
                .collect::<Result<String>>()?;
            let text = objects.note_text(new)?;
            let news: Vec<_> =
                text.lines().filter(|line| !earlier.lines().any(|known| known == *line)).collect();
            if let Some(kind) = secrets::find(&news.join("\n")) {
                faults.push(format!(
                    "{} has a secret ({kind}) in the note on {}",
                    commit.id.short(),
                    target.short()
                ));
            }
            let original = objects.commit(target).filter(|noted| noted.author.names(&commit.author));
            let copied = original.map(|noted| message::read(&noted.message).blocks()).unwrap_or_default();
            let known = trees
                .iter()
                .flat_map(|tree| objects.note_blocks(objects.note(*tree, target)))
                .collect::<Vec<_>>();
            let is_new = |block: &Block| {
                !known.contains(block)
                    && !copied.contains(block)
                    && !Self::is_known(memory, block, &commit.author)
            };
            says_something_new |= notes::blocks(&text).iter().any(is_new)
                || news.iter().any(|line| line.to_ascii_lowercase().starts_with("x-scar-reverts"));
        }
        faults.extend(self.forgery(memory, commit).filter(|_| says_something_new));
        faults.extend(self.removal(memory, commit)?);
        Ok(faults)
    }

    /// Looks at each of these commits, with the records that the server has at `base`.
    pub(super) fn faults(
        &self,
        base: Option<Oid>,
        commits: &[Commit],
        of: impl Fn(&Memories, &Commit) -> Result<Vec<String>>,
    ) -> Result<Vec<String>> {
        let there = base.map(|base| self.repo.at_commit(base));
        there.as_ref().unwrap_or(self.repo).read_many(|memories| {
            Ok(commits.iter().map(|commit| of(memories, commit)).collect::<Result<Vec<_>>>()?.concat())
        })
    }

    /// The records that a notes commit takes out, where it is not for its maker to do that.
    fn removal(&self, memory: &Memory, commit: &Commit) -> Result<Option<String>> {
        let (objects, remover) = (&memory.objects, self.pusher.as_ref().unwrap_or(&commit.author));
        if self.is_trusted(remover) {
            return Ok(None);
        }
        let mut removed = BTreeSet::new();
        for parent in &commit.parents {
            let changes = objects.note_changes(Some(objects.require(*parent)?.tree), Some(commit.tree));
            let mut gone = BTreeMap::new();
            for (target, (old, new)) in changes.map_err(|id| memory.objects.failure(id))? {
                let (kept, mut blocks) = (objects.note_blocks(new), objects.note_blocks(old));
                blocks.retain(|block| !kept.contains(block));
                gone.extend((!blocks.is_empty()).then_some((target, blocks)));
            }
            let of_others = objects.blame_notes(*parent, gone).into_iter().flat_map(|(target, blocks)| {
                let blocks = blocks.into_iter().filter(|(_, origin)| !origin.writer.has_address_of(remover));
                blocks.map(move |(block, _)| {
                    if block.is_record() { block.id() } else { format!("a rider on {}", target.short()) }
                })
            });
            removed.extend(of_others);
        }
        let (commit, listed) = (commit.id.short(), some_of(removed.iter()));
        Ok((!removed.is_empty()).then(|| {
            format!("{commit} removes other people's notes ({listed}), which only a trusted author may do")
        }))
    }

    /// The faults in the records of these commits for which the commit hook would have refused them.
    pub(super) fn invalid_records(&self, base: Option<Oid>, commits: &[Oid]) -> Result<Vec<String>> {
        let mut violations = self.repo.gates().validate_commits(commits)?.violations;
        // Notes follow their push, so the record that another refers to may be on its way.
        violations.retain(|it| it.rule != Rule::DanglingRef);
        if violations.is_empty() {
            return Ok(Vec::new());
        }
        let there = base.map(|base| self.repo.at_commit(base));
        there.as_ref().unwrap_or(self.repo).read(|memory| {
            let mut faults = Vec::new();
            for (violation, id) in violations.iter().filter_map(|it| Some((it, it.commit?))) {
                let commit = memory.objects.require(id)?;
                let mut reading = message::read(&commit.message);
                reading.records.retain(|record| !Self::is_known(memory, &record.block(), &commit.author));
                if violation.rule == Rule::Secret || is_fault_of_writer(violation, &reading) {
                    faults.push(format!("{} {}", id.short(), violation.describe()));
                }
            }
            Ok(faults)
        })
    }
}
