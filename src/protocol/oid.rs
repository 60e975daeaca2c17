//! Object ids of either hash kind.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A git object id: hex in JSON, raw bytes in the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Oid(pub gix::ObjectId);

impl Oid {
    pub fn from_hex(hex: &str) -> Option<Self> {
        gix::ObjectId::from_hex(hex.as_bytes()).ok().map(Self)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        gix::oid::try_from_bytes(bytes).ok().map(|id| Self(id.to_owned()))
    }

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
