//! Writing notes. Objects come first and one compare-and-swap of the ref last, so a writer that is
//! killed leaves at most some unreferenced objects.

use std::collections::BTreeMap;

use gix::objs::tree::{Editor, EntryKind};
use gix::objs::{FindExt, Kind, Write};

use super::{Git, Objects};
use crate::protocol::format::notes;
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::trust::Writer;
use crate::{Error, Result};

/// The two identities that git has for the user. Inside a hook, the author is that of the commit
/// at hand, and only the committer is the user.
#[derive(Clone, Copy)]
pub enum Role {
    Author,
    Committer,
}

/// The message of a notes commit that only copies what the commits' own messages say. It tells such
/// a copy from a record of its own, once a history filter has deleted the commit.
pub const MIRROR_MESSAGE: &str = "Mirror records\n";

/// Makes a new note of the old one and a text.
type Combine = fn(&str, &str) -> String;

/// Who a notes commit is attributed to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Byline {
    pub time: i64,
    pub writer: Writer,
    pub sign: bool,
}

impl Objects {
    pub fn note_text(&self, blob: Option<Oid>) -> Result<String> {
        let missing = |id| Error::git(format!("read note {id}"), "it is too large, or not in this clone");
        blob.map_or(Ok(String::new()), |id| self.text(id, limits::INPUT).ok_or_else(|| missing(id)))
    }

    /// The tree in which each commit's note is what `combine` makes of it and the given text.
    fn combine_notes(
        &self,
        tree: Option<Oid>,
        additions: &BTreeMap<Oid, String>,
        combine: Combine,
    ) -> Result<Oid> {
        let failed = |error: gix::Error| Error::git("write a note", error);
        let root = match tree {
            Some(tree) => {
                self.database.find_tree(&tree.for_gix(), &mut Vec::new()).map_err(failed)?.into_owned()
            }
            None => gix::objs::Tree::empty(),
        };
        let mut editor = Editor::new(root, &self.database, self.hash);
        for (target, text) in additions {
            let (depth, blob) = tree.and_then(|tree| self.locate_note(tree, *target)).unzip();
            let united = combine(&self.note_text(blob)?, text);
            let (name, depth) = (target.to_string(), depth.unwrap_or(1));
            let path = (0..depth).map(|n| &name[n * 2..n * 2 + 2]).chain([&name[depth * 2..]]);
            if united.is_empty() {
                editor.remove(path).map_err(failed)?;
                continue;
            }
            let blob = self.database.write_buf(Kind::Blob, united.as_bytes()).map_err(failed)?;
            editor.upsert(path, EntryKind::Blob, blob).map_err(failed)?;
        }
        editor.write(|tree| self.database.write(tree)).map(Oid::from).map_err(failed)
    }
}

impl Git {
    /// The user as git would record them now.
    pub fn byline(&self, role: Role) -> Result<Byline> {
        let variable = match role {
            Role::Author => "GIT_AUTHOR_IDENT",
            Role::Committer => "GIT_COMMITTER_IDENT",
        };
        let ident = self.command(["var", variable]).text().map_err(|_| {
            Error::invalid("git does not know who you are", "set user.name and user.email with `git config`")
        })?;
        let time = ident.rsplit(' ').nth(1).and_then(|time| time.parse().ok()).unwrap_or(0);
        Ok(Byline { time, writer: Writer::parse(&ident), sign: false })
    }

    /// A notes commit that adds to the notes of its first parent. With nothing to add and nothing
    /// to merge, that parent is returned.
    pub fn commit_notes(
        &self,
        parents: &[Oid],
        additions: &BTreeMap<Oid, String>,
        by: &Byline,
    ) -> Result<Oid> {
        let message = if parents.len() > 1 { "Merge records\n" } else { "Update records\n" };
        self.rewrite_notes(parents, additions, notes::union, message, by)
    }

    pub fn rewrite_notes(
        &self,
        parents: &[Oid],
        texts: &BTreeMap<Oid, String>,
        combine: Combine,
        message: &str,
        by: &Byline,
    ) -> Result<Oid> {
        let objects = self.objects();
        let before = parents.first().map(|tip| objects.require(*tip)).transpose()?.map(|tip| tip.tree);
        let tree = objects.combine_notes(before, texts, combine)?;
        if let ([only], true) = (parents, before == Some(tree)) {
            return Ok(*only);
        }
        let (Writer { name, email }, time) = (&by.writer, format!("{} +0000", by.time));
        let name = if name.is_empty() { "unknown" } else { name };
        if by.sign {
            let mut args = vec!["commit-tree".to_owned(), "-S".to_owned(), tree.to_string()];
            args.extend(parents.iter().flat_map(|id| ["-p".to_owned(), id.to_string()]));
            let command = self.command(args).input(message).env("GIT_AUTHOR_DATE", format!("@{time}"));
            let id = command.env("GIT_AUTHOR_NAME", name).env("GIT_AUTHOR_EMAIL", email).text()?;
            return Oid::from_hex(&id).ok_or_else(|| Error::git("sign a note", id));
        }
        let parents: String = parents.iter().map(|id| format!("parent {id}\n")).collect();
        let ident = format!("{name} <{email}> {time}");
        let commit = format!("tree {tree}\n{parents}author {ident}\ncommitter {ident}\n\n{message}");
        objects
            .database
            .write_buf(Kind::Commit, commit.as_bytes())
            .map(Oid::from)
            .map_err(|e| Error::git("write a note", e))
    }
}
