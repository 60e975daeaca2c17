//! Keeping the table of records in agents' instruction files.

use git_scars::clone::{EditMode, FileEdit};
use git_scars::{Error, Repo, Result};

use super::{edit, section};

const USUAL: [&str; 4] = ["AGENTS.md", "CLAUDE.md", ".cursorrules", ".windsurfrules"];

/// Without targets, the usual files that exist, or else the first of them.
pub fn sync(repo: &Repo, table: &str, targets: &[String], dry_run: bool) -> Result<Vec<FileEdit>> {
    let mut paths: Vec<_> =
        targets.iter().map(|target| repo.locate(target.as_ref())).collect::<Result<_>>()?;
    if paths.is_empty() {
        let root = repo
            .work_dir()
            .ok_or(Error::invalid("this repository has no working tree", "run this in a checkout"))?;
        paths.extend(USUAL.iter().filter(|name| root.join(name).is_file()).map(|name| (*name).to_owned()));
        paths.extend(paths.is_empty().then(|| USUAL[0].to_owned()));
    }
    let rewrite = |text: Option<&str>| section::set(text.unwrap_or_default(), "GIT-SCARS", Some(table));
    Ok(paths.iter().map(|path| edit(repo, path, EditMode::Update, dry_run, &rewrite)).collect())
}
