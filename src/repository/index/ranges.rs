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

    /// Those of its numbers that the other set lacks.
    pub(super) fn without(&self, other: &Self) -> Self {
        let mut left = Vec::new();
        for &(mut first, last) in &self.0 {
            let from_here = &other.0[other.0.partition_point(|(_, end)| *end < first)..];
            for &(start, end) in from_here.iter().take_while(|(start, _)| *start <= last) {
                left.extend((first < start).then(|| (first, start - 1)));
                first = end + 1;
            }
            left.extend((first <= last).then_some((first, last)));
        }
        Self(left)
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
