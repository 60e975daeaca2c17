//! Running a verifier once: without a shell, without secrets, and within a time limit.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::analysis::failure;
use crate::repository::process::run_bounded;
use crate::repository::{Repo, git};
use crate::{Shown, Stage};

/// How much of the end of its output is read.
const READ_BYTES: u64 = 64 << 10;

/// What toolchains need to find themselves. Everything else, and so every token, is dropped.
const ENVIRONMENT: [&str; 28] = [
    "PATH",
    "HOME",
    "USER",
    "LANG",
    "LC_ALL",
    "TMPDIR",
    "GOPATH",
    "GOROOT",
    "GOCACHE",
    "GOMODCACHE",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "PYENV_ROOT",
    "VIRTUAL_ENV",
    "JAVA_HOME",
    "SYSTEMROOT",
    "USERPROFILE",
    "LOCALAPPDATA",
    "APPDATA",
    "COMSPEC",
    "TEMP",
    "TMP",
    "PATHEXT",
    "SYSTEMDRIVE",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "PROGRAMFILES(X86)",
];
/// The output goes into the scar file, so only its end is kept, where a test runner sums up.
const KEPT_LINES: usize = 20;
/// A longer line is data, and no message.
const KEPT_COLUMNS: usize = 200;
/// The exit codes with which a script says that a command cannot be executed, or was not found.
/// The last is that of Windows.
const COULD_NOT_START: [i32; 3] = [126, 127, 9009];

/// What one run showed. `output` is the end of what it printed, redacted.
pub enum Trial {
    Passed {
        output: String,
    },
    Failed {
        output: String,
    },
    /// It shows nothing either way.
    Void {
        cause: String,
    },
}

/// One command, which can be run in several directories.
pub struct VerifierRunner<'a> {
    pub repo: &'a Repo,
    pub argv: &'a [String],
    pub timeout: Duration,
}

impl VerifierRunner<'_> {
    /// Python looks in `packages` first, and so before any installed copy of the project.
    pub fn run_in(&self, directory: &Path, packages: &[PathBuf]) -> Trial {
        let Some(mut command) = self.command_in(directory) else {
            return Trial::Void { cause: "there is no command".into() };
        };
        command.envs(
            std::env::join_paths(packages)
                .ok()
                .filter(|_| !packages.is_empty())
                .map(|list| ("PYTHONPATH", list)),
        );
        let may_go_on = || self.repo.observer.allows(Stage::Verifying, 0, None);
        let finished = match run_bounded(&mut command, self.timeout, READ_BYTES, may_go_on) {
            Ok(finished) => finished,
            Err(error) => {
                let program = Shown::screened(self.argv.first().map_or("", String::as_str));
                return Trial::Void { cause: format!("it could not start: `{program}`: {error}") };
            }
        };
        let Some(status) = finished.status else {
            let seconds = self.timeout.as_secs();
            let cause =
                format!("it was stopped, being past {seconds} s or printing without end, or on request");
            return Trial::Void { cause };
        };
        let output = safe_tail(&finished.output, directory);
        if status.code().is_some_and(|code| COULD_NOT_START.contains(&code)) || self.lacks_its_module(&output)
        {
            Trial::Void { cause: format!("it could not start: {output}") }
        } else if status.success() {
            Trial::Passed { output }
        } else {
            Trial::Failed { output }
        }
    }

    /// `python -m pytest` exits as a failed test does where pytest is not installed.
    fn lacks_its_module(&self, output: &str) -> bool {
        let module = self.argv.iter().skip_while(|word| *word != "-m").nth(1);
        module.is_some_and(|module| output.trim_end().ends_with(&format!(": No module named {module}")))
    }

    fn command_in(&self, directory: &Path) -> Option<Command> {
        let (program, arguments) = self.argv.split_first()?;
        let mut command = launcher(program, directory);
        command.args(arguments.iter().map(|word| for_this_system(word, directory)));
        command.current_dir(directory).stdin(Stdio::null());
        command.env_clear().env("PYTHONDONTWRITEBYTECODE", "1");
        for name in ENVIRONMENT {
            if let Some(value) = std::env::var_os(name) {
                command.env(name, value);
            }
        }
        Some(command)
    }
}

/// An argument with slashes, if it is a path that was typed on Windows. A test's name may follow `::`.
fn for_this_system(argument: &str, directory: &Path) -> String {
    let file = argument.split("::").next().unwrap_or(argument);
    let with_slashes = file.replace('\\', "/");
    let is_meant =
        !file.starts_with('\\') && !directory.join(file).exists() && directory.join(&with_slashes).exists();
    if is_meant { with_slashes + &argument[file.len()..] } else { argument.to_owned() }
}

/// The command that starts a program. On Windows, git's shell starts a script, or one of that shell's own tools.
fn launcher(name: &str, directory: &Path) -> Command {
    let is_of_windows = |file: &PathBuf| {
        let extension = file.extension().unwrap_or_default();
        ["exe", "com", "bat", "cmd"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    match find_program(name, directory) {
        Some(file) if !cfg!(windows) || is_of_windows(&file) => Command::new(file),
        _ if cfg!(windows) => git::in_its_shell(name),
        _ if name.contains('/') => Command::new(directory.join(name)),
        _ => Command::new(name),
    }
}

/// Windows itself only tries `.exe`, and `npm` is `npm.cmd`.
fn find_program(name: &str, directory: &Path) -> Option<PathBuf> {
    let names: &[&str] = match name {
        // A scar is shared between systems. On Windows, `python3` is most often a stub that opens the Microsoft Store.
        "python" | "python3" if cfg!(windows) => &["python", "py", "python3"],
        "python" => &["python", "python3"],
        "python3" => &["python3", "python"],
        _ => &[name],
    };
    let on_path = |name: &&str| which::which_in(name, std::env::var_os("PATH"), directory).ok();
    let as_cmd_would = || which::which(directory.join(name)).ok().filter(|_| cfg!(windows));
    names.iter().find_map(on_path).or_else(as_cmd_would)
}

/// The end of a run's output, fit to be committed: without secrets, hostile text or local paths.
fn safe_tail(output: &str, directory: &Path) -> String {
    let whole = Shown::passed(&failure::plain(output).replace(&*directory.to_string_lossy(), "."));
    let lines: Vec<_> = whole.lines().collect();
    let clipped = |line: &&str| String::from(Shown::passed(line.trim_end()).clipped(KEPT_COLUMNS));
    let tail: Vec<_> = lines[lines.len().saturating_sub(KEPT_LINES)..].iter().map(clipped).collect();
    Shown::screened(tail.join("\n").trim()).into()
}
