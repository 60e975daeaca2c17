//! Reading many neighbouring versions of trees or files from the packs.
//!
//! Most objects are stored as a delta on another. gix keeps only the object that was asked for, so the
//! next one unpacks most of the same chain again. Here every link is kept, for all threads, and reading
//! a history's trees takes a third of the time.

use std::cell::RefCell;
use std::hash::RandomState;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use clru::{CLruCache, CLruCacheConfig, WeightScale};
use gix::objs::Kind;
use gix::odb::pack::Bundle;
use gix::odb::pack::data::entry::Header;
use gix::odb::pack::data::{self, Entry};
use gix::zlib::Inflate;

use crate::protocol::limits;

const KEPT_BYTES: NonZeroUsize = NonZeroUsize::new(32 << 20).unwrap();
/// A larger object is left to gix.
const LARGEST: usize = limits::SOURCE.bytes;

/// The number of a pack, and an offset in it.
type Place = (usize, u64);
type Object = (Kind, Arc<Vec<u8>>);
type Recent = CLruCache<Place, Object, RandomState, BySize>;

struct BySize;

impl WeightScale<Place, Object> for BySize {
    fn weight(&self, _: &Place, (_, bytes): &Object) -> usize {
        bytes.len() + 100
    }
}

pub struct Packs {
    store: Arc<gix::odb::Store>,
    bundles: OnceLock<Vec<Bundle>>,
    recent: Mutex<Recent>,
}

fn inflated(pack: &data::File, entry: &Entry) -> Option<Vec<u8>> {
    thread_local!(static INFLATE: RefCell<Inflate> = RefCell::default());
    let mut bytes = vec![0; usize::try_from(entry.decompressed_size).ok().filter(|size| *size <= LARGEST)?];
    INFLATE.with_borrow_mut(|inflate| pack.decompress_entry(entry, inflate, &mut bytes)).ok()?;
    Some(bytes)
}

/// Takes a size from the start of a delta. It has seven bits in each byte, the lowest first.
fn take_size(delta: &mut &[u8]) -> Option<usize> {
    let length = delta.iter().take(4).position(|byte| *byte < 0x80)? + 1;
    Some(delta.split_off(..length)?.iter().rfold(0, |size, byte| size << 7 | usize::from(byte & 0x7f)))
}

/// Takes a number of up to four bytes, of which only those that have their bit in `present` are stored.
fn take_sparse(delta: &mut &[u8], present: u8) -> Option<usize> {
    let mut stored = (0..4).filter(|place| present & 1 << place != 0);
    stored.try_fold(0, |number, place| Some(number | usize::from(*delta.split_off_first()?) << (8 * place)))
}

/// Applies a delta, whose form gitformat-pack(5) gives.
fn patched(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    take_size(&mut delta).filter(|size| *size == base.len())?;
    let size = take_size(&mut delta).filter(|size| *size <= LARGEST)?;
    let mut result = Vec::with_capacity(size);
    while let Some(&command) = delta.split_off_first().filter(|_| result.len() <= size) {
        result.extend_from_slice(if command < 0x80 {
            delta.split_off(..usize::from(command))?
        } else {
            let (start, length) =
                (take_sparse(&mut delta, command)?, take_sparse(&mut delta, command >> 4 & 7)?);
            base.get(start..)?.get(..if length == 0 { 1 << 16 } else { length })?
        });
    }
    (result.len() == size).then_some(result)
}

impl Packs {
    pub fn new(store: Arc<gix::odb::Store>) -> Self {
        let recent = CLruCache::with_config(CLruCacheConfig::new(KEPT_BYTES).with_scale(BySize));
        Self { store, bundles: OnceLock::new(), recent: Mutex::new(recent) }
    }

    fn recent(&self) -> MutexGuard<'_, Recent> {
        self.recent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Our own packs and those of the alternates, the largest first.
    fn open(&self) -> Vec<Bundle> {
        let folders = self
            .store
            .alternate_db_paths()
            .unwrap_or_default()
            .into_iter()
            .chain([self.store.path().to_owned()]);
        let files = folders.flat_map(|folder| folder.join("pack").read_dir()).flatten().flatten();
        let indexes =
            files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|end| end == "idx"));
        let mut bundles: Vec<_> =
            indexes.filter_map(|path| Bundle::at(path, self.store.object_hash()).ok()).collect();
        bundles.sort_by_key(|bundle| std::cmp::Reverse(bundle.index.num_objects()));
        bundles
    }

    /// `None` leaves the object to gix: it is loose, large or damaged, or a delta on one that is named by its id.
    pub fn read(&self, id: &gix::oid) -> Option<Object> {
        let mut bundles = self.bundles.get_or_init(|| self.open()).iter().enumerate();
        let (number, pack, mut offset) = bundles.find_map(|(number, Bundle { pack, index })| {
            Some((number, pack, index.pack_offset_at_index(index.lookup(id)?)))
        })?;
        let keep = |offset, object: Object| {
            let _ = self.recent().put_with_weight((number, offset), object.clone());
            object
        };
        let mut deltas = Vec::new();
        let base = loop {
            if let Some(known) = self.recent().get(&(number, offset)) {
                break known.clone();
            }
            let entry = pack.entry(offset).ok()?;
            let Header::OfsDelta { base_distance } = entry.header else {
                break keep(offset, (entry.header.as_kind()?, Arc::new(inflated(pack, &entry)?)));
            };
            let next = entry.checked_base_pack_offset(base_distance).filter(|next| *next < offset)?;
            deltas.push((std::mem::replace(&mut offset, next), entry));
        };
        deltas.iter().try_rfold(base, |(kind, base), (offset, entry)| {
            Some(keep(*offset, (kind, Arc::new(patched(&base, &inflated(pack, entry)?)?))))
        })
    }
}
