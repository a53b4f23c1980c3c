"""What a reader plug-in returns. This module is public, and docs/plugins.md describes it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass

from kbc.readers.decoding import decode

__all__ = ["About", "Block", "Code", "Heading", "Item", "Omission", "Paragraph", "Row", "text_of"]


@dataclass(frozen=True)
class About:
    title: str = ""
    author: str = ""
    date: str = ""
    url: str = ""


@dataclass(frozen=True)
class Omission:
    """Tells the user, as a warning, what was not read."""

    message: str


@dataclass(frozen=True)
class _Placed:
    _: KW_ONLY
    line: int = 0
    """Where it starts in a text file, from 1."""
    place: str = ""
    """How to cite it in any other file, such as "card 7"."""
    speaker: str = ""


@dataclass(frozen=True)
class Heading(_Placed):
    text: str
    level: int = 1


@dataclass(frozen=True)
class Paragraph(_Placed):
    """Plain text, which kbc cuts into sentences."""

    text: str


@dataclass(frozen=True)
class Item(_Placed):
    text: str


@dataclass(frozen=True)
class Row(_Placed):
    cells: Mapping[str, object]
    """Values by their column's name."""


@dataclass(frozen=True)
class Code(_Placed):
    text: str


Block = About | Omission | Heading | Paragraph | Item | Row | Code


def text_of(name: str, data: bytes) -> tuple[str, list[Omission]]:
    """A text file's characters with \\n line ends, and the warning to pass on if its encoding was guessed."""
    text, warnings = decode(name, data)
    return text, [Omission(warning) for warning in warnings]
