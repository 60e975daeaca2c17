//! What ties a scar file to the document that it was imported from.

use super::Document;
use crate::analysis::precedent::story::shortened;
use crate::protocol::format::scar::ScarFile;
use crate::protocol::record::Key;

/// The trailer that names a scar's document. Its value may have no space.
pub fn evidence_for(path: &str) -> String {
    format!("{}: {}", Key::Evidence, path.replace(' ', "%20"))
}

/// The path of the document that a scar was imported from.
pub fn source_of(scar: &ScarFile) -> Option<String> {
    let is_imported = ["adr-", "scar-"].iter().any(|family| scar.id.starts_with(family));
    scar.block().all(Key::Evidence).next().filter(|_| is_imported).map(|path| path.replace("%20", " "))
}

pub fn ruled_out(document: &Document) -> Vec<String> {
    let line = |(option, reason): &(String, String)| {
        format!("{}: {} | {}", Key::RuledOut, option.replace('|', "/"), shortened(reason))
    };
    document.ruled_out.iter().map(line).collect()
}

/// Takes over what a document now says. A lesson that someone has reworded stays.
pub fn update(scar: &mut ScarFile, document: &Document) {
    let earlier = super::read(&format!("---\ntitle: any\n---\n{}", scar.body));
    if earlier.is_ok_and(|earlier| scar.lesson.ends_with(&shortened(&earlier.lesson))) {
        scar.lesson = shortened(&document.lesson);
    }
    scar.trailers.retain(|line| !line.starts_with(Key::RuledOut.as_str()));
    scar.trailers.extend(ruled_out(document));
    scar.body.clone_from(&document.body);
}
