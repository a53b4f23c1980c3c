"""A PDF's columns as paragraphs, headings and tables, joined across columns and pages."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from kbc.readers.builder import Builder, Place
from kbc.readers.lines import UNFINISHED
from kbc.readers.pdf.hyphens import Unwrapper
from kbc.readers.pdf.layout import BULLET, Box, Grid, join_words, main_size, rows_of
from kbc.readers.pdf.page import Word
from kbc.readers.pdf.tables import aligned_table
from kbc.readers.reading import Reading
from kbc.readers.tables import Row, add_table

_FINISHED = re.compile(r"[.!?:。！？][\"'”’)\]」]*\s?[⁰¹²³⁴-⁹]*$")
_NOTE_MARK = re.compile(r"[⁰¹²³⁴-⁹]+|\[\d+\]")
_CONTENTS_ENTRY = re.compile(r"(?: ?\.){5,} ?[\divx]+$")


def page_place(page: int) -> Place:
    return f" p. {page}", f"page={page}"


@dataclass(slots=True)
class _Line:
    words: list[Word]
    text: str
    page: int
    column: int
    size: float
    bold: bool
    indent: float
    room: float
    """The space left over at its end."""

    @property
    def is_code(self) -> bool:
        return all(word.monospaced for word in self.words)

    @property
    def is_bulleted(self) -> bool:
        marker, space, _ = self.text.partition(" ")
        return bool(space and BULLET.fullmatch(marker))

    @property
    def width(self) -> float:
        return self.words[-1].right - self.words[0].left

    def is_full_before(self, following: "_Line") -> bool:
        word = following.words[0]
        needed = word.right - word.left if word.text < "\u3000" else word.size * 2
        return self.room < needed + self.size * 2


@dataclass(slots=True)
class _Table:
    grid: Grid
    pages: list[int]
    column: int

    def printed(self) -> list[str]:
        return [cell for row in self.grid.rows for cell in row]


@dataclass(slots=True)
class _Paragraph:
    lines: list[_Line] = field(default_factory=list)

    def printed(self) -> list[str]:
        return [line.text for line in self.lines]


class TextFlow:
    def __init__(self, words: list[Word]) -> None:
        self._body_size = main_size(words)
        self._typewritten = sum(word.monospaced for word in words) > len(words) * 0.8
        self._blocks: list[_Paragraph | _Table] = []
        self._latest: dict[float, _Paragraph] = {}
        self._current: _Paragraph | None = None
        self._columns = 0

    def add_column(self, boxes: list[Box], page: int) -> None:
        self._columns += 1
        rows = rows_of(boxes)
        left, right = min(box.left for box in boxes), max(box.right for box in boxes)
        steps = Counter(
            (b[0].size, round(b[0].baseline - a[0].baseline)) for a, b in pairwise(rows) if a[0].size == b[0].size
        )
        at = 0
        while at < len(rows):
            row = rows[at]
            at += 1
            if row[0].grid:
                self._add_table(row[0].grid, page)
            elif found := aligned_table(rows, at - 1):
                self._add_table(found[0], page)
                at = found[1]
            else:
                words = [word for box in row for word in box.words]
                size, bold = _line_size(words), all(word.bold for word in words if word.text[0].isalnum())
                line = _Line(
                    words, join_words(words), page, self._columns, size, bold, row[0].left - left, right - row[-1].right
                )
                usual = [step for (of, step), count in steps.items() if of == size and count > 2 and step > size * 0.9]
                if not _CONTENTS_ENTRY.search(line.text):
                    self._add_line(line, min(usual, default=size * 1.35))

    def _add_table(self, grid: Grid, page: int) -> None:
        last = self._blocks[-1] if self._blocks else None
        self._current = None
        if isinstance(last, _Table) and last.column == self._columns - 1 and _continues(last.grid, grid):
            last.grid.rows += grid.rows
            last.grid.bold += grid.bold
            last.pages += [page] * len(grid.rows)
            last.column = self._columns
        elif grid.rows:
            self._blocks.append(_Table(grid, [page] * len(grid.rows), self._columns))

    def _add_line(self, line: _Line, leading: float) -> None:
        paragraph = self._latest.get(line.size)
        adjacent = paragraph is self._current
        if paragraph is None or not self._goes_on(paragraph, line, leading, adjacent):
            paragraph = self._latest[line.size] = _Paragraph()
            self._blocks.append(paragraph)
        paragraph.lines.append(line)
        self._current = paragraph

    def _goes_on(self, paragraph: _Paragraph, line: _Line, leading: float, adjacent: bool) -> bool:
        first, last = paragraph.lines[0], paragraph.lines[-1]
        step = line.words[0].baseline - last.words[0].baseline
        same_column = adjacent and last.column == line.column
        if not self._typewritten and first.is_code and last.is_code:
            return line.is_code and same_column and step < leading * 2.5
        finished = _FINISHED.search(last.text) is not None
        full = last.is_full_before(line)
        if line.is_bulleted and (finished or not full or first.is_bulleted or not line.text[0].isascii()):
            return False
        if finished and _NOTE_MARK.match(line.text):
            return False
        mid_sentence = not finished and (line.text[0].islower() or UNFINISHED.search(last.text[-8:]) is not None)
        if last.bold != line.bold and not mid_sentence and (line.bold or not full or step > leading * 1.1):
            return False
        nearly_full = last.room < last.width * 0.6 and len(last.words) > 2
        if not same_column:
            # A sentence goes on past footnotes, captions and tables, into the next column or page.
            next_column = last.column != line.column and line.page - last.page <= 1
            return mid_sentence or (next_column and nearly_full and not finished and not last.bold)
        if step > leading * 1.25 + 0.5:
            return mid_sentence and step < leading * 2.2
        if finished:
            hangs = last is first and first.is_bulleted
            return full and (hangs or line.indent < last.indent + line.size * 0.7)
        is_heading = line.bold or line.size > self._body_size * 1.3
        is_prose = last is not first or ". " in last.text or line.text[0] == "("
        return mid_sentence or full or (nearly_full and (is_prose or is_heading))

    def write(self, builder: Builder) -> None:
        headings = [block for block in self._blocks if isinstance(block, _Paragraph) and self._is_heading(block)]
        sizes = sorted({block.lines[0].size for block in headings}, reverse=True)
        for block in self._blocks:
            if isinstance(block, _Table):
                cells = [[self._unwrapper.unwrap(cell.split("\n"))[0] for cell in row] for row in block.grid.rows]
                add_table(builder, list(map(Row, cells, map(page_place, block.pages), block.grid.bold)))
            elif self._is_heading(block):
                first = block.lines[0]
                text = self._unwrapper.unwrap(block.printed())[0]
                numbered = re.match(r"\d+((?:\.\d+)*)", text)
                level = 1 + sizes.index(first.size) * 4 + min(numbered[1].count(".") if numbered else 0, 3)
                builder.heading(level, text, page_place(first.page), keep=True)
            else:
                self._write_paragraph(builder, block.lines)

    def largest_opening_text(self) -> str:
        """What the first page shows as a title, if anything."""
        opening = [block for block in self._blocks[:8] if isinstance(block, _Paragraph) and block.lines[0].page == 1]
        largest = max(opening, key=lambda block: block.lines[0].size, default=None)
        if largest is None or largest.lines[0].size < self._body_size * 1.25 or not self._is_heading(largest):
            return ""
        rivals = sum(isinstance(b, _Paragraph) and b.lines[0].size == largest.lines[0].size for b in self._blocks)
        return self._unwrapper.unwrap(largest.printed())[0] if rivals == 1 else ""

    def _is_heading(self, paragraph: _Paragraph) -> bool:
        lines = paragraph.lines
        text = " ".join(line.text for line in lines)
        if len(lines) > 3 or len(text) > 160 or text[-1] in ".,;。" or sum(map(str.isalpha, text)) < 2:
            return False
        if lines[0].size >= self._body_size * 1.15:
            return not re.match("[•◦▪–-]", text)
        return all(line.bold for line in lines) and lines[0].size >= self._body_size * 0.85 and ": " not in text

    def _write_paragraph(self, builder: Builder, lines: list[_Line]) -> None:
        if not self._typewritten and all(line.is_code for line in lines):
            margin = min(line.indent for line in lines)
            code = (" " * round((line.indent - margin) / (line.size * 0.6)) + line.text for line in lines)
            builder.code("\n".join(code), page_place(lines[0].page))
            return
        texts = [line.text for line in lines]
        is_item = lines[0].is_bulleted
        if is_item and texts[0][1] == " ":
            texts[0] = texts[0][2:]
        text, starts = self._unwrapper.unwrap(texts)
        builder.prose(
            Reading(text),
            kind="item" if is_item else "prose",
            locate=lambda offset: page_place(lines[bisect_right(starts, offset) - 1].page),
        )

    @cached_property
    def _unwrapper(self) -> Unwrapper:
        """For use once every column is in."""
        return Unwrapper("\n".join(line for block in self._blocks for line in block.printed()))


def _line_size(words: list[Word]) -> float:
    """Small capitals and inline code do not make a line smaller than its neighbours."""
    usual = main_size(words)
    return max([usual, *(main_size([word]) for word in words if len(word.text) > 1 and word.size < usual * 1.35)])


def _continues(table: Grid, more: Grid) -> bool:
    if len(table.columns) != len(more.columns) or not more.rows:
        return False
    has_own_header = more.bold[0] and not all(more.bold) and more.rows[0] not in table.rows[:3]
    shift = more.columns[0] - table.columns[0]
    return not has_own_header and all(abs(a + shift - b) < 25 for a, b in zip(table.columns, more.columns, strict=True))
