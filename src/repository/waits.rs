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

impl Repo {
    /// What `work` gives, or `None` if it is not done by the deadline. It then goes on unheeded, so
    /// it must only read.
    pub(crate) fn by<T: Send + 'static>(
        &self,
        deadline: Instant,
        work: impl FnOnce(&Repo) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let (reply, answer) = mpsc::channel();
        let repo = self.clone();
        std::thread::spawn(move || reply.send(work(&repo)).is_ok());
        answer.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok().transpose()
    }
}
