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

    /// `None` for a text past the limit.
    pub fn parse(self, text: &str) -> Option<Tree> {
        let grammar = match self {
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Rust => tree_sitter_rust::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).ok().filter(|()| text.len() <= limits::SOURCE.bytes)?;
        parser.parse(text, None)
    }
}

pub enum Step<'t, 'p> {
    /// A node, and the nodes above it. The visitor answers whether to go into it.
    Enter(Node<'t>, &'p [Node<'t>]),
    /// A node that was gone into is finished.
    Leave(Node<'t>, &'p [Node<'t>]),
}

/// Visits a node and those below it in source order. It does not recurse, as code can nest deeply.
pub fn walk<'t>(root: Node<'t>, mut visit: impl FnMut(Step<'t, '_>) -> bool) {
    let (mut cursor, mut above) = (root.walk(), Vec::new());
    loop {
        let node = cursor.node();
        if visit(Step::Enter(node, &above)) {
            if cursor.goto_first_child() {
                above.push(node);
                continue;
            }
            visit(Step::Leave(node, &above));
        }
        while above.is_empty() || !cursor.goto_next_sibling() {
            let Some(parent) = above.pop() else { return };
            cursor.goto_parent();
            visit(Step::Leave(parent, &above));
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
