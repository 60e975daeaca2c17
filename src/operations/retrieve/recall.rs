//! The few records that best fit some files, an error, a command or a task, with the reasons.

use chrono::{DateTime, SubsecRound, Utc};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Search;
use crate::Result;
use crate::operations::select::answers::Among;
use crate::operations::select::failure::Failure;
use crate::operations::select::focus::{Focus, Target};
use crate::operations::select::score::{self, Scored};
use crate::operations::select::selection::{self, Wanted};
use crate::operations::select::suspects::{self, Effort, Suspect};
use crate::protocol::fold::{Entry, Record};
use crate::protocol::format::scar::Dependency;
use crate::protocol::record::{Grade, Key};
use crate::repository::drift::{Freshness, Inspector};
use crate::repository::memory::Viewpoint;
use crate::repository::settings::Settings;
use crate::repository::sources::Sources;
use crate::{Fit, Precedent, Shown};

/// The threshold for planning and triage, where a weak lead is worth more than silence.
const SENSITIVE: u32 = 2;
/// A failure can have several causes, so triage offers more records than recall does.
const MOST_EXPLANATIONS: usize = 5;

/// The question for [`Search::recall`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recall {
    /// What the records should fit.
    pub focus: Focus,
    /// The least score, instead of that in `.gitscars/config.yaml`.
    pub threshold: Option<u32>,
    /// The most records and precedents together, instead of the number there.
    pub top_k: Option<usize>,
    /// Whether nobody has asked, as in a hook.
    pub(super) is_unasked: bool,
}

impl Recall {
    /// Asks about `focus`, with the repository's own threshold and number.
    pub fn about(focus: Focus) -> Self {
        Self { focus, threshold: None, top_k: None, is_unasked: false }
    }

    pub(super) fn sensitive(focus: &Focus) -> Self {
        Self { threshold: Some(SENSITIVE), ..Self::about(focus.clone()) }
    }
}

/// GitScars's `reposcars.recall.v1`, with more fields.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RecallReport {
    /// The name of this format.
    pub schema_version: &'static str,
    /// The moment as of which expiry was judged.
    pub timestamp: DateTime<Utc>,
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// What was asked.
    pub query: Asked,
    /// What was read from the error text.
    pub failure: Failure,
    /// How many results there are.
    pub count: usize,
    /// The records, best first.
    pub results: Vec<Recalled>,
    /// The fixes and reverts that fit, best first, in the places that the records leave.
    pub precedents: Vec<Precedent>,
    /// Whether a higher `top_k` would give more of those.
    pub more_precedents: bool,
    /// The words of the question that no commit or record has.
    pub unknown_words: Vec<Shown>,
    /// From [`Search::triage`]: the commits that may have caused the failure, likeliest first.
    pub suspects: Vec<Suspect>,
}

/// A question, as it was understood.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Asked {
    /// Its places, from the root.
    pub files: Vec<String>,
    /// Its symbols, with those that an error text names.
    pub symbols: Vec<String>,
    /// The least score.
    pub threshold: u32,
    /// The most records.
    pub top_k: usize,
}

/// A record that fits, and why.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Recalled {
    /// Its scar file's id, or else its record id.
    pub id: String,
    /// Its title, or its commit's subject.
    pub title: String,
    /// Its first piece of advice.
    pub lesson: String,
    /// The points that it got.
    pub score: u32,
    /// The score as a share of the highest there is.
    pub confidence: f64,
    /// Whether its anchored code has changed.
    pub freshness: Freshness,
    /// What it got points for, as in `file(+5)`.
    pub matches: Vec<String>,
    /// The same on one line.
    pub explanation: String,
    /// How well it fits the task, if it has any of its words.
    pub fit: Option<Fit>,
    /// Its anchors by kind.
    pub anchors: Map<String, Value>,
    /// The record.
    #[serde(flatten)]
    pub record: Record,
}

fn describe(found: &Scored, target: &Target, inspector: &Inspector) -> Recalled {
    let record = found.entry.publish();
    // Why a blocked record matched would give away some of its text.
    let awards = if record.grade == Grade::Blocked { &[] } else { found.signals.as_slice() };
    let matches: Vec<_> =
        awards.iter().map(|award| format!("{}(+{})", award.signal.as_str(), award.points)).collect();
    let title = record.get(Key::Title).or(record.subject.as_deref());
    let lesson = [Key::Warn, Key::RuledOut, Key::Limit].into_iter().find_map(|key| record.get(key));
    let percent = (f64::from(found.score()) * 100.0 / f64::from(score::HIGHEST)).round();
    Recalled {
        id: record.name().to_owned(),
        title: title.unwrap_or_default().to_owned(),
        lesson: lesson.unwrap_or_default().to_owned(),
        score: found.score(),
        confidence: percent / 100.0,
        freshness: inspector.freshness(&found.entry).unwrap_or(Freshness::Current),
        explanation: matches.join(", "),
        matches,
        fit: found.fit(target),
        anchors: anchors_by_kind(&record),
        record,
    }
}

/// A record's anchors under the keys of a scar file. A kind without any is left out.
fn anchors_by_kind(record: &Record) -> Map<String, Value> {
    let values = |key: Key| record.values(key.as_str()).collect::<Vec<_>>();
    let dependencies: Vec<_> = values(Key::Dependency).into_iter().map(Dependency::parse).collect();
    let kinds = [
        ("files", json!(record.paths)),
        ("symbols", json!(values(Key::Symbol))),
        ("commands", json!(values(Key::Command))),
        ("error_signatures", json!(values(Key::Error))),
        ("dependencies", json!(dependencies)),
    ];
    kinds
        .into_iter()
        .filter(|(_, list)| *list != json!([]))
        .map(|(kind, list)| (kind.to_owned(), list))
        .collect()
}

impl Search<'_> {
    /// The records and past fixes that may explain the failure in `focus.error`, and the commits that may have
    /// caused it. The fixes may be those of any branch or tag.
    pub fn triage(&self, focus: &Focus) -> Result<RecallReport> {
        self.answer(&Recall { top_k: Some(MOST_EXPLANATIONS), ..Recall::sensitive(focus) }, true)
    }

    /// The few records that fit best, each with its score and the reasons for it.
    pub fn recall(&self, recall: &Recall) -> Result<RecallReport> {
        self.answer(recall, false)
    }

    fn answer(&self, recall: &Recall, is_triage: bool) -> Result<RecallReport> {
        if let Some((repo, focus)) = recall.focus.at_its_end(self.repo)? {
            return repo.search().answer(&Recall { focus, ..recall.clone() }, is_triage);
        }
        let Recall { focus, threshold, top_k, is_unasked } = recall;
        let settings = Settings::read(&self.repo.present());
        let target = focus.resolve(self.repo)?.specific();
        // Words alone never reach the usual threshold. Whoever has set a higher one means it.
        let words_may_answer = focus.is_only_a_task()
            && threshold.is_none()
            && settings.abstain_threshold <= Settings::USUAL_THRESHOLD;
        let threshold = threshold.unwrap_or(settings.abstain_threshold);
        let top_k = top_k.unwrap_or(settings.top_k);
        let signatures = target.failure.signatures.iter().map(|text| Shown::screened(text).into());
        let failure = Failure { signatures: signatures.collect(), ..target.failure.clone() };
        let (viewpoint, among) = match is_triage && self.repo.uses_precedents() {
            true => (Viewpoint::Everywhere, Among::PossibleFixes),
            false => (Viewpoint::Present, Among::Precedents),
        };
        self.repo.read_at(viewpoint, |memory| {
            let inspector = Inspector { memory, now: &self.repo.present() };
            let wanted = |entry: &Entry| entry.in_force() && entry.block.advice().next().is_some();
            let mut found = score::select(memory, &target, wanted);
            found.retain(|found| {
                found.score() >= threshold || (words_may_answer && found.relevance.is_strong)
            });
            found.retain(|found| !(*is_unasked && found.is_far_fetched()));
            log::debug!(
                "{} of those reach the threshold of {threshold}, and {top_k} are wanted",
                found.len()
            );
            found.truncate(top_k);
            let results: Vec<_> = found.iter().map(|found| describe(found, &target, &inspector)).collect();
            let wanted = Wanted {
                // However many records there are, a fix that this checkout lacks is to be told.
                most: (top_k - found.len()).max(is_triage.into()),
                is_unasked: *is_unasked,
                told: &score::spoken_for(&found),
                among,
                ..Wanted::FEW
            };
            let selection = selection::about(memory, &target, &wanted)?;
            let files = target.places.iter().map(|place| place.as_str().to_owned()).collect();
            Ok(RecallReport {
                schema_version: "reposcars.recall.v1",
                timestamp: self.repo.as_of().trunc_subsecs(0),
                query: Asked { files, symbols: target.symbols.clone(), threshold, top_k },
                failure: failure.clone(),
                count: results.len(),
                results,
                precedents: selection.precedents,
                more_precedents: selection.has_more,
                unknown_words: selection.unknown_words,
                suspects: if is_triage {
                    suspects::find(memory, &target, Effort::ASKED)?
                } else {
                    Vec::new()
                },
                sources: target.sources(memory),
            })
        })
    }
}
