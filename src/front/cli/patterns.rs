//! The options that `add` and `record` share for their patterns.

use git_scars::write::files_of_language;
use git_scars::{PatternSyntax, Result};

#[derive(clap::Args)]
pub struct PatternArgs {
    /// How to read the patterns: ast-grep, where $NAME and $$$ are holes, or literal. Without it, the language decides
    #[arg(long, global = true, value_name = "SYNTAX")]
    pub syntax: Option<PatternSyntax>,
    /// Apply to every file in this language, also those that do not exist yet
    #[arg(long, global = true, value_name = "NAME", alias = "lang")]
    language: Vec<String>,
}

impl PatternArgs {
    /// The file anchors for the languages.
    pub fn files(&self) -> Result<Vec<String>> {
        let names = super::lists::split_list(&self.language);
        Ok(names.iter().map(|name| files_of_language(name)).collect::<Result<Vec<_>>>()?.concat())
    }
}
