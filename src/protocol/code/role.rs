//! What a file is for, by its path.

use crate::protocol::path;

fn in_directory(file: &str, names: &[&str]) -> bool {
    path::parent(file)
        .split('/')
        .any(|directory| names.iter().any(|name| name.eq_ignore_ascii_case(directory)))
}

/// Whether a file is a test, or data for one.
pub fn is_test(file: &str) -> bool {
    let name = path::file_name(file).to_ascii_lowercase();
    let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
    in_directory(file, &["test", "tests", "__tests__", "testdata", "fixtures", "e2e"])
        || ["test_", "test-"].iter().any(|prefix| stem.starts_with(prefix))
        || ["_test", "_tests", "-test", ".test", "_spec", ".spec"].iter().any(|suffix| stem.ends_with(suffix))
        || ["test", "tests", "conftest"].contains(&stem)
}

/// Whether `test` is named as the test of `file`, as `test_auth.py` is of `auth.py`.
pub fn is_test_of(test: &str, file: &str) -> bool {
    let stem =
        |file: &'_ str| path::file_name(file).split('.').next().unwrap_or_default().to_ascii_lowercase();
    let subject = || {
        stem(test)
            .split(['_', '-'])
            .filter(|word| !["test", "tests", "spec"].contains(word))
            .collect::<Vec<_>>()
            .join("_")
    };
    is_test(test)
        && path::extension(test) == path::extension(file)
        && subject() == stem(file).replace('-', "_")
}

pub fn is_prose(file: &str) -> bool {
    let name = path::file_name(file).to_ascii_lowercase();
    let manifest = name.starts_with("requirements") || name == "cmakelists.txt";
    (["md", "mdx", "markdown", "rst", "txt", "adoc", "org", "tex"].contains(&path::extension(file).as_str())
        && !manifest)
        || ["readme", "license", "changelog", "notice", "authors", "contributing"].contains(&name.as_str())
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
