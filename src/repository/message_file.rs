//! The file in which git keeps a commit message until the commit is made.
//!
//! It is in the user's encoding and has the user's kind of comments, where the protocol reads UTF-8
//! and `#`. A [`MessageFile`] translates there and back, and changes no other byte.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use crate::repository::files;
use crate::repository::git::Git;
use crate::{Error, Result};

const SCISSORS: &str = " ------------------------ >8 ------------------------";
/// What git chooses from when `core.commentChar` is `auto`.
const AUTOMATIC: [&str; 10] = ["#", ";", "@", "!", "$", "%", "^", "&", "|", ":"];
/// Put before another kind of comment, so that the protocol takes it for one. No message has a NUL.
const MASK: &str = "#\0";

pub struct MessageFile {
    pub file: PathBuf,
    /// The message, with each comment starting with `#`.
    pub text: String,
    /// The scissors line and the diff below it.
    tail: String,
    /// `None` if the bytes would not survive being written back.
    encoding: Option<&'static Encoding>,
}

/// How comments start in this file. With `auto`, only git's own comments show what it chose.
fn comment_start(git: &Git, text: &str) -> String {
    let configured = git.config_of_any(&["core.commentChar", "core.commentString"]).unwrap_or("#".into());
    if !configured.eq_ignore_ascii_case("auto") {
        return configured;
    }
    let is_gits = |start: &&str| {
        text.lines()
            .any(|line| line.strip_prefix(*start).is_some_and(|rest| rest.is_empty() || rest == SCISSORS))
    };
    AUTOMATIC.into_iter().find(is_gits).unwrap_or("#").to_owned()
}

/// A message with each comment starting with `#`, and the scissors line with what is below it.
pub fn split(git: &Git, whole: &str) -> (String, String) {
    let comment = comment_start(git, whole);
    let scissors = format!("{comment}{SCISSORS}");
    let (mut text, mut tail) = (String::new(), String::new());
    for line in whole.split_inclusive('\n') {
        if !tail.is_empty() || line.trim_end() == scissors {
            tail.push_str(line);
            continue;
        }
        if comment != "#" && line.starts_with(&comment) {
            text.push_str(MASK);
        }
        text.push_str(line);
    }
    (text, tail)
}

/// The lines that git counts when it asks whether the user has written anything.
fn written_lines(text: &str) -> Vec<&str> {
    let counts =
        |line: &&str| !line.is_empty() && !line.starts_with('#') && !line.starts_with("Signed-off-by: ");
    text.lines().map(str::trim_end).filter(counts).collect()
}

impl MessageFile {
    pub fn read(git: &Git, file: &Path) -> Result<Self> {
        let file = git.cwd.join(file);
        let named = git.config("i18n.commitEncoding").and_then(|name| Encoding::for_label(name.as_bytes()));
        let bytes = std::fs::read(&file).map_err(Error::io(&file))?;
        let (whole, encoding, lossy) = named.unwrap_or(encoding_rs::UTF_8).decode(&bytes);
        let (text, tail) = split(git, &whole);
        Ok(Self { file, text, tail, encoding: (!lossy).then_some(encoding) })
    }

    /// Whether git will abort the commit, as the message is empty or is still the template.
    pub fn is_unwritten(&self, template: &str) -> bool {
        let is_text =
            |line: &str| line.starts_with('#') && !line.starts_with(MASK) && self.text.contains(MASK);
        let written = written_lines(&self.text);
        (written.is_empty() && !self.text.lines().any(is_text))
            || (!written.is_empty() && written == written_lines(template))
    }

    /// Whether a text can be written back without loss.
    pub fn can_hold(&self, text: &str) -> bool {
        self.encoding.is_some_and(|encoding| !encoding.encode(text).2)
    }

    /// Replaces the message, unless the file's encoding cannot hold the new one.
    pub fn write(&self, text: &str) -> Result<()> {
        let Some(encoding) = self.encoding.filter(|_| text != self.text && self.can_hold(text)) else {
            return Ok(());
        };
        files::write(&self.file, encoding.encode(&format!("{}{}", text.replace(MASK, ""), self.tail)).0)
    }
}
