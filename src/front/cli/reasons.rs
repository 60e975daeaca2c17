//! The log of why each rule and each ranking decided as it did. It is off unless a variable is set, which
//! reaches hooks and servers too. Warnings are shown without it, to a person at a terminal.

use std::io::{IsTerminal, Write};

use git_scars::Shown;
use log::{Level, LevelFilter, Log, Metadata, Record};

const VARIABLE: &str = "GIT_SCARS_LOG";

struct ToStandardError;

impl Log for ToStandardError {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("git_scars::")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let module = record.target().rsplit("::").next().unwrap_or_default();
            // A reason has the names of files in it, which anyone can choose.
            let reason = Shown::screened(&record.args().to_string()).on_one_line();
            let _ = match record.level() {
                Level::Warn => writeln!(std::io::stderr(), "warning: {reason}"),
                _ => writeln!(std::io::stderr(), "[{module}] {reason}"),
            };
        }
    }

    fn flush(&self) {}
}

pub fn start_log() {
    let is_asked =
        std::env::var_os(VARIABLE).is_some_and(|value| !["", "0", "false"].iter().any(|off| value == *off));
    if (is_asked || std::io::stderr().is_terminal()) && log::set_logger(&ToStandardError).is_ok() {
        log::set_max_level(if is_asked { LevelFilter::Debug } else { LevelFilter::Warn });
    }
}
