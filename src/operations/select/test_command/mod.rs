//! The command that runs some tests, where the nearest manifest makes it certain.

mod go;
mod javascript;
mod python;
mod rust;

use crate::analysis::code::diff::FileChange;
use crate::analysis::code::{file_names, test_cases};
use crate::protocol::digest::languages::Language;
use crate::protocol::path;
use crate::repository::memory::Memory;

/// The tests of a fix that are in one language.
struct Suite<'a> {
    memory: &'a Memory<'a>,
    /// A test or, without any, a fixed file.
    first: &'a FileChange,
    tests: Vec<&'a FileChange>,
    /// Whether the command is for a drafted scar, and so is tried by `verify` before anyone relies on it.
    is_draft: bool,
}

fn words_of(words: &[&str], arguments: impl IntoIterator<Item = String>) -> Option<Vec<String>> {
    Some(words.iter().map(|word| (*word).to_owned()).chain(arguments).collect())
}

/// The path of a file from a folder above it.
fn below<'f>(folder: &str, file: &'f str) -> &'f str {
    file.strip_prefix(folder).unwrap_or(file).trim_start_matches('/')
}

impl Suite<'_> {
    /// The files to name, from a folder. Helpers are not run themselves.
    fn files(&self, folder: &str) -> Option<Vec<String>> {
        let run = self.tests.iter().filter(|test| test_cases::are_in(&test.path, &test.new));
        let own = run.filter(|test| path::is_within(&test.path, folder));
        Some(own.map(|test| below(folder, &test.path).to_owned()).collect())
            .filter(|it: &Vec<_>| !it.is_empty())
    }

    /// The folders above the test that have one of these files, the nearest first, each with that file's text.
    fn above<'n>(&self, names: &'n [&'n str]) -> impl Iterator<Item = (&str, &'n str, String)> {
        let in_folder = move |folder| {
            let files = names.iter().filter(move |name| self.memory.exists(&path::join(folder, name)));
            files.filter_map(move |name| Some((folder, *name, self.memory.text(&path::join(folder, name))?)))
        };
        path::ancestors(&self.first.path).skip(1).flat_map(in_folder)
    }
}

/// The command for the language of the first test, to be run from the root. It is empty where that would be a guess.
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
        is_draft: !fixed.is_empty(),
        tests: tests.iter().copied().filter(|test| language(test) == Some(chosen)).collect(),
    };
    let command = match chosen {
        Language::Go => go::command(&suite),
        Language::Python => python::command(&suite),
        Language::Rust => rust::command(&suite),
        Language::JavaScript | Language::TypeScript | Language::Tsx => javascript::command(&suite),
        _ => None,
    };
    command.unwrap_or_default()
}
