"""How each host is started against the mock model, and what its tools are called."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

from hosts.wire import Call, Json

# For a host that reads a project's hooks only from the folder that it is started in.
OWN_FOLDER_ONLY: Mapping[str, str] = {"works_in_a_subdirectory": "not in a subdirectory"}


def save(file: Path, settings: Json | str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(settings if isinstance(settings, str) else json.dumps(settings))


class Host(ABC):
    name: str
    package: str
    # A size of conversation at which it compacts.
    crowded = 199_000
    # The checks that it has no means to pass, each with what the table says instead.
    cannot: Mapping[str, str] = {}

    @abstractmethod
    def prepare(self, home: Path, project: Path, url: str) -> dict[str, str]:
        """Write the user's own settings, as after they have trusted the project. Return the environment."""

    @abstractmethod
    def arguments(self, prompt: str) -> list[str]: ...

    @abstractmethod
    def read(self, file: Path) -> Call: ...

    @abstractmethod
    def edit(self, file: Path, old: str, new: str) -> Call: ...

    @abstractmethod
    def shell(self, command: str) -> Call: ...

    @abstractmethod
    def delegate(self, task: str) -> Call: ...

    @abstractmethod
    def mcp(self, tool: str, arguments: Json) -> Call: ...


class Claude(Host):
    name, package = "claude", "@anthropic-ai/claude-code"
    cannot = OWN_FOLDER_ONLY

    def prepare(self, home: Path, project: Path, url: str) -> dict[str, str]:
        allowed = ["Bash", "Read", "Edit", "Agent", "mcp__scars"]
        save(home / ".claude/settings.json", {"enableAllProjectMcpServers": True, "permissions": {"allow": allowed}})
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "none",
            "ANTHROPIC_MODEL": "claude-sonnet-4-5",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
            "CLAUDE_CODE_AUTO_COMPACT_WINDOW": "200000",
            "DISABLE_AUTOUPDATER": "1",
        }

    def arguments(self, prompt: str) -> list[str]:
        return ["-p", prompt]

    def read(self, file: Path) -> Call:
        return Call("Read", {"file_path": str(file)})

    def edit(self, file: Path, old: str, new: str) -> Call:
        return Call("Edit", {"file_path": str(file), "old_string": old, "new_string": new})

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def delegate(self, task: str) -> Call:
        return Call("Agent", {"description": "Look", "prompt": task, "subagent_type": "general-purpose"})

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"mcp__scars__{tool}", arguments)


class Codex(Host):
    name, package = "codex", "@openai/codex"

    def prepare(self, home: Path, project: Path, url: str) -> dict[str, str]:
        settings = f"""model = "gpt-5.5"
model_provider = "mock"
model_auto_compact_token_limit = 150000
check_for_update_on_startup = false
analytics.enabled = false
model_providers.mock = {{ name = "mock", base_url = "{url}/v1", wire_api = "responses" }}
projects."{project}".trust_level = "trusted"
"""
        save(home / ".codex/config.toml", settings)
        return {}

    def arguments(self, prompt: str) -> list[str]:
        # The flag stands for the user's approval of our hooks in /hooks.
        return ["exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust", prompt]

    def read(self, file: Path) -> Call:
        return self.shell(f"cat {file}")

    def edit(self, file: Path, old: str, new: str) -> Call:
        lines = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
        patch = ["*** Begin Patch", f"*** Update File: {file}", "@@", *lines, "*** End Patch"]
        return Call("apply_patch", "\n".join(patch))

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command, "login": False})

    def delegate(self, task: str) -> Call:
        return Call("spawn_agent", {"message": task}, namespace="multi_agent_v1")

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(tool, arguments, namespace="mcp__scars")


class Gemini(Host):
    name, package = "gemini", "@google/gemini-cli"
    crowded = 700_000
    cannot = OWN_FOLDER_ONLY

    def prepare(self, home: Path, project: Path, url: str) -> dict[str, str]:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        save(home / ".gemini/settings.json", settings)
        save(home / ".gemini/trustedFolders.json", {str(project): "TRUST_FOLDER"})
        return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none", "GEMINI_CLI_NO_RELAUNCH": "true"}

    def arguments(self, prompt: str) -> list[str]:
        return ["--yolo", "--model", "gemini-2.5-pro", "-p", prompt]

    def read(self, file: Path) -> Call:
        return Call("read_file", {"file_path": str(file)})

    def edit(self, file: Path, old: str, new: str) -> Call:
        return Call("replace", {"file_path": str(file), "old_string": old, "new_string": new, "instruction": "Edit"})

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def delegate(self, task: str) -> Call:
        return Call("invoke_agent", {"agent_name": "generalist", "prompt": task})

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"mcp_scars_{tool}", arguments)


class Copilot(Host):
    name, package = "copilot", "@github/copilot"

    def prepare(self, home: Path, project: Path, url: str) -> dict[str, str]:
        save(home / ".copilot/config.json", {"trustedFolders": [str(project)]})
        return {
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": "mock",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        }

    def arguments(self, prompt: str) -> list[str]:
        return ["--allow-all-tools", "--allow-all-paths", "-p", prompt]

    def read(self, file: Path) -> Call:
        return Call("view", {"path": str(file)})

    def edit(self, file: Path, old: str, new: str) -> Call:
        return Call("edit", {"path": str(file), "old_str": old, "new_str": new})

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run"})

    def delegate(self, task: str) -> Call:
        arguments = {"name": "look", "description": "Look", "agent_type": "general-purpose", "mode": "sync"}
        return Call("task", arguments | {"prompt": task})

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"scars-{tool}", arguments)


class Opencode(Host):
    name, package = "opencode", "opencode-ai"

    def prepare(self, home: Path, project: Path, url: str) -> dict[str, str]:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1"},
            "models": {"mock": {"limit": {"context": 150_000, "output": 4_000}}},
        }
        settings = {"provider": {"mock": provider}, "model": "mock/mock", "autoupdate": False, "share": "disabled"}
        save(home / ".config/opencode/opencode.json", settings | {"permission": "allow"})
        switches = ("MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        return {f"OPENCODE_DISABLE_{name}": "1" for name in switches} | {"npm_config_offline": "true"}

    def arguments(self, prompt: str) -> list[str]:
        return ["run", prompt]

    def read(self, file: Path) -> Call:
        return Call("read", {"filePath": str(file)})

    def edit(self, file: Path, old: str, new: str) -> Call:
        return Call("edit", {"filePath": str(file), "oldString": old, "newString": new})

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run"})

    def delegate(self, task: str) -> Call:
        return Call("task", {"description": "Look", "prompt": task, "subagent_type": "general"})

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"scars_{tool}", arguments)


HOSTS = [Claude(), Codex(), Gemini(), Copilot(), Opencode()]
