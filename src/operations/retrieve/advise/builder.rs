//! Putting one briefing together. It has no side effects, so that a caller may give up waiting for it.

use std::collections::BTreeSet;

use super::conversation::{ConversationState, Event};
use super::{Briefing, Moment, Turn, wording};
use crate::analysis::code::diff::FileChange;
use crate::analysis::words::shell;
use crate::gate::{Finding, GuardingTest};
use crate::operations::gate::case::{self, Subject};
use crate::operations::gate::pass;
use crate::operations::gate::rules::table;
use crate::operations::select::focus::Focus;
use crate::operations::select::score::Signal;
use crate::operations::select::suspects::{self, Effort};
use crate::operations::select::tests;
use crate::protocol::digest::languages::Language;
use crate::protocol::digest::symbols::{self, Symbol};
use crate::protocol::record::{Grade, Key};
use crate::protocol::text;
use crate::repository::Repo;
use crate::repository::git::Side;
use crate::retrieve::Recall;
use crate::{Changes, Inject, Result};

// An agent reads all of this before it goes on, so each part stays short.
const MOST_MATCHES: usize = 4;
const MOST_RECALLED: usize = 3;

pub struct Builder<'a> {
    repo: &'a Repo,
    turn: &'a Turn,
    state: ConversationState,
    briefing: Briefing,
}

impl<'a> Builder<'a> {
    pub fn new(repo: &'a Repo, turn: &'a Turn, state: ConversationState) -> Self {
        Self { repo, turn, state, briefing: Briefing::default() }
    }

    pub fn brief(mut self) -> Result<Briefing> {
        if matches!(self.turn.moment, Moment::Finish) {
            self.sum_up()?;
            return Ok(self.briefing);
        }
        if self.turn.objections
            && self.repo.git.root.is_some()
            && let Some(merge) = self.repo.git.open_merge(Side::Worktree)?
        {
            let subject = Subject { merges: vec![merge], ..Subject::default() };
            self.add_objections(pass::judge(self.repo, &subject, table::GUARD)?.objections(), "match");
        }
        let focus = self.repo.focus_at(&self.turn.moment)?;
        if focus.is_empty() {
            return Ok(self.briefing);
        }
        let objections = self.objections_to(&focus)?;
        if self.may_refuse() && self.refuse(&focus, &objections)? {
            return Ok(self.briefing);
        }
        if self.turn.objections {
            self.add_objections(objections, "match");
        }
        if self.turn.records {
            self.add_records(focus.clone())?;
            self.add_suspects(&focus)?;
            if self.turn.moment.command_line().is_some_and(shell::commits) {
                self.invite(true)?;
            }
        }
        Ok(self.briefing)
    }

    fn note(&mut self, event: Event) {
        self.state.apply(event.clone());
        self.briefing.events.push(event);
    }

    /// Marks something as told to the agent. Returns whether that is the first time.
    fn tell_once(&mut self, key: String) -> bool {
        let is_first = !self.state.was_told(&key);
        if is_first {
            self.note(Event::Told(key));
        }
        is_first
    }

    fn may_refuse(&self) -> bool {
        self.turn.conversation.is_some() && matches!(self.turn.moment, Moment::Edit { done: false, .. })
    }

    fn objections_to(&self, focus: &Focus) -> Result<Vec<Finding>> {
        let subject = match self.turn.moment {
            _ if !self.turn.objections && !self.may_refuse() => return Ok(Vec::new()),
            Moment::Prompt(_) => Subject::proposal(&focus.task),
            Moment::Edit { .. } => Subject::edits(focus.edits.clone()),
            _ if self.turn.saw_edits => return Ok(self.judge_work(false)?.0),
            _ => return Ok(Vec::new()),
        };
        Ok(pass::judge(self.repo, &subject, table::GUARD)?.objections())
    }

    /// What stands against all that the agent has changed, committed or not, and the tests that guard that.
    fn judge_work(&self, with_tests: bool) -> Result<(Vec<Finding>, Vec<GuardingTest>)> {
        let changed: BTreeSet<_> = self.state.changed().collect();
        let Some(base) = self.state.base.filter(|_| !changed.is_empty()) else {
            return Ok(Default::default());
        };
        case::open(self.repo, &Subject::change(Changes::Since(base.to_string())), |case| {
            let mut objections = pass::run(case, table::GUARD)?.objections();
            objections.retain(|found| found.file.as_ref().is_some_and(|path| changed.contains(path)));
            let own =
                if with_tests { case.tests_guarding(|it| self.state.own_hunks(it))? } else { Vec::new() };
            Ok((objections, tests::worth_waiting_for(own)))
        })
    }

    /// After a failure whose trace leads into the project: the commits that wrote those functions.
    fn add_suspects(&mut self, focus: &Focus) -> Result<()> {
        if !matches!(self.turn.moment, Moment::Failure { .. }) {
            return Ok(());
        }
        let target = focus.resolve(self.repo)?;
        if target.frames.all.iter().all(|frame| frame.trace.is_none()) {
            return Ok(());
        }
        let mut suspects = self.repo.read(|memory| suspects::find(memory, &target, Effort::IN_A_HOOK))?;
        suspects.retain(|suspect| {
            suspect.commit.line.is_some()
                && !suspect.commit.is_far_fetched()
                && self.tell_once(suspect.commit.commit.to_string())
        });
        self.briefing.delivery.precedents += suspects.len();
        self.briefing.text += &wording::suspects(&suspects, self.turn.format);
        Ok(())
    }

    /// Stops an edit that a directive objects to, or that is under a serious one, unless the model
    /// has been stopped for that and tries again. Returns whether it did.
    fn refuse(&mut self, focus: &Focus, objections: &[Finding]) -> Result<bool> {
        let sides = focus.edits.iter().flat_map(|edit| [edit.path.as_str(), &edit.old, &edit.new]);
        let edit = text::hash(sides.collect::<Vec<_>>().join("\0"));
        let ground =
            |found: &Finding| format!("{} {} {:?}", found.record_id(), found.rule.kind(), found.file);
        let mut matches = objections.to_vec();
        matches.retain(|found| found.grade() == Some(Grade::Directive));
        let was_objected_to = !matches.is_empty();
        matches.retain(|found| !self.state.is_second_try(&ground(found), edit));

        let serious = pass::judge(self.repo, &Subject::on(focus.clone()), table::ENFORCE)?.gates;
        let directives = serious.into_iter().filter(|blocking| blocking.grade() == Some(Grade::Directive));
        let directives = directives.filter(|blocking| reaches_its_symbols(blocking, &focus.edits));
        let mut serious: Vec<_> = directives.map(|blocking| blocking.record_id().to_owned()).collect();
        serious.retain(|id| !self.has_let_pass(id, edit));

        if matches.is_empty() && serious.is_empty() {
            self.briefing.delivery.overridden = was_objected_to.into();
            return Ok(false);
        }
        for ground in matches.iter().map(ground).chain(serious.iter().cloned()) {
            self.note(Event::Refused { ground, edit });
        }
        // A refusal gives its reason even if the model has had it before.
        for key in matches.iter().map(|found| match_key(found, "match")).chain(serious.iter().cloned()) {
            self.tell_once(key);
        }
        let left_out = matches.split_off(matches.len().min(MOST_MATCHES)).len();
        self.briefing.delivery.objections = matches.len();
        self.briefing.text += &wording::objections(&matches, left_out, self.turn.format);
        if !serious.is_empty() {
            self.inject(focus.clone(), serious)?;
        }
        self.briefing.text += wording::STOPPED_ONCE;
        self.briefing.deny = true;
        self.briefing.delivery.stopped = 1;
        Ok(true)
    }

    /// Once a serious scar has let one edit pass, it stops no other.
    fn has_let_pass(&mut self, id: &str, edit: u64) -> bool {
        let key = format!("passed {id}");
        if self.state.is_second_try(id, edit) {
            self.tell_once(key.clone());
        }
        self.state.was_told(&key)
    }

    /// Each objection is made once on each kind of `occasion`.
    fn add_objections(&mut self, objections: Vec<Finding>, occasion: &str) {
        let all = objections.len();
        let (of_records, of_precedents): (Vec<_>, Vec<_>) =
            objections.into_iter().partition(|it| it.record.is_some());
        let mut news: Vec<_> = [of_records, of_precedents]
            .into_iter()
            .flat_map(|list| list.into_iter().take(MOST_MATCHES))
            .collect();
        let left_out = all - news.len();
        news.retain(|found| self.tell_once(match_key(found, occasion)));
        // These precedents are not to be repeated as the history of the edited lines.
        for precedent in news.iter().flat_map(|found| &found.precedent) {
            self.tell_once(precedent.commit.to_string());
        }
        self.briefing.delivery.objections += news.len();
        self.briefing.text += &wording::objections(&news, left_out, self.turn.format);
    }

    /// What fits the budget is chosen before what was said already is left out, so that a busy file
    /// does not drip its whole history.
    fn add_records(&mut self, mut focus: Focus) -> Result<()> {
        let (mut best, mut gaps) = self.best_records(&focus)?;
        if let Moment::Output { output, .. } = &self.turn.moment {
            let explaining = self.records_naming_error(output)?;
            if !explaining.is_empty() {
                focus.error.clone_from(output);
            }
            best.extend(explaining);
        }
        best.retain(|id| self.tell_once(id.clone()));
        gaps.retain(|gap| self.tell_once(format!("gap {:x}", text::hash(gap))));
        if best.is_empty() && gaps.is_empty() { Ok(()) } else { self.inject(focus, best) }
    }

    fn inject(&mut self, focus: Focus, ids: Vec<String>) -> Result<()> {
        let request = Inject { only: Some(ids), format: self.turn.format, ..Inject::about(focus) };
        let injection = self.repo.inject(&request)?;
        self.briefing.delivery.records += injection.included.len();
        self.briefing.delivery.precedents += injection.precedents.len();
        self.briefing.text += &injection.text;
        Ok(())
    }

    /// Their ids, and what could not be seen.
    fn best_records(&self, focus: &Focus) -> Result<(Vec<String>, Vec<String>)> {
        if matches!(self.turn.moment, Moment::Prompt(_) | Moment::Failure { .. }) {
            let recall = Recall { top_k: Some(MOST_RECALLED), is_unasked: true, ..Recall::sensitive(focus) };
            let found = self.repo.search().recall(&recall)?;
            let commits = found.precedents.iter().map(|precedent| precedent.commit.to_string());
            return Ok((
                found.results.into_iter().map(|result| result.record.record_id).chain(commits).collect(),
                Vec::new(),
            ));
        }
        let whole = self.repo.inject(&Inject::about(focus.clone()))?;
        let commits = whole.precedents.iter().map(|precedent| precedent.commit.to_string()).collect();
        Ok(([whole.included, whole.withheld, commits].concat(), whole.sources.gaps()))
    }

    /// An output that may be no failure brings only the records whose very error is in it.
    fn records_naming_error(&self, output: &str) -> Result<Vec<String>> {
        let focus = Focus { error: output.to_owned(), ..Focus::default() };
        let recall = Recall { top_k: Some(MOST_RECALLED), is_unasked: true, ..Recall::sensitive(&focus) };
        let found = self.repo.search().recall(&recall)?.results;
        let naming = found
            .into_iter()
            .filter(|it| it.matches.iter().any(|why| why.starts_with(Signal::Error.as_str())));
        Ok(naming.take(MOST_RECALLED).map(|it| it.record.record_id).collect())
    }

    /// Before the agent finishes: what still stands against its work, or else the request for a record.
    fn sum_up(&mut self) -> Result<()> {
        let (objections, tests) = self.judge_work(true)?;
        self.add_objections(objections, "standing");
        if !self.briefing.text.is_empty() {
            self.briefing.text += wording::STILL_STANDING;
        }
        if !tests.is_empty() && self.tell_once("tests".to_owned()) {
            self.briefing.text += &wording::tests(&tests);
        }
        let is_all_committed = self.state.head != self.state.base && self.repo.uncommitted()?.is_empty();
        self.invite(is_all_committed)?;
        self.briefing.deny = !self.briefing.text.is_empty();
        Ok(())
    }

    fn invite(&mut self, is_committed: bool) -> Result<()> {
        let invitation = wording::invitation(&self.state, is_committed).filter(|_| !self.state.is_settled);
        let Some(invitation) = invitation else { return Ok(()) };
        self.note(Event::Settled);
        if self.repo.pending()?.is_empty() {
            self.briefing.text += &invitation;
            self.briefing.delivery.asked = 1;
        }
        Ok(())
    }
}

/// Whether some edit is inside a symbol that the scar names. Any edit is, where it names none or the file is not parsed.
fn reaches_its_symbols(blocking: &Finding, edits: &[FileChange]) -> bool {
    let names: Vec<_> =
        blocking.record.iter().flat_map(|record| record.values(Key::Symbol.as_str())).collect();
    let reaches = |edit: &FileChange| {
        let (declared, hunks) = (symbols::extract(&edit.old_path, &edit.old), edit.hunks());
        let is_inside = |symbol: &Symbol| {
            hunks
                .iter()
                .any(|hunk| hunk.old.start < *symbol.lines.end() && hunk.old.end >= *symbol.lines.start())
        };
        Language::parsed(&edit.path).is_none()
            || names.iter().flat_map(|name| symbols::named(&declared, name)).any(is_inside)
    };
    names.is_empty() || edits.iter().any(reaches)
}

fn match_key(found: &Finding, occasion: &str) -> String {
    match &found.precedent {
        Some(precedent) => format!("{occasion} {} {}", found.rule, precedent.commit),
        None => {
            format!(
                "{occasion} {} {:?} {:x}",
                found.record_id(),
                found.file,
                text::hash(found.evidence.as_str())
            )
        }
    }
}
