//! Choosing records by their date, writer, grade, state, severity and store.

use chrono::NaiveDate;

use crate::{Grade, Lifecycle, Record, Severity, Store};

/// Which records to keep. A record has to pass every field that is set, and any one value of a list.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RecordFilter {
    /// The first day, in UTC.
    pub since: Option<NaiveDate>,
    /// The last day, in UTC.
    pub until: Option<NaiveDate>,
    /// A part of the writer's name or address, in any letter case. A blocked record has no writer.
    pub author: Option<String>,
    /// Its grade.
    pub grades: Vec<Grade>,
    /// Its state.
    pub states: Vec<Lifecycle>,
    /// Its severity.
    pub severities: Vec<Severity>,
    /// A store that has it.
    pub stores: Vec<Store>,
}

fn allows<T: PartialEq>(wanted: &[T], values: &[T]) -> bool {
    wanted.is_empty() || values.iter().any(|value| wanted.contains(value))
}

impl RecordFilter {
    /// Whether it keeps every record.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether it keeps a precedent of this time and author. That is a claim in a commit, and has no severity.
    pub(crate) fn admits_commit(&self, time: i64, author: &str) -> bool {
        let day = chrono::DateTime::from_timestamp(time, 0).unwrap_or_default().date_naive();
        self.admits_origin(day, Some(author))
            && allows(&self.grades, &[Grade::Claim])
            && self.states.is_empty()
            && self.severities.is_empty()
            && self.stores.is_empty()
    }

    fn admits_origin(&self, day: NaiveDate, writer: Option<&str>) -> bool {
        let is_by = |author: &String| {
            writer.is_some_and(|writer| writer.to_lowercase().contains(&author.to_lowercase()))
        };
        self.since.is_none_or(|first| first <= day)
            && self.until.is_none_or(|last| day <= last)
            && self.author.as_ref().is_none_or(is_by)
    }

    /// Whether it keeps this one. A record that is not committed yet is newer than any day.
    pub fn admits(&self, record: &Record) -> bool {
        let day = record.date.map_or(NaiveDate::MAX, |date| date.date_naive());
        self.admits_origin(day, record.writer.as_deref())
            && allows(&self.grades, &[record.grade])
            && allows(&self.states, &[record.lifecycle])
            && allows(&self.severities, record.severity.as_slice())
            && allows(&self.stores, &record.stores)
    }
}
