"""A paper that came with its headings, as Markdown or otherwise."""

import re

from kbc.document import Document
from kbc.readers.paper.front import authors
from kbc.readers.paper.outline import REFERENCES
from kbc.readers.paper.paragraphs import is_sentence
from kbc.readers.paper.spelling import Spelling

_ABSTRACT = re.compile(r"(?i)abstract\b")
_MOST_FRONT_SENTENCES = 40


def set_paper_parts_aside(document: Document) -> Document:
    """If it has an abstract and references, these and the lines above the abstract are not content."""
    sentences = document.sentences
    openings = (sentence.section[-1] if sentence.section else sentence.text for sentence in sentences)
    front = next(
        (at for at, text in zip(range(_MOST_FRONT_SENTENCES), openings, strict=False) if _ABSTRACT.match(text)), None
    )
    if front is None:
        return document
    listed = [sentence for sentence in sentences if sentence.section and REFERENCES.fullmatch(sentence.section[-1])]
    byline = [s for s in sentences[:front] if listed and s.kind == "prose" and not is_sentence(s.text)]
    for sentence in byline + listed:
        sentence.is_content = False
    if byline and not document.author:
        spelling = Spelling(" ".join(sentence.text for sentence in sentences[front : front + 300]))
        document.author = ", ".join(authors([sentence.text for sentence in byline], spelling))
    return document
