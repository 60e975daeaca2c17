//! Ancestry without walking.
//!
//! Commits are numbered so that parents come first, and a linear stretch gets consecutive numbers:
//! a *run*. The ancestors of a commit are then the part of its run up to itself, and a few ranges
//! that are stored once for the run. That never changes, whatever HEAD is.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::Index;
use super::ranges::Ranges;
use super::schema::{PLACE, RUN_ANCESTORS, RUN_OF};
use crate::protocol::fold::Ancestry;
use crate::protocol::oid::Oid;

/// How many commit numbers share one list of run starts.
const CHUNK: u32 = 1024;

/// What has been read of the runs so far.
#[derive(Default)]
pub struct Runs {
    starts: RefCell<HashMap<u32, Vec<u32>>>,
    ancestors: RefCell<HashMap<u32, Rc<Ranges>>>,
}

impl Index {
    /// The number of a commit that has been indexed.
    pub fn number(&self, commit: Oid) -> Option<u32> {
        self.cache.get(&PLACE, commit)
    }

    /// Gives a commit the next number. Its parents have theirs already.
    pub(super) fn place(&self, commit: Oid, number: u32, parents: &[u32]) {
        self.cache.put(&PLACE, commit, &number);
        if number.is_multiple_of(CHUNK) || parents != [number - 1] {
            let inherited = parents.iter().flat_map(|parent| self.ancestors(*parent).0).collect();
            self.cache.put(&RUN_ANCESTORS, number.to_le_bytes(), &Ranges::union(inherited));
            self.cache.push(&RUN_OF, (number / CHUNK).to_le_bytes(), &number);
            self.runs.starts.borrow_mut().remove(&(number / CHUNK));
        }
    }

    /// The first number of a commit's run, and the ancestors of that first commit.
    fn run(&self, number: u32) -> (u32, Rc<Ranges>) {
        let mut chunks = self.runs.starts.borrow_mut();
        let starts =
            chunks.entry(number / CHUNK).or_insert_with_key(|n| self.cache.list(&RUN_OF, n.to_le_bytes()));
        let start =
            starts[..starts.partition_point(|start| *start <= number)].last().copied().unwrap_or(number);
        let load = || Rc::new(self.cache.get(&RUN_ANCESTORS, start.to_le_bytes()).unwrap_or_default());
        (start, self.runs.ancestors.borrow_mut().entry(start).or_insert_with(load).clone())
    }

    /// Whether two commits have an ancestor in common, as those of two projects that were merged have not.
    pub fn are_related(&self, one: u32, other: u32) -> bool {
        self.reaches(one.max(other), one.min(other)) || self.ancestors(one).meets(&self.ancestors(other))
    }

    /// A commit and all its ancestors.
    pub fn ancestors(&self, number: u32) -> Ranges {
        let (start, before) = self.run(number);
        Ranges::union(before.0.iter().copied().chain([(start, number)]).collect())
    }
}

impl Ancestry for Index {
    fn reaches(&self, newer: u32, older: u32) -> bool {
        older <= newer && {
            let (start, before) = self.run(newer);
            older >= start || before.contains(older)
        }
    }
}
