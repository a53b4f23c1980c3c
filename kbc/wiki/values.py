"""The front matter that kbc writes, as statements. An editor may lay the YAML out anew without changing any."""

import json
import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import Any

from kbc.wiki.page import PageFile
from kbc.wiki.statements import Statement, parse_statements

_SOURCE = re.compile(r'  - \{resource: (\S+), title: ("(?:[^"\\]|\\.)*")\}\n')
_WORD = re.compile(r"\\u[0-9a-f]{4}|\\.|([^\W_]+|[^\x00-\x7f\s])")
_STRUCTURE = ("resource", "title")


def page_statements(page: PageFile, known: Container[str] = ()) -> list[Statement]:
    """All of a page but the reader's own keys and notes."""
    values = [value for key in page.own for value in _values(page, key)]
    other_side = replace(page, own=page.theirs)
    values += [value for key in page.theirs for value in _values(other_side, key) if value not in values]
    return values + parse_statements(page.body, page.body_line, known)


def _values(page: PageFile, key: str) -> Iterator[Statement]:
    entry = page.own[key]
    if key == "sources" and not _SOURCE.sub("", entry).removeprefix("sources:").strip():
        # As kbc wrote it, which spares the YAML parser.
        texts = [text for address, title in _SOURCE.findall(entry) for text in (address, json.loads(title))]
    else:
        texts = list(_leaves(page.value(key)))
    if key == "rounds":
        texts = [text for text in texts if text.isdecimal()]
    line = page.own_lines.get(key, 1)
    unread = _words(entry.partition(":")[2]) - _words(" ".join(map(_as_typed, texts)))
    if unread.keys() - set(_STRUCTURE if key == "sources" else ()):
        # A comment, a second entry of this name, or YAML that is not valid.
        yield Statement("unseen", _without_count(entry).strip(), "", line=line, name=key, block=-1)
    for text in texts if key != "rounds" else ():
        yield Statement("value", f"{key}: {text}", " ".join(text.split()), line=line, name=key, block=-1)


def _without_count(entry: str) -> str:
    return re.sub(r"^rounds: \d+(?=\s)", "rounds:", entry)


def _as_typed(text: str) -> str:
    return text.replace("\\", " ")


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None:
        yield str(value)


def _words(text: str) -> Counter[str]:
    return Counter(filter(None, _WORD.findall(text)))
