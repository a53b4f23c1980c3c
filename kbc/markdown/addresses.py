"""How one file of a base links to another."""

import posixpath
import re
from functools import lru_cache
from urllib.parse import quote, unquote


def relative_address(page: str, target: str) -> str:
    """How the page at one path in the base links to another path in it."""
    return _relative_address(page.rpartition("/")[0], target)


def resolve_address(page: str, address: str) -> str | None:
    """The path in the base that a page's link leads to, or None if it is a URL."""
    address = address.strip("<>")
    if re.match(r"[A-Za-z][\w+.-]*:|//", address):
        return None
    path = unquote(address.partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), path)) if path else page


@lru_cache(maxsize=1 << 16)
def _relative_address(folder: str, target: str) -> str:
    here, there = folder.split("/"), target.split("/")
    shared = 0
    while shared < min(len(here), len(there) - 1) and here[shared] == there[shared]:
        shared += 1
    return quote("/".join([".."] * (len(here) - shared) + there[shared:]))
