//! `git scars init`

use git_scars::Result;
use git_scars::clone::{FileAction, HooksStatus};

use crate::front::cli::context::{Context, Exit};
use crate::front::install::Mode;
use crate::front::install::agents::{self, AgentTool};
use crate::front::render::{Tone, precedents, setup};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("integration").multiple(true).args(["agent", "ci"]))]
pub struct Args {
    /// Do not install the git hooks
    #[arg(long)]
    no_hooks: bool,
    /// Also set up these agents
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    agent: Vec<AgentTool>,
    /// Also write a workflow for this CI system
    #[arg(long, value_parser = ["github"])]
    ci: Option<String>,
    /// Show what --agent and --ci would change, and change nothing
    #[arg(long, requires = "integration")]
    dry_run: bool,
    /// Undo what --agent and --ci did
    #[arg(long, requires = "integration")]
    remove: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let (repo, whole) = (context.repo()?, !args.dry_run && !args.remove);
    let hooks = (whole && !args.no_hooks).then(|| repo.hooks().install()).transpose()?;
    let mut steps = if whole { repo.setup().init()? } else { Vec::new() };
    steps.extend(hooks.as_ref().map(HooksStatus::summary));
    let survey = whole.then(|| repo.insight().survey()).transpose()?;
    let edits = agents::install(
        &repo,
        &args.agent,
        args.ci.is_some(),
        Mode { remove: args.remove, dry_run: args.dry_run },
    );
    context.report(
        &serde_json::json!({ "steps": steps, "git_hooks": hooks, "files": edits, "precedents": survey }),
        |page| {
            setup::steps(page, &steps);
            setup::edits(page, &edits, args.dry_run);
            hooks.iter().for_each(|status| setup::hook_advice(page, status));
            let next = [
                args.ci
                    .as_ref()
                    .map(|_| "Set the repository variable GIT_SCARS_SOURCE to the git URL of git scars."),
                Some("Write a record with `git scars record --warn \"…\"`, and then commit."),
                repo.trust()
                    .policy()
                    .trusted_authors
                    .is_empty()
                    .then_some("Every record is a claim until you run `git scars trust add ADDRESS`."),
            ];
            for (n, line) in args
                .agent
                .iter()
                .map(|agent| agent.reminder())
                .chain(next)
                .flatten()
                .filter(|_| whole)
                .enumerate()
            {
                if n == 0 { page.gap() } else { &mut *page }.line(Tone::Quiet, line);
            }
            survey.iter().for_each(|survey| precedents::survey(page, survey));
        },
    )?;
    Ok(if edits.iter().any(|edit| edit.action == FileAction::Refuse) {
        Exit::Incomplete
    } else {
        Exit::Clean
    })
}
