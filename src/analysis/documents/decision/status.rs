//! Whether a decision holds.

use crate::analysis::documents::markdown::{self, Section};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Accepted,
    Proposed,
    Rejected,
    /// With the number of the decision that takes its place.
    Superseded {
        by: Option<u32>,
    },
    Retired,
}

const WORDS: [(&str, Status); 5] = [
    ("accepted approved adopted agreed decided implemented active amended final done", Status::Accepted),
    ("proposed proposal draft pending open wip rfc discussion review", Status::Proposed),
    ("rejected declined refused denied", Status::Rejected),
    // adr-tools spells it with a c.
    ("superseded superceded replaced obsoleted", Status::Superseded { by: None }),
    (
        "deprecated obsolete retired reverted withdrawn abandoned revoked cancelled canceled archived outdated",
        Status::Retired,
    ),
];
/// These may stand before the word that counts.
const LEADING: [&str; 10] = ["status", "now", "later", "then", "since", "but", "and", "in", "under", "fully"];
/// With one of these, only a part of the decision has ended.
const IN_PART: [&str; 5] = ["partially", "partly", "partial", "part", "parts"];

/// The status as it is written: in the front matter, its own section, or a line or a table near the title.
pub fn stated(front: &str, sections: &[Section]) -> Option<String> {
    let is_status = |cell: &String| cell.trim_end_matches(':').eq_ignore_ascii_case("status");
    let in_table = |text: &str| {
        let rows = markdown::rows(text);
        let (row, column) = rows
            .iter()
            .enumerate()
            .find_map(|(row, cells)| Some((row, cells.iter().position(is_status)?)))?;
        let is_heading_row = row == 0
            && (rows[0].len() > 2 || column > 0 || rows.len() == 2 && read(rows[0].get(1)?).is_err());
        if is_heading_row { rows.get(1)?.get(column) } else { rows[row].get(column + 1) }.cloned()
    };
    let in_line = |text: &str| {
        text.lines()
            .map(markdown::plain)
            .find_map(|line| Some(markdown::values(&line, "status").next()?.to_owned()))
    };
    let own = sections.iter().find(|section| section.topic() == "status").map(|section| {
        let entries = section.text.lines().map(markdown::plain).collect::<Vec<_>>().join("\n");
        in_table(&section.text).unwrap_or(entries)
    });
    let mut in_headings = sections.iter().filter_map(|section| in_line(&section.heading));
    // Further down, a column called Status is about the options.
    let is_opening = |section: &&Section| {
        let topic = section.topic();
        !["context", "decision", "option", "alternative"].iter().any(|word| topic.contains(word))
            || section.depth <= 1
    };
    let mut opening = sections.iter().take_while(is_opening).take(3);
    let places = [
        markdown::values(front, "status").next().map(str::to_owned),
        own,
        in_headings.next(),
        opening.find_map(|section| in_line(&section.text).or_else(|| in_table(&section.text))),
    ];
    places.into_iter().flatten().find(|status| !status.trim().is_empty())
}

/// What a clause starts by saying.
fn of_clause(clause: &str) -> Option<Status> {
    let words: Vec<_> =
        clause.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let first = words
        .iter()
        .position(|word| !LEADING.contains(word) && !word.starts_with(|c: char| c.is_ascii_digit()))?;
    let is_partial = words.iter().take(first + 4).any(|word| IN_PART.contains(word));
    let said = |word: &&str| {
        WORDS.iter().find(|(list, _)| list.split(' ').any(|known| known == *word)).map(|(_, status)| *status)
    };
    match said(&words[first]).or_else(|| words.get(first + 1).and_then(said).filter(|_| is_partial))? {
        Status::Superseded { .. } | Status::Retired if is_partial => Some(Status::Accepted),
        Status::Superseded { .. } => Some(Status::Superseded { by: first_number(&words[first..]) }),
        status => Some(status),
    }
}

fn first_number(words: &[&str]) -> Option<u32> {
    words.iter().find_map(|word| word.trim_start_matches(char::is_alphabetic).parse().ok())
}

/// A status may be a history, as in "Proposed, accepted, superseded by 9". The error is one that is not understood.
pub fn read(stated: &str) -> Result<Status, String> {
    let lower = stated.to_lowercase();
    let clauses = lower
        .split(['\n', '.', ',', ';', '(', '—', '→', '|'])
        .filter(|clause| clause.contains(char::is_alphabetic));
    let said: Vec<_> = clauses.map(of_clause).collect();
    let is_a_list_of_choices = lower.matches('|').count() > 1;
    let Some(Some(first)) = said.first().filter(|_| !is_a_list_of_choices) else {
        return Err(stated.trim().lines().next().unwrap_or_default().to_owned());
    };
    let ended =
        said.iter().flatten().find(|status| matches!(status, Status::Superseded { .. } | Status::Retired));
    let settled = said.get(1).copied().flatten().filter(|_| *first == Status::Proposed);
    Ok(ended.copied().or(settled).unwrap_or(*first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_is_read_as_people_write_it() {
        for (stated, status) in [
            ("✅ Accepted (2026-01-02)", Status::Accepted),
            ("accepted; supersedes ADR-3", Status::Accepted),
            ("Accepted. Partially superseded by ADR-9.", Status::Accepted),
            ("Superseded in part by 9", Status::Accepted),
            ("Accepted\n\nSuperceded by 12. Use queues", Status::Superseded { by: Some(12) }),
            ("Accepted, later superseded by ADR0009", Status::Superseded { by: Some(9) }),
            ("2025-01-02: proposed\n2025-02-03: rejected", Status::Rejected),
            ("❌ Rejected.", Status::Rejected),
            ("Reverted by discussion #4", Status::Retired),
            ("In review", Status::Proposed),
        ] {
            assert_eq!(read(stated), Ok(status), "{stated}");
        }
        for stated in ["Not accepted", "On ice, accepted before", "proposed | accepted | rejected"] {
            assert_eq!(read(stated), Err(stated.to_owned()));
        }
    }
}
