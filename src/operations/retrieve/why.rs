//! Which records stand behind some code, and what led to them.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Search;
use super::commit::{Origin, origins};
use crate::operations::select::focus::Focus;
use crate::operations::select::focus::Target;
use crate::operations::select::precedent::{self, Selection, Wanted};
use crate::operations::select::score::{self, Signal};
use crate::protocol::digest::languages::Language;
use crate::protocol::digest::symbols;
use crate::protocol::fold::{Entry, Record};
use crate::protocol::record::{Key, Lifecycle};
use crate::repository::memory::Memory;
use crate::repository::sources::Sources;
use crate::{Error, Precedent, Result};

const LONGEST_CHAIN: usize = 30;

/// The answer of [`Search::why`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Explanation {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The records that wrote the code.
    pub records: Vec<Behind>,
    /// The fixes and reverts that wrote it.
    pub precedents: Vec<Precedent>,
    /// Whether a query with a higher limit would give more of those.
    pub more_precedents: bool,
    /// Where neither a record nor a precedent did: the commits that wrote it, through moves and reformatting.
    pub origins: Vec<Origin>,
    /// How many other active records apply to the file.
    pub others: usize,
}

/// A record that wrote the code in question.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Behind {
    /// The record.
    #[serde(flatten)]
    pub record: Record,
    /// The records that led to it, or came of it.
    pub chain: Vec<ChainLink>,
}

/// The record `from` follows, supersedes or is superseded by this one.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ChainLink {
    /// The id of the record that the link starts from.
    pub from: String,
    /// `follows`, `supersedes` or `superseded by`.
    pub relation: &'static str,
    /// The record that it leads to.
    #[serde(flatten)]
    pub record: Record,
}

fn chain(memory: &Memory, start: &Entry) -> Vec<ChainLink> {
    let (mut links, mut seen) = (Vec::<ChainLink>::new(), BTreeSet::from([start.id.clone()]));
    let mut open = std::collections::VecDeque::from([start.publish()]);
    while let Some(from) = open.pop_front().filter(|_| links.len() < LONGEST_CHAIN) {
        let earlier = [(Key::Follows, "follows"), (Key::Supersedes, "supersedes")];
        let earlier = earlier
            .into_iter()
            .flat_map(|(key, relation)| from.values(key.as_str()).map(move |id| (relation, id)));
        for (relation, id) in
            earlier.chain(from.superseded_by.iter().map(|id| ("superseded by", id.as_str())))
        {
            if let Some(entry) = seen.insert(id.to_owned()).then(|| memory.entry(id)).flatten() {
                open.push_back(entry.publish());
                links.push(ChainLink { from: from.record_id.clone(), relation, record: entry.publish() });
            }
        }
    }
    links
}

impl Search<'_> {
    /// What a user means by some words: a file or its lines if they name one, and else a question.
    pub fn understand(&self, words: &[String]) -> Focus {
        let is_place = |word: &str| {
            let exists =
                |file: &str| self.repo.locate(file.as_ref()).is_ok_and(|file| self.repo.has_file(&file));
            let looks_like_one = !word.contains(' ') && word.contains(['/', '.', ':']);
            looks_like_one || exists(word) || word.rsplit_once(':').is_some_and(|(file, _)| exists(file))
        };
        match words {
            [word] if is_place(word) => Focus::on([word]),
            _ => Focus { task: words.join(" "), ..Focus::default() },
        }
    }

    fn why_in_words(&self, target: &Target) -> Result<Explanation> {
        const MOST: usize = 5;
        self.repo.read(|memory| {
            let mut found = score::select(memory, target, |entry| entry.in_force() && !entry.is_tombstone());
            found.retain(|found| found.relevance.is_strong || found.has(Signal::Symbol));
            found.truncate(MOST);
            let behind = |found: &score::Scored| Behind {
                record: found.entry.publish(),
                chain: chain(memory, &found.entry),
            };
            let wanted = Wanted { most: MOST - found.len().min(2), leaves_to_records: false, ..Wanted::FEW };
            let Selection { mut precedents, has_more, .. } = precedent::about(memory, target, &wanted)?;
            precedents.retain(|precedent| !score::has_record_on(&found, precedent.commit));
            Ok(Explanation {
                records: found.iter().map(behind).collect(),
                precedents,
                more_precedents: has_more,
                origins: Vec::new(),
                others: 0,
                sources: memory.sources(),
            })
        })
    }

    /// What stands behind some code, and what led to it. `focus` is one file, with lines or with a symbol,
    /// or else a question in words.
    pub fn why(&self, focus: &Focus) -> Result<Explanation> {
        let target = focus.resolve(self.repo)?.specific();
        if focus.paths.is_empty() {
            return self.why_in_words(&target);
        }
        let file = target.places.first().map_or("", |place| place.as_str());
        let whole_file = target.lines.is_empty() && target.symbols.is_empty();
        let present = self.repo.present();
        let source = if whole_file { present.text(file)? } else { present.source(file)? };
        let source =
            source.ok_or_else(|| Error::invalid(format!("`{file}` is not a file"), "give PATH:LINE"))?;
        let declared = symbols::extract(file, &source);
        if let Some(name) = target.symbols.iter().find(|name| symbols::named(&declared, name).is_empty()) {
            return Err(match Language::parsed(file).map(|language| language.parse(&source)) {
                Some(Some(_)) => Error::invalid(
                    format!("{file} does not declare `{name}`"),
                    "check the name, or give PATH:LINE",
                ),
                Some(None) => Error::invalid(format!("{file} takes too long to parse"), "give PATH:LINE"),
                None => Error::invalid(
                    format!("symbols are not read in the language of {file}"),
                    "give PATH:LINE",
                ),
            });
        }
        if let Some((_, lines)) =
            target.lines.iter().find(|(_, lines)| *lines.start() > source.lines().count())
        {
            return Err(Error::invalid(
                format!("{file} has no line {}", lines.start()),
                format!("it has {}", source.lines().count()),
            ));
        }
        self.repo.read(|memory| {
            let found = score::select(memory, &target, |entry| {
                entry.lifecycle != Lifecycle::Draft && !entry.is_tombstone()
            });
            let is_behind =
                |found: &&score::Scored| found.is_behind_lines() || (whole_file && found.has(Signal::File));
            let (behind, others): (Vec<_>, Vec<_>) = found.iter().partition(is_behind);
            let records = behind
                .iter()
                .map(|found| Behind { record: found.entry.publish(), chain: chain(memory, &found.entry) });
            let others =
                others.iter().filter(|found| found.has(Signal::File) && found.entry.in_force()).count();
            let Selection { precedents, has_more, .. } = precedent::about(memory, &target, &Wanted::FEW)?;
            let of_symbol =
                || Some(symbols::named(&declared, target.symbols.first()?).first()?.lines.clone());
            let lines = target
                .lines
                .first()
                .map(|(_, lines)| lines.clone())
                .or_else(of_symbol)
                .unwrap_or(1..=usize::MAX);
            let lines = *lines.start()..=source.lines().count().min(*lines.end());
            let is_explained = !behind.is_empty() || !precedents.is_empty();
            Ok(Explanation {
                records: records.collect(),
                precedents,
                more_precedents: has_more,
                origins: if is_explained { Vec::new() } else { origins(memory, file, &lines)? },
                others,
                sources: memory.sources(),
            })
        })
    }
}
