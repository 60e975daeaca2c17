//! Which records stand behind some code, and what led to them.

use std::collections::BTreeSet;

use regex::Regex;
use serde::Serialize;

use super::Search;
use super::commit::{Origin, origins};
use crate::analysis::words::terms;
use crate::analysis::words::wording::{self, Wording};
use crate::operations::select::answers::Among;
use crate::operations::select::focus::{Focus, Target};
use crate::operations::select::score::{self, Signal};
use crate::operations::select::selection::{self, FEW, Selection, Wanted};
use crate::protocol::digest::languages::Language;
use crate::protocol::digest::symbols;
use crate::protocol::fold::{Entry, Record};
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::{Key, Lifecycle};
use crate::protocol::text::some_of;
use crate::repository::memory::Memory;
use crate::repository::sources::Sources;
use crate::{Error, Fit, Precedent, Result, Shown};

const LONGEST_CHAIN: usize = 30;
/// Without a limit, a question in words gets so many answers.
const USUAL_ANSWERS: usize = 5;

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
    /// The fixes and reverts that wrote it. For a question in words, the commits of any kind that answer it.
    pub precedents: Vec<Precedent>,
    /// Whether a higher limit would give more of those.
    pub more_precedents: bool,
    /// The words of the question that no commit or record has.
    pub unknown_words: Vec<Shown>,
    /// The other commits that wrote it, through moves and reformatting: for one line, or where no record or precedent did.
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
    /// How well it fits, if it was found by words.
    #[serde(flatten)]
    pub fit: Option<Fit>,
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

fn behind(memory: &Memory, target: &Target, found: &score::Scored) -> Behind {
    Behind { record: found.entry.publish(), fit: found.fit(target), chain: chain(memory, &found.entry) }
}

/// The symbol that a question consists of, as in `pool::Pool::release()`, if it is written as only code is.
fn as_symbol(question: &str) -> Option<String> {
    let name = question.trim().trim_matches('`');
    let is_code = name.contains(['.', ':', '#', '(']) || terms::is_identifier(name);
    let name = name.trim_end_matches("()").replace("::", ".").replace('#', ".");
    let is_name =
        name.split('.').all(|part| terms::words(part).eq([part]) && !part.starts_with(char::is_numeric));
    (is_code && is_name).then_some(name)
}

impl Search<'_> {
    /// What a message must have, if a question is the address of an issue in a project that no remote is.
    fn other_project(&self, question: &str) -> Option<Regex> {
        let (git, project) = (&self.repo.git, wording::project_of_issue(question.trim())?);
        let urls = git.remotes().into_iter().filter_map(|remote| git.fetch_url(&remote));
        let on_hosts: Vec<_> = urls
            .filter(|url| url.contains('@') || (url.contains("://") && !url.starts_with("file:")))
            .collect();
        // A fork has another owner, and mostly the same name.
        let is_it = |url: &String| {
            path::file_name(&git.address(url).to_string()).eq_ignore_ascii_case(path::file_name(project))
        };
        let is_other = !on_hosts.is_empty() && !on_hosts.iter().any(is_it);
        is_other.then(|| Regex::new(&format!("(?i){}", regex::escape(project))).ok())?
    }

    fn why_in_words(
        &self,
        target: &Target,
        limit: Option<usize>,
        grep: Option<&Regex>,
    ) -> Result<Explanation> {
        /// Unless there is a limit, records take no more places than this from the commits.
        const MOST_TAKEN: usize = 2;
        let most = limit.unwrap_or(USUAL_ANSWERS);
        self.repo.read(|memory| {
            let mut found = score::select(memory, target, |entry| entry.in_force() && !entry.is_tombstone());
            found.retain(|found| found.relevance.is_strong || found.has(Signal::Symbol));
            found.truncate(most);
            let taken = if limit.is_some() { found.len() } else { found.len().min(MOST_TAKEN) };
            let wanted = Wanted {
                most: most - taken,
                told: &score::spoken_for(&found),
                among: Among::AllCommits,
                grep,
                ..Wanted::FEW
            };
            let Selection { precedents, has_more, unknown_words, .. } =
                selection::about(memory, target, &wanted)?;
            Ok(Explanation {
                records: found.iter().map(|found| behind(memory, target, found)).collect(),
                precedents,
                more_precedents: has_more,
                unknown_words,
                origins: Vec::new(),
                others: 0,
                sources: memory.sources(),
            })
        })
    }

    /// The one place that declares the symbol which a question consists of.
    fn declaration(&self, question: &str) -> Result<Option<Focus>> {
        let Some(name) = as_symbol(question) else { return Ok(None) };
        let homes = Focus { symbols: vec![name.clone()], ..Focus::default() }.resolve(self.repo)?.homes;
        let mut declaring = Vec::new();
        for file in homes.iter().map(Pattern::as_str) {
            let declared = symbols::extract(file, &self.repo.present().text(file)?.unwrap_or_default());
            // The start of a qualified name may be that of its module.
            let mut tails = std::iter::successors(Some(name.as_str()), |tail| Some(tail.split_once('.')?.1));
            let own = tails.find(|tail| !symbols::named(&declared, tail).is_empty());
            declaring.extend(own.map(|own| (own.len(), file, own)));
        }
        let longest = declaring.iter().map(|(length, ..)| *length).max();
        declaring.retain(|(length, ..)| Some(*length) == longest);
        let [(_, file, own)] = declaring[..] else { return Ok(None) };
        let file = self.repo.git.root.clone().unwrap_or_default().join(file);
        Ok(Some(Focus { symbols: vec![own.to_owned()], ..Focus::on([file]) }))
    }

    /// The commit of another branch that a question consists of. It is read in its own history.
    fn commit_elsewhere(&self, question: &str) -> Result<Option<Oid>> {
        let wording = Wording::new(question);
        let id = Some(wording.text()).filter(|text| terms::may_be_commit(text));
        let Some(commit) = id.and_then(|id| self.repo.git.resolve(id).ok()) else { return Ok(None) };
        let is_elsewhere = |memory: &Memory| memory.tips.head != Some(commit) && !memory.is_reachable(commit);
        self.repo.read(|memory| Ok(is_elsewhere(memory).then_some(commit)))
    }

    /// Why a place is no file.
    fn no_file(&self, name: &str) -> Result<Error> {
        let all = self.repo.present().files(&Pattern::literal(String::new()))?;
        let alike: Vec<_> =
            all.iter().filter(|file| path::file_name(file) == path::file_name(name)).collect();
        let hint = if alike.is_empty() {
            "check its path, or ask in words".to_owned()
        } else {
            format!("give its path, such as {}", some_of(alike.iter()))
        };
        Ok(Error::invalid(format!("`{name}` is not a file"), hint))
    }

    /// What stands behind some code, and what led to it. `focus` is one file, with lines or with a symbol,
    /// or else a question in words.
    pub fn why(&self, focus: &Focus) -> Result<Explanation> {
        self.why_within(focus, None)
    }

    /// Like [`Self::why`], with a limit on the records and commits together in place of the usual few.
    pub fn why_within(&self, focus: &Focus, limit: Option<usize>) -> Result<Explanation> {
        let linked = focus.linked_revision.as_ref().map(|name| self.repo.git.resolve(name)).transpose()?;
        if let Some(commit) = linked.or(self.commit_elsewhere(&focus.task)?) {
            let focus = Focus { linked_revision: None, ..focus.clone() };
            return self.repo.at_commit(commit).search().why_within(&focus, limit);
        }
        if focus.paths.len() > 1 {
            return Err(Error::invalid("`why` takes one file", "`git scars query` takes several"));
        }
        let target = focus.resolve(self.repo)?.specific();
        if !focus.paths.is_empty() {
            return self.why_at_place(&target, limit);
        }
        let in_words = self.why_in_words(&target, limit, self.other_project(&focus.task).as_ref())?;
        let is_answered =
            !in_words.records.is_empty() || in_words.precedents.iter().any(|it| !it.is_far_fetched());
        match if is_answered { None } else { self.declaration(&focus.task)? } {
            Some(place) => self.why_within(&place, limit),
            None => Ok(in_words),
        }
    }

    fn why_at_place(&self, target: &Target, limit: Option<usize>) -> Result<Explanation> {
        let file = target.places.first().map_or("", |place| place.as_str());
        let whole_file = target.lines.is_empty() && target.symbols.is_empty();
        let present = self.repo.present();
        let source = if whole_file { present.text(file)? } else { present.source(file)? };
        let Some(source) = source else {
            // Messages may still tell of a file that is gone.
            if self.repo.read(|memory| Ok(memory.log_of(file, 1).is_empty()))? {
                return Err(self.no_file(file)?);
            }
            return self.why_within(&Focus { task: file.to_owned(), ..Focus::default() }, limit);
        };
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
            let found = score::select(memory, target, |entry| {
                entry.lifecycle != Lifecycle::Draft && !entry.is_tombstone()
            });
            let is_behind =
                |found: &&score::Scored| found.is_behind_lines() || (whole_file && found.has(Signal::File));
            let (mut records, others): (Vec<_>, Vec<_>) = found.iter().partition(is_behind);
            let has_records = !records.is_empty();
            let told = score::spoken_for(records.iter().copied());
            records.truncate(limit.unwrap_or(usize::MAX));
            let others =
                others.iter().filter(|found| found.has(Signal::File) && found.entry.in_force()).count();
            let wanted =
                Wanted { most: limit.map_or(FEW, |limit| limit - records.len()), told: &told, ..Wanted::FEW };
            let Selection { precedents, has_more, .. } = selection::about(memory, target, &wanted)?;
            let of_symbol =
                || Some(symbols::named(&declared, target.symbols.first()?).first()?.lines.clone());
            let lines = target
                .lines
                .first()
                .map(|(_, lines)| lines.clone())
                .or_else(of_symbol)
                .unwrap_or(1..=usize::MAX);
            let lines = *lines.start()..=source.lines().count().min(*lines.end());
            let is_explained = has_records || has_more || !precedents.is_empty();
            // Whoever asks about one line gets no less than from `git blame`.
            let is_one_line = !target.lines.is_empty() && lines.start() == lines.end();
            let mut origins =
                if is_explained && !is_one_line { Vec::new() } else { origins(memory, file, &lines)? };
            let is_told = |commit| precedents.iter().any(|it| it.commit == commit) || told.contains(&commit);
            origins.retain(|origin| !is_told(origin.commit.commit));
            origins.truncate(
                limit.map_or(usize::MAX, |limit| limit.saturating_sub(records.len() + precedents.len())),
            );
            Ok(Explanation {
                records: records.iter().map(|found| behind(memory, target, found)).collect(),
                unknown_words: Vec::new(),
                precedents,
                more_precedents: has_more,
                origins,
                others,
                sources: target.sources(memory),
            })
        })
    }
}
