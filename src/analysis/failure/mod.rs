//! Reading what people paste of a failure: a bug report, a trace, or all the output of a program.

mod frame;
mod lines;
mod report;
mod signatures;
mod traces;

use std::sync::LazyLock;

use regex::Regex;

pub use self::frame::Frame;
pub use self::lines::plain;
use self::report::Report;
use self::traces::LONGEST_SIGNATURE;
pub use self::traces::Traces;
use crate::Shown;
use crate::analysis::words::wording::Wording;
use crate::protocol::digest::symbols::short_name;
use crate::protocol::text::one_line;

/// What a word counts for in an example, beside one in prose or in an error.
const IN_CODE: f32 = 0.5;
/// Further errors mostly follow from the first ones, and further frames are the same in many traces.
const MOST_ERRORS: usize = 5;
const MOST_FUNCTIONS: usize = 12;

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns for failures are constant and tested")
}

/// Addresses, line numbers, thread numbers and indices, which differ from run to run.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"0x[0-9a-f]+|(\.[a-z]+)(:[0-9]+)+|(line |goroutine |length |len is |index is |\[|' \()[0-9]+")
});

/// Addresses, the phrases in which runtimes tell of any crash, and the versions that a reporter runs, which would
/// find the commits that made those releases.
static UNTELLING: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"0x[0-9a-fA-F]+|v?[0-9]+\.[0-9]+\.[0-9]+[0-9A-Za-z.]*|[A-Za-z]+Sanitizer:|on (?:unknown )?address|runtime error:",
        r"|invalid memory address or|pointer dereference|undefined method|:NilClass|Cannot read propert(?:y|ies)",
        r"|object has no attribute|Object reference not set to an instance of an object|(?:java|javax|System)\.(?:[a-z]+\.)*",
    ))
});

/// A failure in its parts. Nothing here knows which frames are the project's.
#[derive(Default)]
pub struct Pasted {
    pub traces: Traces,
    pub report: Report,
}

impl Pasted {
    pub fn read(text: &str) -> Self {
        let text = lines::unpacked(text);
        let text = report::without_hidden(&text);
        let lines = lines::read(&text);
        let traces = traces::read(&lines);
        Self { report: Report::read(&lines, &traces.is_read), traces }
    }

    /// The words by which it is searched, with a `task` that came with it. Of its traces, only the project's
    /// `functions` count, and the code of the `line` that failed.
    pub fn wording(&self, task: &str, functions: &[String], line: &str) -> Wording {
        let Report { title, prose, code, complaints } = &self.report;
        let errors = if self.traces.signatures.is_empty() { complaints } else { &self.traces.signatures };
        let errors = errors[..errors.len().min(MOST_ERRORS)].join("\n");
        let innermost = functions.first().map_or("", |name| short_name(name));
        let functions = functions[..functions.len().min(MOST_FUNCTIONS)].join(" ");
        // Without prose, the first line is seldom a person's.
        let is_log = !errors.is_empty() && (prose.is_empty() || title.is_empty());
        let (title, first_line) = match errors.lines().next().filter(|_| is_log) {
            Some(error) => (format!("{task} {error} {innermost}"), title.as_str()),
            None => (format!("{task} {title}"), ""),
        };
        let body = [
            (&*errors, 1.0),
            (&functions, 1.0),
            (first_line, 1.0),
            (prose, 1.0),
            (line, IN_CODE),
            (code, IN_CODE),
        ];
        let body = body.map(|(text, stress)| (UNTELLING.replace_all(text, " "), stress));
        Wording::of_report(
            &UNTELLING.replace_all(&title, " "),
            &body.each_ref().map(|(text, stress)| (&**text, *stress)),
        )
    }
}

/// The form in which error texts are compared.
pub fn normalise(text: &str) -> String {
    NOISE.replace_all(&one_line(&plain(text)).to_lowercase(), "$1$3#").into_owned()
}

/// The first error of a log, or else its first complaint.
fn first_error(log: &str) -> Option<String> {
    let log = lines::unpacked(log);
    let lines = lines::read(&log);
    let complaint = || Some(lines.iter().find(|line| signatures::is_complaint(line))?.text.trim().to_owned());
    traces::read(&lines).signatures.into_iter().next().or_else(complaint)
}

/// Whether an output shows a failure, for want of an exit code.
pub fn is_evident(log: &str) -> bool {
    first_error(log).is_some()
}

/// The line of a failed program's output that best says what went wrong.
pub fn gist(log: &str) -> String {
    // Hosts put the exit code, and more of their own, around what the program said.
    let is_own = |line: &&str| !line.trim().is_empty() && !line.to_lowercase().contains("exit code");
    let own: Vec<_> = log.lines().filter(is_own).collect();
    let last_line = || plain(own.last().unwrap_or(&"")).trim().to_owned();
    Shown::passed(&first_error(&own.join("\n")).unwrap_or_else(last_line)).clipped(LONGEST_SIGNATURE).into()
}
