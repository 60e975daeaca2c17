//! Fields that may be left blank, which is the same as leaving them out. The index's binary format
//! has no blanks, so there they are read as they stand.

use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

fn is_blank(text: &str) -> bool {
    text.trim_ascii().is_empty()
}

pub fn text<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    if !from.is_human_readable() {
        return String::deserialize(from);
    }
    Ok(Option::<String>::deserialize(from)?.filter(|text| !is_blank(text)).unwrap_or_default())
}

/// A list or a mapping.
pub fn section<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    if from.is_human_readable() { from.deserialize_any(Section(PhantomData)) } else { T::deserialize(from) }
}

/// A list, without its null items.
pub fn items<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    if !from.is_human_readable() {
        return Vec::deserialize(from);
    }
    Ok(section::<_, Vec<Option<T>>>(from)?.into_iter().flatten().collect())
}

pub fn texts<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(items::<_, String>(from)?.into_iter().filter(|text| !is_blank(text)).collect())
}

struct Section<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + Default> Visitor<'de> for Section<T> {
    type Value = T;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("items or fields on the lines below")
    }

    fn visit_unit<E>(self) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_none<E>(self) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        if is_blank(text) {
            Ok(T::default())
        } else {
            Err(E::invalid_type(de::Unexpected::Other("text"), &self))
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        T::deserialize(OnlyAsList(SeqAccessDeserializer::new(items)))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(fields))
    }
}

/// Serde would fill a struct's fields from a list, in their order.
struct OnlyAsList<D>(D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for OnlyAsList<D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], _: V) -> Result<V::Value, D::Error> {
        Err(de::Error::invalid_type(de::Unexpected::Other("a list"), &"fields"))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
