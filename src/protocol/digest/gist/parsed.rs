//! The gist of a file in a language that is parsed.
//!
//! Formatters add and remove parentheses, commas and semicolons. So these are dropped, and the shape
//! that they gave to the syntax tree is written out instead.

use tree_sitter::Node;

use super::{GistToken, plain};
use crate::protocol::digest::languages::Language;
use crate::protocol::digest::syntax::{self, Visit, text, walk};

const IMPORTS: [&str; 6] = [
    "use_declaration",
    "extern_crate_declaration",
    "import_declaration",
    "import_from_statement",
    "preproc_include",
    "using_declaration",
];
/// Nodes whose parentheses only group.
const GROUPS: [&str; 7] = [
    "parenthesized_expression",
    "parenthesized_type",
    "tuple",
    "tuple_pattern",
    "with_clause",
    "formal_parameters",
    "parenthesized_list_splat",
];
/// Nodes that are sequences because of their commas, even with one item.
const SEQUENCES: [&str; 6] =
    ["tuple", "tuple_pattern", "tuple_expression", "expression_list", "pattern_list", "subscript"];
/// Nodes in which a name may be quoted or not.
const KEYED: [&str; 4] = ["pair", "pair_pattern", "property_signature", "enum_assignment"];
const JUMPS: [&str; 3] = ["return_expression", "break_expression", "continue_expression"];

/// A node that is being written out.
struct OpenNode {
    /// The position of the token that is kept free for its opening mark.
    opening: usize,
    /// How many tokens and marked nodes it has directly.
    items: usize,
}

struct Tokenizer<'s> {
    source: &'s str,
    language: Language,
    tokens: Vec<GistToken>,
    open: Vec<OpenNode>,
}

pub(super) fn tokens(language: Language, source: &str) -> Option<Vec<GistToken>> {
    let tree = language.parse(source)?;
    let mut tokenizer = Tokenizer { source, language, tokens: Vec::new(), open: Vec::new() };
    walk(tree.root_node(), |step| match step {
        Visit::Enter(node, above) => tokenizer.enter(node, above.last().copied()),
        Visit::Leave(node, _) => tokenizer.leave(node),
    });
    tokenizer.tokens.retain(|token| !token.text.is_empty());
    Some(tokenizer.tokens)
}

/// A number as it is whatever its letter case and its needless zeros.
fn plain_number(written: &str) -> String {
    let number = written.to_ascii_lowercase();
    match number.parse::<f64>() {
        Ok(value) if number.contains(['.', 'e']) => format!("{value:e}"),
        _ => number,
    }
}

impl Tokenizer<'_> {
    /// The formatters of these languages leave brackets alone, and macros make their trees unreliable.
    fn is_flat(&self) -> bool {
        matches!(self.language, Language::C | Language::Cpp | Language::CSharp)
    }

    fn is_script(&self) -> bool {
        matches!(self.language, Language::JavaScript | Language::TypeScript | Language::Tsx)
    }

    fn push(&mut self, node: Node, text: String) {
        self.tokens.push(GistToken { text, start: node.start_byte(), is_import: false });
        if let Some(parent) = self.open.last_mut() {
            parent.items += 1;
        }
    }

    /// Returns whether to go into the node.
    fn enter(&mut self, node: Node, parent: Option<Node>) -> bool {
        let is_bare_module = node.kind() == "mod_item" && node.child_by_field_name("body").is_none();
        if self.is_void(node, parent) {
            return false;
        } else if IMPORTS.contains(&node.kind()) || is_bare_module {
            self.import(node);
        } else if syntax::is_string(node) {
            self.string(node, parent);
        } else if node.child_count() == 0 {
            self.leaf(node, parent);
        } else {
            self.open.push(OpenNode { opening: self.tokens.len(), items: 0 });
            self.tokens.push(GistToken { text: String::new(), start: node.start_byte(), is_import: false });
            return true;
        }
        false
    }

    /// A node of several items is put between marks. One of a single item is that item.
    fn leave(&mut self, node: Node) -> bool {
        let Some(OpenNode { opening, items }) = self.open.pop() else { return true };
        let has_comma = || node.children(&mut node.walk()).any(|child| child.kind() == ",");
        if node.kind() == "subscript" && has_comma() {
            self.tokens.push(GistToken { text: ",".into(), start: node.end_byte() - 1, is_import: false });
        }
        // In a shell, two commands of one word must not read as one of two.
        if !self.is_flat()
            && (items > 1 || node.kind() == "command" || (SEQUENCES.contains(&node.kind()) && has_comma()))
        {
            self.tokens[opening].text = "⟨".into();
            self.tokens.push(GistToken { text: "⟩".into(), start: node.end_byte() - 1, is_import: false });
        }
        if let Some(parent) = self.open.last_mut().filter(|_| items > 0) {
            parent.items += 1;
        }
        true
    }

    /// Whether a node says nothing: a comment, the `()` of `class A():` and `new A()`, or JSX's `{" "}`.
    fn is_void(&self, node: Node, parent: Option<Node>) -> bool {
        let is_empty_list =
            matches!(node.kind(), "arguments" | "argument_list") && node.named_child_count() == 0;
        let is_optional =
            parent.is_some_and(|parent| matches!(parent.kind(), "class_definition" | "new_expression"));
        let is_space =
            node.kind() == "jsx_expression" && matches!(text(node, self.source), "{\" \"}" | "{' '}");
        syntax::is_remark(node)
            || node.kind() == "line_continuation"
            || (is_empty_list && is_optional && !self.is_flat())
            || is_space
    }

    fn import(&mut self, node: Node) {
        walk(node, |step| {
            let Visit::Enter(inner, _) = step else { return true };
            if inner.child_count() == 0 && !syntax::is_remark(inner) {
                let words =
                    plain::words_and_signs(text(inner, self.source)).filter(|word| !",;(){}".contains(word));
                let start = node.start_byte();
                self.tokens.extend(words.map(|word| GistToken {
                    text: word.to_owned(),
                    start,
                    is_import: true,
                }));
            }
            !syntax::is_remark(inner)
        });
    }

    /// A string's text, with the code that is filled into it freed of spaces and of its choice of quotes.
    fn string_text(&self, node: Node) -> String {
        let (mut written, mut done) = (String::new(), node.start_byte());
        for filling in node.children(&mut node.walk()).filter(|child| child.kind() == "template_substitution")
        {
            written += &self.source[done..filling.start_byte()];
            written.extend(
                plain::words_and_signs(&text(filling, self.source).replace('\'', "\""))
                    .filter(|sign| !",()".contains(sign)),
            );
            done = filling.end_byte();
        }
        (written + &self.source[done..node.end_byte()]).replace("\r\n", "\n")
    }

    fn string(&mut self, node: Node, parent: Option<Node>) {
        let written = self.string_text(node);
        let quotes_are_alike =
            self.is_script() || self.language == Language::Python || !written.contains(['\\', '$', '#', '`']);
        let Some(opening) = written
            .find(['"', '\'', '`', '/'])
            .filter(|at| quotes_are_alike && written[*at..].starts_with(['"', '\'']))
        else {
            return self.push(node, written);
        };
        let (prefix, rest) = written.split_at(opening);
        let is_triple = rest.len() >= 6 && (rest.starts_with("\"\"\"") || rest.starts_with("'''"));
        let quote_length = if is_triple { 3 } else { 1 };
        let inside = rest.get(quote_length..rest.len().saturating_sub(quote_length)).unwrap_or(rest);
        let inside = inside.replace("\\'", "'").replace("\\\"", "\"");

        let is_key =
            parent.is_some_and(|parent| KEYED.contains(&parent.kind()) && parent.child(0) == Some(node));
        if self.is_script() && is_key {
            self.push(node, inside);
        } else if let Some(before) = self.tokens.last_mut().filter(|last| last.text.starts_with('"'))
            && matches!(self.language, Language::C | Language::Cpp)
        {
            // clang-format breaks a long string into several.
            before.text += &inside;
        } else {
            self.push(node, format!("{}\"{inside}", prefix.to_ascii_lowercase().replace('u', "")));
        }
    }

    fn leaf(&mut self, node: Node, parent: Option<Node>) {
        let written = text(node, self.source);
        if node.kind() == "preproc_arg" {
            for token in plain::tokens("macro.c", written).into_iter().filter(|token| token.text != "\\") {
                self.push(node, token.text);
            }
        } else if self.is_flat() || node.kind() == "jsx_text" {
            if written == "}" {
                self.tokens.pop_if(|last| last.text == ",");
            }
            plain::words_and_signs(written).for_each(|token| self.push(node, token.to_owned()));
        } else if matches!(node.kind(), "number" | "integer" | "float" | "int_literal" | "float_literal") {
            self.push(node, plain_number(written));
        } else if !written.trim().is_empty() && !parent.is_some_and(|parent| self.is_optional(node, parent)) {
            self.push(node, written.to_owned());
        }
    }

    /// Whether a formatter may add or remove this sign.
    fn is_optional(&self, sign: Node, parent: Node) -> bool {
        match sign.kind() {
            "(" | ")" => GROUPS.contains(&parent.kind()),
            // A second comma leaves a hole in an array.
            "," => parent.kind() != "array" || sign.prev_sibling().is_none_or(|before| before.kind() != ","),
            "|" => parent.kind() == "union_type" || parent.kind() == "or_pattern",
            // In Rust a semicolon throws a value away.
            ";" if self.language == Language::Rust => {
                sign.prev_sibling().is_some_and(|before| JUMPS.contains(&before.kind()))
            }
            ";" => !parent.kind().starts_with("for"),
            "{" | "}" if parent.kind() == "block" => {
                let mut statements = parent.named_children(&mut parent.walk()).collect::<Vec<_>>();
                statements.retain(|child| !syntax::is_remark(*child));
                let is_a_body = || {
                    parent.parent().is_some_and(|up| matches!(up.kind(), "match_arm" | "closure_expression"))
                };
                self.language == Language::Rust && statements.len() == 1 && is_a_body()
            }
            _ => false,
        }
    }
}
