//! The languages that are parsed: their files, their grammars and their declarations.

use tree_sitter::{Parser, Tree};

use super::forms::{self, Form};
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

/// Each language, the name that users call it by, and the extensions of its files. A header may be
/// C or C++, and the grammar of C++ reads both.
const LANGUAGES: [(Language, &str, &[&str]); 13] = [
    (Language::C, "c", &["c"]),
    (Language::Cpp, "cpp", &["h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "ipp", "inl", "cu", "cuh"]),
    (Language::CSharp, "csharp", &["cs"]),
    (Language::Go, "go", &["go"]),
    (Language::Java, "java", &["java"]),
    (Language::JavaScript, "javascript", &["js", "jsx", "mjs", "cjs"]),
    (Language::Php, "php", &["php"]),
    (Language::Python, "python", &["py", "pyi"]),
    (Language::Ruby, "ruby", &["rb", "rake", "gemspec"]),
    (Language::Rust, "rust", &["rs"]),
    (Language::Shell, "shell", &["sh", "bash"]),
    (Language::Tsx, "typescript", &["tsx"]),
    (Language::TypeScript, "typescript", &["ts", "mts", "cts"]),
];

impl Language {
    pub fn of(file: &str) -> Option<Self> {
        let extension = path::extension(file);
        let row = LANGUAGES.iter().find(|(_, _, extensions)| extensions.contains(&extension.as_str()));
        row.map(|(language, ..)| *language)
    }

    /// The language of a file, if this build has its grammar.
    pub fn parsed(file: &str) -> Option<Self> {
        Self::of(file).filter(|language| language.grammar().is_some())
    }

    pub fn name(self) -> &'static str {
        LANGUAGES.iter().find(|(language, ..)| *language == self).map_or("", |(_, name, _)| name)
    }

    /// Every name, once.
    pub fn names() -> Vec<&'static str> {
        let mut names: Vec<_> = LANGUAGES.iter().map(|(_, name, _)| *name).collect();
        names.dedup();
        names
    }

    /// The extensions of the files in the language with this name. An unknown name has none.
    pub fn extensions_of(name: &str) -> Vec<&'static str> {
        let rows = LANGUAGES.iter().filter(|(_, own, _)| own.eq_ignore_ascii_case(name));
        let mut extensions: Vec<_> = rows.flat_map(|(_, _, extensions)| extensions.iter().copied()).collect();
        if name.eq_ignore_ascii_case("c") {
            extensions.push("h");
        }
        extensions
    }

    pub fn forms(self) -> &'static [Form] {
        match self {
            Self::C | Self::Cpp => forms::C_AND_CPP,
            Self::CSharp => forms::CSHARP,
            Self::Go => forms::GO,
            Self::Java => forms::JAVA,
            Self::JavaScript | Self::TypeScript | Self::Tsx => forms::JAVASCRIPT_AND_TYPESCRIPT,
            Self::Php => forms::PHP,
            Self::Python => forms::PYTHON,
            Self::Ruby => forms::RUBY,
            Self::Rust => forms::RUST,
            Self::Shell => forms::SHELL,
        }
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
            #[cfg(feature = "shell")]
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

    /// `None` for a text past the limit, or without the grammar. A text with syntax errors still
    /// gives a tree.
    pub fn parse(self, text: &str) -> Option<Tree> {
        self.parse_within(text, &[])
    }

    /// Like [`Self::parse`], of these parts of the text alone. No part stands for all of it.
    pub fn parse_within(self, text: &str, parts: &[tree_sitter::Range]) -> Option<Tree> {
        let grammar = self.grammar()?;
        let mut parser = Parser::new();
        parser.set_language(&grammar).ok().filter(|()| text.len() <= limits::SOURCE.bytes)?;
        parser.set_included_ranges(parts).ok()?;
        parser.parse(text, None)
    }
}
