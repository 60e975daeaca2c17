//! `git scars heal`

use std::io::{Read, Write};
use std::process::{Command, Stdio};

use git_scars::{Error, Focus, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::replies;
use crate::front::render::{Tone, records};

/// How much of the end of each stream is read for clues.
const KEPT: usize = 4 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The command and its arguments, after `--`
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

/// Passes a stream on as it comes, and returns its end.
fn relay(from: Option<impl Read>, mut to: impl Write) -> Vec<u8> {
    let (Some(mut from), mut kept, mut buffer) = (from, Vec::new(), [0; 8192]) else { return Vec::new() };
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        let _ = to.write_all(&buffer[..length]).and_then(|()| to.flush());
        kept.extend(&buffer[..length]);
        if kept.len() > 2 * KEPT {
            kept.drain(..KEPT);
        }
    }
    kept
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let (repo, program) = (context.repo()?, &args.command[0]);
    // Windows itself only tries `.exe`, and `npm` is `npm.cmd`.
    let found = which::which_in(
        program,
        std::env::var_os("PATH"),
        std::path::absolute(context.directory()).map_err(Error::io(context.directory()))?,
    )
    .ok()
    .filter(|_| cfg!(windows));
    let mut command = Command::new(found.unwrap_or(program.into()));
    command
        .args(&args.command[1..])
        .current_dir(context.directory())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| Error::git(format!("start `{program}`"), error))?;
    let (out, err) = (child.stdout.take(), child.stderr.take());
    let output = std::thread::scope(|scope| {
        let errors = scope.spawn(|| relay(err, std::io::stderr()));
        // With --json, standard output is for the report alone.
        let out = if context.json { relay(out, std::io::stderr()) } else { relay(out, std::io::stdout()) };
        [out, errors.join().unwrap_or_default()].join(&b'\n')
    });
    let status = child.wait().map_err(Error::io(program.as_ref()))?;
    let mut focus = Focus::default();
    focus.error = String::from_utf8_lossy(&output).into_owned();
    focus.command = args.command.join(" ");
    let triage = (!status.success()).then(|| repo.search().triage(&focus)).transpose()?;
    let report = replies::Healed {
        command: &args.command,
        exit_code: status.code(),
        success: status.success(),
        triage: triage.as_ref(),
    };
    context.unpaged().report(&report, |page| {
        if let Some(triage) = &triage {
            records::recall_report(
                page.end().line(Tone::Bad, format_args!("`{program}` failed with {status}")),
                triage,
            );
        }
    })?;
    Ok(triage.map_or(Exit::Clean, |triage| context.conclude(&triage.sources, Exit::CommandFailed)))
}
