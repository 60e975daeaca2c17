//! `git scars init`

use crate::Result;
use crate::front::cli::context::{Context, Exit};
use crate::front::install::git_hooks::{Hooks, State};
use crate::front::render::Tone;
use crate::front::render::setup;
use crate::operations::setup::Step;
use crate::protocol::text::count;

#[derive(clap::Args)]
pub struct Args {
    /// Do not install the git hooks
    #[arg(long)]
    no_hooks: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let hooks = (!args.no_hooks).then(|| Hooks::of(&repo)?.install()).transpose()?;
    let mut steps = repo.init()?;
    if let Some(status) = &hooks {
        let installed = status.hooks.iter().filter(|hook| hook.state == State::Installed).count();
        steps.push(Step::done(format!("{installed} of {} in place", count(status.hooks.len(), "git hook"))));
    }
    context.report(&serde_json::json!({ "steps": steps, "git_hooks": hooks }), |page| {
        setup::steps(page, &steps);
        hooks.iter().for_each(|status| setup::hook_advice(page, status));
        page.gap().line(Tone::Quiet, "Write a record with `git scars record --warn \"…\"`, and then commit.");
        if repo.policy.trusted_authors.is_empty() {
            page.line(Tone::Quiet, "Every record is a claim until you run `git scars trust add ADDRESS`.");
        }
    })?;
    Ok(Exit::Clean)
}
