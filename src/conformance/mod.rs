//! The adapter between the conformance suite and the protocol's rules. `conformance/README.md`
//! has the contract.

mod world;

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

use self::world::{Text, World};
use crate::analysis::words::is_rewording;
use crate::operations::scars::{Ending, Promotion};
use crate::operations::write::bundle;
use crate::protocol::digest::{file_digest, symbols};
use crate::protocol::format::message::{self, Reading};
use crate::protocol::format::scar::ScarFile;
use crate::protocol::format::{notes, trailers};
use crate::protocol::record::Trailer;
use crate::protocol::record::carry::{self, Held, Holder};
use crate::protocol::text::decode;
use crate::protocol::trust::screen;
use crate::{Error, ErrorKind, Query, Record, Repo, Result};

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "kebab-case")]
enum Request {
    Trailers {
        message: String,
    },
    Message {
        message: String,
    },
    Note {
        note: String,
    },
    Validate {
        message: String,
        #[serde(flatten)]
        world: World,
    },
    Scar {
        file: String,
    },
    Screen {
        text: String,
    },
    Fold {
        #[serde(flatten)]
        world: World,
        /// Whether to fold in a real repository. The answer must be the same.
        #[serde(default)]
        git: bool,
    },
    Scope(World),
    Freshness(World),
    Transition {
        state: String,
        action: Action,
    },
    Bundle {
        bundle: String,
    },
    Digest {
        path: String,
        source: String,
        symbol: Option<String>,
    },
    Symbols {
        path: String,
        source: String,
    },
    Union {
        ours: String,
        theirs: String,
    },
    Carry {
        carrier: String,
        old: Vec<Rewritten>,
        new: Rewritten,
        /// Whether the new message was made by editing the old ones.
        #[serde(default)]
        edited: bool,
    },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Action {
    Promote,
    Reaffirm,
    Contradict,
    Supersede,
    Retire,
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
            let own = source.author == carrier;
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
            amends_message: message::amends_message(&self.message.text),
        }
    }
}

fn lines(trailers: &[Trailer]) -> Vec<String> {
    trailers.iter().map(|t| format!("{}: {}", t.key, t.value)).collect()
}

fn records(reading: &Reading) -> Value {
    let describe = |found: &message::Found| {
        let block = found.block();
        json!({ "id": block.id(), "recovered": found.recovered, "trailers": lines(block.trailers()) })
    };
    json!({ "records": reading.records.iter().map(describe).collect::<Vec<_>>(), "left_out": reading.left_out.len() })
}

fn scar(scar: &ScarFile) -> Value {
    json!({ "valid": true, "id": scar.id, "state": scar.state(), "trailers": lines(scar.block().trailers()) })
}

fn every_record(repo: &Repo) -> Result<Vec<Record>> {
    Ok(repo.query(&Query { all_history: true, ..Query::default() })?.records)
}

fn by_id(records: &[Record]) -> Value {
    let describe = |record: &Record| {
        let flags: BTreeSet<_> = record.flags.iter().map(|flag| flag.as_str()).collect();
        let fields = json!({
            "grade": record.grade, "lifecycle": record.lifecycle, "flags": flags,
            "trailers": lines(&record.trailers), "paths": record.paths,
        });
        (record.record_id.clone(), fields)
    };
    json!({ "records": records.iter().map(describe).collect::<BTreeMap<_, _>>() })
}

fn freshness(repo: &Repo) -> Result<Value> {
    let listed = repo.search().list()?.records.into_iter();
    let states = listed.map(|listed| (listed.record.record_id, json!({ "freshness": listed.freshness })));
    Ok(json!({ "records": states.collect::<BTreeMap<_, _>>() }))
}

fn validate(message: &str, world: &World) -> Result<Value> {
    let found = if world.has_commits() {
        world.in_git(|repo| repo.gates().validate_message(message))?.violations
    } else {
        crate::protocol::validate(message)?
    };
    let names: Vec<_> =
        found.iter().map(|violation| format!("{} {}", violation.rule, violation.key)).collect();
    Ok(json!({ "violations": names }))
}

/// The state that an action leaves a scar file in, or null if it is refused. The scar is approved unless
/// it is a draft, and there is an active one to succeed it.
fn transition(state: &str, action: Action) -> Result<Value> {
    let file = |id: &str, state: &str| {
        let review = if state == "draft" { "unreviewed" } else { "approved" };
        let text = format!(
            "---\nid: {id}\nlesson: l\nreview:\n  status: {review}\nlifecycle:\n  state: {state}\n---\n"
        );
        Text::uncommitted(text)
    };
    let outcome =
        World::of_files(vec![file("one", state), file("other", "active")]).in_git(|repo| match action {
            Action::Promote => {
                repo.scars().promote("one", &Promotion { exception: "none".into(), ..Promotion::by("r") })
            }
            Action::Reaffirm => repo.scars().reaffirm("one", "r", ""),
            Action::Contradict => repo.scars().end("one", Ending::Contradict { by: None }, "wrong"),
            Action::Supersede => repo.scars().end("one", Ending::Supersede { by: "other" }, ""),
            Action::Retire => repo.scars().end("one", Ending::Retire, ""),
        });
    match outcome {
        Err(error) if error.kind() == ErrorKind::Invalid => Ok(json!({ "state": null })),
        outcome => Ok(json!({ "state": outcome?.to })),
    }
}

fn carried(carrier: &str, old: &[Rewritten], new: &Rewritten, is_edited: bool) -> Value {
    let old: Vec<_> = old.iter().map(|commit| commit.holder(carrier)).collect();
    let plan = carry::Replacement { old: &old, new: &new.holder(carrier), is_edited, is_rewording }.plan();
    json!({ "blocks": plan.notes.iter().map(|block| lines(block.trailers())).collect::<Vec<_>>() })
}

/// Answers one request of the conformance suite.
pub fn answer(request: &str) -> Result<Value> {
    let request = serde_json::from_str(request)
        .map_err(|error| Error::invalid(format!("unusable request: {error}"), "see conformance/README.md"))?;
    let invalid = || json!({ "valid": false });
    Ok(match request {
        Request::Trailers { message } => json!({ "trailers": lines(&trailers::parse(&message)) }),
        Request::Message { message } => records(&message::read(&message)),
        Request::Note { note } => records(&notes::read(&note)),
        Request::Validate { message, world } => validate(&message, &world)?,
        Request::Scar { file } => {
            ScarFile::parse(&decode(file.as_bytes())).as_ref().map_or_else(|_| invalid(), scar)
        }
        Request::Screen { text } => json!({ "hostile": screen::is_hostile(&text) }),
        Request::Fold { world, git: false } => by_id(&world.timeline()?.fold(&world.policy, world.at)),
        Request::Fold { world, git: true } | Request::Scope(world) => by_id(&world.in_git(every_record)?),
        Request::Freshness(world) => world.in_git(freshness)?,
        Request::Transition { state, action } => transition(&state, action)?,
        Request::Bundle { bundle } => match bundle::drafts(&bundle, "") {
            Ok((drafts, _)) => json!({ "valid": true, "scars": drafts.iter().map(scar).collect::<Vec<_>>() }),
            Err(_) => invalid(),
        },
        Request::Digest { source, symbol: None, .. } => json!({ "digest": file_digest(source.as_bytes()) }),
        Request::Digest { path, source, symbol: Some(name) } => {
            json!({ "digest": symbols::digest(&symbols::extract(&path, &source), &name) })
        }
        Request::Symbols { path, source } => {
            json!({ "names": Vec::from_iter(symbols::extract(&path, &source).into_iter().map(|symbol| symbol.name)) })
        }
        Request::Union { ours, theirs } => json!({ "note": notes::union(&ours, &theirs) }),
        Request::Carry { carrier, old, new, edited } => carried(&carrier, &old, &new, edited),
    })
}
