//! A change, with all that the rules hold it against. Each part is read when a rule first needs it, and only once.

pub mod base;
mod proposal;
pub mod record_changes;
mod subject;

use std::cell::OnceCell;
use std::rc::Rc;

use self::base::BaseRecords;
use self::proposal::Description;
pub use self::subject::Subject;
use crate::analysis::code::attributes;
use crate::analysis::code::diff::{FileChange, Hunk};
use crate::analysis::undoing::Change;
use crate::operations::select::focus::Target;
use crate::operations::select::tests::{self, GuardingTest};
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::Key;
use crate::repository::comparison::{Comparison, Span};
use crate::repository::git::{Commit, Side};
use crate::repository::memory::{Memories, Memory, Viewpoint};
use crate::repository::settings;
use crate::{Repo, Result, Shown, Sources, Unreadable};

/// One change that is judged on its own, with its footprints.
pub struct Diff {
    pub change: Rc<Change>,
    pub description: Description,
    /// The files that had to be left out of it.
    unread: Vec<Unreadable>,
}

pub struct Case<'r> {
    pub repo: &'r Repo,
    pub subject: &'r Subject,
    pub memories: Rc<Memories<'r>>,
    /// The changed files, if git knows of the change.
    pub comparison: Option<&'r Comparison<'r>>,
    /// [`Subject::only_in`] in the repository's terms.
    pub only_in: Vec<Pattern>,
    /// The diffs of the proposal, its sentences, and the files in it that this repository does not have.
    pub proposed: Vec<Diff>,
    pub prose: String,
    unknown_files: Vec<String>,
    own_diff: OnceCell<Diff>,
    commits: OnceCell<Vec<Commit>>,
    target: OnceCell<Target>,
    may_touch_records: OnceCell<bool>,
    base: OnceCell<BaseRecords>,
}

fn once<T>(cell: &OnceCell<T>, read: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(known) = cell.get() {
        return Ok(known);
    }
    read().map(|value| cell.get_or_init(|| value))
}

/// Answers a question about a subject. As with [`Repo::read`], `ask` must have no side effects.
pub fn open<T>(repo: &Repo, subject: &Subject, ask: impl Fn(&Case) -> Result<T>) -> Result<T> {
    if let Some((repo, focus)) = subject.focus.at_its_end(repo)? {
        return open(&repo, &Subject { focus, ..subject.clone() }, ask);
    }
    let comparison = subject.focus.changes.as_ref().map(|changes| repo.compare(changes)).transpose()?;
    repo.read_many(|memories| {
        let parts = proposal::take_apart(repo, &subject.proposal)?;
        let mut case = Case {
            repo,
            subject,
            memories: Rc::clone(memories),
            comparison: comparison.as_ref(),
            only_in: repo.patterns(&subject.only_in)?,
            proposed: Vec::new(),
            prose: parts.prose,
            unknown_files: parts.unknown_files,
            own_diff: OnceCell::new(),
            commits: OnceCell::new(),
            target: OnceCell::new(),
            may_touch_records: OnceCell::new(),
            base: OnceCell::new(),
        };
        case.ignore_own_marks()?;
        for (description, changes) in parts.diffs {
            case.proposed.push(Diff {
                change: Change::new(changes, &case.memory()?.roles).into(),
                description,
                unread: Vec::new(),
            });
        }
        ask(&case)
    })
}

impl<'r> Case<'r> {
    /// The records at HEAD, with the scar files of the working tree.
    pub fn memory(&self) -> Result<Rc<Memory<'r>>> {
        self.memories.at(Viewpoint::Present)
    }

    /// The records with the scar files that are part of the change: those that are staged, or committed.
    pub fn memory_after(&self) -> Result<Rc<Memory<'r>>> {
        self.memories.at(match (self.comparison.map(|it| &it.after), self.span()) {
            (Some(after), _) if after.side == Side::Staged => Viewpoint::Staged(after),
            (_, Some(span)) if self.is_committed() => Viewpoint::Past(span.tip),
            _ => Viewpoint::Present,
        })
    }

    /// `None` for what is staged, and where git knows of no change.
    pub fn span(&self) -> Option<Span> {
        self.comparison?.span
    }

    /// The same, where what is staged starts and ends at HEAD. Before the first commit, there is none.
    pub fn span_or_head(&self) -> Result<Option<Span>> {
        let Some(comparison) = self.comparison else { return Ok(None) };
        let at_head = self.repo.git.head()?.map(|head| Span { base: head, fork: head, tip: head });
        Ok(comparison.span.or(at_head))
    }

    pub fn is_committed(&self) -> bool {
        self.comparison.is_some_and(|comparison| matches!(comparison.after.side, Side::Tree(_)))
    }

    /// The commits of the change, newest first.
    pub fn commits(&self) -> Result<&[Commit]> {
        let Some(span) = self.span().filter(|span| span.tip != span.fork) else { return Ok(&[]) };
        let git = &self.repo.git;
        Ok(once(&self.commits, || git.commits(&git.objects(), &[span.tip], &[span.base, span.fork]))?)
    }

    /// A change cannot hide its files from the rules by marking them itself. This comes before any memory is loaded.
    fn ignore_own_marks(&self) -> Result<()> {
        let sets_roles = |file: &Pattern| {
            file.as_str() == settings::FILE || path::file_name(file.as_str()) == attributes::FILE_NAME
        };
        if self.comparison.is_some_and(|it| it.places().iter().any(sets_roles))
            && let Some(span) = self.span_or_head()?
        {
            log::debug!(
                "the change edits settings or attributes, so those of {} say what each file is",
                span.fork.short()
            );
            let tree = self.repo.git.objects().require(span.fork)?.tree;
            self.memories.set_roles(settings::roles(self.repo.snapshot(Side::Tree(tree))));
        }
        Ok(())
    }

    /// What git knows of and the edits that are about to be made, as one change.
    pub fn own_diff(&self) -> Result<&Diff> {
        once(&self.own_diff, || {
            let mut contents = self.comparison.map(Comparison::contents).transpose()?.unwrap_or_default();
            contents.changes.extend(self.subject.focus.edits.iter().cloned());
            let may_be_pending = self.comparison.is_some() && self.repo.git.root.is_some();
            let pending = if may_be_pending { self.repo.pending()? } else { Vec::new() };
            let supersedes = pending.iter().flat_map(|pending| pending.block.all(Key::Supersedes));
            let description = Description {
                supersedes: supersedes.map(str::to_owned).collect(),
                author: pending.first().and_then(|pending| pending.writer.clone()),
                message: String::new(),
            };
            let is_empty = contents.changes.is_empty();
            let change = if is_empty {
                Change::default()
            } else {
                Change::new(contents.changes, &self.memory()?.roles)
            };
            Ok(Diff { change: change.into(), description, unread: contents.unread })
        })
    }

    /// The diffs of the proposal, and then its own.
    pub fn diffs(&self) -> Result<Vec<&Diff>> {
        let mut diffs = Vec::from_iter(&self.proposed);
        if self.subject.is_at_commit && self.repo.git.has_file("MERGE_HEAD") {
            log::debug!("what this merge brings in was judged when it was first committed");
        } else {
            diffs.push(self.own_diff()?);
        }
        diffs.retain(|diff| !diff.change.files.is_empty());
        Ok(diffs)
    }

    /// The places, lines and symbols that the subject is about.
    pub fn target(&self) -> Result<&Target> {
        once(&self.target, || {
            let places = self.comparison.map(Comparison::places).unwrap_or_default();
            Ok(self.subject.focus.target(self.repo, places, self.own_diff()?.change.texts())?.specific())
        })
    }

    /// The few tests that are most worth running for it.
    pub fn guarding_tests(&self) -> Result<Vec<GuardingTest>> {
        self.tests_guarding(FileChange::hunks)
    }

    /// The same for some hunks of each file.
    pub fn tests_guarding(&self, hunks: impl Fn(&FileChange) -> Vec<Hunk>) -> Result<Vec<GuardingTest>> {
        tests::guarding(
            &*self.memory()?,
            self.diffs()?.into_iter().flat_map(|diff| diff.change.texts()),
            hunks,
        )
    }

    /// What the base of the change has that its result lacks.
    pub fn base_records(&self) -> Result<&BaseRecords> {
        once(&self.base, || base::read(self))
    }

    /// The records at the base, if the change has to be judged by some of them.
    pub fn binding_memory(&self) -> Result<Option<Rc<Memory<'r>>>> {
        let is_binding = !self.base_records()?.binding.is_empty();
        let span = self.span_or_head()?.filter(|_| is_binding);
        span.map(|span| self.memories.at(Viewpoint::Past(span.base))).transpose()
    }

    /// What the findings so far rest on, and the places that were named and match nothing.
    pub fn sources(&self) -> Result<Sources> {
        let memory = self.memory()?;
        self.own_diff.get().iter().flat_map(|diff| &diff.unread).for_each(|file| memory.report(file.clone()));
        let mut sources =
            self.target.get().map_or_else(|| memory.sources(), |target| target.sources(&memory));
        if let Some(base) = self.binding_memory()? {
            sources.include(base.sources());
        }
        sources.unreadable.extend(self.repo.submodules_around(&self.only_in));
        sources.unmatched.extend(self.repo.unmatched(&self.only_in)?);
        sources.unmatched.extend(self.unknown_files.iter().map(|file| Shown::screened(file)));
        Ok(sources)
    }
}
