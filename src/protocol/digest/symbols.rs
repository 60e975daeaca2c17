//! The declarations in a source file, each with a digest that formatting does not change.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::canonical;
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Symbol {
    /// With the names around it, as in `Store.flush`.
    pub name: String,
    /// Counted from 1.
    pub lines: RangeInclusive<usize>,
    pub digest: String,
}

/// The parts of a qualified name, innermost first.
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
    let Some(language) = Language::of(file) else { return Vec::new() };
    let Some(tree) = language.parse(source) else { return Vec::new() };
    let mut extractor = SymbolExtractor { source, language, scopes: Vec::new(), symbols: Vec::new() };
    walk(tree.root_node(), |step| match step {
        Visit::Enter(node, above) => extractor.enter(node, above),
        Visit::Leave(node, _) => {
            extractor.scopes.pop_if(|scope| scope.node == node);
            true
        }
    });
    extractor.symbols
}

/// A declaration that the walk is inside of.
struct Enclosing<'t> {
    node: Node<'t>,
    /// Its qualified name.
    name: String,
}

impl Enclosing<'_> {
    /// Whether the variables in it are local.
    fn has_locals(&self) -> bool {
        ["function", "method", "variable"].iter().any(|word| self.node.kind().contains(word))
    }
}

struct SymbolExtractor<'t> {
    source: &'t str,
    language: Language,
    /// Outermost first.
    scopes: Vec<Enclosing<'t>>,
    symbols: Vec<Symbol>,
}

impl<'t> SymbolExtractor<'t> {
    /// Returns whether to go into the node.
    fn enter(&mut self, node: Node<'t>, above: &[Node<'t>]) -> bool {
        let scope = self.scopes.last();
        let mut names = names(node, self.source, scope.is_some_and(Enclosing::has_locals));
        if let Some(scope) = scope {
            for name in &mut names {
                *name = format!("{}.{name}", scope.name);
            }
        }
        let Some(name) = names.first().cloned() else { return true };
        // An `impl` block gives its name to what is in it, and is no symbol itself.
        if node.kind() != "impl_item" {
            self.declare(names, node, above);
        }
        if self.scopes.len() == DEEPEST {
            return false;
        }
        self.scopes.push(Enclosing { node, name });
        true
    }

    fn declare(&mut self, names: Vec<String>, node: Node<'t>, above: &[Node<'t>]) {
        let extent = extent(node, above);
        let first_line = extent[0].start_position().row + 1;
        let last_line = node.end_position().row + 1;
        let tokens = extent.iter().flat_map(|part| canonical::tokens(*part, self.source, self.language));
        let framed: String = tokens.map(|token| format!("{}:{token},", token.len())).collect();
        let digest = format!("sha256:{}", sha256(framed));
        for name in names {
            self.symbols.push(Symbol { name, lines: first_line..=last_line, digest: digest.clone() });
        }
    }
}

/// The names that a node declares. The variables of a function are none.
fn names(node: Node, source: &str, is_local: bool) -> Vec<String> {
    let field = |name: &str| node.child_by_field_name(name);
    let identifier = |name: Node| name.kind().ends_with("identifier").then(|| text(name, source).to_owned());
    let holds_function = || field("value").is_some_and(|value| value.kind().contains("function"));
    let name = match node.kind() {
        // Go declares several at once, as in `var a, b int`.
        "const_spec" | "var_spec" if !is_local => {
            return node.children_by_field_name("name", &mut node.walk()).filter_map(identifier).collect();
        }
        "const_spec" | "var_spec" => None,
        "impl_item" => field("type").map(|written| type_name(written, source).to_owned()),
        "method_declaration" => {
            let receiver = field("receiver").map_or("", |written| type_name(written, source));
            field("name").and_then(identifier).map(|name| format!("{receiver}.{name}"))
        }
        "assignment" if !is_local => field("left").and_then(identifier),
        "variable_declarator" if !is_local || holds_function() => field("name").and_then(identifier),
        kind if DECLARATIONS.contains(&kind) => field("name").or(field("property")).and_then(identifier),
        _ => None,
    };
    Vec::from_iter(name)
}

/// The bare name of a type: `Store` for `(s *Store[T])` and for `db::Store<T>`.
fn type_name<'s>(node: Node, source: &'s str) -> &'s str {
    let without_arguments = text(node, source).split(['<', '[']).next().unwrap_or_default();
    without_arguments.split(|c| !is_word_char(c)).rfind(|word| !word.is_empty()).unwrap_or_default()
}

/// A declaration with its decorators, attributes and keywords, in source order.
fn extent<'t>(node: Node<'t>, above: &[Node<'t>]) -> Vec<Node<'t>> {
    let outermost = with_wrappers(node, above);
    let mut extent = vec![outermost];
    let before = std::iter::successors(outermost.prev_named_sibling(), Node::prev_named_sibling);
    for sibling in before.filter(|sibling| !syntax::is_remark(*sibling)) {
        if !matches!(sibling.kind(), "attribute_item" | "decorator") {
            break;
        }
        extent.push(sibling);
    }
    extent.reverse();
    extent
}

/// The outermost node that is still part of a declaration.
fn with_wrappers<'t>(node: Node<'t>, above: &[Node<'t>]) -> Node<'t> {
    // A Go constant without a value takes its meaning from the group that it stands in.
    let is_counted = node.kind() == "const_spec" && node.child_by_field_name("value").is_none();
    if is_counted && let Some(group) = above.last() {
        return *group;
    }
    let holds_only_it = |wrapper: &&Node| {
        let declares_several = wrapper.kind().ends_with("_declaration") && wrapper.named_child_count() != 1;
        WRAPPERS.contains(&wrapper.kind()) && !declares_several
    };
    *above.iter().rev().take_while(holds_only_it).last().unwrap_or(&node)
}
