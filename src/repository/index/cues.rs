//! What a record is filed under, so that a call reads only the records that could matter.

use std::collections::BTreeMap;

use crate::analysis::code::pattern::PatternPair;
use crate::analysis::words::alternative::Alternative;
use crate::analysis::words::terms::{self, Term};
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::{Block, Key, split_ruled_out};

/// The keys of cues, each with the fewest cues that a match through it has.
pub type Cues = Vec<(String, u8)>;

#[derive(Clone, Copy)]
pub enum Cue<'a> {
    /// A file or directory that it applies to.
    Path(&'a str),
    /// A term of a ruled-out alternative.
    Term(&'a str),
    /// The longest token of its bad pattern.
    Token(&'a str),
    /// A term by which words find its advice.
    Word(Term),
    /// It has a symbol, error, command or dependency anchor.
    Anchored,
}

impl Cue<'_> {
    pub fn key(self) -> String {
        match self {
            Self::Path(path) => format!("p{path}"),
            Self::Term(term) => format!("t{term}"),
            Self::Token(token) => format!("k{token}"),
            Self::Word(word) => format!("w{word}"),
            Self::Anchored => "a".to_owned(),
        }
    }
}

/// Every file or directory that a block's anchors and carried paths can turn out to start from.
pub fn places(block: &Block) -> Vec<String> {
    let mut places: Vec<_> = block.all(Key::CarriedPath).filter_map(path::anchor).collect();
    for anchor in block.all(Key::File).filter_map(path::anchor).map(Pattern::new) {
        places.extend(anchor.possible_bases().chain([anchor.base()]).map(str::to_owned));
    }
    places
}

/// The cues in a block's text.
pub fn of_text(block: &Block) -> Cues {
    let mut cues = BTreeMap::new();
    let mut add = |cue: Cue, needed: u8| {
        let fewest = cues.entry(cue.key()).or_insert(needed);
        *fewest = needed.min(*fewest);
    };
    for value in block.all(Key::RuledOut) {
        let options = Alternative::options(split_ruled_out(value).0);
        options
            .iter()
            .flat_map(Alternative::postings)
            .for_each(|(term, needed)| add(Cue::Term(term), needed));
    }
    if let Some(token) = PatternPair::of(block).bad.and_then(|bad| bad.cue()) {
        add(Cue::Token(token), 1);
    }
    block.advice().flat_map(terms::of_text).for_each(|term| add(Cue::Word(term), 1));
    if [Key::Symbol, Key::Error, Key::Command, Key::Dependency].into_iter().any(|key| block.has(key)) {
        add(Cue::Anchored, 1);
    }
    cues.into_iter().collect()
}
