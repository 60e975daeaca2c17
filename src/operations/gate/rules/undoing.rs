//! The change undoes a past one: a record's commit, a fix or a revert.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::edit::{Against, Edits};
use super::lesson;
use crate::analysis::code::changed_symbols;
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::file_lines::FileLines;
use crate::analysis::code::footprint::{distinctive, has};
use crate::analysis::past::{PastChange, PastFile};
use crate::analysis::undoing::{Change, ChangedFile, Kind, Undoing};
use crate::gate::{Finding, Level, Rule};
use crate::protocol::digest::symbols;
use crate::protocol::fold::{Ancestry, Entry};
use crate::protocol::record::Key;
use crate::protocol::text::count;
use crate::repository::memory::Memory;
use crate::{Confidence, Precedent, Result};

fn confidence(found: &Undoing) -> Confidence {
    if found.is_certain { Confidence::High } else { Confidence::Medium }
}

pub(super) fn of_records(edits: &Edits) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for entry in edits.near.values() {
        findings.extend(of_record(edits.against.memory, entry, edits.change, &edits.paths_under(entry))?);
    }
    Ok(findings)
}

/// Where the change undoes one of a record's commits. `own` are the changed files that the record applies to.
pub fn of_record(
    memory: &Memory,
    entry: &Entry,
    change: &Change,
    own: &HashSet<&str>,
) -> Result<Option<Finding>> {
    if own.is_empty() {
        return Ok(None);
    }
    memory.report_unknown_footprint(entry);
    let files: Vec<_> = change.files.iter().filter(|file| own.contains(file.change.path.as_str())).collect();
    // Code moves, so without an edit of the file itself, one that loses its lines will do.
    let edit_of = |old: &PastFile| {
        let loses_its_lines = |file: &&&ChangedFile| {
            distinctive(&file.footprint.removed).any(|line| has(&old.footprint.added, line))
        };
        let same_file = files.iter().find(|file| old.names.contains(&file.change.old_path));
        same_file.or_else(|| files.iter().find(loses_its_lines)).copied()
    };
    for past in
        memory.changes_of(entry).iter().filter(|past| past.files.iter().any(|old| edit_of(old).is_some()))
    {
        let repairs = memory.repairs(&[past.site.commit])?.concat();
        match change.undoes(past, &repairs, &memory.roles, edit_of) {
            Ok(found) => return Ok(Some(for_record(entry, past, &found))),
            Err(reason) => {
                log::debug!("{} of {} is not undone: {reason}", past.site.commit.short(), entry.id)
            }
        }
    }
    Ok(None)
}

pub fn for_record(entry: &Entry, past: &PastChange, found: &Undoing) -> Finding {
    let against = match entry.latest().subject.as_str() {
        "" => entry.block.get(Key::Title).or(entry.block.advice().next()).unwrap_or_default(),
        subject => subject,
    };
    let finding = Finding {
        undone: Some(past.site.commit),
        ..Finding::of_record(Rule::Reversal, entry, Some(found.path), found.line)
    };
    finding.showing(found.evidence, found.removed).saying(against, lesson(entry)).with(confidence(found))
}

/// The precedents in the changed files, and in those that they were split off from.
fn precedents_of(memory: &Memory, files: &[&str]) -> Result<Vec<PastChange>> {
    let mut all = memory.precedents_in(files)?;
    let mut known: HashSet<_> = all.iter().map(|past| past.site.commit).collect();
    for file in files {
        for mut inherited in memory.inherited_precedents(file)? {
            // Their lines are in another file now, so only their shape is compared.
            inherited.files.iter_mut().for_each(|old| old.names.clear());
            if known.insert(inherited.site.commit) {
                all.push(inherited);
            }
        }
    }
    Ok(all)
}

pub fn finding(memory: &Memory, past: &PastChange, found: &Undoing) -> Option<Finding> {
    let rule = match found.kind {
        Kind::Retry => Rule::Retry,
        Kind::Undo => Rule::Undo,
        Kind::Drop => Rule::Drop,
        Kind::Loss => Rule::Lost,
    };
    let precedent =
        Precedent::of(memory, past, found.path, Some(found.line))?
            .with_comment(memory, past, |comment| comment.is_about(found.evidence));
    let finding =
        Finding::new(rule, Level::Warning, Some(&precedent.path), found.line).with(confidence(found));
    let finding = finding.saying(&precedent.subject, &precedent.explanation());
    Some(finding.of_precedent(precedent).showing(found.evidence, found.removed))
}

/// Whether an edit leaves alone the functions that a fix changed in a file, and those still have its lines. Two
/// functions can be so alike that neither their lines nor their neighbours tell them apart.
fn is_intact_in_its_functions(
    memory: &Memory,
    past: &PastChange,
    old: &PastFile,
    edit: &ChangedFile,
) -> bool {
    let names = |change: &FileChange| {
        HashSet::<String>::from_iter(changed_symbols::of(change).into_iter().map(|(name, _)| name))
    };
    let commit = memory.objects.commit(past.site.commit);
    let changes = commit.and_then(|commit| memory.objects.file_changes(&commit)).unwrap_or_default();
    let Some(own) = changes.iter().find(|change| change.path == old.footprint.path).map(names) else {
        return false;
    };
    let (FileChange { path, new: text, .. }, edited) = (&edit.change, names(&edit.change));
    let declared = symbols::extract(path, text);
    let code_of =
        |name: &String| declared.iter().find(|it| it.name == *name).map(|it| &text[it.bytes.clone()]);
    let code: Option<Vec<_>> = own.iter().map(code_of).collect();
    !edited.is_empty()
        && edited.is_disjoint(&own)
        && code.is_some_and(|code| {
            let (lines, added) = (FileLines::new(path, &code.join("\n")), &old.footprint.added);
            lines.count_of(added) > 0 && lines.count_of(added) == distinctive(added).count()
        })
}

/// The objections of past fixes and reverts, the weightiest first.
pub(super) fn of_precedents(edits: &Edits) -> Result<Vec<Finding>> {
    let (Against { memory, base, .. }, change) = (edits.against, edits.change);
    if !memory.repo.uses_precedents() {
        log::debug!("scars.precedents is false");
        return Ok(Vec::new());
    }
    let sources = change.files.iter().filter(|file| memory.roles.of(&file.change.old_path).is_source);
    let mut files: Vec<_> = sources.clone().map(|file| file.change.old_path.as_str()).collect();
    files.dedup();
    let by_path: HashMap<_, _> = sources.map(|file| (&file.change.old_path, file)).collect();
    let base = base.and_then(|base| memory.index.number(base));
    let mut all = precedents_of(memory, &files)?;
    // A change is not measured against the fixes that came with it.
    all.retain(|past| base.is_none_or(|base| memory.index.reaches(base, past.site.number)));
    log::debug!(
        "its sources have {}; `git scars show COMMIT` says why another is none",
        count(all.len(), "precedent")
    );
    all.sort_by_key(|past| Reverse((past.weight(), past.site.time, past.site.commit)));
    let mut findings = Vec::new();
    for past in &all {
        // One at a time, as a busy file's take megabytes.
        let repairs = &memory.repairs(&[past.site.commit])?.concat();
        let edit_of = |old: &PastFile| old.names.iter().find_map(|name| by_path.get(name).copied());
        let name =
            format_args!("the {} {} (weight {})", past.kind(), past.site.commit.short(), past.weight());
        let is_intact = |path: &str| {
            let mut edits = past.files.iter().filter_map(|old| Some((old, edit_of(old)?)));
            edits.any(|(old, edit)| {
                edit.change.path == path && is_intact_in_its_functions(memory, past, old, edit)
            })
        };
        match change.undoes(past, repairs, &memory.roles, edit_of) {
            Ok(_) if !memory.stands(past) => log::debug!("{name} was itself reverted"),
            Ok(found) if found.kind != Kind::Retry && is_intact(found.path) => {
                log::debug!("{name} is not undone: the change is to like code in another function")
            }
            Ok(found) => findings.extend(finding(memory, past, &found)),
            Err(reason) => log::debug!("{name} is not undone: {reason}"),
        }
    }
    Ok(findings)
}

#[cfg(all(test, feature = "cli", feature = "grammars"))]
mod tests {
    use crate::operations::gate::rules::cases::*;
    use crate::operations::gate::rules::table::GUARD;

    const FIX: &str = "Fix a crash in the nightly run\n\nFixes #12\n";

    #[test]
    fn each_kind_of_past_change_has_its_own_objection() {
        let (checked, exact) = (pay_with(CHECK), UNCHECKED.replace("order.total", "order.exact_total()"));
        for (message, after, expected) in [
            (FIX, &checked, "drop"),
            (FIX, &exact, "undo"),
            ("Revert \"Use the plain total\"", &exact, "retry"),
            (&record("Warn: Cents were lost."), &exact, "reversal"),
            ("Use the exact total", &exact, ""),
        ] {
            let history = History::new().commit(message, &[(PAY, after)]);
            assert_eq!(history.judge_work(&[(PAY, UNCHECKED)], GUARD), expected, "{message}");
        }
    }

    #[test]
    fn of_two_like_functions_only_the_edited_one_loses_its_fix() {
        let class = |name: &str, is_fixed: bool| {
            let guard = if is_fixed { " if content else []" } else { "" };
            format!(
                "class {name}:\n    def decode(self, content):\n        if self.chunk_size is None:\n            return [content]{guard}\n        self.buffer.write(content)\n"
            )
        };
        let file = |bytes, text| format!("{}\n{}", class("Bytes", bytes), class("Text", text));
        let history = History::new()
            .commit("Add them", &[("a.py", &file(false, false))])
            .commit(FIX, &[("a.py", &file(true, false))])
            .commit("Fix empty text too\n\nFixes #13\n", &[("a.py", &file(true, true))]);
        for (bytes, text) in [(false, true), (true, false)] {
            assert_eq!(history.judge_work(&[("a.py", &format!("\n{}", file(bytes, text)))], GUARD), "undo");
        }
    }

    #[test]
    fn a_fix_is_guarded_however_its_line_looks() {
        let rust = "#[cfg(test)]\nmod tests {\n    fn a() {}\n}\n\nfn total(items: &[Item]) -> u32 {\n    items.iter().@()\n}\n";
        for (file, code, before, after) in [
            ("a.py", "total = (\n    price_before_discount\n    * order.@\n)\n", "ordered", "shipped"),
            ("a.c", "int total = price\n    * order->@;\n", "ordered", "shipped"),
            ("a.py", "pairs = header.split('@')\n", ",", ";"),
            ("a.go", "package a\nvar words = strings.Split(line, \"@\")\n", "", " "),
            ("a.py", "for page in pages:\n    rows.extend(page)\n@store(rows)\n", "    ", ""),
            ("a.py", "names = [\n    'firstname'@\n    'lastname',\n]\n", "", ","),
            (
                "a.kt",
                "fun pay(sum: Long) {\n    open(ledger)\n@    subtract(sum)\n}\n",
                "",
                "    require(sum <= balance)\n",
            ),
            ("a.rs", rust, "count", "len"),
        ] {
            let [before, after] = [before, after].map(|part| code.replace('@', part));
            let history = History::new().commit("Add it", &[(file, &before)]).commit(FIX, &[(file, &after)]);
            // With another edit, the file is not simply as it was.
            assert_ne!(history.judge_work(&[(file, &format!("\n{before}"))], GUARD), "", "{after}");
        }
    }

    #[test]
    fn generated_files_are_no_part_of_a_fix() {
        let (names, checked) = (Vec::from_iter((0..20).map(|n| format!("gen/stub{n}.py"))), pay_with(CHECK));
        let mut files = Vec::from_iter(names.iter().map(|name| (name.as_str(), "generated_version = 2\n")));
        files.push((PAY, &checked));
        for (marks, expected) in [("gen/** linguist-generated\n", "drop"), ("gen/** text\n", "")] {
            let history = History::new().commit(FIX, &files).commit("Mark", &[(".gitattributes", marks)]);
            assert_eq!(history.judge_work(&[(PAY, UNCHECKED)], GUARD), expected, "{marks}");
        }
    }

    #[test]
    fn a_change_cannot_hide_a_fix_by_marking_its_file() {
        let fixed = || History::new().commit(FIX, &[(PAY, &pay_with(CHECK))]);
        for marks in [".gitattributes", "src/.gitattributes"] {
            let files = [(PAY, UNCHECKED), (marks, "*.py linguist-generated\n")];
            assert_eq!(fixed().judge_work(&files, GUARD), "drop", "{marks}");
            assert_eq!(fixed().commit("Simplify", &files).judge_since(1, GUARD), "drop", "{marks}");
        }
    }

    #[test]
    fn a_check_is_known_among_new_neighbours() {
        let fixed = History::new().commit("Fix an overdraft\n\nFixes #6", &[(PAY, &pay_with(CHECK))]);
        let filler = |word: &str| String::from_iter((0..3).map(|n| format!("    {word}_step_{n}(order)\n")));
        let around = |check: &str| pay_with(&format!("{}{check}{}", filler("early"), filler("late")));
        let history = fixed.commit("Add steps", &[(PAY, &around(CHECK))]);
        assert_eq!(history.judge_work(&[(PAY, &around(""))], GUARD), "drop");
    }

    #[test]
    fn a_condition_may_move_into_a_check_of_its_own() {
        let paying =
            |head: &str| pay_with(&format!("    if order.is_ready{head}:\n            reserve(order)\n"));
        for (next, expected) in [(":\n        if not order.is_closed", ""), ("", "undo")] {
            let history = History::new().commit("Reserve", &[(PAY, &paying(""))]);
            let history = history.commit("Fix a crash", &[(PAY, &paying(" and not order.is_closed"))]);
            assert_eq!(history.judge_work(&[(PAY, &paying(next))], GUARD), expected);
        }
    }
}
