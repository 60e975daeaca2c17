//! `git scars notes`

use crate::Result;
use crate::front::cli::context::{Context, Exit};
use crate::front::render::Tone;
use crate::operations::mirror::{Exchange, Link};
use crate::protocol::text::count;

#[derive(clap::Args)]
pub struct Args {
    action: Action,
    /// The default is the current branch's remote, or origin
    remote: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Action {
    /// Bring the remote's notes and unite them with yours
    Fetch,
    /// Publish your notes on the commits that the remote has
    Push,
    /// Fetch, then push
    Sync,
    /// Say what is unpushed, without using the network
    Status,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    if args.action == Action::Status && repo.git.remotes().is_empty() {
        return context
            .announce(&serde_json::json!({ "remote": null }), "There is no remote, so the notes stay here");
    }
    let remote = repo.choose_remote(args.remote.as_deref())?;
    if args.action == Action::Status {
        let status = repo.mirror_status(&remote)?;
        context.report(&status, |page| {
            page.say(format_args!(
                "{remote} lacks the notes on {} that it has",
                count(status.unpushed, "commit")
            ));
            page.say(format_args!(
                "Notes on {} that it does not have stay here",
                count(status.held_back, "commit")
            ));
            if !status.fetched || !status.configured {
                page.line(Tone::Caution, "Its notes are not being fetched; run `git scars init`");
            }
        })?;
        return Ok(if status.fetched { Exit::Clean } else { Exit::Incomplete });
    }
    let link = Link { remote: &remote, deadline: None };
    let fetched = repo.fetch_notes(link)?;
    let pushed = if args.action == Action::Fetch { 0 } else { repo.push_notes(link, &[])? };
    let text = format!(
        "New records on {} here, and on {} at {remote}",
        count(fetched, "commit"),
        count(pushed, "commit")
    );
    context.announce(&Exchange { remote, fetched, pushed }, text)
}
