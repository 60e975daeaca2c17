//! The definition of the command line, and the help that is made from it.

use std::fmt::Write;

use clap::{Args, Command};

use super::context::Context;
use super::{COMMANDS, CommandEntry};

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

fn subcommand(entry: &CommandEntry) -> Command {
    let example = format!("git scars {} {}", entry.name, entry.example);
    (entry.arguments)(Command::new(entry.name))
        .about(entry.summary)
        .long_about(None)
        .visible_aliases(alias(entry.name))
        .hide(entry.group.is_empty())
        .after_help(format!("Example:\n  {}\n\n{EXIT_CODES}", example.trim_end()))
}

/// The command line with one command, or with all of them.
pub fn command(only: Option<&CommandEntry>) -> Command {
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

/// The reference of every command, in Markdown.
pub fn reference() -> String {
    let note = "`git scars man --markdown` writes this page from the help.";
    let mut page =
        format!("# Command reference\n\n{note}\n\n```text\n{EXIT_CODES}\n```\n\n## Global options\n");
    page += &options(&Context::augment_args(Command::new("")));
    for group in COMMANDS.chunk_by(|a, b| a.group == b.group).filter(|group| !group[0].group.is_empty()) {
        let _ = write!(page, "\n## {}\n", group[0].group);
        for entry in group {
            let (command, example) =
                (subcommand(entry), format!("git scars {} {}", entry.name, entry.example));
            let _ = write!(
                page,
                "\n### {}\n\n{}.\n\n```text\n{}\n```\n{}",
                entry.name,
                entry.summary,
                example.trim_end(),
                options(&command)
            );
            for inner in command.get_subcommands() {
                let about = inner.get_about().map(ToString::to_string).unwrap_or_default();
                let _ = write!(page, "\n`{} {}`: {about}.\n{}", entry.name, inner.get_name(), options(inner));
            }
        }
    }
    page
}

fn options(command: &Command) -> String {
    let row = |arg: &clap::Arg| {
        let own_name = || arg.get_id().as_str().to_uppercase();
        let names = arg.get_value_names().map_or_else(own_name, |names| {
            names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(" ")
        });
        let flag = arg
            .get_long()
            .map(|long| format!("--{long}"))
            .or(arg.get_short().map(|short| format!("-{short}")));
        let takes_value = arg.get_action().takes_values();
        let usage: Vec<_> = flag.into_iter().chain(takes_value.then_some(names)).collect();
        let choices: Vec<_> = arg
            .get_possible_values()
            .iter()
            .filter(|_| takes_value)
            .map(|value| value.get_name().to_owned())
            .collect();
        let choices = if choices.is_empty() { String::new() } else { format!(": {}", choices.join(", ")) };
        let default = arg.get_default_values().first().filter(|value| takes_value && !value.is_empty());
        let default =
            default.map(|value| format!(" (default {})", value.to_string_lossy())).unwrap_or_default();
        let help = arg
            .get_help()
            .map(ToString::to_string)
            .unwrap_or_default()
            .replace('|', "\\|")
            .replace('<', "&lt;");
        format!("| `{}` | {help}{choices}{default} |\n", usage.join(" "))
    };
    let rows: String = command.get_arguments().filter(|arg| !arg.is_hide_set()).map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}
