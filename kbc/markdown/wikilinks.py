"""The [[wikilinks]] of Obsidian and its kin."""

import re
from collections.abc import Callable, Iterator

WIKILINK = re.compile(
    r"(?P<embed>!?)\[\[(?![\d\s,.]*,[\d\s,.]*\])"  # [[1, 2]] is a matrix
    r"(?P<target>(?P<name>[^\[\]|#\n]{0,300}?)(?P<heading>#[^\[\]|\n]{0,300}?)?)"
    r"(?:\\?\|(?P<alias>[^\[\]\n]{0,300}))?\]\](?!\()"  # in a table the bar is escaped
)
# Escapes and code spans are matched only to be passed over.
_IN_PROSE = re.compile(rf"\\.|(?<!`)(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)|{WIKILINK.pattern}")


def wikilinks_in(markdown: str) -> Iterator[re.Match[str]]:
    """Those that are real links: not escaped, and not inside a code span."""
    return (found for found in _IN_PROSE.finditer(markdown) if found["target"]) if "[[" in markdown else iter(())


def replace_wikilinks(markdown: str, replacement: Callable[[re.Match[str]], str]) -> str:
    if "[[" not in markdown:
        return markdown
    return _IN_PROSE.sub(lambda found: replacement(found) if found["target"] else found[0], markdown)


def shown_text(wikilink: re.Match[str]) -> str:
    return wikilink["alias"] or wikilink["target"]
