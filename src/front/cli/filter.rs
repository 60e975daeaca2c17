//! The options that keep only some records.

use chrono::NaiveDate;
use git_scars::retrieve::RecordFilter;
use git_scars::{Grade, Lifecycle, Severity, Store};

#[derive(clap::Args)]
pub struct FilterArgs {
    /// Only what was written on or after this day
    #[arg(long, value_name = "DATE", value_parser = parse_day)]
    since: Option<NaiveDate>,
    /// Only what was written up to this day
    #[arg(long, value_name = "DATE", value_parser = parse_day)]
    until: Option<NaiveDate>,
    /// Only what has this in its writer's name or address
    #[arg(long, value_name = "TEXT")]
    author: Option<String>,
    /// Only these grades: directive, claim, blocked
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    grade: Vec<Grade>,
    /// Only these states: active, draft, expired, superseded, contradicted, retired
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    state: Vec<Lifecycle>,
    /// Only these severities: low, medium, high, critical
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    severity: Vec<Severity>,
    /// Only records in these stores: commit, note, file, jsonl
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    store: Vec<Store>,
}

fn parse_day(text: &str) -> Result<NaiveDate, &'static str> {
    text.parse().map_err(|_| "expected a date such as 2026-03-01")
}

impl FilterArgs {
    pub fn filter(self) -> RecordFilter {
        let mut filter = RecordFilter::default();
        filter.since = self.since;
        filter.until = self.until;
        filter.author = self.author;
        filter.grades = self.grade;
        filter.states = self.state;
        filter.severities = self.severity;
        filter.stores = self.store;
        filter
    }
}
