"""Makes a history's conflicted merges again: merges.py PROGRAM REPOSITORY [COUNT] [-v]

As their maintainers settled them, they should draw no objection. Settled for one side, they should name a
fix whose lines that loses. `git blame` says which those are, and a fix is a commit whose subject says "fix".
It works in a clone, and needs git 2.43.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SOURCE = re.compile(r"(?!t/|contrib/|Documentation/|.*test).*\.(c|h|rs|go|py|ts|js|java)$")
FIX = re.compile(r"(?i)\bfix(es|ed)?\b")
COSMETIC = re.compile(r"(?i)typo|comment|style|warning|spelling|indent|format")
NO_CODE = re.compile(r"\s*(//|/\*|\*|#)")
LEAST_LETTERS = 8


@dataclass
class Merge:
    id: str
    ours: str
    theirs: str
    files: list[str]


def git(repo: Path, *arguments: str) -> str:
    settings = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    done = subprocess.run(["git", *settings, *arguments], cwd=repo, capture_output=True, check=False)
    return done.stdout.decode(errors="replace").strip()


def conflicted(repo: Path) -> Iterator[Merge]:
    """The merges with a conflict in a source file, newest first."""
    for line in git(repo, "rev-list", "--min-parents=2", "--max-parents=2", "--parents", "HEAD").splitlines():
        merge, ours, theirs = line.split()
        names = git(repo, "merge-tree", "--write-tree", "--name-only", "--no-messages", ours, theirs).splitlines()[1:]
        if files := [name for name in names if SOURCE.match(name)]:
            yield Merge(merge, ours, theirs, files)


def named(program: str, repo: Path, merge: Merge, result: str) -> set[str]:
    """The fixes that the guard says a merge has lost."""
    command = [program, "guard", "--json", "--diff", f"{merge.ours}..{result}"]
    report = json.loads(subprocess.run(command, cwd=repo, capture_output=True, check=False).stdout)
    lost = [found for found in report["precedents"] if found["kind"] == "lost"]
    return {found["commit"] for found in lost if merge.ours[:8] in found["advice"] or merge.theirs[:8] in found["advice"]}


def lost_fixes(repo: Path, merge: Merge, side: str, other: str, result: str) -> set[str]:
    """The fixes of one side that wrote a line of code which the result lacks."""
    commits = set()
    for file in merge.files:
        kept = {line.strip() for line in git(repo, "show", f"{result}:{file}").splitlines()}
        for line in git(repo, "blame", "-l", "-s", f"{other}..{side}", "--", file).splitlines():
            commit, text = line.split(" ", 1)[0], line.partition(") ")[2]
            is_code = sum(map(str.isalnum, text)) >= LEAST_LETTERS and not NO_CODE.match(text)
            if is_code and not commit.startswith("^") and text.strip() not in kept:
                commits.add(commit)
    subjects = {commit: git(repo, "show", "-s", "--no-merges", "--format=%s", commit) for commit in commits}
    return {commit for commit, subject in subjects.items() if FIX.search(subject) and not COSMETIC.search(subject)}


def measure(program: str, repo: Path, count: int, verbose: bool) -> None:
    objected = losses = caught = merges = 0
    for _, merge in zip(range(count), conflicted(repo)):
        merges += 1
        if wrongly := named(program, repo, merge, merge.id):
            objected += 1
            if verbose:
                print(f"objects to {merge.id}: {sorted(wrongly)}", flush=True)
        for taken, side, other in (("ours", merge.theirs, merge.ours), ("theirs", merge.ours, merge.theirs)):
            tree = git(repo, "merge-tree", "--write-tree", "-X", taken, merge.ours, merge.theirs).split()[0]
            result = git(repo, "commit-tree", "-m", "Merge", "-p", merge.ours, "-p", merge.theirs, tree)
            if fixes := lost_fixes(repo, merge, side, other, result):
                is_caught = bool(fixes & named(program, repo, merge, result))
                losses, caught = losses + 1, caught + is_caught
                if verbose and not is_caught:
                    print(f"misses {sorted(fixes)} in {merge.id} settled for {taken}", flush=True)
    print(f"as the maintainers settled them, {objected} of {merges} draw an objection")
    print(f"settled for one side, {caught} of {losses} that lose a fix's lines name it")


def main(arguments: list[str]) -> None:
    given = [argument for argument in arguments if argument != "-v"]
    if len(given) not in (2, 3):
        sys.exit(__doc__)
    program, source, count = (*given, "200")[:3]
    with tempfile.TemporaryDirectory() as folder:
        git(Path(folder), "clone", "-q", "--shared", "--single-branch", str(Path(source).resolve()), "repo")
        measure(str(Path(program).resolve()), Path(folder) / "repo", int(count), "-v" in arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
