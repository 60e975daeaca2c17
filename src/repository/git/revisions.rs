//! Git's revision syntax, and questions about ancestry that are answered without our index.

use std::collections::BTreeSet;

use super::Git;
use crate::protocol::oid::Oid;
use crate::protocol::path::Pattern;
use crate::{Error, Result};

fn ids(listing: &str) -> Vec<Oid> {
    listing.lines().filter_map(Oid::from_hex).collect()
}

/// Input for `rev-list --stdin`: the commits that `tips` lead to and `hidden` do not.
fn selection(tips: &[Oid], hidden: &[Oid]) -> String {
    let wanted = tips.iter().map(|id| format!("{id}\n"));
    wanted.chain(hidden.iter().map(|id| format!("^{id}\n"))).collect()
}

fn at_most(count: usize) -> String {
    format!("--max-count={}", count.min(i32::MAX as usize))
}

impl Git {
    /// The commit that a revision names.
    pub fn resolve(&self, revision: &str) -> Result<Oid> {
        let spec = format!("{}^{{commit}}", self.with_own_head(revision));
        let found = self.command(["rev-parse", "-q", "--verify", "--end-of-options", &spec]).text();
        if let Some(commit) = found.ok().as_deref().and_then(Oid::from_hex) {
            return Ok(commit);
        }
        // The revision is not to blame if git cannot be started.
        self.command(["version"]).text()?;
        let on_remote = |remote: String| {
            Some(format!("{remote}/{revision}"))
                .filter(|name| matches!(self.reference(&format!("refs/remotes/{name}")), Ok(Some(_))))
        };
        let hint = match self.remotes().into_iter().find_map(on_remote) {
            Some(name) => format!("for the remote's branch, write `{name}`"),
            None => "check the name, or fetch it first".to_owned(),
        };
        Err(Error::invalid(format!("`{revision}` is not a commit here"), hint))
    }

    /// A revision or a range in which `HEAD` stands for the commit that takes its place.
    fn with_own_head(&self, spec: &str) -> String {
        let Some(head) = self.revision else { return spec.to_owned() };
        let end = |end: &str| {
            let name = end.trim_start_matches('.');
            match name.strip_prefix("HEAD").filter(|rest| rest.is_empty() || rest.starts_with(['~', '^'])) {
                Some(rest) => format!("{}{head}{rest}", &end[..end.len() - name.len()]),
                None if name.is_empty() => format!("{end}{head}"),
                None => end.to_owned(),
            }
        };
        spec.splitn(2, "..").map(end).collect::<Vec<_>>().join("..")
    }

    pub fn has_branches(&self) -> Result<bool> {
        Ok(!self.command(["for-each-ref", "--count=1", "refs/heads/"]).text()?.is_empty())
    }

    /// The commits that `tip` leads to, and neither a ref nor one of `also_known` does, oldest first.
    pub fn unknown_to_refs(&self, tip: Oid, also_known: &[Oid]) -> Result<Vec<Oid>> {
        let command = self.command(["rev-list", "--topo-order", "--reverse", "--stdin", "--not", "--all"]);
        Ok(ids(&command.input(selection(&[tip], also_known)).text()?))
    }

    /// The commits that `git rev-list` selects with these revisions, oldest first.
    pub fn rev_list(&self, revisions: &[impl AsRef<str>]) -> Result<Vec<Oid>> {
        let mut args = vec!["rev-list", "--topo-order", "--reverse", "--end-of-options"];
        let revisions: Vec<_> = revisions.iter().map(|spec| self.with_own_head(spec.as_ref())).collect();
        args.extend(revisions.iter().map(String::as_str).chain(["--"]));
        Ok(ids(&self.command(args).text()?))
    }

    /// The newest commits that `tips` lead to and `hidden` do not. Ids that are not in this clone
    /// are passed over.
    pub fn newest(&self, tips: &[Oid], hidden: &[Oid], most: usize) -> Result<Vec<Oid>> {
        let command = self.command(["rev-list", &at_most(most), "--ignore-missing", "--stdin"]);
        Ok(ids(&command.input(selection(tips, hidden)).text()?))
    }

    /// Those of these commits that one of the tips leads to.
    pub fn reached(&self, commits: impl IntoIterator<Item = Oid>, tips: &[Oid]) -> Result<BTreeSet<Oid>> {
        let objects = self.objects();
        let here: Vec<_> = commits.into_iter().filter(|id| objects.commit(*id).is_some()).collect();
        if here.is_empty() || tips.is_empty() {
            return Ok(BTreeSet::new());
        }
        let beyond = BTreeSet::from_iter(self.newest(&here, tips, usize::MAX)?);
        Ok(here.into_iter().filter(|id| !beyond.contains(id)).collect())
    }

    /// The commits that `tips` lead to and `hidden` do not, each after its parents.
    pub fn oldest_first(&self, tips: &[Oid], hidden: &[Oid]) -> Result<Vec<Oid>> {
        let command = self.command(["rev-list", "--topo-order", "--reverse", "--ignore-missing", "--stdin"]);
        Ok(ids(&command.input(selection(tips, hidden)).text()?))
    }

    /// The newest commits that HEAD does not contain, from branches, reflogs and `more`.
    pub fn beside_head(&self, more: &[Oid], most: usize) -> Result<Vec<Oid>> {
        let limit = at_most(most);
        let everywhere =
            ["rev-list", &limit, "--ignore-missing", "--branches", "--remotes", "--reflog", "--stdin"];
        let except = ["--not", "HEAD", "--glob=refs/notes/*", "--glob=refs/scars/*"];
        Ok(ids(&self.command(everywhere.into_iter().chain(except)).input(selection(more, &[])).text()?))
    }

    /// The commits on this clone's branches that `hidden` do not lead to, newest first.
    /// They are no older than `since`, and change one of `places` if any is given.
    pub fn on_branches(
        &self,
        hidden: &[Oid],
        since: i64,
        places: &[Pattern],
        most: usize,
    ) -> Result<Vec<Oid>> {
        let (limit, since) = (at_most(most), format!("--max-age={}", since.max(0)));
        let options =
            ["rev-list", &limit, &since, "--full-history", "--branches", "--remotes", "--stdin", "--"];
        let pathspecs: Vec<_> = places.iter().map(pathspec).collect();
        let command = self.command(options.into_iter().chain(pathspecs.iter().map(String::as_str)));
        Ok(ids(&command.input(selection(&[], hidden)).text()?))
    }

    /// Those of these commits, and of their ancestors, that no branch, tag or HEAD leads to.
    pub fn abandoned(&self, commits: &[Oid]) -> Result<BTreeSet<Oid>> {
        let args =
            ["rev-list", "--ignore-missing", "--stdin", "--not", "--branches", "--tags", "--remotes", "HEAD"];
        Ok(BTreeSet::from_iter(ids(&self.command(args).input(selection(commits, &[])).text()?)))
    }

    /// The full names of the branches that lead to a commit.
    pub fn branches_with(&self, commit: Oid) -> Result<Vec<String>> {
        let args = ["for-each-ref", "--format=%(refname)", "--contains", &commit.to_string(), "refs/heads/"];
        Ok(self.command(args).text()?.lines().map(str::to_owned).collect())
    }

    /// The name of a branch, here or on a remote, that has a commit. Of several, it is the one last committed to.
    pub fn branch_of(&self, commit: Oid) -> Result<String> {
        let (format, contains) = ("--format=%(refname:lstrip=2)", format!("--contains={commit}"));
        let args =
            ["for-each-ref", format, "--sort=-committerdate", &contains, "refs/heads/", "refs/remotes/"];
        let names = self.command(args).text()?;
        Ok(names.lines().find(|name| !name.ends_with("/HEAD")).unwrap_or_default().to_owned())
    }

    /// The tips of the branches that were last committed to.
    pub fn latest_branch_tips(&self, most: usize) -> Result<Vec<Oid>> {
        let count = format!("--count={most}");
        let args = ["for-each-ref", "--format=%(objectname)", "--sort=-committerdate", &count, "refs/heads/"];
        Ok(ids(&self.command(args).text()?))
    }

    /// Whether a tracking branch leads to this commit.
    pub fn is_on_a_remote(&self, commit: Oid) -> Result<bool> {
        Ok(self
            .command(["rev-list", "-1", &commit.to_string(), "--not", "--remotes"])
            .text()?
            .trim()
            .is_empty())
    }

    /// Like [`Self::abandoned`], once the branch that is checked out has been pushed over its copies on the remotes.
    pub fn abandoned_by_next_push(&self, commits: &[Oid]) -> Result<BTreeSet<Oid>> {
        let branch = self.branch()?.unwrap_or_default();
        let copies = format!("--exclude=*/{}", branch.trim_start_matches("refs/heads/"));
        let args = [
            "rev-list",
            "--ignore-missing",
            "--stdin",
            "--not",
            "--branches",
            "--tags",
            &copies,
            "--remotes",
            "HEAD",
        ];
        Ok(BTreeSet::from_iter(ids(&self.command(args).input(selection(commits, &[])).text()?)))
    }

    /// The newest commits that a tip leads to whose message has a text, in any letter case.
    pub fn mentioning(&self, text: &str, tip: Oid, most: usize) -> Result<Vec<Oid>> {
        let (limit, grep, tip) = (at_most(most), format!("--grep={text}"), tip.to_string());
        let args = ["rev-list", &limit, "--fixed-strings", "--regexp-ignore-case", &grep, &tip, "--"];
        Ok(ids(&self.command(args).text()?))
    }

    /// The newest commits of HEAD that changed one of these places.
    pub fn commits_changing(&self, places: &[Pattern], most: usize) -> Result<Vec<Oid>> {
        let (limit, head) = (at_most(most), self.with_own_head("HEAD"));
        let options = ["rev-list", &limit, "--ignore-missing", "--full-history", "--no-merges", &head, "--"];
        let pathspecs: Vec<_> = places.iter().map(pathspec).collect();
        Ok(ids(&self.command(options.into_iter().chain(pathspecs.iter().map(String::as_str))).text()?))
    }

    pub fn merge_base(&self, one: Oid, other: Oid) -> Result<Option<Oid>> {
        let found = self.command(["merge-base", &one.to_string(), &other.to_string()]).unless_status(1)?;
        Ok(found.and_then(|id| Oid::from_hex(String::from_utf8_lossy(&id).trim())))
    }

    /// The newest commit that all of these lead to.
    pub fn common_ancestor(&self, commits: &[Oid]) -> Result<Option<Oid>> {
        let arguments = ["merge-base".to_owned(), "--octopus".to_owned()];
        let found =
            self.command(arguments.into_iter().chain(commits.iter().map(Oid::to_string))).unless_status(1)?;
        Ok(found.and_then(|id| Oid::from_hex(String::from_utf8_lossy(&id).trim())))
    }

    /// The newest commit on the line of first parents from `tip` that `other` leads to.
    pub fn fork_point(&self, tip: Oid, other: Oid) -> Result<Option<Oid>> {
        let own = self.command(["rev-list", "--first-parent", "--stdin"]).input(selection(&[tip], &[other]));
        let parent_of = |oldest: &Oid| self.objects().commit(*oldest)?.parents.first().copied();
        Ok(ids(&own.text()?).last().map_or(Some(tip), parent_of))
    }

    pub fn is_ancestor(&self, older: Oid, newer: Oid) -> Result<bool> {
        Ok(older == newer || self.merge_base(older, newer)? == Some(older))
    }
}

/// A place in git's own notation.
pub(super) fn pathspec(place: &Pattern) -> String {
    match place.as_str() {
        "" => ".".to_owned(),
        glob if place.is_glob() => format!(":(glob){glob}"),
        path => format!(":(literal){path}"),
    }
}
