"""The declarations of a `fold` request, with their writers and order (spec/fold.md)."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from messages import read_message, read_note
from records import Block, content, lower, record_id
from scar_files import Scar, UnreadableError, read_scar
from screen import is_hostile


@dataclass(frozen=True)
class Commit:
    id: str
    time: datetime
    ancestors: frozenset[str]
    subject: str
    reverted: bool


@dataclass(eq=False)
class Declaration:
    block: Block
    writer: str
    trusted: bool
    recovered: bool = False
    commit: Commit | None = None
    turn: int = 0  # 0 in the message, then 1 and up for the notes as they were written.
    file: Scar | None = None

    def __post_init__(self) -> None:
        self.id = record_id(self.block)
        self.values = dict(self.block)
        provenance = self.values.get("Provenance", "unknown").split(" ")[0]
        self.standing = self.trusted and not self.recovered and provenance != "inherited"
        self.attested = self.standing and provenance == "authored"
        self.strength = 2 if self.attested else 0 if provenance == "inherited" else 1
        self.reverted = self.commit is not None and self.commit.reverted
        self.state = self.file.state if self.file else "active"

    def includes(self, other: "Declaration") -> bool:
        return content(other.block) <= content(self.block)

    def supersedes(self, target: str) -> bool:
        return ("Supersedes", target) in self.block and not self.reverted and self.state != "draft"

    def descends_from(self, other: "Declaration") -> bool:
        return bool(self.commit and other.commit and other.commit.id in self.commit.ancestors)

    def is_hostile(self) -> bool:
        texts = [part for trailer in self.block for part in trailer]
        texts.append(identity(self.writer)[0])
        texts += [self.commit.subject] if self.commit else []
        texts += [self.file.text] if self.file else []
        return any(map(is_hostile, texts))


def identity(author: str) -> tuple[str, str]:
    """Split `Name <address>`, or a bare address."""
    match = re.fullmatch(r"(.*)<(.*)>", author.strip())
    return (match[1].strip(), lower(match[2])) if match else ("", lower(author))


class History:
    """Holds every declaration, in clock order."""

    def __init__(self, request: dict[str, Any]) -> None:
        self.policy: dict[str, Any] = request.get("policy", {})
        self.declarations: list[Declaration] = []
        commits: dict[str, Commit] = {}
        for raw in request.get("commits", []):
            parents = frozenset[str](raw.get("parents", []))
            commits[raw["id"]] = commit = Commit(
                raw["id"],
                datetime.fromisoformat(raw["time"]),
                parents.union(*(commits[p].ancestors for p in parents if p in commits)),
                raw["text"].partition("\n")[0],
                raw.get("reverted", False),
            )
            for turn, source in enumerate([raw, *raw.get("notes", [])]):
                self.declarations += [
                    Declaration(block, *self.writer(source), recovered, commit, turn)
                    for block, recovered in (read_note if turn else read_message)(source["text"])
                ]
        self.declarations.sort(key=lambda d: (d.commit.time, d.commit.id) if d.commit else ())
        for raw in request.get("files", []):
            with suppress(UnreadableError):
                scar = read_scar(raw["text"])
                self.declarations.append(Declaration(scar.block, *self.writer(raw), file=scar))

    def writer(self, source: dict[str, Any]) -> tuple[str, bool]:
        """Return who wrote a commit, note or file, and whether the policy trusts them."""
        author = source.get("author") or ""
        name, address = identity(author)
        trusted = set(map(identity, self.policy.get("trusted_authors", [])))
        known = bool(address and trusted & {(name, address), ("", address)})
        signed = lower(source.get("signer") or "") in map(
            lower, self.policy.get("trusted_signers", [])
        )
        return author, known and (signed or not self.policy.get("require_signed"))

    def latest(self, some: list[Declaration]) -> Declaration:
        tips = (d for d in some if not any(other.descends_from(d) for other in some))
        return max(tips, key=self.declarations.index)
