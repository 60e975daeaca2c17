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

pub fn remove_if_exists(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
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

/// Removes the drafts that killed writers left in a folder of our own. A live writer has its draft
/// locked.
pub fn sweep_drafts(directory: &Path) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let is_draft = entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes());
        if is_draft && File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok()) {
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
pub fn replace(path: &Path, fill: impl FnOnce(&mut File) -> std::io::Result<()>) -> Result<()> {
    let attempt = || {
        let mut draft = draft_beside(path)?;
        if let Ok(existing) = fs::metadata(path) {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        fill(draft.as_file_mut())?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(Error::io(path))
}

/// Waits for a turn among our own processes. The system releases it when the holder dies. `None`
/// if it cannot be had in time, or at all.
pub fn lock(path: &Path, patience: Duration) -> Option<File> {
    fs::create_dir_all(path.parent()?).ok()?;
    let (file, start) = (File::create(path).ok()?, Instant::now());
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
    let draft =
        tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(directory, |path| File::create_new(path))?;
    // Where the file system has no locks, a sweep cannot take one either.
    let _ = draft.as_file().try_lock();
    Ok(draft)
}
