//! `git scars notes`

use git_scars::Result;
use git_scars::text::count;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::replies;
use crate::front::render::Tone;

#[derive(clap::Args)]
pub struct Args {
    /// What to do
    action: Action,
    /// The default is the current branch's remote, or origin. `push` also takes a URL
    remote: Option<String>,
    /// For the hooks: see this offer of notes through to the end of its push
    #[arg(long, hide = true)]
    watch: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Action {
    /// Bring the remote's notes and unite them with yours
    Fetch,
    /// Publish everyone's notes on the commits that the remote has, even if it is not enrolled
    Push,
    /// Fetch, then push
    Sync,
    /// Say what is unpushed, without using the network
    Status,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    if let Some(offer) = &args.watch {
        return repo.hooks().watch(offer).map(|()| Exit::Clean);
    }
    let mirror = repo.mirror();
    if args.action == Action::Status && mirror.remotes().is_empty() {
        return context
            .announce(&replies::NoRemote { remote: () }, "There is no remote, so the notes stay here");
    }
    let remote = match args.remote {
        Some(given) if matches!(args.action, Action::Push | Action::Sync) => given,
        given => mirror.choose_remote(given.as_deref())?,
    };
    if args.action == Action::Status {
        let status = mirror.status(&remote)?;
        context.report(&status, |page| {
            match status.unpushed {
                0 => page.say(format_args!("{remote} has the notes on all of its commits")),
                lacking => page.say(format_args!("{remote} lacks the notes on {} that it has", count(lacking, "commit"))),
            };
            if status.held_back > 0 {
                page.say(format_args!("Notes on {} that it does not have stay here", count(status.held_back, "commit")));
            }
            if !status.enrolled {
                page.say("It is not enrolled, so a push gives it only your own notes on the commits that it delivers");
            }
            if !status.fetched || !status.configured {
                page.line(Tone::Caution, "Its notes are not being fetched; run `git scars doctor --fix`");
            }
        })?;
        return Ok(if status.fetched { Exit::Clean } else { Exit::Incomplete });
    }
    let exchange =
        if args.action == Action::Fetch { mirror.fetch(&remote)? } else { mirror.sync(&remote)? };
    context.report(&exchange, |page| {
        let (here, there) = (count(exchange.fetched, "commit"), count(exchange.pushed, "commit"));
        page.say(format_args!("Fetched new notes on {here} from {}", exchange.remote));
        if args.action != Action::Fetch {
            page.say(format_args!("Published notes on {there} to it"));
        }
        for id in &exchange.carried {
            page.say(format_args!("Carried {id} to the commit that repeats its change"));
        }
    })?;
    Ok(Exit::Clean)
}
