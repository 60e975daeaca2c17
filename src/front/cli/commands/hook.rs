//! `git scars hook`

use git_scars::Result;
use git_scars::clone::{Hook, HookState, HookStatus};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::hook_run;
use crate::front::host::{Duty, Host};
use crate::front::render::{Tone, findings, setup};
use git_scars::gate::Push;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Install the git hooks. Existing ones keep running
    Install,
    /// Show which hooks are in place
    Status,
    /// Remove our hooks and put the earlier ones back
    Uninstall,
    /// Answer one hook of a coding agent, whose payload is on standard input
    Agent {
        /// The agent
        #[arg(ignore_case = true)]
        host: Host,
        /// The event, for a host whose payloads do not name it
        #[arg(long, value_name = "NAME")]
        event: Option<String>,
    },
    /// On a server: judge a whole push, whose refs are on standard input
    PreReceive {
        /// The verified address of whoever pushes. An untrusted one may not write in a trusted author's name
        #[arg(long, value_name = "ADDRESS")]
        pusher: Option<String>,
    },
    /// Do the work of one git hook. For hook scripts and hook managers
    Run {
        /// The hook, such as commit-msg
        hook: Hook,
        /// The arguments that git gave it
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

fn judge_push(context: &Context, pusher: Option<String>) -> Result<Exit> {
    let mut push = Push::of(context.read(None)?);
    push.pusher = pusher;
    let report = context.quiet_repo()?.gates().push(&push)?;
    context.report(&report, |page| findings::push(page, &report))?;
    Ok(Exit::finding_if(report.refused))
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let status = match &args.action {
        Action::PreReceive { pusher } => return judge_push(context, pusher.clone()),
        Action::Run { hook, arguments } => return Ok(hook_run::run(context, *hook, arguments)),
        Action::Agent { host, event } => {
            return context.answer_host(*host, Duty::Everything, event.as_deref());
        }
        Action::Install => context.repo()?.hooks().install()?,
        Action::Status => context.repo()?.hooks().status()?,
        Action::Uninstall => context.repo()?.hooks().uninstall()?,
    };
    let row = |hook: &HookStatus| {
        let tone = if hook.state == HookState::Installed { Tone::Good } else { Tone::Caution };
        vec![
            (Tone::Plain, hook.name.to_string()),
            (tone, hook.state.to_string()),
            (Tone::Quiet, hook.file.display().to_string()),
        ]
    };
    context.report(&status, |page| {
        page.table(&status.hooks.iter().map(row).collect::<Vec<_>>());
        if !matches!(args.action, Action::Uninstall) {
            setup::hook_advice(page, &status);
        }
    })?;
    Ok(Exit::Clean)
}
