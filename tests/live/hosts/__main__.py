"""Runs the scenarios in real agent hosts, and prints a table of the results.

From tests/live, after `npm install` and with git-scars on PATH: python3 -m hosts [HOST or CHECK]...
"""

import subprocess
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hosts.hosts import HOSTS, Host
from hosts.scenarios import SCENARIOS
from hosts.stage import Stage, version
from scratch import scratch

# Codex makes the temporary directory writable, which would hide what its sandbox forbids.
SCRATCH = Path(__file__).resolve().parents[3] / "target/hosts"
AT_ONCE = 2
ATTEMPTS = 2


def holds(host: Host, check: Callable[[Stage], None]) -> bool:
    """A host that starts slowly on a busy machine may miss a deadline of its own, so it gets another try."""
    for _ in range(ATTEMPTS):
        try:
            with scratch(SCRATCH) as project:
                check(Stage(host, project))
            return True
        except (AssertionError, IndexError, OSError, subprocess.TimeoutExpired):
            print(f"{host.name} {check.__name__}: {traceback.format_exc(limit=-2)}", file=sys.stderr)
    return False


def cell(host: Host, checks: list[Callable[[Stage], None]]) -> str:
    limits = [host.cannot[check.__name__] for check in checks if check.__name__ in host.cannot]
    outcomes = [holds(host, check) for check in checks if check.__name__ not in host.cannot]
    return "FAILS" if not all(outcomes) else "; ".join(limits) or "yes"


def main(names: list[str]) -> int:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    hosts = [host for host in HOSTS if host.name in names] or HOSTS
    wanted = set(names) - {host.name for host in HOSTS}
    table = ["| |" + "".join(f" {host.name} {version(host)} |" for host in hosts), "|---" * (len(hosts) + 1) + "|"]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        rows = {
            title: [pool.submit(cell, host, chosen) for host in hosts]
            for title, checks in SCENARIOS.items()
            if (chosen := [check for check in checks if not wanted or check.__name__ in wanted])
        }
    table += [f"| {title} | " + " | ".join(it.result() for it in cells) + " |" for title, cells in rows.items()]
    print("\n".join(table))
    return int(any("FAILS" in row for row in table))


sys.exit(main(sys.argv[1:]))
