//! An immutable hash table in one file.
//!
//! ```text
//! header     version, id, base id, bucket count, checksum     five little-endian u64
//! directory  where each bucket starts, and where the last ends     u64 each
//! buckets    checksum, then (key length, value length, key, value)…     u64, u32, u32, bytes
//! ```
//!
//! A lookup reads one bucket and checks it, so damage is noticed and never served. Files are only
//! ever replaced whole, so readers need no lock.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const HEADER: u64 = 40;
/// A table up to this size, or else its directory, is kept in memory once that would have been
/// cheaper: after a read for each of its pages.
const SMALL: u64 = 512 << 10;
const PAGE: u64 = 4096;

/// `build.rs` makes it from the library's source, so an index is only used by the code that wrote it.
const VERSION: &str = env!("SOURCE_DIGEST");

/// The file failed a check.
pub struct Damaged;

enum Source {
    File(File),
    Memory(Vec<u8>),
}

pub struct Table {
    source: RefCell<Source>,
    pub size: u64,
    pub id: u64,
    /// The id of the table that this one adds to.
    pub base: u64,
    buckets: u64,
    reads: Cell<u64>,
    kept: OnceCell<Vec<u8>>,
}

fn numbers(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().map(|chunk| u64::from_le_bytes(*chunk)).collect()
}

fn read_at(file: &File, start: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length as usize];
    #[cfg(unix)]
    std::os::unix::fs::FileExt::read_exact_at(file, &mut bytes, start)?;
    #[cfg(not(unix))]
    {
        let mut file = file;
        file.seek(SeekFrom::Start(start))?;
        io::Read::read_exact(&mut file, &mut bytes)?;
    }
    Ok(bytes)
}

type Pair<'a> = (&'a [u8], &'a [u8]);

/// The pairs of a bucket, if its checksum holds.
fn pairs(bucket: &[u8], number: u64) -> Result<Vec<Pair<'_>>, Damaged> {
    let (checksum, mut rest) = bucket.split_first_chunk().ok_or(Damaged)?;
    if u64::from_le_bytes(*checksum) != xxh3_64_with_seed(rest, number) {
        return Err(Damaged);
    }
    let mut pairs = Vec::new();
    while let Some((lengths, after)) = rest.split_first_chunk() {
        let lengths = u64::from_le_bytes(*lengths);
        let (key, after) = after.split_at_checked(lengths as u32 as usize).ok_or(Damaged)?;
        let (value, after) = after.split_at_checked((lengths >> 32) as usize).ok_or(Damaged)?;
        pairs.push((key, value));
        rest = after;
    }
    Ok(pairs)
}

impl Table {
    /// `None` if the file is missing, damaged or of another version.
    pub fn open(path: &Path) -> Option<Self> {
        let file = File::open(path).ok()?;
        Self::of(file.metadata().ok()?.len(), Source::File(file))
    }

    /// Like [`Self::open`], and leaves the file closed, so that anyone can replace it on Windows too.
    pub fn load(path: &Path) -> Option<Self> {
        let bytes = std::fs::read(path).ok()?;
        Self::of(bytes.len() as u64, Source::Memory(bytes))
    }

    /// Lets go of the file, which is about to be replaced. What cannot be read after that counts as damage.
    pub fn close(&self) {
        self.source.replace(Source::Memory(Vec::new()));
    }

    fn of(size: u64, source: Source) -> Option<Self> {
        let (source, reads, kept) = (RefCell::new(source), Cell::new(0), OnceCell::new());
        let mut table = Self { size, source, id: 0, base: 0, buckets: 0, reads, kept };
        let header = table.read_source(0, HEADER).ok()?;
        let [version, id, base, buckets, checksum] = numbers(&header)[..] else { return None };
        (table.id, table.base, table.buckets) = (id, base, buckets);
        let sound =
            version == xxh3_64(VERSION.as_bytes()) && checksum == xxh3_64(&header[..32]) && buckets > 0;
        sound.then_some(table)
    }

    fn directory_end(&self) -> u64 {
        HEADER + 8 + self.buckets * 8
    }

    fn read(&self, start: u64, end: u64) -> Result<Cow<'_, [u8]>, Damaged> {
        self.reads.set(self.reads.get() + 1);
        let length = if self.size <= SMALL { self.size } else { self.directory_end() };
        if end > length || length > self.reads.get() * PAGE {
            return self.read_source(start, end).map(Cow::Owned);
        }
        let kept = self.kept.get_or_init(|| self.read_source(0, length).unwrap_or_default());
        kept.get(start as usize..end as usize).map(Cow::Borrowed).ok_or(Damaged)
    }

    fn read_source(&self, start: u64, end: u64) -> Result<Vec<u8>, Damaged> {
        let length = end.checked_sub(start).filter(|_| end <= self.size).ok_or(Damaged)?;
        match &*self.source.borrow() {
            Source::File(file) => read_at(file, start, length).map_err(|_| Damaged),
            Source::Memory(all) => all.get(start as usize..end as usize).map(<[u8]>::to_vec).ok_or(Damaged),
        }
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, Damaged> {
        let number = xxh3_64(key) % self.buckets;
        let bounds = numbers(&self.read(HEADER + number * 8, HEADER + number * 8 + 16)?);
        let bucket = self.read(bounds[0], bounds[1])?;
        Ok(pairs(&bucket, number)?
            .into_iter()
            .find(|(found, _)| *found == key)
            .map(|(_, value)| value.to_vec()))
    }

    pub fn for_each(&self, mut visit: impl FnMut(&[u8], &[u8])) -> Result<(), Damaged> {
        let all = self.read_source(0, self.size)?;
        let directory = all.get(HEADER as usize..self.directory_end() as usize).ok_or(Damaged)?;
        for (number, bounds) in numbers(directory).windows(2).enumerate() {
            let bucket = all.get(bounds[0] as usize..bounds[1] as usize).ok_or(Damaged)?;
            pairs(bucket, number as u64)?.into_iter().for_each(|(key, value)| visit(key, value));
        }
        Ok(())
    }

    pub fn write<'a>(
        file: &mut File,
        base: u64,
        pairs: impl ExactSizeIterator<Item = (&'a Vec<u8>, &'a Vec<u8>)>,
    ) -> io::Result<()> {
        let count = pairs.len() as u64 / 4 + 1;
        let mut pairs: Vec<_> = pairs.map(|(key, value)| (xxh3_64(key) % count, key, value)).collect();
        pairs.sort_unstable_by_key(|(number, ..)| *number);
        let id = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        let mut head = [xxh3_64(VERSION.as_bytes()), id, base, count].map(u64::to_le_bytes).concat();
        head.extend(xxh3_64(&head).to_le_bytes());
        let mut at = HEADER + 8 + count * 8;
        let mut out = BufWriter::with_capacity(1 << 16, file);
        out.seek(SeekFrom::Start(at))?;
        let (mut rest, mut bucket) = (pairs.into_iter().peekable(), Vec::new());
        for number in 0..count {
            bucket.clear();
            while let Some((_, key, value)) = rest.next_if(|(owner, ..)| *owner == number) {
                bucket.extend((key.len() as u64 | (value.len() as u64) << 32).to_le_bytes());
                bucket.extend(key);
                bucket.extend(value);
            }
            out.write_all(&xxh3_64_with_seed(&bucket, number).to_le_bytes())?;
            out.write_all(&bucket)?;
            head.extend(at.to_le_bytes());
            at += 8 + bucket.len() as u64;
        }
        head.extend(at.to_le_bytes());
        out.rewind()?;
        out.write_all(&head)?;
        out.flush()
    }
}
