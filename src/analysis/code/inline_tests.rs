//! The tests that a Rust file has inside itself.

use crate::protocol::digest::symbols::{self, Symbol};
use crate::protocol::path;

fn has_test_attribute(symbol: &Symbol, source: &str) -> bool {
    let attributes =
        source[symbol.bytes.clone()].lines().map(str::trim).take_while(|line| line.starts_with('#'));
    attributes.into_iter().any(|line| {
        line.contains("test]")
            || line.contains("test(")
            || line.contains("cfg(test)")
            || line.contains("(test,")
    })
}

/// The test functions and test modules of a file, in source order.
fn all(file: &str, source: &str) -> Vec<Symbol> {
    let declared = if path::extension(file) == "rs" { symbols::extract(file, source) } else { Vec::new() };
    declared.into_iter().filter(|symbol| has_test_attribute(symbol, source)).collect()
}

fn outermost(file: &str, source: &str) -> impl DoubleEndedIterator<Item = Symbol> {
    all(file, source).into_iter().filter(|symbol| !symbol.name.contains('.'))
}

/// The name of the first test function that the new version has and the old one lacks.
pub fn first_added(file: &str, old: &str, new: &str) -> Option<String> {
    let known = all(file, old);
    let is_new_function = |test: &Symbol| {
        let name = symbols::short_name(&test.name);
        new[test.bytes.clone()].contains(&format!("fn {name}("))
            && known.iter().all(|other| other.name != test.name)
    };
    all(file, new).into_iter().find(is_new_function).map(|test| symbols::short_name(&test.name).to_owned())
}

/// The old code with the new version's tests in place of its own. `None` if the new one has none.
pub fn grafted(file: &str, old: &str, new: &str) -> Option<String> {
    let tests: Vec<_> = outermost(file, new).map(|test| &new[test.bytes]).collect();
    let mut code = old.to_owned();
    for test in outermost(file, old).rev() {
        code.replace_range(test.bytes, "");
    }
    (!tests.is_empty()).then(|| format!("{code}\n{}\n", tests.join("\n\n")))
}
