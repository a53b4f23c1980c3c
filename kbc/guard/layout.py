"""Telling a page's layout, which asserts nothing, from what the page says."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from kbc.compiler.model.labels import is_fair_heading
from kbc.compiler.model.prompts import NEUTRAL_HEADINGS
from kbc.markdown.inline import links_in
from kbc.verifier import Verifier
from kbc.wiki.lines import Line, parse_lines

_CELL_BORDER = re.compile(r"(?<!\\)\|")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+")
_LAYOUT_WORDS = """
    about additional background citation citations context continued details evidence fact facts figures further general
    information introduction item items key miscellaneous more numbers on other points reference references related
    source sources statement statements summary text
"""
_NEUTRAL = rf"\b(?:{'|'.join([*_LAYOUT_WORDS.split(), *NEUTRAL_HEADINGS])})\b"
_NEUTRAL_ENDS = re.compile(rf"^(?:\W*{_NEUTRAL})+|(?:{_NEUTRAL}\W*)+$", re.I)
_CONTINUATION = re.compile(r"[\s,:(]*\b(?:continued|part \d{1,2})\)?\s*$", re.I)


def is_row(line: Line) -> bool:
    return not line.is_code and line.markdown.lstrip().startswith("|")


def untabled(line: Line) -> Line:
    """A table row as the statement that its cells make together. Any other line as it is."""
    cells = _CELL_BORDER.sub(" ", line.markdown) if is_row(line) else ""
    if not cells.strip():
        return line
    # Behind a bullet, a first cell that opens with "1. " or "- " keeps it.
    read = parse_lines(f"- {cells}")[0]
    return replace(line, text=read.text, tail=read.tail)


def table_headers(lines: Sequence[Line]) -> set[int]:
    """The numbers of the lines that name a table's columns."""
    return {
        line.number
        for line, below in pairwise(lines)
        if is_row(line) and not line.facts and _TABLE_RULE.fullmatch(below.markdown)
    }


def is_relaid(line: Line, old: Line) -> bool:
    """Whether `line` is `old` with another bullet, indent or emphasis, or in a table."""
    same = (line.facts, line.tail, line.is_code) == (old.facts, old.tail, old.is_code)
    return same and old.text in (line.text, line.claim) and _citations(line) == _citations(old)


def is_harmless_label(line: Line, page: Sequence[Line], verifier: Verifier) -> bool:
    """Whether a heading, or each name of a column, is neutral or a phrase that one line of the `page` has."""
    headers = table_headers(page)
    known = {label.casefold() for old in page if old.is_heading or old.number in headers for label in labels_of(old)}
    new = [label for label in labels_of(line) if label.casefold() not in known]
    # "Camera | 48 kg" is a statement, though each half is a phrase.
    if len(labels_of(line)) > 1 and any(re.search(r"\d", label) for label in new):
        return False
    texts = [untabled(old).claim for old in page]
    return all(is_fair_heading(phrase, texts, verifier) for label in new for phrase in _phrases(label))


def labels_of(line: Line) -> list[str]:
    """A heading's words, or those of each column's name."""
    cells = _CELL_BORDER.split(line.markdown) if is_row(line) else []
    texts = [parse_lines(f"- {cell}")[0].claim for cell in cells if cell.strip()] or [line.claim]
    return [_CONTINUATION.sub("", text.strip("# ")) for text in texts]


def _phrases(label: str) -> list[str]:
    """Of "More on the mirror and camera details", "the mirror" and "camera"."""
    parts = (_NEUTRAL_ENDS.sub("", part).strip() for part in re.split(r"(?i), | and | & ", label))
    return [part for part in parts if any(map(str.isalnum, part))]


def _citations(line: Line) -> list[str]:
    return [match[0] for match in links_in(line.markdown) if match[3] in line.facts]
