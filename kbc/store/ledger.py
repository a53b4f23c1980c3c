"""The append-only ledger. An event's place in the file means nothing, so that git can merge it by union."""

import os
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from kbc.errors import StorageError
from kbc.store.events import SHAPES, AnyEvent
from kbc.store.files import append_lines, read_if_present
from kbc.store.layout import LEDGER
from kbc.store.state import State

FORMAT = 2
_ENVELOPE = {"v": int, "id": str, "seq": int, "at": str, "type": str}


class Ledger:
    """The stored events, those that this command has added, and the state they add up to."""

    def __init__(self, root: Path) -> None:
        self.events, self.damaged_lines = read_events(root)
        self.pending: list[AnyEvent] = []
        self._ids = {event["id"] for event in self.events}
        self.state = State()
        for event in self.events:
            try:
                self.state.apply(event)
            except (KeyError, TypeError, ValueError) as error:
                raise StorageError(
                    f"Event {event['id']} in {LEDGER} is incomplete ({error!r}).",
                    "Restore the file from git or a backup.",
                ) from error

    def __contains__(self, event_id: str) -> bool:
        return event_id in self._ids

    @property
    def has_branches(self) -> bool:
        """Whether two clones have ever written without knowing of each other."""
        return len({event["seq"] for event in self.events}) < len(self.events)

    def add(self, kind: str, /, **fields: Any) -> AnyEvent:
        """Adds an event, to be written by the next publish. Passing an `id` makes a repeat harmless."""
        event = new_event(kind, self.events[-1]["seq"] + 1 if self.events else 1, **fields)
        if event["id"] not in self._ids:
            self._ids.add(event["id"])
            self.events.append(event)
            self.pending.append(event)
            self.state.apply(event)
        return event


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def new_event(kind: str, seq: int, /, **fields: Any) -> AnyEvent:
    event = {"v": FORMAT, "id": os.urandom(6).hex(), "seq": seq, "at": now(), "type": kind, **fields}
    shape = SHAPES[kind]
    if misfits := (shape.__required_keys__ - event.keys()) | (event.keys() - shape.__annotations__.keys()):
        raise TypeError(f"A {kind} event lacks, or has no place for: {', '.join(sorted(misfits))}")
    return event


def read_events(root: Path) -> tuple[list[AnyEvent], list[int]]:
    """The events in causal order, and the numbers of lines that hold none, such as a torn last one."""
    events: dict[str, AnyEvent] = {}
    damaged = []
    data = (read_if_present(root / LEDGER) or b"").removeprefix(b"\xef\xbb\xbf")
    for number, line in enumerate(data.splitlines(), 1):
        if not line.strip() or line.startswith((b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||")):
            continue
        try:
            event = orjson.loads(line)
        except orjson.JSONDecodeError:
            event = None
        if isinstance(event, dict) and isinstance(event.get("v"), int) and event["v"] > FORMAT:
            raise StorageError(
                f"This base is in format {event['v']}, and this kbc knows formats up to {FORMAT}. Nothing was touched.",
                "Upgrade kbc.",
            )
        if isinstance(event, dict) and all(isinstance(event.get(key), kind) for key, kind in _ENVELOPE.items()):
            # Two clones may record the same event; the earlier one counts, wherever it stands in the file.
            twin = events.get(event["id"])
            events[event["id"]] = event if twin is None else min(twin, event, key=_causal_order)
        else:
            damaged.append(number)
    return sorted(events.values(), key=_causal_order), damaged


def append_events(root: Path, events: Iterable[AnyEvent]) -> None:
    lines = [orjson.dumps(event) for event in events]
    if lines:
        append_lines(root / LEDGER, lines)


def _causal_order(event: AnyEvent) -> tuple[int, str, str]:
    # `seq` exceeds that of every event its writer knew, so a wrong clock cannot reorder history.
    return event["seq"], event["at"], event["id"]
