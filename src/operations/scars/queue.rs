//! All that waits for a person, and their approval of it.

use std::collections::BTreeSet;

use chrono::{Days, Months};
use serde::Serialize;

use super::compare::diff_of;
use super::edit::restatement;
use super::held::waiting_file;
use super::review::{Promotion, Transition, is_active_unreviewed, note_about, transition};
use crate::analysis::code::diff::FileChange;
use crate::analysis::documents::Document;
use crate::analysis::words::shell::command_line;
use crate::gate::Finding;
use crate::operations::gate::case::Subject;
use crate::operations::gate::pass;
use crate::operations::gate::rules::table::Group;
use crate::protocol::fold::{Declaration, Entry, Record, Revert};
use crate::protocol::limits;
use crate::protocol::record::{Block, Flag, Grade, Key, Lifecycle, Provenance};
use crate::protocol::text::named_enum;
use crate::repository::drift::{Drift, Inspector};
use crate::repository::git::Role;
use crate::repository::memory::Memory;
use crate::repository::proposals::Proposal;
use crate::repository::scar_store::file_of;
use crate::repository::sources::Sources;
use crate::repository::{Repo, files};
use crate::scars::{Pair, Scars};
use crate::{Error, Result, Shown};

/// A record waits for review from so many days before it expires.
const NOTICE: Days = Days::new(30);
/// Approving it then gives it this much longer.
const RENEWAL: Months = Months::new(12);
/// The share of their words from which two records are put up as duplicates.
const ALIKE: f64 = 0.75;
/// In the clone's state: the pairs of ids that a person has found to be distinct, one on each line.
const DISTINCT: &str = "distinct";

named_enum! {
    /// Why a record waits for a person, the most pressing first.
    pub enum Concern {
        /// A coding agent wants to change or end it.
        Proposed = "proposed",
        /// Its bug is back, or its test is gone. It cannot be approved as it is.
        Harmed = "harmed",
        /// Someone without the standing to do so has tried to change or end it.
        Contested = "contested",
        /// The document that it was imported from has changed or ended.
        Outdated = "outdated",
        /// Its anchored code has changed, and its fix with it.
        Drifted = "drifted",
        /// An agent or a tool wrote it into a commit, or committed its file.
        Drafted = "drafted",
        /// It is a scar file that has no effect yet.
        Draft = "draft",
        /// It expires within 30 days.
        Expiring = "expiring",
        /// Another record says the same.
        Duplicate = "duplicate",
    }
}

impl Concern {
    /// Its name for people. Beside `draft`, `drafted` would read as the same state.
    pub fn label(self) -> &'static str {
        if self == Self::Drafted { "agent-written" } else { self.as_str() }
    }
}

/// A record that waits for a person.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Waiting {
    /// The record.
    pub record: Record,
    /// Why it waits. There is at least one reason.
    pub concerns: Vec<Concern>,
    /// What speaks for those, a sentence each.
    pub evidence: Vec<Shown>,
    /// The record that says the same, and says it better.
    pub duplicate_of: Option<String>,
}

impl Waiting {
    /// Whether the record itself is what nobody has accepted yet, so that declining it ends it.
    pub(super) fn is_unaccepted(&self) -> bool {
        self.concerns.iter().any(|concern| matches!(concern, Concern::Drafted | Concern::Draft))
    }

    /// Whether [`Scars::decline`] has something to turn down.
    pub fn can_be_declined(&self) -> bool {
        self.is_unaccepted()
            || self.concerns.iter().any(|concern| matches!(concern, Concern::Proposed | Concern::Contested))
    }
}

/// The answer of [`Scars::queue`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Queue {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// What waits, the most pressing first.
    pub waiting: Vec<Waiting>,
}

/// What the queue has to know of all records together.
struct Context {
    harm: Vec<Finding>,
    pairs: Vec<Pair>,
    proposals: Vec<Proposal>,
}

/// The declarations that try to change or end a record, and do not count.
fn challenges(memory: &Memory, entry: &Entry) -> Vec<Declaration> {
    let mut others = memory.mentions(&entry.id);
    others.retain(|d| {
        !d.has_standing()
            && (d.block.all(Key::Supersedes).any(|id| id == entry.id)
                || (d.id == entry.id && d.store != crate::Store::File && !entry.block.includes(&d.block)))
    });
    others
}

/// Who has made a challenge, what it says that the record does not, and what a reviewer can do.
fn describe_challenge(challenge: &Declaration, entry: &Entry) -> String {
    let writer = challenge.agent().map(|agent| format!("the agent {agent}"));
    let writer = writer.or(challenge.writer.as_ref().map(ToString::to_string));
    let who = writer.filter(|_| !challenge.hostile).unwrap_or("someone".to_owned());
    let attempt = format!("{who}, who is not trusted here, tried to change or end it");
    if challenge.id != entry.id {
        return format!("{attempt}; approving it keeps it, and approving {} ends it", challenge.id);
    }
    let is_new = |words: &&str| !challenge.hostile && entry.block.advice().all(|own| own != *words);
    match Vec::from_iter(challenge.block.advice().filter(is_new)).join("; ") {
        wording if wording.is_empty() => attempt,
        wording => format!(
            "{attempt}; approving it keeps it as it is, and `edit` can take over: {}",
            Shown::screened(&wording)
        ),
    }
}

/// What agents have done to a record, or want to. That waits for a person even if the record has ended.
fn agents_work(memory: &Memory, entry: &Entry, around: &Context) -> Vec<(Concern, String)> {
    let mut found = Vec::new();
    for Proposal { agent, action, .. } in around.proposals.iter().filter(|it| it.record_id == entry.id) {
        let sentence = format!("the agent {agent} proposes to {}", Shown::screened(&action.describe()));
        found.push((Concern::Proposed, sentence));
    }
    if let Some(held) = waiting_file(memory, &entry.id) {
        let (agent, change) = (&held.agent, if held.replacement.is_some() { "changed" } else { "deleted" });
        let sentence = format!(
            "the agent {agent} has {change} its file in a commit; the old one holds until you approve or decline that"
        );
        found.push((Concern::Proposed, sentence));
    }
    if entry.lifecycle != Lifecycle::Draft
        && let Some(agent) = entry.in_file().and_then(Declaration::agent)
    {
        found.push((Concern::Drafted, format!("the agent {agent} committed its file as it is now")));
    }
    let ended: Vec<_> = entry.block.all(Key::Supersedes).filter(|id| *id != entry.id).collect();
    if entry.is_tombstone() && entry.in_force() && entry.is_draft_or_agents() && !ended.is_empty() {
        found.push((Concern::Drafted, format!("an agent wrote it to end {}", ended.join(", "))));
    }
    found
}

fn concerns_of(memory: &Memory, entry: &Entry, around: &Context) -> Vec<(Concern, String)> {
    if entry.lifecycle == Lifecycle::Draft {
        let is_proven = entry.in_file().and_then(|d| d.scar()).is_some_and(|scar| scar.claims_proof());
        let proof = if is_proven {
            "its test fails before the fix and passes after it"
        } else {
            "no test has proved it"
        };
        return vec![(Concern::Draft, format!("it has no effect until it is approved; {proof}"))];
    }
    let mut found = Vec::new();
    for harm in around.harm.iter().filter(|harm| harm.record_id() == entry.id) {
        found.push((Concern::Harmed, format!("{}: {}", harm.place(), harm.reason)));
    }
    if entry.flags.contains(&Flag::Contested) {
        let attempts =
            BTreeSet::from_iter(challenges(memory, entry).iter().map(|it| describe_challenge(it, entry)));
        if entry.declarations.iter().any(|d| d.revert == Revert::Alleged) {
            let sentence = "an agent, or someone who is not trusted here, has reverted its commit; \
                            approving it keeps it, and retiring it ends it";
            found.push((Concern::Contested, sentence.into()));
        } else if attempts.is_empty() {
            found.push((
                Concern::Contested,
                "someone who is not trusted here tried to change or end it".into(),
            ));
        }
        found.extend(attempts.into_iter().map(|attempt| (Concern::Contested, attempt)));
    }
    let drifts = Inspector { memory, now: &memory.present }.drift_to_review(entry);
    found.extend(drifts.iter().map(|drift| (Concern::Drifted, drift.describe())));
    if entry.in_file().is_none()
        && (entry.block.provenance() == Provenance::Drafted || entry.is_draft_or_agents())
    {
        found.push((Concern::Drafted, "an agent or a tool wrote it, so it is only a claim".to_owned()));
    }
    if let Some(day) = entry.expiry().filter(|day| day.checked_sub_days(NOTICE) <= Some(memory.repo.today()))
    {
        found.push((Concern::Expiring, format!("it expires on {day}; approving it adds a year")));
    }
    if let Some(pair) = around.pairs.iter().find(|pair| pair.duplicate.as_str() == entry.id) {
        let better = memory.entry(pair.keep.as_str()).map(|other| other.publish().headline().to_owned());
        found.push((
            Concern::Duplicate,
            format!("{} says the same: {}", pair.keep, better.unwrap_or_default()),
        ));
    }
    found
}

fn newer_document(repo: &Repo, entry: &Entry) -> Result<Option<Document>> {
    entry.in_file().and_then(|it| it.scar()).map_or(Ok(None), |scar| repo.newer_document(scar))
}

fn waiting(memory: &Memory, entry: &Entry, around: &Context) -> Option<Waiting> {
    let is_open = entry.lifecycle == Lifecycle::Draft || (entry.in_force() && !entry.is_reverted());
    let mut found = agents_work(memory, entry, around);
    if is_open && !entry.is_tombstone() {
        found.extend(concerns_of(memory, entry, around));
        found.extend(memory.or_gap(newer_document(memory.repo, entry)).flatten().map(|document| {
            let sentence = match document.ended {
                Some(state) => format!("its document is {state}; approving it retires it"),
                None => "its document has changed; approving it takes that over".to_owned(),
            };
            (Concern::Outdated, sentence)
        }));
    }
    found.sort_by_key(|(concern, _)| *concern);
    let (mut concerns, evidence): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    concerns.dedup();
    concerns.first()?;
    let is_withheld = entry.grade == Grade::Blocked;
    Some(Waiting {
        record: entry.publish(),
        concerns,
        evidence: evidence.iter().filter(|_| !is_withheld).map(|text| Shown::passed(text)).collect(),
        duplicate_of: around
            .pairs
            .iter()
            .find(|pair| pair.duplicate.as_str() == entry.id)
            .map(|pair| pair.keep.to_string()),
    })
}

impl Repo {
    fn distinct_pairs(&self) -> Result<String> {
        Ok(files::read_if_exists(&self.git.state(DISTINCT), limits::INPUT)?.unwrap_or_default())
    }

    fn queue_context(&self) -> Result<Context> {
        let distinct = self.distinct_pairs()?;
        let mut pairs = self.scars().duplicates(ALIKE)?.pairs;
        pairs
            .retain(|pair| !distinct.lines().any(|line| line == format!("{} {}", pair.duplicate, pair.keep)));
        let harm = pass::judge(self, &Subject::default(), &[Group::Harm])?.of_scars;
        Ok(Context { harm, pairs, proposals: self.open_proposals()? })
    }

    /// Why a record waits, if it does.
    pub(super) fn waiting(&self, entry: &Entry) -> Result<Option<Waiting>> {
        let around = self.queue_context()?;
        self.read(|memory| Ok(waiting(memory, entry, &around)))
    }

    /// Repeats a commit's record in a note as the user's own word.
    fn attest(&self, entry: &Entry, content: &Block, review: &Promotion) -> Result<Transition> {
        let me = self.git.byline(Role::Author)?.writer;
        if !self.policy.lists_author(&me) {
            let hint = format!("run `{}`", command_line(["git", "scars", "trust", "add", &me.email]));
            return Err(Error::invalid(
                format!("{me} is not trusted here, so {} would stay a claim", entry.name()),
                hint,
            ));
        }
        let approval = self.approval(&review.reviewer, &review.rationale)?;
        let why = format!("approved by {} {}", approval.reviewer, approval.rationale);
        let note = restatement(entry, &content.with(Key::Verified, [why.trim()]))
            .with(Key::Provenance, ["authored"]);
        self.note_on_own_commit(entry, note)
    }

    fn renew(&self, entry: &Entry, review: &Promotion) -> Result<Transition> {
        let day = entry.expiry().and_then(|day| day.checked_add_months(RENEWAL)).map(|day| day.to_string());
        let Ok((file, _)) = file_of(entry) else {
            return self.attest(entry, &entry.block.with(Key::Expires, day), review);
        };
        self.edit_scar(file, |scar| {
            scar.trailers.retain(|line| !line.to_ascii_lowercase().starts_with("expires"));
            scar.trailers.extend(day.map(|day| format!("{}: {day}", Key::Expires)));
        })?;
        Ok(transition(entry, Lifecycle::Active, file))
    }

    /// Stands by the records that only this one has tried to end, as far as the user may.
    pub(super) fn uphold_against(&self, challenger: &Entry, review: &Promotion) -> Result<()> {
        let is_its_only_challenger = |memory: &Memory, target: &Entry| {
            target.flags.contains(&Flag::Contested)
                && challenges(memory, target).iter().all(|challenge| challenge.id == challenger.id)
                && target.declarations.iter().all(|declaration| declaration.revert != Revert::Alleged)
        };
        let targets = self.read(|memory| {
            let named = challenger.block.all(Key::Supersedes).filter_map(|id| memory.entry(id));
            Ok(Vec::from_iter(named.filter(|target| is_its_only_challenger(memory, target))))
        })?;
        let mut own =
            targets.iter().filter(|target| target.in_force() && self.require_standing(target).is_ok());
        own.try_for_each(|target| self.uphold(target, review).map(drop))
    }

    /// Stands by a record against those who tried to end it.
    pub(super) fn uphold(&self, entry: &Entry, review: &Promotion) -> Result<Transition> {
        let challenges = self.read(|memory| Ok(challenges(memory, entry)))?;
        // On one commit only the time tells which came last, and git counts whole seconds.
        if challenges.iter().any(|challenge| challenge.written == self.now().timestamp()) {
            std::thread::sleep(std::time::Duration::from_secs(1));
        }
        let ids = challenges.into_iter().map(|challenge| challenge.id);
        let note = note_about(entry).with(Key::Supersedes, ids.filter(|id| *id != entry.id));
        self.note_on_head(
            entry,
            note.with(Key::Verified, [format!("upheld by {}", review.reviewer)]),
            Lifecycle::Active,
        )
    }
}

impl Scars<'_> {
    /// All that waits for a person.
    pub fn queue(&self) -> Result<Queue> {
        let around = self.repo.queue_context()?;
        self.repo.read(|memory| {
            let mut waiting: Vec<_> =
                memory.all().iter().filter_map(|entry| waiting(memory, entry, &around)).collect();
            waiting.sort_by_key(|item| (item.concerns[0], std::cmp::Reverse(item.record.date)));
            Ok(Queue { waiting, sources: memory.sources() })
        })
    }

    /// The unified diff that a reviewer should see: how a record's code has drifted, or else what its
    /// commit did to its files. It is empty for a blocked record.
    pub fn change_to_review(&self, name: &str) -> Result<Shown> {
        let entry = self.repo.find_for_edit(name)?;
        if entry.grade == Grade::Blocked {
            return Ok(Shown::default());
        }
        if let Some(diff) = self.repo.proposed_diff(&entry)? {
            return Ok(diff);
        }
        if let Some(document) = newer_document(self.repo, &entry)? {
            let (file, scar) = file_of(&entry)?;
            let mut updated = scar.clone();
            crate::analysis::documents::source::update(&mut updated, &document);
            let diff = FileChange::new(file, scar.render(), updated.render()).unified();
            return Ok(Shown::screened(&diff));
        }
        self.repo.read(|memory| {
            let inspector = Inspector { memory, now: &memory.present };
            let drifts = inspector.drift(&entry);
            let diffs: BTreeSet<_> =
                drifts.iter().filter_map(|drift| diff_of(&inspector, &entry, drift)).collect();
            if drifts.iter().any(Drift::is_stale) && !diffs.is_empty() {
                return Ok(Shown::passed(&String::from_iter(diffs)));
            }
            let commit = entry
                .fix_commit()
                .or(entry.commits().pop().map(|site| site.commit))
                .and_then(|id| memory.objects.commit(id));
            let mut changes =
                commit.and_then(|commit| memory.objects.file_changes(&commit)).unwrap_or_default();
            changes.retain(|change| entry.scope.iter().any(|place| place.covers(&change.path)));
            // Only the start of a long diff is shown, and the code is what a reviewer needs.
            let patterns = [Key::Dont, Key::Do].map(|key| entry.block.get(key));
            let has_pattern = |change: &FileChange| {
                patterns.iter().flatten().any(|code| change.old.contains(code) != change.new.contains(code))
            };
            changes.sort_by_cached_key(|change| {
                (!memory.roles.of(&change.path).is_source, !has_pattern(change))
            });
            Ok(Shown::passed(&String::from_iter(changes.iter().map(FileChange::unified))))
        })
    }

    /// Does what an agent has proposed for a record, or else settles all that it waits for. A draft becomes active and drift is reaffirmed. A commit's
    /// record becomes the user's directive by a note, whether or not it waits. An expiring one gets
    /// another year, and a duplicate is kept.
    pub fn approve(&self, name: &str, review: &Promotion) -> Result<Transition> {
        let repo = self.repo;
        repo.require_person("approve a record")?;
        let entry = repo.find_for_edit(name)?;
        if entry.grade == Grade::Blocked {
            return Err(Error::invalid(
                format!("{} is blocked", entry.name()),
                "read it with `git scars show --raw`, and reword or retire it",
            ));
        }
        if let Some(held) = repo.held_file(&entry)? {
            return repo.accept_held(&entry, &held, review);
        }
        if let Some(proposal) = repo.proposal_for(&entry)? {
            return self.accept(&entry, &proposal, review);
        }
        let item = repo.waiting(&entry)?;
        let has = |concern| item.as_ref().is_some_and(|item| item.concerns.contains(&concern));
        let current = || repo.find_for_edit(&entry.id);
        if let Some(document) = newer_document(repo, &entry)? {
            let step = repo.follow_document(&entry, &document)?;
            if document.ended.is_some() || !has(Concern::Draft) {
                return Ok(step);
            }
        }
        if has(Concern::Draft) || is_active_unreviewed(&entry) {
            let exception =
                Some(review.exception.as_str()).filter(|why| !why.is_empty()).unwrap_or("approved in review");
            return self.promote(name, &Promotion { exception: exception.to_owned(), ..review.clone() });
        }

        let mut last = None;
        let is_stale = repo.read(|memory| {
            Ok(Inspector { memory, now: &memory.present }.drift(&entry).iter().any(Drift::is_stale))
        })?;
        if has(Concern::Harmed) || (is_stale && entry.in_force()) {
            last = Some(self.reaffirm(name, &review.reviewer, &review.rationale)?);
        }
        // A claim that waits for nothing is raised by the user's word. One that is not committed has no writer yet.
        let is_idle_claim = item.is_none()
            && entry.grade == Grade::Claim
            && entry.in_force()
            && entry.latest().writer.is_some();
        if has(Concern::Expiring) {
            last = Some(repo.renew(&*current()?, review)?);
        } else if (has(Concern::Drafted) || is_idle_claim)
            && let Ok((file, _)) = file_of(&entry)
        {
            let approval = repo.approval(&review.reviewer, &review.rationale)?;
            repo.edit_scar(file, |scar| scar.review = approval)?;
            last = Some(transition(&entry, entry.lifecycle, file));
        } else if has(Concern::Drafted)
            || (item.is_none()
                && entry.grade == Grade::Claim
                && entry.in_force()
                && entry.in_file().is_none())
        {
            let entry = current()?;
            last = Some(repo.attest(&entry, &entry.block, review)?);
        }
        if has(Concern::Contested) {
            last = Some(repo.uphold(&*current()?, review)?);
        }
        if let Some(other) = item.as_ref().and_then(|item| item.duplicate_of.as_ref()) {
            files::write(
                &repo.git.state(DISTINCT),
                format!("{}{} {other}\n", repo.distinct_pairs()?, entry.id),
            )?;
            last.get_or_insert(transition(&entry, entry.lifecycle, "this clone's list of distinct records"));
        }
        last.ok_or_else(|| {
            Error::invalid(format!("{name} does not wait for approval"), "`git scars review` shows what does")
        })
    }
}
