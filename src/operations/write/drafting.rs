//! Making a draft of a scar file.

use crate::protocol::Key;
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::{Anchors, Dependency, Review, ScarFile, State};
use crate::repository::scar_store::slug;
use crate::{Lifecycle, Shown};

/// A title that is made from a lesson is cut like a commit's subject.
const LONGEST_TITLE: usize = 72;

/// The scar file that says what a record says, under the same identity.
pub fn from_entry(entry: &Entry) -> ScarFile {
    let block = &entry.block;
    let one = |key| block.get(key).unwrap_or_default().to_owned();
    let all = |key| block.all(key).map(str::to_owned).collect();
    let titles = [one(Key::Title), entry.latest().subject.clone(), entry.id.clone()];
    let mut scar = ScarFile {
        record_id: entry.id.clone(),
        title: titles.into_iter().find(|title| !title.is_empty()).unwrap_or_default(),
        lesson: one(Key::Warn),
        severity: one(Key::Severity),
        bad_pattern: one(Key::Dont),
        good_pattern: one(Key::Do),
        fix_hint: one(Key::Fix),
        anchors: Anchors {
            files: entry.scope.iter().map(|place| place.as_str().to_owned()).collect(),
            symbols: all(Key::Symbol),
            commands: all(Key::Command),
            error_signatures: all(Key::Error),
            dependencies: block.all(Key::Dependency).map(Dependency::parse).collect(),
        },
        ..ScarFile::default()
    };
    // What has no field stays a trailer. File anchors have given way to the scope, which follows renames.
    let in_fields = scar.block();
    for trailer in block.content() {
        if !in_fields.trailers().contains(trailer) && trailer.known() != Some(Key::File) {
            scar.trailers.push(format!("{}: {}", trailer.key, trailer.value));
        }
    }
    scar
}

/// Makes a scar an unreviewed draft, and gives it an id that ends in `suffix` if it has none.
pub fn as_draft(scar: &mut ScarFile, suffix: &str) {
    if scar.title.trim().is_empty() {
        scar.title = Shown::passed(scar.lesson.trim()).clipped(LONGEST_TITLE).into();
    }
    if scar.id.is_empty() {
        scar.slug = slug(&scar.title);
        scar.id = format!("{}-{suffix}", scar.slug);
    }
    scar.schema_version = "1".into();
    scar.review = Review { status: "unreviewed".into(), ..Review::default() };
    scar.lifecycle = State { state: Lifecycle::Draft.to_string(), ..State::default() };
}
