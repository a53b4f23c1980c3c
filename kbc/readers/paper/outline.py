"""A paper's headings and its list of references, told from their look and their numbering."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kbc.readers.paper.lines import Piece, is_wordy
from kbc.readers.paper.spelling import Spelling

REFERENCES = re.compile(r"(?i)(?:\d+\.? )?(?:r ?eferences?(?: cited)?|b ?ibliography|works cited|literature cited)")
_UNNUMBERED = re.compile(
    r"(?i)abstract|introduction|background|related work|(?:materials and )?methods|results(?: and discussion)?"
    r"|discussion|conclusions?|limitations|acknowledge?ments?|appendi(?:x|ces)|(?:ethics|impact) statement|contents"
)
_NUMBERED = re.compile(
    r"(?:Appendix )?(?P<number>(?:[1-9]\d?|[IVX]{2,4}|[A-Z])(?:\.\d\d?){0,3})[.:]? (?P<title>[A-Z].{2,90})"
)
_OF_A_REFERENCE = re.compile(r"\b(?:19|20)\d\d[a-z]?[.,)]|^\[\d+\]|https?://|(?:[A-Z][\w.-]+,.*?){3}")
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
_APPENDICES = 100
"""Appendix A is numbered as if it were this section."""
_LONGEST_LULL = 12
_MOST_LINES_BETWEEN = 80


class Heading(NamedTuple):
    level: int
    text: str


class _Numbered(NamedTuple):
    at: int
    number: tuple[int, ...]
    title: str


def reference_list(pieces: Sequence[Piece]) -> range:
    """From its heading to the last line that looks like part of an entry."""
    best = range(0)
    for start, piece in enumerate(pieces):
        if start >= best.stop and REFERENCES.fullmatch(piece.text):
            last = start
            for at in range(start + 1, len(pieces)):
                if at - last > _LONGEST_LULL or _opens_appendix(pieces[at]):
                    break
                if _OF_A_REFERENCE.search(pieces[at].text[:300]):
                    last = at
            best = max(best, range(start, last + 1), key=len)
    return best


def _opens_appendix(piece: Piece) -> bool:
    looks_so = re.match(r"(?:A ?ppendi|A ?PPENDI|Supplementary|A\.?\s+[A-Z][^,.]+$)", piece.text)
    return bool(looks_so) and (piece.after_gap or piece.after_seam)


def headings(pieces: Sequence[Piece], spelling: Spelling, references: range) -> dict[int, Heading]:
    """By position. Of the numbered lines, those count that form the best rising sequence."""
    is_roman = any(re.fullmatch(r"(?i)I\. I ?ntroduction", piece.text) for piece in pieces)
    found = {}
    numbered: list[_Numbered] = []
    for at, piece in enumerate(pieces):
        if len(piece.text) > 100 or piece.garbled or at in references:
            continue
        line = _NUMBERED.fullmatch(piece.text)
        if line and _looks_like_heading(line["title"], pieces[at + 1 : at + 2]):
            number = _number(line["number"], numbered[-1].number if numbered else (0,), is_roman)
            numbered.append(_Numbered(at, number, spelling.as_title(line["title"])))
        elif piece.text[0].isupper() and _UNNUMBERED.fullmatch(title := spelling.as_title(piece.text)):
            stands_apart = piece.after_gap or piece.after_seam
            if stands_apart or title == "Abstract":
                found[at] = Heading(1, title)
    return found | {line.at: Heading(len(line.number), line.title) for line in _best_sequence(numbered)}


def _number(written: str, last: tuple[int, ...], is_roman: bool) -> tuple[int, ...]:
    first, *rest = written.split(".")
    if first.isdigit():
        return int(first), *map(int, rest)
    if is_roman and first in _ROMAN:
        return (_ROMAN.index(first) + 1,)
    letter = ord(first[0]) - ord("A")
    return (last[0], letter + 1) if is_roman else (_APPENDICES + letter, *map(int, rest))


def _best_sequence(lines: list[_Numbered]) -> list[_Numbered]:
    """A line that follows on exactly earns a point. One that skips ahead costs a little, as a heading may be lost."""
    best: list[tuple[float, int]] = []
    for at, line in enumerate(lines):
        options = [(float(line.number == (1,)), -1)]
        for earlier in range(max(at - _MOST_LINES_BETWEEN, 0), at):
            if (last := lines[earlier].number) < line.number:
                options.append((best[earlier][0] + _worth(last, line.number), earlier))
        best.append(max(options))
    at = max(range(len(lines)), key=lambda end: best[end][0], default=-1)
    sequence = []
    while at >= 0 and best[at][0] > 0:
        sequence.append(lines[at])
        at = best[at][1]
    return sequence


def _worth(last: tuple[int, ...], number: tuple[int, ...]) -> float:
    expected = [(*last, 1), *((*last[:depth], last[depth] + 1) for depth in range(len(last)))]
    if number in expected:
        return 1
    is_near = number[0] - last[0] <= 2 or number[0] == _APPENDICES
    return 0.1 if is_near and (len(number) > 1 or number[0] < _APPENDICES) else -0.1


def _looks_like_heading(title: str, following: Sequence[Piece]) -> bool:
    if title[-1] in ".,;-" or title[-1].isdigit() or ". " in title or len(title.split()) > 14:
        return False
    runs_on = any(piece.text[0].islower() and not piece.after_gap for piece in following)
    return not (runs_on and len(title) > 40) and (is_wordy(title) or title.isupper())
