//! Reading a unified diff in any form that git prints. A form that does not say which lines change
//! is refused by name, since it would otherwise pass for a clean change.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::patch::{FilePatch, NEW, OLD, PatchHunk};
use crate::analysis::failure;
use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::{Error, Result};

const GIT_HEADERS: [&str; 3] = ["diff --git ", "diff --cc ", "diff --combined "];

/// A text that holds diffs.
#[derive(Debug, Default)]
pub struct Diffs<'a> {
    /// One for a plain diff, and one for each commit of a log or a series of mails.
    pub changesets: Vec<Changeset<'a>>,
    /// The text with all but its sentences blanked out, so that each stays on its line.
    pub prose: String,
}

#[derive(Debug, Default)]
pub struct Changeset<'a> {
    pub files: Vec<FilePatch<'a>>,
    /// The text before its first file, such as a commit message.
    pub preamble: String,
    /// By the position of a file: the first digits of its old and new blob, as its `index` line has them.
    pub blobs: BTreeMap<usize, [String; 2]>,
}

/// The text without the colours that git gives a diff. Escape codes inside a plain diff stay.
pub fn without_colour(text: &str) -> Cow<'_, str> {
    if text.lines().any(|line| line.starts_with('\x1b')) { failure::plain(text) } else { Cow::Borrowed(text) }
}

/// The error for a form of git's output that has no lines to judge.
pub fn refuse(form: &str) -> Error {
    Error::invalid(
        format!("the proposal is {form}, which does not show whole lines as added or removed"),
        "give the output of plain `git diff`",
    )
}

/// The name of the form that a line of git's output belongs to, if that form has no lines to judge.
fn summary_form(line: &str) -> Option<&'static str> {
    let words: Vec<_> = line.split_whitespace().collect();
    let is_count = |word: &str| word == "-" || word.parse::<u32>().is_ok();
    let is_position = |word: &str| word.strip_suffix(':').is_some_and(is_count);
    let is_status = |word: &str| {
        word.strip_prefix(['A', 'C', 'D', 'M', 'R', 'T', 'U'])
            .is_some_and(|score| score.bytes().all(|b| b.is_ascii_digit()))
    };
    let is_share = |word: &str| {
        let number = word.strip_suffix('%').and_then(|number| number.split_once('.'));
        number.is_some_and(|(whole, tenths)| is_count(whole) && is_count(tenths))
    };
    // With `-z`, a NUL stands where a tab would.
    match (&line.split(['\t', '\0']).collect::<Vec<_>>()[..], &words[..]) {
        ([added, removed, _, ..], _)
            if (line.contains('\0') || line.matches('\t').count() == 2)
                && is_count(added)
                && is_count(removed) =>
        {
            Some("a --numstat summary")
        }
        ([status, _, ..], _) if is_status(status) => Some("a --name-status summary"),
        ([details, _, ..], _) if details.starts_with(':') && details.split(' ').count() >= 5 => {
            Some("a --raw summary")
        }
        (_, [count, "file" | "files", "changed,", ..]) if is_count(count) => Some("a --stat summary"),
        (_, [share, .., folder]) if line.starts_with(' ') && is_share(share) && folder.ends_with('/') => {
            Some("a --dirstat summary")
        }
        (_, [old, _, "!" | "=" | "<" | ">", new, ..]) if is_position(old) && is_position(new) => {
            Some("a range-diff")
        }
        _ => None,
    }
}

/// Whether a line only describes a commit or its files, and proposes nothing in words.
fn is_bookkeeping(line: &str) -> bool {
    let headers = ["Author:", "AuthorDate:", "Commit:", "CommitDate:", "Date:", "From:", "Merge:", "Index: "];
    let modes = [" create mode ", " delete mode ", " rename ", " mode change "];
    let is_stat = line.starts_with(' ')
        && line
            .split_once(" | ")
            .is_some_and(|(_, size)| size.trim_start().starts_with(|c: char| c.is_ascii_digit() || c == 'B'));
    is_stat
        || summary_form(line).is_some()
        || headers.iter().chain(&modes).any(|start| line.starts_with(start))
}

/// Whether a line opens a commit of `git log`, or a mail of `git format-patch`.
fn starts_commit(line: &str) -> bool {
    let id =
        line.strip_prefix("commit ").or(line.strip_prefix("From ")).and_then(|rest| rest.split(' ').next());
    id.and_then(Oid::from_hex).is_some()
}

/// A name in a header, with its prefix. `None` for the side of a file that does not exist.
fn header_name(text: &str) -> Option<String> {
    let name = text.split('\t').next().unwrap_or_default().trim();
    let unquoted = gix::quote::ansi_c::undo(name.as_bytes().into()).ok()?.0;
    Some(path::from_bytes(&unquoted)).filter(|name| name != "/dev/null")
}

/// The two names after `diff --git`. They may hold spaces, so the split is where they end most alike.
fn git_names(text: &str) -> [Option<String>; 2] {
    let likeness = |at: &usize| {
        text[..*at].bytes().rev().zip(text[*at..].bytes().rev()).take_while(|(a, b)| a == b).count()
    };
    let split = text.match_indices(' ').map(|(at, _)| at).max_by_key(likeness);
    split.map_or([None, None], |at| [header_name(&text[..at]), header_name(&text[at + 1..])])
}

/// The two ids in `index 1a2b3c4..5d6e7f8 100644`. Of a merge's several old ones, it is the first.
fn blob_names(line: &str) -> Option<[String; 2]> {
    let (old, new) = line.strip_prefix("index ")?.split(' ').next()?.split_once("..")?;
    Some([old.split(',').next()?.to_owned(), new.to_owned()])
}

/// The lines at the end of a text that may be the output of `--name-only`: all of its lines, or in a
/// log those after the last message.
pub fn listed_names(text: &str) -> Vec<String> {
    if !text.ends_with(['\n', '\0']) {
        return Vec::new();
    }
    let lines: Vec<_> = text.split(['\n', '\0']).filter(|line| !line.trim().is_empty()).collect();
    let first_word = text.split_whitespace().next().unwrap_or_default();
    let is_oneline_log = first_word.len() >= 7 && first_word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let start = if lines.first().is_some_and(|line| starts_commit(line)) {
        lines.iter().rposition(|line| line.starts_with(' ')).map_or(0, |last| last + 1)
    } else {
        usize::from(is_oneline_log)
    };
    lines[start..].iter().filter_map(|line| header_name(line)).collect()
}

/// The hunk that is being read.
struct OpenHunk {
    /// How many columns of signs each line has: one, or one for each parent in a combined diff.
    columns: usize,
    /// How many lines of each side its header still promises.
    owed: [usize; 2],
}

impl OpenHunk {
    /// Reads `@@ -1,2 +3,4 @@`. A combined diff is read against its first parent.
    fn start<'a>(header: &str) -> (Self, PatchHunk<'a>) {
        let columns = (header.len() - header.trim_start_matches('@').len() - 1).max(1);
        let range = |sign: char| {
            let range = header.split_whitespace().find_map(|word| word.strip_prefix(sign))?;
            let (start, length) = range.split_once(',').unwrap_or((range, "1"));
            start.parse::<usize>().ok().zip(length.parse::<usize>().ok())
        };
        let ranges = range('-').zip(range('+')).map_or([(0, 0); 2], |(old, new)| [old, new]);
        let starts = ranges.map(|(start, length)| start.saturating_sub(usize::from(length > 0)));
        (
            Self { columns, owed: ranges.map(|(_, length)| length) },
            PatchHunk { starts, ..PatchHunk::default() },
        )
    }

    /// The sides that a line is on, or `None` if it is past the hunk. Hand-written diffs often have
    /// wrong counts, so the counts only decide about lines that could be either.
    fn sides(&self, line: &str) -> Option<&'static [usize]> {
        if self.owed == [0, 0] && (line.is_empty() || line == "-- ") {
            return None;
        }
        if line.starts_with('\\') {
            return Some(&[]);
        }
        let signs = &line.as_bytes()[..self.columns.min(line.len())];
        if !signs.iter().all(|sign| b" +-".contains(sign)) {
            return None;
        }
        Some(match signs.first() {
            Some(b'-') => &[OLD],
            Some(b'+') => &[NEW],
            _ if signs.contains(&b'-') => &[],
            _ => &[OLD, NEW],
        })
    }
}

#[derive(Default)]
struct Reader<'a> {
    diffs: Diffs<'a>,
    hunk: Option<OpenHunk>,
    /// Whether the lines are those between `diff --git` and the first hunk.
    in_header: bool,
    /// Whether git itself printed the current file, as its `index` line shows.
    by_git: bool,
    /// The text since the last file.
    between: String,
    starts_changeset: bool,
}

impl<'a> Reader<'a> {
    fn file(&mut self) -> Option<&mut FilePatch<'a>> {
        self.diffs.changesets.last_mut()?.files.last_mut()
    }

    fn start_file(&mut self, names: [Option<String>; 2]) {
        let current = self.diffs.changesets.last();
        let is_repeat = current.is_some_and(|set| set.files.last().is_some_and(|file| file.headed == names));
        let follows_text = !self.between.trim().is_empty() && self.by_git;
        let preamble = std::mem::take(&mut self.between);
        if current.is_none() || is_repeat || follows_text || std::mem::take(&mut self.starts_changeset) {
            self.diffs.changesets.push(Changeset { preamble, ..Changeset::default() });
        }
        if let Some(set) = self.diffs.changesets.last_mut() {
            set.files.push(FilePatch { headed: names.clone(), names, ..FilePatch::default() });
        }
        self.by_git = false;
    }

    /// Takes a line between `diff --git` and the hunks. Returns whether it was one.
    fn extend_header(&mut self, line: &str) -> bool {
        self.by_git |= line.starts_with("index ");
        if let Some(blobs) = blob_names(line)
            && let Some(set) = self.diffs.changesets.last_mut()
        {
            set.blobs.insert(set.files.len().saturating_sub(1), blobs);
        }
        let Some(file) = self.file() else { return false };
        if let Some(name) = line.strip_prefix("rename from ").or(line.strip_prefix("copy from ")) {
            file.bare_names[OLD] = header_name(name);
            file.is_copy = line.starts_with("copy");
        } else if let Some(name) = line.strip_prefix("rename to ").or(line.strip_prefix("copy to ")) {
            file.bare_names[NEW] = header_name(name);
        } else if line.starts_with("deleted file mode ") {
            file.names[NEW] = None;
        } else if line.starts_with("new file mode ") {
            file.names[OLD] = None;
        }
        // A binary patch goes on in lines of any letters, up to the next file.
        file.is_binary |= line.starts_with("GIT binary patch") || line.starts_with("Binary files ");
        let known = [
            "index ",
            "mode ",
            "old ",
            "new ",
            "deleted ",
            "rename ",
            "copy ",
            "similarity ",
            "dissimilarity ",
            "--- ",
            "+++ ",
        ];
        (file.is_binary && !starts_commit(line)) || known.iter().any(|start| line.starts_with(start))
    }

    /// Takes a line of the open hunk. Returns whether it was one.
    fn extend_hunk(&mut self, line: &'a str) -> Result<bool> {
        let Some(open) = &mut self.hunk else { return Ok(false) };
        let Some(sides) = open.sides(line) else {
            let is_cut_short =
                open.owed != [0, 0] && self.by_git && line.starts_with(['~', '>', '<', '[', '{']);
            self.end_hunk()?;
            return if is_cut_short {
                Err(refuse("a word diff, or has other signs than + and -"))
            } else {
                Ok(false)
            };
        };
        for side in sides {
            open.owed[*side] = open.owed[*side].saturating_sub(1);
        }
        let text = line.get(open.columns..).unwrap_or_default();
        if let Some(hunk) = self.file().and_then(|file| file.hunks.last_mut()) {
            sides.iter().for_each(|side| hunk.sides[*side].push(text));
            hunk.has_signs |= line.len() > text.len() && !line[..line.len() - text.len()].trim().is_empty();
        }
        Ok(true)
    }

    /// Git prints no hunk without a line that it adds or removes, unless it marks words instead.
    fn end_hunk(&mut self) -> Result<()> {
        let (was_open, by_git) = (self.hunk.take().is_some(), self.by_git);
        let is_blank = self.file().and_then(|file| file.hunks.last()).is_some_and(|hunk| !hunk.has_signs);
        if was_open && by_git && is_blank {
            return Err(refuse("a word diff, or has other signs than + and -"));
        }
        Ok(())
    }

    /// Takes a line, given the two after it. Returns how many of the three belong to a diff.
    fn take(&mut self, line: &'a str, ahead: [&str; 2]) -> Result<usize> {
        let names = line.strip_prefix("--- ").zip(ahead[0].strip_prefix("+++ "));
        if let Some((old, new)) = names.filter(|_| ahead[1].starts_with("@@")) {
            self.end_hunk()?;
            let names = [header_name(old), header_name(new)];
            if !std::mem::take(&mut self.in_header) {
                self.start_file(names.clone());
            }
            if let Some(file) = self.file() {
                file.names = names;
            }
            return Ok(2);
        }
        if let Some(rest) = GIT_HEADERS.iter().find_map(|header| line.strip_prefix(header)) {
            self.end_hunk()?;
            self.start_file(if line.starts_with(GIT_HEADERS[0]) { git_names(rest) } else { [None, None] });
            self.in_header = true;
            return Ok(1);
        }
        if line.starts_with("@@") && self.file().is_some() {
            self.end_hunk()?;
            let (open, hunk) = OpenHunk::start(line);
            self.file().into_iter().for_each(|file| file.hunks.push(hunk.clone()));
            (self.hunk, self.in_header) = (Some(open), false);
            return Ok(1);
        }
        self.in_header = self.in_header && self.extend_header(line);
        Ok(usize::from(self.in_header || self.extend_hunk(line)?))
    }
}

/// Whether git's header stands behind something on its line, as with `--graph` or `--line-prefix`.
fn has_prefixed_diff(lines: &[&str]) -> bool {
    lines.windows(2).any(|pair| {
        let column = pair[0].find(GIT_HEADERS[0]).filter(|column| *column > 0);
        let next = column.and_then(|column| pair[1].get(column..)).unwrap_or_default();
        ["index ", "--- ", "new file ", "deleted file ", "similarity ", "old mode "]
            .iter()
            .any(|start| next.starts_with(start))
    })
}

/// The diffs in a text. `None` if it has none.
pub fn parse(text: &str) -> Result<Option<Diffs<'_>>> {
    let lines: Vec<_> = text.lines().collect();
    let (mut reader, mut at) = (Reader::default(), 0);
    while let Some(&line) = lines.get(at) {
        let ahead = [1, 2].map(|distance| lines.get(at + distance).copied().unwrap_or_default());
        let taken = reader.take(line, ahead)?;
        if taken == 0 {
            reader.starts_changeset |= starts_commit(line);
            reader.between.extend([line, "\n"]);
            if !is_bookkeeping(line) {
                reader.diffs.prose.push_str(line);
            }
        }
        reader.diffs.prose.push_str(&"\n".repeat(taken.max(1)));
        at += taken.max(1);
    }
    reader.end_hunk()?;
    if !reader.diffs.changesets.is_empty() {
        return Ok(Some(reader.diffs));
    }
    if has_prefixed_diff(&lines) {
        return Err(refuse("a diff with a graph, an indent or another prefix before its lines"));
    }
    match lines.iter().find_map(|line| summary_form(line)) {
        Some(form) => Err(refuse(form)),
        None => Ok(None),
    }
}
