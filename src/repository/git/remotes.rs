//! Where each remote's notes are kept here, how fresh that copy is, and fetching it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use super::command::GitCommand;
use super::{Git, NOTES_REFS};
use crate::Result;
use crate::protocol::oid::Oid;
use crate::protocol::{limits, text};
use crate::repository::files;

const TRACKING: &str = "refs/scars/";
/// Release 1 kept this one file for all remotes, to show that one of them was asked.
const ANY_REMOTE_ASKED: &str = "fetched";
/// What the line starts with that says which address was asked.
const ASKED_AT: &str = "at ";
/// For so long, the hooks leave a remote alone that has not answered.
const SILENCE: Duration = Duration::from_secs(3600);

/// Whether a ref holds records: it is one of the notes refs, or a copy of a remote's.
pub fn is_notes_ref(name: &str) -> bool {
    NOTES_REFS.contains(&name) || name.starts_with(TRACKING)
}

/// A remote, and how long to wait for it. With a deadline, nothing may prompt.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub remote: &'a str,
    pub deadline: Option<Instant>,
}

impl<'a> Link<'a> {
    /// A link that waits for as long as it takes, and may prompt.
    pub fn to(remote: &'a str) -> Self {
        Self { remote, deadline: None }
    }
}

/// What `git fetch` brought from a remote whose notes it left there.
pub struct BareFetch {
    pub remote: String,
    pub tips: Vec<Oid>,
}

/// A line of `FETCH_HEAD`.
struct Fetched {
    id: Oid,
    /// Such as `branch 'main'`.
    what: String,
    url: String,
}

/// A URL as `FETCH_HEAD` gives it: without credentials, and without `.git` at its end.
fn shown_url(url: &str) -> String {
    let url = url.trim_end_matches('/');
    let url = url.strip_suffix(".git").unwrap_or(url).trim_end_matches('/');
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let rest = rest.split_once('@').filter(|(user, _)| !user.contains('/')).map_or(rest, |(_, rest)| rest);
    format!("{scheme}://{rest}")
}

fn modified(file: &std::path::Path) -> Option<SystemTime> {
    file.metadata().and_then(|meta| meta.modified()).ok()
}

/// Whether the arguments of a fetch or pull, as the reflog has them, choose what to fetch.
fn names_a_branch(reflog_message: &str) -> bool {
    let arguments = reflog_message.rsplit_once(": ").map_or(reflog_message, |(command, _)| command);
    let operands = arguments.split(' ').skip(1).filter(|word| !word.starts_with('-'));
    operands.count() > 1
}

impl Git {
    fn fetch_refspecs(&self, remote: &str) -> Vec<String> {
        self.config_values(&format!("remote.{remote}.fetch"))
    }

    /// The folder below `refs/scars/` that a remote's refspec names. Git leaves it as it is when the
    /// remote is renamed.
    fn configured_namespace(&self, remote: &str) -> Option<String> {
        let start = format!("+{}*:{TRACKING}", NOTES_REFS[0]);
        let namespace = |spec: &String| Some(spec.strip_prefix(&start)?.strip_suffix("/scars*")?.to_owned());
        self.fetch_refspecs(remote).iter().find_map(namespace)
    }

    fn namespace(&self, remote: &str) -> String {
        self.configured_namespace(remote).unwrap_or_else(|| {
            let taken: Vec<_> =
                self.remotes().iter().filter_map(|other| self.configured_namespace(other)).collect();
            let mut name = remote.to_owned();
            while taken.contains(&name) {
                name.push('+');
            }
            name
        })
    }

    /// Where a remote's copy of a notes ref is kept.
    pub fn tracking_ref(&self, remote: &str, notes_ref: &str) -> String {
        format!("{TRACKING}{}/{}", self.namespace(remote), notes_ref.trim_start_matches("refs/notes/"))
    }

    /// Each notes ref by name. Fetched notes count at once, before anything merges them.
    pub fn notes_tips(&self) -> Result<BTreeMap<String, Oid>> {
        let mut names = Vec::from(NOTES_REFS.map(str::to_owned));
        for remote in self.remotes() {
            names.extend(NOTES_REFS.map(|name| self.tracking_ref(&remote, name)));
        }
        let tips = self.refs(&names)?;
        Ok(names.into_iter().zip(tips).filter_map(|(name, tip)| Some((name, tip?))).collect())
    }

    /// The tips of the notes that were fetched from any remote, or sent to one.
    pub fn published_notes_tips(&self) -> Result<Vec<Oid>> {
        let tips = self.notes_tips()?.into_iter();
        Ok(tips.filter(|(name, _)| name.starts_with(TRACKING)).map(|(_, tip)| tip).collect())
    }

    /// A glob matches nothing without complaint, where a missing exact ref would fail every fetch.
    fn notes_refspecs(&self, remote: &str) -> [String; 2] {
        NOTES_REFS.map(|name| format!("+{name}*:{}*", self.tracking_ref(remote, name)))
    }

    /// The refspecs that plain `git fetch` lacks to bring the remote's notes.
    pub fn missing_refspecs(&self, remote: &str) -> Vec<String> {
        let configured = self.fetch_refspecs(remote);
        // A remote without any, as in a bare clone, would change what `git fetch` does if it got ours.
        if configured.is_empty() {
            return Vec::new();
        }
        self.notes_refspecs(remote).into_iter().filter(|spec| !configured.contains(spec)).collect()
    }

    /// Undoes all that was set up to fetch a remote's notes. Returns whether there was anything.
    pub fn forget_notes_of(&self, remote: &str) -> Result<bool> {
        for name in NOTES_REFS.map(|name| self.tracking_ref(remote, name)) {
            self.delete_ref(&name)?;
        }
        let was_configured = self.configured_namespace(remote).is_some();
        for refspec in self.notes_refspecs(remote) {
            self.remove_config(&format!("remote.{remote}.fetch"), &refspec)?;
        }
        Ok(was_configured)
    }

    /// The user's refspecs that fetch a remote's notes straight onto the local ones.
    pub fn refspecs_onto_notes(&self, remote: &str) -> Vec<String> {
        let reaches_notes = |spec: &String| match spec.split_once(':') {
            Some((_, target)) => match target.strip_suffix('*') {
                Some(prefix) => NOTES_REFS.iter().any(|name| name.starts_with(prefix)),
                None => NOTES_REFS.contains(&target),
            },
            None => false,
        };
        self.fetch_refspecs(remote).into_iter().filter(reaches_notes).collect()
    }

    /// The file whose time says when we last asked a remote for its notes. It has the address that
    /// was asked, and then the tips that the remote's branches had here at that time.
    fn asked_marker(&self, remote: &str) -> PathBuf {
        self.state("asked").join(&text::sha256(self.namespace(remote))[..16])
    }

    /// Whether our copy of a remote's notes is from the address that it has now. `None` if that was not noted.
    pub fn is_copy_from_its_address(&self, remote: &str) -> Result<Option<bool>> {
        let marker = files::read_if_exists(&self.asked_marker(remote), limits::INPUT)?.unwrap_or_default();
        let asked = marker.lines().find_map(|line| line.strip_prefix(ASKED_AT));
        Ok(asked.zip(self.fetch_address(remote)).map(|(asked, address)| asked == address.key()))
    }

    fn silence_marker(&self, remote: &str) -> PathBuf {
        self.state("asked")
            .join(format!("{}.silent", self.fetch_address(remote).map(|it| it.key()).unwrap_or_default()))
    }

    /// Notes that a remote has not given its notes.
    pub fn note_silence(&self, remote: &str) -> Result<()> {
        files::write(&self.silence_marker(remote), "")
    }

    /// Whether a remote has lately failed to give its notes, and nothing has been fetched since.
    pub fn is_silent(&self, remote: &str) -> bool {
        let failed_at = modified(&self.silence_marker(remote));
        failed_at.is_some_and(|time| time.elapsed().is_ok_and(|age| age < SILENCE))
            && failed_at >= modified(&self.git_dir.join("FETCH_HEAD"))
    }

    fn last_fetch(&self) -> Result<Vec<Fetched>> {
        let line = |line: &str| {
            let (id, rest) = line.split_once('\t')?;
            let (_, description) = rest.split_once('\t')?;
            let (what, url) = description.rsplit_once("' of ").unwrap_or(("", description));
            Some(Fetched { id: Oid::from_hex(id)?, what: what.to_owned(), url: shown_url(url) })
        };
        let text = files::read_if_exists(&self.git_dir.join("FETCH_HEAD"), limits::INPUT)?;
        Ok(text.unwrap_or_default().lines().filter_map(line).collect())
    }

    fn last_fetch_from(&self, remote: &str) -> Result<Vec<Fetched>> {
        let url = self.config(&format!("remote.{remote}.url")).map(|url| shown_url(&url));
        let mut lines = self.last_fetch()?;
        lines.retain(|line| Some(&line.url) == url.as_ref());
        Ok(lines)
    }

    fn has_tracking_notes(&self, remote: &str) -> Result<bool> {
        Ok(self.refs(&NOTES_REFS.map(|name| self.tracking_ref(remote, name)))?.iter().any(Option::is_some))
    }

    /// Whether anything shows that a remote's notes were ever looked for.
    pub fn was_asked(&self, remote: &str) -> Result<bool> {
        let set_up_by_release_1 = || {
            self.state(ANY_REMOTE_ASKED).exists()
                && (self.configured_namespace(remote).is_some() || self.remotes().len() == 1)
        };
        Ok(self.asked_marker(remote).exists()
            || set_up_by_release_1()
            || self.has_tracking_notes(remote)?
            || !self.refspecs_onto_notes(remote).is_empty()
            || self.last_fetch_from(remote)?.iter().any(Fetched::is_notes))
    }

    /// The remotes from which a fetch brought commits and did not look for notes, unless we have
    /// looked since. `git fetch origin main` does that, and so does any fetch of a new remote.
    pub fn bare_fetches(&self) -> Result<Vec<BareFetch>> {
        let mut bare = Vec::new();
        for remote in self.remotes() {
            let mut tips = self.bare_tips_of_last_fetch(&remote)?;
            for branch in self.followed_branches(&remote)? {
                tips.extend(self.bare_tip_of_branch(&remote, &branch)?);
            }
            if !tips.is_empty() {
                bare.push(BareFetch { remote, tips });
            }
        }
        Ok(bare)
    }

    fn bare_tips_of_last_fetch(&self, remote: &str) -> Result<Vec<Oid>> {
        let Some(fetched_at) = modified(&self.git_dir.join("FETCH_HEAD")) else { return Ok(Vec::new()) };
        if modified(&self.asked_marker(remote)).is_some_and(|asked_at| asked_at >= fetched_at) {
            return Ok(Vec::new());
        }
        let lines = self.last_fetch_from(remote)?;
        if lines.is_empty() || self.looked_for_notes(remote, &lines)? {
            return Ok(Vec::new());
        }
        Ok(lines.iter().map(|line| line.id).collect())
    }

    /// The tracking refs of a remote that work starts from: its default branch, and the upstream of
    /// the branch that is checked out.
    fn followed_branches(&self, remote: &str) -> Result<BTreeSet<String>> {
        let mut followed = BTreeSet::from_iter(self.symbolic_target(&format!("refs/remotes/{remote}/HEAD"))?);
        if let Some(branch) = self.branch()?
            && let Some(name) = branch.strip_prefix("refs/heads/")
            && self.config(&format!("branch.{name}.remote")).as_deref() == Some(remote)
            && let Some(merged) = self.config(&format!("branch.{name}.merge"))
        {
            followed.insert(format!("refs/remotes/{remote}/{}", merged.trim_start_matches("refs/heads/")));
        }
        Ok(followed)
    }

    /// The tip of a tracking ref, if it came without notes. Its log still tells when `FETCH_HEAD` has
    /// been overwritten, was not written, or is another worktree's.
    fn bare_tip_of_branch(&self, remote: &str, tracking: &str) -> Result<Option<Oid>> {
        let Some(latest) = self.reflog(tracking, 1)?.pop() else { return Ok(None) };
        let is_fetch = latest.message.starts_with("fetch") || latest.message.starts_with("pull");
        let brought_notes = latest.message.contains("refs/notes/")
            || (self.fetches_notes(remote) && !names_a_branch(&latest.message));
        if !is_fetch || brought_notes {
            return Ok(None);
        }
        // Times alone would not do, since `git gc` writes the log anew and a reftable has none.
        let (marker, moved_at) =
            (self.asked_marker(remote), modified(&self.common_dir.join("logs").join(tracking)));
        let tips_when_asked = files::read_if_exists(&marker, limits::INPUT)?.unwrap_or_default();
        let was_asked_later = moved_at.is_some() && modified(&marker) > moved_at;
        if was_asked_later || tips_when_asked.contains(&latest.to.to_string()) {
            return Ok(None);
        }
        let lines = self.last_fetch_from(remote)?;
        let is_last_fetch_later = lines.iter().any(|line| line.id == latest.to)
            || modified(&self.git_dir.join("FETCH_HEAD")) >= moved_at;
        let has_caught_up = is_last_fetch_later && lines.iter().any(Fetched::is_notes);
        Ok(if has_caught_up { None } else { Some(latest.to) })
    }

    /// Whether plain `git fetch` looks for a remote's notes.
    fn fetches_notes(&self, remote: &str) -> bool {
        self.configured_namespace(remote).is_some() || !self.refspecs_onto_notes(remote).is_empty()
    }

    fn looked_for_notes(&self, remote: &str, lines: &[Fetched]) -> Result<bool> {
        if lines.iter().any(Fetched::is_notes) {
            return Ok(true);
        }
        if !self.fetches_notes(remote) || self.has_tracking_notes(remote)? {
            return Ok(false);
        }
        // The remote had no notes, so only the command tells whether it was asked for them.
        let Some(branch) = lines.iter().find_map(|line| line.what.strip_prefix("branch '")) else {
            return Ok(false);
        };
        let latest = self.reflog(&format!("refs/remotes/{remote}/{branch}"), 1)?;
        Ok(!latest
            .iter()
            .any(|entry| !entry.message.starts_with("update by") && names_a_branch(&entry.message)))
    }

    /// A fetch that brings what it is asked for, and does nothing else.
    pub(super) fn fetch<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> GitCommand {
        let no_upkeep = ["-c", "gc.auto=0", "-c", "maintenance.auto=false"];
        let fetch = ["fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
        self.command(no_upkeep.into_iter().chain(fetch).chain(arguments))
    }

    /// Brings objects that a partial clone lacks, in one request.
    pub fn fetch_objects(&self, link: Link, ids: &BTreeSet<Oid>) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let input: String = ids.iter().map(|id| format!("{id}\n")).collect();
        // The remote must not take the commits that are here for a sign that their files are too.
        let fetch = self.fetch(["--filter=blob:none", "--stdin", "--", link.remote]);
        fetch.setting("fetch.negotiationAlgorithm=noop").input(input).remote(link.deadline)
    }

    /// Brings a remote's notes into its tracking refs, with their contents.
    pub fn fetch_notes(&self, link: Link) -> Result<()> {
        let [ours, theirs] = self.notes_refspecs(link.remote);
        let whole = ["--no-filter", "--prune", "--no-prune-tags", "--refmap="];
        self.fetch(whole.into_iter().chain(["--", link.remote, &ours, &theirs])).remote(link.deadline)?;
        // In a partial clone, plain `git fetch` brought the notes without their contents.
        if self.is_partial_remote(link.remote) {
            let glob = format!("--glob={TRACKING}{}/*", self.namespace(link.remote));
            for _trees_then_blobs in 0..2 {
                let listed = self.command(["rev-list", "--objects", "--missing=print", &glob]).text()?;
                let missing = listed.lines().filter_map(|line| Oid::from_hex(line.strip_prefix('?')?));
                self.fetch_objects(link, &missing.collect())?;
            }
        }
        self.note_asked(link.remote)
    }

    /// Notes that our copy of a remote's notes is up to date.
    pub fn note_asked(&self, remote: &str) -> Result<()> {
        let address = self.fetch_address(remote).map(|address| address.key()).unwrap_or_default();
        let tips: String = self.tracking_tips(remote)?.iter().map(|tip| format!("{tip}\n")).collect();
        files::write(&self.asked_marker(remote), format!("{ASKED_AT}{address}\n{tips}"))
    }

    /// The tracking branches of a remote, by their full names.
    pub fn tracking_branches(&self, remote: &str) -> Result<BTreeMap<String, Oid>> {
        let branches = format!("refs/remotes/{remote}/");
        let listing =
            self.command(["for-each-ref", "--format=%(objectname) %(refname)", &branches]).text()?;
        let entry = |line: &str| {
            let (id, name) = line.split_once(' ')?;
            Some((name.to_owned(), Oid::from_hex(id)?))
        };
        Ok(listing.lines().filter_map(entry).collect())
    }

    /// The tips of a remote's branches as of the latest fetch or push.
    pub fn tracking_tips(&self, remote: &str) -> Result<Vec<Oid>> {
        Ok(self.tracking_branches(remote)?.into_values().collect())
    }

    /// The ref below `refs/remotes/` that git moves once the remote has accepted a push to `remote_ref`.
    pub fn tracking_branch(&self, remote: &str, remote_ref: &str) -> Option<String> {
        let mapped = |refspec: &String| {
            let (source, target) = refspec.trim_start_matches('+').split_once(':')?;
            let Some((start, end)) = source.split_once('*') else {
                return (source == remote_ref).then(|| target.to_owned());
            };
            Some(target.replace('*', remote_ref.strip_prefix(start)?.strip_suffix(end)?))
        };
        self.fetch_refspecs(remote).iter().find_map(mapped).filter(|name| name.starts_with("refs/remotes/"))
    }

    /// Asks a remote for its default branch, and notes it as `REMOTE/HEAD`.
    pub fn learn_default_branch(&self, remote: &str) -> Result<()> {
        self.command(["remote", "set-head", "--auto", "--", remote]).remote(None)
    }

    pub fn is_partial_remote(&self, remote: &str) -> bool {
        self.is_enabled(&format!("remote.{remote}.promisor"))
    }
}

impl Fetched {
    fn is_notes(&self) -> bool {
        NOTES_REFS.iter().any(|name| self.what.ends_with(name))
    }
}
