//! The entry point of the git hooks. It refuses only on a finding, and otherwise fails open.

use git_scars::Result;
use git_scars::clone::{Hook, HookCall, HookOutcome};

use super::context::{Context, Exit};
use crate::front::background;
use crate::front::render::{Tone, findings};

pub fn run(context: &Context, hook: Hook, arguments: &[String]) -> Exit {
    if std::env::var_os(Hook::SKIP_VARIABLE).is_some() {
        return Exit::Clean;
    }
    let outcome = answer(context, hook, arguments).unwrap_or_else(|error| {
        let mut outcome = HookOutcome::default();
        outcome.remarks.push(format!("{hook} did not finish: {}; see `git scars doctor`", error.chain()));
        outcome
    });
    if let Some(offer) = &outcome.offer {
        background::watch(context.directory(), offer);
    }
    context.tell(|page| {
        findings::late(page, &outcome.late_advice);
        findings::list(page, &outcome.findings);
        findings::weak(page, &outcome.weak_matches);
        for remark in &outcome.remarks {
            page.put(Tone::Accent, "git scars: ").say(remark);
        }
    });
    if outcome.out_of_time {
        background::index(context.directory());
    }
    Exit::finding_if(outcome.refused)
}

fn answer(context: &Context, hook: Hook, arguments: &[String]) -> Result<HookOutcome> {
    let mut call = HookCall::new(hook, arguments);
    call.reflog_action = std::env::var("GIT_REFLOG_ACTION").unwrap_or_default();
    if hook.reads_input() {
        call.input = context.read(None)?;
    }
    // On Windows, the shell gives 1 for a parent that is none of its own kind.
    call.parent =
        std::env::var(Hook::PARENT_VARIABLE).ok().and_then(|id| id.parse().ok()).filter(|id| *id > 1);
    // A progress line would be left behind by work that is given up.
    Ok(context.quiet_repo()?.hooks().run(&call))
}
