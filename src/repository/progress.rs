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
    /// A scar's verifier is about to run, or is running. This is reported many times a second.
    Verifying,
}

/// How far some work has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done.
    pub stage: Stage,
    /// How many commits it is done with.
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

    /// Reports progress, and returns whether the work may go on.
    pub fn allows(&self, stage: Stage, done: usize, total: Option<usize>) -> bool {
        self.0.as_ref().is_none_or(|callback| callback(Progress { stage, done, total }).is_continue())
    }
}
