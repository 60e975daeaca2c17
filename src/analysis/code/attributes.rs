//! The files that a project marks as `linguist-generated` or `linguist-vendored`.

use std::cell::RefCell;
use std::collections::HashMap;

use gix::attrs::StateRef;
use gix::glob::pattern::Case;
use gix::glob::wildmatch::Mode;

use crate::protocol::path;

pub const FILE_NAME: &str = ".gitattributes";
const ATTRIBUTES: [&str; 2] = ["linguist-generated", "linguist-vendored"];

/// One line's word on one of the attributes.
struct Rule {
    pattern: gix::glob::Pattern,
    attribute: usize,
    is_set: bool,
}

fn rules(text: &[u8]) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (kind, assignments, _) in gix::attrs::parse(text).flatten() {
        let gix::attrs::parse::Kind::Pattern(pattern) = kind else { continue };
        for assignment in assignments.flatten() {
            let Some(attribute) = ATTRIBUTES.iter().position(|name| *name == assignment.name.as_str()) else {
                continue;
            };
            let is_set = assignment.state == StateRef::Set
                || assignment.state.as_bstr().is_some_and(|value| value != "false");
            rules.push(Rule { pattern: pattern.clone(), attribute, is_set });
        }
    }
    rules
}

type Reader<'a> = Box<dyn Fn(&str) -> Vec<u8> + 'a>;

/// The `.gitattributes` of a tree. Each is read when a file below it is first asked about.
pub struct Attributes<'a> {
    read: Reader<'a>,
    by_folder: RefCell<HashMap<String, Vec<Rule>>>,
}

impl<'a> Attributes<'a> {
    pub fn new(read: impl Fn(&str) -> Vec<u8> + 'a) -> Self {
        Self { read: Box::new(read), by_folder: RefCell::default() }
    }

    /// The nearest `.gitattributes` decides, and in it the last line that fits.
    pub fn mark_as_derived(&self, file: &str) -> bool {
        let (mut known, mut verdicts) = (self.by_folder.borrow_mut(), [None; ATTRIBUTES.len()]);
        for folder in path::ancestors(file).skip(1) {
            let read = || rules(&(self.read)(&path::join(folder, FILE_NAME)));
            let relative = file[folder.len()..].trim_start_matches('/');
            let name_start = relative.rfind('/').map(|at| at + 1);
            for rule in known.entry(folder.to_owned()).or_insert_with(read).iter().rev() {
                let mode = Mode::NO_MATCH_SLASH_LITERAL;
                if rule.pattern.matches_repo_relative_path(
                    relative.into(),
                    name_start,
                    Some(false),
                    Case::Sensitive,
                    mode,
                ) {
                    verdicts[rule.attribute].get_or_insert(rule.is_set);
                }
            }
        }
        verdicts.contains(&Some(true))
    }
}
