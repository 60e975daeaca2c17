"""Uses the language server from headless Neovim, set up by the lines of docs/editors.md."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pynvim

from scratch import HOSTILE, Scratch, record, scratch, wait_for

MANUAL = Path(__file__).resolve().parents[2] / "docs/editors.md"
POOL = "def drain(pool):\n    pool.flush(wait_for_workers=True)\n\n\nlimit = 0\n"


class Neovim:
    def __init__(self, nvim: pynvim.Nvim) -> None:
        self.nvim = nvim
        self.lua(re.findall(r"```lua\n(.*?)```", MANUAL.read_text(), re.DOTALL)[0])

    def lua(self, code: str, *arguments: object) -> Any:
        return self.nvim.exec_lua(code, *arguments)

    def open(self, file: Path) -> None:
        self.nvim.command(f"edit! {self.nvim.funcs.fnameescape(str(file))}")
        wait_for(lambda: self.lua("return #vim.lsp.get_clients({ bufnr = 0 })") == 1, "the server")

    def type(self, *lines: str) -> None:
        self.nvim.current.buffer[:] = list(lines)

    def ask(self, method: str, line: int = 1, byte: int = 0) -> Any:
        """Neovim turns the byte of its cursor into the protocol's column."""
        self.nvim.command("set virtualedit=onemore")
        self.nvim.current.window.cursor = (line, byte)
        code = """local params = vim.lsp.util.make_position_params(0, 'utf-16')
            local _, reply = next(vim.lsp.buf_request_sync(0, ..., params, 30000))
            assert(not reply.err and not reply.error, vim.inspect(reply))
            return reply.result"""
        return self.lua(code, f"textDocument/{method}")

    def diagnostics(self, *lines: int) -> Any:
        """Wait until there are diagnostics on just these lines, counted from 1."""
        code = "return vim.diagnostic.get(0)"
        wait_for(lambda: tuple(it["lnum"] + 1 for it in self.lua(code)) == lines, f"diagnostics on {lines}")
        return self.lua(code)


@contextmanager
def neovim(repo: Scratch) -> Iterator[Neovim]:
    environment = [f"{name}={value}" for name, value in repo.environment.items()]
    argv = ["env", "-i", "-C", str(repo.root), *environment, "nvim", "--clean", "-n", "--embed", "--headless"]
    with pynvim.attach("child", argv=argv) as nvim:
        yield Neovim(nvim)


def check_source(repo: Scratch, editor: Neovim) -> None:
    file = "my pöol.py"
    trailers = "Warn: flush first, or ask @ada\nX-Scar-Symbol: drain\nX-Scar-Dont: eval(x)"
    repo.commit(file, "limit = 0\n", "Start")
    repo.commit(file, POOL, record("r-flush1", trailers))
    repo.commit(file, POOL.replace("limit = 0", "limit = max(1, count_workers(pool) - 1)"), "fix: allow one worker")
    editor.open(repo.root / file)
    saved = editor.nvim.current.buffer[:]

    editor.type("# unsaved", *saved)
    assert "flush first, or ask `@ada`" in editor.ask("hover", 3)["contents"]["value"]
    assert "allow one worker" in editor.ask("hover", 6)["contents"]["value"]
    assert editor.ask("hover", 1) is None
    [lens] = editor.ask("codeLens")
    assert lens["range"]["start"]["line"] == 1
    assert "r-flush1" in lens["command"]["title"]

    line = 'face = "😀é" + eval(x)'
    editor.type(*saved, line)
    [found] = editor.diagnostics(6)
    assert (found["col"], found["end_col"]) == (0, len(line.encode()))
    assert "r-flush1" in found["message"]

    # The text stays as it is while the repository moves.
    repo.sh("git switch -qc topic")
    repo.commit("other.py", "x = 1\n", record("r-later1", "Warn: it is safe now\nSupersedes: r-flush1"))
    editor.diagnostics()
    repo.sh("git switch -q main")
    editor.diagnostics(6)
    editor.type(*saved)
    editor.diagnostics()


def check_blocked(repo: Scratch, editor: Neovim) -> None:
    repo.commit("evil.py", "evil = compute_something(1)\n", record("r-evil01", f"Warn: {HOSTILE}"))
    editor.open(repo.root / "evil.py")
    shown = editor.ask("hover")["contents"]["value"]
    assert "withheld" in shown
    assert "PINEAPPLE" not in shown


def check_message(repo: Scratch, editor: Neovim) -> None:
    editor.open(repo.root / ".git/COMMIT_EDITMSG")
    last = "Follows: 😀 r-fl"
    editor.type("Subject", "", "Warn: mind it", "Blast: huge")
    editor.diagnostics(4)
    editor.type("Subject", "", last)
    [edit] = [item["textEdit"] for item in editor.ask("completion", 3, len(last.encode())) if "flush" in item["label"]]
    editor.lua("vim.lsp.util.apply_text_edits({ ... }, vim.api.nvim_get_current_buf(), 'utf-16')", edit)
    assert editor.nvim.current.buffer[2] == "Follows: 😀 r-flush1"


def check_scar_file(repo: Scratch, editor: Neovim) -> None:
    editor.open(repo.root / ".gitscars/scars/new.md")
    editor.type("---", "id: new", "lesson: Mind it", "severity: hu", "---")
    editor.diagnostics(4)
    assert [item["label"] for item in editor.ask("completion", 4, 12)] == ["low", "medium", "high", "critical"]


def check_outside(repo: Scratch, editor: Neovim) -> None:
    editor.open(repo.home / "loose.py")
    editor.type("eval(x)")
    assert [editor.ask(method) for method in ("hover", "codeLens", "completion")] == [None] * 3
    editor.diagnostics()
    assert "[ERROR]" not in Path(editor.lua("return vim.lsp.log.get_filename()")).read_text()


if __name__ == "__main__":
    with scratch() as project, neovim(project) as running:
        for check in (check_source, check_blocked, check_message, check_scar_file, check_outside):
            check(project, running)
    print("The language server works in Neovim.")
