//! `.gitscars/config.yaml`. A mistake in it never stops retrieval: the entry is ignored, and
//! `doctor` names it. That is why it is read line by line, and not as one YAML document.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use super::snapshot::Snapshot;
use crate::analysis::code::roles::Roles;
use crate::analysis::conventions::{self, Conventions};
use crate::protocol::text;

pub const FILE: &str = ".gitscars/config.yaml";

/// The settings that are lists: the project's sources, its tests, and its words for a fix.
const LISTS: [&str; 3] = ["sources", "tests", "fix_words"];

fn items(text: &str) -> impl Iterator<Item = String> {
    // A comma between braces is part of a glob.
    let mut depth = 0;
    let ends_item = move |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    // The brackets of a list may be on other lines, and a glob may have its own.
    let list = text.strip_prefix('[').unwrap_or(text);
    let is_closed = list.matches(']').count() > list.matches('[').count();
    let list = list.strip_suffix(']').filter(|_| is_closed).unwrap_or(list);
    list.split(ends_item)
        .map(|item| item.trim().trim_matches(['"', '\'']).to_owned())
        .filter(|item| !item.is_empty())
}

/// What each file is for, by the settings and the attributes among these files.
pub fn roles<'r>(files: impl Into<Rc<Snapshot<'r>>>) -> Roles<'r> {
    let files = files.into();
    let [sources, tests, fix_words] = Settings::read(&files).lists;
    let conventions = Arc::new(Conventions::new(&sources, &tests, &fix_words));
    // Without its attributes a file counts as written by hand, so more is looked at and not less.
    let log = |error: crate::Error| log::debug!("attributes are not heeded: {}", error.chain());
    Roles::new(conventions, move |file| files.read(file).map_err(log).ok().flatten().unwrap_or_default())
}

pub struct Settings {
    pub abstain_threshold: u32,
    pub top_k: usize,
    /// The entries of each of [`LISTS`].
    lists: [Vec<String>; 3],
    /// The line and the fault of each entry that could not be used.
    pub faults: Vec<(usize, String)>,
}

impl Settings {
    pub const USUAL_THRESHOLD: u32 = 3;

    fn defaults(faults: Vec<(usize, String)>) -> Self {
        Self { abstain_threshold: Self::USUAL_THRESHOLD, top_k: 3, lists: Default::default(), faults }
    }

    fn add_to_list(&mut self, list: usize, line: usize, text: &str) {
        for item in items(text) {
            if LISTS[list] != "fix_words" && conventions::globs(std::slice::from_ref(&item)).is_err() {
                self.faults.push((line, format!("`{item}` is no file, folder or glob")));
            } else {
                self.lists[list].push(item);
            }
        }
    }

    pub fn read(files: &Snapshot) -> Self {
        match files.read(FILE) {
            Ok(bytes) => Self::parse(&text::decode(&bytes.unwrap_or_default())),
            Err(error) => Self::defaults(vec![(1, error.chain())]),
        }
    }

    fn parse(text: &str) -> Self {
        let (mut settings, mut seen) = (Self::defaults(Vec::new()), HashSet::new());
        let (mut open_list, mut is_in_brackets) = (None, false);
        for (line, entry) in (1..).zip(text::with_line_feeds(text).lines()) {
            let entry = entry.split('#').next().unwrap_or_default().trim();
            if entry.is_empty() || entry == "---" {
                continue;
            }
            if let Some(list) = open_list.filter(|_| is_in_brackets || entry.starts_with('[')) {
                is_in_brackets = !entry.ends_with(']');
                settings.add_to_list(list, line, entry);
                continue;
            }
            if let Some((list, item)) = open_list.zip(entry.strip_prefix("- ")) {
                settings.add_to_list(list, line, item);
                continue;
            }
            let (key, value) = entry.split_once(':').unwrap_or((entry, ""));
            open_list = LISTS.iter().position(|name| name.eq_ignore_ascii_case(key.trim()));
            if let Some(list) = open_list {
                is_in_brackets = value.trim().starts_with('[') && !value.ends_with(']');
                settings.add_to_list(list, line, value.trim());
                continue;
            }
            let (key, value) = (key.trim().to_ascii_lowercase(), value.trim().trim_matches(['"', '\'']));
            let number = value.parse::<u32>().ok().filter(|number| *number > 0);
            let mut fault = |what: &str| settings.faults.push((line, format!("`{key}` {what}")));
            match (key.as_str(), number) {
                ("schema_version", version) if version != Some(1) => {
                    return Self::defaults(vec![(
                        line,
                        "`schema_version` is not \"1\", so the whole file is ignored".into(),
                    )]);
                }
                _ if !seen.insert(key.clone()) => fault("is repeated; the first one counts"),
                ("schema_version", _) => {}
                ("abstain_threshold", Some(number)) => settings.abstain_threshold = number,
                ("top_k", Some(number)) => settings.top_k = number as usize,
                ("abstain_threshold" | "top_k", None) => fault("must be a whole number above 0"),
                _ => fault(
                    "is not a setting; there are `abstain_threshold`, `top_k`, `sources`, `tests` and `fix_words`",
                ),
            }
        }
        if let Some(list) = open_list.filter(|_| is_in_brackets) {
            settings.lists[list].clear();
            settings.faults.push((text.lines().count(), format!("the list of `{}` has no `]`", LISTS[list])));
        }
        settings
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_list_may_be_written_in_each_of_yamls_ways() {
        for list in
            ["[a, 'b[0]']", "\n - a\n - b[0]", "[\n a,\n \"b[0]\",\n]", "[a,\n 'b[0]']", "\n [a, 'b[0]']"]
        {
            let settings = super::Settings::parse(&format!("tests: {list}\ntop_k: 5\n"));
            assert_eq!(
                (&settings.lists[1][..], settings.top_k),
                (&["a".to_owned(), "b[0]".to_owned()][..], 5),
                "{list}"
            );
        }
        assert_eq!(
            super::Settings::parse("tests: [a\n").faults,
            [(1, "the list of `tests` has no `]`".to_owned())]
        );
    }
}
