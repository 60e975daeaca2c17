//! The fixes that a branch does without. Each is an ordinary record on that branch, which rules out the pick.

use std::rc::Rc;

use super::copies::Copies;
use super::git::{Commit, Git};
use super::memory::Memory;
use crate::protocol::fold::Entry;
use crate::protocol::format::revert::Graph;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Key, split_ruled_out};
use crate::protocol::trust::Writer;
use crate::{Grade, Provenance, Result};

/// What such a record rules out.
pub fn alternative(fix: Oid, branch: &str) -> String {
    format!("cherry-pick {fix} onto {branch}")
}

/// The commits that a record rules out in those words, each with its branch and the reason.
pub fn picks_ruled_out(entry: &Entry) -> impl Iterator<Item = (&str, &str, &str)> {
    entry.block.all(Key::RuledOut).filter_map(pick_ruled_out)
}

/// The same for the value of one trailer.
pub fn pick_ruled_out(value: &str) -> Option<(&str, &str, &str)> {
    let (alternative, reason) = split_ruled_out(value);
    let (fix, branch) = alternative.trim().strip_prefix("cherry-pick ")?.split_once(" onto ")?;
    Some((fix, branch, reason))
}

/// The name under which colleagues know the branch that is checked out.
pub fn shared_name(git: &Git) -> Result<Option<String>> {
    let short = |name: &str| name.trim_start_matches("refs/heads/").to_owned();
    let upstream = |own: String| git.config(&format!("branch.{own}.merge")).map_or(own, |name| short(&name));
    Ok(git.branch()?.map(|name| upstream(short(&name))))
}

/// The tips of the branches of that name, here and on the remotes.
pub fn tips_named(git: &Git, branch: &str) -> Result<Vec<Oid>> {
    let remote = Vec::from_iter(git.remotes().into_iter().map(|remote| format!("{remote}/{branch}")));
    let all = git.all_branches()?.into_iter();
    Ok(all.filter(|(name, _)| name == branch || remote.contains(name)).map(|(_, tip)| tip).collect())
}

/// Whether `head` is that branch, or work on top of it, as in a pull request or in CI. Another branch that was
/// cut from the same commit is neither, nor is one that has merged it.
fn is_on(git: &Git, head: Oid, branch: &str, fix: Oid, declined_at: Option<Oid>) -> Result<bool> {
    let (own, tips) = (git.branch()?.filter(|_| git.revision.is_none()), tips_named(git, branch)?);
    if own.is_some()
        && (own == Some(format!("refs/heads/{branch}")) || shared_name(git)?.as_deref() == Some(branch))
    {
        return Ok(true);
    }
    // Where that branch is gone, as after a pull request, the record's commit stands for it.
    let is_gone = tips.is_empty();
    let tips = if is_gone { Vec::from_iter(declined_at) } else { tips };
    for tip in tips {
        let Some(shared) = git.fork_point(head, tip)? else { continue };
        if ((own.is_none() || is_gone) && shared == tip) || !git.is_ancestor(shared, fix)? {
            return Ok(true);
        }
    }
    Ok(is_gone && declined_at.is_none())
}

#[derive(Clone)]
pub struct Decline {
    pub entry: Rc<Entry>,
    pub reason: String,
    /// Whether its writer may decide that.
    pub counts: bool,
}

pub struct Declines<'m>(Vec<(Copies<'m>, Decline)>);

/// A person's word counts. Where a clone trusts others than its own user, it has to be one of theirs.
fn may_decide(memory: &Memory, entry: &Entry) -> bool {
    let (policy, me) =
        (&memory.repo.policy, Writer::parse(&memory.repo.git.config("user.email").unwrap_or_default()));
    let has_team = policy.require_signed
        || !policy.signing_authors.is_empty()
        || policy.trusted_authors.iter().any(|author| !me.has_address_of(&Writer::parse(author)));
    let is_persons = !entry.is_draft_or_agents() && entry.block.provenance() != Provenance::Drafted;
    entry.grade == Grade::Directive || (entry.grade == Grade::Claim && is_persons && !has_team)
}

impl<'m> Declines<'m> {
    /// Those that hold for the commit from which a memory sees.
    pub fn of(memory: &'m Memory<'m>) -> Result<Self> {
        let (objects, mut declines) = (&memory.objects, Vec::new());
        let Some(head) = memory.tips.head.filter(|_| memory.has_records()) else { return Ok(Self(declines)) };
        for entry in
            memory.all().into_iter().filter(|entry| entry.in_force() && entry.grade != Grade::Blocked)
        {
            for (digits, branch, reason) in picks_ruled_out(&entry) {
                let Some(fix) = objects.expand(digits).and_then(|id| objects.commit(id)) else { continue };
                if is_on(
                    &memory.repo.git,
                    head,
                    branch,
                    fix.id,
                    entry.commits().last().map(|site| site.commit),
                )? {
                    let decline = Decline {
                        entry: entry.clone(),
                        reason: reason.to_owned(),
                        counts: may_decide(memory, &entry),
                    };
                    declines.push((Copies::among(objects, &[fix]), decline));
                }
            }
        }
        declines.sort_by_key(|(_, decline)| !decline.counts);
        Ok(Self(declines))
    }

    /// The decline of a change, given some of its commits. A title alone does not make it the declined one.
    pub fn of_any<'c>(&self, commits: impl IntoIterator<Item = &'c Commit> + Clone) -> Option<Decline> {
        let is_it = |declined: &Copies, commit: &Commit| {
            declined
                .named(commit, |other| {
                    other.author_time == commit.author_time && other.message == commit.message
                })
                .is_some()
        };
        let found =
            self.0.iter().find(|(declined, _)| commits.clone().into_iter().any(|it| is_it(declined, it)));
        found.map(|(_, decline)| decline.clone())
    }
}
