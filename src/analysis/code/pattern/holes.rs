//! The holes in a pattern, and matching them by tokens where there is no grammar to do it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::analysis::code::tokens::{self, Token};

/// A hole stands for at most this many tokens.
const LONGEST_FILLING: usize = 200;
/// Several holes can be filled in very many ways. At one place, this many steps are tried.
const MOST_STEPS: usize = 20_000;
/// These look like holes, and are variables of PHP.
const PHP_GLOBALS: [&str; 8] =
    ["$_GET", "$_POST", "$_REQUEST", "$_COOKIE", "$_SERVER", "$_SESSION", "$_FILES", "$_ENV"];

/// A string, which has no holes in it, or a run of dollar signs with the word after it.
static STRING_OR_DOLLARS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""[^"]*"|'[^']*'|\$+(?-u:\w)*"#).expect("the pattern is a constant"));

#[derive(Clone, Copy, PartialEq)]
enum Element<'a> {
    Token(&'a str),
    /// `$NAME`: one expression, which is the same wherever the name is used again.
    One(&'a str),
    /// `$$$` or `$$$NAME`: anything, or nothing.
    Any,
}

fn hole(word: &str) -> Option<Element<'_>> {
    let name = word.trim_start_matches('$');
    let is_name = name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        && !name.contains(|c: char| c.is_ascii_lowercase());
    match word.len() - name.len() {
        1 if is_name && !PHP_GLOBALS.contains(&word) => Some(Element::One(name)),
        3 if is_name || name.is_empty() => Some(Element::Any),
        _ => None,
    }
}

fn holes(pattern: &str) -> Vec<(Range<usize>, Element<'_>)> {
    if !pattern.contains('$') {
        return Vec::new();
    }
    STRING_OR_DOLLARS
        .find_iter(pattern)
        .filter_map(|found| Some((found.range(), hole(found.as_str())?)))
        .collect()
}

pub fn has_ellipsis(pattern: &str) -> bool {
    holes(pattern).iter().any(|(_, hole)| *hole == Element::Any)
}

/// Whether a pattern has something like `$NAME` outside its strings.
pub fn has_named_hole(pattern: &str) -> bool {
    holes(pattern).iter().any(|(_, hole)| *hole != Element::Any)
}

/// The patterns that together match what this one means. `$$$` in a list may stand for no item, and then has
/// no comma. A named argument after it may stand anywhere among the others.
pub fn spellings(pattern: &str) -> Vec<String> {
    const MOST_OPTIONAL: usize = 4;
    static LAST_NAMED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(\$\$\$\w*\s*,\s*\w+\s*[=:][^=:,()][^,()]*)\)").expect("the pattern is a constant")
    });
    let whole = LAST_NAMED.replace_all(pattern, "$1, $$$$$$)");
    let mut all = vec![whole.to_string()];
    let ellipses = holes(&whole).into_iter().filter(|(_, hole)| *hole == Element::Any).take(MOST_OPTIONAL);
    // From the end, so that the places of those before stay true.
    for (range, _) in Vec::from_iter(ellipses).into_iter().rev() {
        let without = |text: &String| {
            let (before, after) = (text.get(..range.start)?, text.get(range.end..)?);
            let with_next_comma = after.trim_start().strip_prefix(',').map(|rest| format!("{before}{rest}"));
            with_next_comma.or_else(|| Some(format!("{}{after}", before.trim_end().strip_suffix(',')?)))
        };
        all.extend(Vec::from_iter(all.iter().filter_map(without)));
    }
    all
}

/// The pattern with another sign for the dollar signs of its holes.
pub fn with_sign(pattern: &str, sign: char) -> String {
    let mut text = pattern.to_owned();
    for (range, _) in holes(pattern).into_iter().rev() {
        text.replace_range(range.clone(), &pattern[range].replace('$', &sign.to_string()));
    }
    text
}

fn elements(pattern: &str) -> Vec<Element<'_>> {
    let literal = |range: Range<usize>| {
        tokens::lex(&pattern[range]).into_iter().map(|token| Element::Token(token.text))
    };
    let (mut elements, mut done) = (Vec::new(), 0);
    for (range, hole) in holes(pattern) {
        elements.extend(literal(done..range.start));
        elements.push(hole);
        done = range.end;
    }
    elements.extend(literal(done..pattern.len()));
    elements
}

pub fn literal_tokens(pattern: &str) -> Vec<&str> {
    let text = |element| if let Element::Token(text) = element { Some(text) } else { None };
    elements(pattern).into_iter().filter_map(text).collect()
}

fn depth_change(token: &str) -> i32 {
    match token {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

pub fn is_balanced(pattern: &str) -> bool {
    literal_tokens(pattern).into_iter().map(depth_change).sum::<i32>() == 0
}

/// The ways to fill a hole from the start of some code: each is a length with its brackets closed.
fn fillings<'c>(code: &'c [Token], hole: Element) -> impl Iterator<Item = usize> + 'c {
    let is_one = hole != Element::Any;
    let mut depth = 0;
    let depths = code.iter().take(LONGEST_FILLING).map_while(move |token| {
        let leaves_expression = is_one && depth == 0 && (token.text == "," || token.line != code[0].line);
        depth += depth_change(token.text);
        (depth >= 0 && !leaves_expression).then_some(depth)
    });
    let closed = (1..).zip(depths).filter(|(_, depth)| *depth == 0).map(|(length, _)| length);
    (!is_one).then_some(0).into_iter().chain(closed)
}

/// A search at one place.
struct Attempt<'p, 'c> {
    bound: Vec<(&'p str, &'c [Token<'c>])>,
    steps: usize,
}

impl<'p, 'c> Attempt<'p, 'c> {
    /// How many tokens at the start of the code the pattern matches.
    fn length(&mut self, pattern: &[Element<'p>], code: &'c [Token<'c>]) -> Option<usize> {
        let Some((first, rest)) = pattern.split_first() else { return Some(0) };
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return None;
        }
        if let Element::Token(text) = first {
            code.first().filter(|token| token.text == *text)?;
            return Some(1 + self.length(rest, &code[1..])?);
        }
        for length in fillings(code, *first) {
            let known = self.bound.len();
            if self.bind(*first, &code[..length])
                && let Some(more) = self.length(rest, &code[length..])
            {
                return Some(length + more);
            }
            self.bound.truncate(known);
        }
        None
    }

    fn bind(&mut self, hole: Element<'p>, filling: &'c [Token<'c>]) -> bool {
        let Element::One(name) = hole else { return true };
        let is_same = |earlier: &[Token]| earlier.iter().map(|t| t.text).eq(filling.iter().map(|t| t.text));
        let agrees = self.bound.iter().all(|(other, earlier)| *other != name || is_same(earlier));
        self.bound.push((name, filling));
        agrees || name.starts_with('_')
    }
}

/// Each place where the pattern matches. They do not overlap.
pub fn find(code: &[Token], pattern: &str) -> Vec<Range<usize>> {
    let pattern = elements(pattern);
    let (mut found, mut start) = (Vec::new(), 0);
    while start < code.len() {
        let length = Attempt { bound: Vec::new(), steps: 0 }.length(&pattern, &code[start..]).unwrap_or(0);
        if length > 0 {
            found.push(start..start + length);
        }
        start += length.max(1);
    }
    found
}
