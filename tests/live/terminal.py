"""Uses `init`, `review`, `edit` and `query` in tmux, as a person would. With --show, it prints the screens."""

import shlex
import sys
import time

from scratch import Scratch, record, scratch

PATIENCE = 30
# An editor that needs the terminal: it asks for a sed expression.
EDITOR = """sh -c 'printf "Expression: "; read -r line; sed -i "$line" "$1"' editor"""


class Terminal:
    def __init__(self, repo: Scratch) -> None:
        self.repo = repo
        self.tmux("new-session", "-d", "-x", "80", "-y", "40", "env", "PS1=$ ", "sh")

    def tmux(self, *arguments: str) -> str:
        return self.repo.sh(shlex.join(["tmux", "-u", "-S", str(self.repo.home / "socket"), *arguments]))

    def press(self, *keys: str, until: str) -> None:
        """Press the keys, and wait for one more of a text to appear."""
        before = self.screen().count(until)
        self.tmux("send-keys", *keys)
        deadline = time.monotonic() + PATIENCE
        while self.screen().count(until) == before:
            assert time.monotonic() < deadline, f"no `{until}` on:\n{self.screen()}"
            time.sleep(0.05)

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p", "-J", "-S", "-")


def fill(repo: Scratch) -> None:
    repo.commit("pool.py", "def drain(pool):\n    pool.flush()\n    pool.close()\n", "Add a pool")
    repo.sh("git scars add --title 'Flush first' --lesson 'Closing drops what is queued.' --files pool.py")
    repo.sh("git scars promote flush-first --exception 'needs a server'")
    repo.commit("a.py", "a = 1\n", "Hold the lock\n\nWarn: hold the lock\nRecord-Id: r-byagent\nProvenance: drafted")
    repo.commit("b.py", "b = 1\n", record("r-vendor", "Warn: the vendor is slow\nExpires: 2030-01-10"))
    repo.commit("pool.py", "def drain(pool):\n    pool.flush(wait=True)\n    pool.close()\n", "Wait")
    repo.environment["GIT_EDITOR"] = EDITOR


def use(terminal: Terminal) -> None:
    keys = "[a]pprove"
    terminal.press("git scars review --at 2030-01-01", "Enter", until=keys)
    assert "+    pool.flush(wait=True)" in terminal.screen()
    terminal.press("a", until=keys)
    terminal.press("s", until=keys)
    terminal.press("r", until="Why?")
    terminal.press("the vendor is gone", "Enter", until="2 records settled, 1 still waiting")

    terminal.press("git scars review", "Enter", until=keys)
    terminal.press("e", until="Expression:")
    terminal.press("s/the lock/both locks/", "Enter", until="hold both locks")
    terminal.press("q", until="still waiting")

    terminal.press("git scars edit flush-first", "Enter", until="Expression:")
    terminal.press("/^id:/s/flush/other/", "Enter", until="Edit it again?")
    terminal.press("Enter", until="Expression:")
    terminal.press("/^id:/s/other/flush/;s/queued/waiting/", "Enter", until="Edited flush-first")


def query_briefly(repo: Scratch) -> None:
    lines = ""
    for number in range(20):
        lines += f"value_{number} = compute_value({number})\n"
        repo.commit("a.py", lines, record(f"r-line{number:02}", f"Warn: mind line {number}\nLimit: in full"))
    terminal = Terminal(repo)
    try:
        terminal.press("git scars query a.py:8", "Enter", until="--full")
        screen = terminal.screen()
    finally:
        terminal.tmux("kill-server")
    assert screen.index("r-line") == screen.index("r-line07"), screen
    assert (screen.count("mind line"), screen.count("limit")) == (15, 3), screen


def install_the_manual(repo: Scratch) -> None:
    """As after `cargo install`, which brings no pages."""
    repo.sh('mkdir -p ~/.cargo/bin && ln -s "$(command -v git-scars)" ~/.cargo/bin')
    repo.environment["PATH"] = f"{repo.home}/.cargo/bin:{repo.environment['PATH']}"
    page = repo.home / ".cargo/share/man/man1/git-scars.1"
    assert "git scars man --out" in repo.sh("git scars init") and not page.exists()
    terminal = Terminal(repo)
    try:
        terminal.press("git scars init", "Enter", until="Install the pages")
        terminal.press("n", "Enter", until="For help, type")
        assert not page.exists()
        for _ in ("missing", "of another release"):
            terminal.press("git scars init", "Enter", until="Install the pages")
            terminal.press("Enter", until="now opens the manual")
            assert "Ask the history" in repo.sh("git scars --help")
            assert "--help" not in repo.sh("git scars init")
            page.write_text(page.read_text().replace("triage", "other"))
    finally:
        terminal.tmux("kill-server")


def main() -> None:
    with scratch() as repo:
        fill(repo)
        terminal = Terminal(repo)
        try:
            use(terminal)
        finally:
            if "--show" in sys.argv:
                print(terminal.screen())
            terminal.tmux("kill-server")
        repo.sh("git scars check")
        assert "what is waiting" in repo.sh("git scars show flush-first")
        assert "the vendor is gone" in repo.sh("git scars show r-vendor")
    with scratch() as repo:
        query_briefly(repo)
    with scratch() as repo:
        install_the_manual(repo)
    print("init, review, edit and query in a terminal ... ok")


if __name__ == "__main__":
    main()
