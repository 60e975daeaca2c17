//! What people read: standard output, standard error and the exit code of each view, on one small history.
//!
//! After a deliberate change, run the tests with `INSTA_UPDATE=always` and read the diff of `snapshots/`.

use crate::support::{Output, Repo, record, scar};

const POOL: &str = "\
def release(pool, connection):
    pool.idle.append(connection)
    pool.count_in_use -= 1
    notify_waiters(pool.waiters)
    return pool
";
const FIX: &str = "Fix a crash when a closed connection is reused

The pool handed out sockets that the server had closed.

Fixes #12
";
const RUN: &str = "import subprocess\n\n\ndef run(key):\n    return subprocess.run(['ls', key])\n";
const RETRY: &str = "def charge(card):\n    return gateway.send(card, idempotency_key=card.key)\n";
const TRACE: &str = "\
Traceback (most recent call last):
  File \"/srv/shop/pool.py\", line 4, in release
    pool.idle.append(connection.reset_state())
ConnectionError: the connection is closed
";

/// A tested fix whose twin is unfixed, a record on a commit, and a scar file with a bad pattern.
fn shop() -> Repo {
    let repo = Repo::hooked();
    repo.git("config scars.adviceWait 60000");
    repo.write("run.py", RUN);
    repo.write("charge.py", RETRY.replace(", idempotency_key=card.key", ""));
    repo.write("spare.py", POOL);
    repo.write("pytest.ini", "[pytest]\n");
    repo.commit("pool.py", POOL, "Keep connections in a pool");
    let checked = "    if connection.is_closed():\n        return discard_connection(pool, connection)\n    \
                   pool.idle.append(connection.reset_state())";
    repo.write("tests/test_pool.py", "def test_closed():\n    assert release(pool, closed).idle == []\n");
    repo.commit("pool.py", &POOL.replace("    pool.idle.append(connection)", checked), FIX);
    let advice = "Warn: Without the key, a retry charges twice.\nRuled-out: Redis | nobody is on call for it";
    repo.commit("charge.py", RETRY, &record("r-charge", advice));
    let shell = scar("r-shell1", "Pass arguments as a list.", "run.py", "bad_pattern: shell=True\n");
    repo.commit(".gitscars/scars/shell.md", &shell, "Remember the injection");
    repo
}

/// The same, with a change that goes against all three.
fn harmed_shop() -> Repo {
    let repo = shop();
    repo.write("pool.py", POOL);
    repo.write("charge.py", RETRY.replace(", idempotency_key=card.key", ""));
    repo.write("run.py", RUN.replace("['ls', key]", "'ls ' + key, shell=True"));
    repo
}

fn shown(command: &str, Output { code, out, err }: Output) -> String {
    format!("$ {command}\n{out}--- stderr\n{err}--- exit {code}\n\n")
}

fn transcript(repo: &Repo, commands: &[&str]) -> String {
    commands.iter().map(|command| shown(command, repo.run(command))).collect()
}

#[test]
fn questions() {
    let repo = shop();
    let commands = [
        "query",
        "query pool.py",
        "query .",
        "why pool.py:2",
        "why pool.py:5",
        "why charge.py:2",
        "recall --task 'reuse a closed connection'",
        "inject --files pool.py",
        "inject --files charge.py --format markdown",
        "show r-charge",
    ];
    insta::assert_snapshot!(transcript(&repo, &commands) + &shown("triage", repo.feed("triage", TRACE)));
}

#[test]
fn gates() {
    let commands = [
        "guard",
        "guard --proposal 'Keep the sessions in Redis'",
        "check --diff HEAD",
        "lint",
        "enforce --diff HEAD",
        "report",
    ];
    insta::assert_snapshot!(transcript(&shop(), &["guard", "scan"]) + &transcript(&harmed_shop(), &commands));
}

#[test]
fn formats_for_programs() {
    let commands =
        ["guard --json", "guard --format github", "check --diff HEAD --json", "scan --format github"];
    insta::assert_snapshot!(transcript(&harmed_shop(), &commands) + &transcript(&shop(), &["scan --json"]));
}

#[test]
fn hooks() {
    let repo = harmed_shop();
    let refused = shown("git commit", repo.try_git("commit -qam Simplify"));
    repo.write("run.py", RUN);
    insta::assert_snapshot!(refused + &shown("git commit", repo.try_git("commit -qam Simplify")));
}

#[test]
fn reasons() {
    let repo = shop();
    repo.commit("README.md", "A shop.\n", "Fix a typo");
    repo.commit("run.py", &RUN.replace("'ls'", "'dir'"), "List with dir");
    let shown_commits = transcript(&repo, &["show HEAD", "show HEAD~1", "show HEAD~4"]);
    repo.write("pool.py", repo.read("pool.py").replace("notify_waiters", "wake"));
    let mut logged = repo.env("GIT_SCARS_LOG", "1").run("guard");
    logged.err = logged.err.split_inclusive('\n').filter(|line| !line.contains("] runs git ")).collect();
    insta::assert_snapshot!(shown_commits + &shown("GIT_SCARS_LOG=1 guard", logged));
}

#[test]
fn status() {
    let repo = shop();
    repo.git("switch -qc topic");
    repo.commit("schema.sql", "drop table orders;\n", &record("r-orders", "Undo: permanent"));
    let approval = transcript(&repo, &["report --diff main", "enforce --diff main --require-approval"]);
    insta::assert_snapshot!(transcript(&harmed_shop(), &["status"]) + &approval);
}

#[test]
fn cut_lists() {
    let repo = Repo::new();
    let part = |n: usize, divisor: &str| {
        repo.write(
            &format!("part{n:02}.py"),
            format!("def mean(rows):\n    return total_{n}(rows) / {divisor}\n"),
        );
    };
    let break_all = || (0..12).for_each(|n| part(n, "len(rows)"));
    break_all();
    repo.commit_all("Add");
    for n in 0..12 {
        part(n, &format!("rows_or_one_{n}(rows)"));
        repo.commit_all(format!("Fix a crash in part {n}"));
    }
    break_all();
    insta::assert_snapshot!(transcript(&repo, &["status", "report"]));
}
