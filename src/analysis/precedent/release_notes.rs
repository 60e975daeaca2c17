//! What a commit says of itself in the project's release notes. Many say "fixed" or name an advisory only there.

use super::announcement::cites_advisory;
use crate::analysis::code::diff::{self, FileChange};
use crate::protocol::path;

/// A commit that adds more lines than this writes up a release, and not itself.
const LONGEST_ENTRY: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entry {
    Fix,
    Security,
}

/// Whether a file is a changelog, or one of the fragments that a tool makes it from.
pub fn are_in(file: &str) -> bool {
    const NAMES: [&str; 9] = [
        "changelog",
        "changelogs",
        "changes",
        "history",
        "news",
        "newsfragments",
        "releasenotes",
        "release-notes",
        "release_notes",
    ];
    let is_named = |name: &str| NAMES.contains(&name.split('.').next().unwrap_or_default());
    let lower = file.to_ascii_lowercase();
    let is_text = ["", "md", "rst", "txt", "adoc", "rdoc"].contains(&path::extension(&lower).as_str())
        || path::file_name(&lower) == "changes.xml";
    let is_fragment =
        is_text || lower.contains("releasenotes/") || kind_named(path::file_name(&lower)).is_some();
    (is_text && is_named(path::file_name(&lower)))
        || (is_fragment && path::parent(&lower).split('/').any(is_named))
}

/// The kind that a lower-case heading such as `bug fixes`, or a fragment's name such as `12.bugfix.rst`, stands for.
fn kind_named(name: &str) -> Option<Entry> {
    let kind = |word: &str| match word {
        "security" => Some(Entry::Security),
        "fix" | "fixed" | "fixes" | "bugfix" | "bugfixes" => Some(Entry::Fix),
        _ => None,
    };
    name.split(['.', ' ', ':', '*', '#']).filter_map(kind).max()
}

/// The nearest heading above a line: one of Markdown or reStructuredText, or a key at the margin.
fn heading_above<'t>(lines: &[&'t str], position: usize) -> &'t str {
    let is_rule = |line: &&str| line.len() > 2 && line.trim_end().chars().all(|c| "-=~^".contains(c));
    let is_heading = |at: &usize| {
        let (line, below) = (lines[*at].trim_end(), lines.get(at + 1));
        let is_label =
            line.starts_with(char::is_alphabetic) && (line.ends_with(':') || below.is_some_and(is_rule));
        is_label || line.starts_with('#') || (line.starts_with("**") && line.ends_with("**"))
    };
    (0..=position).rev().find(is_heading).map_or("", |at| lines[at])
}

/// What the lines that a change adds to release notes call it.
pub fn entry(change: &FileChange) -> Option<Entry> {
    /// A longer heading is the title of one change.
    const LONGEST_HEADING: usize = 4;
    let (old, new) = (diff::lines(&change.old), diff::lines(&change.new));
    let added = diff::hunks(&old, &new).into_iter().flat_map(|hunk| hunk.new);
    let added = Vec::from_iter(added.filter(|line| new[*line].contains(char::is_alphabetic)));
    let last = *added.last().filter(|_| added.len() <= LONGEST_ENTRY || old.is_empty())?;
    // Sphinx writes an advisory as :ghsa:`id`.
    let has_advisory = |line: &usize| cites_advisory(&new[*line].to_lowercase().replace(":`", "-"));
    if added.iter().any(has_advisory) {
        return Some(Entry::Security);
    }
    let heading = heading_above(&new, last).to_lowercase();
    let by_heading = kind_named(&heading).filter(|_| heading.split_whitespace().count() <= LONGEST_HEADING);
    let says_fix = |line: &usize| {
        let line = new[*line].to_lowercase();
        let text = line.trim_start().strip_prefix(['-', '*']).unwrap_or_default().trim_start();
        ["fix ", "fixed ", "fixes ", "fix:"].iter().any(|word| text.starts_with(word))
            || line.contains("type=\"fix\"")
    };
    let by_name = || kind_named(&path::file_name(&change.path).to_lowercase());
    by_heading.or_else(by_name).or_else(|| added.iter().any(says_fix).then_some(Entry::Fix))
}

#[cfg(test)]
mod tests {
    use super::Entry::{Fix, Security};
    use super::*;

    #[test]
    fn an_entry_is_known_by_its_heading_its_file_or_its_advisory() {
        let log = "# Changelog\n\n### Added\n\n- Pools\n\n### Fixed\n\n- A hang\n";
        for (file, old, new, expected) in [
            ("CHANGELOG.md", log, format!("{log}- Empty input\n"), Some(Fix)),
            ("CHANGELOG.md", log, log.replace("- Pools", "- Pools\n- A way to fix files"), None),
            (
                "CHANGELOG.md",
                log,
                log.replace("- Pools", "- Pools\n- A limit, for CVE-2025-1"),
                Some(Security),
            ),
            ("NEWS", "Bug fixes\n---------\n", "Bug fixes\n---------\n* Empty input\n".into(), Some(Fix)),
            ("CHANGES/12.bugfix.rst", "", "Empty input.\n".into(), Some(Fix)),
            ("CHANGES.rst", "", "-   Fix the empty list.\n".into(), Some(Fix)),
            ("CHANGES.rst", "", "-   Escape keys. :ghsa:`h75v-3vvj`\n".into(), Some(Security)),
            ("src/changes/changes.xml", "", "<action type=\"fix\">Empty input</action>".into(), Some(Fix)),
            ("CHANGES/12.feature.rst", "", "Pools.\n".into(), None),
            ("releasenotes/notes/a.yaml", "", "---\nsecurity:\n  - Escapes names.\n".into(), Some(Security)),
        ] {
            assert!(are_in(file), "{file}");
            assert_eq!(entry(&FileChange::new(file, old.into(), new.clone())), expected, "{new}");
        }
        assert!(!are_in("src/history.rs") && !are_in("src/news/feed.py"));
    }
}
