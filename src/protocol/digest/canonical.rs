//! The tokens that a symbol's digest is made of: its code, without what a formatter may change.
//! `spec/drift.md` defines them.

use tree_sitter::Node;

use super::languages::Language;
use super::syntax::{self, Visit, text, walk};
use crate::protocol::text::one_line;

/// Nodes whose children are statements or members.
const BODIES: [&str; 7] = [
    "block",
    "statement_block",
    "statement_list",
    "class_body",
    "interface_body",
    "object_type",
    "field_declaration_list",
];
/// Where parentheses around a whole expression only serve to wrap a line.
const LOOSE_PARENS: [&str; 8] = [
    "return_statement",
    "assignment",
    "variable_declarator",
    "keyword_argument",
    "assert_statement",
    "if_statement",
    "while_statement",
    "arrow_function",
];

const CLOSING_BRACKETS: [&str; 4] = [")", "]", "}", ">"];

pub fn tokens(root: Node, source: &str, language: Language) -> Vec<String> {
    let mut stream = TokenStream { source, language, tokens: Vec::new() };
    walk(root, |step| match step {
        Visit::Enter(node, above) => stream.enter(node, above),
        Visit::Leave(node, above) => {
            stream.leave(node, above);
            true
        }
    });
    stream.tokens
}

struct TokenStream<'a> {
    source: &'a str,
    language: Language,
    tokens: Vec<String>,
}

impl TokenStream<'_> {
    /// Returns whether to go into the node. `above` ends with its parent.
    fn enter(&mut self, node: Node, above: &[Node]) -> bool {
        if syntax::is_remark(node) || node.kind() == "line_continuation" {
            return false;
        }
        if syntax::is_string(node) {
            self.tokens.push(double_quoted(text(node, self.source)));
            return false;
        }
        if node.child_count() == 0 {
            self.leaf(node, above);
        } else if self.is_indented_block(node) {
            self.tokens.push("{".to_owned());
        }
        true
    }

    fn leave(&mut self, node: Node, above: &[Node]) {
        if self.is_indented_block(node) {
            self.tokens.push("}".to_owned());
        }
        // Each statement ends in a semicolon, whether or not one was written.
        let is_in_body = || above.last().is_some_and(|parent| BODIES.contains(&parent.kind()));
        if self.has_optional_semicolons() && node.is_named() && !BODIES.contains(&node.kind()) && is_in_body()
        {
            self.tokens.push(";".to_owned());
        }
    }

    fn leaf(&mut self, node: Node, above: &[Node]) {
        let token = one_line(text(node, self.source));
        let parent = above.last();
        if CLOSING_BRACKETS.contains(&token.as_str())
            && !parent.is_some_and(|parent| comma_makes_tuple(*parent))
        {
            self.tokens.pop_if(|last| last == ",");
        }
        let is_separator =
            self.has_optional_semicolons() && ends_statement(&token, parent.map_or("", Node::kind));
        if !token.is_empty() && !is_separator && !is_loose_parenthesis(node, above) {
            self.tokens.push(token);
        }
    }

    fn has_optional_semicolons(&self) -> bool {
        self.language != Language::Rust
    }

    fn is_indented_block(&self, node: Node) -> bool {
        self.language == Language::Python && node.kind() == "block"
    }
}

/// A string literal in double quotes, if it is in single quotes and has no quote inside.
fn double_quoted(literal: &str) -> String {
    let literal = literal.replace("\r\n", "\n");
    match literal.strip_suffix('\'').and_then(|rest| rest.split_once('\'')) {
        Some((prefix, inner)) if !inner.contains(['\'', '"']) => format!("{prefix}\"{inner}\""),
        _ => literal,
    }
}

/// Whether a trailing comma in this node has a meaning, as in `(a,)` and `table[a,]`.
fn comma_makes_tuple(node: Node) -> bool {
    match node.kind() {
        // The table and the one index.
        "subscript" => node.named_child_count() == 2,
        kind => kind.starts_with("tuple") && node.named_child_count() == 1,
    }
}

/// Whether a token only ends a statement or a member. The semicolons in a `for` do more.
fn ends_statement(token: &str, parent_kind: &str) -> bool {
    match token {
        ";" => !parent_kind.starts_with("for"),
        "," => BODIES.contains(&parent_kind),
        _ => false,
    }
}

fn is_loose_parenthesis(node: Node, above: &[Node]) -> bool {
    let [.., grandparent, parent] = above else { return false };
    !node.is_named()
        && parent.kind() == "parenthesized_expression"
        && LOOSE_PARENS.contains(&grandparent.kind())
}
