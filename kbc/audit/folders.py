"""Finding the wiki and raw folders by their usual names, and the files in them."""

import os
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kbc.errors import UsageError
from kbc.raw.ignore import load_ignore

WIKI_NAMES = ("wiki", "wikis", "pages")
_RAW_NAMES = ("raw", ".raw", "_raw", "raw-sources", "raw_sources")
_RAW_NAMES_BESIDE_A_WIKI = ("sources", "source", "clippings")
"""Inside a wiki, such a folder holds pages about the sources."""
_NOT_CONTENT = ("index", "_index", "log", "changelog", "readme", "agents", "claude", "gemini", "schema", "skill", "hot")
_NOT_CONTENT_FOLDERS = ("templates", "_templates", "logs")


@dataclass
class Folders:
    root: Path
    """The nearest folder that holds all the others."""
    given: Path
    wiki: Path
    raw: Path

    def name(self, path: Path) -> str:
        return printable(path.relative_to(self.root).as_posix())

    @cached_property
    def raw_files(self) -> dict[str, Path]:
        return {self.name(file): file for file in files_under(self.raw, load_ignore(self.raw.parent))}

    @cached_property
    def wiki_files(self) -> dict[str, Path]:
        return {self.name(file): file for file in markdown_files(self.wiki, self.raw)}

    @cached_property
    def all_files(self) -> list[str]:
        """Whatever a link may name, attachments and pages outside the wiki too."""
        around = {self.name(file) for top in {self.given, self.wiki} for file in files_under(top, _is_litter, self.raw)}
        return sorted(around | self.raw_files.keys())

    def is_content(self, page: str) -> bool:
        path = self.root / page
        return not path.is_relative_to(self.raw) and is_content(path.relative_to(self.wiki).as_posix())


def find_folders(given: Path, raw: str | Path | None, wiki: str | Path | None) -> Folders:
    given = _existing(given, "Name the folder that holds the wiki.")
    pages = _existing(given / wiki, "Give --wiki as a path from DIR.") if wiki else _child([given], WIKI_NAMES) or given
    if raw:
        sources = _existing(given / raw, "Give --raw as a path from DIR.")
    elif found := _child([given, pages, pages.parent], _RAW_NAMES) or _child([pages.parent], _RAW_NAMES_BESIDE_A_WIKI):
        sources = found
    else:
        raise UsageError(f"There is no raw folder in or beside {pages}.", "Name the sources' folder with --raw.")
    if pages.is_relative_to(sources):
        raise UsageError(f"{pages} cannot be both the wiki and its raw.", "Name two folders with --wiki and --raw.")
    try:
        return Folders(Path(os.path.commonpath([given, pages, sources])), given, pages, sources)
    except ValueError:
        raise UsageError(f"{pages} and {sources} are on different drives.", "Put them on one.") from None


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown", ".mdx"))


def is_content(path_in_wiki: str) -> bool:
    """False for indexes, logs, templates and instructions, which claim nothing about the sources."""
    *folders, name = path_in_wiki.lower().split("/")
    apart = any(folder in _NOT_CONTENT_FOLDERS or folder.startswith(".") for folder in folders)
    return is_markdown(name) and name.partition(".")[0] not in _NOT_CONTENT and not apart


def printable(name: str) -> str:
    return name.encode("utf-8", "replace").decode()


def files_under(top: Path, ignored: Callable[[str], bool], without: Path | None = None) -> Iterator[Path]:
    """Regular files, in order. A link that leaves `top` is not followed, since its text would go into a report."""
    for folder, folders, names in os.walk(top):
        here = Path(folder)
        prefix = "" if here == top else f"{here.relative_to(top).as_posix()}/"
        folders[:] = sorted(name for name in folders if not ignored(f"{prefix}{name}/") and here / name != without)
        for file in (here / name for name in sorted(names) if not ignored(prefix + name)):
            if file.is_file() and (not file.is_symlink() or file.resolve().is_relative_to(top.resolve())):
                yield file


def markdown_files(wiki: Path, raw: Path | None = None, but: Container[str] = ()) -> list[Path]:
    """`but` has paths from `wiki`, which are not even looked at."""
    found = files_under(wiki, lambda path: path in but or _is_litter(path), raw)
    return [file for file in found if is_markdown(file.name)]


def _is_litter(path: str) -> bool:
    name = path.rstrip("/").rpartition("/")[2]
    return name.startswith(".") or name in ("node_modules", "__pycache__")


def _existing(folder: Path, fix: str) -> Path:
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.", fix)
    return Path(os.path.normpath(folder.absolute()))


def _child(parents: Iterable[Path], names: Iterable[str]) -> Path | None:
    for parent in parents:
        folders = {child.name.lower(): child for child in sorted(parent.glob("*"))}
        if found := next((folders[name] for name in names if name in folders and folders[name].is_dir()), None):
            return found
    return None
