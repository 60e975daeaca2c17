//! Which fixes of another branch does this one need and lack, and how can it take them?

mod branch;
mod earlier;
mod listing;
mod names;
mod need;
mod originals;
mod plan;
mod priority;
mod report;
mod signs;

use std::path::PathBuf;

use self::branch::Branch;
use self::listing::Listing;
pub use self::priority::Priority;
pub use self::report::{Applies, MissingFix, MissingReport};
use super::Gates;
use crate::Result;
use crate::repository::declines::Declines;
use crate::repository::memory::Viewpoint;

/// The question of [`Gates::missing_from`]. The name of a branch converts into one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Backports {
    /// The branch or commit that has the fixes.
    pub from: String,
    /// Only the fixes in these files, directories or globs, with those that they belong with. None means all.
    pub paths: Vec<PathBuf>,
    /// Whether the trivial ones are to be picked too.
    pub trivial: bool,
}

impl<T: AsRef<str>> From<T> for Backports {
    fn from(revision: T) -> Self {
        Self { from: revision.as_ref().to_owned(), paths: Vec::new(), trivial: false }
    }
}

impl Gates<'_> {
    /// The fixes and reverts on another branch that HEAD needs and lacks. It needs one if it has the commit
    /// that the fix blames or, where it blames none, the code that it changes. It also needs their sequels.
    pub fn missing_from(&self, question: impl Into<Backports>) -> Result<MissingReport> {
        let (repo, git, question) = (self.repo, &self.repo.git, question.into());
        let (here, there, places) =
            (git.resolve("HEAD")?, git.resolve(&question.from)?, repo.patterns(&question.paths)?);
        let objects = git.objects().for_many_versions();
        let ahead = git.oldest_first(&[there], &[here])?.into_iter().map(|id| objects.require(id));
        let ahead = ahead.collect::<Result<Vec<_>>>()?;
        repo.read_many(|memories| {
            let (theirs, ours) = (memories.at(Viewpoint::Past(there))?, memories.at(Viewpoint::Present)?);
            let branch = Branch::new(&theirs, &ours, &objects, here, &ahead)?;
            let (lacks, unplaced) = need::lacks(&branch, &ahead, &Declines::of(&ours)?)?;
            let mut report = Listing::new(&branch, &lacks, &places, question.trivial)?.report();
            report.security_left_out = unplaced;
            report.sources.include(ours.sources());
            let elsewhere = repo.at_commit(there).unmatched(&places)?;
            report
                .sources
                .unmatched
                .extend(repo.unmatched(&places)?.into_iter().filter(|it| elsewhere.contains(it)));
            Ok(report)
        })
    }
}
