"""Makes a history's latest merges again with the hooks on: advice.py PROGRAM REPOSITORY [COUNT] [-v]

Each is committed as its maintainer settled it. The advice is in time unless a hook says that it ran out of time.
It works in a clone that has been indexed once, and needs an idle machine.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def git(repo: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=repo, capture_output=True, check=False)
    return (done.stdout + done.stderr).decode(errors="replace").strip()


def make_again(repo: Path, merge: str, ours: str, theirs: str) -> tuple[float, str]:
    """How long the commit of a merge takes, and what is said."""
    git(repo, "checkout", "-q", "--force", "-B", "again", ours)
    git(repo, "merge", "--no-commit", "--no-ff", "-s", "ours", theirs)
    git(repo, "read-tree", "--reset", "-u", merge)
    start = time.monotonic()
    said = git(repo, "commit", "-q", "-C", merge)
    return time.monotonic() - start, said


def measure(repo: Path, count: int, verbose: bool) -> None:
    merges = git(repo, "rev-list", "--min-parents=2", "--max-parents=2", "--parents", f"-{count}", "HEAD")
    times, late = [], 0
    for line in reversed(merges.splitlines()):
        seconds, said = make_again(repo, *line.split())
        times.append(seconds)
        late += "out of time" in said
        if verbose and (said or seconds > 0.5):
            print(f"{line[:10]} {seconds:.2f} s: {said[:200]}", flush=True)
    print(f"{len(times) - late} of {len(times)} merges get their advice in time")
    print(f"the commit takes {statistics.median(times):.2f} s at the median, and {max(times):.2f} s at most")


def main(arguments: list[str]) -> None:
    given = [argument for argument in arguments if argument != "-v"]
    if len(given) not in (2, 3):
        sys.exit(__doc__)
    program, source, count = (*given, "100")[:3]
    os.environ["PATH"] = f"{Path(program).resolve().parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        git(Path(folder), "clone", "-q", "--shared", "--single-branch", str(Path(source).resolve()), "repo")
        repo = Path(folder) / "repo"
        git(repo, "config", "user.name", "bench")
        git(repo, "config", "user.email", "bench@example.com")
        git(repo, "scars", "index")
        git(repo, "scars", "init")
        measure(repo, int(count), "-v" in arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
