//! The one answer to what a file is for. Its path gives a guess, which the project's settings and its
//! `.gitattributes` correct.

use std::fmt;
use std::sync::Arc;

use super::attributes::Attributes;
use super::file_names::{is_named_as_test, is_prose};
use crate::analysis::conventions::Conventions;
use crate::protocol::path;

/// What a file is for.
#[derive(Clone, Copy, Debug)]
pub struct Role {
    /// It is part of the program itself, and not of its tests, examples, settings or data.
    pub is_source: bool,
    /// It is a test, or data for one.
    pub is_test: bool,
    /// It is a test that can be run, and no data, helper or list of other tests.
    pub is_runnable: bool,
    /// Someone wrote it for a machine to act on.
    pub is_code: bool,
    /// It was made by a tool or copied from elsewhere, or is one of our own.
    pub is_derived: bool,
    /// It would be code, but `.gitattributes` marks it as generated or vendored.
    pub is_marked_code: bool,
    /// The program behaves the same whatever it says: a test, prose, an example, or the settings of a tool.
    pub is_inert: bool,
}

impl Role {
    /// Whether it is code that is no test: a source, an example, a build script or settings.
    pub fn is_working_code(self) -> bool {
        self.is_code && !self.is_test
    }
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self { is_source: true, .. } => "a source",
            Self { is_runnable: true, .. } => "a test",
            Self { is_test: true, .. } => "a test's helper or data",
            Self { is_derived: true, .. } => "generated, vendored or ours",
            Self { is_code: true, .. } => "code beside the program",
            _ => "prose or data",
        })
    }
}

pub struct Roles<'a> {
    pub conventions: Arc<Conventions>,
    attributes: Option<Attributes<'a>>,
}

impl<'a> Roles<'a> {
    /// `read` gives the content of a `.gitattributes` by its path.
    pub fn new(conventions: Arc<Conventions>, read: impl Fn(&str) -> Vec<u8> + 'a) -> Self {
        Self { conventions, attributes: Some(Attributes::new(read)) }
    }

    /// For the index, which lists candidates for every branch. Each call checks them against its own attributes.
    pub fn without_attributes(conventions: &Arc<Conventions>) -> Self {
        Self { conventions: Arc::clone(conventions), attributes: None }
    }

    pub fn has_list_of_sources(&self) -> bool {
        !self.conventions.sources.is_empty()
    }

    pub fn of(&self, file: &str) -> Role {
        let Conventions { sources, tests, .. } = &*self.conventions;
        let is_marked = self.attributes.as_ref().is_some_and(|it| it.mark_as_derived(file));
        let looks_derived = looks_derived(file);
        let looks_like_code = !(looks_derived || is_prose(file) || has_extension(file, &DATA));
        let is_code = looks_like_code && !is_marked;
        let (is_listed_test, looks_like_test) = (tests.is_match(file), looks_like_test(file));
        let may_be_source = match sources.is_empty() {
            true => is_code && !looks_like_test && !is_beside_the_program(file),
            false => sources.is_match(file) && !is_named_as_test(file),
        };
        let is_source = may_be_source && !is_listed_test && !is_marked;
        let is_test = is_listed_test || (looks_like_test && !is_source);
        Role {
            is_source,
            is_test,
            is_runnable: is_test && is_code && !is_test_aid(file),
            is_code,
            is_derived: is_marked || looks_derived,
            is_marked_code: is_marked && looks_like_code,
            is_inert: is_test || (!is_source && (is_document(file) || is_about_the_program(file))),
        }
    }
}

const DATA: [&str; 7] = ["jsonl", "csv", "tsv", "log", "svg", "patch", "diff"];

fn has_extension(file: &str, extensions: &[&str]) -> bool {
    extensions.contains(&path::extension(file).as_str())
}

fn in_directory(file: &str, names: &[&str]) -> bool {
    path::parent(file)
        .split('/')
        .any(|directory| names.iter().any(|name| name.eq_ignore_ascii_case(directory)))
}

/// Whether a file is in a folder of one of these names that is no package. Below `src` or `java`, a folder
/// called `example` or `docs` is part of the program.
fn in_project_folder(file: &str, names: &[&str]) -> bool {
    const SOURCE_ROOTS: [&str; 8] = ["src", "java", "kotlin", "scala", "lib", "app", "pkg", "internal"];
    let mut folders = path::parent(file).split('/').take_while(|folder| !SOURCE_ROOTS.contains(folder));
    folders.any(|folder| names.iter().any(|name| name.eq_ignore_ascii_case(folder)))
}

/// The folders of data for tests.
const FIXTURES: [&str; 4] = ["testdata", "fixtures", "__fixtures__", "__snapshots__"];

/// Whether a file is a test, or data for one.
fn looks_like_test(file: &str) -> bool {
    let folders = ["test", "tests", "testing", "testsuite", "__tests__", "e2e", "androidTest"];
    // .NET has a project for the tests of each other, such as `Shop.Tests` or `Shop.Test.Common`.
    let is_test_project = |folder: &str| {
        folder.split('.').skip(1).any(|part| part.ends_with("Test") || part.ends_with("Tests"))
    };
    in_directory(file, &folders)
        || in_directory(file, &FIXTURES)
        || in_project_folder(file, &["t"])
        || path::parent(file).split('/').any(is_test_project)
        || is_named_as_test(file)
}

/// Whether a file was made by a tool or copied from elsewhere, or is one of our own.
fn looks_derived(file: &str) -> bool {
    let name = path::file_name(file).to_ascii_lowercase();
    in_directory(
        file,
        &["vendor", "third_party", "node_modules", "dist", "site-packages", "__pycache__", ".gitscars"],
    ) || [
        ".lock",
        "-lock.json",
        "-lock.yaml",
        "shrinkwrap.json",
        ".min.js",
        ".min.css",
        ".map",
        ".snap",
        ".pb.go",
        "_pb2.py",
    ]
    .iter()
    .any(|suffix| name.ends_with(suffix))
        || name == "go.sum"
}

/// Whether a file among the tests is a helper, data or a list of other tests.
fn is_test_aid(file: &str) -> bool {
    const LISTS_AND_DATA: [&str; 12] =
        ["", "mk", "am", "in", "build", "csproj", "h", "json", "toml", "yaml", "yml", "xml"];
    ["conftest.py", "__init__.py", "mod.rs"].contains(&path::file_name(file))
        || in_directory(file, &FIXTURES)
        || has_extension(file, &LISTS_AND_DATA)
}

/// Whether a file is among the settings, the assets, the docs or the examples.
fn is_beside_the_program(file: &str) -> bool {
    const SETTINGS_AND_ASSETS: [&str; 16] = [
        "json", "jsonc", "json5", "toml", "yaml", "yml", "ini", "cfg", "mod", "po", "pot", "png", "jpg",
        "gif", "ico", "pdf",
    ];
    file.starts_with('.') || has_extension(file, &SETTINGS_AND_ASSETS) || in_project_folder(file, &DOCS)
}

/// The folders of docs, examples and benchmarks.
const DOCS: [&str; 9] = [
    "doc",
    "docs",
    "documentation",
    "example",
    "examples",
    "playground",
    "benches",
    "benchmarks",
    "changelog",
];

/// Whether a file is prose for people alone. A program may read a template, and any plain text but a README's kind.
fn is_document(file: &str) -> bool {
    let is_plain_text = has_extension(file, &["txt"]) && !is_prose(&file[..file.len() - ".txt".len()]);
    is_prose(file) && !is_plain_text && !in_directory(file, &["templates", "prompts"])
}

/// Whether a file is among those, the release notes, or the settings of CI and other tools.
fn is_about_the_program(file: &str) -> bool {
    let is_read_by_it = [".env", ".htaccess"].iter().any(|name| file.starts_with(name));
    (file.starts_with('.') && !is_read_by_it)
        || in_project_folder(file, &DOCS)
        || in_directory(file, &["releasenotes"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_sources_from_tests_and_examples() {
        let roles = Roles::without_attributes(&Arc::default());
        for (file, expected) in [
            ("app/src/main/java/com/example/Cart.java", "a source"),
            ("src/docs/render.ts", "a source"),
            ("packages/shop/examples/cart.ts", "code beside the program"),
            ("t/t7001-mv.sh", "a test"),
            ("src/t/table.c", "a source"),
            ("src/Shop.Core.Test/CartFixture.cs", "a test"),
            ("src/Shop/CartTests.cs", "a test"),
            ("src/Shop/Latest.cs", "a source"),
            ("rpm/shop.spec.in", "a source"),
            ("tests/conftest.py", "a test's helper or data"),
            ("vendor/zlib/inflate.c", "generated, vendored or ours"),
            ("README.md", "prose or data"),
            ("CHANGES/12.bugfix", "prose or data"),
        ] {
            assert_eq!(roles.of(file).to_string(), expected, "{file}");
        }
    }

    #[test]
    fn text_that_a_program_may_read_is_not_inert() {
        let roles = Roles::without_attributes(&Arc::default());
        for file in ["README.txt", "docs/usage.txt", "src/NOTES.md", ".github/workflows/ci.yml"] {
            assert!(roles.of(file).is_inert, "{file}");
        }
        for file in ["constraints.txt", "requirements/base.txt", "web/robots.txt", "app/templates/mail.md"] {
            assert!(!roles.of(file).is_inert, "{file}");
        }
    }

    #[test]
    fn settings_and_attributes_correct_the_path() {
        let conventions = Conventions::new(&["src".into(), "testing".into()], &["src/checks".into()], &[]);
        let roles = Roles::new(Arc::new(conventions), |file| match file {
            ".gitattributes" => b"*.gen.c linguist-generated\n".into(),
            "src/own/.gitattributes" => b"*.gen.c -linguist-generated\n".into(),
            _ => Vec::new(),
        });
        for (file, expected) in [
            ("testing/runner.py", "a source"),
            ("tools/release.py", "code beside the program"),
            ("src/checks/all.sh", "a test"),
            ("src/cart_test.go", "a test"),
            ("src/table.gen.c", "generated, vendored or ours"),
            ("src/own/table.gen.c", "a source"),
        ] {
            assert_eq!(roles.of(file).to_string(), expected, "{file}");
        }
    }
}
