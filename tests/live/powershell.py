"""The agents' hooks in PowerShell, started as their hosts start them on Windows. It needs pwsh on PATH."""

import json
import shutil
import subprocess
from pathlib import Path

from scratch import Scratch, record, scratch

# How each host builds a script around our line, and the file that has that line.
HOSTS = {
    "claude": ("LINE", ".claude/settings.json"),
    "codex": ("LINE", ".codex/hooks.json"),
    "copilot": ("LINE", ".github/hooks/git-scars.json"),
    "cursor": ("Get-Content -LiteralPath ../payload -Raw | & { $input | LINE }", ".cursor/hooks.json"),
    "gemini": ("LINE; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }", ".gemini/settings.json"),
    "windsurf": ("LINE", ".windsurf/hooks.json"),
}
# For each host, an event before an edit.
EDIT = {"file_path": "pool.py", "old_string": "size = 1", "new_string": "size = eval(text)"}
PAYLOADS: dict[str, dict[str, object]] = {
    "claude": {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": EDIT},
    "codex": {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": EDIT},
    "copilot": {"hookEventName": "preToolUse", "toolName": "edit", "toolArgs": EDIT},
    "cursor": {"hook_event_name": "preToolUse", "tool_name": "Write", "tool_input": EDIT},
    "gemini": {"hook_event_name": "BeforeTool", "tool_name": "replace", "tool_input": EDIT},
    "windsurf": {"agent_action_name": "pre_write_code", "tool_info": EDIT},
}
PWSH = shutil.which("pwsh") or "pwsh"


def script_for(project: Scratch, host: str) -> str:
    frame, file = HOSTS[host]
    payload = PAYLOADS[host]
    event = payload.get("hook_event_name") or payload.get("hookEventName") or payload["agent_action_name"]
    [entry] = json.loads((project.root / file).read_text())["hooks"][event]
    [hook] = entry.get("hooks", [entry])
    line = str(hook.get("powershell") or hook.get("commandWindows") or hook["command"])
    # Version 7 knows these, and the 5.1 that comes with Windows does not.
    assert "||" not in line and "&&" not in line, line
    return frame.replace("LINE", line)


def fire(project: Scratch, host: str, path: str) -> subprocess.CompletedProcess[str]:
    payload = json.dumps(PAYLOADS[host] | {"session_id": host})
    project.write("../payload", payload)
    return subprocess.run(
        [PWSH, "-NoProfile", "-NonInteractive", "-Command", script_for(project, host)],
        cwd=project.root,
        env=project.environment | {"PATH": path, "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"},
        input="" if host == "cursor" else payload,
        capture_output=True,
        text=True,
        check=False,
    )


with scratch() as project:
    project.commit("pool.py", "size = 1\n", record("r-noeval", "Warn: the text is hostile\nX-Scar-Dont: eval(text)"))
    project.sh(f"git scars init --no-hooks --agent {','.join(HOSTS)}")
    folders = project.environment["PATH"].split(":")
    without_us = ":".join(folder for folder in folders if not Path(folder, "git-scars").exists())
    for host in HOSTS:
        answer = fire(project, host, project.environment["PATH"])
        assert "the text is hostile" in answer.stdout + answer.stderr, answer
        assert answer.returncode == (2 if host == "windsurf" else 0), answer
        silence = fire(project, host, without_us)
        assert (silence.returncode, silence.stdout, silence.stderr) == (0, "", ""), silence
        print(f"{host} in PowerShell ... ok")
