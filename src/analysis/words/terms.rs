//! The terms by which a commit or a record is found: stems of words, whole identifiers, names with a number,
//! versions, issues, the starts of commit ids, and pairs of characters in scripts without spaces.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};

use super::{STOCK, keyword, split, stem};
use crate::protocol::text::{self, is_word_char};

/// The hash of a term.
pub type Term = u32;

/// So many digits of a commit's id are its term.
const ID_DIGITS: usize = 7;
/// Anything longer is data.
const LONGEST_WORD: usize = 80;
/// A shorter number is in every text.
const SHORTEST_NUMBER: usize = 3;
/// The `python` of `python3` is a word, and the `MD` of `MD5` is none.
const SHORTEST_NUMBERED_WORD: usize = 4;
/// Before a number, these make it that of an issue or a pull request.
const ISSUE_MARKS: [&str; 12] = [
    "#",
    "pr ",
    "bug ",
    "issue ",
    "gh-",
    "pull/",
    "pulls/",
    "issues/",
    "bug/",
    "merge_requests/",
    "requests/",
    "pullrequest/",
];
/// A thread remembers the terms of this many words.
const MOST_KNOWN: usize = 200_000;

pub fn term(text: &str) -> Term {
    text::hash(text) as Term
}

/// The term by which messages that name a commit are found.
pub fn of_commit(hex: &str) -> Term {
    term(&format!("@{}", &hex[..ID_DIGITS]))
}

/// Whether a word is written as only code is: with an underscore, or with a capital after a small letter.
pub fn is_identifier(word: &str) -> bool {
    let has_hump =
        word.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    word.is_ascii() && (word.trim_matches('_').contains('_') || has_hump)
}

/// Whether a word is in a script that is searched by pairs of characters, such as Chinese, Korean or Thai.
pub fn is_unspaced(word: &str) -> bool {
    word.starts_with(|c| matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3000}'..))
}

pub fn may_be_commit(word: &str) -> bool {
    word.len() >= ID_DIGITS
        && word.bytes().all(|b| b.is_ascii_hexdigit())
        && !word.bytes().all(|b| b.is_ascii_alphabetic())
}

/// The runs of letters, digits and underscores in a text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c))
        .filter(|word| !word.is_empty() && (word.len() <= LONGEST_WORD || !word.is_ascii()))
}

/// Where a slice of a text is in it.
fn span(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}

fn is_letters(word: &str) -> bool {
    word.bytes().all(|b| b.is_ascii_alphabetic())
}

fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|b| b.is_ascii_digit())
}

/// The words of a text, each with the numbers that belong to it: `HTTP/2`, `1.9.0`, `#12` and `PR 9` are one
/// each, and so is `C++`.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut words = words(text).map(|word| span(text, word)).peekable();
    std::iter::from_fn(move || {
        let mut token = words.next()?;
        if is_digits(&text[token.clone()]) && text[..token.start].ends_with('#') {
            token.start -= 1;
        }
        let joins = |token: &Range<usize>, next: &Range<usize>| {
            let head = &text[token.start..next.start];
            text[next.clone()].starts_with(|c: char| c.is_ascii_digit())
                && next.end - token.start <= LONGEST_WORD
                && !may_be_commit(&text[next.clone()])
                && match &text[token.end..next.start] {
                    "." => text[token.clone()].ends_with(|c: char| c.is_ascii_digit()),
                    "/" => text[token.clone()].ends_with(|c: char| c.is_ascii_alphabetic()),
                    "-" => text[token.clone()].starts_with(|c: char| c.is_ascii_alphabetic()),
                    " " => ISSUE_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(head)),
                    _ => false,
                }
        };
        while let Some(next) = words.next_if(|next| joins(&token, next)) {
            token.end = next.end;
        }
        let rest = &text[token.end..];
        let names_language = |signs: &&str| {
            ["c", "f"].contains(&text[token.clone()].to_ascii_lowercase().as_str())
                && rest.strip_prefix(signs).is_some_and(|after| !after.starts_with(is_word_char))
        };
        let signs = (token.len() == 1).then(|| ["++", "#"].into_iter().find(names_language)).flatten();
        Some(&text[token.start..token.end + signs.map_or(0, str::len)])
    })
}

/// The number of the issue or the pull request that a token names.
pub fn issue_number(token: &str) -> Option<&str> {
    let mark = token.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_marked = ISSUE_MARKS.iter().any(|known| known.eq_ignore_ascii_case(mark));
    Some(&token[mark.len()..]).filter(|number| is_marked && !number.is_empty())
}

/// The version at the end of a token, and each shorter form of it: `1.9` and `1.9.0` for `v1.9.0`.
fn versions(token: &str) -> impl Iterator<Item = &str> {
    let version = &token[token.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').len()..];
    let ends = version.match_indices('.').map(|(at, _)| at).chain([version.len()]);
    ends.skip(1).map(|end| &version[..end])
}

fn stem_of(word: &str) -> Option<String> {
    if word.starts_with(|c| matches!(c, '\u{400}'..='\u{4ff}')) && word.chars().count() > 2 {
        Some(Stemmer::create(Algorithm::Russian).stem(&word.to_lowercase()).into_owned())
    } else {
        keyword(word)
    }
}

fn pairs(word: &str) -> Vec<&str> {
    let bounds: Vec<_> = word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
    bounds.windows(3.min(bounds.len())).map(|bounds| &word[bounds[0]..bounds[bounds.len() - 1]]).collect()
}

/// The terms of a token, each with the part of the token that it stands for.
pub fn of_token(token: &str) -> Vec<(Term, &str)> {
    if may_be_commit(token) {
        return vec![(of_commit(&token.to_ascii_lowercase()), token)];
    }
    if let Some(number) = issue_number(token) {
        return vec![(term(&format!("#{number}")), token), (term(number), number)];
    }
    if token.ends_with(['+', '#']) {
        return vec![(term(&token.to_ascii_lowercase()), token)];
    }
    // An advisory such as `CVE-2024-1234` shares its year with many.
    if let [_, _, .., number] = token.split('-').collect::<Vec<_>>()[..] {
        let name = token.split('-').next().unwrap_or_default();
        let parts = [name, number].into_iter().flat_map(of_token);
        return [(term(&token.to_ascii_lowercase()), token)].into_iter().chain(parts).collect();
    }
    let (parts, mut terms) = (split(token), Vec::new());
    let mut numbered_up_to = 0;
    for (position, part) in parts.iter().copied().enumerate() {
        let own = span(token, part);
        let number = parts.get(position + 1).filter(|next| is_digits(next)).map(|next| span(token, next));
        if is_unspaced(part) {
            terms.extend(pairs(part).into_iter().map(|pair| (term(pair), pair)));
        } else if is_digits(part) {
            let is_alone = own.end > numbered_up_to && !token.contains('.');
            terms.extend((is_alone && part.len() >= SHORTEST_NUMBER).then(|| (term(part), part)));
        } else {
            let is_version_mark = part.eq_ignore_ascii_case("v") && token.contains('.');
            let is_attached = number.as_ref().is_some_and(|number| number.start == own.end);
            if !is_attached || part.len() >= SHORTEST_NUMBERED_WORD {
                terms.extend(stem_of(part).map(|stem| (term(&stem), part)));
            }
            if let Some(number) = number.filter(|_| !is_version_mark) {
                let name = format!("{}{}", part.to_lowercase(), &token[number.clone()]);
                terms.push((term(&name), &token[own.start..number.end]));
                numbered_up_to = if is_attached { number.end } else { 0 };
            }
        }
    }
    terms.extend(versions(token).map(|version| (term(version), version)));
    // `sourceMap`, `source_map` and `sourcemap` are one name.
    let is_joined = token.is_ascii() && parts.len() > 1 && !token.contains(['-', '/', '.']);
    let is_compound = is_identifier(token) || (is_joined && token.ends_with(char::is_alphabetic));
    let whole = is_compound.then(|| term(&stem(&token.to_ascii_lowercase().replace('_', ""))));
    let is_new = |whole: &Term| terms.iter().all(|(known, _)| known != whole);
    terms.extend(whole.filter(is_new).map(|whole| (whole, token)));
    terms
}

/// The terms of a question, each with where it stands. Whoever asks for `HTTP/2` or `#12` means that very one, and
/// not all that has `HTTP` or 12.
pub fn asked(text: &str) -> impl Iterator<Item = (Term, Range<usize>)> {
    let own = |token| {
        let mut terms = of_token(token);
        let is_name = issue_number(token).is_some() || (token.contains(['-', '/']) && !token.contains('.'));
        if is_name && let Some(whole) = terms.iter().find(|(_, part)| *part == token) {
            terms = vec![*whole];
        }
        terms.retain(|(_, part)| !token.strip_prefix(part).is_some_and(|rest| rest.starts_with('/')));
        terms
    };
    tokens(text).flat_map(own).map(|(term, part)| (term, span(text, part)))
}

/// Whether a word turns up in any talk about code, and so tells nothing of its subject.
pub fn is_stock(word: &str) -> bool {
    keyword(word).is_some_and(|stem| STOCK.contains(&stem))
}

/// Hands over each term of a text. A word that this thread has met before is not stemmed again.
pub fn read(text: &str, mut found: impl FnMut(Term)) {
    thread_local! {
        static KNOWN: RefCell<HashMap<u64, Box<[Term]>>> = RefCell::default();
    }
    KNOWN.with_borrow_mut(|known| {
        if known.len() > MOST_KNOWN {
            known.clear();
        }
        let mut previous = 0..0;
        for token in tokens(text) {
            let terms = || of_token(token).into_iter().map(|(term, _)| term).collect();
            known.entry(text::hash(token)).or_insert_with(terms).iter().copied().for_each(&mut found);
            // Whoever asks for `lowercase` should find `lower-case`.
            let own = span(text, token);
            if !previous.is_empty()
                && &text[previous.end..own.start] == "-"
                && is_letters(token)
                && is_letters(&text[previous.clone()])
            {
                let pair = &text[previous.start..own.end];
                let joined = || [term(&stem(&pair.to_ascii_lowercase().replace('-', "")))].into();
                known.entry(text::hash(pair)).or_insert_with(joined).iter().copied().for_each(&mut found);
            }
            previous = own;
        }
    });
}

/// The terms of a text, with repeats.
pub fn of_text(text: &str) -> Vec<Term> {
    let mut all = Vec::new();
    read(text, |term| all.push(term));
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_by_its_parts() {
        let cases: [(&str, &[&str]); 11] = [
            ("parseHTTPBody", &["parse", "HTTP", "Body", "parseHTTPBody"]),
            ("the_pool", &["pool", "the_pool"]),
            ("分页组件", &["分页", "页组", "组件"]),
            ("キャッシュの鍵", &["キャ", "ャッ", "ッシ", "シュ", "鍵"]),
            ("12 of 1024", &["1024"]),
            ("MD5 and IPv6", &["MD5", "IPv6"]),
            ("HTTP/2 in C++, not C#", &["HTTP/2", "C++", "C#"]),
            ("python3", &["python", "python3"]),
            ("since v1.9.0.", &["1.9", "1.9.0"]),
            ("(#12)", &["#12"]),
            ("Merged PR 9: a", &["Merged", "PR 9"]),
        ];
        for (text, parts) in cases {
            assert_eq!(Vec::from_iter(asked(text).map(|(_, span)| &text[span])), parts);
        }
    }

    #[test]
    fn a_question_finds_other_spellings_of_its_word_and_no_siblings() {
        for (asked, written, is_found) in [
            ("connections", "Connection", true),
            ("ошибки", "Ошибка", true),
            ("1A2b3c4d5e", "https://example.com/commit/1a2b3c4fffff", true),
            ("sha256", "SHA-256", true),
            ("http2", "HTTP/2", true),
            ("sourcemap", "source_map", true),
            ("3.7", "python-3.7.2", true),
            ("#12", "https://example.com/a/b/pull/12", true),
            ("#1024", "a buffer of 1024 bytes", false),
            ("MD5", "MD4 in README.md", false),
            ("ipv6", "IPv4", false),
            ("3.7", "3.8", false),
            ("HTTP", "HTTP/2", true),
            ("HTTP/3", "HTTP/2", false),
            ("HTTP/1.1", "HTTP/2", false),
            ("oauth", "OAuth", true),
            ("lowercase", "lower-cased", true),
            ("cve", "CVE-2021-4422", true),
            ("CVE-2021-4504", "CVE-2021-4422", false),
        ] {
            let found = super::asked(asked).any(|(term, _)| of_text(written).contains(&term));
            assert_eq!(found, is_found, "{asked} in {written}");
        }
    }
}
