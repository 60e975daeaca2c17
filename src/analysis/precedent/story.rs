//! What a commit's message says in its author's words, without trailers and boilerplate.

use super::announcement::PrecedentKind;
use super::lexicon::BUILT_IN;
use super::references::is_commit_id;
use super::subject::split_area;
use crate::Shown;
use crate::analysis::code::diff::{self, FileChange};
use crate::analysis::code::source_lines::{self, SourceLine};
use crate::analysis::words::keywords;
use crate::protocol::format::message;
use crate::protocol::record::split_trailer;
use crate::protocol::text::one_line;

/// A shorter paragraph, such as "See #12", explains nothing.
const LEAST_WORDS: usize = 4;
/// This much fits into a warning that people still read.
const LONGEST_REASON: usize = 400;
/// The first words of a sentence that says what to do.
const REMEDIES: [&str; 10] =
    ["Fix", "Avoid", "Use", "Make", "Stop", "Plug", "Teach", "Let's", "Ensure", "Address"];
/// How a paragraph starts that is about something else than the bug.
const ASIDES: [&str; 14] = [
    "Note",
    "While at it",
    "While we",
    "While here",
    "Also",
    "Additionally",
    "In addition",
    "Found ",
    "Tested ",
    "Thanks",
    "Reported ",
    "See ",
    "Author:",
    "Reviewers:",
];
/// The first words of a paragraph that makes no sense without the one before it.
const BACK_REFERENCES: [&str; 9] =
    ["That", "This", "These", "It", "And", "But", "However", "Instead", "Such"];

/// A subject without the numbers of its pull requests.
fn without_numbers(mut subject: &str) -> &str {
    while let Some((rest, _)) =
        subject.rsplit_once(" (").filter(|(_, number)| number.ends_with(')') && number.contains('#'))
    {
        subject = rest;
    }
    subject
}

/// A subject as a title: without its prefix and its numbers, and with a capital.
pub fn title(subject: &str) -> String {
    let (prefix, rest) = split_area(subject);
    let text = without_numbers(if prefix.starts_with(char::is_lowercase) { rest } else { subject });
    let starts_with_plain_word =
        text.split(' ').next().is_some_and(|word| word.chars().all(|c| c.is_lowercase() || c == '\''));
    let mut letters = text.chars();
    match letters.next() {
        Some(first) if starts_with_plain_word => first.to_uppercase().chain(letters).collect(),
        _ => text.to_owned(),
    }
}

/// The pull requests that a subject names in brackets, each as `#12`. A revert has its own, and that
/// of what it took back.
pub fn pull_requests(subject: &str) -> impl Iterator<Item = &str> {
    let bracketed = subject.split('(').skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    bracketed.filter(|text| text.strip_prefix('#').is_some_and(|number| number.parse::<u32>().is_ok()))
}

/// A paragraph without the sentence in which git says what is reverted. What follows that may be a reason.
fn without_revert_line(paragraph: &str) -> String {
    let Some(rest) = paragraph.strip_prefix("This reverts commit ") else { return paragraph.to_owned() };
    let after_id = rest.trim_start_matches(|c: char| c.is_ascii_hexdigit());
    match after_id.strip_prefix('.') {
        Some(more) => more.trim().to_owned(),
        None if after_id.starts_with(", reversing") => String::new(),
        None => paragraph.to_owned(),
    }
}

fn is_prose_line(line: &&str) -> bool {
    let is_reference =
        line.split_whitespace().count() < LEAST_WORDS && (line.contains('#') || line.contains("://"));
    let is_trailer = split_trailer(line).is_some_and(|(key, value)| {
        key.starts_with(char::is_uppercase)
            && !value.starts_with("//")
            && (key.contains('-') || value.split_whitespace().count() < LEAST_WORDS)
    });
    // Git takes a key with a dot for prose, and yet some projects sign off with one.
    let is_sign_off = line.split(' ').next().is_some_and(|key| key.ends_with("-by:"));
    !(is_reference
        || is_sign_off
        || is_trailer
        || line.starts_with("# ")
        || line.starts_with("##")
        || line.starts_with("(cherry picked"))
}

/// The paragraphs of a message that explain.
pub fn paragraphs(text: &str) -> Vec<String> {
    let text = Shown::passed(&text.replace("\r\n", "\n"));
    let outside_fences: String = text.trim().split("```").step_by(2).collect();
    let mut found = Vec::new();
    for paragraph in outside_fences.split("\n\n").skip(1).map(|paragraph| paragraph.trim_matches('\n')) {
        // Quoted output is indented, and a forge lists the subjects of squashed commits with stars.
        if paragraph.starts_with([' ', '\t', '>', '*', '[', '<'])
            || !message::read(&format!("-\n\n{paragraph}")).records.is_empty()
        {
            continue;
        }
        let prose =
            without_revert_line(paragraph).lines().filter(is_prose_line).collect::<Vec<_>>().join("\n");
        if prose.split_whitespace().count() >= LEAST_WORDS {
            found.push(prose);
        }
    }
    found
}

/// Whether a text ends in the full stop of an abbreviation, or in that of a number in a list.
fn breaks_off(text: &str) -> bool {
    let mut words = text.trim_end_matches(". ").rsplit([' ', '(']);
    let last = words.next().unwrap_or_default();
    let opens_item = words.next().is_none_or(|before| before.ends_with([':', '.']));
    ["e.g", "i.e", "vs", "cf"].contains(&last.to_lowercase().as_str())
        || (opens_item && last.parse::<u8>().is_ok())
}

/// The sentences of a paragraph on one line, each with the space after it.
fn sentences(paragraph: &str) -> Vec<&str> {
    let (mut found, mut start) = (Vec::new(), 0);
    for end in paragraph.match_indices(". ").map(|(at, stop)| at + stop.len()) {
        if !breaks_off(&paragraph[start..end]) {
            found.push(&paragraph[start..end]);
            start = end;
        }
    }
    found.push(&paragraph[start..]);
    found
}

/// A text cut to its first whole sentences, if it is too long.
pub fn shortened(text: &str) -> String {
    let text = Shown::passed(text).on_one_line();
    let cut = text.clipped(LONGEST_REASON);
    let whole = sentences(&cut).split_last().map(|(_, whole)| whole.concat()).unwrap_or_default();
    if cut.len() != text.len() && whole.len() > LONGEST_REASON / 3 {
        whole.trim_end().to_owned()
    } else {
        cut.into()
    }
}

fn opens_with(text: &str, words: &[&str]) -> bool {
    text.split([' ', ',']).next().is_some_and(|first| words.contains(&first))
}

fn is_aside(text: &str) -> bool {
    ASIDES.iter().any(|opening| text.starts_with(opening))
}

fn says_what_went_wrong(sentence: &str) -> bool {
    BUILT_IN.trouble_in(sentence) > 0 && !opens_with(sentence, &REMEDIES)
}

/// A paragraph that is too long to show, from the sentence that says what went wrong, or the one that leads to it.
fn from_the_trouble(paragraph: &str) -> String {
    let sentences = sentences(paragraph);
    let trouble = sentences.iter().position(|sentence| says_what_went_wrong(sentence)).unwrap_or(0);
    let is_in_sight = |first: &usize| {
        !is_aside(sentences[*first]) && sentences[*first..=trouble].concat().len() <= LONGEST_REASON
    };
    sentences[(0..trouble).find(is_in_sight).unwrap_or(trouble)..].concat()
}

/// How well a paragraph stands for the whole message.
fn aptness(paragraph: &str) -> impl Ord + use<> {
    // Quoted output is left out, and so a paragraph may break off, or start in the middle of a sentence.
    let is_whole = paragraph.ends_with(['.', ')', '…']) && !paragraph.starts_with(char::is_lowercase);
    let is_history = paragraph.split([' ', '(', ',']).any(is_commit_id);

    let tells_of_trouble = sentences(paragraph).into_iter().any(says_what_went_wrong);
    (!is_aside(paragraph), tells_of_trouble, !paragraph.ends_with(':'), is_whole, !is_history)
}

/// The position of the paragraph that best says what went wrong. Of equals, it is the first.
fn problem(all: &[String]) -> Option<usize> {
    (0..all.len()).rev().max_by_key(|position| aptness(&all[*position]))
}

/// A paragraph that refers back gets the sentence before it.
fn in_context(all: &[String], position: usize) -> String {
    let paragraph = &all[position];
    match all[..position]
        .last()
        .filter(|before| opens_with(paragraph, &BACK_REFERENCES) && before.ends_with('.'))
    {
        Some(before) => shortened(&format!("{} {paragraph}", sentences(before).pop().unwrap_or_default())),
        None => shortened(&from_the_trouble(paragraph)),
    }
}

fn on_one_line_each(text: &str) -> Vec<String> {
    paragraphs(text).iter().map(|paragraph| one_line(paragraph)).collect()
}

/// Why a commit was made.
pub fn reason(text: &str) -> Option<String> {
    let all = on_one_line_each(text);
    problem(&all).map(|position| in_context(&all, position))
}

/// The reason, and then the sentence that says what was done about it.
fn reason_and_remedy(text: &str) -> Option<String> {
    let all = on_one_line_each(text);
    let position = problem(&all)?;
    let reason = in_context(&all, position);
    let mut later = all[position + 1..].iter().flat_map(|paragraph| sentences(paragraph));
    let remedy = later.find(|sentence| opens_with(sentence, &REMEDIES) && sentence.trim_end().ends_with('.'));
    Some(remedy.map_or(reason.clone(), |remedy| format!("{reason} {}", shortened(remedy))))
}

/// What stands between a subject and a comment that is quoted after it.
const QUOTING: &str = ". Its comment says: ";

/// What a later editor should know: the commit's reason, or else the comment that it added. A text
/// that only says the subject again is none.
pub fn lesson(text: &str, remark: Option<String>) -> Option<String> {
    const LEAST_NEW_WORDS: usize = 3;
    let subject = message::subject(text);
    let known = keywords(subject);
    let says_more = |lesson: &String| {
        !lesson.ends_with(':') && keywords(lesson).difference(&known).count() >= LEAST_NEW_WORDS
    };
    // A comment leans on the code around it, so the subject has to say what it is about.
    let in_context = |remark| format!("{}{QUOTING}{remark}", title(&Shown::passed(subject)));
    reason_and_remedy(text).filter(says_more).or_else(|| remark.filter(says_more).map(in_context))
}

/// A lesson without the subject that was put before it.
pub fn own_words(lesson: &str) -> &str {
    lesson.split_once(QUOTING).map_or(lesson, |(_, remark)| remark)
}

/// Whether a lesson is made of whole sentences, and not of a remark in passing.
pub fn stands_alone(lesson: &str) -> bool {
    const LEAST_WORDS: usize = 14;
    let own = own_words(lesson);
    !own.starts_with(char::is_lowercase) && own.split(' ').count() >= LEAST_WORDS
}

/// The text of each comment that has lines of its own among these.
fn comments_among(lines: &[SourceLine]) -> Vec<String> {
    let text = |run: &[SourceLine]| {
        let lines = run
            .iter()
            .map(|line| line.text.trim().trim_start_matches(['/', '*', '#', '!']).trim_end_matches("*/"));
        lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    };
    // Documentation says what the code does, and not what went wrong.
    let explains = |run: &&[SourceLine]| {
        run[0].is_comment()
            && !["///", "//!", "\"\"\"", "'''"].iter().any(|mark| run[0].text.trim_start().starts_with(mark))
    };
    lines.chunk_by(|a, b| a.is_comment() == b.is_comment()).filter(explains).map(text).collect()
}

/// The comment that best says why these changes were made, among those that they add.
pub fn added_comment(changes: &[FileChange], kind: PrecedentKind) -> Option<String> {
    /// A shorter comment is a label, and explains nothing.
    const LEAST_WORDS: usize = 6;
    let mut added = Vec::new();
    // A new file's comments are its documentation, or its licence.
    for FileChange { path, old, new, .. } in changes.iter().filter(|change| !change.old.is_empty()) {
        let [old, new] = [old, new].map(|source| source_lines::without_tests(path, source));
        for hunk in diff::hunks(&old, &new) {
            let earlier = comments_among(&old[hunk.old]);
            added.extend(comments_among(&new[hunk.new]).into_iter().filter(|text| !earlier.contains(text)));
        }
    }
    // Such a comment justifies an unsafe block, and not the change.
    added
        .retain(|text| text.split(' ').count() >= LEAST_WORDS && !text.to_lowercase().starts_with("safety:"));
    let best = added.into_iter().max_by_key(|text| (BUILT_IN.trouble_in(text) > 0, text.len()))?;
    // A revert brings old comments back, which do not say why it was needed.
    (kind != PrecedentKind::Revert || BUILT_IN.trouble_in(&best) > 0).then(|| shortened(&best))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_reason_is_the_paragraph_that_tells_of_the_trouble() {
        let message = "net: keep the port\n\n## Motivation\n\nPorts are parsed in two places.\n\n\
                       The second one crashes when the\nport is empty.\n\n    stack trace goes here too\n\n\
                       Fixes #3\nSigned-off-by: A Developer <dev@example.com>\n";
        assert_eq!(super::reason(message).unwrap(), "The second one crashes when the port is empty.");
        assert_eq!(super::reason("Revert \"x\"\n\nThis reverts commit abcd1234.\n"), None);
        assert_eq!(super::reason("Fix it\n\nDCO-1.1-Signed-off-by: A Developer <dev@example.com>\n"), None);
    }

    #[test]
    fn a_reason_is_not_cut_at_an_abbreviation_or_the_number_of_an_item() {
        let first = format!("The queue {}stalls in version 2.", "often ".repeat(30));
        for stop in ["I.e.", "See two (e.g.", "2.", "Two cases: 1."] {
            assert_eq!(super::shortened(&format!("{first} {stop} {}", "more ".repeat(60))), first);
        }
    }
}
