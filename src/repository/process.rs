//! Running another program for a limited time.

use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

/// A program that prints more than this is stopped, before it fills the disk.
pub const FLOOD: u64 = 256 << 20;

pub struct Finished {
    /// `None` if it had to be stopped.
    pub status: Option<ExitStatus>,
    /// The end of what it printed, on both streams.
    pub output: String,
}

/// Runs a command, and ends all that it has started when it ends, when its time is up, or when this
/// process dies. The last `kept` bytes of its output are returned. They go through a file, which a stray
/// grandchild cannot hold open against us.
pub fn run_bounded(
    command: &mut Command,
    limit: Duration,
    kept: u64,
    may_go_on: impl Fn() -> bool,
) -> io::Result<Finished> {
    let mut log = tempfile::tempfile()?;
    let mut group = Group::start(command.stdout(log.try_clone()?).stderr(log.try_clone()?))?;
    let start = Instant::now();
    let status = loop {
        match group.child.try_wait()? {
            None if start.elapsed() < limit && may_go_on() && log.metadata()?.len() < FLOOD => {
                std::thread::sleep(
                    (start.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(50)),
                );
            }
            status => break status,
        }
    };
    drop(group);
    let mut tail = Vec::new();
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(kept)))?;
    log.take(kept).read_to_end(&mut tail)?;
    Ok(Finished { status, output: String::from_utf8_lossy(&tail).into_owned() })
}

/// A child with all of its descendants. Dropping it ends them.
struct Group {
    child: Child,
    /// A process group of its own is out of reach of Ctrl-C. So it is led by a shell that kills it as soon
    /// as its input closes, which the system sees to however we die.
    #[cfg(unix)]
    leader: Child,
}

impl Group {
    #[cfg(unix)]
    fn start(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut leader = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        match command.process_group(leader.id().cast_signed()).spawn() {
            Ok(child) => Ok(Self { child, leader }),
            Err(error) => leader.wait().and(Err(error)),
        }
    }

    #[cfg(not(unix))]
    fn start(command: &mut Command) -> io::Result<Self> {
        Ok(Self { child: command.spawn()? })
    }
}

impl Drop for Group {
    /// Failures here mean that the processes are already gone.
    fn drop(&mut self) {
        // Waiting closes its input first.
        #[cfg(unix)]
        let _ = self.leader.wait();
        // It finds descendants only through a process that is still there.
        #[cfg(windows)]
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ =
                Command::new("taskkill").args(["/T", "/F", "/PID", &self.child.id().to_string()]).output();
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Whether a process of this user is still there. Where that cannot be asked, none is.
pub fn is_running(id: u32) -> bool {
    #[cfg(unix)]
    return rustix::process::Pid::from_raw(id.cast_signed())
        .is_some_and(|id| rustix::process::test_kill_process(id).is_ok());
    #[cfg(not(unix))]
    {
        let _ = id;
        false
    }
}
