//! The one error type of the library.

use std::path::{Path, PathBuf};

/// The result of a library call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a call gave no answer at all. A partial answer is a report whose
/// [`Sources`](crate::Sources) say what is missing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No usable repository contains the directory.
    #[error("no usable git repository at {}", path.display())]
    #[non_exhaustive]
    NoRepository {
        /// Where the search began.
        path: PathBuf,
        /// What git's discovery reported.
        source: Cause,
    },
    /// The repository could not be read or written.
    #[error("cannot {action}")]
    #[non_exhaustive]
    Git {
        /// What was being attempted.
        action: String,
        /// What went wrong.
        source: Cause,
    },
    /// A file could not be read or written.
    #[error("cannot access {}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        source: std::io::Error,
    },
    /// The caller's input is unusable.
    #[error("{message}")]
    #[non_exhaustive]
    Invalid {
        /// What is wrong, and where.
        message: String,
        /// What to do instead.
        hint: String,
    },
    /// The progress callback asked to stop.
    #[error("stopped on request")]
    Cancelled,
}

/// What kind of [`Error`] something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No usable repository contains the directory.
    NoRepository,
    /// Git, or another program, failed.
    Git,
    /// A file could not be read or written.
    Io,
    /// The request is unusable, or is refused. Nothing was changed.
    Invalid,
    /// The progress callback asked to stop.
    Cancelled,
}

impl Error {
    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::NoRepository { .. } => ErrorKind::NoRepository,
            Self::Git { .. } => ErrorKind::Git,
            Self::Io { .. } => ErrorKind::Io,
            Self::Invalid { .. } => ErrorKind::Invalid,
            Self::Cancelled => ErrorKind::Cancelled,
        }
    }

    /// Unusable input: what is wrong with it, and what to do instead.
    pub fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Invalid { message: message.into(), hint: hint.into() }
    }

    /// A failure of git, or of another program. It reads "cannot `action`".
    pub fn git(action: impl Into<String>, source: impl Into<Cause>) -> Self {
        Self::Git { action: action.into(), source: source.into() }
    }

    /// For `map_err` on a file operation.
    pub fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    /// What the user can do about it, where that is known.
    pub fn hint(&self) -> Option<&str> {
        match self {
            Self::NoRepository { .. } => Some("run this inside a repository, or create one with `git init`"),
            Self::Invalid { hint, .. } => Some(hint),
            Self::Git { .. } | Self::Io { .. } | Self::Cancelled => None,
        }
    }

    /// The error and its causes on one line.
    pub fn chain(&self) -> String {
        let causes = std::iter::successors(Some(self as &dyn std::error::Error), |error| error.source());
        causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
    }
}
