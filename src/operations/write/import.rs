//! Drafting scars from decision records, and from the scar files of another tool.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Records;
use super::drafting::as_draft;
use crate::analysis::documents::source::{evidence_for, ruled_out, source_of};
use crate::analysis::documents::{self, Document, Unusable};
use crate::analysis::precedent::story::shortened;
use crate::protocol::format::scar::ScarFile;
use crate::protocol::record::{Lifecycle, Severity};
use crate::protocol::text::sha256;
use crate::protocol::{limits, path};
use crate::repository::files;
use crate::repository::scar_store::{path_for, slug};
use crate::{Error, Repo, Result, Shown};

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
    /// The ids of those whose document has changed or ended since. They wait for review.
    pub outdated: Vec<String>,
    /// The new decisions that rule nothing out, as it cannot be told which of their options was chosen.
    pub unclear: Vec<Shown>,
    /// The Markdown files that were not imported.
    pub left_out: Vec<LeftOut>,
}

/// A file that was not imported.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LeftOut {
    /// The file.
    pub path: Shown,
    /// Why.
    pub reason: Shown,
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

/// The scar files by their ids, each with the path of its document if it names one.
struct Names(HashMap<String, Option<String>>);

impl Names {
    /// The id of a document's scar. It is the same at every import, and no other document's.
    fn id_for(&mut self, repo: &Repo, family: &str, file: &Path) -> String {
        let source = repo.locate(file).ok();
        let is_its_own = |(id, known): &(&String, &Option<String>)| {
            id.starts_with(family) && known.is_some() && **known == source
        };
        if let Some(id) = self.0.iter().filter(is_its_own).map(|(id, _)| id).min() {
            return id.clone();
        }
        let mut id = format!("{family}-{}", slug(&file.file_stem().unwrap_or_default().to_string_lossy()));
        // A document that is gone may have moved here.
        if self.0.get(&id).and_then(Option::as_ref).is_some_and(|other| repo.has_file(other)) {
            id += &format!("-{}", &sha256(source.clone().unwrap_or(file.display().to_string()))[..6]);
        }
        self.0.entry(id.clone()).or_insert(source);
        id
    }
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

/// A scar that is about to be written, with the path of its document.
struct NewScar {
    scar: ScarFile,
    document: String,
    is_unclear: bool,
}

fn left_out(document: &str, reason: &str, is_fault: bool) -> LeftOut {
    LeftOut { path: Shown::screened(document), reason: Shown::screened(reason), is_fault }
}

impl Records<'_> {
    fn scar_of(&self, file: &Path, document: Document, names: &mut Names) -> ScarFile {
        let mut scar = ScarFile {
            id: names.id_for(self.repo, document.family, file),
            trailers: ruled_out(&document),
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
        scar.trailers.extend(document.expires.map(|condition| format!("Expires: {condition}")));
        scar.trailers.extend(self.repo.locate(file).ok().as_deref().map(evidence_for));
        as_draft(&mut scar, "");
        if let Some(state) = document.ended {
            scar.lifecycle.state = state.to_string();
            let successor = document.successor.and_then(|number| sibling_numbered(file, number));
            scar.lifecycle.superseded_by =
                successor.map(|next| names.id_for(self.repo, document.family, &next)).unwrap_or_default();
        }
        scar
    }

    /// Writes the new scars. The memory is read once, as each reading looks at every scar file.
    fn write_imported(&self, new: Vec<NewScar>, report: &mut Import) -> Result<()> {
        let baselines: Vec<_> = self
            .repo
            .read(|memory| Ok(new.iter().map(|it| self.repo.baseline(memory, &it.scar)).collect()))?;
        for (NewScar { scar, document, is_unclear }, baseline) in new.into_iter().zip(baselines) {
            let scar = ScarFile { baseline, ..scar };
            if let Err(error) = self.repo.create_scar(&scar) {
                report.left_out.push(left_out(&document, &error.chain(), true));
                continue;
            }
            report.unclear.extend(is_unclear.then(|| Shown::screened(&document)));
            report.ended += usize::from(scar.state() != Lifecycle::Draft);
            report.ids.push(if scar.is_hostile() { scar.record_id() } else { scar.id });
        }
        Ok(())
    }

    /// Drafts a scar for each architecture decision record (adr-tools or MADR) and each scar file of
    /// Daily-Nerd/Scar at or below a path. Doing it again adds only what is new.
    pub fn import(&self, place: &Path) -> Result<Import> {
        let mut found = Vec::new();
        markdown_files(&self.repo.git.cwd.join(place), &mut found)?;
        let known: HashMap<_, _> = self.repo.read(|memory| {
            let scars = memory.all().into_iter().filter_map(|entry| entry.in_file()?.scar().cloned());
            Ok(scars.map(|scar| (scar.id.clone(), scar)).collect())
        })?;
        let mut names = Names(known.iter().map(|(id, scar)| (id.clone(), source_of(scar))).collect());
        let (mut report, mut new, mut new_ids) = (Import::default(), Vec::new(), HashSet::new());
        for file in &found {
            let shown = self.repo.locate(file).unwrap_or_else(|_| file.display().to_string());
            let left_out = |reason: &str, is_fault| left_out(&shown, reason, is_fault);
            let document = match files::read_text(file, limits::SCAR_FILE).map(|text| documents::read(&text))
            {
                Ok(Ok(document)) => document,
                Ok(Err(Unusable::OtherKind(reason))) => {
                    report.left_out.push(left_out(reason, false));
                    continue;
                }
                Ok(Err(Unusable::UnknownStatus(status))) => {
                    let words = "accepted, proposed, rejected, superseded or deprecated";
                    let reason = format!(
                        "its status `{}` is not understood; start it with {words}",
                        Shown::passed(&status).clipped(60)
                    );
                    report.left_out.push(left_out(&reason, true));
                    continue;
                }
                Err(error) => {
                    report.left_out.push(left_out(&error.chain(), true));
                    continue;
                }
            };
            let is_unclear = document.is_choice_unclear;
            let scar = self.scar_of(file, document, &mut names);
            if new_ids.contains(&scar.id) {
                report.left_out.push(left_out("another file has its name; rename one", true));
            } else if known.contains_key(&scar.id) || self.repo.inside(&path_for(&scar))?.exists() {
                report.known += 1;
                let newer = known.get(&scar.id).map_or(Ok(None), |old| self.repo.newer_document(old))?;
                let outdated = known.get(&scar.id).filter(|_| newer.is_some());
                report.outdated.extend(
                    outdated.map(|old| if old.is_hostile() { old.record_id() } else { old.id.clone() }),
                );
            } else {
                new_ids.insert(scar.id.clone());
                new.push(NewScar { scar, document: shown, is_unclear });
            }
        }
        self.write_imported(new, &mut report)?;
        Ok(report)
    }
}
