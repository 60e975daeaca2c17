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

/// Whether an anchor names a type of file in every directory, as `**/*.py` does.
pub fn is_everywhere(anchor: &str) -> bool {
    anchor.strip_prefix("**/*.").is_some_and(|extension| !extension.contains(['/', '*']))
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

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// A file, a directory or a glob. `*` stays within a directory and `**` crosses them.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    /// The length of the leading components that hold no wildcard.
    fixed: usize,
    glob: OnceCell<Vec<GlobMatcher>>,
}

impl Pattern {
    pub fn new(text: String) -> Self {
        let fixed = text.find(WILDCARDS).map_or(text.len(), |at| parent(&text[..at]).len());
        Self { text, fixed, glob: OnceCell::new() }
    }

    /// What its owner meant by a text: leading names that `is_real` knows are taken as they stand,
    /// as `[id]` is in `app/[id]/*.tsx` where there is such a directory.
    pub fn as_meant(text: String, is_real: impl Fn(&str) -> bool) -> Self {
        let mut pattern = Self::new(text);
        let real_length = pattern.possible_bases().find(|base| is_real(base)).map(str::len);
        if let Some(length) = real_length {
            let rest = &pattern.text[length..];
            pattern.fixed = length + rest.find(WILDCARDS).map_or(rest.len(), |at| parent(&rest[..at]).len());
        }
        pattern
    }

    /// The longer bases that it has if its wildcards turn out to be part of real names, longest first.
    pub fn possible_bases(&self) -> impl Iterator<Item = &str> {
        let could_be_name = |base: &&str| !base.contains('*');
        ancestors(&self.text).take_while(|base| base.len() > self.fixed).filter(could_be_name)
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
        let globs = self.glob.get_or_init(|| self.compile());
        globs.iter().any(|glob| ancestors(path).any(|path| glob.is_match(path)))
    }

    /// Behind a wildcard nothing shows whether brackets are part of a name, so they may be either.
    fn compile(&self) -> Vec<GlobMatcher> {
        let (base, rest) = (globset::escape(self.base()), &self.text[self.fixed..]);
        let literal_brackets: String =
            rest.chars().map(|c| if "[]".contains(c) { format!("[{c}]") } else { c.to_string() }).collect();
        let mut readings = vec![rest, &literal_brackets];
        readings.dedup();
        let build =
            |rest: &str| GlobBuilder::new(&format!("{base}{rest}")).literal_separator(true).build().ok();
        readings.into_iter().filter_map(build).map(|glob| glob.compile_matcher()).collect()
    }

    /// Whether some file could be covered by both.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.covers(other.as_str()) || other.covers(self.as_str())
    }
}
