//! What the guard is asked about a commit that has been made already.

use serde::{Deserialize, Serialize};

use crate::gate::Finding;
use crate::operations::gate::case::Subject;
use crate::operations::gate::pass;
use crate::operations::gate::rules::table;
use crate::protocol::oid::Oid;
use crate::repository::git::{Commit, Git, Side};
use crate::{Changes, Repo, Result};

/// How that commit came about.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Occasion {
    /// By `git commit` or `git merge`.
    Commit,
    /// By a pick, of this original if git has named it.
    Pick(Option<Oid>),
    /// The commits from `first` to `last` were replayed on `onto`, and it is the last of the new ones.
    Rebase { onto: Oid, first: Oid, last: Oid },
}

impl Occasion {
    fn subject(self, git: &Git, commit: Commit) -> Result<Subject> {
        let (result, said) = (Side::Tree(commit.tree), Subject::saying(&commit.message));
        Ok(match (self, &commit.parents[..]) {
            (Self::Commit, [parent]) => {
                let own = Subject::change(Changes::Since(format!("{parent}..{}", commit.id)));
                Subject { focus: own.focus, ..said }
            }
            (Self::Commit, _) => Subject { merges: Vec::from_iter(git.merge_in(&commit)?), ..said },
            (Self::Pick(picked), [onto]) => {
                let merge = picked.map(|picked| git.merge_of_replay(*onto, (picked, picked), result));
                let merges = Vec::from_iter(merge.transpose()?.flatten());
                Subject { merges, pick: Some((commit, picked)), ..Subject::default() }
            }
            (Self::Pick(_), _) => Subject::default(),
            (Self::Rebase { onto, first, last }, _) => {
                let merge = git.merge_of_replay(onto, (first, last), result)?;
                Subject { merges: Vec::from_iter(merge), ..Subject::default() }
            }
        })
    }

    pub(super) fn objections(self, repo: &Repo, commit: Oid) -> Result<Vec<Finding>> {
        let subject = self.subject(&repo.git, repo.git.objects().require(commit)?)?;
        Ok(pass::judge(repo, &subject, table::GUARD)?.objections())
    }

    /// The options with which `git scars guard` looks at the same change.
    pub(super) fn guard_options(self, commit: Oid) -> String {
        match self {
            Self::Rebase { onto, .. } => format!("--diff {}..{}", onto.short(), commit.short()),
            _ => format!("--diff {0}~..{0}", commit.short()),
        }
    }
}
