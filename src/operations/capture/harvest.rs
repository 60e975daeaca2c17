//! Drafting scars from the fixes and reverts that a history already has.

use std::collections::HashSet;

use serde::Serialize;

use super::{as_draft, fix};
use crate::Result;
use crate::operations::scar_store::{checked_text, path_for};
use crate::protocol::code::{footprint, remarks, role};
use crate::protocol::format::scar::ScarFile;
use crate::protocol::format::{message, trailers};
use crate::protocol::oid::Oid;
use crate::protocol::text::{clip, one_line};
use crate::protocol::words;
use crate::repository::Repo;
use crate::repository::git::{Commit, Renames};
use crate::repository::memory::Memory;
use crate::repository::sources::Sources;

/// Stems in a subject that announce a fix, and stems that show it to be a cosmetic one.
const FIXES: [&str; 13] = [
    "bugfix", "hotfix", "bug", "regress", "crash", "panic", "leak", "race", "deadlock", "overflow",
    "corrupt", "prevent", "repair",
];
const COSMETIC: [&str; 14] = [
    "typo",
    "spell",
    "grammar",
    "lint",
    "linter",
    "clippi",
    "rustfmt",
    "gofmt",
    "prettier",
    "reformat",
    "readm",
    "changelog",
    "fixup",
    "wip",
];

pub struct Harvest {
    /// How many of the latest commits to look at.
    pub max: usize,
    pub since: Option<String>,
    pub max_files: usize,
    pub min_confidence: u32,
    pub allow_untested: bool,
    pub dry_run: bool,
}

#[derive(Serialize)]
pub struct Harvested {
    #[serde(flatten)]
    pub sources: Sources,
    pub scanned: usize,
    /// Fixes that have a scar file already.
    pub known: usize,
    /// Fixes that are too large, untested or below the confidence asked for.
    pub filtered: usize,
    pub drafts: Vec<Candidate>,
}

#[derive(Serialize)]
pub struct Candidate {
    pub id: String,
    pub path: String,
    pub commit: Oid,
    pub kind: &'static str,
    pub confidence: u32,
    pub title: String,
    pub files: Vec<String>,
    #[serde(skip)]
    scar: ScarFile,
}

fn has_fixes_trailer(text: &str) -> bool {
    text.lines().skip(1).filter_map(trailers::split).any(|(key, _)| key.eq_ignore_ascii_case("fixes"))
}

/// `#12`, `ABC-12`, a link to an issue, or a `Fixes:` trailer.
fn cites_issue(text: &str) -> bool {
    let numbered = |word: &str, mark: &str| {
        word.rsplit_once(mark).is_some_and(|(_, n)| !n.is_empty() && n.bytes().all(|b| b.is_ascii_digit()))
    };
    let ticket = |word: &str| {
        word.split_once('-').is_some_and(|(key, _)| {
            key.len() > 1
                && key.bytes().all(|b| b.is_ascii_uppercase())
                && !["UTF", "SHA", "ISO"].contains(&key)
        })
    };
    let mut words = text
        .split(|c: char| c.is_whitespace() || "()[],:".contains(c))
        .map(|word| word.trim_end_matches('.'));
    has_fixes_trailer(text)
        || words.any(|word| {
            numbered(word, "#") || numbered(word, "/issues/") || (ticket(word) && numbered(word, "-"))
        })
}

/// Whether a commit message announces the fix of a bug, for a caller that does not look at the change.
pub fn is_fix(text: &str) -> bool {
    let subject = message::subject(text).to_lowercase();
    may_be_fix(text) && !["formatting", "whitespace"].iter().any(|word| subject.contains(word))
}

/// "Fix formatting" may be about the code's layout or about its output, and only the change tells.
fn may_be_fix(text: &str) -> bool {
    let subject = message::subject(text);
    let stems = words::keywords(subject);
    let other_kind = ["docs", "style", "chore", "test", "ci", "feat"]
        .iter()
        .any(|kind| subject.split([':', '(', '!']).next() == Some(kind));
    // In the middle of a sentence, "fix" is usually about something else.
    let lower = subject.to_lowercase();
    let mut clauses = lower.split([':', ',', ';', ']']).flat_map(|clause| clause.split(" and "));
    let announces =
        clauses.any(|clause| words::split(clause).first().is_some_and(|word| words::stem(word) == "fix"));
    let cosmetic = COSMETIC.iter().any(|stem| stems.contains(*stem));
    (announces || FIXES.iter().any(|stem| stems.contains(*stem)) || has_fixes_trailer(text))
        && !other_kind
        && !cosmetic
}

/// Whether the commit changes what some code outside the tests does.
fn changes_behaviour(memory: &Memory, commit: &Commit) -> bool {
    let essence = |file: &str, source: &str| footprint::squeeze(&remarks::blank(file, source));
    let mut changes = memory.objects.file_changes(commit).into_iter().flatten();
    changes.any(|c| {
        role::is_code(&c.path)
            && !role::is_test(&c.path)
            && essence(&c.old_path, &c.old) != essence(&c.path, &c.new)
    })
}

impl Harvest {
    /// `None` if the commit does not make the bar.
    fn candidate(&self, memory: &Memory, commit: &Commit, undone: Option<Commit>) -> Option<Candidate> {
        let changes = memory.objects.changes(commit).ok()?;
        let paths = Renames::find(&memory.objects, &changes).paths(&changes);
        if paths.len() > self.max_files {
            return None;
        }
        let tested = paths.iter().any(|path| role::is_test(path)) || adds_inline_test(memory, commit);
        // A revert cites the commit that it undoes, and takes tests away rather than adding them.
        let confidence =
            2 + 3 * u32::from(cites_issue(&commit.message) || undone.is_some()) + 3 * u32::from(tested) + 2;
        let enough = confidence >= self.min_confidence && (tested || self.allow_untested || undone.is_some());
        if !enough || !changes_behaviour(memory, commit) {
            return None;
        }
        let mut scar = fix::describe(memory, commit).ok()?;
        if let Some(undone) = &undone {
            let approach = fix::title(message::subject(&undone.message)).replace('|', "/");
            let reason = fix::explanation(&commit.message)
                .first()
                .map_or(format!("it was reverted in {}", commit.id.short()), |text| {
                    clip(&one_line(text), 400).into_owned()
                });
            (scar.title, scar.lesson) = (
                format!("Reverted: {approach}"),
                format!("\"{approach}\" was tried and taken back: {reason}"),
            );
            scar.trailers.push(format!("Ruled-out: {approach} | {reason}"));
        }
        scar.anchors.files.retain(|file| memory.exists(file));
        as_draft(&mut scar, &commit.id.to_string()[..6]);
        scar.baseline = memory.repo.baseline(memory, &scar);
        if scar.anchors.files.is_empty() || scar.is_hostile() || checked_text(&scar).is_err() {
            return None;
        }
        let (id, path, title, files) =
            (scar.id.clone(), path_for(&scar), scar.title.clone(), scar.anchors.files.clone());
        Some(Candidate {
            id,
            path,
            commit: commit.id,
            kind: if undone.is_some() { "revert" } else { "fix" },
            confidence,
            title,
            files,
            scar,
        })
    }
}

/// Rust keeps tests in the file that they test.
fn adds_inline_test(memory: &Memory, commit: &Commit) -> bool {
    let tests = |source: &str| source.matches("#[test]").count();
    memory
        .objects
        .file_changes(commit)
        .into_iter()
        .flatten()
        .any(|change| tests(&change.new) > tests(&change.old))
}

impl Repo {
    pub(crate) fn harvest(
        &self,
        options: &Harvest,
        progress: &dyn Fn(usize, Option<usize>),
    ) -> Result<Harvested> {
        let since = options.since.as_ref().map(|since| self.git.resolve(since)).transpose()?;
        let commits = self.git.newest(self.git.head()?.as_slice(), since.as_slice(), options.max)?;
        let report = self.read(|memory| {
            let files = memory.file_entries();
            let known: HashSet<_> =
                files.iter().filter_map(|entry| Some(entry.in_file()?.scar()?.fix_commit.clone())).collect();
            let mut report = Harvested {
                sources: memory.sources(),
                scanned: commits.len(),
                known: 0,
                filtered: 0,
                drafts: Vec::new(),
            };
            let mut reverted = HashSet::new();
            for (n, commit) in commits.iter().filter_map(|id| memory.objects.commit(*id)).enumerate() {
                progress(n + 1, Some(commits.len()));
                if commit.parents.len() != 1 {
                    continue;
                }
                let undone = memory
                    .objects
                    .reverted_by(&commit.message)
                    .first()
                    .and_then(|id| memory.objects.commit(*id));
                reverted.extend(undone.as_ref().map(|undone| undone.id));
                let restores = undone
                    .as_ref()
                    .is_some_and(|undone| message::reverted_commits(&undone.message).next().is_some());
                if reverted.contains(&commit.id)
                    || restores
                    || !(undone.is_some() || may_be_fix(&commit.message))
                {
                    continue;
                }
                let is_known = known.contains(&commit.id.to_string());
                match (!is_known).then(|| options.candidate(memory, &commit, undone)).flatten() {
                    Some(draft) if !memory.exists(&draft.path) => report.drafts.push(draft),
                    None if !is_known => report.filtered += 1,
                    _ => report.known += 1,
                }
            }
            Ok(report)
        })?;
        report
            .drafts
            .iter()
            .filter(|_| !options.dry_run)
            .try_for_each(|draft| self.create_scar(&draft.scar).map(drop))?;
        Ok(report)
    }
}
