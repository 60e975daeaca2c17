//! Repository paths: `/`-separated and relative to the root, which is the empty string.

use std::cell::OnceCell;
use std::fmt::Write;

use globset::{GlobBuilder, GlobMatcher};

/// A path from git. Bytes that are not UTF-8 become `\xNN`, so distinct names stay distinct.
pub fn from_bytes(bytes: &[u8]) -> String {
    let mut path = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        path.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(path, "\\x{byte:02x}");
        }
    }
    path
}

/// Resolves `.` and `..`. `None` if the path is absolute or climbs out of the repository.
pub fn normalise(path: &str) -> Option<String> {
    if path.starts_with('/') || path.get(1..3) == Some(":/") {
        return None;
    }
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// An anchor as people write it, with either kind of slash.
pub fn anchor(text: &str) -> Option<String> {
    if text.contains("\\x") { normalise(text) } else { normalise(&text.replace('\\', "/")) }
}

/// Whether `path` is `dir` or lies below it.
pub fn is_within(path: &str, dir: &str) -> bool {
    dir.is_empty() || path.strip_prefix(dir).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(dir, _)| dir)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map_or_else(String::new, |(_, ext)| ext.to_ascii_lowercase())
}

pub fn join(dir: &str, name: &str) -> String {
    if dir.is_empty() || name.is_empty() { format!("{dir}{name}") } else { format!("{dir}/{name}") }
}

/// The path itself, then each directory above it, ending with the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path)))
}

/// A file, a directory or a glob. `*` stays within a directory and `**` crosses them.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    /// The length of the leading components that hold no wildcard.
    fixed: usize,
    glob: OnceCell<Option<GlobMatcher>>,
}

impl Pattern {
    pub fn new(text: String) -> Self {
        let fixed = text.find(['*', '?', '[', '{']).map_or(text.len(), |at| parent(&text[..at]).len());
        Self { text, fixed, glob: OnceCell::new() }
    }

    /// A name that is known to be a real path, whatever characters it has.
    pub fn literal(text: String) -> Self {
        Self { fixed: text.len(), text, glob: OnceCell::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_glob(&self) -> bool {
        self.fixed < self.text.len()
    }

    /// The file or directory that holds everything the pattern can match.
    pub fn base(&self) -> &str {
        &self.text[..self.fixed]
    }

    /// The same pattern after its base was renamed.
    pub fn rebased(&self, base: &str) -> Self {
        let text = join(base, self.text[self.fixed..].trim_start_matches('/'));
        Self { text, fixed: base.len(), glob: OnceCell::new() }
    }

    /// Whether the pattern names `path` or a directory above it.
    pub fn covers(&self, path: &str) -> bool {
        if is_within(path, &self.text) {
            return true;
        }
        if !self.is_glob() || !is_within(path, self.base()) {
            return false;
        }
        let compile = || GlobBuilder::new(&self.text).literal_separator(true).build().ok();
        let glob = self.glob.get_or_init(|| compile().map(|glob| glob.compile_matcher()));
        glob.as_ref().is_some_and(|glob| ancestors(path).any(|path| glob.is_match(path)))
    }

    /// Whether some file could be covered by both.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.covers(other.as_str()) || other.covers(self.as_str())
    }
}
