"""A converted paper as a Document. What is not a whole sentence can be searched, and stays off the pages."""

import re
from bisect import bisect_right
from itertools import accumulate, pairwise

from kbc.document import Document, Kind, Sentence
from kbc.readers.builder import Builder
from kbc.readers.paper.columns import in_reading_order, is_in_columns
from kbc.readers.paper.front import PREPRINT_STAMP, read_front
from kbc.readers.paper.lines import TELLING_TITLE, Piece, is_wordy, printed_pages, without_title_heads
from kbc.readers.paper.outline import Heading, headings, reference_list
from kbc.readers.paper.paragraphs import BULLET, Paragraph, is_sentence, paragraphs
from kbc.readers.paper.spelling import Spelling
from kbc.readers.reading import Edit, Reading, one_line
from kbc.text.sentences import split_sentences

_ABSTRACT = re.compile(r"(?m)^[ \t]*(?:A ?BSTRACT|Abstract)(?:[ \t]*$|[ \t]{2}|[ \t]*[-—–.:][ \t]*[A-Z])")
_INTRODUCTION = re.compile(r"(?m)^[ \t]*(?:1\.?|I\.)[ \t]+I ?(?:ntroduction|NTRODUCTION)\b")
_REFERENCES = re.compile(r"(?m)(?:^|  )(?:R ?EFERENCES|References|Bibliography)(?:$|  )")
_MARKED_UP = re.compile(
    r"(?im)^#{1,3} [*\d. ]*(?:abstract|introduction|references)\b|^(?:abstract|references)\n[-=]{3}"
)
_RUN_IN_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT)\s*[-—–.:]\s*")
_GUTTER = re.compile(r"[a-z.,-]  +[A-Za-z]")
_RUN_IN_HEADING = re.compile(
    r"([A-Z][^.:,\n“\"(]{3,70}?[a-z])(?<! of)(?<! in)\s+(?=(?:The|We|In|This|These|An|To|Our|For|While|As|Each) [a-z])"
)
_TOP = 20_000
_LONGEST_PAPER = 5_000_000


def is_paper(text: str, body: int) -> bool:
    """Whether the text after `body` is a paper, or anything else in two columns, that has no markup of its own."""
    top = text[body : body + _TOP]
    if len(text) > _LONGEST_PAPER:
        return False
    signs = sum(bool(sign.search(top)) for sign in (PREPRINT_STAMP, _ABSTRACT, _INTRODUCTION))
    if signs > 1 or (signs and _REFERENCES.search(text)):
        return not _MARKED_UP.search(text)
    return len(_GUTTER.findall(top)) > 8 and is_in_columns(
        [line for page in printed_pages(top, 0) for line in page], 0.4
    )


def read_paper(builder: Builder, body: int) -> Document:
    _Reader(builder, body).read()
    return builder.finish(titled=False)


class _Reader:
    def __init__(self, builder: Builder, body: int) -> None:
        self.builder = builder
        self.source = builder.source or ""
        self.pages = printed_pages(self.source, body)
        self.spelling = Spelling(self.source[body:])
        self.published = self.withheld = 0

    def read(self) -> None:
        if not self.pages:
            return
        front = read_front(self.pages[0], self.spelling, self.builder.metadata)
        self._add_aside(self.pages[0][:front])
        pages = without_title_heads([self.pages[0][front:], *self.pages[1:]], self.builder.metadata.title)
        pieces = in_reading_order([page for page in pages if page])
        references = reference_list(pieces)
        found = headings(pieces, self.spelling, references)
        if references:
            found[references.start] = Heading(1, "References")
        starts = sorted({0, *found, references.stop})
        for start, end in pairwise([*starts, len(pieces)]):
            if start in found:
                self.builder.heading(*found[start], (pieces[start].start, pieces[start].end), keep=False)
            elif start:
                self.builder.close_sections()
            add = self._add_aside if start in references else self._add_text
            add(pieces[start + (start in found) : end])
        if share := round(100 * self.withheld / max(self.published + self.withheld, 1)):
            self.builder.warnings.append(
                f"{share}% of the text is garbled or broken off, and is withheld. Its PDF may read better."
            )

    def _add_text(self, pieces: list[Piece]) -> None:
        for paragraph in paragraphs(pieces, self.spelling):
            self._add(paragraph)

    def _add_aside(self, pieces: list[Piece]) -> None:
        self.builder.is_content = False
        for paragraph in paragraphs(pieces, self.spelling):
            self.builder.add(self._sentences(paragraph.pieces, is_whole=True))
        self.builder.is_content = True

    def _add(self, paragraph: Paragraph) -> None:
        pieces, title = paragraph.pieces, self.builder.metadata.title
        sentences = self._sentences(pieces)
        is_running_text = len(pieces) > 2 and all(len(piece.text) > 40 for piece in pieces[:2])
        for at, sentence in enumerate(sentences):
            is_item = sentence.kind == "item" and not paragraph.is_open
            is_whole = not pieces[0].garbled and is_sentence(sentence.text, is_item and not at)
            is_whole &= len(title) < TELLING_TITLE or title[:TELLING_TITLE] not in sentence.text  # a running head
            sentence.is_content = paragraph.is_content and is_whole
            if is_whole:
                self.published += len(sentence.text)
            elif is_running_text and is_wordy(sentence.text) and (pieces[0].garbled or at in (0, len(sentences) - 1)):
                self.withheld += len(sentence.text)
        self.builder.add(sentences)

    def _sentences(self, pieces: list[Piece], is_whole: bool = False) -> list[Sentence]:
        joined = "\n".join(piece.written for piece in pieces)
        starts = [0, *accumulate(len(piece.written) + 1 for piece in pieces)]
        opening = BULLET.match(joined) or _RUN_IN_ABSTRACT.match(joined)
        kind: Kind = "item" if BULLET.match(joined) else "prose"
        reading = Reading(joined, self._mended(pieces, starts) + ([(0, opening.end(), "")] if opening else []))
        spans = [(0, len(reading.text))] if is_whole and len(joined) < 1000 else split_sentences(reading.text)
        if spans and not is_whole and (heading := _RUN_IN_HEADING.match(reading.text, *spans[0])):
            spans[:1] = [heading.span(1), (heading.end(), spans[0][1])]
        sentences = []
        last_end = -1
        for span in spans:
            start, end = reading.source_span(*span)
            parts = [
                (
                    pieces[at].start + max(start - starts[at], 0),
                    min(pieces[at].start + end - starts[at], pieces[at].end),
                )
                for at in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1))
            ]
            if text := one_line(reading.text[slice(*span)]):
                place = self.builder.line_at(parts[0][0])
                between = self.source[last_end : parts[0][0]] if last_end >= 0 else " "
                gap = between if between.isspace() else "\n"
                sentences.append(Sentence(text, self._quote(parts), parts[0][0], *place, 0, (), kind, gap))
                last_end = parts[-1][1]
        return sentences

    def _mended(self, pieces: list[Piece], starts: list[int]) -> list[Edit]:
        """Rejoins the words that are broken at the ends of lines."""
        edits = []
        for (piece, following), line_start in zip(pairwise(pieces), starts[1:], strict=False):
            if piece.text.endswith("-") and piece.text[-2:-1].isalpha() and not re.match("(?:and|or) ", following.text):
                joint = self.spelling.joint(piece.text, following.text)
                edits.append((line_start - 2, line_start, "-" if joint is None else joint))
        return edits

    def _quote(self, parts: list[tuple[int, int]]) -> str:
        """The file's characters, less whatever else is printed between the sentence's lines."""
        if all(self.source[end:start].isspace() for (_, end), (start, _) in pairwise(parts)):
            return self.source[parts[0][0] : parts[-1][1]]
        return "\n".join(self.source[start:end] for start, end in parts)
