//! A question as its distinct terms, and the way back from some of them to its words.

use std::collections::HashMap;
use std::ops::Range;

use super::is_common;
use super::terms::{self, Term};
use crate::Shown;
use crate::protocol::text::start_of;
use crate::protocol::trust::secrets::REDACTED;

/// What a question is about shows in its start.
const LONGEST_QUESTION: usize = 6000;
/// A first line is often a title, so its words count this many times.
const TITLE: f32 = 2.0;
/// In the body of a report, further mentions of a word add nothing.
const MOST_REPEATS: f32 = 2.0;
/// A word of its title weighs at least this many times more than one of its body.
const LEAST_OF_TITLE: f32 = 1.5;
/// Words that runtimes and reporters use of any failure.
const IN_ANY_REPORT: &str = "actual backtrace behavior behaviour called com err example exception expected following func \
    github lib main nil none null option output panicked raise reproduce result return self src stack thread traceback unwrap value version";
/// Words that only frame a question. Few commits have them, so they would count as much as a name.
const FRAMING: &str = "actually although anymore aren couldn didn doesn hasn haven isn nowadays other others \
    ourselves shouldn someone sometimes themselves though unless wasn whenever whom whose";

#[derive(Clone)]
pub struct AskedTerm {
    pub term: Term,
    /// Where it first stands.
    span: Range<usize>,
    /// How often it is said.
    pub stress: f32,
    /// Whether it turns up in any talk about code.
    pub is_stock: bool,
    /// Whether it is no everyday word, and so is likely to name something.
    pub is_name: bool,
    /// Whether it is a pair of characters, which may as well belong to two words.
    pub is_pair: bool,
}

#[derive(Clone, Default)]
pub struct Wording {
    text: String,
    /// In the order of the text.
    pub terms: Vec<AskedTerm>,
}

/// Of the address of an issue, a pull request or a commit, only what names it, and of any other its path. Other
/// words stay as they are.
fn without_address(word: &str) -> &str {
    let Some((_, path)) = word.split_once("://").and_then(|(_, rest)| rest.split_once('/')) else {
        let in_project = word.rfind('#').filter(|at| word[..*at].contains('/')).map(|at| &word[at..]);
        return in_project.filter(|number| terms::issue_number(number).is_some()).unwrap_or(word);
    };
    let (path, query) = path.split_once(['?', '#']).unwrap_or((path, ""));
    let commit = path
        .split_once("/commit")
        .and_then(|(_, rest)| terms::words(rest).find(|id| terms::may_be_commit(id)));
    let issue = || terms::tokens(path).find(|token| terms::issue_number(token).is_some());
    let is_ticket = |last: &&str| last.contains('-') && terms::tokens(last).eq([*last]);
    let ticket = || path.rsplit('/').next().filter(is_ticket).or(query.strip_prefix("id="));
    commit.or_else(issue).or_else(ticket).unwrap_or(path)
}

/// The `owner/name` in the address of an issue or a pull request, or before its `#`.
pub fn project_of_issue(word: &str) -> Option<&str> {
    let number = without_address(word);
    let before = &word
        [..word.find(number).filter(|_| terms::issue_number(number).is_some() && !word.contains(' '))?];
    let path = before.split_once("://").map_or(Some(before), |(_, rest)| Some(rest.split_once('/')?.1))?;
    Some(path.trim_end_matches(['/', '-'])).filter(|path| path.contains('/'))
}

/// A text as its terms are read. Its words come back in the answer, where a secret could no longer be told.
fn cleaned(text: &str) -> String {
    let text =
        Shown::passed(start_of(text, LONGEST_QUESTION * 2)).without_wrapped_secrets().replace(REDACTED, " ");
    let line = |line: &str| line.split(' ').map(without_address).collect::<Vec<_>>().join(" ");
    start_of(&text, LONGEST_QUESTION).trim().lines().map(line).collect::<Vec<_>>().join("\n")
}

impl Wording {
    /// `stress` says what a mention counts for by its place in the text.
    fn of_text(text: String, stress: impl Fn(usize) -> f32) -> Self {
        let (mut all, mut positions) = (Vec::new(), HashMap::new());
        for (term, span) in terms::asked(&text) {
            let (word, stress) = (text[span.clone()].to_lowercase(), stress(span.start));
            if FRAMING.split(' ').any(|framing| framing == word) {
                continue;
            }
            let position = *positions.entry(term).or_insert_with(|| {
                let (is_stock, is_name, is_pair) =
                    (terms::is_stock(&word), !is_common(&word), terms::is_unspaced(&word));
                all.push(AskedTerm { term, span, stress: 0.0, is_stock, is_name, is_pair });
                all.len() - 1
            });
            all[position].stress += stress;
        }
        Self { text, terms: all }
    }

    pub fn new(question: &str) -> Self {
        let text = cleaned(question);
        let end_of_title = text.find('\n').unwrap_or(0);
        Self::of_text(text, |at| if at < end_of_title { TITLE } else { 1.0 })
    }

    /// A bug report by its title, and the parts of its `body` with what a mention in each counts for. However
    /// long the body is, the title weighs as much. The stress is scaled so that a word of the title has about 1.
    pub fn of_report(title: &str, body: &[(&str, f32)]) -> Self {
        let (mut text, mut ends) = (String::new(), Vec::new());
        for (part, stress) in [(title, 0.0)].iter().chain(body) {
            text.extend([&cleaned(part), "\n"]);
            ends.push((text.len(), *stress));
        }
        let stress = |at| ends.iter().find(|(end, _)| at < *end).map_or(0.0, |(_, stress)| *stress);
        let mut wording = Self::of_text(text.trim_end().to_owned(), stress);
        let is_in_title = |term: &AskedTerm| term.span.start < ends[0].0;
        let in_body = |term: &AskedTerm| term.stress.min(MOST_REPEATS);
        let words_in_title = wording.terms.iter().filter(|it| is_in_title(it)).count();
        let of_title = match words_in_title {
            0 => 1.0,
            count => {
                (wording.terms.iter().map(in_body).sum::<f32>() / count as f32).sqrt().max(LEAST_OF_TITLE)
            }
        };
        for term in &mut wording.terms {
            let word = wording.text[term.span.clone()].to_lowercase();
            term.is_stock |= IN_ANY_REPORT.split(' ').any(|filler| filler == word);
            term.stress = (in_body(term).sqrt() / of_title + f32::from(u8::from(is_in_title(term)))).powi(2);
        }
        wording
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn word(&self, term: &AskedTerm) -> &str {
        &self.text[term.span.clone()]
    }

    /// The words that these terms stand for, in the order of the text. The parts of one word are joined.
    pub fn words_of<'t>(&self, terms: impl Iterator<Item = &'t AskedTerm>) -> Vec<&str> {
        let mut spans: Vec<_> = terms.map(|term| term.span.clone()).collect();
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, kept| {
            let joins = next.start <= kept.end;
            kept.end = if joins { kept.end.max(next.end) } else { kept.end };
            joins
        });
        spans.into_iter().map(|span| &self.text[span]).collect()
    }

    /// The words whose terms are not `known`. A pair of characters is none if it overlaps one that is.
    pub fn words_without(&self, is_known: impl Fn(Term) -> bool) -> Vec<&str> {
        let (known, unknown): (Vec<_>, Vec<_>) = self.terms.iter().partition(|it| is_known(it.term));
        let overlaps_known = |it: &AskedTerm| {
            known.iter().any(|other| other.span.start < it.span.end && it.span.start < other.span.end)
        };
        self.words_of(unknown.into_iter().filter(|it| !(it.is_pair && overlaps_known(it))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_lead_back_to_whole_words() {
        let cases: [(&str, &str, &[&str], &[&str]); 6] = [
            ("https://example.com/jira/browse/SHOP-218", "SHOP-218: Fix it", &["SHOP-218"], &[]),
            ("ann/shop#43", "Fix it (#43)", &["#43"], &[]),
            ("why is parseHTTPBody slow", "parse_http_body", &["parseHTTPBody"], &["slow"]),
            ("为何分页组件", "分页组件请求", &["分页组件"], &["为何"]),
            ("https://example.com/ann/shop/pull/43/files#top", "Fix it (#43)", &["pull/43"], &[]),
            ("see https://example.com/a/commit/1a2b3c4d5e", "see", &["see"], &["1a2b3c4d5e"]),
        ];
        for (question, text, shared, others) in cases {
            let (wording, terms) = (Wording::new(question), terms::of_text(text));
            assert_eq!(wording.words_of(wording.terms.iter().filter(|it| terms.contains(&it.term))), shared);
            assert_eq!(wording.words_without(|term| terms.contains(&term)), others);
        }
    }
}
