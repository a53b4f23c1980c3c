"""The wiki's Markdown files as they stand on disk, and the links between them."""

import os
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from kbc.adoption.pages import content_files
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
    aliases: tuple[str, ...]
    links: frozenset[str]
    wikilinks: frozenset[str]


class _Adopted(NamedTuple):
    folder: str = ""
    paths: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Listed:
    path: str
    title: str
    kind: str
    record: PageRecord | None
    group: str = ""
    """The folder that holds it at the top of its wiki, such as "people"."""
    adopted: bool = False

    @property
    def is_listing(self) -> bool:
        return self.kind in ("Index", "Log")

    @property
    def is_watched(self) -> bool:
        return self.adopted or (self.record is not None and not self.is_listing)


@dataclass
class Neighbourhood:
    pages: list[Listed]
    links: list[tuple[int, int]]
    """Between two of `pages`, by position."""
    total: int


class Wiki:
    """One state of the wiki. In its links, the parts of a split page count as one page."""

    def __init__(self, folder: str, manifest: Manifest, files: dict[str, _File], adopted: _Adopted) -> None:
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
            inside = path.removeprefix(f"{folder if path.startswith(f'{folder}/') else adopted.folder}/")
            group = inside.partition("/")[0] if "/" in inside else ""
            if record:
                page = Listed(path, record.title, record.kind, record, group)
            else:
                page = Listed(path, file.title, NOTE, None, group, path in adopted.paths)
            self.pages[path] = page
            if record:
                self.by_id[record.id] = page

    def first_part(self, page: Listed) -> Listed:
        return self.by_id.get(page.record.family, page) if page.record else page

    def aliases(self, page: Listed) -> list[str]:
        return page.record.aliases if page.record else list(self._files[page.path].aliases)

    def with_plain_links(self, page: Listed, markdown: str, other: Callable[[str], str | None] | None = None) -> str:
        """`other` gives the path for a name that is no page's."""

        def address_of(name: str) -> str | None:
            path = self._named.get(name_key(name)) or (other(name) if other else None)
            return path and relative_address(page.path, path)

        return without_wikilinks(markdown, address_of)

    def backlinks(self, page: Listed) -> list[Listed]:
        found = (self.pages[path] for path in self._graph[1].get(self.first_part(page).path, ()))
        return sorted(found, key=lambda other: (other.title.casefold(), other.path))

    @cached_property
    def whole_pages(self) -> list[Listed]:
        """All but listings and later parts. Those that most sources feed come first, then the most linked."""
        pages = [page for page in self.pages.values() if not page.is_listing and self.first_part(page) is page]

        def weight(page: Listed) -> tuple[int, int]:
            return page.record.sources if page.record else 0, len(self._graph[1].get(page.path, ()))

        return sorted(pages, key=weight, reverse=True)

    def links_between(self, pages: list[Listed]) -> list[tuple[int, int]]:
        """By position, each pair once."""
        places = {page.path: at for at, page in enumerate(pages)}
        ends = ((places.get(other), at) for at, page in enumerate(pages) for other in self._adjacent.get(page.path, ()))
        return sorted((start, end) for start, end in ends if start is not None and start < end)

    @cached_property
    def targets(self) -> tuple[set[str], set[str]]:
        """The paths that any file links to, and the names that any wikilink gives."""
        files = self._files.values()
        return {path for file in files for path in file.links}, {name for file in files for name in file.wikilinks}

    def neighbours(self, page: Listed, limit: int) -> Neighbourhood:
        """The linked pages that share most of their own links with this one, so that hubs do not crowd them out."""
        around = self._adjacent.get(self.first_part(page).path, set())

        def closeness(path: str) -> float:
            theirs = self._adjacent[path]
            shared = len(around & theirs)
            return (shared + 1) / (len(around) + len(theirs) - shared)

        paths = sorted(around, key=lambda path: (-closeness(path), path))[:limit]
        paths.sort(key=lambda path: (self.pages[path].group, self.pages[path].title.casefold()))
        pages = [self.pages[path] for path in paths]
        return Neighbourhood(pages, self.links_between(pages), len(around))

    @cached_property
    def _named(self) -> dict[str, str]:
        """Paths by the end of a path or else by title. A topic gathers more than the source of the same name."""
        pages = sorted(self.pages.values(), key=lambda page: (page.kind != "Topic", page.path.count("/")))
        named: dict[str, str] = {}
        for page in pages:
            parts = page.path.split("/")
            for start in range(len(parts)):
                named.setdefault(name_key("/".join(parts[start:])), page.path)
        for page in pages:
            for name in (page.title, *self.aliases(page)):
                named.setdefault(name_key(name), self.first_part(page).path)
        return named

    @cached_property
    def _graph(self) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
        """Links out and links in. An index links to everything, and so says nothing."""
        listed = (page for page in self.pages.values() if not page.is_listing and not _is_an_index(page))
        whole = {page.path: self.first_part(page).path for page in listed}
        out: dict[str, set[str]] = defaultdict(set)
        into: dict[str, set[str]] = defaultdict(set)
        for path, start in whole.items():
            file = self._files[path]
            named = (self._named.get(name_key(name), "") for name in file.wikilinks)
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

    def __init__(self, with_adopted: bool = False) -> None:
        """`with_adopted` tells the user's own pages from notes, and finds them outside the wiki's folder too."""
        self._with_adopted, self._adopted = with_adopted, _Adopted()
        self._lock = threading.Lock()
        self._files: dict[str, _File] = {}
        self._last: tuple[Manifest, Wiki] | None = None

    def look(self, ws: Workspace) -> Wiki:
        with self._lock:
            if self._last and self._last[0].sha256 == ws.stamps.sha256(MANIFEST):
                ws.manifest = self._last[0]
            files = {}
            adopted = _adopted(ws) if self._with_adopted else _Adopted()
            for path, stamp in (*_markdown_files(ws.root, ws.settings.wiki), *_outside_the_wiki(ws, adopted)):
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
            if not self._last or self._last[0] is not ws.manifest or (files, adopted) != (self._files, self._adopted):
                self._files, self._adopted = files, adopted
                self._last = ws.manifest, Wiki(ws.settings.wiki, ws.manifest, files, adopted)
            return self._last[1]


def _adopted(ws: Workspace) -> _Adopted:
    if ws.state.adoption is None:
        return _Adopted()
    folder = ws.state.adoption["folder"]
    return _Adopted(folder, frozenset(content_files(ws.root, folder)))


def _outside_the_wiki(ws: Workspace, adopted: _Adopted) -> Iterator[tuple[str, _Stamp]]:
    for path in adopted.paths:
        if not path.startswith(f"{ws.settings.wiki}/") and is_shown(ws.root, ws.root / path):
            with suppress(OSError):
                yield path, _stamp((ws.root / path).stat())


def _stamp(status: os.stat_result) -> _Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _is_an_index(page: Listed) -> bool:
    return page.record is None and page.path.rpartition("/")[2].lower() in ("index.md", "log.md")


def _read(root: Path, path: str, stamp: _Stamp) -> _File:
    page = read_page((root / path).read_bytes())
    heading = next((visible(row[2:]) for row in page.body.split("\n", 5)[:5] if row.startswith("# ")), "")
    title = str(page.value("title") or heading or path.rpartition("/")[2].removesuffix(".md"))
    links = linked_from(path, f"{page.body}\n{page.reader.notes}")
    names = [name.encode(errors="replace").decode() for name in (title, *page.aliases())]
    return _File(stamp, str(page.value("id")), names[0], tuple(names[1:]), *links)


def name_key(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).casefold().removesuffix(".md")


def _markdown_files(root: Path, folder: str) -> Iterator[tuple[str, _Stamp]]:
    """A clone can bring symbolic links to anywhere, so none is followed out of the base or into its hidden files."""
    if not is_shown(root, root / folder):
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
                    if is_shown(root, Path(entry)):  # A Windows junction passes for a folder.
                        waiting.append(f"{folder}/{entry.name}")
                elif entry.name.endswith(".md") and (not entry.is_symlink() or is_shown(root, Path(entry))):
                    try:
                        status = entry.stat() if entry.is_file() else None
                    except OSError:
                        continue
                    if status:
                        yield f"{folder}/{entry.name}", _stamp(status)


def is_shown(root: Path, path: Path) -> bool:
    real = Path(os.path.realpath(path))
    return real.is_relative_to(root) and not any(part.startswith(".") for part in real.relative_to(root).parts)
