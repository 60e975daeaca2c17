//! Standard output, and the progress line.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use git_scars::{Error, Progress, Result, Stage};

/// A reader that has gone away, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::io(Path::new("standard output"))(error))
        }
        _ => Ok(()),
    }
}

/// A progress line on a terminal, which appears with the first report and goes with the last.
pub fn progress() -> impl Fn(Progress) -> ControlFlow<()> + Send + Sync {
    let shown = Mutex::new(None);
    move |Progress { stage, done, total, .. }| {
        let what = match stage {
            Stage::Indexing => "Indexing commits",
            Stage::ReadingMessages => "Reading commit messages",
            Stage::ReadingFiles => "Reading files",
            Stage::Scanning => "Looking for twins of past fixes",
            Stage::TryingFixes => "Trying which fixes apply",
            _ => "Reading past fixes",
        };
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        let bar = shown.get_or_insert_with(indicatif::ProgressBar::new_spinner);
        bar.set_message(
            total.map_or(format!("{what}: {done} found"), |total| format!("{what}: {done} of {total}")),
        );
        if let Some(bar) = shown.take_if(|_| Some(done) == total) {
            bar.finish_and_clear();
        }
        ControlFlow::Continue(())
    }
}
