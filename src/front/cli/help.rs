//! The definition of the command line, and the help that is made from it.

use clap::{Arg, Args, Command};

use super::context::Context;
use super::{COMMANDS, CommandEntry};

const ABOUT: &str = "Ask a repository what broke before, and hear of it before it breaks again";
const USAGE: &str = "Usage: git scars [OPTIONS] [COMMAND]";
pub const MORE: &str = "`git scars help COMMAND` shows a command's options and an example.";

/// `-h` lists the commands of so many groups.
const DAILY_GROUPS: usize = 3;

pub const EXIT_CODES: &str = "Exit codes:
  0  Nothing to report
  1  A finding: a record objects, a record is invalid, or a scar's test fails
  2  A gate is closed: a stale anchor in `check`, a blocking scar in `enforce`
  3  No full answer, as with bad usage, a shallow clone or unfetched notes
  4  The command that `heal` ran failed
  `inject` and the hooks exit 0 when they cannot answer, and say why.";

pub fn alias(name: &str) -> Option<&'static str> {
    (name == "query").then_some("context")
}

fn example(entry: &CommandEntry) -> String {
    format!("git scars {} {}", entry.name, entry.example).trim_end().to_owned()
}

/// Each group's name and its commands. A command without a group is hidden.
pub fn groups() -> impl Iterator<Item = (&'static str, &'static [CommandEntry])> {
    let runs = COMMANDS.chunk_by(|a, b| a.group == b.group);
    runs.map(|entries| (entries[0].group, entries)).filter(|(name, _)| !name.is_empty())
}

fn subcommand(entry: &CommandEntry) -> Command {
    (entry.arguments)(Command::new(entry.name))
        .about(entry.summary)
        .long_about(None)
        .aliases(alias(entry.name))
        .hide(entry.group.is_empty())
        .after_help(format!("Example:\n  {}\n\n{EXIT_CODES}", example(entry)))
}

/// The command line with one command, or with all of them.
pub fn command(only: Option<&CommandEntry>) -> Command {
    let root = Context::augment_args(Command::new("git-scars"))
        .bin_name("git scars")
        .version(env!("CARGO_PKG_VERSION"))
        .about(ABOUT)
        .long_about(None)
        .next_help_heading(None::<&str>);
    if let Some(entry) = only {
        return root.subcommand(subcommand(entry));
    }
    root.subcommands(COMMANDS.iter().map(subcommand)).override_help(daily_overview())
}

/// The first `most` groups, each under its name.
fn list(most: usize) -> String {
    let entries = || groups().take(most).flat_map(|(_, entries)| entries);
    let width = entries().map(|entry| entry.name.len()).max().unwrap_or(0);
    let line = |entry: &CommandEntry| format!("  {:<width$}  {}\n", entry.name, entry.summary);
    let section = |(group, entries): (&str, &[CommandEntry])| {
        format!("\n{group}:\n{}", String::from_iter(entries.iter().map(line)))
    };
    groups().take(most).map(section).collect()
}

/// The commands of daily life, on one screen.
pub fn daily_overview() -> String {
    let rest = "`git scars help COMMAND` shows one, and `git scars help --all` lists the rest.";
    format!("{ABOUT}\n{USAGE}\n{}\n{rest}\n", list(DAILY_GROUPS))
}

/// Every command, by group.
pub fn overview() -> String {
    format!("{ABOUT}\n{USAGE}\n{}\n{MORE}\n\n{EXIT_CODES}\n", list(usize::MAX))
}

/// The reference of every command, in Markdown.
pub fn reference() -> String {
    let note = "`git scars man --markdown` writes this page from the help.";
    let mut page =
        format!("# Command reference\n\n{note}\n\n```text\n{EXIT_CODES}\n```\n\n## Global options\n");
    page += &options(&Context::augment_args(Command::new("")));
    for (group, entries) in groups() {
        page += &format!("\n## {group}\n");
        page.extend(entries.iter().map(reference_section));
    }
    page
}

fn reference_section(entry: &CommandEntry) -> String {
    let CommandEntry { name, summary, .. } = entry;
    let command = subcommand(entry);
    let mut section = format!("\n### {name}\n\n{summary}\n\n```text\n{}\n```\n", example(entry));
    section += &options(&command);
    for inner in command.get_subcommands() {
        let about = inner.get_about().map(ToString::to_string).unwrap_or_default();
        section += &format!("\n`{name} {}`: {about}.\n", inner.get_name());
        section += &options(inner);
    }
    section
}

/// The table of a command's arguments, if it has any.
fn options(command: &Command) -> String {
    let shown = command.get_arguments().filter(|arg| !arg.is_hide_set());
    let rows: String = shown.map(|arg| format!("| `{}` | {} |\n", usage(arg), meaning(arg))).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}

/// An argument as it is typed, such as `--budget TOKENS`.
fn usage(arg: &Arg) -> String {
    let mut words = Vec::new();
    let names =
        [arg.get_short().map(|short| format!("-{short}")), arg.get_long().map(|long| format!("--{long}"))];
    if !arg.is_positional() {
        words.push(Vec::from_iter(names.into_iter().flatten()).join(", "));
    }
    if arg.get_action().takes_values() {
        match arg.get_value_names() {
            Some(names) => words.extend(names.iter().map(ToString::to_string)),
            None => words.push(arg.get_id().as_str().to_uppercase()),
        }
    }
    words.join(" ")
}

/// An argument's help, choices and default, escaped for a table cell.
fn meaning(arg: &Arg) -> String {
    let help = arg.get_help().map(ToString::to_string).unwrap_or_default();
    let mut meaning = help.replace('|', "\\|").replace('<', "&lt;");
    if !arg.get_action().takes_values() {
        return meaning;
    }
    let choices = arg.get_possible_values();
    if !choices.is_empty() {
        let names: Vec<_> = choices.iter().map(|choice| choice.get_name()).collect();
        meaning += &format!(": {}", names.join(", "));
    }
    if let Some(default) = arg.get_default_values().first()
        && !default.is_empty()
    {
        meaning += &format!(" (default {})", default.to_string_lossy());
    }
    meaning
}
