//! The log of why each rule and each ranking decided as it did. It is off unless a variable is set, which
//! reaches hooks and servers too.

use std::io::Write;

use git_scars::Shown;
use log::{LevelFilter, Log, Metadata, Record};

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
            let _ = writeln!(std::io::stderr(), "[{module}] {reason}");
        }
    }

    fn flush(&self) {}
}

pub fn log_if_asked() {
    let is_asked =
        std::env::var_os(VARIABLE).is_some_and(|value| !["", "0", "false"].iter().any(|off| value == *off));
    if is_asked && log::set_logger(&ToStandardError).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
}
