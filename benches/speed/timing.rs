//! Timing whole processes, in turns with a baseline.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::Failure;

const BINARY: &str = env!("CARGO_BIN_EXE_git-scars");

/// A command line, with our binary first on `PATH` and without the user's settings.
pub fn command(repo: &Path, line: &str) -> Result<Command, Failure> {
    let words = shlex::split(line).ok_or("unbalanced quotes")?;
    let own = Path::new(BINARY).parent().map(Path::to_owned);
    let users = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths(own.into_iter().chain(std::env::split_paths(&users)))?;
    // With a name to look up on another `PATH`, Rust would start it by a slower way.
    let mut command = Command::new(which::which_in(&words[0], Some(&path), repo)?);
    command.args(&words[1..]).current_dir(repo).env("PATH", path).env("GIT_CONFIG_GLOBAL", repo.join("none"));
    Ok(command)
}

pub fn output(repo: &Path, line: &str) -> Result<String, Failure> {
    Ok(String::from_utf8_lossy(&command(repo, line)?.output()?.stdout).into_owned())
}

pub fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

/// How many milliseconds a command takes.
pub fn time(repo: &Path, line: &str) -> Result<f64, Failure> {
    let (mut command, start) = (command(repo, line)?, Instant::now());
    let output = command.stdout(Stdio::null()).output()?;
    match output.status.code() {
        Some(0 | 1) => Ok(milliseconds_since(start)),
        _ => Err(format!("{line}: {}", String::from_utf8_lossy(&output.stderr)).into()),
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// One row of the table.
pub struct Race<'a> {
    pub name: &'a str,
    pub ours: &'a str,
    pub baseline: &'a str,
    /// What is run, and not timed, before each of the two.
    pub prepare: Option<&'a str>,
    pub runs: usize,
}

impl Race<'_> {
    pub fn run(&self, repo: &Path) -> Result<(), Failure> {
        let timed = |line: &str| {
            self.prepare.map(|prepare| time(repo, prepare)).transpose()?;
            time(repo, line)
        };
        let (mut ours, mut baseline) = (Vec::new(), Vec::new());
        for _ in 0..self.runs {
            ours.push(timed(self.ours)?);
            baseline.push(timed(self.baseline)?);
        }
        let (ours, baseline) = (median(ours), median(baseline));
        println!("| {} | {ours:.1} ms | {baseline:.1} ms | {:.2} |", self.name, ours / baseline);
        Ok(())
    }
}
