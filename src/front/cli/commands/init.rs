//! `git scars init`

use git_scars::clone::{FileAction, FileEdit, HooksStatus};
use git_scars::text::command_line;
use git_scars::text::some_of;
use git_scars::{Error, Repo, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::manual::{self, Installed};
use crate::front::cli::replies;
use crate::front::install::Mode;
use crate::front::install::agents::{self, AgentTool, Removal};
use crate::front::install::ci::{CiSystem, Source, Workflow};
use crate::front::render::{Tone, precedents, setup};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("integration").multiple(true).args(["agent", "ci"]))]
pub struct Args {
    /// Do not install the git hooks
    #[arg(long)]
    no_hooks: bool,
    /// Trust your own address, and ask nothing
    #[arg(long)]
    trust_me: bool,
    /// Also set up these agents
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    agent: Vec<AgentTool>,
    /// Also write a workflow for this CI system
    #[arg(long, ignore_case = true)]
    ci: Option<CiSystem>,
    /// Where that workflow gets git scars: the URL of a wheel or, on GitHub, of a git repository
    #[arg(long, value_name = "URL", requires = "ci")]
    source: Option<Source>,
    /// Show what --agent and --ci would change, and change nothing
    #[arg(long, requires = "integration")]
    dry_run: bool,
    /// Take out all that init has set up in this clone, and keep every record and committed file. With --agent or --ci, take out only their files, even committed ones
    #[arg(long)]
    remove: bool,
}

/// Offers to trust the user. Returns what is left to tell them about trust.
fn settle_trust(context: &Context, repo: &Repo, is_wanted: bool) -> Result<Vec<String>> {
    let mut advice = Vec::new();
    if let Some(address) = repo.trust().untrusted_user() {
        let question = format!("Trust {address}, so that agents take your own records as instructions?");
        let is_person = repo.acting_agent().is_none();
        if is_person
            && (is_wanted || (context.is_attended() && !context.json && context.confirm(&question, true)?))
        {
            repo.setup().trust_user(&address)?;
            advice.push(format!("This clone now trusts {address}."));
        } else {
            advice.push(format!(
                "Your own records are claims until you run `{}`.",
                command_line(["git", "scars", "trust", "add", &address])
            ));
        }
    }
    if let Some(remote) = repo.trust().unadopted_list() {
        advice.push(format!(
            "The team keeps a list of whom it trusts: `{}` follows it.",
            command_line(["git", "scars", "trust", "adopt", &remote])
        ));
    }
    Ok(advice)
}

/// Offers the manual pages, if `git scars --help` lacks them. Returns what is left to tell about that.
fn settle_manual(context: &Context, may_ask: bool) -> Result<Option<String>> {
    const WITHOUT_PAGES: &str = "For help, type `git scars -h`.";
    let folder = match manual::installed()? {
        Installed::Current => return Ok(None),
        Installed::Outdated(folder) => Some(folder),
        Installed::Missing => manual::usual_folder(),
        Installed::NoViewer => None,
    };
    let Some(folder) = folder else { return Ok(Some(WITHOUT_PAGES.to_owned())) };
    let place = folder.display().to_string();
    let question = format!("Install the pages for `git scars --help` in {place}?");
    if !(may_ask && context.confirm(&question, true)?) {
        let command = command_line(["git", "scars", "man", "--out", &place]);
        return Ok(Some(format!("{WITHOUT_PAGES} For `git scars --help`, first run `{command}`.")));
    }
    manual::write(&folder)?;
    let root = folder.parent().unwrap_or(&folder).display();
    Ok(Some(match manual::installed()? {
        Installed::Current => "`git scars --help` now opens the manual.".to_owned(),
        _ => format!("The manual is installed. For `git scars --help` to find it, add {root} to MANPATH."),
    }))
}

fn remove_everything(context: &Context) -> Result<Exit> {
    let repo = context.repo()?;
    agents::require_person(&repo)?;
    repo.hooks().require_removable()?;
    let planned = agents::remove_all(&repo, true).edits;
    if let Some(FileEdit { path, error: Some(cause), .. }) =
        planned.iter().find(|edit| edit.action == FileAction::Refuse)
    {
        let hint = "nothing was removed; mend or delete that file, and run this again";
        return Err(Error::invalid(format!("{path}: {cause}"), hint));
    }
    let steps = repo.setup().remove()?;
    let Removal { edits, committed } = agents::remove_all(&repo, false);
    context.report(&replies::Removed { steps: &steps, files: &edits }, |page| {
        setup::edits(page, &edits, false);
        setup::steps(page, &steps);
        if !committed.is_empty() {
            page.say(format_args!(
                "Left what the team has committed: {}. `init --remove` with --agent or --ci takes that out",
                some_of(committed.iter())
            ));
        }
    })?;
    let is_done =
        steps.iter().all(|step| step.ok) && edits.iter().all(|edit| edit.action != FileAction::Refuse);
    Ok(if is_done { Exit::Clean } else { Exit::Incomplete })
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    if args.remove && args.agent.is_empty() && args.ci.is_none() {
        return remove_everything(context);
    }
    let (repo, whole) = (context.repo()?, !args.dry_run && !args.remove);
    if args.remove && !args.dry_run {
        agents::require_person(&repo)?;
    }
    // Whoever only adds an agent or a workflow has seen what the history holds.
    let wants_survey =
        whole && ((args.agent.is_empty() && args.ci.is_none()) || repo.setup().is_untouched()?);
    let mut steps = if whole { repo.setup().init()? } else { Vec::new() };
    let hooks = (whole && !args.no_hooks).then(|| repo.hooks().install()).transpose()?;
    steps.extend(hooks.as_ref().map(HooksStatus::summary));
    let about_trust = if whole { settle_trust(context, &repo, args.trust_me)? } else { Vec::new() };
    let may_ask = context.is_attended() && !context.json && !args.trust_me && repo.acting_agent().is_none();
    // The set-up does not fail for the sake of its manual.
    let unusable = |error: Error| Some(format!("The manual pages are not installed: {}", error.chain()));
    let about_manual = whole.then(|| settle_manual(context, may_ask).unwrap_or_else(unusable)).flatten();
    let survey = whole.then(|| repo.insight().survey()).transpose()?;
    let workflow = args.ci.map(|system| Workflow { system, source: args.source.clone() });
    let edits = agents::install(
        &repo,
        &args.agent,
        workflow.clone(),
        Mode { remove: args.remove, dry_run: args.dry_run },
    );
    context.report(
        &replies::Initialised {
            steps: &steps,
            git_hooks: hooks.as_ref(),
            files: &edits,
            precedents: survey.as_ref(),
        },
        |page| {
            setup::steps(page, &steps);
            setup::edits(page, &edits, args.dry_run);
            hooks.iter().for_each(|status| setup::hook_advice(page, status));
            let mut next: Vec<_> = args.agent.iter().filter_map(|agent| agent.reminder()).collect();
            workflow.iter().flat_map(Workflow::reminders).for_each(|reminder| next.push(reminder));
            next.push("To write down what no diff shows, run `git scars record` before you commit.");
            next.extend(about_trust.iter().chain(&about_manual).map(String::as_str));
            survey.iter().filter(|_| wants_survey).for_each(|survey| precedents::survey(page, survey));
            if whole {
                next.iter().fold(page.gap(), |page, line| page.line(Tone::Quiet, line));
            }
        },
    )?;
    let ignored = repo.setup().ignored_among(&edits)?;
    if !ignored.is_empty() {
        let files = ignored.join(", ");
        context.warn(format_args!("git ignores {files}; for your team to get them, use `git add --force`"));
    }
    Ok(if edits.iter().any(|edit| edit.action == FileAction::Refuse) {
        Exit::Incomplete
    } else {
        Exit::Clean
    })
}
