"""Web pages: the content, without navigation and other furniture."""

import json
import re

from kbc.document import Document
from kbc.errors import SourceError
from kbc.readers.builder import Builder, line_place
from kbc.readers.chat.conversation import as_document
from kbc.readers.chat.telegram_html import telegram_page
from kbc.readers.decoding import decode_html
from kbc.readers.html.blocks import BlockReader, Element, parse_html, text_of
from kbc.readers.html.furniture import main_content
from kbc.readers.metadata import Metadata, flat_value
from kbc.readers.nested import local_picture

_META_NAMES = {
    "title": ("citation_title", "og:title", "twitter:title", "dc.title"),
    "author": ("citation_author", "author", "article:author", "dc.creator"),
    "date": (
        "citation_publication_date",
        "citation_date",
        "article:published_time",
        "datepublished",
        "date",
        "dc.date",
    ),
    "url": ("og:url",),
}


def read(name: str, data: bytes) -> Document:
    text, warnings = decode_html(name, data)
    builder = Builder(name, None, warnings)
    root = parse_html(name, text)
    if root is None:
        return builder.finish()
    if chat := telegram_page(root):
        return as_document(name, [chat], warnings)
    builder.metadata = _metadata(root, text)
    has_script = root.find(".//script") is not None
    content = main_content(root)
    BlockReader(builder, line_place).read(content)
    for picture in content.iter("img"):
        if not _is_icon(picture):
            builder.images += local_picture(picture.get("src") or "", picture.get("alt") or "")
    if has_script and not builder.size:
        raise SourceError(
            f"{name} has no text: a script fills the page in.", "Open it in a browser and save or print it from there."
        )
    return builder.finish()


def _is_icon(picture: Element) -> bool:
    is_small = re.fullmatch(r"[1-4]?\d(?:px)?", picture.get("width") or picture.get("height") or "")
    return bool(is_small or re.search(r"icon|emoji|avatar|latex|math", picture.get("class") or ""))


def _metadata(root: Element, source: str) -> Metadata:
    metas: dict[str, str] = {}
    for meta in root.iter("meta"):
        key = meta.get("name") or meta.get("property") or meta.get("itemprop") or ""
        metas.setdefault(key.lower(), meta.get("content") or "")
    metadata = Metadata()
    for link in root.iter("link"):
        if link.get("rel") == "canonical":
            metadata.fill({"url": link.get("href") or ""})
    for key, names in _META_NAMES.items():
        for name in names:
            if key == "url" or not metas.get(name, "").startswith("http"):
                metadata.fill({key: metas.get(name, "")})
    for script in root.iter("script"):
        if script.get("type") == "application/ld+json":
            metadata.fill(_linked_data(script.text or ""))
    saved_from = re.search(r"<!-- saved from url=\(\d+\)(\S+)", source[:2000])
    time = root.find(".//article//time[@datetime]")
    metadata.fill({"title": text_of(root.find("head/title")), "url": saved_from[1] if saved_from else ""})
    metadata.fill({"date": "" if time is None else time.get("datetime") or ""})
    metadata.fill({"author": text_of(root.find(".//a[@rel='author']"))})
    # A page's <title> tends to add the site's name to its heading.
    headings = [text for heading in root.iter("h1") if (text := text_of(heading).strip(" #¶"))]
    whole = " ".join(metadata.title.split())
    metadata.title = max((heading for heading in headings if _is_main_part(heading, whole)), key=len, default=whole)
    return metadata


def _is_main_part(heading: str, title: str) -> bool:
    heading = heading.replace("`", "")
    return re.match(rf"{re.escape(heading)}(?:$|\s+[-–—|·:•»/])", title) is not None or (
        title.endswith(heading) and len(heading) * 2 > len(title)
    )


def _linked_data(source: str) -> dict[str, str]:
    try:
        loaded = json.loads(source)
    except ValueError:
        return {}
    entries = loaded.get("@graph", [loaded]) if isinstance(loaded, dict) else loaded
    for entry in entries if isinstance(entries, list) else []:
        if isinstance(entry, dict) and ("headline" in entry or "datePublished" in entry):
            return {key.lower(): flat_value(entry.get(key)) for key in ("author", "datePublished")}
    return {}
