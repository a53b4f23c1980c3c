"""The title, authors and date at the top of a paper."""

import re
from collections import Counter
from collections.abc import Sequence

from kbc.readers.metadata import Metadata
from kbc.readers.paper.lines import Piece
from kbc.readers.paper.spelling import Spelling

ABSTRACT = re.compile(r"(?:A ?BSTRACT|Abstract)(?:$|\s{2}|\s*[-—–.:])|(?:1\.?|I\.)\s+I ?(?:ntroduction|NTRODUCTION)")
PREPRINT_STAMP = re.compile(r"ar ?X ?iv:\s?\d{4}\.\d{4,5}\S* +\[[^\]]+\] +(?P<date>\d\d? \w{3} \d{4})")
_NOTICE = re.compile(
    r"(?i)published (?:as|in|at|by)\b|preprint|under review|accepted (?:at|to|for|by|manu)|proceedings of|to appear"
    r"|journal of|vol(?:ume|\.) ?\d|doi\b|https?:|©|copyright|\[\w+\]|(?:original|research) (?:article|paper)$|#+ page"
)
_INSTITUTION = re.compile(
    r"(?i)@|\b(?:univ\w*|institut\w*|college|school|dept|department|faculty|lab(?:s|orator\w+)?|research|cent(?:er|re)"
    r"|academy|hospital|inc|ltd|gmbh|corporation"
    r"|group|technolog\w+|sciences?|contribution|corresponding|(?-i:AI|USA|UK)|united \w+)\b"
)
_BETWEEN_NAMES = re.compile(r"\s{2,}|\band\b|[^\w\s.'’-]+|[\d¹²³⁰-⁹]+")
_MOST_LINES = 60
_MOST_TITLE_LINES = 4


def read_front(lines: Sequence[Piece], spelling: Spelling, metadata: Metadata) -> int:
    """Fills in what `metadata` lacks, and returns how many lines stand before the paper's text."""
    top = lines[:_MOST_LINES]
    end = next((at for at in range(len(top)) if _opens_text(top, at)), 0)
    stamps = [stamp["date"] for line in top if (stamp := PREPRINT_STAMP.search(line.text))]
    head = [line for line in top[:end] if not (PREPRINT_STAMP.search(line.text) or _NOTICE.match(line.text))]
    byline = next((at for at in range(1, len(head)) if _opens_byline(head, at, spelling)), min(len(head), 1))
    metadata.fill(
        {
            "title": _title(head[:byline], spelling),
            "author": ", ".join(authors([line.written for line in head[byline:]], spelling)),
            "date": stamps[0] if stamps else "",
        }
    )
    return end


def authors(lines: Sequence[str], spelling: Spelling) -> list[str]:
    names = Counter(name for line in lines for name in _names(line, spelling))
    # What stands under several names is where they work.
    return [name for name, count in names.items() if count == 1]


def _opens_text(lines: Sequence[Piece], at: int) -> bool:
    if ABSTRACT.match(lines[at].written):
        return True
    if any(ABSTRACT.match(line.written) for line in lines[at : at + 6]):
        return False
    words = lines[at].text.split()
    return at > 0 and sum(word.isalpha() and word.islower() and len(word) > 3 for word in words) >= 6


def _opens_byline(head: Sequence[Piece], at: int, spelling: Spelling) -> bool:
    above = re.findall(r"\w{3,}", " ".join(spelling.as_title(line.text) for line in head[:at]))
    has_title = sum(map(spelling.is_common, above)) > 1 and not _is_unfinished(head[at - 1].text)
    return has_title and bool(_names(head[at].written, spelling))


def _is_unfinished(title: str) -> bool:
    return re.search(r"(?i)(?::|\b(?:for|of|in|on|and|with|the|a|to|via))$", title) is not None


def _title(lines: Sequence[Piece], spelling: Spelling) -> str:
    """The last group of lines above the authors."""
    first = len(lines) - 1
    while first > 0 and (not lines[first].after_gap or _is_unfinished(lines[first - 1].text)):
        first -= 1
    if first > 0 and not lines[first].text[0].isalnum():
        return _title(lines[:first], spelling)  # an ornamented subtitle
    texts = list(dict.fromkeys(line.text for line in lines[max(first, 0) :]))[:_MOST_TITLE_LINES]
    return spelling.as_title(" ".join(texts).rstrip("*∗† "))


def _names(line: str, spelling: Spelling) -> list[str]:
    line = spelling.as_title(line)
    if not line[0].isalpha():
        return []  # an affiliation, after its mark
    if institution := _INSTITUTION.search(line):
        line = line[: line.rfind(",", 0, institution.start()) + 1]
    cells = [" ".join(cell.split()) for cell in _BETWEEN_NAMES.split(line)]
    cells = [cell for cell in cells if " " in cell]
    words = [word for cell in cells for word in cell.split() if len(word) > 2]
    if sum(word[0].islower() or spelling.is_common(word) for word in words) * 2 > len(words):
        return []
    return [cell.title() if cell.isupper() else cell for cell in cells if cell[0].isupper()]
