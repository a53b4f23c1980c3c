"""Joining a paper's lines into paragraphs, and telling whole sentences from debris."""

import re
from dataclasses import dataclass

from kbc.readers.paper.columns import BROKEN_WORD, CAPTION
from kbc.readers.paper.lines import Piece, is_wordy
from kbc.readers.paper.spelling import Spelling

BULLET = re.compile(r"[•◦▪‣∙*–-]\s+(?=\S)")
_ITEM = re.compile(rf"{BULLET.pattern}|\(?\d\d?[.)] [A-Z]")
_FOOTNOTE = re.compile(r"(?:\d\d?|[∗*†‡¹²³⁴-⁹])(?:[A-Z][a-z]|https?:)|\[\d+\] [A-Z][\w.-]+,? [A-Z]")
_FINISHED = re.compile(r"[.!?:。][\"”’)\]]*[\d¹²³⁴-⁹]?$")
_SMALL_PRINT = re.compile(
    r"@\w|©|permission to make digital|copyrights? for components|acm (?:isbn|reference format)"
    r"|equal contribution|correspond(?:ence to|ing author)"
    r"|^(?:keywords|index terms|ccs concepts|additional key words|preprint)\b"
    r"|authors?['’]+ (?:contact|address)|(?:\. ){4}|arxiv preprint|\(\)|[=∈] [.,]"
    r"|\b(?:as|where|let|with|of) [=∈]|\bwhere (?:is|denotes|and) "
)
_SAID_TWICE = re.compile(r"^(.{25}).{0,80}\1")
_PLAIN_WORD = re.compile(r" [^\W\d_A-Z][^\W\d_A-Z]++(?:-[a-z]++)*+[.,;:]?(?![^ ])")
_SHORTEST_FULL_LINE = 26
_FURTHEST_RESUMPTION = 60


@dataclass(slots=True)
class Paragraph:
    pieces: list[Piece]
    is_content: bool = True

    @property
    def is_open(self) -> bool:
        """Whether running text breaks off in mid-sentence."""
        last = self.pieces[-1]
        return len(self.pieces) > 1 and _is_full(last) and not _is_finished(last.text) and not last.garbled


def paragraphs(pieces: list[Piece], spelling: Spelling) -> list[Paragraph]:
    """A paragraph that a figure, a footnote or the end of a column interrupts is taken up again."""
    found: list[Paragraph] = []
    current: Paragraph | None = None
    interrupted: Paragraph | None = None
    interrupted_at = 0
    for at, piece in enumerate(pieces):
        if current and _continues(current.pieces[-1], piece, spelling):
            current.pieces.append(piece)
            continue
        if current and current.is_open:
            interrupted, interrupted_at = current, at
        is_near = at - interrupted_at < _FURTHEST_RESUMPTION
        if interrupted and is_near and _resumes(interrupted.pieces[-1], piece, spelling):
            current, interrupted = interrupted, None
            current.pieces.append(piece)
        else:
            current = Paragraph([piece], is_content=not _FOOTNOTE.match(piece.text))
            found.append(current)
    return found


def is_sentence(text: str, is_item: bool = False) -> bool:
    """Whether it starts, ends and reads like a sentence."""
    words = text.split()
    if len(words) < 3 or text[0].islower() or not (text[0].isalnum() or text[0] in '“"(‘'):
        return False
    if not (is_item or _is_finished(text)) or _SMALL_PRINT.search(text.lower()) or BROKEN_WORD.search(text):
        return False
    if re.match(r"[\d.]+%?, ", text) or _SAID_TWICE.search(text):
        return False  # the tail of a sentence, or two boxes side by side
    if text.count("(") > text.count(")") or text.count("[") != text.count("]"):
        return False
    return len(_PLAIN_WORD.findall(" " + text)) * 3 >= len(words) and is_wordy(text)


def _is_finished(text: str) -> bool:
    return _FINISHED.search(text, max(len(text) - 8, 0)) is not None


def _is_full(piece: Piece) -> bool:
    return len(piece.text) >= _SHORTEST_FULL_LINE and is_wordy(piece.text)


def _continues(last: Piece, piece: Piece, spelling: Spelling) -> bool:
    if last.garbled or piece.garbled:
        return last.garbled and piece.garbled
    if piece.after_seam or len(last.text) < _SHORTEST_FULL_LINE or CAPTION.match(piece.text):
        return False
    if _is_finished(last.text):
        # Short of room is the only reason to go on after a full stop.
        is_wrapped = len(last.text) >= len(piece.text) * 0.9 and not piece.after_gap
        goes_on = piece.text[0].islower() and not last.text.endswith(("al.", "e.g.", "i.e.", "vs.", ":"))
        return is_wrapped and not (goes_on or _ITEM.match(piece.text) or _FOOTNOTE.match(piece.text))
    return _completes_line(last, piece, spelling)


def _completes_line(last: Piece, piece: Piece, spelling: Spelling) -> bool:
    if BULLET.match(piece.text) or (last.text.endswith("-") and spelling.joint(last.text, piece.text) is None):
        return False
    ends_here = _is_finished(piece.text)
    if not (ends_here or _is_full(piece)) and (piece.after_gap or len(piece.text) < len(last.text) * 0.7):
        return not piece.after_gap and piece.text[0].islower() and is_wordy(piece.text) and " " in piece.text
    if piece.text[0].islower():
        return is_wordy(last.text) or not piece.after_gap
    if piece.after_gap and not spelling.runs_on(last.text, piece.text):
        return False
    return len(last.text) >= len(piece.text) * 0.75 and not _FOOTNOTE.match(piece.text)


def _resumes(last: Piece, piece: Piece, spelling: Spelling) -> bool:
    is_text = _is_full(piece) or _is_finished(piece.text)
    return piece.text[0].islower() and is_text and not piece.garbled and spelling.runs_on(last.text, piece.text)
