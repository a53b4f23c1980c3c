"""What is in raw/ now, held against the pins."""

import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kbc.errors import SourceError
from kbc.raw.ignore import load_ignore, matches_globs
from kbc.readers import MAX_FILE_BYTES, is_attachment, is_picture, is_readable, read_document
from kbc.readers.limits import over_limit
from kbc.results import Problem, shell_word
from kbc.store.events import Retired
from kbc.store.files import read_if_present
from kbc.store.layout import RAW
from kbc.store.state import Pin
from kbc.workspace import Workspace

_CONFLICT = re.compile(rb"(?m)^>{7} \S")


@dataclass
class RawChanges:
    files: dict[str, str] = field(default_factory=dict)
    """The hash of each source file by path."""
    attachments: int = 0
    new: list[str] = field(default_factory=list)
    moved: list[tuple[Pin, str]] = field(default_factory=list)
    accepted: list[Pin] = field(default_factory=list)
    """Changed on purpose: living notes, and whatever the user accepts."""
    removed: list[Pin] = field(default_factory=list)
    retired_gone: list[tuple[Retired, str | None]] = field(default_factory=list)
    """Removed sources whose file has since left its path, and where it went."""
    problems: list[Problem] = field(default_factory=list)
    reread: list[Pin] = field(default_factory=list)
    """Unchanged, and to be read with today's reader because the user asked."""

    @property
    def pending(self) -> list[str]:
        """The paths that the next compile will act on."""
        pins = self.accepted + self.removed + self.reread
        return [*self.new, *(path for _, path in self.moved), *(pin.path for pin in pins)]


def scan_raw(ws: Workspace, pictures: Sequence[str] = ()) -> RawChanges:
    """`pictures` are files and folders whose pictures count as sources, beside those that raw.ocr names."""
    changes = RawChanges()
    _walk(ws, changes, tuple(pictures))
    unreadable = tuple(problem.path for problem in changes.problems)
    pinned = {pin.path for pin in ws.state.pins.values()}
    unpinned = {path: sha for path, sha in sorted(changes.files.items()) if path not in pinned}
    for path, event in ws.state.retired.items():
        if unpinned.get(path) == event["sha256"]:
            del unpinned[path]
        elif not _under(path, unreadable):
            changes.retired_gone.append((event, None))
    for pin in sorted(ws.state.pins.values(), key=lambda pin: pin.path):
        if changes.files.get(pin.path) == pin.sha256 or _under(pin.path, unreadable):
            continue
        present = pin.path in changes.files
        if not present and (twin := _take_twin(unpinned, pin.path, pin.sha256)):
            changes.moved.append((pin, twin))
        elif not matches_globs(ws.settings.raw.mutable, pin.path) or (not present and (ws.root / pin.path).exists()):
            changes.problems.append(_unsettled(ws.root, pin, present))
        elif present and _CONFLICT.search(read_if_present(ws.root / pin.path) or b""):
            fix = f"Settle them, or run `kbc raw accept {shell_word(pin.path)}` if they are meant."
            message = f"{pin.path} has git's conflict markers; its old facts stand."
            changes.problems.append(Problem(pin.path, "changed", message, fix))
        else:
            (changes.accepted if present else changes.removed).append(pin)
    changes.retired_gone = [
        (gone, _take_twin(unpinned, gone["path"], gone["sha256"] or "")) for gone, _ in changes.retired_gone
    ]
    changes.new = list(unpinned)
    return changes


def unreadable(path: str, error: SourceError | OSError) -> Problem:
    if isinstance(error, SourceError):
        return Problem(path, "unreadable", error.message, error.fix)
    return Problem(
        path, "unreadable", f"{path} cannot be read: {error.strerror}.", "Make it readable, then run `kbc compile`."
    )


def _walk(ws: Workspace, changes: RawChanges, pictures: tuple[str, ...]) -> None:
    is_ignored = load_ignore(ws.root)
    # What was once read stays a source on a machine that lacks its plug-in or OCR.
    known = {
        unicodedata.normalize("NFC", path) for path in (*ws.state.retired, *(p.path for p in ws.state.pins.values()))
    }
    folders = [RAW]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(ws.root / folder) as listing:
                entries = list(listing)
        except OSError as error:
            if ws.state.pins or not isinstance(error, FileNotFoundError):
                changes.problems.append(unreadable(folder, error))
            continue
        for entry in entries:
            path = f"{folder}/{entry.name}"
            try:
                is_folder = entry.is_dir(follow_symlinks=False)
                if is_ignored(path[len(RAW) + 1 :] + ("/" if is_folder else "")):
                    continue
                _check_name(path)
                if is_folder:
                    folders.append(path)
                elif not entry.is_dir() and not _is_read(ws, path, known, pictures):
                    changes.attachments += 1
                elif _is_source(ws.root, path, entry) and (sha := ws.stamps.sha256(path)):
                    changes.files[path] = sha
            except (SourceError, OSError) as error:
                changes.problems.append(unreadable(_printable(path), error))
    changes.problems.sort(key=lambda problem: problem.path)


def _is_read(ws: Workspace, path: str, known: set[str], pictures: tuple[str, ...]) -> bool:
    """False for an attachment. Raises for a type that is neither."""
    if is_readable(path) or unicodedata.normalize("NFC", path) in known:
        return True
    if is_picture(path):
        return _under(path, pictures) or matches_globs(ws.settings.raw.ocr, path)
    if not is_attachment(path):
        read_document(path, b"")  # raises the refusal that names the type
    return False


def _check_name(path: str) -> None:
    if _printable(path) != path:
        raise SourceError(f"The name of {_printable(path)} is not valid UTF-8.", "Rename it.")


def _printable(path: str) -> str:
    return path if path.isascii() else path.encode("utf-8", "replace").decode()


def _is_source(root: Path, path: str, entry: os.DirEntry[str]) -> bool:
    if entry.is_symlink():
        target = Path(os.path.realpath(entry.path))
        if not target.is_relative_to((root / RAW).resolve()):
            raise SourceError(f"{path} is a link that leaves raw/, and is not followed.", "Copy it in with `kbc add`.")
        if target.is_dir():
            return False
    if not entry.is_file():
        raise SourceError(f"{path} is not a regular file.", "Remove it, or list it in .kbcignore.")
    if entry.stat().st_size > MAX_FILE_BYTES:
        raise over_limit(path, f"{MAX_FILE_BYTES >> 20} MB for a file")
    return True


def _under(path: str, places: tuple[str, ...]) -> bool:
    return any(path == place or path.startswith(f"{place}/") for place in places)


def _take_twin(unpinned: dict[str, str], old_path: str, sha: str) -> str | None:
    """Claims an unpinned file with this content, preferring one of the same name."""
    twins = [path for path, other in unpinned.items() if other == sha]
    if not twins:
        return None
    path = min(twins, key=lambda twin: twin.rpartition("/")[2] != old_path.rpartition("/")[2])
    del unpinned[path]
    return path


def _unsettled(root: Path, pin: Pin, present: bool) -> Problem:
    word = shell_word(pin.path)
    if present:
        fix = f"Run `kbc raw accept {word}` to use the new text, or `kbc raw restore {word}` to undo the change."
        return Problem(pin.path, "changed", f"{pin.path} has changed since it was pinned; its old facts stand.", fix)
    if (root / pin.path).is_file():
        fix = f"Run `kbc raw remove {word}` to retire its facts, or take it out of .kbcignore."
        return Problem(pin.path, "missing", f"{pin.path} is pinned but now ignored; its facts stand.", fix)
    fix = f"Run `kbc raw restore {word}` to bring it back, or `kbc raw remove {word}` to retire its facts."
    return Problem(pin.path, "missing", f"{pin.path} is missing; its facts stand.", fix)
