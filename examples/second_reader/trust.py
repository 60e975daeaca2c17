"""Whom a policy trusts (spec/fold.md, "Writers and trust")."""

import re
from typing import Any

from commits import Commit, Source
from messages import SQUASH
from records import SPACE, lower, normalise_id

AGENT = "agent@git-scars.invalid"


def identity(author: str) -> tuple[str, str]:
    """Split `Name <address>`, or a bare address."""
    match = re.fullmatch(r"(.*)<(.*)>", author.strip())
    return (match[1].strip(), lower(match[2])) if match else ("", lower(author))


def fingerprint(signer: str) -> str:
    return signer if ":" in signer else lower(signer)


class Policy:
    def __init__(self, raw: dict[str, Any]) -> None:
        self.authors = {identity(author) for author in raw.get("trusted_authors", [])}
        self.signers = {fingerprint(signer) for signer in raw.get("trusted_signers", [])}
        self.require_signed: bool = raw.get("require_signed", False)

    def lists(self, author: str) -> bool:
        name, address = identity(author)
        return bool(address and self.authors & {(name, address), ("", address)})

    def trusts(self, source: Source) -> bool:
        signed = fingerprint(source.signer) in self.signers
        return self.lists(source.author) and (signed or not self.require_signed)

    def trusts_record(self, commit: Commit, record_id: str) -> bool:
        """Whether a record in the commit's message has only trusted writers."""
        others = [
            writer
            for writer, part in self.passed_on(commit)
            if part.startswith("record ") and normalise_id(part.removeprefix("record ")) == record_id
        ]
        return self.trusts(commit.message) and self.trusts_others(others)

    def trusts_revert(self, commit: Commit) -> bool:
        """Whether the commit's `This reverts commit` line has only trusted writers."""
        others = [writer for writer, part in self.passed_on(commit) if part == "reverts"]
        if SQUASH in commit.message.text:
            others += re.findall(r"^Author: (.*)", commit.message.text, re.MULTILINE)
        return self.trusts(commit.message) and self.trusts_others(others)

    def is_agents_revert(self, commit: Commit) -> bool:
        return any(part == "reverts" and identity(writer)[1] == AGENT for writer, part in self.passed_on(commit))

    def trusts_others(self, others: list[str]) -> bool:
        """Nobody has signed what was only passed on."""
        return all(self.lists(writer) and not self.require_signed for writer in others)

    def passed_on(self, commit: Commit) -> list[tuple[str, str]]:
        """Return the writer and the part from each `X-Scar-Written-By` rider that is believed."""
        named = []
        for (key, value), note in commit.riders():
            believed = note.author == commit.message.author or self.trusts(note)
            if key == "X-Scar-Written-By" and believed:
                writer, _, part = value.partition("|")
                named.append((writer.strip(SPACE), part.strip(SPACE)))
        return named
