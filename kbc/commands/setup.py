"""Connecting a coding agent to a base, or disconnecting it. Entries that a person made or changed stay."""

import json
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from kbc.clients.known import Client, find_client
from kbc.clients.settings_file import SettingsFile
from kbc.clients.skill import is_as_written, skill_text
from kbc.config import SETTINGS_FILE, load_settings
from kbc.errors import StorageError, UsageError
from kbc.models.naming import named_model
from kbc.results.setup import SetupChange, SetupResult
from kbc.store.files import read_if_present, write_atomically

_SERVER = "kbc"
_COMPILING_HOOK = 'kbc -C "$CLAUDE_PROJECT_DIR" compile >&2 || exit 2'
"""The first release's manual had people add this. It would settle each edit before the check could report on it."""


def setup(root: Path, client_name: str, project: Path | None, undo: bool, dry_run: bool) -> SetupResult:
    client, project = find_client(client_name), (project or root).resolve()
    if not root.is_relative_to(project):
        raise UsageError(f"The base is not inside {project}.", "Give the folder that the agent is started in.")
    result = SetupResult(client.name, str(project), undo=undo, dry_run=dry_run, next="" if undo else client.next_step)
    if result.next and not named_model(load_settings(root)):
        result.next += f' To have it write the articles too, set `model = "agent"` in {SETTINGS_FILE}.'
    try:
        plan = _Plan(client, project, root.relative_to(project).as_posix(), result)
        plan.server()
        plan.hook()
        plan.skill()
        for path, data in {} if dry_run else plan.contents().items():
            _save(project, path, data)
    except OSError as error:
        raise StorageError(f"{error.filename}: {error.strerror}.", "Check that path and its permissions.") from error
    return result


class _Plan:
    """Every file is read and changed in memory first, so that one bad file leaves all as they were."""

    def __init__(self, client: Client, project: Path, base: str, result: SetupResult) -> None:
        self._client, self._project, self._base, self._result = client, project, base, result
        self._files = {name: SettingsFile(project, name) for name in (client.server_file, client.hook_file)}
        self._skill: dict[str, bytes | None] = {}
        self._program = ["kbc"] if shutil.which("kbc") else [Path(sys.executable).as_posix(), "-m", "kbc"]
        if self._program != ["kbc"] and not result.undo:
            result.notices.append("`kbc` is not on the PATH, so the entries hold a path that suits only this machine.")
        self._command = " ".join(map(_quoted, [*self._program, *(["-C", base] if base != "." else [])]))

    def server(self) -> None:
        client, file = self._client, self._files[self._client.server_file]
        folder = "/".join(part for part in (client.workspace_variable, self._base) if part not in ("", "."))
        arguments = [*self._program[1:], *(["-C", folder] if folder else []), "mcp"]
        entry = {"command": self._program[0], "args": arguments, **client.server_options}
        servers = file.section(client.server_table)
        if _SERVER not in servers:
            if not self._result.undo:
                servers[_SERVER] = entry
                self._note(file.name, "added", "MCP server", entry)
        elif servers[_SERVER] != entry:
            self._result.notices.append(
                f"{file.name} has a `{_SERVER}` server of your own, which is unchanged. "
                f"kbc's entry would be: {json.dumps(entry, ensure_ascii=False)}"
            )
        elif self._result.undo:
            del servers[_SERVER]
            self._note(file.name, "removed", "MCP server", entry)
        file.prune(client.server_table)

    def hook(self) -> None:
        client, file, undo = self._client, self._files[self._client.hook_file], self._result.undo
        entries = file.section("hooks", client.hook_event, kind=list)
        ours = re.compile(rf"(?:\S+|\"[^\"]*\")(?: -m kbc)?(?: -C (?:\S+|\"[^\"]*\"))? hook {client.name}")
        mine = [hook for hook in _hooks(entries) if "kbc" in hook["command"] and ours.fullmatch(hook["command"])]
        for hook in mine if undo else [hook for hook in _hooks(entries) if hook["command"] == _COMPILING_HOOK]:
            _remove_hook(entries, hook)
            self._note(file.name, "removed", "hook", hook)
        if not undo and not mine:
            entries.append(client.hook_entry(f"{self._command} hook {client.name}"))
            file.content.update({key: file.content.get(key, value) for key, value in client.hook_file_header.items()})
            self._note(file.name, "added", "hook", entries[-1])
        file.prune("hooks", client.hook_event)
        if file.content == client.hook_file_header:
            file.content.clear()

    def skill(self) -> None:
        path = f"{self._client.skill_folder}/kbc/SKILL.md"
        data = read_if_present(self._project / path)
        old = None if data is None else data.decode("utf-8", "replace").replace("\r\n", "\n")
        new = None if self._result.undo else skill_text(self._base, self._command)
        if old is not None and not is_as_written(old):
            self._result.notices.append(f"{path} has your own changes, and is unchanged.")
        elif old != new:
            self._skill[path] = new.encode() if new else None
            self._note(path, "removed" if new is None else "updated" if old else "added", "skill")

    def contents(self) -> dict[str, bytes | None]:
        changed = {change.path for change in self._result.changes}
        return {name: file.render() for name, file in self._files.items() if name in changed} | self._skill

    def _note(self, path: str, change: str, part: str, entry: object = None) -> None:
        self._result.changes.append(
            SetupChange(path, change, part, json.dumps(entry, ensure_ascii=False) if entry else "")
        )


def _hooks(entries: list[Any]) -> list[dict[str, Any]]:
    """Some clients list hooks, and others list groups of them."""
    groups = [entry.get("hooks", [entry]) for entry in entries if isinstance(entry, dict)]
    hooks = [hook for group in groups if isinstance(group, list) for hook in group]
    return [hook for hook in hooks if isinstance(hook, dict) and isinstance(hook.get("command"), str)]


def _remove_hook(entries: list[Any], hook: dict[str, Any]) -> None:
    entry = next(entry for entry in entries if hook in _hooks([entry]))
    if len(entry.get("hooks", ())) > 1:
        entry["hooks"].remove(hook)
    else:
        entries.remove(entry)


def _quoted(word: str) -> str:
    """Double quotes are the one form that sh, cmd and PowerShell share."""
    if unsafe := re.search(r'["$`%\\\n]', word):
        raise UsageError(f"{word} holds {unsafe[0]!r}, which a hook's shell would act on.", "Rename that folder.")
    return word if re.fullmatch(r"[\w./:-]+", word) else f'"{word}"'


def _save(project: Path, name: str, data: bytes | None) -> None:
    path = project / name
    if data is None and not path.is_symlink():
        path.unlink()
        with suppress(OSError):
            for folder in Path(name).parents[:-1]:
                (project / folder).rmdir()
    elif path.exists():
        # In place, to keep a link to shared settings, and the permissions of a file that may hold keys.
        path.write_bytes(data or (b"{}\n" if path.suffix == ".json" else b""))
    elif data:
        write_atomically(path, data)
