"""What living with ten scars costs on a real history: upkeep.py PROGRAM REPOSITORY

A clone is put 300 commits back, and gets a scar for a fix in each of ten busy files. The commits are
then made again, with the hooks on. Every fifth pair of them is made on two branches, which both
reaffirm what they change and are merged.

With --harvest, the scars are the ten that `harvest` drafts 200 commits back, and nobody reaffirms them.
"""

import collections
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

COMMITS, SCARS, BRANCH_EVERY = 300, 10, 5
SOURCE = re.compile(r"^(?!.*(test|playground|^t/|docs/|template)).*\.(c|ts|rs)$")
CHORE = re.compile(r"(?i)typo|lint|deps|docs|warning|comment|types")
CHANGED_CODE = re.compile(r"(?m)^[+-]\s*[^-+*/\s]")
LONGEST_FIX = 60


class Clone:
    def __init__(self, folder: Path, program: Path) -> None:
        self.folder = folder
        path = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
        self.environment = {"PATH": path, "HOME": str(folder.parent), "GIT_CONFIG_NOSYSTEM": "1"}

    def attempt(self, *arguments: str, given: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["git", *arguments], cwd=self.folder, env=self.environment, input=given,
            capture_output=True, text=True, errors="surrogateescape", check=False,
        )  # fmt: skip

    def git(self, *arguments: str) -> str:
        done = self.attempt(*arguments)
        if done.returncode:
            sys.exit(f"git {' '.join(arguments)}: {done.stdout}{done.stderr}")
        return done.stdout

    def apply(self, patch: str, *options: str) -> bool:
        return self.attempt("apply", "--index", *options, given=patch).returncode == 0

    def patch(self, commit: str, *files: str) -> str:
        return self.git("diff", "--binary", f"{commit}^", commit, "--", *files)

    def drifted(self) -> set[str]:
        findings = json.loads(self.attempt("scars", "check", "--json").stdout)["findings"]
        return {finding["id"] for finding in findings if finding["stale"]}


def add_scar(clone: Clone, file: str) -> str | None:
    """Make a scar of the latest small fix to this file alone that still stands, and return its patch."""
    for line in clone.git("log", "--no-merges", "-300", "--format=%H %s", "--", file).splitlines():
        commit, subject = line.split(" ", 1)
        if "fix" not in subject.lower() or CHORE.search(subject):
            continue
        changed = clone.git("show", "--format=", "--name-only", commit).split()
        patch = clone.patch(commit, file)
        is_alone = [name for name in changed if SOURCE.match(name)] == [file]
        is_small = patch.count("\n") <= LONGEST_FIX
        if is_alone and is_small and CHANGED_CODE.search(patch) and clone.apply(patch, "-R", "--check"):
            added = json.loads(clone.git("scars", "add", "from-commit", commit, "--json"))
            clone.git("scars", "promote", added["id"], "--exception", "for the benchmark")
            return patch
    return None


def commit_staged(clone: Clone, commit: str, tally: collections.Counter[str]) -> None:
    subject = clone.git("log", "-1", "--format=%s", commit).strip()
    done = clone.attempt("commit", "--allow-empty", "-qm", subject)
    tally["commits"] += 1
    tally["with a line of advice"] += "git scars review" in done.stderr
    if done.returncode:
        tally["refused"] += 1
        print(f"refused {commit[:8]} {subject}\n{done.stderr}")
        clone.git("commit", "--no-verify", "-qm", subject)


def replay_on_two_branches(clone: Clone, pair: list[str], tally: collections.Counter[str]) -> None:
    clone.git("branch", "-f", "side")
    stale_on_a_side: set[str] = set()
    for branch, commit in zip(("replay", "side"), pair, strict=True):
        clone.git("checkout", "-q", branch)
        clone.apply(clone.patch(commit))
        clone.attempt("scars", "reaffirm", "--staged")
        commit_staged(clone, commit, tally)
        stale_on_a_side |= clone.drifted()
    clone.git("checkout", "-q", "replay")
    tally["merges"] += 1
    if clone.attempt("merge", "--no-edit", "side").returncode:
        sys.exit(f"the merge failed: {clone.git('status', '--short')}")
    tally["scars stale after a merge of fresh sides"] += len(clone.drifted() - stale_on_a_side)


def measure_harvest(clone: Clone) -> None:
    commits = clone.git("rev-list", "--first-parent", "--reverse", "-200", "HEAD").split()
    clone.git("checkout", "-qb", "replay", f"{commits[0]}^")
    clone.git("scars", "init", "--trust-me")
    clone.git("scars", "harvest", "-n", str(SCARS))
    files = sorted(clone.folder.glob(".gitscars/scars/*.md"))
    clone.git("scars", "review", "--approve", *(file.stem for file in files))
    clone.git("add", ".gitscars")
    clone.git("commit", "--no-verify", "-qm", "Add scars")
    start, refused, undone = clone.git("rev-parse", "HEAD").strip(), 0, 0
    for file in files:
        [fix] = re.findall(r'fix_commit: "(\w+)"', file.read_text())
        sources = filter(SOURCE.match, clone.git("show", "--format=", "--name-only", fix).split())
        if clone.apply(clone.patch(fix, *sources), "-R", "--3way"):
            undone += 1
            refused += bool(clone.attempt("commit", "-qm", "Simplify").returncode)
        clone.git("reset", "-q", "--hard", start)
    clone.git("merge", "--no-verify", "-q", "-m", "Go on", commits[-1])
    waiting = json.loads(clone.attempt("scars", "review", "--json").stdout)["waiting"]
    print(f"{refused} of the {undone} fixes that apply backwards are refused")
    print(f"{len(clone.drifted())} of {len(files)} scars drift, and {len(waiting)} wait for review")
    for item in waiting:
        print(*item["evidence"], sep="; ")


def measure_commits(clone: Clone) -> None:
    commits = clone.git("rev-list", "--first-parent", "--reverse", f"-{COMMITS}", "HEAD").split()
    changed = clone.git("log", "--first-parent", f"-{COMMITS}", "--format=", "--name-only").split()
    clone.git("checkout", "-qb", "replay", f"{commits[0]}^")
    clone.git("scars", "init", "--trust-me")

    fixes: dict[str, str] = {}
    for file, _ in collections.Counter(filter(SOURCE.match, changed)).most_common():
        if len(fixes) < SCARS and (patch := add_scar(clone, file)):
            fixes[file] = patch
    clone.git("add", ".gitscars")
    clone.git("commit", "--no-verify", "-qm", "Add scars")

    tally: collections.Counter[str] = collections.Counter(scars=len(fixes), refused=0)
    start = clone.git("rev-parse", "HEAD").strip()
    for file, patch in fixes.items():
        clone.apply(patch, "-R")
        if clone.attempt("commit", "-qm", "Simplify").returncode:
            tally["undone fixes refused"] += 1
        else:
            print(f"not refused: the undoing of\n{patch}")
        clone.git("reset", "-q", "--hard", start)
        tally["edits of their files"] += changed.count(file)

    while commits:
        is_due = len(commits) % BRANCH_EVERY == 0
        if is_due and clone.apply(clone.patch(commits[1]), "--check"):
            replay_on_two_branches(clone, commits[:2], tally)
            commits = commits[2:]
        else:
            clone.apply(clone.patch(commits[0]))
            commit_staged(clone, commits.pop(0), tally)
    for name, number in tally.items():
        print(f"{number:5}  {name}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "-q", sys.argv[2], Path(folder) / "clone"], check=True)
        (Path(folder) / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n")
        measure = measure_harvest if "--harvest" in sys.argv else measure_commits
        measure(Clone(Path(folder) / "clone", Path(sys.argv[1]).resolve()))
