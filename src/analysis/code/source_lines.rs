//! A file line by line, as the lexer reads it in that file's language. Footprints and shapes both take
//! from here what is code, a comment, an import, a test or mere layout.

use std::hash::{Hash, Hasher};

use super::diff::{self, FileChange};
use super::file_names;
use crate::protocol::digest::languages::{Language, Syntax};
use crate::protocol::digest::lexer::{Kind, Token};

/// How the comments start that a compiler or an interpreter obeys.
const DIRECTIVES: [&str; 6] =
    ["//go:", "// +build", "#!/", "# frozen_string_literal:", "# -*- coding", "# coding:"];

/// What is open where a line starts.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    Nothing,
    /// A bracket, or a statement that goes on after a backslash. It is only known where indentation has a meaning.
    Statement,
    String,
}

#[derive(Clone, Copy)]
pub struct SourceLine<'a> {
    pub text: &'a str,
    /// The part of it that is in no docstring, and in no comment of several lines.
    pub code: &'a str,
    pub syntax: &'static Syntax,
    pub language: Option<Language>,
    open: Open,
    /// Where indentation has a meaning and a statement starts: how many blocks it is in.
    pub depth: Option<u32>,
    /// Whether it is in one of the test modules that a Rust file has beside its code.
    pub is_in_tests: bool,
}

/// A line that is put into a comment is another line, though its text stays.
impl PartialEq for SourceLine<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.code.len() == other.code.len()
    }
}

impl Eq for SourceLine<'_> {}

impl Hash for SourceLine<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl<'a> SourceLine<'a> {
    /// Its tokens without its comments. Their positions count within [`Self::code`].
    pub fn tokens(&self) -> impl Iterator<Item = Token<'a>> + use<'a> {
        let syntax = if self.open == Open::String { Syntax::NONE } else { *self.syntax };
        let code = self.code;
        // `/* @__PURE__ */`, `//go:build` and `#!/bin/sh` tell a tool what to do with the code after them.
        let is_directive = move |comment: &Token| {
            (comment.text.contains(['@', '#']) && comment.end() < code.trim_end().len())
                || (comment.start == 0 && DIRECTIVES.iter().any(|start| comment.text.starts_with(start)))
        };
        syntax.lex(code).filter(move |token| token.kind != Kind::Comment || is_directive(token))
    }

    pub fn has_code(&self) -> bool {
        self.tokens().next().is_some()
    }

    pub fn is_comment(&self) -> bool {
        !self.has_code() && !self.text.trim().is_empty()
    }

    /// Whether it only makes other code available under a name.
    pub fn is_import(&self) -> bool {
        const OPENINGS: [&str; 9] =
            ["import", "from", "use", "pub", "#", "extern", "const", "var", "require"];
        let code = self.code.trim_start();
        if self.syntax.quotes.is_empty() || !OPENINGS.iter().any(|word| code.starts_with(word)) {
            return false;
        }
        let texts: Vec<_> =
            self.tokens().map(|it| if it.kind == Kind::String { "\"" } else { it.text }).collect();
        let is_javascript = self.language.is_some_and(|it| it.family() == Language::JavaScript.family());
        match texts.strip_suffix(&[";"]).unwrap_or(&texts) {
            ["import", "("] | ["#", "include", ..] | ["extern", "crate", ..] => true,
            ["import", next, ..] => !["(", "=", ":"].contains(next) && !code.starts_with("import."),
            ["from", rest @ ..] => rest.contains(&"import"),
            ["use", _, ..] | ["pub", "use", ..] => {
                matches!(self.language, Some(Language::Rust | Language::Php))
            }
            [.., "require", "(", "\"", ")"] | [.., "require", "(", "\"", ")", ".", _] => is_javascript,
            _ => false,
        }
    }

    /// The same line with nothing on it.
    pub fn emptied(self) -> Self {
        Self { text: "", code: "", depth: None, ..self }
    }
}

/// Reads a whole file. All of a prose file counts as code.
pub fn read<'a>(file: &str, source: &'a str) -> Vec<SourceLine<'a>> {
    let syntax = if file_names::is_prose(file) { &Syntax::NONE } else { Syntax::of(file) };
    let language = Language::of(file);
    let line = |text| SourceLine {
        text,
        code: text,
        syntax,
        language,
        open: Open::Nothing,
        depth: None,
        is_in_tests: false,
    };
    let mut lines: Vec<_> = diff::lines(source).into_iter().map(line).collect();
    if syntax.is_indented || !syntax.block_comments.is_empty() || !syntax.string_forms.is_empty() {
        mark_what_spans_lines(&mut lines, syntax, source);
    }
    if syntax.is_indented {
        mark_depths(&mut lines);
    }
    if matches!(language, Some(Language::C | Language::Cpp))
        && memchr::memmem::find(source.as_bytes(), b"if 0").is_some()
    {
        cut_out_disabled(&mut lines);
    }
    if language == Some(Language::Rust) {
        mark_test_modules(&mut lines, source);
    }
    lines
}

/// A changed file before and after. Both are read in the language that it has now.
pub fn of_change(change: &FileChange) -> [Vec<SourceLine<'_>>; 2] {
    [&change.old, &change.new].map(|source| read(&change.path, source))
}

/// A file with empty lines in the place of its own tests. They stay when a fix is undone, so they are no part of it.
pub fn without_tests<'a>(file: &str, source: &'a str) -> Vec<SourceLine<'a>> {
    let mut lines = read(file, source);
    lines.iter_mut().filter(|line| line.is_in_tests).for_each(|line| *line = line.emptied());
    lines
}

/// Where a slice of the source starts in it.
fn offset(part: &str, source: &str) -> usize {
    part.as_ptr().addr() - source.as_ptr().addr()
}

fn mark_what_spans_lines<'a>(lines: &mut [SourceLine<'a>], syntax: &Syntax, source: &'a str) {
    let (mut open_brackets, mut marked) = (0_usize, 0);
    for token in syntax.skim(source, if syntax.is_indented { "()[]{}" } else { "" }) {
        let (first, more) = (token.line - 1, memchr::memchr_iter(b'\n', token.text.as_bytes()).count());
        if open_brackets > 0 {
            lines.iter_mut().take(first + 1).skip(marked).for_each(|line| line.open = Open::Statement);
        }
        marked = first + more + 1;
        let spanned = &mut lines[first..marked];
        match token.kind {
            Kind::Sign if "([{".contains(token.text) => open_brackets += 1,
            Kind::Sign => open_brackets = open_brackets.saturating_sub(1),
            Kind::Comment if is_c_in_go(&token, spanned, source) => {}
            Kind::Comment if more > 0 => cut_out(spanned, token.start, token.end(), source),
            Kind::String if is_docstring(&token, spanned, source) => {
                cut_out(spanned, offset(spanned[0].code, source), token.end(), source);
            }
            Kind::String => spanned[1..].iter_mut().for_each(|line| line.open = Open::String),
            Kind::Comment | Kind::Word => {}
        }
    }
}

/// Takes the bytes from `start` to `end` out of the code of the lines that they span.
fn cut_out<'a>(lines: &mut [SourceLine<'a>], start: usize, end: usize, source: &'a str) {
    for line in lines {
        let code_start = offset(line.code, source);
        let (length, before) = (line.code.len(), start.saturating_sub(code_start));
        line.code =
            if before > 0 { &line.code[..before] } else { &line.code[(end - code_start).min(length)..] };
    }
}

/// What stands between `#if 0` and its `#else` or `#endif` is no more code than a comment is.
fn cut_out_disabled(lines: &mut [SourceLine]) {
    let mut depth = 0;
    for line in lines {
        let is_for_preprocessor = line.code.trim_start().starts_with('#');
        let words = line.tokens().map(|token| token.text).take(if is_for_preprocessor { 4 } else { 0 });
        let was_disabled = depth > 0;
        depth = match (depth, &words.collect::<Vec<_>>()[..]) {
            (0, ["#", "if", "0"]) | (1.., ["#", "if" | "ifdef" | "ifndef", ..]) => depth + 1,
            (1.., ["#", "endif", ..]) | (1, ["#", "else" | "elif", ..]) => depth - 1,
            _ => depth,
        };
        if was_disabled || depth > 0 {
            line.code = &line.code[..0];
        }
    }
}

/// Go compiles the comment above `import "C"`.
fn is_c_in_go(comment: &Token, spanned: &[SourceLine], source: &str) -> bool {
    spanned[0].language == Some(Language::Go)
        && source[comment.end()..].trim_start().starts_with("import \"C\"")
}

/// Whether a string in three quotes is a statement of its own.
fn is_docstring(string: &Token, spanned: &[SourceLine], source: &str) -> bool {
    let (first, last) = (&spanned[0], &spanned[spanned.len() - 1]);
    let is_long = first.language == Some(Language::Python)
        && ["\"\"\"", "'''"].iter().any(|it| string.text.starts_with(it));
    if !is_long || first.open != Open::Nothing {
        return false;
    }
    let (above, before) = source[..string.start].split_at(offset(first.text, source));
    let after = &last.text[string.end() - offset(last.text, source)..];
    ["", "r", "u"].contains(&before.trim()) && after.trim().is_empty() && !above.trim_end().ends_with('\\')
}

/// Depths count blocks and not spaces, so another width of indentation leaves them as they are.
fn mark_depths(lines: &mut [SourceLine]) {
    let (mut widths, mut goes_on) = (Vec::new(), false);
    for line in lines.iter_mut().filter(|line| line.has_code()) {
        if !std::mem::replace(&mut goes_on, line.code.ends_with('\\')) && line.open == Open::Nothing {
            let width = line.text.len() - line.text.trim_start().len();
            widths.truncate(widths.partition_point(|outer| *outer < width));
            line.depth = Some(widths.len() as u32);
            widths.push(width);
        }
    }
}

fn mark_test_modules(lines: &mut [SourceLine], source: &str) {
    let is_attribute = |line: &SourceLine| line.code.trim_start().starts_with("#[");
    let asks_for_tests = |line: &SourceLine| {
        ["#[cfg(test)]", "#[cfg(all(test,"].iter().any(|start| line.code.trim_start().starts_with(start))
    };
    let mut from = 0;
    while let Some(first) = (from..lines.len()).find(|position| asks_for_tests(&lines[*position])) {
        let opens = |line: &SourceLine| line.code.contains('{') || (line.has_code() && !is_attribute(line));
        let Some(item) = (first..lines.len()).find(|position| opens(&lines[*position])) else { return };
        from = item + 1;
        let texts: Vec<_> = lines[item].tokens().map(|token| token.text).collect();
        if texts.windows(3).any(|words| matches!(words, ["mod", _, "{"])) {
            let length = lines_of_block(lines[item].syntax, &source[offset(lines[item].code, source)..]);
            from = length.map_or(lines.len(), |length| item + length);
            lines[first..from].iter_mut().for_each(|line| line.is_in_tests = true);
        }
    }
}

/// How many lines it takes until the first brace of some code is closed.
fn lines_of_block(syntax: &Syntax, code: &str) -> Option<usize> {
    let mut open = 0;
    let closes_it = |brace: &Token| {
        open += if brace.text == "{" { 1 } else { -1 };
        open == 0
    };
    syntax.skim(code, "{}").filter(|token| token.kind == Kind::Sign).find(closes_it).map(|brace| brace.line)
}

#[cfg(test)]
mod tests {
    /// A letter for each line: `c`ode, `-` comment, `i`mport, `t`est, or a space.
    fn kinds(file: &str, source: &str) -> String {
        let letter = |line: &super::SourceLine| match line {
            _ if line.is_in_tests => 't',
            _ if line.is_import() => 'i',
            _ if line.is_comment() => '-',
            _ if line.has_code() => 'c',
            _ => ' ',
        };
        super::read(file, source).iter().map(letter).collect()
    }

    #[test]
    fn each_line_is_read_in_its_language() {
        for (file, source, expected) in [
            ("a.c", "/* a\n * b\n c */ d\n* e\n-- f", "--ccc"),
            ("a.c", "a /* b\n*/ /* c\n\n*/\n#include <d>", "c- -i"),
            ("a.c", "f(\"/*\");\ng(); /* a */", "cc"),
            ("a.py", "(a\n * b\n // c)\n# d", "ccc-"),
            ("a.py", "'''Doc\nmore'''\nq = '''\n# a\n'''\nr\"\"\"Doc\"\"\"", "--ccc-"),
            ("a.py", "f(\n'''a'''\n)\nfrom a import b\nfrom_a = 1", "cccic"),
            ("a.js", "g(`\nsrc/**/*.js`)\nh()\n/* a */", "ccc-"),
            ("a.js", "const a = require('a');\nrequire('a').b(c)\nimport('a')\nimport a from 'a'", "icci"),
            ("a.kt", "require(a > 0)\nuse { a }\nimport a.b", "cci"),
            ("a.sol", "/**\n * a\n */\nrequire(a, \"b\");", "---c"),
            ("a.c", "#if 0\na\n#ifdef B\n#endif\n#else\nc\n#endif", "-----cc"),
            ("a.go", "//go:build a\n// b\nq := `\n// c\n`", "c-ccc"),
            ("a.sh", "#!/bin/sh\ncat <<EOF\n#define A\nEOF\n# b", "cccc-"),
            ("a.go", "/*\na\n*/\n/*\nint b;\n*/\nimport \"C\"", "---ccci"),
            ("a.sql", "select a\nfrom b\n-- c", "cc-"),
            ("a.md", "# a\n* b\nimport c", "ccc"),
            ("a.rs", "use a;\n#[cfg(test)]\nmod t {\n fn f() { \"}\"; }\n}\nfn g() {}", "ittttc"),
            ("a.rs", "#[cfg(test)]\nmod t;\nfn f() {}\n#[cfg(test)]\nfn g() {\n}", "cccccc"),
        ] {
            assert_eq!(kinds(file, source), expected, "{source}");
            assert_eq!(kinds(file, &source.replace('\n', "\r\n")), expected, "{source}");
        }
    }
}
