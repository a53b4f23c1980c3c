"""Where each agent keeps its project settings, and what kbc's entries in them look like."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from kbc.errors import UsageError

MODEL_VARIABLES = ("KBC_MODEL", "KBC_MODEL_COMMAND", "KBC_LOCAL_MODELS", "OPENAI_BASE_URL", "OPENAI_API_KEY")
_MACHINE_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "HF_HOME")
_HOOK_SECONDS = 600
_TOOL_SECONDS = 3600

Json = dict[str, Any]


@dataclass(frozen=True)
class Client:
    name: str
    server_file: str
    server_table: str
    server_options: Json
    """What the MCP entry holds besides the command. It names variables, and never holds their values."""
    hook_file: str
    hook_event: str
    hook_entry: Callable[[str], Json]
    skill_folder: str
    next_step: str
    workspace_variable: str = ""
    """For a client that does not start its servers in the project's folder."""
    hook_file_header: Json = field(default_factory=dict)
    flat_hook_reply: bool = False

    def hook_reply(self, text: str) -> Json:
        """Text to go with the tool's result. A failing exit would hide that result, or reach only the user."""
        if not text:
            return {}
        if self.flat_hook_reply:
            return {"additional_context": text}
        return {"hookSpecificOutput": {"hookEventName": self.hook_event, "additionalContext": text}}


def _references(form: str) -> Json:
    return {"env": {name: form.replace("NAME", name) for name in MODEL_VARIABLES}}


def _after(tools: str, timeout: int) -> Callable[[str], Json]:
    return lambda command: {"matcher": tools, "hooks": [{"type": "command", "command": command, "timeout": timeout}]}


CLIENTS = (
    Client(
        "claude-code",
        ".mcp.json",
        "mcpServers",
        _references("${NAME:-}"),
        ".claude/settings.json",
        "PostToolUse",
        _after("Edit|Write|MultiEdit|Bash|PowerShell", _HOOK_SECONDS),
        ".claude/skills",
        "Start `claude` in this folder, and approve the kbc server when it asks.",
    ),
    Client(
        "codex",
        ".codex/config.toml",
        "mcp_servers",
        {"env_vars": [*MODEL_VARIABLES, *_MACHINE_VARIABLES], "tool_timeout_sec": _TOOL_SECONDS},
        ".codex/hooks.json",
        "PostToolUse",
        _after("apply_patch|Bash", _HOOK_SECONDS),
        ".agents/skills",
        "Start `codex` in this folder and trust it. Then trust the hook under /hooks, or Codex will skip it.",
    ),
    Client(
        "cursor",
        ".cursor/mcp.json",
        "mcpServers",
        _references("${env:NAME}"),
        ".cursor/hooks.json",
        "postToolUse",
        lambda command: {"command": command, "matcher": "Write|Delete|Shell", "timeout": _HOOK_SECONDS},
        ".cursor/skills",
        "Open this folder in Cursor, and switch the kbc server on in its MCP settings.",
        workspace_variable="${workspaceFolder}",
        hook_file_header={"version": 1},
        flat_hook_reply=True,
    ),
    Client(
        "gemini",
        ".gemini/settings.json",
        "mcpServers",
        _references("${NAME}") | {"timeout": _TOOL_SECONDS * 1000},
        ".gemini/settings.json",
        "AfterTool",
        _after("write_file|replace|run_shell_command", _HOOK_SECONDS * 1000),
        ".gemini/skills",
        "Start `gemini` in this folder, and trust it.",
    ),
    Client(
        "vscode",
        ".vscode/mcp.json",
        "servers",
        {"type": "stdio"} | _references("${env:NAME}"),
        ".github/hooks/kbc.json",
        "PostToolUse",
        lambda command: {"type": "command", "command": command, "timeout": _HOOK_SECONDS},
        ".github/skills",
        "Open this folder in VS Code, and start the kbc server from .vscode/mcp.json.",
        workspace_variable="${workspaceFolder}",
    ),
)


def find_client(name: str) -> Client:
    for client in CLIENTS:
        if client.name == name:
            return client
    raise UsageError(f"kbc knows no client {name!r}.", f"Name one of {', '.join(client.name for client in CLIENTS)}.")


def is_unfilled_reference(value: str) -> bool:
    """Some clients pass a reference on as it stands when its variable is not set."""
    return re.fullmatch(r"\$\{(?:env:)?\w+(?::-)?\}", value) is not None
