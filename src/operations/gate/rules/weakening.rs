//! The change deletes, ends or narrows a record.

use std::collections::BTreeMap;

use crate::gate::{Finding, Level, Rule};
use crate::operations::gate::case::Case;
use crate::operations::gate::case::base::Weakened;
use crate::protocol::format::jsonl::{self, ScarLine};
use crate::protocol::format::scar;
use crate::protocol::path;
use crate::{Result, Shown};

pub(super) fn of_records(case: &Case) -> Result<Vec<Finding>> {
    Ok(case.base_records()?.weakened.iter().filter_map(weakened).collect())
}

/// The finding about a record that a change weakens. A JSONL scar has a rule of its own.
fn weakened(Weakened { record, how, is_accepted }: &Weakened) -> Option<Finding> {
    if record.stores == [crate::Store::Jsonl] {
        return None;
    }
    let file = record.file.as_ref().map(|file| &file.path).or(record.paths.first());
    let (level, caveat) = match is_accepted {
        true => (Level::Warning, ""),
        false => (Level::Error, ", and its author is not trusted here; see `git scars trust`"),
    };
    Some(Finding {
        record: Some(record.clone()),
        reason: Shown::passed(&format!("this change {how}{caveat}")),
        ..Finding::new(Rule::ScarWeakened, level, Some(file.map_or(scar::DIRECTORY, Shown::as_str)), 1)
    })
}

/// The JSONL scars that a change edits or deletes.
pub(super) fn rewritten_lines(case: &Case) -> Result<Vec<Finding>> {
    let Some(comparison) = case.comparison else { return Ok(Vec::new()) };
    let path = path::join(jsonl::DIRECTORY, jsonl::SCARS);
    let Some(changed) = comparison.files.iter().find(|file| file.old_path == path) else {
        return Ok(Vec::new());
    };
    let before = lines_by_id(&comparison.before(changed).unwrap_or_default());
    let after = lines_by_id(&comparison.after.text(&path)?.unwrap_or_default());
    let message = "the scar on this line was edited or deleted; put it back, as the file is only appended to";
    let finding = |(id, line): (String, usize)| {
        Finding::new(Rule::ScarRewritten, Level::Error, Some(&path), line).saying(&id, message)
    };
    Ok(before.into_iter().filter(|(id, _)| !after.contains_key(id)).map(finding).collect())
}

/// The line number of each scar in a `scars.jsonl`, by its record id.
fn lines_by_id(text: &str) -> BTreeMap<String, usize> {
    jsonl::read::<ScarLine>(text).flatten().map(|(number, line)| (line.block().id(), number)).collect()
}

#[cfg(all(test, feature = "cli", feature = "grammars"))]
mod tests {
    use crate::operations::gate::rules::cases::*;
    use crate::operations::gate::rules::table::Group;

    #[test]
    fn a_change_may_make_a_record_stop_less() {
        const JSONL: &str = ".gitscars/memory/scars.jsonl";
        let line =
            |what: &str| format!("{{\"what_broke\": \"{what}\", \"never_again\": \"Test it first\"}}\n");
        let strong = scar("bad_pattern: skip_checks(\n");
        for (file, text, expected) in [
            (SCAR, strong.replace("Check it.", "Check the amount."), ""),
            (SCAR, strong.replace("high", "critical"), ""),
            (SCAR, strong.replace("high", "low"), "scar_weakened"),
            (SCAR, scar(""), "scar_weakened"),
            (SCAR, String::new(), "scar_weakened"),
            (JSONL, line("Deploy") + &line("Release"), ""),
            (JSONL, line("Release"), "scar_rewritten"),
        ] {
            let history = History::new().commit("Add scars", &[(SCAR, &strong), (JSONL, &line("Deploy"))]);
            let found =
                history.commit("Edit", &[(file, &text)]).judge_since(1, &[Group::Weakening, Group::Fault]);
            assert_eq!(found, expected, "{text}");
        }
    }
}
