//! What a commit's message says in its author's words, without trailers and boilerplate.

use super::identity;
use super::lexicon::{BUILT_IN, Class};
use super::references::{self, is_commit_id};
use super::sentence::{self, Telling};
use super::subject::split_area;
use super::template;
use crate::Shown;
use crate::analysis::words::{keywords, terms};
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
/// The first words of a paragraph that goes on with the sentence of an earlier one.
const CONTINUATIONS: [&str; 8] = ["which", "where", "then", "or", "and", "but", "with", "to"];
/// The first words of a paragraph that makes no sense without the one before it.
const BACK_REFERENCES: [&str; 10] =
    ["That", "This", "These", "It", "So", "And", "But", "However", "Instead", "Such"];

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

/// Whether a line credits people, as `Authored by: …` and `Signed-off-by: …` do.
fn is_credit(line: &str) -> bool {
    const LONGEST_KEY: usize = 3;
    let key = line.split_once(':').map(|(key, _)| key.trim().to_lowercase()).unwrap_or_default();
    let has_address = line.trim_end_matches('.').ends_with('>') && line.contains('@');
    has_address || ((key.ends_with(" by") || key.ends_with("-by")) && key.split(' ').count() <= LONGEST_KEY)
}

/// Whether a line is one of a quoted commit's header, or of a list of commits.
fn is_from_log(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '-', '*']);
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    let quotes_subject = rest.starts_with('(') && rest.trim_end_matches(['.', ',']).ends_with(')');
    let is_id = references::may_be_id(first);
    first == "Date:"
        || (is_id && (quotes_subject || rest.starts_with('[')))
        || (first == "commit" && is_commit_id(rest))
        || line.eq_ignore_ascii_case("upstream commit:")
}

/// A paragraph without its trailers, credits, headings, orders to a CI and lines that only point elsewhere.
fn prose_of(paragraph: &str) -> String {
    let mut prose: Vec<&str> = Vec::new();
    for line in paragraph.lines() {
        // In the middle of a sentence, a short line with a number or an address is a part of it.
        let goes_on =
            prose.last().is_some_and(|last| last.ends_with(|c: char| c.is_alphabetic() || c == ','))
                && !line.starts_with(char::is_uppercase);
        let is_short = line.split_whitespace().count() < LEAST_WORDS;
        let closes = BUILT_IN.opening(&line.to_lowercase()).has(Class::Fix)
            && sentence::only_points(&line.to_lowercase());
        let is_reference = !goes_on && (closes || (is_short && (line.contains('#') || line.contains("://"))));
        let is_trailer = split_trailer(line).is_some_and(|(key, value)| {
            key.starts_with(char::is_uppercase)
                && !value.starts_with("//")
                && (key.contains('-') || value.split_whitespace().count() < LEAST_WORDS)
        });
        let is_markup = ["# ", "##", ":", "(cherry picked"].iter().any(|start| line.starts_with(start));
        if !(is_reference || is_trailer || is_markup || is_credit(line) || is_from_log(line)) {
            prose.push(line);
        }
    }
    prose.join("\n")
}

/// The paragraphs of a message that explain.
pub fn paragraphs(text: &str) -> Vec<String> {
    let text = Shown::passed(&template::strip(&text.replace("\r\n", "\n"))).without_wrapped_secrets();
    let outside_fences: String = text.trim().split("```").step_by(2).collect();
    let mut found = Vec::new();
    let mut is_about_it = true;
    let (subject, mut steps) = (identity::title(message::subject(&text)), 0);
    for paragraph in outside_fences.split("\n\n").skip(1).map(|paragraph| paragraph.trim_matches('\n')) {
        // A forge lists the messages of squashed commits behind stars. The later ones mend the first.
        if let Some(step) = paragraph.strip_prefix("* ").filter(|step| !step.contains('\n')) {
            steps += 1;
            is_about_it = steps == 1 || identity::title(step) == subject;
        }
        // Quoted output is indented.
        // So are the subjects that a merge lists under each author.
        if !is_about_it
            || (paragraph.starts_with("By ") && paragraph.contains("\n* "))
            || paragraph.split_once("):\n  ").is_some_and(|(author, _)| !author.contains('\n'))
            || paragraph.starts_with([' ', '\t', '>', '*', '[', '<'])
            || !message::read(&format!("-\n\n{paragraph}")).records.is_empty()
        {
            continue;
        }
        let prose = prose_of(&without_revert_line(paragraph));
        if prose.split_whitespace().count() >= LEAST_WORDS || terms::words(&prose).any(terms::is_unspaced) {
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

fn says_what_went_wrong(sentence: &str) -> bool {
    BUILT_IN.trouble_in(sentence) > 0 && !opens_with(sentence, &REMEDIES)
}

/// A paragraph that is too long to show, from the sentence that says what went wrong, or the one that leads to it.
fn from_the_trouble(paragraph: &str) -> String {
    let sentences = sentences(paragraph);
    let trouble = sentences.iter().position(|sentence| says_what_went_wrong(sentence)).unwrap_or(0);
    let is_in_sight = |first: &usize| sentences[*first..=trouble].concat().len() <= LONGEST_REASON;
    sentences[(0..trouble).find(is_in_sight).unwrap_or(trouble)..].concat()
}

/// How well a paragraph stands for the whole message.
fn aptness(paragraph: &str) -> impl Ord + use<> {
    // Quoted output is left out, and so a paragraph may break off, or start in the middle of a sentence.
    let is_whole = paragraph.ends_with(['.', ')', '…']) && !paragraph.starts_with(char::is_lowercase);
    let is_history = paragraph.split([' ', '(', ',']).any(is_commit_id);

    let tells_of_trouble = sentences(paragraph).into_iter().any(says_what_went_wrong);
    (tells_of_trouble, !paragraph.ends_with(':'), is_whole, !is_history)
}

/// How surely a paragraph tells why. One that goes on from quoted output cannot be understood alone.
fn telling(paragraph: &str, subject: &str) -> Telling {
    let is_list = paragraph.starts_with("- ") || paragraph.starts_with("1. ");
    let own: Vec<_> =
        sentences(paragraph).into_iter().map(|it| sentence::telling(it, subject, is_list)).collect();
    // After a sentence that says what was done, the rest mostly says how.
    let only_says_how = own[0] == Telling::Not && !own.contains(&Telling::Why);
    own.into_iter()
        .max()
        .filter(|_| !only_says_how && !opens_with(paragraph, &CONTINUATIONS))
        .unwrap_or(Telling::Not)
}

/// The position of the paragraph that best says what went wrong, among those that tell why. Of equals, it is the
/// first. A plain statement counts only where the message says nothing else.
fn problem(subject: &str, all: &[String]) -> Option<usize> {
    /// After so many paragraphs, one that tells of no harm is about a detail.
    const OPENING: usize = 2;
    let tells_why = |position: &usize| {
        let paragraph = &all[*position];
        let is_whole = !paragraph.starts_with(char::is_lowercase)
            && paragraph.trim_end_matches(['"', ')']).ends_with(['.', '!']);
        let classes = BUILT_IN.classes(&paragraph.to_lowercase());
        match telling(paragraph, subject) {
            Telling::Not => false,
            Telling::Statement => all.len() == 1 && (is_whole || terms::is_unspaced(paragraph)),
            Telling::Circumstance => *position == 0 && !paragraph.starts_with(char::is_lowercase),
            Telling::Why => {
                *position < OPENING
                    || [Class::Grave, Class::Effect, Class::Hint].iter().any(|it| classes.has(*it))
            }
        }
    };
    (0..all.len()).rev().filter(tells_why).max_by_key(|position| aptness(&all[*position]))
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

/// The paragraphs on one line each, without the sentences that are beside the point. One that starts with
/// something further that was done is left out whole.
fn on_one_line_each(text: &str) -> Vec<String> {
    let to_the_point = |paragraph: &String| {
        let line = one_line(paragraph);
        let own = sentences(&line).into_iter().take_while(|it| !sentence::is_digression(it));
        own.filter(|it| !sentence::is_aside(it)).collect::<String>().trim_end().to_owned()
    };
    paragraphs(text).iter().map(to_the_point).filter(|paragraph| !paragraph.is_empty()).collect()
}

/// Why a commit was made, if its message tells.
pub fn reason(text: &str) -> Option<String> {
    let all = on_one_line_each(text);
    problem(message::subject(text), &all).map(|position| in_context(&all, position))
}

/// The reason, and then the sentence that says what was done about it.
fn reason_and_remedy(text: &str) -> Option<String> {
    let all = on_one_line_each(text);
    let position = problem(message::subject(text), &all)?;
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
    let says_more = |remark: &String| {
        !remark.ends_with(':') && keywords(remark).difference(&known).count() >= LEAST_NEW_WORDS
    };
    // A comment leans on the code around it, so the subject has to say what it is about.
    let in_context =
        |remark| format!("{}{QUOTING}{remark}", title(&Shown::passed(subject)).trim_end_matches('.'));
    reason_and_remedy(text)
        .filter(|lesson| !lesson.ends_with(':'))
        .or_else(|| remark.filter(says_more).map(in_context))
}

/// Whether a title says no more than which commit it is about.
pub fn only_points(title: &str) -> bool {
    terms::words(title).any(is_commit_id) && sentence::only_points(&title.to_lowercase())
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

#[cfg(test)]
mod tests {
    #[test]
    fn the_reason_is_the_paragraph_that_tells_of_the_trouble() {
        let message = "net: keep the port\n\n## Motivation\n\nPorts are parsed in two places.\n\n\
                       The second one crashes when the\nport is empty.\n\n    stack trace goes here too\n\n\
                       Fixes #3\nSigned-off-by: A Developer <dev@example.com>\n";
        assert_eq!(super::reason(message).unwrap(), "The second one crashes when the port is empty.");
    }

    #[test]
    fn a_body_that_does_not_tell_why_gives_no_reason() {
        for body in [
            "This reverts commit abcd1234.",
            "DCO-1.1-Signed-off-by: A Developer <dev@example.com>",
            "Closes #11, closes #12\nAuthored by: one, two, three",
            "Verified by the new test 409.",
            "Cc: Some One <one@example.com>",
            "Upstream commit:\ncommit 46ebe283aa\nAuthor: Some One <one@example.com>\nDate: Wed Oct 31 18:52:03 2018",
            "This bug was reported by one, and fixed with help from another.",
            "Kudos to @one for finding the problem!",
            "This work was sponsored by a foundation.",
            "Fix bug in ef8fb7f029b816dfc95600727d84400591a3b5c5",
            "This bug was introduced in 2.0 (commit 669f9c3a).",
            "This must be backported to all stable branches.",
            "For more information, see https://example.com/a",
            "Keep the port of an empty address",
            "Add a helper, and call it from both parsers.",
            "This patch moves the parser into its own file.",
            "Also rename the helper, which had a wrong name.",
            "* Keep it\n\n* Mend the tests\n\nThey failed on the old runner.",
            "- [x] Tests were added\n- [x] The changes are documented",
        ] {
            assert_eq!(
                super::reason(&format!("Keep the port of an empty address\n\n{body}\n")),
                None,
                "{body}"
            );
        }
    }

    #[test]
    fn a_reason_is_kept_without_what_is_beside_the_point() {
        for (body, reason) in [
            ("Old proxies send such addresses. Verified by test 409.", "Old proxies send such addresses."),
            ("Copy it first, because the parser clears it.", "Copy it first, because the parser clears it."),
            ("Parse errors were dropped here.\nReported by: one", "Parse errors were dropped here."),
            ("* Keep it\n\nThe proxy dialled port zero.\n\n* Tidy", "The proxy dialled port zero."),
            ("代理会发送没有主机名的地址", "代理会发送没有主机名的地址"),
        ] {
            assert_eq!(super::reason(&format!("Keep the port\n\n{body}\n")).as_deref(), Some(reason));
        }
    }

    #[test]
    fn a_reason_is_not_cut_at_an_abbreviation_or_the_number_of_an_item() {
        let first = format!("The queue {}stalls in version 2.", "often ".repeat(30));
        for stop in ["I.e.", "See two (e.g.", "2.", "Two cases: 1."] {
            assert_eq!(super::shortened(&format!("{first} {stop} {}", "more ".repeat(60))), first);
        }
    }
}
