//! `git scars enforce`

use git_scars::gate::Enforce;
use git_scars::{Error, Result, Severity};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::focus::FocusArgs;
use crate::front::cli::format::FormatArgs;
use crate::front::render::findings;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    focus: FocusArgs,
    /// The least severity that blocks: low, medium, high or critical
    #[arg(long, value_name = "SEVERITY", default_value = "high")]
    fail_on: Severity,
    /// Also close the gate on `Blast: system` or `Undo: permanent` in the commits since --diff
    #[arg(long)]
    require_approval: bool,
    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let (no_files, focus) = (args.focus.lists_no_file(), args.focus.focus(context));
    if focus.is_empty() && !no_files {
        return Err(Error::invalid("there is nothing to check", "give --files, --staged or --diff REF"));
    }
    let repo = context.repo()?;
    let mut request = Enforce::on(focus);
    request.fail_on = args.fail_on;
    request.require_approval = args.require_approval;
    let report = repo.gates().enforce(&request)?;
    if report.closed && args.format.is_text(context) {
        // Agent hosts pass on standard error, and only that, when the exit code is 2.
        context.tell(|page| findings::enforcement(page, &report));
    } else {
        args.format.print(
            context,
            &repo,
            (&report, &report.sources),
            &report.findings(args.require_approval),
            |page| findings::enforcement(page, &report),
        )?;
    }
    Ok(context.conclude(&report.sources, if report.closed { Exit::GateClosed } else { Exit::Clean }))
}
