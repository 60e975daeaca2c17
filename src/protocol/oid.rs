//! Object ids of either hash kind.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The id of a commit, or of another git object. It is written, and parsed, as full hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Oid(pub(crate) gix::ObjectId);

impl std::str::FromStr for Oid {
    type Err = String;

    fn from_str(hex: &str) -> Result<Self, String> {
        Self::from_hex(hex).ok_or_else(|| "expected 40 or 64 hex digits".to_owned())
    }
}

impl Oid {
    pub(crate) fn from_hex(hex: &str) -> Option<Self> {
        gix::ObjectId::from_hex(hex.as_bytes()).ok().map(Self)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        gix::oid::try_from_bytes(bytes).ok().map(|id| Self(id.to_owned()))
    }

    /// An id for something that is in no repository, from 64 hex digits.
    pub(crate) fn of_digest(hex: &str) -> Self {
        Self::from_hex(hex).unwrap_or(Self(gix::ObjectId::null(gix::hash::Kind::Sha256)))
    }

    /// Its first eight digits.
    pub fn short(&self) -> String {
        self.0.to_hex_with_len(8).to_string()
    }
}

impl AsRef<[u8]> for Oid {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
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
