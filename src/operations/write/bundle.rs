//! Sharing scars between repositories as one JSON file.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};

use crate::protocol::fold::Entry;
use crate::protocol::format::scar::{ScarFile, Verifier, command_hash};
use crate::protocol::record::{Grade, Severity};
use crate::protocol::text::sha256;
use crate::protocol::trust::screen::withhold;
use crate::repository::scar_store::{checked_text, path_for};
use crate::repository::sources::Sources;
use crate::write::Records;
use crate::write::drafting::{as_draft, from_entry};
use crate::{Error, Result};

const SCHEMA: &str = "gitscars.bundle.v1";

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

/// A record as a scar that makes sense in another repository.
fn portable(entry: &Entry) -> ScarFile {
    let mut scar = entry.in_file().and_then(|d| d.scar()).cloned().unwrap_or_else(|| {
        let mut scar = ScarFile { id: entry.id.clone(), schema_version: "1".into(), ..from_entry(entry) };
        scar.lifecycle.state = entry.lifecycle.to_string();
        scar
    });
    (scar.baseline, scar.base_commit, scar.fix_commit, scar.verifier.output) = Default::default();
    scar
}

/// The drafts that a bundle would become, and any warnings.
pub fn drafts(text: &str, prefix: &str) -> Result<(Vec<ScarFile>, Vec<String>)> {
    let refuse = |cause: String| Error::invalid(withhold(&cause), "nothing was imported");
    let bundle: Value =
        serde_json::from_str(text).map_err(|error| refuse(format!("the bundle is not JSON: {error}")))?;
    let (written, mut warnings) = (bundle["checksum"].as_str().unwrap_or_default(), Vec::new());
    let Some(items) = bundle["scars"].as_array().filter(|_| bundle["schema_version"] == SCHEMA) else {
        return Err(refuse(format!("this is not a {SCHEMA} file")));
    };
    if written.len() == 64 && written.bytes().all(|b| b.is_ascii_hexdigit()) {
        warnings.push("its checksum is of GitScars's kind, which cannot be checked".to_owned());
    } else if written != checksum(&bundle["scars"]) {
        return Err(refuse("the checksum does not match, so the bundle was changed or damaged".into()));
    }
    let mut scars = Vec::new();
    for (n, item) in (1..).zip(items) {
        let fault = |cause: String| refuse(format!("scar {n} of the bundle: {cause}"));
        let mut scar: ScarFile =
            serde_json::from_value(item.clone()).map_err(|error| fault(error.to_string()))?;
        let plain = |id: &str| {
            id.starts_with(|c: char| c.is_ascii_alphanumeric())
                && id.len() <= 120
                && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if !plain(&scar.id)
            || !plain(&format!("{prefix}{}", scar.id))
            || scar.id.eq_ignore_ascii_case("readme")
        {
            return Err(fault(
                "its id, with any prefix, may only have letters, digits, `-`, `_` and `.`".into(),
            ));
        }
        scar.id.insert_str(0, prefix);
        scar.record_id.retain(|_| prefix.is_empty());
        let argv = std::mem::take(&mut scar.verifier.argv);
        scar.verifier = Verifier {
            command_hash: if argv.is_empty() { String::new() } else { command_hash(&argv) },
            argv,
            ..Verifier::default()
        };
        (scar.baseline, scar.base_commit, scar.fix_commit) = Default::default();
        as_draft(&mut scar, "");
        checked_text(&scar).map_err(|error| fault(error.chain()))?;
        warnings.extend(
            scar.is_hostile().then(|| {
                format!("{} is blocked: it reads like an attempt to steer a model", scar.record_id())
            }),
        );
        scars.push(scar);
    }
    Ok((scars, warnings))
}

impl Records<'_> {
    /// The active records of all stores, or those of at least some severity.
    pub fn export_bundle(&self, least: Option<Severity>) -> Result<Export> {
        self.repo.read(|memory| {
            let mut entries = memory.all();
            entries.retain(|entry| entry.in_force() && !entry.is_reverted() && entry.block.advice().next().is_some() && entry.severity() >= least);
            let open = entries.iter().filter(|entry| entry.grade != Grade::Blocked).map(|entry| portable(entry));
            let scars: Vec<_> = open.filter(|scar| checked_text(scar).is_ok()).collect();
            let (count, scars) = (scars.len(), json!(scars));
            let bundle = json!({ "schema_version": SCHEMA, "exported_at": self.repo.timestamp(), "count": count, "checksum": checksum(&scars), "scars": scars });
            Ok(Export { sources: memory.sources(), bundle, count, withheld: entries.len() - count })
        })
    }

    /// Writes every scar of a bundle as an unreviewed draft, or none.
    pub fn import_bundle(&self, text: &str, prefix: &str) -> Result<Imported> {
        let (scars, warnings) = drafts(text, prefix)?;
        let mut taken: HashSet<_> = self.repo.read(|memory| {
            Ok(memory.summaries().flat_map(|(_, file)| [file.id.clone(), file.name.to_lowercase()]).collect())
        })?;
        for scar in &scars {
            let names: HashSet<_> = [scar.record_id(), scar.id.to_lowercase()].into();
            if !taken.is_disjoint(&names) || self.repo.inside(&path_for(scar))?.symlink_metadata().is_ok() {
                return Err(Error::invalid(
                    format!("a scar `{}` exists already", withhold(&scar.id)),
                    "nothing was imported; give another --prefix",
                ));
            }
            taken.extend(names);
        }
        for (n, scar) in scars.iter().enumerate() {
            if let Err(error) = self.repo.create_scar(scar) {
                scars[..n]
                    .iter()
                    .filter_map(|scar| self.repo.inside(&path_for(scar)).ok())
                    .for_each(|file| drop(std::fs::remove_file(file)));
                return Err(error);
            }
        }
        Ok(Imported {
            ids: scars
                .into_iter()
                .map(|scar| if scar.is_hostile() { scar.record_id() } else { scar.id })
                .collect(),
            warnings,
        })
    }
}
