//! The declarations in a source file, each with a digest that formatting does not change.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::forms::{Condition, Form};
use super::languages::Language;
use super::syntax::{self, Visit, walk};
use super::{canonical, macros, naming};
use crate::protocol::text::sha256;

/// Symbols nested deeper than this are part of the one around them.
const DEEPEST: usize = 8;

/// Nodes that hold one declaration together with its decorators or keywords.
const WRAPPERS: [&str; 7] = [
    "decorated_definition",
    "export_statement",
    "lexical_declaration",
    "variable_declaration",
    "template_declaration",
    "field_declaration",
    "const_declaration",
];

/// Which forms of declaration are looked for.
#[derive(Clone, Copy, PartialEq)]
enum Edition {
    /// Those that release 1 knew.
    Original,
    Current,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Symbol {
    /// With the names around it, as in `Store.flush`.
    pub name: String,
    /// Counted from 1.
    pub lines: RangeInclusive<usize>,
    pub bytes: Range<usize>,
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

/// Whether an anchor has a digest that was written for it, given the file's current `symbols`. Today
/// a name may cover more declarations than it did in release 1, so a digest of those alone holds too.
pub fn has_digest(file: &str, source: &str, symbols: &[Symbol], name: &str, written: &str) -> bool {
    let holds_for = |symbols: &[Symbol]| digest(symbols, name).is_some_and(|digest| digest == written);
    holds_for(symbols) || holds_for(&extract_in(Edition::Original, file, source))
}

/// The symbols of a file in source order. There are none in a language that we do not parse.
pub fn extract(file: &str, source: &str) -> Vec<Symbol> {
    extract_in(Edition::Current, file, source)
}

fn extract_in(edition: Edition, file: &str, source: &str) -> Vec<Symbol> {
    let Some(language) = Language::of(file) else { return Vec::new() };
    let is_known = |form: &&Form| edition == Edition::Current || form.is_original;
    let forms: Vec<_> = language.forms().iter().filter(is_known).collect();
    if forms.is_empty() {
        return Vec::new();
    }
    let hidden = macros::find(language, source);
    let Some(tree) = language.parse(&macros::spaced_out(source, &hidden)) else { return Vec::new() };
    let macro_depth_left = if edition == Edition::Current { DEEPEST } else { 0 };
    let mut extractor = SymbolExtractor {
        source,
        language,
        forms,
        hidden,
        macro_depth_left,
        scopes: Vec::new(),
        symbols: Vec::new(),
    };
    extractor.visit(tree.root_node());
    extractor.symbols
}

/// A declaration that the walk is inside of.
struct Enclosing {
    node_id: usize,
    /// Its qualified name.
    name: String,
    /// Whether the variables in it are local.
    has_locals: bool,
}

struct SymbolExtractor<'s> {
    source: &'s str,
    language: Language,
    forms: Vec<&'static Form>,
    /// The macros that the parser was not shown.
    hidden: Vec<Range<usize>>,
    /// How many more of Rust's macros, one inside another, are looked into.
    macro_depth_left: usize,
    /// Outermost first.
    scopes: Vec<Enclosing>,
    symbols: Vec<Symbol>,
}

impl SymbolExtractor<'_> {
    fn visit(&mut self, root: Node) {
        walk(root, |step| match step {
            Visit::Enter(node, above) => self.enter(node, above),
            Visit::Leave(node, _) => {
                self.scopes.pop_if(|scope| scope.node_id == node.id());
                true
            }
        });
    }

    fn is_in_function(&self) -> bool {
        self.scopes.last().is_some_and(|scope| scope.has_locals)
    }

    /// Rust's grammar leaves the inside of `cfg_net! { … }` unparsed, though it holds whole items.
    fn visit_macro(&mut self, invocation: Node) -> Option<()> {
        let body = invocation.named_children(&mut invocation.walk()).last()?;
        let (open, close) = (body.child(0)?, body.children(&mut body.walk()).last()?);
        if open.kind() != "{" || self.macro_depth_left == 0 {
            return None;
        }
        let inside = tree_sitter::Range {
            start_byte: open.end_byte(),
            start_point: open.end_position(),
            end_byte: close.start_byte(),
            end_point: close.start_position(),
        };
        let tree = self.language.parse_within(self.source, &[inside])?;
        self.macro_depth_left -= 1;
        self.visit(tree.root_node());
        self.macro_depth_left += 1;
        Some(())
    }

    /// Returns whether to go into the node.
    fn enter<'t>(&mut self, node: Node<'t>, above: &[Node<'t>]) -> bool {
        let kind = node.kind();
        if kind == "macro_invocation" && !self.is_in_function() {
            self.visit_macro(node);
            return false;
        }
        let form = self.forms.iter().copied().find(|form| form.kind == kind);
        let Some(form) = form.filter(|form| self.meets(form.condition, node, above)) else { return true };
        let mut names = naming::names(node, form.naming, self.source);
        if let Some(scope) = self.scopes.last() {
            for name in &mut names {
                *name = format!("{}.{name}", scope.name);
            }
        }
        let Some(name) = names.first().cloned() else { return true };
        if !form.is_only_scope {
            self.declare(names, node, above);
        }
        if self.scopes.len() == DEEPEST {
            return false;
        }
        self.scopes.push(Enclosing { node_id: node.id(), name, has_locals: form.has_locals });
        true
    }

    fn meets(&self, condition: Condition, node: Node, above: &[Node]) -> bool {
        let is_local = self.is_in_function();
        match condition {
            Condition::Always => true,
            Condition::OutsideFunctions => !is_local,
            Condition::OutsideFunctionsOrIsOne => !is_local || holds_function(node, "value"),
            Condition::FunctionIn(field) => holds_function(node, field),
            Condition::HasBody => node.child_by_field_name("body").is_some(),
            Condition::NotNamedAbove => {
                let name = node.child_by_field_name("name").map(|name| syntax::text(name, self.source));
                let parent = self
                    .scopes
                    .last()
                    .filter(|scope| above.last().is_some_and(|up| up.id() == scope.node_id));
                parent.is_none_or(|parent| Some(short_name(&parent.name)) != name)
            }
        }
    }

    fn declare<'t>(&mut self, names: Vec<String>, node: Node<'t>, above: &[Node<'t>]) {
        let extent = extent(node, above);
        let first_line = extent[0].start_position().row + 1;
        let last_line = node.end_position().row + 1;
        let tokens = extent.iter().flat_map(|part| canonical::tokens(*part, self.source, self.language));
        let is_inside = |range: &&Range<usize>| node.byte_range().contains(&range.start);
        let hidden = self.hidden.iter().filter(is_inside);
        let tokens =
            tokens.chain(hidden.map(|range| self.source[range.clone()].split_whitespace().collect()));
        let framed: String = tokens.map(|token| format!("{}:{token},", token.len())).collect();
        let digest = format!("sha256:{}", sha256(framed));
        for name in names {
            let bytes = extent[0].start_byte()..node.end_byte();
            self.symbols.push(Symbol { name, lines: first_line..=last_line, bytes, digest: digest.clone() });
        }
    }
}

/// Whether a field is a function, or the type of one.
fn holds_function(node: Node, field: &str) -> bool {
    let Some(mut value) = node.child_by_field_name(field) else { return false };
    if value.kind() == "type_annotation" {
        value = value.named_child(0).unwrap_or(value);
    }
    value.kind().contains("function")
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
    let is_wrapper = |wrapper: &&Node| {
        // Go has a kind of that name too, for a group whose keyword is no part of a constant.
        WRAPPERS.contains(&wrapper.kind()) && node.kind() != "const_spec"
    };
    let holds_only_it = |wrapper: &&Node| {
        let is_like_it = |child: &Node| child.kind() == node.kind();
        let declares_several = match wrapper.kind() {
            "lexical_declaration" => wrapper.named_child_count() != 1,
            // Only in C# does a type stand beside the variables.
            "variable_declaration" if wrapper.child_by_field_name("type").is_none() => {
                wrapper.named_child_count() != 1
            }
            _ => wrapper.named_children(&mut wrapper.walk()).filter(is_like_it).count() > 1,
        };
        !declares_several
    };
    *above.iter().rev().take_while(is_wrapper).take_while(holds_only_it).last().unwrap_or(&node)
}
