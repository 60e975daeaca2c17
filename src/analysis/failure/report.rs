//! The parts of a bug report that tell what it is about. Its template, its lists of versions and the bulk of a
//! program's output are none.

use std::sync::LazyLock;

use regex::Regex;

use super::lines::Line;
use super::{compile, signatures};

/// A longer run of lines is output, unless most of them are sentences.
const LONGEST_EXAMPLE: usize = 40;
/// A text with more lines of code than this outside any fence is a log.
const MOST_LOOSE_CODE: usize = 60;
/// So many complaints are read from output.
const MOST_COMPLAINTS: usize = 3;
const FEWEST_WORDS: usize = 4;

static HIDDEN: LazyLock<Regex> = LazyLock::new(|| compile(r"(?s)<!--.*?-->"));
/// Pictures, links and the tags that only lay a report out.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"!\[[^\]]*\]\([^)]*\)|<img[^>]*>|https?://[^ )>]+|<summary>.*</summary>|</?(?:details|summary|tt|br|pre|code|p)>",
    )
});
/// A heading, a checkbox, a label, what a runtime says below any error, or a test that did not fail.
static BOILERPLATE: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"^(?:#{1,6} .*|\*\*[^*]+\*\*:?|[-*] \[[ xX]\].*|_No response_|(?i:(?:steps )?to reproduce|expected|actual|environment)[a-z ]{0,16}:?)$",
        r"|RUST_BACKTRACE|most recent call|above exception|stack backtrace|^Stack trace|^goroutine [0-9]|^={2}[0-9]+==",
        r"|^\[Previous line|^(?:READ|WRITE) of size|is located [0-9]+ bytes|by thread T[0-9]+ here|^SUMMARY: |^\[signal |^created by ",
        r"|^(?:[✓✔√○↓] |ok[ \t]|PASS|--- (?:PASS|SKIP)|=== RUN|running [0-9]|test result)|\.\.\. (?:ok|ignored)| (?:PASSED|SKIPPED)",
    ))
});
/// A name and its version, as in `numpy: 1.18`, `- OS: Ubuntu 24.04` or `pandas==2.1`.
static VERSION: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r#"^[-*| ]*"?(?:[^ :=|]+ +){0,2}[^ :=|]+(?:[ :=|@*"]+)[`^~]?v?[0-9]+\.[0-9][^ ]*(?: +[^ ]+){0,3}$"#,
        r"|^[-*| ]*(?:[^ :]+ ){0,2}[^ :]+: +(?:None|No|N/A|v?[0-9]+\.[0-9].*)$|^[-*| ]*(?i:os|platform|operating system)[^:]{0,20}:",
    ))
});

#[derive(Default)]
pub struct Report {
    pub title: String,
    pub prose: String,
    /// Examples, and short output.
    pub code: String,
    /// The first lines that complain, for where none is known as an error.
    pub complaints: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Prose,
    Code,
    Version,
}

/// The lines between two empty ones, or those of one fence.
#[derive(Default)]
struct Block {
    lines: Vec<(Kind, String)>,
    is_fenced: bool,
}

impl Block {
    fn count(&self, kind: Kind) -> usize {
        self.lines.iter().filter(|(own, _)| *own == kind).count()
    }

    fn is_output(&self) -> bool {
        self.lines.len() - self.count(Kind::Version) > LONGEST_EXAMPLE
            && self.count(Kind::Prose) * 2 < self.lines.len()
    }

    /// Whether it describes the machine, in versions and in other such lines.
    fn is_environment(&self) -> bool {
        self.count(Kind::Version) > 1 && self.count(Kind::Version) * 2 > self.count(Kind::Code)
    }
}

/// The text without the comments of a template.
pub fn without_hidden(text: &str) -> std::borrow::Cow<'_, str> {
    HIDDEN.replace_all(text, "")
}

fn is_sentence(text: &str) -> bool {
    let is_word =
        |word: &&str| word.trim_matches(|c: char| c.is_ascii_punctuation()).chars().all(char::is_alphabetic);
    let words: Vec<_> = text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).collect();
    let is_unspaced = words.iter().any(|word| crate::analysis::words::terms::is_unspaced(word));
    is_unspaced
        || (words.len() >= FEWEST_WORDS && words.iter().copied().filter(is_word).count() * 2 > words.len())
}

fn kind_of(line: &Line, is_fenced: bool) -> Kind {
    let is_indented = line.own().starts_with("  ") || line.own().starts_with('\t');
    if VERSION.is_match(line.own().trim()) {
        Kind::Version
    } else if !is_fenced && !is_indented && is_sentence(line.own()) {
        Kind::Prose
    } else {
        Kind::Code
    }
}

fn blocks<'t>(lines: impl Iterator<Item = &'t Line<'t>>) -> Vec<Block> {
    let (mut all, mut open) = (Vec::new(), Block::default());
    for line in lines {
        let is_fence = line.text.trim_start().starts_with("```") && line.text.matches("```").count() == 1;
        if is_fence || (line.text.is_empty() && !open.is_fenced) {
            let is_fenced = is_fence && !open.is_fenced;
            all.push(std::mem::replace(&mut open, Block { lines: Vec::new(), is_fenced }));
        } else if !BOILERPLATE.is_match(line.text.trim()) && !BOILERPLATE.is_match(line.own().trim()) {
            open.lines
                .push((kind_of(line, open.is_fenced), MARKUP.replace_all(line.own(), " ").into_owned()));
        }
    }
    all.push(open);
    all
}

/// The first line, unless a program or a template wrote it.
fn title_of<'t>(line: &Line<'t>) -> Option<&'t str> {
    let text = line.text.strip_prefix("# ").unwrap_or(line.text);
    let is_output = line.own().len() < line.text.len() || text.starts_with([' ', '\t', '$', '>', '=', '+']);
    (!is_output && !text.starts_with("```") && !BOILERPLATE.is_match(text)).then_some(text)
}

impl Report {
    /// `is_read` says which lines are errors or frames.
    pub(super) fn read(lines: &[Line], is_read: &[bool]) -> Self {
        let start = lines.iter().position(|line| !line.text.is_empty()).unwrap_or(0);
        let title = lines.get(start).filter(|_| !is_read[start]).and_then(title_of);
        let rest = lines.iter().zip(is_read).skip(start + usize::from(title.is_some()));
        let blocks = blocks(rest.filter(|(_, is_read)| !**is_read).map(|(line, _)| line));

        let loose = blocks.iter().filter(|block| !block.is_fenced && !block.is_environment());
        let is_log = loose.map(|block| block.count(Kind::Code)).sum::<usize>() > MOST_LOOSE_CODE;
        let mut report = Self { title: title.unwrap_or_default().to_owned(), ..Self::default() };
        for block in blocks.iter().filter(|block| !block.is_output()) {
            let has_examples = !block.is_environment() && (block.is_fenced || !is_log);
            for (kind, text) in &block.lines {
                match kind {
                    Kind::Prose => report.prose.extend([text, "\n"]),
                    Kind::Code if has_examples => report.code.extend([text, "\n"]),
                    _ => {}
                }
            }
        }
        let complaints = lines.iter().filter(|line| signatures::is_complaint(line)).take(MOST_COMPLAINTS);
        report.complaints = complaints.map(|line| line.own().trim().to_owned()).collect();
        report
    }
}

#[cfg(test)]
mod tests {
    use crate::analysis::failure::Pasted;

    #[test]
    fn a_report_keeps_its_title_prose_and_code_and_loses_its_template() {
        let versions: String = (0..60).map(|n| format!("package{n}  1.{n}.0\n")).collect();
        let text = format!(
            "Totals are off\r\n### What happened?\r\n<!-- Say what you\r\nsaw -->\r\nThe cart loses a cent. ![shot](a.png)\r\n\r\n\
             - [x] I have searched the issues\r\n```python\r\ncart.total()\r\n```\r\n- OS: Mac\r\n\r\n{versions}"
        );
        let report = Pasted::read(&text).report;
        assert_eq!(
            [report.title.as_str(), report.prose.trim(), report.code.trim()],
            ["Totals are off", "The cart loses a cent.", "cart.total()"]
        );
    }

    #[test]
    fn a_long_log_is_read_by_its_errors() {
        let noise: String =
            (0..90).map(|n| format!("{} module{n}.o\n", ["CC", "LD", "GEN"][n % 3])).collect();
        let pasted = Pasted::read(&format!("$ make\n{noise}KeyError: 'price'\n{noise}"));
        assert_eq!([pasted.report.title, pasted.report.prose, pasted.report.code].concat(), "");
        assert_eq!(pasted.traces.signatures, ["KeyError: 'price'"]);
    }
}
