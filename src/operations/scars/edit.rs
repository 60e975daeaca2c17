//! Changing what a record says, under the same id.

use super::review::{Transition, transition};
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::ScarFile;
use crate::protocol::limits;
use crate::protocol::record::{Block, Grade, Key, Store, Trailer, split_trailer};
use crate::repository::git::Role;
use crate::repository::proposals::Action;
use crate::repository::scar_store::{checked_text, file_of};
use crate::repository::{Repo, files};
use crate::scars::Scars;
use crate::{Error, Lifecycle, Result};

const UNCHANGED: &str = "the record is unchanged";
/// What an edit withdraws that takes nothing out, and so only lifts the withdrawals before it.
const NOTHING: &str = "nothing";

/// A record as text for a person to change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EditableText {
    /// A name for the file that an editor gets, from which it can tell the syntax.
    pub file_name: String,
    /// The whole scar file, or else the record's trailers.
    pub text: String,
}

/// The marks of all that a record's declarations have said, and that it does not say now.
pub(super) fn withdrawals(entry: &Entry) -> Vec<String> {
    withdrawn_by(entry, &entry.block)
}

fn withdrawn_by(entry: &Entry, new: &Block) -> Vec<String> {
    let said = entry.declarations.iter().flat_map(|d| d.block.content());
    let gone =
        said.filter(|trailer| trailer.known() != Some(Key::Withdrawn) && !new.trailers().contains(trailer));
    gone.map(Trailer::mark).collect()
}

/// The note that makes a commit's record say exactly what `new` says.
pub(super) fn restatement(entry: &Entry, new: &Block) -> Block {
    let mut marks = withdrawn_by(entry, new);
    if marks.is_empty() && entry.declarations.iter().any(|d| d.block.has(Key::Withdrawn)) {
        marks.push(NOTHING.to_owned());
    }
    let content: Vec<_> = new.content().cloned().collect();
    Block::new(&content).with(Key::RecordId, [&entry.id]).with(Key::Withdrawn, marks)
}

fn editable(entry: &Entry) -> Result<()> {
    if entry.in_file().is_some() {
        Ok(())
    } else if entry.grade == Grade::Blocked {
        Err(Error::invalid(
            format!("{} is blocked, and an edit cannot change that", entry.name()),
            "retire it, and write a new record",
        ))
    } else if entry.latest().store == Store::Jsonl {
        let hint = format!(
            "`git scars add from-record {}` makes a scar file of it, which can be edited",
            entry.publish().handle()
        );
        Err(Error::invalid(format!("{} is a line of a file that is only appended to", entry.name()), hint))
    } else {
        Ok(())
    }
}

fn read_trailers(text: &str) -> Result<Vec<Trailer>> {
    let mut trailers: Vec<Trailer> = Vec::new();
    for (number, line) in
        (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'))
    {
        match (split_trailer(line), trailers.last_mut()) {
            (Some((key, value)), _) => trailers.push(Trailer::new(key, value.trim())),
            (None, Some(above)) if line.starts_with([' ', '\t']) => {
                above.value += &format!(" {}", line.trim())
            }
            (None, _) => return Err(Error::invalid(format!("line {number} is not `Key: value`"), UNCHANGED)),
        }
    }
    Ok(trailers)
}

impl Repo {
    fn replace_file(&self, entry: &Entry, text: &str, action: Action) -> Result<Transition> {
        let (file, old) = file_of(entry)?;
        limits::SCAR_FILE.check("the scar", text.len())?;
        let new = ScarFile::parse(text).map_err(|fault| Error::invalid(fault.to_string(), UNCHANGED))?;
        if new.id != old.id || new.record_id() != old.record_id() {
            return Err(Error::invalid(format!("the id must stay `{}`", old.id), UNCHANGED));
        }
        checked_text(&new)?;
        self.settle_syntax(&new.block())?;
        let stays_draft = entry.lifecycle == Lifecycle::Draft && new.state() == Lifecycle::Draft;
        if !stays_draft && let Some(proposed) = self.propose_if_agent(entry, action)? {
            return Ok(proposed);
        }
        files::write(&self.inside(file)?, text)?;
        self.note_persons_version(file)?;
        Ok(transition(entry, new.state(), file))
    }

    fn restate(&self, entry: &Entry, text: &str, action: Action) -> Result<Transition> {
        let trailers = read_trailers(text)?;
        if trailers.iter().any(|trailer| trailer.known() == Some(Key::RecordId) && trailer.value != entry.id)
        {
            return Err(Error::invalid(format!("the id must stay `{}`", entry.id), UNCHANGED));
        }
        if Block::new(&trailers).content().next().is_none() {
            return Err(Error::invalid(
                "the record would say nothing",
                format!("`git scars retire {}` ends it", entry.publish().handle()),
            ));
        }
        self.validate_trailers(&trailers)?;
        self.settle_syntax(&Block::new(&trailers))?;

        if let Some(proposed) = self.defer_to_person(entry, action)? {
            return Ok(proposed);
        }
        // An edit of another author's claim must not gain the editor's trust.
        let me = self.git.byline(Role::Author)?.writer;
        let is_own =
            entry.declarations.iter().all(|d| d.writer.as_ref().is_some_and(|writer| me.names(writer)));
        let may_keep = is_own || entry.grade == Grade::Directive;
        let provenance = if may_keep { entry.block.get(Key::Provenance) } else { Some("drafted") };
        let note = restatement(entry, &Block::new(&trailers)).with(Key::Provenance, provenance);
        let transition = self.note_on_own_commit(entry, note.clone())?;
        self.withdraw(|withdrawn| {
            note.all(Key::Withdrawn).for_each(|mark| withdrawn.add_trailer(&entry.id, mark));
        })?;
        Ok(Transition { warnings: self.old_wording_to_amend(&entry.id)?, ..transition })
    }

    /// A note cannot change a message. One that is not pushed can still be amended, so the user has to hear of it.
    fn old_wording_to_amend(&self, id: &str) -> Result<Vec<String>> {
        let (head, mut pushed, mut warnings) = (self.git.head()?, Vec::new(), Vec::new());
        let (enrolled, others): (Vec<_>, Vec<_>) = self.git.remotes().into_iter().partition(|remote| {
            self.git.fetch_address(remote).is_some_and(|address| self.is_enrolled(&address))
        });
        for remote in if enrolled.is_empty() { others } else { enrolled } {
            pushed.extend(self.git.tracking_tips(&remote)?);
        }
        for (_, commit) in
            self.withdrawn_in_messages(head.as_slice(), &pushed)?.into_iter().filter(|it| it.0 == id)
        {
            let is_root = self.git.objects().require(commit)?.parents.is_empty();
            let way = match commit.short() {
                _ if Some(commit) == head => "amend it with `git commit --amend`".to_owned(),
                _ if is_root => "reword it with `git rebase -i --root`".to_owned(),
                short => format!("reword it with `git rebase -i {short}~`"),
            };
            warnings.push(format!(
                "the message of {} still has the old wording, and a push would publish that; {way}",
                commit.short()
            ));
        }
        Ok(warnings)
    }
}

impl Scars<'_> {
    /// A record of any store as text, to be changed and given to [`Self::edit`]. It is for a person: a
    /// blocked scar file keeps its text.
    pub fn editable_text(&self, name: &str) -> Result<EditableText> {
        let entry = self.repo.find_for_edit(name)?;
        editable(&entry)?;
        if entry.grade == Grade::Blocked {
            self.repo.require_person("read a blocked record")?;
        }
        if let Ok((file, _)) = file_of(&entry) {
            self.repo.require_decided(file)?;
            let text = files::read_text(&self.repo.inside(file)?, limits::SCAR_FILE)?;
            return Ok(EditableText { file_name: format!("{}.md", entry.id), text });
        }
        let content: Vec<_> = entry.block.content().cloned().collect();
        let help = "Change, add or delete trailers. A note keeps the edit, and no commit is rewritten.";
        Ok(EditableText {
            file_name: format!("{}.txt", entry.id),
            text: format!("# {}: {help}\n{}", entry.id, Block::new(&content)),
        })
    }

    /// Makes a record say what this text says, if that is valid and keeps its id. A commit's record is
    /// changed by a note. `before` is the [editable_text](Self::editable_text) that the text was made from, and the
    /// edit is refused if the record has changed since.
    pub fn edit(&self, name: &str, before: &str, text: &str) -> Result<Transition> {
        let entry = self.repo.find_for_edit(name)?;
        if self.editable_text(name)?.text != before {
            let message = format!("{} has changed since this edit began", entry.publish().name());
            return Err(Error::invalid(message, "start again from what it says now"));
        }
        let action = Action::Edit { before: before.to_owned(), after: text.to_owned() };
        if entry.in_file().is_some() {
            self.repo.replace_file(&entry, text, action)
        } else {
            self.repo.restate(&entry, text, action)
        }
    }
}
