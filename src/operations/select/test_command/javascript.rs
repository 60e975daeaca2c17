//! The `test` script of a package.

use super::{Suite, words_of};
use crate::protocol::digest::languages::Language;
use crate::protocol::path;

/// A `test` script that takes files.
struct Runner {
    script: &'static str,
    /// What its tests may import.
    module: &'static str,
    /// What makes it run once, and take its arguments as files.
    options: &'static [&'static str],
    /// The files that may set it up, without their extensions.
    settings: &'static [&'static str],
    /// The extensions of the tests that it finds.
    extensions: &'static str,
}

const VITEST: Runner = Runner {
    script: "vitest",
    module: "vitest",
    options: &["--run"],
    settings: &["vitest.config", "vite.config", "vitest.workspace"],
    extensions: "js jsx mjs cjs ts tsx mts cts",
};
const RUNNERS: [Runner; 4] = [
    Runner { script: "vitest run", options: &[], ..VITEST },
    VITEST,
    Runner {
        script: "jest",
        module: "@jest/globals",
        options: &["--runTestsByPath"],
        settings: &["jest.config"],
        extensions: "js jsx ts tsx",
    },
    Runner {
        script: "node --test",
        module: "node:test",
        options: &[],
        settings: &[],
        extensions: "js mjs cjs",
    },
];
const OTHER_RUNNERS: [&str; 3] = ["@playwright/test", "bun:test", "cypress"];
/// A script with another option may choose other files than it is given.
const HARMLESS_OPTIONS: [&str; 7] =
    ["--run", "--coverage", "--verbose", "--silent", "--ci", "--runInBand", "--passWithNoTests"];
/// So may settings that have one of these.
const CHOICES: [&str; 9] = [
    "root",
    "testMatch",
    "testRegex",
    "testPathIgnore",
    "projects",
    "include",
    "exclude",
    "dir:",
    "orkspace",
];

fn imports(suite: &Suite, module: &str) -> bool {
    ['"', '\''].iter().any(|quote| suite.first.new.contains(&format!("{quote}{module}{quote}")))
}

impl Runner {
    /// Whether it takes the test as things are set up in a package. `own_settings` are those in its manifest.
    fn takes(&self, suite: &Suite, package: &str, own_settings: String) -> bool {
        let name = path::file_name(&suite.first.path);
        let is_found = self.extensions.split(' ').any(|extension| extension == path::extension(name))
            && (self.settings.is_empty() || name.contains(".test.") || name.contains(".spec."));
        let mut others =
            RUNNERS.iter().map(|it| it.module).chain(OTHER_RUNNERS).filter(|other| *other != self.module);
        let files = self.settings.iter().flat_map(|stem| {
            ["js", "cjs", "mjs", "ts", "mts", "json"].map(|it| path::join(package, &format!("{stem}.{it}")))
        });
        let mut settings = files.filter_map(|file| suite.memory.text(&file)).chain([own_settings]);
        is_found
            && !others.any(|other| imports(suite, other))
            && !settings.any(|text| CHOICES.iter().any(|it| text.contains(it)))
    }
}

pub fn command(suite: &Suite) -> Option<Vec<String>> {
    let Some((package, _, manifest)) = suite.above(&["package.json"]).next() else {
        let is_plain =
            imports(suite, "node:test") && Language::of(&suite.first.path) == Some(Language::JavaScript);
        return is_plain.then(|| words_of(&["node", "--test"], suite.files("")?))?;
    };
    let manifest: serde_json::Value = serde_json::from_str(&manifest).ok()?;
    let script = manifest["scripts"]["test"].as_str()?;
    let (runner, options) =
        RUNNERS.iter().find_map(|runner| Some((runner, script.strip_prefix(runner.script)?)))?;
    let is_harmless = |option: &str| option.is_empty() || HARMLESS_OPTIONS.contains(&option);
    if !options.split(' ').all(is_harmless) || !runner.takes(suite, package, manifest["jest"].to_string()) {
        return None;
    }
    let locks = ["yarn.lock", "pnpm-lock.yaml", "pnpm-workspace.yaml", "package-lock.json"];
    let (manager, in_folder, start): (_, _, &[&str]) =
        match suite.above(&locks).next().map(|(_, name, _)| name) {
            Some("yarn.lock") => ("yarn", "--cwd", &["test"]),
            Some("pnpm-lock.yaml" | "pnpm-workspace.yaml") => ("pnpm", "--dir", &["test"]),
            _ => ("npm", "--prefix", &["test", "--"]),
        };
    let folder: &[&str] = if package.is_empty() { &[] } else { &[in_folder, package] };
    let more: &[&str] =
        if options.contains("--run ") || options.ends_with("--run") { &[] } else { runner.options };
    words_of(&[&[manager], folder, start, more].concat(), suite.files(package)?)
}
