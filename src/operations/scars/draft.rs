//! Drafting a scar file: from what the user says, from a fix commit, or from a commit's record.

use serde::Serialize;

use crate::protocol::format::scar::{Dependency, ScarFile, command_hash};
use crate::protocol::path::Pattern;
use crate::protocol::record::Grade;
use crate::repository::Repo;
use crate::repository::ids::random_hex;
use crate::scars::Scars;
use crate::write::drafting::{as_draft, from_entry};
use crate::write::fix;
use crate::{Error, RecordId, Result};

/// What someone says about a new scar. Anything left empty is worked out, or stays empty.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Draft {
    /// What went wrong, in one line.
    pub title: String,
    /// What the next editor must know.
    pub lesson: String,
    /// `low`, `medium`, `high` or `critical`.
    pub severity: String,
    /// How to mend it.
    pub fix_hint: String,
    /// Code that must not come back.
    pub bad_pattern: String,
    /// Code that must stay.
    pub good_pattern: String,
    /// When the lesson applies.
    pub applicability: String,
    /// The story, in Markdown.
    pub body: String,
    /// Relative to the working directory.
    pub files: Vec<String>,
    /// The symbols that it applies to.
    pub symbols: Vec<String>,
    /// The commands that it applies to.
    pub commands: Vec<String>,
    /// The error messages that it explains.
    pub errors: Vec<String>,
    /// The dependencies that it applies to, as `name` or `name@version`.
    pub dependencies: Vec<String>,
    /// A command line, which is split as a shell would split it and never given to one.
    pub verify: String,
    /// The last revision with the bug.
    pub base_commit: String,
    /// The revision that fixed it.
    pub fix_commit: String,
}

/// What a draft starts from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Seed<'a> {
    /// Only what the [`Draft`] says.
    Nothing,
    /// The files, symbols, tests and patterns of the fix at this revision.
    Commit(&'a str),
    /// A commit's record, whose identity the scar keeps.
    Record(&'a str),
}

/// A draft that was written.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Added {
    /// Its own id.
    pub id: String,
    /// The id of its record.
    pub record_id: RecordId,
    /// Its file.
    pub path: String,
    /// Whether it has a command that could prove it.
    pub has_verifier: bool,
    /// What may keep it from ever being delivered.
    pub warnings: Vec<String>,
}

fn split_command(line: &str) -> Result<Vec<String>> {
    let argv = shlex::split(line)
        .ok_or_else(|| Error::invalid(format!("`{line}` has an unclosed quote"), "close it"))?;
    match argv.iter().find(|word| ["&&", "||", "|", ";", ">", "<", "2>&1"].contains(&word.as_str())) {
        Some(word) => Err(Error::invalid(
            format!("a verifier runs without a shell, so `{word}` means nothing"),
            "put it in a script",
        )),
        None => Ok(argv),
    }
}

impl Repo {
    fn apply(&self, draft: &Draft, scar: &mut ScarFile) -> Result<()> {
        let commit = |name: &String| {
            if name.is_empty() { Ok(String::new()) } else { self.git.resolve(name).map(|id| id.to_string()) }
        };
        let texts = [
            (&mut scar.title, &draft.title),
            (&mut scar.lesson, &draft.lesson),
            (&mut scar.severity, &draft.severity.to_ascii_lowercase()),
            (&mut scar.fix_hint, &draft.fix_hint),
            (&mut scar.bad_pattern, &draft.bad_pattern),
            (&mut scar.good_pattern, &draft.good_pattern),
            (&mut scar.applicability, &draft.applicability),
            (&mut scar.body, &draft.body),
            (&mut scar.base_commit, &commit(&draft.base_commit)?),
            (&mut scar.fix_commit, &commit(&draft.fix_commit)?),
        ];
        texts
            .into_iter()
            .filter(|(_, given)| !given.trim().is_empty())
            .for_each(|(field, given)| given.trim().clone_into(field));
        let locate = |file: &String| {
            let path = self.locate(file.as_ref())?;
            self.inside(Pattern::new(path.clone()).base())?;
            Ok(if path.is_empty() { ".".into() } else { path })
        };
        let lists = [
            (&mut scar.anchors.files, &draft.files.iter().map(locate).collect::<Result<_>>()?),
            (&mut scar.anchors.symbols, &draft.symbols),
            (&mut scar.anchors.commands, &draft.commands),
            (&mut scar.anchors.error_signatures, &draft.errors),
            (&mut scar.verifier.argv, &split_command(&draft.verify)?),
        ];
        lists
            .into_iter()
            .filter(|(_, given)| !given.is_empty())
            .for_each(|(field, given)| field.clone_from(given));
        draft.dependencies.iter().try_for_each(|text| Self::check_dependency(text))?;
        scar.anchors.dependencies.extend(draft.dependencies.iter().map(|text| Dependency::parse(text)));
        if !scar.verifier.argv.is_empty() {
            scar.verifier.command_hash = command_hash(&scar.verifier.argv);
        }
        Ok(())
    }
}

impl Scars<'_> {
    /// Writes a new scar file. It has no effect until it is promoted.
    pub fn draft(&self, seed: &Seed, draft: &Draft) -> Result<Added> {
        let (mut scar, suffix) = match seed {
            Seed::Nothing => (ScarFile::default(), random_hex(6)?),
            Seed::Commit(revision) => {
                let commit = self.repo.git.objects().require(self.repo.git.resolve(revision)?)?;
                (
                    self.repo.read(|memory| fix::describe(memory, &commit))?,
                    commit.id.to_string()[..6].to_owned(),
                )
            }
            Seed::Record(name) => {
                let entry = self.repo.find_for_edit(name)?;
                if entry.grade == Grade::Blocked || entry.in_file().is_some() {
                    return Err(Error::invalid(
                        format!("{} is blocked, or has a scar file already", entry.id),
                        "see `git scars show`",
                    ));
                }
                (from_entry(&entry), entry.id[2..].chars().take(6).collect())
            }
        };
        self.repo.apply(draft, &mut scar)?;
        as_draft(&mut scar, &suffix);
        scar.baseline = self.repo.read(|memory| Ok(self.repo.baseline(memory, &scar)))?;
        let mut warnings = self.repo.absent_anchors(scar.anchors.files.iter().map(String::as_str))?;
        warnings.extend(
            scar.is_hostile()
                .then(|| "it reads like an attempt to steer a model, so its text will be withheld".into()),
        );
        let path = self.repo.create_scar(&scar)?;
        if self.repo.git.is_ignored(&path)? {
            warnings.push(format!("git ignores {path}, so no commit will have it"));
        }
        Ok(Added {
            record_id: RecordId(scar.record_id()),
            has_verifier: !scar.verifier.argv.is_empty(),
            id: scar.id,
            path,
            warnings,
        })
    }
}
