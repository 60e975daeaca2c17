//! What a project says of itself in its settings: where its sources and tests are, and how it announces a fix.

use globset::{GlobBuilder, GlobSet};

use super::precedent::announcement::Announcement;
use super::precedent::lexicon::{BUILT_IN, Lexicon};
use crate::protocol::text;

#[derive(Default)]
pub struct Conventions {
    /// If it has any, only these files are sources.
    pub(super) sources: GlobSet,
    /// Tests, besides those that are known by their paths.
    pub(super) tests: GlobSet,
    lexicon: Option<Lexicon>,
    /// Tells these conventions from others.
    pub digest: u64,
}

/// The files, folders or globs of a list. The error is an entry that is none of those.
pub fn globs(places: &[String]) -> Result<GlobSet, &str> {
    let mut set = GlobSet::builder();
    for place in places {
        let name = place.trim_start_matches("./").trim_matches('/');
        for glob in [name.to_owned(), format!("{name}/**")] {
            set.add(GlobBuilder::new(&glob).literal_separator(true).build().map_err(|_| place.as_str())?);
        }
    }
    set.build().map_err(|_| "the list")
}

impl Conventions {
    /// A list with an entry that is no glob counts as empty. The settings name that fault.
    pub fn new(sources: &[String], tests: &[String], fix_words: &[String]) -> Self {
        Self {
            sources: globs(sources).unwrap_or_default(),
            tests: globs(tests).unwrap_or_default(),
            lexicon: (!fix_words.is_empty()).then(|| Lexicon::with_fix_words(fix_words)),
            digest: text::hash(format!("{sources:?}{tests:?}{fix_words:?}")),
        }
    }

    pub fn announcement(&self, message: &str) -> Option<Announcement> {
        self.announced_by(message).ok()
    }

    /// The error says why the message announces neither a fix nor a revert.
    pub fn announced_by(&self, message: &str) -> Result<Announcement, &'static str> {
        Announcement::in_words_of(self.lexicon.as_ref().unwrap_or_else(|| &BUILT_IN), message)
    }
}
