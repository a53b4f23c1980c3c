"""The images that pages show. No other file of the base can be had by its path."""

import os
from functools import cached_property
from pathlib import Path

from kbc.browse.catalogue import Wiki, is_shown
from kbc.browse.picture_types import picture_type

_LARGEST = 20_000_000


class Pictures:
    def __init__(self, root: Path, wiki: Wiki) -> None:
        self._root, self._wiki = root, wiki

    def __contains__(self, path: str) -> bool:
        return path in self._referred_to and self._can_be_shown(path)

    def paths(self) -> list[str]:
        return sorted(filter(self._can_be_shown, self._referred_to))

    def read(self, path: str) -> bytes | None:
        return (self._root / path).read_bytes() if path in self else None

    def named(self, name: str) -> str | None:
        """The image that a wikilink means: the one with the shortest path that ends so."""
        ending = "/" + name.strip().casefold()
        found = (path for path in self._on_disk if f"/{path.casefold()}".endswith(ending)) if picture_type(name) else ()
        return min(found, key=lambda path: (len(path), path), default=None)

    @cached_property
    def _referred_to(self) -> set[str]:
        paths, names = self._wiki.targets
        return {*filter(picture_type, paths), *filter(None, map(self.named, names))}

    @cached_property
    def _on_disk(self) -> list[str]:
        found: list[str] = []
        for folder, folders, files in os.walk(self._root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            found += (Path(folder, name).relative_to(self._root).as_posix() for name in files if picture_type(name))
        return [path for path in found if path.encode(errors="replace").decode() == path]

    def _can_be_shown(self, path: str) -> bool:
        if "\0" in path or "\\" in path or Path(path).anchor or any(part.startswith(".") for part in path.split("/")):
            return False
        file = self._root / path
        # A link must not pass another kind of file off as an image.
        is_picture = is_shown(self._root, file) and bool(picture_type(os.path.realpath(file)))
        return is_picture and os.access(file, os.R_OK) and file.is_file() and file.stat().st_size <= _LARGEST
