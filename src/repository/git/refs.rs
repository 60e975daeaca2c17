//! Reading refs and their logs, and moving them.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::Git;
use crate::protocol::oid::Oid;
use crate::repository::files;
use crate::{Error, Result};

const TAGS: &str = "refs/tags/";
/// Git follows a symbolic ref this many times.
const DEEPEST_SYMBOLIC_REF: usize = 5;
/// How long to wait for our own writers, of which there may be many in a row.
const TURN_PATIENCE: Duration = Duration::from_secs(10);
/// How long to wait for git's lock on a ref, which it normally holds for milliseconds.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

/// One entry of a reflog.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    /// `None` where the ref was created.
    pub from: Option<Oid>,
    pub to: Oid,
    /// Such as `commit (amend): Fix a typo`.
    pub message: String,
}

/// The latest moves, where each that does not say starts where the one before it ended. jj does not
/// say when it detaches HEAD.
fn connected(mut moves: Vec<Move>, most: usize) -> Vec<Move> {
    for later in 1..moves.len() {
        moves[later - 1].from = moves[later - 1].from.or(Some(moves[later].to));
    }
    moves.truncate(most);
    moves
}

impl Git {
    /// gix cannot read refs in this format, and would take them for absent.
    fn has_reftable(&self) -> bool {
        self.config("extensions.refStorage").is_some_and(|storage| storage == "reftable")
    }

    /// The pairs of `git replace` that count, where gix cannot read them.
    pub(super) fn replacements_in_reftable(&self) -> Result<HashMap<Oid, Oid>> {
        let is_off = self.config("core.useReplaceRefs").is_some() && !self.is_enabled("core.useReplaceRefs");
        if !self.has_reftable() || is_off || std::env::var_os("GIT_NO_REPLACE_OBJECTS").is_some() {
            return Ok(HashMap::new());
        }
        let format = "--format=%(refname:lstrip=2) %(objectname)";
        let listing = self.command(["for-each-ref", format, "refs/replace/"]).text()?;
        let pair = |line: &str| {
            line.split_once(' ').and_then(|(old, new)| Oid::from_hex(old).zip(Oid::from_hex(new)))
        };
        Ok(listing.lines().filter_map(pair).collect())
    }

    pub fn delete_ref(&self, name: &str) -> Result<()> {
        self.command(["update-ref", "-d", name]).text().map(drop)
    }

    /// What each of these full ref names, or `HEAD`, points to.
    pub fn refs(&self, names: &[impl AsRef<str>]) -> Result<Vec<Option<Oid>>> {
        if self.has_reftable() {
            let input: String = names.iter().map(|name| format!("{}\n", name.as_ref())).collect();
            let found = self.command(["cat-file", "--batch-check=%(objectname)"]).input(input).text()?;
            return Ok(found.lines().map(Oid::from_hex).collect());
        }
        names.iter().map(|name| self.follow(name.as_ref())).collect()
    }

    pub fn reference(&self, name: &str) -> Result<Option<Oid>> {
        Ok(self.refs(&[name])?.pop().flatten())
    }

    /// The short name of each tag, and the object that it names.
    pub fn tags(&self) -> Result<Vec<(String, Oid)>> {
        self.refs_in(TAGS)
    }

    /// The same for the branches, and then for those of the remotes.
    pub fn all_branches(&self) -> Result<Vec<(String, Oid)>> {
        let mut all = [self.refs_in("refs/heads/")?, self.refs_in("refs/remotes/")?].concat();
        all.retain(|(name, _)| !name.ends_with("/HEAD"));
        Ok(all)
    }

    fn refs_in(&self, folder: &str) -> Result<Vec<(String, Oid)>> {
        if self.has_reftable() {
            let format = "--format=%(refname:lstrip=2) %(objectname)";
            let listing = self.command(["for-each-ref", format, folder]).text()?;
            let pairs = listing.lines().filter_map(|line| line.split_once(' '));
            return Ok(pairs.filter_map(|(name, id)| Some((name.to_owned(), Oid::from_hex(id)?))).collect());
        }
        let refs = self.repo.refs.iter().map_err(|error| Error::git("list the refs", error))?;
        let folder = folder.try_into().map_err(|error| Error::git("list the refs", error))?;
        let tags = refs.prefixed(folder).map_err(|error| Error::git("list the refs", error))?;
        let named = |tag: gix::refs::Reference| {
            Some((tag.name.shorten().to_string(), Oid::from(tag.target.try_id()?.to_owned())))
        };
        // Git passes over a broken ref too.
        Ok(tags.flatten().filter_map(named).collect())
    }

    fn target(&self, name: &str) -> Result<Option<gix::refs::Target>> {
        let found =
            self.repo.refs.try_find(name).map_err(|error| Error::git(format!("read {name}"), error))?;
        Ok(found.map(|reference| reference.target))
    }

    fn follow(&self, name: &str) -> Result<Option<Oid>> {
        let mut name = name.to_owned();
        for _ in 0..DEEPEST_SYMBOLIC_REF {
            match self.target(&name)? {
                Some(gix::refs::Target::Object(id)) => return Ok(Some(Oid::from(id))),
                Some(gix::refs::Target::Symbolic(target)) => name = target.to_string(),
                None => break,
            }
        }
        Ok(None)
    }

    /// The full name of the branch that is checked out. `None` on a detached HEAD.
    pub fn branch(&self) -> Result<Option<String>> {
        self.symbolic_target("HEAD")
    }

    /// The ref that a symbolic ref stands for. `None` for any other.
    pub(super) fn symbolic_target(&self, symbolic: &str) -> Result<Option<String>> {
        if self.has_reftable() {
            let name = self.command(["symbolic-ref", "-q", symbolic]).unless_status(1)?;
            return Ok(name.map(|name| String::from_utf8_lossy(&name).trim_end().to_owned()));
        }
        Ok(match self.target(symbolic)? {
            Some(gix::refs::Target::Symbolic(name)) => Some(name.to_string()),
            _ => None,
        })
    }

    /// The latest moves of a ref, newest first. A ref without a log has none.
    pub fn reflog(&self, name: &str, most: usize) -> Result<Vec<Move>> {
        if self.has_reftable() {
            return self.reflog_by_git(name, most);
        }
        let mut buffer = vec![0; 16 << 10];
        let log = self.repo.refs.reflog_iter_rev(name, &mut buffer);
        let log = log.map_err(|error| Error::git(format!("read the log of {name}"), error))?;
        // Git passes over a damaged line too.
        let lines = log.into_iter().flatten().take(most + 1).flatten();
        let entry = |line: gix::refs::log::Line| Move {
            from: Some(Oid::from(line.previous_oid)).filter(|id| !id.is_null()),
            to: Oid::from(line.new_oid),
            message: line.message.to_string(),
        };
        Ok(connected(lines.map(entry).collect(), most))
    }

    /// Git prints only where each move led.
    fn reflog_by_git(&self, name: &str, most: usize) -> Result<Vec<Move>> {
        if self.reference(name)?.is_none() {
            return Ok(Vec::new());
        }
        let limit = format!("--max-count={}", most + 1);
        let log = self
            .command(["log", "-g", "--no-show-signature", "--format=%H %gs", &limit, name, "--"])
            .text()?;
        let mut moves: Vec<Move> = Vec::new();
        for line in log.lines() {
            let (id, message) = line.split_once(' ').unwrap_or((line, ""));
            let Some(to) = Oid::from_hex(id) else { continue };

            moves.push(Move { from: None, to, message: message.to_owned() });
        }
        Ok(connected(moves, most))
    }

    /// The lock file of a ref, if it has one now. Whether its maker still runs cannot be told.
    pub fn ref_lock(&self, name: &str) -> Option<std::path::PathBuf> {
        Some(self.common_dir.join(format!("{name}.lock"))).filter(|lock| lock.exists())
    }

    /// Moves a ref to what `next` makes of its tip, and starts over if someone else moved it first.
    pub fn advance(&self, name: &str, next: impl Fn(Option<Oid>) -> Result<Option<Oid>>) -> Result<()> {
        // Our own writers take turns, which saves them from starting over.
        let _turn = files::lock(&self.state("notes.lock"), TURN_PATIENCE);
        let start = Instant::now();
        loop {
            let old = self.reference(name)?;
            let Some(new) = next(old)?.filter(|new| Some(*new) != old) else { return Ok(()) };
            let expected = old.map(|id| id.to_string()).unwrap_or_default();
            let update = self.command(["update-ref", "-m", "git scars", name, &new.to_string(), &expected]);
            let Err(error) = update.text() else { return Ok(()) };

            let was_locked = error.chain().contains("File exists");
            let overtaken = self.reference(name)? != old;
            if (was_locked || overtaken) && start.elapsed() < LOCK_PATIENCE {
                continue;
            }
            return Err(match self.ref_lock(name) {
                Some(lock) => Error::git(
                    format!("update {name}"),
                    format!("it is locked; if no git is running, delete {}", lock.display()),
                ),
                None => error,
            });
        }
    }
}
