//! What is left of code without its comments, and without all that a formatter may change.
//! `spec/drift.md` defines it.
//!
//! A baseline's digest has to keep its meaning, so it cannot learn to overlook more. When it differs,
//! the gists of the two versions decide.

mod parsed;
mod plain;

use std::ops::Range;

use super::languages::Language;
use crate::protocol::text::{hash, sha256};

/// A digest of some code, and a sum to which separate edits add up.
#[derive(Clone, Debug, PartialEq)]
pub struct Gist {
    pub digest: String,
    /// Two edits in different places change it by the sum of what each does alone.
    pub tally: u64,
}

struct GistToken {
    text: String,
    /// Where it starts in the file, in bytes.
    start: usize,
    /// Formatters sort imports, so their order does not count.
    is_import: bool,
}

/// The tokens of one file.
pub struct GistTokens(Vec<GistToken>);

impl GistTokens {
    /// `None` for an empty text, which may stand for a binary file, and without the file's grammar.
    pub fn of(file: &str, source: &str) -> Option<Self> {
        let tokens = match Language::of(file) {
            _ if source.is_empty() => return None,
            Some(language) => parsed::tokens(language, source)?,
            None => plain::tokens(file, source),
        };
        Some(Self(tokens))
    }

    /// The tokens in these parts of the file, with the imports last.
    pub fn within(&self, parts: &[Range<usize>]) -> Vec<&str> {
        let inside = self.0.iter().filter(|token| parts.iter().any(|part| part.contains(&token.start)));
        let (mut imports, code): (Vec<_>, Vec<_>) = inside.partition(|token| token.is_import);
        imports.sort_by_key(|token| &token.text);
        code.into_iter().chain(imports).map(|token| token.text.as_str()).collect()
    }
}

impl Gist {
    pub fn of(tokens: &[&str]) -> Self {
        let framed: String = tokens.iter().map(|token| format!("{}:{token},", token.len())).collect();
        let pairs = tokens.windows(2).map(|pair| hash(pair.join("\0")));
        Self { digest: format!("sha256:{}", sha256(framed)), tally: pairs.fold(0, u64::wrapping_add) }
    }
}

#[cfg(all(test, feature = "grammars"))]
mod tests {
    use super::*;

    fn gist(file: &str, source: &str) -> Gist {
        Gist::of(&GistTokens::of(file, source).unwrap().within(std::slice::from_ref(&(0..source.len()))))
    }

    #[test]
    fn comments_and_formatting_do_not_count() {
        for (file, before, after) in [
            (
                "a.py",
                "for (a, b) in c:\n  d += e * f\n",
                "for a, b in c:\n    d += (\n        e\n        * f\n    )\n",
            ),
            (
                "a.py",
                "x = u'it\\'s' + '''a''' + F'{b}'; y = 0XAB + 1E5\n",
                "x = \"it's\" + \"\"\"a\"\"\" + f\"{b}\"\ny = 0xAB + 1e5\n",
            ),
            (
                "a.py",
                "class A():\n  '''Doc'''\n  def f(a): return (a)\n",
                "class A:\n    def f(\n        a,\n    ):\n        return a\n",
            ),
            (
                "a.py",
                "from a import b, c\nwith a as b, c as d: pass\n",
                "from a import (\n b,\n c,\n)\nwith (\n a as b,\n c as d,\n):\n  pass\n",
            ),
            (
                "a.js",
                "f(a => a.b && c || {'d': .50, e: new G})",
                "f((a) => (a.b && c) || { d: 0.5, e: new G() });",
            ),
            ("a.js", "x = `a ${ b+c }`\n;[d] = e", "x = `a ${b + c}`;\n[d] = e;"),
            (
                "a.ts",
                "type A = 'b' | 'c'; const f = a => a",
                "type A =\n  | \"b\"\n  | \"c\";\nconst f = (a) => a;",
            ),
            ("a.tsx", "x = <p>a b <i>c</i></p>", "x = (\n<p>\n a\n b{\" \"}\n<i>c</i>\n</p>\n);"),
            (
                "a.rs",
                "use b::{d, c};\nuse a;\nfn f() { match a { 0 => { 0 } _ => return, } }",
                "use a;\nuse b::{c, d};\nfn f() { match a { 0 => 0, _ => { return; } } }",
            ),
            ("a.rs", "fn f() { g(|a| a + 1) }", "fn f() { g(|a| { // why\n a + 1 }) }"),
            (
                "a.go",
                "package a\nimport (\"b\"; \"a\")\nfunc f() { if (x) { g(); h() } }",
                "package a\nimport (\n\"a\"\n\"b\"\n)\nfunc f() {\nif x {\ng()\nh()\n}\n}\n",
            ),
            (
                "a.c",
                "#define A(x) (x+1) // old\nchar *s = \"a b\";",
                "#define A(x) \\\n  (x + 1)\nchar* s = \"a \"\n  \"b\"; /* new */",
            ),
            ("a.kt", "fun f() { /* a\n b */ g(1) }", "fun f() {\n  g(\n    1,\n  ) // why\n}"),
            ("a.yml", "a:\n  b: 'c' # why\n", "a:\n    b: \"c\"\n"),
            ("a.css", "a{color:red}", "/* why */\na {\n  color: red;\n}"),
        ] {
            assert_eq!(gist(file, before), gist(file, after), "{before}");
        }
    }

    #[test]
    fn meaning_counts() {
        for (file, before, after) in [
            ("a.py", "x = (a + b) * c", "x = a + b * c"),
            ("a.py", "x = (1,)", "x = (1)"),
            ("a.py", "f((a, b))", "f(a, b)"),
            ("a.py", "x = t[a,]", "x = t[a]"),
            ("a.py", "x = 1", "x = 1.0"),
            ("a.py", "if a:\n  b()\n  c()", "if a:\n  b()\nc()"),
            ("a.js", "x = [a, -b]", "x = [a - b]"),
            ("a.js", "x = [a, , b]", "x = [a, b]"),
            ("a.js", "function f() { return a }", "function f() { return\n a }"),
            ("a.js", "x = 'a  b'", "x = 'a b'"),
            ("a.rs", "fn f() { a() }", "fn f() { a(); }"),
            ("a.c", "void f() { while (a) b(); }", "void f() { while (a); b(); }"),
            ("a.sh", "echo '$a'", "echo \"$a\""),
            ("a.sh", "a b", "a\nb"),
            ("a.yml", "a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"),
            ("a.kt", "f(\"a // b\")", "f(\"a // c\")"),
            ("a.md", "# One", "# Two"),
            // Gists of these were stored before the lexer knew their comments.
            ("a.sol", "f() //a", "f() //b"),
            ("a.vue", "f() /* a */", "f() /* b */"),
            ("a.unknown", "f() /* a */", "f() /* b */"),
        ] {
            assert_ne!(gist(file, before).digest, gist(file, after).digest, "{before}");
        }
    }

    #[test]
    fn separate_edits_add_up() {
        let tally =
            |first: &str, last: &str| gist("a.py", &format!("def f():\n  {first}\n  b()\n  {last}\n")).tally;
        let (base, both) = (tally("a()", "c()"), tally("a(1)\n  x = 2", "d"));
        assert_eq!(tally("a(1)\n  x = 2", "c()").wrapping_add(tally("a()", "d")), both.wrapping_add(base));
    }
}
