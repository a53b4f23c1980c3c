"""What the site's scripts read. It comes as scripts, the only thing that a page opened from a folder may load."""

from typing import Any
from urllib.parse import quote

import orjson

from kbc.browse.sources import part_of, parts_of
from kbc.browse.views import Views
from kbc.text.terms import STOP_WORDS
from kbc.web import addresses
from kbc.web.wording import kind_of, tone_of

GRAPHED_PAGES = 1500
"""The layout takes time by the square of this."""


def titles(views: Views) -> bytes:
    wiki = views.wiki
    pages = (page for page in wiki.pages.values() if wiki.first_part(page) is page)
    rows = [(page.title, kind_of(page), quote(addresses.page_file(views, page)), wiki.aliases(page)) for page in pages]
    return _script("kbcTitles", rows)


def links(views: Views) -> bytes:
    pages = views.wiki.whole_pages[:GRAPHED_PAGES]
    rows = [(page.title, page.group, quote(addresses.page_file(views, page)), tone_of(page, views)) for page in pages]
    return _script("kbcLinks", {"pages": rows, "links": views.wiki.links_between(pages)})


def passages(views: Views) -> bytes:
    sources = []
    for info, facts in views.passages():
        sections = {section: at for at, section in enumerate(dict.fromkeys(fact.section for fact in facts))}
        rows = [(fact.text, fact.id, fact.place, part_of(fact) - 1, sections[fact.section]) for fact in facts]
        files = [addresses.source_file(info, part) for part in range(1, parts_of(info) + 1)]
        name = info.path.rpartition("/")[2]
        sources.append({"title": info.title, "name": name, "files": files, "sections": [*sections], "passages": rows})
    return _script("kbcPassages", {"sources": sources, "stopWords": sorted(STOP_WORDS)})


def _script(variable: str, value: Any) -> bytes:
    return b"window.%s = JSON.parse(%s);\n" % (variable.encode(), orjson.dumps(orjson.dumps(value).decode()))
