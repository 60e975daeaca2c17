//! Everything that release 1 exported, with the types that it had. This only has to compile.
//! Never change it to suit a later release.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::PathBuf;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use git_scars::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

macro_rules! fields {
    ($type:ty { $($field:ident: $field_type:ty),+ $(,)? }) => {
        $(const _: fn($type) -> $field_type = |value| value.$field;)+
    };
}

macro_rules! variants {
    ($type:ident { $($variant:ident),+ }) => {
        const _: &[$type] = &[$($type::$variant),+];
        const _: fn($type) -> &'static str = $type::as_str;
        implements!(Copy + Debug + Ord + Hash + Display + FromStr<Err = String> + Serialize + DeserializeOwned => $type);
    };
}

macro_rules! implements {
    ($first:ident $(+ $bound:ident $(<$name:ident = $value:ty>)?)* => $($type:ty),+) => {
        const _: () = {
            const fn check<T: Send + Sync + $first $(+ $bound $(<$name = $value>)?)*>() {}
            $(check::<$type>();)+
        };
    };
}

fields!(Sources { history: History, notes: Notes, unreadable: Vec<Unreadable> });
fields!(Unreadable {
    path: String,
    line: Option<u64>,
    column: Option<u64>,
    message: String,
    over_limit: bool,
});
fields!(Trailer { key: String, value: String });
fields!(FileInfo {
    path: String,
    id: String,
    applicability: String,
    review: String,
    reviewer: String,
    verifier: Vec<String>,
    verifier_result: String,
    body: String,
});
fields!(Record {
    record_id: String,
    grade: Grade,
    lifecycle: Lifecycle,
    flags: Vec<Flag>,
    severity: Option<Severity>,
    superseded_by: Vec<String>,
    commits: Vec<String>,
    date: Option<DateTime<Utc>>,
    stores: Vec<Store>,
    paths: Vec<String>,
    subject: Option<String>,
    writer: Option<String>,
    trailers: Vec<Trailer>,
    file: Option<FileInfo>,
});
fields!(Focus {
    paths: Vec<PathBuf>,
    symbols: Vec<String>,
    task: String,
    error: String,
    command: String,
    changes: Option<Changes>,
});
fields!(Query {
    focus: Focus,
    kind: Option<Kind>,
    grep: Option<String>,
    all_history: bool,
    limit: Option<usize>,
});
fields!(QueryReport { sources: Sources, total: usize, records: Vec<Record> });
fields!(Parsed { trailers: Vec<Trailer>, records: Vec<Record>, left_out: Vec<String> });
fields!(Inject { focus: Focus, budget: usize, format: Format });
fields!(Injection {
    sources: Sources,
    text: String,
    tokens: usize,
    included: Vec<String>,
    withheld: Vec<String>,
    omitted: usize,
});
fields!(Choice { option: String, chosen: bool, reason: String });
fields!(Lines<Trace> { entries: Vec<Trace>, unreadable: Vec<Unreadable> });
fields!(Narration { id: String, what: String, who_benefited: String, created_at: String });
fields!(Trace {
    id: String,
    situation: String,
    options: Vec<Choice>,
    outcome: String,
    learned: String,
    tags: Vec<String>,
    created_at: String,
});
fields!(Collision { record: Record, keywords: Vec<String> });
fields!(Reflex { sources: Sources, collisions: Vec<Collision> });
fields!(Guard { proposal: String, paths: Vec<PathBuf>, changes: Option<Changes>, superseded: Vec<String> });
fields!(GuardReport { sources: Sources, matches: Vec<Match> });
fields!(Match {
    record_id: String,
    grade: Grade,
    commits: Vec<String>,
    kind: MatchKind,
    path: Option<String>,
    line: Option<usize>,
    evidence: String,
    removed: bool,
    against: String,
    reason: String,
});

variants!(History { Ready, Shallow, Unavailable });
variants!(Notes { Present, Absent, Unfetched });
variants!(Flag { Review, Recovered, Reverted, Contested, Unconfirmed, Invalid });
variants!(Grade { Directive, Claim, Blocked });
variants!(Kind { Warn, RuledOut, Limit });
variants!(Lifecycle { Active, Draft, Expired, Superseded, Contradicted, Retired });
variants!(Severity { Low, Medium, High, Critical });
variants!(Store { Commit, Note, File, Jsonl });
variants!(Format { Xml, Markdown });
variants!(Axis { Emotion, Action, Life, Ethics });
variants!(MatchKind { Pattern, Reversal, Revival });

implements!(Clone + Debug + Default => Focus, Query, Guard, Choice, Trace);
implements!(Clone + Debug => Inject);
implements!(Clone + Debug + PartialEq => Changes);
implements!(Clone + Debug + Serialize => QueryReport, Parsed, Injection, GuardReport);
implements!(Clone + Debug + Serialize => Lines<Trace>, Collision, Reflex);
implements!(Clone + Debug + Serialize + PartialEq => Sources, FileInfo, Record, Match);
implements!(Clone + Debug + Serialize + DeserializeOwned => Choice, Narration, Trace);
implements!(Clone + Debug + Serialize + DeserializeOwned + Eq + Hash => Trailer);
implements!(Clone + Debug + Serialize + DeserializeOwned + Ord + Display => Unreadable);

/// Opening a repository and asking it.
pub fn repository(time: DateTime<Utc>) -> Result<Journal> {
    let repo: Repo = Repo::open(".")?.trusting("a").at(time).without_index().with_memory_dir("memory");
    let _: QueryReport = repo.query(&Query::about(Focus::on(["a"])))?;
    let _: Injection = repo.inject(&Inject::about(Focus::default()))?;
    let report: GuardReport = repo.guard(&Guard::proposal("a"))?;
    let _: (bool, Vec<String>) = (report.sources.is_complete(), report.sources.gaps());
    let _: Vec<(Axis, String)> = repo.reflex_check("a")?.judge("a");
    let _ = [Changes::Staged, Changes::Since(String::new())];
    repo.journal()
}

/// The JSONL files.
pub fn journal_files() -> Result<Reflex> {
    let journal = Journal::at("memory");
    let _: String = journal.add_scar("a", "b")?;
    let _: String = journal.narrate("a", "b", Some("c"))?;
    let _: String = journal.trace(Trace::default())?;
    let _: Lines<Narration> = journal.narrative()?;
    journal.reflex_check("a")
}

/// What needs no repository.
pub fn strings(time: DateTime<Utc>) {
    let _: Parsed = parse("a");
    let records: Vec<Record> = grade("a", "b", &["c"], time);
    let _: Vec<&str> = records[0].values("Warn").collect();
}

/// Taking an error apart.
pub fn errors(error: Error) -> Box<dyn std::error::Error + Send + Sync> {
    let _: Option<&str> = error.hint();
    match error {
        Error::NoRepository { path, source, .. } => format!("{} {source}", path.display()).into(),
        Error::Git { action, source, .. } => (action + &source.to_string()).into(),
        Error::Io { path, source, .. } => format!("{} {}", path.display(), source.kind()).into(),
        Error::Invalid { message, hint, .. } => (message + &hint).into(),
        other => other.into(),
    }
}
