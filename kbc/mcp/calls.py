"""Calls that take long: they report progress, and outlive a client that stops waiting."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from mcp.types import CallToolResult

from kbc.mcp.replies import as_reply

_BEAT_SECONDS = 1
_COLLECTED = "This is the outcome of your earlier call, which timed out. Call again to take in any change since."


@dataclass
class _Step:
    text: str = "Working"


@dataclass
class _Call:
    task: asyncio.Task[Any]
    step: _Step = field(default_factory=_Step)


_current_step: ContextVar[_Step] = ContextVar("step")


def note_progress(step: str, done: int, total: int) -> None:
    """The library's progress callback, for whichever call is running in this thread."""
    _current_step.get(_Step()).text = f"{step}: {done} of {total}"


class Calls:
    def __init__(self) -> None:
        self._unanswered: dict[str, _Call] = {}

    async def run(
        self,
        key: str | None,
        start: Callable[[], Coroutine[Any, Any, Any]],
        report: Callable[[int, str], Awaitable[None]],
    ) -> Any:
        """A call with the `key` of one whose outcome nobody has had gets that outcome, and does not write twice."""
        call = self._unanswered.get(key or "")
        ended_earlier = call is not None and call.task.done()
        if call is None:
            step = _Step()
            _current_step.set(step)
            call = _Call(asyncio.create_task(start()), step)
            if key:
                # Another write makes the outcomes that lie here out of date.
                running = {name: other for name, other in self._unanswered.items() if not other.task.done()}
                self._unanswered = running | {key: call}
        beats = 0
        # Unlike an await of the task, this wait can be cancelled and leave the work running.
        while not (await asyncio.wait([call.task], timeout=_BEAT_SECONDS))[0]:
            beats += 1
            await report(beats, call.step.text)
        self._unanswered.pop(key or "", None)
        return _marked_as_earlier(call.task.result()) if ended_earlier else call.task.result()


def _marked_as_earlier(reply: CallToolResult) -> CallToolResult:
    value = reply.structured_content
    return as_reply(value | {"notices": [*value.get("notices", ()), _COLLECTED]}, reply.is_error)
