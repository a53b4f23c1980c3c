"""Word documents as they read with all tracked changes accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kbc.document import Document
from kbc.errors import SourceError
from kbc.readers.archive import Archive, Element, attribute, children, descendants, find, local_name
from kbc.readers.builder import Builder, Place
from kbc.readers.equations import equation_text
from kbc.readers.numbering import WordNumbering
from kbc.readers.reading import STRUCK_CLOSE, STRUCK_OPEN, Reading, Span, raised, unsymbol
from kbc.readers.tables import Cell, Row, add_table, join_lines, spread

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "Fallback", "rt", "sdtPr"}
_UNSHADED = ("", "auto", "FFFFFF")
_CONTENTS_STYLE = re.compile(r"toc \d|toc heading|table of figures")
_CODE_STYLE = re.compile(r"source ?code|code(?: block)?|html preformatted|preformatted text|macro")


def read(name: str, data: bytes) -> Document:
    return _Reader(Archive(name, data)).read()


@dataclass
class _Text:
    """One paragraph's runs."""

    text: str = ""
    marks: list[Span] = field(default_factory=list)
    page_starts: list[int] = field(default_factory=list)
    attached: list[Element] = field(default_factory=list)
    """Text boxes and notes, which are read after the paragraph."""

    @property
    def is_bold(self) -> bool:
        return any(self.text[start:end].strip() == self.text.strip() for start, end in self.marks)


class _Reader:
    def __init__(self, archive: Archive) -> None:
        self.builder = Builder(archive.name)
        self.builder.metadata = archive.office_metadata()
        path, self.root = archive.main_part("document")
        related = archive.relations(path)
        styles = children(archive.optional_xml(related.get("styles", "")), "style")
        self.styles = {attribute(style, "styleId"): style for style in styles}
        self.numbering = WordNumbering(archive.optional_xml(related.get("numbering", "")))
        self.notes = {
            (f"{kind}Reference", attribute(note, "id")): note
            for kind in ("footnote", "endnote")
            for note in children(archive.optional_xml(related.get(f"{kind}s", "")), kind)
        }
        # Word records where pages fell when it last saved. Without that, only paragraphs can be counted.
        self.knows_pages = any(True for _ in descendants(self.root, "lastRenderedPageBreak"))
        self.page = 1
        self.page_is_fresh = True
        self.paragraphs = 0
        self.code: list[str] = []
        self.code_place: Place = ("", "")

    def read(self) -> Document:
        self._blocks(find(self.root, "body"))
        self._flush_code()
        for tag, what in (("altChunk", "Embedded documents"), ("chart", "Charts"), ("relIds", "SmartArt diagrams")):
            if any(True for _ in descendants(self.root, tag)):
                self.builder.warnings.append(f"{what} in it were not read.")
        document = self.builder.finish()
        if not document.sentences and any(True for _ in descendants(self.root, "blip")):
            raise SourceError(f"{self.builder.name} holds only pictures, as if scanned.", "Run OCR on them first.")
        return document

    def _place(self, pages_on: int = 0) -> Place:
        return f" p. {self.page + pages_on}" if self.knows_pages else f" para. {max(self.paragraphs, 1)}", ""

    def _blocks(self, parent: Element | None) -> None:
        for block in _within(parent, ("p", "tbl")):
            if local_name(block) == "p":
                self._paragraph(block)
            else:
                self._flush_code()
                self._table(block)

    def _style_chain(self, paragraph: Element) -> list[Element]:
        chain = [paragraph]
        style = self.styles.get(attribute(find(paragraph, "pPr/pStyle"), "val"))
        while style is not None and style not in chain:
            chain.append(style)
            style = self.styles.get(attribute(find(style, "basedOn"), "val"))
        return chain

    def _paragraph(self, paragraph: Element) -> None:
        chain = self._style_chain(paragraph)
        style = attribute(find(chain[1], "name"), "val").lower() if len(chain) > 1 else ""
        content = _Text()
        self._runs(paragraph, content)
        label = self._label(chain, content)
        self.paragraphs += bool(content.text.strip())

        def locate(offset: int) -> Place:
            return self._place(sum(start <= offset for start in content.page_starts))

        if _CODE_STYLE.fullmatch(style):
            self.code_place = self.code_place if self.code else locate(0)
            self.code.append(content.text)
        elif content.text.strip() and not _CONTENTS_STYLE.fullmatch(style):
            self._flush_code()
            numbering = _inherited(chain, "pPr/numPr/numId")
            is_item = numbering not in ("", "0") or style.startswith("list ")
            level = _heading_level(chain, style, content, is_item)
            if level is not None:
                self.builder.heading(level, label + content.text, locate(0))
                if style == "title" and self.paragraphs <= 3:
                    self.builder.metadata.title = content.text
            else:
                breaks = [found.end() for found in re.finditer(r"\n(?![a-z])", content.text)]
                reading = Reading(content.text, [(0, 1, label + content.text[0])] if label else [], content.marks)
                self.builder.prose(reading, 0, "item" if is_item else "prose", breaks, locate)
        self.page += len(content.page_starts)
        for attached in content.attached:
            self._blocks(attached)

    def _label(self, chain: list[Element], content: _Text) -> str:
        """The paragraph's automatic number and a space. One that a tracked change deleted has none."""
        list_id = _inherited(chain, "pPr/numPr/numId")
        if not list_id or (find(chain[0], "pPr/rPr/del") is not None and not content.text.strip()):
            return ""
        style_id = attribute(find(chain[0], "pPr/pStyle"), "val")
        label = self.numbering.next_label(list_id, _inherited(chain, "pPr/numPr/ilvl"), style_id)
        return f"{label} " if label else ""

    def _flush_code(self) -> None:
        self.builder.code("\n".join(self.code), self.code_place)
        self.code = []

    def _runs(self, parent: Element, content: _Text) -> None:
        for child in parent:
            tag = local_name(child)
            start = len(content.text)
            if tag in _UNSEEN:
                continue
            if tag == "t":
                content.text += unsymbol(child.text or "")
                self.page_is_fresh = False
            elif tag == "lastRenderedPageBreak" or (tag == "br" and attribute(child, "type") == "page"):
                if tag == "br" or not self.page_is_fresh:
                    content.page_starts.append(start)
                content.text += "\n" if tag == "br" else ""
                self.page_is_fresh = True
            elif (characters := _characters(child, tag)) is not None:
                content.text += characters
            elif tag == "txbxContent":
                content.attached.append(child)
            elif (note := self.notes.pop((tag, attribute(child, "id")), None)) is not None:
                content.attached.append(note)
            elif not _is_on(child, "rPr/vanish"):
                self._runs(child, content)
                _format(child, content, start)

    def _table(self, table: Element) -> None:
        cell_rows: list[list[Cell]] = []
        bold: list[bool] = []
        places, attached = [], []
        rows = [row for row in _within(table, ("tr",)) if find(row, "trPr/del") is None]
        if all(len(list(_within(row, ("tc",)))) == 1 for row in rows):
            for row in rows:  # a box around ordinary text
                self._blocks(row)
            return
        for row in rows:
            cells = [Cell("")] * min(int(attribute(find(row, "trPr/gridBefore"), "val", "0")), 100)
            contents: list[_Text] = []
            for cell in _within(row, ("tc",)):
                text = self._cell_text(cell, contents)
                merge = find(cell, "tcPr/vMerge")
                if merge is not None and attribute(merge, "val") != "restart" and cell_rows:
                    text = _text_at(cell_rows[-1], sum(earlier.columns for earlier in cells))
                cells.append(Cell(text, int(attribute(find(cell, "tcPr/gridSpan"), "val", "1"))))
            self.paragraphs += 1
            starts = [start for content in contents for start in content.page_starts]
            places.append(self._place(0 in starts))
            self.page += bool(starts)
            cell_rows.append(cells)
            is_bold = all(content.is_bold for content in contents if content.text.strip())
            shaded = all(attribute(find(cell, "tcPr/shd"), "fill") not in _UNSHADED for cell in _within(row, ("tc",)))
            bold.append(is_bold or shaded or (not bold and self._styles_first_row(table)))
            attached += [element for content in contents for element in content.attached]
        marked = next((at for at, row in enumerate(rows) if not _is_on(row, "trPr/tblHeader")), 0)
        grid = spread(self.builder.name, cell_rows)
        add_table(self.builder, list(map(Row, grid, places, bold)), marked or None)
        for element in attached:
            self._blocks(element)

    def _styles_first_row(self, table: Element) -> bool:
        style = self.styles.get(attribute(find(table, "tblPr/tblStyle"), "val"))
        styled = any(attribute(part, "type") == "firstRow" for part in children(style, "tblStylePr"))
        return styled and attribute(find(table, "tblPr/tblLook"), "firstRow") not in ("0", "false")

    def _cell_text(self, cell: Element, contents: list[_Text]) -> str:
        parts = []
        for block in _within(cell, ("p", "tbl")):
            if local_name(block) == "p":
                contents.append(content := _Text())
                self._runs(block, content)
                parts.append(self._label(self._style_chain(block), content) + content.text)
            else:
                rows = (_within(row, ("tc",)) for row in _within(block, ("tr",)))
                parts.append(" / ".join(", ".join(self._cell_text(inner, contents) for inner in row) for row in rows))
        return join_lines(parts)


def _characters(element: Element, tag: str) -> str | None:
    if tag == "sym":
        return unsymbol(chr(int(attribute(element, "char", "20"), 16)), attribute(element, "font"))
    return equation_text(element) if tag == "oMath" else _CHARACTERS.get(tag)


def _within(parent: Element | None, wanted: tuple[str, ...]) -> Iterator[Element]:
    """The wanted children, seen through content controls and other wrappers."""
    for child in [] if parent is None else parent:
        if local_name(child) in wanted:
            yield child
        elif local_name(child) not in _UNSEEN:
            yield from _within(child, wanted)


def _is_on(element: Element, path: str) -> bool:
    setting = find(element, path)
    return setting is not None and attribute(setting, "val") not in ("0", "false", "off")


def _inherited(chain: list[Element], path: str) -> str:
    return next((value for link in chain if (value := attribute(find(link, path), "val"))), "")


def _heading_level(chain: list[Element], style: str, content: _Text, is_item: bool) -> int | None:
    text = content.text.strip()
    outline = _inherited(chain, "pPr/outlineLvl")
    if len(text) > 200:
        return None
    if style == "title":
        return 0
    if named := re.fullmatch(r"heading (\d)", style):
        return int(named[1])
    if text[-1] in ".,;:。":
        return None
    if outline.isdecimal() and int(outline) < 9:
        return int(outline) + 1
    # Many people make a heading by setting a line in bold.
    return 10 if content.is_bold and len(text) <= 80 and not is_item and ": " not in text else None


def _format(run: Element, content: _Text, start: int) -> None:
    written = content.text[start:]
    if not written:
        return
    if attribute(find(run, "rPr/vertAlign"), "val") == "superscript":
        content.text = content.text[:start] + raised(written)
    elif (_is_on(run, "rPr/strike") or _is_on(run, "rPr/dstrike")) and written.strip():
        content.text = content.text[:start] + STRUCK_OPEN + written + STRUCK_CLOSE
    elif _is_on(run, "rPr/b") or local_name(run) == "hyperlink":
        if content.marks and content.marks[-1][1] >= start:
            start = min(start, content.marks.pop()[0])
        content.marks.append((start, len(content.text)))


def _text_at(cells: list[Cell], column: int) -> str:
    for cell in cells:
        column -= cell.columns
        if column < 0:
            return cell.text
    return ""
