//! Drafting a scar file: from what the user says, from a fix commit, or from a commit's record.

use serde::Serialize;

use crate::analysis::words::shell;
use crate::protocol::format::scar::{Dependency, ScarFile, command_hash};
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::{Grade, Key, PatternSyntax};
use crate::repository::Repo;
use crate::repository::ids::random_hex;
use crate::repository::scar_store::HOW_TO_UNIGNORE;
use crate::scars::Scars;
use crate::write::PatternMatch;
use crate::write::drafting::{as_draft, from_entry};
use crate::write::fix;
use crate::{Error, RecordId, Result};

/// How many characters follow the slug in a new id, to tell scars with one title apart.
const SUFFIX_LENGTH: usize = 6;
const SHELL_OPERATORS: [&str; 7] = ["&&", "||", "|", ";", ">", "<", "2>&1"];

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
    /// How to read the two patterns. Without it, the language of the anchored files decides.
    pub syntax: Option<PatternSyntax>,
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
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
    /// Where its patterns match today.
    pub pattern_matches: Vec<PatternMatch>,
}

fn split_command(line: &str) -> Result<Vec<String>> {
    let argv = shell::words_of(line)
        .ok_or_else(|| Error::invalid(format!("`{line}` has an unclosed quote"), "close it"))?;
    match argv.iter().find(|word| SHELL_OPERATORS.contains(&word.as_str())) {
        Some(word) => Err(Error::invalid(
            format!("a scar's test runs without a shell, so `{word}` means nothing"),
            "put it in a script",
        )),
        None => Ok(argv),
    }
}

fn set_text(field: &mut String, given: &str) {
    if !given.trim().is_empty() {
        given.trim().clone_into(field);
    }
}

fn set_list(field: &mut Vec<String>, given: &[String]) {
    if !given.is_empty() {
        given.clone_into(field);
    }
}

impl Repo {
    /// The scar that a seed gives, and the suffix for its id.
    fn scar_from(&self, seed: &Seed) -> Result<(ScarFile, String)> {
        let suffix_from = |id: &str| id.chars().take(SUFFIX_LENGTH).collect();
        match seed {
            Seed::Nothing => Ok((ScarFile::default(), random_hex(SUFFIX_LENGTH)?)),
            Seed::Commit(revision) => {
                let commit = self.git.objects().require(self.git.resolve(revision)?)?;
                let scar = self.read(|memory| fix::describe(memory, &commit))?;
                Ok((scar, suffix_from(&commit.id.to_string())))
            }
            Seed::Record(name) => {
                let entry = self.find_for_edit(name)?;
                if entry.grade == Grade::Blocked || entry.in_file().is_some() {
                    let message = format!("{} is blocked, or has a scar file already", entry.name());
                    return Err(Error::invalid(message, "see `git scars show`"));
                }
                Ok((from_entry(&entry), suffix_from(entry.id.strip_prefix("r-").unwrap_or(&entry.id))))
            }
        }
    }

    /// Lays what the user says over what the seed gave.
    fn apply(&self, draft: &Draft, scar: &mut ScarFile) -> Result<()> {
        set_text(&mut scar.title, &draft.title);
        set_text(&mut scar.lesson, &draft.lesson);
        set_text(&mut scar.severity, &draft.severity.to_ascii_lowercase());
        set_text(&mut scar.fix_hint, &draft.fix_hint);
        set_text(&mut scar.bad_pattern, &draft.bad_pattern);
        set_text(&mut scar.good_pattern, &draft.good_pattern);
        set_text(&mut scar.applicability, &draft.applicability);
        set_text(&mut scar.body, &draft.body);
        if !draft.base_commit.is_empty() {
            scar.base_commit = self.git.resolve(&draft.base_commit)?.to_string();
        }
        if !draft.fix_commit.is_empty() {
            scar.fix_commit = self.git.resolve(&draft.fix_commit)?.to_string();
        }

        let files: Vec<_> = draft.files.iter().map(|file| self.file_anchor(file)).collect::<Result<_>>()?;
        set_list(&mut scar.anchors.files, &files);
        set_list(&mut scar.anchors.symbols, &draft.symbols);
        set_list(&mut scar.anchors.commands, &draft.commands);
        set_list(&mut scar.anchors.error_signatures, &draft.errors);
        set_list(&mut scar.verifier.argv, &split_command(&draft.verify)?);
        for dependency in &draft.dependencies {
            Self::check_dependency(dependency)?;
            scar.anchors.dependencies.push(Dependency::parse(dependency));
        }
        if !scar.verifier.argv.is_empty() {
            scar.verifier.command_hash = command_hash(&scar.verifier.argv);
        }
        let naming = |syntax: PatternSyntax| format!("{}: {syntax}", Key::Syntax);
        scar.trailers.extend(draft.syntax.map(naming));
        // What a fix commit gives is literal code.
        if !(draft.bad_pattern.is_empty() && draft.good_pattern.is_empty()) {
            scar.trailers.extend(self.settle_syntax(&scar.block())?.map(naming));
        }
        Ok(())
    }

    /// A bad pattern that the bug itself did not have will not notice its return.
    fn doubt_about_bad_pattern(&self, scar: &ScarFile) -> Option<String> {
        let objects = self.git.objects();
        let fix =
            objects.commit(Oid::from_hex(&scar.fix_commit).filter(|_| !scar.bad_pattern.is_empty())?)?;
        let doubt = format!(
            "the bad pattern does not match the code before the fix {}, so it would miss that bug",
            fix.id.short()
        );
        (!fix::had_bad_pattern(scar, &objects.file_changes(&fix)?)).then_some(doubt)
    }

    /// The anchor for a path as the user sees it, unless that leads out of the repository.
    fn file_anchor(&self, file: &str) -> Result<String> {
        if path::is_everywhere(file) {
            return Ok(file.to_owned());
        }
        let path = self.locate(file.as_ref())?;
        self.inside(Pattern::new(path.clone()).base())?;
        Ok(if path.is_empty() { ".".into() } else { path })
    }
}

impl Scars<'_> {
    /// Writes a new scar file. It has no effect until it is promoted.
    pub fn draft(&self, seed: &Seed, draft: &Draft) -> Result<Added> {
        let (mut scar, suffix) = self.repo.scar_from(seed)?;
        self.repo.apply(draft, &mut scar)?;
        as_draft(&mut scar, &suffix);
        scar.baseline = self.repo.read(|memory| Ok(self.repo.baseline(memory, &scar)))?;
        let mut warnings = self.repo.absent_anchors(scar.anchors.files.iter().map(String::as_str))?;
        if scar.is_hostile() {
            warnings.push("it reads like an attempt to steer a model, so its text will be withheld".into());
        }
        if scar.severity.is_empty() {
            warnings.push("it has no --severity, so it counts as high once it is approved".into());
        }
        warnings.extend(self.repo.doubt_about_bad_pattern(&scar));
        let pattern_matches = self.repo.pattern_matches(&scar.block())?;
        let path = self.repo.create_scar(&scar)?;
        if self.repo.git.is_ignored(&path)? {
            warnings.push(format!("git ignores {path}, so no commit will have it; {HOW_TO_UNIGNORE}"));
        }
        Ok(Added {
            record_id: RecordId(scar.record_id()),
            has_verifier: !scar.verifier.argv.is_empty(),
            id: scar.id,
            path,
            warnings,
            pattern_matches,
        })
    }
}
