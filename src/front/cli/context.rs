//! What every command shares: the global options, input, output and the exit code.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use chrono::{DateTime, NaiveDate, NaiveTime, Utc};
use clap::ColorChoice;
use serde::Serialize;

use crate::front::host::{self, Host, Opener, Scope};
use crate::front::render::{self, Page, Tone};
use crate::protocol::limits;
use crate::protocol::text::count;
use crate::repository::files;
use crate::{Error, Journal, Reflex, Repo, Result, Sources, Unreadable};

/// The one table of exit codes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Clean = 0,
    Finding = 1,
    GateClosed = 2,
    Incomplete = 3,
    CommandFailed = 4,
}

impl Exit {
    pub fn finding_if(found: bool) -> Self {
        if found { Self::Finding } else { Self::Clean }
    }
}

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Context {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub directory: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Also trust this address, or "Name <address>", for this call
    #[arg(long, value_name = "AUTHOR", global = true)]
    trusted_author: Vec<String>,
    /// Judge expiry as of this date or RFC 3339 time
    #[arg(long, value_name = "TIME", global = true, value_parser = parse_time)]
    at: Option<DateTime<Utc>>,
    /// Read the history itself and leave the index alone
    #[arg(long, global = true)]
    no_index: bool,
    /// Take the JSONL files from DIR instead of .gitscars/memory
    #[arg(long, value_name = "DIR", global = true)]
    memory_dir: Option<PathBuf>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", global = true, default_value = "auto")]
    color: ColorChoice,
    /// Never send output to a pager
    #[arg(long, global = true)]
    no_pager: bool,
}

fn parse_time(text: &str) -> Result<DateTime<Utc>, &'static str> {
    let day = text.parse::<NaiveDate>().map(|day| day.and_time(NaiveTime::MIN).and_utc());
    day.or_else(|_| text.parse()).map_err(|_| "expected a date such as 2026-03-01, or 2026-03-01T12:00:00Z")
}

/// The items of list options, each of which may hold several between commas or on lines.
pub fn split_list(values: &[String]) -> Vec<String> {
    // A comma inside braces belongs to a glob.
    let mut depth = 0_usize;
    let mut separates = |c: char| {
        depth = if c == '{' { depth + 1 } else { depth.saturating_sub(usize::from(c == '}')) };
        c == '\n' || (c == ',' && depth == 0)
    };
    let items =
        values.iter().flat_map(|value| value.split(&mut separates).map(str::trim).collect::<Vec<_>>());
    items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

impl Context {
    pub fn directory(&self) -> &Path {
        self.directory.as_deref().unwrap_or(Path::new("."))
    }

    pub fn repo(&self) -> Result<Repo> {
        let mut repo = self.trusted_author.iter().fold(Repo::open(self.directory())?, Repo::trusting);
        if std::io::stderr().is_terminal() {
            repo.progress = Some(Arc::new(progress("Indexing commits")));
        }
        repo = if let Some(time) = self.at { repo.at(time) } else { repo };
        repo = self.memory_dir.iter().fold(repo, Repo::with_memory_dir);
        Ok(if self.no_index { repo.without_index() } else { repo })
    }

    /// The JSONL files. A folder that is named needs no repository.
    pub fn journal(&self) -> Result<Journal> {
        self.memory_dir
            .as_ref()
            .map_or_else(|| self.repo()?.journal(), |folder| Ok(Journal::at(self.directory().join(folder))))
    }

    pub fn reflex_check(&self, task: &str) -> Result<Reflex> {
        if let Some(folder) =
            self.memory_dir.as_ref().filter(|folder| !self.directory().join(folder).is_dir())
        {
            return Err(Error::invalid(
                format!("there is no folder {}", folder.display()),
                "check --memory-dir",
            ));
        }
        self.repo().map_or_else(|_| self.journal()?.reflex_check(task), |repo| repo.reflex_check(task))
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
        files::write(&self.directory().join(file), text)?;
        let report =
            serde_json::json!({ "count": items, "withheld": withheld, "path": file.to_string_lossy() });
        self.announce(&report, format_args!("Wrote {} to {}", count(items, noun), file.display())).map(drop)
    }

    /// Names the lines of a JSONL file that could not be read.
    pub fn conclude_lines(&self, unreadable: &[Unreadable]) -> Exit {
        unreadable.iter().for_each(|fault| self.warn(fault));
        if unreadable.is_empty() { Exit::Clean } else { Exit::Incomplete }
    }

    /// For front ends that open the repository more than once, perhaps where a host says it is.
    pub fn opener(&self) -> Opener {
        let context = self.clone();
        Arc::new(move |directory| {
            Self { directory: context.directory.clone().or(directory.map(PathBuf::from)), ..context.clone() }
                .repo()
        })
    }

    /// Answers the payload of an agent's hook on standard input.
    pub fn answer_host(&self, host: Host, scope: Scope) -> Result<Exit> {
        let reply = host::respond(host, scope, &self.read(None)?, &self.opener());
        let _ = std::io::stderr().write_all(reply.stderr.as_bytes());
        print(&reply.stdout)?;
        Ok(if reply.blocks { Exit::GateClosed } else { Exit::Clean })
    }

    /// The text of a file, or of standard input for `-` or no file.
    pub fn read(&self, file: Option<&Path>) -> Result<String> {
        match file.filter(|file| *file != Path::new("-")) {
            Some(file) if self.directory.is_some() => {
                files::read_text(&self.directory().join(file), limits::INPUT)
            }
            Some(file) => files::read_text(file, limits::INPUT),
            None => files::read_stream(std::io::stdin(), Path::new("standard input"), limits::INPUT),
        }
    }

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
            return print(&render::json(&render::versioned(report)));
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

    /// For a report that follows other output.
    pub fn unpaged(&self) -> Self {
        Self { no_pager: true, ..self.clone() }
    }

    /// Uses the pager that git would.
    fn through_pager(&self, text: &str) -> Option<()> {
        let chosen =
            Command::new("git").args(["var", "GIT_PAGER"]).current_dir(self.directory()).output().ok()?;
        let mut pager = Command::new("sh");
        pager.args(["-c", String::from_utf8_lossy(&chosen.stdout).trim()]).stdin(Stdio::piped());
        pager.env("LESS", std::env::var_os("LESS").unwrap_or("FRX".into()));
        let mut pager = pager.spawn().ok().filter(|_| chosen.status.success())?;
        // Quitting the pager early closes the pipe, which is no error.
        let _ = pager.stdin.take()?.write_all(text.as_bytes());
        pager.wait().ok().filter(|status| status.code() != Some(127)).map(drop)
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

    pub fn fail(&self, error: &Error) {
        self.tell(|page| {
            page.put(Tone::Bad, "error: ").say(error.chain());
            error.hint().map(|hint| page.put(Tone::Accent, "hint: ").say(hint));
        });
    }

    /// Says what could not be seen. A finding outranks an incomplete answer.
    pub fn conclude(&self, sources: &Sources, exit: Exit) -> Exit {
        sources.gaps().iter().for_each(|gap| self.warn(gap));
        if exit == Exit::Clean && !sources.is_complete() { Exit::Incomplete } else { exit }
    }
}

/// A reader that has gone away, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::io(Path::new("standard output"))(error))
        }
        _ => Ok(()),
    }
}

/// A progress line on a terminal, which appears with the first report and goes with the last.
pub fn progress(what: &'static str) -> impl Fn(usize, Option<usize>) + Send + Sync {
    let bar = std::sync::OnceLock::new();
    move |done, total| {
        let bar = bar.get_or_init(indicatif::ProgressBar::new_spinner);
        bar.set_message(
            total.map_or(format!("{what}: {done} found"), |total| format!("{what}: {done} of {total}")),
        );
        if Some(done) == total {
            bar.finish_and_clear();
        }
    }
}
