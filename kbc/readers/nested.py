"""A document inside another, such as a message or a notebook's cell that is written in Markdown."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from kbc.document import Document, Sentence
from kbc.readers.builder import Builder, Place


def read_markdown(name: str, text: str) -> Document:
    from kbc.readers.markdown.reader import read

    # With a title of its own, the text's headings all stay sections, and a rule at its top is no front matter.
    return read(name, f"---\ntitle: ⁂\n---\n\n{text}".replace("\0", "").encode("utf-8", "replace"))


def local_picture(path: str, description: str = "") -> list[tuple[str, str]]:
    """What to add to a document's images: nothing, unless it is a picture beside the file."""
    from kbc.readers.markdown.images import local_images

    return [(local, " ".join(description.split())) for local, _ in local_images(f"![](<{path}>)")]


def add_sentences(builder: Builder, sentences: Iterable[Sentence], place: Place, level: int = 1) -> None:
    """Adds another reader's sentences in one place. Their sections open from `level` down, and stay open."""
    section: tuple[str, ...] = ()
    for _, members in groupby(sentences, lambda sentence: sentence.block):
        block = list(members)
        first = block[0]
        if first.section != section:
            section = first.section
            builder.close_sections(level)
            for depth, heading in enumerate(section):
                builder.heading(level + depth, heading, place, keep=False)
        # A name inside a message is one that its author quotes, so the author stays the speaker.
        moved = (replace(one, quote=one.text, place=place[0], anchor=place[1]) for one in block)
        builder.add([replace(one, speaker=builder.speaker, gap=(" " if one.gap else "")) for one in moved])
