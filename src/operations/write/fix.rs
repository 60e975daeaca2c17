//! What a fix commit says about the bug that it fixed.

use std::collections::BTreeSet;

use crate::analysis::code::diff::FileChange;
use crate::analysis::code::{changed_symbols, footprint, remarks, role, tokens};
use crate::protocol::digest::syntax::Language;
use crate::protocol::format::message;
use crate::protocol::format::scar::{ScarFile, command_hash};
use crate::protocol::path;
use crate::protocol::record::{Key, split_trailer};
use crate::protocol::text::{clip, one_line};
use crate::protocol::trust::secrets;
use crate::repository::git::Commit;
use crate::repository::memory::Memory;
use crate::{Error, Result};

const MOST_SYMBOLS: usize = 8;

/// A subject without a conventional-commit prefix or a pull request's number.
pub fn title(subject: &str) -> String {
    let prefix = subject
        .split_once(": ")
        .filter(|(kind, _)| kind.starts_with(char::is_lowercase) && !kind.contains(' '));
    let text = prefix.map_or(subject, |(_, rest)| rest);
    let text =
        text.rsplit_once(" (#").filter(|(_, number)| number.ends_with(')')).map_or(text, |(text, _)| text);
    let mut letters = text.chars();
    let plain = text.split(' ').next().is_some_and(|word| word.chars().all(char::is_lowercase));
    if plain {
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    } else {
        text.to_owned()
    }
}

/// The paragraphs of a message that explain, without its subject and its trailers.
pub fn explanation(text: &str) -> Vec<String> {
    let is_prose = |paragraph: &&str| {
        let first = paragraph.trim_start_matches('\n').lines().next().unwrap_or_default();
        let issue = first.split_whitespace().count() <= 3 && first.contains('#');
        split_trailer(first).is_none()
            && !first.starts_with("This reverts commit")
            && !issue
            && first.contains(char::is_alphabetic)
    };
    secrets::redact(&text.replace("\r\n", "\n"))
        .trim()
        .split("\n\n")
        .skip(1)
        .filter(is_prose)
        .map(str::to_owned)
        .collect()
}

/// A draft's fields from a commit. It has no id yet.
pub fn describe(memory: &Memory, commit: &Commit) -> Result<ScarFile> {
    let unreadable = || {
        Error::invalid(
            format!("the change in {} cannot be read", commit.id.short()),
            "fetch its parent and files",
        )
    };
    let changes = memory.objects.file_changes(commit).ok_or_else(unreadable)?;
    let (tests, rest): (Vec<_>, Vec<_>) =
        changes.iter().filter(|c| !c.new.is_empty()).partition(|change| role::is_test(&change.path));
    let code: Vec<_> = rest.iter().copied().filter(|change| role::is_code(&change.path)).collect();
    let fixed = [code, rest, tests.clone()].into_iter().find(|files| !files.is_empty()).unwrap_or_default();

    let (mut scar, story) = (ScarFile::default(), explanation(&commit.message));
    let warning = message::read(&commit.message)
        .blocks()
        .iter()
        .find_map(|block| block.get(Key::Warn).map(str::to_owned));
    scar.title = title(&secrets::redact(message::subject(&commit.message)));
    scar.lesson = warning
        .or(story.first().map(|text| clip(&one_line(text), 400).into_owned()))
        .unwrap_or(scar.title.clone());
    scar.body = story.join("\n\n");
    (scar.fix_commit, scar.base_commit) =
        (commit.id.to_string(), commit.parents.first().map(ToString::to_string).unwrap_or_default());
    let since = memory.index.number(commit.id).filter(|number| memory.reachable.contains(*number));
    let today = |file: &String| memory.follow(file, since);
    scar.anchors.files = fixed.iter().flat_map(|change| today(&change.path)).collect();
    scar.anchors.symbols =
        fixed.iter().flat_map(|change| changed_symbols(change)).take(MOST_SYMBOLS).collect();
    (scar.bad_pattern, scar.good_pattern) = patterns(&fixed);
    scar.verifier.argv = test_command(memory, &tests, &fixed);
    if !scar.verifier.argv.is_empty() {
        scar.verifier.command_hash = command_hash(&scar.verifier.argv);
    }
    Ok(scar)
}

/// The symbols that the change altered, or else those that it added.
fn changed_symbols(change: &FileChange) -> Vec<String> {
    let own = changed_symbols::of(change).into_iter().filter(|(name, _)| !name.starts_with("tests."));
    let (altered, added): (Vec<_>, Vec<_>) = own.partition(|(_, existed)| *existed);
    if altered.is_empty() { added } else { altered }.into_iter().map(|(name, _)| name).collect()
}

/// A removed line that is gone for good, and an added line that is new, from the smallest edit
/// that has them.
fn patterns(changes: &[&FileChange]) -> (String, String) {
    let code = |change: &FileChange| FileChange {
        old: remarks::blank(&change.old_path, &change.old),
        new: remarks::blank(&change.path, &change.new),
        ..change.clone()
    };
    let changes: Vec<_> = changes
        .iter()
        .filter(|change| role::is_code(&change.path))
        .take(20)
        .map(|change| code(change))
        .collect();
    let (before, after): (Vec<_>, Vec<_>) =
        changes.iter().map(|c| (tokens::lex(&c.old), tokens::lex(&c.new))).unzip();
    let pick = |lines: &[&str], elsewhere: &[Vec<tokens::Token>]| {
        let telling = |line: &&str| {
            let import = footprint::is_import(line);
            (8..=120).contains(&line.len())
                && tokens::lex(line).len() >= 3
                && !import
                && secrets::find(line).is_none()
        };
        let lines = lines.iter().take(30).map(|line| line.trim()).filter(telling);
        lines
            .filter(|line| elsewhere.iter().all(|code| tokens::find(code, line).is_empty()))
            .max_by_key(|line| line.len())
            .map(str::to_owned)
    };
    let mut candidates = Vec::new();
    for change in &changes {
        let (old, new): (Vec<_>, Vec<_>) = (change.old.lines().collect(), change.new.lines().collect());
        for hunk in change.hunks().into_iter().take(30) {
            let (size, bad, good) = (
                hunk.old.len() + hunk.new.len(),
                pick(&old[hunk.old], &after),
                pick(&new[hunk.new], &before),
            );
            candidates.push((usize::from(bad.is_none()) + usize::from(good.is_none()), size, bad, good));
        }
    }
    let best = candidates.into_iter().min_by_key(|(lacking, size, ..)| (*lacking, *size));
    best.map(|(_, _, bad, good)| (bad.unwrap_or_default(), good.unwrap_or_default())).unwrap_or_default()
}

/// The command that runs the fix's tests, by the language of the first.
fn test_command(memory: &Memory, tests: &[&FileChange], fixed: &[&FileChange]) -> Vec<String> {
    let language = |change: &FileChange| {
        Language::of(&change.path).filter(|_| path::file_name(&change.path) != "conftest.py")
    };
    let Some((first, chosen)) =
        tests.iter().chain(fixed).find_map(|change| Some((change, language(change)?)))
    else {
        return Vec::new();
    };
    let own = || tests.iter().filter(|test| language(test) == Some(chosen));
    let files = || {
        own()
            .map(|test| test.path.clone())
            .filter(|file| role::is_test(path::file_name(file)) || own().count() == 1)
    };
    let project = |manifest: &str| {
        path::ancestors(&first.path)
            .skip(1)
            .find(|dir| memory.exists(&path::join(dir, manifest)))
            .unwrap_or_default()
    };
    let (command, arguments): (&[&str], Vec<String>) = match chosen {
        Language::Go => {
            let module = project("go.mod");
            let package = |file: &&FileChange| {
                format!(
                    "./{}",
                    path::parent(&file.path).strip_prefix(module).unwrap_or_default().trim_start_matches('/')
                )
            };
            let packages: BTreeSet<_> = own().chain([first]).map(package).collect();
            let directory = ["-C", module].into_iter().filter(|_| !module.is_empty()).map(str::to_owned);
            (&["go", "test"], directory.chain(packages).collect())
        }
        Language::Python if first.new.contains("unittest.TestCase") || first.new.contains("(TestCase)") => {
            (&["python3", "-m", "unittest"], files().collect())
        }
        Language::Python => (&["python3", "-m", "pytest"], files().collect()),
        Language::Rust => {
            let package = project("Cargo.toml");
            let manifest = ["--manifest-path".into(), path::join(package, "Cargo.toml")]
                .into_iter()
                .filter(|_| !package.is_empty());
            let targets = own().filter(|test| path::parent(&test.path) == path::join(package, "tests"));
            let targets = targets.flat_map(|test| {
                ["--test".into(), path::file_name(&test.path).trim_end_matches(".rs").into()]
            });
            (&["cargo", "test"], manifest.chain(targets).collect())
        }
        _ if first.new.contains("node:test") || !memory.exists("package.json") => {
            (&["node", "--test"], files().collect())
        }
        _ => (&["npm", "test", "--"], files().collect()),
    };
    command.iter().map(|word| (*word).to_owned()).chain(arguments).collect()
}
