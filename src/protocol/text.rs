//! Text on its way in and on its way out.

use std::borrow::Cow;
use std::fmt::Write;

use sha2::{Digest, Sha256};

/// The text of a file or stream, without its byte order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The text with each line ending, whether CRLF or a bare CR, as LF.
pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The text of a source file, or nothing if it is binary.
pub fn as_text(bytes: &[u8]) -> String {
    if bytes.contains(&0) { String::new() } else { decode(bytes).into_owned() }
}

/// Whether a character can steer a terminal, reorder a line or carry hidden text.
fn is_unsafe(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
        || matches!(c, '\u{e0000}'..='\u{e007f}')
}

fn replace_unsafe(text: &str, write: impl Fn(&mut String, char)) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) { write(&mut out, c) } else { out.push(c) }
    }
    Cow::Owned(out)
}

/// Replaces control, escape and bidirectional characters.
pub fn neutralise(text: &str) -> Cow<'_, str> {
    replace_unsafe(text, |out, c| out.push(if c == '\r' { ' ' } else { '\u{fffd}' }))
}

/// Rewrites the same characters in serialised JSON as `\u` escapes, which keeps their meaning.
pub fn escape_json(json: &str) -> Cow<'_, str> {
    replace_unsafe(json, |out, c| {
        for unit in c.encode_utf16(&mut [0; 2]) {
            let _ = write!(out, "\\u{unit:04x}");
        }
    })
}

/// The same for YAML in double quotes, which has no surrogate pairs.
pub fn escape_yaml(yaml: &str) -> Cow<'_, str> {
    replace_unsafe(yaml, |out, c| {
        let code = u32::from(c);
        let _ = if code > 0xffff { write!(out, "\\U{code:08x}") } else { write!(out, "\\u{code:04x}") };
    })
}

/// The text with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `chars` characters, in whole words if that costs few. It is for text that is not shown.
pub fn start_of(text: &str, chars: usize) -> &str {
    let Some((end, _)) = text.char_indices().nth(chars) else { return text };
    &text[..text[..end].rfind(' ').filter(|space| end - space < 20).unwrap_or(end)]
}

/// "1 record", "2 records".
pub fn count(n: usize, noun: &str) -> String {
    let plural = if noun.ends_with('x') { "es" } else { "s" };
    format!("{n} {noun}{}", if n == 1 { "" } else { plural })
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A fast hash that is the same on every platform, for caches and footprints.
pub fn hash(bytes: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes.as_ref())
}

/// Declares an enum whose variants have one spelling in text, JSON and the index.
macro_rules! named_enum {
    ($(#[$meta:meta])* $vis:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[non_exhaustive]
        $vis enum $name { $($(#[$doc])* #[serde(rename = $text)] $variant,)+ }

        impl $name {
            /// Every variant, in order.
            #[allow(dead_code, reason = "only some enums are ever listed")]
            pub(crate) const VARIANTS: &[Self] = &[$(Self::$variant),+];
            /// The name used in text and JSON.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $text,)+ }
            }

            /// The variant with this name, in any letter case.
            pub(crate) fn named(text: &str) -> Option<Self> {
                $(if text.eq_ignore_ascii_case($text) { return Some(Self::$variant); })+
                None
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> std::result::Result<Self, String> {
                Self::named(text).ok_or_else(|| format!("expected one of {}", [$($text),+].join(", ")))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
pub(crate) use named_enum;

pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// "a, b, c and 2 more".
pub fn some_of(items: impl Iterator<Item = impl ToString>) -> String {
    const MOST: usize = 3;
    let all: Vec<_> = items.map(|item| item.to_string()).collect();
    match all.len().saturating_sub(MOST) {
        0 => all.join(", "),
        more => format!("{} and {more} more", all[..MOST].join(", ")),
    }
}
