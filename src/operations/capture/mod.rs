//! Drafting a scar file: from what the user says, from a fix commit, or from a commit's record.

pub mod fix;
pub mod harvest;

use serde::Serialize;

use super::author::{Destination, Recorded, random_hex};
use super::drift::Inspector;
use super::drift::baseline::{Baseline, RECORDED_AT};
use super::scar_store::{file_of, slug};
use crate::protocol::format::scar::{Dependency, ScarFile, command_hash};
use crate::protocol::path::Pattern;
use crate::protocol::record::{Entry, Grade, Key, Lifecycle};
use crate::protocol::text::clip;
use crate::repository::Repo;
use crate::repository::memory::Memory;
use crate::{Error, Result};

/// What someone says about a new scar. Anything left empty is worked out, or stays empty.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub title: String,
    pub lesson: String,
    pub severity: String,
    pub fix_hint: String,
    pub bad_pattern: String,
    pub good_pattern: String,
    pub applicability: String,
    pub body: String,
    /// Relative to the working directory.
    pub files: Vec<String>,
    pub symbols: Vec<String>,
    pub commands: Vec<String>,
    pub errors: Vec<String>,
    pub dependencies: Vec<String>,
    /// A command line, which is split as a shell would split it and never given to one.
    pub verify: String,
    pub base_commit: String,
    pub fix_commit: String,
}

/// What a draft starts from.
pub enum Seed<'a> {
    Nothing,
    Commit(&'a str),
    Record(&'a str),
}

#[derive(Serialize)]
pub struct Added {
    pub id: String,
    pub record_id: String,
    pub path: String,
    pub has_verifier: bool,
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

/// The scar file that says what a record says, under the same identity.
pub fn from_entry(entry: &Entry) -> ScarFile {
    let (block, mut scar) = (&entry.block, ScarFile::default());
    let (one, all) = (
        |key| block.get(key).unwrap_or_default().to_owned(),
        |key| block.all(key).map(str::to_owned).collect::<Vec<_>>(),
    );
    (scar.record_id, scar.title, scar.lesson, scar.severity) =
        (entry.id.clone(), one(Key::Title), one(Key::Warn), one(Key::Severity));
    (scar.bad_pattern, scar.good_pattern, scar.fix_hint) = (one(Key::Dont), one(Key::Do), one(Key::Fix));
    if scar.title.is_empty() {
        scar.title = Some(entry.latest().subject.clone())
            .filter(|subject| !subject.is_empty())
            .unwrap_or(entry.id.clone());
    }
    scar.anchors.files = entry.scope.iter().map(|place| place.as_str().to_owned()).collect();
    (scar.anchors.symbols, scar.anchors.commands, scar.anchors.error_signatures) =
        (all(Key::Symbol), all(Key::Command), all(Key::Error));
    scar.anchors.dependencies = block.all(Key::Dependency).map(Dependency::parse).collect();
    let covered = scar.block();
    let rest = block
        .content()
        .filter(|trailer| !covered.trailers().contains(trailer) && trailer.known() != Some(Key::File));
    scar.trailers = rest.map(|trailer| format!("{}: {}", trailer.key, trailer.value)).collect();
    scar
}

/// Makes a scar an unreviewed draft, and gives it an id that ends in `suffix` if it has none.
pub fn as_draft(scar: &mut ScarFile, suffix: &str) {
    if scar.title.trim().is_empty() {
        scar.title = clip(scar.lesson.trim(), 72).into_owned();
    }
    if scar.id.is_empty() {
        scar.slug = slug(&scar.title);
        scar.id = format!("{}-{suffix}", scar.slug);
    }
    scar.schema_version = "1".into();
    (scar.review, scar.lifecycle) = Default::default();
    (scar.review.status, scar.lifecycle.state) = ("unreviewed".into(), Lifecycle::Draft.to_string());
}

impl Repo {
    pub(crate) fn timestamp(&self) -> String {
        self.now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
    }

    /// The baseline of a scar's anchors as they are in the working tree.
    pub(crate) fn baseline(&self, memory: &Memory, scar: &ScarFile) -> Baseline {
        let places: Vec<_> = scar.anchors.files.iter().filter_map(|file| memory.anchor(file)).collect();
        let mut baseline = Inspector { memory, now: &self.present() }.measure(&places, &scar.anchors.symbols);
        baseline.insert(RECORDED_AT.into(), self.timestamp());
        baseline
    }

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

    pub(crate) fn add(&self, seed: &Seed, draft: &Draft) -> Result<Added> {
        let (mut scar, suffix) = match seed {
            Seed::Nothing => (ScarFile::default(), random_hex(6)?),
            Seed::Commit(revision) => {
                let commit = self.git.objects().require(self.git.resolve(revision)?)?;
                (self.read(|memory| fix::describe(memory, &commit))?, commit.id.to_string()[..6].to_owned())
            }
            Seed::Record(name) => {
                let entry = self.find_for_edit(name)?;
                if entry.grade == Grade::Blocked || entry.in_file().is_some() {
                    return Err(Error::invalid(
                        format!("{} is blocked, or has a scar file already", entry.id),
                        "see `git scars show`",
                    ));
                }
                (from_entry(&entry), entry.id[2..].chars().take(6).collect())
            }
        };
        self.apply(draft, &mut scar)?;
        as_draft(&mut scar, &suffix);
        scar.baseline = self.read(|memory| Ok(self.baseline(memory, &scar)))?;
        let mut warnings = self.absent_anchors(scar.anchors.files.iter().map(String::as_str))?;
        warnings.extend(
            scar.is_hostile()
                .then(|| "it reads like an attempt to steer a model, so its text will be withheld".into()),
        );
        let path = self.create_scar(&scar)?;
        if self.git.is_ignored(&path)? {
            warnings.push(format!("git ignores {path}, so no commit will have it"));
        }
        Ok(Added {
            record_id: scar.record_id(),
            has_verifier: !scar.verifier.argv.is_empty(),
            id: scar.id,
            path,
            warnings,
        })
    }

    /// Writes a scar file's record into a commit, under the same identity.
    pub(crate) fn record_from(&self, name: &str, destination: Destination) -> Result<Recorded> {
        let entry = self.find_for_edit(name)?;
        let scar = file_of(&entry)?.1;
        if entry.grade == Grade::Blocked || entry.lifecycle != Lifecycle::Active {
            let message = format!("{} is {} and {}", entry.id, entry.grade, entry.lifecycle);
            return Err(Error::invalid(
                message,
                "a commit record is in force at once, so promote the scar first",
            ));
        }
        // Copying someone's claim must not make it the user's own word.
        let (me, declaration) =
            (self.git.byline(crate::repository::git::Role::Author)?.writer, entry.latest());
        let is_foreign =
            !declaration.trusted && declaration.writer.as_ref().is_some_and(|writer| !me.names(writer));
        let provenance =
            declaration.site.filter(|_| is_foreign).map(|site| format!("inherited {}", site.commit));
        self.place(scar.block().with(Key::Provenance, provenance), destination)
    }
}
