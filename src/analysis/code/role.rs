//! What a file is for, by its path.

use crate::protocol::digest::languages::Language;
use crate::protocol::path;

fn in_directory(file: &str, names: &[&str]) -> bool {
    path::parent(file)
        .split('/')
        .any(|directory| names.iter().any(|name| name.eq_ignore_ascii_case(directory)))
}

/// Whether a file is a test, or data for one.
pub fn is_test(file: &str) -> bool {
    let folders = ["t", "test", "tests", "testing", "testsuite", "__tests__", "testdata", "fixtures", "e2e"];
    in_directory(file, &folders) || is_named_as_test(file)
}

/// Whether a file's own name says that it is a test.
pub fn is_named_as_test(file: &str) -> bool {
    let name = path::file_name(file).to_ascii_lowercase();
    let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
    ["test_", "test-"].iter().any(|prefix| stem.starts_with(prefix))
        || ["_test", "_tests", "-test", ".test", "_spec", ".spec"].iter().any(|suffix| stem.ends_with(suffix))
        || ["test", "tests", "conftest"].contains(&stem)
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
        && !in_directory(file, &ASIDE)
        && is_code(file)
        && !is_test(file)
}

#[cfg(test)]
mod tests {
    use super::{subject, tested};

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
