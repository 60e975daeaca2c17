//! Typed keys and values over three layers: a large `base` file, a small `recent` file, and what
//! this process has worked out. Without the files, or with damaged ones, only the last remains,
//! so the same code gives the same answers.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::table::{Damaged, Table};
use crate::Result;
use crate::repository::files;

/// `recent` is rewritten on every save, so past this size it is folded into `base`.
const RECENT_BYTES: u64 = 128 << 10;
/// How long a save waits for that of another process.
const TURN_PATIENCE: Duration = Duration::from_secs(1);

type Pairs = HashMap<Vec<u8>, Vec<u8>>;

/// A family of keys that each hold one `T`.
pub struct Value<T>(u8, PhantomData<T>);

/// A family of keys that each hold a list of `T`, which can be added to without decoding it.
pub struct List<T>(u8, PhantomData<T>);

impl<T> Value<T> {
    pub const fn new(tag: u8) -> Self {
        Self(tag, PhantomData)
    }
}

impl<T> List<T> {
    pub const fn new(tag: u8) -> Self {
        Self(tag, PhantomData)
    }
}

#[derive(Default)]
pub struct Cache {
    /// Where to save, if anywhere.
    directory: Option<PathBuf>,
    base: Option<Rc<Table>>,
    recent: Option<Rc<Table>>,
    /// The `base` that is open, even if this cache has been emptied and does not read it.
    open_base: Option<Rc<Table>>,
    fresh: RefCell<Pairs>,
    damaged: Cell<bool>,
}

fn tagged(tag: u8, key: impl AsRef<[u8]>) -> Vec<u8> {
    [&[tag], key.as_ref()].concat()
}

fn encode(value: &impl Serialize, onto: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, onto).expect("index values are plain data, and a Vec never runs out")
}

/// The items of an encoded list. Its checksum has held, so it ends only where it was meant to.
pub fn items<'a, T: serde::Deserialize<'a>>(mut bytes: &'a [u8]) -> impl Iterator<Item = T> {
    std::iter::from_fn(move || {
        let (item, rest) = postcard::take_from_bytes(bytes).ok()?;
        bytes = rest;
        Some(item)
    })
}

impl Cache {
    pub fn open(directory: PathBuf) -> Self {
        // A table that adds to another is only a part, and cannot stand for the whole.
        let base = Table::open(&directory.join("base")).filter(|table| table.base == 0).map(Rc::new);
        let fits = |recent: &Table| base.as_ref().is_some_and(|base| base.id == recent.base);
        let recent = Table::load(&directory.join("recent")).filter(fits).map(Rc::new);
        Self { directory: Some(directory), open_base: base.clone(), base, recent, ..Self::default() }
    }

    /// An empty cache that replaces this one when it is saved.
    pub fn emptied(&self) -> Self {
        Self { directory: self.directory.clone(), open_base: self.open_base.clone(), ..Self::default() }
    }

    /// Whether a read failed. Whatever was worked out since then must be thrown away.
    pub fn is_damaged(&self) -> bool {
        self.damaged.get()
    }

    /// Checks every byte of the files.
    pub fn is_sound(&self) -> bool {
        self.recent.iter().chain(&self.base).all(|table| table.for_each(|_, _| {}).is_ok())
    }

    pub fn mark_damaged(&self) {
        self.damaged.set(true);
    }

    fn checked<T>(&self, result: Result<T, impl Sized>) -> Option<T> {
        result.map_err(|_| self.mark_damaged()).ok()
    }

    fn stored(&self, key: &[u8]) -> Option<Vec<u8>> {
        self.recent.iter().chain(&self.base).find_map(|table| self.checked(table.get(key))?)
    }

    fn decoded<T>(&self, key: &[u8], decode: impl FnOnce(&[u8]) -> postcard::Result<T>) -> Option<T> {
        match self.fresh.borrow().get(key) {
            Some(bytes) => self.checked(decode(bytes)),
            None => self.checked(decode(&self.stored(key)?)),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, family: &Value<T>, key: impl AsRef<[u8]>) -> Option<T> {
        self.decoded(&tagged(family.0, key), |bytes| postcard::from_bytes(bytes))
    }

    pub fn put<T: Serialize>(&self, family: &Value<T>, key: impl AsRef<[u8]>, value: &T) {
        self.fresh.borrow_mut().insert(tagged(family.0, key), encode(value, Vec::new()));
    }

    /// The stored value, or else what `compute` gives, which is then kept.
    pub fn get_or<T: Serialize + DeserializeOwned>(
        &self,
        family: &Value<T>,
        key: impl AsRef<[u8]>,
        compute: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        self.get(family, &key).or_else(|| compute().inspect(|value| self.put(family, &key, value)))
    }

    pub fn list<T: DeserializeOwned>(&self, family: &List<T>, key: impl AsRef<[u8]>) -> Vec<T> {
        self.decoded(&tagged(family.0, key), |bytes| Ok(items(bytes).collect())).unwrap_or_default()
    }

    /// A list still encoded, for a caller that reads it with [`items`] and copies none of it.
    pub fn encoded<T>(&self, family: &List<T>, key: impl AsRef<[u8]>) -> Vec<u8> {
        self.decoded(&tagged(family.0, key), |bytes| Ok(bytes.to_vec())).unwrap_or_default()
    }

    pub fn push<T: Serialize>(&self, family: &List<T>, key: impl AsRef<[u8]>, item: &T) {
        self.extend(family, key, std::slice::from_ref(item));
    }

    pub fn extend<T: Serialize>(&self, family: &List<T>, key: impl AsRef<[u8]>, items: &[T]) {
        let mut fresh = self.fresh.borrow_mut();
        let bytes =
            fresh.entry(tagged(family.0, key)).or_insert_with_key(|key| self.stored(key).unwrap_or_default());
        *bytes = items.iter().fold(std::mem::take(bytes), |bytes, item| encode(item, bytes));
    }

    /// Writes what is new, which ends the use of this cache. When two processes save at once, one's work is
    /// lost and nothing else.
    pub fn save(&self) -> Result<()> {
        let mut news = self.fresh.take();
        let Some(directory) = &self.directory else { return Ok(()) };
        let has_news = !news.is_empty() && !self.is_damaged();
        let turn =
            files::lock(&directory.join("lock"), if has_news { TURN_PATIENCE } else { Duration::ZERO });
        if turn.is_some() {
            files::sweep_drafts(directory);
        }
        if !has_news {
            return Ok(());
        }
        if absorb(&self.recent, &mut news).is_err() {
            return self.write_base(directory, &Pairs::new());
        }
        let size: u64 = news.iter().map(|(key, value)| (key.len() + value.len()) as u64).sum();
        match &self.base {
            Some(base) if size < RECENT_BYTES.max(base.size / 64) => {
                files::replace(&directory.join("recent"), |file| Table::write(file, base.id, news.iter()))
            }
            _ => match absorb(&self.base, &mut news) {
                Ok(()) => self.write_base(directory, &news),
                Err(Damaged) => self.write_base(directory, &Pairs::new()),
            },
        }
    }

    fn write_base(&self, directory: &Path, all: &Pairs) -> Result<()> {
        self.open_base.iter().for_each(|base| base.close());
        files::replace(&directory.join("base"), |file| Table::write(file, 0, all.iter()))
    }
}

/// Adds the pairs of a table, except those that have a newer value.
fn absorb(table: &Option<Rc<Table>>, pairs: &mut Pairs) -> Result<(), Damaged> {
    let Some(table) = table else { return Ok(()) };
    table.for_each(|key, value| {
        pairs.entry(key.to_vec()).or_insert_with(|| value.to_vec());
    })
}
