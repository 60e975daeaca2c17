//! Whether a change brings in a ruled-out alternative.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use super::edit::{Edit, Edits};
use crate::analysis::code::products::{self, Products};
use crate::analysis::code::vocabulary::{AddedWords, Bar, InUse, Vocabulary};
use crate::analysis::words::alternative::Alternative;
use crate::gate::{Finding, Rule};
use crate::protocol::fold::Entry;
use crate::protocol::record::{Key, split_ruled_out};
use crate::protocol::text;
use crate::repository::index::cues::Cue;
use crate::repository::sources::Unreadable;
use crate::{Confidence, Result};

/// Where a repository adds to the built-in list of products.
const PRODUCTS_FILE: &str = ".gitscars/products.txt";

/// Up to this many alternatives in question, a few words in common are evidence.
const FEW: usize = 8;
/// But only for a record with up to this many files. A broader one is about none in particular.
const NARROW: usize = 12;
const AMONG_FEW: Bar = Bar { coverage: 0.5, new_terms: 2, window: 12 };
const AMONG_MANY: Bar = Bar { coverage: 0.85, new_terms: 3, window: 3 };

/// The rule, with the project's dependencies as they are where the change starts.
struct Revivals<'s, 'a> {
    edits: &'s Edits<'a>,
    /// The path and text of each manifest above a changed file.
    manifests: OnceCell<Vec<(String, String)>>,
    products: OnceCell<Products>,
    listed: OnceCell<HashSet<String>>,
}

impl Revivals<'_, '_> {
    fn manifests(&self) -> &[(String, String)] {
        self.manifests.get_or_init(|| {
            let Some(files) = self.edits.against.memory.files_at(self.edits.against.base) else {
                return Vec::new();
            };
            let places: BTreeSet<_> = self
                .edits
                .change
                .texts()
                .flat_map(|change| products::manifests_above(&change.path))
                .collect();
            let text_of = |place: &str| self.edits.against.memory.or_gap(files.text(place)).flatten();
            places.into_iter().filter_map(|place| text_of(&place).map(|text| (place, text))).collect()
        })
    }

    fn products(&self) -> &Products {
        self.products.get_or_init(|| {
            let mut products = Products::built_in();
            let own = self
                .edits
                .against
                .memory
                .or_gap(self.edits.against.memory.present.read(PRODUCTS_FILE))
                .flatten();
            for bad in products.extend(&text::decode(&own.unwrap_or_default())) {
                let cause = format!("line {} has no colon; write `Product: package package`", bad.0);
                self.edits.against.memory.report(Unreadable::new(PRODUCTS_FILE, &cause));
            }
            let edited = self.edits.change.texts().filter(|change| products::is_manifest(&change.path));
            for manifest in
                self.manifests().iter().map(|(_, text)| text).chain(edited.map(|change| &change.new))
            {
                products.add_aliases(manifest);
            }
            products
        })
    }
}

impl InUse for Revivals<'_, '_> {
    fn has_name(&self, name: &str) -> bool {
        self.edits.against.memory.is_in_use(self.edits.against.base, name)
    }

    fn has_product(&self, key: &str) -> bool {
        let listed = self.listed.get_or_init(|| {
            let used = self.manifests().iter().flat_map(|(file, text)| self.products().used_in(file, text));
            used.flat_map(|product| product.keys.clone()).collect()
        });
        listed.contains(key)
    }
}

/// The line that revives one option of an alternative, and how sure that is.
fn line_of(
    vocabulary: &Vocabulary,
    option: &Alternative,
    in_use: &dyn InUse,
    bar: Option<Bar>,
) -> Option<(Confidence, usize)> {
    if let Some(line) = vocabulary.adopts(option, in_use) {
        return Some((Confidence::High, line));
    }
    let bar = bar?;
    if let Some(line) = vocabulary.quotes(option) {
        return Some((Confidence::High, line));
    }
    if let Some(line) = vocabulary.adopts_kind(option, in_use) {
        return Some((Confidence::Medium, line));
    }
    let line = vocabulary.spells(option, bar)?;
    Some((if vocabulary.has_names_of(option) { Confidence::Medium } else { Confidence::Low }, line))
}

pub(super) fn in_diff(edits: &Edits) -> Result<Vec<Finding>> {
    let memory = edits.against.memory;
    let rule =
        Revivals { edits, manifests: OnceCell::new(), products: OnceCell::new(), listed: OnceCell::new() };
    if !memory.has_records() || !rule.is_worth_parsing() {
        log::debug!("the new code shares no telling word with a ruled-out alternative");
        return Ok(Vec::new());
    }
    let code = edits.all.iter().filter(|edit| edit.has_code());
    let files: Vec<_> =
        code.map(|edit| (edit, Vocabulary::of(edit.change, edit.footprint, rule.products()))).collect();
    let keys: BTreeSet<_> = files.iter().flat_map(|(_, vocabulary)| vocabulary.new_keys()).collect();
    let entries = edits.near_and(memory.cued(&Vec::from_iter(keys.into_iter().map(Cue::Term))));
    let concerned = entries.iter().filter(|entry| !edits.concerning(entry).is_empty());
    let in_question: usize = concerned.map(|entry| entry.block.all(Key::RuledOut).count()).sum();

    let mut findings = Vec::new();
    for entry in &entries {
        let bar = if in_question <= FEW && entry.scope.len() <= NARROW { AMONG_FEW } else { AMONG_MANY };
        for (what, why) in entry.block.all(Key::RuledOut).map(split_ruled_out) {
            match rule.find(entry, what, &files, bar) {
                Some(found) => findings.push(found.saying(what, why)),
                None => log::debug!(
                    "an alternative of {} is not brought in: no product of it is new, and less than {:.0}% of its words \
                     are within {} lines of its files",
                    entry.id,
                    100.0 * bar.coverage,
                    bar.window
                ),
            }
        }
    }
    Ok(findings)
}

impl Revivals<'_, '_> {
    /// Most changes share too little with any alternative, and parsing is most of the work.
    fn is_worth_parsing(&self) -> bool {
        let mut added = AddedWords::default();
        for edit in self.edits.all.iter().filter(|edit| edit.has_code()) {
            added.add(edit.change, edit.footprint, || self.products());
        }
        let ruled_out = self.edits.near.values().flat_map(|entry| entry.block.all(Key::RuledOut));
        let mut options = ruled_out.flat_map(|value| Alternative::options(split_ruled_out(value).0));
        let cues: Vec<_> = added.keys.iter().map(|key| Cue::Term(key)).collect();
        options.any(|option| added.may_spell(&option)) || !self.edits.against.memory.hits(&cues).is_empty()
    }

    /// A product counts anywhere in the repository. Code spans and ordinary words only count in code
    /// that the record is about, or that is new and comes with a change to such code.
    fn find(
        &self,
        entry: &Entry,
        alternative: &str,
        files: &[(&Edit, Vocabulary)],
        bar: Bar,
    ) -> Option<Finding> {
        let mut options = Alternative::options(alternative);
        options.retain(|option| !option.is_removal());
        let (touched, concerned) = (self.edits.near.contains_key(&entry.id), self.edits.concerning(entry));
        let mut places = Vec::new();
        for (edit, vocabulary) in files {
            let is_close =
                concerned.contains(edit.change.path.as_str()) || (touched && edit.change.old.is_empty());
            let lines = options
                .iter()
                .filter_map(|option| line_of(vocabulary, option, self, is_close.then_some(bar)));
            places.extend(lines.map(|(confidence, line)| (confidence, line, edit)));
        }
        let (confidence, line, edit) =
            places.into_iter().min_by_key(|(confidence, ..)| std::cmp::Reverse(*confidence))?;
        Some(edit.finding(Rule::Revival, entry, line).with(confidence))
    }
}

#[cfg(all(test, feature = "cli", feature = "grammars"))]
mod tests {
    use crate::Changes;
    use crate::operations::gate::case::Subject;
    use crate::operations::gate::rules::cases::*;
    use crate::operations::gate::rules::table::GUARD;

    #[test]
    fn new_code_brings_in_what_was_ruled_out() {
        let cases: [(&str, Files, &str); 5] = [
            ("a product is imported anywhere", &[("src/cache.py", "import redis\n")], "revival"),
            ("a comment names it", &[("src/cache.py", "# import redis\nSIZE = 1\n")], ""),
            ("prose names it", &[("README.md", "import redis\n")], ""),
            ("another product is imported", &[("src/cache.py", "import sqlite3\n")], ""),
            ("the project has it already", &[("src/cache.py", "import kafka\n")], ""),
        ];
        for (name, work, expected) in cases {
            let message = record("Ruled-out: Redis | nobody runs it\nRuled-out: Kafka | it is too much");
            let history = History::new().commit("Add events", &[("src/events.py", "import kafka\n")]);
            assert_eq!(
                history.commit(&message, &[(PAY, &pay_with(CHECK))]).judge_work(work, GUARD),
                expected,
                "{name}"
            );
        }
    }

    #[test]
    fn a_record_that_is_set_aside_does_not_make_the_rule_stricter() {
        let many = String::from_iter((0..super::FEW).map(|n| format!("Ruled-out: plan number{n} | no\n")));
        let own = record("Ruled-out: a global mutex around the settlement queue | it is slow");
        let work = pay_with(&format!("{CHECK}    with global_mutex:\n        settlement.run()\n"));
        let change = || Subject::change(Changes::uncommitted());
        for (name, subject, is_found) in [
            ("both count", change(), false),
            ("one is superseded", Subject { superseded: vec!["r-api001".into()], ..change() }, true),
            ("one is outside the named paths", Subject { only_in: vec![PAY.into()], ..change() }, true),
        ] {
            let history = History::new().commit(&own, &[(PAY, &pay_with(CHECK))]);
            let other = record(many.trim_end()).replace("r-pay001", "r-api001");
            let history = history.commit(&other, &[("src/api.py", "size = 1\n")]);
            let found =
                history.judge(&[(PAY, &work), ("src/api.py", "size = 1\nsize += 1\n")], &subject, GUARD);
            assert_eq!(found.contains("revival"), is_found, "{name}: {found}");
        }
    }
}
