"""Which files in raw/ are not sources."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path

from kbc.errors import UsageError

IGNORE_FILE = ".kbcignore"

# Hidden files, lock and backup files of editors, unfinished downloads, and what file managers leave behind.
_LITTER = re.compile(
    r"(?:^|/)(?:\.[^/]*|~\$[^/]*|#[^/]*#|4913|Icon\r|thumbs\.db|ehthumbs\.db|desktop\.ini"
    r"|__MACOSX|__pycache__|node_modules|\$RECYCLE\.BIN|@eaDir)(?:/|$)"
    r"|(?:~|\.(?:sw[nopx]|tmp|temp|bak|orig|part|partial|crdownload|download|crswap)/?"
    r"|___jb_(?:tmp|old)___|:Zone\.Identifier)$",
    re.IGNORECASE,
)

# Logseq keeps its settings and copies of old pages in a folder that is not hidden.
_APP_FILE = re.compile(r"(?:^|/)logseq/(?:bak/|version-files/|[^/]+\.(?:edn|css|js)$)")

_Verdict = Callable[[str], bool | None]


def load_ignore(root: Path) -> Callable[[str], bool]:
    """A test for posix paths relative to raw/, in which folders end in "/". `root` is the base."""
    patterns = [_relative_to_raw(line) for line in _lines(root / IGNORE_FILE)] + _lines(root / "raw" / IGNORE_FILE)
    if not patterns:
        return lambda path: bool(_LITTER.search(path) or _APP_FILE.search(path))
    verdict = _compile(tuple(patterns))
    folders: dict[str, bool] = {}

    def is_ignored(path: str) -> bool:
        parent, slash, name = path.rstrip("/").rpartition("/")
        if slash:
            if parent not in folders:
                folders[parent] = is_ignored(parent + "/")
            if folders[parent]:
                return True  # as in git, nothing comes back from an ignored folder
        said = verdict(path)
        return bool(_LITTER.search(name) or _APP_FILE.search(path)) if said is None else said

    return is_ignored


def matches_globs(globs: Iterable[str], path: str) -> bool:
    """Whether gitignore-style `globs` cover `path`. Either may be written with or without "raw/"."""
    patterns = tuple(_relative_to_raw(glob) for glob in globs)
    return bool(patterns) and bool(_compile(patterns)(path.removeprefix("raw/")))


def _lines(file: Path) -> list[str]:
    try:
        data = file.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise UsageError(
            f"{file} cannot be read: {error.strerror}.", "Make it a readable file, or delete it."
        ) from None
    from kbc.readers.decoding import decode

    return decode(str(file), data).text.split("\n")


def _relative_to_raw(pattern: str) -> str:
    return re.sub(r"^(!?)(?:\.?/)?raw/(.*)", lambda found: f"{found[1]}/{found[2] or '**'}", pattern)


@lru_cache(maxsize=8)
def _compile(patterns: tuple[str, ...]) -> _Verdict:
    from pathspec import GitIgnoreSpec

    try:
        spec = GitIgnoreSpec.from_lines(patterns)
    except (ValueError, re.error) as error:
        raise UsageError(
            f"A pattern in {IGNORE_FILE} or raw.mutable is not valid: {error}.", "Write it as in a .gitignore file."
        ) from None
    return lambda path: spec.check_file(path).include
