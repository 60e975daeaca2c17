//! Bounded reads and atomic writes.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::protocol::limits::Limit;
use crate::protocol::text;
use crate::{Error, Result};

/// How the name of a file starts while it is being written.
const DRAFT_PREFIX: &str = ".tmp";
/// How long to wait for another program, such as a virus scanner, to let go of a file on Windows.
const IN_USE_PATIENCE: Duration = Duration::from_millis(400);

/// Reads a stream as text, and stops as soon as it is past the limit.
pub fn read_stream(stream: impl Read, name: &Path, limit: Limit) -> Result<String> {
    let mut bytes = Vec::new();
    stream.take(limit.bytes as u64 + 1).read_to_end(&mut bytes).map_err(Error::io(name))?;
    limit.check(&name.to_string_lossy(), bytes.len())?;
    Ok(text::decode(&bytes).into_owned())
}

pub fn read_text(path: &Path, limit: Limit) -> Result<String> {
    let file = File::open(path).map_err(Error::io(path))?;
    limit.check(&path.to_string_lossy(), file.metadata().map_or(0, |meta| meta.len() as usize))?;
    read_stream(file, path, limit)
}

/// Like [`read_text`]. A file that is not there is no error, and any other failure is one.
pub fn read_if_exists(path: &Path, limit: Limit) -> Result<Option<String>> {
    match read_text(path, limit) {
        Err(Error::Io { source, .. }) if is_absence(&source) => Ok(None),
        read => read.map(Some),
    }
}

/// Whether an error only says that there is no such file.
pub fn is_absence(error: &std::io::Error) -> bool {
    matches!(error.kind(), std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory)
}

/// Makes a change that Windows refuses while another program has the file open.
fn once_free(change: impl Fn() -> std::io::Result<()>) -> std::io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &std::io::Error| {
        cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
    };
    let start = Instant::now();
    loop {
        match change() {
            Err(error) if is_in_use(&error) && start.elapsed() < IN_USE_PATIENCE => {
                std::thread::sleep(Duration::from_millis(10))
            }
            outcome => return outcome,
        }
    }
}

pub fn remove_if_exists(path: &Path) -> Result<()> {
    match once_free(|| fs::remove_file(path)) {
        Err(error) if !is_absence(&error) => Err(Error::io(path)(error)),
        _ => Ok(()),
    }
}

/// Removes a file, or a folder with all that is in it.
pub fn remove_all(path: &Path) -> Result<()> {
    if path.is_dir() { fs::remove_dir_all(path).map_err(Error::io(path)) } else { remove_if_exists(path) }
}

/// Removes a folder that has nothing in it. Returns whether it did.
pub fn remove_if_empty(folder: &Path) -> bool {
    fs::remove_dir(folder).is_ok()
}

/// Removes the drafts in a folder of our own, in which nobody is writing. Killed writers have left them.
pub fn sweep_drafts(directory: &Path) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes()) {
            // One that cannot be removed now is tried again by the next sweep.
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Writes a file so that a reader, or a crash, sees the old content or the new and nothing between.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    replace(path, |file| file.write_all(content.as_ref()).and_then(|()| file.sync_all()))
}

/// Like [`write`], with the content streamed by `fill`. An existing file keeps its permissions.
/// The caller must not have it open: on Windows, only some file systems can replace an open file.
pub fn replace(path: &Path, fill: impl FnOnce(&mut File) -> std::io::Result<()>) -> Result<()> {
    let attempt = || {
        let mut draft = draft_beside(path)?;
        if let Ok(existing) = fs::metadata(path) {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        fill(draft.as_file_mut())?;
        // On Windows, `persist` fails if anyone is reading the old file, and `rename` seldom does.
        let mut draft = draft.into_temp_path();
        once_free(|| fs::rename(&draft, path))?;
        draft.disable_cleanup(true);
        Ok(())
    };
    attempt().map_err(Error::io(path))
}

/// Waits for a turn among our own processes. The system releases it when the holder dies. `None`
/// if it cannot be had in time, or at all.
pub fn lock(path: &Path, patience: Duration) -> Option<File> {
    fs::create_dir_all(path.parent()?).ok()?;
    let file = File::options().write(true).create(true).truncate(false).open(path).ok()?;
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) if start.elapsed() < patience => {
                std::thread::sleep(Duration::from_millis(2))
            }
            result => return result.ok().map(|()| file),
        }
    }
}

/// Writes a new file atomically, and fails if one is there.
pub fn create(path: &Path, content: &str) -> Result<()> {
    let attempt = || {
        let mut draft = draft_beside(path)?;
        draft.write_all(content.as_bytes()).and_then(|()| draft.as_file().sync_all())?;
        draft.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|error| match error.kind() {
        std::io::ErrorKind::AlreadyExists => {
            Error::invalid(format!("{} exists already", path.display()), "edit or remove it")
        }
        _ => Error::io(path)(error),
    })
}

fn draft_beside(path: &Path) -> std::io::Result<tempfile::NamedTempFile> {
    let directory = path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(directory)?;
    tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(directory, |path| File::create_new(path))
}
