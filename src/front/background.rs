//! Work that goes on after this process has answered.

use std::path::Path;
use std::process::{Command, Stdio};

/// Starts `git-scars index`, so that the next call finds the index filled and any late advice finished. If it
/// cannot be started, that call is only slower.
pub fn index(directory: &Path) {
    start(directory, &["index", "--unless-busy"]);
}

/// Has an offer of notes watched until its push is over. If publishing then fails, `doctor` says so.
pub fn watch(directory: &Path, offer: &str) {
    start(directory, &["notes", "push", "--watch", offer]);
}

fn start(directory: &Path, arguments: &[&str]) {
    let Ok(program) = std::env::current_exe() else { return };
    let mut command = Command::new(program);
    command.args(arguments).current_dir(directory);
    // A commit's temporary staging area is gone by the time that this reads anything.
    command.env_remove("GIT_INDEX_FILE");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let _ = command.spawn();
}
