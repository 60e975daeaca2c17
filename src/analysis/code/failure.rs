//! Reading the output of a failed program: Go, Java, Node, Python and Rust, the sanitizers, gdb and valgrind.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use crate::Shown;
use crate::protocol::text::one_line;

/// How many of each kind of clue are kept.
const MOST: usize = 40;
/// A line of this many bytes is data or minified code, and is slow to match.
const OVERLONG_LINE: usize = 2000;
/// The start of a message is enough to recognise it by.
const LONGEST_SIGNATURE: usize = 200;
/// How the frames of Rust's own runtime start, after their number.
const RUST_RUNTIME: [&str; 3] = [": std::", ": core::", ": __rustc::"];
/// Functions that are in every trace, or that only report what went wrong.
const EVERY_TRACE: [&str; 24] = [
    "main",
    "_start",
    "start_thread",
    "clone",
    "clone3",
    "raise",
    "abort",
    "malloc",
    "calloc",
    "realloc",
    "free",
    "strdup",
    "strlen",
    "strcmp",
    "memcpy",
    "memmove",
    "memset",
    "memcmp",
    "exit",
    "operator",
    "run",
    "Module._compile",
    "pthread_kill",
    "backtrace",
];
/// How the frames of a runtime or a test runner start.
const RUNTIMES: [&str; 7] = ["__", "_dl_", "java.", "jdk.", "sun.", "org.junit.", "junit."];
/// Frames in these places are not the project's.
const LIBRARIES: [&str; 10] = [
    "site-packages/",
    "node_modules/",
    "/lib/python",
    "/rustc/",
    "/.cargo/",
    "/pkg/mod/",
    "/src/runtime/",
    "/src/testing/",
    "node:",
    "library/",
];

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns for failures are constant and tested")
}

static COLOUR: LazyLock<Regex> = LazyLock::new(|| compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\([A-Z])"));
/// Addresses, line numbers, thread numbers and indices, which differ from run to run.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"0x[0-9a-f]+|(\.[a-z]+)(:[0-9]+)+|(line |goroutine |length |len is |index is |\[|' \()[0-9]+")
});
/// A line that says what went wrong.
static SIGNATURE: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"^(?:E +|Uncaught |# )?(?<a>(?:panic|fatal error|error(?:\[E[0-9]+\])?): .+|--- FAIL: [^ ]+|WARNING: DATA RACE",
        r"|[A-Za-z_.]*(?:Error|Exception)(?: \[[A-Z_]+\])?(?:: .*)?$)",
        r"|^E +(?<b>assert .+)|panicked at '(?<c>.*)', [^ ]+$|(?<d>Segmentation fault|SIGSEGV|has overflowed its stack)",
        r"|ERROR: (?<e>[A-Za-z]+Sanitizer: [A-Za-z -]+[a-zV])|(?<f>runtime error: .+)|^==[0-9]+== (?<g>Invalid (?:read|write|free).*)",
        r#"|^(?:Exception in thread "[^"]*"|Caused by:) (?<h>.+)"#,
    ))
});
/// A file with a line in it: as Python gives it, in Node's parentheses, or as `file:line`.
static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r#"File "(?<a>[^"<]+)", line [0-9]+|\((?:file://)?(?<b>/(?:[^()]|\([^()]*\))+?\.[cm]?[jt]sx?):[0-9]+:[0-9]+\)"#,
        r#"|(?:file://)?(?<c>(?:[A-Z]:\\)?(?:[^ \t():'"]*/\([^ ():]+\))*[^ \t():'"]+\.(?:go|py|rs|[cm]?[jt]sx?|[ch]|cc|[ch]pp|java|kt|cs|rb|php))(?::[0-9]+|::|\([0-9]+,)"#,
    ))
});
/// The function of a stack frame in Python, the sanitizers and gdb, valgrind, Java, Node, Go and Rust, and then the name of a failed test.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?:, line [0-9]+,|\.py:[0-9]+:) in (?<a>[A-Za-z_0-9.]+)$",
        r"|(?:^|\s)#[0-9]+ +(?:0x[0-9a-f]+ +)?(?:in +)?(?<native>[A-Za-z_][A-Za-z_0-9:]*)(?:$|[(.<]| +[(/<]| +[^ ]+[:/])",
        r"|\b(?:at|by) 0x[0-9A-F]+: (?<valgrind>[A-Za-z_][A-Za-z_0-9:]*)",
        r"|^at (?:[a-z.]+/)?(?<java>[A-Za-z_0-9.$]+)\([A-Za-z_0-9]+\.(?:java|kt):[0-9]+\)",
        r"|^(?:at )?(?:async |new )?(?:Object\.)?(?<b>[A-Za-z_$0-9.]+)(?: \[as [^\]]+\])? \(.+:[0-9]+:[0-9]+\)",
        r"|^(?:[^ ]*/)?[A-Za-z_0-9]+\.(?<c>(?:\(\*?[A-Za-z_0-9]+\)\.)?[A-Za-z_0-9.]+?)(?:\.func[0-9.]+)?\([^()]*\)$",
        r"|^[0-9]+: +(?:0x[0-9a-f]+ - )?[a-z_0-9]+::(?<d>[A-Za-z_0-9:]+?)(?:::h[0-9a-f]{16}|::\{\{closure\}\})?$",
        r"|^(?:--- FAIL: |FAILED [^ ]+::|def )(?<e>[A-Za-z_0-9]+)",
    ))
});

/// The clues in a log.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Failure {
    /// The lines that say what went wrong.
    pub signatures: Vec<String>,
    /// As the log gives them, with forward slashes.
    pub files: Vec<String>,
    /// The functions that it names.
    pub symbols: Vec<String>,
}

/// The text without colour codes.
pub fn plain(text: &str) -> std::borrow::Cow<'_, str> {
    COLOUR.replace_all(text, "")
}

/// The form in which error texts are compared.
pub fn normalise(text: &str) -> String {
    NOISE.replace_all(&one_line(&plain(text)).to_lowercase(), "$1$3#").into_owned()
}

/// The text of the first group that took part in a match.
fn captured<'t>(pattern: &Regex, line: &'t str) -> Option<&'t str> {
    pattern.captures(line)?.iter().skip(1).flatten().next().map(|group| group.as_str())
}

/// Adds a clue, unless it is known or there are enough.
fn keep(clues: &mut Vec<String>, clue: String) {
    if clues.len() < MOST && !clues.contains(&clue) {
        clues.push(clue);
    }
}

fn is_in_library(line: &str) -> bool {
    let line = line.replace('\\', "/");
    LIBRARIES.iter().any(|place| line.contains(place))
}

fn signature_in(line: &str, next_line: &str) -> Option<String> {
    // Since Rust 1.73, a panic's message is on the line after its place.
    let announces_panic = line.contains(" panicked at ") && line.ends_with(':');
    let message = if announces_panic { next_line } else { captured(&SIGNATURE, line)? };
    Some(String::from(Shown::passed(message).clipped(LONGEST_SIGNATURE)))
}

fn project_file_in(line: &str) -> Option<String> {
    let file = captured(&LOCATION, line)?;
    (!is_in_library(line)).then(|| file.replace('\\', "/"))
}

fn project_function_in(line: &str, next_line: &str) -> Option<String> {
    let name = captured(&FRAME, line)?;
    // Go and Rust give a frame's file on the line after its name.
    let place = if LOCATION.is_match(line) || line.contains(" (") { line } else { next_line };
    if is_in_library(place) || RUST_RUNTIME.iter().any(|prefix| line.contains(prefix)) {
        return None;
    }
    if EVERY_TRACE.contains(&name)
        || (RUNTIMES.iter().any(|start| name.starts_with(start)) && !name.ends_with("__"))
    {
        return None;
    }
    // Java gives the package too, and a symbol is known by its class and its name.
    let is_java = line.contains(".java:") || line.contains(".kt:");
    let package_end = name.rmatch_indices('.').nth(1).filter(|_| is_java).map_or(0, |(at, _)| at + 1);
    Some(name[package_end..].replace("::", ".").replace(['(', ')', '*'], ""))
}

impl Failure {
    /// Reads the output of a program. It has no signatures if nothing in it looks like a failure.
    pub fn read(log: &str) -> Self {
        let log = plain(log);
        let mut failure = Self::default();
        let mut lines = log.lines().map(str::trim).filter(|line| line.len() < OVERLONG_LINE).peekable();
        while let Some(line) = lines.next() {
            let next_line = lines.peek().copied().unwrap_or_default();
            if let Some(signature) = signature_in(line, next_line) {
                keep(&mut failure.signatures, signature);
            }
            if let Some(file) = project_file_in(line) {
                keep(&mut failure.files, file);
            }
            if let Some(function) = project_function_in(line, next_line) {
                keep(&mut failure.symbols, function);
            }
        }
        failure
    }
}

/// How tools that are not known by their signatures say that something went wrong.
static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"\b(?:FAIL(?:ED|URE)?|ERROR|FATAL)\b|(?i-u:\b(?:error|fatal)(?: [a-z]+[0-9]+)?: |\b[1-9][0-9]* (?:failed|failing|errors?)\b",
        r"|exit(?:ed with)? code:? [1-9]|\*\*\* [ -~]*error|^not ok )",
    ))
});

fn complaint(log: &str) -> Option<String> {
    let log = plain(log);
    let line = log.lines().find(|line| line.len() < OVERLONG_LINE && COMPLAINT.is_match(line))?;
    Some(String::from(Shown::passed(line.trim()).clipped(LONGEST_SIGNATURE)))
}

/// Whether an output shows a failure, for want of an exit code.
pub fn is_evident(log: &str) -> bool {
    complaint(log).is_some() || !Failure::read(log).signatures.is_empty()
}

/// The line of a failed program's output that best says what went wrong.
pub fn gist(log: &str) -> String {
    // Hosts put the exit code, and more of their own, around what the program said.
    let is_own = |line: &&str| !line.trim().is_empty() && !line.to_lowercase().contains("exit code");
    let own: Vec<_> = log.lines().filter(is_own).collect();
    let last_line =
        || String::from(Shown::passed(plain(own.last().unwrap_or(&"")).trim()).clipped(LONGEST_SIGNATURE));
    let signature = Failure::read(log).signatures.into_iter().next();
    signature.or_else(|| complaint(&own.join("\n"))).unwrap_or_else(last_line)
}

/// The part of a failed program's output by which like failures are found: what went wrong, and in which
/// functions. A short text is a description, and all of it counts.
pub fn telling_part(log: &str, failure: &Failure) -> String {
    const LONGEST_DESCRIPTION: usize = 40;
    let log = plain(log);
    let is_frame = |line: &&str| FRAME.is_match(line.trim()) || LOCATION.is_match(line);
    if log.lines().count() <= LONGEST_DESCRIPTION && log.lines().filter(is_frame).count() < 2 {
        return log.into_owned();
    }
    let said = if failure.signatures.is_empty() {
        complaint(&log).unwrap_or_default()
    } else {
        failure.signatures.join(" ")
    };
    let prose = log.lines().filter(|line| !is_frame(line) && line.len() < OVERLONG_LINE);
    let prose: Vec<_> = prose.filter(|_| log.lines().nth(LONGEST_DESCRIPTION).is_none()).collect();
    format!("{said}\n{}\n{}", failure.symbols.join(" "), prose.join("\n"))
}

#[cfg(test)]
mod frame_tests {
    use super::Failure;

    #[test]
    fn frames_give_their_function_and_file() {
        let cases = [
            ("    #1 0x55d1 in flow_put lib/flow.c:12:3", "flow_put", "lib/flow.c"),
            ("#2  0x00007f in flow_put (f=0x1) at lib/flow.c:12", "flow_put", "lib/flow.c"),
            ("#0  flow_put (f=0x1) at lib/flow.c:12", "flow_put", "lib/flow.c"),
            ("==12==    by 0x4A5B: flow_put (flow.c:12)", "flow_put", "flow.c"),
            ("\tat com.acme.shop.Cart.total(Cart.java:12)", "Cart.total", "Cart.java"),
            ("    at Page (/srv/app/(shop)/page.tsx:3:9)", "Page", "/srv/app/(shop)/page.tsx"),
            ("    #9 0x55d1 in main shop.c:3", "", "shop.c"),
            ("    #0 0x55d1 in __interceptor_malloc", "", ""),
            ("Closes #12 and more", "", ""),
        ];
        for (line, function, file) in cases {
            let failure = Failure::read(line);
            assert_eq!(
                (failure.symbols.concat(), failure.files.concat()),
                (function.into(), file.into()),
                "{line}"
            );
        }
    }
}
