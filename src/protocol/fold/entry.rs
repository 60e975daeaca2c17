//! A record inside the library: folded, and with its text whatever its grade.

use std::collections::BTreeSet;

use chrono::NaiveDate;

use super::{Declaration, Site};
use crate::protocol::oid::Oid;
use crate::protocol::path::Pattern;
use crate::protocol::record::{Block, Flag, Grade, Key, Lifecycle, Severity, Store, parse_date};

/// A folded record, with its text whatever its grade. Front ends get a
/// [`Record`](super::Record) instead.
#[derive(Clone, Debug)]
pub struct Entry {
    pub id: String,
    pub block: Block,
    pub grade: Grade,
    pub lifecycle: Lifecycle,
    pub flags: BTreeSet<Flag>,
    pub superseded_by: BTreeSet<String>,
    /// The declarations that count, oldest first. There is at least one.
    pub declarations: Vec<Declaration>,
    /// Where the record applies today, sorted. The repository fills this in.
    pub scope: Vec<Pattern>,
}

impl Entry {
    pub fn latest(&self) -> &Declaration {
        self.declarations.last().expect("an entry is folded from at least one declaration")
    }

    /// The declaration in a scar file, if there is one.
    pub fn in_file(&self) -> Option<&Declaration> {
        self.declarations.iter().rev().find(|d| d.store == Store::File)
    }

    /// The distinct commits that declare it, newest first.
    pub fn commits(&self) -> Vec<Site> {
        let mut sites: Vec<_> = self.declarations.iter().rev().filter_map(Declaration::commit).collect();
        sites.dedup();
        sites
    }

    /// The commit that its scar file names as the fix of its bug.
    pub fn fix_commit(&self) -> Option<Oid> {
        Oid::from_hex(&self.in_file()?.scar()?.fix_commit)
    }

    /// The commits that it takes the place of in a list: its own, and its scar file's fix. A record that has ended
    /// takes no commit's place, and a file whose text is withheld does not hide its fix.
    pub fn speaks_for(&self) -> Vec<Oid> {
        if !self.in_force() && self.lifecycle != Lifecycle::Draft {
            return Vec::new();
        }
        let fix = self.fix_commit().filter(|_| self.grade != Grade::Blocked);
        self.commits().iter().map(|site| site.commit).chain(fix).collect()
    }

    pub fn time(&self) -> i64 {
        self.latest().site.map_or(self.latest().written, |site| site.time)
    }

    /// Whether its scope has this very path, and not only a directory or glob that covers it.
    pub fn names(&self, path: &str) -> bool {
        self.scope.binary_search_by(|own| own.as_str().cmp(path)).is_ok()
    }

    /// Whether it may reach a prompt or close a gate.
    pub fn in_force(&self) -> bool {
        self.lifecycle == Lifecycle::Active && !self.flags.contains(&Flag::Invalid)
    }

    /// Whether no person has put it in force, so that an agent may change it.
    pub fn is_draft_or_agents(&self) -> bool {
        self.lifecycle == Lifecycle::Draft
            || self.declarations.iter().all(|d| d.scar().is_none() && d.agent().is_some())
    }

    pub fn is_reverted(&self) -> bool {
        self.flags.contains(&Flag::Reverted)
    }

    /// Whether all it does is end other records.
    pub fn is_tombstone(&self) -> bool {
        let ends = |key| matches!(key, Key::Supersedes | Key::Retired | Key::Successor | Key::Rationale);
        self.block.has(Key::Supersedes) && self.block.content().all(|t| t.known().is_some_and(ends))
    }

    /// The declared severity. A scar file without one is `high`.
    pub fn severity(&self) -> Option<Severity> {
        let declared = self.block.get(Key::Severity).and_then(Severity::named);
        declared.or(self.in_file().map(|_| Severity::High))
    }

    pub fn expiry(&self) -> Option<NaiveDate> {
        self.block.get(Key::Expires).and_then(parse_date)
    }
}
