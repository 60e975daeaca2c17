//! Telling the caller how long work is going, and letting it say stop.

use std::ops::ControlFlow;
use std::sync::Arc;

/// Work that can take long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Commits are being added to the index.
    Indexing,
    /// The changes of past fixes and reverts are being read.
    ReadingFixes,
    /// Reading commit messages, for questions in words. It counts batches of them.
    ReadingMessages,
    /// A scar's verifier is about to run, or is running. This is reported many times a second.
    Verifying,
    /// The files of the tree are being read.
    ReadingFiles,
    /// Past fixes are being compared with those files.
    Scanning,
    /// The fixes that a branch lacks are being picked on trial.
    TryingFixes,
}

/// How far some work has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done.
    pub stage: Stage,
    /// How many commits or files it is done with.
    pub done: usize,
    /// How many there are, once that is known.
    pub total: Option<usize>,
}

type Callback = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync;

/// The caller's callback, if it gave one.
#[derive(Clone, Default)]
pub struct Observer(Option<Arc<Callback>>);

impl Observer {
    pub fn new(callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(callback)))
    }

    /// Like [`Self::allows`], for work of many small steps. Only some are reported, and the last.
    pub fn allows_now_and_then(&self, stage: Stage, done: usize, total: usize) -> bool {
        const EVERY: usize = 128;
        (!done.is_multiple_of(EVERY) && done < total) || self.allows(stage, done, Some(total))
    }

    /// Reports progress, and returns whether the work may go on.
    pub fn allows(&self, stage: Stage, done: usize, total: Option<usize>) -> bool {
        self.0.as_ref().is_none_or(|callback| callback(Progress { stage, done, total }).is_continue())
    }
}
