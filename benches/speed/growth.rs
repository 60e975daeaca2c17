//! Each kind of input at its usual size and at ten times that, under a cap on memory and time.

use std::path::Path;
use std::time::Instant;

use serde_json::json;

use crate::timing::{command, median, milliseconds_since, time};
use crate::{Failure, generate};

const MOST_MEGABYTES: usize = 2048;
const MOST_SECONDS: usize = 120;
/// Ten times the input may take this many times as long.
const MOST_GROWTH: f64 = 15.0;
const RUNS: usize = 3;

/// Fills a new repository with an input of some size.
type Prepare = fn(&Path, usize) -> Result<(), Failure>;

/// What there is more of, how much of it is usual, how it is made, and the calls that read it.
const INPUTS: [(&str, usize, Prepare, &[&str]); 14] = [
    ("Terms of one expression", 5_000, long_expression, &["guard --diff HEAD"]),
    ("Matches of a bad pattern", 5_000, many_matches, &["guard --diff HEAD", "scan"]),
    ("Matches on one line", 5_000, matches_on_one_line, &["guard --diff HEAD"]),
    (
        "Changed functions of a file",
        2_000,
        many_functions,
        &["guard --diff HEAD", "why app.py --symbol step_7"],
    ),
    ("Changed files", 300, many_files, &["guard --diff HEAD", "report --diff HEAD"]),
    ("Scar files", 100, scar_files, &["lint", "scan", "check"]),
    ("Scar files", 1_000, scar_files, &["lint", "scan", "check"]),
    ("Lines of a JSONL file", 1_000, appended_scars, &["reflex-check --task 'deploy unit7 untested'"]),
    ("Decision records", 100, decision_records, &["import docs"]),
    ("Trailers of a message", 90, long_message, &["validate <input"]),
    ("Words of a proposal", 2_000, long_proposal, &["guard --proposal @input"]),
    ("Lines of a log", 10_000, long_log, &["triage <input"]),
    ("Lines in an editor", 5_000, open_document, &["lsp <input"]),
    (
        "Commits",
        10_000,
        generate::history,
        &[
            "index --rebuild",
            "why crash of the ledger queue",
            "triage --error 'crash in area1/part1/file1.py:7'",
        ],
    ),
];

fn repeated(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn write(repo: &Path, file: &str, text: impl AsRef<[u8]>) -> Result<(), Failure> {
    let path = repo.join(file);
    std::fs::create_dir_all(path.parent().unwrap_or(repo))?;
    Ok(std::fs::write(path, text)?)
}

fn commit(repo: &Path, subject: &str) -> Result<(), Failure> {
    time(repo, "git add -A")?;
    time(repo, &format!("git commit -qm '{subject}'")).map(drop)
}

fn scar(repo: &Path, id: &str, pattern: &str, anchor: &str) -> Result<(), Failure> {
    let fields = json!({
        "schema_version": "1",
        "id": id,
        "title": format!("Keep the shell out of {id}"),
        "lesson": format!("A name with a semicolon in it ran as a command in {id}."),
        "severity": "high",
        "bad_pattern": pattern,
        "anchors": { "files": [anchor] },
        "trailers": ["Ruled-out: a shell pipeline | it cannot be quoted safely"],
        "verifier": { "result": "exception", "exception": "generated" },
        "review": { "status": "approved" },
        "lifecycle": { "state": "active" },
    });
    write(repo, &format!(".gitscars/scars/{id}.md"), format!("---\n{fields:#}\n---\n"))
}

/// One file with a past fix, a literal pattern and a pattern with holes.
fn project(repo: &Path) -> Result<(), Failure> {
    write(repo, "app.py", "def start(job):\n    return run(job.command, shell=True)\n")?;
    commit(repo, "Start jobs")?;
    write(repo, "app.py", "def start(job):\n    return run(split_safely(job.command))\n")?;
    scar(repo, "holes", "run($$$, shell=True)", "**/*.py")?;
    scar(repo, "literal", "shell=True", "**/*.py")?;
    commit(repo, "Fix a crash on names with a semicolon")
}

fn long_expression(repo: &Path, terms: usize) -> Result<(), Failure> {
    project(repo)?;
    let sum = repeated(terms, |n| format!(" + term_{n}"));
    write(repo, "app.py", format!("def start(job):\n    return run(job{sum}, shell=True)\n"))
}

fn many_matches(repo: &Path, matches: usize) -> Result<(), Failure> {
    project(repo)?;
    write(repo, "app.py", repeated(matches, |n| format!("run(job_{n}, shell=True)\n")))
}

fn matches_on_one_line(repo: &Path, matches: usize) -> Result<(), Failure> {
    project(repo)?;
    write(repo, "app.py", repeated(matches, |n| format!("run('job {n}', shell=True); ")))
}

fn functions(count: usize, limit: usize) -> String {
    repeated(count, |n| format!("def step_{n}(job):\n    return run(job.part_{n}, limit={limit})\n\n"))
}

fn many_functions(repo: &Path, count: usize) -> Result<(), Failure> {
    project(repo)?;
    write(repo, "app.py", functions(count, 1))?;
    commit(repo, "Add the steps")?;
    write(repo, "app.py", functions(count, 2))
}

fn many_files(repo: &Path, count: usize) -> Result<(), Failure> {
    project(repo)?;
    let write_all = |limit| {
        (0..count)
            .try_for_each(|n| write(repo, &format!("part{}/file{n}.py", n / 30), functions(5, limit + n)))
    };
    write_all(1)?;
    commit(repo, "Add the parts")?;
    write_all(2)
}

fn scar_files(repo: &Path, count: usize) -> Result<(), Failure> {
    for n in 0..count {
        let file = format!("part{}/file{n}.py", n / 30);
        write(repo, &file, functions(5, n))?;
        scar(repo, &format!("unit{n}"), &format!("launch_{n}($$$, shell=True)"), &file)?;
    }
    commit(repo, "Start")
}

fn appended_scars(repo: &Path, count: usize) -> Result<(), Failure> {
    let line = |n| {
        let (broke, lesson) = (format!("Deployed unit{n} untested"), format!("Test unit{n} before a deploy"));
        let scar = json!({ "id": format!("scar_{n:08x}"), "what_broke": broke, "never_again": lesson, "created_at": "2026-01-01T00:00:00Z" });
        format!("{scar}\n")
    };
    write(repo, ".gitscars/memory/scars.jsonl", repeated(count, line))?;
    commit(repo, "Start")
}

fn decision_records(repo: &Path, count: usize) -> Result<(), Failure> {
    project(repo)?;
    let text = |n| {
        format!(
            "# Queue of unit{n}\n\nStatus: accepted\n\n## Decision\n\nWe use NATS for unit{n}.\n\n## Options\n\n- NATS\n- Kafka\n"
        )
    };
    (0..count).try_for_each(|n| write(repo, &format!("docs/{n}-queue.md"), text(n)))
}

fn with_input(repo: &Path, input: String) -> Result<(), Failure> {
    project(repo)?;
    write(repo, "input", input)
}

fn long_message(repo: &Path, trailers: usize) -> Result<(), Failure> {
    with_input(
        repo,
        format!("Change\n\n{}", repeated(trailers, |n| format!("Warn: unit{n} must start first\n"))),
    )
}

fn long_proposal(repo: &Path, words: usize) -> Result<(), Failure> {
    with_input(repo, repeated(words / 8, |n| format!("Then we add a shell pipeline to unit{n}. ")))
}

fn long_log(repo: &Path, lines: usize) -> Result<(), Failure> {
    let failure = |n| {
        format!(
            "Traceback (most recent call last):\n  File \"app.py\", line 2, in start\n  File \"lib{n}.py\", line {n}, in step_{n}\nValueError: job {n} has a semicolon\n"
        )
    };
    with_input(repo, repeated(lines / 4, failure))
}

fn open_document(repo: &Path, lines: usize) -> Result<(), Failure> {
    let uri = format!("file://{}", repo.join("app.py").display());
    let document = json!({ "uri": uri, "languageId": "", "version": 0, "text": functions(lines / 3, 1) });
    let messages = [
        json!({ "id": 1, "method": "initialize", "params": { "capabilities": {} } }),
        json!({ "method": "initialized", "params": {} }),
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
        json!({ "id": 2, "method": "textDocument/hover", "params": { "textDocument": { "uri": uri }, "position": { "line": 1, "character": 0 } } }),
    ];
    let framed = messages
        .map(|message| message.to_string())
        .map(|text| format!("Content-Length: {}\r\n\r\n{text}", text.len()));
    with_input(repo, framed.concat())
}

/// How many milliseconds a call takes within the caps.
fn capped(repo: &Path, call: &str) -> Result<f64, Failure> {
    time(repo, "git clean -fdq .gitscars")?;
    let script = format!(
        "ulimit -d {}; exec timeout {MOST_SECONDS} git-scars {call} >/dev/null",
        MOST_MEGABYTES * 1024
    );
    let (mut shell, start) = (command(repo, "sh -c")?, Instant::now());
    let done = shell.arg(script).output()?;
    match done.status.code() {
        Some(0..=2) => Ok(milliseconds_since(start)),
        _ => Err(format!("{call}: {}: {}", done.status, String::from_utf8_lossy(&done.stderr)).into()),
    }
}

fn times(prepare: Prepare, size: usize, calls: &[&str]) -> Result<Vec<f64>, Failure> {
    let scratch = tempfile::tempdir()?;
    let repo = scratch.path();
    time(repo, "git init -q -b main")?;
    crate::configure(repo)?;
    prepare(repo, size)?;
    calls
        .iter()
        .map(|call| Ok(median((0..RUNS).map(|_| capped(repo, call)).collect::<Result<_, _>>()?)))
        .collect()
}

/// Prints a row for each input whose name starts with one of these words, or for all.
pub fn run(wanted: &[String]) -> Result<(), Failure> {
    println!(
        "| Input | Usual size | Call | Time | At ten times the size | Ratio |\n|---|---|---|---|---|---|"
    );
    let mut steepest: f64 = 0.0;
    for (name, size, prepare, calls) in INPUTS {
        if !wanted.is_empty() && !wanted.iter().any(|word| name.starts_with(word)) {
            continue;
        }
        let (usual, tenfold) = (times(prepare, size, calls)?, times(prepare, size * 10, calls)?);
        for (call, (usual, tenfold)) in calls.iter().zip(usual.into_iter().zip(tenfold)) {
            let command = call.split(' ').next().unwrap_or(call);
            println!(
                "| {name} | {size} | `{command}` | {usual:.0} ms | {tenfold:.0} ms | {:.1} |",
                tenfold / usual
            );
            steepest = steepest.max(tenfold / usual);
        }
    }
    if steepest > MOST_GROWTH {
        Err(format!("a call took over {MOST_GROWTH} times as long").into())
    } else {
        Ok(())
    }
}
