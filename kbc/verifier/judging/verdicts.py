"""The judge's verdicts and its record, stored beside the replies so that clones and rebuilds pay nothing."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from kbc.models.prompt import Reply
from kbc.models.replies import ReplyStore
from kbc.results import JudgeRecord
from kbc.store.files import append_lines, read_if_present
from kbc.verifier.result import SUPPORTED

VOID = "void"
"""Stored for each item of a batch that counted for nothing."""

_RECENT_BATCHES = 20


class Verdict(NamedTuple):
    verdict: str
    reason: str
    voids: int
    """How many batches with this item have counted for nothing."""


@dataclass(frozen=True)
class Marking:
    """What it takes to mark a judge's reply. A job for an agent keeps it."""

    judge: str
    batch: str
    items: list[str | bool]
    """For each item in order: a real one's key, or whether a planted one is true."""


class Verdicts:
    def __init__(self, root: Path | None, private: bool = False, fresh: bool = False) -> None:
        """`private` keeps new verdicts out of the committed folder, and `fresh` ignores stored ones."""
        self._store = ReplyStore(root) if root else None
        self._private, self._fresh = private, fresh
        self._rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._shards_read: set[str] = set()
        self._batches = list(self._read("batches"))

    def find(self, key: str) -> Verdict | None:
        if key[:2] not in self._shards_read and not self._fresh:
            self._shards_read.add(key[:2])
            for row in self._read(key[:2]):
                self._rows[row.get("key", "")].append(row)
        rows = self._rows.get(key)
        if not rows:
            return None
        # After a merge there may be two. Every clone takes the later, and in a tie the refusal.
        last = max(rows, key=lambda row: (row["verdict"] != VOID, row["at"], row["verdict"] != SUPPORTED))
        if last.get("local") and not self._private:
            self._write(key[:2], [last := {name: value for name, value in last.items() if name != "local"}])
            rows[:] = [last]
        return Verdict(last["verdict"], last.get("reason", ""), len({row["batch"] for row in rows}))

    def record(self, judge: str) -> JudgeRecord:
        batches = self._of(judge)
        counts = ("passed", "faults", "caught", "truths", "upheld")
        passed, faults, caught, truths, upheld = (sum(batch[name] for batch in batches) for name in counts)
        return JudgeRecord(judge, len(batches), passed, faults, caught, truths, upheld, self.trusts(judge))

    def trusts(self, judge: str) -> bool:
        """A judge that fails most batches passes the others by luck."""
        recent = self._of(judge)[-_RECENT_BATCHES:]
        return 2 * sum(batch["passed"] for batch in recent) >= len(recent)

    def mark(self, replies: Sequence[tuple[Marking, Reply]]) -> list[bool]:
        """Stores each batch's verdicts, and says whether it counted."""
        given = [{item["item"]: item for item in reply["verdicts"]} for _, reply in replies]
        marks = [_marked(marking, verdicts) for (marking, _), verdicts in zip(replies, given, strict=True)]
        self._batches += marks
        self._write("batches", marks)
        counted = [mark["passed"] and self.trusts(mark["judge"]) for mark in marks]
        shards: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for (marking, _), verdicts, counts in zip(replies, given, counted, strict=True):
            for number, key in enumerate(marking.items, 1):
                if isinstance(key, str):
                    self.find(key)
                    row = _row(key, marking.batch, verdicts.get(number) if counts else None)
                    self._rows[key].append(row)
                    shards[key[:2]].append(row)
        for shard, rows in shards.items():
            self._write(shard, rows)
        return counted

    def _of(self, judge: str) -> list[dict[str, Any]]:
        distinct = {batch["batch"]: batch for batch in self._batches if batch.get("judge") == judge}
        return sorted(distinct.values(), key=lambda batch: batch["at"])

    def _read(self, name: str) -> Iterator[dict[str, Any]]:
        """A damaged line is no verdict."""
        wanted = {"batch", "at", "passed" if name == "batches" else "verdict"}
        for committed in (True, False) if self._store else ():
            for line in (read_if_present(self._file(name, committed)) or b"").splitlines():
                with suppress(ValueError, TypeError, AttributeError):
                    if (row := orjson.loads(line)).keys() >= wanted:
                        yield row if committed else row | {"local": True}

    def _write(self, name: str, rows: list[dict[str, Any]]) -> None:
        if self._store and rows:
            self._store.prepare(committed=not self._private)
            append_lines(self._file(name, not self._private), [orjson.dumps(row) for row in rows])

    def _file(self, name: str, committed: bool) -> Path:
        assert self._store
        return self._store.folder(committed) / "verdicts" / f"{name}.jsonl"


def _marked(marking: Marking, given: dict[int, dict[str, Any]]) -> dict[str, Any]:
    """A batch is passed if every planted fault is refused, and all but one of the planted truths are approved."""
    planted = [(true, given.get(number)) for number, true in enumerate(marking.items, 1) if isinstance(true, bool)]
    faults = [bool(item and item["verdict"] != SUPPORTED) for true, item in planted if not true]
    truths = [bool(item and item["verdict"] == SUPPORTED) for true, item in planted if true]
    passed = bool(faults) and all(faults) and sum(truths) >= len(truths) - 1
    counts = {"faults": len(faults), "caught": sum(faults), "truths": len(truths), "upheld": sum(truths)}
    return {"judge": marking.judge, "batch": marking.batch, "at": int(time.time()), "passed": passed, **counts}


def _row(key: str, batch: str, item: dict[str, Any] | None) -> dict[str, Any]:
    row = {"key": key, "batch": batch, "at": int(time.time()), "verdict": item["verdict"] if item else VOID}
    return row | ({"reason": " ".join(item["fault"].split())} if item and item["verdict"] != SUPPORTED else {})
