"""From declarations to graded records (spec/fold.md, "Steps")."""

import hashlib
import re
from datetime import date
from typing import Any

from history import Declaration, History
from records import SINGLE, Block, canonical, written

WITHDRAWN = "X-Scar-Withdrawn"


def is_answered(outsider: Declaration, by: Declaration) -> bool:
    """Whether `by` was written later on the same commit, or no earlier on a descendant."""
    if not (outsider.commit and by.commit):
        return False
    if by.commit is outsider.commit:
        return by.turn > outsider.turn
    delay = (by.commit.time - outsider.commit.time).total_seconds() + by.turn - outsider.turn
    return by.descends_from(outsider) and delay >= 0


def real_date(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else None
    except ValueError:
        return None


class Record:
    """The declarations that share an id. Building it takes steps 1 to 4."""

    def __init__(self, history: History, declarations: list[Declaration]) -> None:
        self.history = history
        self.id = declarations[0].id
        self.flags: set[str] = set()
        present = [d for d in declarations if d.state != "draft"] or declarations
        reviewed = [d for d in present if d.file and d.file.reviewed]
        self.attested = any(d.attested for d in present)
        self.protected = self.attested or bool(reviewed)
        self.persons = not present[0].by_agent or any(d.file for d in present)
        approvals = [d for d in present if d.attested]
        counting = [
            d
            for d in present
            if self.yields_to(d)
            or (d in reviewed and not self.attested)
            or (d.is_trusted_draft and any(a.commit is d.commit and a.includes(d) for a in approvals))
        ]
        copies = []
        for outsider in (d for d in present if d not in counting):
            if outsider.state == "active" and any(d.includes(outsider) for d in counting):
                copies.append(outsider)
            elif not any(is_answered(outsider, d) for d in counting):
                self.flags.add("contested")
        in_force = [d for d in counting if not self.is_reverted(d)]
        if not in_force and all(map(self.is_reverted, copies)):
            self.flags.add("reverted")
        upholding = [d.commit for d in in_force if d.commit and d.standing and not history.reverts(d, strict=False)]
        alleged = [revert for d in in_force for revert in history.reverts(d, strict=False)]
        if any(not any(commit.contains(revert) for commit in upholding) for revert in alleged):
            self.flags.add("contested")
        self.counting = in_force or counting

    def yields_to(self, other: Declaration) -> bool:
        return other.standing if self.protected else not (self.persons and other.by_agent)

    def is_reverted(self, declaration: Declaration) -> bool:
        return bool(self.history.reverts(declaration, strict=declaration.standing))

    def is_blocked(self) -> bool:
        return any(d.is_hostile() for d in self.counting)

    def latest_with(self, key: str, some: list[Declaration]) -> Declaration:
        return self.history.latest([d for d in some if key in d.values])

    def merge(self) -> Block:
        best = [
            d
            for d in self.counting
            if not any(o.strength > d.strength and o.includes(d) for o in self.counting)
        ]
        edits = [d for d in best if WITHDRAWN in d.values]
        latest_edit = self.history.latest(edits).block if edits else []
        marks = {value for key, value in latest_edit if key == WITHDRAWN}

        def stands(key: str, value: str) -> bool:
            mark = hashlib.sha256(f"{key}: {value}".encode()).hexdigest()[:12]
            return key not in (WITHDRAWN, "X-Scar-Carried-Path") and mark not in marks

        def latest_value(key: str) -> str:
            stating = [d for d in best if key in d.values and stands(key, d.values[key])]
            return self.history.latest(stating).values[key]

        return canonical(
            (key, latest_value(key) if key in SINGLE else value)
            for d in best
            for key, value in d.block
            if stands(key, value)
        )

    def lifecycle(self) -> str:
        endings: list[Declaration] = []
        attempts: list[Declaration] = []
        for other in self.history.declarations:
            if other.id == self.id or not other.supersedes(self.id):
                continue
            if self.is_reverted(other):
                continue
            replies = [d for d in self.counting if d.supersedes(other.id) and not self.is_reverted(d)]
            if any(self.history.latest([other, reply]) is reply for reply in replies):
                continue
            (endings if self.yields_to(other) else attempts).append(other)
        if {attempt.id for attempt in attempts} - {ending.id for ending in endings}:
            self.flags.add("contested")
        if not endings:
            return next((d.state for d in reversed(self.counting) if d.file), "active")
        ending = self.history.latest(endings)
        return "retired" if "X-Scar-Retired" in ending.values else "superseded"

    def expiry_is_disputed(self) -> bool:
        latest = self.latest_with("Expires", self.counting)
        return any(
            d.commit.id != latest.commit.id
            and d.commit.time == latest.commit.time
            and d.values["Expires"] != latest.values["Expires"]
            for d in self.counting
            if d.commit and latest.commit and "Expires" in d.values
        )

    def report(self) -> dict[str, Any]:
        """Take steps 5 to 9."""
        block, lifecycle = self.merge(), self.lifecycle()
        values = dict(block)
        if "Expires" in values:
            last_day = real_date(values["Expires"])
            if not last_day or self.expiry_is_disputed():
                self.flags.add("review")
            elif lifecycle == "active" and self.history.today > last_day:
                lifecycle = "expired"
        if all(d.recovered for d in self.counting):
            self.flags.add("recovered")
        self.flags.update(*(d.file.proof_flags for d in self.counting if d.file))
        directive = (
            any(d.attested for d in self.counting)
            and values.get("Provenance", "").split(" ")[0] == "authored"
            and lifecycle == "active"
            and not self.flags & {"reverted", "unconfirmed", "invalid"}
        )
        blocked = self.is_blocked()
        return {
            "grade": "blocked" if blocked else "directive" if directive else "claim",
            "lifecycle": lifecycle,
            "flags": sorted(self.flags),
            "trailers": [] if blocked else written(block),
        }


def fold(history: History) -> list[Record]:
    by_id: dict[str, list[Declaration]] = {}
    for declaration in history.declarations:
        by_id.setdefault(declaration.id, []).append(declaration)
    return [Record(history, group) for group in by_id.values()]
