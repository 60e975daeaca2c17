//! Times the everyday calls beside git itself, on a generated history.
//!
//! `cargo bench --bench speed -- [COMMITS]`

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

type Failure = Box<dyn std::error::Error>;

const BINARY: &str = env!("CARGO_BIN_EXE_git-scars");
const FLOOR: &str = "git log -1 --format=%B";
const WORDS: [&str; 16] = [
    "batch", "cursor", "digest", "export", "filter", "gateway", "header", "invoice", "job", "key", "ledger",
    "mirror", "queue", "replica", "socket", "tenant",
];

/// A small deterministic generator, so that every run has the same history.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn phrase(&mut self) -> String {
        format!(
            "{} the {} {} of unit{}",
            WORDS[self.below(16)],
            WORDS[self.below(16)],
            WORDS[self.below(16)],
            self.below(5000)
        )
    }
}

fn command(repo: &Path, line: &str) -> Result<Command, Failure> {
    let words = shlex::split(line).ok_or("unbalanced quotes")?;
    let own = Path::new(BINARY).parent().map(Path::to_owned);
    let path = std::env::join_paths(
        own.into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())),
    )?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(repo).env("PATH", path).env("GIT_CONFIG_GLOBAL", repo.join("none"));
    Ok(command)
}

/// How many milliseconds a command takes.
fn time(repo: &Path, line: &str) -> Result<f64, Failure> {
    let (mut command, start) = (command(repo, line)?, Instant::now());
    let output = command.output()?;
    match output.status.code() {
        Some(0 | 1) => Ok(start.elapsed().as_secs_f64() * 1000.0),
        _ => Err(format!("{line}: {}", String::from_utf8_lossy(&output.stderr)).into()),
    }
}

fn file(n: usize) -> String {
    format!("area{}/part{}/file{n}.py", n % 20, n % 199)
}

/// A file for every 20 commits, a record in every tenth commit, and edits that favour a few files.
fn generate(repo: &Path, commits: usize) -> Result<(), Failure> {
    for line in [
        "git init -q -b main",
        "git config user.name dev",
        "git config user.email dev@example.com",
        "git config gc.auto 0",
    ] {
        time(repo, line)?;
    }
    let mut import = command(repo, "git fast-import --quiet")?.stdin(Stdio::piped()).spawn()?;
    let (mut out, mut dice, files) =
        (BufWriter::new(import.stdin.take().ok_or("no pipe")?), Dice(1), commits / 20 + 1);
    for n in 0..commits {
        let mut message = format!("Change {n}\n\nWe {}.\n", dice.phrase());
        if n % 10 == 1 {
            let [a, b, c] = [(); 3].map(|()| dice.phrase());
            message += &format!("\nRuled-out: {a} | it would {b}\nWarn: do not {c}\nRecord-Id: r-{n:08}\n");
        }
        write!(
            out,
            "commit refs/heads/main\ncommitter dev <dev@example.com> {} +0000\ndata {}\n{message}",
            1_000_000_000 + n * 60,
            message.len()
        )?;
        let touched: Vec<_> = if n == 0 {
            (0..files).collect()
        } else {
            (0..=n % 3).map(|_| dice.below(files).pow(2) / files).collect()
        };
        for k in touched {
            let source: String =
                (0..12).map(|line| format!("def step_{k}_{line}(value):\n    return value\n")).collect();
            write!(out, "M 644 inline {}\ndata <<END\n{source}EDITED_IN = {n}\nEND\n", file(k))?;
        }
    }
    drop(out);
    import.wait()?;
    time(repo, "git reset -q --hard").map(drop)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Runs a call and its baseline in turns, each after `prepare`.
fn compare(
    repo: &Path,
    name: &str,
    [ours, baseline, prepare]: [&str; 3],
    runs: usize,
) -> Result<(), Failure> {
    let timed = |line: &str| {
        if prepare.is_empty() { time(repo, line) } else { time(repo, prepare).and_then(|_| time(repo, line)) }
    };
    let samples =
        (0..runs).map(|_| Ok((timed(ours)?, timed(baseline)?))).collect::<Result<Vec<_>, Failure>>()?;
    let (ours, baseline) = samples.into_iter().unzip();
    let (ours, baseline) = (median(ours), median(baseline));
    println!("| {name} | {ours:.1} ms | {baseline:.1} ms | {:.1} |", ours / baseline);
    Ok(())
}

fn main() -> Result<(), Failure> {
    let commits = std::env::args().skip(1).find_map(|arg| arg.parse().ok()).unwrap_or(100_000);
    let scratch = tempfile::tempdir()?;
    let repo = scratch.path();
    generate(repo, commits)?;
    let (typical, hottest) =
        (format!("git-scars inject {}", file(commits / 400)), format!("git-scars inject {}", file(0)));
    println!("| Call | Time | Baseline | Ratio |\n|---|---|---|---|");
    compare(
        repo,
        "Index from nothing",
        ["git-scars index --rebuild", "git log --format=%(trailers)", ""],
        3,
    )?;
    compare(repo, "`inject`, a typical file", [&typical, FLOOR, ""], 31)?;
    compare(repo, "`query`, a typical file", [&typical.replace("inject", "query --json"), FLOOR, ""], 31)?;
    compare(repo, "`inject`, the hottest file", [&hottest, FLOOR, ""], 31)?;
    compare(
        repo,
        "`guard`, the whole repository",
        ["git-scars guard --proposal 'batch the ledger queue of unit7'", FLOOR, ""],
        31,
    )?;
    compare(repo, "`inject` after a commit", [&typical, FLOOR, "git commit -q --allow-empty -m Tick"], 15)?;
    compare(repo, "`inject` after a switch", [&typical, FLOOR, "git switch -q --detach HEAD~20"], 7)?;

    time(repo, "git switch -q main")?;
    time(repo, "git-scars hook install")?;
    let unhooked = |line: &str| line.replacen("git", "git -c core.hooksPath=none", 1);
    let edit = format!("sh -c 'echo \"x = $$\" >>{0} && git add {0}'", file(commits / 400));
    compare(
        repo,
        "A commit, with hooks and without",
        ["git commit -q -m Edit", &unhooked("git commit -q -m Edit"), &edit],
        15,
    )?;
    let rebase = "git rebase -q --force-rebase HEAD~100";
    compare(repo, "A rebase of 100 commits, with hooks and without", [rebase, &unhooked(rebase), ""], 9)?;

    std::fs::create_dir_all(repo.join(".gitscars/scars"))?;
    for n in 0..200 {
        let fields = format!(
            "id: scar-{n}\nlesson: Mind {}\nanchors:\n  files: [{}]\n  symbols: [step_{n}_3]",
            Dice(n as u64).phrase(),
            file(n)
        );
        let state = "review:\n  status: approved\nlifecycle:\n  state: active";
        std::fs::write(
            repo.join(format!(".gitscars/scars/{n}.md")),
            format!("---\n{fields}\n{state}\n---\n"),
        )?;
    }
    let scarred = format!("git-scars inject {}", file(150));
    compare(repo, "`inject`, with 200 scar files", [&scarred, FLOOR, ""], 31)?;
    compare(repo, "`recall`, with 200 scar files", [&scarred.replace("inject", "recall"), FLOOR, ""], 31)
}
