//! The command that runs a fix's tests, where the project's runner is plain to see.

use std::collections::BTreeSet;

use crate::analysis::code::diff::FileChange;
use crate::analysis::code::{file_names, inline_tests};
use crate::protocol::digest::languages::Language;
use crate::protocol::path;
use crate::repository::memory::Memory;

/// The tests of a fix that are in one language.
struct Suite<'a> {
    memory: &'a Memory<'a>,
    /// A test or, without any, a fixed file.
    first: &'a FileChange,
    tests: Vec<&'a FileChange>,
}

fn command(words: &[&str], arguments: impl IntoIterator<Item = String>) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).chain(arguments).collect()
}

impl Suite<'_> {
    /// The files to name. Helpers among several are not run themselves.
    fn files(&self) -> Vec<String> {
        let is_run = |file: &String| file_names::is_named_as_test(file) || self.tests.len() == 1;
        self.tests.iter().map(|test| test.path.clone()).filter(is_run).collect()
    }

    /// The nearest folder with this manifest.
    fn project(&self, manifest: &str) -> &str {
        let mut folders = path::ancestors(&self.first.path).skip(1);
        folders.find(|folder| self.memory.exists(&path::join(folder, manifest))).unwrap_or_default()
    }

    fn go(&self) -> Vec<String> {
        let module = self.project("go.mod");
        let package = |file: &&FileChange| {
            format!(
                "./{}",
                path::parent(&file.path).strip_prefix(module).unwrap_or_default().trim_start_matches('/')
            )
        };
        let packages: BTreeSet<_> = self.tests.iter().chain([&self.first]).map(package).collect();
        let words: &[&str] = if module.is_empty() { &["go", "test"] } else { &["go", "test", "-C", module] };
        command(words, packages)
    }

    fn python(&self) -> Vec<String> {
        let is_unittest =
            self.first.new.contains("unittest.TestCase") || self.first.new.contains("(TestCase)");
        if is_unittest {
            return command(&["python3", "-m", "unittest"], self.files());
        }
        // A program that another suite drives has nothing for pytest to collect.
        let is_collected = |test: &&FileChange| {
            let name = path::file_name(&test.path);
            name.starts_with("test_") || name.ends_with("_test.py") || test.new.contains("def test")
        };
        if self.tests.is_empty() || self.tests.iter().any(is_collected) {
            command(&["python3", "-m", "pytest"], self.files())
        } else {
            Vec::new()
        }
    }

    fn rust(&self) -> Vec<String> {
        let (package, mut arguments) = (self.project("Cargo.toml"), Vec::new());
        if !package.is_empty() {
            arguments.extend(["--manifest-path".into(), path::join(package, "Cargo.toml")]);
        }
        // A test that is behind a feature passes without running.
        if self
            .tests
            .iter()
            .any(|test| test.new.lines().any(|line| line.starts_with("#![cfg(") && line.contains("feature")))
        {
            arguments.push("--all-features".into());
        }
        for test in self.tests.iter().filter(|test| path::parent(&test.path) == path::join(package, "tests"))
        {
            arguments.extend(["--test".into(), path::file_name(&test.path).trim_end_matches(".rs").into()]);
        }
        if self.tests.is_empty() {
            arguments.extend(inline_tests::first_added(&self.first.path, &self.first.old, &self.first.new));
        }
        command(&["cargo", "test"], arguments)
    }

    /// A `test` script that runs several others cannot be given files.
    fn javascript(&self) -> Vec<String> {
        let manifest = self.memory.text("package.json").filter(|_| !self.first.new.contains("node:test"));
        let Some(manifest) = manifest else { return command(&["node", "--test"], self.files()) };
        let manifest: serde_json::Value = serde_json::from_str(&manifest).unwrap_or_default();
        if !manifest["scripts"]["test"].as_str().is_some_and(|script| script.contains("&&")) {
            return command(&["npm", "test", "--"], self.files());
        }
        // A test that drives a browser needs its project's own set-up.
        let is_plain = self.first.new.contains("'vitest'")
            && !self.first.new.contains("page.")
            && !self.first.new.contains("from '~");
        if is_plain { command(&["npx", "vitest", "run"], self.files()) } else { Vec::new() }
    }
}

/// The command for the language of the first test. It is empty where that would be a guess.
pub fn test_command(memory: &Memory, tests: &[&FileChange], fixed: &[&FileChange]) -> Vec<String> {
    let language = |change: &FileChange| {
        Language::of(&change.path).filter(|_| path::file_name(&change.path) != "conftest.py")
    };
    let named = tests.iter().filter(|test| file_names::is_named_as_test(&test.path));
    let Some((first, chosen)) =
        named.chain(tests).chain(fixed).find_map(|change| Some((*change, language(change)?)))
    else {
        return Vec::new();
    };
    let suite = Suite {
        memory,
        first,
        tests: tests.iter().copied().filter(|test| language(test) == Some(chosen)).collect(),
    };
    match chosen {
        Language::Go => suite.go(),
        Language::Python => suite.python(),
        Language::Rust => suite.rust(),
        Language::JavaScript | Language::TypeScript | Language::Tsx => suite.javascript(),
        _ => Vec::new(),
    }
}
