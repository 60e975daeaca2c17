//! Which commit wrote a line, and where names occur. Git has both, and knows its own merges and moves best.

use std::ops::RangeInclusive;

use super::{Git, Side};
use crate::Result;
use crate::protocol::oid::Oid;
use crate::protocol::path;

/// One line, as it was in the commit that wrote it.
pub struct BlamedLine {
    /// `None` if it is not committed.
    pub commit: Option<Oid>,
    /// The file's name in that commit.
    pub path: String,
    /// Its number there.
    pub number: usize,
    pub text: String,
}

/// How lines are blamed. Without a commit, they are those of the working tree.
#[derive(Clone, Copy)]
pub enum Blame {
    Plain(Option<Oid>),
    /// Moves and white space are seen through.
    ThroughMoves(Option<Oid>),
    /// The same within one commit. What it did not write is blamed on its parent.
    MovesOf(Oid),
    /// Each line that one commit changed is blamed on its parent, if that has one like it.
    Past(Oid),
}

impl Git {
    pub fn blame(&self, file: &str, lines: &RangeInclusive<usize>, how: Blame) -> Result<Vec<BlamedLine>> {
        let (options, revision): (&[&str], _) = match how {
            Blame::Plain(at) => (&[], at.map(|commit| commit.to_string())),
            Blame::ThroughMoves(at) => (&["-w", "-M", "-C"], at.map(|commit| commit.to_string())),
            Blame::Past(commit) => (&[], Some(format!("{commit}^!"))),
            Blame::MovesOf(commit) => (&["-w", "-M", "-C"], Some(format!("{commit}^!"))),
        };
        let always = ["blame", "--line-porcelain", "--no-ignore-revs-file", "--no-textconv"];
        let mut args: Vec<_> = always.iter().chain(options).map(|arg| (*arg).to_owned()).collect();
        args.push(format!("-L{},{}", lines.start(), lines.end()));
        if let Blame::Past(commit) = how {
            args.push(format!("--ignore-rev={commit}"));
        }
        args.extend(revision);
        args.extend(["--".to_owned(), file.to_owned()]);
        let output = self.command(args).bytes()?;
        let (mut blamed, mut commit, mut name, mut is_header) = (Vec::new(), None, String::new(), true);
        let mut number = 1;
        for line in output.split(|byte| *byte == b'\n') {
            if is_header {
                let header = String::from_utf8_lossy(line);
                let mut fields = header.split(' ');
                commit = fields
                    .next()
                    .filter(|hex| hex.bytes().any(|digit| digit != b'0'))
                    .and_then(Oid::from_hex);
                number = fields.next().and_then(|number| number.parse().ok()).unwrap_or(1);
            } else if let Some(quoted) = line.strip_prefix(b"filename ") {
                name = gix::quote::ansi_c::undo(quoted.into())
                    .map(|(name, _)| path::from_bytes(&name))
                    .unwrap_or_default();
            } else if let Some(text) = line.strip_prefix(b"\t") {
                blamed.push(BlamedLine {
                    commit,
                    path: name.clone(),
                    number,
                    text: String::from_utf8_lossy(text).into_owned(),
                });
            }
            is_header = line.starts_with(b"\t");
        }
        Ok(blamed)
    }

    /// The lines that have one of these names as a whole word, each after its file.
    pub fn lines_with(&self, side: Side, names: &[String]) -> Result<Vec<(String, String)>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let options =
            ["grep", "-IzFw", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules"];
        let mut args = options.map(String::from).to_vec();
        args.extend(names.iter().flat_map(|name| ["-e".to_owned(), name.clone()]));
        // In a tree, git prints `TREE:PATH`.
        let tree = if let Side::Tree(tree) = side { Some(tree.to_string()) } else { None };
        let prefix = tree.as_ref().map_or(0, |tree| tree.len() + 1);
        args.extend(tree);
        let output = self.command(args).unless_status(1)?.unwrap_or_default();
        let occurrence = |line: &[u8]| {
            let (file, name) = line.split_at(line.iter().position(|byte| *byte == 0)?);
            Some((path::from_bytes(file.get(prefix..)?), String::from_utf8_lossy(&name[1..]).into_owned()))
        };
        Ok(output.split(|byte| *byte == b'\n').filter_map(occurrence).collect())
    }
}
