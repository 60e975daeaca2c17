//! The `rejected(scope): …` and `constraint(scope): …` lines of contextual commits.

use crate::protocol::record::{Block, Key};

/// What stands between a rejected alternative and the reason, the usual one first.
const DASHES: [&str; 4] = [" — ", " – ", " -- ", " - "];

/// The kind and the text of a line such as `decision(auth): use sessions`.
fn action(line: &str) -> Option<(&str, &str)> {
    let (kind, rest) = line.split_once('(')?;
    let (scope, text) = rest.split_once("): ")?;
    let is_word = |text: &str| !text.is_empty() && !text.contains(char::is_whitespace);
    (is_word(kind) && is_word(scope)).then_some((kind, text.trim()))
}

fn block(kind: &str, text: &str) -> Option<Block> {
    let (key, value) = match kind {
        "constraint" => (Key::Limit, text.to_owned()),
        "rejected" => {
            // The first bar of a value starts the reason.
            let (alternative, reason) =
                DASHES.iter().find_map(|dash| text.split_once(dash)).unwrap_or((text, ""));
            (
                Key::RuledOut,
                format!("{} | {reason}", alternative.replace('|', "/"))
                    .trim_end_matches([' ', '|'])
                    .to_owned(),
            )
        }
        _ => return None,
    };
    Some(Block::default().with(key, [value])).filter(Block::is_record)
}

/// One block for each such line of a message's body. An indented line goes on with the one above it.
pub fn blocks(message: &str) -> Vec<Block> {
    if !message.contains("\nrejected(") && !message.contains("\nconstraint(") {
        return Vec::new();
    }
    let (mut blocks, mut is_fenced) = (Vec::new(), false);
    let mut lines = message.lines().skip(1).peekable();
    while let Some(line) = lines.next() {
        is_fenced ^= line.starts_with("```");
        let Some((kind, text)) = action(line).filter(|_| !is_fenced) else { continue };
        let mut text = text.to_owned();
        while let Some(more) = lines.next_if(|next| next.starts_with([' ', '\t']) && !next.trim().is_empty())
        {
            text.extend([" ", more.trim()]);
        }
        blocks.extend(block(kind, &text).filter(|_| text.len() <= crate::protocol::limits::VALUE.bytes));
    }
    blocks.truncate(crate::protocol::limits::TRAILERS);
    blocks
}
