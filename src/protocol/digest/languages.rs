//! All that is known of each type of file: how it is lexed and, for a language that is parsed, its
//! grammar and its declarations.

use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use self::Gist::{Lexed, LexedAs, Parsed};
use super::forms::{self, Form};
use super::strings::StringForm::{self, Heredoc, RawCpp, RawRust, Regex, Spanning, Triple, Verbatim};
use crate::protocol::{limits, path};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    C,
    Cpp,
    CSharp,
    Go,
    Java,
    JavaScript,
    Php,
    Python,
    Ruby,
    Rust,
    Shell,
    Tsx,
    TypeScript,
}

/// How a type of file writes its comments and strings.
#[derive(Clone, Copy)]
pub struct Syntax {
    /// What starts a comment that ends with its line.
    pub line_comments: &'static [&'static str],
    /// What starts a longer one, and what ends it.
    pub block_comments: &'static [(&'static str, &'static str)],
    /// What starts and ends a string within a line.
    pub quotes: &'static [u8],
    /// Its other strings, in the order in which they are tried.
    pub string_forms: &'static [StringForm],
    /// Whether `src/*` and `\//` are taken for a glob and a regular expression, and start no comment.
    pub knows_globs: bool,
    /// Whether a comment may follow code without a space, whatever that code is.
    pub has_tight_comments: bool,
    /// Whether `'a` is a name, and starts no string.
    pub has_lifetimes: bool,
    /// Whether its indentation has a meaning.
    pub is_indented: bool,
}

impl Syntax {
    /// Only words and signs.
    pub const NONE: Self = Self {
        line_comments: &[],
        block_comments: &[],
        quotes: &[],
        string_forms: &[],
        knows_globs: true,
        has_tight_comments: false,
        has_lifetimes: false,
        is_indented: false,
    };
    pub const PROSE: Self = Self { quotes: b"\"'", ..Self::NONE };
    /// In a type that we do not know, `#include` or `#id` may be code.
    const UNKNOWN: Self = Self { line_comments: &["// ", "# ", "##", "#!"], ..Self::PROSE };
    const HASH: Self = Self { line_comments: &["#"], ..Self::PROSE };
    const DASHES: Self = Self { line_comments: &["--"], ..Self::PROSE };
    const C: Self = Self { line_comments: &["//"], block_comments: &[("/*", "*/")], ..Self::PROSE };
    const BACKTICKS: Self = Self { quotes: b"\"'`", ..Self::C };
    const JAVASCRIPT: Self = Self::BACKTICKS.with(&[Spanning(b'`'), Regex]);
    const MARKUP: Self = Self { block_comments: &[("<!--", "-->")], ..Self::UNKNOWN };

    const fn with(self, string_forms: &'static [StringForm]) -> Self {
        Self { string_forms, ..self }
    }

    const fn indented(self) -> Self {
        Self { is_indented: true, ..self }
    }

    pub fn of(file: &str) -> &'static Self {
        const OTHER: Syntax = Syntax { block_comments: Syntax::C.block_comments, ..Syntax::UNKNOWN };
        file_type(file).map_or(&OTHER, |(_, syntax, _)| syntax)
    }

    /// How a file that is not parsed is lexed for its gist. Gists are stored, so this never changes.
    pub fn of_gist(file: &str) -> Self {
        let syntax = match file_type(file) {
            Some((_, _, LexedAs(syntax)) | (_, syntax, _)) => *syntax,
            None => Self::UNKNOWN,
        };
        Self { knows_globs: false, string_forms: &[], ..syntax }
    }
}

/// How the gist of a type of file is made.
enum Gist {
    Parsed(Language),
    /// By its syntax.
    Lexed,
    /// By another syntax: the one that it had before, or one in which a comment may be a heading.
    LexedAs(Syntax),
}

impl Gist {
    fn language(&self) -> Option<Language> {
        if let Parsed(language) = self { Some(*language) } else { None }
    }
}

/// The extensions of each type of file, its syntax, and how its gist is made. A header may be C or
/// C++, and the grammar of C++ reads both. Makefiles are among the files without an extension.
const FILE_TYPES: &[FileType] = &[
    (&["c"], Syntax::C, Parsed(Language::C)),
    (
        &["h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "ipp", "inl", "cu", "cuh"],
        Syntax::C.with(&[RawCpp]),
        Parsed(Language::Cpp),
    ),
    (&["cs"], Syntax::C.with(&[Triple]), Parsed(Language::CSharp)),
    (&["go"], Syntax::BACKTICKS.with(&[Verbatim(b'`')]), Parsed(Language::Go)),
    (&["java"], Syntax::C.with(&[Triple]), Parsed(Language::Java)),
    (&["js", "jsx", "mjs", "cjs"], Syntax::JAVASCRIPT, Parsed(Language::JavaScript)),
    (&["php"], Syntax { line_comments: &["//", "# "], ..Syntax::C.with(&[Heredoc]) }, Parsed(Language::Php)),
    (
        &["py", "pyi"],
        Syntax { has_tight_comments: true, ..Syntax::HASH.indented().with(&[Triple]) },
        Parsed(Language::Python),
    ),
    (&["rb", "rake", "gemspec"], Syntax::HASH.with(&[Heredoc, Regex]), Parsed(Language::Ruby)),
    (
        &["rs"],
        Syntax { has_lifetimes: true, ..Syntax::C.with(&[RawRust, Spanning(b'"')]) },
        Parsed(Language::Rust),
    ),
    (&["sh", "bash"], Syntax::HASH.with(&[Heredoc]), Parsed(Language::Shell)),
    (&["tsx"], Syntax::JAVASCRIPT, Parsed(Language::Tsx)),
    (&["ts", "mts", "cts"], Syntax::JAVASCRIPT, Parsed(Language::TypeScript)),
    (&["m", "mm", "kt", "kts", "swift", "scala", "dart", "scss"], Syntax::C.with(&[Triple]), Lexed),
    (&["css"], Syntax { line_comments: &[], ..Syntax::C }, Lexed),
    (&["sql"], Syntax { line_comments: &["--"], ..Syntax::C }, Lexed),
    (&["lua"], Syntax { block_comments: &[("--[[", "]]")], ..Syntax::DASHES }, LexedAs(Syntax::DASHES)),
    (&["hs", "elm"], Syntax::DASHES.indented(), Lexed),
    (&["toml", "pl", "pm", "perl", "r", "ex", "exs", "zsh"], Syntax::HASH.with(&[Triple, Heredoc]), Lexed),
    (&["yml", "yaml", "mk"], Syntax::HASH.indented(), Lexed),
    (&["", "nim", "fs", "pyx", "bzl", "coffee"], Syntax::UNKNOWN.indented(), Lexed),
    (&["html", "xml", "svg"], Syntax::MARKUP, Lexed),
    (
        &["vue", "svelte"],
        Syntax { block_comments: &[("<!--", "-->"), ("/*", "*/")], ..Syntax::BACKTICKS },
        LexedAs(Syntax::MARKUP),
    ),
    (&["md", "txt", "rst", "adoc"], Syntax::UNKNOWN, LexedAs(Syntax::PROSE)),
    (
        &["sol", "groovy", "gradle", "zig", "proto", "less", "d", "glsl", "vala"],
        Syntax::C,
        LexedAs(Syntax::UNKNOWN),
    ),
    (&["cmake", "jl", "ps1", "tcl", "awk", "cr", "fish"], Syntax::HASH, LexedAs(Syntax::UNKNOWN)),
    (&["adb", "ads", "vhd", "vhdl"], Syntax::DASHES, LexedAs(Syntax::UNKNOWN)),
    (
        &["clj", "cljs", "el", "lisp", "scm", "rkt"],
        Syntax { line_comments: &[";"], quotes: b"\"", ..Syntax::NONE },
        LexedAs(Syntax::UNKNOWN),
    ),
];

type FileType = (&'static [&'static str], Syntax, Gist);

fn file_type(file: &str) -> Option<&'static FileType> {
    let extension = path::extension(file);
    FILE_TYPES.iter().find(|(extensions, ..)| extensions.contains(&extension.as_str()))
}

impl Language {
    pub fn of(file: &str) -> Option<Self> {
        file_type(file)?.2.language()
    }

    /// The language of a file, if this build has its grammar.
    pub fn parsed(file: &str) -> Option<Self> {
        Self::of(file).filter(|language| language.grammar().is_some())
    }

    /// What users call it.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// The same for languages between which code can be copied, such as C and C++.
    pub fn family(self) -> &'static str {
        self.facts().1
    }

    pub fn forms(self) -> &'static [Form] {
        self.facts().2
    }

    /// Its name, its family, and the forms of its declarations.
    fn facts(self) -> (&'static str, &'static str, &'static [Form]) {
        match self {
            Self::C => ("c", "c", forms::C_AND_CPP),
            Self::Cpp => ("cpp", "c", forms::C_AND_CPP),
            Self::CSharp => ("csharp", "csharp", forms::CSHARP),
            Self::Go => ("go", "go", forms::GO),
            Self::Java => ("java", "java", forms::JAVA),
            Self::JavaScript => ("javascript", "js", forms::JAVASCRIPT_AND_TYPESCRIPT),
            Self::Php => ("php", "php", forms::PHP),
            Self::Python => ("python", "python", forms::PYTHON),
            Self::Ruby => ("ruby", "ruby", forms::RUBY),
            Self::Rust => ("rust", "rust", forms::RUST),
            Self::Shell => ("shell", "shell", forms::SHELL),
            Self::Tsx | Self::TypeScript => ("typescript", "js", forms::JAVASCRIPT_AND_TYPESCRIPT),
        }
    }

    /// Every name, once.
    pub fn names() -> Vec<&'static str> {
        let mut names: Vec<_> =
            FILE_TYPES.iter().filter_map(|(_, _, gist)| gist.language().map(Self::name)).collect();
        names.dedup();
        names
    }

    /// The extensions of the files in the language with this name. An unknown name has none.
    pub fn extensions_of(name: &str) -> Vec<&'static str> {
        let rows = FILE_TYPES
            .iter()
            .filter(|(.., gist)| gist.language().is_some_and(|it| it.name().eq_ignore_ascii_case(name)));
        let mut extensions: Vec<_> = rows.flat_map(|(extensions, ..)| extensions.iter().copied()).collect();
        if name.eq_ignore_ascii_case("c") {
            extensions.push("h");
        }
        extensions
    }

    /// `None` if this build was made without it.
    pub fn grammar(self) -> Option<tree_sitter::Language> {
        match self {
            #[cfg(feature = "c")]
            Self::C => Some(tree_sitter_c::LANGUAGE.into()),
            #[cfg(feature = "cpp")]
            Self::Cpp => Some(tree_sitter_cpp::LANGUAGE.into()),
            #[cfg(feature = "csharp")]
            Self::CSharp => Some(tree_sitter_c_sharp::LANGUAGE.into()),
            #[cfg(feature = "go")]
            Self::Go => Some(tree_sitter_go::LANGUAGE.into()),
            #[cfg(feature = "java")]
            Self::Java => Some(tree_sitter_java::LANGUAGE.into()),
            #[cfg(feature = "javascript")]
            Self::JavaScript => Some(tree_sitter_javascript::LANGUAGE.into()),
            #[cfg(feature = "php")]
            Self::Php => Some(tree_sitter_php::LANGUAGE_PHP.into()),
            #[cfg(feature = "python")]
            Self::Python => Some(tree_sitter_python::LANGUAGE.into()),
            #[cfg(feature = "ruby")]
            Self::Ruby => Some(tree_sitter_ruby::LANGUAGE.into()),
            #[cfg(feature = "rust")]
            Self::Rust => Some(tree_sitter_rust::LANGUAGE.into()),
            Self::Shell => Some(tree_sitter_bash::LANGUAGE.into()),
            #[cfg(feature = "typescript")]
            Self::TypeScript => Some(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
            #[cfg(feature = "typescript")]
            Self::Tsx => Some(tree_sitter_typescript::LANGUAGE_TSX.into()),
            #[allow(unreachable_patterns, reason = "each grammar is a feature")]
            _ => None,
        }
    }

    /// Whether a file is in a language whose symbols another build could read, and this one cannot.
    pub fn is_left_out(file: &str) -> bool {
        Self::of(file).is_some_and(|language| language.grammar().is_none())
    }

    /// `None` for a text past the limit of size or of time, or without the grammar. A text with syntax
    /// errors still gives a tree.
    pub fn parse(self, text: &str) -> Option<Tree> {
        self.parse_within(text, &[])
    }

    /// Like [`Self::parse`], of these parts of the text alone. No part stands for all of it.
    pub fn parse_within(self, text: &str, parts: &[tree_sitter::Range]) -> Option<Tree> {
        let grammar = self.grammar()?;
        let mut parser = Parser::new();
        parser.set_language(&grammar).ok().filter(|()| text.len() <= limits::SOURCE.bytes)?;
        parser.set_included_ranges(parts).ok()?;
        let has_time = limits::time_to_parse(text.len());
        let mut watch = |_: &ParseState| {
            if has_time() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let mut from = |offset, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut from, None, Some(ParseOptions::new().progress_callback(&mut watch)))
    }
}
