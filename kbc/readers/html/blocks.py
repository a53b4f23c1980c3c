"""An HTML tree as headings, paragraphs, rows and code. Pages, EPUB chapters and tables in Markdown all use it."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import islice
from typing import cast

from lxml import etree

from kbc.document import Kind
from kbc.readers.builder import Builder, Place
from kbc.readers.html import inline
from kbc.readers.limits import MAX_HTML_NESTING, MAX_TAGS, over_limit
from kbc.readers.markdown.inline import BLOCK_TAGS
from kbc.readers.reading import STRUCK_CLOSE, STRUCK_OPEN, Reading, Span, one_line, raised
from kbc.readers.tables import Cell, Row, add_table, join_lines, spread

Element = etree._Element

_BLOCKS = {*BLOCK_TAGS.split("|"), "pre", "form", "fieldset", "legend", "hgroup", "menu", "dialog"}
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_UNSEEN = {"script", "style", "template", "noscript", "svg", "canvas", "iframe", "head", "title", "rt", "rp"}
_UNSEEN |= {"button", "select", "textarea", "audio", "video"}
HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SELF_CLOSED = re.compile(r"<(?!br|hr|img|meta|link|input|col|area|wbr)([a-z]\w*+)((?:\s[^<>]*)?)/>", re.IGNORECASE)
_MARKING = ("a", "b", "strong", "dfn")
_PERMALINKS = ("#", "¶", "§", "↩", "↩︎", "^")
_ENCLOSED = dict.fromkeys(("s", "del", "strike"), f"{STRUCK_OPEN}{{}}{STRUCK_CLOSE}") | {"q": "“{}”"}
_CODE = ("code", "tt", "kbd", "samp")


def parse_html(name: str, text: str) -> Element | None:
    if text.count("<") > MAX_TAGS:
        raise over_limit(name, f"{MAX_TAGS:,} tags")
    # A browser shows what follows a stray </body>, which libxml2 would drop; XHTML closes tags that HTML cannot.
    text = _SELF_CLOSED.sub(r"<\1\2></\1>", re.sub(r"(?i)</(?:body|html)>|<\?xml[^<>\n]*>", "", text))
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, no_network=True)
    root: Element | None = etree.fromstring(text.encode("utf-8", "replace"), parser) if text.strip() else None
    if root is None:
        return None
    depth = 0
    for event, _ in etree.iterwalk(root, ("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > MAX_HTML_NESTING:
            raise over_limit(name, f"{MAX_HTML_NESTING} levels of nested tags")
    # libxml2 leaves tags that it does not know, such as <main>, in the head of a page without <body>.
    head = root.find("head")
    if head is not None:
        shown = [child for child in head if child.tag not in ("meta", "link", "base") and not is_unseen(child)]
        body = root.find("body")
        (etree.SubElement(root, "body") if body is None else body)[:0] = shown
    return root


def is_unseen(element: Element) -> bool:
    if inline.is_tex_script(element):
        return False
    if not isinstance(element.tag, str) or element.tag in _UNSEEN:
        parent = element.getparent()
        return not (element.tag == "button" and parent is not None and parent.tag in _HEADINGS)
    if element.get("hidden") not in (None, "until-found") and element.get("role") != "tabpanel":
        return True
    if _is_drawn_maths(element):
        return True
    return HIDDEN_STYLE.search(element.get("style") or "") is not None and element.find("math") is None


def _is_drawn_maths(element: Element) -> bool:
    """The glyphs that KaTeX and MathJax lay out, beside the formula that they were made from."""
    names = element.get("class") or ""
    if names.startswith("MathJax") or "mjx-chtml" in names:
        return any(map(inline.is_tex_script, islice(element.itersiblings(), 2)))
    return "katex-html" in names or element.tag == "mjx-math"


def text_of(element: Element | None, join: Callable[[list[str]], str] = join_lines) -> str:
    """An element's words on one line."""
    if element is None:
        return ""
    flow = _Flow()
    flow.gather(element)
    return one_line(join(flow.text.split("\u2028")))


def table_rows(name: str, table: Element, place: Callable[[Element], Span | Place]) -> tuple[list[Row], int | None]:
    """A table's rows, and how many of them it marks as headers."""
    rows = [row for row in _own_rows(table) if not is_unseen(row)]
    cells = [[cell for cell in row if cell.tag in ("td", "th") and not is_unseen(cell)] for row in rows]
    grid = spread(
        name,
        (
            [
                Cell(text_of(c, " ".join if c.tag == "th" else join_lines), _span(c, "colspan"), _span(c, "rowspan"))
                for c in row
            ]
            for row in cells
        ),
    )
    headers = 0
    for row, members, texts in zip(rows, cells, grid, strict=True):
        parent = row.getparent()
        in_head = parent is not None and parent.tag == "thead"
        if not (in_head or all(cell.tag == "th" or not text_of(cell) for cell in members)):
            break
        if headers and not in_head and len(set(texts)) == 1:
            break  # the first group's label
        headers += 1
    bold = [
        all(cell.tag == "th" or cell.find(".//b") is not None or cell.find(".//strong") is not None for cell in row)
        for row in cells
    ]
    labels_on_left = any(len(row) == 2 and (row[0].tag, row[1].tag) == ("th", "td") for row in cells)
    return list(map(Row, grid, map(place, rows), bold)), headers or (0 if labels_on_left else None)


def _line_of(element: Element) -> int:
    return cast("int | None", element.sourceline) or 0


def _own_rows(table: Element) -> list[Element]:
    return [row for row in table.iter("tr") if next(row.iterancestors("table")) is table]


def _span(cell: Element, name: str) -> int:
    written = (cell.get(name) or "").strip()
    return min(int(written[:6]), 1000) or (1000 if name == "rowspan" else 1) if written.isdecimal() else 1


def _is_layout(table: Element) -> bool:
    """Whether a table only arranges the page."""
    rows = _own_rows(table)
    if table.get("role") == "presentation" or all(len(row) < 2 for row in rows):
        return True
    if any(cell.tag == "th" for row in rows for cell in row):
        return False
    return len(rows) == 1 or next(table.iterdescendants("table", "pre", *_HEADINGS), None) is not None


class _Flow:
    """Inline text as it accumulates. U+2028 stands for a line break that the page shows."""

    def __init__(self) -> None:
        self.text = ""
        self.marks: list[Span] = []
        self.offsets: list[int] = []
        self.lines: list[int] = []
        self.line = 1
        self.on_block: Callable[[Element], None] | None = None
        self._in_code = False

    def add(self, text: str | None) -> None:
        if text:
            self.offsets.append(len(self.text))
            self.lines.append(self.line)
            self.text += text
            self.line += text.count("\n")

    def line_at(self, offset: int) -> int:
        piece = bisect_right(self.offsets, offset) - 1
        return self.lines[piece] + self.text.count("\n", self.offsets[piece], offset)

    def gather(self, element: Element) -> None:
        self.add(element.text)
        for child in element:
            self.line = max(self.line, _line_of(child))
            tag = child.tag
            if is_unseen(child):
                pass
            elif tag in _BLOCKS or tag in _HEADINGS:
                if self.on_block:
                    self.on_block(child)
                else:
                    self._block_in_line(child)
            elif tag == "br":
                self.add("\u2028")
            elif next(child.iterdescendants(*_BLOCKS, *_HEADINGS), None) is not None:
                self.gather(child)
            else:
                self._inline(child)
            self.add(child.tail)

    def _block_in_line(self, block: Element) -> None:
        edge = " " if block.tag in ("td", "th") else "\u2028"
        self.add(edge + (inline.task_state(block) if block.tag == "li" else ""))
        self.gather(block)
        if block.tag == "li" and block.getnext() is not None and self.text.rstrip()[-1:] not in ".,;:!?/":
            self.text = self.text.rstrip() + " /"  # or two items in lower case would run on as one
        self.add(edge)

    def _inline(self, element: Element) -> None:
        tag, start = element.tag, len(self.text)
        if (formula := inline.formula(element)) is not None:
            self.add(formula)
            return
        if tag == "img" and not self.on_block:
            parent = element.getparent()
            if parent is not None and parent.tag in ("td", "th") and not "".join(map(str, parent.itertext())).strip():
                self.add(element.get("alt"))  # a tick or a cross
        was_code = self._in_code
        self._in_code = was_code or tag in _CODE
        self.gather(element)
        self._in_code = was_code
        if not (written := self.text[start:]).strip():
            return
        if (shown := self._shown(element, written, self.text[start - 1 : start])) != written:
            self._replace(start, shown)
        if tag in _MARKING and shown.strip() == written.strip() and (tag != "a" or element.get("href")):
            self.marks.append((start, len(self.text)))

    def _shown(self, element: Element, written: str, before: str) -> str:
        tag = element.tag
        if inline.is_note_mark(element, written, before) or (tag == "a" and written.strip() in _PERMALINKS):
            return ""
        if inline.is_raised(element):
            return raised(written)
        if tag in _ENCLOSED:
            return _ENCLOSED[tag].format(written)
        if self._in_code:
            return written
        if tag in _CODE and "`" not in written:
            return f"`{written}`"
        if tag == "a" and element.get("href"):
            opening = " " if inline.is_glued(before, written) else ""
            return opening + written + (" " if inline.is_glued(written, element.tail or "", True) else "")
        return f" {written} " if inline.stands_apart(element) else written

    def _replace(self, start: int, text: str) -> None:
        self.text = self.text[:start] + text
        kept = bisect_right(self.offsets, start)
        del self.offsets[kept:], self.lines[kept:]
        self.marks = [mark for mark in self.marks if mark[1] <= start]


class BlockReader:
    def __init__(
        self, builder: Builder, place: Callable[[int], Place], on_heading: Callable[[str], None] | None = None
    ):
        """`place` names a line of the source."""
        self._builder = builder
        self._place = place
        self._on_heading = on_heading
        self._flow = _Flow()
        self._flow.on_block = self.read
        self._kind: Kind = "prose"
        self._term = ""
        self._label = ""
        """The number or the state of the list item whose first words are yet to come."""
        self._numbers: dict[Element, str] = {}

    def read(self, element: Element) -> None:
        self._flush()
        tag, builder = element.tag, self._builder
        if tag in _HEADINGS:
            text = text_of(element, " ".join)
            text, self._label = (self._label + text, "") if text else ("", self._label)
            if text and self._on_heading:
                self._on_heading(text)
            builder.heading(int(tag[1]), text, self._place_of(element))
        elif tag == "pre":
            builder.code(_verbatim(element), self._place_of(element))
        elif tag == "li" and element.find(".//cite") is not None and len(text := text_of(element, " ".join)) < 500:
            builder.row(text, self._place_of(element))  # the stops in a reference end no sentences
        elif tag == "table" and not _is_layout(element):
            builder.paragraph(text_of(element.find("caption")), self._place_of(element))
            add_table(builder, *table_rows(builder.name, element, self._place_of))
        elif (
            tag == "dt"
            and (following := element.getnext()) is not None
            and following.tag == "dd"
            and text_of(following)
        ):
            self._term = text_of(element).rstrip(": ")
        else:
            self._container(element)

    def _container(self, element: Element) -> None:
        tag, outer = element.tag, self._kind
        self._kind = "item" if tag in ("li", "dd") else outer
        if tag == "ol":
            self._numbers |= inline.item_numbers(element)
        elif tag == "li":
            self._label = self._numbers.pop(element, "") + inline.task_state(element)
        self._flow.gather(element)
        self._flush()
        self._kind = outer
        if tag == "li":
            self._label = ""
        if tag == "dd" and self._term:
            self._builder.paragraph(self._term, self._place_of(element), "item")
            self._term = ""

    def _place_of(self, element: Element) -> Place:
        return self._place(max(_line_of(element), 1))

    def _flush(self) -> None:
        flow = self._flow
        if flow.text.strip():
            source = re.sub(r"\n(?=[^\S\n]*+\n)", " ", flow.text)
            start = len(source) - len(source.lstrip())
            edits, marks = [], flow.marks
            opening = "" if source.startswith(self._label.strip() or "\0", start) else self._label
            if opening := opening + (self._term and f"{self._term}: "):
                edits = [(start, start + 1, opening + source[start])]
            self._term = self._label = ""
            breaks = [found.start() for found in re.finditer("(?<![,\u2028])\u2028(?!\\s*[a-z])", source)]
            reading = Reading(source, edits, marks)
            self._builder.prose(reading, 0, self._kind, breaks, lambda at: self._place(flow.line_at(at)))
        flow.text, flow.marks, flow.offsets, flow.lines = "", [], [], []


def _verbatim(element: Element) -> str:
    parts = [element.text or ""]
    for child in element:
        inner = "" if is_unseen(child) else _verbatim(child)
        is_line = child.tag == "div" or (child.tag == "code" and child.getnext() is not None)
        ends_line = child.tag == "br" or (is_line and not inner.endswith("\n") and not child.tail)
        parts += (inner, "\n" if ends_line else "", child.tail or "")
    return "".join(parts)
