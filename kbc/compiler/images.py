"""Finding the pictures that a source shows among the files in raw/."""

import posixpath
from functools import cached_property
from pathlib import Path

from kbc.wiki.draft import Entry

_MOST_ON_A_PAGE = 30


class Images:
    def __init__(self, root: Path) -> None:
        self._root = root

    def entries(self, source: str, written: list[tuple[str, str]]) -> list[Entry]:
        """One for each picture that is there."""
        found = {path: text for name, text in reversed(written) if (path := self._find(source, name))}
        shown = list(found.items())[::-1][:_MOST_ON_A_PAGE]
        return [
            Entry(text or posixpath.basename(path), headings=(("Images", ""),), target=path, is_image=True)
            for path, text in shown
        ]

    def _find(self, source: str, name: str) -> str:
        """Beside the source or, as Obsidian would, anywhere in raw/."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(source), name))
        named = self._by_name.get(posixpath.basename(name).casefold(), [])
        if beside in named:
            return beside
        ending = "/" + name.casefold().lstrip("/")
        return next((path for path in named if path.casefold().endswith(ending)), "")

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for file in sorted((self._root / "raw").rglob("*.*")):
            path = file.relative_to(self._root).as_posix()
            if "/." not in path:
                by_name.setdefault(file.name.casefold(), []).append(path)
        return by_name
