//! What a file is for, by its path.

use crate::protocol::digest::languages::Language;
use crate::protocol::path;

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
pub fn is_test(file: &str) -> bool {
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

/// Whether a file's own name says that it is a test.
pub fn is_named_as_test(file: &str) -> bool {
    // A template is named after the file that is made from it.
    let name = path::file_name(file).trim_end_matches(".in");
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let lower = stem.to_ascii_lowercase();
    ["test_", "test-"].iter().any(|prefix| lower.starts_with(prefix))
        || ["_test", "_tests", "-test", ".test", "_spec", ".spec"]
            .iter()
            .any(|suffix| lower.ends_with(suffix))
        || ["Test", "Tests"].iter().any(|suffix| stem.ends_with(suffix))
        || ["test", "tests", "conftest"].contains(&lower.as_str())
}

/// Whether a test file can be run, and is no data or list of other tests.
pub fn is_runnable(test: &str) -> bool {
    const LISTS_AND_DATA: [&str; 12] =
        ["", "mk", "am", "in", "build", "csproj", "h", "json", "toml", "yaml", "yml", "xml"];
    let is_helper = ["conftest.py", "__init__.py", "mod.rs"].contains(&path::file_name(test));
    is_code(test)
        && !is_helper
        && !in_directory(test, &FIXTURES)
        && !LISTS_AND_DATA.contains(&path::extension(test).as_str())
}

/// The words of a file's name that a test shares with what it tests: `cart` for `CartTests.cs` and `t7001-cart.sh`.
pub fn topic(file: &str) -> String {
    const MARKS: [&str; 5] = ["test", "tests", "spec", "fixture", "t"];
    let stem = path::file_name(file).split('.').next().unwrap_or_default();
    let is_only_an_entry_point = ["index", "mod", "lib", "main", "__init__"].contains(&stem);
    let stem = if is_only_an_entry_point { path::file_name(path::parent(file)) } else { stem };
    let words = crate::analysis::words::split(stem).into_iter().map(str::to_lowercase);
    words.filter(|word| !MARKS.contains(&word.as_str()) && word.parse::<u32>().is_err()).collect()
}

/// A Rust file up to its own tests. They stay when a fix is undone, so they are no part of it.
pub fn without_inline_tests<'a>(path: &str, source: &'a str) -> &'a str {
    let opens_module = |(at, mark): &(usize, &str)| {
        source[at + mark.len()..].lines().next().is_some_and(|line| line.ends_with('{'))
    };
    let start =
        path.ends_with(".rs").then(|| source.match_indices("\n#[cfg(test)]\nmod ").find(opens_module));
    start.flatten().map_or(source, |(at, _)| &source[..=at])
}

/// The same for files between which code can be copied, such as a C file and a header.
pub fn family(file: &str) -> String {
    Language::of(file).map_or_else(|| path::extension(file), |language| language.family().to_owned())
}

/// The words of a file's name but those to leave out, and its extension.
fn name_without(file: &str, left_out: &[&str]) -> String {
    let stem = path::file_name(file).split('.').next().unwrap_or_default().to_ascii_lowercase();
    let words: Vec<_> = stem.split(['_', '-']).filter(|word| !left_out.contains(word)).collect();
    format!("{}.{}", words.join("_"), path::extension(file))
}

/// The name by which a file's tests refer to it.
pub fn subject(file: &str) -> String {
    name_without(file, &[])
}

/// The [`subject`] that a test is named after, as `test_auth.py` is after `auth.py`.
pub fn tested(test: &str) -> Option<String> {
    is_test(test).then(|| name_without(test, &["test", "tests", "spec"]))
}

pub fn is_prose(file: &str) -> bool {
    let name = path::file_name(file).to_ascii_lowercase();
    let manifest = name.starts_with("requirements") || name == "cmakelists.txt";
    (["md", "mdx", "markdown", "rst", "txt", "adoc", "org", "tex"].contains(&path::extension(file).as_str())
        && !manifest)
        || ["readme", "license", "notice", "authors", "contributing"].contains(&name.as_str())
        || ["changelog", "changes", "history", "news", "release-notes"].contains(&name.as_str())
}

/// Whether a file was made by a tool or copied from elsewhere, or is one of our own.
pub fn is_derived(file: &str) -> bool {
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

/// Whether someone wrote the file for a machine to act on.
pub fn is_code(file: &str) -> bool {
    let data =
        ["jsonl", "csv", "tsv", "log", "svg", "patch", "diff"].contains(&path::extension(file).as_str());
    !(is_prose(file) || is_derived(file) || data)
}

/// Whether a file is part of the program itself, and not of its tests, examples, settings or data.
pub fn is_source(file: &str) -> bool {
    const SETTINGS_AND_DATA: [&str; 16] = [
        "json", "jsonc", "json5", "toml", "yaml", "yml", "ini", "cfg", "mod", "po", "pot", "png", "jpg",
        "gif", "ico", "pdf",
    ];
    const ASIDE: [&str; 9] = [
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
    !file.starts_with('.')
        && !SETTINGS_AND_DATA.contains(&path::extension(file).as_str())
        && !in_project_folder(file, &ASIDE)
        && is_code(file)
        && !is_test(file)
}

#[cfg(test)]
mod tests {
    use super::{is_source, is_test, subject, tested, topic};

    #[test]
    fn a_path_tells_sources_from_tests_and_examples() {
        for (file, source, test) in [
            ("app/src/main/java/com/example/Cart.java", true, false),
            ("src/docs/render.ts", true, false),
            ("packages/shop/examples/cart.ts", false, false),
            ("t/t7001-mv.sh", false, true),
            ("src/t/table.c", true, false),
            ("src/Shop.Core.Test/CartFixture.cs", false, true),
            ("src/Shop/CartTests.cs", false, true),
            ("src/Shop/Latest.cs", true, false),
            ("rpm/shop.spec.in", true, false),
        ] {
            assert_eq!((is_source(file), is_test(file)), (source, test), "{file}");
        }
        assert_eq!(
            ["t/t7001-cart.sh", "CartTests.cs", "cart/index.ts", "cart.spec.ts"].map(topic),
            ["cart"; 4]
        );
    }

    #[test]
    fn a_test_is_named_after_its_subject() {
        for (test, file, expected) in [
            ("tests/test_auth.py", "app/auth.py", true),
            ("rate_limit_test.go", "rate_limit.go", true),
            ("rate-limit.spec.ts", "src/Rate_Limit.ts", true),
            ("tests/test_auth.py", "auth.go", false),
            ("tests/test_auth.py", "oauth.py", false),
            ("lib/auth.py", "app/auth.py", false),
        ] {
            assert_eq!(tested(test) == Some(subject(file)), expected, "{test} and {file}");
        }
    }
}
