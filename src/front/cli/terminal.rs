//! Talking to the user: reports, warnings, questions and the pager.

use std::io::{IsTerminal, Write};
use std::path::Path;

use clap::ColorChoice;
use git_scars::journal::Journal;
use git_scars::scars::Transition;
use git_scars::text::count;
use git_scars::{Error, Result, Sources, Unreadable};
use serde::Serialize;

use super::context::{Context, Exit};
use super::replies;
use super::streams::print;
use crate::front::render::{self, Page, Tone};

impl Context {
    fn page_for(&self, terminal: &console::Term) -> Page {
        let plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let auto = || !plain && terminal.features().colors_supported();
        let colour = self.color == ColorChoice::Always || (self.color == ColorChoice::Auto && auto());
        let width = terminal.size_checked().map(|(_, columns)| usize::from(columns).min(120));
        Page::new(colour, width)
    }

    /// Prints a report as JSON, or as the text that `draw` makes of it.
    pub fn report(&self, report: &impl Serialize, draw: impl FnOnce(&mut Page)) -> Result<()> {
        if self.json {
            return print(&render::json(&render::shown_json(report)));
        }
        let terminal = console::Term::stdout();
        let mut page = self.page_for(&terminal);
        draw(&mut page);
        let text = page.into_text();
        let is_long = terminal.size_checked().is_some_and(|(rows, _)| text.lines().count() >= rows.into());
        if is_long && !self.no_pager && self.through_pager(&text).is_some() { Ok(()) } else { print(&text) }
    }

    /// Prints the report of something that was done, as JSON or as one line.
    pub fn announce(&self, report: &impl Serialize, line: impl std::fmt::Display) -> Result<Exit> {
        self.report(report, |page| {
            page.say(line);
        })?;
        Ok(Exit::Clean)
    }

    /// Whether a person is there to answer questions.
    pub fn is_attended(&self) -> bool {
        std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
    }

    /// One line from the user. The end of input is an empty answer.
    pub fn ask(&self, question: &str) -> Result<String> {
        self.tell(|page| {
            page.put(Tone::Strong, question).put(Tone::Plain, " ");
        });
        let mut answer = String::new();
        std::io::stdin().read_line(&mut answer).map_err(Error::io(Path::new("standard input")))?;
        Ok(answer.trim().to_owned())
    }

    /// A yes or a no from the user. An empty answer is the usual one.
    pub fn confirm(&self, question: &str, usual: bool) -> Result<bool> {
        let answer =
            self.ask(&format!("{question} {}", if usual { "[Y/n]" } else { "[y/N]" }))?.to_lowercase();
        Ok(if answer.is_empty() { usual } else { answer == "y" || answer == "yes" })
    }

    /// Asks for consent to a scar's test command.
    pub fn may_run(&self, argv: &[String]) -> Result<bool> {
        self.confirm(
            &format!("Run `{}` with your rights, on this machine?", render::command_line(argv)),
            false,
        )
    }

    /// Writes to standard error.
    pub fn tell(&self, draw: impl FnOnce(&mut Page)) {
        let mut page = self.page_for(&console::Term::stderr());
        draw(&mut page);
        let _ = std::io::stderr().write_all(page.into_text().as_bytes());
    }

    pub fn warn(&self, text: impl std::fmt::Display) {
        self.tell(|page| {
            page.put(Tone::Caution, "warning: ").say(text);
        });
    }

    /// Says what a record's step has left for the user to do.
    pub fn warn_of(&self, step: &Transition) {
        step.warnings.iter().for_each(|warning| self.warn(warning));
    }

    pub fn fail(&self, error: &Error) {
        self.tell(|page| {
            page.put(Tone::Bad, "error: ").say(error.chain());
            error.hint().map(|hint| page.put(Tone::Accent, "hint: ").say(hint));
        });
    }

    /// Writes exported items to a file, or to standard output.
    pub fn export(
        &self,
        file: Option<&Path>,
        text: &str,
        (items, noun): (usize, &str),
        withheld: usize,
    ) -> Result<()> {
        if withheld > 0 {
            self.warn(format_args!("left out {} for blocked text or a secret", count(withheld, noun)));
        }
        let Some(file) = file else { return print(text) };

        if self.directory().join(file).exists() && Journal::FILE_NAMES.iter().any(|name| file.ends_with(name))
        {
            return Err(Error::invalid(
                format!("{} is one of the stores", file.display()),
                "give --out another name",
            ));
        }
        git_scars::text::write_file(&self.directory().join(file), text)?;
        let report = replies::Exported { count: items, withheld, file: replies::Wrote::to(file) };
        self.announce(&report, format_args!("Wrote {} to {}", count(items, noun), file.display())).map(drop)
    }

    /// Names the lines of a JSONL file that could not be read.
    pub fn conclude_lines(&self, unreadable: &[Unreadable]) -> Exit {
        unreadable.iter().for_each(|fault| self.warn(fault));
        if unreadable.is_empty() { Exit::Clean } else { Exit::Incomplete }
    }

    /// Says what could not be seen. A finding outranks an incomplete answer.
    pub fn conclude(&self, sources: &Sources, exit: Exit) -> Exit {
        sources.gaps().iter().for_each(|gap| self.warn(gap));
        for path in &sources.unmatched {
            // In git's own pathspecs, `*` also matches a slash.
            let is_shallow_glob = path.starts_with('*') && !path.contains('/');
            let hint = if is_shallow_glob {
                format!("; for every folder, write `**/{path}`")
            } else {
                String::new()
            };
            self.warn(format_args!("`{path}` matches no file, now or in the history{hint}"));
        }
        if exit == Exit::Clean && !sources.is_complete() { Exit::Incomplete } else { exit }
    }
}
