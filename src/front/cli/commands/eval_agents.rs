//! `git scars eval-agents`

use std::path::PathBuf;

use git_scars::Result;
use git_scars::insight::{AgentStudy, StudyVerdict};
use git_scars::text::count;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::Tone;

#[derive(clap::Args)]
pub struct Args {
    /// The runs, as JSONL with task, agent, arm, seed, success, repeated_mistake and tokens
    #[arg(long, value_name = "FILE")]
    report: PathBuf,
    /// The arm to compare the others with. The default is control or baseline
    #[arg(long, value_name = "ARM")]
    baseline: Option<String>,
    /// By how much the success rate may fall and still be called no worse
    #[arg(long, value_name = "SHARE", default_value_t = 0.05)]
    margin: f64,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let study = AgentStudy::of(&context.read(Some(&args.report))?, args.baseline.as_deref(), args.margin)?;
    context.report(&study, |page| {
        for arm in &study.comparisons {
            let size = format!(
                "{} on {}, {} unpaired",
                count(arm.pairs, "pair"),
                count(arm.tasks, "task"),
                arm.unpaired
            );
            page.gap().line(Tone::Strong, format_args!("{} minus {}: {size}", arm.arm, study.baseline));
            for (label, interval) in
                [("success", &arm.success), ("repeated", &arm.repeated_mistake), ("tokens", &arm.tokens)]
            {
                interval.as_ref().map(|i| {
                    page.field(
                        Tone::Quiet,
                        label,
                        &format!("{:+.3} (95% interval {:+.3} to {:+.3})", i.mean, i.low, i.high),
                    )
                });
            }
            let verdict = match arm.verdict {
                StudyVerdict::TooFewRuns => {
                    format!("too few runs: a verdict needs pairs on {} tasks", AgentStudy::FEWEST_TASKS)
                }
                verdict => format!("{} at a margin of {}", verdict.as_str().replace('_', "-"), study.margin),
            };
            page.field(Tone::Accent, "verdict", &verdict);
        }
        if study.comparisons.is_empty() {
            page.say("There are too few runs: a comparison needs two arms.");
        }
    })?;
    Ok(Exit::Clean)
}
