//! Code without what a formatter may change about it.

use std::ops::{Range, RangeInclusive};

use super::diff::{self, FileChange};
use super::source_lines::{self, SourceLine};
use crate::protocol::digest::languages::Language;
use crate::protocol::digest::lexer::{Kind, Token};

/// Appends a token, with double quotes wherever single ones mean the same.
fn push(code: &mut String, token: &Token, language: Option<Language>) {
    use Language::{C, CSharp, Cpp, Go, Java, Php, Ruby, Rust, Shell};
    let is_like_double = || match language {
        Some(Shell | Php | Ruby) => !token.text.contains(['$', '#', '\\']),
        Some(C | Cpp | CSharp | Go | Java | Rust) => false,
        _ => true,
    };
    match token.kind {
        Kind::String if token.text.starts_with('\'') && is_like_double() => {
            code.extend(["\"", token.inside(), "\""])
        }
        _ if token.text == "'" => code.push('"'),
        _ => code.push_str(token.text),
    }
}

/// The code of some lines without comments, and without white space, commas and semicolons outside its strings.
/// It is the same however the code is wrapped, so it finds a line again.
pub fn squeezed<'a>(lines: impl IntoIterator<Item = &'a SourceLine<'a>>) -> String {
    let mut code = String::new();
    for line in lines {
        code.reserve(line.code.len());
        for token in line.tokens().filter(|token| !matches!(token.text, "," | ";")) {
            push(&mut code, &token, line.language);
        }
    }
    code
}

/// The lines from 1 that had the code of a line before a change, if that only laid the code out anew.
pub fn before_wrapping(change: &FileChange, number: usize) -> Option<RangeInclusive<usize>> {
    /// So much of the code on either side has to be the same too.
    const CONTEXT: usize = 12;
    let [old, new] = source_lines::of_change(change);
    // A line that stays between two changed ones may have been matched with the wrong one.
    let hunks = diff::joined(&diff::hunks(&old, &new), |above, below| below.new.start - above.new.end <= 2);
    let hunk = hunks.into_iter().find(|hunk| hunk.new.contains(&(number - 1)))?;
    // Formatters also put brackets around what they wrap.
    let codes = |lines: &[SourceLine]| {
        Vec::from_iter(lines.iter().map(|line| squeezed([line]).replace(['(', ')'], "")))
    };
    let (before, after) = (codes(&old[hunk.old.clone()]), codes(&new[hunk.new.clone()]));
    let (position, [whole_before, whole]) =
        (number - 1 - hunk.new.start, [&before, &after].map(|it| it.concat().into_bytes()));
    let (offset, length) = (after[..position].iter().map(String::len).sum::<usize>(), after[position].len());
    let start = if whole_before == whole {
        offset
    } else {
        let (from, to) = (offset.saturating_sub(CONTEXT), whole.len().min(offset + length + CONTEXT));
        let places = |code: &[u8]| memchr::memmem::find_iter(code, &whole[from..to]).collect::<Vec<_>>();
        let (found, is_alone) = (places(&whole_before), places(&whole).len() == 1);
        let is_whole =
            |at: usize| (from > 0 || at == 0) && (to < whole.len() || at + to - from == whole_before.len());
        found.first().filter(|at| found.len() == 1 && is_alone && is_whole(**at))? + offset - from
    };
    let ends = before.iter().scan(0, |end, code| Some(*end + code.len()).inspect(|next| *end = *next));
    let line_at = |offset: usize| Some(hunk.old.start + ends.clone().position(|end| end > offset)? + 1);
    Some(line_at(start)?..=line_at(start + length.checked_sub(1)?)?)
}

/// Whether formatters add and remove a sign. `next` is the token after it, if that is on the same line.
fn is_optional(
    sign: &str,
    next: Option<&str>,
    on_next_line: impl Fn() -> bool,
    language: Option<Language>,
) -> bool {
    use Language::{C, CSharp, Cpp, Java, Php, Python, Rust};
    match (sign, next) {
        // `(a,)` is a tuple.
        (",", Some(")")) => language != Some(Python),
        (",", Some(next)) => is_closing(next),
        (",", None) => on_next_line(),
        (";", None | Some("}")) => !matches!(language, Some(C | Cpp | CSharp | Java | Php | Rust)),
        // In Rust it is part of a string.
        ("\\", None) => language != Some(Rust),
        _ => false,
    }
}

fn is_closing(token: &str) -> bool {
    matches!(token, ")" | "]" | "}" | ">")
}

/// Like [`squeezed`], with the separators and spaces that have a meaning. It tells whether a line does something else.
pub fn exact(lines: &[SourceLine], position: usize) -> String {
    let (line, mut code) = (&lines[position], String::new());
    let closes_on_next_line = || {
        lines[position + 1..]
            .iter()
            .find_map(|line| line.tokens().next())
            .is_none_or(|it| is_closing(it.text))
    };
    // In a Makefile, only a tab starts a command.
    if line.language.is_none() && line.depth.is_some() && line.text.starts_with('\t') {
        code.push('\t');
    }
    let mut tokens = line.tokens().peekable();
    while let Some(token) = tokens.next() {
        let next = tokens.peek();
        if is_optional(token.text, next.map(|it| it.text), closes_on_next_line, line.language) {
            continue;
        }
        push(&mut code, &token, line.language);
        if line.language == Some(Language::Shell) && next.is_none_or(|next| next.start > token.end()) {
            code.push(' ');
        }
        // Where semicolons are optional, a `return` ends with its line.
        let ends_with_line = || is_optional(";", None, || false, line.language);
        if token.text == "return" && next.is_none_or(|it| matches!(it.text, ";" | "}")) && ends_with_line() {
            code.push(';');
        }
    }
    code
}

/// The [`exact`] code of a stretch, with the depth of each statement where indentation has a meaning.
pub fn meaning(lines: &[SourceLine], stretch: Range<usize>, counts: impl Fn(&SourceLine) -> bool) -> String {
    let with_depth = |position: usize| match lines[position].depth {
        Some(depth) => format!("\n{depth} {}", exact(lines, position)),
        None => exact(lines, position),
    };
    stretch.filter(|position| counts(&lines[*position])).map(with_depth).collect()
}

#[cfg(test)]
mod tests {
    use crate::analysis::code::source_lines;

    fn meaning(file: &str, source: &str) -> String {
        let lines = source_lines::read(file, source);
        super::meaning(&lines, 0..lines.len(), |_| true)
    }

    #[test]
    fn what_a_formatter_does_has_no_meaning() {
        for (file, before, after) in [
            ("a.py", "if a:\n  f(b, 'c')  # why", "if a:\n    f(\n        b,\n        \"c\",\n    )"),
            ("a.py", "a = b + \\\n      c", "a = b + c"),
            ("a.js", "if (a) { f([b,]); }", "if (a) {\n  f([b])\n}"),
            ("a.c", "if (a)\n\tb();", "if (a)\nb(); /* why */"),
            ("a.sh", "  a  'b'", "a \"b\""),
            ("a.js", "if (a) { return; }", "if (a) {\n  return\n}"),
        ] {
            assert_eq!(meaning(file, before), meaning(file, after), "{before}");
        }
    }

    #[test]
    fn a_line_is_found_again_after_it_was_split_or_joined() {
        let before = |old: &str, new: &str, number| {
            super::before_wrapping(&super::FileChange::new("a.py", old.into(), new.into()), number)
        };
        let (one, three) = ("a = 1\nraise Full('cart', 2)\n", "a = 1\nraise Full(\n  \"cart\", 2,\n)\n");
        assert_eq!([before(one, three, 2), before(one, three, 3)], [Some(2..=2), Some(2..=2)]);
        assert_eq!(before(three, one, 2), Some(2..=3));
        assert_eq!(before("return total_of(cart) or 0\n", "return total_of(cart)\n", 1), None);
    }

    #[test]
    fn small_signs_and_spaces_can_have_one() {
        for (file, before, after) in [
            ("a.py", "a.split(',')", "a.split(';')"),
            ("a.py", "a.split(' ')", "a.split('')"),
            ("a.py", "for a in b:\n  c()\n  d()", "for a in b:\n  c()\nd()"),
            ("a.py", "f((a,))", "f((a))"),
            ("a.py", "[\n'a'\n'b']", "[\n'a',\n'b']"),
            ("a.c", "if (a);\nb();", "if (a)\nb();"),
            ("a.js", "f('${a}')", "f(`${a}`)"),
            ("a.js", "import(a)", "import(/* @ignore */ a)"),
            ("a.js", "a.split(/, /)", "a.split(/,/)"),
            ("a.c", "f(':')", "f(\":\")"),
            ("a.rs", "\"a\n b\"", "\"a \\\n b\""),
            ("a.sh", "rm $a /b", "rm $a/b"),
            ("a.js", "return\n  a", "return a"),
            ("Makefile", "all:\n    cc a.c", "all:\n\tcc a.c"),
            ("a.rb", "# frozen_string_literal: true", "# frozen_string_literal: false"),
            ("a.sh", "echo '$a'", "echo \"$a\""),
        ] {
            assert_ne!(meaning(file, before), meaning(file, after), "{before}");
        }
    }
}
