//! Walking a syntax tree, and telling its comments and strings in any language.

use tree_sitter::Node;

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
            || ["string", "template_string", "regex", "encapsed_string", "raw_string", "heredoc_body"]
                .contains(&node.kind()))
}

pub fn text<'s>(node: Node, source: &'s str) -> &'s str {
    source.get(node.byte_range()).unwrap_or_default()
}
