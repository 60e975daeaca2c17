//! Installing the git hooks beside whatever is there.

use std::fs;
use std::path::{Path, PathBuf};

use Hook::*;
use serde::Serialize;

use crate::protocol::text::named_enum;
use crate::repository::files;
use crate::{Error, Repo, Result};

named_enum! {
    pub enum Hook {
        PreCommit = "pre-commit",
        PrepareCommitMsg = "prepare-commit-msg",
        CommitMsg = "commit-msg",
        PostCommit = "post-commit",
        PostRewrite = "post-rewrite",
        PostMerge = "post-merge",
        PostApplypatch = "post-applypatch",
        PrePush = "pre-push",
    }
}

named_enum! {
    pub enum State {
        Installed = "installed",
        Missing = "missing",
        Manual = "manual",
    }
}

const HOOKS: [Hook; 8] =
    [PreCommit, PrepareCommitMsg, CommitMsg, PostCommit, PostRewrite, PostMerge, PostApplypatch, PrePush];
const MARK: &str = "# Written by `git scars hook install`.";
/// What an earlier hook is renamed to.
const KEPT: &str = "before-scars";

// Lines that spare a hook from starting the program when there is nothing to do.
const NO_SCARS: &str = r#"for file in .gitscars/scars/* .gitscars/memory/*; do [ -e "$file" ] && break; done
[ -e "$file" ] || exit 0
"#;
const IN_REBASE: &str = r#"# A rebase is dealt with once, at its end.
state=${GIT_DIR:-.git}/rebase-merge
[ -f "$state/author-script" ] && [ ! -f "$state/stopped-sha" ] && [ ! -f "$state/current-fixups" ] && exit 0
"#;
const PLAIN_COMMIT: &str = r#"for name in SQUASH_MSG MERGE_MSG rebase-merge scars/sources; do [ -e "${GIT_DIR:-.git}/$name" ] && break; name=; done
[ -d "${GIT_DIR:-.git}" ] && [ -z "$name" ] && [ "$2" != commit ] && exit 0
"#;

const LEFTHOOK_FILES: [&str; 5] =
    ["lefthook.yml", ".lefthook.yml", "lefthook.yaml", ".lefthook.yaml", "lefthook-local.yml"];

#[derive(Serialize)]
pub struct Status {
    pub hooks: Vec<HookStatus>,
    /// Whether the hooks can find `git-scars`.
    pub on_path: bool,
}

#[derive(Serialize)]
pub struct HookStatus {
    pub name: Hook,
    pub state: State,
    /// The hook's file or, if it has to be set up by hand, the file to edit.
    pub file: PathBuf,
    /// What to add to that file.
    pub lines: Option<String>,
}

impl Status {
    pub fn has(&self, hook: Hook) -> bool {
        self.hooks.iter().any(|status| status.name == hook && status.state == State::Installed)
    }
}

impl Hook {
    pub fn reads_input(self) -> bool {
        matches!(self, PostRewrite | PrePush)
    }

    fn call(self, arguments: &str) -> String {
        format!("if command -v git-scars >/dev/null; then git-scars hook run {self} {arguments}; fi")
    }

    /// `earlier` runs the hook that was there before, which is named by `$earlier`.
    fn script(self, earlier: &str) -> String {
        let (read, feed) = match self.reads_input() {
            true => ("input=$(cat; echo .)\n", "printf %s \"${input%.}\" | "),
            false => ("", ""),
        };
        let shortcut = match self {
            PreCommit => NO_SCARS,
            PrepareCommitMsg => &format!("{IN_REBASE}{PLAIN_COMMIT}"),
            PostCommit => IN_REBASE,
            PostApplypatch => "[ -f \"${GIT_DIR:-.git}/rebase-apply/rebasing\" ] && exit 0\n",
            PrePush => {
                "# Git does not tell this hook about a dry run.\n\
                 case \"$({ tr '\\0' ' ' </proc/$PPID/cmdline || ps -o args= -p $PPID; } 2>/dev/null) \" in *' --dry-run '* | *' -n '*) exit 0 ;; esac\n"
            }
            _ => "",
        };
        let missing = match self {
            CommitMsg | PostRewrite | PrePush => {
                "echo 'git scars: git-scars is not on PATH, so records are not checked, carried or pushed' >&2; "
            }
            _ => "",
        };
        let verdict = match self {
            PreCommit | CommitMsg => "# Only a refusal stops the commit, and never a crash.\n[ $? != 1 ]",
            _ => "exit 0",
        };
        format!(
            "#!/bin/sh\n{MARK} `git scars hook uninstall` undoes it.\n{read}earlier=${{0%/*}}/{self}.{KEPT}\n\
             if [ -x \"$earlier\" ]; then {feed}{earlier} \"$@\" || exit; fi\n{shortcut}\
             command -v git-scars >/dev/null || {{ {missing}exit 0; }}\n{feed}git-scars hook run {self} \"$@\"\n{verdict}\n"
        )
    }
}

fn text_of(file: &Path) -> String {
    fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default()
}

/// How to run an earlier hook under its new name. Scripts often look at their own name, so a shell
/// script is given its old one. `None` if it might look, and that cannot be done.
fn way_to_run(file: &Path) -> Option<String> {
    let text = text_of(file);
    let interpreter = text.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default().trim();
    let is_shell = interpreter.split([' ', '/']).any(|word| ["sh", "bash", "dash"].contains(&word));
    let by_name = text.contains("$0") || text.contains("${0");
    if is_shell && by_name && !file.is_symlink() && !text.contains("BASH_SOURCE") {
        Some(format!("SCARS_EARLIER=$earlier {interpreter} -c '. \"$SCARS_EARLIER\"' \"$0\""))
    } else {
        (!text.contains("basename") && !text.contains("0##")).then(|| "\"$earlier\"".to_owned())
    }
}

pub struct Hooks {
    directory: PathBuf,
    root: PathBuf,
    /// Whether other repositories use the directory too.
    shared: bool,
    /// Whether it is part of the working tree, where its files are the team's.
    versioned: bool,
}

impl Hooks {
    pub fn of(repo: &Repo) -> Result<Self> {
        let git = &repo.git;
        let root = git.root.clone().unwrap_or_else(|| git.git_dir.clone());
        let directory = root.join(git.command(["rev-parse", "--git-path", "hooks"]).text()?);
        let scope = git.command(["config", "--show-scope", "core.hooksPath"]).text().unwrap_or_default();
        let inside = directory.starts_with(&root);
        let shared = !inside && (scope.starts_with("global") || scope.starts_with("system"));
        Ok(Self { versioned: inside && !directory.starts_with(&git.common_dir), directory, root, shared })
    }

    /// The pre-commit framework runs `NAME.legacy` before its own hooks.
    fn slot(&self, hook: Hook) -> PathBuf {
        let file = self.directory.join(hook.as_str());
        if text_of(&file).contains("File generated by pre-commit") {
            file.with_extension("legacy")
        } else {
            file
        }
    }

    fn inspect(&self, name: Hook) -> HookStatus {
        let (slot, line) = (self.slot(name), name.call("\"$@\""));
        let lefthook = LEFTHOOK_FILES.iter().map(|file| self.root.join(file)).filter(|file| file.exists());
        let lefthook: Vec<_> = lefthook.collect();
        let husky =
            self.directory.ends_with(".husky/_").then(|| self.directory.with_file_name(name.as_str()));
        let runs_us = |file: &&PathBuf| text_of(file).contains(&format!("hook run {name}"));
        if let Some(file) = [&slot]
            .into_iter()
            .filter(|slot| is_executable(slot))
            .chain(&lefthook)
            .chain(&husky)
            .find(runs_us)
        {
            return HookStatus { name, state: State::Installed, file: file.clone(), lines: None };
        }
        let occupied = slot.symlink_metadata().is_ok() && !text_of(&slot).contains(MARK);
        let movable =
            || !self.versioned && way_to_run(&slot).is_some() && self.kept(name).symlink_metadata().is_err();
        let (file, lines) = match (husky, lefthook.into_iter().next()) {
            (Some(file), _) => (file, Some(line)),
            (_, Some(file)) => {
                let stdin = if name.reads_input() { "\n      use_stdin: true" } else { "" };
                (
                    file,
                    Some(format!(
                        "{name}:\n  commands:\n    git-scars:\n      run: {}{stdin}",
                        name.call("{0}")
                    )),
                )
            }
            _ if self.shared || (occupied && !movable()) => (slot, Some(line)),
            _ => (slot, None),
        };
        HookStatus { name, state: if lines.is_some() { State::Manual } else { State::Missing }, file, lines }
    }

    fn kept(&self, hook: Hook) -> PathBuf {
        self.directory.join(format!("{hook}.{KEPT}"))
    }

    pub fn status(&self) -> Status {
        let program = format!("git-scars{}", std::env::consts::EXE_SUFFIX);
        let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
            .any(|dir| dir.join(&program).is_file());
        Status { hooks: HOOKS.map(|hook| self.inspect(hook)).into(), on_path }
    }

    /// Installs the hooks that are missing, and renews our own.
    pub fn install(&self) -> Result<Status> {
        for HookStatus { name, state, file, .. } in self.status().hooks {
            let (kept, ours) = (self.kept(name), text_of(&file).contains(MARK));
            if state != State::Missing && !ours {
                continue;
            }
            if !ours && file.symlink_metadata().is_ok() {
                fs::rename(&file, &kept).map_err(Error::io(&file))?;
            }
            let script = name.script(&way_to_run(&kept).unwrap_or_else(|| "\"$earlier\"".to_owned()));
            files::replace(&file, |file| {
                #[cfg(unix)]
                file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
                std::io::Write::write_all(file, script.as_bytes())
            })?;
        }
        Ok(self.status())
    }

    /// Removes our hooks, and puts the earlier ones back.
    pub fn uninstall(&self) -> Result<Status> {
        for hook in HOOKS {
            let (file, kept) = (self.slot(hook), self.kept(hook));
            if text_of(&file).contains(MARK) {
                let undone = if kept.symlink_metadata().is_ok() {
                    fs::rename(&kept, &file)
                } else {
                    fs::remove_file(&file)
                };
                undone.map_err(Error::io(&file))?;
            }
        }
        Ok(self.status())
    }
}

fn is_executable(file: &Path) -> bool {
    #[cfg(unix)]
    return file
        .metadata()
        .is_ok_and(|meta| std::os::unix::fs::PermissionsExt::mode(&meta.permissions()) & 0o111 != 0);
    #[cfg(not(unix))]
    file.is_file()
}
