"""Whether an old bug is known under other names and in another layout: disguise.py PROGRAM REPOSITORY [-v]

Up to 60 tested fixes are undone in a clone, one at a time. Their files get new local names, and are
reformatted. The guard should name the fix, and `scan` should find a copy of such a file.
It needs rustfmt, prettier or clang-format on PATH, whichever the repository's language takes.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

SAMPLE, MOST_LINES = 60, 80
FIX = re.compile(r"(?i)\bfix(es)?\b")
CHORE = re.compile(r"(?i)typo|spelling|lint|warning|comment|style|\bdocs?\b|\btests?\b|deps|revert|types")
TEST = re.compile(r"(^|/)(t|tests?|__tests__|playground)/|[_.](test|spec)\.")
FORMATTERS = {
    ".rs": ["rustfmt", "--edition", "2021", "--config", "max_width=70"],
    ".ts": ["prettier", "--no-config", "--parser", "typescript", "--print-width", "60"],
    ".c": ["clang-format", "--style={BasedOnStyle: Google, SortIncludes: Never}"],
}
DECLARATIONS = {
    ".rs": re.compile(r"\blet (?:mut )?([a-z]\w*) *[=:]"),
    ".ts": re.compile(r"(?m)^ +(?:let|const) ([a-z]\w*) *[=:]"),
    ".c": re.compile(r"(?m)^\t+(?:const |unsigned )*(?:int|char|size_t|struct \w+) \**([a-z]\w*)(?: =|;)"),
}
ALSO_KEYWORDS = {"async", "from", "get", "module", "of", "set", "type"}
# Strings and comments stay as they are, and so do members, calls and paths.
LEFT_ALONE_OR_NAME = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//.*|(?<![\w.])(?<!->)(?<!::)(\w+)\b(?![(!"']|::)""")


def run(repo: Path, *command: str, given: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=repo, input=given, capture_output=True, text=True, errors="surrogateescape", check=False
    )


def tested_fixes(repo: Path) -> Iterator[tuple[str, list[str]]]:
    """Each with its source files, in a random order."""
    log = run(repo, "git", "log", "-n15000", "--no-merges", "--no-renames", "--name-only", "--format=%x01%H %s").stdout
    entries = log.split("\x01")[1:]
    Random(1).shuffle(entries)
    for entry in entries:
        heading, *files = filter(None, entry.splitlines())
        commit, _, subject = heading.partition(" ")
        sources = [file for file in files if Path(file).suffix in FORMATTERS and not TEST.search(file)]
        if sources and FIX.search(subject) and not CHORE.search(subject) and any(map(TEST.search, files)):
            yield commit, sources


def undo(repo: Path, fix: str, sources: list[str]) -> bool:
    """Says whether the fix is short, and still applies backwards."""
    diff = run(repo, "git", "diff", "--no-renames", fix, f"{fix}~", "--", *sources).stdout
    is_short = len(re.findall(r"(?m)^[+-](?![+-])", diff)) <= MOST_LINES
    return is_short and "deleted file" not in diff and run(repo, "git", "apply", given=diff).returncode == 0


def disguised(file: Path) -> str:
    source = file.read_text(errors="surrogateescape")
    local = set(DECLARATIONS[file.suffix].findall(source)) - ALSO_KEYWORDS
    renamed = LEFT_ALONE_OR_NAME.sub(lambda found: f"my_{found[1]}" if found[1] in local else found[0], source)
    formatted = run(file.parent, *FORMATTERS[file.suffix], given=renamed)
    if formatted.returncode:
        sys.exit(f"{file} cannot be formatted: {formatted.stderr}")
    return formatted.stdout


def measure(program: str, repo: Path, verbose: bool) -> None:
    tried = caught = found = 0
    for fix, sources in tested_fixes(repo):
        if tried == SAMPLE:
            break
        if not undo(repo, fix, sources):
            continue
        texts = {repo / source: disguised(repo / source) for source in sources}
        for file, text in texts.items():
            file.write_text(text, errors="surrogateescape")
        objections = json.loads(run(repo, program, "guard", "--json").stdout)["precedents"]
        is_caught = any(objection["commit"] == fix for objection in objections)
        run(repo, "git", "reset", "--hard")

        for file, text in texts.items():
            file.with_stem(f"copied_{file.stem}").write_text(text, errors="surrogateescape")
        run(repo, "git", "add", "--all")
        is_found = "copied_" in run(repo, program, "scan", "--json", fix).stdout
        run(repo, "git", "reset", "--hard")

        tried, caught, found = tried + 1, caught + is_caught, found + is_found
        if verbose and not (is_caught and is_found):
            print(f"{fix}: caught {is_caught}, found {is_found}", flush=True)
    print(f"undone in disguise, {caught} of {tried} fixes are caught")
    print(f"copied in disguise, {found} of {tried} files from before a fix are found")


def main(arguments: list[str]) -> None:
    given = [argument for argument in arguments if argument != "-v"]
    if len(given) != 2:
        sys.exit(__doc__)
    program, source = (str(Path(argument).resolve()) for argument in given)
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder), "git", "clone", "-q", "--shared", source, "repo")
        run(Path(folder) / "repo", program, "index")
        measure(program, Path(folder) / "repo", "-v" in arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
