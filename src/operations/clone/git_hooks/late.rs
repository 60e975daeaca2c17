//! Advice that a hook could not wait for. Another process works it out, and the next status or hook shows it once.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::HookOutcome;
use super::occasion::Occasion;
use crate::gate::Finding;
use crate::protocol::format::message;
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::text::count;
use crate::repository::copies::Copies;
use crate::repository::files;
use crate::repository::git::{Commit, Git};
use crate::repository::rewrites::REACH;
use crate::{CommitId, Error, Repo, Result, Shown};

/// In a worktree's state: a folder with a [`Job`] for each commit whose advice has not been shown.
const FOLDER: &str = "late";
/// In a worktree's state: it is there if the guard has not seen the commit that is being made.
const UNSEEN: &str = "unseen";
/// How long one process waits for another that is at the jobs already.
const PATIENCE: Duration = Duration::from_secs(3);
const MOST_OBJECTIONS: usize = 5;

/// What a hook says in place of the advice.
pub(super) const PUT_OFF: &str = "the guard ran out of time, and goes on in the background; `git scars` or the next hook shows what it finds";

/// What the guard has to say of a commit that was made without waiting for it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LateAdvice {
    /// That commit. After a rebase, it is the last one.
    pub commit: CommitId,
    /// Its subject.
    pub subject: Shown,
    /// The objections, a paragraph each.
    pub remarks: Vec<Shown>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Remark {
    /// The fix that is lacking, if picking it would settle this.
    lacked: Option<Oid>,
    text: String,
}

#[derive(Serialize, Deserialize)]
struct Job {
    commit: Oid,
    occasion: Occasion,
    /// `None` until it has been worked out.
    remarks: Option<Vec<Remark>>,
}

impl Job {
    fn file(&self, git: &Git) -> PathBuf {
        git.worktree_state(FOLDER).join(format!("{}.json", self.commit))
    }

    fn save(&self, git: &Git) -> Result<()> {
        files::write(&self.file(git), serde_json::json!(self).to_string())
    }
}

/// A file that cannot be parsed was written by another version, and is cleared away.
fn jobs(git: &Git) -> Result<Vec<Job>> {
    let (folder, mut jobs) = (git.worktree_state(FOLDER), Vec::new());
    if !folder.exists() {
        return Ok(jobs);
    }
    for entry in std::fs::read_dir(&folder).map_err(Error::io(&folder))? {
        let file = entry.map_err(Error::io(&folder))?.path();
        if file.extension().is_some_and(|ending| ending == "json")
            && let Some(text) = files::read_if_exists(&file, limits::INPUT)?
        {
            match serde_json::from_str(&text) {
                Ok(job) => jobs.push(job),
                Err(_) => files::remove_if_exists(&file)?,
            }
        }
    }
    Ok(jobs)
}

/// Whether any advice is still to be worked out or shown.
pub(super) fn is_any_due(git: &Git) -> Result<bool> {
    Ok(git.worktree_state(UNSEEN).exists() || !jobs(git)?.is_empty())
}

pub(super) fn put_off(git: &Git, commit: Oid, occasion: Occasion, outcome: &mut HookOutcome) -> Result<()> {
    outcome.out_of_time = true;
    Job { commit, occasion, remarks: None }.save(git)
}

/// Notes down whether the guard has run out of time at the commit that is being made, which has no id yet.
pub(super) fn set_unseen(git: &Git, is_unseen: bool) -> Result<()> {
    let file = git.worktree_state(UNSEEN);
    if is_unseen { files::write(&file, "") } else { files::remove_if_exists(&file) }
}

/// That commit has now been made.
pub(super) fn put_off_if_unseen(git: &Git, commit: Oid, outcome: &mut HookOutcome) -> Result<()> {
    if !git.worktree_state(UNSEEN).exists() {
        return Ok(());
    }
    put_off(git, commit, Occasion::Commit, outcome)?;
    set_unseen(git, false)
}

fn work_out(repo: &Repo, job: &Job, in_words: &impl Fn(&Finding) -> String) -> Vec<Remark> {
    let remark = |found: &Finding| Remark {
        lacked: found.precedent.as_ref().map(|precedent| precedent.commit),
        text: in_words(found),
    };
    match job.occasion.objections(repo, job.commit) {
        Ok(findings) => findings.iter().map(remark).collect(),
        Err(error) => vec![Remark { lacked: None, text: format!("The guard failed: {}", error.chain()) }],
    }
}

pub(super) fn finish(repo: &Repo, in_words: impl Fn(&Finding) -> String) -> Result<()> {
    let git = &repo.git;
    let next = || Ok::<_, Error>(jobs(git)?.into_iter().find(|job| job.remarks.is_none()));
    let turn = next()?.and_then(|_| files::lock(&git.worktree_state("late.lock"), PATIENCE));
    while let Some(job) = next()?.filter(|_| turn.is_some()) {
        Job { remarks: Some(work_out(repo, &job, &in_words)), ..job }.save(git)?;
    }
    Ok(())
}

/// Whether a commit was reset away, or was rewritten into one that has a job of its own.
fn is_gone(git: &Git, commit: &Commit, jobs: &[Job]) -> Result<bool> {
    if !git.abandoned(&[commit.id])?.contains(&commit.id) {
        return Ok(false);
    }
    let since = git.newest(git.head()?.as_slice(), &[commit.id], REACH)?;
    let is_rewrite = |other: Commit| {
        (&other.author, other.author_time, &other.message)
            == (&commit.author, commit.author_time, &commit.message)
    };
    let mut without_job = since.into_iter().filter(|id| jobs.iter().all(|job| job.commit != *id));
    Ok(!without_job.any(|id| git.objects().commit(id).is_some_and(is_rewrite)))
}

/// Leaves out what the user has settled since, by picking what was lacking.
fn still_standing(git: &Git, commit: &Commit, mut remarks: Vec<Remark>) -> Result<Vec<Remark>> {
    let Some(head) = git.head()? else { return Ok(remarks) };
    let (objects, mut ids) = (git.objects(), git.picks_to_come()?);
    if git.is_ancestor(commit.id, head)? {
        ids.extend(git.newest(&[head], &[commit.id], REACH)?);
    }
    let since = Vec::from_iter(ids.iter().filter_map(|id| objects.commit(*id)));
    let copies = Copies::among(&objects, &since);
    let is_taken = |id: Oid| ids.contains(&id) || objects.commit(id).is_some_and(|fix| copies.include(&fix));
    remarks.retain(|remark| !remark.lacked.is_some_and(is_taken));
    Ok(remarks)
}

fn advice_on(commit: &Commit, occasion: Occasion, remarks: &[Remark]) -> LateAdvice {
    let mut texts = Vec::from_iter(remarks.iter().take(MOST_OBJECTIONS).map(|remark| remark.text.clone()));
    if remarks.len() > MOST_OBJECTIONS {
        let more = count(remarks.len() - MOST_OBJECTIONS, "more objection");
        texts.push(format!("`git scars guard {}` shows {more}.", occasion.guard_options(commit.id)));
    }
    LateAdvice {
        commit: commit.id,
        subject: Shown::screened(message::subject(&commit.message)),
        remarks: texts.iter().map(|text| Shown::screened(text)).collect(),
    }
}

/// The advice that is ready, oldest first. It is not given again.
pub(super) fn take(git: &Git) -> Result<Vec<LateAdvice>> {
    let (mut ready, jobs) = (Vec::new(), jobs(git)?);
    for job in &jobs {
        let Some(remarks) = job.remarks.clone() else { continue };
        if let Some(commit) = git.objects().commit(job.commit)
            && !remarks.is_empty()
            && !is_gone(git, &commit, &jobs)?
        {
            let remarks = still_standing(git, &commit, remarks)?;
            ready.extend(
                (!remarks.is_empty()).then(|| (commit.time, advice_on(&commit, job.occasion, &remarks))),
            );
        }
        files::remove_if_exists(&job.file(git))?;
    }
    ready.sort_by_key(|(time, advice)| (*time, advice.commit));
    Ok(ready.into_iter().map(|(_, advice)| advice).collect())
}

/// Adds the advice that is ready. If some is not, its process may have been killed, so another is asked for.
pub(super) fn tell(git: &Git, outcome: &mut HookOutcome) -> Result<()> {
    outcome.late_advice = take(git)?;
    outcome.out_of_time |= !jobs(git)?.is_empty();
    Ok(())
}
