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
    match std::path::absolute(directory) {
        // Windows lets nobody remove a folder that a process is in, such as a worktree after its last push.
        Ok(directory) if cfg!(windows) => command.current_dir(std::env::temp_dir()).arg("-C").arg(directory),
        _ => command.current_dir(directory),
    };
    command.args(arguments);
    // A commit's temporary staging area is gone by the time that this reads anything.
    command.env_remove("GIT_INDEX_FILE");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};
        // With no console at all, each git that it starts would open a window.
        let out_of_the_terminals_reach = CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW;
        std::os::windows::process::CommandExt::creation_flags(&mut command, out_of_the_terminals_reach);
    }
    let _ = command.spawn();
}

/// On Windows a child inherits our standard streams besides those that it is given, and whoever reads ours then
/// waits until that child has ended too.
#[cfg(windows)]
#[allow(unsafe_code)]
pub fn keep_streams_from_children() {
    use std::io::{stderr, stdin, stdout};
    use std::os::windows::io::AsRawHandle;
    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    for stream in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()] {
        // SAFETY: it takes no pointer to memory, and only reports failure for a handle that is not open.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}
