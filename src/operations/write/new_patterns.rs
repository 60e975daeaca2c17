//! The patterns of a record that is being written: how they are to be read, and where they match.

use std::collections::BTreeSet;

use crate::analysis::code::pattern::search::{Search, Which};
use crate::analysis::code::pattern::{CodePattern, PatternPair, has_named_hole};
use crate::protocol::digest::languages::Language;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::{Block, Key, PatternSyntax};
use crate::repository::Repo;
use crate::repository::settings;
use crate::{Error, Result};

/// A place where a new record's pattern matches today.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PatternMatch {
    /// The file.
    pub path: String,
    /// The line, counted from 1.
    pub line: usize,
    /// Whether it is the bad pattern, and not the good one.
    pub is_bad: bool,
}

/// The file anchors that cover every file of a language, present and future.
///
/// ```
/// assert_eq!(git_scars::write::files_of_language("python")?, ["**/*.py", "**/*.pyi"]);
/// # Ok::<(), git_scars::Error>(())
/// ```
pub fn files_of_language(name: &str) -> Result<Vec<String>> {
    let extensions = Language::extensions_of(name);
    if extensions.is_empty() {
        let hint = format!("give one of {}, or a glob such as '**/*.kt'", Language::names().join(", "));
        return Err(Error::invalid(format!("`{name}` is no language that we know"), hint));
    }
    Ok(extensions.iter().map(|extension| format!("**/*.{extension}")).collect())
}

/// Whether `$NAME` is a variable in these files. Of a type that we do not know, it may well be.
fn has_dollar_variables(language: Option<Language>) -> bool {
    matches!(language, None | Some(Language::Shell | Language::Php))
}

impl Repo {
    fn anchors_of(&self, block: &Block) -> Vec<Pattern> {
        let anchors = block.all(Key::File).filter_map(path::anchor);
        anchors.map(|anchor| Pattern::as_meant(anchor, |name| self.is_real_name(name))).collect()
    }

    /// The languages that a record's patterns may be meant for. `None` stands for all that we do not parse.
    fn languages_of(&self, block: &Block) -> Result<BTreeSet<Option<Language>>> {
        let mut anchors = self.anchors_of(block);
        if anchors.is_empty() {
            anchors.push(Pattern::literal(String::new()));
        }
        let (roles, mut languages) = (settings::roles(self.present()), BTreeSet::new());
        for anchor in anchors {
            let mut files = self.present().files(&anchor)?;
            files.retain(|file| roles.of(file).is_code);
            if files.is_empty() {
                files.push(anchor.as_str().to_owned());
            }
            languages.extend(files.iter().map(|file| Language::parsed(file)));
        }
        Ok(languages)
    }

    /// Refuses a pattern with holes that could never match. Returns the syntax that the record has to
    /// name, if it names none and `$NAME` in it is evidently a hole.
    pub(crate) fn settle_syntax(&self, block: &Block) -> Result<Option<PatternSyntax>> {
        let patterns = PatternPair::of(block);
        let is_open = |pattern: &CodePattern| {
            !block.has(Key::Syntax) && !pattern.has_holes && has_named_hole(pattern.text)
        };
        if !patterns.both().any(|pattern| pattern.has_holes || is_open(&pattern)) {
            return Ok(None);
        }
        let languages = self.languages_of(block)?;
        let mut means_holes = false;
        for pattern in patterns.both() {
            let is_meant_as_holes = is_open(&pattern) && is_meant_as_holes(pattern, &languages);
            if pattern.has_holes || is_meant_as_holes {
                check_parses(CodePattern::new(pattern.text, Some(PatternSyntax::AstGrep)), &languages)?;
            }
            means_holes |= is_meant_as_holes;
        }
        Ok(means_holes.then_some(PatternSyntax::AstGrep))
    }

    /// Where a new record's bad pattern is in all code, and its good pattern in its own.
    pub(crate) fn pattern_matches(&self, block: &Block) -> Result<Vec<PatternMatch>> {
        let (patterns, anchors, present) = (PatternPair::of(block), self.anchors_of(block), self.present());
        let is_named = |file: &str| anchors.iter().any(|anchor| anchor.as_str() == file);
        let is_covered = |file: &str| anchors.is_empty() || anchors.iter().any(|anchor| anchor.covers(file));
        let (roles, mut found) = (settings::roles(self.present()), Vec::new());
        for (which, pattern) in [(Which::Bad, patterns.bad), (Which::Good, patterns.good)] {
            let Some(cue) = pattern.and_then(|pattern| pattern.cue()) else { continue };
            let (search, is_bad) = (Search::new(vec![patterns], which), which == Which::Bad);
            let is_wanted =
                |file: &String| is_named(file) || (roles.of(file).is_code && (is_bad || is_covered(file)));
            for file in present.containing(cue)?.into_iter().filter(is_wanted) {
                let lines = search.in_file(&file, &present.text(&file)?.unwrap_or_default(), |_| true);
                found.extend(lines.into_iter().map(|(_, line)| PatternMatch {
                    path: file.clone(),
                    line,
                    is_bad,
                }));
            }
        }
        Ok(found)
    }
}

fn is_meant_as_holes(pattern: CodePattern, languages: &BTreeSet<Option<Language>>) -> bool {
    let (with_variables, without): (Vec<_>, Vec<_>) =
        languages.iter().copied().partition(|language| has_dollar_variables(*language));
    let with_holes = CodePattern::new(pattern.text, Some(PatternSyntax::AstGrep));
    if without.is_empty() || with_holes.cue().is_none() {
        return false;
    }
    // Among several languages, only a call shows that the pattern is no line of a script.
    let parses = without.iter().flatten().any(|language| with_holes.parses_in(*language));
    let could_be_php = with_variables.contains(&Some(Language::Php));
    with_variables.is_empty() || (parses && !could_be_php && pattern.text.replace("$(", "").contains('('))
}

fn check_parses(pattern: CodePattern, languages: &BTreeSet<Option<Language>>) -> Result<()> {
    let Some(fault) = pattern.fault(languages) else { return Ok(()) };
    Err(Error::invalid(
        fault,
        "write one whole expression or statement, or pass --syntax literal; nothing was written",
    ))
}
