//! Object ids of either hash kind.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The id of a commit, or of another git object. It is written, and parsed, as full hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String", rename = "CommitId"))]
pub struct Oid {
    /// Filled up with zeros.
    bytes: [u8; SHA256_BYTES],
    length: u8,
}

const SHA1_BYTES: usize = 20;
const SHA256_BYTES: usize = 32;

/// An id is a hash already, so its start will do.
impl std::hash::Hash for Oid {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write(&self.bytes[..8]);
    }
}

impl std::str::FromStr for Oid {
    type Err = String;

    fn from_str(hex: &str) -> Result<Self, String> {
        Self::from_hex(hex).ok_or_else(|| "expected 40 or 64 hex digits".to_owned())
    }
}

impl Oid {
    pub(crate) fn from_hex(hex: &str) -> Option<Self> {
        let (pairs, []) = hex.as_bytes().as_chunks::<2>() else { return None };
        let mut bytes = [0; SHA256_BYTES];
        for (byte, pair) in bytes.get_mut(..pairs.len())?.iter_mut().zip(pairs) {
            let [high, low] = pair.map(|digit| char::from(digit).to_digit(16));
            *byte = (high? << 4 | low?) as u8;
        }
        Self::from_bytes(&bytes[..pairs.len()])
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut id = Self { bytes: [0; SHA256_BYTES], length: bytes.len() as u8 };
        id.bytes.get_mut(..bytes.len())?.copy_from_slice(bytes);
        [SHA1_BYTES, SHA256_BYTES].contains(&bytes.len()).then_some(id)
    }

    /// An id for something that is in no repository, from 64 hex digits.
    pub(crate) fn of_digest(hex: &str) -> Self {
        Self::from_hex(hex).unwrap_or(Self { bytes: [0; SHA256_BYTES], length: SHA256_BYTES as u8 })
    }

    /// Whether it is all zeros, which git writes where there is no object.
    pub(crate) fn is_null(&self) -> bool {
        self.bytes == [0; SHA256_BYTES]
    }

    /// Its first eight digits.
    pub fn short(&self) -> String {
        self.to_string()[..8].to_owned()
    }
}

impl AsRef<[u8]> for Oid {
    fn as_ref(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Oid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            serializer.serialize_bytes(self.as_ref())
        }
    }
}

impl<'de> Deserialize<'de> for Oid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = if deserializer.is_human_readable() {
            Self::from_hex(&String::deserialize(deserializer)?)
        } else {
            Self::from_bytes(<&[u8]>::deserialize(deserializer)?)
        };
        id.ok_or_else(|| de::Error::custom("not an object id"))
    }
}
