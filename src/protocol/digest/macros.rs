//! Macros that keep a grammar from seeing the declarations around them.
//!
//! No parser can know what `class EXPORT Store` expands to. Such macros are replaced by spaces before
//! parsing, so that every other byte stays where it is.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::languages::Language;

fn compiled(patterns: &[&str]) -> Vec<Regex> {
    let compile = |pattern: &&str| {
        let with_names =
            pattern.replace("MACRO", r"\b_*[A-Z][A-Z0-9_]{3,}\b").replace("NAME", r"[A-Za-z_]\w*");
        Regex::new(&format!("(?m)(?-u){with_names}"))
            .expect("these patterns are constants, and a test compiles them")
    };
    patterns.iter().map(compile).collect()
}

/// In each, the first group is what to hide.
static IN_C: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    compiled(&[
        // class EXPORT Store {
        r"\b(?:class|struct) +(MACRO(?:\([\w ,]*\))?) +NAME\s*(?:final\b|\{|:\s)",
        // void flush() LOCKS_EXCLUDED(mutex) {
        r"\)(?: +const)?\s+(MACRO\([\w\s,.*&>-]*\))\s*(?:[;{]|$)",
        // int count GUARDED_BY(mutex);
        r"^[ \t]*NAME[\w:<>, ]*[ *&]+NAME +(MACRO\([\w,.*&> -]*\)) *[;=]",
        // int main(int argc UNUSED, char **argv UNUSED)
        r"\w[ *]+[a-z_]\w* (MACRO)[,)]",
        // static NORETURN void die(
        r"^(?:static |extern |inline )*(MACRO) +NAME[ *&]+NAME[\w *&]*\(",
        // static void NORETURN die(
        r"^(?:static |extern |inline )*(?:void|int) +(MACRO)\s+NAME\(",
        // for_each_item(item, list) {
        r"^[ \t]+(\w*for_?each\w* ?\([\w\s,.*&>\[\]-]*\))\s*[{a-z]",
    ])
});

/// Every branch of a conditional is read, as if it had no condition.
static IN_CSHARP: LazyLock<Vec<Regex>> =
    LazyLock::new(|| compiled(&[r"^[ \t]*(#[ \t]*(?:if|elif|else|endif)\b[ -~]*)"]));

/// Where the macros are that get in the way, in source order.
pub fn find(language: Language, source: &str) -> Vec<Range<usize>> {
    let patterns = match language {
        Language::C | Language::Cpp => &IN_C,
        Language::CSharp => &IN_CSHARP,
        _ => return Vec::new(),
    };
    let found = patterns.iter().flat_map(|pattern| pattern.captures_iter(source));
    let mut ranges: Vec<_> = found.filter_map(|groups| Some(groups.get(1)?.range())).collect();
    ranges.sort_by_key(|range| range.start);
    ranges
}

/// The source with spaces in these ranges, apart from their line ends.
pub fn spaced_out<'s>(source: &'s str, ranges: &[Range<usize>]) -> Cow<'s, str> {
    let mut text = Cow::Borrowed(source);
    for range in ranges {
        let spaces: String =
            source[range.clone()].bytes().map(|b| if b == b'\n' { '\n' } else { ' ' }).collect();
        text.to_mut().replace_range(range.clone(), &spaces);
    }
    text
}
