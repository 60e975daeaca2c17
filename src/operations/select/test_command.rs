//! The command that runs some tests, where the nearest manifest makes it certain.

use std::collections::BTreeSet;

use crate::analysis::code::diff::FileChange;
use crate::analysis::code::{file_names, inline_tests, test_cases};
use crate::protocol::digest::languages::Language;
use crate::protocol::path;
use crate::repository::memory::Memory;

/// The files that set up a Python project, each with what shows that it uses pytest.
const PYTHON_SETTINGS: [(&str, &str); 9] = [
    ("requirements.txt", "pytest"),
    ("requirements-dev.txt", "pytest"),
    ("pytest.ini", ""),
    ("pyproject.toml", "pytest"),
    ("setup.cfg", "pytest"),
    ("tox.ini", "pytest"),
    ("conftest.py", ""),
    ("setup.py", "pytest"),
    ("manage.py", "pytest"),
];
/// The `test` scripts that take files, each with the module that its tests may import, and what ends its watching.
const SCRIPTS: [(&str, &str, &[&str]); 4] = [
    ("vitest run", "vitest", &[]),
    ("vitest", "vitest", &["--run"]),
    ("jest", "@jest/globals", &[]),
    ("node --test", "node:test", &[]),
];
/// A script with another option may choose other files than it is given.
const HARMLESS_OPTIONS: [&str; 7] =
    ["--run", "--coverage", "--verbose", "--silent", "--ci", "--runInBand", "--passWithNoTests"];
const OTHER_RUNNERS: [&str; 3] = ["@playwright/test", "bun:test", "cypress"];

/// The tests of a fix that are in one language.
struct Suite<'a> {
    memory: &'a Memory<'a>,
    /// A test or, without any, a fixed file.
    first: &'a FileChange,
    tests: Vec<&'a FileChange>,
}

fn command(words: &[&str], arguments: impl IntoIterator<Item = String>) -> Option<Vec<String>> {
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

    fn go(&self) -> Option<Vec<String>> {
        let (module, ..) = self.above(&["go.mod"]).next()?;
        // A tag of the project's own keeps a test out of a plain run.
        let is_tagged = |line: &str| {
            line.starts_with("//go:build") && !["linux", "unix", "!"].iter().any(|it| line.contains(it))
        };
        if self.first.new.lines().any(is_tagged) {
            return None;
        }
        let package = |file: &&FileChange| format!("./{}", below(module, path::parent(&file.path)));
        let packages: BTreeSet<_> = self.tests.iter().chain([&self.first]).map(package).collect();
        let words: &[&str] = if module.is_empty() { &["go", "test"] } else { &["go", "test", "-C", module] };
        command(words, packages)
    }

    fn python(&self) -> Option<Vec<String>> {
        let names = PYTHON_SETTINGS.map(|(name, _)| name);
        let settings: Vec<_> = self.above(&names).collect();
        let uses_pytest = |(_, name, text): &(&str, &str, String)| {
            PYTHON_SETTINGS.iter().any(|(known, sign)| known == name && text.contains(sign))
        };
        // Django's tests run only with its settings, and a runner of the project's own may set up anything.
        let needs_django =
            self.first.new.contains("django") || settings.iter().any(|(_, name, _)| *name == "manage.py");
        let has_django = settings.iter().any(|it| uses_pytest(it) && it.2.contains("DJANGO_SETTINGS_MODULE"));
        if needs_django && !has_django {
            return None;
        }
        // `python3 -m` finds the project only from its own folder.
        let is_at_root = settings.iter().all(|(folder, name, _)| folder.is_empty() || *name == "conftest.py");
        if is_at_root && (settings.iter().any(uses_pytest) || self.first.new.contains("import pytest")) {
            return command(&["python3", "-m", "pytest"], self.files("")?);
        }
        let is_plain = self.first.new.contains("unittest") && !self.first.new.contains("pytest");
        let needs_no_install = is_at_root && !self.memory.present.may_have("src");
        (is_plain && needs_no_install).then(|| command(&["python3", "-m", "unittest"], self.files("")?))?
    }

    fn rust(&self) -> Option<Vec<String>> {
        let (package, _, manifest) = self.above(&["Cargo.toml"]).next()?;
        let mut arguments = Vec::new();
        if !package.is_empty() {
            arguments.extend(["--manifest-path".into(), path::join(package, "Cargo.toml")]);
        }
        // A test that is behind a condition passes without running.
        let lines = self.tests.iter().flat_map(|test| test.new.lines());
        let conditions: String = lines.filter(|line| line.starts_with("#![cfg(")).collect();
        if !test_cases::needs_only_features(&conditions) || manifest.contains("autotests") {
            return None;
        }
        if conditions.contains("feature") || manifest.contains("required-features") {
            arguments.push("--all-features".into());
        }
        for test in self.tests.iter().filter(|test| test_cases::are_in(&test.path, &test.new)) {
            let target = match below(package, &test.path).split('/').collect::<Vec<_>>()[..] {
                ["tests", file] => file.trim_end_matches(".rs"),
                ["tests", folder, ..]
                    if self.memory.exists(&path::join(package, &format!("tests/{folder}/main.rs"))) =>
                {
                    folder
                }
                _ => return None,
            };
            arguments.extend(["--test".into(), target.into()]);
        }
        if self.tests.is_empty() {
            arguments.extend(inline_tests::first_added(&self.first.path, &self.first.old, &self.first.new));
        }
        command(&["cargo", "test"], arguments)
    }

    fn javascript(&self) -> Option<Vec<String>> {
        let imports = |module: &str| {
            ['"', '\''].iter().any(|quote| self.first.new.contains(&format!("{quote}{module}{quote}")))
        };
        let Some((package, _, manifest)) = self.above(&["package.json"]).next() else {
            let is_plain =
                imports("node:test") && Language::of(&self.first.path) == Some(Language::JavaScript);
            return is_plain.then(|| command(&["node", "--test"], self.files("")?))?;
        };
        let manifest: serde_json::Value = serde_json::from_str(&manifest).ok()?;
        let script = manifest["scripts"]["test"].as_str()?;
        let (runner, module, once) = SCRIPTS.iter().find(|(runner, ..)| script.starts_with(runner))?;
        let mut others = SCRIPTS.iter().map(|it| it.1).chain(OTHER_RUNNERS).filter(|other| other != module);
        if others.any(imports)
            || !script[runner.len()..].split(' ').all(|it| it.is_empty() || HARMLESS_OPTIONS.contains(&it))
        {
            return None;
        }
        let locks = ["yarn.lock", "pnpm-lock.yaml", "pnpm-workspace.yaml", "package-lock.json"];
        let (manager, in_folder, start): (_, _, &[&str]) =
            match self.above(&locks).next().map(|(_, name, _)| name) {
                Some("yarn.lock") => ("yarn", "--cwd", &["test"]),
                Some("pnpm-lock.yaml" | "pnpm-workspace.yaml") => ("pnpm", "--dir", &["test"]),
                _ => ("npm", "--prefix", &["test", "--"]),
            };
        let folder: &[&str] = if package.is_empty() { &[] } else { &[in_folder, package] };
        let once: &[&str] = if script.contains("--run") { &[] } else { once };
        command(&[&[manager], folder, start, once].concat(), self.files(package)?)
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
        tests: tests.iter().copied().filter(|test| language(test) == Some(chosen)).collect(),
    };
    let command = match chosen {
        Language::Go => suite.go(),
        Language::Python => suite.python(),
        Language::Rust => suite.rust(),
        Language::JavaScript | Language::TypeScript | Language::Tsx => suite.javascript(),
        _ => None,
    };
    command.unwrap_or_default()
}
