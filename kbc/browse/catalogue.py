"""The wiki's Markdown files as they stand on disk, and the links between them."""

import os
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from kbc.browse.page_links import linked_from, without_wikilinks
from kbc.errors import UsageError
from kbc.markdown.addresses import relative_address
from kbc.markdown.inline import visible
from kbc.store.layout import MANIFEST
from kbc.store.manifest import Manifest, PageRecord
from kbc.wiki.page import read_page
from kbc.workspace import Workspace

NOTE = "Note"
"""The kind of a file that kbc did not write."""

_Stamp = tuple[int, int, int, int]


class _File(NamedTuple):
    stamp: _Stamp
    id: str
    title: str
    links: frozenset[str]
    wikilinks: frozenset[str]


@dataclass(frozen=True, slots=True)
class Listed:
    path: str
    title: str
    kind: str
    record: PageRecord | None

    @property
    def is_listing(self) -> bool:
        return self.kind in ("Index", "Log")


@dataclass
class Neighbourhood:
    pages: list[Listed]
    links: list[tuple[int, int]]
    """Between two of `pages`, by position."""
    total: int


class Wiki:
    """One state of the wiki. In its links, the parts of a split page count as one page."""

    def __init__(self, folder: str, manifest: Manifest, files: dict[str, _File]) -> None:
        self.folder = folder
        self._files = files
        by_id = {record.id: record for record in manifest}
        by_path = {record.path: record for record in manifest}
        self.pages: dict[str, Listed] = {}
        self.by_id: dict[str, Listed] = {}
        for path, file in sorted(files.items()):
            record = by_id.get(file.id)
            # A file with a page's id is that page renamed, unless the page is still there: then it is a copy.
            if record is None or record.id in self.by_id or (record.path != path and record.path in files):
                record = by_path.get(path)
            page = Listed(path, record.title, record.kind, record) if record else Listed(path, file.title, NOTE, None)
            self.pages[path] = page
            if record:
                self.by_id[record.id] = page

    def first_part(self, page: Listed) -> Listed:
        return self.by_id.get(page.record.family, page) if page.record else page

    def with_plain_links(self, page: Listed, markdown: str) -> str:
        def address_of(name: str) -> str | None:
            path = self._named.get(_name_key(name))
            return path and relative_address(page.path, path)

        return without_wikilinks(markdown, address_of)

    def backlinks(self, page: Listed) -> list[Listed]:
        found = (self.pages[path] for path in self._graph[1].get(self.first_part(page).path, ()))
        return sorted(found, key=lambda other: (other.title.casefold(), other.path))

    def most_linked(self, kind: str, limit: int) -> list[tuple[Listed, int]]:
        counts = [(page, len(self._graph[1].get(page.path, ()))) for page in self.of_kind(kind)]
        return sorted(counts, key=lambda count: -count[1])[:limit]

    def of_kind(self, kind: str) -> list[Listed]:
        return [page for page in self.pages.values() if page.kind == kind and self.first_part(page) is page]

    def neighbours(self, page: Listed, limit: int) -> Neighbourhood:
        """The linked pages that share most of their own links with this one, so that hubs do not crowd them out."""
        around = self._adjacent.get(self.first_part(page).path, set())

        def closeness(path: str) -> float:
            theirs = self._adjacent[path]
            shared = len(around & theirs)
            return (shared + 1) / (len(around) + len(theirs) - shared)

        paths = sorted(around, key=lambda path: (-closeness(path), path))[:limit]
        paths.sort(key=lambda path: (self.pages[path].kind, self.pages[path].title.casefold()))
        links = [(a, b) for b, path in enumerate(paths) for a in range(b) if paths[a] in self._adjacent[path]]
        return Neighbourhood([self.pages[path] for path in paths], links, len(around))

    @cached_property
    def _named(self) -> dict[str, str]:
        """Paths by the end of a path or else by title. A topic gathers more than the source of the same name."""
        pages = sorted(self.pages.values(), key=lambda page: (page.kind != "Topic", page.path.count("/")))
        named: dict[str, str] = {}
        for page in pages:
            parts = page.path.split("/")
            for start in range(len(parts)):
                named.setdefault(_name_key("/".join(parts[start:])), page.path)
        for page in pages:
            for name in (page.title, *(page.record.aliases if page.record else ())):
                named.setdefault(_name_key(name), self.first_part(page).path)
        return named

    @cached_property
    def _graph(self) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
        """Links out and links in. An index links to everything, and so says nothing."""
        whole = {path: self.first_part(page).path for path, page in self.pages.items() if not page.is_listing}
        out: dict[str, set[str]] = defaultdict(set)
        into: dict[str, set[str]] = defaultdict(set)
        for path, start in whole.items():
            file = self._files[path]
            named = (self._named.get(_name_key(name), "") for name in file.wikilinks)
            for end in filter(None, map(whole.get, (*file.links, *named))):
                if end != start:
                    out[start].add(end)
                    into[end].add(start)
        return out, into

    @cached_property
    def _adjacent(self) -> dict[str, set[str]]:
        out, into = self._graph
        return {path: out.get(path, set()) | into.get(path, set()) for path in {*out, *into}}


class Catalogue:
    """Keeps a `Wiki` up to date, reading only the files that changed since the last look."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._files: dict[str, _File] = {}
        self._last: tuple[Manifest, Wiki] | None = None

    def look(self, ws: Workspace) -> Wiki:
        with self._lock:
            if self._last and self._last[0].sha256 == ws.stamps.sha256(MANIFEST):
                ws.manifest = self._last[0]
            files = {}
            for path, stamp in _markdown_files(ws.root, ws.settings.wiki):
                known = self._files.get(path)
                if known and known.stamp == stamp:
                    files[path] = known
                    continue
                try:
                    files[path] = _read(ws.root, path, stamp)
                except FileNotFoundError:
                    continue
                except PermissionError:
                    ws.notify(f"{path} cannot be read, and is left out.")
            if not self._last or self._last[0] is not ws.manifest or files != self._files:
                self._files, self._last = files, (ws.manifest, Wiki(ws.settings.wiki, ws.manifest, files))
            return self._last[1]


def _read(root: Path, path: str, stamp: _Stamp) -> _File:
    page = read_page((root / path).read_bytes())
    heading = next((visible(row[2:]) for row in page.body.split("\n", 5)[:5] if row.startswith("# ")), "")
    title = str(page.value("title") or heading or path.rpartition("/")[2].removesuffix(".md"))
    links = linked_from(path, f"{page.body}\n{page.reader.notes}")
    return _File(stamp, str(page.value("id")), title.encode(errors="replace").decode(), *links)


def _name_key(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).casefold().removesuffix(".md")


def _markdown_files(root: Path, folder: str) -> Iterator[tuple[str, _Stamp]]:
    """A clone can bring symbolic links to anywhere, so none is followed out of the base or into its hidden files."""
    if not _is_shown(root, root / folder):
        raise UsageError(
            f"{folder}/ is a link to a folder that is hidden or outside the base, so it is not shown or exported.",
            "Move the folder into the base, and link to it from the other place.",
        )
    waiting = [folder]
    while waiting:
        folder = waiting.pop()
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(root / folder) as entries:
            for entry in entries:
                if entry.name.startswith(".") or entry.name.encode(errors="replace").decode() != entry.name:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    if _is_shown(root, Path(entry)):  # A Windows junction passes for a folder.
                        waiting.append(f"{folder}/{entry.name}")
                elif entry.name.endswith(".md") and (not entry.is_symlink() or _is_shown(root, Path(entry))):
                    try:
                        status = entry.stat() if entry.is_file() else None
                    except OSError:
                        continue
                    if status:
                        stamp = status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
                        yield f"{folder}/{entry.name}", stamp


def _is_shown(root: Path, path: Path) -> bool:
    real = Path(os.path.realpath(path))
    return real.is_relative_to(root) and not any(part.startswith(".") for part in real.relative_to(root).parts)
