"""Text files: a WhatsApp export is read as a conversation, and any other as plain text."""

import re
from contextlib import suppress
from datetime import date

from kbc.document import Document
from kbc.readers import plain
from kbc.readers.chat.conversation import Conversation, Message, as_document
from kbc.readers.decoding import decode

_STAMP = re.compile(
    r"[\u200e\u200f]*(?P<bracket>\[)?(?P<date>\d{1,4}[./-]\d\d?[./-]\d{1,4}),? (?:[^\W\d]{2} ?)?"
    r"\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?(?(bracket)\] | [-–] )"
    r"(?:[~\s\u202a]*(?P<speaker>[^:\n]{1,60}?)\u202c?:(?: |$))?"
)
# On an iPhone everything that the app says for someone starts with a direction mark.
_NOT_TYPED = re.compile(
    r"\u200e.*|<[^<>]{5,40}>|null|\S+\.\w{3,4} \([\w ]+\)|This message was deleted\.?|You deleted this message\.?"
)
_EDITED = re.compile(r"\s*\u200e?<This message was edited>|\s*\u200e<[^<>]*>$")
_LOG_LEVEL = re.compile(r"(?i)\[?(?:trace|debug|info|notice|warn(?:ing)?|error|fatal|critical)\b")


def read(name: str, data: bytes) -> Document:
    opening = data[:200].replace(b"\0", b"")
    if re.match(rb"[^\w]{0,12}\d{1,4}[./-]\d", opening) and not name.lower().endswith(".log"):
        text, warnings = decode(name, data)
        if conversation := _whatsapp(text):
            return as_document(name, [conversation], warnings)
    return plain.read(name, data)


def _whatsapp(text: str) -> Conversation | None:
    lines = [line.rstrip() for line in text.replace("\xa0", " ").split("\n")]
    stamps = [_STAMP.match(line) for line in lines]
    speakers = [stamp["speaker"] for stamp in stamps if stamp and stamp["speaker"]]
    stamped = [stamp for stamp in stamps if stamp]
    if not speakers or len(speakers) * 2 < len(stamped) or any(map(_LOG_LEVEL.match, speakers)):
        return None
    if next(stamp for line, stamp in zip(lines, stamps, strict=True) if line.strip()) is None:
        return None
    days = _days({stamp["date"] for stamp in stamped})
    messages: list[Message] = []
    for number, (line, stamp) in enumerate(zip(lines, stamps, strict=True), 1):
        typed = _EDITED.sub("", line[stamp.end() :] if stamp else line)
        if stamp:
            typed = "" if _NOT_TYPED.fullmatch(typed) else typed
            messages.append(Message(stamp["speaker"] or "", typed, days[stamp["date"]], number))
        elif messages:
            messages[-1].text += f"\n{typed}"
    return Conversation("", [message for message in messages if message.speaker and message.text.strip()])


def _days(written: set[str]) -> dict[str, str]:
    """ISO dates if only one order of day and month fits them all; otherwise as written."""
    readings = []
    for order in ((2, 1, 0), (2, 0, 1), (0, 1, 2)):
        with suppress(ValueError):
            readings.append({text: _iso(re.split(r"\D", text), order) for text in written})
    agreed = readings and all(reading == readings[0] for reading in readings)
    return readings[0] if agreed else {text: text for text in written}


def _iso(parts: list[str], order: tuple[int, int, int]) -> str:
    if (len(parts[0]) == 4) != (order[0] == 0):
        raise ValueError("the year is at the other end")
    year, month, day = (int(parts[at]) for at in order)
    return date(year if year > 99 else 2000 + year, month, day).isoformat()
