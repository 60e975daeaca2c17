//! Which commits a message says that its commit takes back.
//!
//! Git names them by id. A forge's button may name a pull request, or only repeat a subject. Taking back
//! a merge takes back every commit that it brought in.

use serde::{Deserialize, Serialize};

use super::message::{reverted_commits, subject};
use crate::protocol::oid::Oid;

/// How many first parents are searched for a pull request or a subject.
const FURTHEST: usize = 1000;

/// The part of a history that is needed here.
pub trait Graph {
    /// The only commit whose id starts with these digits.
    fn expand(&self, digits: &str) -> Option<Oid>;
    fn parents_and_message(&self, commit: Oid) -> Option<(Vec<Oid>, String)>;
    /// The commits that `tip` leads to and `hidden` does not.
    fn between(&self, hidden: Oid, tip: Oid) -> Vec<Oid>;
    /// Whether `revert` takes back exactly what `target` changed.
    fn undoes(&self, revert: Oid, target: Oid) -> bool;
}

/// A commit's word that it takes another back. The fold decides whether that counts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RevertClaim {
    pub revert: Oid,
    pub target: Oid,
    /// The commit that the message names: the target, or the merge that brought it in.
    pub named: Oid,
}

/// The number at the start of a text.
fn leading_number(text: &str) -> Option<&str> {
    text.split(|c: char| !c.is_ascii_digit()).next().filter(|digits| !digits.is_empty())
}

/// A pull request, as a message refers to it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Request<'a> {
    number: &'a str,
    /// Whether a project is named. A history does not know its own name, so that may be another.
    has_project: bool,
}

/// The pull request in a line such as `Reverts acme/shop#8` or `This reverts merge request !8`.
fn reverted_request(message: &str) -> Option<Request<'_>> {
    message.lines().find_map(|line| {
        let line = line.trim().trim_end_matches('.');
        let reference = line.strip_prefix("Reverts ").or(line.strip_prefix("This reverts merge request "))?;
        let (project, number) = reference.rsplit_once(['#', '!'])?;
        let is_reference = !project.contains(' ') && leading_number(number) == Some(number);
        is_reference.then_some(Request { number, has_project: !project.is_empty() })
    })
}

/// A subject without the ` (#8)` that a forge adds, and that number.
fn split_request(subject: &str) -> (&str, Option<&str>) {
    let split = subject.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (#"));
    match split.filter(|(_, number)| leading_number(number) == Some(number)) {
        Some((title, number)) => (title, Some(number)),
        None => (subject, None),
    }
}

/// The pull request that a forge's commit comes from.
fn own_request(message: &str) -> Option<&str> {
    let of_github_merge = || leading_number(subject(message).strip_prefix("Merge pull request #")?);
    let of_gitlab = || {
        let reference = message.lines().find_map(|line| line.strip_prefix("See merge request "))?;
        leading_number(reference.rsplit_once('!')?.1)
    };
    split_request(subject(message)).1.or_else(of_github_merge).or_else(of_gitlab)
}

/// What a subject such as `Revert "Cap the discount" (#9)` or `revert: cap the discount` repeats.
fn reverted_title(message: &str) -> Option<&str> {
    let (title, _) = split_request(subject(message));
    let quoted = ["Revert ", "revert: ", "Revert: "].iter().find_map(|start| title.strip_prefix(start))?;
    Some(split_request(quoted.trim_matches('"')).0)
}

/// A forge's merge has the title of its pull request below its subject.
fn has_title(message: &str, is_merge: bool, title: &str) -> bool {
    let lines = message.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.take(if is_merge { 2 } else { 1 }).any(|line| split_request(line).0.trim_matches('"') == title)
}

/// Whether a message names anything as reverted.
pub fn names_a_target(message: &str) -> bool {
    reverted_commits(message).next().is_some()
        || reverted_request(message).is_some()
        || reverted_title(message).is_some()
}

/// The latest first parent that comes from the named pull request, or has the repeated subject. Subjects repeat
/// by chance, and so do the numbers of other projects. Either needs the other, or an exact undoing, beside it.
fn named_without_id(graph: &impl Graph, revert: Oid, parents: &[Oid], message: &str) -> Option<Oid> {
    let (request, title) = (reverted_request(message), reverted_title(message));
    if request.is_none() && title.is_none() {
        return None;
    }
    let mut next = parents.first().copied();
    for _ in 0..FURTHEST {
        let commit = next?;
        let (parents, text) = graph.parents_and_message(commit)?;
        let named = request.filter(|request| own_request(&text) == Some(request.number));
        let is_titled = title.is_some_and(|title| has_title(&text, parents.len() > 1, title));
        let is_certain = named.is_some_and(|request| !request.has_project || is_titled);
        if is_certain || ((named.is_some() || is_titled) && graph.undoes(revert, commit)) {
            return Some(commit);
        }
        next = parents.first().copied();
    }
    None
}

/// The parent of a merge that stays: the one after `changes made to` in git's words, or else the first.
fn main_line(graph: &impl Graph, message: &str, parents: &[Oid]) -> Oid {
    let after = message.split_once("changes made to ").map_or("", |(_, after)| after);
    let digits = after.split(|c: char| !c.is_ascii_hexdigit()).next().filter(|digits| !digits.is_empty());
    digits.and_then(|digits| graph.expand(digits)).filter(|id| parents.contains(id)).unwrap_or(parents[0])
}

/// All that the commit `revert`, with these parents and this message, says that it takes back.
pub fn claims(graph: &impl Graph, revert: Oid, parents: &[Oid], message: &str) -> Vec<RevertClaim> {
    let mut all_named: Vec<_> = reverted_commits(message).filter_map(|digits| graph.expand(digits)).collect();
    if reverted_commits(message).next().is_none() {
        all_named.extend(named_without_id(graph, revert, parents, message));
    }
    let mut claims = Vec::new();
    for named in all_named {
        let mut targets = vec![named];
        if let Some((parents, _)) = graph.parents_and_message(named).filter(|(parents, _)| parents.len() > 1)
        {
            let brought = graph.between(main_line(graph, message, &parents), named);
            targets.extend(brought.into_iter().filter(|commit| *commit != named));
        }
        claims.extend(targets.into_iter().map(|target| RevertClaim { revert, target, named }));
    }
    claims
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_each_forge_writes() {
        let reverts = [
            ("Revert \"Cap it\" (#9)\n\nReverts acme/shop#8\n", Some("8"), Some("Cap it")),
            ("Revert \"Cap it (#8)\" (#9)\n", None, Some("Cap it")),
            ("Back out\n\nThis reverts merge request !8\n", Some("8"), None),
            ("revert: cap it\n", None, Some("cap it")),
            ("Tidy\n\nReverts part of #8\n", None, None),
            ("Tidy\n\nReverts #8 in part\n", None, None),
        ];
        for (message, request, title) in reverts {
            assert_eq!(
                (reverted_request(message).map(|it| it.number), reverted_title(message)),
                (request, title),
                "{message}"
            );
        }
        let landed = [
            ("Cap it (#8)\n", Some("8")),
            ("Merge pull request #8 from acme/cap\n\nCap it\n", Some("8")),
            ("Merge branch 'cap' into 'main'\n\nCap it\n\nSee merge request acme/shop!8\n", Some("8")),
            ("Fix #8\n", None),
        ];
        for (message, request) in landed {
            assert_eq!(own_request(message), request, "{message}");
        }
    }
}
