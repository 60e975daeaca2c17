//! Whether what someone types or pastes is a place in the code, or a question.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use super::Search;
use crate::analysis::failure::Frame;
use crate::protocol::path;
use crate::repository::own_files::OwnFiles;
use crate::{Focus, Repo};

/// So many places of a pasted trace are looked for.
const MOST_PLACES: usize = 10;

/// A file and a line as compilers, traces and forges write them.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let file = r#"(?<file>[^ \t\n"'`(<\[]+?)"#;
    let before_line = r#"(?::|\(|#L|", line |:line )"#;
    Regex::new(&format!("{file}{before_line}(?<first>[0-9]+)(?:-L?(?<last>[0-9]+))?"))
        .expect("the pattern is valid")
});

/// The places in a text, each as a file and as `LINE` or `LINE-LINE`.
fn places_in(text: &str) -> impl Iterator<Item = (&str, String)> {
    PLACE.captures_iter(text).filter_map(|found| {
        let last = found.name("last").map(|last| format!("-{}", last.as_str())).unwrap_or_default();
        Some((found.name("file")?.as_str(), format!("{}{last}", &found["first"])))
    })
}

fn is_here(repo: &Repo, name: &str) -> bool {
    repo.locate(name.as_ref()).is_ok_and(|file| repo.has_file(&file))
}

/// The file that a name stands for, which may be that of another checkout, or lack its folder.
fn file_named(repo: &Repo, name: &str) -> Option<PathBuf> {
    if is_here(repo, name) {
        return Some(name.into());
    }
    let frame = Frame { file: Some(name.replace('\\', "/")), ..Frame::default() };
    let may_be_file = !path::extension(name).is_empty();
    let file = may_be_file.then(|| OwnFiles::of(repo, "").ok()?.file_of(&frame)).flatten()?;
    Some(repo.git.root.clone().unwrap_or_default().join(file))
}

/// What a forge's link to a file stands for, at the commit that it names. A branch's name may have slashes.
fn linked(repo: &Repo, link: &str) -> Option<Focus> {
    const MOST_SLASHES: usize = 3;
    let (_, rest) = link.split_once("://")?.1.split_once("/blob/")?;
    let known = |(end, _)| {
        let names = [rest[..end].to_owned(), format!("origin/{}", &rest[..end])];
        Some((names.into_iter().find(|name| repo.git.resolve(name).is_ok())?, &rest[end + 1..]))
    };
    // One that is not here is refused later, as its lines may be others than today's.
    let unknown = || rest.split_once('/').map(|(name, place)| (name.to_owned(), place));
    let (revision, place) = rest.match_indices('/').take(MOST_SLASHES).find_map(known).or_else(unknown)?;
    let file = place.split(['?', '#']).next()?;
    let fragment = place.rfind('#').map(|at| format!("{file}{}", &place[at..])).unwrap_or_default();
    let lines = places_in(&fragment).next().map(|(_, lines)| format!(":{lines}")).unwrap_or_default();
    // Where the file is still the same, today's history has more to tell.
    let text_in = |repo: &Repo| repo.present().text(file).ok().flatten();
    let is_same = repo.at_revision(&revision).is_ok_and(|then| text_in(&then) == text_in(repo));
    let file = if is_same { repo.git.root.clone().unwrap_or_default().join(file) } else { file.into() };
    let linked_revision = (!is_same).then_some(revision);
    Some(Focus { linked_revision, ..Focus::on([format!("{}{lines}", file.display())]) })
}

impl Search<'_> {
    /// What a user means by some words: a file or its lines if they name one, and else a question.
    pub fn understand(&self, words: &[String]) -> Focus {
        let text = words.join(" ");
        let has_lines = |(file, lines): (&str, &str)| is_here(self.repo, file) && !lines.contains(' ');
        if is_here(self.repo, &text) || (text.rsplit_once(':').is_some_and(has_lines) && !text.contains("::"))
        {
            return Focus::on([text]);
        }
        if words.len() > 1 && words.iter().all(|word| word.contains('.') && is_here(self.repo, word)) {
            return Focus::on(words);
        }
        if let Some(focus) = linked(self.repo, &text) {
            return focus;
        }
        let with_lines = |(file, lines)| Some(format!("{}:{lines}", file_named(self.repo, file)?.display()));
        if let Some(place) = places_in(&text).take(MOST_PLACES).find_map(with_lines) {
            return Focus::on([place]);
        }
        let is_one_word = !text.contains(' ');
        if let Some(file) = is_one_word.then(|| file_named(self.repo, &text)).flatten() {
            return Focus::on([file]);
        }
        // A line of a file that is not here is a mistake, and no question.
        let names_file = places_in(&text).any(|(file, _)| {
            text.starts_with(&format!("{file}:"))
                && (file.contains('/') || path::extension(file).starts_with(char::is_alphabetic))
        });
        if is_one_word && names_file && !text.contains("://") {
            return Focus::on([text]);
        }
        Focus { task: text, ..Focus::default() }
    }
}
