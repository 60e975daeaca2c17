//! What a file's name says about its type, and about which other files belong with it.

use crate::protocol::digest::languages::Language;
use crate::protocol::path;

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

/// The words of a file's name that a test shares with what it tests: `cart` for `CartTests.cs` and `t7001-cart.sh`.
pub fn topic(file: &str) -> String {
    const MARKS: [&str; 5] = ["test", "tests", "spec", "fixture", "t"];
    let stem = path::file_name(file).split('.').next().unwrap_or_default();
    let is_only_an_entry_point = ["index", "mod", "lib", "main", "__init__"].contains(&stem);
    let stem = if is_only_an_entry_point { path::file_name(path::parent(file)) } else { stem };
    let words = crate::analysis::words::split(stem).into_iter().map(str::to_lowercase);
    words.filter(|word| !MARKS.contains(&word.as_str()) && word.parse::<u32>().is_err()).collect()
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
pub fn tested(test: &str) -> String {
    name_without(test, &["test", "tests", "spec"])
}

pub fn is_prose(file: &str) -> bool {
    let name = path::file_name(file).to_ascii_lowercase();
    let manifest = name.starts_with("requirements") || name == "cmakelists.txt";
    (["md", "mdx", "markdown", "rst", "rdoc", "txt", "adoc", "org", "tex", "bugfix"]
        .contains(&path::extension(file).as_str())
        && !manifest)
        || ["readme", "license", "notice", "authors", "contributing"].contains(&name.as_str())
        || ["changelog", "changes", "changes.xml", "history", "news", "release-notes"]
            .contains(&name.as_str())
}

#[cfg(test)]
mod tests {
    use super::{subject, tested, topic};

    #[test]
    fn a_test_shares_its_topic_with_what_it_tests() {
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
        ] {
            assert_eq!(tested(test) == subject(file), expected, "{test} and {file}");
        }
    }
}
