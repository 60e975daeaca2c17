//! Text on its way into a program and out of it, handled as this library handles it.
//!
//! ```
//! use git_scars::text::{command_line, count};
//!
//! assert_eq!(command_line(["git", "show", "a;b"]), "git show 'a;b'");
//! assert_eq!(count(2, "record"), "2 records");
//! ```

use std::io::Read;
use std::path::Path;

use crate::Result;
use crate::protocol::limits;
use crate::repository::files;

pub use crate::analysis::words::shell::command_line;
pub use crate::protocol::text::{count, escape_json, some_of};

/// The text of a file without its byte order mark. One past the limit for inputs is refused.
pub fn read_file(path: &Path) -> Result<String> {
    files::read_text(path, limits::INPUT)
}

/// Like [`read_file`], for a stream. `name` is what errors call it.
pub fn read_stream(stream: impl Read, name: &str) -> Result<String> {
    files::read_stream(stream, Path::new(name), limits::INPUT)
}

/// Writes a file so that a reader, or a crash, sees the old content or the new and nothing between.
pub fn write_file(path: &Path, content: &str) -> Result<()> {
    files::write(path, content)
}

/// Whether a text holds what looks like a credential.
pub fn has_secret(text: &str) -> bool {
    crate::protocol::trust::secrets::find(text).is_some()
}
