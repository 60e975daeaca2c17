//! What a fix commit says about the bug that it fixed.

use std::ops::Range;

use crate::analysis::code::blocks;
use crate::analysis::code::diff::{self, FileChange};
use crate::analysis::code::pattern::{Haystack, PatternPair};
use crate::analysis::code::roles::Roles;
use crate::analysis::code::source_lines::{self, SourceLine};
use crate::analysis::code::tokens::Tokens;
use crate::analysis::code::{changed_symbols, comments, tokens};
use crate::analysis::precedent::announcement::without_forge_subject;
use crate::analysis::precedent::story;
use crate::operations::select::test_command::test_command;
use crate::protocol::digest::lexer::Kind;
use crate::protocol::digest::symbols::{self, Symbol};
use crate::protocol::format::message;
use crate::protocol::format::scar::{ScarFile, command_hash};
use crate::protocol::path;
use crate::protocol::record::Key;
use crate::protocol::trust::secrets;
use crate::repository::git::Commit;
use crate::repository::memory::Memory;
use crate::{Error, Result, Shown};

const MOST_SYMBOLS: usize = 8;
/// Patterns are looked for in this many files, hunks of a file and lines of a hunk.
const MOST_SEARCHED: usize = 30;
/// A shorter line could be anywhere, and a longer one will not be written twice.
const PATTERN_LENGTHS: std::ops::RangeInclusive<usize> = 12..=120;
/// With fewer names in it, a line is an idiom such as `return None`.
const LEAST_NAMES: usize = 3;
/// A line that starts with one of these names something, and does not do the wrong or the right thing.
const DECLARING: [&str; 9] = ["fn", "pub", "def", "func", "function", "class", "struct", "export", "static"];

/// The files that hold the fix: the program's own, or else whatever there is.
fn fixed_files<'c>(changes: &'c [FileChange], roles: &Roles) -> Vec<&'c FileChange> {
    let distance = |change: &FileChange| match roles.of(&change.path) {
        role if role.is_source && role.is_code => 0,
        role if role.is_test => 3,
        role if role.is_code => 1,
        _ => 2,
    };
    let written = || changes.iter().filter(|change| !change.new.is_empty());
    let nearest = written().map(distance).min();
    written().filter(|change| Some(distance(change)) == nearest).collect()
}

/// A draft's fields from a commit. It has no id yet.
pub fn describe(memory: &Memory, commit: &Commit) -> Result<ScarFile> {
    if memory.has_blocked_record(commit.id) {
        let message = format!("{} has the text of a blocked record", commit.id.short());
        return Err(Error::invalid(message, "write the scar yourself with `git scars add`"));
    }
    let unreadable = || {
        Error::invalid(
            format!("the change in {} cannot be read", commit.id.short()),
            "fetch its parent and files",
        )
    };
    let changes = memory.objects.file_changes(commit).ok_or_else(unreadable)?;
    let fixed = fixed_files(&changes, &memory.roles);
    let since = memory.index.number(commit.id).filter(|number| memory.reachable.contains(*number));
    let blocks = message::read(&commit.message).blocks();
    let warning = blocks.iter().find_map(|block| block.get(Key::Warn).map(str::to_owned));

    let text = without_forge_subject(&commit.message);
    let title = story::title(&Shown::passed(message::subject(text)));
    let mut scar = ScarFile {
        lesson: warning.or_else(|| story::reason(text)).unwrap_or(title.clone()),
        title,
        body: story::paragraphs(text).join("\n\n"),
        fix_commit: commit.id.to_string(),
        base_commit: commit.parents.first().map(ToString::to_string).unwrap_or_default(),
        ..ScarFile::default()
    };
    scar.anchors.files = fixed.iter().flat_map(|change| memory.follow(&change.path, since)).collect();
    scar.anchors.symbols =
        fixed.iter().flat_map(|change| changed_symbols(change)).take(MOST_SYMBOLS).collect();
    (scar.bad_pattern, scar.good_pattern) = patterns(&fixed, &memory.roles);
    if !had_bad_pattern(&scar, &changes) {
        scar.bad_pattern.clear();
    }
    let tests: Vec<_> = changes
        .iter()
        .filter(|change| !change.new.is_empty() && memory.roles.of(&change.path).is_test)
        .collect();
    scar.verifier.argv = test_command(memory, &tests, &fixed);
    if !scar.verifier.argv.is_empty() {
        scar.verifier.command_hash = command_hash(&scar.verifier.argv);
    }
    Ok(scar)
}

/// Whether a scar's bad pattern is in any of these files before their change.
pub fn had_bad_pattern(scar: &ScarFile, changes: &[FileChange]) -> bool {
    let block = scar.block();
    changes.iter().any(|change| {
        !PatternPair::of(&block).bad_in(&Haystack::new(&change.old_path, &change.old)).is_empty()
    })
}

/// Drops what is no longer true of today's code: files, symbols and tests that are gone, and patterns
/// that would fail `check`. Returns whether enough is left to anchor a scar.
pub fn keep_live_anchors(memory: &Memory, scar: &mut ScarFile) -> bool {
    let had_symbols = !scar.anchors.symbols.is_empty();
    let text = |file: &String| memory.text(file);
    scar.anchors.files.retain(|file| text(file).is_some());
    let sources: Vec<_> = scar.anchors.files.iter().filter_map(|file| Some((file, text(file)?))).collect();
    let declared: Vec<_> = sources.iter().flat_map(|(file, source)| memory.symbols(file, source)).collect();
    scar.anchors.symbols.retain(|name| !symbols::named(&declared, name).is_empty());

    let is_in_code =
        |pattern: &str| sources.iter().any(|(file, source)| Tokens::new(file, source).contain(pattern));
    if is_in_code(&scar.bad_pattern) {
        scar.bad_pattern.clear();
    }
    if !is_in_code(&scar.good_pattern) {
        scar.good_pattern.clear();
    }
    let is_gone = |word: &String| {
        memory.roles.of(word).is_test && !path::extension(word).is_empty() && !memory.exists(word)
    };
    if scar.verifier.argv.iter().any(is_gone) {
        scar.verifier = Default::default();
    }
    !scar.anchors.files.is_empty() && had_symbols != scar.anchors.symbols.is_empty()
}

/// Whether a symbol is a class or the like that has members, and no function.
fn is_container(symbol: &Symbol, all: &[Symbol], source: &str) -> bool {
    const KINDS: [&str; 10] =
        ["class", "struct", "impl", "trait", "interface", "module", "mod", "namespace", "enum", "record"];
    let lines =
        source[symbol.bytes.clone()].lines().map(str::trim).find(|line| !line.starts_with(['@', '#', '[']));
    let head = lines.unwrap_or_default().split(['(', '{', '=']).next().unwrap_or_default();
    let has_members =
        all.iter().any(|other| other.bytes.start > symbol.bytes.start && other.bytes.end <= symbol.bytes.end);
    has_members && head.split([' ', '<']).any(|word| KINDS.contains(&word))
}

/// The innermost symbols that the change altered, or else those that it added. A whole class is never one.
fn changed_symbols(change: &FileChange) -> Vec<String> {
    let all = symbols::extract(&change.path, &change.new);
    let is_class =
        |name: &str| all.iter().any(|symbol| symbol.name == name && is_container(symbol, &all, &change.new));
    let own = changed_symbols::of(change)
        .into_iter()
        .filter(|(name, _)| !name.starts_with("tests.") && !is_class(name));
    let (altered, added): (Vec<_>, Vec<_>) = own.partition(|(_, existed)| *existed);
    if altered.is_empty() { added } else { altered }.into_iter().map(|(name, _)| name).collect()
}

/// Whether a line could be recognised wherever it is written.
fn is_telling(line: &&str) -> bool {
    let tokens = tokens::lex(line);
    let names =
        tokens.iter().filter(|token| token.text.starts_with(|c: char| c.is_alphabetic() || c == '_')).count();
    // A statement that goes on below says only half of what it does.
    let is_whole = line.matches('(').count() == line.matches(')').count();
    PATTERN_LENGTHS.contains(&line.len())
        && names >= LEAST_NAMES
        && is_whole
        // An attribute or a decorator is right on one declaration and wrong on the next.
        && !line.starts_with(['@', '['])
        && !line.starts_with("#[")
        && !tokens.first().is_some_and(|first| DECLARING.contains(&first.text))
        && secrets::find(line).is_none()
}

/// Those of some lines that do something. The others import, test, or hold data such as a test's expected values.
fn logic<'a>(file: &[SourceLine<'a>], lines: Range<usize>) -> Vec<&'a str> {
    let texts: Vec<_> = file.iter().map(|line| line.text).collect();
    let is_logic = |position: &usize| {
        let line = &file[*position];
        let names = line.tokens().filter(|token| token.kind == Kind::Word).count();
        let is_entry =
            names < 2 && !line.text.contains('(') && line.text.trim_end().ends_with([',', '"', '\'']);
        let is_string = names == 0;
        !(line.is_import()
            || line.is_in_tests
            || is_entry
            || is_string
            || blocks::is_test(&blocks::heads(&texts, *position)))
    };
    lines.take(MOST_SEARCHED).filter(is_logic).map(|position| texts[position]).collect()
}

/// The longest telling line among these that is nowhere in the other side's code.
fn pattern_among(lines: &[impl AsRef<str>], other_side: &[Tokens]) -> Option<String> {
    let telling = lines.iter().take(MOST_SEARCHED).map(|line| line.as_ref().trim()).filter(is_telling);
    let is_only_here = |line: &&str| other_side.iter().all(|code| !code.contain(line));
    telling.filter(is_only_here).max_by_key(|line| line.len()).map(str::to_owned)
}

/// The call in a new line that holds all that differs from the old one. A good pattern that is gone
/// refuses a commit, so it should ask for the fix and for nothing beside it.
fn changed_call<'a>(old: &str, new: &'a str) -> Option<&'a str> {
    let (before, after) = (tokens::lex(old), tokens::lex(new));
    let (old_texts, new_texts): (Vec<_>, Vec<_>) =
        (before.iter().map(|token| token.text).collect(), after.iter().map(|token| token.text).collect());
    let (shared_start, shared_end) = diff::shared_ends(&old_texts, &new_texts);
    let starts_call =
        |at: &usize| new_texts.get(at + 1) == Some(&"(") && new_texts[*at].starts_with(char::is_alphabetic);
    let whole_call = |start: usize| {
        let mut depth = 0;
        let close = (start + 1..after.len()).find(|at| {
            depth += i32::from(new_texts[*at] == "(") - i32::from(new_texts[*at] == ")");
            depth == 0
        })?;
        (close + 1 >= after.len() - shared_end).then(|| &new[after[start].start..=after[close].start])
    };
    (0..=shared_start).rev().filter(starts_call).find_map(whole_call)
}

/// A removed line that is gone for good, and an added line that is new, from the smallest edit
/// that has them.
fn patterns(changes: &[&FileChange], roles: &Roles) -> (String, String) {
    let without_remarks = |change: &&FileChange| FileChange {
        old: comments::blank(&change.old_path, &change.old),
        new: comments::blank(&change.path, &change.new),
        ..(*change).clone()
    };
    let code =
        changes.iter().filter(|change| roles.of(&change.path).is_code && !roles.of(&change.path).is_test);
    let changes: Vec<_> = code.take(MOST_SEARCHED).map(without_remarks).collect();
    let before: Vec<_> = changes.iter().map(|change| Tokens::new(&change.old_path, &change.old)).collect();
    let after: Vec<_> = changes.iter().map(|change| Tokens::new(&change.path, &change.new)).collect();
    let mut candidates = Vec::new();
    for change in &changes {
        let [old, new] = source_lines::of_change(change);
        for hunk in change.hunks().into_iter().take(MOST_SEARCHED) {
            let size = hunk.old.len() + hunk.new.len();
            let (bad, good) = (
                pattern_among(&logic(&old, hunk.old), &after),
                pattern_among(&logic(&new, hunk.new), &before),
            );
            // On its own, a new line is only worth keeping if it calls or checks something.
            let good = good.filter(|line| bad.is_some() || line.contains('('));
            let narrowed = bad.as_ref().zip(good.as_ref()).and_then(|(bad, good)| changed_call(bad, good));
            let good = narrowed.and_then(|call| pattern_among(&[call], &before)).or(good);
            let lacking = usize::from(bad.is_none()) + usize::from(good.is_none());
            candidates.push((lacking, size, bad.unwrap_or_default(), good.unwrap_or_default()));
        }
    }
    candidates.into_iter().min().map(|(_, _, bad, good)| (bad, good)).unwrap_or_default()
}
