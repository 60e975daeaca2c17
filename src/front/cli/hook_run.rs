//! The entry point of the git hooks. It refuses a commit only on a finding, and otherwise fails open.

use std::path::Path;

use super::context::{Context, Exit};
use crate::front::install::git_hooks::Hook;
use crate::front::render::{Tone, findings, records};
use crate::operations::carry::Recovery;
use crate::operations::git_hooks::SILENCER;
use crate::repository::files;
use crate::{Error, Repo, Result};

pub fn run(context: &Context, hook: Hook, arguments: &[String]) -> Exit {
    if std::env::var_os(SILENCER).is_some() {
        return Exit::Clean;
    }
    context.repo().and_then(|repo| dispatch(context, &repo, hook, arguments)).unwrap_or_else(|error| {
        let next =
            if hook == Hook::PrePush { "run `git scars notes push` later" } else { "see `git scars doctor`" };
        say(context, format_args!("{hook} did not finish: {}; {next}", error.chain()));
        Exit::Clean
    })
}

fn say(context: &Context, text: impl std::fmt::Display) {
    context.tell(|page| {
        page.put(Tone::Accent, "git scars: ").say(text);
    });
}

fn dispatch(context: &Context, repo: &Repo, hook: Hook, arguments: &[String]) -> Result<Exit> {
    let argument = |n: usize| arguments.get(n).map_or("", String::as_str);
    let input = if hook.reads_input() { context.read(None)? } else { String::new() };
    let action = std::env::var("GIT_REFLOG_ACTION").unwrap_or_default();
    if let (Hook::PostMerge | Hook::PostRewrite, Some(pull)) = (hook, action.strip_prefix("pull"))
        && let Err(error) = repo.complete_pull(pull)
    {
        say(context, format_args!("could not fetch the notes: {}", error.chain()));
    }
    let recovery = match hook {
        Hook::PreCommit => return staged_scars(context, repo),
        Hook::PrepareCommitMsg => {
            let reused = Some(argument(2)).filter(|_| argument(1) == "commit");
            let message = Message::read(repo, argument(0).as_ref())?;
            return message.write(repo.prepare_commit(&message.text, reused)?).map(|()| Exit::Clean);
        }
        Hook::CommitMsg => return commit_message(context, repo, &Message::read(repo, argument(0).as_ref())?),
        Hook::PrePush => return repo.before_push(argument(0), &input).map(|_| Exit::Clean),
        Hook::PostCommit => Recovery { carried: repo.after_commit()?, ..Recovery::default() },
        Hook::PostRewrite => repo.after_rewrite(argument(0), &input)?,
        Hook::PostMerge if argument(0) == "1" => return Ok(Exit::Clean),
        Hook::PostMerge => repo.after_merge()?,
        Hook::PostApplypatch => repo.after_patch()?,
    };
    let list = |ids: &std::collections::BTreeSet<String>| Vec::from_iter(ids.iter().cloned()).join(", ");
    if let Some(first) = recovery.carried.carried.first() {
        let which = if recovery.carried.carried.len() == 1 { first } else { "ID" };
        say(
            context,
            format_args!(
                "carried {} along; `git scars record --drop {which}` drops it",
                list(&recovery.carried.carried)
            ),
        );
    }
    if !recovery.carried.replaced.is_empty() {
        say(
            context,
            format_args!("took the new record for a correction of {}", list(&recovery.carried.replaced)),
        );
    }
    for stranded in &recovery.unsure {
        let (from, onto) =
            (stranded.commit.short(), stranded.candidate.map_or("REV".into(), |id| id.short()));
        say(
            context,
            format_args!(
                "{} may belong to {onto}; if so, run `git scars carry {from} --onto {onto}`",
                stranded.record_id
            ),
        );
    }
    Ok(Exit::Clean)
}

fn staged_scars(context: &Context, repo: &Repo) -> Result<Exit> {
    let errors = repo.check_staged_scars()?;
    context.tell(|page| errors.iter().for_each(|finding| findings::finding(page, finding)));
    let refused = errors.iter().any(|finding| !finding.of_commit);
    if refused {
        say(context, "nothing was committed; stage the scar file once it is mended, or pass --no-verify");
    }
    Ok(Exit::finding_if(refused))
}

/// A message file, in the encoding that git has for commits.
struct Message<'a> {
    file: &'a Path,
    text: String,
    /// `None` if the bytes would not survive being written back.
    encoding: Option<&'static encoding_rs::Encoding>,
}

impl<'a> Message<'a> {
    fn read(repo: &Repo, file: &'a Path) -> Result<Self> {
        let named = repo
            .git
            .config("i18n.commitEncoding")
            .and_then(|name| encoding_rs::Encoding::for_label(name.as_bytes()));
        let bytes = std::fs::read(file).map_err(Error::io(file))?;
        let (text, encoding, lossy) = named.unwrap_or(encoding_rs::UTF_8).decode(&bytes);
        Ok(Self { file, text: text.into_owned(), encoding: Some(encoding).filter(|_| !lossy) })
    }

    fn write(&self, text: Option<String>) -> Result<()> {
        text.zip(self.encoding)
            .map_or(Ok(()), |(text, encoding)| files::write(self.file, encoding.encode(&text).0))
    }
}

fn commit_message(context: &Context, repo: &Repo, message: &Message) -> Result<Exit> {
    let mut refusals: Vec<_> = match repo.check_commit_message(&message.text) {
        Ok(check) => {
            check.warnings.iter().for_each(|warning| say(context, format_args!("warning: {warning}")));
            message.write(check.message)?;
            check.refusals.iter().map(|violation| violation.describe()).collect()
        }
        Err(Error::Invalid { message, hint }) => vec![format!("{message}; {hint}")],
        Err(error) => return Err(error),
    };
    if refusals.is_empty() {
        let (matches, refused) = repo.guard_commit(&message.text)?;
        context.tell(|page| records::matches(page, &matches));
        let advice = "if that is intended, add the trailer `Supersedes: ID` with the record's id";
        match refused {
            true => refusals.push(format!("scars.guard is set to block; {advice}")),
            false if !matches.is_empty() => {
                say(context, format_args!("this commit goes against a record; {advice}"))
            }
            false => {}
        }
    }
    refusals.iter().for_each(|refusal| say(context, refusal));
    if !refusals.is_empty() {
        say(
            context,
            format_args!(
                "nothing was committed; `git commit -e -F {}` reopens your message",
                message.file.display()
            ),
        );
    }
    Ok(Exit::finding_if(!refusals.is_empty()))
}
