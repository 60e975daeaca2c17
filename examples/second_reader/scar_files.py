"""Markdown scar files and JSONL scars (spec/scar-files.md)."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import yaml
from messages import MAX_VALUE_BYTES, is_blank, trailer_line
from records import CHOICES, SPACE, Block, canonical, lower, record_id

T = TypeVar("T", list[Any], dict[str, Any], str)

FRONT_MATTER = re.compile(
    r"(?:[ \t\r]*\n)*---[ \t\r]*\n(.*?)^---[ \t\r]*$", re.DOTALL | re.MULTILINE
)
MAX_FILE_BYTES = 1024 * 1024
MAX_DEPTH = 32
STATES = ("draft", "active", "contradicted", "superseded", "retired")
FIELDS = {
    "title": "X-Scar-Title",
    "severity": "X-Scar-Severity",
    "bad_pattern": "X-Scar-Dont",
    "good_pattern": "X-Scar-Do",
    "fix_hint": "X-Scar-Fix",
}
ANCHORS = {
    "anchors.files": "X-Scar-File",
    "anchors.symbols": "X-Scar-Symbol",
    "anchors.error_signatures": "X-Scar-Error",
    "anchors.commands": "X-Scar-Command",
}
DESCRIPTIVE = [
    "slug", "applicability", "base_commit", "fix_commit", "baseline.recorded_at",
    "verifier.verified_at", "verifier.output", "verifier.exception", "review.reviewer",
    "review.date", "review.rationale", "lifecycle.superseded_by", "lifecycle.contradicted_by",
    "lifecycle.rationale",
]


class UnreadableError(Exception):
    """The file breaks a rule of the format."""


class Loader(yaml.BaseLoader):
    """Reads every scalar as a string, empty if it is absent, and refuses a repeated key."""

    def construct_scalar(self, node: yaml.ScalarNode) -> str:
        is_null = not node.style and node.value in ("~", "null", "Null", "NULL")
        return "" if is_null or is_blank(node.value) else str(node.value)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        require(len(mapping) == len(node.value), "a key is repeated")
        require(all(key.value != "<<" or key.style for key, _ in node.value), "it has a merge key")
        return mapping


@dataclass
class Scar:
    block: Block
    state: str
    reviewed: bool
    proof_flags: set[str]
    text: str


def require(condition: object, cause: str) -> None:
    if not condition:
        raise UnreadableError(cause)


def shaped(value: Any, kind: type[T]) -> T:
    """Check the shape of a YAML value. An absent one is empty."""
    require(not value or isinstance(value, kind), f"expected a {kind.__name__}: {value!r}")
    return value or kind()


def text(mapping: Any, path: str) -> str:
    return shaped(lookup(mapping, path), str)


def lookup(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = shaped(value, dict).get(key)
    return value


def strings(mapping: Any, path: str) -> list[str]:
    return [shaped(item, str) for item in shaped(lookup(mapping, path), list)]


def proof_flags(front: Any) -> set[str]:
    argv = [argument.encode() for argument in strings(front, "verifier.argv")]
    actual = hashlib.sha256(b"".join(b"%d:%b," % (len(arg), arg) for arg in argv)).hexdigest()
    claimed = text(front, "verifier.command_hash")
    if lower(text(front, "verifier.result")) != "fail_to_pass":
        return set()
    if argv and claimed and ":" not in claimed:
        return {"unconfirmed"}
    return set() if argv and claimed == f"sha256:{actual}" else {"invalid"}


def declared(front: Any, reviewed: bool) -> Block:
    lines = list(map(trailer_line, filter(None, strings(front, "trailers"))))
    require(all(lines), "an item of trailers is no trailer line")
    trailers = [("Warn", text(front, "lesson")), *filter(None, lines)]
    trailers += [(key, text(front, path)) for path, key in FIELDS.items()]
    trailers += [(key, item) for path, key in ANCHORS.items() for item in strings(front, path)]
    for dependency in shaped(lookup(front, "anchors.dependencies"), list):
        name, version = text(dependency, "name"), text(dependency, "version")
        trailers.append(("X-Scar-Dependency", f"{name}@{version}" if name and version else name))
    trailers.append(("Record-Id", text(front, "record_id") or text(front, "id")))
    trailers.append(("Provenance", "authored" if reviewed else "drafted"))
    return canonical((key, value.strip(SPACE)) for key, value in trailers)


def check_depth(source: str) -> None:
    depth = 0
    for event in yaml.parse(source, Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
            require(depth <= MAX_DEPTH, "the front matter is nested too deeply")
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1


def read_scar(file: str) -> Scar:
    require(len(file.encode()) <= MAX_FILE_BYTES, "the file is too large")
    match = FRONT_MATTER.match(file.removeprefix("\ufeff"))
    if not match:
        raise UnreadableError("no front matter")
    try:
        check_depth(match[1])
        front = yaml.load(match[1], Loader)
    except yaml.YAMLError as error:
        raise UnreadableError(error) from error

    for path in DESCRIPTIVE:
        text(front, path)  # Only its shape matters.
    state = lower(text(front, "lifecycle.state")) or "draft"
    require(state in STATES, "unknown state")
    require(text(front, "schema_version") in ("", "1"), "unknown schema version")
    require(text(front, "id"), "no id")
    require(text(front, "title") or text(front, "lesson"), "no title or lesson")
    require(lower(text(front, "severity")) in ("", *CHOICES["X-Scar-Severity"]), "bad severity")
    reviewed = lower(text(front, "review.status")) == "approved" and state != "draft"
    return Scar(declared(front, reviewed), state, reviewed, proof_flags(front), file)


def read_line(line: str) -> Block:
    try:
        fields = json.loads(line)
    except ValueError as error:
        raise UnreadableError(error) from error
    require(isinstance(fields, dict), "no object")
    values = [fields.get("never_again"), fields.get("what_broke")]
    others = [fields.get("id", ""), fields.get("created_at", "")]
    require(all(isinstance(value, str) for value in values + others), "a field is no string")
    require(all(len(value.encode()) <= MAX_VALUE_BYTES for value in values), "a value is too long")
    rule, title = (value.strip(SPACE) for value in values)
    said = canonical([("Warn", rule), ("X-Scar-Title", title)])
    return canonical([*said, ("Record-Id", record_id(said))])


def read_jsonl(lines: str) -> list[Block]:
    """Return the block of each line that can be read."""
    blocks = []
    for line in lines.removeprefix("\ufeff").split("\n"):
        with suppress(UnreadableError):
            blocks.append(read_line(line))
    return blocks
