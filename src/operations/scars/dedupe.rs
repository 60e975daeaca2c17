//! Finding records that say the same thing.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use crate::analysis::words;
use crate::protocol::fold::Entry;
use crate::protocol::record::{Grade, Key};
use crate::protocol::text::neutralise;
use crate::repository::sources::Sources;
use crate::scars::Scars;
use crate::{Error, RecordId, Result};

/// The answer of [`Scars::duplicates`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Duplicates {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The records that say what another says.
    pub pairs: Vec<Pair>,
}

/// Two records that say the same.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pair {
    /// The better one.
    pub keep: RecordId,
    /// The other.
    pub duplicate: RecordId,
    /// The share of their words that they have in common.
    pub similarity: f64,
    /// The duplicate's headline.
    pub title: String,
    /// The command line that supersedes the duplicate.
    pub command: String,
    /// What the duplicate has and the other lacks, and the command would therefore give up.
    pub loses: Vec<String>,
}

fn losses(duplicate: &Entry, keep: &Entry) -> Vec<String> {
    let uncovered =
        duplicate.scope.iter().filter(|place| !keep.scope.iter().any(|own| own.covers(place.as_str())));
    let mut losses: Vec<_> = uncovered.map(|place| neutralise(place.as_str()).into_owned()).collect();
    for key in [Key::Symbol, Key::Error, Key::Command, Key::Dependency, Key::Dont, Key::Do] {
        let lacks = duplicate.block.all(key).any(|value| keep.block.all(key).all(|own| own != value));
        losses.extend(lacks.then(|| format!("its {}", key.as_str())));
    }
    losses.extend(
        duplicate.severity().filter(|own| Some(*own) > keep.severity()).map(|own| format!("severity {own}")),
    );
    let sooner = keep.expiry().filter(|day| duplicate.expiry().is_none_or(|own| own > *day));
    losses.extend(sooner.map(|day| format!("the time after {day}")));
    losses
}

impl Scars<'_> {
    /// Pairs each record with the most similar better one: directives, then the more severe, then scar
    /// files, then the newest.
    pub fn duplicates(&self, least: f64) -> Result<Duplicates> {
        if !(least > 0.0 && least <= 1.0) {
            return Err(Error::invalid(
                format!("{least} is no similarity"),
                "give a number above 0, and at most 1",
            ));
        }
        self.repo.read(|memory| {
            let mut entries = memory.all();
            entries.retain(|entry| entry.in_force() && entry.grade != Grade::Blocked);
            entries.sort_by_key(|entry| {
                (
                    entry.is_reverted(),
                    entry.grade,
                    Reverse((entry.severity(), entry.in_file().is_some(), entry.time())),
                )
            });
            let sets: Vec<_> = entries
                .iter()
                .map(|entry| words::keywords(&entry.block.advice().collect::<Vec<_>>().join("\n")))
                .collect();
            let mut frequency: HashMap<&String, usize> = HashMap::new();
            sets.iter().flatten().for_each(|word| *frequency.entry(word).or_default() += 1);
            // Two sets that are this alike must share one of their few rarest words.
            let (mut keepers, mut pairs) = (HashMap::<&String, Vec<usize>>::new(), Vec::new());
            for (n, set) in sets.iter().enumerate() {
                let mut rarest: Vec<_> = set.iter().collect();
                rarest.sort_by_key(|word| frequency[word]);
                rarest.truncate(set.len() + 1 - (least * set.len() as f64 - 1e-9).ceil().max(0.0) as usize);
                let candidates: BTreeSet<_> =
                    rarest.iter().filter_map(|word| keepers.get(word)).flatten().copied().collect();
                let alike =
                    candidates.into_iter().rev().map(|other| (words::jaccard(set, &sets[other]), other));
                let Some((similarity, other)) =
                    alike.filter(|(similarity, _)| *similarity >= least).max_by(|a, b| a.0.total_cmp(&b.0))
                else {
                    rarest.into_iter().for_each(|word| keepers.entry(word).or_default().push(n));
                    continue;
                };
                let (keep, duplicate) =
                    (RecordId(entries[other].id.clone()), RecordId(entries[n].id.clone()));
                let (command, title) = (
                    format!("git scars supersede {duplicate} --by {keep}"),
                    entries[n].publish().headline().to_owned(),
                );
                pairs.push(Pair {
                    keep,
                    duplicate,
                    similarity: (similarity * 100.0).round() / 100.0,
                    title,
                    command,
                    loses: losses(&entries[n], &entries[other]),
                });
            }
            Ok(Duplicates { pairs, sources: memory.sources() })
        })
    }
}
