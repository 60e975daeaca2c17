//! `git scars doctor`

use crate::Result;
use crate::front::cli::context::{Context, Exit};
use crate::front::install::git_hooks::{Hooks, State};
use crate::front::render::Tone;
use crate::front::render::setup::NOT_ON_PATH;
use crate::operations::doctor::{Health, Probe};

#[derive(clap::Args)]
pub struct Args {
    /// Repair what can be: the hooks, the notes transport, the index and stranded records
    #[arg(long)]
    fix: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let mut diagnosis = repo.doctor(args.fix)?;
    diagnosis.checks.extend(probe_hooks(&Hooks::of(&repo)?, args.fix));
    context.report(&diagnosis, |page| {
        for probe in &diagnosis.checks {
            let tone = match probe.status {
                Health::Ok | Health::Fixed => Tone::Good,
                Health::Warning => Tone::Caution,
                Health::Problem => Tone::Bad,
            };
            page.put(tone, format_args!("{:8}", probe.status))
                .say(format_args!(" {:11} {}", probe.name, probe.detail));
            probe.fix.as_ref().map(|fix| page.line(Tone::Quiet, format_args!("{:20} fix: {fix}", "")));
        }
    })?;
    Ok(Exit::finding_if(diagnosis.checks.iter().any(|probe| probe.status == Health::Problem)))
}

fn probe_hooks(hooks: &Hooks, fix: bool) -> Vec<Probe> {
    let status = hooks.status();
    let named = |state| {
        let names = status.hooks.iter().filter(|hook| hook.state == state).map(|hook| hook.name.as_str());
        Some(names.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty())
    };
    let missing = named(State::Missing).map(|names| {
        Probe::problem("hooks", format!("not installed: {names}"), "run `git scars hook install`")
            .repair(fix, || hooks.install())
    });
    let manual = named(State::Manual).map(|names| {
        Probe::problem(
            "hooks",
            format!("not set up: {names}"),
            "add the lines that `git scars hook status` prints",
        )
    });
    let lost = (!status.on_path).then(|| Probe::problem("hooks", NOT_ON_PATH, "add its directory to PATH"));
    let probes: Vec<_> = [missing, manual, lost].into_iter().flatten().collect();
    if probes.is_empty() { vec![Probe::ok("hooks", "all in place")] } else { probes }
}
