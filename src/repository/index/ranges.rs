//! Sets of commit numbers.

use serde::{Deserialize, Serialize};

/// Sorted, disjoint, inclusive ranges of commit numbers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ranges(pub(super) Vec<(u32, u32)>);

impl Ranges {
    pub fn contains(&self, number: u32) -> bool {
        self.0
            .get(self.0.partition_point(|(_, last)| *last < number))
            .is_some_and(|(first, _)| *first <= number)
    }

    pub fn meets(&self, other: &Self) -> bool {
        let starts_in = |a: &Self, b: &Self| a.0.iter().any(|(first, _)| b.contains(*first));
        starts_in(self, other) || starts_in(other, self)
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|(first, last)| (last - first) as usize + 1).sum()
    }

    pub(super) fn union(mut ranges: Vec<(u32, u32)>) -> Self {
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let joins = next.0 <= kept.1 + 1;
            kept.1 = if joins { kept.1.max(next.1) } else { kept.1 };
            joins
        });
        Self(ranges)
    }
}
