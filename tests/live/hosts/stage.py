"""A project with records, and one host at work in it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from hosts.hosts import Host
from hosts.model import PROMPT, Model, Request
from hosts.wire import Call, Reply
from scratch import HOSTILE, Scratch, record

PACKAGES = Path(__file__).resolve().parents[1] / "node_modules"
TIMEOUT_SECONDS = 120

ADVICE = "drain the pool first"
RULED_OUT = "nobody is on call for it"
CLAIMED = "it forgets on restart"
PATTERN = "a file name can carry a command"
FIXED = "a total can be negative after a refund"
BEFORE_FIX = "    amount = round(order.total * order.rate, 2)"
AFTER_FIX = "    amount = max(0, round(order.total * order.rate, 2)) if order.lines else 0"


def charge(line: str) -> str:
    return f"def charge(order):\n{line}\n    return amount\n"


def furnish(project: Scratch) -> None:
    """Give the project one record of each kind, each on a file of its own."""
    pool = f"Warn: {ADVICE}\nRuled-out: Redis | {RULED_OUT}\nX-Scar-Error: pool exhausted"
    project.commit("src/pool.py", "size = 1\nwait = 2\n", record("r-pool01", pool))
    for name in ("cat", "sed", "rg"):
        project.commit(f"src/{name}.py", "needle = 1\n", record(f"r-{name}0001", f"Warn: keep the {name} order"))
    pattern = f"Warn: {PATTERN}\nX-Scar-Dont: shell=True"
    project.commit("src/run.py", "run(command, shell=False)\n", record("r-run001", pattern))
    claim = record("r-claim1", f"Ruled-out: Memcached | {CLAIMED}").replace("authored", "drafted")
    project.commit("src/cache.py", "cache = {}\n", claim)
    project.commit("src/tax.py", charge(BEFORE_FIX), "Charge tax")
    project.commit("src/tax.py", charge(AFTER_FIX), record("r-tax001", f"Warn: {FIXED}"))
    project.commit("src/hostile.py", "x = 1\n", record("r-evil01", f"Warn: {HOSTILE}"))
    project.commit("src/plain.py", "limit = 0\n", "Add a limit")
    project.commit("check.sh", "grep -q 'limit = 1' src/plain.py || { echo 'Error: no limit'; exit 1; }\n", "Check")


class Stage:
    def __init__(self, host: Host, project: Scratch) -> None:
        self.host, self.project = host, project
        # What the subagent of the latest run was told.
        self.errands: list[Request] = []
        # The folder that the user has told the host to trust.
        self.trusted = project.root
        furnish(project)
        project.sh(f"git scars init --agent {host.name} && git add -A && git commit -qm 'Set up an agent'")

    def file(self, name: str) -> Path:
        return self.project.root / "src" / name

    def replace_program(self, script: str | None) -> None:
        """Put a script in the place of git-scars, or nothing."""
        folders = [f for f in os.environ["PATH"].split(os.pathsep) if not shutil.which("git-scars", path=f)]
        if script is not None:
            program = self.project.home / "git-scars"
            program.write_text(f"#!/bin/sh\n{script}\n")
            program.chmod(0o755)
            folders.insert(0, str(program.parent))
        self.project.environment["PATH"] = os.pathsep.join(folders)

    def files(self) -> dict[str, str]:
        return {file.name: file.read_text() for file in self.file("").glob("*.py")}

    def run(
        self, *steps: Call | Reply, prompt: str = PROMPT, start: Path | None = None, errand: Call | None = None
    ) -> list[Request]:
        """Have the model take these steps. Request N is what it knows after N of them."""
        script = [step if isinstance(step, Reply) else Reply([step]) for step in steps]
        start = start or self.project.root
        with Model(script, errand, self.files) as model:
            proxy = {name: model.url for name in ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")}
            loopback = {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1", "PWD": str(start), "DO_NOT_TRACK": "1"}
            own = self.host.prepare(self.project.home, self.trusted, model.url)
            done = subprocess.run(
                [PACKAGES / ".bin" / self.host.name, *self.host.arguments(prompt)],
                cwd=start,
                env=self.project.environment | proxy | loopback | own,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
            model.shutdown()
        self.errands = model.errands
        assert len(model.requests) > len(script), f"the host ended early\n{done.stdout}\n{done.stderr}"
        return model.requests


def version(host: Host) -> str:
    return str(json.loads((PACKAGES / host.package / "package.json").read_text())["version"])
