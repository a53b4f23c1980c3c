"""Conversations, whichever program they came from, and how they become a Document."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from kbc.document import Document, Sentence
from kbc.readers.builder import Builder, Place, line_place
from kbc.readers.metadata import iso_date
from kbc.readers.nested import add_sentences, read_markdown

USER = "User"
Json = dict[str, Any]

_LONGEST_HEADING = 200
_ASKS = re.compile(r"[?？؟][\"'”’)]*$")
_SMALL_TALK = re.compile(
    r"(?i)(?:(?:hi|hello|hey|good (?:morning|evening|night)|thanks?(?: you)?(?: so much| a lot)?|thx|ok(?:ay)?|sure"
    r"|certainly|of course|great(?: question)?|cool|nice|lol|ha(?:ha)+|bye|cheers|you['’]re welcome|continue|go on"
    r"|all|everyone|there)\W*)+"
)


@dataclass
class Message:
    speaker: str
    text: str
    day: str = ""
    line: int = 0
    """Where it starts, in a format whose lines mean something."""


@dataclass
class Conversation:
    title: str
    messages: list[Message] = field(default_factory=list)
    with_assistant: bool = False
    """Then its messages are Markdown, and the user's questions head the replies."""


def as_document(name: str, conversations: Sequence[Conversation], warnings: Sequence[str] = ()) -> Document:
    builder = Builder(name, None, warnings)
    spoken = [(number, one) for number, one in enumerate(conversations, 1) if one.messages]
    builder.metadata.date = min(
        (message.day for _, one in spoken for message in one.messages if message.day), default=""
    )
    if not spoken:
        builder.warnings.append("It is a conversation with no message but notices, thinking and tool calls.")
    if len(conversations) == 1:
        builder.metadata.title = conversations[0].title
    for number, conversation in spoken:
        label = f" chat {number}," if len(conversations) > 1 else ""
        if label:
            builder.heading(1, conversation.title or f"Chat {number}", (label[:-1], ""), keep=False)
        _add_conversation(builder, conversation, label)
    return builder.finish(titled=False)


def _add_conversation(builder: Builder, conversation: Conversation, label: str) -> None:
    messages = conversation.messages
    day = messages[0].day if len({message.day for message in messages}) == 1 else ""
    for number, message in enumerate(messages, 1):
        place = line_place(message.line) if message.line else (f"{label} message {number}", "")
        builder.speaker = " ".join(message.speaker.split())
        if conversation.with_assistant:
            _add_turn(builder, message, place)
            continue
        if message.day != day:
            day = message.day
            builder.heading(2, day, place, keep=False)
        _add_typed(builder, message.text, place)


def _add_turn(builder: Builder, message: Message, place: Place) -> None:
    """A question states nothing, and is what a later search for its reply will resemble."""
    sentences = read_markdown(builder.name, message.text).sentences
    for sentence in sentences:
        sentence.is_content &= not _SMALL_TALK.fullmatch(sentence.text)
    builder.close_sections(3)
    if message.speaker == USER and any(sentence.is_content for sentence in sentences):
        heading = _take_questions(sentences)
        builder.close_sections(2)
        builder.heading(2, heading, place, keep=True)
    add_sentences(builder, sentences, place, level=3)


def _take_questions(sentences: list[Sentence]) -> str:
    """Moves as many questions as fit into a heading. The others stay, to be found and not stated."""
    heading = ""
    for question in [sentence for sentence in sentences if sentence.kind == "prose" and _ASKS.search(sentence.text)]:
        if len(heading) + len(question.text) < _LONGEST_HEADING:
            heading = f"{heading} {question.text}".lstrip()
            sentences.remove(question)
        question.is_content = False
    return heading


def _add_typed(builder: Builder, text: str, place: Place) -> None:
    """In a messenger every line break is meant, and only fences and bullets are markup."""
    for at, piece in enumerate(re.split(r"```(?:\w+\n)?(.*?)```", text, flags=re.DOTALL)):
        if at % 2:
            builder.code(piece, place)
            continue
        for line in piece.split("\n"):
            bullet = re.match(r"\s*[-*•◦]\s+", line)
            builder.is_content = not (_SMALL_TALK.fullmatch(line.strip()) or line.startswith(">"))
            builder.paragraph(line[bullet.end() :] if bullet else line, place, "item" if bullet else "prose")
        builder.is_content = True


def day_of(moment: object) -> str:
    """From ISO 8601, or from seconds or milliseconds since 1970, in UTC so that every machine reads alike."""
    written = str(moment)
    if re.match(r"\d{4}-\d\d-\d\d", written):
        return written[:10]
    if seconds := re.fullmatch(r"(\d{9,10})(?:\d{3})?(?:\.\d*)?", written):
        return datetime.fromtimestamp(int(seconds[1]), UTC).date().isoformat()
    return iso_date(moment.strip()) if isinstance(moment, str) and len(moment) < 40 else ""


def objects(value: object) -> list[Json]:
    return [member for member in value if isinstance(member, dict)] if isinstance(value, list) else []


def get(value: object, *path: str) -> Any:
    """The value at a path of keys; None if any is missing, as exports leave out whatever is empty."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def kept_branch(parents: dict[str, str | None], last: str | None) -> list[str]:
    """The ids from the root to `last`. What was regenerated or edited away hangs off this path."""
    path: dict[str, None] = {}
    while last in parents and last not in path:
        path[last] = None
        last = parents[last]
    return list(reversed(path))
