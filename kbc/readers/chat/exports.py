"""Telling a conversation from other JSON, by its shape and never by its file's name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kbc.document import Document
from kbc.readers.builder import Builder
from kbc.readers.chat import agents, assistants, messengers, slack
from kbc.readers.chat.conversation import Conversation, Json, as_document, get, objects
from kbc.readers.tables import row_text

_SHAPES = (assistants.chatgpt, assistants.claude, messengers.telegram, messengers.discord, assistants.with_roles)


def read_export(
    name: str, values: Sequence[tuple[int, Any]], warnings: list[str], root: Path | None
) -> Document | None:
    """`values` are the file's top-level values, each after its line. None if they are no conversation."""
    # The members of a list have no line of their own, and are cited by number.
    lines = [(line, value) for line, value in values if isinstance(value, dict)]
    lines += [(0, record) for _, value in values for record in objects(value)]
    if log := agents.claude_code(lines) or agents.codex(lines):
        return as_document(name, [log], warnings)
    records = [record for _, record in lines]
    inner = records[0] if len(records) == 1 else None
    if slack.is_messages(messages := objects(get(inner, "messages")) or records):
        conversation, unnamed = slack.conversation(name, messages, root)
        return as_document(name, [conversation], warnings + unnamed)
    if rows := slack.directory(records):
        return _listing(name, rows, warnings)
    conversations = (
        _conversations(objects(get(inner, "chats", "list") or get(inner, "conversations")))
        or _conversations(records)
        or _conversations([{"messages": records}])
    )
    return as_document(name, conversations, warnings) if conversations else None


def _conversations(records: list[Json]) -> list[Conversation]:
    """An export may hold empty chats, which show no shape. Other data beside them makes it a file of records."""
    found = [next(filter(None, (shape(record) for shape in _SHAPES)), None) for record in records]
    if not any(found) or not all(one or _is_empty_chat(record) for one, record in zip(found, records, strict=True)):
        return []
    return [conversation or Conversation("") for conversation in found]


def _is_empty_chat(record: Json) -> bool:
    if "mapping" in record:
        return True
    turns = get(record, "messages")
    return isinstance(turns, list) and all(turn.get("type") == "service" for turn in objects(turns))


def _listing(name: str, rows: list[dict[str, str]], warnings: list[str]) -> Document:
    builder = Builder(name, None, warnings)
    for number, row in enumerate(rows, 1):
        builder.row(row_text(list(row), list(row.values())), (f" entry {number}", ""))
    return builder.finish(titled=False)
