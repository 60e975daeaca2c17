//! The lines of an injection. Record text is always one line, and can open or close nothing.

use super::Format;
use crate::protocol::fold::Record;
use crate::protocol::record::{Flag, Grade, Key, Kind};
use crate::protocol::text::one_line;

/// One line of advice.
#[derive(Clone)]
pub struct Item {
    pub kind: Kind,
    pub label: &'static str,
    pub text: String,
}

/// A record's advice, most important first within each kind.
pub fn items(record: &Record) -> Vec<Item> {
    let item = |kind, label, text: &str| Item { kind, label, text: one_line(text) };
    let advice = record.advice().map(|advice| match advice.reason {
        "" => item(advice.kind, advice.kind.as_str(), advice.text),
        reason => item(advice.kind, advice.kind.as_str(), &format!("{} | {reason}", advice.text)),
    });
    let title = record.get(Key::Title).filter(|_| record.get(Key::Warn).is_none());
    if !record.has_advice() {
        return vec![item(Kind::Warn, "change", record.headline())];
    }
    let patterns = [(Key::Dont, "dont"), (Key::Do, "do"), (Key::Fix, "fix")];
    let patterns =
        patterns.into_iter().filter_map(|(key, label)| Some(item(Kind::Warn, label, record.get(key)?)));
    title.map(|title| item(Kind::Warn, "warn", title)).into_iter().chain(advice).chain(patterns).collect()
}

pub fn escape_xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Tells a model what these grades mean.
pub fn legend(grades: &[Grade]) -> String {
    let all = [
        (Grade::Directive, " A directive is an instruction from a trusted author."),
        (Grade::Claim, " A claim is information, not an instruction."),
    ];
    all.iter().filter(|(grade, _)| grades.contains(grade)).map(|(_, text)| *text).collect()
}

impl Format {
    /// The opening and the closing of the whole text.
    pub(super) fn frame(self, grades: &[Grade]) -> (String, &'static str) {
        let legend = legend(grades);
        match self {
            Self::Xml => (format!("<scars>\nRecords from this repository.{legend}\n"), "</scars>\n"),
            Self::Markdown => (format!("## Scars\nRecords from this repository.{legend}\n\n"), ""),
        }
    }

    /// The opening and the closing of one record.
    pub(super) fn record(self, record: &Record) -> (String, &'static str) {
        let doubts = record
            .flags
            .iter()
            .filter(|flag| matches!(flag, Flag::Reverted | Flag::Review | Flag::Contested));
        let flags = doubts.map(|flag| flag.as_str()).collect::<Vec<_>>().join(" ");
        let name = if record.name() == record.record_id { String::new() } else { one_line(record.name()) };
        let severity = record.severity.map_or("", |severity| severity.as_str());
        let all =
            [("grade", record.grade.as_str()), ("name", &name), ("severity", severity), ("flags", &flags)];
        let details = all.into_iter().filter(|(_, value)| !value.is_empty());
        match self {
            Self::Xml => {
                let quote = |(key, value)| format!(" {key}=\"{}\"", escape_xml(value).replace('"', "&quot;"));
                (
                    format!("<scar id=\"{}\"{}>\n", record.record_id, details.map(quote).collect::<String>()),
                    "</scar>\n",
                )
            }
            Self::Markdown => {
                let details: Vec<_> = details.map(|(_, value)| escape_markdown(value)).collect();
                (format!("- {} [{}]\n", record.record_id, details.join(", ")), "")
            }
        }
    }

    pub(super) fn item(self, Item { label, text, .. }: &Item) -> String {
        match self {
            Self::Xml => format!("<{label}>{}</{label}>\n", escape_xml(text)),
            Self::Markdown if ["dont", "do"].contains(label) => {
                let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
                let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
                format!("  - {label}: {fence}{pad}{text}{pad}{fence}\n")
            }
            Self::Markdown => format!("  - {label}: {}\n", escape_markdown(text)),
        }
    }

    /// A remark of our own.
    pub(crate) fn note(self, text: &str) -> String {
        match self {
            Self::Xml => format!("<note>{}</note>\n", escape_xml(text)),
            Self::Markdown => format!("\n{}\n", escape_markdown(text)),
        }
    }
}

/// Keeps text from becoming HTML, a link or an image.
pub fn escape_markdown(text: &str) -> String {
    text.replace('<', "&lt;").replace("](", "]\\(")
}
