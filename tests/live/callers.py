"""Runs the examples that call us from other programs. The Rust one has to be built already."""

import shutil
from pathlib import Path

from scratch import record, scratch

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
REVIEW_BOT = Path(shutil.which("git-scars") or "").with_name("examples") / "review_bot"

with scratch() as repo:
    repo.commit("pool.py", "size = 1\n", record("r-noredis", "Ruled-out: Redis | the pool leaks sockets"))
    repo.commit("pool.py", "size = bounded(limit)\n", "Fix the pool that leaks sockets")
    for caller in (f"python3 {EXAMPLES}/ask.py", f"node {EXAMPLES}/ask.mjs"):
        said = repo.sh(f"{caller} 'why the pool leaks sockets'")
        assert "r-noredis directive" in said and "Fix the pool" in said, said

    repo.sh("git switch -qc topic")
    repo.commit("pool.py", "import redis\n", record("r-shared", "Warn: it is shared"))
    repo.sh("git switch -q main; git clone -q --bare . ../server.git; git -C ../server.git remote remove origin")
    said = repo.sh(f"HOME=/nonexistent {REVIEW_BOT} ../server.git main topic")
    assert "topic has r-shared" in said and "main has r-shared" not in said, said
    assert 'pool.py:1 goes against "Redis"' in said, said
    assert "Review bot" in repo.sh("git -C ../server.git scars query --rev topic --json")
print("Other programs can call it.")
