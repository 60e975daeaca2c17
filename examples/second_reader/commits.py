"""The commits of a history (conformance/README.md, "Histories")."""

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
    ancestors: set["Commit"]
    message: Source
    notes: list[Source]
    before: Tree  # That of the first parent.
    after: Tree
    reverts: str | None  # The id in its `This reverts commit` line.
    undoes: bool  # Whether it takes back exactly the lines of that commit.

    @property
    def subject(self) -> str:
        return self.message.text.partition("\n")[0]

    def contains(self, other: "Commit") -> bool:
        return other is self or other in self.ancestors

    def riders(self) -> list[tuple[Trailer, Source]]:
        """Return each rider with the note that has it."""
        return [(rider, note) for note in self.notes for rider in read_riders(note.text)]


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
            ancestors=set(parents).union(*(parent.ancestors for parent in parents)),
            message=Source.parse(raw),
            notes=[Source.parse(note) for note in raw.get("notes", [])],
            before=before,
            after={path: text for path, text in files.items() if text is not None},
            reverts=raw.get("reverts"),
            undoes=raw.get("undoes", False),
        )
    return list(commits.values())
