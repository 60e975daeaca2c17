"""The paths that a record applies to (spec/fold.md, "Scope")."""

import posixpath
from collections import Counter

from commits import Commit
from fold import Record


def likeness(old: str, new: str) -> float:
    """Return the share of the longer text that is in lines which both have."""
    shared = Counter(old.splitlines(keepends=True)) & Counter(new.splitlines(keepends=True))
    return sum(map(len, shared.elements())) / max(len(old), len(new), 1)


def renamed_files(commit: Commit) -> dict[str, str]:
    """Pair the deleted files with the added ones, the most alike first."""
    before, after = commit.before, commit.after
    pairs = [
        (likeness(before[old], after[new]), old, new)
        for old in before.keys() - after.keys()
        for new in after.keys() - before.keys()
    ]
    renames: dict[str, str] = {}
    for share, old, new in sorted(pairs, reverse=True):
        if share >= 0.5 and old not in renames and new not in renames.values():
            renames[old] = new
    return renames


def renamed_directory(directory: str, commit: Commit) -> str | None:
    """Return where a directory went, if it is gone and its files went to one place."""
    if any(path.startswith(f"{directory}/") for path in commit.after):
        return None
    places = set()
    for old, new in renamed_files(commit).items():
        tail = old.removeprefix(directory)
        if old.startswith(f"{directory}/") and new.endswith(tail):
            places.add(new.removesuffix(tail))
    return places.pop() if len(places) == 1 else None


def moved(path: str, commit: Commit) -> str:
    """Return what a file, a directory or a glob is called after the commit."""
    if new := renamed_files(commit).get(path):
        return new
    if path in commit.before:
        return path
    names = path.split("/")
    for count in range(len(names), 0, -1):
        if directory := renamed_directory("/".join(names[:count]), commit):
            return "/".join([directory, *names[count:]])
    return path


def follow(path: str, since: Commit | None, commits: list[Commit]) -> str:
    for commit in commits:
        if not (since and since.contains(commit)):
            path = moved(path, commit)
    return path


def changed_paths(commit: Commit) -> set[str]:
    """A file that the commit renames counts under its new name only."""
    differing = {path for path, _ in commit.before.items() ^ commit.after.items()}
    return differing - renamed_files(commit).keys()


def named(record: Record, key: str) -> list[tuple[str, Commit | None]]:
    """Return the paths that a record has under a key, each with the commit that names it."""
    return [
        (posixpath.normpath(value), d.commit)
        for d in record.counting
        for name, value in d.block
        if name == key
    ]


def paths(record: Record) -> list[str]:
    if record.is_blocked():
        return []
    found = named(record, "X-Scar-File")
    if not found:
        found = named(record, "X-Scar-Carried-Path")
        carried_to = {commit for _, commit in found}
        for declaration in record.counting:
            if (commit := declaration.commit) and commit not in carried_to:
                found += [(path, commit) for path in changed_paths(commit)]
    return sorted({follow(path, since, record.history.commits) for path, since in found})
