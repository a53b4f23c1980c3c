"""A result or a refusal as a tool's reply, cut or paged to a size that leaves an agent room to think."""

from collections.abc import Callable
from typing import Any

import orjson
from mcp.types import CallToolResult, TextContent

from kbc.errors import KbcError, UsageError
from kbc.results import Result, as_json
from kbc.results.guard import LintResult, Status
from kbc.results.jobs import Jobs
from kbc.results.knowledge import Brief, PageView

_MOST_BYTES = 32_000
_PAGE_BYTES = 24_000
_LIMITS = ((25, 16_000), (25, 2_000), (10, 1_000), (5, 400), (2, 200))
"""Items a list and characters a text, tried in turn."""
_NEVER_PAGED = ("facts", "answer")
"""Jobs that clients of the first release expect whole."""

Json = dict[str, Any]


def respond(call: Callable[[], Result], offset: int = 0) -> CallToolResult:
    """Findings and "no answer" are results; anything that the guard or a source stopped is an error."""
    try:
        result = call()
        failed = result.exit_code not in (0, 1) and not isinstance(result, Status)
        return as_reply(_fitted(result, orjson.loads(orjson.dumps(as_json(result))), offset), failed)
    except KbcError as error:
        return refusal(error)


def refusal(error: KbcError) -> CallToolResult:
    return as_reply(_cut({"error": error.message, "fix": error.fix, "exit_code": error.exit_code}), failed=True)


def as_reply(value: Json, failed: bool) -> CallToolResult:
    content = TextContent(type="text", text=orjson.dumps(value).decode())
    return CallToolResult(content=[content], structured_content=value, is_error=failed)


def _fitted(result: Result, value: Json, offset: int) -> Json:
    if isinstance(result, Jobs):
        return _jobs_page(value, offset)
    if isinstance(result, PageView | Brief):
        text, place = _page(value["text"], offset)
        return _cut(value | {"text": ""}) | {"text": text} | place
    if isinstance(result, LintResult):
        shown = _cut(value | {"findings": value["findings"][offset:]})
        return shown | ({"next_offset": offset + len(shown["findings"])} if "findings_omitted" in shown else {})
    return _cut(value)


def _jobs_page(value: Json, offset: int) -> Json:
    """A prompt is never cut, and neither is a refusal that the agent has to act on."""
    for position, job in enumerate(value["jobs"]):
        text, place = _page(job["prompt"], offset)
        if job["job"] in _NEVER_PAGED or not place:
            continue
        if position:
            return value | {"jobs": value["jobs"][:position]}
        if "next_offset" in place:
            value["notices"].append(
                f"The prompt goes on. Before you reply, call `jobs` with id {job['id']} and this `next_offset`."
            )
        return value | {"jobs": [job | {"prompt": text}]} | place
    return value


def _page(text: str, offset: int) -> tuple[str, Json]:
    """The part from `offset` that fits a reply, to the end of a line; and where it stands, unless it is the whole."""
    if offset > len(text):
        raise UsageError(f"The offset {offset} is past the end, at {len(text)}.", "Start again from 0.")
    part = text[offset : offset + _PAGE_BYTES]
    while len(orjson.dumps(part)) > _PAGE_BYTES:
        part = part[: len(part) * 9 // 10]
    if offset + len(part) == len(text):
        return part, {"characters": len(text)} if offset else {}
    part = part[: part.rfind("\n", len(part) // 2) + 1] or part
    return part, {"characters": len(text), "next_offset": offset + len(part)}


def _cut(value: Json) -> Json:
    for items, characters in _LIMITS:
        shown: Json = _bounded(value, items, characters)
        if len(orjson.dumps(shown)) <= _MOST_BYTES:
            break
    return shown


def _bounded(value: Any, items: int, characters: int) -> Any:
    if isinstance(value, str) and len(value) > characters:
        return f"{value[:characters]}… [{len(value) - characters:,} more characters]"
    if isinstance(value, list):
        return [_bounded(item, items, characters) for item in value[:items]]
    if isinstance(value, dict):
        omitted = {
            f"{key}_omitted": len(item) - items
            for key, item in value.items()
            if isinstance(item, list) and len(item) > items
        }
        return {key: _bounded(item, items, characters) for key, item in value.items()} | omitted
    return value
