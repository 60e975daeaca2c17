"""Runs the Windows program under Wine on this project's own history, beside the git-scars on PATH.

Wine has no git, so this machine's prepares each state of the clone. Usage: windows.py PROGRAM.exe
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO, Any

PROJECT = Path(__file__).resolve().parents[1]
PROGRAM = sys.argv[1]
# The latest commits, which the index gets as an update.
LATER_COMMITS = 150
PATIENCE_SECONDS = 120
QUESTIONS = [
    ["query", "Cargo.toml", "README.md"],
    ["recall", "--task", "keep the index in SQLite"],
    ["guard", "--proposal", "Let's keep the index in SQLite"],
    ["inject", "README.md"],
    ["list"],
]
ANY_TIME = {"timestamp": None}
SETTINGS = "[user]\nname = dev\nemail = dev@example.com\n"


def on_windows(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def git(clone: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=clone, check=True, text=True, stdout=PIPE).stdout.strip()


def wine(clone: Path, *argv: str, given: str = "") -> subprocess.CompletedProcess[str]:
    """Standard error is no pipe, as Wine hands it on to every process, whatever Windows would do."""
    return subprocess.run(
        ["wine", *argv], cwd=clone, input=given, stdout=PIPE, stderr=DEVNULL, encoding="utf-8", check=False
    )


def start_wine(home: Path) -> None:
    """Its services would otherwise start with the first command, and keep that one's pipes open."""
    (home / "wine").mkdir()
    os.environ.update(WINEPREFIX=str(home / "wine"), WINEDEBUG="-all")
    for argv in (["wineserver", "--persistent"], ["wineboot", "--init"]):
        subprocess.run(argv, stdout=DEVNULL, stderr=DEVNULL, check=True)


def ask(clone: Path, *arguments: str) -> Any:
    done = wine(clone, PROGRAM, "--json", *arguments)
    assert done.returncode in (0, 1), done
    return json.loads(done.stdout)


def index_files(clone: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in (clone / ".git/scars/index").iterdir()}


def an_index_is_built_and_kept_up_to_date(clone: Path) -> None:
    tip = git(clone, "rev-parse", "HEAD")
    earlier = git(clone, "rev-list", "--first-parent", f"-{LATER_COMMITS}", "HEAD").split()[-1]
    git(clone, "reset", "-q", "--hard", earlier)
    assert ask(clone, "index")["commits"] == int(git(clone, "rev-list", "--count", "HEAD"))

    def is_saved_by_a_question() -> bool:
        before = index_files(clone)
        ask(clone, "list")
        return index_files(clone) != before

    git(clone, "reset", "-q", "--hard", tip)
    assert is_saved_by_a_question()
    for number in range(2):
        git(clone, "commit", "-q", "--allow-empty", "-m", f"Change {number}")
        assert is_saved_by_a_question()
    assert not is_saved_by_a_question()
    assert ask(clone, "index", "--rebuild")["commits"] == int(git(clone, "rev-list", "--count", "HEAD"))


def answers_are_those_of_linux(clone: Path) -> None:
    for question in QUESTIONS:
        argv = ["git-scars", "--json", "--no-index", *question]
        expected = subprocess.run(argv, cwd=clone, stdout=PIPE, check=False).stdout
        assert ask(clone, *question) | ANY_TIME == json.loads(expected) | ANY_TIME, question
    files = (file for record in ask(clone, "list")["records"] for file in record["paths"])
    file = next(file for file in files if "/" in file and (clone / file).is_file())
    records = ask(clone, "query", file)["records"]
    assert records
    for spelling in [".\\" + file.replace("/", "\\"), on_windows(clone / file), f"/z{clone / file}"]:
        assert ask(clone, "query", spelling)["records"] == records, spelling


def is_indexing() -> bool:
    return subprocess.run(["pgrep", "-f", "git-scars.exe .* --unless-busy"], capture_output=True, check=False).returncode == 0


def the_index_goes_on_without_the_hooks_pipes(clone: Path) -> None:
    """The hook gives up at once, and leaves a cold index to the background."""
    for file in (clone / ".git/scars/index").iterdir():
        file.unlink()
    git(clone, "config", "scars.agentWait", "0")
    payload = {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": "README.md"}}
    assert wine(clone, PROGRAM, "hook", "agent", "claude", given=json.dumps(payload)).returncode == 0
    assert is_indexing(), "the hook's reader has waited for the index"
    wait_for(lambda: not is_indexing(), "the index")
    assert "base" in index_files(clone)


def send(server: IO[bytes], **message: object) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.flush()


def wait_for(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.2)


def an_idle_language_server_holds_no_pack(clone: Path) -> None:
    replies, packs = clone.parent / "replies", clone / ".git/objects/pack"

    def packs_can_be_deleted() -> bool:
        wine(packs, "cmd", "/c", "del /f *.pack")
        return not list(packs.glob("*.pack"))

    with replies.open("wb") as output:
        server = subprocess.Popen(["wine", PROGRAM, "lsp"], stdin=PIPE, stdout=output, stderr=output)
    assert server.stdin
    with server.stdin:
        send(server.stdin, id=1, method="initialize", params={"capabilities": {}})
        send(server.stdin, method="initialized", params={})
        uri = f"file:///z%3A{clone}/README.md"
        document = {"uri": uri, "languageId": "markdown", "version": 1, "text": "# A change\n"}
        send(server.stdin, method="textDocument/didOpen", params={"textDocument": document})
        wait_for(lambda: uri in replies.read_text(), "diagnostics")
        assert "logMessage" not in replies.read_text(), replies.read_text()
        assert list(packs.glob("*.pack"))
        wait_for(packs_can_be_deleted, "the packs to be free")
    server.wait()


def project_history(home: Path) -> Path:
    """The checkout itself or, if it came without its history, a repository with a commit for each source file."""
    if (PROJECT / ".git").exists() and int(git(PROJECT, "rev-list", "--count", "HEAD")) > LATER_COMMITS:
        return PROJECT
    print("This checkout has no history, so one is made of its files.")
    git(home, "init", "-q", "made")
    for file in [PROJECT / "Cargo.toml", PROJECT / "README.md", *sorted(PROJECT.glob("src/**/*.rs"))]:
        git(home / "made", "--work-tree", str(PROJECT), "add", str(file))
        git(home / "made", "commit", "-qm", f"Fix a crash in {file.stem}", "-m", f"Warn: mind {file.name}")
    return home / "made"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        (home / ".gitconfig").write_text(SETTINGS)
        os.environ.update(HOME=folder, GIT_CONFIG_NOSYSTEM="1", LC_ALL="C.UTF-8")
        git(home, "clone", "-q", "--no-local", "-c", "gc.auto=0", str(project_history(home)), "clone")
        git(home / "clone", "remote", "remove", "origin")
        start_wine(home)
        try:
            for check in (
                an_index_is_built_and_kept_up_to_date,
                answers_are_those_of_linux,
                the_index_goes_on_without_the_hooks_pipes,
                an_idle_language_server_holds_no_pack,
            ):
                check(home / "clone")
                print(f"{check.__name__} ... ok", flush=True)
        finally:
            for option in ("--kill", "--wait"):
                subprocess.run(["wineserver", option], check=False)


if __name__ == "__main__":
    main()
