//! A record and a scar through their whole lives, with the library alone.
//!
//! Everything happens in a temporary folder. Git is started to commit, rebase and push, as a user
//! would; no hook is installed and `git-scars` is never run.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

use git_scars::protocol::{self, Key, NewRecord, Policy};
use git_scars::scars::{Draft, Ending, Outcome, Promotion, Seed, Verify};
use git_scars::write::Destination;
use git_scars::{Focus, Grade, Guard, Inject, Lifecycle, Query, RecordId, Repo};

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

const AUTHOR: &str = "maintainer@example.com";

/// A clone of the shared repository.
struct Checkout {
    folder: PathBuf,
}

fn git(folder: &Path, arguments: &[&str]) -> Fallible {
    let output = Command::new("git").current_dir(folder).args(arguments).output()?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}

impl Checkout {
    fn of_origin(parent: &Path, name: &str) -> Fallible<Self> {
        let identity = format!("user.email={AUTHOR}");
        let settings = ["user.name=maintainer", &identity, "commit.gpgSign=false", "core.hooksPath=no-hooks"];
        let mut arguments = vec!["clone", "origin", name];
        arguments.extend(settings.iter().flat_map(|setting| ["--config", setting]));
        git(parent, &arguments)?;
        Ok(Self { folder: parent.join(name) })
    }

    fn git(&self, arguments: &[&str]) -> Fallible {
        git(&self.folder, arguments)
    }

    fn commit(&self, file: &str, content: &str, message: &str) -> Fallible {
        std::fs::write(self.folder.join(file), content)?;
        self.git(&["add", file])?;
        self.git(&["commit", "-m", message])
    }

    fn open(&self) -> git_scars::Result<Repo> {
        Repo::options().trust(Policy::trusting([AUTHOR])).open(&self.folder)
    }
}

/// One record goes into a commit message, and one into a note.
fn write_records(work: &Checkout, repo: &Repo) -> Fallible<RecordId> {
    let warning = NewRecord::warn("sessions are lost on restart").with(Key::Provenance, "authored");
    let message = protocol::compose("Keep sessions in the process\n", &warning)?;
    assert!(repo.gates().validate_message(&message)?.violations.is_empty());
    work.commit("sessions.txt", "store = process\n", &message)?;

    let decision = NewRecord::default().ruling_out("Redis", "nobody is on call for it")?;
    let recorded = repo.records().write(&decision, Destination::Note("HEAD"))?;
    println!("wrote {} into a note", recorded.id);
    Ok(recorded.id)
}

/// A rebase keeps a commit's message, and leaves its note behind.
fn rebase(work: &Checkout, repo: &Repo, id: &RecordId) -> Fallible {
    work.git(&["tag", "before"])?;
    work.git(&["switch", "--detach", "HEAD~"])?;
    work.commit("news.txt", "news\n", "Add the news")?;
    work.git(&["rebase", "HEAD", "main"])?;
    assert_eq!(repo.rewrites().conserved("before", "HEAD")?.lost.len(), 1);

    assert!(repo.rewrites().carry("before", "HEAD")?.carried.contains(id));
    assert!(repo.rewrites().conserved("before", "HEAD")?.lost.is_empty());
    println!("carried {id} through a rebase");
    Ok(())
}

fn tend_a_scar(work: &Checkout, repo: &Repo) -> Fallible {
    work.commit("rounding.txt", "half to even\n", "Fix the rounding")?;
    let mut draft = Draft::default();
    draft.lesson = "Round half to even, or the totals drift".into();
    draft.verify = "git grep -q even -- rounding.txt".into();
    let scar = repo.scars().draft(&Seed::Commit("HEAD"), &draft)?;

    let mut verify = Verify::default();
    verify.consent = true;
    assert_eq!(repo.scars().verify(&scar.id, &verify)?.result, Outcome::FailToPass);
    let promoted = repo.scars().promote(&scar.id, &Promotion::by("maintainer"))?;
    let retired = repo.scars().end(&scar.id, Ending::Retire, "the totals are integers now")?;
    assert_eq!(
        [promoted.from, promoted.to, retired.to],
        [Lifecycle::Draft, Lifecycle::Active, Lifecycle::Retired]
    );
    println!("{retired}");
    Ok(())
}

/// A second clone gets the note, and is warned by it.
fn ask_as_a_colleague(parent: &Path, id: &RecordId) -> Fallible {
    let repo = Checkout::of_origin(parent, "colleague")?.open()?;
    repo.mirror().sync("origin")?;
    let focus = Focus::on(["sessions.txt"]);
    let report = repo.query(&Query::about(focus.clone()))?;
    assert!(report.sources.is_complete());
    assert!(report.records.iter().any(|record| record.id() == *id && record.grade == Grade::Directive));

    let objections = repo.guard(&Guard::proposal("Let's add Redis for the sessions"))?.matches;
    assert_eq!(objections.len(), 1);
    println!("the guard objects: {}", objections[0].reason);
    print!("{}", repo.inject(&Inject::about(focus))?.text);
    Ok(())
}

fn main() -> Fallible {
    let parent = tempfile::tempdir()?;
    git(parent.path(), &["init", "--bare", "--initial-branch=main", "origin"])?;
    let work = Checkout::of_origin(parent.path(), "work")?;
    work.commit("rounding.txt", "half up\n", "Start")?;
    let repo = work.open()?;
    repo.mirror().fetch("origin")?;

    let id = write_records(&work, &repo)?;
    rebase(&work, &repo, &id)?;
    tend_a_scar(&work, &repo)?;
    work.git(&["push", "origin", "main"])?;
    repo.mirror().sync("origin")?;
    ask_as_a_colleague(parent.path(), &id)
}
