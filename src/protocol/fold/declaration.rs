//! A block together with who wrote it, and where.

use std::rc::Rc;

use crate::protocol::format::scar::ScarFile;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Aliases, Block, Key, Trailer};
use crate::protocol::trust::Writer;
use crate::{Provenance, Store};

/// A commit's position in history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Site {
    pub commit: Oid,
    /// The committer's time, in seconds.
    pub time: i64,
    /// Any numbering in which a commit comes after its ancestors.
    pub number: u32,
}

/// Tells which commits descend from which.
pub trait Ancestry {
    /// Whether commit number `older` is `newer` or one of its ancestors.
    fn reaches(&self, newer: u32, older: u32) -> bool;

    /// The items that no other item descends from.
    fn heads<T>(&self, mut items: Vec<T>, number: impl Fn(&T) -> u32) -> Vec<T> {
        items.sort_by_key(|item| std::cmp::Reverse(number(item)));
        let mut heads: Vec<T> = Vec::new();
        for item in items {
            let own = number(&item);
            if !heads.iter().any(|head| number(head) != own && self.reaches(number(head), own)) {
                heads.push(item);
            }
        }
        heads
    }
}

/// The ancestry of declarations that are in no history.
pub struct Alone;

impl Ancestry for Alone {
    fn reaches(&self, _: u32, _: u32) -> bool {
        false
    }
}

/// Whether the commit of a declaration was reverted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Revert {
    #[default]
    No,
    /// An untrusted writer says so, in a commit that does not undo the change. Or an agent does.
    Alleged,
    Yes,
}

/// One statement of a record. The fold makes a record of all that share an id.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub id: String,
    pub block: Block,
    pub store: Store,
    /// The commit that holds it; for a file, the commit that last changed it.
    pub site: Option<Site>,
    /// When the text was written. It orders declarations on one commit.
    pub written: i64,
    pub writer: Option<Writer>,
    /// Whether the policy trusts the writer for this text.
    pub trusted: bool,
    /// Found by the tolerant reader, where git does not look.
    pub recovered: bool,
    /// The screen's verdict on the block and on the text around it.
    pub hostile: bool,
    pub revert: Revert,
    /// The numbers of the commits in which that is alleged.
    pub alleged_in: Vec<u32>,
    pub subject: String,
    /// The paths that the commit changed, where they are known.
    pub changed: Option<Rc<[String]>>,
    /// The scar file and its path.
    pub file: Option<(String, Rc<ScarFile>)>,
}

impl Declaration {
    /// A declaration by nobody in particular, not yet screened.
    pub fn new(block: Block, store: Store) -> Self {
        Self {
            id: block.id(),
            block,
            store,
            site: None,
            written: 0,
            writer: None,
            trusted: false,
            recovered: false,
            hostile: false,
            revert: Revert::No,
            alleged_in: Vec::new(),
            subject: String::new(),
            changed: None,
            file: None,
        }
    }

    pub fn scar(&self) -> Option<&ScarFile> {
        self.file.as_ref().map(|(_, scar)| &**scar)
    }

    /// Whether it has this id, follows it or supersedes it.
    pub fn mentions(&self, id: &str) -> bool {
        self.id == id
            || self.block.all(Key::Supersedes).chain(self.block.all(Key::Follows)).any(|other| other == id)
    }

    /// The commit whose message or note holds the declaration.
    pub fn commit(&self) -> Option<Site> {
        self.site.filter(|_| matches!(self.store, Store::Commit | Store::Note))
    }

    /// Whether a trusted writer stands behind this very text, so that it may change a directive.
    pub fn has_standing(&self) -> bool {
        self.trusted
            && !self.recovered
            && self.store != Store::Jsonl
            && !matches!(self.block.provenance(), Provenance::Inherited | Provenance::Drafted)
            && self.agent().is_none()
    }

    /// The coding agent that wrote it, if one did.
    pub fn agent(&self) -> Option<&str> {
        let credited = self.writer.as_ref().filter(|writer| writer.is_agent());
        let marked = self.block.get(Key::Agent).filter(|_| self.store != Store::File);
        marked.or(credited.map(|agent| agent.name.as_str()))
    }

    /// An outsider's mere word takes back nothing that has standing.
    pub fn is_reverted(&self) -> bool {
        self.revert == Revert::Yes || (self.revert == Revert::Alleged && !self.has_standing())
    }

    /// The same, with each alias replaced by the id that it stands for.
    pub fn without_aliases(mut self, aliases: &Aliases) -> Self {
        if aliases.is_empty() {
            return self;
        }
        let resolved = |trailer: &Trailer| match trailer.known() {
            Some(Key::RecordId | Key::Follows | Key::Supersedes | Key::Successor) => {
                Trailer::new(&trailer.key, aliases.resolve(&trailer.value))
            }
            _ => trailer.clone(),
        };
        self.block = Block::new(&Vec::from_iter(self.block.trailers().iter().map(resolved)));
        self.id = aliases.resolve(&self.id).to_owned();
        self
    }

    /// Whether it can make its record a directive.
    pub fn is_attested(&self) -> bool {
        self.has_standing() && self.block.provenance() == Provenance::Authored
    }
}
