"""The statements that differ between a commit and the checkout."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from kbc.action.github import git
from kbc.config import load_settings
from kbc.knowledge_base import KnowledgeBase
from kbc.results import FactChange
from kbc.store.manifest import PageKind, PageRecord
from kbc.wiki.contents import ContentReader, diff_contents

_LISTINGS = ("index.md", "log.md")


def changed_pages(base: KnowledgeBase, commit: str) -> dict[str, str]:
    """By path, git's letter for the change: A, D or M. New files count, though git does not track them yet."""
    fields = git(base.root, "diff", "--name-status", "--no-renames", "--relative", "-z", commit).split("\0")
    changes = dict(zip(fields[1::2], fields[::2], strict=False))
    changes |= dict.fromkeys(git(base.root, "ls-files", "--others", "--exclude-standard", "-z").split("\0"), "A")
    wiki, watched = load_settings(base.root).wiki, {page.path for page in base.status().pages}
    return {
        path: change
        for path, change in changes.items()
        if path in watched or (path.startswith(f"{wiki}/") and path.endswith(".md"))
    }


def changed_statements(base: KnowledgeBase, commit: str, pages: dict[str, str]) -> list[FactChange]:
    """Alterations first, then deletions. A statement that moved to another page is no change."""
    pages = {path: change for path, change in pages.items() if PurePosixPath(path).name not in _LISTINGS}
    before = (
        (_record(path), git(base.root, "show", f"{commit}:./{path}").encode())
        for path, change in pages.items()
        if change != "A"
    )
    # A link could lead to any file of the machine, and the report is public.
    files = ((path, base.root / path) for path in pages)
    after = ((_record(path), file.read_bytes()) for path, file in files if file.is_file() and not file.is_symlink())
    reader = ContentReader()
    changes = _without_moves(diff_contents(reader.of_files(before), reader.of_files(after)))
    return sorted(changes, key=lambda change: ("altered", "deleted", "added").index(change.change))


def _record(path: str) -> PageRecord:
    return PageRecord(path, 1, PageKind.TOPIC, path, "", "")


def _without_moves(changes: list[FactChange]) -> Iterator[FactChange]:
    left = Counter(change.old for change in changes if change.change == "deleted")
    arrived = Counter(change.new for change in changes if change.change == "added")
    moved = {"deleted": left & arrived, "added": left & arrived, "altered": Counter[str]()}
    for change in changes:
        if moved[change.change][change.old or change.new]:
            moved[change.change][change.old or change.new] -= 1
        else:
            yield change
