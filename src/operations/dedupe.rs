//! Finding records that say the same thing.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use crate::protocol::record::Grade;
use crate::protocol::words;
use crate::repository::Repo;
use crate::repository::sources::Sources;
use crate::{Error, Result};

#[derive(Serialize)]
pub struct Duplicates {
    #[serde(flatten)]
    pub sources: Sources,
    pub pairs: Vec<Pair>,
}

#[derive(Serialize)]
pub struct Pair {
    pub keep: String,
    pub duplicate: String,
    pub similarity: f64,
    pub title: String,
    pub command: String,
}

impl Repo {
    /// Pairs each record with the most similar better one: directives, then scar files, then the newest.
    pub(crate) fn dedupe(&self, least: f64) -> Result<Duplicates> {
        if !(least > 0.0 && least <= 1.0) {
            return Err(Error::invalid(
                format!("{least} is no similarity"),
                "give a number above 0, and at most 1",
            ));
        }
        self.read(|memory| {
            let mut entries = memory.all();
            entries.retain(|entry| entry.in_force() && entry.grade != Grade::Blocked);
            entries.sort_by_key(|entry| {
                (entry.is_reverted(), entry.grade, entry.in_file().is_none(), std::cmp::Reverse(entry.time()))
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
                let (keep, duplicate) = (entries[other].id.clone(), entries[n].id.clone());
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
                });
            }
            Ok(Duplicates { pairs, sources: memory.sources() })
        })
    }
}
