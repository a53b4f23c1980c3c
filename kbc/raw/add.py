"""Copying files and web pages into raw/. Nothing there is ever overwritten."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from kbc.errors import SourceError, UsageError
from kbc.raw.ignore import load_ignore
from kbc.raw.options import read_options
from kbc.raw.scan import scan_raw, unreadable
from kbc.readers import MAX_FILE_BYTES, ReadOptions, is_attachment, is_picture, ocr, read_document
from kbc.results import shell_word
from kbc.results.sources import AddResult
from kbc.store.files import sha256
from kbc.store.layout import RAW
from kbc.workspace import Workspace

_NOT_PORTABLE = re.compile(r'[<>:"\\|?*\x00-\x1f\ud800-\udfff]|[. ]$')
_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")


def is_url(source: str | Path) -> bool:
    return isinstance(source, str) and re.match(r"[A-Za-z][\w+.-]+://", source) is not None


def add_sources(ws: Workspace, sources: Sequence[str | Path]) -> AddResult:
    """Stages the copies in the workspace's journal."""
    for source in sources:
        if not is_url(source) and not Path(source).exists():
            raise UsageError(f"There is no file or folder {source}.", "Check the path; a URL starts with https://.")
        if not is_url(source) and Path(source).resolve().is_relative_to((ws.root / ws.settings.wiki).resolve()):
            raise UsageError(
                f"{source} is in the wiki, which is never evidence.",
                "If it is a document of your own, move it out of the wiki and add it again.",
            )
    adder = Adder(ws)
    for source in sources:
        if is_url(source):
            adder.add_url(str(source))
        else:
            for file, name in _files(ws.root, Path(source)):
                adder.add_file(file, name)
    if ocr.is_installed() and (picture := next(filter(is_picture, adder.result.added), None)):
        ws.notify(f"Pictures are attachments. `kbc raw reread {shell_word(picture)}` reads the text in one by OCR.")
    return adder.result


class Adder:
    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._by_hash = {sha: path for path, sha in sorted(scan_raw(ws).files.items(), reverse=True)}
        self._is_ignored = load_ignore(ws.root)
        self._taken: set[str] = set()
        self.result = AddResult()

    def add_url(self, url: str) -> None:
        from kbc.raw.fetch import fetch

        try:
            fetched = fetch(url)
            path = self.add_bytes(fetched.name, fetched.data, url)
        except SourceError as error:
            self.result.problems.append(unreadable(url, error))
            return
        if path in self.result.added:
            self._ws.ledger.add("fetch", path=path, sha256=sha256(fetched.data), url=fetched.url)

    def add_file(self, file: Path, name: str) -> None:
        try:
            if not file.is_file():
                raise SourceError(f"{file} is not a regular file.", "Save its content as a file, and add that.")
            with file.open("rb") as stream:
                self.add_bytes(name, stream.read(MAX_FILE_BYTES + 1), str(file))
        except (SourceError, OSError) as error:
            self.result.problems.append(unreadable(str(file), error))

    def add_bytes(self, name: str, data: bytes, origin: str) -> str:
        """Returns the path in raw/ that holds `data`."""
        sha = sha256(data)
        if sha in self._by_hash:
            path = self.result.duplicates[origin] = self._by_hash[sha]
            if path in self._ws.state.retired:
                self._ws.notify(
                    f"{path} was removed from the wiki. `kbc raw accept {shell_word(path)}` brings it back."
                )
            return path
        if self._is_ignored(name):
            raise SourceError(f"{origin} has a name that kbc ignores.", "Rename it, or change .kbcignore.")
        if not is_attachment(name) or len(data) > MAX_FILE_BYTES:
            self._check(name, data)
        path = self._by_hash[sha] = self._free_path(name)
        self._taken.add(path.casefold())
        self._ws.journal.write(path, data)
        self.result.added.append(path)
        return path

    def _check(self, name: str, data: bytes) -> None:
        read_document(name, data, ReadOptions(read_options(self._ws, f"{RAW}/{name}").encoding))

    def _free_path(self, name: str) -> str:
        parts = [_NOT_PORTABLE.sub("-", part) for part in name.split("/")]
        wanted = Path(RAW, *(f"_{part}" if _DEVICE.match(part) else part for part in parts))
        folder = self._ws.root / wanted.parent
        # Compared without case, or a clone on macOS or Windows would hold only one of two files.
        taken = self._taken | {pin.path.casefold() for pin in self._ws.state.pins.values()}
        taken |= {(wanted.parent / file.name).as_posix().casefold() for file in folder.glob("*")}
        names = (wanted.with_stem(f"{wanted.stem}-{n}" if n > 1 else wanted.stem).as_posix() for n in count(1))
        return next(path for path in names if path.casefold() not in taken)


def _files(root: Path, source: Path) -> Iterator[tuple[Path, str]]:
    """Each file under `source` with its name in raw/."""
    if not source.is_dir():
        yield source, source.name
        return
    source = source.resolve()
    if root.is_relative_to(source):
        raise UsageError(f"{source} holds the knowledge base itself.", "Name the files or folders in it to add.")
    is_ignored = load_ignore(root)
    for folder, folders, names in os.walk(source):
        prefix = (source.name.lstrip(".") / Path(folder).relative_to(source)).as_posix()
        folders[:] = sorted(name for name in folders if not is_ignored(f"{prefix}/{name}/"))
        for name in sorted(names):
            file = Path(folder, name)
            if not is_ignored(f"{prefix}/{name}") and file.resolve().is_relative_to(source):
                yield file, f"{prefix}/{name}"
