//! JSONL files that only grow.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::files;
use super::sources::Unreadable;
use crate::protocol::format::jsonl;
use crate::protocol::limits;
use crate::protocol::text::escape_json;
use crate::{Error, Result};

/// Adds one line. Writers take turns, and a line that a crash left torn is not continued.
pub fn append(path: &Path, item: &impl Serialize) -> Result<()> {
    let line = format!("{}\n", escape_json(&serde_json::json!(item).to_string()));
    limits::SCAR_FILE.check("the entry", line.len())?;
    let attempt = || {
        std::fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = File::options().create(true).read(true).append(true).open(path)?;
        file.lock()?;
        let (length, mut last) = (file.metadata()?.len(), [b'\n']);
        if length > 0 {
            file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last))?;
        }
        let written = file.write_all(format!("{}{line}", if last == [b'\n'] { "" } else { "\n" }).as_bytes());
        written.and_then(|()| file.sync_all()).inspect_err(|_| drop(file.set_len(length)))
    };
    attempt().map_err(Error::io(path))
}

/// On Windows, a read fails while a writer has its lock.
fn text_between_writes(path: &Path) -> Result<String> {
    let file = File::open(path).map_err(Error::io(path))?;
    if cfg!(windows) {
        // Where the file system has no locks, no writer holds one.
        let _ = file.lock_shared();
    }
    files::read_stream(file, path, limits::INPUT)
}

/// The lines that can be read, and the faults of the others. A missing file has none of either.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<(Vec<T>, Vec<Unreadable>)> {
    let text = if path.exists() { text_between_writes(path)? } else { String::new() };
    let (mut items, mut faults) = (Vec::new(), Vec::new());
    for line in jsonl::read(&text) {
        match line {
            Ok((_, item)) => items.push(item),
            Err(fault) => faults
                .push(Unreadable::syntax(&path.file_name().unwrap_or_default().to_string_lossy(), &fault)),
        }
    }
    Ok((items, faults))
}
