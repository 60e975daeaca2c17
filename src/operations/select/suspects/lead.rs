//! What is said of a suspect: its evidence, and how sure that is.

use super::Suspect;
use super::blamed::{Blamed, How};
use super::ranking::Candidate;
use crate::operations::select::fit::{Confidence, Fit};
use crate::operations::select::words::Question;
use crate::protocol::oid::Oid;
use crate::protocol::text::some_of;
use crate::repository::memory::Memory;
use crate::{Grade, Precedent, Result, Shown};

/// From these shares of the odds on, a suspect is right about one time in five, and one in two.
const LIKELY: f32 = 0.15;
const VERY_LIKELY: f32 = 0.5;
/// Even the best of all commits is a guess, unless its words [fit](Question::fit) this well or it wrote a named function.
const FITS: f32 = 0.3;
const FITS_WELL: f32 = 0.45;
const MOST_WORDS: usize = 4;

/// A commit that is to be listed, and why.
pub struct Lead<'q> {
    pub commit: Oid,
    file: String,
    line: Option<usize>,
    pub confidence: Confidence,
    words: Vec<&'q str>,
    evidence: String,
}

impl<'q> Lead<'q> {
    /// `None` if there is no evidence to show for it.
    pub fn of_candidate(memory: &Memory, question: &'q Question, candidate: &Candidate) -> Option<Self> {
        let Candidate { site, code, sources, share } = candidate;
        let mut words = question.telling_words(site.number, code.terms);
        words.truncate(MOST_WORDS);
        let wrote = match &Vec::from_iter(&code.names)[..] {
            _ if code.framed > 0.0 => Some("it wrote a line that the failure names".to_owned()),
            [] => (code.named > 0.0).then(|| "it wrote code beside a line that the failure names".to_owned()),
            names => {
                Some(format!("it wrote code of {}", some_of(names.iter().map(|name| format!("`{name}`")))))
            }
        };
        let is_enough = words.len() > usize::from(wrote.is_none() && question.wording.terms.len() > 1);
        let has = is_enough.then(|| format!("its message or code has {}", words.join(", ")));
        let fit = question.fit_of(question.score_of_message(site.number).max(code.changed));
        log::debug!("{} has {share:.2} of the odds, and its words fit {fit:.2}", site.commit.short());
        let confidence = match *share {
            _ if fit < FITS && wrote.is_none() => Confidence::Low,
            VERY_LIKELY.. if fit >= FITS_WELL => Confidence::High,
            LIKELY.. => Confidence::Medium,
            _ => Confidence::Low,
        };
        let evidence = Vec::from_iter(wrote.into_iter().chain(has)).join(", and ");
        let today = || memory.follow(&sources[0], Some(site.number)).into_iter().next().unwrap_or_default();
        let (file, line) =
            code.place.clone().map_or_else(|| (today(), None), |(file, line)| (file, Some(line)));
        (!evidence.is_empty()).then_some(Self {
            commit: site.commit,
            file,
            line,
            confidence,
            words,
            evidence,
        })
    }

    pub fn of_blame(
        question: &'q Question,
        Blamed { commit, file, line, how }: Blamed,
        ranked: &[Candidate],
    ) -> Self {
        let candidate = ranked.iter().find(|it| it.site.commit == commit);
        let is_likely = candidate.is_some_and(|it| it.share >= LIKELY);
        let is_very_likely = candidate.is_some_and(|it| it.share >= VERY_LIKELY);
        let (confidence, evidence) = match how {
            How::Innermost if is_very_likely => (Confidence::High, "it wrote the line that failed"),
            How::Innermost => (Confidence::Medium, "it wrote the line that failed"),
            How::Outer => (Confidence::Medium, "it wrote a line that the failure names"),
            How::Moved if is_likely => (Confidence::Medium, "it was the last to touch the line that failed"),
            How::Moved => (Confidence::Low, "it was the last to touch the line that failed"),
            How::BeforeAnEdit => {
                (Confidence::Medium, "it wrote the line that failed, which has an uncommitted edit")
            }
            How::OtherVersion => {
                (Confidence::Low, "it wrote the line of that number, but the trace is of another version")
            }
        };
        let mut words =
            candidate.map(|it| question.telling_words(it.site.number, it.code.terms)).unwrap_or_default();
        words.truncate(MOST_WORDS);
        Self { commit, file, line: Some(line), confidence, words, evidence: evidence.to_owned() }
    }

    pub fn suspect(&self, memory: &Memory) -> Result<Option<Suspect>> {
        let past = memory.past_change(self.commit)?;
        let Some(commit) = Precedent::of(memory, &past, &self.file, self.line) else { return Ok(None) };
        // Which words a blocked message has would give away some of its text.
        let is_blocked = commit.grade == Grade::Blocked;
        let matched = self.words.iter().filter(|_| !is_blocked).map(|word| Shown::screened(word)).collect();
        Ok(Some(Suspect {
            commit: Precedent { fit: Some(Fit { confidence: self.confidence, matched }), ..commit },
            evidence: if is_blocked { Shown::default() } else { Shown::screened(&self.evidence) },
        }))
    }
}
