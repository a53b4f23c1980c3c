"""Markdown, with front matter and Obsidian's additions. markdown-it finds the blocks."""

import html
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePath
from typing import Any

from markdown_it.token import Token

from kbc.document import Document, Kind
from kbc.readers.builder import Builder
from kbc.readers.decoding import decode
from kbc.readers.dialogue import with_speakers
from kbc.readers.limits import MAX_NESTING, over_limit
from kbc.readers.lines import meant_breaks
from kbc.readers.markdown.dialects import MORE_MATHS, Blocks, blank, without_private_text
from kbc.readers.markdown.images import local_images
from kbc.readers.markdown.inline import BLOCK_TAGS, inline_edits, read_inline
from kbc.readers.markdown.notes import QUERY_LANGUAGES, note_edits, says_nothing
from kbc.readers.markdown.parsing import parse_in_parts, refuse_if_too_long
from kbc.readers.metadata import Metadata, read_front_matter
from kbc.readers.paper.marked_up import set_paper_parts_aside
from kbc.readers.paper.reader import is_paper, read_paper
from kbc.readers.reading import Reading, Span
from kbc.readers.stamps import Transcript, captions_start, is_transcript
from kbc.readers.tables import Row, add_table

_CALLOUT = re.compile(r"\s*\[![\w-]+\][+-]?[ \t]*")
_HEADING_ID = re.compile(r"\s\{#[\w-]+\}$")
_CELL = re.compile(r"((?:\\.|\[\[[^\[\]]*\]\]|[^|])*+)(?:\||$)")
_HTML_PART = re.compile(
    r"<!--.*?-->|<(?P<hidden>script|style)\b.*?</(?P=hidden)>|<pre\b[^<>]*>(?P<code>.*?)</pre>"
    r"|(?P<table><table\b.*?</table>)|<h(?P<level>[1-6])\b[^<>]*>(?P<heading>.*?)</h[1-6]>"
    rf"|</?(?P<tag>{BLOCK_TAGS})(?:\s[^<>]*)?/?>|<!doctype[^<>]*>|\n[ \t]*\n",
    re.IGNORECASE | re.DOTALL,
)
_HTML_ROW = re.compile(r"<tr\b.*?(?:</tr>|(?=<tr\b|</table>))", re.IGNORECASE | re.DOTALL)
_MOST_UNCLOSED_TAGS = 200


def read(name: str, data: bytes) -> Document:
    text, warnings = decode(name, data)
    refuse_if_too_long(name, text)
    metadata = Metadata()
    body = read_front_matter(text, metadata)
    # Comments are blanked in the source itself, so that not even a quote can hold one.
    text = without_private_text(text, body)
    builder = Builder(name, text, warnings)
    builder.metadata = metadata
    builder.add_properties()
    if is_paper(text, body):
        return read_paper(builder, body)
    if name.lower().endswith(".excalidraw.md"):
        metadata.fill({"title": PurePath(name).name[: -len(".excalidraw.md")]})
    _Reader(builder, text, body).read()
    return with_speakers(name, set_paper_parts_aside(builder.finish()))


def _runs_on(paragraph: str, following: str) -> bool:
    if following.startswith(("$$", "\\[")):
        return not paragraph.endswith((".", "!", "?"))
    return following[:1].islower() and paragraph.endswith(("$$", "\\]", MORE_MATHS))


def pipe_cells(line: str) -> list[str]:
    """The cells of a table line. markdown-it drops those beyond the header's, and splits [[page|label]]."""
    line = line.strip().removeprefix("|")
    return [cell[1].replace("\\|", "|").strip() for cell in _CELL.finditer(line) if cell[0]]


class _Reader:
    def __init__(self, builder: Builder, text: str, body: int) -> None:
        self.builder = builder
        self.blocks = Blocks(blank(text[:body]) + text[body:])
        self.text = self.blocks.text
        self.starts = builder.line_starts
        self.references: dict[str, Any] = {}
        self.transcript = Transcript(builder, self.text, self._inline_edits) if is_transcript(self.text) else None
        self.counted: dict[int, int] = {}
        """The last item's number in each open list, by depth."""
        self.item_number = ""
        """Of the item whose first paragraph comes next."""

    def read(self) -> None:
        outline = self.blocks.outline
        captions = captions_start(self.text) if self.transcript and outline == self.text else len(self.text)
        for tokens in parse_in_parts(outline[:captions] if captions < len(self.text) else outline, self.references):
            self._read_part(tokens)
        if self.transcript:
            for line in re.compile(".+").finditer(self.text, captions):
                if line[0].strip():
                    self.transcript.take(line[0], line.start())
            self.transcript.finish()

    def _read_part(self, tokens: list[Token]) -> None:
        open_items = 0
        for at, token in enumerate(tokens):
            if token.level > MAX_NESTING:
                raise over_limit(self.builder.name, f"{MAX_NESTING} levels of nesting")
            if token.type == "paragraph_open":
                self._paragraph(self._with_formulas(tokens, at), "item" if open_items else "prose")
            elif token.type in ("list_item_open", "list_item_close"):
                open_items += token.nesting
                self.item_number = self._number(token)
            elif token.type == "ordered_list_close":
                self.counted.pop(token.level + 1, None)
            elif token.type in ("heading_open", "fence", "code_block", "html_block", "table_open"):
                if self.transcript:
                    self.transcript.flush()
                self._other_block(token, tokens, at)

    def _number(self, item: Token) -> str:
        """As a reader sees it: a list counts on from its first number, whatever the others are."""
        if not item.info:
            return ""
        self.counted[item.level] = self.counted.get(item.level, int(item.info) - 1) + 1
        return f"{self.counted[item.level]}{item.markup}"

    def _with_formulas(self, tokens: list[Token], at: int) -> Token:
        """A displayed formula is part of the sentence before it, and so is the "where …" after it."""
        first = last = tokens[at + 1]
        while at + 4 < len(tokens) and tokens[at + 3].type == "paragraph_open" and first.map:
            following = tokens[at + 4]
            if not _runs_on(last.content, following.content):
                break
            lines = following.map or first.map
            first.content += "\n" * (lines[0] - first.map[1] + 1) + following.content
            first.map = [first.map[0], lines[1]]
            tokens[at + 3].type = "joined"
            at, last = at + 3, following
        return first

    def _other_block(self, token: Token, tokens: list[Token], at: int) -> None:
        if token.type == "heading_open":
            text = _HEADING_ID.sub("", tokens[at + 1].content)
            if token.markup == "-" and ("\n" in text or text.endswith((".", "。"))):
                self._paragraph(tokens[at + 1], "prose")  # a rule typed right under a paragraph
            else:
                self.builder.heading(int(token.tag[1]), self._plain(text), self._span(token))
        elif token.type == "html_block":
            self._html(*self._aligned(token))
        elif token.type == "table_open":
            self._table(token)
        elif token.info.strip() not in QUERY_LANGUAGES:
            code = self._aligned(token)[0] if MORE_MATHS in token.content else token.content
            self.builder.code(code, self._span(token))

    def _span(self, token: Token) -> Span:
        first, last = token.map or (0, 0)
        return self.starts[first], self.starts[last] - 1

    def _aligned(self, token: Token) -> tuple[str, int]:
        """A block's characters and their offset, with the marks of enclosing lists and quotes blanked."""
        start, end = self._span(token)
        source = self.text[start:end]
        if source == token.content:
            return source, start
        lines = []
        contents = token.content.split("\n")
        written = source.split("\n")
        # markdown-it trims leading lines that hold only exotic white space.
        contents[:0] = [""] * next((at for at, line in enumerate(written) if contents[0].strip() in line), 0)
        for line, content in zip(written, contents + [""] * len(written), strict=False):
            content = line.lstrip(" \t>") if content.strip() == MORE_MATHS else content.strip()
            lines.append((" " * line.rfind(content) + content).ljust(len(line)))
        return "\n".join(lines), start

    def _inline_edits(self, source: str) -> tuple[list[tuple[int, int, str]], list[Span]]:
        return inline_edits(source, self.references)

    def _plain(self, source: str) -> str:
        return read_inline(source, self.references).text

    def _paragraph(self, token: Token, kind: Kind) -> None:
        source, offset = self._aligned(token)
        if self.transcript and self.transcript.take(source, offset):
            return
        edits, marks = self._inline_edits(source)
        edits += note_edits(source, kind == "item")
        has_formula = "$$" in source or "\\[" in source
        breaks = [] if has_formula else meant_breaks(source)
        if token.content.startswith("["):
            if callout := _CALLOUT.match(source):
                edits.append((*callout.span(), ""))
                breaks.append(source.find("\n") + 1)
            breaks += [note.start() for note in re.finditer(r"\n *\[\^[^\]\s]+\]:", source)]
        if has_formula:
            source = source.replace("\n", " ")
        self._prose(Reading(source, edits, marks), offset, kind, breaks)

    def _prose(self, reading: Reading, offset: int, kind: Kind, breaks: Sequence[int] = ()) -> None:
        self.builder.images += local_images(reading.source)
        block = self.builder.prose(reading, offset, kind, breaks)
        if block and self.item_number:
            block[0].text = f"{self.item_number} {block[0].text}"
            self.item_number = ""
        for sentence in block:
            sentence.is_content = not says_nothing(sentence.text)
            # Without "Never do this", the sentence under it would say the opposite.
            if label := self.blocks.label_at(sentence.start):
                sentence.text = f"{self._plain(label)}: {sentence.text}"

    def _table(self, token: Token) -> None:
        first, last = token.map or (0, 0)
        rows = []
        for number, (start, end) in enumerate(pairwise(self.starts[first : last + 1])):
            line = self.text[start : end - 1]
            if token.level:
                line = re.sub(r"^(?:[\s>]|(?:[-*+]|\d+[.)]) +(?=\|))*", "", line)
            if number != 1:
                rows.append(Row([self._plain(cell) for cell in pipe_cells(line)], (end - 1 - len(line), end - 1)))
        add_table(self.builder, rows, 1)

    def _html(self, source: str, offset: int) -> None:
        position = 0
        kind: Kind = "prose"
        opened = len(re.findall(r"(?i)<(?:!--|script|style|pre|table|h[1-6])", source))
        if opened - len(re.findall(r"(?i)-->|</(?:script|style|pre|table|h[1-6])", source)) > _MOST_UNCLOSED_TAGS:
            raise over_limit(self.builder.name, f"{_MOST_UNCLOSED_TAGS} unclosed HTML tags in a block")
        for part in _HTML_PART.finditer(source):
            self._prose(read_inline(source[position : part.start()], self.references), offset + position, kind)
            span = (offset + part.start(), offset + part.end())
            if part["heading"]:
                self.builder.heading(int(part["level"]), self._plain(part["heading"]), span)
            elif part["code"]:
                self.builder.code(html.unescape(re.sub(r"</?(?:code|span)\b[^<>]*>", "", part["code"])), span)
            elif part["table"]:
                self._html_table(part["table"], span)
            if part["tag"]:
                kind = "item" if part[0].lower().startswith("<li") else "prose"
            position = part.end()
        self._prose(read_inline(source[position:], self.references), offset + position, kind)

    def _html_table(self, source: str, span: Span) -> None:
        from kbc.readers.html.blocks import parse_html, table_rows, text_of

        root = parse_html(self.builder.name, source)
        table = None if root is None else root.find(".//table")
        if table is None:
            return
        written = [(span[0] + row.start(), span[0] + row.end()) for row in _HTML_ROW.finditer(source)]
        rows = list(table.iter("tr"))
        spans = dict(zip(rows, written, strict=True)) if len(rows) == len(written) else {}
        self.builder.row(
            text_of(table.find("caption") if rows else table), (span[0], written[0][0] if written else span[1])
        )
        add_table(self.builder, *table_rows(self.builder.name, table, lambda row: spans.get(row, span)))
