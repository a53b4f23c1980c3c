"""Finding the user's pages on disk, and whether each is as it was last checked.

The last checked text is a copy in .kbc/adopted/. Git stores it once with the page, and merges both alike.
"""

import re
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from unicodedata import normalize

from kbc.audit.folders import WIKI_NAMES, is_content, markdown_files, printable
from kbc.errors import StorageError, UsageError
from kbc.facts import short_id
from kbc.store.events import UserPageRow
from kbc.store.files import read_if_present, sha256
from kbc.store.layout import LEDGER, RAW, copy_path
from kbc.wiki.keys import FACT_ID
from kbc.wiki.page import decode_page
from kbc.workspace import Workspace

_RENAMED = 0.5
"""The share of its text that a page must keep to be known under another name."""


@dataclass(eq=False)
class UserPage:
    root: Path
    id: str
    path: str
    row: UserPageRow | None
    """None until it is adopted."""
    exists: bool = True
    differs: bool = True
    """Whether its text is other than was last checked."""

    @cached_property
    def data(self) -> bytes:
        return (read_if_present(self.root / self.path) if self.exists else None) or b""

    @property
    def text(self) -> str:
        return text_of(self.data)

    @cached_property
    def checked_text(self) -> str | None:
        copy = read_if_present(self.root / copy_path(self.id)) if self.row else None
        return None if copy is None else text_of(copy)

    @property
    def hash(self) -> str:
        return sha256(self.data)[:12]

    @property
    def title(self) -> str:
        return (self.row["title"] if self.row else "") or Path(self.path).stem

    @property
    def is_as_recorded(self) -> bool:
        return self.row is not None and self.row["path"] == self.path and not self.differs

    @property
    def has_new_edit(self) -> bool:
        return self.differs and self.checked_text is not None


def text_of(data: bytes) -> str:
    return re.sub(r"\r\n?", "\n", decode_page(data))


def survey_user_pages(ws: Workspace, kbcs: Container[str]) -> list[UserPage]:
    """By path, with those that are new or gone. `kbcs` has the paths of kbc's own pages."""
    if ws.state.adoption is None:
        return []
    folder = ws.state.adoption["folder"]
    if ws.state.user_pages and not (ws.root / folder).is_dir():
        raise UsageError(
            f"The adopted folder {folder} is gone.", "Run `kbc adopt DIR` if it has moved, or else make it again."
        )
    listed = content_files(ws.root, folder)
    unclaimed = {normalize("NFC", path): path for path in listed if path not in kbcs}
    pages, lost = [], []
    for page_id, row in ws.state.user_pages.items():
        if not FACT_ID.fullmatch(page_id):
            raise StorageError(f"{LEDGER} gives a page the id {page_id!r}.", "Restore it from git or a backup.")
        path = unclaimed.pop(normalize("NFC", row["path"]), None)
        pages.append(UserPage(ws.root, page_id, path or row["path"], row, exists=path is not None))
        lost += [] if path else pages[-1:]
    new = [UserPage(ws.root, _new_id(ws, path), path, None) for path in unclaimed.values()]
    _follow_renames(lost, new)
    for page in pages:
        is_same_file = page.exists and ws.stamps.sha256(page.path) == ws.stamps.sha256(copy_path(page.id))
        page.differs = not is_same_file and page.checked_text != (page.text if page.exists else None)
    return sorted(pages + new, key=lambda page: page.path)


def content_files(root: Path, folder: str, but: Iterable[str] = ()) -> list[str]:
    """Indexes, logs and instructions claim nothing. A link is left out, since writing to it would replace it."""
    top = root / folder
    if not top.resolve().is_relative_to(root) or top.resolve().is_relative_to(root / RAW):
        raise StorageError(f"The adopted folder {folder} is not among the base's own.", "Run `kbc adopt DIR`.")
    start = len(top.as_posix()) + 1
    prefix = "" if folder == "." else f"{folder}/"
    known = {path[len(prefix) :] for path in but if path.startswith(prefix)}
    inside = (file.as_posix()[start:] for file in markdown_files(top, root / RAW, known) if not file.is_symlink())
    paths = (prefix + name for name in inside if is_content(name))
    return [path for path in paths if printable(path) == path and not path.startswith("schema/")]


def unwatched_files(ws: Workspace, watched: Collection[str]) -> list[str]:
    """Pages in the usual folders of a wiki that are neither kbc's nor adopted."""
    usual = {child.name for child in ws.root.glob("*/") if child.name.lower() in WIKI_NAMES}
    folders = (folder for folder in {ws.settings.wiki, *usual} if (ws.root / folder).resolve().is_relative_to(ws.root))
    return sorted({path for folder in folders for path in content_files(ws.root, folder, watched)})


def _follow_renames(lost: list[UserPage], new: list[UserPage]) -> None:
    """Takes each renamed page out of `new`."""
    lines = {page: set(page.text.split("\n")) for page in new} if lost else {}
    candidates = []
    for page in lost:
        old = set((page.checked_text or "").split("\n"))
        size = sum(map(len, old))
        for other, theirs in lines.items() if size else ():
            shared = sum(map(len, old & theirs))
            if shared >= _RENAMED * size:
                same_name = Path(page.path).name == Path(other.path).name
                candidates.append((shared / sum(map(len, old | theirs)), same_name, page, other))
    for *_, page, other in sorted(candidates, key=lambda candidate: candidate[:2], reverse=True):
        if not page.exists and other in new:
            page.path, page.exists = other.path, True
            new.remove(other)


def _new_id(ws: Workspace, path: str) -> str:
    """From the path, so that two clones agree. An earlier page of that path keeps its own rounds."""
    candidates = (short_id("user page", normalize("NFC", path), str(n)) for n in count())
    return next(page_id for page_id in candidates if page_id not in ws.state.user_pages and page_id not in ws.rounds)
