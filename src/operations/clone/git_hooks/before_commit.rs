//! The hooks that run while a commit can still be changed or refused.

use std::io::Write;
use std::path::Path;
use std::time::Instant;

use super::guard_mode::{GUARD_KEY, GuardMode, guard_mode};
use super::{
    HookCall, HookOutcome, PLAIN, SOURCES, UNNAMED, after_commit, agents_commit, editor, gerrit, late,
    message_check,
};
use crate::analysis::precedent::announcement::{Announcement, PrecedentKind};
use crate::analysis::words::shell::command_line;
use crate::operations::gate::case::{self, Subject};
use crate::operations::gate::pass;
use crate::operations::gate::rules::table::{self, Group};
use crate::protocol::format::{compose, message};
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::record::Key;
use crate::protocol::trust::Writer;
use crate::repository::git::{Git, Role};
use crate::repository::message_file::MessageFile;
use crate::repository::waits::{ADVICE_WAIT, REMOTE_WAIT};
use crate::repository::{Repo, files};
use crate::{Error, Result};

/// In a worktree's state: the message as git's template had it, before the editor opened.
const TEMPLATE: &str = "template";

/// `prepare-commit-msg`: notes what git says now and will not say later.
pub(super) fn prepare_commit(repo: &Repo, call: &HookCall) -> Result<()> {
    let draft = MessageFile::read(&repo.git, call.argument(0).as_ref())?;
    match call.argument(1) {
        "template" => files::write(&repo.git.worktree_state(TEMPLATE), &draft.text)?,
        _ => files::remove_if_exists(&repo.git.worktree_state(TEMPLATE))?,
    }
    let mut sources = note_sources(&repo.git)?;
    if message::read(&draft.text).records.is_empty() {
        return editor::note_draft(repo, &draft.text, sources);
    }
    let folded = repo.git.rebase_text("current-fixups")?;
    let folded: Vec<_> = folded.lines().filter_map(|line| Oid::from_hex(line.rsplit(' ').next()?)).collect();
    let keeps_author_of =
        if folded.is_empty() { repo.git.marked("CHERRY_PICK_HEAD")? } else { repo.git.head()? };
    sources.extend(folded);
    if call.argument(1) == "commit" {
        sources.push(repo.git.resolve(call.argument(2))?);
    }
    editor::note_draft(repo, &draft.text, sources.clone())?;
    if sources.is_empty() {
        return Ok(());
    }
    let author = match keeps_author_of {
        Some(commit) => repo.git.objects().require(commit)?.author,
        None => repo.git.byline(Role::Author)?.writer,
    };
    draft.write(&mark_inherited(&repo.git, &draft.text, &sources, &author))
}

/// Writes down the commits that this one squashes or picks, and returns them, oldest first.
fn note_sources(git: &Git) -> Result<Vec<Oid>> {
    let squashed = message::squashed_commits(&git.file_text("SQUASH_MSG")?);
    let mut sources: Vec<_> = squashed.into_iter().rev().map(|(commit, _)| commit).collect();
    sources.extend(git.marked("CHERRY_PICK_HEAD")?);
    // `cherry-pick -n` leaves a message, and no word of the commit that it came from.
    let is_unnamed = git.has_file("MERGE_MSG") && !git.has_file("MERGE_HEAD");
    let file = git.worktree_state(SOURCES);
    if git.is_rebasing() || (sources.is_empty() && !is_unnamed) {
        files::remove_if_exists(&file)?;
    } else if sources.is_empty() {
        files::write(&file, UNNAMED)?;
    } else {
        files::write(&file, sources.iter().map(|id| format!("{id}\n")).collect::<String>())?;
    }
    Ok(sources)
}

/// Git puts the messages of several authors under one name. That must not vouch for them.
fn mark_inherited(git: &Git, text: &str, sources: &[Oid], author: &Writer) -> String {
    let objects = git.objects();
    let foreign =
        sources.iter().filter_map(|id| objects.commit(*id)).filter(|commit| !author.names(&commit.author));
    let foreign: Vec<_> =
        foreign.map(|commit| (commit.id, message::read(&commit.message).blocks())).collect();
    let mut marked = text.to_owned();
    // From the end, so that the lines of the records before stay where they are.
    for record in message::read(text).records.iter().rev().filter(|record| !record.block().is_inherited()) {
        if let Some((commit, _)) = foreign.iter().find(|(_, blocks)| blocks.contains(&record.block())) {
            marked = compose::set(&marked, record, Key::Provenance, &format!("inherited {commit}"));
        }
    }
    marked
}

/// The template that the editor was opened on, if there was one.
fn take_template(git: &Git) -> Result<String> {
    let file = git.worktree_state(TEMPLATE);
    let template = files::read_if_exists(&file, limits::INPUT)?;
    files::remove_if_exists(&file)?;
    Ok(template.unwrap_or_default())
}

/// `commit-msg`: checks the message, and then the change.
pub(super) fn judge_commit(repo: &Repo, file: &Path, outcome: &mut HookOutcome) -> Result<()> {
    files::remove_if_exists(&repo.git.worktree_state(PLAIN))?;
    late::set_unseen(&repo.git, false)?;
    let draft = MessageFile::read(&repo.git, file)?;
    // Anything that we added would keep git from aborting the commit.
    if draft.is_unwritten(&take_template(&repo.git)?) {
        return Ok(());
    }
    let saved = editor::note_saved_draft(&repo.git, &draft.text)?;
    let deadline = Instant::now() + ADVICE_WAIT.read(&repo.git);
    let text = match message_check::check_message(repo, &draft, saved, deadline, outcome) {
        Ok(text) => text,
        Err(Error::Invalid { message, hint }) => {
            outcome.refused = true;
            outcome.say(format!("{message}; {hint}"));
            draft.text.clone()
        }
        Err(error) => return Err(error),
    };
    agents_commit::refuse_agents_scar_changes(repo, outcome)?;
    if !outcome.refused {
        let text = gerrit::with_change_id(repo, text)?;
        draft.write(&text)?;
        let has_records = !message::read(&text).records.is_empty();
        let is_plain = repo.start(move |repo| Ok(!has_records && after_commit::has_nothing_to_carry(repo)?));
        guard_commit(repo, &text, deadline, outcome)?;
        // Whatever has gone wrong there, `post-commit` will meet it again and say so.
        if matches!(is_plain.until(deadline), Ok(Some(true))) && !late::is_any_due(&repo.git)? {
            files::replace(&repo.git.worktree_state(PLAIN), |file| file.write_all(b"yes\n"))?;
        }
    }
    if outcome.refused {
        let (file, editor) = (file.to_string_lossy(), repo.agent.is_none().then_some("-e"));
        let again = command_line(["git", "commit"].into_iter().chain(editor).chain(["-F", &file]));
        outcome.say(format!(
            "nothing was committed; `{again}` reuses your message, with `--amend` if you were amending"
        ));
    }
    Ok(())
}

/// Holds what is staged against the records.
fn guard_commit(repo: &Repo, text: &str, advice_deadline: Instant, outcome: &mut HookOutcome) -> Result<()> {
    let mode = guard_mode(&repo.git, outcome);
    // A rebase is judged once, at its end.
    if mode == GuardMode::Off || repo.git.is_rebasing() {
        return Ok(());
    }
    let subject = Subject { focus: Subject::commit().focus, is_at_commit: true, ..Subject::saying(text) };
    let deadline = match mode {
        GuardMode::Block => Instant::now() + REMOTE_WAIT.read(&repo.git),
        _ => advice_deadline,
    };
    let guarding = repo.start(move |repo| {
        case::open(repo, &subject, |case| Ok((pass::run(case, table::GUARD)?, case.sources()?)))
    });
    let is_fix =
        Announcement::of(text).is_some_and(|said| said.kind == PrecedentKind::Fix && !said.is_tentative);
    let Some((report, sources)) = guarding.until(deadline)? else {
        outcome.say(late::PUT_OFF);
        return late::set_unseen(&repo.git, true);
    };
    let advice = if repo.agent.is_some() {
        "mend the change, or tell the user why it should stay"
    } else {
        "if that is intended, add the trailer `Supersedes: ID` with the record's id"
    };
    if mode == GuardMode::Block {
        outcome.remarks.extend(sources.gaps());
    } else {
        let unfetched = sources.unreadable.iter().find(|gap| gap.is_not_fetched());
        outcome.remarks.extend(unfetched.map(ToString::to_string));
    }
    if mode == GuardMode::Block && !report.matches.is_empty() {
        outcome.refused = true;
        outcome.say(format!("{GUARD_KEY} is set to block; {advice}"));
    } else if !report.matches.is_empty() {
        outcome.say(format!("this commit goes against a record; {advice}"));
    }
    if let Some(first) =
        report.precedents.first().and_then(|it| it.commit()).filter(|_| report.matches.is_empty())
    {
        let commit = first.short();
        outcome.say(format!("this is only advice; `git show {commit}` has the whole story, and naming it in your message silences this"));
    }
    outcome.findings.extend(report.matches);
    outcome.add_first_of(report.precedents, if outcome.refused { "--staged" } else { "--diff HEAD~" });
    outcome.weak_matches = report.weak_matches;
    outcome.weak_matches.retain(|found| found.rule == crate::gate::Rule::Pattern);

    if !outcome.refused
        && !repo.git.has_file("MERGE_HEAD")
        && (is_fix || !message::read(text).records.is_empty())
    {
        // Nobody has asked for this, so running out of time is not worth a word.
        let search = |repo: &Repo| Ok(pass::judge(repo, &Subject::commit(), &[Group::Twin])?.twins);
        let twins = repo.by(advice_deadline, search)?.unwrap_or_default();
        if !twins.is_empty() {
            let places = crate::protocol::text::some_of(twins.iter().map(|twin| twin.place()));
            outcome
                .say(format!("the code that this fixes has a twin at {places}; see `git scars scan HEAD`"));
        }
    }
    Ok(())
}
