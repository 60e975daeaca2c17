//! Times the everyday calls beside git itself, in a clone of a repository or in a generated history.
//!
//! `cargo bench --bench speed -- REPOSITORY|COMMITS [index] [calls] [editor] [hooks]`
//!
//! `cargo bench --bench speed -- growth [INPUT]...`

mod editor;
mod generate;
mod growth;
mod timing;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use timing::{Race, output, time};

type Failure = Box<dyn std::error::Error>;

const FLOOR: &str = "git log -1 --format=%B";
const SOURCE_EXTENSIONS: [&str; 6] = ["c", "go", "js", "py", "rs", "ts"];
const PARTS: [&str; 4] = ["index", "calls", "editor", "hooks"];
const REBASED: usize = 100;

/// Of the source files in the latest commits, the one that changed most often, and the one in the middle.
struct Files {
    hottest: String,
    typical: String,
}

impl Files {
    fn of(repo: &Path) -> Result<Self, Failure> {
        let log = output(repo, "git log -20000 --no-renames --format= --name-only")?;
        let is_source =
            |file: &&str| SOURCE_EXTENSIONS.iter().any(|ending| file.ends_with(&format!(".{ending}")));
        let mut counts = BTreeMap::new();
        log.lines().filter(is_source).for_each(|file| *counts.entry(file).or_insert(0) += 1);
        let mut files: Vec<_> = counts.keys().filter(|file| repo.join(file).is_file()).collect();
        files.sort_by_key(|file| Reverse(counts[*file]));
        let hottest = files.first().ok_or("there is no source file")?.to_string();
        Ok(Self { hottest, typical: files[files.len() / 2].to_string() })
    }
}

fn index(repo: &Path) -> Result<(), Failure> {
    let cold = |name, ours, baseline| Race {
        name,
        ours,
        baseline,
        prepare: Some("rm -rf .git/scars/index"),
        runs: 1,
    };
    let (records, gate) =
        ("git-scars query -n 1 --kind warn --task unit7", "git-scars guard --diff HEAD~5..HEAD");
    let races = [
        cold("Cold: records, beside `git log --name-only`", records, "git log --name-only"),
        cold("Cold: `guard` on five commits, beside a full `git log`", gate, "git log --format=%(trailers)"),
        cold("Cold: `index`, beside a full `git log`", "git-scars index", "git log --format=%(trailers)"),
        cold("Cold: `index`, beside `git log -p`", "git-scars index", "git log -p"),
    ];
    races.iter().try_for_each(|race| race.run(repo))
}

fn calls(repo: &Path, Files { hottest, typical }: &Files) -> Result<(), Failure> {
    let warm = |name, ours: &str, prepare| Race { name, ours, baseline: FLOOR, prepare, runs: 31 }.run(repo);
    let inject = format!("git-scars inject {typical}");
    warm("`inject`, a typical file", &inject, None)?;
    warm("`query`, a typical file", &format!("git-scars query --json {typical}"), None)?;
    warm("`guard` on a proposal", "git-scars guard --proposal 'batch the ledger queue of unit7'", None)?;
    warm("`inject`, the hottest file", &format!("git-scars inject {hottest}"), None)?;
    warm("`query`, the hottest file", &format!("git-scars query --json {hottest}"), None)?;
    warm("A question in words", "git-scars why crash when the queue is empty", None)?;
    warm(
        "`triage`, a frame in the hottest file",
        &format!("git-scars triage --error 'crash at {hottest}:7'"),
        None,
    )?;
    warm("`inject` after a commit", &inject, Some("git commit -q --allow-empty -m Tick"))
}

fn hooks(repo: &Path, Files { typical, .. }: &Files) -> Result<(), Failure> {
    let with_hooks_in =
        |folder: &str, line: &str| line.replacen("git", &format!("git -c core.hooksPath={folder}"), 1);
    let edit = format!("sh -c 'echo \"x = $$;\" >>{typical} && git add {typical}'");
    let (commit, rebase) = ("git commit -q -m Edit", &format!("git rebase -q --force-rebase HEAD~{REBASED}"));
    for _ in 0..REBASED {
        time(repo, &edit)?;
        time(repo, commit)?;
    }
    time(repo, "git-scars hook install")?;
    time(repo, "cp -r .git/hooks .git/empty")?;
    for hook in repo.join(".git/empty").read_dir()? {
        std::fs::write(hook?.path(), "#!/bin/sh\n")?;
    }
    time(repo, "git status")?;

    let race = |name, ours, folder, prepare, runs| {
        Race { name, ours, baseline: &with_hooks_in(folder, ours), prepare, runs }.run(repo)
    };
    race("A commit, beside one without hooks", commit, "none", Some(&edit), 21)?;
    race("A rebase of 100 commits, beside one without hooks", rebase, "none", None, 5)?;
    race("The same, beside empty hook scripts", rebase, ".git/empty", None, 5)
}

fn configure(repo: &Path) -> Result<(), Failure> {
    for setting in ["user.name dev", "user.email dev@example.com", "gc.auto 0", "maintenance.auto false"] {
        time(repo, &format!("git config {setting}"))?;
    }
    Ok(())
}

fn main() -> Result<(), Failure> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let (source, parts) =
        arguments.split_first().ok_or("give a repository, a number of commits, or `growth`")?;
    if source == "growth" {
        return growth::run(parts);
    }
    let is_wanted = |part: &str| parts.is_empty() || parts.iter().any(|wanted| wanted == part);

    let scratch = tempfile::tempdir()?;
    let repo = scratch.path();
    if let Ok(commits) = source.parse() {
        generate::history(repo, commits)?;
    } else {
        time(
            repo,
            &format!("git clone -q {} .", shlex::try_quote(&std::path::absolute(source)?.to_string_lossy())?),
        )?;
        time(repo, "git remote remove origin")?;
    }
    configure(repo)?;
    let files = Files::of(repo)?;

    println!("| Call | Time | Baseline | Ratio |\n|---|---|---|---|");
    for part in PARTS.into_iter().filter(|part| is_wanted(part)) {
        if part != "index" {
            time(repo, "git-scars index")?;
        }
        match part {
            "index" => index(repo)?,
            "calls" => calls(repo, &files)?,
            "editor" => editor::run(repo, &files.hottest)?,
            _ => hooks(repo, &files)?,
        }
    }
    Ok(())
}
