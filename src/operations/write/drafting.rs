//! Making a draft of a scar file.

use crate::Lifecycle;
use crate::protocol::Key;
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::{Dependency, ScarFile};
use crate::repository::scar_store::slug;
use crate::text::clip;

/// The scar file that says what a record says, under the same identity.
pub fn from_entry(entry: &Entry) -> ScarFile {
    let (block, mut scar) = (&entry.block, ScarFile::default());
    let (one, all) = (
        |key| block.get(key).unwrap_or_default().to_owned(),
        |key| block.all(key).map(str::to_owned).collect::<Vec<_>>(),
    );
    (scar.record_id, scar.title, scar.lesson, scar.severity) =
        (entry.id.clone(), one(Key::Title), one(Key::Warn), one(Key::Severity));
    (scar.bad_pattern, scar.good_pattern, scar.fix_hint) = (one(Key::Dont), one(Key::Do), one(Key::Fix));
    if scar.title.is_empty() {
        scar.title = Some(entry.latest().subject.clone())
            .filter(|subject| !subject.is_empty())
            .unwrap_or(entry.id.clone());
    }
    scar.anchors.files = entry.scope.iter().map(|place| place.as_str().to_owned()).collect();
    (scar.anchors.symbols, scar.anchors.commands, scar.anchors.error_signatures) =
        (all(Key::Symbol), all(Key::Command), all(Key::Error));
    scar.anchors.dependencies = block.all(Key::Dependency).map(Dependency::parse).collect();
    let covered = scar.block();
    let rest = block
        .content()
        .filter(|trailer| !covered.trailers().contains(trailer) && trailer.known() != Some(Key::File));
    scar.trailers = rest.map(|trailer| format!("{}: {}", trailer.key, trailer.value)).collect();
    scar
}

/// Makes a scar an unreviewed draft, and gives it an id that ends in `suffix` if it has none.
pub fn as_draft(scar: &mut ScarFile, suffix: &str) {
    if scar.title.trim().is_empty() {
        scar.title = clip(scar.lesson.trim(), 72).into_owned();
    }
    if scar.id.is_empty() {
        scar.slug = slug(&scar.title);
        scar.id = format!("{}-{suffix}", scar.slug);
    }
    scar.schema_version = "1".into();
    (scar.review, scar.lifecycle) = Default::default();
    (scar.review.status, scar.lifecycle.state) = ("unreviewed".into(), Lifecycle::Draft.to_string());
}
