//! The exact reader: what `git interpret-trailers --parse --no-divider` finds under default
//! configuration.

use std::ops::Range;

use crate::protocol::record::{Trailer, split_trailer};

const SCISSORS: &str = "# ------------------------ >8 ------------------------";
const GIT_PREFIXES: [&str; 2] = ["Signed-off-by: ", "(cherry picked from commit "];

/// Git's idea of white space, which has no form feed and nothing beyond ASCII.
pub fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}

pub fn is_blank(line: &str) -> bool {
    line.chars().all(is_space)
}

/// The lines that git looks at, with their line ends: all but what follows the scissors and the
/// trailing run of comments, empty lines and conflict lists.
pub fn lines(message: &str) -> Vec<&str> {
    let is = |line: &str, text: &str| line.strip_suffix('\n').unwrap_or(line) == text;
    let mut lines: Vec<_> = message.split_inclusive('\n').take_while(|line| !is(line, SCISSORS)).collect();
    // As in git, a run that starts on the very first line counts from its second.
    let (mut run_start, mut in_conflicts) = (0, false);
    for (n, line) in lines.iter().enumerate() {
        if line.starts_with(['#', '\n']) || is(line, "Conflicts:") {
            in_conflicts |= line.starts_with('C');
            run_start = if run_start == 0 { n } else { run_start };
        } else if !(in_conflicts && line.starts_with('\t')) && run_start != 0 {
            (run_start, in_conflicts) = (0, false);
        }
    }
    if run_start != 0 {
        lines.truncate(run_start);
    }
    lines
}

/// The lines of the final paragraph, if git takes it for a trailer block.
pub fn locate(lines: &[&str]) -> Option<Range<usize>> {
    let title_end = lines.iter().position(|line| is_blank(line))?;
    let end = lines.iter().rposition(|line| !is_blank(line) && !line.starts_with('#'))? + 1;
    let (mut trailers, mut others, mut indented, mut recognised) = (0, 0, 0, false);
    for n in (title_end..end).rev() {
        let line = lines[n];
        if line.starts_with('#') {
            others += std::mem::take(&mut indented);
        } else if is_blank(line) {
            others += indented;
            let qualifies = trailers > 0 && (others == 0 || (recognised && trailers * 3 >= others));
            return qualifies.then_some(n + 1..end);
        } else if GIT_PREFIXES.iter().any(|prefix| line.starts_with(prefix)) {
            (trailers, indented, recognised) = (trailers + 1, 0, true);
        } else if split_trailer(line).is_some() {
            (trailers, indented) = (trailers + 1, 0);
        } else if line.starts_with(is_space) {
            indented += 1;
        } else {
            others += 1 + std::mem::take(&mut indented);
        }
    }
    None
}

/// The trailers in the lines of a block, unfolded.
pub fn unfold(block: &[&str]) -> Vec<Trailer> {
    let mut trailers: Vec<Trailer> = Vec::new();
    let mut open = false;
    for line in block.iter().map(|line| line.strip_suffix('\n').unwrap_or(line)) {
        if let Some(last) = trailers.last_mut().filter(|_| open && line.starts_with(is_space)) {
            last.value.push(' ');
            last.value.push_str(line.trim_start_matches(is_space));
        } else {
            let pair = split_trailer(line);
            open = pair.is_some();
            trailers.extend(pair.map(|(key, value)| Trailer::new(key, value)));
        }
    }
    for trailer in &mut trailers {
        trailer.value = trailer.value.trim_matches(is_space).to_owned();
    }
    trailers
}

/// The trailers of a commit message, exactly as git reads them.
pub fn parse(message: &str) -> Vec<Trailer> {
    let lines = lines(message);
    locate(&lines).map_or_else(Vec::new, |block| unfold(&lines[block]))
}
