//! A past change: a commit with its footprint. It may announce a fix or a revert, which makes it a
//! precedent, and it may have a record. Either way it is guarded and looked up by the same code.

use serde::{Deserialize, Serialize};

use super::code::footprint::Footprint;
use super::precedent::announcement::{Announcement, PrecedentKind};
use crate::protocol::fold::Site;

/// A fix of up to this many lines is about one thing.
const SMALL_FIX: usize = 20;
const HIGHEST_WEIGHT: u32 = 10;
const HIGHEST_IF_TENTATIVE: u32 = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PastChange {
    pub site: Site,
    /// `None` where it is looked at for its record, or for its lines alone.
    pub announcement: Option<Announcement>,
    pub files: Vec<PastFile>,
    /// The tests that came with it, the likeliest first.
    pub tests: Vec<String>,
}

/// What a past change did to one file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PastFile {
    pub footprint: Footprint,
    /// The names that the file has today. A lookup by file fills in those that it was asked about.
    #[serde(skip)]
    pub names: Vec<String>,
}

impl From<Footprint> for PastFile {
    fn from(footprint: Footprint) -> Self {
        Self { footprint, names: Vec::new() }
    }
}

impl PastChange {
    /// A commit about which nothing is known but these files.
    pub fn new(site: Site, files: Vec<PastFile>) -> Self {
        Self { site, announcement: None, files, tests: Vec::new() }
    }

    pub fn kind(&self) -> PrecedentKind {
        self.announcement.map_or(PrecedentKind::Change, |said| said.kind)
    }

    /// How many distinctive lines it added and removed.
    pub fn size(&self) -> usize {
        self.files.iter().map(|file| file.footprint.size()).sum()
    }

    /// Each sign that it matters, with the points for it.
    pub fn evidence(&self) -> impl Iterator<Item = (&'static str, u32)> {
        let signs = self.announcement.map(|said| {
            [
                (said.kind == PrecedentKind::Revert, "being a revert", 3),
                (!self.tests.is_empty(), "its test", 3),
                (said.cites_advisory, "an advisory", 3),
                (said.cites_issue, "an issue", 1),
                (said.names_culprit, "naming what broke it", 1),
                (said.is_grave, "telling of a crash or the like", 1),
                (said.is_explicit, "saying that it fixes or reverts", 1),
                (self.size() <= SMALL_FIX, "being small", 1),
            ]
        });
        signs.into_iter().flatten().filter(|(holds, ..)| *holds).map(|(_, sign, points)| (sign, points))
    }

    /// How much evidence there is that it matters, from 1 to 10. A commit that is guarded without
    /// announcing anything has a record, and that is the most there can be.
    pub fn weight(&self) -> u32 {
        let Some(said) = self.announcement else { return HIGHEST_WEIGHT };
        let points: u32 = self.evidence().map(|(_, points)| points).sum();
        (1 + points).min(if said.is_tentative { HIGHEST_IF_TENTATIVE } else { HIGHEST_WEIGHT })
    }
}
