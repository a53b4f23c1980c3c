"""A page's front matter, key by key, so that one invalid line spoils no other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import yaml

from kbc.markdown.front_matter import find_front_matter, split_entries
from kbc.markdown.wikilinks import WIKILINK

_ITEM = re.compile(rf""""([^"]*)"|'([^']*)'|({WIKILINK.pattern}|\[[^\[\]]*\]\([^()]*\)|[^\s,\[\]"][^,\[\]]*)""")
_ADDRESS_KEYS = ("resource", "path", "file", "raw", "source", "url", "link", "title", "name")
_MOST_BRACKETS = 400


@dataclass(slots=True)
class Value:
    text: str
    line: int


def read_keys(text: str) -> dict[str, list[Value]]:
    """The texts under each key of a page's front matter. Keys are in lower case with underscores."""
    front = find_front_matter(text)
    found = {}
    for entry in split_entries(front.text)[1]:
        chunk, start = entry.text[entry.value_start :], front.start + entry.start + entry.value_start
        name = re.sub("[ -]", "_", entry.key.lower())
        values, at = [], 0
        for value in filter(None, map(str.strip, _texts(chunk, whole=name == "title"))):
            at = max(chunk.find(value, at), at)
            values.append(Value(value, text.count("\n", 0, start + at) + 1))
        found[name] = values
    return found


def _texts(chunk: str, whole: bool) -> list[str]:
    # YAML would read a bare [[wikilink]] as a list in a list.
    if not re.search(r"""(?<!["'])\[\[""", chunk) and chunk.count("[") + chunk.count("{") < _MOST_BRACKETS:
        try:
            return list(_flattened(yaml.load(f"key:{chunk}", yaml.BaseLoader)["key"]))
        except (yaml.YAMLError, TypeError, KeyError, RecursionError):
            pass
    if whole:
        return [chunk.strip().strip("\"'")]
    lines = (re.sub(r"^\s*- +", "", line) for line in chunk.split("\n"))
    return [item[item.lastindex or 0] for line in lines for item in _ITEM.finditer(line)]


def _flattened(value: object, depth: int = 0) -> Iterator[str]:
    if isinstance(value, str) and value not in ("null", "~"):
        yield value
    elif isinstance(value, list) and depth < 2:
        for item in value:
            yield from _flattened(item, depth + 1)
    elif isinstance(value, dict) and depth < 2:
        yield from _flattened(next((value[key] for key in _ADDRESS_KEYS if key in value), None), depth + 1)
