//! Which fixes of another branch does this one need, and lack?

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use serde::Serialize;

use crate::analysis::code::before_or_after::{Tally, Version};
use crate::analysis::code::file_lines::FileLines;
use crate::analysis::code::footprint::Footprint;
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::{Announcement, PrecedentKind};
use crate::analysis::precedent::subject;
use crate::gate::{Finding, Gates, Level, Rule};
use crate::operations::gate::rules::guards;
use crate::protocol::fold::Entry;
use crate::protocol::format::message;
use crate::protocol::oid::Oid;
use crate::repository::copies::Copies;
use crate::repository::git::{Commit, Side};
use crate::repository::index::schema::Announced;
use crate::repository::memory::{Memory, Viewpoint};
use crate::repository::snapshot::Snapshot;
use crate::{CommitId, Precedent, Record, Result, Sources};

/// A fix or a revert on another branch, which this one needs.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct MissingFix {
    /// The commit on that branch.
    #[serde(flatten)]
    pub fix: Precedent,
    /// Why this branch needs it, in a sentence.
    pub evidence: String,
    /// What makes it pressing: `advisory`, `crash` for any grave trouble, and `tested`.
    pub marks: Vec<&'static str>,
    /// Whether it only tidies up, or mends words, tests, the build or the style.
    pub is_trivial: bool,
    /// The records and scar files that come with it.
    pub records: Vec<Record>,
    /// The later commits there that blame it. They should be taken with it.
    pub sequels: Vec<CommitId>,
}

/// The answer of [`Gates::missing_from`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct MissingReport {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// How many commits the other branch has that are no ancestors of this one.
    pub commits: usize,
    /// The most pressing first, and the trivial last.
    pub missing: Vec<MissingFix>,
}

impl MissingFix {
    /// The same as a finding, for a report in CI.
    pub fn finding(&self) -> Finding {
        let fix = &self.fix;
        let advice = format!("{} `git cherry-pick -x {}` takes it.", self.evidence, fix.commit.short());
        let finding = Finding::new(Rule::MissingFix, Level::Warning, Some(&fix.path), fix.line.unwrap_or(1));
        finding.saying(&fix.subject, &fix.reason).advising(&advice).of_precedent(fix.clone())
    }
}

/// This branch, as seen from the other.
struct Branch<'m> {
    memory: &'m Memory<'m>,
    files: Snapshot<'m>,
    /// The commits of the other branch that are no ancestors of this one.
    ahead: HashSet<Oid>,
    own: HashSet<Oid>,
    copies: Copies<'m>,
    precedents: HashMap<Oid, PastChange>,
    read: HashMap<String, Option<(String, FileLines)>>,
}

impl Branch<'_> {
    /// A file of the other branch under the name that it has here, and its lines.
    fn file(&mut self, name: &str) -> Option<&(String, FileLines)> {
        let (memory, files) = (self.memory, &self.files);
        let find = || {
            let mut names = [name.to_owned()].into_iter().chain(memory.names_of_file(name));
            names
                .find_map(|name| Some((FileLines::new(&name, &memory.or_gap(files.text(&name))??), name)))
                .map(|(lines, name)| (name, lines))
        };
        self.read.entry(name.to_owned()).or_insert_with(find).as_ref()
    }

    /// A commit with its footprint, whether or not it is a precedent.
    fn past_change(&self, commit: &Commit, announcement: Option<Announcement>) -> PastChange {
        if let Some(precedent) = self.precedents.get(&commit.id) {
            return precedent.clone();
        }
        PastChange { announcement, ..self.memory.with_footprints(commit) }
    }

    /// Which version of a change's code is here, and the first place of it.
    fn version(&mut self, past: &PastChange) -> (Version, Option<(String, usize)>) {
        let (mut tally, mut place) = (Tally::default(), None);
        for footprint in past.files.iter().map(|file| &file.footprint) {
            let file = self.file(&footprint.path);
            let line = tally.add(footprint, file.map(|(_, lines)| lines));
            place = place.or(file.map(|(name, _)| name.clone()).zip(line));
        }
        (tally.version(), place)
    }

    fn has(&mut self, commit: &Commit) -> bool {
        let is_ancestor = !self.ahead.contains(&commit.id) && self.memory.is_reachable(commit.id);
        is_ancestor
            || self.own.contains(&commit.id)
            || self.copies.include(commit)
            || self.version(&self.past_change(commit, None)).0 == Version::After
    }

    /// The commit as a fix that this branch needs and lacks, or why it is none.
    fn need(
        &mut self,
        commit: &Commit,
        culprits: &[Commit],
        records: &[Rc<Entry>],
    ) -> Result<MissingFix, &'static str> {
        let (memory, subject) = (self.memory, message::subject(&commit.message));
        let known = self.precedents.get(&commit.id).and_then(|past| past.announcement);
        let said = known.or_else(|| memory.index.conventions.announcement(&commit.message));
        let is_plain = !culprits.is_empty() || records.iter().any(|entry| entry.in_file().is_some());
        let says_fix = subject::says_fix(subject) || said.is_some_and(|said| said.is_explicit);
        if !(is_plain || known.is_some() || says_fix) {
            return Err("it is no fix");
        }
        if self.copies.include(commit) {
            return Err("this branch has a copy of it");
        }
        let fix = Announcement { kind: PrecedentKind::Fix, ..Announcement::SILENT_REVERT };
        let past = self.past_change(commit, said.or(Some(fix)));
        let (version, place) = self.version(&past);
        let evidence = match culprits.iter().find(|culprit| self.has(culprit)) {
            _ if version == Version::After => return Err("this branch has its lines"),
            _ if !memory.stands(&past) => return Err("it was reverted"),
            Some(culprit) if past.kind() == PrecedentKind::Revert => {
                format!("It reverts {}, which this branch has.", culprit.id.short())
            }
            Some(culprit) => format!("It blames {}, which this branch has.", culprit.id.short()),
            None if culprits.is_empty() && version == Version::Before => {
                "This branch has the code as it was before.".to_owned()
            }
            None => {
                return Err("this branch has neither a commit that it blames, nor the code from before it");
            }
        };
        let is_code = |file: &Footprint| file.changes_code && memory.roles.of(&file.path).is_source;
        let (said, is_tested) = (said.unwrap_or(fix), !past.tests.is_empty());
        let is_slight = !is_plain && (known.is_none() || said.is_tentative);
        let only_tidies = subject::only_tidies(subject) && !said.is_grave && records.is_empty();
        let is_trivial = !said.cites_advisory
            && (is_slight
                || only_tidies
                || subject::is_chore(subject)
                || !past.files.iter().any(|file| is_code(&file.footprint)));
        let is_grave = subject::is_grave(subject) || (said.is_grave && said.is_explicit);
        let marks = [(said.cites_advisory, "advisory"), (is_grave, "crash"), (is_tested, "tested")];
        let first_file = past.files.first().map(|file| file.footprint.path.clone()).unwrap_or_default();
        let (path, line) = place.map_or((first_file, None), |(path, line)| (path, Some(line)));
        Ok(MissingFix {
            fix: Precedent::of(memory, &past, &path, line).ok_or("its commit cannot be read")?,
            evidence,
            marks: marks.into_iter().filter(|(holds, _)| *holds).map(|(_, mark)| mark).collect(),
            is_trivial,
            records: records.iter().map(|entry| entry.publish()).collect(),
            sequels: Vec::new(),
        })
    }
}

/// Less is more pressing.
fn rank(missing: &MissingFix) -> impl Ord + use<> {
    let has = |mark| missing.marks.contains(&mark);
    (
        missing.is_trivial,
        Reverse((
            has("advisory"),
            has("crash"),
            has("tested"),
            missing.fix.weight,
            missing.fix.date,
            missing.fix.commit,
        )),
    )
}

fn records_by_commit(memory: &Memory) -> BTreeMap<Oid, Vec<Rc<Entry>>> {
    let mut records: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for entry in memory.all().into_iter().filter(|entry| guards(entry)) {
        memory
            .changes_of(&entry)
            .iter()
            .for_each(|past| records.entry(past.site.commit).or_default().push(entry.clone()));
    }
    records
}

impl Gates<'_> {
    /// The fixes and reverts on `revision` that HEAD needs and lacks. It needs one if it has the commit
    /// that the fix blames or, where it blames none, the code as it was before.
    pub fn missing_from(&self, revision: &str) -> Result<MissingReport> {
        let (repo, objects) = (self.repo, self.repo.git.objects().with_cache());
        let (here, there) = (repo.git.resolve("HEAD")?, repo.git.resolve(revision)?);
        let (own, ahead) =
            (repo.git.commits(&objects, &[here], &[there])?, repo.git.commits(&objects, &[there], &[here])?);
        repo.read_at(Viewpoint::Past(there), |memory| {
            let ids: HashSet<_> = ahead.iter().map(|commit| commit.id).collect();
            let precedents = memory.all_precedents(|it: &Announced| ids.contains(&it.site.commit))?;
            let mut branch = Branch {
                memory,
                files: repo.snapshot(Side::Tree(objects.require(here)?.tree)),
                ahead: ids,
                own: own.iter().map(|commit| commit.id).collect(),
                copies: Copies::among(&objects, &own),
                precedents: precedents.into_iter().map(|past| (past.site.commit, past)).collect(),
                read: HashMap::new(),
            };
            let (records, mut missing) = (records_by_commit(memory), BTreeMap::<Oid, MissingFix>::new());
            for commit in ahead.iter().rev() {
                if commit.parents.len() > 1 && !branch.precedents.contains_key(&commit.id) {
                    continue;
                }
                let culprits = objects.culprits(commit);
                for culprit in &culprits {
                    missing.entry(culprit.id).and_modify(|blamed| blamed.sequels.push(commit.id));
                }
                let records = records.get(&commit.id).map_or(&[][..], Vec::as_slice);
                match branch.need(commit, &culprits, records) {
                    Ok(fix) => _ = missing.insert(commit.id, fix),
                    Err(reason) => log::debug!("{} is not missing: {reason}", commit.id.short()),
                }
            }
            let mut missing: Vec<_> = missing.into_values().collect();
            missing.sort_by_key(rank);
            Ok(MissingReport { sources: memory.sources(), commits: ahead.len(), missing })
        })
    }
}
