"""Mutates the second reader with cosmic-ray, and says how many of the mutants the suite catches.

A mutant that passes the suite counts only if some random request shows that it behaves differently.
With --extend, such a request becomes a case in cases/found.jsonl, provided that PROGRAM answers it as the
second reader does. Use another --seed to measure afterwards.
"""

import argparse
import importlib
import json
import os
import resource
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from cosmic_ray import plugins
from cosmic_ray.mutating import mutate_code

import inputs
import run

READER = Path(__file__).resolve().parents[1] / "examples/second_reader"
FOUND = Path(__file__).with_name("cases") / "found.jsonl"
# Each uses only those before it. The screen's method is open, so its mutants say nothing of the suite.
MODULES = ["records", "messages", "scar_files", "commits", "trust", "history", "fold", "scope", "__main__"]
# One stand-in for each operator is enough: most others only raise a TypeError.
SWAPS = ["Add_Sub", "Sub_Add", "Mul_Add", "Div_Mul", "BitAnd_BitOr", "BitOr_BitAnd", "BitXor_BitAnd"]
COMPARISONS = ["Eq_NotEq", "NotEq_Eq", "Lt_LtE", "LtE_Lt", "Gt_GtE", "GtE_Gt", "Is_IsNot", "IsNot_Is"]
PATIENCE_SECONDS = 30
MOST_BYTES = 2 << 30
CAUGHT, SAME = -1, -2

Check = tuple[inputs.Request, Any]


def mutants() -> Iterator[tuple[str, str]]:
    """Each mutated module's name and code."""
    for name in sorted(plugins.operator_names()):
        is_swap = "BinaryOperator" in name or "ComparisonOperator" in name
        operator = plugins.get_operator(name)
        if operator.arguments() or (is_swap and not name.endswith(tuple(f"_{it}" for it in SWAPS + COMPARISONS))):
            continue
        for module in MODULES[:-1]:
            source, occurrence = (READER / f"{module}.py").read_text(), 0
            while (code := mutate_code(source, operator(), occurrence)) is not None:
                yield module, code
                occurrence += 1


def load_reader(replaced: str = "", code: str = "") -> Any:
    """The reader's `answer`, with one module's code replaced."""
    for name in MODULES:
        module = type(sys)("reader" if name == "__main__" else name)
        sys.modules[module.__name__] = module
        exec(code if name == replaced else (READER / f"{name}.py").read_text(), module.__dict__)  # noqa: S102
    return importlib.import_module("reader").answer


def first_difference(answer: Any, checks: list[Check]) -> int | None:
    for position, (request, expected) in enumerate(checks):
        try:
            if not run.satisfies(answer(request), expected):
                return position
        except Exception:  # noqa: BLE001
            return position
    return None


def trial(module: str, code: str, suite: list[Check], probes: list[Check]) -> int:
    """CAUGHT, SAME, or the position of the first probe that tells. It runs apart, as a mutant may never end."""
    reading, writing = os.pipe()
    if os.fork() == 0:
        try:
            signal.alarm(PATIENCE_SECONDS)
            resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
            answer = load_reader(module, code)
            if first_difference(answer, suite) is None:
                told = first_difference(answer, probes)
                os.write(writing, str(SAME if told is None else told).encode())
        finally:
            os._exit(0)
    os.close(writing)
    os.wait()
    with open(reading) as result:
        return int(result.read() or CAUGHT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--requests", type=int, default=3000)
    parser.add_argument("--extend", nargs=argparse.REMAINDER, metavar="PROGRAM")
    options = parser.parse_args()
    sys.path.append(str(READER))
    answer, random = load_reader(), Random(options.seed)
    requests = sorted((inputs.request(random) for _ in range(options.requests)), key=lambda it: len(json.dumps(it)))
    probes = [(request, {k: v for k, v in answer(request).items() if k != "error"}) for request in requests]
    suite = [(case["input"], case["expect"]) for case in run.load("grader")]
    caught = missed = same = 0
    for module, code in mutants():
        outcome = trial(module, code, suite, probes)
        caught, missed, same = caught + (outcome == CAUGHT), missed + (outcome >= 0), same + (outcome == SAME)
        if outcome >= 0 and options.extend:
            request, expected = probes[outcome]
            if not run.satisfies(run.ask(options.extend, request), expected):
                print(f"the two disagree on {json.dumps(request)}", flush=True)
                continue
            suite.append(probes[outcome])
            name = f"{request['op']}/found-{len(FOUND.read_text().splitlines()) + 1}"
            with FOUND.open("a") as found:
                print(json.dumps({"name": name, "input": request, "expect": expected}), file=found)
    print(f"{caught} of {caught + missed} mutants that behave differently are caught; {same} more behave the same")


if __name__ == "__main__":
    main()
