"""The links in a page's Markdown: ordinary ones, and the [[wikilinks]] that people type in Obsidian."""

import re
from collections.abc import Callable
from urllib.parse import quote

from kbc.browse.picture_types import picture_type
from kbc.markdown.addresses import resolve_address
from kbc.markdown.fences import rewrite_prose, split_at_code
from kbc.markdown.inline import link, links_in
from kbc.markdown.wikilinks import replace_wikilinks, wikilinks_in


def linked_from(page: str, markdown: str) -> tuple[frozenset[str], frozenset[str]]:
    """The paths that links lead to, and the names that wikilinks give."""
    prose = [text for text, is_code in split_at_code(markdown) if not is_code]
    addresses = {match[2].partition("#")[0] for text in prose for match in links_in(text)}
    names = (match["name"] for text in prose for match in wikilinks_in(text))
    paths = (resolve_address(page, address) for address in addresses)
    return frozenset(filter(None, paths)), frozenset(filter(None, names))


def without_wikilinks(markdown: str, address_of: Callable[[str], str | None]) -> str:
    """Each wikilink that names a file or a heading becomes an ordinary link or image. The lines stay as they were."""

    def plain(match: re.Match[str]) -> str:
        address = address_of(match["name"]) if match["name"] else ""
        if address is None:
            return match[0]
        if match["embed"] and picture_type(address):
            return "!" + link(match["name"], address)  # what follows the bar is a size
        label = match["alias"] or match["name"] or match["heading"][1:]
        return link(label, address + quote(match["heading"] or "", safe="#"))

    return rewrite_prose(markdown, lambda text: replace_wikilinks(text, plain)) if "[[" in markdown else markdown
