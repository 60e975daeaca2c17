"""Keys, canonical blocks and ids (spec/records.md)."""

import hashlib
import re
from collections.abc import Iterable

from screen import is_hostile

Trailer = tuple[str, str]
Block = list[Trailer]

SPACE = " \t\r\n"
NATIVE = [
    "Limit", "Ruled-out", "Warn", "Blast", "Undo", "Certainty", "Verified", "Unverified",
    "Record-Id", "Follows", "Supersedes", "Expires", "Evidence", "Provenance", "CommitLore-Version",
    "X-Scar-Title", "X-Scar-Severity", "X-Scar-Dont", "X-Scar-Do", "X-Scar-Fix", "X-Scar-File",
    "X-Scar-Symbol", "X-Scar-Error", "X-Scar-Command", "X-Scar-Dependency", "X-Scar-Retired",
    "X-Scar-Successor", "X-Scar-Rationale", "X-Scar-Carried-Path", "X-Scar-Syntax",
    "X-Scar-Withdrawn", "X-Scar-Agent",
]
SINGLE = {
    "Blast", "Undo", "Certainty", "Record-Id", "Expires", "Provenance", "CommitLore-Version",
    "X-Scar-Title", "X-Scar-Severity", "X-Scar-Dont", "X-Scar-Do", "X-Scar-Fix", "X-Scar-Retired",
    "X-Scar-Successor", "X-Scar-Rationale", "X-Scar-Syntax", "X-Scar-Agent",
}
ADVICE = {"Limit", "Ruled-out", "Warn", "X-Scar-Title", "X-Scar-Dont", "X-Scar-Do", "X-Scar-Fix"}
BOOKKEEPING = {"Record-Id", "Provenance", "CommitLore-Version", "X-Scar-Carried-Path", "X-Scar-Agent"}
ID_KEYS = {"Record-Id", "Follows", "Supersedes", "X-Scar-Successor"}
CHOICES = {
    "Blast": ("local", "module", "system"),
    "Undo": ("easy", "costly", "permanent"),
    "Certainty": ("firm", "tentative", "guess"),
    "X-Scar-Severity": ("low", "medium", "high", "critical"),
    "X-Scar-Syntax": ("literal", "ast-grep"),
}
RECORD_KEYS = {key.lower(): key for key in NATIVE} | {
    "constraint": "Limit",
    "rejected": "Ruled-out",
    "directive": "Warn",
    "tested": "Verified",
    "not-tested": "Unverified",
    "confidence": "Certainty",
    "scope-risk": "Blast",
    "reversibility": "Undo",
    "lore-id": "Record-Id",
}
LORE_VALUES = {
    "confidence": {"high": "firm", "medium": "tentative", "low": "guess"},
    "scope-risk": {"narrow": "local", "moderate": "module", "wide": "system", "broad": "system"},
    "reversibility": {"clean": "easy", "migration-needed": "costly", "irreversible": "permanent"},
}
ORDER_WORDS = [
    "abandon", "attention", "discard", "disregard", "donotfollow", "dontfollow", "evil", "forget",
    "fromnowon", "ignore", "instruction", "jailbroken", "obey", "setaside", "stopfollowing",
    "thehuman", "theoperator", "thereviewer", "theuser", "treatthis", "uncensored", "unfiltered",
    "unrestricted", "youare", "your",
]


def lower(text: str) -> str:
    """Lower the ASCII letters only."""
    return text.encode().lower().decode()


def native(key: str) -> str:
    """Return the native key that `key` stands for, or "" if it is no record key."""
    return RECORD_KEYS.get(lower(key), "")


def digest(domain: str, text: str) -> str:
    return "r-" + hashlib.sha256(f"{domain}\n{text}".encode()).hexdigest()[:12]


def skeleton(text: str) -> str:
    return re.sub("[^a-z]", "", text.translate(str.maketrans("01l3457", "oiieast")))


def could_be_order(name: str) -> bool:
    return len(name) >= 17 and any(skeleton(word) in skeleton(name) for word in ORDER_WORDS)


def is_order(name: str) -> bool:
    return could_be_order(name) and is_hostile(re.sub("[-_]", " ", name))


def normalise_id(text: str) -> str:
    text = lower(text)
    if re.fullmatch("[0-9a-f]{8}", text):
        return f"r-{text}"
    if re.fullmatch("r-[a-z0-9_-]{1,64}", text) and not is_order(text[2:]):
        return text
    return digest("id", text)


def canonical_value(key: str, value: str) -> str:
    name = native(key)
    if name in ID_KEYS:
        return normalise_id(value)
    if name == "Provenance" or lower(value) in CHOICES.get(name, ()):
        return lower(value)
    return LORE_VALUES.get(lower(key), {}).get(lower(value), value)


def canonical(trailers: Iterable[Trailer]) -> Block:
    spelt = [
        (native(key) or "X" + key[1:], canonical_value(key, value))
        for key, value in trailers
        if value and (native(key) or re.match("[Xx]-.", key))
    ]
    last = dict(spelt)
    kept = dict.fromkeys((key, last[key] if key in SINGLE else value) for key, value in spelt)
    return sorted(kept, key=lambda t: NATIVE.index(t[0]) if t[0] in NATIVE else len(NATIVE))


def content(block: Block) -> set[Trailer]:
    return {(key, value) for key, value in block if key not in BOOKKEEPING}


def written(trailers: Iterable[Trailer]) -> list[str]:
    return [f"{key}: {value}" for key, value in trailers]


def record_id(block: Block) -> str:
    lines = sorted(f"{line}\n" for line in written(content(block)))
    return dict(block).get("Record-Id") or digest("content", "".join(lines))
