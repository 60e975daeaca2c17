//! `git scars record`

use git_scars::protocol::{Key, NewRecord};
use git_scars::text::count;
use git_scars::write::{Destination, Placed};
use git_scars::{Error, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::lists::{split_dependencies, split_list};
use crate::front::cli::patterns::PatternArgs;
use crate::front::cli::replies;
use crate::front::render::records;

/// Declares one repeatable option for each key. The record's own rules then check them.
macro_rules! keys {
    ($($(#[$meta:meta])* $field:ident $key:ident $value:literal,)+) => {
        #[derive(clap::Args)]
        #[command(next_help_heading = "What the record says")]
        struct Keys { $($(#[$meta])* #[arg(long, value_name = $value, allow_hyphen_values = true)] $field: Vec<String>,)+ }

        impl Keys {
            fn record(self) -> NewRecord {
                let mut record = NewRecord::default();
                $(for value in self.$field { record = record.with(Key::$key, &value); })+
                record
            }
        }
    };
}

keys! {
    /// What the next editor should know
    #[arg(alias = "lesson")]
    warn Warn "TEXT",
    /// An outside condition that bound the decision
    limit Limit "TEXT",
    /// How far a mistake here would reach: local, module or system
    blast Blast "REACH",
    /// How hard the change is to take back: easy, costly or permanent
    undo Undo "COST",
    /// How sure you are: firm, tentative or guess
    certainty Certainty "LEVEL",
    /// What was checked
    verified Verified "TEXT",
    /// What was not checked
    unverified Unverified "TEXT",
    /// An id of your choice instead of a random one
    #[arg(alias = "record-id")]
    id RecordId "ID",
    /// The id of a record that this one builds on
    follows Follows "ID",
    /// The id of a record that this one replaces
    supersedes Supersedes "ID",
    /// When it stops holding: YYYY-MM-DD, or a condition in words
    expires Expires "WHEN",
    /// Where to read more: a path, path#anchor or URL
    evidence Evidence "PLACE",
    /// How the text came to be: authored (the default), drafted or reconstructed
    provenance Provenance "ORIGIN",
    /// A title
    title Title "TEXT",
    /// How bad a repeat would be: low, medium, high or critical
    severity Severity "LEVEL",
    /// Code that must not come back
    #[arg(alias = "dont")]
    bad_pattern Dont "CODE",
    /// Code that must stay
    #[arg(alias = "do")]
    good_pattern Do "CODE",
    /// How to mend it
    #[arg(alias = "fix-hint")]
    fix Fix "TEXT",
    /// The files, directories or globs it applies to, instead of those that the commit changes
    #[arg(alias = "file")]
    files File "LIST",
    /// The symbols it applies to
    #[arg(alias = "symbol")]
    symbols Symbol "LIST",
    /// An error message that it explains
    error Error "TEXT",
    /// A command that it applies to
    command Command "TEXT",
    /// The dependencies it applies to, as name or name@version
    #[arg(alias = "dependency")]
    deps Dependency "LIST",
}

#[derive(clap::Args)]
pub struct Args {
    /// Put it into HEAD's message instead of the next commit's
    #[arg(long, conflicts_with = "commit")]
    amend: bool,
    /// Attach it to this commit as a note, which rewrites nothing
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    /// With --commit: write it under this "Name <address>", instead of git's user
    #[arg(long, value_name = "WRITER", requires = "commit")]
    author: Option<String>,
    /// Ask for the record's parts. This is the default on a terminal when none is given
    #[arg(long, short)]
    interactive: bool,
    /// Copy this scar file into a commit record with the same identity
    #[arg(long, value_name = "ID", conflicts_with_all = ["Keys", "ruled_out", "interactive"])]
    from: Option<String>,
    /// Forget the records that wait for the next commit
    #[arg(long, conflicts_with_all = ["Keys", "ruled_out", "from", "drop"])]
    discard: bool,
    /// Take this record out of the local notes, before it is pushed
    #[arg(long, value_name = "ID", conflicts_with_all = ["Keys", "ruled_out", "from"])]
    drop: Option<String>,
    #[command(flatten)]
    keys: Keys,
    #[command(flatten)]
    patterns: PatternArgs,
    /// An alternative that was rejected. Each needs a --because
    #[arg(long, value_name = "ALTERNATIVE", allow_hyphen_values = true)]
    ruled_out: Vec<String>,
    /// A fix of another branch that this one does without, so that `scan --from` leaves it out. The record goes
    /// into a note on HEAD, and needs one --because
    #[arg(long, value_name = "REV", num_args = 1.., requires = "because", conflicts_with_all = ["ruled_out", "from", "drop", "discard"])]
    decline: Vec<String>,
    /// Why it was rejected
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    because: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let repo = args.author.as_ref().map_or(Ok(repo.clone()), |author| repo.as_user(author))?;
    if args.discard {
        let discarded = repo.records().discard_pending()?;
        return context.announce(
            &replies::Discarded { discarded },
            format!("Discarded {}", count(discarded, "record")),
        );
    }
    if let Some(id) = &args.drop {
        let dropped = repo.records().drop(id)?;
        let rest = if dropped.remains {
            "; a commit message or a remote still has it: delete it from the message, or if that is pushed, use `git scars retire`"
        } else {
            ""
        };
        return context.announce(&dropped, format_args!("Dropped {id} from the local notes{rest}"));
    }
    let destination = match &args.commit {
        Some(revision) => Destination::Note(revision),
        None if args.amend => Destination::Amend,
        None if !args.decline.is_empty() => Destination::Note("HEAD"),
        None => Destination::NextCommit,
    };
    if !args.decline.is_empty() && args.because.len() > 1 {
        return Err(Error::invalid(
            "--decline takes one --because",
            "decline a fix with another reason by itself",
        ));
    } else if args.decline.is_empty() && args.ruled_out.is_empty() && !args.because.is_empty() {
        return Err(Error::invalid(
            "--because goes with --ruled-out",
            "put the reason for a warning into its own text",
        ));
    } else if args.decline.is_empty() && args.ruled_out.len() != args.because.len() {
        return Err(Error::invalid(
            "each --ruled-out needs one --because",
            "say why the alternative was rejected",
        ));
    }
    let mut keys = args.keys;
    keys.files = context.split_paths(&keys.files);
    keys.symbols = split_list(&keys.symbols);
    keys.deps = split_dependencies(&keys.deps);
    keys.files.extend(args.patterns.files()?);
    let given_patterns = (!keys.bad_pattern.is_empty(), !keys.good_pattern.is_empty());
    let mut record = keys.record();
    if let Some(syntax) = args.patterns.syntax {
        record = record.with(Key::Syntax, syntax.as_str());
    }
    for (alternative, reason) in args.ruled_out.iter().zip(&args.because) {
        record = record.ruling_out(alternative, reason)?;
    }
    for (fix, reason) in args.decline.iter().zip(args.because.iter().cycle()) {
        record = repo.records().declining(record, fix, reason)?;
    }
    if args.interactive || (record.trailers().is_empty() && args.from.is_none() && context.is_attended()) {
        record = interview(context, record)?;
    }
    let recorded = match &args.from {
        Some(name) => repo.records().copy_scar(name, destination)?,
        None => repo.records().write(&record, destination)?,
    };
    recorded.warnings.iter().for_each(|warning| context.warn(warning));
    let commit = recorded.commit.map(|id| id.short()).unwrap_or_default();
    let place = match recorded.placed {
        Placed::Pending => "will go onto your next commit".to_owned(),
        Placed::Message => format!("is in the message of {commit}"),
        Placed::Note if args.amend => {
            format!("is in a note on {commit}, whose message has a record or another author")
        }
        _ => format!("is in a note on {commit}"),
    };
    context.tell(|page| records::pattern_matches(page, &recorded.pattern_matches, given_patterns));
    let review = if crate::front::host::agent_of_shell().is_some() {
        ", as a claim until a person approves it"
    } else {
        ""
    };
    let is_waiting = recorded.placed == Placed::Note && !args.decline.is_empty();
    let sharing =
        if is_waiting { ". Your next push shares it, and so does `git scars notes push`" } else { "" };
    let scope =
        repo.records().declined_for(&record).map(|branch| format!(", for {branch}")).unwrap_or_default();
    context.announce(&recorded, format!("{} {place}{scope}{review}{sharing}", recorded.id))
}

fn interview(context: &Context, mut record: NewRecord) -> Result<NewRecord> {
    let questions = [
        (Key::Warn, "What should the next editor know?"),
        (Key::RuledOut, "What did you rule out?"),
        (Key::Limit, "What outside condition bound you?"),
    ];
    for (key, question) in questions {
        let answer = context.ask(&format!("{question} (Enter skips)"))?;
        record = match key {
            _ if answer.is_empty() => record,
            Key::RuledOut => record.ruling_out(&answer, &context.ask("Why?")?)?,
            _ => record.with(key, &answer),
        };
    }
    Ok(record)
}
