//! Questions whose answers a history gives away by itself. Only git is asked, and never the code under test.

use std::collections::HashMap;
use std::path::Path;

use crate::support::{Failure, git};

/// A commit that is cited sooner than this is part of the same work, and no memory.
const WEEK: i64 = 7 * 86_400;
const ID_DIGITS: usize = 7;
/// A garbled question has so many words of the message, and half as many of another one.
const KEPT_WORDS: usize = 6;
const BLAME: [&str; 5] = ["fixes", "regress", "broke", "introduced", "caused"];

pub struct Commit {
    pub id: String,
    time: i64,
    pub subject: String,
    body: String,
}

/// A question, the commit at which it is asked, and the commits that answer it.
pub struct Case {
    pub question: String,
    pub at: String,
    pub answers: Vec<String>,
}

pub struct History {
    /// Without merges, the newest first.
    pub commits: Vec<Commit>,
    by_start_of_id: HashMap<String, usize>,
}

fn is_id(word: &str) -> bool {
    word.len() >= ID_DIGITS && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn ids_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| is_id(word))
}

impl Commit {
    fn is_revert(&self) -> bool {
        self.body.contains("This reverts commit ")
    }

    fn says_fix(&self) -> bool {
        self.subject.to_lowercase().contains("fix") || self.body.contains("\nFixes: ")
    }

    /// The subject, and the first paragraph that is neither trailers nor about another commit.
    pub fn gist(&self) -> String {
        let is_prose = |paragraph: &&str| {
            let first_word = paragraph.split_whitespace().next();
            first_word.is_some_and(|word| !word.ends_with(':')) && ids_in(paragraph).next().is_none()
        };
        format!("{}\n{}", self.subject, self.body.split("\n\n").find(is_prose).unwrap_or_default())
    }

    /// A few of its plain words, from all over its gist.
    fn some_words(&self, count: usize) -> Vec<String> {
        let gist = self.gist();
        let is_plain = |word: &&str| word.len() > 3 && word.chars().all(char::is_alphabetic);
        let words: Vec<_> = gist.split_whitespace().filter(is_plain).collect();
        let step = (words.len() / count).max(1);
        words.into_iter().step_by(step).take(count).map(str::to_owned).collect()
    }
}

impl History {
    pub fn read(repository: &Path) -> Result<Self, Failure> {
        let log = git(repository, &["log", "-z", "--no-merges", "--format=%H%x01%ct%x01%s%x01%b"])?;
        let commit = |entry: &str| {
            let [id, time, subject, body] = entry.splitn(4, '\x01').collect::<Vec<_>>()[..] else {
                return None;
            };
            Some(Commit {
                id: id.into(),
                time: time.parse().ok()?,
                subject: subject.into(),
                body: body.into(),
            })
        };
        let commits: Vec<_> = log.split('\0').filter_map(commit).collect();
        let by_start_of_id =
            commits.iter().enumerate().map(|(at, it)| (it.id[..ID_DIGITS].to_owned(), at)).collect();
        Ok(Self { commits, by_start_of_id })
    }

    fn named_in<'h>(&'h self, text: &'h str) -> impl Iterator<Item = &'h Commit> {
        ids_in(text).filter_map(|id| Some(&self.commits[*self.by_start_of_id.get(&id[..ID_DIGITS])?]))
    }

    /// A user has only some of a commit's words, and others besides.
    fn garbled(&self, commit: &Commit) -> Option<String> {
        let unrelated = usize::from_str_radix(&commit.id[..ID_DIGITS], 16).ok()? % self.commits.len();
        let words = [commit.some_words(KEPT_WORDS), self.commits[unrelated].some_words(KEPT_WORDS / 2)];
        (words[0].len() >= KEPT_WORDS / 2).then(|| words.concat().join(" "))
    }

    /// Garbled words of a reverted commit ask for its revert, unless that was reverted too.
    pub fn reverts(&self) -> Vec<Case> {
        let reverts = || self.commits.iter().filter(|commit| commit.is_revert());
        let reverted: Vec<_> =
            reverts().flat_map(|revert| self.named_in(&revert.body)).map(|it| &it.id).collect();
        let case = |revert: &Commit| {
            let question = self.garbled(self.named_in(&revert.body).next()?)?;
            Some(Case { question, at: "HEAD".into(), answers: vec![revert.id.clone()] })
        };
        reverts().filter(|revert| !reverted.contains(&&revert.id)).filter_map(case).collect()
    }

    /// Garbled words of a commit that explains itself, and is no fix, ask for that commit.
    pub fn decisions(&self) -> Vec<Case> {
        let explains =
            |commit: &&Commit| !commit.says_fix() && !commit.is_revert() && commit.gist().len() > 200;
        let case = |it: &Commit| {
            Some(Case { question: self.garbled(it)?, at: "HEAD".into(), answers: vec![it.id.clone()] })
        };
        self.commits.iter().filter(explains).filter_map(case).collect()
    }

    /// The gist of a commit, at its parent, asks for the older commits that `cited` finds in its body.
    fn citations<'h>(&'h self, cited: impl Fn(&'h str) -> Vec<&'h Commit>) -> Vec<Case> {
        let case = |commit: &'h Commit| {
            let older = cited(&commit.body).into_iter().filter(|it| commit.time - it.time > WEEK);
            let answers: Vec<_> = older.map(|it| it.id.clone()).collect();
            (!answers.is_empty()).then(|| Case {
                question: commit.gist(),
                at: format!("{}^", commit.id),
                answers,
            })
        };
        let is_new_work = |commit: &&Commit| !commit.is_revert() && ids_in(&commit.subject).next().is_none();
        self.commits.iter().filter(is_new_work).filter_map(case).collect()
    }

    pub fn cited_fixes(&self) -> Vec<Case> {
        self.citations(|body| self.named_in(body).filter(|it| it.says_fix() || it.is_revert()).collect())
    }

    pub fn causes(&self) -> Vec<Case> {
        let blames = |line: &&str| BLAME.iter().any(|word| line.to_lowercase().contains(word));
        self.citations(|body| body.lines().filter(blames).flat_map(|line| self.named_in(line)).collect())
    }
}
