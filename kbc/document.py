"""A source as every reader hands it over: sentences, each with its place."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["prose", "item", "row", "code"]


@dataclass(slots=True)
class Sentence:
    """One sentence, table row or whole code block."""

    text: str
    """What a person reads: no markup, and one line unless it is code. A row is "Header: value; Header: value"."""
    quote: str
    """In a text file, its exact characters (decoded, with \\n line ends) from `start`. Otherwise equal to `text`.

    Where a paper prints something else between a sentence's lines, it is the exact characters of each line."""
    start: int
    """Offset of `quote` in the decoded file, or in the extracted text of any other format."""
    place: str
    """Follows the file name in a citation: ":12", " p. 3", " slide 4", " Sheet1 row 7", " 12:34"."""
    anchor: str
    """The link fragment for the place, without "#": "L12", "page=3", or empty."""
    block: int
    """Counts paragraphs, list items, rows and code blocks from 0."""
    section: tuple[str, ...] = ()
    """The headings above it, outermost first, without the document's title."""
    kind: Kind = "prose"
    gap: str = " "
    """The characters between the previous quote of the same block and this one."""
    marked: tuple[str, ...] = ()
    """Phrases of `text` that the author singled out: link texts, wikilinks, bold and defined terms."""
    speaker: str = ""
    """Who said it, as a transcript or a conversation names them."""
    is_content: bool = True
    """False for what no page should state: reference entries, affiliations, figure labels, greetings and filler."""


@dataclass(slots=True)
class Document:
    title: str
    """Empty when the file gives none; a file name is never a title here."""
    sentences: list[Sentence]
    reader: str
    """The reader and the versions that decide its output, such as "pdf/1 pypdfium2/5.1"."""
    author: str = ""
    date: str = ""
    """ISO 8601 where the file's form is unambiguous, otherwise as written."""
    url: str = ""
    warnings: list[str] = field(default_factory=list)
    """What a user should know is missing, such as pages without text."""
    images: list[tuple[str, str]] = field(default_factory=list)
    """The local pictures that it shows: each one's path as written, and its description."""
