"""A client's JSON or TOML settings, changed in kbc's places alone."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kbc.errors import UsageError
from kbc.store.files import read_if_present

_BOM = "\ufeff"


class SettingsFile:
    def __init__(self, folder: Path, name: str) -> None:
        import tomlkit

        self.name = name
        data = read_if_present(folder / name) or b""
        try:
            self._original = data.decode()
            text = self._original.removeprefix(_BOM).replace("\r\n", "\n")
            self.content: Any = tomlkit.parse(text) if self._is_toml else json.loads(text.strip() or "{}")
        except (ValueError, RecursionError, tomlkit.exceptions.TOMLKitError) as error:
            raise UsageError(
                f"{name} cannot be read: {error}.",
                "Nothing was changed. Correct it and save it as UTF-8. A JSON file may have no comments, "
                "which kbc would lose: take them out for the moment.",
            ) from None
        if not isinstance(self.content, Mapping):
            raise UsageError(f"{name} does not hold an object.", "Nothing was changed. Correct the file.")

    def section(self, *keys: str, kind: type = dict) -> Any:
        """The table or list at `keys`, made if it is not there."""
        node = self.content
        for key in keys:
            wanted = kind if key == keys[-1] else dict
            if key not in node:
                node[key] = self._new(wanted)
            node = node[key]
            if not isinstance(node, wanted):
                raise UsageError(f"{self.name} has an unexpected value at {key}.", "Nothing was changed. Correct it.")
        return node

    def prune(self, *keys: str) -> None:
        """Removes the empty end of the path."""
        for depth in range(len(keys), 0, -1):
            parent = self.section(*keys[: depth - 1])
            if not parent.get(keys[depth - 1], True):
                del parent[keys[depth - 1]]

    def render(self) -> bytes | None:
        """With the file's own indentation, line ends and byte order mark. None if nothing is left in it."""
        if self._is_toml:
            text = self.content.as_string().strip("\n")
        else:
            indent = re.search(r'(?m)^[ \t]+(?=")', self._original)
            text = (
                json.dumps(self.content, indent=indent[0] if indent else 2, ensure_ascii=False) if self.content else ""
            )
        if not text:
            return None
        text = f"{text}\n".replace("\n", "\r\n" if "\r\n" in self._original else "\n")
        return text.encode("utf-8-sig" if self._original.startswith(_BOM) else "utf-8", "backslashreplace")

    @property
    def _is_toml(self) -> bool:
        return self.name.endswith(".toml")

    def _new(self, kind: type) -> Any:
        import tomlkit

        return tomlkit.table(is_super_table=True) if self._is_toml else kind()
