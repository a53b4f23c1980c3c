"""Stored replies: a file for each prompt and model, with one line of JSON in it."""

import json
from pathlib import Path

from kbc.errors import StorageError
from kbc.models.prompt import JobName, NoReply, Reply
from kbc.store.files import read_if_present, write_atomically

_COMMITTED = ".kbc/replies"
_LOCAL = ".kbc/local/replies"


class ReplyStore:
    def __init__(self, root: Path) -> None:
        self._root = root

    def find(self, key: str, job: JobName, *, committed: bool) -> Reply | NoReply | None:
        """A damaged file counts as no reply."""
        data = read_if_present(self._path(key, committed))
        if data is None:
            return None
        from kbc.models.shapes import checked_reply

        # After a merge the file may hold two clones' replies, in either order. Every clone must pick the same one.
        for line in sorted(data.splitlines()):
            try:
                record = json.loads(line)
                return NoReply.TOO_LONG if "too_long" in record else checked_reply(job, record["reply"])
            except (ValueError, KeyError, TypeError):
                continue
        return None

    def save(self, key: str, job: JobName, model: str, reply: Reply | NoReply, *, committed: bool) -> None:
        outcome = {"too_long": True} if reply is NoReply.TOO_LONG else {"reply": reply}
        line = json.dumps({"model": model, "job": job, **outcome}, ensure_ascii=False)
        try:
            self.prepare(committed)
            write_atomically(self._path(key, committed), line.encode() + b"\n")
            if committed:
                self._path(key, committed=False).unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(
                f"A model's reply cannot be stored: {error}.",
                "Check the disk's free space and the folder's permissions.",
            ) from error

    def prepare(self, committed: bool) -> None:
        attributes = self.folder(committed) / ".gitattributes"
        if committed and not attributes.exists():
            write_atomically(attributes, b"*.jsonl merge=union\n")

    def folder(self, committed: bool) -> Path:
        return self._root / (_COMMITTED if committed else _LOCAL)

    def _path(self, key: str, committed: bool) -> Path:
        return self.folder(committed) / key[:2] / f"{key[2:]}.jsonl"
