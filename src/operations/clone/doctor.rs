//! What is wrong with a clone's setup, each with its fix.

use serde::Serialize;

use super::git_hooks::{DRIFT_KEY, DriftMode};
use super::git_hooks::{GUARD_KEY, GuardMode, Hook, HookState, NOT_ON_PATH, SWITCHED_OFF};
use super::leaked::leaked_secrets;
use crate::analysis::words::shell::command_line;
use crate::clone::Setup;
use crate::gate::Level;
use crate::operations::gate::case::Subject;
use crate::operations::gate::finding::confidence_setting;
use crate::operations::gate::pass;
use crate::operations::gate::rules::table;
use crate::protocol::text::{count, named_enum};
use crate::protocol::trust::is_author;
use crate::repository::git::version;
use crate::repository::memory::PRECEDENTS_KEY;
use crate::repository::scar_store::HOW_TO_UNIGNORE;
use crate::repository::settings::{self, Settings};
use crate::repository::sources::{History, Sources, Unreadable};
use crate::repository::waits::WAITS;
use crate::repository::{Repo, policy};
use crate::{Result, Shown};

named_enum! {
    /// The state of one thing in a clone.
    pub enum Health {
        /// Nothing is wrong.
        Ok = "ok",
        /// It has just been repaired.
        Fixed = "fixed",
        /// It works, but not as well as it could.
        Warning = "warning",
        /// Records are lost, or not seen, because of it.
        Problem = "problem",
    }
}

/// One thing that was looked at.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Probe {
    /// What it is, such as `hooks`.
    pub name: &'static str,
    /// Its state.
    pub status: Health,
    /// What was found.
    pub detail: String,
    /// What to do about it.
    pub fix: Option<String>,
}

impl Probe {
    fn ok(name: &'static str, detail: impl Into<String>) -> Self {
        Self { name, status: Health::Ok, detail: detail.into(), fix: None }
    }

    fn problem(name: &'static str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { name, status: Health::Problem, detail: detail.into(), fix: Some(fix.into()) }
    }

    fn warning(name: &'static str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Health::Warning, ..Self::problem(name, detail, fix) }
    }

    /// The probe after trying its repair, if repairs were asked for.
    fn repair<T>(self, wanted: bool, repair: impl FnOnce() -> Result<T>) -> Self {
        match wanted.then(repair) {
            None => self,
            Some(Ok(_)) => Self { status: Health::Fixed, fix: None, ..self },
            Some(Err(error)) => Self { detail: format!("{}; {}", self.detail, error.chain()), ..self },
        }
    }
}

/// The state of a clone.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Diagnosis {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// Each thing that was looked at.
    pub checks: Vec<Probe>,
}

const RUN_FIX: &str = "run `git scars doctor --fix`";

fn or_ok(probes: Vec<Probe>, name: &'static str, detail: &str) -> Vec<Probe> {
    if probes.is_empty() { vec![Probe::ok(name, detail)] } else { probes }
}

impl Repo {
    fn probe_hooks(&self, fix: bool) -> Result<Vec<Probe>> {
        let (status, mut probes) = (self.hooks().status()?, Vec::new());
        let names = |wanted: &dyn Fn(&crate::operations::clone::git_hooks::HookStatus) -> bool| {
            let names: Vec<_> =
                status.hooks.iter().filter(|hook| wanted(hook)).map(|hook| hook.name.as_str()).collect();
            (!names.is_empty()).then(|| names.join(", "))
        };
        let install = |detail: String| {
            Probe::problem("hooks", detail, "run `git scars hook install`")
                .repair(fix, || self.hooks().install())
        };
        probes.extend(
            names(&|hook| hook.state == HookState::Missing)
                .map(|names| install(format!("not installed: {names}"))),
        );
        probes.extend(
            names(&|hook| hook.outdated)
                .map(|names| install(format!("written by an earlier release: {names}"))),
        );
        if let Some(names) = names(&|hook| hook.state == HookState::Manual) {
            probes.push(Probe::problem(
                "hooks",
                format!("not set up: {names}"),
                "add the lines that `git scars hook status` prints",
            ));
        }
        if let Some(names) = names(&|hook| hook.altered) {
            probes.push(Probe::problem(
                "hooks",
                format!("edited so that some lines may not run: {names}"),
                "delete the script, run `git scars hook install`, and add your lines at its end",
            ));
        }
        if std::env::var_os(Hook::SKIP_VARIABLE).is_some() {
            let detail = format!("{} is set, so the hooks do nothing", Hook::SKIP_VARIABLE);
            probes.push(Probe::warning("hooks", detail, "unset it"));
        }
        if !status.on_path {
            probes.push(Probe::problem("hooks", NOT_ON_PATH, "add its directory to PATH"));
        }
        if status.switched_off {
            probes.push(Probe::problem(
                "hooks",
                SWITCHED_OFF,
                "see `git config --show-origin core.hooksPath`",
            ));
        }
        Ok(probes)
    }

    fn probe_pending(&self) -> Result<Vec<Probe>> {
        let here = self.pending()?;
        let elsewhere = self.all_pending()?.into_iter().filter(|pending| !here.contains(pending));
        let probe = |pending: crate::repository::pending::Pending| {
            let detail = format!("{} waits for a commit on {}", pending.block.id(), pending.place());
            Probe::warning("pending", detail, "commit there, or run `git scars record --discard`")
        };
        Ok(elsewhere.map(probe).collect())
    }

    fn probe_index(&self, fix: bool) -> Probe {
        if !self.cache().is_sound() {
            return Probe::warning("index", "it is damaged", RUN_FIX)
                .repair(fix, || self.setup().rebuild_index());
        }
        match self.setup().index() {
            Ok(index) => Probe::ok("index", count(index.commits, "commit")),
            Err(error) => {
                Probe::warning("index", error.chain(), "make it writable; until then every call is slow")
            }
        }
    }

    fn probe_mirror(&self, fix: bool) -> Result<Vec<Probe>> {
        let mut probes = Vec::new();
        for remote in self.git.remotes() {
            let status = self.mirror().status(&remote)?;
            if !status.configured {
                let probe = Probe::problem(
                    "mirror",
                    format!("`git fetch` does not bring the notes of {remote}"),
                    RUN_FIX,
                );
                probes.push(probe.repair(fix, || self.configure_transport(&remote)));
            }
            let is_behind = self.git.bare_fetches()?.iter().any(|fetch| fetch.remote == remote);
            if !status.fetched || is_behind {
                let when = if status.fetched {
                    "not asked for its notes with its latest commits"
                } else {
                    "never asked for its notes"
                };
                let probe = Probe::problem("mirror", format!("{remote} was {when}"), RUN_FIX);
                probes.push(probe.repair(fix, || self.fetch_notes(self.unattended(&remote))));
            } else if status.unpushed > 0 && status.enrolled {
                let detail = format!("{remote} lacks the notes on {}", count(status.unpushed, "commit"));
                probes.push(Probe::warning(
                    "mirror",
                    detail,
                    format!("run `{}`", command_line(["git", "scars", "notes", "push", &remote])),
                ));
            }
        }
        for detail in self.overwriting_refspecs() {
            probes.push(Probe::problem(
                "mirror",
                detail,
                "remove its `+`, or let it name only the notes refs of other tools",
            ));
        }
        for lock in crate::repository::git::NOTES_REFS.iter().filter_map(|name| self.git.ref_lock(name)) {
            let cure = format!("if no git is running, delete {}", lock.display());
            probes.push(Probe::problem(
                "mirror",
                "the notes are locked, so no record can be written to them",
                cure,
            ));
        }
        for pattern in self.git.config_values("notes.rewriteRef") {
            if crate::repository::git::NOTES_REFS
                .iter()
                .any(|name| name.starts_with(pattern.trim_end_matches('*')))
            {
                let detail = "notes.rewriteRef makes git copy other people's records under your name";
                probes.push(Probe::warning("mirror", detail, "unset it; the hooks carry records safely"));
            }
        }
        Ok(probes)
    }

    fn probe_trust(&self) -> Vec<Probe> {
        let trust = &self.policy;
        let unusable = trust.trusted_authors.iter().filter(|author| !is_author(author));
        let mut probes: Vec<_> = unusable
            .map(|author| {
                Probe::problem(
                    "trust",
                    format!("`{author}` can match nobody"),
                    "use an address, or \"Name <address>\"",
                )
            })
            .collect();
        for key in policy::REQUIRE_SIGNED.into_iter().filter(|key| self.git.config_flag(key).is_none()) {
            probes.push(Probe::problem(
                "trust",
                format!("{key} is neither true nor false"),
                format!("run `git config {key} true`"),
            ));
        }
        let has_ssh_signer = trust.trusted_signers.iter().any(|key| key.starts_with("SHA256:"));
        if has_ssh_signer && self.git.config("gpg.ssh.allowedSignersFile").is_none() {
            let detail = "git can verify no SSH signature, so the records signed with one are claims";
            probes.push(Probe::problem("trust", detail, "set gpg.ssh.allowedSignersFile"));
        }
        if let Some(gap) = &self.policy_gap {
            probes.push(Probe::problem("trust", gap.to_string(), "until then, answers are incomplete"));
        }
        probes.push(if trust.trusts_nobody() {
            Probe::warning("trust", trust.verdict(), "run `git scars trust add ADDRESS`")
        } else if trust.require_signed && trust.trusted_signers.is_empty() {
            Probe::problem("trust", trust.verdict(), "run `git scars trust add --signer FINGERPRINT`")
        } else {
            Probe::ok("trust", trust.verdict())
        });
        probes
    }

    fn probe_stranded(&self, sources: &Sources, fix: bool) -> Result<Vec<Probe>> {
        // A shallow clone lacks most commits, and cannot tell which of them no branch has.
        let mut before =
            if sources.history == History::Ready { self.abandoned_records()? } else { Vec::new() };
        before
            .retain(|abandoned| sources.stranded.iter().all(|known| known.record_id != abandoned.record_id));
        before.extend(sources.stranded.iter().cloned());
        let mut recovered = if fix { self.rewrites().mend()?.carried } else { Default::default() };
        let probe = |stranded: &crate::repository::sources::Stranded| {
            let (id, commit) = (&stranded.record_id, stranded.commit.short());
            let cure = format!(
                "{RUN_FIX} or `git scars carry {commit} --onto REV`; if it was dropped on purpose, \
                 `git scars record --drop {id}`"
            );
            let elsewhere = "that commit is not in this clone; it comes back when its author pulls and pushes, or CI runs `git scars carry`";
            let cure =
                if self.git.objects().size(stranded.commit).is_some() { cure } else { elsewhere.to_owned() };
            let probe =
                Probe::warning("stranded", format!("{id} is on {commit}, which no branch contains"), cure);
            let probe = match stranded.candidate {
                Some(new) => Probe::problem(
                    "stranded",
                    format!("{id} is on {commit}, which became {}", new.short()),
                    RUN_FIX,
                ),
                None => probe,
            };
            probe.repair(recovered.remove(id), || Ok(()))
        };
        let mut probes: Vec<_> = before.iter().map(probe).collect();
        let fixed = |id| Probe {
            status: Health::Fixed,
            ..Probe::ok("stranded", format!("{id} is now on the commit that repeats its change"))
        };
        probes.extend(recovered.into_iter().map(fixed));
        Ok(probes)
    }

    fn probe_settings(&self) -> Vec<Probe> {
        let fault = |(line, fault): &(usize, String)| {
            Probe::problem(
                "settings",
                format!("{}:{line}: {}", settings::FILE, Shown::screened(fault)),
                "correct or remove the line",
            )
        };
        let mut probes: Vec<_> = Settings::read(&self.present()).faults.iter().map(fault).collect();
        if let Some(Err(expected)) = self.git.config(GUARD_KEY).map(|mode| mode.parse::<GuardMode>()) {
            probes.push(Probe::problem(
                "settings",
                format!("{GUARD_KEY}: {expected}"),
                "set it to one of them",
            ));
        }
        if let Some(Err(expected)) = self.git.config(DRIFT_KEY).map(|mode| mode.parse::<DriftMode>()) {
            probes.push(Probe::problem(
                "settings",
                format!("{DRIFT_KEY}: {expected}"),
                "set it to one of them",
            ));
        }
        if let Err(error) = confidence_setting(&self.git) {
            probes.push(Probe::problem("settings", error.chain(), error.hint().unwrap_or_default()));
        }
        if self.git.config_flag(PRECEDENTS_KEY).is_none() {
            probes.push(Probe::problem(
                "settings",
                format!("{PRECEDENTS_KEY} is neither true nor false"),
                "set it to one of them",
            ));
        }
        for wait in WAITS.iter().filter(|wait| wait.configured(&self.git).is_none()) {
            probes.push(Probe::problem(
                "settings",
                format!("{} is not a number of {}", wait.key, wait.unit),
                format!("set it to one, such as {}", wait.default),
            ));
        }
        probes
    }
}

impl Setup<'_> {
    /// What is wrong with the clone, each thing with its fix.
    pub fn diagnose(&self) -> Result<Diagnosis> {
        self.examine(false)
    }

    /// Like [`Self::diagnose`], and repairs what it can: the hooks, the notes transport, the index and
    /// stranded records.
    pub fn repair(&self) -> Result<Diagnosis> {
        self.examine(true)
    }

    fn examine(&self, fix: bool) -> Result<Diagnosis> {
        version::require_supported()?;
        let place = self.repo.git.top();
        let mut checks =
            vec![Probe::ok("repository", place.display().to_string()), self.repo.probe_index(fix)];
        let mirror = self.repo.probe_mirror(fix)?;
        let sources = self.repo.read(|memory| Ok(memory.sources()))?;
        checks.push(match sources.history {
            History::Ready if sources.unreadable.iter().any(Unreadable::is_not_fetched) => {
                let detail = "this partial clone lacks the changes of past fixes or records";
                Probe::problem("history", detail, "run `git scars index --fetch`")
                    .repair(fix, || self.fetch_and_index())
            }
            History::Ready => Probe::ok("history", "complete"),
            History::Shallow => {
                Probe::problem("history", "older records cannot be seen", "run `git fetch --unshallow`, or in a treeless clone `git fetch --refetch --filter=blob:none`")
            }
            History::Unavailable => Probe::problem("history", "it cannot be read", "run `git fsck`"),
        });
        checks.extend(or_ok(mirror, "mirror", "in step with what is known of each remote"));
        checks.extend(self.repo.probe_trust());
        if sources.history != History::Unavailable && self.repo.git.reference("HEAD")?.is_some() {
            checks.extend(or_ok(
                self.repo.probe_stranded(&sources, fix)?,
                "stranded",
                "no record has lost its commit",
            ));
        }
        checks.extend(self.repo.probe_pending()?);
        checks.extend(or_ok(self.repo.probe_settings(), "settings", "every entry is usable"));
        let unreadable = sources
            .unreadable
            .iter()
            .filter(|item| !item.is_not_fetched() && Some(*item) != self.repo.policy_gap.as_ref())
            .map(|item| Probe::problem("records", item.to_string(), "correct or remove it"));
        checks.extend(or_ok(unreadable.collect(), "records", "all can be read"));
        for (place, kind) in self.repo.read(|memory| Ok(leaked_secrets(memory)))? {
            let detail = format!("{place} holds what looks like {kind}");
            checks.push(Probe::warning(
                "secrets",
                detail,
                "rotate it: answers redact it, and git still has it",
            ));
        }
        let broken = pass::judge(self.repo, &Subject::default(), table::CHECK)?
            .of_scars
            .into_iter()
            .filter(|finding| finding.level == Level::Error && finding.name().is_some());
        let broken = broken.map(|finding| {
            let detail =
                format!("{}: {} at {}", finding.name().unwrap_or_default(), finding.rule, finding.place());
            Probe::problem("scar files", detail, finding.reason)
        });
        let ignored = self.repo.ignores_scar_files()?.then(|| {
            Probe::warning("scar files", "git ignores them, so nobody else gets them", HOW_TO_UNIGNORE)
        });
        checks.extend(or_ok(
            broken.chain(ignored).collect(),
            "scar files",
            "valid, and their anchors are current",
        ));
        // Nobody commits in a bare repository.
        if self.repo.git.root.is_some() {
            checks.extend(or_ok(self.repo.probe_hooks(fix)?, "hooks", "all in place"));
        }
        let sources = if fix { self.repo.read(|memory| Ok(memory.sources()))? } else { sources };
        Ok(Diagnosis { sources, checks })
    }
}
