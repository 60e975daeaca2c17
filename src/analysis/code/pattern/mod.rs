//! A record's bad and good patterns, and where they are in a file.
//!
//! A pattern is literal code, whose tokens are compared. It may have holes in ast-grep's syntax:
//! `$$$` always, and `$NAME` if the record says so, since that is a variable in a shell.

mod changes;
mod holes;
pub mod search;
mod structural;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use super::comments::Regions;
use super::tokens::{self, Token};
use crate::analysis::words;
use crate::protocol::digest::languages::Language;
use crate::protocol::digest::macros::spaced_out;
use crate::protocol::record::{Block, Key, PatternSyntax};

pub use holes::has_named_hole;

/// A file that patterns are looked for in. It is parsed once, and only if that is needed.
pub struct Haystack<'a> {
    file: &'a str,
    source: &'a str,
    /// The source without its comments, and where its strings are.
    code: OnceCell<(String, Vec<Range<usize>>)>,
}

impl<'a> Haystack<'a> {
    pub fn new(file: &'a str, source: &'a str) -> Self {
        Self { file, source, code: OnceCell::new() }
    }

    /// A text in no language, all of which counts.
    pub fn of_words(text: &'a str) -> Self {
        Self { file: "", source: text, code: OnceCell::from((text.to_owned(), Vec::new())) }
    }

    fn code(&self) -> &(String, Vec<Range<usize>>) {
        self.code.get_or_init(|| {
            let Regions { comments, strings } = Regions::of(self.file, self.source);
            (spaced_out(self.source, &comments).into_owned(), strings)
        })
    }

    /// The source with double quotes wherever single ones mean the same. Every byte keeps its place.
    fn with_one_kind_of_quote(&self) -> String {
        let mut text = self.source.to_owned();
        for inside in &self.code().1 {
            let (before, string) =
                (self.source.get(..inside.start), self.source.get(inside.start..=inside.end));
            let opens = before.is_some_and(|before| before.ends_with('\'') && !before.ends_with("''"));
            if opens && string.is_some_and(|string| string.ends_with('\'') && !string.contains('"')) {
                text.replace_range(inside.start - 1..inside.start, "\"");
                text.replace_range(inside.end..=inside.end, "\"");
            }
        }
        text
    }

    /// The text of the string that has all these bytes, if one does.
    fn string_around(&self, bytes: &Range<usize>) -> Option<&str> {
        let (code, strings) = self.code();
        let nearest = strings.partition_point(|string| string.start <= bytes.start).checked_sub(1)?;
        code.get(strings[nearest].clone()).filter(|_| bytes.end <= strings[nearest].end)
    }
}

/// Where a pattern is.
#[derive(Clone, Debug)]
pub struct Spot {
    bytes: Range<usize>,
    /// Counted from 1.
    pub lines: RangeInclusive<usize>,
}

impl Spot {
    fn of(tokens: &[Token]) -> Option<Self> {
        let (first, last) = (tokens.first()?, tokens.last()?);
        Some(Self { bytes: first.start..last.start + last.text.len(), lines: first.line..=last.line })
    }

    pub fn line(&self) -> usize {
        *self.lines.start()
    }
}

#[derive(Clone, Copy)]
pub struct CodePattern<'a> {
    pub text: &'a str,
    pub has_holes: bool,
}

impl<'a> CodePattern<'a> {
    pub fn new(text: &'a str, syntax: Option<PatternSyntax>) -> Self {
        let has_holes = match syntax {
            Some(PatternSyntax::AstGrep) => holes::has_ellipsis(text) || has_named_hole(text),
            Some(_) => false,
            None => holes::has_ellipsis(text),
        };
        Self { text, has_holes }
    }

    /// Its longest token that is no hole. Every match has it.
    pub fn cue(&self) -> Option<&'a str> {
        let literal = if self.has_holes {
            holes::literal_tokens(self.text)
        } else {
            tokens::lex(self.text).iter().map(|token| token.text).collect()
        };
        literal.into_iter().max_by_key(|text| text.len())
    }

    /// Whether it is valid code in a language, holes apart.
    pub fn parses_in(&self, language: Language) -> bool {
        structural::compile(self.text, language).is_some()
    }

    /// Why it can match in none of these languages, if it has holes. `None` stands for those that we
    /// do not parse.
    pub fn fault(&self, languages: &BTreeSet<Option<Language>>) -> Option<String> {
        let text = self.text;
        let parsed: Vec<_> = languages.iter().flatten().copied().collect();
        if !self.has_holes {
            None
        } else if self.cue().is_none() {
            Some(format!("the pattern `{text}` has only holes, so it would match everything"))
        } else if !holes::is_balanced(text) {
            Some(format!("the pattern `{text}` cannot be parsed: its brackets do not close"))
        } else if languages.contains(&None) || parsed.iter().any(|language| self.parses_in(*language)) {
            None
        } else {
            let names: BTreeSet<_> = parsed.iter().map(|language| language.name()).collect();
            Some(format!("the pattern `{text}` cannot be parsed as {}", Vec::from_iter(names).join(" or ")))
        }
    }

    fn find(&self, haystack: &Haystack, parentheses: Parentheses) -> Vec<Spot> {
        if !self.cue().is_some_and(|cue| cue == "\"" || haystack.source.contains(cue)) {
            return Vec::new();
        }
        let language = Language::of(haystack.file).filter(|_| self.has_holes);
        let spellings = if self.has_holes { holes::spellings(self.text) } else { Vec::new() };
        let by_tokens = || self.find_by_tokens(&spellings, haystack, parentheses);
        language
            .and_then(|language| structural::find(&spellings, language, haystack, by_tokens))
            .unwrap_or_else(by_tokens)
    }

    fn find_by_tokens(
        &self,
        spellings: &[String],
        haystack: &Haystack,
        parentheses: Parentheses,
    ) -> Vec<Spot> {
        let mut code = tokens::lex(&haystack.code().0);
        let found = if self.has_holes {
            let mut found: Vec<_> =
                spellings.iter().flat_map(|spelling| holes::find(&code, spelling)).collect();
            found.sort_by_key(|range| range.start);
            found.dedup_by_key(|range| range.start);
            found
        } else if parentheses == Parentheses::Ignored {
            code.retain(|token| !matches!(token.text, "(" | ")"));
            tokens::find_loosely(&code, &self.text.replace(['(', ')'], " "))
        } else {
            tokens::find_loosely(&code, self.text)
        };
        let spots = found.into_iter().filter_map(|range| Spot::of(&code[range]));
        let has_strings = |spot: &Spot| {
            tokens::has_strings_of(self.text, haystack.file, &haystack.code().0[spot.bytes.clone()])
        };
        spots.filter(|spot| has_strings(spot) && !self.is_only_mentioned(spot, haystack)).collect()
    }

    /// Code in a string does not run, and a sentence only talks of things. But what is no code, such
    /// as a flag, an address or some SQL, has no other place than a string.
    fn is_only_mentioned(&self, spot: &Spot, haystack: &Haystack) -> bool {
        let Some(string) = haystack.string_around(&spot.bytes) else { return false };
        let strings_may_run = Language::of(haystack.file).is_none_or(|language| language == Language::Shell);
        let beside_it = string.replacen(&haystack.code().0[spot.bytes.clone()], "_", 1);
        let is_sql = beside_it.split(' ').any(|word| ["FROM", "WHERE", "SET", "INTO"].contains(&word));
        (self.looks_like_code() && !strings_may_run) || (words::is_sentence(&beside_it) && !is_sql)
    }

    fn looks_like_code(&self) -> bool {
        let is_flag_or_path = self.text.starts_with('-') || self.text.contains("://");
        let is_one_name = !self.text.contains([' ', '/']) && self.text.contains(['.', ':', '_']);
        let is_import = self.text.starts_with("import ") || self.text.contains(" import ");
        !is_flag_or_path && (self.text.contains(['(', '=', '[', '{', '<']) || is_one_name || is_import)
    }
}

/// Formatters wrap long lines in parentheses, which must not make a good pattern disappear.
#[derive(Clone, Copy, PartialEq)]
enum Parentheses {
    Compared,
    Ignored,
}

/// The two patterns of a record.
#[derive(Clone, Copy)]
pub struct PatternPair<'a> {
    pub bad: Option<CodePattern<'a>>,
    pub good: Option<CodePattern<'a>>,
}

impl<'a> PatternPair<'a> {
    pub fn of(block: &'a Block) -> Self {
        let syntax = block.get(Key::Syntax).and_then(PatternSyntax::named);
        let pattern = |key| block.get(key).map(|text| CodePattern::new(text, syntax));
        Self { bad: pattern(Key::Dont), good: pattern(Key::Do) }
    }

    pub fn both(&self) -> impl Iterator<Item = CodePattern<'a>> + use<'a> {
        self.bad.into_iter().chain(self.good)
    }

    /// Each place where the bad pattern is, unless it is part of the good one there.
    pub fn bad_in(&self, haystack: &Haystack) -> Vec<Spot> {
        let mut found = self.bad.map(|bad| bad.find(haystack, Parentheses::Compared)).unwrap_or_default();
        if let Some(good) = self.good.filter(|_| !found.is_empty()) {
            let fixes = good.find(haystack, Parentheses::Compared);
            found.retain(|bad| {
                let nearest = fixes.partition_point(|fix| fix.bytes.start <= bad.bytes.start).checked_sub(1);
                nearest.is_none_or(|n| fixes[n].bytes.end < bad.bytes.end)
            });
        }
        found
    }

    pub fn good_in(&self, haystack: &Haystack) -> Vec<Spot> {
        self.good.map(|good| good.find(haystack, Parentheses::Ignored)).unwrap_or_default()
    }
}

#[cfg(all(test, feature = "grammars"))]
mod tests {
    use super::*;

    fn lines(pattern: &str, syntax: Option<PatternSyntax>, file: &str, code: &str) -> Vec<usize> {
        let pair = PatternPair { bad: Some(CodePattern::new(pattern, syntax)), good: None };
        pair.bad_in(&Haystack::new(file, code)).iter().map(Spot::line).collect()
    }

    #[test]
    fn holes_match_by_structure_in_every_language() {
        for (file, pattern, code) in [
            ("a.py", "run($$$, shell=True)", "run(x)\nrun(f(a, b),\n  c, shell=True)"),
            ("a.c", "strcpy($A, $A)", "void f() { strcpy(a, b);\nint n = g(strcpy(a, a)); }"),
            ("a.cpp", "delete $P", "void f() { // delete p\ndelete items[0]; }"),
            ("A.cs", "$T.Result", "class A { void F() { var s = \"t.Result\";\nvar r = Get().Result; } }"),
            ("a.go", "defer $F.Close()", "package a\nfunc f() { defer r.Body.Close() }"),
            ("a.go", "fmt.Println($A)", "package a\nfunc f() { fmt.Println(a + 1) }"),
            ("A.java", "$A == \"\"", "class A { boolean f() {\nreturn name() == \"\"; } }"),
            ("a.ts", "$E.innerHTML = $V", "e.innerText = v\nthis.box.innerHTML = `${v}`"),
            ("a.php", "eval($_GET[$K])", "<?php eval($safe['a']);\neval($_GET['a']);"),
            ("a.rb", "send($$$)", "# send(x)\nsend(params[:a], 1)"),
            ("a.rs", "$L.lock().unwrap()", "fn f() { a.lock();\nself.b.lock().unwrap().push(1); }"),
            (
                "a.rs",
                "$X.unwrap()",
                "fn f() { say!(\"x.unwrap()\"); a.unwrap_or(b);\nsay!(\"{}\", a.unwrap()); }",
            ),
            ("a.rs", "dbg!($X)", "fn f() {\ndbg!(a); }"),
            ("a.c", "strcpy($A, $B)", "int strcpy(char *a, char *b);\n#define COPY(a) strcpy(a, b)\n"),
            ("a.sh", "rm -rf $DIR", "rm -r a\nrm -rf \"$b/\""),
            (
                "a.kt",
                "exec($$$, shell = true)",
                "exec(a) // exec(a, shell = true)\nexec(f(a, b), shell = true)",
            ),
            ("a.zig", "copy($A, $A)", "copy(a, b)\ncopy(a.x, a.x)"),
        ] {
            assert_eq!(lines(pattern, Some(PatternSyntax::AstGrep), file, code), [2], "{pattern} in {file}");
        }
    }

    #[test]
    fn an_ellipsis_may_be_empty_and_quotes_make_no_difference() {
        for file in ["a.py", "a.kt"] {
            let calls = "run(a, shell=True)\nrun(shell=True)\nrun(a, shell=True, b=1)\nrun(shell=True, b=1)\nrun(a, shell=False)";
            for pattern in ["run($$$, shell=True, $$$)", "run($$$, shell=True)"] {
                assert_eq!(lines(pattern, None, file, calls), [1, 2, 3, 4], "{pattern} in {file}");
            }
            for pattern in ["new('md5', $$$)", "new(\"md5\", $$$)"] {
                assert_eq!(
                    lines(pattern, None, file, "new('md5')\nnew(\"md5\", a)\nnew('sha')"),
                    [1, 2],
                    "{pattern} in {file}"
                );
            }
        }
    }

    #[test]
    fn a_string_matches_only_the_same_string() {
        for (file, pattern, code) in [
            ("a.py", "split(\" \")", "a.split(';'); a.split(''); a.split('  ')\na.split(' ')"),
            ("a.kt", "join($$$, \";\")", "join(a, \" \")\njoin(a, \";\")"),
            ("a.js", "replace(' ', '')", "a.replace('', ' ')\na.replace(\" \", \"\")"),
            ("a.c", "open(\"/tmp/", "open(\"/var/a\");\nopen(\"/tmp/a\");"),
        ] {
            assert_eq!(lines(pattern, None, file, code), [2], "{pattern} in {file}");
        }
    }

    #[test]
    fn a_line_of_code_is_no_comment_for_its_first_sign() {
        assert_eq!(lines("count", None, "a.kt", "/*\n * count */ (a\n * count)"), [3]);
    }

    #[test]
    fn a_name_is_a_hole_only_if_the_record_says_so() {
        assert_eq!(lines("rm -rf $HOME", None, "a.sh", "rm -rf build\nrm -rf $HOME"), [2]);
        assert_eq!(lines("$BOX.html(", None, "a.js", "box.html(a)\n$BOX.html(a)"), [2]);
        assert_eq!(lines("f($$$)", None, "a.py", "f\nf(1, 2)"), [2]);
        assert_eq!(lines("f($$$)", Some(PatternSyntax::Literal), "a.txt", "f(1)\nf($$$)"), [2]);
    }

    #[test]
    fn a_string_or_a_comment_only_mentions_code() {
        for (file, pattern, code) in [
            ("a.py", "shell=True", "hint = 'shell=True'  # shell=True\nrun(a, shell=True)"),
            ("a.py", "import pickle", "hint = 'do not import pickle'\nimport pickle"),
            ("a.js", "eval(s)", "a = /eval(s)/\neval(s)"),
            ("a.js", "eval(", "log(`eval(x)`)\nlog(`${eval(x)}`)"),
            ("a.c", "gets(", "/* a\ngets(b) */ int a = gets(b); char *s = \"x\";\nchar *t = \"gets(b)\";"),
            ("a.py", "--force", "print('do not pass --force to it')\nrun(['git', '--force'])"),
            ("a.py", "md5(\"a\")", "x = 1\nmd5('a')"),
            ("a.go", "SELECT *", "package a // SELECT *\nvar q = \"SELECT * FROM a WHERE b in c\""),
            ("a.sh", "rm -rf $HOME", "echo \"never run rm -rf $HOME in here\"\nsh -c \"rm -rf $HOME\""),
        ] {
            assert_eq!(lines(pattern, None, file, code), [2], "{pattern} in {file}");
        }
    }
}
