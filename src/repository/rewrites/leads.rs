//! The traces that a rewrite leaves when no hook of ours has seen it.

use std::collections::{HashMap, HashSet};

use super::likeness::is_twin;
use super::{Candidates, CommitRecords, REACH, Rewrite, Succession, Tracer, noted_commits};
use crate::Result;
use crate::protocol::oid::Oid;
use crate::protocol::record::carry::Held;
use crate::protocol::{limits, text};
use crate::repository::files;
use crate::repository::git::{Git, Move};
use crate::repository::withdrawn::Withdrawn;

/// How many of the latest moves of HEAD, and of its branch, are looked at.
const RECENT_MOVES: usize = 30;
/// The leads that need no further look, one on each line, and how many of them are remembered.
const SETTLED: &str = "settled";
const MOST_SETTLED: usize = 256;
/// Where git-filter-repo lists each old commit with its new one.
const FILTER_MAP: &str = "filter-repo/commit-map";

/// A sign that commits were replaced.
#[derive(Debug)]
pub enum Lead {
    /// HEAD was here, and then did something other than to grow or to switch branches.
    FormerTip {
        tip: Oid,
        /// The moves since then, newest first, ending with the one away from it.
        moves: Vec<Move>,
    },
    /// git-filter-repo has run. The number tells one of its maps from another.
    FilterMap(u64),
    /// HEAD has jumped to commits that were made elsewhere, as a switch or a reset to a forge's squash does.
    /// These are the jumps that no hook has looked at, newest first.
    Jumps(Vec<Move>),
}

impl Lead {
    pub fn former_tip(&self) -> Option<Oid> {
        match self {
            Self::FormerTip { tip, .. } => Some(*tip),
            Self::FilterMap(_) | Self::Jumps(_) => None,
        }
    }

    fn name(&self) -> String {
        match self {
            Self::FormerTip { tip, moves } if moves.last().is_some_and(Move::is_reset) => {
                format!("{tip} reset")
            }
            Self::FormerTip { tip, .. } => tip.to_string(),
            Self::FilterMap(stamp) => format!("map {stamp}"),
            Self::Jumps(jumps) => jumps.first().map(Move::name_as_jump).unwrap_or_default(),
        }
    }
}

impl Move {
    pub fn is_amendment(&self) -> bool {
        self.message.starts_with("commit (amend)")
    }

    fn is_reset(&self) -> bool {
        self.message.starts_with("reset:")
    }

    fn is_switch(&self) -> bool {
        self.message.starts_with("checkout: moving from")
    }

    fn name_as_jump(&self) -> String {
        format!("jump {} {}", self.from.map(|from| from.to_string()).unwrap_or_default(), self.to)
    }

    pub fn is_fast_forward(&self) -> bool {
        self.message.trim_end_matches(" (no commit created; -m option ignored)").ends_with(": Fast-forward")
    }
}

fn lines_of(file: &std::path::Path) -> Result<Vec<String>> {
    Ok(files::read_if_exists(file, limits::INPUT)?.unwrap_or_default().lines().map(str::to_owned).collect())
}

pub fn has_filter_map(git: &Git) -> bool {
    git.common_dir.join(FILTER_MAP).exists()
}

/// Each commit that git-filter-repo has seen, with the one that it made of it.
pub fn filter_map(git: &Git) -> Result<HashMap<Oid, Oid>> {
    let pair = |line: &String| {
        let (old, new) = line.split_once(' ')?;
        Oid::from_hex(old).zip(Oid::from_hex(new.trim()))
    };
    Ok(lines_of(&git.common_dir.join(FILTER_MAP))?.iter().filter_map(pair).collect())
}

impl Tracer<'_> {
    /// Whether a move only added commits. Its words do not show that: libgit2 calls an amendment a commit.
    pub fn only_adds(&self, step: &Move) -> bool {
        let is_child = || {
            self.objects.commit(step.to).zip(step.from).is_some_and(|(to, from)| to.parents.contains(&from))
        };
        step.is_fast_forward() || is_child()
    }

    /// The tips that HEAD and its branch have lately moved away from, newest first. `is_harmless`
    /// tells the moves that are known to have lost no commit.
    fn former_tips(&self, is_harmless: impl Fn(&Move) -> bool) -> Result<Vec<Lead>> {
        let mut of_head = self.git.reflog("HEAD", RECENT_MOVES)?;
        of_head.truncate(of_head.iter().position(Move::is_switch).unwrap_or(RECENT_MOVES));
        let of_branch =
            self.git.branch()?.map(|branch| self.git.reflog(&branch, RECENT_MOVES)).transpose()?;
        let mut leads = Vec::new();
        for moves in [of_branch.unwrap_or_default(), of_head] {
            for (n, step) in moves.iter().enumerate().filter(|(_, step)| !is_harmless(step)) {
                if let Some(tip) = step.from.filter(|from| *from != step.to) {
                    leads.push(Lead::FormerTip { tip, moves: moves[..=n].to_vec() });
                }
            }
        }
        let mut seen = HashSet::new();
        leads.retain(|lead| seen.insert(lead.name()));
        Ok(leads)
    }

    fn filter_lead(&self) -> Option<Lead> {
        let map = self.git.common_dir.join(FILTER_MAP).metadata().ok()?;
        Some(Lead::FilterMap(text::hash(format!("{}{:?}", map.len(), map.modified().ok()))))
    }

    fn settled(&self) -> Result<HashSet<String>> {
        Ok(lines_of(&self.git.worktree_state(SETTLED))?.into_iter().collect())
    }

    fn jumps_lead(&self) -> Result<Option<Lead>> {
        if self.git.notes_tips()?.is_empty() {
            return Ok(None);
        }
        let is_added_worktree = self.git.git_dir != self.git.common_dir;
        let mut jumps = self.git.reflog("HEAD", RECENT_MOVES)?;
        jumps.retain(|step| match step.from {
            Some(from) => {
                from != step.to && (step.is_switch() || step.is_reset() || step.message.starts_with("replay"))
            }
            None => is_added_worktree,
        });
        if !jumps.is_empty() {
            let settled = self.settled()?;
            jumps.truncate(jumps.iter().take_while(|step| !settled.contains(&step.name_as_jump())).count());
        }
        Ok((!jumps.is_empty()).then_some(Lead::Jumps(jumps)))
    }

    fn unsettled(&self, mut leads: Vec<Lead>) -> Result<Vec<Lead>> {
        if !leads.is_empty() {
            let settled = self.settled()?;
            leads.retain(|lead| !settled.contains(&lead.name()));
        }
        Ok(leads)
    }

    /// The leads that no hook has followed to their end yet, newest first.
    pub fn open_leads(&self, is_harmless: impl Fn(&Move) -> bool) -> Result<Vec<Lead>> {
        let mut leads = self.former_tips(is_harmless)?;
        leads.extend(self.filter_lead());
        leads.extend(self.jumps_lead()?);
        self.unsettled(leads)
    }

    /// The open leads, and the former tips that are settled. A fetch runs no hook, and may bring
    /// someone's note on a commit that was replaced long before.
    pub fn possible_leads(&self, is_harmless: impl Fn(&Move) -> bool) -> Result<Vec<Lead>> {
        let mut leads = self.former_tips(is_harmless)?;
        leads.extend(self.unsettled(Vec::from_iter(self.filter_lead()))?);
        leads.extend(self.jumps_lead()?);
        Ok(leads)
    }

    /// Makes the next hook look at every lead again.
    pub fn reopen_leads(&self) -> Result<()> {
        files::remove_if_exists(&self.git.worktree_state(SETTLED))
    }

    /// Notes that these leads need no further look.
    pub fn settle(&self, leads: &[&Lead]) -> Result<()> {
        if leads.is_empty() {
            return Ok(());
        }
        let file = self.git.worktree_state(SETTLED);
        let mut names = lines_of(&file)?;
        names.extend(leads.iter().map(|lead| lead.name()));
        let latest = names[names.len().saturating_sub(MOST_SETTLED)..].join("\n");
        // Losing this to a crash only costs a second look.
        files::replace(&file, |file| std::io::Write::write_all(file, latest.as_bytes()))
    }

    /// Finds out where the commits behind a lead went.
    pub fn follow(&mut self, lead: &Lead) -> Result<Succession> {
        match (lead, self.git.head()?) {
            (Lead::FormerTip { tip, moves }, Some(head)) => self.follow_tip(*tip, head, moves),
            (Lead::Jumps(jumps), Some(head)) => self.follow_jumps(jumps, head),
            (Lead::FormerTip { .. } | Lead::Jumps(_), None) => Ok(Succession::default()),
            (Lead::FilterMap(_), _) => self.follow_filter_map(),
        }
    }

    fn follow_tip(&mut self, tip: Oid, head: Oid, moves: &[Move]) -> Result<Succession> {
        let settled = Succession { is_settled: true, ..Succession::default() };
        let gone = self.git.newest(&[tip], &[head], REACH)?;
        let before = CommitRecords::read(self.git, gone.iter().copied())?;
        if !gone.iter().any(|id| before.matters(*id)) {
            return Ok(settled);
        }
        let arrived = self.git.newest(&[head], &[tip], REACH)?;
        let after = CommitRecords::read(self.git, arrived.iter().copied())?;
        let withdrawn = Withdrawn::read(self.git)?;
        // An agent corrects nobody.
        let of_persons = arrived.iter().flat_map(|new| after.blocks(*new)).filter(|it| !it.is_by_agent());
        let corrected: HashSet<_> = of_persons.map(|it| it.held.block.id()).collect();
        let is_lost = |commit: Oid, held: &Held| {
            let id = held.block.id();
            // The id alone shows that a message's record is there, since the user may have corrected it.
            let is_from_message =
                before.blocks(commit).iter().any(|own| own.held.in_message && own.held.says(&held.block));
            let has_copy = || {
                let mut there = arrived.iter().flat_map(|new| after.blocks(*new));
                there.any(|it| it.held.says(&held.block) && (!it.is_by_agent() || held.says(&it.held.block)))
            };
            let is_corrected = is_from_message && corrected.contains(&id);
            !(withdrawn.is_given_up(&id, commit) || is_corrected || has_copy())
        };
        let has_lost = |commit: Oid| before.blocks(commit).iter().any(|block| is_lost(commit, &block.held));

        // What a reset took back may be committed again in parts, long after the first part.
        let was_reset = moves.last().is_some_and(Move::is_reset);
        let is_open = |id: &Oid| has_lost(*id) || (was_reset && before.matters(*id));
        let matter = gone.iter().copied().filter(|id| is_open(id) || before.speaks(*id)).collect();
        let is_settled = !gone.iter().any(is_open);
        let by_hand = moves.iter().filter(|step| was_reset && step.message.starts_with("commit"));
        let amendments = moves.iter().rev().filter(|step| step.is_amendment());
        let search = Candidates {
            gone,
            arrived: arrived.clone(),
            amended: amendments.filter_map(|step| Some((step.from?, step.to))).collect(),
            redone_by: by_hand.map(|step| step.to).collect(),
            is_rewrite: true,
            ..Candidates::default()
        };
        let mut succession = self.trace(&search, &matter);
        // A successor that has the records got them from a later version, whose paths are more recent.
        let is_done = |old: Oid, new: Oid| {
            let is_there = |id: String| after.ids(new).any(|there| there == id);
            !has_lost(old) && !before.speaks(old) && before.ids(old).all(is_there)
        };
        succession.rewrites.retain(|rewrite| !rewrite.old.iter().all(|old| is_done(*old, rewrite.new)));
        Ok(Succession { is_settled, ..succession })
    }

    fn follow_jumps(&mut self, jumps: &[Move], head: Oid) -> Result<Succession> {
        let is_here = |from: &Oid| self.objects.size(*from).is_some();
        let starts: Option<Vec<_>> = jumps.iter().map(|step| step.from.filter(is_here)).collect();
        let always_had = starts.map(|starts| self.git.common_ancestor(&starts)).transpose()?.flatten();
        let arrived = self.git.newest(&[head], always_had.as_slice(), REACH)?;
        let mut rewrites =
            if arrived.is_empty() { Vec::new() } else { self.trace_arrivals(arrived, false)?.0.rewrites };
        if !rewrites.is_empty() {
            let mut published = Vec::new();
            for remote in self.git.remotes() {
                published.extend(self.git.tracking_tips(&remote)?);
            }
            let own = self.git.newest(&[head], &published, REACH)?;
            // The user may make a change twice, and want its record on only one of them.
            let is_replayed = |Rewrite { old, new }: &Rewrite| {
                let (old, new) = (self.commits(old), self.commits(&[*new]));
                old.iter().zip(&new).any(|(old, new)| is_twin(old, new))
            };
            rewrites.retain(|rewrite| !own.contains(&rewrite.new) || is_replayed(rewrite));
        }
        Ok(Succession { rewrites, is_settled: true, ..Succession::default() })
    }

    fn follow_filter_map(&self) -> Result<Succession> {
        let map = filter_map(self.git)?;
        // A commit that the filter left empty was pruned, and has zeros for its new id.
        let rewrite = |old: Oid| {
            let new = *map.get(&old)?;
            (new != old && self.objects.size(new).is_some()).then(|| Rewrite { old: vec![old], new })
        };
        let rewrites = noted_commits(self.git)?.into_iter().filter_map(rewrite).collect();
        Ok(Succession { rewrites, is_settled: true, ..Succession::default() })
    }
}
