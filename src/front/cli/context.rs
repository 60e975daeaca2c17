//! What every command shares: the global options, input and the exit code.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::{DateTime, NaiveDate, NaiveTime, Utc};
use clap::ColorChoice;
use git_scars::journal::{Journal, Reflex};
use git_scars::{Error, Repo, Result};
use git_scars::{OpenOptions, text};

use super::streams::{print, progress};
use crate::front::host::{self, Duty, Host, Opener};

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
    /// Answer from this revision's commits and files, instead of HEAD and the working tree
    #[arg(long = "rev", value_name = "REV", global = true)]
    in_place_of_head: Option<String>,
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
    pub color: ColorChoice,
    /// Never send output to a pager
    #[arg(long, global = true)]
    pub no_pager: bool,
    /// The name for an agent that acts, where its shell does not give one.
    #[arg(skip)]
    agent: Option<String>,
}

fn parse_time(text: &str) -> Result<DateTime<Utc>, &'static str> {
    let day = text.parse::<NaiveDate>().map(|day| day.and_time(NaiveTime::MIN).and_utc());
    day.or_else(|_| text.parse()).map_err(|_| "expected a date such as 2026-03-01, or 2026-03-01T12:00:00Z")
}

impl Context {
    pub fn directory(&self) -> &Path {
        self.directory.as_deref().unwrap_or(Path::new("."))
    }

    pub fn repo(&self) -> Result<Repo> {
        if std::io::stderr().is_terminal() {
            self.open(Repo::options().progress(progress()))
        } else {
            self.quiet_repo()
        }
    }

    /// The repository, without a progress line.
    pub fn quiet_repo(&self) -> Result<Repo> {
        self.open(Repo::options())
    }

    /// Opens the repository with these options and the global ones.
    pub fn open(&self, options: OpenOptions) -> Result<Repo> {
        let options = std::env::current_exe().into_iter().fold(options, OpenOptions::program);
        let options =
            host::agent_of_shell().or(self.agent.clone()).iter().fold(options, |it, name| it.agent(name));
        let options = self.trusted_author.iter().fold(options, OpenOptions::also_trust);
        let options = self.at.into_iter().fold(options, OpenOptions::as_of);
        let options = self.memory_dir.iter().fold(options, OpenOptions::memory_dir);
        let repo = options.environment(true).index(!self.no_index).open(self.directory())?;
        self.in_place_of_head.as_ref().map_or(Ok(repo.clone()), |revision| repo.at_revision(revision))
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

    /// For front ends that open the repository more than once, perhaps where a host says it is.
    pub fn opener(&self) -> Opener {
        let context = self.clone();
        Arc::new(move |directory| {
            Self { directory: context.directory.clone().or(directory.map(PathBuf::from)), ..context.clone() }
                .repo()
        })
    }

    /// Answers the payload of an agent's hook on standard input.
    pub fn answer_host(&self, host: Host, duty: Duty, event: Option<&str>) -> Result<Exit> {
        let reply = host::respond(host, duty, event, &self.read(None)?, &self.opener());
        let _ = std::io::stderr().write_all(reply.stderr.as_bytes());
        print(&reply.stdout)?;
        Ok(if reply.blocks { Exit::GateClosed } else { Exit::Clean })
    }

    /// The text of a file, or of standard input for `-` or no file.
    pub fn read(&self, file: Option<&Path>) -> Result<String> {
        match file.filter(|file| *file != Path::new("-")) {
            Some(file) if self.directory.is_some() => text::read_file(&self.directory().join(file)),
            Some(file) => text::read_file(file),
            None => text::read_stream(std::io::stdin(), "standard input"),
        }
    }

    /// For a front end that only agents use.
    #[cfg(feature = "mcp")]
    pub fn for_agent(&self, name: &str) -> Self {
        Self { agent: Some(name.to_owned()), ..self.clone() }
    }

    /// For a report that follows other output.
    pub fn unpaged(&self) -> Self {
        Self { no_pager: true, ..self.clone() }
    }
}
