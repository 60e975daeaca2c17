//! The one place where `git` is started.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use super::{Git, version};
use crate::protocol::text::one_line;
use crate::repository::process::{FLOOD, run_bounded};
use crate::{Error, Result};

/// Editors set these for their own commands, and they would change what our pathspecs mean.
const PATHSPEC_MODES: [&str; 4] =
    ["GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"];

pub struct GitCommand {
    command: Command,
    name: String,
    input: Option<Vec<u8>>,
    default_ssh: bool,
}

/// Starts a program from git's shell, at the root of the working tree in which this is run.
pub fn in_its_shell(program: &str) -> Command {
    let alias = "alias.scars-run=!unset GIT_DIR GIT_PREFIX GIT_CONFIG_PARAMETERS; exec";
    let mut command = Command::new("git");
    command.args(["-c", alias, "scars-run", program]);
    command
}

impl Git {
    /// A git command on this repository, in English and without lazy fetches.
    pub(super) fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> GitCommand {
        let mut command = Command::new("git");
        command.args(args).current_dir(self.top());
        if !self.environment {
            super::discovery::ignore_environment(&mut command);
        }
        for name in PATHSPEC_MODES {
            command.env_remove(name);
        }
        command.env("GIT_DIR", &self.git_dir).env("LC_ALL", "C").env("GIT_NO_LAZY_FETCH", "1");
        if let Some(root) = &self.root {
            command.env("GIT_WORK_TREE", root);
        }
        if let Some(user) = &self.user {
            for role in ["AUTHOR", "COMMITTER"] {
                command
                    .env(format!("GIT_{role}_NAME"), &user.name)
                    .env(format!("GIT_{role}_EMAIL"), &user.email);
            }
        }
        let words = command.get_args().map(OsStr::to_string_lossy);
        let name: String =
            { words }.find(|word| !word.starts_with('-') && !word.contains('=')).unwrap_or_default().into();
        log::debug!("runs git {name}");
        let default_ssh = self.config("core.sshCommand").is_none()
            && ["GIT_SSH", "GIT_SSH_COMMAND"].iter().all(|name| std::env::var_os(name).is_none());
        GitCommand { command, name, input: None, default_ssh }
    }
}

impl GitCommand {
    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: Some(input.into()), ..self }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Gives it a setting, as `git -c` does.
    pub fn setting(self, setting: &str) -> Self {
        let inherited = std::env::var("GIT_CONFIG_PARAMETERS").unwrap_or_default();
        self.env("GIT_CONFIG_PARAMETERS", format!("{inherited} '{setting}'").trim_start())
    }

    /// Runs it in another folder, and on the repository that it finds there.
    pub fn elsewhere(mut self, folder: &std::path::Path) -> Self {
        self.command
            .current_dir(folder)
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_INDEX_FILE");
        self
    }

    /// What it printed, if it succeeded.
    pub fn bytes(self) -> Result<Vec<u8>> {
        const NO_STATUS: i32 = -1;
        Ok(self.unless_status(NO_STATUS)?.unwrap_or_default())
    }

    /// Like [`Self::bytes`], for a command that says "no" with this exit status.
    pub fn unless_status(mut self, no: i32) -> Result<Option<Vec<u8>>> {
        let action = format!("run `git {}`", self.name);
        let output =
            self.feed().and_then(|()| self.command.output()).map_err(|error| Error::git(&action, error))?;
        let complaint = one_line(&String::from_utf8_lossy(&output.stderr));
        // `git grep` exits as if nothing matched when it cannot read a file.
        if output.status.code() == Some(no) && !complaint.contains("error:") {
            return Ok(None);
        }
        if !output.status.success() {
            // An old git answers an option that it does not know with its usage text.
            version::require_supported()?;
            return Err(Error::git(
                action,
                if complaint.is_empty() { output.status.to_string() } else { complaint },
            ));
        }
        Ok(Some(output.stdout))
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end().to_owned())
    }

    /// Runs a command that talks to a remote. With a deadline it may not prompt, and is stopped when
    /// the time is up.
    pub fn remote(self, deadline: Option<Instant>) -> Result<()> {
        self.remote_text(deadline).map(drop)
    }

    /// Like [`Self::remote`], and gives what it printed. With a deadline, its complaints are among that.
    pub fn remote_text(mut self, deadline: Option<Instant>) -> Result<String> {
        self.command.env_remove("GIT_NO_LAZY_FETCH");
        let Some(deadline) = deadline else { return self.text() };
        let silent = [
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_ASKPASS", ""),
            ("SSH_ASKPASS_REQUIRE", "never"),
            ("GCM_INTERACTIVE", "never"),
        ];
        self.command.envs(silent);
        if self.default_ssh {
            self.command.env("GIT_SSH_COMMAND", "ssh -o BatchMode=yes");
        }
        let (action, left) =
            (format!("run `git {}`", self.name), deadline.saturating_duration_since(Instant::now()));
        let done = self
            .feed()
            .and_then(|()| run_bounded(&mut self.command, left, FLOOD, || true))
            .map_err(|error| Error::git(&action, error))?;
        match done.status {
            Some(status) if status.success() => Ok(done.output),
            Some(_) => Err(Error::git(action, done.output.lines().next().unwrap_or_default().trim())),
            None => Err(Error::git(action, "the remote did not answer in time")),
        }
    }

    /// Input goes through a file, so that neither side can stall on a full pipe.
    fn feed(&mut self) -> std::io::Result<()> {
        let Some(input) = self.input.take() else {
            self.command.stdin(Stdio::null());
            return Ok(());
        };
        let mut file = tempfile::tempfile()?;
        file.write_all(&input)?;
        file.rewind()?;
        self.command.stdin(file);
        Ok(())
    }
}
