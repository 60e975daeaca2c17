//! Whether a file among the tests has any to run, and is no helper, fixture or build file.

use std::collections::HashSet;
use std::sync::OnceLock;

use regex::Regex;

use super::file_names;
use crate::protocol::digest::languages::Language;
use crate::protocol::path;

/// By the extensions of files: what declares a test there.
const DECLARATIONS: [(&str, &str); 12] = [
    (
        "py",
        r"(?m)(?:\A|^(?:[^@\n].*|@[a-z_.]*(?:mark|patch|param|given|skip|requires).*|)\n)(?:async )?def test|^class (?:Test|[A-Za-z_0-9]*\([^)]*(?:Test|Case))(?s:.*)def test",
    ),
    ("go", r"func (?:Test[A-Za-z_0-9]*\([a-z_]* ?\*testing\.T|Fuzz|Example|\([^)]*\) Test)"),
    ("rs", r"#\[[a-z_:]*test"),
    (
        "js jsx mjs cjs ts tsx mts cts",
        r"(?m)(?:^|[ \t;])(?:Deno\.)?(?:test|it|describe|suite)(?:\.[A-Za-z]+)*[(`]",
    ),
    ("java kt scala groovy", r"@[A-Za-z]*Test|void test"),
    ("cs fs", r"\[<?(?:Fact|Theory|Test|DataTest)"),
    ("rb", r"(?m)^ *(?:def test_|(?:it|test|specify|scenario|describe)[ (])"),
    ("php", r"function test|@test|#\[Test|(?m)^(?:it|test)\("),
    ("c cc cpp cxx m", r"(?m)^[A-Z_]*(?:TEST|SCENARIO)[A-Z_]* ?\(|^void test_"),
    ("sh bash bats fish zsh", r"@test|test_expect_|# ?RUN:|(?m)^test_[a-z_]+ ?\(\)"),
    ("at", r"AT_SETUP"),
    ("ex exs dart swift zig lua", r#"(?m)^ *(?:test|it|testWidgets)[ (]+["']|func test"#),
];
/// Words in the names of files and folders that serve other tests.
const SHARED: [&str; 5] = ["common", "shared", "helper", "helpers", "support"];
const AIDS: [&str; 7] = ["help", "util", "support", "setup", "base", "common", "mock"];
/// Every file with one of these extensions is a test.
const ALWAYS: [&str; 5] = ["t", "phpt", "feature", "robot", "test"];

/// Each is compiled when it is first needed.
static PATTERNS: [OnceLock<Regex>; DECLARATIONS.len()] = [const { OnceLock::new() }; DECLARATIONS.len()];

/// Whether a file has tests for others to import, which run them in several ways.
fn is_shared(file: &str, source: &str) -> bool {
    let (name, language) = (path::file_name(file), Language::of(file));
    let is_collected =
        name.starts_with("test") || ["_test", "_spec", ".test", ".spec"].iter().any(|it| name.contains(it));
    let is_named_so = SHARED.iter().any(|word| name.starts_with(word) || path::parent(file).ends_with(word));
    let exports = language.is_some_and(|it| it.family() == Language::JavaScript.family())
        && source.lines().any(|line| line.starts_with("export ") || line.starts_with("module.exports"));
    (is_named_so || exports) && !is_collected && language != Some(Language::Rust)
}

fn declares_a_test(extension: &str, source: &str) -> bool {
    DECLARATIONS.iter().zip(&PATTERNS).any(|((extensions, pattern), compiled)| {
        extensions.split(' ').any(|known| known == extension)
            && compiled.get_or_init(|| Regex::new(pattern).expect("the pattern is valid")).is_match(source)
    })
}

/// The names and titles of the tests in a file, as far as they are declared in a common way.
pub fn names_in(source: &str) -> HashSet<&str> {
    static NAMED: OnceLock<Regex> = OnceLock::new();
    let pattern = r#"(?m)(?:def|func|function|fn|void) ([Tt]est[A-Za-z_0-9]+)|^[ \t]*(?:it|test|test_expect_success|@test|AT_SETUP)[ (\[]+["']?([^"'\]\n]{12,})"#;
    let named = NAMED.get_or_init(|| Regex::new(pattern).expect("the pattern is valid"));
    named
        .captures_iter(source)
        .filter_map(|found| found.get(1).or(found.get(2)))
        .map(|name| name.as_str())
        .collect()
}

/// Most languages have more ways to declare a test than a table can have, so there its name has to do.
fn is_one_by_its_name(file: &str, source: &str) -> bool {
    let name = path::file_name(file);
    let is_named = file_names::is_named_as_test(file);
    let is_no_aid = !AIDS.iter().any(|word| name.to_lowercase().contains(word));
    match Language::of(file) {
        Some(Language::Python) => is_named && !source.contains("def "),
        Some(Language::Go) => name.ends_with("_test.go") && !source.contains("func "),
        Some(Language::C) => is_named && (source.contains(" main(") || source.contains("\nmain(")),
        Some(Language::Rust) => is_no_aid && (is_named || path::parent(file).ends_with("tests")),
        Some(_) => is_named && is_no_aid,
        None => is_named && source.starts_with("#!"),
    }
}

/// Whether a line of a script in any language checks something, or opens a test.
fn is_a_check(line: &str) -> bool {
    let (word, rest) = line.split_once(' ').unwrap_or_default();
    let asserts = word.starts_with("assert") && !word.contains('(') && !rest.starts_with(['(', '=']);
    asserts
        || (line.ends_with('{') && ["test {", "test \""].iter().any(|it| line.trim_start().starts_with(it)))
}

pub fn are_in(file: &str, source: &str) -> bool {
    let extension = path::extension(file);
    !is_shared(file, source)
        && (ALWAYS.contains(&extension.as_str())
            || is_one_by_its_name(file, source)
            || declares_a_test(&extension, source)
            || source.lines().any(is_a_check))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn helpers_data_and_build_files_have_no_tests() {
        for (file, source, expected) in [
            ("tests/test_cart.py", "def test_total():", true),
            ("tests/test_utils.py", "def make_cart():", false),
            ("tests/cart.py", "@pytest.fixture\ndef test_client():", false),
            ("tests/test_cart.py", "class Mixin:\n    def test_total(self):", false),
            ("cart_test.go", "func TestMain(m *testing.M) {", false),
            ("__tests__/commonTests.ts", "test('adds', f)", false),
            ("tests/cart.at", "AT_SETUP([total])", true),
            ("tests/macros.at", "m4_define([CART])", false),
            ("tests/test_cart.c", "int main(void)", true),
            ("tests/server.c", "int main(void)", false),
            ("tests/Makefile.inc", "TESTS = test1", false),
            ("src/cart.spec.ts", "it.each([1])('adds', f)", true),
            ("tests/support/cart.ts", "export const isCart = /cart/.test(name)", false),
        ] {
            assert_eq!(are_in(file, source), expected, "{file}");
        }
    }
}
