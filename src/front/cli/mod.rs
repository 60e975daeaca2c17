//! The command line. Each command is a file in `commands/` with its `Args` and a `run`.

mod context;
mod filter;
mod focus;
mod format;
mod help;
mod hook_run;
mod lists;
mod manual;
mod patterns;
mod programs;
mod reasons;
mod replies;
mod reviewer;
#[cfg(test)]
mod schemas;
mod streams;
mod terminal;

use std::process::ExitCode;

use clap::{Args as _, FromArgMatches};
use git_scars::{Error, Result};

use self::context::{Context, Exit};

/// A command, with what the help says about it.
struct CommandEntry {
    name: &'static str,
    /// The heading that it is listed under. A command without one is hidden.
    group: &'static str,
    summary: &'static str,
    example: &'static str,
    arguments: fn(clap::Command) -> clap::Command,
    run: fn(&Context, &clap::ArgMatches) -> Result<Exit>,
}

macro_rules! commands {
    ($($group:literal { $($(#[$gate:meta])* $module:ident $name:literal $summary:literal $example:literal;)+ })+) => {
        const COMMANDS: &[CommandEntry] = &[$($($(#[$gate])* CommandEntry {
            name: $name,
            group: $group,
            summary: $summary,
            example: $example,
            arguments: commands::$module::Args::augment_args,
            run: |context, matches| {
                let args = commands::$module::Args::from_arg_matches(matches);
                commands::$module::run(context, args.map_err(|e| Error::invalid(e.to_string(), "see --help"))?)
            },
        },)+)+];
    };
}

mod commands;

commands! {
    "Ask the history" {
        why "why" "Have we had trouble with this before? Why is this line here?" "src/auth.rs:120-135";
        triage "triage" "Is this bug fixed already, and what may have caused it?" "< report.txt";
        guard "guard" "Does my change undo a fix, and which tests guard it?" "--diff origin/main";
        scan "scan" "Which fixes does this release branch, or other code, lack?" "--from main";
        query "query" "What should I know about these files?" "src/auth";
        show "show" "What is the whole story of this commit or record?" "6806b2c1";
        report "report" "Write the answers for a pull request, or as one web page" "--diff origin/main";
    }
    "Records" {
        record "record" "Write down a warning or a rejected option with your commit" "--ruled-out Redis --because \"nobody runs it\"";
        review "review" "Approve or decline the drafts, and what agents wrote" "";
        inject "inject" "Print the records and past fixes that an agent should know" "--files src/auth.rs --budget 400";
    }
    "This clone" {
        init "init" "Set up this clone, and your coding agents" "--agent claude,cursor";
        status "status" "Show what bears on your change. `git scars` alone does this" "";
        doctor "doctor" "Find what is wrong with the set-up, and how to fix it" "--fix";
    }
    "More about records" {
        list "list" "List every record" "--json";
        edit "edit" "Change a record in your editor" "r-4b7e21";
        retire "retire" "End a record that no longer applies" "r-4b7e21 --because \"the vendor is gone\"";
        supersede "supersede" "Replace a record with another" "r-4b7e21 --by r-91c0de";
    }
    "Scar files, for serious bugs" {
        add "add" "Draft a scar file, by hand or from a fix commit" "from-commit HEAD --severity high";
        harvest "harvest" "Draft scar files from past fixes and reverts" "-n 10 --dry-run";
        import "import" "Draft scar files from decision records, or another tool's" "docs/adr";
        verify "verify" "Prove that a scar's test catches its bug" "map-crash --interactive";
        diff "diff" "Show how a scar's anchored code has changed" "map-crash";
        reaffirm "reaffirm" "Accept the anchored code as it is now" "map-crash";
    }
    "Gates for CI" {
        check "check" "Check that scar files are valid and their anchors current" "--diff origin/main";
        enforce "enforce" "Close the gate when a serious scar applies" "--staged --fail-on high";
        validate "validate" "Check the records in commit messages" "--range origin/main..HEAD";
    }
    "Agents and editors" {
        #[cfg(feature = "mcp")]
        mcp "mcp" "Answer an agent over the Model Context Protocol" "";
        #[cfg(feature = "lsp")]
        lsp "lsp" "Answer an editor, as a language server" "";
        sync "sync" "Write the main records into AGENTS.md and its like" "--targets AGENTS.md --check";
    }
    "More about the set-up" {
        trust "trust" "Choose whose records are directives" "add you@example.com";
        hook "hook" "Install, inspect or remove the git hooks" "status";
        notes "notes" "Exchange notes with a remote" "sync origin";
        carry "carry" "Move records to the commit that replaced theirs" "main..topic --onto origin/main";
        index "index" "Bring the index up to date" "--rebuild";
        demo "demo" "See the commands at work in a temporary repository" "";
        completions "completions" "Print a completion script for a shell" "bash > ~/.local/share/bash-completion/completions/git-scars";
        man "man" "Write the manual pages" "--out ~/.local/share/man/man1";
        version "version" "Print the version" "--json";
    }
    "Kept from CommitLore" {
        stale "stale" "List records that have ended, soon will, or are flagged" "--within 14";
        parse "parse" "Show what a commit message holds" "--message-file .git/COMMIT_EDITMSG";
        coverage "coverage" "Show how much of the history and the code has records" "src";
    }
    "Kept from GitScars" {
        recall "recall" "Give the best few answers of `query`, with their scores" "--files src/auth.rs --task \"refresh tokens\"";
        heal "heal" "Run a command, and triage its output if it fails" "-- cargo test";
        lint "lint" "Audit scar files for schema, safety and noise" "";
        contradict "contradict" "Mark a scar as wrong" "map-crash --because \"the race was elsewhere\"";
        dedupe "dedupe" "Find records that say the same thing" "--min 0.75";
        bundle "bundle" "Export or import scars as one file" "export --severity high --out scars.json";
        feedback "feedback" "Rate a record, in this clone only" "map-crash --rating irrelevant";
        stats "stats" "Count the records by state, grade and freshness" "";
        eval_agents "eval-agents" "Compare the arms of an agent study" "--report runs.jsonl --margin 0.05";
        eval_authoring "eval-authoring" "Check whether a scar takes under five minutes to write" "--log times.jsonl";
    }
    "Kept from tetra-scar" {
        scar_add "scar-add" "Append a scar that is in force at once" "--what-broke \"Deployed untested\" --never-again \"Test before deploying\"";
        reflex_check "reflex-check" "Check a task against the scars by its words" "--task \"Deploy to production\"";
        tetra_check "tetra-check" "Check that a task is concrete, unscarred and harmless" "--task \"Refactor the auth module\"";
        narrate "narrate" "Note something that went well" "--what \"Shipped 2.1\" --who Users";
        list_scars "list-scars" "List the scars that were appended" "";
        list_narrative "list-narrative" "List the narrative" "";
        trace "trace" "Note how a decision was reached" "--situation \"Slow list\" --chosen \"paginate | simple\"";
        export_training "export-training" "Write traces and records as fine-tuning data" "--format messages --out train.jsonl";
    }
    "" {
        promote "promote" "Approve a draft that has proof, as GitScars does" "map-crash";
        conform "conform" "Answer one request of the conformance suite" "< request.json";
    }
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    reasons::start_log();
    #[cfg(windows)]
    super::background::keep_streams_from_children();
    ExitCode::from(run(std::env::args_os().collect()) as u8)
}

/// Whether this call runs inside another program's work, which must go on whatever happens here. That
/// has to be known of a command line that cannot be parsed, too.
fn fails_open(arguments: &[std::ffi::OsString]) -> bool {
    let globals = Context::augment_args(clap::Command::new(""));
    let takes_value = |word: &str| {
        let is_meant = |option: &&clap::Arg| {
            option.get_long().is_some_and(|name| word == format!("--{name}"))
                || option.get_short().is_some_and(|letter| word == format!("-{letter}"))
        };
        globals.get_arguments().find(is_meant).is_some_and(|option| option.get_action().takes_values())
    };
    let mut words =
        arguments.iter().skip(1).map(|word| word.to_string_lossy()).take_while(|word| word != "--");
    let (mut commands, mut reads_payload) = (Vec::new(), false);
    while let Some(word) = words.next() {
        reads_payload |= word == "--hook-input";
        if takes_value(&word) {
            words.next();
        } else if !word.starts_with('-') {
            commands.push(word);
        }
    }
    match Vec::from_iter(commands.iter().map(AsRef::as_ref))[..] {
        ["inject", ..] | ["hook", "run" | "agent", ..] => true,
        ["guard", ..] => reads_payload,
        _ => false,
    }
}

fn run(arguments: Vec<std::ffi::OsString>) -> Exit {
    let named = |name: &str| {
        COMMANDS.iter().find(|entry| entry.name == name || help::alias(entry.name) == Some(name))
    };
    if let [_, command, option] = &arguments[..]
        && command == "help"
        && (option == "--all" || option == "-a")
    {
        return streams::print(&help::overview()).map_or(Exit::Incomplete, |()| Exit::Clean);
    }
    // Defining every command takes longer than some answers, so define only the one that is called.
    let called = arguments.get(1).and_then(|name| named(name.to_str()?));
    let failure = if fails_open(&arguments) { Exit::Clean } else { Exit::Incomplete };
    let parsed = help::command(called).try_get_matches_from(arguments).and_then(|matches| {
        let context = Context::from_arg_matches(&matches)?;
        Ok((context, matches))
    });
    let (context, matches) = match parsed {
        Ok(parsed) => parsed,
        // Agent hosts read clap's own code for bad usage, 2, as "block".
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { failure } else { Exit::Clean };
        }
    };
    let outcome = match matches.subcommand().and_then(|(name, matches)| Some((named(name)?, matches))) {
        Some((entry, matches)) => (entry.run)(&context, matches),
        None => commands::status::run(&context, commands::status::Args {}).inspect_err(|error| {
            if error.kind() == git_scars::ErrorKind::NoRepository {
                eprintln!("{}", help::daily_overview());
            }
        }),
    };
    outcome.unwrap_or_else(|error| {
        context.fail(&error);
        if context.json {
            let _ = context.report(&replies::Failed::from(&error), |_| {});
        }
        failure
    })
}
