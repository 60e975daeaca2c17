//! Work that goes on after this process has answered.

use std::path::Path;
use std::process::{Command, Stdio};

/// Starts `git-scars index`, detached, so that the next call finds the index filled. If it cannot be
/// started, that call is only slower.
pub fn index(directory: &Path) {
    let Ok(program) = std::env::current_exe() else { return };
    let mut command = Command::new(program);
    command.args(["index", "--unless-busy"]).current_dir(directory);
    // A commit's temporary staging area is gone by the time that this reads anything.
    command.env_remove("GIT_INDEX_FILE");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let _ = command.spawn();
}
