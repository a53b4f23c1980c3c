"""Front matter, split by lines and not by parsing, so that it stays as typed even where it is not valid."""

import re
from typing import NamedTuple

_BLOCK = re.compile(r"\s*(---|\+\+\+)[ \t]*\r?\n((?:.*\n)*?)(?:\1|\.\.\.)[ \t]*(?:\r?\n|\Z)")
_KEY = re.compile(r"""(?m)^(?=[^\s#-])["']?([^:\n"']*)["']?[ \t]*:?""")


class FrontMatter(NamedTuple):
    text: str
    """The lines between the two rules."""
    start: int
    """The offset of `text` in the file."""
    end: int
    """Where the body starts; 0 if there is no front matter."""
    is_toml: bool = False


class Entry(NamedTuple):
    key: str
    text: str
    """Its lines, from the key up to the next key."""
    start: int
    value_start: int
    """The offset in `text` after the colon."""


def find_front_matter(text: str) -> FrontMatter:
    found = _BLOCK.match(text)
    return FrontMatter(found[2], found.start(2), found.end(), found[1] == "+++") if found else FrontMatter("", 0, 0)


def split_entries(front: str) -> tuple[str, list[Entry]]:
    """Whatever comes before the first key, and each key with its lines."""
    keys = list(_KEY.finditer(front))
    edges = [*(key.start() for key in keys), len(front)]
    return front[: edges[0]], [
        Entry(key[1].strip(), front[key.start() : end], key.start(), len(key[0]))
        for key, end in zip(keys, edges[1:], strict=True)
    ]
