//! Which records apply here?

use std::collections::BTreeMap;

use regex::{Regex, RegexBuilder};
use serde::Serialize;

use crate::operations::select::filter::RecordFilter;
use crate::operations::select::focus::Focus;
use crate::operations::select::score;
use crate::operations::select::selection::{self, FEW, Selection, Wanted};
use crate::protocol::fold::{Entry, Record};
use crate::protocol::record::{Grade, Kind};
use crate::repository::Repo;
use crate::repository::sources::Sources;
use crate::{Error, Fit, Precedent, Result, Shown};

/// The question for [`Repo::query`]. The default asks for every active record.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Query {
    /// What the records should bear on.
    pub focus: Focus,
    /// Only records that have this kind of advice.
    pub kind: Option<Kind>,
    /// Only records and precedents that match this regular expression, in any letter case.
    pub grep: Option<String>,
    /// Also drafts, records that no longer hold, and precedents whose code has been rewritten or deleted.
    pub all_history: bool,
    /// At most this many records and precedents together. Without it, every record and a few precedents.
    pub limit: Option<usize>,
    /// Only records that pass this. If it names states, `all_history` is implied.
    pub filter: RecordFilter,
}

impl Query {
    /// Asks for the active records that bear on `focus`.
    pub fn about(focus: Focus) -> Self {
        Self { focus, ..Self::default() }
    }
}

/// The answer of [`Repo::query`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct QueryReport {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// How many records there are before the limit.
    pub total: usize,
    /// The records, most important first.
    pub records: Vec<Record>,
    /// The ids of those that wrote the lines in question, or are about their symbols.
    pub behind_lines: Vec<String>,
    /// By id, how well each record fits the task, if it has any of its words.
    pub fits: BTreeMap<String, Fit>,
    /// The fixes and reverts that bear on it, the best first. A query with a `kind` has none.
    pub precedents: Vec<Precedent>,
    /// Whether a higher limit would give more of those.
    pub more_precedents: bool,
    /// The words of the question that no commit or record has.
    pub unknown_words: Vec<Shown>,
}

impl Repo {
    /// The records that apply, most important first.
    pub fn query(&self, query: &Query) -> Result<QueryReport> {
        if let Some((repo, focus)) = query.focus.at_its_end(self)? {
            return repo.query(&Query { focus, ..query.clone() });
        }
        let target = query.focus.resolve(self)?;
        let grep = query.grep.as_deref().map(compile).transpose()?;
        let any_state = !query.filter.states.is_empty();
        let wanted = |entry: &Entry| {
            (query.all_history || ((any_state || entry.in_force()) && !entry.is_tombstone()))
                && (query.filter.is_empty() || query.filter.admits(&entry.publish()))
                && query.kind.is_none_or(|kind| entry.block.has(kind.key()))
                && grep.as_ref().is_none_or(|grep| mentions(entry, grep))
        };
        self.read(|memory| {
            let found = score::select(memory, &target, wanted);
            let shown = || found.iter().take(query.limit.unwrap_or(usize::MAX));
            let behind_lines =
                shown().filter(|found| found.is_behind_lines()).map(|found| found.entry.id.clone());
            let most = query.limit.map_or(FEW, |limit| limit.saturating_sub(found.len()));
            let wanted = Wanted {
                most,
                told: &score::spoken_for(&found),
                all_history: query.all_history,
                filter: Some(&query.filter),
                grep: grep.as_ref(),
                ..Wanted::FEW
            };
            let selection = if query.kind.is_some() {
                Selection::default()
            } else {
                selection::about(memory, &target, &wanted)?
            };
            Ok(QueryReport {
                precedents: selection.precedents,
                more_precedents: selection.has_more,
                unknown_words: selection.unknown_words,
                fits: shown()
                    .filter_map(|found| Some((found.entry.publish().record_id, found.fit(&target)?)))
                    .collect(),
                total: found.len(),
                records: shown().map(|found| found.entry.publish()).collect(),
                behind_lines: behind_lines.collect(),
                sources: target.sources(memory),
            })
        })
    }
}

fn compile(pattern: &str) -> Result<Regex> {
    RegexBuilder::new(pattern).case_insensitive(true).build().map_err(|error| {
        let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
        Error::invalid(format!("`{pattern}` is not a regular expression: {cause}"), "escape signs with `\\`")
    })
}

/// A search must not be a way to read a blocked record, one guess at a time.
fn mentions(entry: &Entry, grep: &Regex) -> bool {
    let mut texts =
        entry.block.trailers().iter().map(|t| t.value.as_str()).chain([entry.latest().subject.as_str()]);
    grep.is_match(&entry.id) || (entry.grade != Grade::Blocked && texts.any(|text| grep.is_match(text)))
}
