"""The pictures that a note shows from files beside it."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from kbc.markdown.wikilinks import WIKILINK

_IMAGE = re.compile(
    r"`[^`]*`|!\[(?P<alt>[^\[\]]{0,500})\]\(\s*(?:<(?P<bracketed>[^<>\n]+)>|(?P<path>[^\s()]{1,500}))"
    rf"|<img\s[^<>]*?\bsrc=[\"'](?P<src>[^\"'<>]{{1,500}})|{WIKILINK.pattern}"
)
_LOCAL_PICTURE = re.compile(r"(?i)(?![a-z][\w+.-]*:|//).+\.(?:png|jpe?g|gif|webp|avif|bmp|svg)")


def local_images(source: str) -> Iterator[tuple[str, str]]:
    """Each one's path as written, and its description."""
    for found in _IMAGE.finditer(source) if "![" in source or "<img" in source else ():
        written = found["bracketed"] or found["path"] or found["src"]
        path = unquote(written) if written else found["name"] if found["embed"] else ""
        if _LOCAL_PICTURE.fullmatch(path):
            yield path, " ".join((found["alt"] or "").split())
