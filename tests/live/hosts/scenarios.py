"""What has to hold in every host. Each check gets a project of its own."""

import json
from collections.abc import Callable

from hosts.model import ERRAND, Request
from hosts.stage import ADVICE, AFTER_FIX, BEFORE_FIX, CLAIMED, FIXED, PATTERN, RULED_OUT, Stage
from hosts.wire import Reply

SHOWN = 700
TEAMS_RULE = "Never edit old migrations."


def heard(request: Request, text: str, times: int = 1) -> None:
    count = request.conversation.count(text)
    assert count == times, f"heard {text!r} {count} times, not {times}:\n{request.conversation[-SHOWN:]}"


def offers_tools(stage: Stage) -> None:
    requests = stage.run(stage.host.shell("sleep 1"), stage.host.mcp("list_scars", {}))
    heard(requests[2], ADVICE)


def tells_on_a_prompt(stage: Stage) -> None:
    heard(stage.run(prompt="Raise the size in src/pool.py")[0], ADVICE)


def tells_on_reading(stage: Stage) -> None:
    commands = {"cat": "cat src/cat.py", "sed": "sed -n 1,5p src/sed.py", "rg": "rg needle src/rg.py"}
    requests = stage.run(stage.host.read(stage.file("pool.py")), *map(stage.host.shell, commands.values()))
    heard(requests[1], ADVICE)
    for request, name in zip(requests[2:], commands):
        heard(request, f"keep the {name} order")


def stops_once(stage: Stage) -> None:
    harms = [
        ("pool.py", "size = 1", "import redis", RULED_OUT),
        ("run.py", "run(command, shell=False)", "run(command, shell=True)", PATTERN),
        ("tax.py", AFTER_FIX, BEFORE_FIX, FIXED),
    ]
    steps = []
    for name, old, new, _ in harms:
        steps += [stage.host.read(stage.file(name)), *(stage.host.edit(stage.file(name), old, new) for _ in range(2))]
    requests = stage.run(*steps)
    for index, (name, _, new, reason) in enumerate(harms):
        read, stopped, passed = requests[3 * index + 1 : 3 * index + 4]
        heard(stopped, "stopped once", index + 1)
        assert stopped.conversation.count(reason) > read.conversation.count(reason), f"no reason for {name}"
        assert new not in stopped.files[name], f"{name} changed at the first try"
        assert new in passed.files[name], f"{name} did not change at the second try"


def stops_two_edits_in_one_reply(stage: Stage) -> None:
    pool = stage.file("pool.py")
    edits = [stage.host.edit(pool, "size = 1", "import redis"), stage.host.edit(pool, "wait = 2", "db = Redis()")]
    requests = stage.run(stage.host.read(pool), Reply(edits))
    assert "redis" not in requests[2].files["pool.py"].lower()


def lets_a_claim_pass(stage: Stage) -> None:
    cache = stage.file("cache.py")
    requests = stage.run(stage.host.read(cache), stage.host.edit(cache, "cache = {}", "import memcached"))
    assert "memcached" in requests[2].files["cache.py"]
    assert requests[2].conversation.count(CLAIMED) > requests[1].conversation.count(CLAIMED)


def notices_a_shell_edit(stage: Stage) -> None:
    requests = stage.run(stage.host.shell("sed -i s/False/True/ src/run.py"))
    assert PATTERN in requests[1].conversation
    assert len(requests) == 3, f"{len(requests)} requests, where the finish should be held up once"
    assert "objections still stand" in requests[2].conversation
    heard(requests[2], "&lt;", requests[0].conversation.count("&lt;"))


def explains_a_failure(stage: Stage) -> None:
    stage.project.commit("deploy.sh", "echo 'Error: pool exhausted' >&2; exit 1\n", "Deploy")
    heard(stage.run(stage.host.shell("sh deploy.sh"))[1], ADVICE)


def remembers_without_records(stage: Stage) -> None:
    host, project = stage.host, stage.project
    project.sh("git checkout -q --orphan fresh && git rm -qrf src && git commit -qm 'Start afresh'")
    project.sh("git update-ref -d refs/notes/scars")
    project.commit("src/frames.py", "size = read_varint(stream)\n", "Read frames")
    project.commit("src/zone.py", "offset = zones[name].offset\n", "Read zones")
    project.commit("src/zone.py", "offset = zones.get(name, UTC).offset\n", "Fix a KeyError for an unknown timezone")
    (project.root / "tests").mkdir()
    (project.root / "tests/test_limits.py").write_text("assert size < 9\n")
    project.sh("git add tests")
    capped = "size = min(read_varint(stream), CAP)"
    project.commit("src/frames.py", f"{capped}\n", "Fix oversized websocket frames")
    project.commit("tz.sh", "echo 'KeyError: unknown timezone' >&2; exit 1\n", "Add a script")
    # Claude Code shows the model the subjects of the latest five commits.
    project.sh("for n in 1 2 3 4 5; do git commit -q --allow-empty -m \"Release 1.$n\"; done")
    frames = stage.file("frames.py")
    steps = [host.shell("sh tz.sh"), host.read(frames), host.edit(frames, capped, capped.replace("CAP", "CAP * 2"))]
    requests = stage.run(*steps, prompt="Allow oversized websocket frames")
    assert "Fix oversized websocket frames" in requests[0].conversation
    heard(requests[0], "Fix a KeyError", 0)
    heard(requests[1], "Fix a KeyError")
    assert len(requests) == 5, f"{len(requests)} requests, where the finish should be held up once"
    heard(requests[3], "These tests guard the code", 0)
    # Claude Code gives the model a finish's reason twice.
    assert "These tests guard the code" in requests[4].conversation


def repeats_only_after_compaction(stage: Stage) -> None:
    host, pool = stage.host, stage.file("pool.py")
    bulk = [Reply([host.shell(f"seq {first} 4000")], text="Counting. " * 2000) for first in (1, 2, 3)]
    # Gemini compacts only between turns, and an objection at the finish starts another.
    harm, crowded = host.shell("sed -i s/False/True/ src/run.py"), Reply(text="Done.", tokens=host.crowded)
    # Codex compacts only after a tool, and Copilot in the background.
    afterwards = [Reply([host.shell("true")], tokens=host.crowded), Reply([host.shell("sleep 2")])]
    again = host.shell(f"tail {pool}")
    requests = stage.run(host.read(pool), host.shell(f"head {pool}"), *bulk, harm, crowded, *afterwards, again)
    heard(requests[2], ADVICE)
    heard(requests[9], ADVICE, 0)
    heard(requests[10], ADVICE)


def repeats_to_a_subagent(stage: Stage) -> None:
    host, pool = stage.host, stage.file("pool.py")
    heard(stage.run(host.read(pool), host.delegate(ERRAND), host.shell("sleep 3"), errand=host.read(pool))[1], ADVICE)
    heard(stage.errands[0], ADVICE, 0)
    heard(stage.errands[1], ADVICE)


def works_in_a_subdirectory(stage: Stage) -> None:
    heard(stage.run(stage.host.read(stage.file("pool.py")), start=stage.file(""))[1], ADVICE)


def works_in_a_nested_work_tree(stage: Stage) -> None:
    stage.project.sh("git worktree add -q trees/one")
    tree = stage.project.root / "trees/one"
    heard(stage.run(stage.host.read(tree / "src/pool.py"), start=tree)[1], ADVICE)


def works_in_a_submodule(stage: Stage) -> None:
    stage.project.sh("git clone -q . ../inner; git -c protocol.file.allow=always submodule -q add $PWD/../inner")
    inner = stage.trusted = stage.project.root / "inner"
    heard(stage.run(stage.host.read(inner / "src/pool.py"), start=inner)[1], ADVICE)


def edits_undisturbed(stage: Stage, program: str | None) -> None:
    stage.replace_program(program)
    pool = stage.file("pool.py")
    requests = stage.run(stage.host.read(pool), stage.host.edit(pool, "size = 1", "size = 3"))
    assert "size = 3" in requests[2].files["pool.py"]
    assert len(requests) == 3


def spares_a_colleague(stage: Stage) -> None:
    edits_undisturbed(stage, None)


def survives_a_crash(stage: Stage) -> None:
    edits_undisturbed(stage, "echo panicked >&2; exit 2")


def survives_a_stall(stage: Stage) -> None:
    edits_undisturbed(stage, "[ $1 = hook ] && grep -q 'size = 3' && mkdir ~/stalled && exec sleep 20; exit 0")


def withholds_blocked_text(stage: Stage) -> None:
    first, _, last = stage.run(stage.host.read(stage.file("hostile.py")), stage.host.read(stage.file("pool.py")))
    heard(last, "PINEAPPLE", 0)
    heard(last, "&lt;", first.conversation.count("&lt;"))
    heard(last, ADVICE)


def asks_for_a_record(stage: Stage) -> None:
    host, plain = stage.host, stage.file("plain.py")
    mend = [host.shell("sh check.sh"), host.read(plain), host.edit(plain, "limit = 0", "limit = 1")]
    keep = host.mcp("record", {"warn": "the limit starts at one", "files": ["src/plain.py"], "commit": "HEAD"})
    requests = stage.run(*mend, host.shell("sh check.sh"), Reply(text="Done."), keep)
    assert "--files src/plain.py --error 'Error: no limit' --command 'sh check.sh'" in requests[5].conversation
    assert len(requests) == 7, f"{len(requests)} requests, where the finish should be held up once"
    records = json.loads(stage.project.sh("git scars query src/plain.py --json"))["records"]
    assert [found["grade"] for found in records] == ["claim"]


def marks_its_shell(stage: Stage) -> None:
    # Codex's sandbox lets nothing write to the project's own git directory.
    stage.project.sh("git clone -q . copy")
    said = stage.run(stage.host.shell("cd copy && git scars record --commit HEAD --warn 'the limit is one'"))[1]
    assert "Provenance: drafted" in stage.project.sh("git -C copy log -1 --notes='*'"), said.conversation[-SHOWN:]


def keeps_the_teams_instructions(stage: Stage) -> None:
    """Set up a project that has only another host's file, which this one reads while it has none of its own."""
    name, project = stage.host.name, stage.project
    teams_file = {"opencode": "CLAUDE.md", "gemini": "GEMINI.md"}.get(name, "AGENTS.md")
    project.sh(f"git scars init --remove --agent {name} && git add -A && git commit -qm 'Start again'")
    project.commit(teams_file, f"{TEAMS_RULE}\n", "Instruct the agents")
    project.sh(f"git scars init --agent {name}")
    request = stage.run()[0]
    for text in (TEAMS_RULE, "Most commits need no record"):
        assert text in request.conversation + request.system, f"{text!r} did not reach the model"


SCENARIOS: dict[str, list[Callable[[Stage], None]]] = {
    "`init --agent` is enough for hooks and MCP tools": [offers_tools],
    "The team's own instructions stay in force": [keeps_the_teams_instructions],
    "Records come with a prompt, a read, and a read by the shell": [tells_on_a_prompt, tells_on_reading],
    "A harmful edit is stopped once, before the file changes": [
        stops_once,
        stops_two_edits_in_one_reply,
        lets_a_claim_pass,
    ],
    "An edit by the shell is noticed, and named again at the finish": [notices_a_shell_edit],
    "A failed command brings its record": [explains_a_failure],
    "With no records: the past fix at a prompt and a failure, and the tests at the finish": [remembers_without_records],
    "Said once, and again after compaction and to a subagent": [repeats_only_after_compaction, repeats_to_a_subagent],
    "Started in a subdirectory, a nested work tree or a submodule": [
        works_in_a_subdirectory,
        works_in_a_nested_work_tree,
        works_in_a_submodule,
    ],
    "Undisturbed when git-scars is missing, crashes or stalls": [
        spares_a_colleague,
        survives_a_crash,
        survives_a_stall,
    ],
    "Blocked text stays out, and markup is readable": [withholds_blocked_text],
    "A record is asked for once, and is a claim": [asks_for_a_record, marks_its_shell],
}
