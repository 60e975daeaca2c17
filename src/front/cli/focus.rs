//! The options that say what someone is working on.

use std::path::PathBuf;

use super::context::split_list;
use crate::Focus;

#[derive(clap::Args)]
pub struct FocusArgs {
    /// Files, directories or globs
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The same, between commas or on lines
    #[arg(long, visible_alias = "path", value_name = "LIST")]
    files: Vec<String>,
    /// Names of functions, types and other symbols
    #[arg(long, value_name = "LIST")]
    symbols: Vec<String>,
    /// The task, in words
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,
}

impl FocusArgs {
    pub fn focus(self) -> Focus {
        let paths = self.paths.into_iter().chain(split_list(&self.files).into_iter().map(PathBuf::from));
        Focus { symbols: split_list(&self.symbols), task: self.task.unwrap_or_default(), ..Focus::on(paths) }
    }
}
