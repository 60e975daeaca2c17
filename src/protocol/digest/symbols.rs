//! The declarations in a source file, each with a digest that formatting does not change.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::syntax::{self, Language, Visit, text, walk};
use crate::protocol::text::{is_word_char, sha256};

/// Symbols nested deeper than this are part of the one around them.
const DEEPEST: usize = 8;

const DECLARATIONS: [&str; 31] = [
    // Go
    "function_declaration",
    "method_declaration",
    "type_spec",
    "type_alias",
    "const_spec",
    "var_spec",
    // Python
    "function_definition",
    "class_definition",
    // JavaScript and TypeScript
    "generator_function_declaration",
    "function_signature",
    "class_declaration",
    "abstract_class_declaration",
    "method_definition",
    "abstract_method_signature",
    "interface_declaration",
    "type_alias_declaration",
    "enum_declaration",
    "internal_module",
    "public_field_definition",
    "field_definition",
    // Rust
    "function_item",
    "function_signature_item",
    "struct_item",
    "enum_item",
    "union_item",
    "trait_item",
    "type_item",
    "const_item",
    "static_item",
    "mod_item",
    "macro_definition",
];
/// Nodes that hold one declaration together with its decorators or keywords.
const WRAPPERS: [&str; 4] =
    ["decorated_definition", "export_statement", "lexical_declaration", "variable_declaration"];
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Symbol {
    /// With the names around it, as in `Store.flush`.
    pub name: String,
    /// Counted from 1.
    pub lines: RangeInclusive<usize>,
    pub digest: String,
}

fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.rsplit(['.', ':', '#', '(', ')', '*']).filter(|part| !part.is_empty())
}

/// A name without what qualifies it.
pub fn short_name(name: &str) -> &str {
    parts(name).next().unwrap_or(name)
}

/// Whether two names are the same, allowing one to be more qualified than the other.
pub fn same_name(a: &str, b: &str) -> bool {
    parts(a).next().is_some() && parts(b).next().is_some() && parts(a).zip(parts(b)).all(|(a, b)| a == b)
}

/// The symbols that an anchor names: those with just that name or, without any, all that it fits.
pub fn named<'a>(symbols: &'a [Symbol], name: &str) -> Vec<&'a Symbol> {
    let exact: Vec<_> = symbols.iter().filter(|symbol| parts(&symbol.name).eq(parts(name))).collect();
    if exact.is_empty() {
        symbols.iter().filter(|symbol| same_name(&symbol.name, name)).collect()
    } else {
        exact
    }
}

/// The digest of what an anchor names, if the file declares it.
pub fn digest(symbols: &[Symbol], name: &str) -> Option<String> {
    let mut digests: Vec<_> = named(symbols, name).iter().map(|symbol| symbol.digest.as_str()).collect();
    digests.sort_unstable();
    match digests[..] {
        [] => None,
        [only] => Some(only.to_owned()),
        _ => Some(format!("sha256:{}", sha256(digests.concat()))),
    }
}

/// The symbols of a file in source order. There are none in a language that we do not parse.
pub fn extract(file: &str, source: &str) -> Vec<Symbol> {
    let Some((language, tree)) =
        Language::of(file).and_then(|language| Some((language, language.parse(source)?)))
    else {
        return Vec::new();
    };
    let (mut symbols, mut scopes) = (Vec::new(), Vec::<(Node, String)>::new());
    walk(tree.root_node(), |step| {
        match step {
            Visit::Leave(node, _) => drop(scopes.pop_if(|(scope, _)| *scope == node)),
            Visit::Enter(node, above) => {
                let local = scopes.last().is_some_and(|(scope, _)| {
                    ["function", "method", "variable"].iter().any(|k| scope.kind().contains(k))
                });
                let names = names(node, source, local);
                let qualified = |name: &str| {
                    scopes.last().map_or(name.to_owned(), |(_, outer)| format!("{outer}.{name}"))
                };
                let names: Vec<_> = names.iter().map(|name| qualified(name)).collect();
                if !names.is_empty() && node.kind() != "impl_item" {
                    let extent = extent(node, above);
                    let lines = extent[0].start_position().row + 1..=node.end_position().row + 1;
                    let tokens: String = extent
                        .iter()
                        .flat_map(|node| tokens(*node, source, language))
                        .map(|t| format!("{}:{t},", t.len()))
                        .collect();
                    let digest = format!("sha256:{}", sha256(tokens));
                    symbols.extend(names.iter().map(|name| Symbol {
                        name: name.clone(),
                        lines: lines.clone(),
                        digest: digest.clone(),
                    }));
                }
                if let Some(name) = names.into_iter().next() {
                    if scopes.len() == DEEPEST {
                        return false;
                    }
                    scopes.push((node, name));
                }
            }
        }
        true
    });
    symbols
}

/// The names that a node declares. The variables of a function are none.
fn names(node: Node, source: &str, local: bool) -> Vec<String> {
    let field = |name: &str| node.child_by_field_name(name);
    let type_name = |node: Node| {
        let written = text(node, source).split(['<', '[']).next().unwrap_or_default();
        written.split(|c| !is_word_char(c)).rfind(|word| !word.is_empty()).unwrap_or_default().to_owned()
    };
    let plain = |name: Option<Node>| {
        name.filter(|name| name.kind().ends_with("identifier")).map(|name| text(name, source).to_owned())
    };
    let is_function = |value: Node| value.kind().contains("function");
    match node.kind() {
        "impl_item" => field("type").map(type_name).into_iter().collect(),
        "method_declaration" => {
            let receiver = field("receiver").map(type_name).unwrap_or_default();
            plain(field("name")).map(|name| format!("{receiver}.{name}")).into_iter().collect()
        }
        "const_spec" | "var_spec" if local => Vec::new(),
        "const_spec" | "var_spec" => {
            node.children_by_field_name("name", &mut node.walk()).filter_map(|n| plain(Some(n))).collect()
        }
        "assignment" if !local => plain(field("left")).into_iter().collect(),
        "variable_declarator" if !local || field("value").is_some_and(is_function) => {
            plain(field("name")).into_iter().collect()
        }
        kind if DECLARATIONS.contains(&kind) => {
            plain(field("name").or(field("property"))).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

/// A declaration with its decorators, attributes and keywords.
fn extent<'t>(node: Node<'t>, above: &[Node<'t>]) -> Vec<Node<'t>> {
    let holds_one = |wrapper: &&Node| {
        WRAPPERS.contains(&wrapper.kind())
            && (!wrapper.kind().ends_with("_declaration") || wrapper.named_child_count() == 1)
    };
    // A Go constant without a value takes its meaning from the group that it stands in.
    let counted = node.kind() == "const_spec" && node.child_by_field_name("value").is_none();
    let group = above.last().filter(|_| counted);
    let outer = *group.or(above.iter().rev().take_while(holds_one).last()).unwrap_or(&node);
    let before = std::iter::successors(outer.prev_named_sibling(), Node::prev_named_sibling);
    let marks = before
        .filter(|node| !syntax::is_remark(*node))
        .take_while(|node| ["attribute_item", "decorator"].contains(&node.kind()));
    let mut extent: Vec<_> = [outer].into_iter().chain(marks).collect();
    extent.reverse();
    extent
}

/// The tokens that the digest is made of. `spec/drift.md` defines them.
fn tokens(root: Node, source: &str, language: Language) -> Vec<String> {
    let mut tokens: Vec<String> = Vec::new();
    let optional_semicolons = language != Language::Rust;
    let indents = |node: Node| language == Language::Python && node.kind() == "block";
    let is_statement = |node: Node, above: &[Node]| {
        optional_semicolons
            && node.is_named()
            && !BODIES.contains(&node.kind())
            && above.last().is_some_and(|p| BODIES.contains(&p.kind()))
    };
    walk(root, |step| match step {
        Visit::Enter(node, _) if syntax::is_remark(node) || node.kind() == "line_continuation" => false,
        Visit::Enter(node, _) if syntax::is_string(node) => {
            let written = text(node, source).replace("\r\n", "\n");
            let simple = written
                .strip_suffix('\'')
                .and_then(|rest| rest.split_once('\''))
                .filter(|(_, inner)| !inner.contains(['\'', '"']));
            tokens.push(
                simple.map_or_else(|| written.clone(), |(prefix, inner)| format!("{prefix}\"{inner}\"")),
            );
            false
        }
        Visit::Enter(node, above) if node.child_count() == 0 => {
            let (token, parent) =
                (text(node, source).split_whitespace().collect::<Vec<_>>().join(" "), above.last());
            let kind = parent.map_or("", Node::kind);
            let loose = kind == "parenthesized_expression"
                && above.iter().rev().nth(1).is_some_and(|n| LOOSE_PARENS.contains(&n.kind()));
            let lone = (kind.starts_with("tuple") || kind == "subscript")
                && parent.is_some_and(|p| p.named_child_count() == 1 + usize::from(kind == "subscript"));
            if [")", "]", "}", ">"].contains(&token.as_str()) && !lone {
                tokens.pop_if(|last| last == ",");
            }
            let separator = optional_semicolons
                && ((token == ";" && !kind.starts_with("for")) || (token == "," && BODIES.contains(&kind)));
            if !(token.is_empty() || separator || (loose && !node.is_named())) {
                tokens.push(token);
            }
            true
        }
        Visit::Enter(node, _) => {
            tokens.extend(indents(node).then(|| "{".to_owned()));
            true
        }
        Visit::Leave(node, above) => {
            tokens.extend(indents(node).then(|| "}".to_owned()));
            tokens.extend(is_statement(node, above).then(|| ";".to_owned()));
            true
        }
    });
    tokens
}
