//! Finding the repository and its settings as git would.
//!
//! gix is several times quicker than starting git, and agrees with it when only files have a say.
//! Git itself is asked whenever the environment steers it, or gix finds nothing that it trusts.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, RwLock};

use super::Git;
use super::config::Config;
use crate::protocol::text::one_line;
use crate::{Error, Result};

/// The variables that choose a repository, or give it settings.
const STEERING: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_CONFIG_PARAMETERS",
    "GIT_CONFIG_COUNT",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

/// What has a say in finding a repository, besides the directory.
#[derive(Clone, Debug, Default)]
pub struct Discovery {
    /// Whether `GIT_DIR`, `git -c` and the like count.
    pub environment: bool,
    /// The git directory, as with `git --git-dir`.
    pub git_dir: Option<PathBuf>,
}

/// Keeps a command from being led to another repository by this process's environment.
pub(super) fn ignore_environment(command: &mut Command) {
    for name in STEERING.into_iter().chain(["GIT_INDEX_FILE", "GIT_NAMESPACE"]) {
        command.env_remove(name);
    }
}

/// Whether this is what `git -c alias.NAME=…` passes on, as in the hooks of coding agents.
fn only_sets_aliases(value: &std::ffi::OsStr) -> bool {
    let settings = value.to_str().filter(|text| text.starts_with("'alias.")).and_then(shlex::split);
    settings.is_some_and(|settings| settings.iter().all(|setting| setting.starts_with("alias.")))
}

fn real(path: &Path) -> Result<PathBuf> {
    // Git does not understand the `\\?\` with which Windows starts a resolved path.
    gix::path::realpath(dunce::simplified(path))
        .map_err(|error| Error::git(format!("find {}", path.display()), error))
}

impl Discovery {
    fn options(&self) -> gix::open::Options {
        let mut permissions = gix::open::Permissions::all();
        if !self.environment {
            permissions.config.env = false;
            permissions.env.objects = gix::sec::Permission::Deny;
            permissions.env.git_prefix = gix::sec::Permission::Deny;
        }
        gix::open::Options::default().permissions(permissions)
    }

    /// The folders of objects that the environment names, which gix does not heed.
    fn incoming(&self, cwd: &Path, hash: gix::hash::Kind) -> Result<Vec<Arc<gix::odb::Store>>> {
        let given = |name| std::env::var_os(name).filter(|value| self.environment && !value.is_empty());
        let alternates = given("GIT_ALTERNATE_OBJECT_DIRECTORIES")
            .into_iter()
            .flat_map(|list| Vec::from_iter(std::env::split_paths(&list)));
        let folders = given("GIT_OBJECT_DIRECTORY")
            .map(PathBuf::from)
            .into_iter()
            .chain(alternates)
            .map(|folder| cwd.join(folder));
        let open = |folder: PathBuf| {
            gix::odb::at(&folder, hash).map(|handle| handle.store()).map_err(Error::io(&folder))
        };
        folders.filter(|folder| folder.is_dir()).map(open).collect()
    }

    fn is_steered(&self) -> bool {
        let steers = |name: &&str| std::env::var_os(name).is_some_and(|value| !only_sets_aliases(&value));
        self.git_dir.is_some() || (self.environment && STEERING.iter().any(steers))
    }

    fn by_files(&self, cwd: &Path) -> Option<gix::ThreadSafeRepository> {
        let mut search =
            gix::discover::upwards::Options { match_ceiling_dir_or_error: false, ..Default::default() };
        if self.environment {
            search = search.apply_environment();
        }
        let (place, trust) = gix::discover::upwards_opts(cwd, search).ok()?;
        let (git_dir, _) = place.into_repository_and_work_tree_directories();
        if trust != gix::sec::Trust::Full {
            return None;
        }
        let options = self.options().open_path_as_is(true).bail_if_untrusted(true);
        gix::ThreadSafeRepository::open_opts(git_dir, options).ok()
    }

    /// One answer of `git rev-parse`. The error is git's own message.
    fn ask(&self, cwd: &Path, question: &str) -> Result<PathBuf> {
        let refused = |cause: String| Error::NoRepository { path: cwd.to_owned(), source: cause.into() };
        let mut command = Command::new("git");
        command.current_dir(cwd).args(["rev-parse", question]);
        if !self.environment {
            ignore_environment(&mut command);
        }
        if let Some(git_dir) = &self.git_dir {
            command.env("GIT_DIR", git_dir);
        }
        let output = command.output().map_err(|error| refused(error.to_string()))?;
        if !output.status.success() {
            return Err(refused(one_line(&String::from_utf8_lossy(&output.stderr))));
        }
        let line = output.stdout.strip_suffix(b"\n").unwrap_or(&output.stdout);
        real(gix::bstr::ByteSlice::to_path_lossy(line).as_ref())
    }
}

impl Git {
    /// Finds the repository around `directory`.
    pub fn open(directory: &Path, discovery: &Discovery) -> Result<Self> {
        let git = Self::find(directory, discovery)?;
        git.require_own_checkout()?;
        Ok(Self { reftable_replacements: git.replacements_in_reftable()?.into(), ..git })
    }

    /// A jj workspace has no `.git`, so git's search goes past it to the checkout around it, whose files are others.
    fn require_own_checkout(&self) -> Result<()> {
        let Some(root) = self.root.as_ref().filter(|root| self.cwd.starts_with(root)) else { return Ok(()) };
        let mut folders = self.cwd.ancestors().take_while(|folder| folder != root);
        let Some(workspace) = folders.find(|folder| folder.join(".jj/repo").exists()) else { return Ok(()) };
        Err(Error::invalid(
            format!("{} is a jj workspace, whose files git does not see", workspace.display()),
            format!(
                "ask in {}: `--rev COMMIT` answers for any commit, and `guard --proposal @-` takes `jj diff --git`",
                root.display()
            ),
        ))
    }

    fn find(directory: &Path, discovery: &Discovery) -> Result<Self> {
        let cwd = real(directory)?;
        if !discovery.is_steered()
            && let Some(repo) = discovery.by_files(&cwd)
        {
            let root = repo.work_tree.as_deref().map(real).transpose()?;
            let config = Config::from_files(repo.to_thread_local().config_snapshot().plumbing());
            return Self::new(repo, cwd, root, config, discovery);
        }
        let git_dir = discovery.ask(&cwd, "--absolute-git-dir")?;
        // Git fails to name a top level exactly when there is no working tree.
        let root = discovery.ask(&cwd, "--show-toplevel").ok();
        // Git has accepted the repository's owner by now.
        let options = discovery.options().open_path_as_is(true).with_trust(gix::sec::Trust::Full);
        let repo = gix::ThreadSafeRepository::open_opts(git_dir, options)
            .map_err(|source| Error::NoRepository { path: cwd.clone(), source: source.into() })?;
        let git = Self::new(repo, cwd, root, Config::default(), discovery)?;
        git.reload_config()?;
        Ok(git)
    }

    fn new(
        repo: gix::ThreadSafeRepository,
        cwd: PathBuf,
        root: Option<PathBuf>,
        config: Config,
        discovery: &Discovery,
    ) -> Result<Self> {
        let git_dir = real(repo.git_dir())?;
        let common_dir = real(repo.common_dir.as_deref().unwrap_or(&git_dir))?;
        Ok(Self {
            incoming: discovery.incoming(&cwd, repo.objects.object_hash())?,
            revision: None,
            user: None,
            checkout: root.clone(),
            repo,
            cwd,
            root,
            git_dir,
            common_dir,
            config: Arc::new(RwLock::new(config)),
            environment: discovery.environment,
            misses: Default::default(),
            damaged: Arc::default(),
            reftable_replacements: Default::default(),
        })
    }
}
