//! Matching a pattern with holes against a syntax tree, by way of ast-grep.

use std::borrow::Cow;
use std::collections::BTreeSet;

use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{AstGrep, Pattern, PatternError};

use super::{Haystack, Spot, holes};
use crate::protocol::digest::languages::Language;

/// Few grammars allow `$` in a name, and all of ours allow this letter.
const HOLE_SIGN: char = 'µ';

/// One of our grammars, as ast-grep takes it.
#[derive(Clone)]
struct Grammar(tree_sitter::Language);

impl ast_grep_core::Language for Grammar {
    fn pre_process_pattern<'q>(&self, pattern: &'q str) -> Cow<'q, str> {
        holes::with_sign(pattern, HOLE_SIGN).into()
    }

    fn expando_char(&self) -> char {
        HOLE_SIGN
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.0.id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.0.field_id_for_name(field).map(u16::from)
    }

    fn build_pattern(&self, builder: &PatternBuilder) -> Result<Pattern, PatternError> {
        builder.build(|source| StrDoc::try_new(source, self.clone()))
    }
}

impl LanguageExt for Grammar {
    fn get_ts_language(&self) -> tree_sitter::Language {
        self.0.clone()
    }
}

/// What a pattern has to stand between to be a whole file, the likeliest first. A call at the top of
/// a C file would be read as a declaration.
fn contexts(language: Language) -> &'static [(&'static str, &'static str)] {
    match language {
        Language::C | Language::Cpp => &[("void f() { g((", ")); }"), ("void f() { ", "; }"), ("", "\n")],
        Language::CSharp | Language::Java => &[
            ("class A { void f() { g(", "); } }"),
            ("class A { void f() { ", "; } }"),
            ("class A { ", " }"),
            ("", ""),
            ("class A { void f() { try {} ", " } }"),
        ],
        Language::Go => &[("package p\nfunc f() {\n", "\n}\n"), ("package p\n", "\n")],
        Language::Php => &[("<?php ", ";"), ("<?php class A { ", " }")],
        Language::Python => &[("", "\n"), ("f(", ")\n")],
        Language::Rust => &[("fn f() { ", " }"), ("fn f() { ", "; }")],
        Language::JavaScript | Language::TypeScript | Language::Tsx => {
            &[("", ""), ("class A { ", " }"), ("({ ", " })"), ("try {} ", "")]
        }
        Language::Ruby | Language::Shell => &[("", "\n")],
    }
}

/// `None` if the pattern is not one valid piece of code in the language.
pub fn compile(pattern: &str, language: Language) -> Option<Pattern> {
    let grammar = Grammar(language.grammar()?);
    let text = holes::with_sign(pattern.trim().trim_end_matches(';'), HOLE_SIGN);
    let between = |(before, after): &(&str, &str)| {
        let file = AstGrep::try_new(&format!("{before}{text}{after}"), grammar.clone()).ok()?;
        // A grammar cannot know that a hole may stand for statements, parameters or members.
        let is_fault = |node: &ast_grep_core::Node<_>| match node {
            _ if node.is_missing() => node.kind() != ";",
            _ => node.is_error() && (!node.text().starts_with(HOLE_SIGN) || node.text().contains(' ')),
        };
        if file.root().dfs().any(|node| is_fault(&node)) {
            return None;
        }
        let is_the_pattern = |node: &ast_grep_core::Node<_>| {
            let is_whole_file = node.parent().is_none();
            !is_whole_file
                && node.range().start == before.len()
                && node.text().trim_end_matches([';', '\n']) == text
        };
        file.root().dfs().filter(is_the_pattern).last().map(Pattern::from)
    };
    contexts(language).iter().find_map(between)
}

/// The places of any of a pattern's [spellings](holes::spellings), in order. `None` if the first of them, or
/// the source, cannot be parsed. `by_tokens` gives the places that a search without a grammar finds.
pub fn find(
    spellings: &[String],
    language: Language,
    haystack: &Haystack,
    by_tokens: impl FnOnce() -> Vec<Spot>,
) -> Option<Vec<Spot>> {
    let compiled = |spelling: &String| {
        let code = holes::with_sign(spelling, HOLE_SIGN);
        compile(&Haystack::new(haystack.file, &code).with_one_kind_of_quote(), language)
    };
    let (first, src) = (compiled(spellings.first()?)?, haystack.with_one_kind_of_quote());
    let file = AstGrep::doc(StrDoc { tree: language.parse(&src)?, lang: Grammar(language.grammar()?), src });
    let (root, mut spots) = (file.root(), Vec::new());
    for pattern in [first].into_iter().chain(spellings[1..].iter().filter_map(compiled)) {
        spots.extend(root.find_all(&pattern).map(|found| Spot {
            bytes: found.range(),
            lines: found.start_pos().line() + 1..=found.end_pos().line() + 1,
        }));
    }
    // A grammar leaves the inside of a macro as mere tokens.
    let is_macro = |node: &ast_grep_core::Node<_>| {
        ["macro_invocation", "macro_rule", "preproc_arg"].contains(&&*node.kind())
    };
    let mut macros: Vec<_> = root.dfs().filter(is_macro).map(|node| node.range()).collect();
    macros.dedup_by(|inner, outer| inner.end <= outer.end);
    if !macros.is_empty() {
        let in_macro = |spot: &Spot| {
            let nearest = macros.partition_point(|it| it.end < spot.bytes.end);
            macros.get(nearest).is_some_and(|it| it.start < spot.bytes.end)
                && haystack.string_around(&(spot.bytes.end - 1..spot.bytes.end)).is_none()
        };
        let ends: BTreeSet<_> = spots.iter().map(|spot| spot.bytes.end).collect();
        spots
            .extend(by_tokens().into_iter().filter(|spot| in_macro(spot) && !ends.contains(&spot.bytes.end)));
    }
    spots.sort_by_key(|spot| (spot.bytes.start, spot.bytes.end));
    spots.dedup_by_key(|spot| spot.bytes.clone());
    Some(spots)
}
