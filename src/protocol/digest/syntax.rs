//! Parsing source files with tree-sitter. A file with syntax errors still gives a tree.

use tree_sitter::{Node, Parser, Tree};

use crate::protocol::{limits, path};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Go,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Rust,
}

impl Language {
    pub fn of(file: &str) -> Option<Self> {
        Some(match path::extension(file).as_str() {
            "go" => Self::Go,
            "py" | "pyi" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "rs" => Self::Rust,
            _ => return None,
        })
    }

    /// `None` if this build was made without it.
    fn grammar(self) -> Option<tree_sitter::Language> {
        match self {
            #[cfg(feature = "go")]
            Self::Go => Some(tree_sitter_go::LANGUAGE.into()),
            #[cfg(feature = "python")]
            Self::Python => Some(tree_sitter_python::LANGUAGE.into()),
            #[cfg(feature = "javascript")]
            Self::JavaScript => Some(tree_sitter_javascript::LANGUAGE.into()),
            #[cfg(feature = "typescript")]
            Self::TypeScript => Some(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
            #[cfg(feature = "typescript")]
            Self::Tsx => Some(tree_sitter_typescript::LANGUAGE_TSX.into()),
            #[cfg(feature = "rust")]
            Self::Rust => Some(tree_sitter_rust::LANGUAGE.into()),
            #[allow(unreachable_patterns, reason = "each grammar is a feature")]
            _ => None,
        }
    }

    /// Whether a file is in a language whose symbols another build could read, and this one cannot.
    pub fn is_left_out(file: &str) -> bool {
        Self::of(file).is_some_and(|language| language.grammar().is_none())
    }

    /// `None` for a text past the limit, or without the grammar.
    pub fn parse(self, text: &str) -> Option<Tree> {
        let grammar = self.grammar()?;
        let mut parser = Parser::new();
        parser.set_language(&grammar).ok().filter(|()| text.len() <= limits::SOURCE.bytes)?;
        parser.parse(text, None)
    }
}

pub enum Visit<'t, 'p> {
    /// A node, and the nodes above it. The visitor answers whether to go into it.
    Enter(Node<'t>, &'p [Node<'t>]),
    /// A node that was gone into is finished.
    Leave(Node<'t>, &'p [Node<'t>]),
}

/// Visits a node and those below it in source order. It does not recurse, as code can nest deeply.
pub fn walk<'t>(root: Node<'t>, mut visit: impl FnMut(Visit<'t, '_>) -> bool) {
    let (mut cursor, mut above) = (root.walk(), Vec::new());
    loop {
        let node = cursor.node();
        if visit(Visit::Enter(node, &above)) {
            if cursor.goto_first_child() {
                above.push(node);
                continue;
            }
            visit(Visit::Leave(node, &above));
        }
        while above.is_empty() || !cursor.goto_next_sibling() {
            let Some(parent) = above.pop() else { return };
            cursor.goto_parent();
            visit(Visit::Leave(parent, &above));
        }
    }
}

/// Whether a node is a comment, or a Python string that stands alone and so documents something.
pub fn is_remark(node: Node) -> bool {
    let lone_string = || {
        node.child_count() == 1
            && node.child(0).and_then(|child| child.child(0)).is_some_and(|n| n.kind() == "string_start")
    };
    node.kind().ends_with("comment") || (node.kind() == "expression_statement" && lone_string())
}

pub fn is_string(node: Node) -> bool {
    node.is_named()
        && (node.kind().ends_with("string_literal")
            || ["string", "template_string", "regex"].contains(&node.kind()))
}

pub fn text<'s>(node: Node, source: &'s str) -> &'s str {
    source.get(node.byte_range()).unwrap_or_default()
}
