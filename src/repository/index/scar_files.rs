//! The scar files of a working tree. A file is opened only when its size or times have changed.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::Index;
use super::cues;
use super::listing::{ListedFile, NO_STAMP, ScarListing, Summary, short_hash};
use super::schema::{SCAR_FILE, SCAR_LINES, SCAR_LISTING};
use crate::protocol::format::jsonl::{self, ScarLine};
use crate::protocol::format::scar::{self, ScarFile};
use crate::protocol::oid::Oid;
use crate::protocol::record::Key;
use crate::protocol::{limits, path, text};
use crate::repository::files;
use crate::repository::git::Objects;
use crate::repository::sources::Unreadable;

/// A file system that keeps no fractions of a second may count in twos, as FAT does.
const COARSE_TICK: Duration = Duration::from_secs(2);
/// Others take their times from a clock that ticks at least every 16 ms.
const FINE_TICK: Duration = Duration::from_millis(20);

/// The hash of a text file, the same on a CRLF checkout.
pub fn content_hash(text: &str) -> u64 {
    text::hash(text.replace("\r\n", "\n"))
}

fn is_scar_file(name: &str) -> bool {
    path::extension(name) == "md" && !name.starts_with('.') && !name.eq_ignore_ascii_case("readme.md")
}

/// A file that changed within the clock's resolution could change again with the same stamp.
fn stamp(meta: &Metadata, now: SystemTime) -> u64 {
    let since_epoch = |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let modified = meta.modified().map(since_epoch).unwrap_or_default();
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        Duration::new(meta.ctime() as u64, meta.ctime_nsec() as u32)
    };
    #[cfg(not(unix))]
    let changed = modified;
    let resolution = if changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
    if since_epoch(now).saturating_sub(changed) < resolution {
        return NO_STAMP;
    }
    let parts = [meta.len().into(), modified.as_nanos(), changed.as_nanos()];
    text::hash(parts.map(u128::to_le_bytes).as_flattened())
}

/// A scar file that has been found and not opened.
struct FileOnDisk {
    /// Relative to the repository root.
    path: String,
    location: PathBuf,
    meta: Metadata,
}

/// The scar files in a working tree. The places that cannot be listed are added to `failures`.
fn find_on_disk(root: &Path, failures: &mut ScarListing) -> Vec<FileOnDisk> {
    let mut found = Vec::new();
    let mut directories = vec![scar::DIRECTORY.to_owned()];
    while let Some(directory) = directories.pop() {
        let entries = match fs::read_dir(root.join(&directory)) {
            Ok(entries) => entries,
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            Err(error) => {
                failures.push(ListedFile::failed(&directory, &error.to_string()));
                continue;
            }
        };
        for entry in entries {
            let (meta, entry) = match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
                Ok(described) => described,
                Err(error) if files::is_absence(&error) => continue,
                Err(error) => {
                    failures.push(ListedFile::failed(&directory, &error.to_string()));
                    continue;
                }
            };
            let name = path::from_bytes(entry.file_name().as_encoded_bytes());
            let path = path::join(&directory, &name);
            if meta.is_dir() {
                directories.push(path);
            } else if is_scar_file(&name) {
                found.push(FileOnDisk { path, location: entry.path(), meta });
            }
        }
    }
    found
}

impl Index {
    /// The scar files in a working tree, by path.
    pub fn scar_files(&self, root: &Path) -> ScarListing {
        let key = root.as_os_str().as_encoded_bytes();
        let stored = self.cache.get(&SCAR_LISTING, key).unwrap_or_default();
        let stored_count = stored.len();
        let mut known: HashMap<_, _> =
            stored.into_iter().map(|listed| (listed.path.clone(), listed)).collect();

        let now = SystemTime::now();
        let mut listing = ScarListing::new();
        let mut has_read_any = false;
        for file in find_on_disk(root, &mut listing) {
            let stamp = stamp(&file.meta, now);
            match known.remove(&file.path) {
                Some(listed) if stamp != NO_STAMP && listed.stamp == stamp => listing.push(listed),
                _ => {
                    has_read_any = true;
                    listing.push(self.list_afresh(file, stamp));
                }
            }
        }
        listing.sort_by(|a, b| a.path.cmp(&b.path));
        if has_read_any || listing.len() != stored_count {
            self.cache.put(&SCAR_LISTING, key, &listing);
        }
        listing
    }

    fn list_afresh(&self, FileOnDisk { path, location, meta }: FileOnDisk, stamp: u64) -> ListedFile {
        let state = self.read_scar_file(&path, &location, &meta);
        // Permissions can be mended without a trace in the stamp.
        let could_not_open = state.as_ref().is_err_and(|fault| fault.line.is_none() && !fault.over_limit);
        ListedFile { path, stamp: if could_not_open { NO_STAMP } else { stamp }, state }
    }

    /// The scar files in a commit's tree, for a repository that has no working tree.
    pub fn committed_scar_files(&self, objects: &Objects, tree: Oid) -> ScarListing {
        let Some(directory) = objects.lookup(tree, scar::DIRECTORY) else { return ScarListing::new() };
        let files = match objects.files(directory) {
            Ok(files) => files,
            Err(error) => return vec![ListedFile::failed(scar::DIRECTORY, &error.chain())],
        };
        let files =
            files.into_iter().filter_map(|file| Some((path::join(scar::DIRECTORY, &file.path), file.new?)));
        self.scar_files_in_blobs(objects, files)
    }

    pub fn scar_files_in_blobs(
        &self,
        objects: &Objects,
        files: impl Iterator<Item = (String, Oid)>,
    ) -> ScarListing {
        let read = |(path, blob): (String, Oid)| {
            let state = match (objects.text(blob, limits::SCAR_FILE), objects.size(blob)) {
                (Some(text), _) => self.summarise(&path, &text),
                (None, Some(_)) => Err(Unreadable::over_limit(&path, &limits::SCAR_FILE.excess())),
                (None, None) => Err(Unreadable::new(&path, "its content is not in this clone")),
            };
            ListedFile { path, stamp: NO_STAMP, state }
        };
        files.filter(|(path, _)| is_scar_file(path::file_name(path))).map(read).collect()
    }

    fn read_scar_file(&self, path: &str, file: &Path, meta: &Metadata) -> Result<Summary, Unreadable> {
        if !meta.is_file() {
            return Err(Unreadable::new(path, "a scar file must be a regular file, and not a link"));
        }
        if meta.len() > limits::SCAR_FILE.bytes as u64 {
            return Err(Unreadable::over_limit(path, &limits::SCAR_FILE.excess()));
        }
        let bytes = fs::read(file).map_err(|error| Unreadable::new(path, &error.to_string()))?;
        self.summarise(path, &text::decode(&bytes))
    }

    fn summarise(&self, path: &str, text: &str) -> Result<Summary, Unreadable> {
        let scar = ScarFile::parse(text).map_err(|fault| Unreadable::syntax(path, &fault))?;
        self.keep(path, scar, content_hash(text))
    }

    /// The lines of a `scars.jsonl`, each as if it were a file.
    pub fn scar_lines(&self, path: &str, text: &str) -> ScarListing {
        let content = content_hash(text);
        if let Some((stored_content, listing)) = self.cache.get(&SCAR_LINES, path)
            && stored_content == content
        {
            return listing;
        }
        let mut listing = ScarListing::new();
        for line in jsonl::read(text) {
            let state = match line {
                Ok((_, line)) => self.summarise_line(path, &line),
                Err(fault) => Err(Unreadable::syntax(path, &fault)),
            };
            listing.push(ListedFile { path: path.to_owned(), stamp: NO_STAMP, state });
        }
        self.cache.put(&SCAR_LINES, path, &(content, listing.clone()));
        listing
    }

    fn summarise_line(&self, path: &str, line: &ScarLine) -> Result<Summary, Unreadable> {
        let summary = self.keep(path, line.as_file(), text::hash(format!("{line:?}")))?;
        Ok(Summary { appended: Some(jsonl::seconds(&line.created_at).unwrap_or(0)), ..summary })
    }

    /// Stores a parsed scar, with the screen's verdict, under the hash of its text, and sums it up.
    fn keep(&self, path: &str, scar: ScarFile, content: u64) -> Result<Summary, Unreadable> {
        let block = scar.block();
        if let Some(large) = block.trailers().iter().find(|t| t.value.len() > limits::VALUE.bytes) {
            return Err(Unreadable::over_limit(path, &format!("`{}` {}", large.key, limits::VALUE.excess())));
        }
        let mut cues: Vec<_> = cues::of_text(&block).iter().map(|(cue, _)| short_hash(cue)).collect();
        cues.sort_unstable();
        let summary = Summary {
            content,
            appended: None,
            id: scar.record_id(),
            name: scar.id.clone(),
            refers: block.all(Key::Supersedes).chain(block.all(Key::Follows)).map(str::to_owned).collect(),
            places: cues::places(&block),
            symbols: scar.anchors.symbols.clone(),
            fix: Oid::from_hex(&scar.fix_commit),
            cues,
        };
        self.cache.get_or(&SCAR_FILE, summary.content.to_le_bytes(), || {
            let hostile = scar.is_hostile();
            Some((scar, hostile))
        });
        Ok(summary)
    }
}
