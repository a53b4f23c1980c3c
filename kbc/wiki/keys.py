"""Keys name what a statement says, in a few bytes that the manifest keeps. They ignore layout and links.

A cited statement has "FACT+FACT.TEXT.TAIL". Any other has "KIND:TEXT:NUMBERS", where TEXT, TAIL and NUMBERS are hashes.
"""

import re
from collections.abc import Sequence
from zlib import crc32

from kbc.facts import short_id

FACT_ID = re.compile(r"[0-9a-f]{12}")

_NUMBER = re.compile(
    r"\d+(?:[.,]\d+)*|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion)\b"
)


def cited_key(text: str, facts: tuple[str, ...], tail: str, cells: Sequence[str] = ()) -> str:
    # In another column a value says something else. A row with one cell says what a sentence would.
    text = " | ".join(cells) if any(cells[1:]) else text
    return f"{'+'.join(facts)}.{text_digest(text)}.{checksum(tail) if tail else ''}"


def uncited_key(kind: str, text: str) -> str:
    return f"{kind}:{text_digest(text)[:8]}:{numbers_digest(text)}"


def text_digest(text: str) -> str:
    return short_id(" ".join(text.split()))[:10]


def numbers_digest(text: str) -> str:
    numbers = _NUMBER.findall(text.lower())
    return checksum(" ".join(numbers))[:5] if numbers else ""


def checksum(text: str) -> str:
    return f"{crc32(text.encode('utf-8', 'replace')):x}"


def is_cited(key: str) -> bool:
    return "." in key


def facts_of_key(key: str) -> tuple[str, ...]:
    return tuple(key.partition(".")[0].split("+")) if is_cited(key) else ()


def kind_of_key(key: str) -> str:
    return "" if is_cited(key) else key.partition(":")[0]


def numbers_of_key(key: str) -> str:
    return "" if is_cited(key) or ":" not in key else key.rpartition(":")[2]
