//! The commits that may have caused a failure. They are places to start reading, and no verdict.
//!
//! First come those that are [`blamed`] for the innermost frames. Then the frames, the names and the commits with
//! like words lead to a few [`files`], and the commits that changed their [`lines`] get a [`ranking`].

mod blamed;
mod files;
mod lines;
mod ranking;

use serde::Serialize;

use self::blamed::{Blamed, How};
use self::ranking::Candidate;
use super::fit::{Confidence, Fit};
use super::focus::Target;
use super::precedent::name_releases;
use super::words::Question;
use super::writers::SWEEPING;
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

/// How far a search goes.
#[derive(Clone, Copy)]
pub struct Effort {
    files: usize,
    commits_per_file: usize,
    suspects: usize,
    /// Whether git blames the innermost frames, and releases are looked up.
    has_time: bool,
}

impl Effort {
    pub const ASKED: Self = Self { files: 4, commits_per_file: 300, suspects: 5, has_time: true };
    /// A hook has little time, and should say little.
    pub const IN_A_HOOK: Self = Self { files: 2, commits_per_file: 40, suspects: 2, has_time: false };
}

/// A commit that may have caused a failure.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Suspect {
    /// The commit, with its confidence. Its place is that of the code which brings it up.
    #[serde(flatten)]
    pub commit: Precedent,
    /// What it has to do with the failure, in a sentence.
    pub evidence: Shown,
}

/// A commit that is to be listed, and why.
struct Lead<'q> {
    commit: Oid,
    file: String,
    line: Option<usize>,
    confidence: Confidence,
    words: Vec<&'q str>,
    evidence: String,
}

impl<'q> Lead<'q> {
    /// `None` if there is no evidence to show for it.
    fn of_candidate(memory: &Memory, question: &'q Question, candidate: &Candidate) -> Option<Self> {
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

    fn of_blame(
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

    fn suspect(&self, memory: &Memory) -> Result<Option<Suspect>> {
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

/// Whether a commit changed what the program does, and was not taken back.
fn may_be_a_cause(memory: &Memory, commit: Oid) -> Result<bool> {
    let may_be = memory.stands(&memory.past_change(commit)?) && memory.changes_code(commit);
    if !may_be {
        log::debug!("{} is left out, as it was reverted or changed no code", commit.short());
    }
    Ok(may_be)
}

fn is_sweeping(memory: &Memory, commit: Oid) -> bool {
    let indexed = memory.index.number(commit).and_then(|number| memory.index.commit(number));
    indexed.is_none_or(|it| it.paths.is_empty() || it.paths.len() > SWEEPING)
}

pub fn find(memory: &Memory, target: &Target, effort: Effort) -> Result<Vec<Suspect>> {
    if target.error.is_empty() || !memory.repo.uses_precedents() {
        return Ok(Vec::new());
    }
    let question = Question::new(memory, &target.question)?;
    let ranked = ranking::ranked(memory, target, &question, effort)?;
    let mut leads: Vec<Lead> = Vec::new();
    let mut swept = None;
    let is_new = |leads: &[Lead], commit| leads.iter().all(|lead| lead.commit != commit);
    for blamed in if effort.has_time { blamed::of_innermost_frames(memory, target)? } else { Vec::new() } {
        if !is_new(&leads, blamed.commit)
            || (blamed.how == How::Moved && !may_be_a_cause(memory, blamed.commit)?)
        {
            continue;
        }
        let how = blamed.how;
        let mut lead = Lead::of_blame(&question, blamed, &ranked);
        if how == How::Moved && is_sweeping(memory, lead.commit) {
            lead.confidence = Confidence::Low;
            swept = Some(lead);
        } else {
            leads.push(lead);
        }
    }
    // No commit is surer than the writer of the line that failed. Under another version's trace, the fix may lead.
    let surest = leads.first().map_or(Confidence::High, |lead| lead.confidence.max(Confidence::Medium));
    let of_blame = leads.len();
    let others = ranked.iter().filter_map(|it| Lead::of_candidate(memory, &question, it));
    for lead in others.filter(|lead| swept.as_ref().is_none_or(|swept| swept.commit != lead.commit)) {
        if leads.len() >= effort.suspects {
            break;
        }
        if is_new(&leads, lead.commit) && may_be_a_cause(memory, lead.commit)? {
            leads.push(Lead { confidence: lead.confidence.min(surest), ..lead });
        }
    }
    // A sweeping commit takes nobody's place.
    leads.extend(swept.filter(|_| leads.len() < effort.suspects));
    // Whoever moved a line stays beside whoever wrote it.
    leads[of_blame..].sort_by_key(|lead| lead.confidence == Confidence::Low);
    let suspects = leads.iter().map(|lead| lead.suspect(memory)).collect::<Result<Vec<_>>>()?;
    let mut suspects: Vec<_> = suspects.into_iter().flatten().collect();
    if effort.has_time {
        name_releases(memory, suspects.iter_mut().map(|it| &mut it.commit))?;
    }
    Ok(suspects)
}
