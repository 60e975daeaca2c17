//! What a trace says of an answer by words.

use super::focus::Target;
use super::words::{Hit, Question};
use crate::repository::memory::Memory;

/// An error has about so many telling words.
const FEW_WORDS: usize = 2;

/// How much a commit has to do with a failure, apart from the score of its words.
#[derive(Clone, Copy, PartialEq)]
pub enum Nearness {
    /// It is on another branch, changed no file of the trace, and shares only the error.
    Unrelated,
    /// It shares no more than an error, which is like many others, or it changed no file of the trace.
    Far,
    /// It is at the place of the trace, but its message tells of nothing else in the failure.
    InPlace,
    Near,
}

pub fn nearness(memory: &Memory, target: &Target, question: &Question, hit: &Hit) -> Nearness {
    if target.error.is_empty() {
        return Nearness::Near;
    }
    let frames =
        || target.frames.all.iter().filter(|it| it.trace.is_some() && memory.roles.of(&it.file).is_source);
    let mut files = hit.commit.paths.iter().flat_map(|path| memory.names_here(path, hit.tally.number));
    let is_beside_the_trace =
        frames().next().is_some() && !files.any(|file| frames().any(|it| it.file == file));
    let words = question.wording.words_of(question.shared(&hit.tally).filter(|it| !it.is_stock));
    let is_of_a_frame = |word: &str| {
        frames().any(|it| {
            it.file.contains(word)
                || it.frame.name.iter().chain(&it.frame.code).any(|text| text.contains(word))
        })
    };
    let tells_only_of_frames = || question.telling_words(hit.tally.number, 0).into_iter().all(is_of_a_frame);
    let is_of_an_error = |word: &&&str| target.failure.signatures.iter().any(|error| error.contains(**word));
    let shares_prose = words.iter().filter(|word| !is_of_an_error(word) && !is_of_a_frame(word)).count() > 1;
    if is_beside_the_trace && !shares_prose && !memory.reachable.contains(hit.tally.number) {
        Nearness::Unrelated
    } else if is_beside_the_trace || words.len() <= FEW_WORDS {
        Nearness::Far
    } else if frames().next().is_some() && tells_only_of_frames() {
        Nearness::InPlace
    } else {
        Nearness::Near
    }
}
