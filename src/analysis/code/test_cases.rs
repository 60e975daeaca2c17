//! Whether a file among the tests has any to run, and is no helper, fixture or build file.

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
/// In these languages a test may also be a program, if its name says so.
const PROGRAMS: [&str; 7] = ["c", "cc", "cpp", "sh", "bash", "js", "mjs"];

/// Each is compiled when it is first needed.
static PATTERNS: [OnceLock<Regex>; DECLARATIONS.len()] = [const { OnceLock::new() }; DECLARATIONS.len()];

pub fn are_in(file: &str, source: &str) -> bool {
    let (extension, name) = (path::extension(file), path::file_name(file));
    let is_javascript = Language::of(file).is_some_and(|it| it.family() == Language::JavaScript.family());
    // Tests that others import, to run them in several ways.
    let is_shared = SHARED.iter().any(|word| name.starts_with(word) || path::parent(file).ends_with(word))
        || (is_javascript
            && source.lines().any(|line| line.starts_with("export ") || line.starts_with("module.exports")));
    let is_collected =
        name.starts_with("test") || ["_test", "_spec", ".test", ".spec"].iter().any(|it| name.contains(it));
    if is_shared && !is_collected && extension != "rs" {
        return false;
    }
    let is_declared = DECLARATIONS.iter().zip(PATTERNS.iter()).any(|((extensions, pattern), compiled)| {
        extensions.split(' ').any(|known| known == extension)
            && compiled.get_or_init(|| Regex::new(pattern).expect("the pattern is valid")).is_match(source)
    });
    let is_program = PROGRAMS.contains(&extension.as_str())
        && file_names::is_named_as_test(file)
        && (source.starts_with("#!")
            || source.contains(" main(")
            || source.contains("\nmain(")
            || source.contains("node:assert"));
    // A script in any language may be a test, and many suites have a word for one.
    let is_script = source.lines().any(|line| {
        let (word, rest) = line.split_once(' ').unwrap_or_default();
        (word.starts_with("assert") && !word.contains('(') && !rest.starts_with(['(', '=']))
            || ["test {", "test \""].iter().any(|it| line.trim_start().starts_with(it) && line.ends_with('{'))
    });
    // Most languages have more ways to declare a test than a table can have, so there its name has to do.
    let needs_declaration = match Language::of(file) {
        Some(Language::Python) => source.contains("def "),
        Some(Language::Go) => source.contains("func ") || !name.ends_with("_test.go"),
        Some(Language::C) | None => true,
        Some(_) => AIDS.iter().any(|word| name.to_lowercase().contains(word)),
    };
    let is_named = (file_names::is_named_as_test(file)
        || (extension == "rs" && path::parent(file).ends_with("tests")))
        && !needs_declaration;
    is_declared || is_named || is_program || is_script || ALWAYS.contains(&extension.as_str())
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
