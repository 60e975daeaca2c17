//! The parts of a message that its author did not write: a pull request's template, and what a bot quotes.

use std::borrow::Cow;

use super::lexicon::{BUILT_IN, Class};
use super::references::closes_issue;

/// What opens and closes a hidden comment, or a quote such as another project's changelog.
const QUOTES: [(&str, &str); 2] = [("<!--", "-->"), ("<details", "</details>")];

fn without_quotes(mut text: &str) -> String {
    let mut own = String::new();
    let opening = |text: &str| {
        text.match_indices('<').find_map(|(at, _)| {
            QUOTES.iter().find(|(open, _)| text[at..].starts_with(open)).map(|(_, close)| (at, *close))
        })
    };
    while let Some((before, close)) = opening(text) {
        // One that is never closed is only talked about.
        let Some((_, after)) = text[before..].split_once(close) else { break };
        own += &text[..before];
        text = after;
    }
    own + text
}

fn is_checkbox(line: &str) -> bool {
    ["- [ ]", "- [x]", "- [X]", "* [ ]", "* [x]", "* [X]"]
        .iter()
        .any(|mark| line.trim_start().starts_with(mark))
}

/// A message without hidden comments, folded quotes, checklists, and the sections on how it was tested and the like.
pub fn strip(message: &str) -> Cow<'_, str> {
    let (subject, body) = message.split_once('\n').unwrap_or((message, ""));
    if !["<!--", "<details", "- [", "* [", "\n#"].iter().any(|mark| body.contains(mark)) {
        return message.into();
    }
    let (mut own, mut is_in_checklist, mut is_in_form) = (subject.to_owned(), false, false);
    for line in without_quotes(body).lines() {
        is_in_checklist = is_checkbox(line) || (is_in_checklist && !line.trim().is_empty());
        let lower = line.to_lowercase();
        if line.starts_with('#') && line.trim_start_matches('#').starts_with(' ') {
            is_in_form = BUILT_IN.classes(&lower).has(Class::Form);
        }
        let is_trailer =
            line.split_once(": ").is_some_and(|(key, _)| key.contains('-') && !key.contains(' '));
        if !(is_in_checklist || is_in_form) || is_trailer || line.is_empty() || closes_issue(&lower) {
            own.push('\n');
            own += line;
        }
    }
    own.into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_authors_words_are_left() {
        let message = "Keep it\n\n<!-- Name the bug -->It leaked.\n\n<details>\nTheir crash\n</details>\n\n\
                       ## How was it tested?\nBy a crash\n\n## More\n- [x] Bug fixes are listed\n  in the news\n\
                       - [x] Fixes #3\n\nThe <details> tag\nCloses-Bug: #4";
        let own = crate::protocol::text::one_line(&super::strip(message));
        assert_eq!(own, "Keep it It leaked. ## More - [x] Fixes #3 The <details> tag Closes-Bug: #4");
    }
}
