//! The definition of the command line, and the help that is made from it.

use std::fmt::Write;

use clap::{Args, Command};

use super::context::Context;
use super::{COMMANDS, Entry};

const ABOUT: &str = "Remember what broke, what was ruled out and what must not happen again";

pub const EXIT_CODES: &str = "Exit codes:
  0  Nothing to report
  1  A finding: a violation, a guard or reflex match, a failed verification
  2  A gate is closed: a stale anchor in `check`, a blocking scar in `enforce`
  3  No full answer: bad usage, no repository, partial history, unfetched notes, a broken file
  4  The command that `heal` ran failed
  `inject` and the hooks exit 0 when they cannot answer, and say what they could not see.";

pub fn alias(name: &str) -> Option<&'static str> {
    (name == "query").then_some("context")
}

fn subcommand(entry: &Entry) -> Command {
    let example = format!("git scars {} {}", entry.name, entry.example);
    (entry.arguments)(Command::new(entry.name))
        .about(entry.summary)
        .long_about(None)
        .visible_aliases(alias(entry.name))
        .hide(entry.group.is_empty())
        .after_help(format!("Example:\n  {}\n\n{EXIT_CODES}", example.trim_end()))
}

/// The command line with one command, or with all of them.
pub fn command(only: Option<&Entry>) -> Command {
    let root = Context::augment_args(Command::new("git-scars"))
        .bin_name("git scars")
        .version(env!("CARGO_PKG_VERSION"))
        .about(ABOUT)
        .long_about(None)
        .next_help_heading(None::<&str>)
        .subcommand_required(true)
        .arg_required_else_help(true);
    if let Some(entry) = only {
        return root.subcommand(subcommand(entry));
    }
    let mut list = String::new();
    for group in COMMANDS.chunk_by(|a, b| a.group == b.group).filter(|group| !group[0].group.is_empty()) {
        let _ = writeln!(list, "\n{}:", group[0].group);
        list.extend(group.iter().map(|entry| format!("  {:<17}{}\n", entry.name, entry.summary)));
    }
    let more = "`git scars help COMMAND` shows a command's options and an example.";
    let template = format!("{{about}}\n\n{{usage-heading}} {{usage}}\n{list}\n{more}\n\n{EXIT_CODES}\n");
    root.subcommands(COMMANDS.iter().map(subcommand)).help_template(template)
}
