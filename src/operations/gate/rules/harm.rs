//! The evidence that a scar's bug is back, or that nothing would notice if it were.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::auditor::Auditor;
use super::{pattern, undoing};
use crate::Result;
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::footprint;
use crate::analysis::code::pattern::{Haystack, PatternPair};
use crate::analysis::code::roles::Roles;
use crate::analysis::code::{layout, source_lines};
use crate::analysis::undoing::Change;
use crate::gate::{Finding, Level, Rule};
use crate::protocol::digest::symbols;
use crate::protocol::format::scar::{self, ScarFile};
use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::protocol::record::Key;
use crate::protocol::text::is_word_char;
use crate::repository::snapshot::source_text;

/// A test is deleted when no more than one in so many of its lines is left.
const REMNANT: usize = 5;
/// The lines of a fix that have left its files are looked for by this many of their words, in this many files.
const MOST_WORDS: usize = 3;
const MOST_FILES: usize = 100;

/// The words of a command that may name a file or a test.
fn words_of(argv: &[String]) -> impl Iterator<Item = &str> {
    argv.iter()
        .flat_map(|argument| argument.split([' ', ':', '=', '^', '$', '|']))
        .filter(|word| !word.is_empty())
}

/// Whether a change to this file could take a scar's test away.
pub fn may_hold_proof(scar: &ScarFile, file: &str, roles: &Roles) -> bool {
    let is_named = || words_of(&scar.verifier.argv).filter_map(path::normalise).any(|word| word == file);
    !scar.verifier.argv.is_empty() && (roles.of(file).is_test || is_named())
}

/// The commit to compare with: where the change starts, or else where the record was last written.
fn earlier(auditor: &Auditor) -> Option<Oid> {
    let written = match auditor.entry.in_file() {
        Some(declaration) => declaration.site,
        None => auditor.entry.commits().pop(),
    };
    auditor.audit.since.or(written.map(|site| site.commit)).or(auditor.inspector.memory.tips.head)
}

fn earlier_text(auditor: &Auditor, file: &str) -> Option<String> {
    auditor.inspector.bytes_at(earlier(auditor)?, file).map(|bytes| source_text(&bytes))
}

/// The files outside `.gitscars` that have this text in them now.
fn files_with(auditor: &Auditor, text: &str) -> Vec<String> {
    let mut files =
        auditor.inspector.memory.or_gap(auditor.inspector.now.containing(text)).unwrap_or_default();
    files.retain(|file| !path::is_within(file, path::parent(scar::DIRECTORY)));
    files
}

/// Where the change that is judged puts the record's bad pattern into a file.
fn first_added_line(auditor: &Auditor, file: &str) -> Option<usize> {
    let change = auditor.inspector.memory.or_gap(auditor.audit.change?())?;
    let FileChange { path, old_path, old, new } = change.texts().find(|it| it.path == file)?;
    let added = PatternPair::of(&auditor.entry.block)
        .bad_added(&Haystack::new(old_path, old), &Haystack::new(path, new));
    Some(added.first()?.line())
}

pub(super) fn bad_pattern(auditor: &mut Auditor) {
    if auditor.entry.scope.is_empty() || !auditor.entry.block.has(Key::Dont) {
        return;
    }
    let (inspector, files) = (auditor.inspector, auditor.anchored_files());
    let places = pattern::in_files(inspector.memory, &[auditor.entry], &files, |file| inspector.text(file));
    if places.is_empty() {
        log::debug!("the bad pattern of {} is not in the code of its files", auditor.entry.id);
    }
    for in_file in places.chunk_by(|one, other| one.file == other.file) {
        let added = in_file[0].file.as_ref().and_then(|file| first_added_line(auditor, file));
        let place = in_file.iter().find(|place| Some(place.line) == added).unwrap_or(&in_file[0]);
        let (file, message) = (
            place.path.as_deref().unwrap_or_default(),
            format!("the bad pattern `{}` is in the code", place.against),
        );
        let finding = auditor.finding(Rule::BadPatternPresent, Level::Error, file, place.line, message);
        auditor.findings.push(Finding { is_added: added.is_some(), ..finding.among(in_file.len()) });
    }
}

pub(super) fn good_pattern(auditor: &mut Auditor) {
    let patterns = PatternPair::of(&auditor.entry.block);
    let Some(good) = patterns.good.filter(|_| !auditor.entry.scope.is_empty()) else { return };
    let (files, roles) = (auditor.anchored_files(), &auditor.inspector.memory.roles);
    let count = |file: &str, source: Option<String>| {
        patterns.good_in(&Haystack::new(file, &source.unwrap_or_default())).len()
    };
    let is_in_program = |file: &str, source: Option<String>| {
        !patterns.good_outside_tests(&Haystack::new(file, &source.unwrap_or_default())).is_empty()
    };
    let count_now = |file: &String| {
        let now = auditor.inspector.text(file);
        let is_left_to_tests =
            || !is_in_program(file, now.clone()) && is_in_program(file, earlier_text(auditor, file));
        Some(count(file, now.clone())).filter(|count| *count > 0 && !is_left_to_tests()).unwrap_or(0)
    };
    let has_moved_to = |file: &&String| {
        let home = files.first().map_or(auditor.entry.scope[0].as_str(), String::as_str);
        pattern::may_move(roles.of(home), roles.of(file))
            && count_now(file) > count(file, earlier_text(auditor, file))
    };
    let holder = files.iter().find(|file| count_now(file) > 0).cloned();
    let moved = || files_with(auditor, good.cue().unwrap_or_default()).iter().find(has_moved_to).cloned();
    if let Some(file) = holder.or_else(moved) {
        return log::debug!("the good pattern of {} is in {file}", auditor.entry.id);
    }
    let message = format!("the good pattern `{}` is in none of the anchored files", good.text);
    match (auditor.file(), files.first()) {
        (None, Some(file)) => auditor.report(Rule::GoodPatternAbsent, Level::Warning, file, 1, message),
        _ => auditor.warning(Rule::GoodPatternAbsent, "good_pattern", &message),
    }
}

/// The guard's own test, on the change that is judged or else on what has changed since the record was written.
pub(super) fn undone_fix(auditor: &mut Auditor) {
    let memory = auditor.inspector.memory;
    let fixed: HashSet<_> = memory.files_of(auditor.entry).into_iter().flat_map(|file| file.names).collect();
    if fixed.is_empty() || auditor.entry.scope.is_empty() {
        return;
    }
    let found = match auditor.audit.change {
        Some(change) => change().and_then(|change| {
            undoing_by(auditor, &change, auditor.audit.changed_under(auditor.entry, &change))
        }),
        None => undoing_since(
            auditor,
            auditor.anchored_files().into_iter().filter(|file| fixed.contains(file)).collect(),
        ),
    };
    let Some(found) = memory.or_gap(found).flatten() else { return };
    let message =
        format!("its fix is undone: `{}` is {}", found.evidence, if found.removed { "gone" } else { "back" });
    auditor.report(Rule::FixUndone, Level::Error, &found.file.unwrap_or_default(), found.line, message);
}

/// `own` are the files that the record applies to.
fn undoing_by(auditor: &Auditor, change: &Change, own: &[String]) -> Result<Option<Finding>> {
    let own = own.iter().map(String::as_str).collect();
    undoing::of_record(auditor.inspector.memory, auditor.entry, change, &own)
}

fn change_since(auditor: &Auditor, files: &[String]) -> Change {
    let change_of = |file: &String| {
        let (old, new) =
            (earlier_text(auditor, file).unwrap_or_default(), auditor.inspector.stored_text(file)?);
        (old != new).then(|| FileChange::new(file, old, new))
    };
    Change::new(files.iter().filter_map(change_of).collect(), &auditor.inspector.memory.roles)
}

/// All that has changed since may be the whole project. So the fixed files are compared first, and
/// if they seem to undo the fix, again with the files that its lines may have gone to.
fn undoing_since(auditor: &Auditor, own: Vec<String>) -> Result<Option<Finding>> {
    let (change, mut files) = (change_since(auditor, &own), own.clone());
    if undoing_by(auditor, &change, &own)?.is_none() {
        return Ok(None);
    }
    let fix = auditor.inspector.memory.files_of(auditor.entry);
    let is_of_fix = |line: footprint::Line| {
        line.distinctive && fix.iter().any(|it| footprint::has(&it.footprint.added, &line))
    };
    let lines = change.texts().flat_map(|file| source_lines::read(&file.path, &file.old));
    let lines = lines.filter(|line| footprint::Line::of(line).is_some_and(is_of_fix));
    let mut words: Vec<_> = lines.flat_map(|line| line.code.split(|c| !is_word_char(c))).collect();
    words.sort_by_key(|word| (Reverse(word.len()), *word));
    words.dedup();
    for word in words.into_iter().take(MOST_WORDS).filter(|word| !word.is_empty()) {
        files.extend(files_with(auditor, word).into_iter().take(MOST_FILES));
    }
    files.sort();
    files.dedup();
    undoing_by(auditor, &change_since(auditor, &files), &own)
}

/// Whether the test that proves a scar is still there.
pub(super) fn deleted_proof(auditor: &mut Auditor) {
    let Some(scar) = auditor.scar().filter(|scar| !scar.verifier.argv.is_empty()) else { return };
    match lost_file(auditor, scar).or_else(|| lost_function(auditor, scar)).or_else(|| lost_lines(auditor)) {
        Some(what) => auditor.error(
            Rule::ProofDeleted,
            "verifier",
            &format!("{what}, so nothing proves this scar any more"),
        ),
        None => log::debug!("the files, tests and lines that prove {} are still there", auditor.entry.id),
    }
}

fn files_in_command(auditor: &Auditor, scar: &ScarFile) -> Vec<String> {
    let words = words_of(&scar.verifier.argv).filter_map(path::normalise);
    words.filter(|file| earlier_text(auditor, file).is_some()).collect()
}

fn lost_file(auditor: &Auditor, scar: &ScarFile) -> Option<String> {
    let lost =
        files_in_command(auditor, scar).into_iter().find(|file| auditor.inspector.stored(file).is_none())?;
    Some(format!("{lost}, which its proof runs, is gone or has moved"))
}

/// A test that the command picks by name. Most runners pass when they find none.
fn lost_function(auditor: &Auditor, scar: &ScarFile) -> Option<String> {
    let memory = auditor.inspector.memory;
    let mut homes = files_in_command(auditor, scar);
    homes.extend(memory.files_of(auditor.entry).into_iter().flat_map(|file| file.names));
    homes.extend(auditor.entry.block.all(Key::File).map(str::to_owned));
    let declares = |file: &String, source: Option<String>, name: &str| {
        let source = source.filter(|source| source.contains(name));
        source.is_some_and(|source| !symbols::named(&memory.symbols(file, &source), name).is_empty())
    };
    let is_lost = |name: &&str| {
        let was_declared = homes.iter().any(|file| declares(file, earlier_text(auditor, file), name));
        was_declared
            && !files_with(auditor, name)
                .iter()
                .any(|file| declares(file, auditor.inspector.stored_text(file), name))
    };
    let names = scar.verifier.argv.get(1..).unwrap_or_default();
    let lost = words_of(names).filter(|word| !word.contains(['/', '.']) && *word != "test").find(is_lost)?;
    Some(format!("the test `{lost}` is gone"))
}

/// The lines that the fix added to its tests.
fn lost_lines(auditor: &Auditor) -> Option<String> {
    let (mut had, mut lost, mut lost_length, mut first_file) = (0, Vec::new(), 0, None);
    for old in auditor
        .inspector
        .memory
        .files_of(auditor.entry)
        .iter()
        .filter(|old| auditor.inspector.memory.roles.of(&old.footprint.path).is_test)
    {
        for file in old.names.iter().chain([&old.footprint.path]).collect::<HashSet<_>>() {
            let present = auditor.inspector.stored_text(file).unwrap_or_default();
            let present: HashSet<_> = footprint::lines(file, &present).flatten().collect();
            let earlier = earlier_text(auditor, file).unwrap_or_default();
            for line in source_lines::read(file, &earlier) {
                let own = footprint::Line::of(&line)
                    .filter(|line| line.distinctive && footprint::has(&old.footprint.added, line));
                had += usize::from(own.is_some());
                if own.is_some_and(|line| !present.contains(&line)) {
                    lost.push(line.text.trim().to_owned());
                    lost_length += layout::squeezed([&line]).len();
                    first_file.get_or_insert(file.clone());
                }
            }
        }
    }
    let longest =
        lost.iter().max_by_key(|text| text.len()).filter(|_| (had - lost.len()) * REMNANT <= had)?;
    // A test that was only reworded leaves its file about as long as it was.
    let file = first_file?;
    let length =
        |text: Option<String>| layout::squeezed(&source_lines::read(&file, &text.unwrap_or_default())).len();
    let shrinkage =
        length(earlier_text(auditor, &file)).saturating_sub(length(auditor.inspector.stored_text(&file)));
    let is_cut = shrinkage * 2 >= lost_length;
    let has_it_as_code = |file: &String| {
        let text = auditor.inspector.stored_text(file).unwrap_or_default();
        source_lines::read(file, &text).iter().any(|line| line.has_code() && line.code.contains(longest))
    };
    (is_cut && !files_with(auditor, longest).iter().any(has_it_as_code))
        .then(|| format!("the test that its fix added to {file} is gone"))
}

#[cfg(all(test, feature = "cli", feature = "grammars"))]
mod tests {
    use crate::operations::gate::case::Subject;
    use crate::operations::gate::rules::cases::*;
    use crate::operations::gate::rules::table::{GUARD, Group};

    const TEST: (&str, &str) =
        ("tests/test_pay.py", "def test_overdraft():\n    assert refuses(large_order)\n");

    fn scarred(more: &str) -> History {
        let history = History::new().commit("Check the amount", &[(PAY, &pay_with(CHECK)), TEST]);
        let scar = scar(&more.replace('@', &history.tip().to_string()));
        history.commit("Add a scar", &[(SCAR, &scar)])
    }

    #[test]
    fn a_good_pattern_does_not_live_on_in_a_test_module() {
        let file = |call: &str| {
            format!("fn pay() {{\n{call}\n}}\n#[cfg(test)]\nmod tests {{\nfn t() {{ check(a); }}\n}}\n")
        };
        let scar = scar("good_pattern: check(a)\n").replace(PAY, "a.rs");
        for (before, expected) in [("check(a);", "good_pattern_absent"), ("go();", "")] {
            let history = History::new().commit("Add a scar", &[(SCAR, &scar), ("a.rs", &file(before))]);
            assert_eq!(history.judge_work(&[("a.rs", &file(""))], &[Group::Harm]), expected);
            let moved = file("").replace("{ check(a); }", "{ check(a); check(a); }");
            let history = History::new().commit("Add a scar", &[(SCAR, &scar), ("a.rs", &file(before))]);
            assert_eq!(history.judge_work(&[("a.rs", &moved)], GUARD).is_empty(), expected.is_empty());
        }
    }

    #[test]
    fn a_mark_takes_no_fix_away_from_its_scar() {
        for (groups, expected) in [(GUARD, "reversal"), (&[Group::Harm], "fix_undone")] {
            let marked = scarred("fix_commit: \"@\"\n")
                .commit("Mark", &[(".gitattributes", "src/** linguist-generated\n")]);
            assert_eq!(marked.judge_work(&[(PAY, UNCHECKED)], groups), expected);
        }
    }

    #[test]
    fn harm_is_the_same_in_a_change_and_in_the_whole_tree() {
        let caller = |lines: &str| format!("def handle(order):\n{lines}    pay(order)\n");
        let (moved, wrapped) =
            (caller(CHECK), caller(&CHECK.replace("(order.owner):", "(\n        order.owner\n    ):")));
        let (fix, good) = ("fix_commit: \"@\"\n", "good_pattern: account_balance(order.owner)\n");
        let proof = "verifier:\n  argv: [pytest, tests/test_pay.py, -k, test_overdraft]\n";
        let cases: [(&str, Files, &str); 11] = [
            (
                "bad_pattern: skip_checks(\n",
                &[(PAY, &pay_with("    skip_checks(order)\n"))],
                "bad_pattern_present",
            ),
            ("bad_pattern: skip_checks(\n", &[(PAY, &pay_with("    # skip_checks(order)\n"))], ""),
            (good, &[(PAY, UNCHECKED)], "good_pattern_absent"),
            (good, &[(PAY, UNCHECKED), ("src/api.py", &wrapped)], ""),
            (good, &[(PAY, UNCHECKED), ("tests/test_api.py", &moved)], "good_pattern_absent"),
            (fix, &[(PAY, UNCHECKED)], "fix_undone"),
            (fix, &[(PAY, UNCHECKED), ("src/api.py", &moved)], ""),
            (fix, &[(PAY, UNCHECKED), ("src/api.py", &wrapped)], ""),
            (proof, &[(TEST.0, "pass\n")], "proof_deleted"),
            (proof, &[(TEST.0, &format!("# {}", TEST.1.replace('\n', "\n# ")))], "proof_deleted"),
            (proof, &[(TEST.0, &TEST.1.replace("large", "huge"))], ""),
        ];
        for (more, work, expected) in cases {
            assert_eq!(
                scarred(more).judge_work(work, &[Group::Harm]),
                expected,
                "{more} in a change: {work:?}"
            );
            assert_eq!(
                scarred(more).judge(work, &Subject::default(), &[Group::Harm]),
                expected,
                "{more}: {work:?}"
            );
            if more != proof {
                assert_eq!(
                    scarred(more).judge_work(work, GUARD).is_empty(),
                    expected.is_empty(),
                    "the guard: {work:?}"
                );
            }
        }
    }
}
