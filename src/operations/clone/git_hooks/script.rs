//! The shell scripts that git starts. Each leaves git, and any hook that was there before, doing what
//! they would have done without it.

use super::Hook;
use crate::protocol::text;

const SHEBANG: &str = "#!/bin/sh";
pub const MARK: &str = "# Written by `git scars hook install`.";
/// What the hooks folder's name is extended by, for the folder that earlier hooks move to.
pub const KEPT: &str = "before-scars";

/// Our lines run in a subshell, so that their `exit` does not pass over a line that is added below.
const OPENING: &str = "(\nstatus=0\n";
const CLOSING: &str = ") || exit\n";
/// Starts the last of our lines, whose checksum tells a script that someone has edited from an outdated one.
const CHECKSUM: &str = "# Add your own lines outside these parentheses. Checksum: ";

/// In that folder: an empty file for each neighbour that had to be copied.
pub const COPIES: &str = ".copies";

/// Runs the earlier hook, which has kept its name and its depth below the git directory. Links to
/// its old neighbours let it find whatever it used to find beside itself.
///
/// In Git for Windows `ln` makes no symbolic links. There a shell script that asks for its own folder is read by its
/// shell with `$0` as it used to be. Any other hook gets copies of the neighbours, made of hard links. Only a file that
/// has been replaced is copied again, since another commit may be using the rest. No copy has the name of a kept hook.
/// That git also looks an interpreter up by its name alone, and drops its options.
const EARLIER: &str = r##"hooks=${0%/*}
[ -d "$hooks.before-scars" ] || hooks=$(git rev-parse --git-path hooks)
kept=$hooks.before-scars
[ ! -d "$kept" ] || for file in "$hooks"/* "$hooks"/.[!.]*; do
    name=${file##*/}
    case $name in *.sample) continue ;; esac
    [ -e "$file" ] && [ ! -e "$kept/$name" ] && [ ! -L "$kept/$name" ] || continue
    if [ ! -d "$kept/.copies" ]; then
        ln -s "../${hooks##*/}/$name" "$kept/$name"
        [ ! -L "$kept/$name" ] || continue
        rm -rf "$kept/$name"; mkdir "$kept/.copies"
    fi
    case $name in OURS) ;; *) true >"$kept/.copies/$name" ;; esac
done 2>/dev/null
drop_replaced() {
    if [ -d "$kept/$1" ] && [ -d "$hooks/$1" ]; then
        for file in "$kept/$1"/* "$kept/$1"/.[!.]*; do [ ! -e "$file" ] || drop_replaced "${file#"$kept"/}"; done
    else
        [ "$kept/$1" -ef "$hooks/$1" ] || rm -rf "$kept/$1"
    fi
}
earlier() {
    [ -d "$kept/.copies" ] || { "$kept/NAME" "$@"; return; }
    read -r interpreter <"$kept/NAME"
    case $interpreter in "#!"*) interpreter=${interpreter#??} ;; *) interpreter= ;; esac
    if [ "$OS" = Windows_NT ]; then
        interpreter=${interpreter%[![:graph:]]}; interpreter=${interpreter##*[/\\]}
        case $interpreter in "env "*) ;; *) interpreter=${interpreter%% *} ;; esac
    fi
    case " ${interpreter%.exe} " in *[/\ ]sh\ * | *[/\ ]bash\ *)
        if grep -qE 'dirname|[$][{]0%|[$]0"?[.]' "$kept/NAME" && ! grep -q BASH_SOURCE "$kept/NAME"; then
            $interpreter -c '. "${0%/*}.before-scars/NAME"' "$hooks/NAME" "$@"; return
        fi ;;
    esac
    for mark in "$kept"/.copies/* "$kept"/.copies/.[!.]*; do
        name=${mark##*/}
        [ -e "$mark" ] && [ ! "$kept/$name" -ef "$hooks/$name" ] || continue
        drop_replaced "$name"
        cp -Rplu "$hooks/$name" "$kept" || cp -Rpu "$hooks/$name" "$kept"
    done 2>/dev/null
    $interpreter "$kept/NAME" "$@"
}
if [ -x "$kept/NAME" ]; then FEEDearlier "$@"; status=$?; fi
"##;

/// Git LFS installs its hooks when it is first used, unless a hook is there already.
const LFS: &str = r#"# Git LFS cannot install its own hook while this one is here.
if [ -d "FOLDER/lfs" ] && command -v git-lfs >/dev/null; then FEEDgit lfs NAME "$@"; status=$?; fi
"#;

/// In the clone's state: the path of the program that installed the hooks.
pub const PROGRAM_NOTE: &str = "program";

const FIND_PROGRAM: &str = r#"# The program that installed this serves where PATH has none, or only npm's slow launcher.
common=${GIT_DIR:-.git}
[ -d "$common/objects" ] || common=$(git rev-parse --git-common-dir)
program=
[ ! -f "$common/scars/program" ] || IFS= read -r program <"$common/scars/program"
case $program in *node_modules*) ;; *) ! command -v git-scars >/dev/null || program= ;; esac
[ -x "$program" ] || program=git-scars
if ! command -v "$program" >/dev/null; then
"#;

// Lines that spare a hook from starting the program when there is nothing to do.
const NO_SCARS: &str = r#"for file in .gitscars/scars/* .gitscars/memory/* "${GIT_DIR:-.git}/info/sparse-checkout"; do [ -e "$file" ] && break; done
[ -e "$file" ] || exit 0
"#;
const IN_REBASE: &str = r#"# A rebase is dealt with once, at its end.
state=${GIT_DIR:-.git}/rebase-merge
[ -f "$state/author-script" ] && [ ! -f "$state/stopped-sha" ] && [ ! -f "$state/current-fixups" ] && exit $status
"#;
/// Git sets this variable so when it will open no editor.
const UNLESS_EDITED: &str = r#"&& [ "$GIT_EDITOR" = : ] && exit"#;
const PLAIN_COMMIT: &str = r#"for name in SQUASH_MSG MERGE_MSG rebase-merge scars/sources scars/template scars/draft; do [ -e "${GIT_DIR:-.git}/$name" ] && break; name=; done
[ -d "${GIT_DIR:-.git}" ] && [ -z "$name" ] && [ "$2" != commit ] && [ "$2" != template ] && { [ "$2" != message ] || [ "$GIT_EDITOR" = : ]; } && exit 0
"#;
/// `commit-msg` leaves word for `post-commit`, which holds for one commit.
const FORGET_PLAIN: &str = r#"plain=${GIT_DIR:-.git}/scars/plain
[ ! -s "$plain" ] || true >"$plain"
"#;
const IS_PLAIN: &str = r#"plain=${GIT_DIR:-.git}/scars/plain
[ -s "$plain" ] && true >"$plain" && exit $status
"#;
const IN_APPLYING_REBASE: &str = "[ -f \"${GIT_DIR:-.git}/rebase-apply/rebasing\" ] && exit $status\n";

/// Our own refs move while the notes are published.
const NO_BRANCH: &str = r#"case "$1 $input" in "committed "*" refs/remotes/"* | "committed "*" refs/heads/"* | "committed "*" HEAD"*) ;; *) exit $status ;; esac
"#;
/// The hook inherits git's connection to the server, which a process that outlasts it must not hold open.
const WITHOUT_CONNECTION: &str = " 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-";

/// What ran at a hook before ours was there.
#[derive(Clone, Copy, PartialEq)]
pub enum Predecessor {
    None,
    /// A hook that was moved aside.
    Moved,
    /// A hook manager that is still there, and calls ours.
    Manager,
}

const PREDECESSORS: [Predecessor; 3] = [Predecessor::None, Predecessor::Moved, Predecessor::Manager];

/// What has become of a script that we wrote.
#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    Current,
    /// Our lines differ from today's, and there are no others around them.
    Outdated,
    /// Someone has added lines before or after ours, and they all run.
    Extended {
        is_outdated: bool,
    },
    /// Someone has added lines that may not run, or may keep ours from running.
    Altered,
}

/// What a script has before our lines, those lines, and what it has after them.
pub fn around_our_lines(text: &str) -> Option<(&str, &str, &str)> {
    let start = text.find(OPENING)?;
    let end = start + text[start..].find(CLOSING)? + CLOSING.len();
    Some((&text[..start], &text[start..end], &text[end..]))
}

/// Our lines as they stand in a script.
fn sealed(lines: &str) -> String {
    format!("{lines}{CHECKSUM}{:016x}\n{CLOSING}", text::hash(lines))
}

/// Whether an edit of our lines would show in this script.
pub fn has_checksum(script: &str) -> bool {
    script.contains(CHECKSUM)
}

impl Hook {
    /// The condition of a script that has our mark.
    pub(super) fn condition(self, text: &str) -> Condition {
        let Some((before, ours, after)) = around_our_lines(text) else {
            return if has_checksum(text) { Condition::Altered } else { Condition::Outdated };
        };
        let is_edited = ours.split_once(CHECKSUM).is_some_and(|(lines, _)| sealed(lines) != ours);
        let leaves = |line: &str| line == "exit" || line.starts_with("exit ") || line.starts_with("exec ");
        if is_edited || before.lines().any(leaves) {
            return Condition::Altered;
        }
        let is_outdated = !PREDECESSORS.iter().any(|predecessor| self.script(*predecessor).ends_with(ours));
        let is_added = |line: &str| !(line.trim().is_empty() || line == SHEBANG || line.starts_with(MARK));
        if before.lines().chain(after.lines()).any(is_added) {
            Condition::Extended { is_outdated }
        } else if is_outdated {
            Condition::Outdated
        } else {
            Condition::Current
        }
    }

    /// Whether git heeds its exit status.
    fn can_abort(self) -> bool {
        matches!(self, Self::PreCommit | Self::PrepareCommitMsg | Self::CommitMsg | Self::PrePush)
    }

    /// The line that runs us from someone else's script.
    pub(super) fn call(self, arguments: &str) -> String {
        format!("if command -v git-scars >/dev/null; then git-scars hook run {self} {arguments}; fi")
    }

    fn before_us(self, predecessor: Predecessor) -> String {
        match (predecessor, self) {
            (Predecessor::Moved, _) => EARLIER
                .replace("OURS", &Vec::from_iter(Self::VARIANTS.iter().map(|hook| hook.as_str())).join("|")),
            (Predecessor::None, Self::PrePush) => LFS.replace("FOLDER", "$(git rev-parse --git-common-dir)"),
            // These only make lockable files read-only, which is not worth a process to ask for the folder.
            (Predecessor::None, Self::PostCommit | Self::PostMerge) => LFS.replace("FOLDER", "${0%/*}/.."),
            _ => String::new(),
        }
    }

    fn shortcuts(self) -> String {
        match self {
            Self::PreCommit => NO_SCARS.to_owned(),
            Self::PrepareCommitMsg => {
                format!("{FORGET_PLAIN}{}{PLAIN_COMMIT}", IN_REBASE.replace("&& exit", UNLESS_EDITED))
            }
            Self::PostCommit => format!("{IN_REBASE}{IS_PLAIN}"),
            Self::ReferenceTransaction => NO_BRANCH.to_owned(),
            Self::PrePush => format!("export {}=$PPID\n", Self::PARENT_VARIABLE),
            Self::PostApplypatch => IN_APPLYING_REBASE.to_owned(),
            _ => String::new(),
        }
    }

    pub(super) fn script(self, predecessor: Predecessor) -> String {
        let mut script = OPENING.to_owned();
        let feed = if self.reads_input() { "printf %s \"${input%.}\" | " } else { "" };
        if self.reads_input() {
            script += "input=$(cat; echo .)\n";
        }
        script += &self.before_us(predecessor).replace("NAME", self.as_str()).replace("FEED", feed);
        if self.can_abort() {
            script += "[ $status = 0 ] || exit $status\n";
        }
        script += &self.shortcuts();
        script += FIND_PROGRAM;
        if matches!(self, Self::CommitMsg | Self::PostRewrite | Self::PrePush) {
            script += "    echo 'git scars: git-scars is not on PATH, so records are not checked, carried or pushed' >&2\n";
        }
        let closing = if self == Self::PrePush { WITHOUT_CONNECTION } else { "" };
        script += &format!("    exit $status\nfi\n{feed}\"$program\" hook run {self} \"$@\"{closing}\n");
        script += match self {
            Self::PreCommit | Self::CommitMsg => {
                "# Only a refusal stops the commit, and never a crash.\n[ $? != 1 ]\n"
            }
            Self::PrePush => "# Only a refusal stops the push, and never a crash.\n[ $? != 1 ]\n",
            _ => "exit $status\n",
        };
        format!("{SHEBANG}\n{MARK} `git scars hook uninstall` undoes it.\n{}", sealed(&script))
    }
}
