//! What a shell command line does, as far as its words tell.

use std::path::{Path, PathBuf};

use crate::Shown;
use crate::protocol::digest::languages::Language;
use crate::protocol::digest::syntax::{self, Visit};

/// A command for pasting, in which each word stays one word, whoever wrote it.
pub fn command_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    Vec::from_iter(words.into_iter().map(|word| quoted(&Shown::passed(word.as_ref())))).join(" ")
}

fn quoted(word: &str) -> String {
    // PowerShell would keep a backslash that is doubled for sh. Within single quotes the two agree.
    let is_plain = |c: char| c.is_alphanumeric() || r"\/:.-_ ".contains(c);
    if cfg!(windows) && word.contains('\\') && word.chars().all(is_plain) {
        return format!("'{word}'");
    }
    // What is shown has no NUL, which alone cannot be quoted.
    shlex::try_quote(word).map(String::from).unwrap_or_default()
}

/// A line with something else in the place of each backslash that parts the names of a Windows path.
fn with_separator(line: &str, separator: char) -> String {
    let mut pieces = line.split('\\');
    let mut changed = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        changed.push(if piece.starts_with([' ', '\n', '"', '\'']) { '\\' } else { separator });
        changed.push_str(piece);
    }
    changed
}

/// The words of a command that someone has typed. `None` if a quote is left open.
pub fn words_of(line: &str) -> Option<Vec<String>> {
    if cfg!(windows) { words_on_windows(line) } else { shlex::split(line) }
}

fn words_on_windows(line: &str) -> Option<Vec<String>> {
    // No command can have a NUL in it.
    let words = shlex::split(&with_separator(line, '\0'))?;
    // Other systems find the program only behind slashes.
    let restored = |(place, word): (usize, &String)| word.replace('\0', if place == 0 { "/" } else { "\\" });
    Some(words.iter().enumerate().map(restored).collect())
}

/// Programs that print the files which they are given.
const VIEWERS: [&str; 12] =
    ["cat", "head", "tail", "sed", "awk", "nl", "less", "more", "bat", "type", "get-content", "gc"];
/// Programs that print parts of files, under the files' names.
const SEARCHERS: [&str; 9] = ["rg", "grep", "egrep", "fgrep", "ag", "ack", "select-string", "sls", "findstr"];
/// Programs whose failure teaches nothing about the project.
const ERRANDS: [&str; 21] = [
    "cd",
    "set-location",
    "ls",
    "dir",
    "get-childitem",
    "select-object",
    "find",
    "echo",
    "printf",
    "git",
    "git-scars",
    "wc",
    "sort",
    "uniq",
    "tee",
    "pwd",
    "which",
    "mkdir",
    "rm",
    "cp",
    "mv",
];
const SHELLS: [&str; 3] = ["sh", "bash", "zsh"];
/// The lines of a search's output in which to look for the names of files.
const MOST_OUTPUT_LINES: usize = 500;

/// A file that a command shows.
#[derive(Debug, PartialEq)]
pub struct ShownFile {
    pub file: PathBuf,
    /// The first and the last line, if it names them.
    pub lines: Option<(usize, usize)>,
}

/// The words of each simple command, from its program on, without its redirections.
fn commands(line: &str) -> Vec<Vec<String>> {
    let Some(tree) = Language::Shell.parse(line) else { return Vec::new() };
    let mut commands = Vec::new();
    syntax::walk(tree.root_node(), |step| {
        let Visit::Enter(node, _) = step else { return true };
        if node.kind() == "command" {
            let mut cursor = node.walk();
            let parts = node
                .child_by_field_name("name")
                .into_iter()
                .chain(node.children_by_field_name("argument", &mut cursor));
            let words: Vec<_> =
                parts.flat_map(|part| shlex::split(syntax::text(part, line))).flatten().collect();
            match &words[..] {
                [] => {}
                [_, flag, script] if SHELLS.contains(&&*program(&words)) && flag.ends_with('c') => {
                    commands.extend(self::commands(script));
                }
                _ => commands.push(words),
            }
        }
        true
    });
    commands
}

/// Its name without a folder. Windows takes any letter case, and an `.exe` or none.
fn program(words: &[String]) -> String {
    let name = words.first().and_then(|word| word.rsplit('/').next()).unwrap_or_default();
    name.to_lowercase().trim_end_matches(".exe").to_owned()
}

/// Whether the words run one of git's commands. Options may stand before its name.
fn is_git(words: &[String], command: &str) -> bool {
    program(words) == "git" && words.iter().any(|word| word == command)
}

fn searches(words: &[String]) -> bool {
    SEARCHERS.contains(&&*program(words)) || is_git(words, "grep")
}

fn reads(words: &[String]) -> bool {
    VIEWERS.contains(&&*program(words)) || searches(words) || is_git(words, "blame")
}

fn is_errand(words: &[String]) -> bool {
    reads(words) || ERRANDS.contains(&&*program(words))
}

/// The lines of a `sed` script such as `10,40p`.
fn printed_lines(script: &str) -> Option<(usize, usize)> {
    let (first, last) = script.strip_suffix('p')?.split_once(',')?;
    Some((first.parse().ok()?, last.parse().ok()?)).filter(|(first, last)| (1..=*last).contains(first))
}

/// What may be the files that a line shows. The caller knows which of them exist.
pub fn readings(line: &str, output: &str) -> Vec<ShownFile> {
    let (mut folder, mut excerpts) = (PathBuf::new(), Vec::new());
    for words in commands(&with_separator(line, '/')) {
        if let [_, target] = &words[..]
            && ["cd", "set-location"].contains(&&*program(&words))
        {
            folder = folder.join(target);
        }
        if !reads(&words) {
            continue;
        }
        let lines = words.iter().filter(|_| program(&words) == "sed").find_map(|word| printed_lines(word));
        let named = words[1..].iter().map(String::as_str).filter(|word| !word.starts_with('-'));
        let found = output.lines().take(if searches(&words) { MOST_OUTPUT_LINES } else { 0 });
        for name in named.chain(found.filter_map(|hit| hit.split(':').next())) {
            let excerpt = ShownFile { file: folder.join(Path::new(name)), lines };
            if !excerpts.contains(&excerpt) {
                excerpts.push(excerpt);
            }
        }
    }
    excerpts
}

/// Whether a line runs nothing of the project's.
pub fn only_reads(line: &str) -> bool {
    commands(line).iter().all(|words| is_errand(words))
}

/// The commands in a line that build or test something, without their redirections.
pub fn checks(line: &str) -> Vec<String> {
    commands(line).into_iter().filter(|words| !is_errand(words)).map(|words| words.join(" ")).collect()
}

pub fn commits(line: &str) -> bool {
    commands(line).iter().any(|words| is_git(words, "commit"))
}

/// Whether a line writes a record, with our command or as the trailers of a commit.
pub fn writes_record(line: &str) -> bool {
    let has_trailer = ["Ruled-out:", "Warn:", "Limit:"].iter().any(|key| line.contains(key));
    line.contains("scars record") || (has_trailer && line.contains("commit"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_found_behind_cd_pipes_and_other_shells() {
        let shown = |line, output| -> Vec<_> {
            let files = readings(line, output).into_iter().filter(|it| it.file.extension().is_some());
            files.map(|it| (it.file.to_string_lossy().replace('\\', "/"), it.lines)).collect()
        };
        assert_eq!(shown("cd src && sed -n '3,9p' 'a b.py' | nl", ""), [("src/a b.py".into(), Some((3, 9)))]);
        assert_eq!(shown("bash -lc 'LANG=C /bin/cat a.py'", ""), [("a.py".into(), None)]);
        assert_eq!(shown("rg -n 'x|y' 2>&1", "a.py:1:x\na.py:2:y"), [("a.py".into(), None)]);
        assert_eq!(
            shown(r"Set-Location src\api; get-content -Raw db\a.py", ""),
            [("src/api/db/a.py".into(), None)]
        );
        assert_eq!(shown(r"cat.exe a\ b.py", ""), [("a b.py".into(), None)]);
        assert_eq!(shown("python a.py; echo 'cat b.py'", "c.py:1: warning"), []);
    }

    #[test]
    fn a_command_typed_on_windows_keeps_its_backslashes() {
        let words = words_on_windows(r#".\tests\run.cmd tests\a.py 'x\d' "a \"b\"" c\ d"#).unwrap();
        assert_eq!(words, ["./tests/run.cmd", r"tests\a.py", r"x\d", "a \"b\"", "c d"]);
    }

    #[test]
    fn a_check_is_the_same_however_its_output_is_taken() {
        assert_eq!(checks("cd api && pytest -q 2>&1 | tail -5"), ["pytest -q"]);
        assert_eq!(checks("cat > a.py <<'END'\nrun tests\nEND\npytest -q"), ["pytest -q"]);
        assert!(only_reads("git diff | grep Error") && commits("git -C api commit -m 'a; b'"));
    }
}
