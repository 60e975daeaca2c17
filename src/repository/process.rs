//! Running another program for a limited time.

use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

/// How much of the end of its output is kept.
const TAIL: u64 = 64 << 10;
/// A program that prints more than this is stopped, before it fills the disk.
const FLOOD: u64 = 256 << 20;

pub struct Finished {
    /// `None` if it had to be stopped.
    pub status: Option<ExitStatus>,
    /// The end of what it printed, on both streams.
    pub output: String,
}

/// Runs a command in a process group of its own, and ends the whole group when the command ends
/// or its time is up. Output goes to a file, which a stray grandchild cannot hold open against us.
pub fn run_bounded(
    command: &mut Command,
    limit: Duration,
    may_go_on: impl Fn() -> bool,
) -> io::Result<Finished> {
    let mut log = tempfile::tempfile()?;
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut child = command.stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?;
    let start = Instant::now();
    let status = loop {
        match child.try_wait()? {
            None if start.elapsed() < limit && may_go_on() && log.metadata()?.len() < FLOOD => {
                std::thread::sleep(
                    (start.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(50)),
                );
            }
            status => break status,
        }
    };
    end_group(&mut child);
    let mut tail = Vec::new();
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(TAIL)))?;
    log.take(TAIL).read_to_end(&mut tail)?;
    Ok(Finished { status, output: String::from_utf8_lossy(&tail).into_owned() })
}

/// Failures here mean that the processes are already gone.
fn end_group(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::KILL,
    );
    #[cfg(windows)]
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
    let _ = child.kill().and_then(|()| child.wait());
}
