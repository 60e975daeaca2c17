//! Whether the push that started a hook is a dry run. Git does not say, so its command line has to.
//!
//! Git starts a process of its own for an alias, and hook managers stand between git and us. So the
//! nearest `git push` among our ancestors has the options that count.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use git_scars::clone::PushMode;

/// No chain of hook managers and shells is longer.
const MOST_ANCESTORS: usize = 16;
/// Git's own options that take the next word for their value.
const GIT_OPTIONS_WITH_VALUE: [&str; 7] =
    ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"];
/// The same for `git push`.
const PUSH_OPTIONS_WITH_VALUE: [&str; 5] =
    ["--push-option", "--repo", "--receive-pack", "--exec", "--recurse-submodules"];

struct Process {
    parent: u32,
    arguments: Vec<String>,
}

fn process(id: u32) -> Option<Process> {
    if Path::new("/proc/self/stat").exists() {
        let stat = std::fs::read(format!("/proc/{id}/stat")).ok()?;
        // The name before them is in parentheses, and may have anything in it.
        let parent =
            String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?;
        let line = std::fs::read(format!("/proc/{id}/cmdline")).ok()?;
        return Some(Process {
            parent,
            arguments: String::from_utf8_lossy(&line).split('\0').map(str::to_owned).collect(),
        });
    }
    let listed = Command::new("ps")
        .args(["-ww", "-o", "ppid=", "-o", "args=", "-p", &id.to_string()])
        .output()
        .ok()?;
    let listed = String::from_utf8_lossy(&listed.stdout);
    let mut words = listed.split_whitespace();
    Some(Process { parent: words.next()?.parse().ok()?, arguments: words.map(str::to_owned).collect() })
}

/// The words after `push`, if this is the command line of a push.
fn push_options(arguments: &[String]) -> Option<&[String]> {
    let (program, mut rest) = arguments.split_first()?;
    match Path::new(program).file_stem()?.to_str()? {
        "git-push" => return Some(rest),
        "git" => {}
        _ => return None,
    }
    while rest.first()?.starts_with('-') {
        rest = rest.get(if GIT_OPTIONS_WITH_VALUE.contains(&rest[0].as_str()) { 2 } else { 1 }..)?;
    }
    (rest[0] == "push").then(|| &rest[1..])
}

/// Git takes any unique start of a long option, and several short ones in one word. The last counts.
fn is_dry_run(options: &[String]) -> bool {
    let abbreviates =
        |word: &str, option: &str, shortest: &str| word.starts_with(shortest) && option.starts_with(word);
    let (mut dry, mut words) = (false, options.iter().take_while(|word| *word != "--"));
    while let Some(word) = words.next() {
        if abbreviates(word, "--dry-run", "--dr") {
            dry = true;
        } else if abbreviates(word, "--no-dry-run", "--no-dr") {
            dry = false;
        } else if PUSH_OPTIONS_WITH_VALUE.iter().any(|option| abbreviates(word, option, &option[..4])) {
            words.next();
        } else if let Some(letters) = word.strip_prefix('-').filter(|letters| !letters.starts_with('-')) {
            let (flags, value) =
                letters.split_once('o').map_or((letters, None), |(flags, value)| (flags, Some(value)));
            dry |= flags.contains('n');
            if value == Some("") {
                words.next();
            }
        }
    }
    dry
}

/// The id of the `git push` that started us, and whether it is a dry run.
fn calling_push() -> Option<(u32, bool)> {
    let mut id = std::process::id();
    for _ in 0..MOST_ANCESTORS {
        let ancestor = process(id)?;
        if let Some(options) = push_options(&ancestor.arguments) {
            return Some((id, is_dry_run(options)));
        }
        id = ancestor.parent;
    }
    None
}

pub fn id_of_calling_push() -> Option<u32> {
    calling_push().map(|(id, _)| id)
}

pub fn of_calling_push() -> PushMode {
    match calling_push() {
        Some((_, true)) => PushMode::DryRun,
        None if process(std::process::id()).is_none() => PushMode::Unknown,
        // Another client may have started the hook, and none of those does so for a dry run.
        _ => PushMode::Real,
    }
}

pub fn wait_for_push(id: u32) {
    while process(id).is_some_and(|process| push_options(&process.arguments).is_some()) {
        std::thread::sleep(Duration::from_millis(10));
    }
}
