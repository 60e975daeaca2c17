//! The markers that git leaves in a file where two sides conflict.

/// One of the two sides of a conflict, by git's names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Half {
    Ours,
    Theirs,
}

/// Git writes at least this many signs, and more if `conflict-marker-size` says so.
const MARKER: usize = 7;

fn is_marker(line: &str, sign: char) -> bool {
    let rest = line.trim_start_matches(sign);
    line.len() - rest.len() >= MARKER && (rest.trim().is_empty() || (sign != '=' && rest.starts_with(' ')))
}

/// The text with every conflict settled for one side. `None` if it has no conflict.
pub fn settled_for(half: Half, text: &str) -> Option<String> {
    let (mut settled, mut conflicts) = (String::new(), 0);
    // Within a conflict: whether the lines at hand are kept.
    let mut within = None;
    for line in text.split_inclusive('\n') {
        match within {
            None if is_marker(line, '<') => within = Some(half == Half::Ours),
            Some(_) if is_marker(line, '|') => within = Some(false),
            Some(_) if is_marker(line, '=') => within = Some(half == Half::Theirs),
            Some(_) if is_marker(line, '>') => (within, conflicts) = (None, conflicts + 1),
            None | Some(true) => settled += line,
            Some(false) => {}
        }
    }
    (conflicts > 0 && within.is_none()).then_some(settled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_half_is_taken_without_the_base() {
        let text =
            "a\r\n<<<<<<< HEAD\r\nours\r\n||||||| base\r\nold\r\n=======\r\ntheirs\r\n>>>>>>> topic\r\nz\r\n";
        assert_eq!(settled_for(Half::Ours, text).unwrap(), "a\r\nours\r\nz\r\n");
        assert_eq!(settled_for(Half::Theirs, text).unwrap(), "a\r\ntheirs\r\nz\r\n");
        assert_eq!(settled_for(Half::Ours, "Title\n=======\n"), None);
    }
}
