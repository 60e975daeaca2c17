//! Telling code from comments, docstrings and the text of strings.

use std::ops::Range;

use crate::protocol::digest::languages::{Language, Syntax};
use crate::protocol::digest::lexer::Kind;
use crate::protocol::digest::syntax::{self, Visit};

/// The parts of a file that are not code, each list in source order.
#[derive(Default)]
pub struct Regions {
    /// Comments and docstrings.
    pub comments: Vec<Range<usize>>,
    /// The text of strings, without their quotes and without the code that is filled into them.
    pub strings: Vec<Range<usize>>,
}

/// The kinds of node that are such text, in one grammar or another.
const STRING_TEXTS: [&str; 11] = [
    "regex_pattern",
    "nowdoc_string",
    "string_content",
    "string_fragment",
    "string_literal_content",
    "multiline_string_fragment",
    "interpreted_string_literal_content",
    "raw_string_literal_content",
    "raw_string_content",
    "heredoc_content",
    "jsx_text",
];

impl Regions {
    pub fn of(file: &str, source: &str) -> Self {
        let Some(language) = Language::of(file) else { return Self::guessed(file, source) };
        let Some(tree) = language.parse(source) else { return Self::guessed(file, source) };
        let mut regions = Self::default();
        syntax::walk(tree.root_node(), |step| match step {
            Visit::Enter(node, _) if syntax::is_remark(node) => {
                regions.comments.push(node.byte_range());
                false
            }
            Visit::Enter(node, _) if language == Language::Shell && syntax::is_string(node) => {
                regions.strings.push(node.start_byte() + 1..node.end_byte().saturating_sub(1));
                false
            }
            Visit::Enter(node, _) if STRING_TEXTS.contains(&node.kind()) => {
                regions.strings.push(node.byte_range());
                false
            }
            _ => true,
        });
        regions
    }

    /// Without a grammar, by the lexer.
    fn guessed(file: &str, source: &str) -> Self {
        let mut regions = Self::default();
        for token in Syntax::of(file).skim(source, "") {
            match token.kind {
                Kind::Comment => {
                    regions.comments.push(token.start..token.start + token.text.trim_end().len())
                }
                Kind::String => regions.strings.push(token.start + 1..token.end() - 1),
                Kind::Word | Kind::Sign => {}
            }
        }
        regions
    }
}

/// The source with its comments and docstrings removed. Every line stays where it is.
pub fn blank(file: &str, source: &str) -> String {
    without(source, &Regions::of(file, source).comments)
}

/// The source with all but the line ends of these ordered ranges removed.
pub fn without(source: &str, ranges: &[Range<usize>]) -> String {
    let (mut out, mut done) = (String::with_capacity(source.len()), 0);
    for range in ranges {
        let (Some(before), Some(inside)) = (source.get(done..range.start), source.get(range.clone())) else {
            continue;
        };
        out.extend([before, " ", &"\n".repeat(inside.matches('\n').count())]);
        done = range.end;
    }
    out + &source[done..]
}
