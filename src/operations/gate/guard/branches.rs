//! The rules for work between branches, as far as a change has any: an open conflict, merges and picks.

use super::statements::Statement;
use crate::gate::Finding;
use crate::operations::gate::rules::sequel::Elsewhere;
use crate::protocol::oid::Oid;
use crate::repository::comparison::Comparison;
use crate::repository::git::{Commit, Side};
use crate::repository::memory::Viewpoint;
use crate::{Repo, Result};

/// A range with more commits than this is a release or an import, and no backport.
const MOST_PICKS: usize = 200;

impl Repo {
    /// What the merge, pick or rebase that has stopped would lose as it stands, and what its conflicts hold.
    pub(crate) fn judge_open_merge(&self, result: Side) -> Result<Vec<Finding>> {
        self.git.open_merge(result)?.map_or(Ok(Vec::new()), |merge| self.lost_in(&merge, None))
    }

    /// What the merges among a change's commits have lost for good, and the sequels that its picks lack.
    pub(super) fn judge_commits(&self, comparison: &Comparison) -> Result<Vec<Finding>> {
        let Some(span) = comparison.span.filter(|span| span.fork != span.tip) else { return Ok(Vec::new()) };
        let commits = self.git.commits(&self.git.objects(), &[span.tip], &[span.base])?;
        let (merges, plain): (Vec<_>, Vec<_>) =
            commits.into_iter().partition(|commit| commit.parents.len() > 1);
        let mut findings = Vec::new();
        for (commit, merge) in merges.iter().zip(self.git.merges_in(&merges)?) {
            if let Some(merge) = merge {
                let lost = self.lost_in(&merge, Some(&comparison.after))?;
                findings.extend(
                    lost.into_iter().filter(|found| !Statement::about_all(&commit.message).names(found)),
                );
            }
        }
        if plain.len() <= MOST_PICKS {
            findings.extend(self.sequels_lacking(span.tip, &plain, &[])?);
        }
        Ok(findings)
    }

    /// The sequels on other branches that `tip` lacks, for those of these commits that are picks.
    /// `known` are originals that git has named.
    pub(crate) fn sequels_lacking(&self, tip: Oid, picks: &[Commit], known: &[Oid]) -> Result<Vec<Finding>> {
        let Some(since) =
            picks.iter().map(|commit| commit.author_time).min().filter(|_| self.uses_precedents())
        else {
            return Ok(Vec::new());
        };
        let to_come = self.git.picks_to_come()?;
        self.read_at(Viewpoint::Commit(tip), |memory| {
            let (elsewhere, mut findings) = (Elsewhere::since(memory, tip, since)?, Vec::new());
            let known: Vec<_> = known.iter().filter_map(|id| memory.objects.commit(*id)).collect();
            for pick in picks {
                let originals = elsewhere.originals_of(pick, &known)?;
                findings.extend(elsewhere.missing_sequels(&originals, &to_come)?);
            }
            Ok(findings)
        })
    }
}
