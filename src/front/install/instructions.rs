//! Keeping the table of records in agents' instruction files.

use git_scars::clone::{EditMode, FileEdit};
use git_scars::{Error, Repo, Result};

use super::{edit, section};

const USUAL: [&str; 4] = ["AGENTS.md", "CLAUDE.md", ".cursorrules", ".windsurfrules"];

/// Without targets, the usual files that exist, or else the first of them.
pub fn sync(repo: &Repo, table: &str, targets: &[String], dry_run: bool) -> Result<Vec<FileEdit>> {
    let paths = if targets.is_empty() {
        usual_files(repo)?
    } else {
        targets.iter().map(|target| repo.locate(target.as_ref())).collect::<Result<_>>()?
    };
    let rewrite = |text: Option<&str>| section::set(text.unwrap_or_default(), "GIT-SCARS", Some(table));
    Ok(paths.iter().map(|path| edit(repo, path, EditMode::Update, dry_run, &rewrite)).collect())
}

fn usual_files(repo: &Repo) -> Result<Vec<String>> {
    let Some(root) = repo.work_dir() else {
        return Err(Error::invalid("this repository has no working tree", "run this in a checkout"));
    };
    let existing: Vec<_> =
        USUAL.into_iter().filter(|name| root.join(name).is_file()).map(String::from).collect();
    Ok(if existing.is_empty() { vec![USUAL[0].to_owned()] } else { existing })
}
