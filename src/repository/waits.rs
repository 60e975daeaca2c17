//! The git settings for how long to wait.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::git::Git;
use crate::{Repo, Result};

pub struct Wait {
    pub key: &'static str,
    pub unit: &'static str,
    pub default: u32,
    duration: fn(u64) -> Duration,
}

/// How long a git hook or `init` waits for a remote, and a commit for a check that can refuse it.
pub const REMOTE_WAIT: Wait =
    Wait { key: "scars.timeout", unit: "seconds", default: 10, duration: Duration::from_secs };

/// How long an agent's hook waits for a full answer.
pub const AGENT_WAIT: Wait =
    Wait { key: "scars.agentWait", unit: "milliseconds", default: 650, duration: Duration::from_millis };

/// How long a commit waits for advice. The rest of a second is for git and the other hooks.
pub const ADVICE_WAIT: Wait =
    Wait { key: "scars.adviceWait", unit: "milliseconds", default: 800, duration: Duration::from_millis };

pub const WAITS: [Wait; 3] = [REMOTE_WAIT, AGENT_WAIT, ADVICE_WAIT];

impl Wait {
    /// `None` if it is set to something other than a number.
    pub fn configured(&self, git: &Git) -> Option<u32> {
        git.config(self.key).map_or(Some(self.default), |value| value.parse().ok())
    }

    pub fn read(&self, git: &Git) -> Duration {
        (self.duration)(self.configured(git).unwrap_or(self.default).into())
    }
}

/// Work that goes on in another thread.
pub struct Started<T>(mpsc::Receiver<Result<T>>);

impl<T> Started<T> {
    /// What it gives, or `None` if it is not done by the deadline.
    pub fn until(self, deadline: Instant) -> Result<Option<T>> {
        self.0.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok().transpose()
    }
}

impl Repo {
    /// Work that nobody waits for goes on unheeded, so it must only read.
    pub(crate) fn start<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Repo) -> Result<T> + Send + 'static,
    ) -> Started<T> {
        let (reply, answer) = mpsc::channel();
        let repo = self.clone();
        std::thread::spawn(move || reply.send(work(&repo)).is_ok());
        Started(answer)
    }

    /// [Starts](Self::start) some work, and waits for it until the deadline.
    pub(crate) fn by<T: Send + 'static>(
        &self,
        deadline: Instant,
        work: impl FnOnce(&Repo) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.start(work).until(deadline)
    }
}
