//! Judging a whole push on a server, before its refs move.

use serde::Serialize;

use super::{Finding, Gates, Level};
use crate::protocol::fold::Chronicle;
use crate::protocol::format::{message, notes};
use crate::protocol::oid::Oid;
use crate::protocol::record::Block;
use crate::protocol::record::validate::Rule;
use crate::protocol::text::neutralise;
use crate::protocol::trust::{Writer, screen, secrets};
use crate::protocol::{limits, path};
use crate::repository::git::{Commit, NOTES_REFS, missing};
use crate::repository::memory::Memory;
use crate::{Changes, Error, Repo, Result};

/// Where scar files, JSONL scars and the team's list are.
const OUR_FOLDER: &str = ".gitscars";

/// The question for [`Gates::push`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Push {
    /// What git gives a `pre-receive` hook: a line of `OLD NEW REF` for each ref.
    pub updates: String,
    /// The address of whoever pushes, as the server has verified it. Unless that is a trusted author's,
    /// nothing new may be pushed in a trusted author's name.
    pub pusher: Option<String>,
}

impl Push {
    /// A push by someone unknown.
    pub fn of(updates: impl Into<String>) -> Self {
        Self { updates: updates.into(), pusher: None }
    }
}

/// What a push does to one ref.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RefVerdict {
    /// The ref's full name.
    pub name: String,
    /// What is wrong with its commits or notes, a sentence each. Any of these refuses the push.
    pub faults: Vec<String>,
    /// What objects to its change. An error refuses the push, and a warning is advice.
    pub findings: Vec<Finding>,
    /// What could not be seen.
    pub gaps: Vec<String>,
}

/// The answer of [`Gates::push`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PushReport {
    /// Whether the push should be refused.
    pub refused: bool,
    /// Each ref, in git's order.
    pub refs: Vec<RefVerdict>,
}

struct Update<'a> {
    name: &'a str,
    old: Option<Oid>,
    new: Option<Oid>,
}

fn update(line: &str) -> Option<Update<'_>> {
    let [old, new, name] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let [old, new] = [Oid::from_hex(old)?, Oid::from_hex(new)?].map(|id| (!id.is_null()).then_some(id));
    Some(Update { name, old, new })
}

struct Judge<'a> {
    repo: &'a Repo,
    /// The pusher, unless they are trusted or unknown.
    outsider: Option<Writer>,
}

impl Judge<'_> {
    /// Why what a commit says cannot be its author's word, though it would pass for that.
    fn forgery(&self, memory: &Memory, commit: &Commit) -> Option<String> {
        let author = &commit.author;
        let why = match &self.outsider {
            _ if !self.repo.policy.lists_author(author) => return None,
            _ if self.repo.policy.needs_signature(author) => {
                (!memory.trusts(author, commit.id)).then_some("lacks their signature")?
            }
            Some(_) => "is pushed by someone who is not trusted",
            None => return None,
        };
        Some(format!(
            "{} speaks in the name of {}, and {why}",
            commit.id.short(),
            neutralise(screen::withhold(&author.email))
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
        Some(format!(
            "{} has a secret ({kind}) in {}",
            commit.id.short(),
            neutralise(screen::withhold(place))
        ))
    }

    fn faults_of_commit(&self, memory: &Memory, commit: &Commit) -> Result<Vec<String>> {
        let tree_of = |id: &Oid| memory.objects.commit(*id).map(|parent| parent.tree);
        let folder = |tree: Option<Oid>| memory.objects.lookup(tree?, OUR_FOLDER);
        let mut files = memory
            .objects
            .diff(folder(commit.parents.first().and_then(tree_of)), folder(Some(commit.tree)))
            .map_err(missing)?;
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
        let has_new_record = message::read(&commit.message)
            .blocks()
            .iter()
            .any(|block| !Self::is_known(memory, block, &commit.author));
        if has_new_record || !files.is_empty() || !memory.objects.reverted_by(commit).is_empty() {
            faults.extend(self.forgery(memory, commit));
        }
        Ok(faults)
    }

    fn faults_of_notes(&self, memory: &Memory, commit: &Commit) -> Result<Vec<String>> {
        let objects = &memory.objects;
        let trees = commit
            .parents
            .iter()
            .map(|parent| Ok(objects.require(*parent)?.tree))
            .collect::<Result<Vec<_>>>()?;
        let (mut faults, mut says_something_new) = (Vec::new(), false);
        for (target, (_, new)) in
            objects.note_changes(trees.first().copied(), Some(commit.tree)).map_err(missing)?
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
        Ok(faults)
    }

    /// Looks at each of these commits, with the records that the server has at `base`.
    fn faults(
        &self,
        base: Option<Oid>,
        commits: &[Commit],
        of: fn(&Self, &Memory, &Commit) -> Result<Vec<String>>,
    ) -> Result<Vec<String>> {
        let there = base.map(|base| self.repo.at_commit(base));
        there.as_ref().unwrap_or(self.repo).read(|memory| {
            Ok(commits.iter().map(|commit| of(self, memory, commit)).collect::<Result<Vec<_>>>()?.concat())
        })
    }

    fn judge(&self, update: &Update) -> Result<RefVerdict> {
        let (git, objects) = (&self.repo.git, self.repo.git.objects());
        let mut verdict = RefVerdict { name: neutralise(update.name).into_owned(), ..RefVerdict::default() };
        let is_notes = NOTES_REFS.contains(&update.name);
        if let Some(old) = update.old.filter(|_| is_notes)
            && !update.new.map_or(Ok(false), |new| git.is_ancestor(old, new))?
        {
            verdict
                .faults
                .push("it would drop other people's notes; `git scars notes sync` merges them".into());
        }
        let Some(new) = update.new else { return Ok(verdict) };
        // A tag may be of a blob or a tree.
        let tip = if objects.commit(new).is_some() { Some(new) } else { git.resolve(&new.to_string()).ok() };
        let Some(tip) = tip else { return Ok(verdict) };
        let ids = git.unknown_to_refs(tip)?;
        let commits = ids.iter().map(|id| objects.require(*id)).collect::<Result<Vec<_>>>()?;
        if is_notes {
            verdict.faults.extend(self.faults(None, &commits, Self::faults_of_notes)?);
            return Ok(verdict);
        }
        let is_new: std::collections::HashSet<_> = ids.iter().collect();
        let left_at = || objects.first_parents(tip).map(|commit| commit.id).find(|id| !is_new.contains(id));
        let base = match update.old.filter(|old| objects.commit(*old).is_some()) {
            Some(old) if git.merge_base(old, tip)?.is_some() => Some(old),
            _ => left_at(),
        };
        verdict.faults.extend(self.faults(base, &commits, Self::faults_of_commit)?);
        // Notes follow their push, so the record that another refers to may be on its way.
        let violations = self
            .repo
            .gates()
            .validate_commits(&ids)?
            .violations
            .into_iter()
            .filter(|it| it.rule != Rule::DanglingRef);
        verdict.faults.extend(
            violations.map(|it| {
                format!("{} {}", it.commit.map(|id| id.short()).unwrap_or_default(), it.describe())
            }),
        );
        if let Some(base) = base.filter(|base| *base != tip) {
            let report =
                self.repo.at_commit(tip).search().change(&Changes::Since(format!("{base}..{tip}")))?;
            (verdict.findings, verdict.gaps) =
                (report.objections().cloned().collect(), report.sources.gaps());
        }
        Ok(verdict)
    }
}

impl Gates<'_> {
    /// Judges a push from a `pre-receive` hook, where [`Repo::open`] sees the objects that git still keeps
    /// apart. It refuses a secret, an invalid or forged record, a loss of notes, harm to a scar, and a
    /// change that a directive objects to.
    pub fn push(&self, push: &Push) -> Result<PushReport> {
        let pusher = push.pusher.as_deref().map(Writer::parse);
        let is_trusted = |pusher: &Writer| self.repo.policy.lists_address(&pusher.email);
        let judge = Judge { repo: self.repo, outsider: pusher.filter(|pusher| !is_trusted(pusher)) };
        let mut refs = Vec::new();
        for line in push.updates.lines().filter(|line| !line.trim().is_empty()) {
            let unusable = || {
                Error::invalid(
                    format!("`{}` is no update of a ref", neutralise(line)),
                    "give lines of OLD NEW REF, as git does",
                )
            };
            refs.push(judge.judge(&update(line).ok_or_else(unusable)?)?);
        }
        let refuses = |it: &RefVerdict| {
            !it.faults.is_empty() || it.findings.iter().any(|found| found.level == Level::Error)
        };
        Ok(PushReport { refused: refs.iter().any(refuses), refs })
    }
}
