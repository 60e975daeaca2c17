//! Entry points for the targets in `fuzz/`. Each runs a parser and what is done with its result.

use crate::analysis::code::vocabulary::Vocabulary;
use crate::analysis::code::{changed_symbols, footprint, unified};
use crate::analysis::failure;
use crate::analysis::words::alternative::Alternative;
use crate::analysis::words::proposal::Proposal;
use crate::analysis::words::{cost, task};

use crate::protocol::format::scar::ScarFile;
use crate::protocol::format::{compose, message, notes, scar_edit};
use crate::protocol::record::{Block, Key, validate};

/// A commit message, which is also tried as a proposal and as a task.
pub fn trailers(text: &str) {
    crate::protocol::parse(text);
    compose::add_block(text, &Block::default().with(Key::Warn, ["w"]));
    for found in message::read(text).records.iter().take(3) {
        validate::check(&found.trailers);
        compose::set(text, found, Key::RecordId, "r-aaaaaa");
    }
    for option in Alternative::options(text.lines().next().unwrap_or_default()) {
        Proposal::parse(text).revives(&option);
    }
    cost::tokens(text);
    task::destruction(text);
}

/// Two notes, whose union must keep the records of both.
pub fn notes(text: &str) {
    let (ours, theirs) = text.split_once('\0').unwrap_or((text, ""));
    let united = notes::read(&notes::union(ours, theirs)).blocks();
    assert!(
        [ours, theirs]
            .iter()
            .flat_map(|note| notes::read(note).blocks())
            .all(|block| united.contains(&block))
    );
}

/// A scar file, which is then edited.
pub fn scar_file(text: &str) {
    if let Ok(mut scar) = ScarFile::parse(text) {
        scar.is_hostile();
        (scar.lifecycle.state, scar.anchors.files) = ("retired".into(), vec!["a: b".into()]);
        let _ = scar_edit::rewrite(text, &scar);
    }
}

/// A unified diff, against no file and against itself.
pub fn diff(text: &str) {
    let changesets = unified::parse(text).into_iter().flatten().flat_map(|diffs| diffs.changesets);
    for patch in changesets.flat_map(|changeset| changeset.files).take(2) {
        let path = patch.candidates(0).first().copied().unwrap_or_default();
        for change in [
            patch.complete(path, path, &[], || None),
            patch.complete(path, path, &[text.to_owned()], || None),
        ]
        .into_iter()
        .filter(|c| c.new.len() + c.old.len() < 20_000)
        {
            Vocabulary::of(
                &change,
                &footprint::of(std::slice::from_ref(&change))[0],
                &crate::analysis::code::products::Products::built_in(),
            );
            changed_symbols::of(&change);
            change.unified();
        }
    }
}

/// The output of a failed program.
pub fn failure_log(text: &str) {
    failure::Pasted::read(text).wording("", &[], "");
    failure::normalise(text);
}

/// The payload of an agent's hook.
pub fn hook_payload(text: &str) {
    use crate::front::host::{Duty, Host, respond};
    let nowhere: crate::front::host::Opener =
        std::sync::Arc::new(|_| Err(crate::Error::invalid("no repository", "")));
    for host in [Host::Claude, Host::Windsurf] {
        assert!(!respond(host, Duty::Everything, None, text, &nowhere).blocks);
    }
}

/// A bundle, whose drafts must stay inside the scar folder.
pub fn bundle(text: &str) {
    for scar in crate::operations::write::bundle::drafts(text, "").map(|(scars, _)| scars).unwrap_or_default()
    {
        assert!(!scar.id.contains(['/', '\\']) && ScarFile::parse(&scar.render()).is_ok());
    }
}
