//! `git scars review`

use git_scars::scars::{Ending, Promotion, Transition, Verify, Waiting};
use git_scars::text::count;
use git_scars::{Error, Repo, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::replies;
use crate::front::cli::reviewer::ReviewerArgs;
use crate::front::render::{Tone, queue};

const TO_SHARE: &str = "To share this, commit any changed scar file, and push.";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("action").args(["approve", "decline", "retire", "edit"]).requires("ids"))]
pub struct Args {
    /// Only these records
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Approve them without asking
    #[arg(long)]
    approve: bool,
    /// Turn them down: an agent's proposal is dropped, and its own record or a draft is retired
    #[arg(long)]
    decline: bool,
    /// Retire them without asking. A duplicate is superseded by the record that it repeats
    #[arg(long)]
    retire: bool,
    /// Open them in your editor
    #[arg(long)]
    edit: bool,
    /// Only list what waits, even on a terminal
    #[arg(long, conflicts_with = "action")]
    list: bool,
    #[command(flatten)]
    reviewer: ReviewerArgs,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let mut queue = repo.scars().queue()?;
    let named = args.ids.iter().map(|id| Ok(repo.search().show(id)?.record.record_id));
    let named = named.collect::<Result<Vec<_>>>()?;
    queue.waiting.retain(|item| named.is_empty() || named.contains(&item.record.record_id));

    if args.approve || args.decline || args.retire || args.edit {
        let (review, mut done) = (args.reviewer.review(&repo)?, Vec::new());
        for (name, id) in args.ids.iter().zip(&named) {
            let item = queue.waiting.iter().find(|item| item.record.record_id == *id);
            if args.approve {
                done.push(repo.scars().approve(name, &review)?);
            } else if args.decline {
                done.push(repo.scars().decline(name, &review)?);
            } else if args.retire {
                done.push(retire(&repo, name, item, &review.rationale)?);
            } else {
                done.extend(context.edit_record(&repo, name)?);
            }
        }
        context.report(&replies::Reviewed { done: &done }, |page| {
            done.iter().for_each(|step| _ = page.say(step));
            if done.iter().any(|step| !step.proposed && !step.declined) {
                page.line(Tone::Quiet, TO_SHARE);
            }
        })?;
        // The editor has shown its own.
        done.iter().filter(|_| !args.edit).for_each(|step| context.warn_of(step));
    } else if context.is_attended() && !context.json && !args.list && !queue.waiting.is_empty() {
        walk(context, &repo, &queue.waiting, &args.reviewer.review(&repo)?)?;
    } else {
        let diffs = queue.waiting.iter().map(|item| repo.scars().change_to_review(&item.record.record_id));
        let diffs =
            if context.json || !named.is_empty() { diffs.collect::<Result<Vec<_>>>()? } else { Vec::new() };
        let waiting = queue.waiting.iter().zip(&diffs).map(|(item, diff)| replies::ToReview { item, diff });
        let report = replies::ReviewQueue { sources: &queue.sources, waiting: waiting.collect() };
        context.report(&report, |page| queue::list(page, &queue.waiting, &diffs))?;
    }
    Ok(context.conclude(&queue.sources, Exit::Clean))
}

fn retire(repo: &Repo, id: &str, item: Option<&Waiting>, reason: &str) -> Result<Transition> {
    let better = item.and_then(|item| item.duplicate_of.as_deref());
    repo.scars().end(id, better.map_or(Ending::Retire, |by| Ending::Supersede { by }), reason)
}

/// What came of one key.
enum Keystroke {
    Settled(Transition),
    /// The record has to be shown again.
    Again,
    Skip,
    Quit,
}

fn walk(context: &Context, repo: &Repo, waiting: &[Waiting], review: &Promotion) -> Result<()> {
    let mut settled = 0;
    'records: for (number, item) in (1..).zip(waiting) {
        let mut item = item.clone();
        let mut is_shown = false;
        loop {
            let diff = repo.scars().change_to_review(&item.record.record_id)?;
            if !is_shown {
                context.tell(|page| queue::card(page, &item, (number, waiting.len()), &diff));
            }
            is_shown = true;
            match ask_about(context, repo, &item, &diff, review) {
                Ok(Keystroke::Settled(step)) => {
                    context.tell(|page| _ = page.line(Tone::Good, &step));
                    context.warn_of(&step);
                    settled += 1;
                    break;
                }
                Ok(Keystroke::Again) => {
                    let Some(now) = repo
                        .scars()
                        .queue()?
                        .waiting
                        .into_iter()
                        .find(|now| now.record.record_id == item.record.record_id)
                    else {
                        settled += 1;
                        break;
                    };
                    (item, is_shown) = (now, false);
                }
                Ok(Keystroke::Skip) => break,
                Ok(Keystroke::Quit) => break 'records,
                Err(error) if error.kind() == git_scars::ErrorKind::Invalid => context.fail(&error),
                Err(error) => return Err(error),
            }
        }
    }
    context.tell(|page| {
        page.end().say(format_args!(
            "{} settled, {} still waiting.",
            count(settled, "record"),
            waiting.len() - settled
        ));
        if settled > 0 {
            page.line(Tone::Quiet, TO_SHARE);
        }
    });
    Ok(())
}

fn verify(context: &Context, repo: &Repo, id: &str) -> Result<()> {
    let mut request = Verify::default();
    if let Some(argv) = repo.scars().unapproved_verifier(id)? {
        request.consent = context.may_run(&argv)?;
        if !request.consent {
            return Ok(());
        }
    }
    let report = repo.scars().verify(id, &request)?;
    context.tell(|page| _ = page.put(Tone::Strong, report.result).say(format_args!(": {}", report.detail)));
    Ok(())
}

fn ask_about(
    context: &Context,
    repo: &Repo,
    item: &Waiting,
    diff: &str,
    review: &Promotion,
) -> Result<Keystroke> {
    let id = item.record.handle();
    context.tell(|page| queue::keys(page, item));
    let key = loop {
        match console::Term::stderr().read_key().map_err(Error::io("the terminal".as_ref()))? {
            console::Key::Char(key) if "anversdq".contains(key.to_ascii_lowercase()) => {
                break key.to_ascii_lowercase();
            }
            console::Key::Escape | console::Key::CtrlC | console::Key::Unknown => break 'q',
            _ => {}
        }
    };
    context.tell(|page| _ = page.say(key));
    Ok(match key {
        'a' => Keystroke::Settled(repo.scars().approve(id, review)?),
        'n' => Keystroke::Settled(repo.scars().decline(id, review)?),
        'r' => Keystroke::Settled(retire(repo, id, Some(item), &context.ask("Why? (Enter skips)")?)?),
        'v' => verify(context, repo, id).map(|()| Keystroke::Again)?,
        'e' => context.edit_record(repo, id).map(|_| Keystroke::Again)?,
        'd' => context.report(&(), |page| queue::diff(page, diff, usize::MAX)).map(|()| Keystroke::Again)?,
        's' => Keystroke::Skip,
        _ => Keystroke::Quit,
    })
}
