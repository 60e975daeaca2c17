//! The records at a change's base, where the change no longer shows them as they were.
//!
//! A gate that only saw the result could be opened by deleting the scar along with the fix, or by
//! branching off before the scar was written. So a gate judges a change by these records too.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Case, once};
use crate::analysis::code::pattern::PatternPair;
use crate::protocol::fold::{Chronicle, Entry, Record};
use crate::protocol::format::scar;
use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::protocol::record::{Grade, Key, Part};
use crate::protocol::trust::Writer;
use crate::repository::git::{Commit, Role, Side};
use crate::repository::memory::{Memory, Viewpoint};
use crate::repository::rewrites::CommitRecords;
use crate::{Changes, Result};

/// The keys whose values a gate or the guard acts on, each with its name in a report.
const ENFORCED_KEYS: [(Key, &str); 5] = [
    (Key::Dont, "bad pattern"),
    (Key::Do, "good pattern"),
    (Key::RuledOut, "ruled-out alternative"),
    (Key::Symbol, "symbol"),
    (Key::Dependency, "dependency"),
];

#[derive(Clone, Default)]
pub struct BaseRecords {
    /// The ids by which the change has to be judged as they stand at the base.
    pub binding: BTreeSet<String>,
    pub weakened: Vec<Weakened>,
}

/// A record that the change deletes, ends or narrows.
#[derive(Clone)]
pub struct Weakened {
    /// As it is at the base.
    pub record: Record,
    /// Such as "lowers its severity".
    pub how: String,
    /// Whether everyone who did that may do so.
    pub is_accepted: bool,
}

/// What makes the later version of a record stop less than the earlier one.
pub(super) fn weakening(before: &Entry, after: Option<&Entry>, memory: &Memory) -> Option<String> {
    let Some(after) = after else { return Some("deletes it".into()) };
    let has_lost =
        |key: Key| before.block.all(key).any(|value| after.block.all(key).all(|kept| kept != value));
    let is_uncovered = |place: &&path::Pattern| {
        memory.exists(place.base()) && !after.scope.iter().any(|kept| kept.covers(place.as_str()))
    };
    let has_holes = |entry: &Entry| PatternPair::of(&entry.block).both().any(|pattern| pattern.has_holes);
    let expires_sooner = after.expiry().is_some_and(|day| before.expiry().is_none_or(|old| day < old));
    Some(if !after.in_force() || after.is_reverted() {
        "ends it".into()
    } else if after.severity() < before.severity() {
        "lowers its severity".into()
    } else if before.scope.iter().any(|place| is_uncovered(&place)) {
        "narrows its anchors".into()
    } else if let Some((_, name)) = ENFORCED_KEYS.iter().find(|(key, _)| has_lost(*key)) {
        format!("takes away its {name}")
    } else if has_holes(before) && !has_holes(after) {
        "makes its pattern literal".into()
    } else if before.block.has(Key::Dont) && after.block.has(Key::Do) && !before.block.has(Key::Do) {
        "makes an exception to its bad pattern".into()
    } else if expires_sooner {
        "makes it expire sooner".into()
    } else if after.grade == Grade::Blocked && before.grade != Grade::Blocked {
        "gets its text withheld".into()
    } else if before.in_file().is_some() && (before.grade, after.grade) == (Grade::Directive, Grade::Claim) {
        "makes it a claim".into()
    } else {
        return None;
    })
}

/// A change, with the records on both sides of it.
pub(super) struct Sides<'a> {
    pub base: Rc<Memory<'a>>,
    pub result: Rc<Memory<'a>>,
    commits: &'a [Commit],
}

impl Sides<'_> {
    /// The ids of the records that may differ: in a file that differs, or touched by a commit.
    pub fn suspects(&self, only_at_base: &[Oid]) -> BTreeSet<String> {
        let mut ids = BTreeSet::new();
        for (one, other) in [(&self.base, &self.result), (&self.result, &self.base)] {
            let same: BTreeSet<_> = other.summaries().map(|(_, file)| file.content).collect();
            for (_, file) in one.summaries().filter(|(_, file)| !same.contains(&file.content)) {
                ids.extend(file.refers.iter().chain([&file.id]).cloned());
            }
        }
        for commit in self.commits {
            for declaration in self.result.declared_on(commit.id).iter() {
                ids.extend(declaration.block.all(Key::Supersedes).map(str::to_owned));
                ids.insert(declaration.id.clone());
            }
        }
        let reverted = self.commits.iter().flat_map(|commit| self.base.objects.reverted_by(commit));
        for commit in reverted.chain(only_at_base.iter().copied()) {
            ids.extend(self.base.declared_on(commit).iter().map(|declaration| declaration.id.clone()));
        }
        ids
    }

    /// Everyone who has touched a record in the change, each with whether the policy trusts them.
    /// There is a `user` if some of the change is not committed.
    fn editors(&self, before: &Entry, user: Option<&Writer>) -> Vec<(Writer, bool)> {
        let (memory, mut editors) = (&self.result, Vec::new());
        let mentioning = [&self.base, &self.result].into_iter().flat_map(|side| side.summaries());
        let mentioning =
            mentioning.filter(|(_, file)| file.id == before.id || file.refers.contains(&before.id));
        let files: BTreeSet<_> = mentioning.map(|(file, _)| file).collect();
        let version = |commit: Option<Oid>, file: &str| {
            memory.objects.lookup(memory.objects.commit(commit?)?.tree, file)
        };
        for commit in self.commits {
            let declared = memory.declared_on(commit.id);
            let mentions = declared.iter().filter(|declaration| declaration.mentions(&before.id));
            editors.extend(mentions.map(|declaration| {
                (declaration.writer.clone().unwrap_or_default(), declaration.has_standing())
            }));

            let is_changed = |file: &&&str| {
                let now = version(Some(commit.id), file);
                let differs = |parent: &Oid| version(Some(*parent), file) != now;
                commit.parents.iter().all(differs) && (now.is_some() || !commit.parents.is_empty())
            };
            let mut parts: Vec<_> =
                files.iter().filter(is_changed).map(|file| Part::File((*file).to_owned())).collect();
            let reverted = memory.objects.reverted_by(commit);
            if before.commits().iter().any(|site| reverted.contains(&site.commit)) {
                parts.push(Part::Reverts);
            }
            editors.extend(
                parts
                    .iter()
                    .map(|part| (commit.author.clone(), memory.vouches(&commit.author, commit.id, part))),
            );
        }
        if let Some(user) = user.filter(|_| files.iter().any(|file| memory.has_uncommitted_edit(file))) {
            // A user may weaken their own scar in uncommitted work without being trusted.
            let is_own = before
                .declarations
                .iter()
                .any(|d| d.writer.as_ref().is_some_and(|writer| user.names(writer)));
            let repo = memory.repo;
            let is_persons = |file: &&str| {
                !memory.has_uncommitted_edit(file)
                    || memory.or_gap(
                        repo.scar_file_hash(file).and_then(|hash| repo.is_persons_version(file, hash)),
                    ) == Some(true)
            };
            match repo.agent.as_ref().filter(|_| !files.iter().all(is_persons)) {
                Some(agent) => editors.push((Writer::agent(agent), false)),
                None => editors.push((user.clone(), is_own || repo.policy.lists_author(user))),
            }
        }
        editors
    }

    fn compare(&self, only_at_base: &[Oid], user: Option<&Writer>) -> BaseRecords {
        let mut found = BaseRecords::default();
        for before in self.suspects(only_at_base).iter().filter_map(|id| self.base.entry(id)) {
            if !before.in_force() || before.is_reverted() || before.is_tombstone() {
                continue;
            }
            let Some(how) = weakening(&before, self.result.entry(&before.id).as_deref(), &self.result) else {
                continue;
            };
            let editors = self.editors(&before, user);
            // Anyone may end a record of their own in a commit. A scar file has had a review.
            let is_writer = |editor: &Writer| {
                before.in_file().is_none()
                    && before.latest().writer.as_ref().is_some_and(|writer| editor.names(writer))
            };
            let is_accepted =
                !editors.is_empty() && editors.iter().all(|(editor, trusted)| *trusted || is_writer(editor));
            if !is_accepted {
                found.binding.insert(before.id.clone());
            }
            // If nobody has edited it, the change is only older than the record.
            if !editors.is_empty() {
                found.weakened.push(Weakened { record: before.publish(), how, is_accepted });
            }
        }
        found
    }
}

impl<'a> Sides<'a> {
    /// The records at `base`, and those after the change.
    pub fn of(case: &'a Case, base: Oid) -> Result<Self> {
        let result = if case.is_committed() { case.memory_after()? } else { case.memory()? };
        Ok(Self { base: case.memories.at(Viewpoint::Past(base))?, result, commits: case.commits()? })
    }
}

pub(super) fn read(case: &Case) -> Result<BaseRecords> {
    let (git, Some(span)) = (&case.repo.git, case.span_or_head()?) else { return Ok(BaseRecords::default()) };
    let is_behind =
        span.base != span.fork || matches!(case.subject.focus.changes, Some(Changes::Replacing { .. }));
    let only_at_base =
        if is_behind { git.newest(&[span.base], &[span.tip], usize::MAX)? } else { Vec::new() };
    if only_at_base.is_empty() && !may_touch_records(case)? {
        return Ok(BaseRecords::default());
    }
    // Without an identity, as in CI, the user is nobody.
    let user =
        (!case.is_committed()).then(|| git.byline(Role::Author).map(|me| me.writer).unwrap_or_default());
    Ok(Sides::of(case, span.base)?.compare(&only_at_base, user.as_ref()))
}

/// A quick look that spares most changes from having the base read at all.
pub(super) fn may_touch_records(case: &Case) -> Result<bool> {
    let Some((comparison, span)) = case.comparison.zip(case.span_or_head()?) else { return Ok(false) };
    let (git, folder) = (&case.repo.git, path::parent(scar::DIRECTORY));
    let look = || {
        if comparison.places().iter().any(|place| path::is_within(place.as_str(), folder)) {
            return Ok(true);
        }
        // The gates read the working tree's scar files, also when they judge what is staged.
        if comparison.after.side == Side::Staged {
            let objects = git.objects();
            let has_files = objects.lookup(objects.require(span.fork)?.tree, scar::DIRECTORY).is_some();
            return Ok(has_files && git.has_uncommitted_change(folder)?);
        }
        let commits = || case.commits().map(|commits| commits.iter().map(|commit| commit.id));
        let records = CommitRecords::read(git, commits()?)?;
        Ok(commits()?.any(|commit| records.matters(commit)))
    };
    once(&case.may_touch_records, look).copied()
}
