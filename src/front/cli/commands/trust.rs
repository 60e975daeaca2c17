//! `git scars trust`

use git_scars::Result;
use git_scars::clone::Party;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::Tone;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Trust an author, or a signing key
    Add(Who),
    /// Stop trusting an author, or a signing key
    Remove(Who),
    /// Also trust the team's list, .gitscars/trusted, as a remote's default branch has it
    Adopt {
        /// The remote
        #[arg(default_value = "origin")]
        remote: String,
        /// Stop trusting the list
        #[arg(long)]
        undo: bool,
    },
    /// Show the policy
    List,
}

#[derive(clap::Args)]
struct Who {
    /// An address, or "Name <address>"
    who: String,
    /// WHO is the fingerprint of an SSH or GPG key. Adding one also sets scars.requireSigned
    #[arg(long)]
    signer: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let party = |Who { who, signer }| if signer { Party::Signer(who) } else { Party::Author(who) };
    let policy = match args.action {
        Some(Action::Add(who)) => repo.trust().add(&party(who))?,
        Some(Action::Remove(who)) => repo.trust().remove(&party(who))?,
        Some(Action::Adopt { undo: true, .. }) => repo.trust().abandon_list()?,
        Some(Action::Adopt { remote, .. }) => repo.trust().adopt(&remote)?,
        Some(Action::List) | None => repo.trust().policy().clone(),
    };
    context.report(&policy, |page| {
        for (label, entries) in [("author", &policy.trusted_authors), ("signer", &policy.trusted_signers)] {
            entries
                .iter()
                .fold(&mut *page, |page, entry| page.put(Tone::Quiet, format_args!("{label}  ")).say(entry));
        }
        for author in &policy.signing_authors {
            page.put(Tone::Quiet, "author  ").put(Tone::Plain, &author.address);
            page.line(Tone::Quiet, format_args!(", when signing with {}", author.fingerprint));
        }
        page.gap().line(Tone::Quiet, policy.verdict());
    })?;
    Ok(Exit::Clean)
}
