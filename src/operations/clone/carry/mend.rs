//! Bringing records along after a rewrite that no hook was told of.

use std::collections::{BTreeMap, BTreeSet};

use super::{Carried, Evidence};
use crate::Result;
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::record::RecordId;
use crate::repository::rewrites::{CommitRecords, Lead, REACH, Tracer, is_left_behind, noted_commits};
use crate::repository::sources::Stranded;
use crate::repository::withdrawn::Withdrawn;
use crate::repository::{Repo, files};

/// In a worktree's state: the commit up to which a push has looked for a forge's squashes.
const EXAMINED: &str = "examined";

impl Repo {
    /// Follows each trace of a rewrite in this clone: by jj, libgit2, git-filter-repo, a reset, or
    /// git with its hooks off. With no such trace, this starts no process.
    pub(crate) fn mend(&self) -> Result<Carried> {
        let mut report = Carried::default();
        if self.git.is_rebasing() {
            return Ok(report);
        }
        let mut tracer = Tracer::new(&self.git);
        let (leads, mut settled) = (tracer.open_leads(|step| tracer.only_adds(step))?, Vec::new());
        for lead in &leads {
            let succession = tracer.follow(lead)?;
            let evidence = if let Lead::FilterMap(_) = lead { Evidence::Edited } else { Evidence::Inferred };
            report.include(self.carry(&succession.rewrites, evidence)?);
            if succession.is_settled {
                settled.push(lead);
            }
        }
        tracer.settle(&settled)?;
        Ok(report)
    }

    /// Gives commits that have arrived from elsewhere, newest first, the records of commits outside
    /// HEAD that made the same change. That is what a forge's squash and rebase buttons need.
    pub(crate) fn adopt(&self, arrived: Vec<Oid>) -> Result<Carried> {
        if arrived.is_empty() {
            return Ok(Carried::default());
        }
        let (succession, commit_records) = Tracer::new(&self.git).trace_arrivals(arrived, true)?;
        let mut report = self.carry(&succession.rewrites, Evidence::Inferred)?;

        let (withdrawn, mut suspects) = (Withdrawn::read(&self.git)?, BTreeMap::new());
        for (commit, candidate) in succession.doubtful {
            for id in commit_records.ids(commit) {
                if !withdrawn.rules_out(&self.git, &id, commit, candidate)? {
                    suspects.insert(
                        id.clone(),
                        Stranded { record_id: RecordId(id), commit, candidate: Some(candidate) },
                    );
                }
            }
        }
        if !suspects.is_empty() {
            let here = CommitRecords::read(&self.git, self.latest_commits()?)?.all_ids();
            suspects.retain(|id, _| !here.contains(id));
        }
        report.unsure.extend(suspects.into_values());
        Ok(report)
    }

    /// Like [`Self::adopt`], for the commits of a remote that HEAD has gained since the last call. A
    /// switch or a reset brings them without any hook.
    pub(crate) fn adopt_unseen(&self, remote: &str) -> Result<Carried> {
        let Some(head) = self.git.head()? else { return Ok(Carried::default()) };
        let marker = self.git.worktree_state(EXAMINED);
        let examined =
            files::read_if_exists(&marker, limits::INPUT)?.and_then(|text| Oid::from_hex(text.trim()));
        if examined == Some(head) || self.git.is_rebasing() {
            return Ok(Carried::default());
        }
        let mut arrived = self.git.newest(&[head], examined.as_slice(), REACH)?;
        let own =
            BTreeSet::from_iter(self.git.newest(&[head], &self.git.tracking_tips(remote)?, usize::MAX)?);
        arrived.retain(|id| !own.contains(id));
        let report = self.adopt(arrived)?;
        files::write(&marker, head.to_string())?;
        Ok(Carried { unsure: BTreeSet::new(), ..report })
    }

    /// The newest commits of HEAD.
    pub(crate) fn latest_commits(&self) -> Result<Vec<Oid>> {
        self.git.newest(self.git.head()?.as_slice(), &[], REACH)
    }

    /// The records in notes that no branch, tag or remote branch leads to.
    pub(crate) fn abandoned_records(&self) -> Result<Vec<Stranded>> {
        let noted = noted_commits(&self.git)?;
        let (abandoned, objects) = (self.git.abandoned(&noted)?, self.git.objects());
        let commit_records = CommitRecords::read(&self.git, noted.iter().copied())?;
        let (mut lost, mut alive) = (BTreeMap::new(), BTreeSet::new());
        for commit in noted {
            if abandoned.contains(&commit) || objects.size(commit).is_none() {
                lost.extend(commit_records.ids(commit).map(|id| (id, commit)));
            } else {
                alive.extend(commit_records.ids(commit));
            }
        }
        let withdrawn = Withdrawn::read(&self.git)?;
        for (id, commit) in lost.clone() {
            if withdrawn.is_given_up(&id, commit) || is_left_behind(&self.git, &id, commit, None)? {
                lost.remove(&id);
            }
        }
        self.read(|memory| {
            let gone = lost.iter().filter(|(id, _)| !alive.contains(*id) && memory.entry(id).is_none());
            Ok(gone
                .map(|(id, commit)| Stranded {
                    record_id: RecordId(id.clone()),
                    commit: *commit,
                    candidate: None,
                })
                .collect())
        })
    }
}
