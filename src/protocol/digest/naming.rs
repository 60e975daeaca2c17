//! Reading the names out of a declaration.

use tree_sitter::Node;

use super::forms::Naming;
use super::syntax::text;
use crate::protocol::text::is_word_char;

/// The parts of an assigned function's name that say how it is published, and not what it is.
const PUBLISHING: [&str; 4] = ["module", "exports", "prototype", "this"];

/// The names that a node declares, each qualified with dots where it is written qualified.
pub fn names(node: Node, naming: Naming, source: &str) -> Vec<String> {
    let field = |name: &str| node.child_by_field_name(name);
    let identifier = |name: Node| name.kind().ends_with("identifier").then(|| text(name, source).to_owned());
    let mut cursor = node.walk();
    let name = match naming {
        Naming::EachName => {
            return node.children_by_field_name("name", &mut cursor).filter_map(identifier).collect();
        }
        Naming::Declarators => {
            let declarators = node.children_by_field_name("declarator", &mut cursor);
            return declarators.filter_map(|declarator| written(core_of(declarator), source)).collect();
        }
        Naming::Identifier(name) => field(name).and_then(identifier),
        Naming::Written(name) => field(name).and_then(|name| written(name, source)),
        Naming::Child(kind) => {
            node.named_child(0).filter(|child| child.kind() == kind).and_then(|name| written(name, source))
        }
        Naming::TypeIn(name) => field(name).map(|written| type_name(written, source).to_owned()),
        Naming::Receiver => {
            let receiver = field("receiver").map_or("", |written| type_name(written, source));
            field("name").and_then(identifier).map(|name| format!("{receiver}.{name}"))
        }
    };
    Vec::from_iter(name)
}

/// The name inside the pointers, parameters and parentheses of a declarator in C or C++.
fn core_of(declarator: Node) -> Node {
    let mut node = declarator;
    while node.kind().ends_with("_declarator") {
        let unlabelled = || {
            let mut cursor = node.walk();
            let is_inner = |child: &Node| {
                ["_declarator", "identifier", "_name"].iter().any(|end| child.kind().ends_with(end))
            };
            node.named_children(&mut cursor).find(is_inner)
        };
        let Some(inner) = node.child_by_field_name("declarator").or_else(unlabelled) else { break };
        node = inner;
    }
    node
}

/// A name as it is written, with dots between its parts and without type arguments or quotes.
/// What is computed, as `handlers[name]` is, has no name.
fn written(node: Node, source: &str) -> Option<String> {
    let whole = text(node, source).trim_matches(['"', '\'']);
    let (qualifiers, operator) = match whole.find("operator") {
        Some(at) if !whole[at + "operator".len()..].starts_with(is_word_char) => whole.split_at(at),
        _ if !whole.contains(is_word_char) => ("", whole),
        _ => (whole, ""),
    };
    if qualifiers.contains(['[', '(', '{', '\n']) {
        return None;
    }
    let without_arguments = outside_angle_brackets(qualifiers);
    let mut parts: Vec<_> = without_arguments.split(['.', ':']).map(str::trim).collect();
    if whole == "module.exports" {
        return Some("exports".to_owned());
    } else if node.kind() == "member_expression" {
        parts.retain(|part| !PUBLISHING.contains(part));
    }
    let operator: String = operator.split_whitespace().collect();
    parts.push(&operator);
    parts.retain(|part| !part.is_empty());
    (!parts.is_empty()).then(|| parts.join("."))
}

fn outside_angle_brackets(text: &str) -> String {
    let mut depth = 0_usize;
    let mut outside = String::new();
    for c in text.chars() {
        match c {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            _ if depth == 0 => outside.push(c),
            _ => {}
        }
    }
    outside
}

/// The bare name of a type: `Store` for `(s *Store[T])` and for `db::Store<T>`.
fn type_name<'s>(node: Node, source: &'s str) -> &'s str {
    let without_arguments = text(node, source).split(['<', '[']).next().unwrap_or_default();
    without_arguments.split(|c| !is_word_char(c)).rfind(|word| !word.is_empty()).unwrap_or_default()
}
