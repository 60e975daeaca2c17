//! The few records that best fit some files, an error, a command or a task, with the reasons.

use chrono::{DateTime, SubsecRound, Utc};
use serde::Serialize;

use super::drift::{Freshness, Inspector};
use super::focus::Focus;
use super::score::{self, Scored};
use crate::Result;
use crate::protocol::code::failure::Failure;
use crate::protocol::record::{Grade, Key, Record};
use crate::protocol::trust::{screen, secrets};
use crate::repository::Repo;
use crate::repository::settings::Settings;
use crate::repository::sources::Sources;

/// The threshold for planning and triage, where a weak lead is worth more than silence.
pub const SENSITIVE: u32 = 2;

/// GitScars's `reposcars.recall.v1`, with more fields.
#[derive(Serialize)]
pub struct Recollection {
    pub schema_version: &'static str,
    pub timestamp: DateTime<Utc>,
    #[serde(flatten)]
    pub sources: Sources,
    pub query: Asked,
    /// What was read from the error text.
    pub failure: Failure,
    pub count: usize,
    pub results: Vec<Recalled>,
}

#[derive(Serialize)]
pub struct Asked {
    pub files: Vec<String>,
    pub symbols: Vec<String>,
    pub threshold: u32,
    pub top_k: usize,
}

#[derive(Serialize)]
pub struct Recalled {
    pub id: String,
    pub title: String,
    pub lesson: String,
    pub score: u32,
    pub confidence: f64,
    pub freshness: Freshness,
    pub matches: Vec<String>,
    pub explanation: String,
    pub anchors: serde_json::Map<String, serde_json::Value>,
    #[serde(flatten)]
    pub record: Record,
}

fn describe(found: &Scored, inspector: &Inspector) -> Recalled {
    let record = found.entry.publish();
    let reasons = found.signals.iter().filter(|_| record.grade != Grade::Blocked);
    let matches: Vec<_> = reasons.map(|(signal, points)| format!("{signal}(+{points})")).collect();
    let values = |key: Key| record.values(key.as_str()).collect::<Vec<_>>();
    let dependencies =
        values(Key::Dependency).into_iter().map(crate::protocol::format::scar::Dependency::parse);
    let anchors = serde_json::json!({
        "files": record.paths,
        "symbols": values(Key::Symbol),
        "commands": values(Key::Command),
        "error_signatures": values(Key::Error),
        "dependencies": dependencies.collect::<Vec<_>>(),
    });
    let anchors = anchors.as_object().into_iter().flatten().filter(|(_, list)| list.get(0).is_some());
    Recalled {
        id: record.name().to_owned(),
        title: record.get(Key::Title).or(record.subject.as_deref()).unwrap_or_default().to_owned(),
        lesson: [Key::Warn, Key::RuledOut, Key::Limit]
            .into_iter()
            .find_map(|key| record.get(key))
            .unwrap_or_default()
            .to_owned(),
        score: found.score(),
        confidence: (f64::from(found.score()) * 100.0 / f64::from(score::HIGHEST)).round() / 100.0,
        freshness: inspector.freshness(&found.entry).unwrap_or(Freshness::Current),
        explanation: matches.join(", "),
        matches,
        anchors: anchors.map(|(key, list)| (key.clone(), list.clone())).collect(),
        record,
    }
}

impl Repo {
    /// The records that may explain the failure in `focus.error`.
    pub(crate) fn triage(&self, focus: &Focus) -> Result<Recollection> {
        self.recall(focus, SENSITIVE, 5)
    }

    /// A `threshold` or `top_k` of 0 stands for the configured one.
    pub(crate) fn recall(&self, focus: &Focus, threshold: u32, top_k: usize) -> Result<Recollection> {
        let (settings, target) = (Settings::read(&self.present()), focus.resolve(self)?.specific());
        let threshold = if threshold == 0 { settings.abstain_threshold } else { threshold };
        let top_k = if top_k == 0 { settings.top_k } else { top_k };
        let signatures = target.failure.signatures.iter().map(|text| secrets::redact(screen::withhold(text)));
        let failure = Failure { signatures: signatures.collect(), ..target.failure.clone() };
        self.read(|memory| {
            let inspector = Inspector { memory, now: &self.present() };
            let found = score::select(memory, &target, |entry| {
                entry.in_force() && entry.block.advice().next().is_some()
            });
            let results = found.iter().filter(|found| found.score() >= threshold).take(top_k);
            let results: Vec<_> = results.map(|found| describe(found, &inspector)).collect();
            let files = target.places.iter().map(|place| place.as_str().to_owned()).collect();
            Ok(Recollection {
                schema_version: "reposcars.recall.v1",
                timestamp: self.as_of().trunc_subsecs(0),
                query: Asked { files, symbols: target.symbols.clone(), threshold, top_k },
                failure: failure.clone(),
                count: results.len(),
                results,
                sources: target.sources(memory),
            })
        })
    }
}
