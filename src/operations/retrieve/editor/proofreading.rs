//! The mistakes in a commit message or a scar file that is being written, each with its line.

use super::{Buffer, BufferKind, Editor};
use crate::Result;
use crate::gate::Level;
use crate::operations::gate::validate::MessageOrigin;
use crate::protocol::format::scar::{self, ScarFile, State};
use crate::protocol::record::validate::{self, Rule, Violation};
use crate::protocol::record::{Key, normalise_id, split_trailer};

/// What `git commit --verbose` writes, after the comment sign, above the diff.
const SCISSORS: &str = "------------------------ >8 ------------------------";

/// A mistake in a commit message or a scar file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mistake {
    /// Its line, counted from 1.
    pub line: usize,
    /// How serious it is.
    pub level: Level,
    /// What is wrong, and what would be right.
    pub message: String,
}

fn first_line_where(text: &str, test: impl Fn(&str) -> bool) -> Option<usize> {
    text.lines().position(test).map(|index| index + 1)
}

fn of_violation(text: &str, violation: &Violation) -> Mistake {
    let has_key =
        |line: &str| split_trailer(line).is_some_and(|(key, _)| key.eq_ignore_ascii_case(&violation.key));
    let has_value = |line: &str| line.contains(violation.value.as_str());
    let line = first_line_where(text, |line| has_key(line) && has_value(line))
        .or_else(|| first_line_where(text, has_key))
        .or_else(|| first_line_where(text, has_value));
    let level = if violation.rule == Rule::UnknownKey { Level::Warning } else { Level::Error };
    Mistake { line: line.unwrap_or(1), level, message: violation.describe() }
}

impl Editor<'_> {
    /// The mistakes in a commit message or a scar file. Other files have none.
    pub fn proofread(&self, buffer: &Buffer) -> Result<Vec<Mistake>> {
        let text = buffer.plain_text();
        match self.kind_of(buffer)? {
            BufferKind::Message => self.proofread_message(&text),
            BufferKind::ScarFile => self.proofread_scar(&text),
            BufferKind::Source(_) | BufferKind::Foreign => Ok(Vec::new()),
        }
    }

    fn proofread_message(&self, text: &str) -> Result<Vec<Mistake>> {
        let message: String =
            text.split_inclusive('\n').take_while(|line| !line.contains(SCISSORS)).collect();
        let violations = self.repo.gates().validate_text(&message, MessageOrigin::Hook)?.violations;
        Ok(violations.iter().map(|violation| of_violation(&message, violation)).collect())
    }

    fn proofread_scar(&self, text: &str) -> Result<Vec<Mistake>> {
        let scar = match ScarFile::parse(text) {
            Ok(scar) => scar,
            Err(fault) => {
                return Ok(vec![Mistake {
                    line: fault.line as usize,
                    level: Level::Error,
                    message: fault.message,
                }]);
            }
        };
        let block = scar.block();
        let violations = validate::check(block.trailers());
        let mut mistakes: Vec<_> = violations.iter().map(|violation| of_violation(text, violation)).collect();
        for key in scar::unknown_anchors(text) {
            let message = format!("`{key}` is no kind of anchor");
            mistakes.push(Mistake { line: scar::line_of(text, &key), level: Level::Warning, message });
        }

        let State { superseded_by, contradicted_by, .. } = &scar.lifecycle;
        let links = block.all(Key::Follows).chain(block.all(Key::Supersedes));
        let links =
            links.chain([superseded_by.as_str(), contradicted_by.as_str()]).filter(|id| !id.is_empty());
        for id in links {
            if self
                .repo
                .read(|memory| Ok(memory.entry(&normalise_id(id)).is_none() && memory.find(id).is_err()))?
            {
                let line = first_line_where(text, |line| line.contains(id)).unwrap_or(1);
                mistakes.push(Mistake {
                    line,
                    level: Level::Error,
                    message: format!("no record has the id `{id}`"),
                });
            }
        }
        Ok(mistakes)
    }
}
