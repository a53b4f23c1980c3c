"""Changing statements of a user's page, with every other character as it was."""

import re

from kbc.adoption.pages import text_of
from kbc.adoption.sources import parse
from kbc.wiki.page import decode_page, encode_like

_BLOCK_MARKS = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)])\s+)?")


def markdown_of(data: bytes, statement: str, line: int = 0) -> str:
    span = _span_of(data, statement, line)
    return text_of(data)[slice(*span)] if span else ""


def replace_statement(data: bytes, statement: str, typed: str, line: int = 0) -> bytes | None:
    """None if the page lacks it. It keeps the bullet that it has now, not the one that `typed` had."""
    span = _span_of(data, statement, line)
    if span is None:
        return None
    standing = text_of(data)[slice(*span)]
    return _spliced(data, span[0] + _marks(standing), span[1], typed[_marks(typed) :])


def insert_statement(data: bytes, typed: str, after: str) -> bytes:
    """`after` is the text that stood before it. Where that is gone, it goes to the end."""
    text, anchor = text_of(data), after.rstrip()
    if anchor and anchor in text:
        end = text.index(anchor) + len(anchor)
        return _spliced(data, end, end, after[len(anchor) :] + typed)
    end = len(text.rstrip())
    return _spliced(data, end, end, f"\n\n{typed}")


def _span_of(data: bytes, statement: str, line: int) -> tuple[int, int] | None:
    """Of several with the same words, the nearest to `line`."""
    same = [claim for claim in parse("", text_of(data)).claims if claim.text == statement]
    return min(same, key=lambda claim: abs(claim.line - line)).span if same else None


def _marks(markdown: str) -> int:
    found = _BLOCK_MARKS.match(markdown)
    return found.end() if found else 0


def _spliced(data: bytes, start: int, end: int, new: str) -> bytes:
    """The offsets count each line end as one character."""
    text = decode_page(data)
    ends = [found.start() - earlier for earlier, found in enumerate(re.finditer("\r\n", text))]
    start, end = (offset + sum(at < offset for at in ends) for offset in (start, end))
    return encode_like(data, text[:start] + (new.replace("\n", "\r\n") if ends else new) + text[end:])
