//! Which of the other branch's fixes this one needs, and which of those mend each other.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::branch::Branch;
use super::originals;
use super::signs::Signs;
use crate::Result;
use crate::analysis::code::before_or_after::Version;
use crate::analysis::code::footprint::{Line, distinctive};
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::{self, Announcement, PrecedentKind};
use crate::analysis::precedent::identity::Identity;
use crate::analysis::precedent::trouble::{self, Trouble};
use crate::operations::gate::rules::guards;
use crate::operations::gate::sequels;
use crate::protocol::fold::Entry;
use crate::protocol::oid::Oid;
use crate::repository::declines::{Decline, Declines};
use crate::repository::git::Commit;
use crate::repository::index::schema::Announced;

const NO_CODE: &str = "this branch has neither a commit that it blames, nor the code from before it";

/// A fix that this branch needs and lacks.
pub struct Lack<'m> {
    /// The original, and then its copies on the other branch.
    pub commits: Vec<&'m Commit>,
    pub past: PastChange,
    /// Whether there is more than a hint that it mends a bug.
    pub is_plain_fix: bool,
    pub signs: Signs,
    pub records: Vec<Rc<Entry>>,
    pub evidence: String,
    pub place: Option<(String, usize)>,
    /// The positions in the list of the fixes whose sequel it is.
    pub follows: Vec<usize>,
    /// Whether it is needed only once one of those is taken.
    pub is_only_sequel: bool,
    pub decline: Option<Decline>,
    /// Whether it is one of a fix and its undoing, which leave this branch as it is, or only mends one of those.
    pub is_void: bool,
}

impl Lack<'_> {
    pub fn id(&self) -> Oid {
        self.commits[0].id
    }

    pub fn is_declined(&self) -> bool {
        self.decline.as_ref().is_some_and(|decline| decline.counts)
    }
}

struct Search<'b, 'm> {
    branch: &'b Branch<'m>,
    precedents: HashMap<Oid, PastChange>,
    records: HashMap<Oid, Vec<Rc<Entry>>>,
    /// The commits that were merged from an advisory's private fork, unless that merge is a precedent itself.
    from_private_forks: HashSet<Oid>,
    /// The merges that are precedents.
    merged_fixes: Vec<&'m Commit>,
    lacks: Vec<Lack<'m>>,
    /// The positions of the lacks, by each of their commits, by their pull request and by the lines that they write.
    by_commit: HashMap<Oid, usize>,
    by_request: Vec<(u32, usize)>,
    by_line: HashMap<Line, Vec<usize>>,
}

/// The fixes among `ahead` that the branch needs and lacks. Both lists have each commit after its parents.
/// With them come the security fixes that are left out only because their code was not found.
pub fn lacks<'m>(
    branch: &Branch<'m>,
    ahead: &'m [Commit],
    declines: &Declines,
) -> Result<(Vec<Lack<'m>>, Vec<Oid>)> {
    let memory = branch.memory;
    let mut search = Search::new(branch, ahead)?;
    let mut unplaced = Vec::new();
    for commits in originals::with_copies(branch, ahead.iter().filter(|it| search.may_be_fix(it))) {
        let commit = commits[0];
        match search.need(commits) {
            Ok(lack) => search.add(lack, declines),
            Err(reason) => {
                log::debug!("{} is not missing: {reason}", commit.id.short());
                let is_doubtful = || search.is_urgent(commit) && memory.objects.culprits(commit).is_empty();
                unplaced.extend((reason == NO_CODE && is_doubtful()).then_some(commit.id));
            }
        }
    }
    for position in 0..search.lacks.len() {
        let lack = &search.lacks[position];
        let mends_void =
            lack.is_only_sequel && lack.follows.iter().all(|mended| search.lacks[*mended].is_void);
        search.lacks[position].is_void |= mends_void;
    }
    Ok((search.lacks, unplaced))
}

impl<'b, 'm> Search<'b, 'm> {
    fn new(branch: &'b Branch<'m>, ahead: &'m [Commit]) -> Result<Self> {
        let memory = branch.memory;
        let precedents = memory.all_precedents(|it: &Announced| branch.ahead.contains(&it.site.commit))?;
        let mut search = Self {
            branch,
            precedents: precedents.into_iter().map(|past| (past.site.commit, past)).collect(),
            records: HashMap::new(),
            from_private_forks: HashSet::new(),
            merged_fixes: Vec::new(),
            lacks: Vec::new(),
            by_commit: HashMap::new(),
            by_request: Vec::new(),
            by_line: HashMap::new(),
        };
        for entry in memory.all().into_iter().filter(|entry| guards(entry)) {
            for past in memory.changes_of(&entry) {
                search.records.entry(past.site.commit).or_default().push(entry.clone());
            }
        }
        for merge in ahead.iter().filter(|commit| commit.parents.len() > 1) {
            if search.precedents.contains_key(&merge.id) {
                search.merged_fixes.push(merge);
            } else if announcement::is_from_private_fork(&merge.message) {
                let merged = memory.repo.git.newest(&[merge.id], &merge.parents[..1], usize::MAX)?;
                search.from_private_forks.extend(merged);
            }
        }
        Ok(search)
    }

    fn has_scar(&self, commit: &Commit) -> bool {
        self.records.get(&commit.id).into_iter().flatten().any(|entry| entry.in_file().is_some())
    }

    fn may_be_fix(&self, commit: &Commit) -> bool {
        self.precedents.contains_key(&commit.id)
            || (commit.parents.len() < 2 && self.has_scar(commit))
            || (commit.parents.len() < 2 && self.signs(commit).any() && !self.is_in_merged_fix(commit))
    }

    /// Such a commit is listed as that merge.
    fn is_in_merged_fix(&self, commit: &Commit) -> bool {
        self.merged_fixes.iter().any(|merge| self.branch.brings(merge, commit.id))
    }

    fn signs(&self, commit: &Commit) -> Signs {
        let mut signs = Signs::of(self.branch, commit);
        signs.is_for_security |= commit.parents.len() < 2 && self.from_private_forks.contains(&commit.id);
        signs
    }

    fn is_urgent(&self, commit: &Commit) -> bool {
        let said = self.branch.memory.index.conventions.announcement(&commit.message);
        said.is_some_and(|said| said.cites_advisory) || self.signs(commit).is_for_security
    }

    /// The listed fixes whose lines a later one mends.
    fn mended_by(&self, commit: &Commit, past: &PastChange) -> Vec<usize> {
        let memory = self.branch.memory;
        let lines =
            past.files.iter().flat_map(|file| file.footprint.removed.iter().chain(&file.footprint.near));
        let cited = self.by_request.iter().filter(|(number, _)| sequels::cites_request(commit, *number));
        let cited = Vec::from_iter(cited.map(|(_, position)| *position));
        let writers = lines.filter_map(|line| self.by_line.get(line)).flatten().chain(&cited);
        let writers = BTreeSet::from_iter(writers.copied());
        let is_noted = || {
            let signs = self.signs(commit);
            (signs.is_noted || signs.is_for_security) && memory.objects.culprits(commit).is_empty()
        };
        if writers.is_empty() || !(sequels::may_mend_lines(memory, commit) || is_noted()) {
            return Vec::new();
        }
        let changes = self.branch.objects.texts_of(&sequels::sources(memory, commit)).unwrap_or_default();
        let fix = Vec::from_iter(changes.iter().map(sequels::Places::of));
        let is_mended = |position: &usize| {
            let earlier = &self.lacks[*position];
            let written = Vec::from_iter(earlier.past.files.iter().map(|it| &it.footprint));
            sequels::mends_lines(memory, &fix, &written, cited.contains(position))
                && earlier.commits.iter().any(|it| self.branch.descends(commit.id, it.id))
        };
        writers.into_iter().filter(is_mended).collect()
    }

    /// Whether half of the lines that a fix replaces are here, or will be once the listed fixes are taken.
    fn would_have_code(&self, past: &PastChange) -> bool {
        let (mut replaced, mut found) = (0, 0);
        for footprint in past.files.iter().map(|file| &file.footprint) {
            let file = self.branch.file(&footprint.path);
            let is_there =
                |line: &&Line| self.by_line.contains_key(line) || file.iter().any(|it| it.has(line));
            replaced += distinctive(&footprint.removed).count();
            found += distinctive(&footprint.removed).filter(is_there).count();
        }
        found * 2 >= replaced
    }

    /// Why the branch needs a fix as it is now, if it does.
    fn evidence(
        &self,
        commit: &Commit,
        past: &PastChange,
        version: Version,
        culprits: &[Commit],
    ) -> Option<String> {
        if !culprits.is_empty() {
            let culprit = culprits.iter().find(|culprit| self.branch.has(culprit))?;
            let verb = if past.kind() == PrecedentKind::Revert { "reverts" } else { "blames" };
            return Some(format!("It {verb} {}, which this branch has.", culprit.id.short()));
        }
        // The lines around it tell nothing of a change that has no distinctive line itself.
        if (version == Version::Before && past.size() > 0) || self.branch.is_untouched(commit, past) {
            return Some("This branch has the code as it was before.".to_owned());
        }
        // What has reworded the code since may well have brought a regression.
        let is_new_bug = past.announcement.is_some_and(|said| said.names_culprit)
            || trouble::of(&commit.message).contains(&Trouble::Regression);
        (!is_new_bug && self.branch.has_earlier_form(commit, past))
            .then(|| "This branch has that code, in another form.".to_owned())
    }

    /// A change as a fix that this branch needs and lacks, or why it is none.
    fn need(&self, commits: Vec<&'m Commit>) -> Result<Lack<'m>, &'static str> {
        let (branch, memory, commit) = (self.branch, self.branch.memory, commits[0]);
        if commits.iter().any(|commit| branch.has_copy(commit)) {
            return Err("this branch has a copy of it");
        }
        let known = self.precedents.get(&commit.id);
        let past = known.cloned().unwrap_or_else(|| {
            let fix = Announcement { kind: PrecedentKind::Fix, ..Announcement::SILENT_REVERT };
            let said = memory.index.conventions.announcement(&commit.message).unwrap_or(fix);
            PastChange { announcement: Some(said), ..memory.with_footprints(commit) }
        });
        let (version, place) = branch.version(&past);
        let mut follows = self.mended_by(commit, &past);
        // What mends lines that are not here yet cannot be here itself, however much the result looks like this branch.
        let is_to_come = |mended: &usize| branch.version(&self.lacks[*mended].past).0 == Version::Before;
        if version == Version::After && !branch.is_untouched(commit, &past) && !follows.iter().any(is_to_come)
        {
            return Err("this branch has its lines");
        } else if !memory.stands(&past) {
            return Err("it was reverted");
        }
        let mut culprits = memory.objects.culprits(commit);
        // A commit that only brought a test has shown the bug, and not made it.
        culprits.retain(|culprit| !branch.is_inert(culprit) || branch.is_inert(commit));
        if culprits.is_empty() && past.kind() == PrecedentKind::Revert {
            culprits.extend(branch.taken_back_by(commit, &past));
        }
        follows.extend(culprits.iter().filter_map(|culprit| self.by_commit.get(&culprit.id)));
        let own_evidence = self.evidence(commit, &past, version, &culprits).or_else(|| {
            let is_in_doubt = culprits.is_empty() && branch.has_any_line_of(&past) && self.is_urgent(commit);
            is_in_doubt.then(|| "It is about security, and this branch has some of that code.".to_owned())
        });
        if own_evidence.is_none()
            && (follows.is_empty() || (culprits.is_empty() && !self.would_have_code(&past)))
        {
            return Err(NO_CODE);
        }
        if (branch.has_tests_of(commit) || branch.once_wrote(commit, &past))
            && !branch.is_untouched(commit, &past)
        {
            return Err("this branch has its tests, or has made the same change in another commit");
        }
        let as_sequel = |first: &usize| {
            let verb = if culprits.is_empty() { "fixes lines of" } else { "blames" };
            format!("It {verb} {}, which is on this list.", self.lacks[*first].id().short())
        };
        let signs = self.signs(commit);
        let is_said =
            past.announcement.is_some_and(|said| !said.is_tentative && (known.is_some() || said.is_explicit));
        Ok(Lack {
            is_only_sequel: own_evidence.is_none(),
            evidence: own_evidence.or_else(|| follows.first().map(as_sequel)).unwrap_or_default(),
            signs,
            is_plain_fix: is_said || signs.is_noted || !culprits.is_empty() || self.has_scar(commit),
            records: self.records.get(&commit.id).cloned().unwrap_or_default(),
            commits,
            past,
            place,
            follows,
            decline: None,
            is_void: false,
        })
    }

    /// A fix that only mends declined ones is declined with them.
    fn add(&mut self, mut lack: Lack<'m>, declines: &Declines) {
        let mends_only_declined =
            lack.is_only_sequel && lack.follows.iter().all(|it| self.lacks[*it].is_declined());
        let mended = lack.follows.first().filter(|_| mends_only_declined);
        lack.decline = mended
            .and_then(|it| self.lacks[*it].decline.clone())
            .or_else(|| declines.of_any(lack.commits.iter().copied()));
        for mended in &lack.follows {
            self.lacks[*mended].is_void |= sequels::takes_back(&lack.past, &self.lacks[*mended].past);
        }
        let position = self.lacks.len();
        self.by_commit.extend(lack.commits.iter().map(|commit| (commit.id, position)));
        self.by_request
            .extend(Identity::of(&lack.commits[0].message).number.map(|number| (number, position)));
        let files = lack.past.files.iter().filter(|_| lack.past.files.len() <= sequels::WIDEST);
        for line in files.flat_map(|file| file.footprint.added.iter().chain(&file.footprint.also_written)) {
            self.by_line.entry(*line).or_default().push(position);
        }
        self.lacks.push(lack);
    }
}
