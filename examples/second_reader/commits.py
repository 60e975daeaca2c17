"""The commits of a history (conformance/README.md, "Histories")."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from messages import read_riders
from records import Trailer

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

Tree = dict[str, str]  # The text of each file, by path.


@dataclass(frozen=True)
class Source:
    """A message, a note or a scar file, with who wrote and signed it."""

    text: str = ""
    author: str = ""
    signer: str = ""

    @staticmethod
    def parse(raw: dict[str, Any]) -> "Source":
        return Source(raw.get("text") or "", raw.get("author") or "", raw.get("signer") or "")


@dataclass(eq=False)
class Commit:
    id: str
    time: datetime
    parents: list["Commit"]
    ancestors: set["Commit"]
    message: Source
    notes: list[Source]
    before: Tree  # That of the first parent.
    after: Tree
    reverts: "Commit | None"  # The commit that its message names.
    undoes: bool  # Whether it takes back exactly the lines of that commit.

    @property
    def subject(self) -> str:
        return self.message.text.partition("\n")[0]

    def contains(self, other: "Commit") -> bool:
        return other is self or other in self.ancestors

    def takes_back(self, other: "Commit") -> bool:
        named = self.reverts
        if named and len(named.parents) > 1:
            return named.contains(other) and not named.parents[0].contains(other)
        return named is other

    def riders(self) -> list[tuple[Trailer, Source]]:
        """Return each rider with the note that has it."""
        return [(rider, note) for note in self.notes for rider in read_riders(note.text)]


def title(subject: str) -> str:
    """Leave out the number that a forge adds."""
    return re.sub(r" \(#\d+\)$", "", subject)


def reverted_request(message: str, parents: list[Commit]) -> Commit | None:
    """Find the pull request that a message names. A case cannot say that a title's lines are undone."""
    named = re.search(r"(?m)^(?:Reverts|This reverts merge request) (\S*)[#!](\d+)\.?$", message)
    repeated = re.match(r"(?:Revert |[Rr]evert: )(.*)", title(message.partition("\n")[0]))
    while named and parents:
        candidate, (project, number) = parents[0], named.groups()
        in_subject = re.search(rf" \(#{number}\)$|^Merge pull request #{number}\b", candidate.subject)
        has_number = in_subject or re.search(rf"(?m)^See merge request \S*!{number}\b", candidate.message.text)
        lines = [line.strip() for line in candidate.message.text.splitlines() if line.strip()]
        titles = [title(line).strip('"') for line in lines[: 2 if len(candidate.parents) > 1 else 1]]
        if has_number and (not project or (repeated and title(repeated[1].strip('"')) in titles)):
            return candidate
        parents = candidate.parents
    return None


def read_commits(given: list[dict[str, Any]]) -> list[Commit]:
    """Fill in the defaults, and add the commits that `reverted` stands for. Parents come first."""
    last_commits = [
        {"id": f"revert-of-{raw['id']}", "reverts": raw["id"], "undoes": True}
        for raw in given
        if raw.get("reverted")
    ]
    commits: dict[str, Commit] = {}
    previous: Commit | None = None
    for raw in given + last_commits:
        name = raw.get("id", "")
        parents = [commits[p] for p in raw.get("parents", [previous.id] if previous else [])]
        next_day = (previous.time if previous else EPOCH) + timedelta(days=1)
        before = parents[0].after if parents else {}
        files = before | (raw.get("writes") or {name: name})
        commits[name] = previous = Commit(
            id=name,
            time=datetime.fromisoformat(raw["time"]) if "time" in raw else next_day,
            parents=parents,
            ancestors=set(parents).union(*(parent.ancestors for parent in parents)),
            message=Source.parse(raw),
            notes=[Source.parse(note) for note in raw.get("notes", [])],
            before=before,
            after={path: text for path, text in files.items() if text is not None},
            reverts=commits.get(raw.get("reverts", "")) or reverted_request(raw.get("text") or "", parents),
            undoes=raw.get("undoes", False),
        )
    return list(commits.values())
