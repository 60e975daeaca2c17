//! Telling code from comments and docstrings.

use std::ops::Range;

use crate::protocol::digest::syntax::{self, Language, Visit};
use crate::protocol::path;

/// The source with its comments and docstrings removed. Every line stays where it is.
pub fn blank(file: &str, source: &str) -> String {
    let parsed = Language::of(file).and_then(|language| language.parse(source));
    let Some(tree) = parsed else {
        return source
            .split_inclusive('\n')
            .map(|line| if is_comment(file, line) { "\n" } else { line })
            .collect();
    };
    let mut remarks = Vec::new();
    syntax::walk(tree.root_node(), |step| match step {
        Visit::Enter(node, _) if syntax::is_remark(node) => {
            remarks.push(node.byte_range());
            false
        }
        _ => true,
    });
    without(source, &remarks)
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

/// Whether a line is only a comment, judged by its start. For any language, and without parsing.
pub fn is_comment(file: &str, line: &str) -> bool {
    let line = line.trim();
    let hash_is_code =
        || ["c", "h", "cc", "cpp", "hpp", "cs", "rs", "css", "m"].contains(&path::extension(file).as_str());
    ["//", "/*", "* ", "*/", "<!--", "-- ", ";;"].iter().any(|mark| line.starts_with(mark))
        || line == "*"
        || (line.starts_with('#') && !hash_is_code())
}
