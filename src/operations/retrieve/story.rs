//! What has happened to a record, and why it has its grade.

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::Shown;
use crate::analysis::words::shell::command_line;
use crate::protocol::fold::{Declaration, Entry};
use crate::protocol::format::scar::ScarFile;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Flag, Grade, Key, Lifecycle, Provenance, Store};
use crate::protocol::text::named_enum;
use crate::protocol::trust::is_author;
use crate::repository::drift::Inspector;
use crate::repository::proposals::Proposal;

named_enum! {
    /// What someone did to a record.
    pub enum Action {
        /// They wrote it, or added to it.
        Wrote = "wrote",
        /// They copied it to a commit that replaced its own.
        Carried = "carried",
        /// They changed what it says.
        Edited = "edited",
        /// They stood behind it.
        Approved = "approved",
        /// They accepted a change to its code.
        Reaffirmed = "reaffirmed",
        /// An agent asked for a change, which is for a person to make.
        Proposed = "proposed",
        /// They tried to change or end it, without the standing to do so.
        Contested = "contested",
        /// They ended it.
        Retired = "retired",
        /// They replaced it.
        Superseded = "superseded",
        /// They found it wrong.
        Contradicted = "contradicted",
        /// They took its ending back.
        Restored = "restored",
    }
}

/// One step in the life of a record.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Event {
    /// What was done.
    #[serde(rename = "deed")]
    pub action: Action,
    /// By whom. It is empty if that is unknown or withheld.
    pub who: Shown,
    /// When, if that is known.
    pub date: Option<DateTime<Utc>>,
    /// The commit that has it, in its message, its note or a file.
    pub commit: Option<Oid>,
    /// Why. It may be empty.
    pub reason: Shown,
}

/// Why a record has its grade.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Grading {
    /// The reason, in a sentence.
    pub reason: Shown,
    /// What would raise it, if anything can.
    pub remedy: Option<Shown>,
}

fn safe(text: &str) -> Shown {
    Shown::screened(text).on_one_line()
}

fn who(declaration: &Declaration) -> String {
    let writer = declaration.writer.clone().unwrap_or_default();
    match declaration.agent() {
        Some(agent) if writer.is_agent() => format!("the agent {agent}"),
        Some(agent) => format!("the agent {agent}, as {writer}"),
        None => writer.to_string(),
    }
}

fn proposed(proposal: &Proposal) -> Event {
    let outcome =
        proposal.decided_by.as_ref().map_or("it waits for review".into(), |by| format!("{by} has decided"));
    Event {
        action: Action::Proposed,
        who: safe(&format!("the agent {}", proposal.agent)),
        date: proposal.date.parse().ok(),
        commit: None,
        reason: safe(&format!("to {}; {outcome}", proposal.action.describe())),
    }
}

fn event(action: Action, declaration: &Declaration, reason: &str) -> Event {
    let shown = |text: &str| if declaration.hostile { Shown::default() } else { safe(text) };
    Event {
        action,
        who: shown(&who(declaration)),
        date: DateTime::from_timestamp(declaration.written, 0).filter(|_| declaration.written != 0),
        commit: declaration.site.map(|site| site.commit),
        reason: shown(reason),
    }
}

fn of_file(declaration: &Declaration, scar: &ScarFile, inspector: &Inspector, entry: &Entry) -> Vec<Event> {
    let signed = |action, who: &str, date: &str, reason: &str| Event {
        who: safe(who),
        date: date.parse().ok(),
        commit: None,
        ..event(action, declaration, reason)
    };
    let mut told = Vec::new();
    if let Some((site, writer)) =
        declaration.file.as_ref().and_then(|(path, _)| inspector.memory.first_edit(path))
    {
        let first =
            Declaration { site: Some(site), written: site.time, writer: Some(writer), ..declaration.clone() };
        told.push(event(Action::Wrote, &first, ""));
    }
    if declaration.agent().is_some() {
        told.push(event(Action::Edited, declaration, ""));
    }
    if scar.is_approved() {
        let why =
            if scar.review.rationale.is_empty() { &scar.verifier.exception } else { &scar.review.rationale };
        told.push(signed(Action::Approved, &scar.review.reviewer, &scar.review.date, why));
    }
    for fact in inspector.reaffirmations(entry) {
        told.push(signed(Action::Reaffirmed, &fact.reviewer, &fact.date, &fact.rationale));
    }
    let ending = match scar.state() {
        Lifecycle::Retired => Some(Action::Retired),
        Lifecycle::Superseded => Some(Action::Superseded),
        Lifecycle::Contradicted => Some(Action::Contradicted),
        _ => None,
    };
    told.extend(ending.map(|action| event(action, declaration, &scar.lifecycle.rationale)));
    told
}

/// What a declaration of the record itself adds to those before it. A note that mirrors one adds nothing.
fn of_commit(declaration: &Declaration, earlier: &[&Declaration]) -> Option<Event> {
    let block = &declaration.block;
    let is_copy = earlier.iter().any(|d| d.block.includes(block));
    let is_restated = |value: &str| {
        block.advice().next().is_some()
            && earlier.iter().any(|d| d.block.all(Key::Verified).any(|known| known == value))
    };
    let is_news = |value: &&str| !is_copy && !is_restated(value);
    let remark =
        |start: &str| block.all(Key::Verified).filter(is_news).find(|value| value.starts_with(start));
    let remarks = [
        (Action::Approved, "approved by "),
        (Action::Approved, "upheld by "),
        (Action::Reaffirmed, "reaffirmed by "),
        (Action::Restored, "restored by "),
    ];
    if let Some((action, remark)) =
        remarks.into_iter().find_map(|(action, start)| Some((action, remark(start)?)))
    {
        return Some(event(action, declaration, remark));
    }
    let action = if block.has(Key::Withdrawn) && !is_copy {
        Action::Edited
    } else if is_copy && earlier.iter().any(|d| d.site == declaration.site) {
        return None;
    } else if is_copy
        || block.is_inherited()
        || (declaration.store == Store::Note && block.has(Key::CarriedPath))
    {
        Action::Carried
    } else {
        Action::Wrote
    };
    Some(event(
        action,
        declaration,
        block.get(Key::Provenance).filter(|how| *how != "authored").unwrap_or_default(),
    ))
}

/// Everything that was done to a record, oldest first.
pub(crate) fn story(inspector: &Inspector, entry: &Entry) -> Vec<Event> {
    let mut all = inspector.memory.mentions(&entry.id);
    all.sort_by_key(|d| (d.written, d.store));
    let (mut told, mut earlier) = (Vec::new(), Vec::new());
    let is_protected =
        entry.declarations.iter().any(|d| d.is_attested() || d.scar().is_some_and(ScarFile::is_approved));
    for declaration in &all {
        let block = &declaration.block;
        if declaration.id != entry.id {
            let reason =
                block.get(Key::Retired).or(block.get(Key::Rationale)).unwrap_or(&declaration.subject);
            let action = match block.has(Key::Retired) {
                _ if is_protected && !declaration.has_standing() => Action::Contested,
                _ if declaration.agent().is_some() && !entry.is_draft_or_agents() => Action::Contested,
                true => Action::Retired,
                false => Action::Superseded,
            };
            let ends_it = block.all(Key::Supersedes).any(|id| id == entry.id) && !declaration.is_reverted();
            told.extend(ends_it.then(|| event(action, declaration, reason)));
        } else if let Some(scar) = declaration.scar() {
            told.extend(of_file(declaration, scar, inspector, entry));
        } else {
            told.extend(of_commit(declaration, &earlier));
            earlier.push(declaration);
        }
    }
    told.dedup();
    let proposals = inspector.memory.or_gap(inspector.memory.repo.proposals()).unwrap_or_default();
    for step in proposals.iter().filter(|proposal| proposal.record_id == entry.id).map(proposed) {
        let position = told.iter().position(|other| other.date > step.date).unwrap_or(told.len());
        told.insert(position, step);
    }
    if entry.grade == Grade::Blocked {
        told.iter_mut().for_each(|step| (step.who, step.reason) = Default::default());
    }
    told
}

pub(crate) fn grading(inspector: &Inspector, entry: &Entry) -> Grading {
    let (record, latest) = (entry.publish(), entry.latest());
    let (name, policy) = (record.handle(), &inspector.memory.repo.policy);
    let approve = || format!("a trusted person runs `git scars review {name} --approve`");
    let writer = latest.writer.clone().unwrap_or_default();
    let who = safe(&writer.to_string());
    let has = |flag| entry.flags.contains(&flag);
    let (reason, remedy) = match entry.block.provenance() {
        _ if entry.grade == Grade::Blocked => (
            "its text reads like an attempt to steer a model".to_owned(),
            Some("read it with --raw, and write it in other words".to_owned()),
        ),
        _ if entry.grade == Grade::Directive => {
            let attesting =
                entry.declarations.iter().rev().filter(|d| d.is_attested()).find_map(|d| d.writer.as_ref());
            (
                format!(
                    "{} stands behind it, and is trusted",
                    safe(&attesting.unwrap_or(&writer).to_string())
                ),
                None,
            )
        }
        _ if entry.lifecycle == Lifecycle::Draft => ("it is a draft".to_owned(), Some(approve())),
        _ if entry.lifecycle == Lifecycle::Retired => {
            ("it is retired".to_owned(), Some(format!("`git scars retire {name} --undo`")))
        }
        _ if entry.lifecycle != Lifecycle::Active => (format!("it is {}", entry.lifecycle), None),
        _ if has(Flag::Reverted) => ("its commit was reverted".to_owned(), None),
        _ if has(Flag::Invalid) || has(Flag::Unconfirmed) => {
            ("its proof cannot be checked".to_owned(), Some(format!("`git scars verify {name}`")))
        }
        _ if latest.store == Store::Jsonl => (
            "a JSONL scar has no writer".to_owned(),
            Some(format!("`git scars add from-record {name}`, and approve that")),
        ),
        _ if let Some(agent) = latest.agent() => {
            (format!("the agent {} wrote it", safe(agent)), Some(approve()))
        }
        Provenance::Drafted if latest.store == Store::File => {
            ("it was never reviewed".to_owned(), Some(approve()))
        }
        _ if latest.writer.is_none() => (
            "its file has changes that are not committed".to_owned(),
            Some("a trusted person commits it".to_owned()),
        ),
        _ if has(Flag::Recovered) => {
            ("it stands where git does not look for trailers".to_owned(), Some(approve()))
        }
        _ if !entry.block.has(Key::Provenance) => {
            ("it lacks the trailer `Provenance: authored`".to_owned(), Some(approve()))
        }
        Provenance::Authored if !policy.lists_author(&writer) => {
            let otherwise = if latest.store == Store::File {
                "a trusted person commits a change to its file".to_owned()
            } else {
                approve()
            };
            (
                format!("{who} is not trusted here"),
                Some(
                    match Shown::unless_hostile(&writer.email)
                        .filter(|address| is_author(address) && !address.starts_with('-'))
                    {
                        Some(address) => format!(
                            "`{}`, or {otherwise}",
                            command_line(["git", "scars", "trust", "add", &address])
                        ),
                        None => otherwise,
                    },
                ),
            )
        }
        Provenance::Authored if policy.needs_signature(&writer) => {
            (format!("{who} did not sign it with a trusted key"), Some(approve()))
        }
        Provenance::Authored => {
            (format!("{who} only passed it on from someone who is not trusted"), Some(approve()))
        }
        other => (format!("its provenance is `{other}`, and not `authored`"), Some(approve())),
    };
    Grading { reason: Shown::passed(&reason), remedy: remedy.as_deref().map(Shown::passed) }
}
