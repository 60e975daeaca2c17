//! The adapter between the conformance suite and the protocol's rules. `conformance/README.md`
//! has the contract.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::{Value, json};

use super::drift::baseline::file_digest;
use super::validate::Validation;
use crate::protocol::code::symbols;
use crate::protocol::format::message::{self, Reading};
use crate::protocol::format::scar::ScarFile;
use crate::protocol::format::{notes, trailers};
use crate::protocol::oid::Oid;
use crate::protocol::record::carry::{self, Held, Holder};
use crate::protocol::record::{Ancestry, Block, Declaration, Revert, Site, Store, Trailer, fold};
use crate::protocol::text::decode;
use crate::protocol::trust::{Policy, Writer, screen};
use crate::{Error, Result};

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "kebab-case")]
enum Request {
    Trailers { message: String },
    Message { message: String },
    Note { note: String },
    Validate { message: String },
    Scar { file: String },
    Screen { text: String },
    Fold(World),
    Digest { path: String, source: String, symbol: Option<String> },
    Union { ours: String, theirs: String },
    Carry { carrier: String, old: Vec<Rewritten>, new: Rewritten },
}

#[derive(Deserialize)]
struct World {
    at: DateTime<Utc>,
    #[serde(default)]
    policy: Policy,
    /// Parents first. All are reachable.
    #[serde(default)]
    commits: Vec<Commit>,
    #[serde(default)]
    files: Vec<Text>,
}

#[derive(Deserialize)]
struct Commit {
    id: String,
    #[serde(default)]
    parents: Vec<String>,
    time: DateTime<Utc>,
    #[serde(flatten)]
    message: Text,
    #[serde(default)]
    notes: Vec<Text>,
    /// Whether a revert that counts has undone it.
    #[serde(default)]
    reverted: bool,
}

#[derive(Deserialize)]
struct Text {
    text: String,
    author: Option<String>,
    signer: Option<String>,
}

#[derive(Deserialize)]
struct Rewritten {
    id: String,
    paths: Vec<String>,
    #[serde(default)]
    renames: Vec<(String, String)>,
    #[serde(flatten)]
    message: Text,
    #[serde(default)]
    notes: Vec<Text>,
}

impl Rewritten {
    fn holder(&self, carrier: &str) -> Holder {
        let noted = self.notes.iter().map(|note| (false, note, notes::read(&note.text)));
        let all = [(true, &self.message, message::read(&self.message.text))].into_iter().chain(noted);
        let held = all.flat_map(|(in_message, source, reading)| {
            let own = source.author.as_deref() == Some(carrier);
            reading.records.into_iter().map(move |found| Held {
                block: found.block(),
                in_message,
                recovered: found.recovered,
                own,
            })
        });
        Holder {
            commit: self.id.clone(),
            paths: self.paths.clone(),
            renames: self.renames.clone(),
            held: held.collect(),
        }
    }
}

impl Ancestry for World {
    fn reaches(&self, newer: u32, older: u32) -> bool {
        let (mut ancestors, target) =
            (BTreeSet::from([&self.commits[newer as usize].id]), &self.commits[older as usize].id);
        for commit in self.commits.iter().rev() {
            if ancestors.contains(&commit.id) {
                ancestors.extend(&commit.parents);
            }
        }
        ancestors.contains(target)
    }
}

impl World {
    fn declare(&self, block: Block, store: Store, source: &Text) -> Declaration {
        let writer = source.author.as_deref().map(Writer::parse);
        let trusted = writer
            .as_ref()
            .is_some_and(|w| self.policy.trusts(w, || source.signer.iter().cloned().collect()));
        Declaration { hostile: block.is_hostile(), trusted, writer, ..Declaration::new(block, store) }
    }

    fn declarations(&self) -> Vec<Declaration> {
        let mut all = Vec::new();
        for (number, commit) in self.commits.iter().enumerate() {
            let time = commit.time.timestamp();
            let site = Oid::from_bytes(&commit.id.bytes().chain([0; 32]).take(32).collect::<Vec<_>>())
                .map(|commit| Site { commit, time, number: number as u32 });
            let own = (Store::Commit, &commit.message, message::read(&commit.message.text));
            let noted = commit.notes.iter().map(|note| (Store::Note, note, notes::read(&note.text)));
            for (n, (store, source, reading)) in [own].into_iter().chain(noted).enumerate() {
                all.extend(reading.records.iter().map(|found| {
                    let plain = self.declare(found.block(), store, source);
                    let hostile = plain.hostile || screen::is_hostile(message::subject(&commit.message.text));
                    let revert = if commit.reverted { Revert::Yes } else { Revert::No };
                    Declaration {
                        site,
                        written: time + n as i64,
                        recovered: found.recovered,
                        hostile,
                        revert,
                        ..plain
                    }
                }));
            }
        }
        for (source, scar) in
            self.files.iter().filter_map(|file| Some((file, ScarFile::parse(&file.text).ok()?)))
        {
            let plain = self.declare(scar.block(), Store::File, source);
            all.push(Declaration {
                hostile: scar.is_hostile(),
                file: Some((String::new(), Rc::new(scar))),
                ..plain
            });
        }
        all
    }

    fn fold(&self) -> Value {
        let all = self.declarations();
        let records = all.iter().filter_map(|d| fold::fold(&d.id, all.clone(), self.at.date_naive(), self));
        let describe = |entry: fold::Entry| {
            let record = entry.publish();
            let flags: BTreeSet<_> = record.flags.iter().map(|flag| flag.as_str()).collect();
            let (grade, lifecycle, trailers) = (record.grade, record.lifecycle, lines(&record.trailers));
            (
                entry.id,
                json!({ "grade": grade, "lifecycle": lifecycle, "flags": flags, "trailers": trailers }),
            )
        };
        json!({ "records": records.map(describe).collect::<BTreeMap<_, _>>() })
    }
}

fn lines(trailers: &[Trailer]) -> Vec<String> {
    trailers.iter().map(|t| format!("{}: {}", t.key, t.value)).collect()
}

fn records(reading: &Reading) -> Value {
    let describe = |found: &message::Found| json!({ "id": found.block().id(), "recovered": found.recovered, "trailers": lines(found.block().trailers()) });
    json!({ "records": reading.records.iter().map(describe).collect::<Vec<_>>() })
}

/// Answers one request of the conformance suite.
pub fn answer(request: &str) -> Result<Value> {
    let request = serde_json::from_str(request)
        .map_err(|error| Error::invalid(format!("unusable request: {error}"), "see conformance/README.md"))?;
    Ok(match request {
        Request::Trailers { message } => json!({ "trailers": lines(&trailers::parse(&message)) }),
        Request::Message { message } => records(&message::read(&message)),
        Request::Note { note } => records(&notes::read(&note)),
        Request::Validate { message } => {
            let found = Validation::alone(&message)?.violations;
            json!({ "violations": found.iter().map(|v| format!("{} {}", v.rule, v.key)).collect::<Vec<_>>() })
        }
        Request::Scar { file } => match ScarFile::parse(&decode(file.as_bytes())) {
            Ok(scar) => {
                json!({ "valid": true, "state": scar.state(), "trailers": lines(scar.block().trailers()) })
            }
            Err(_) => json!({ "valid": false }),
        },
        Request::Screen { text } => json!({ "hostile": screen::is_hostile(&text) }),
        Request::Fold(world) => world.fold(),
        Request::Digest { source, symbol: None, .. } => json!({ "digest": file_digest(source.as_bytes()) }),
        Request::Digest { path, source, symbol: Some(name) } => {
            json!({ "digest": symbols::digest(&symbols::extract(&path, &source), &name) })
        }
        Request::Union { ours, theirs } => json!({ "note": notes::union(&ours, &theirs) }),
        Request::Carry { carrier, old, new } => {
            let old: Vec<_> = old.iter().map(|commit| commit.holder(&carrier)).collect();
            let new = new.holder(&carrier);
            let plan =
                carry::Replacement { old: &old, new: &new, is_rewording: super::carry::is_rewording }.plan();
            json!({ "blocks": plan.notes.iter().map(|block| lines(block.trailers())).collect::<Vec<_>>() })
        }
    })
}
