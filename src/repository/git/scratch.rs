//! A repository that is made up commit by commit, and deleted when it is dropped.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use super::{Byline, Discovery, Git, NOTES_REFS};
use crate::protocol::oid::Oid;
use crate::protocol::trust::Writer;
use crate::repository::files;
use crate::{Error, Result};

const BRANCH: &str = "refs/heads/main";

pub struct Scratch {
    git: Git,
    /// The commits that have no child yet.
    tips: RefCell<Vec<Oid>>,
    folder: tempfile::TempDir,
}

#[derive(Default)]
pub struct ScratchCommit {
    pub parents: Vec<Oid>,
    pub author: Writer,
    pub time: i64,
    pub message: String,
    /// What differs from its first parent. `None` deletes a file.
    pub writes: BTreeMap<String, Option<String>>,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let folder = tempfile::tempdir().map_err(Error::io(&std::env::temp_dir()))?;
        gix::create::into(folder.path(), gix::create::Kind::WithWorktree, Default::default())
            .map_err(|error| Error::git("create a repository", error))?;
        Ok(Self { git: Git::open(folder.path(), &Discovery::default())?, tips: RefCell::default(), folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn commit(&self, commit: &ScratchCommit) -> Result<Oid> {
        let ScratchCommit { parents, author: Writer { name, email }, time, message, writes } = commit;
        let data = |text: &str| format!("data {}\n{text}\n", text.len());
        let mut stream =
            format!("reset {BRANCH}\ncommit {BRANCH}\nmark :1\ncommitter {name} <{email}> {time} +0000\n");
        stream += &data(message);
        for (position, parent) in parents.iter().enumerate() {
            let _ = writeln!(stream, "{} {parent}", if position == 0 { "from" } else { "merge" });
        }
        for (path, content) in writes {
            stream += &match content {
                Some(content) => format!("M 644 inline {path}\n{}", data(content)),
                None => format!("D {path}\n"),
            };
        }
        let printed = self
            .git
            .command(["fast-import", "--quiet", "--force"])
            .input(stream + "\nget-mark :1\n")
            .text()?;
        let id = Oid::from_hex(&printed).ok_or_else(|| Error::git("make a commit", printed))?;
        let mut tips = self.tips.borrow_mut();
        tips.retain(|tip| !parents.contains(tip));
        tips.push(id);
        Ok(id)
    }

    pub fn add_note(&self, commit: Oid, text: &str, writer: Writer, time: i64) -> Result<()> {
        let (texts, by) = (BTreeMap::from([(commit, text.to_owned())]), Byline { writer, time, sign: false });
        self.git.advance(NOTES_REFS[0], |tip| self.git.commit_notes(tip.as_slice(), &texts, &by).map(Some))
    }

    /// Checks out a merge of all commits that has the files of all, and adds uncommitted files to it.
    pub fn check_out(&self, author: Writer, uncommitted: &BTreeMap<String, String>) -> Result<()> {
        let (parents, objects) = (self.tips.take(), self.git.objects());
        let mut writes = BTreeMap::new();
        for parent in parents.iter().skip(1) {
            for file in objects.files(objects.require(*parent)?.tree)? {
                let text = file.new.and_then(|blob| objects.text(blob, crate::protocol::limits::INPUT));
                writes.insert(file.path, text);
            }
        }
        self.commit(&ScratchCommit { parents, author, writes, ..ScratchCommit::default() })?;
        self.git.command(["symbolic-ref", "HEAD", BRANCH]).text()?;
        self.git.command(["read-tree", "--reset", "-u", "HEAD"]).text()?;
        uncommitted.iter().try_for_each(|(path, text)| files::write(&self.path().join(path), text))
    }
}
