"""The declarations of a history, with their order and their reverts (spec/fold.md)."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from commits import EPOCH, Commit, Source, read_commits
from messages import read_contextual, read_message, read_note
from records import ID_KEYS, Block, content, could_be_order, digest, normalise_id, record_id
from scar_files import Scar, UnreadableError, read_jsonl, read_scar
from screen import is_hostile
from trust import Policy, identity


@dataclass(eq=False)
class Declaration:
    block: Block
    writer: str = ""
    trusted: bool = False
    recovered: bool = False
    commit: Commit | None = None
    turn: int = 0  # 0 in the message, then 1 and up for the notes as they were written.
    file: Scar | None = None

    def __post_init__(self) -> None:
        self.id = record_id(self.block)
        self.values = dict(self.block)
        provenance = self.values.get("Provenance", "unknown").split(" ")[0]
        self.by_agent = "X-Scar-Agent" in self.values and not self.file
        self.is_trusted_draft = self.trusted and bool(self.commit) and provenance == "drafted"
        is_second_hand = self.by_agent or provenance in ("inherited", "drafted")
        self.standing = self.trusted and not self.recovered and not is_second_hand
        self.attested = self.standing and provenance == "authored"
        self.strength = 2 if self.attested else 0 if provenance == "inherited" else 1
        self.state = self.file.state if self.file else "active"

    def includes(self, other: "Declaration") -> bool:
        return content(other.block) <= content(self.block)

    def supersedes(self, target: str) -> bool:
        return ("Supersedes", target) in self.block and self.state != "draft"

    def descends_from(self, other: "Declaration") -> bool:
        return bool(self.commit and other.commit and other.commit in self.commit.ancestors)

    def is_hostile(self) -> bool:
        texts = [part for trailer in self.block for part in trailer]
        texts.append(identity(self.writer)[0])
        texts += [self.commit.subject] if self.commit else []
        texts += [self.file.text] if self.file else []
        return any(map(is_hostile, texts))


class History:
    """Holds every declaration, in clock order."""

    def __init__(self, request: dict[str, Any]) -> None:
        now = datetime.fromisoformat(request["at"]) if "at" in request else EPOCH
        self.today = now.astimezone(UTC).date()
        self.policy = Policy(request.get("policy", {}))
        self.commits = read_commits(request.get("commits", []))
        self.declarations: list[Declaration] = []
        for commit in sorted(self.commits, key=lambda commit: (commit.time, commit.id)):
            self.add_commit(commit)
        for raw in request.get("files", []):
            self.add_file(Source.parse(raw))
        self.declarations += map(Declaration, read_jsonl(request.get("lines", "")))
        self.resolve_aliases()

    def resolve_aliases(self) -> None:
        ids = {digest("id", d.id): d.id for d in self.declarations if could_be_order(d.id[2:])}
        self.declarations = [
            replace(d, block=[(key, ids.get(value, value) if key in ID_KEYS else value) for key, value in d.block])
            for d in self.declarations
        ]

    def add_commit(self, commit: Commit) -> None:
        author = commit.message.author
        contextual = [(block, True) for block in read_contextual(commit.message.text)]
        for block, recovered in read_message(commit.message.text).records + contextual:
            trusted = self.policy.trusts_record(commit, record_id(block))
            self.declarations.append(Declaration(block, author, trusted, recovered, commit))
        for turn, note in enumerate(commit.notes, 1):
            self.declarations += [
                Declaration(block, note.author, self.policy.trusts(note), recovered, commit, turn)
                for block, recovered in read_note(note.text).records
            ]

    def add_file(self, file: Source) -> None:
        with suppress(UnreadableError):
            scar = read_scar(file.text)
            trusted = self.policy.trusts(file)
            self.declarations.append(Declaration(scar.block, file.author, trusted, file=scar))

    def reverts(self, declaration: Declaration, *, strict: bool) -> list[Commit]:
        """With `strict`, a revert only counts if its writer is trusted, or it is exact and no agent's."""
        commit = declaration.commit
        if not commit:
            return []
        by_message = [
            revert
            for revert in self.taking_back(commit, strict=strict)
            if not (strict and self.policy.is_agents_revert(revert))
        ]
        return by_message + [
            later
            for later in self.commits
            if later.contains(commit) and not self.taking_back(later, strict=strict)
            for (key, value), note in later.riders()
            if key == "X-Scar-Reverts"
            and normalise_id(value) == declaration.id
            and (not strict or (self.policy.trusts(note) and not self.policy.is_agents_revert(later)))
        ]

    def taking_back(self, commit: Commit, *, strict: bool) -> list[Commit]:
        return [
            revert
            for revert in self.commits
            if revert.takes_back(commit)
            and (not strict or revert.undoes or self.policy.trusts_revert(revert))
            and not self.taking_back(revert, strict=strict)
        ]

    def latest(self, some: list[Declaration]) -> Declaration:
        tips = (d for d in some if not any(other.descends_from(d) for other in some))
        return max(tips, key=self.declarations.index)
