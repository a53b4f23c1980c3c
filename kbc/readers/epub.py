"""EPUB books in reading order. Having no fixed pages, they are cited by the nearest heading."""

from kbc.document import Document
from kbc.errors import SourceError
from kbc.readers.archive import Archive, attribute, descendants, encrypted, resolve
from kbc.readers.builder import Builder, Place
from kbc.readers.decoding import decode_html
from kbc.readers.html.blocks import BlockReader, parse_html
from kbc.readers.html.furniture import remove_book_furniture
from kbc.text.size import shorten


def read(name: str, data: bytes) -> Document:
    archive = Archive(name, data)
    builder = Builder(name)
    path = attribute(next(descendants(archive.xml("META-INF/container.xml"), "rootfile"), None), "full-path")
    package = archive.xml(path)
    fields = {
        key: [found.text or "" for found in descendants(package, key)] for key in ("title", "creator", "date", "source")
    }
    builder.metadata.fill({key: ", ".join(texts if key == "creator" else texts[:1]) for key, texts in fields.items()})
    items = {attribute(item, "id"): item for item in descendants(package, "item")}
    protection = archive.optional_xml("META-INF/encryption.xml")
    locked = {resolve("", attribute(entry, "URI")) for entry in descendants(protection, "CipherReference")}
    heading = ""
    part = 0

    def place(_line: int) -> Place:
        return f" § {heading}" if heading else f" part {part}", ""

    def on_heading(text: str) -> None:
        nonlocal heading
        heading = shorten(text, 40)

    for reference in descendants(package, "itemref"):
        item = items.get(attribute(reference, "idref"))
        chapter = resolve(path, attribute(item, "href"))
        part += 1
        if chapter in locked:
            raise encrypted(name)
        if item is None or chapter not in archive:
            builder.warnings.append(f"Part {part} of the book is missing from the file.")
        elif "nav" not in attribute(item, "properties").split() and "image" not in attribute(item, "media-type"):
            text, warnings = decode_html(name, archive.read(chapter))
            builder.warnings += [warning for warning in warnings if warning not in builder.warnings]
            if (root := parse_html(name, text)) is not None:
                remove_book_furniture(root)
                BlockReader(builder, place, on_heading).read(root)
    if part and not builder.size:
        raise SourceError(f"{name} has no text, as if its pages were scanned.", "Run OCR on it first.")
    return builder.finish()
