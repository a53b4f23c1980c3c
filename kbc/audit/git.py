"""A wiki's past, from git's objects alone, so that not even the index changes."""

import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from io import BytesIO

from kbc.audit.folders import Folders
from kbc.errors import UsageError

_LOG = "log --first-parent -m --reverse --root --raw -z --no-abbrev -M --relative --no-color --no-show-signature"


@dataclass
class Commit:
    id: str
    date: str
    written: dict[str, str] = field(default_factory=dict)
    """The blob of each page that it added or changed."""
    removed: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    """The new path of each old one."""
    same_text: set[str] = field(default_factory=set)
    """The pages of which only the name or the mode changed."""


class Repository:
    def __init__(self, folders: Folders, ref: str) -> None:
        self._folders, self._ref = folders, ref
        self._commit = self._git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()

    @property
    def is_shallow(self) -> bool:
        return self._git("rev-parse", "--is-shallow-repository").strip() == b"true"

    def pages(self) -> Iterator[tuple[str, bytes]]:
        """As they were at the ref."""
        blobs = {}
        for entry in filter(None, self._git("ls-tree", "-r", "-z", self._commit, ".").split(b"\0")):
            about, _, name = entry.partition(b"\t")
            if about.startswith(b"100") and (path := self._page(name)):
                blobs[path] = about.split()[2].decode()
        return self.read(blobs)

    def commits(self) -> list[Commit]:
        """Those up to the ref that touch a page, oldest first. A merge counts as one edit."""
        commits: list[Commit] = []
        fields = iter(self._git(*_LOG.split(), "--format=%H %cI", self._commit, "--", ".").split(b"\0"))
        for entry in filter(None, map(bytes.strip, fields)):
            if not entry.startswith(b":"):
                commit, date = entry.decode().split()
                commits.append(Commit(commit, date[:10]))
                continue
            _, mode, old_blob, blob, status = entry.decode().split()
            old = self._page(next(fields))
            new = self._page(next(fields)) if status[0] in "RC" else old
            if not (new and mode.startswith("100")):
                commits[-1].removed += [old] if old else []
                continue
            commits[-1].written[new] = blob
            if blob == old_blob:
                commits[-1].same_text.add(new)
            if old and status[0] == "R":
                commits[-1].renamed[old] = new
        return [commit for commit in commits if commit.written or commit.removed]

    def read(self, blobs: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
        stream = BytesIO(self._git("cat-file", "--batch", given="".join(f"{b}\n" for b in blobs.values()).encode()))
        for path in blobs:
            size = stream.readline().split()[-1]
            if not size.isdigit():
                raise UsageError(f"git lacks an earlier version of {path}.", "Fetch the whole history.")
            yield path, stream.read(int(size) + 1)[:-1]

    def _page(self, name: bytes) -> str:
        """Empty for a file that is no page."""
        path = self._folders.name(self._folders.wiki / name.decode("utf-8", "surrogateescape"))
        return path if self._folders.is_content(path) else ""

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        folder = self._folders.wiki
        try:
            return subprocess.run(["git", *arguments], cwd=folder, input=given, capture_output=True, check=True).stdout
        except OSError as error:
            raise UsageError(f"Reading a wiki's past needs git: {error.strerror}.", "Install git.") from error
        except subprocess.CalledProcessError as error:
            cause = error.stderr.decode("utf-8", "replace").strip().partition("\n")[0].removeprefix("fatal: ")
            raise UsageError(
                f"git cannot read {self._ref!r} in {folder}: {cause}.",
                "The wiki must be in a git repository with this commit, branch or tag. A shallow clone may lack it.",
            ) from error
