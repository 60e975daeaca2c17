//! The hooks of coding agents. Each host is a small adapter over one [`Event`].

mod adapters;
mod apply_patch;

use std::collections::BTreeSet;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value;

use crate::operations::advise::{Advice, Channels, Conversation, Moment};
use crate::protocol::text::{named_enum, neutralise};
use crate::repository::files;
use crate::repository::waits::AGENT_WAIT;
use crate::{Error, Repo, Result};

/// How long a hook waits for an answer from recent commits alone, once the full one is late.
const GRACE: Duration = Duration::from_millis(300);
/// Set for the copy of a hook that finishes its work in the background, to fill the index.
const WARMING: &str = "GIT_SCARS_WARMING";

named_enum! {
    pub enum Host {
        Claude = "claude",
        Codex = "codex",
        Cursor = "cursor",
        Gemini = "gemini",
        Windsurf = "windsurf",
    }
}

#[derive(Clone)]
struct Event {
    host: Host,
    /// The host's name for it.
    name: String,
    conversation: String,
    directory: Option<PathBuf>,
    moment: Option<Moment>,
    /// Whether the conversation has just lost what it was told.
    forgets: bool,
    /// Whether the host can give text to the model now, without stopping anything.
    can_inform: bool,
}

/// What a hook process prints, and whether it blocks by its exit code.
#[derive(Default)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub blocks: bool,
}

/// How much of the work a hook does.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// All of it, once for each conversation.
    Everything,
    Records,
    Objections,
}

/// Opens the repository around a directory, with the options of this call.
pub type Opener = std::sync::Arc<dyn Fn(Option<&Path>) -> Result<Repo> + Send + Sync>;

/// Answers one payload. Nothing that goes wrong here blocks anything.
pub fn respond(host: Host, scope: Scope, payload: &str, open: &Opener) -> Reply {
    let complain = |cause: &str| Reply {
        stderr: neutralise(&format!("git scars: {cause}\n")).into_owned(),
        ..Reply::default()
    };
    let text = payload.trim_start_matches('\u{feff}').trim();
    let event = match serde_json::from_str::<Value>(text) {
        Ok(payload) => adapters::read(host, &payload),
        Err(_) if text.is_empty() => return Reply::default(),
        Err(error) => return complain(&format!("the hook's input is not JSON: {error}")),
    };
    match advise(host, &event, scope, text, open) {
        Ok(advice) if advice.text.is_empty() => Reply::default(),
        Ok(advice) => adapters::reply(&event, advice.text.trim_end(), advice.deny),
        Err(error) => complain(&error.chain()),
    }
}

fn advise(installed_for: Host, event: &Event, scope: Scope, payload: &str, open: &Opener) -> Result<Advice> {
    let repo = open(event.directory.as_deref())?;
    // Cursor runs Claude's hooks too. If it has its own, they speak alone.
    let cursor_hooks = || std::fs::read_to_string(repo.git.root.as_ref()?.join(".cursor/hooks.json")).ok();
    if installed_for != event.host && cursor_hooks().is_some_and(|hooks| hooks.contains("hook agent cursor"))
    {
        return Ok(Advice::default());
    }
    let conversation = (scope == Scope::Everything && !event.conversation.is_empty())
        .then(|| Conversation::of(&repo, &event.conversation));
    conversation.iter().filter(|_| event.forgets).for_each(Conversation::forget);
    let Some(moment) = event.moment.clone() else { return Ok(Advice::default()) };
    let (records, objections) =
        (event.can_inform && scope != Scope::Objections, event.can_inform && scope != Scope::Records);
    let channels = Channels { records, objections, denial: conversation.is_some() };
    if std::env::var_os(WARMING).is_some() {
        let _turn = files::lock(&repo.git.state("warming.lock"), Duration::ZERO)
            .ok_or(Error::git("index", "already under way"))?;
        return repo.advise(&moment, channels, &BTreeSet::new());
    }
    let told = conversation.as_ref().map(Conversation::told).unwrap_or_default();
    let patience = AGENT_WAIT.read(&repo.git);
    let attempt = |recent_only: bool| {
        let (send, receive) = mpsc::channel();
        let (open, directory, moment, told) =
            (open.clone(), event.directory.clone(), moment.clone(), told.clone());
        std::thread::spawn(move || {
            let repo =
                open(directory.as_deref()).map(|repo| if recent_only { repo.recent_only() } else { repo });
            send.send(repo.and_then(|repo| repo.advise(&moment, channels, &told))).map_err(drop)
        });
        receive.recv_timeout(if recent_only { GRACE } else { patience }).ok()
    };
    let mut advice = match attempt(false) {
        Some(advice) => advice?,
        None => {
            let _ = warm_in_background(payload);
            let mut partial = attempt(true).and_then(Result::ok).unwrap_or_default();
            if event.can_inform || partial.deny {
                partial.text += "git scars is still indexing this repository, so older records may be missing from this answer.\n";
            }
            partial
        }
    };
    // A denial that cannot be remembered would be repeated for ever.
    if !conversation.is_none_or(|conversation| conversation.remember(&advice.told)) && advice.deny {
        advice = Advice::default();
    }
    Ok(advice)
}

/// Runs this same call again, detached, so that the next one finds the index filled.
fn warm_in_background(payload: &str) -> std::io::Result<()> {
    let mut input = tempfile::tempfile()?;
    input.write_all(payload.as_bytes()).and_then(|()| input.rewind())?;
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(std::env::args_os().skip(1))
        .env(WARMING, "1")
        .stdin(input)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.spawn().map(drop)
}
