"""Tests any program against suite.jsonl. It needs only Python 3.9. README.md has the contract."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

SUITE = Path(__file__).with_name("suite.jsonl")
LEVELS = ["reader", "grader", "writer"]
PATIENCE_SECONDS = 60


def load(level: str = "writer") -> list[dict[str, Any]]:
    """The cases of a level, with each `{{3*ab}}` written out."""
    text = re.sub(r"\{\{(\d+)\*(.*?)\}\}", lambda it: int(it[1]) * it[2], SUITE.read_text(encoding="utf-8"))
    cases = [json.loads(line) for line in text.split("\n") if line]
    return [case for case in cases if LEVELS.index(case["level"]) <= LEVELS.index(level)]


def satisfies(got: Any, expected: Any, field: str = "") -> bool:
    """An object may have more fields, unless it is that of the records. A null stands for an absent field too."""
    if isinstance(got, dict) and isinstance(expected, dict):
        has_extra_records = field == "records" and bool(got.keys() - expected.keys())
        return not has_extra_records and all(satisfies(got.get(key), value, key) for key, value in expected.items())
    if isinstance(got, list) and isinstance(expected, list):
        return len(got) == len(expected) and all(map(satisfies, got, expected))
    return type(got) is type(expected) and bool(got == expected)


def ask(command: list[str], request: Any) -> Any:
    """The program's answer, or why it gave none."""
    try:
        given = json.dumps(request).encode()
        done = subprocess.run(command, input=given, stdout=subprocess.PIPE, timeout=PATIENCE_SECONDS, check=True)
        return json.loads(done.stdout)
    except (subprocess.SubprocessError, ValueError) as error:
        return str(error)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--level", choices=LEVELS, default="writer")
    parser.add_argument("--only", metavar="PREFIX,PREFIX", default="", help="only the cases whose names start so")
    parser.add_argument("program")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    cases = [case for case in load(options.level) if case["name"].startswith(tuple(options.only.split(",")))]
    failed = 0
    for case in cases:
        got = ask([options.program, *options.arguments], case["input"])
        if not satisfies(got, case["expect"]):
            failed += 1
            print(f"FAIL {case['name']}\n  expected {json.dumps(case['expect'])}\n  got      {json.dumps(got)}")
    print(f"{len(cases) - failed} passed, {failed} failed")
    return int(failed > 0 or not cases)


if __name__ == "__main__":
    sys.exit(main())
