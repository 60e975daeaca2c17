//! Finding records that say the same thing.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use serde::Serialize;

use crate::analysis::words;
use crate::protocol::fold::Entry;
use crate::protocol::record::{Grade, Key};
use crate::repository::sources::Sources;
use crate::scars::Scars;
use crate::{Error, RecordId, Result, Shown};

/// Keeps a product such as 0.28 × 25 from being rounded up past 7.
const ROUNDING_SLACK: f64 = 1e-9;

/// The answer of [`Scars::duplicates`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
#[cfg_attr(test, derive(schemars::JsonSchema))]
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

impl Pair {
    fn new(keep: &Entry, duplicate: &Entry, similarity: f64) -> Self {
        Self {
            keep: RecordId(keep.id.clone()),
            duplicate: RecordId(duplicate.id.clone()),
            similarity: (similarity * 100.0).round() / 100.0,
            title: duplicate.publish().headline().to_owned(),
            command: format!("git scars supersede {} --by {}", duplicate.id, keep.id),
            loses: losses(duplicate, keep),
        }
    }
}

fn losses(duplicate: &Entry, keep: &Entry) -> Vec<String> {
    let mut losses = Vec::new();
    for place in duplicate.scope.iter().map(|place| place.as_str()) {
        if !keep.scope.iter().any(|kept| kept.covers(place)) {
            losses.push(Shown::passed(place).into());
        }
    }
    for key in [Key::Symbol, Key::Error, Key::Command, Key::Dependency, Key::Dont, Key::Do] {
        let is_kept = |value| keep.block.all(key).any(|kept| kept == value);
        if !duplicate.block.all(key).all(is_kept) {
            losses.push(format!("its {}", key.as_str()));
        }
    }
    if let Some(severity) = duplicate.severity()
        && Some(severity) > keep.severity()
    {
        losses.push(format!("severity {severity}"));
    }
    if let Some(last_day) = keep.expiry()
        && duplicate.expiry().is_none_or(|own| own > last_day)
    {
        losses.push(format!("the time after {last_day}"));
    }
    losses
}

/// Orders records so that the one to keep comes first.
fn preference(entry: &Entry) -> impl Ord + use<> {
    let merits = (entry.severity(), entry.in_file().is_some(), entry.time());
    (entry.is_reverted(), entry.grade, Reverse(merits))
}

/// Pairs each record with the most similar of those before it that are no duplicates themselves.
///
/// Two sets of words that are `least` alike must share one of their few rarest words, so only the
/// records that do are compared.
fn pair_up(entries: &[Rc<Entry>], least: f64) -> Vec<Pair> {
    let keywords_of =
        |entry: &Rc<Entry>| words::keywords(&entry.block.advice().collect::<Vec<_>>().join("\n"));
    let keywords: Vec<_> = entries.iter().map(keywords_of).collect();
    let mut frequency: HashMap<&str, usize> = HashMap::new();
    for word in keywords.iter().flatten() {
        *frequency.entry(word).or_default() += 1;
    }

    let mut keepers_by_word: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut pairs = Vec::new();
    for (position, own) in keywords.iter().enumerate() {
        let rarest = rarest_words(own, &frequency, least);
        let keepers: BTreeSet<_> =
            rarest.iter().filter_map(|word| keepers_by_word.get(word)).flatten().copied().collect();
        let similarities = keepers.into_iter().map(|keeper| (keeper, words::jaccard(own, &keywords[keeper])));
        // Of equally similar keepers, `min_by` takes the first, which is the better.
        let closest = similarities.min_by(|(_, a), (_, b)| b.total_cmp(a));
        match closest {
            Some((keeper, similarity)) if similarity >= least => {
                pairs.push(Pair::new(&entries[keeper], &entries[position], similarity))
            }
            _ => {
                for word in rarest {
                    keepers_by_word.entry(word).or_default().push(position);
                }
            }
        }
    }
    pairs
}

/// The rarest words of a set: one more than a set that is `least` alike can lack.
fn rarest_words<'a>(set: &'a BTreeSet<String>, frequency: &HashMap<&str, usize>, least: f64) -> Vec<&'a str> {
    let must_share = (least * set.len() as f64 - ROUNDING_SLACK).ceil() as usize;
    let mut words: Vec<_> = set.iter().map(String::as_str).collect();
    words.sort_by_key(|word| frequency[word]);
    words.truncate(set.len() - must_share + 1);
    words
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
            entries.sort_by_key(|entry| preference(entry));
            Ok(Duplicates { pairs: pair_up(&entries, least), sources: memory.sources() })
        })
    }
}
