"""The printed lines of a converted paper, page by page, without running heads and page numbers."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

_PAGE_NUMBER = re.compile(r"(?:[-–] )?\d{1,3}(?: [-–])?|(?:#+ )?Page \d+(?: of \d+)?|<!-- ?page.*-->", re.IGNORECASE)
_WORD = re.compile(r" (?:[(“\"‘]?[^\W\d_]{2,}+(?:[-’'/][^\W\d_]++)*+[-.,;:?!)”\"’]*+|[aAI])(?![^ ])")
_CITES = re.compile(r"et al|[a-z], (?:19|20)\d\d")
_FEWEST_HEAD_REPEATS = 3
_SHORTEST_PAGE = 20
TELLING_TITLE = 35
"""So many characters of a title do not turn up in a sentence by chance."""


@dataclass(slots=True)
class Piece:
    """A line of the file, or the part of it that lies in one column."""

    start: int
    written: str
    """The file's characters from `start`, without white space at either end."""
    indent: int
    after_gap: bool = False
    """Whether an empty line is above it."""
    after_seam: bool = False
    """Whether it opens a page or a column."""
    garbled: bool = False
    """Whether it runs across columns that could not be told apart."""
    text: str = ""

    def __post_init__(self) -> None:
        self.text = " ".join(self.written.split())

    @property
    def end(self) -> int:
        return self.start + len(self.written)


@lru_cache(maxsize=1 << 13)
def is_wordy(text: str) -> bool:
    """Whether it could be part of running text, unlike a row of figures or a formula."""
    words = _WORD.findall(" " + text)
    letters = len("".join(words)) - len(words)
    return letters * 2 > len(text) - text.count(" ") or _CITES.search(text) is not None


def printed_pages(text: str, start: int) -> list[list[Piece]]:
    lines = _lines(text, start)
    heads = _running_heads(lines)
    pages: list[list[Piece]] = [[]]
    for at, line in enumerate(lines):
        stands_alone = line.after_gap and (at + 1 == len(lines) or lines[at + 1].after_gap or lines[at + 1].after_seam)
        is_head = line.after_gap and _without_numbers(line.text) in heads and len(pages[-1]) + len(pages) > 4
        if is_head or (stands_alone and _PAGE_NUMBER.fullmatch(line.text)):
            pages.append([])
        elif line.after_seam:
            pages.append([line])
        else:
            pages[-1].append(line)
    return [page for page in pages if page]


def without_title_heads(pages: list[list[Piece]], title: str) -> list[list[Piece]]:
    """A line that repeats the title opens a page, even where no empty line sets it off."""
    opening = title[:TELLING_TITLE].casefold()
    if len(opening) < TELLING_TITLE:
        return pages
    split: list[list[Piece]] = []
    for page in pages:
        split.append([])
        for line in page:
            if line.text[:TELLING_TITLE].casefold() == opening:
                split.append([])
            else:
                split[-1].append(line)
    return split


def _lines(text: str, start: int) -> list[Piece]:
    lines = []
    last_end = start
    for found in re.compile(r"\S(?:.*\S)?").finditer(text, start):
        above = text[last_end : found.start()]
        indent = len(above) - above.rfind("\n") - 1
        lines.append(Piece(found.start(), found[0], indent, above.count("\n") > 1 or "\f" in above, "\f" in above))
        last_end = found.end()
    return lines


def _without_numbers(line: str) -> str:
    return re.sub(r"\d+", "", line).strip()


def _running_heads(lines: list[Piece]) -> set[str]:
    """Lines that come back after an empty one, always at least a page apart."""
    last_seen: dict[str, int] = {}
    repeats: Counter[str] = Counter()
    for at, line in enumerate(lines):
        if line.after_gap and len(key := _without_numbers(line.text)) > 8 and not key.endswith(":"):
            repeats[key] += 1 if at - last_seen.get(key, -_SHORTEST_PAGE) >= _SHORTEST_PAGE else -1
            last_seen[key] = at
    return {key for key, count in repeats.items() if count >= _FEWEST_HEAD_REPEATS}
