"""Collects a reader's headings and blocks, and makes the Document."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from kbc.document import Document, Kind, Sentence
from kbc.readers.limits import MAX_EXTRACTED_CHARACTERS, MAX_SENTENCES, over_limit
from kbc.readers.metadata import Metadata, iso_date
from kbc.readers.reading import Reading, Span, one_line
from kbc.text.sentences import split_sentences

Place = tuple[str, str]
"""A Sentence's `place` and `anchor`."""
Locate = Callable[[int], Place]

_WORD = re.compile(r"[^\W_]")
_LONGEST_MARK = 80


def line_place(line: int) -> Place:
    return f":{line}", f"L{line}"


class _Heading(NamedTuple):
    level: int
    sentence: Sentence | None
    """None only closes the open sections from that level down."""
    keep: bool = False


class Builder:
    """With `source`, a text file's decoded characters, quotes are slices of it. Without, they are the text."""

    def __init__(self, name: str, source: str | None = None, warnings: Sequence[str] = ()) -> None:
        self.name = name
        self.source = source
        self.metadata = Metadata()
        self.warnings = list(warnings)
        self.images: list[tuple[str, str]] = []
        self.speaker = ""
        """Set it before adding what somebody said or wrote. It holds until it is set again."""
        self.is_content = True
        """Likewise: while it is false, what is added can be searched and is kept off the pages."""
        self.line_starts = [] if source is None else [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        self._entries: list[_Heading | list[Sentence]] = []
        self._properties: list[Sentence] = []
        self._sentences = self._characters = 0

    @property
    def size(self) -> int:
        """How many sentences and headings there are so far."""
        return self._sentences

    def heading(self, level: int, text: str, at: Span | Place, keep: bool | None = None) -> None:
        """`at` is its span in the source, or its place when there is no source.

        A heading over nothing is in no section. `keep` makes it an item then; None does so if it says something.
        """
        if text := one_line(text):
            keep = _says_something(text) if keep is None else keep
            self._entries.append(_Heading(level, self._whole(text, "item", at), keep))

    def close_sections(self, level: int = 0) -> None:
        self._entries.append(_Heading(level, None))

    def row(self, text: str, at: Span | Place) -> None:
        if _WORD.search(text):
            self._entries.append([self._whole(one_line(text), "row", at)])

    def add_properties(self) -> None:
        """The front matter's own properties, as rows that can be searched and stay off the pages."""
        self._properties = [self._whole(one_line(text), "row", span) for text, span in self.metadata.properties]
        for row in self._properties:
            row.is_content = False

    def code(self, text: str, at: Span | Place) -> None:
        if text.strip():
            self._entries.append([self._whole(text.strip("\n").rstrip(), "code", at)])

    def paragraph(self, text: str, place: Place, kind: Kind = "prose", marks: Sequence[Span] = ()) -> None:
        """Extracted text that lies in one place."""
        self.prose(Reading(text, marks=marks), kind=kind, locate=lambda _: place)

    def prose(
        self,
        reading: Reading,
        offset: int = 0,
        kind: Kind = "prose",
        breaks: Sequence[int] = (),
        locate: Locate | None = None,
    ) -> list[Sentence]:
        """Adds and returns one block, whose `reading.source` lines up with the file from `offset`.

        `breaks` force the end of a sentence. They and the argument of `locate` are offsets in `reading.source`.
        """
        source, text = self.source, reading.text
        marks = reading.marked() if reading.marks else []
        block: list[Sentence] = []
        last_end = last_text_end = 0
        for text_start, text_end in _sentence_spans(reading, breaks):
            clean = one_line(text[text_start:text_end])
            start, end = reading.source_span(text_start, text_end)
            start = max(start, last_end)
            if not clean or not _WORD.search(clean):
                continue
            if start >= end:  # both halves of one replacement
                block[-1].text += " " + clean
                continue
            place, anchor = locate(start) if locate else self.line_at(offset + start)
            if source is None:
                quote, gap = clean, " " if text_start > last_text_end or not block else ""
            else:
                quote = source[offset + start : offset + end]
                gap = source[offset + last_end : offset + start] if block else " "
            sentence = Sentence(clean, quote, offset + start, place, anchor, 0, (), kind, gap)
            if marks:
                inside = marks[bisect_left(marks, (text_start,)) : bisect_left(marks, (text_end,))]
                sentence.marked = tuple(dict.fromkeys(p for _, p in inside if _is_phrase(p) and p in clean))
            block.append(self._counted(sentence))
            last_end, last_text_end = end, text_end
        if block:
            self._entries.append(block)
        return block

    def add(self, sentences: list[Sentence]) -> None:
        """One block of sentences that the reader has made itself."""
        if block := [self._counted(sentence) for sentence in sentences if _WORD.search(sentence.text)]:
            self._entries.append(block)

    def finish(self, titled: bool = True) -> Document:
        """With `titled`, a lone top heading becomes the title."""
        title = self._take_title() if titled else one_line(self.metadata.title)
        only_headings = all(isinstance(entry, _Heading) for entry in self._entries)
        self._entries[:0] = ([row] for row in self._properties)
        sentences: list[Sentence] = []
        open_headings: list[tuple[int, str]] = []
        section: tuple[str, ...] = ()
        blocks = 0
        for at, entry in enumerate(self._entries, 1):
            above = section
            if isinstance(entry, _Heading):
                open_headings = [(level, text) for level, text in open_headings if level < entry.level]
                section = above = tuple(text for _, text in open_headings)
                if entry.sentence is None:
                    continue
                if titled or entry.sentence.text != title:
                    open_headings.append((entry.level, entry.sentence.text))
                    section = (*above, entry.sentence.text)
                following = self._entries[at] if at < len(self._entries) else _Heading(0, None)
                empty = isinstance(following, _Heading) and following.level <= entry.level
                if not (only_headings or (empty and entry.keep)):
                    continue
                entry = [entry.sentence]
            for sentence in entry:
                sentence.block, sentence.section = blocks, above
            sentences += entry
            blocks += 1
        if self.source is None:
            _number_extracted_text(sentences)
        about = self.metadata
        described = one_line(about.author), iso_date(about.date), about.url.strip()
        return Document(title, sentences, "", *described, self.warnings, list(dict.fromkeys(self.images)))

    def _take_title(self) -> str:
        title = one_line(self.metadata.title)
        headings = [
            (at, entry.level, entry.sentence.text)
            for at, entry in enumerate(self._entries)
            if isinstance(entry, _Heading) and entry.sentence
        ]
        if not headings:
            return title
        at, level, text = headings[0]
        if title:
            at = next((at for at, _, text in headings[:3] if text.casefold() == title.casefold()), -1)
        elif all(other > level for _, other, _ in headings[1:]) and (at == 0 or (level <= 1 and at <= 3)):
            title = text
        else:
            return ""
        if at >= 0 and len(self._entries) > 1:
            del self._entries[at]
        return title

    def _whole(self, text: str, kind: Kind, at: Span | Place) -> Sentence:
        first, second = at
        if isinstance(first, str):
            return self._counted(Sentence(text, text, 0, first, str(second), 0, (), kind))
        piece = (self.source or "")[first : int(second)]
        start = first + len(piece) - len(piece.lstrip())
        return self._counted(Sentence(text, piece.strip(), start, *self.line_at(start), 0, (), kind))

    def line_at(self, offset: int) -> Place:
        return line_place(bisect_right(self.line_starts, offset))

    def _counted(self, sentence: Sentence) -> Sentence:
        sentence.speaker = sentence.speaker or self.speaker
        sentence.is_content &= self.is_content
        self._sentences += 1
        self._characters += len(sentence.text)
        if self._sentences > MAX_SENTENCES:
            raise over_limit(self.name, f"{MAX_SENTENCES:,} sentences and rows")
        if self._characters > MAX_EXTRACTED_CHARACTERS:
            raise over_limit(self.name, f"{MAX_EXTRACTED_CHARACTERS:,} characters of text")
        return sentence


def _sentence_spans(reading: Reading, breaks: Sequence[int]) -> list[Span]:
    if not breaks:
        return split_sentences(reading.text)
    cuts = [0, *sorted(map(reading.text_offset, breaks)), len(reading.text)]
    return [(a + start, a + end) for a, b in pairwise(cuts) for start, end in split_sentences(reading.text[a:b])]


def _is_phrase(marked: str) -> bool:
    return 0 < len(marked) <= _LONGEST_MARK and "://" not in marked and any(map(str.isalpha, marked))


def _says_something(heading: str) -> bool:
    return len(heading.split()) >= 4 or (not heading.isascii() and " " not in heading and len(heading) >= 10)


def _number_extracted_text(sentences: list[Sentence]) -> None:
    """The extracted text is the blocks with a blank line between them."""
    for previous, sentence in pairwise(sentences):
        gap = len(sentence.gap) if sentence.block == previous.block else 2
        sentence.start = previous.start + len(previous.quote) + gap
