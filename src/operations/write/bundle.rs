//! Sharing scars between repositories as one JSON file.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};

use crate::protocol::fold::Entry;
use crate::protocol::format::scar::{ScarFile, Verifier, command_hash};
use crate::protocol::record::{Grade, Severity};
use crate::protocol::text::sha256;
use crate::repository::scar_store::{checked_text, path_for};
use crate::repository::sources::Sources;
use crate::write::Records;
use crate::write::drafting::{as_draft, from_entry};
use crate::{Error, Repo, Result, Shown};

const SCHEMA: &str = "gitscars.bundle.v1";
/// An id becomes a file name, which file systems limit.
const LONGEST_ID: usize = 120;
/// The length of a SHA-256 in hex. GitScars writes its checksum so, without naming the algorithm.
const BARE_CHECKSUM_LENGTH: usize = 64;

/// Records in a form that another repository can import.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Export {
    /// What could be seen.
    pub sources: Sources,
    /// The content of the bundle file.
    pub bundle: Value,
    /// How many scars it has.
    pub count: usize,
    /// How many were left out as blocked, or for a secret.
    pub withheld: usize,
}

/// The drafts that were made of other files.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Imported {
    /// Their ids.
    pub ids: Vec<String>,
    /// What their reviewer should know.
    pub warnings: Vec<String>,
}

/// The digest of the scars as compact JSON with sorted keys, so that layout does not matter.
fn checksum(scars: &Value) -> String {
    let mut sorted = scars.clone();
    sorted.sort_all_objects();
    format!("sha256:{}", sha256(sorted.to_string()))
}

/// Takes out what only means something in the repository that a scar comes from.
fn forget_origin(scar: &mut ScarFile) {
    scar.baseline.clear();
    scar.base_commit.clear();
    scar.fix_commit.clear();
    scar.verifier.output.clear();
}

/// A record as a scar that makes sense in another repository.
fn portable(entry: &Entry) -> ScarFile {
    let mut scar = match entry.in_file().and_then(|d| d.scar()) {
        Some(scar) => scar.clone(),
        None => {
            let mut scar = ScarFile { id: entry.id.clone(), schema_version: "1".into(), ..from_entry(entry) };
            scar.lifecycle.state = entry.lifecycle.to_string();
            scar
        }
    };
    forget_origin(&mut scar);
    scar
}

fn refusal(cause: &str) -> Error {
    Error::invalid(Shown::screened(cause), "nothing was imported")
}

/// The drafts that a bundle would become, and any warnings.
pub fn drafts(text: &str, prefix: &str) -> Result<(Vec<ScarFile>, Vec<String>)> {
    let bundle: Value =
        serde_json::from_str(text).map_err(|error| refusal(&format!("the bundle is not JSON: {error}")))?;
    let Some(items) = bundle["scars"].as_array().filter(|_| bundle["schema_version"] == SCHEMA) else {
        return Err(refusal(&format!("this is not a {SCHEMA} file")));
    };
    let mut warnings = Vec::new();
    let written = bundle["checksum"].as_str().unwrap_or_default();
    if written.len() == BARE_CHECKSUM_LENGTH && written.bytes().all(|b| b.is_ascii_hexdigit()) {
        warnings.push("its checksum is of GitScars's kind, which cannot be checked".to_owned());
    } else if written != checksum(&bundle["scars"]) {
        return Err(refusal("the checksum does not match, so the bundle was changed or damaged"));
    }

    let mut scars = Vec::new();
    for (number, item) in (1..).zip(items) {
        let scar = draft_of(item, prefix)
            .map_err(|cause| refusal(&format!("scar {number} of the bundle: {cause}")))?;
        if scar.is_hostile() {
            warnings
                .push(format!("{} is blocked: it reads like an attempt to steer a model", scar.record_id()));
        }
        scars.push(scar);
    }
    Ok((scars, warnings))
}

/// One scar of a bundle as a draft, without its review or its proof. The error says why it is refused.
fn draft_of(item: &Value, prefix: &str) -> Result<ScarFile, String> {
    let mut scar: ScarFile = serde_json::from_value(item.clone()).map_err(|error| error.to_string())?;
    let prefixed = format!("{prefix}{}", scar.id);
    // A README in the scars' directory is not read as a scar.
    if !is_plain_name(&scar.id) || !is_plain_name(&prefixed) || scar.id.eq_ignore_ascii_case("readme") {
        return Err("its id, with any prefix, may only have letters, digits, `-`, `_` and `.`".into());
    }
    scar.id = prefixed;
    // A prefix makes it another record, whose id comes from its new name.
    if !prefix.is_empty() {
        scar.record_id.clear();
    }
    forget_origin(&mut scar);
    let argv = std::mem::take(&mut scar.verifier.argv);
    let command_hash = if argv.is_empty() { String::new() } else { command_hash(&argv) };
    scar.verifier = Verifier { argv, command_hash, ..Verifier::default() };
    as_draft(&mut scar, "");
    checked_text(&scar).map_err(|error| error.chain())?;
    Ok(scar)
}

fn is_plain_name(id: &str) -> bool {
    id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.len() <= LONGEST_ID
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

/// Refuses scars that share an id or a file with one that exists, or with each other.
fn require_new(repo: &Repo, scars: &[ScarFile]) -> Result<()> {
    let mut taken: HashSet<_> = repo.read(|memory| {
        Ok(memory.summaries().flat_map(|(_, file)| [file.id.clone(), file.name.to_lowercase()]).collect())
    })?;
    for scar in scars {
        let names = [scar.record_id(), scar.id.to_lowercase()];
        let is_taken = names.iter().any(|name| taken.contains(name));
        if is_taken || repo.inside(&path_for(scar))?.symlink_metadata().is_ok() {
            let message = format!("a scar `{}` exists already", Shown::screened(&scar.id));
            return Err(Error::invalid(message, "nothing was imported; give another --prefix"));
        }
        taken.extend(names);
    }
    Ok(())
}

/// Writes the file of each scar. If one fails, those before it are removed again.
fn create_all(repo: &Repo, scars: &[ScarFile]) -> Result<()> {
    for (written, scar) in scars.iter().enumerate() {
        if let Err(error) = repo.create_scar(scar) {
            for file in scars[..written].iter().filter_map(|scar| repo.inside(&path_for(scar)).ok()) {
                let _ = std::fs::remove_file(file);
            }
            return Err(error);
        }
    }
    Ok(())
}

impl Records<'_> {
    /// The active records of all stores, or those of at least some severity.
    pub fn export_bundle(&self, least: Option<Severity>) -> Result<Export> {
        let is_wanted = |entry: &Entry| {
            let has_advice = entry.block.advice().next().is_some();
            entry.in_force() && !entry.is_reverted() && has_advice && entry.severity() >= least
        };
        self.repo.read(|memory| {
            let mut entries = memory.all();
            entries.retain(|entry| is_wanted(entry));
            let unblocked = entries.iter().filter(|entry| entry.grade != Grade::Blocked);
            let mut scars: Vec<_> = unblocked.map(|entry| portable(entry)).collect();
            scars.retain(|scar| checked_text(scar).is_ok());
            let count = scars.len();
            let scars = json!(scars);
            let bundle = json!({
                "schema_version": SCHEMA,
                "exported_at": self.repo.timestamp(),
                "count": count,
                "checksum": checksum(&scars),
                "scars": scars,
            });
            Ok(Export { sources: memory.sources(), bundle, count, withheld: entries.len() - count })
        })
    }

    /// Writes every scar of a bundle as an unreviewed draft, or none.
    pub fn import_bundle(&self, text: &str, prefix: &str) -> Result<Imported> {
        let (scars, warnings) = drafts(text, prefix)?;
        require_new(self.repo, &scars)?;
        create_all(self.repo, &scars)?;
        // A blocked scar's own id is among the text that is withheld.
        let shown_id = |scar: ScarFile| if scar.is_hostile() { scar.record_id() } else { scar.id };
        Ok(Imported { ids: scars.into_iter().map(shown_id).collect(), warnings })
    }
}
