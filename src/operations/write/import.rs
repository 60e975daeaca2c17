//! Drafting scars from decision records, and from the scar files of another tool.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Records;
use super::drafting::as_draft;
use crate::analysis::documents::{self, Document};
use crate::analysis::precedent::story::shortened;
use crate::protocol::format::scar::ScarFile;
use crate::protocol::record::{Lifecycle, Severity};
use crate::protocol::trust::screen::withhold;
use crate::protocol::{limits, path};
use crate::repository::files;
use crate::repository::scar_store::{path_for, slug};
use crate::{Error, Result};

/// The answer of [`Records::import`].
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Import {
    /// The ids of the new scar files.
    pub ids: Vec<String>,
    /// How many of those had ended already, and are therefore no drafts.
    pub ended: usize,
    /// How many documents an earlier import has brought in. Their scar files are left as they are.
    pub known: usize,
    /// The Markdown files that were not imported.
    pub left_out: Vec<LeftOut>,
}

/// A file that was not imported.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LeftOut {
    /// The file.
    pub path: String,
    /// Why.
    pub reason: String,
    /// Whether something is wrong with it. Otherwise it is just another kind of document.
    pub is_fault: bool,
}

/// The Markdown files at or below a path, in order. Links to folders are not followed.
fn markdown_files(place: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    if !place.metadata().map_err(Error::io(place))?.is_dir() {
        found.push(place.to_owned());
        return Ok(());
    }
    let entries =
        place.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>).map_err(Error::io(place))?;
    let mut children: Vec<_> = entries.iter().map(std::fs::DirEntry::path).collect();
    children.sort();
    for child in children {
        let name = name_of(&child);
        let is_markdown = child.is_file() && ["md", "markdown"].contains(&path::extension(&name).as_str());
        let is_folder = child.is_dir()
            && !child.is_symlink()
            && ![".git", ".gitscars", "node_modules"].contains(&name.as_str());
        if is_markdown || is_folder {
            markdown_files(&child, found)?;
        }
    }
    Ok(())
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The same for every import of a file, so that a second one finds the first.
fn id_for(family: &str, file: &Path) -> String {
    format!("{family}-{}", slug(&file.file_stem().unwrap_or_default().to_string_lossy()))
}

/// The file beside this one whose name starts with a number.
fn sibling_numbered(file: &Path, number: u32) -> Option<PathBuf> {
    let has_it = |sibling: &PathBuf| {
        let name = name_of(sibling);
        path::extension(&name) == "md"
            && name.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok())
                == Some(number)
    };
    file.parent()?.read_dir().ok()?.flatten().map(|entry| entry.path()).filter(has_it).min()
}

impl Records<'_> {
    fn scar_of(&self, file: &Path, document: Document) -> Result<ScarFile> {
        let mut scar = ScarFile {
            id: id_for(document.family, file),
            title: document.title,
            lesson: shortened(&document.lesson),
            // A scar without a severity closes gates, and a decision is no outage.
            severity: document.severity.unwrap_or(Severity::Medium).to_string(),
            body: document.body,
            ..ScarFile::default()
        };
        let is_guess = |anchor: &String| document.family == "adr" && !self.repo.is_real_name(anchor);
        for anchor in document.paths.iter().filter_map(|text| path::anchor(text)) {
            if !anchor.is_empty() && !is_guess(&anchor) && !scar.anchors.files.contains(&anchor) {
                scar.anchors.files.push(anchor);
            }
        }
        scar.anchors.symbols = document.symbols;
        for (alternative, reason) in &document.ruled_out {
            scar.trailers.push(format!(
                "Ruled-out: {} | {}",
                alternative.replace('|', "/"),
                shortened(reason)
            ));
        }
        scar.trailers.extend(document.expires.map(|condition| format!("Expires: {condition}")));
        let source = self.repo.locate(file).ok().filter(|source| !source.contains(char::is_whitespace));
        scar.trailers.extend(source.map(|source| format!("Evidence: {source}")));
        as_draft(&mut scar, "");
        if let Some(state) = document.ended {
            scar.lifecycle.state = state.to_string();
            let successor = document.successor.and_then(|number| sibling_numbered(file, number));
            scar.lifecycle.superseded_by =
                successor.map(|next| id_for(document.family, &next)).unwrap_or_default();
        }
        scar.baseline = self.repo.read(|memory| Ok(self.repo.baseline(memory, &scar)))?;
        Ok(scar)
    }

    /// Drafts a scar for each architecture decision record (adr-tools or MADR) and each scar file of
    /// Daily-Nerd/Scar at or below a path. Doing it again adds only what is new.
    pub fn import(&self, place: &Path) -> Result<Import> {
        let mut found = Vec::new();
        markdown_files(&self.repo.git.cwd.join(place), &mut found)?;
        let known: HashSet<_> =
            self.repo.read(|memory| Ok(memory.summaries().map(|(_, scar)| scar.name.clone()).collect()))?;
        let mut report = Import::default();
        for file in &found {
            let shown = self.repo.locate(file).unwrap_or_else(|_| file.display().to_string());
            let left_out = |reason: &str, is_fault| LeftOut {
                path: withhold(&shown).to_owned(),
                reason: withhold(reason).to_owned(),
                is_fault,
            };
            let document = match files::read_text(file, limits::SCAR_FILE).map(|text| documents::read(&text))
            {
                Ok(Ok(document)) => document,
                Ok(Err(reason)) => {
                    report.left_out.push(left_out(reason, false));
                    continue;
                }
                Err(error) => {
                    report.left_out.push(left_out(&error.chain(), true));
                    continue;
                }
            };
            let scar = self.scar_of(file, document)?;
            if report.ids.contains(&scar.id) {
                report.left_out.push(left_out("another file has its name; rename one", true));
            } else if known.contains(&scar.id) || self.repo.inside(&path_for(&scar))?.exists() {
                report.known += 1;
            } else if let Err(error) = self.repo.create_scar(&scar) {
                report.left_out.push(left_out(&error.chain(), true));
            } else {
                report.ended += usize::from(scar.state() != Lifecycle::Draft);
                report.ids.push(if scar.is_hostile() { scar.record_id() } else { scar.id });
            }
        }
        Ok(report)
    }
}
