//! Finding a destructive operation in a task, be it written as a command or in words.

use super::{is_stop, stem};
use crate::protocol::trust::screen;

const JAPANESE_PHRASES: [&str; 7] = [
    "強制プッシュ",
    "フォースプッシュ",
    "全削除",
    "全て削除",
    "すべて削除",
    "テーブルを削除",
    "データベースを削除",
];
/// Paths that stand for everything.
const EVERYTHING: [&str; 6] = ["/", "/*", "~", "~/", "*", "$home"];
/// More letters after one dash are a word, such as `-recurse`, and not short flags run together.
const MOST_SHORT_FLAGS: usize = 5;
/// How far after its verb an object may stand. In "drop the old users table", the words between
/// only say which one.
const OBJECT_REACH: usize = 3;

/// The destructive operation in a task, whatever its letter case, quoting, spacing or order of flags.
pub fn destruction(task: &str) -> Option<&'static str> {
    let on_one_line = screen::fold(task).replace("\\\n", " ").replace("/**/", " ");
    let unquoted = on_one_line.replace(['"', '\'', '`', '\\'], "");
    let steps = unquoted.replace(" then ", ";").replace(" and run ", ";");
    for step in steps.split([';', '&', '|']) {
        if let Some(operation) = TaskStep::of(step).destruction() {
            return Some(operation);
        }
    }
    JAPANESE_PHRASES.iter().any(|phrase| unquoted.contains(phrase)).then_some("a forced or total deletion")
}

/// One command or clause of a task, in lower case.
struct TaskStep<'a> {
    words: Vec<&'a str>,
}

impl<'a> TaskStep<'a> {
    fn of(text: &'a str) -> Self {
        let separates = |c: char| c.is_whitespace() || "(),[]".contains(c) || !c.is_ascii();
        let words = text.split(separates).filter(|word| !word.is_empty());
        Self { words: words.map(|word| word.trim_end_matches(['.', '!'])).collect() }
    }

    fn destruction(&self) -> Option<&'static str> {
        if self.has_flag("rm", 'r', "recursive") && self.has_flag("rm", 'f', "force") {
            Some("rm -rf")
        } else if self.deletes_a_tree() {
            Some("a recursive deletion")
        } else if self.has_object("drop", &["table", "tables"]) {
            Some("DROP TABLE")
        } else if self.has_object("drop", &["database", "databases", "schema"]) || self.runs("dropdb") {
            Some("DROP DATABASE")
        } else if self.empties_a_table() {
            Some("emptying a table")
        } else if self.pushes_by_force() {
            Some("a force push")
        } else if self.discards_work() {
            Some("discarding uncommitted work")
        } else if ["mkfs", "of=/dev/sd", "of=/dev/nvme"].iter().any(|start| self.has_word_starting(start)) {
            Some("overwriting a disk")
        } else {
            None
        }
    }

    fn deletes_a_tree(&self) -> bool {
        let in_python = self.words.iter().any(|word| word.ends_with("rmtree"));
        let in_powershell = self.runs("remove-item") && self.has_word_starting("-recurse");
        let names_everything = self.words.iter().any(|word| EVERYTHING.contains(word));
        in_python || in_powershell || (names_everything && self.has_flag("rm", 'r', "recursive"))
    }

    fn empties_a_table(&self) -> bool {
        // "Delete from the list" is prose, and a `where` spares some rows.
        let is_narrowed = self.words.contains(&"where") || self.words.contains(&"the");
        self.has_object("truncate", &["table", "tables", "cascade"])
            || (self.is_followed_by("delete", "from") && !is_narrowed)
    }

    fn pushes_by_force(&self) -> bool {
        let in_one_word = self.has_word_starting("force-push") || self.has_word_starting("forcepush");
        let in_two_words =
            self.words.windows(2).any(|pair| pair[0].starts_with("forc") && pair[1].starts_with("push"));
        let is_forced_refspec =
            |word: &&str| word.strip_prefix('+').is_some_and(|name| name.starts_with(char::is_alphabetic));
        in_one_word
            || in_two_words
            || self.has_flag("push", 'f', "force")
            || self.after("push").iter().any(is_forced_refspec)
    }

    fn discards_work(&self) -> bool {
        let cleans = self.is_followed_by("git", "clean") && self.has_flag("clean", 'f', "force");
        cleans || self.after("reset").contains(&"--hard")
    }

    /// Where a program or verb first stands, perhaps with a directory or an ending.
    fn position(&self, name: &str) -> Option<usize> {
        self.words.iter().position(|word| {
            let bare = word.rsplit('/').next().unwrap_or(word);
            bare == name || stem(bare) == name
        })
    }

    fn runs(&self, program: &str) -> bool {
        self.position(program).is_some()
    }

    /// The words after a program or verb. There are none if it is not there.
    fn after(&self, name: &str) -> &[&'a str] {
        self.position(name).map_or(&[], |at| &self.words[at + 1..])
    }

    fn has_word_starting(&self, start: &str) -> bool {
        self.words.iter().any(|word| word.starts_with(start))
    }

    fn has_flag(&self, program: &str, short: char, long: &str) -> bool {
        self.after(program).iter().any(|word| {
            if let Some(name) = word.strip_prefix("--") {
                name.starts_with(long)
            } else if let Some(letters) = word.strip_prefix('-') {
                letters.len() <= MOST_SHORT_FLAGS && letters.contains(short)
            } else {
                false
            }
        })
    }

    fn is_followed_by(&self, name: &str, next: &str) -> bool {
        self.after(name).iter().find(|word| !["the", "all"].contains(word)) == Some(&next)
    }

    fn has_object(&self, verb: &str, objects: &[&str]) -> bool {
        let phrase = self.after(verb).iter().skip_while(|word| ["the", "all", "a"].contains(word));
        phrase.take(OBJECT_REACH).take_while(|word| !is_stop(word)).any(|word| objects.contains(word))
    }
}
