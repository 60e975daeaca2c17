//! `git scars add`

use git_scars::scars::{Draft, Seed};
use git_scars::text::command_line;
use git_scars::{Error, Result, Severity};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::lists::{split_dependencies, split_list};
use crate::front::cli::patterns::PatternArgs;
use crate::front::render::{Tone, records};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    source: Option<Source>,
    /// Ask for the scar's parts
    #[arg(long, short, global = true)]
    interactive: bool,
    /// What went wrong, in one line
    #[arg(long, global = true)]
    title: Option<String>,
    /// What the next editor should know
    #[arg(long, global = true, value_name = "TEXT", alias = "lesson", allow_hyphen_values = true)]
    warn: Option<String>,
    /// How bad a repeat would be: low, medium, high or critical
    #[arg(long, global = true)]
    severity: Option<String>,
    /// The files, directories or globs it applies to
    #[arg(long, global = true, value_name = "LIST")]
    files: Vec<String>,
    /// The symbols it applies to
    #[arg(long, global = true, value_name = "LIST")]
    symbols: Vec<String>,
    /// The dependencies it applies to, as name or name@version
    #[arg(long, global = true, value_name = "LIST")]
    deps: Vec<String>,
    /// An error message that it explains
    #[arg(long, global = true, aliases = ["errors", "error-signature", "error-signatures"], allow_hyphen_values = true)]
    error: Vec<String>,
    /// A command that it applies to
    #[arg(long, global = true, alias = "commands")]
    command: Vec<String>,
    /// Code that must not come back
    #[arg(long, global = true, value_name = "CODE", alias = "dont", allow_hyphen_values = true)]
    bad_pattern: Option<String>,
    /// Code that must stay
    #[arg(long, global = true, value_name = "CODE", alias = "do", allow_hyphen_values = true)]
    good_pattern: Option<String>,
    #[command(flatten)]
    patterns: PatternArgs,
    /// How to mend it
    #[arg(long, global = true, value_name = "TEXT", alias = "fix-hint")]
    fix: Option<String>,
    /// When the warning applies
    #[arg(long, global = true, value_name = "TEXT")]
    applicability: Option<String>,
    /// The story, in Markdown
    #[arg(long, global = true, value_name = "TEXT")]
    body: Option<String>,
    /// Its test: a command that fails before the fix and passes after it. It runs without a shell
    #[arg(long, global = true, value_name = "COMMAND")]
    verify: Option<String>,
    /// The last commit with the bug
    #[arg(long, global = true, value_name = "REV", alias = "base")]
    base_commit: Option<String>,
    /// The commit that fixed it
    #[arg(long, global = true, value_name = "REV")]
    fix_commit: Option<String>,
}

#[derive(clap::Subcommand)]
enum Source {
    /// Start from a fix commit: its files, symbols, tests and patterns
    FromCommit {
        /// The commit
        rev: String,
    },
    /// Turn a commit's record into a scar file with the same identity
    FromRecord {
        /// The record
        id: String,
    },
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let mut draft = Draft::default();
    draft.title = args.title.unwrap_or_default();
    draft.lesson = args.warn.unwrap_or_default();
    draft.severity = args.severity.unwrap_or_default();
    draft.fix_hint = args.fix.unwrap_or_default();
    draft.bad_pattern = args.bad_pattern.unwrap_or_default();
    draft.good_pattern = args.good_pattern.unwrap_or_default();
    draft.applicability = args.applicability.unwrap_or_default();
    draft.body = args.body.unwrap_or_default();
    draft.files = context.split_paths(&args.files);
    draft.files.extend(args.patterns.files()?);
    draft.syntax = args.patterns.syntax;
    draft.symbols = split_list(&args.symbols);
    draft.commands = args.command;
    draft.errors = args.error;
    draft.dependencies = split_dependencies(&args.deps);
    draft.verify = args.verify.unwrap_or_default();
    draft.base_commit = args.base_commit.unwrap_or_default();
    draft.fix_commit = args.fix_commit.unwrap_or_default();
    let started = std::time::Instant::now();
    if args.interactive {
        interview(context, &mut draft)?;
    }
    let seed = match &args.source {
        Some(Source::FromCommit { rev }) => Seed::Commit(rev),
        Some(Source::FromRecord { id }) => Seed::Record(id),
        None => Seed::Nothing,
    };
    let added = repo.scars().draft(&seed, &draft)?;
    if let Some(Err(error)) =
        args.interactive.then(|| repo.insight().log_authoring(&added.id, started.elapsed()))
    {
        context.warn(error.chain());
    }
    added.warnings.iter().for_each(|warning| context.warn(warning));
    context.report(&added, |page| {
        page.say(format_args!("Drafted {}", added.path));
        let given = (!draft.bad_pattern.is_empty(), !draft.good_pattern.is_empty());
        records::pattern_matches(page, &added.pattern_matches, given);
        let next = match added.has_verifier {
            true => command_line(["git", "scars", "verify", &added.id, "--interactive"]),
            false => command_line(["git", "scars", "review", &added.id, "--approve"]),
        };
        page.line(Tone::Quiet, format_args!("A draft has no effect yet. Read it, then run `{next}`"));
    })?;
    Ok(Exit::Clean)
}

/// Asks for what the options left open.
fn interview(context: &Context, draft: &mut Draft) -> Result<()> {
    let ask = |field: &mut String, question: &str| {
        if field.is_empty() {
            *field = context.ask(question)?;
        }
        Ok::<_, Error>(())
    };
    ask(&mut draft.title, "What went wrong?")?;
    ask(&mut draft.lesson, "What should the next editor know?")?;
    for (list, question) in [
        (&mut draft.files, "Which files? (commas between)"),
        (&mut draft.symbols, "Which symbols? (Enter skips)"),
    ] {
        if list.is_empty() {
            *list = split_list(&[context.ask(question)?]);
        }
    }
    while {
        ask(&mut draft.severity, "Severity: low, medium, high or critical? (Enter skips)")?;
        !draft.severity.is_empty() && draft.severity.parse::<Severity>().is_err()
    } {
        draft.severity.clear();
    }
    ask(&mut draft.verify, "Which command fails before the fix and passes after it? (Enter skips)")
}
