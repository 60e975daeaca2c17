//! The exact reader: what `git interpret-trailers --parse --no-divider` finds under default
//! configuration.

use std::ops::Range;

use crate::protocol::record::{Trailer, split_trailer};

const SCISSORS: &str = "# ------------------------ >8 ------------------------";
const GIT_PREFIXES: [&str; 2] = ["Signed-off-by: ", "(cherry picked from commit "];
/// Git lets a block with one of its own prefixes have this many other lines for each trailer.
const OTHERS_PER_TRAILER: usize = 3;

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
    let mut lines: Vec<_> =
        message.split_inclusive('\n').take_while(|line| without_end(line) != SCISSORS).collect();
    if let Some(start) = start_of_ignored_tail(&lines) {
        lines.truncate(start);
    }
    lines
}

fn without_end(line: &str) -> &str {
    line.strip_suffix('\n').unwrap_or(line)
}

/// Where the trailing run of comments, empty lines and conflict lists starts.
fn start_of_ignored_tail(lines: &[&str]) -> Option<usize> {
    let mut run_start = None;
    let mut in_conflicts = false;
    for (n, line) in lines.iter().enumerate() {
        let opens_conflicts = without_end(line) == "Conflicts:";
        let is_conflicted_path = in_conflicts && line.starts_with('\t');
        if opens_conflicts || line.starts_with(['#', '\n']) {
            in_conflicts |= opens_conflicts;
            // As in git, a run that starts on the very first line counts from its second.
            if run_start.is_none() && n > 0 {
                run_start = Some(n);
            }
        } else if run_start.is_some() && !is_conflicted_path {
            run_start = None;
            in_conflicts = false;
        }
    }
    run_start
}

/// The kinds of line in a paragraph, counted from its last line up.
#[derive(Default)]
struct ParagraphCensus {
    trailers: usize,
    others: usize,
    /// Indented lines. The next line up decides whether they continue a trailer.
    undecided: usize,
    has_git_prefix: bool,
}

impl ParagraphCensus {
    fn count(&mut self, line: &str) {
        let has_git_prefix = GIT_PREFIXES.iter().any(|prefix| line.starts_with(prefix));
        if line.starts_with('#') {
            self.others += std::mem::take(&mut self.undecided);
        } else if has_git_prefix || split_trailer(line).is_some() {
            self.trailers += 1;
            self.undecided = 0;
            self.has_git_prefix |= has_git_prefix;
        } else if line.starts_with(is_space) {
            self.undecided += 1;
        } else {
            self.others += 1 + std::mem::take(&mut self.undecided);
        }
    }

    fn is_trailer_block(&self) -> bool {
        let others_allowed = if self.has_git_prefix { self.trailers * OTHERS_PER_TRAILER } else { 0 };
        self.trailers > 0 && self.others + self.undecided <= others_allowed
    }
}

/// The lines of the final paragraph, if git takes it for a trailer block.
pub fn locate(lines: &[&str]) -> Option<Range<usize>> {
    let end = lines.iter().rposition(|line| !is_blank(line) && !line.starts_with('#'))? + 1;
    // Without a blank line before it, the paragraph is the title.
    let start = lines[..end].iter().rposition(|line| is_blank(line))? + 1;
    let mut census = ParagraphCensus::default();
    for line in lines[start..end].iter().rev() {
        census.count(line);
    }
    census.is_trailer_block().then_some(start..end)
}

/// The trailers in the lines of a block, unfolded.
pub fn unfold(block: &[&str]) -> Vec<Trailer> {
    let mut trailers: Vec<Trailer> = Vec::new();
    let mut follows_trailer = false;
    for line in block.iter().map(|line| without_end(line)) {
        if follows_trailer
            && line.starts_with(is_space)
            && let Some(last) = trailers.last_mut()
        {
            last.value.push(' ');
            last.value.push_str(line.trim_start_matches(is_space));
        } else if let Some((key, value)) = split_trailer(line) {
            trailers.push(Trailer::new(key, value));
            follows_trailer = true;
        } else {
            follows_trailer = false;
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
