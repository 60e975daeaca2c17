//! Finding the secrets that are in the history already. Answers redact them, and git still has them.

use std::collections::BTreeSet;

use crate::Shown;
use crate::protocol::format::message;
use crate::protocol::trust::secrets;
use crate::repository::memory::Memory;

/// Each place that holds a secret, such as `commit 4b7e21aa`, and what kind of secret that is.
pub(super) fn leaked_secrets(memory: &Memory) -> BTreeSet<(String, &'static str)> {
    let mut found = BTreeSet::new();
    let precedents = memory.index.all_announced().into_iter().map(|announced| announced.site.commit);
    let mut commits: BTreeSet<_> = precedents.filter(|commit| memory.is_reachable(*commit)).collect();
    for entry in memory.all() {
        for declaration in memory.mentions(&entry.id) {
            let commit = declaration.commit().map(|site| site.commit);
            let (place, text) = match (&declaration.file, commit) {
                (Some((path, scar)), _) => (Shown::screened(path).into(), scar.render()),
                (None, Some(commit)) => (format!("commit {}", commit.short()), declaration.block.to_string()),
                (None, None) => (format!("the JSONL scar {}", declaration.id), declaration.block.to_string()),
            };
            found.extend(secrets::find(&text).map(|kind| (place, kind)));
            commits.extend(commit);
        }
    }
    for commit in commits.into_iter().filter_map(|id| memory.objects.commit(id)) {
        let kind = secrets::find(message::subject(&commit.message));
        found.extend(kind.map(|kind| (format!("commit {}", commit.id.short()), kind)));
    }
    found
}
