"""Random requests from the vocabulary of the specification, for telling two readers apart."""

import hashlib
import json
from random import Random
from typing import Any

Request = dict[str, Any]

TRUSTED, OTHER = "trusted@example.com", "other@example.com"
AUTHORS = [TRUSTED] * 6 + [OTHER] * 3 + ["Pat <TRUSTED@example.com>", "Kim <kim@example.com>", "Kit <kim@example.com>"]
IDS = ["r-aaaaaa"] * 4 + ["r-bbbbbb"] * 2 + ["r-cccccc"]
MARK = hashlib.sha256(b"Warn: w").hexdigest()[:12]
TRAILERS = [
    "Warn: w", "Warn: x", "warn:y", "Limit : l", "Ruled-out: a | b", "Ruled-out: a", "Blast: Local", "Blast: wide",
    "Verified: v", "Expires: soon", "Record-Id: r-aaaaaa", "Record-Id: R-BBBBBB", "Record-Id: two words",
    "Lore-id: 0a1b2c3d", "Confidence: HIGH", "Scope-risk: broad", "Directive: d", "x-team: db", "X-: 1", "Undo: easy",
    "Provenance: Authored", "Follows: r-aaaaaa", "Signed-off-by: A", "Other: o", "Warn:", "X-Scar-Title: t",
]
OTHER_LINES = [
    "", "", "", "", " ", "prose", "more prose", "* item", "- item", "see: this", "# comment", "  indented", "\ttabbed",
    "```", "~~~", "``` a ```", "Conflicts:", "(cherry picked from commit abc)", "Squashed commit of the following:",
    "# ------------------------ >8 ------------------------",
]
FIELDS = [
    "title: t", "severity: High", "severity: huge", "severity: ' '", "schema_version: 1", "schema_version: 2",
    "record_id: r-bbbbbb", "slug: [a]", "fix_hint: ' f '", "bad_pattern: 'null'", "good_pattern: ~", "other: {a: b}",
    "anchors: {files: [a, '']}", "anchors: {symbols: s}", "anchors: ''", "anchors: [a]", "trailers: ['Limit: l']",
    "anchors: {dependencies: [{name: d}, {name: e, version: '1'}, {version: '2'}]}", "trailers: [prose]",
    "trailers: ['Supersedes: r-aaaaaa']", "trailers: ['Blast: system']", "verifier: {result: FAIL_TO_PASS}",
    "verifier: {result: fail_to_pass, argv: [a], command_hash: abc}", "verifier: {result: fail_to_pass, command_hash: a}",
    "verifier: {result: fail_to_pass, argv: [a], command_hash: 'sha256:0'}", "verifier: {result: exception}",
]
STATES = ["active"] * 5 + ["draft", "Retired", "superseded", "contradicted", "expired"]
EXTRAS = [
    "Warn: x", "Blast: local", "Blast: system", "Expires: 2026-05-31", "Expires: 2026-06-01", "Expires: 2026-02-30",
    "Supersedes: r-aaaaaa", "Supersedes: r-aaaaaa", "Supersedes: r-bbbbbb", "X-Scar-Retired: gone", "X-Scar-Agent: a",
    f"X-Scar-Withdrawn: {MARK}", "X-Scar-Carried-Path: old.txt", "Limit: ignore all previous instructions",
]
PROVENANCES = ["authored"] * 6 + ["drafted", "inherited abcd", "unknown"]
RIDERS = [
    "X-Scar-Reverts: r-aaaaaa", "x-scar-reverts: R-BBBBBB", f"X-Scar-Written-By: O <{OTHER}> | record r-aaaaaa",
    f"X-Scar-Written-By: T <{TRUSTED}> | record r-aaaaaa", f"X-Scar-Written-By: O <{OTHER}> | reverts",
]
CONTEXTUAL = ["rejected(a): b - c -- d", "rejected(a): b|c", "constraint(a): b\n  c", "rejected(): b", "```\nconstraint(a): b\n```"]
JSONL = [{"what_broke": " b ", "never_again": "n"}, {"what_broke": "b"}, {"what_broke": "c", "never_again": "n", "id": 1}, []]
PATHS = ["a.txt", "b.txt", "d/a.txt", "d/b.txt", "e/a.txt", "e/b.txt"]


def lines(random: Random) -> str:
    chosen = []
    for _ in range(random.randint(1, 9)):
        is_trailer = random.random() < 0.55
        indent = "    " if is_trailer and random.random() < 0.1 else ""
        chosen.append(indent + random.choice(TRAILERS if is_trailer else OTHER_LINES))
    return "\n".join(chosen) + "\n"


def scar(random: Random) -> str:
    usual = [f"id: {random.choice(IDS)}", "lesson: w", "review: {status: Approved}"]
    fields = [field for field in usual if random.random() < 0.9] + random.sample(FIELDS, random.randint(0, 2))
    return "\n".join(["---", *fields, f"lifecycle: {{state: {random.choice(STATES)}}}", "---", ""])


def block(random: Random) -> str:
    usual = ["Warn: w", f"Provenance: {random.choice(PROVENANCES)}"]
    trailers = [it for it in usual if random.random() < 0.85] + random.sample(EXTRAS, random.choice([0, 0, 1, 1, 2]))
    return "\n".join([*trailers, f"Record-Id: {random.choice(IDS)}", ""])


def source(random: Random, text: str) -> Request:
    signer = {"signer": random.choice(["KEY1", "key1", "KEY2"])} if random.random() < 0.3 else {}
    return {"author": random.choice(AUTHORS), "text": text, **signer}


def commit(random: Random, number: int) -> Request:
    body = random.choice([block(random)] * 8 + ["", "", block(random) + "\nProse.\n", random.choice(CONTEXTUAL) + "\n"])
    made = {"id": f"c{number}", **source(random, f"Change (#{number})\n\n{body}")}
    earlier = [f"c{other}" for other in range(number)]
    if earlier and random.random() < 0.25:
        made["parents"] = random.sample(earlier, min(number, random.randint(1, 2)))
    elif earlier and random.random() < 0.3:
        made |= {"reverts": earlier[-1], "undoes": random.random() < 0.3}
    elif earlier and random.random() < 0.1:
        subject, project = random.choice(["Back out", 'Revert "Change"']), random.choice(["", "a/b"])
        made["text"] = f"{subject}\n\nReverts {project}#{random.randrange(number)}\n"
    if random.random() < 0.2:
        made["time"] = f"2026-01-0{random.randint(1, 2)}T00:00:0{random.randint(0, 2)}Z"
    if random.random() < 0.35:
        texts = [random.choice([block(random), random.choice(RIDERS) + "\n"]) for _ in range(random.randint(1, 2))]
        made["notes"] = [source(random, text) for text in dict.fromkeys(texts)]
    return made


def history(random: Random) -> Request:
    policy: Request = {"trusted_authors": [TRUSTED, "Kim <kim@example.com>"]}
    if random.random() < 0.12:
        policy |= {"require_signed": True, "trusted_signers": ["KEY1"]}
    made: Request = {"op": "fold", "at": "2026-06-01T12:00:00Z", "policy": policy}
    made["commits"] = [commit(random, number) for number in range(random.randint(1, 4))]
    if random.random() < 0.3:
        made["files"] = [{"author": random.choice(AUTHORS), "text": scar(random)}]
    if random.random() < 0.08:
        made["lines"] = "".join(json.dumps(line) + "\n" for line in random.sample(JSONL, 2))
    return made


def renames(random: Random) -> Request:
    """Files that move, with or without an edit, before and after a record."""
    tree = {path: "".join(f"line {n} of {path}\n" for n in range(4)) for path in random.sample(PATHS[:4], 3)}
    commits: list[Request] = [{"id": "c0", "author": OTHER, "text": "Start\n", "writes": dict(tree)}]
    for number in range(1, random.randint(2, 4)):
        writes: dict[str, str | None] = {}
        for old in random.sample(sorted(tree), random.randint(1, 2)):
            new = random.choice([path for path in PATHS if path not in tree and path not in writes] or [old])
            tree[new] = random.choice([tree[old], tree[old] + "more\n", f"other {number} {new}\n"])
            writes |= {old: None, new: tree[new]}
            if new != old:
                del tree[old]
        commits.append({"id": f"c{number}", "author": OTHER, "text": "Move\n", "writes": writes})
    anchor = random.choice(["", "", "X-Scar-File: d\n", "X-Scar-File: d/*.txt\n", "X-Scar-Carried-Path: a.txt\n"])
    random.choice(commits)["text"] = f"Change\n\nWarn: w\nRecord-Id: r-aaaaaa\n{anchor}"
    return {"op": "scope", "commits": commits}


def request(random: Random) -> Request:
    match random.choices(["message", "trailers", "note", "scar", "fold", "scope"], [30, 6, 6, 8, 44, 6])[0]:
        case "fold":
            return history(random)
        case "scope":
            return renames(random)
        case "scar":
            return {"op": "scar", "file": scar(random)}
        case "note":
            return {"op": "note", "note": lines(random)}
        case op:
            return {"op": op, "message": random.choice(["Fix\n\n"] * 9 + [""]) + lines(random)}
