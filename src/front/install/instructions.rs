//! Agents' instruction files: the table of records in them, and keeping one that we create from hiding
//! the team's own.

use std::collections::BTreeSet;

use git_scars::clone::{EditMode, FileEdit};
use git_scars::{Error, Repo, Result};

use super::{edit, section};

const USUAL: [&str; 4] = ["AGENTS.md", "CLAUDE.md", ".cursorrules", ".windsurfrules"];

pub const RULE_SECTION: &str = "GIT-SCARS-RULE";
const TABLE_SECTION: &str = "GIT-SCARS";
const POINTERS_SECTION: &str = "GIT-SCARS-ALSO";

// Each of these hosts stops at the first of its files that exists.
pub const CLAUDE_READS: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"];
pub const OPENCODE_READS: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
pub const ZED_READS: [&str; 9] = [
    ".rules",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
    "AGENT.md",
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
];

pub fn text_of(repo: &Repo, path: &str) -> Option<String> {
    git_scars::text::read_file(&repo.work_dir()?.join(path)).ok()
}

/// Whether a text has anything but our sections.
fn has_teams_text(text: &str) -> bool {
    let mut rest = text.to_owned();
    for name in [RULE_SECTION, TABLE_SECTION, POINTERS_SECTION] {
        rest = section::set(&rest, name, None).unwrap_or(Some(rest)).unwrap_or_default();
    }
    !rest.trim().is_empty()
}

/// The team's files that some host does not read while this one exists. Claude Code passes over an import
/// that is not there, so its file names an `AGENTS.md` that the team may write later.
pub fn hidden_by(repo: &Repo, path: &str) -> Vec<&'static str> {
    let lists: [&[&str]; 3] = [&CLAUDE_READS, &OPENCODE_READS, &ZED_READS];
    let later = lists.into_iter().flat_map(|files| files.iter().skip_while(|file| **file != path).skip(1));
    let is_hidden = |file: &&str| {
        (path, *file) == ("CLAUDE.md", "AGENTS.md")
            || text_of(repo, file).is_some_and(|text| has_teams_text(&text))
    };
    Vec::from_iter(later.copied().filter(is_hidden).collect::<BTreeSet<_>>())
}

/// A file that exists only for our sections leads its reader on to those that it hides.
pub fn with_pointers(text: &str, hidden: &[&str]) -> Result<String, String> {
    if hidden.is_empty() || has_teams_text(text) {
        return Ok(text.to_owned());
    }
    let imports: String = hidden.iter().map(|file| format!("@{file}\n")).collect();
    let pointers = format!("Read these files first. They have this project's own instructions.\n\n{imports}");
    Ok(section::set(text, POINTERS_SECTION, Some(&pointers))?.unwrap_or_default())
}

/// The pointers go only with the last of our sections. `None` if nothing is left.
pub fn without_pointers(text: &str) -> Result<Option<String>, String> {
    let rest = section::set(text, POINTERS_SECTION, None)?.filter(|rest| !rest.trim().is_empty());
    let is_still_ours = rest.as_ref().is_some_and(|rest| !has_teams_text(rest));
    Ok(if is_still_ours { Some(text.to_owned()) } else { rest })
}

/// Without targets, the usual files that exist, or else the first of them.
pub fn sync(repo: &Repo, table: &str, targets: &[String], dry_run: bool) -> Result<Vec<FileEdit>> {
    let paths = if targets.is_empty() {
        usual_files(repo)?
    } else {
        targets.iter().map(|target| repo.locate(target.as_ref())).collect::<Result<_>>()?
    };
    let update = |path: &String| {
        let rewrite = |text: Option<&str>| {
            let text = with_pointers(text.unwrap_or_default(), &hidden_by(repo, path))?;
            section::set(&text, TABLE_SECTION, Some(table))
        };
        edit(repo, path, EditMode::Update, dry_run, &rewrite)
    };
    Ok(paths.iter().map(update).collect())
}

fn usual_files(repo: &Repo) -> Result<Vec<String>> {
    let Some(root) = repo.work_dir() else {
        return Err(Error::invalid("this repository has no working tree", "run this in a checkout"));
    };
    let existing: Vec<_> =
        USUAL.into_iter().filter(|name| root.join(name).is_file()).map(String::from).collect();
    Ok(if existing.is_empty() { vec![USUAL[0].to_owned()] } else { existing })
}
