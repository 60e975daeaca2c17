"""Checks git-scars against other people's programs. It has to be on PATH.

The official MCP client calls every tool and reads both resources, SARIF is validated against its
schema, and actionlint reads the generated workflow.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import jsonschema
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import TextResourceContents

CALLS: dict[str, dict[str, Any]] = {
    "list_scars": {},
    "get_scar": {"id": "no-eval"},
    "recall_scars": {"files": ["a b.py"]},
    "inject_guardrails": {"files": ["a b.py"], "budget": 300},
    "triage_error": {"error": "SyntaxError: bad input"},
    "pre_edit_check": {"files": ["a b.py"], "symbols": ["load"]},
    "plan_task": {"files": ["a b.py"], "task": "parse the input"},
    "post_failure_learn": {"error": "SyntaxError: bad input"},
    "guard_proposal": {"proposal": "eval(text)"},
    "why": {"path": "a b.py", "symbol": "load"},
    "draft_scar": {"title": "No eval again", "lesson": "Still no."},
    "record": {"warn": "Parse it.", "files": ["no-eval.py"], "commit": "HEAD"},
}


def run(*argv: str | Path, code: int = 0) -> str:
    done = subprocess.run(argv, text=True, capture_output=True, check=False)
    assert done.returncode == code, f"{argv}: exit {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


def commit(message: str) -> None:
    run("git", "add", "-A")
    run("git", "commit", "-q", "--allow-empty", "-m", message)


def make_repository() -> None:
    run("git", "init", "-q")
    run("git", "config", "user.name", "dev")
    run("git", "config", "user.email", "dev@example.com")
    run("git-scars", "init", "--no-hooks", "--ci", "github")
    Path("a b.py").write_text("def load(text):\n    return parse(text)\n")
    run("git-scars", "add", "--title", "No eval", "--lesson", "Parse it.", "--files", "a b.py", "--symbols", "load",
        "--bad-pattern", "eval(text)", "--error", "SyntaxError: bad input")
    run("git-scars", "promote", "no-eval", "--reviewer", "dev", "--exception", "known")
    commit("Start")


async def check_mcp() -> None:
    server = StdioServerParameters(command="git-scars", args=["mcp"], env=dict(os.environ))
    async with stdio_client(server) as (reader, writer), ClientSession(reader, writer) as session:
        await session.initialize()
        tools = (await session.list_tools()).tools
        assert {tool.name for tool in tools} == set(CALLS)
        scar = await session.read_resource("scar://no-eval")
        for name, arguments in CALLS.items():
            result = await session.call_tool(name, arguments)
            text = json.dumps(result.structured_content).lower()
            assert not result.is_error and ("no-eval" in text or "parse it." in text), f"{name}: {result}"
        commit("Later\n\nWarn: made while the server runs")
        active = await session.read_resource("scars://active")
        for resource, expected in [(scar, "Parse it."), (active, "while the server runs")]:
            content = resource.contents[0]
            assert isinstance(content, TextResourceContents) and expected in content.text


def check_sarif(schema_file: Path) -> None:
    schema = json.loads(schema_file.read_text())
    Path("a b.py").write_text("def load(text):\n    return eval(text)\n")
    for command, code in [("check", 2), ("lint", 1), ("enforce --diff HEAD", 2), ("guard --diff HEAD", 1)]:
        report = json.loads(run("git-scars", *command.split(), "--format", "sarif", code=code))
        jsonschema.validate(report, schema, format_checker=jsonschema.FormatChecker())
        assert report["runs"][0]["results"], command


def main() -> None:
    schema = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
        make_repository()
        run("actionlint", ".github/workflows/git-scars.yml")
        print("actionlint ... ok")
        asyncio.run(check_mcp())
        print("MCP client ... ok")
        check_sarif(schema)
        print("SARIF schema ... ok")


if __name__ == "__main__":
    main()
