//! What the author of a change says about it. Someone who names a past commit knows of it.

use super::case::Case;
use crate::Result;
use crate::analysis::precedent::announcement::goes_back;
use crate::analysis::precedent::references::is_commit_id;
use crate::analysis::precedent::story;
use crate::gate::Finding;
use crate::protocol::oid::Oid;

pub struct Statement {
    message: String,
    /// The files that it is about. `None` for all of the change.
    files: Option<Vec<String>>,
    /// The commit whose message it is, if that has been made.
    pub commit: Option<Oid>,
}

impl Statement {
    pub fn about_all(message: &str) -> Self {
        Self { message: message.to_owned(), files: None, commit: None }
    }

    /// The messages of a change's commits.
    pub fn of_commits(case: &Case) -> Result<Vec<Self>> {
        let (objects, mut statements) = (case.repo.git.objects(), Vec::new());
        for commit in case.commits()? {
            let changes =
                if goes_back(&commit.message) { objects.require_changes(commit)? } else { Vec::new() };
            let files = changes.into_iter().map(|change| change.path).collect();
            statements.push(Self {
                message: commit.message.clone(),
                files: Some(files),
                commit: Some(commit.id),
            });
        }
        Ok(statements)
    }

    /// Whether the author evidently knows of the precedent that objects.
    pub fn excuses(&self, finding: &Finding) -> bool {
        let Some(precedent) = &finding.precedent else { return false };
        let is_about_it =
            self.files.as_ref().is_none_or(|files| files.iter().any(|file| precedent.path == file.as_str()));
        let is_its_pull_request = |word: &str| story::pull_requests(&precedent.subject).any(|it| it == word);
        (is_about_it && goes_back(&self.message))
            || self.names(finding)
            || self.words().any(is_its_pull_request)
    }

    /// Whether it has the id of that precedent's commit.
    pub fn names(&self, finding: &Finding) -> bool {
        let Some(hex) = finding.precedent.as_ref().map(|precedent| precedent.commit.to_string()) else {
            return false;
        };
        self.words().any(|word| (is_commit_id(word) || word.len() >= 8) && hex.starts_with(word))
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.message.split(|c: char| !c.is_ascii_alphanumeric() && c != '#')
    }
}
