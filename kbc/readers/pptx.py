"""PowerPoint decks: each slide's title, text, tables, chart values and speaker notes."""

from collections.abc import Iterator

from kbc.document import Document, Kind
from kbc.errors import SourceError
from kbc.readers.archive import Archive, Element, attribute, children, descendants, find, local_name
from kbc.readers.builder import Builder, Place
from kbc.readers.cell_formats import shown_number
from kbc.readers.equations import equation_text
from kbc.readers.limits import numbered, pages_without_text
from kbc.readers.numbering import SlideNumbering
from kbc.readers.reading import STRUCK_CLOSE, STRUCK_OPEN, Reading, Span, raised, unsymbol
from kbc.readers.tables import Cell, Row, add_table, join_lines, row_text, spread

_FURNITURE = ("sldNum", "ftr", "hdr", "dt", "sldImg")


def read(name: str, data: bytes) -> Document:
    archive = Archive(name, data)
    builder = Builder(name)
    builder.metadata = archive.office_metadata()
    path, presentation = archive.main_part("presentation")
    related = archive.relations(path)
    entries = children(find(presentation, "sldIdLst"), "sldId")
    pictures_only, hidden = [], []
    for number, entry in enumerate(entries, 1):
        slide_path = related[next(str(value) for key, value in entry.items() if str(key).endswith("}id"))]
        slide = archive.xml(slide_path)
        if attribute(slide, "show") in ("0", "false"):
            hidden.append(number)
            continue
        before = builder.size
        _read_slide(archive, builder, slide_path, slide, number)
        if builder.size == before and any(True for _ in descendants(slide, "blip")):
            pictures_only.append(number)
    if pictures_only and not builder.size:
        raise SourceError(f"{name} holds only pictures, as if scanned.", "Run OCR on them first.")
    if pictures_only:
        builder.warnings.append(pages_without_text("slide", pictures_only))
    if hidden:
        builder.warnings.append(f"Hidden slides are not read: {numbered('slide', hidden)}.")
    return builder.finish(titled=False)


def _read_slide(archive: Archive, builder: Builder, path: str, slide: Element, number: int) -> None:
    place = (f" slide {number}", "")
    related = archive.relations(path)
    shapes = list(_shapes(find(slide, "cSld/spTree")))
    titles = [shape for shape in shapes if _role(shape) in ("title", "ctrTitle")]
    title = " ".join(_text(paragraph)[0] for shape in titles for paragraph in descendants(shape, "p"))
    if number == 1 and title.strip():
        builder.metadata.title = title
    if title.strip():
        builder.heading(1, title, place, keep=True)
    else:
        builder.close_sections()
    for shape in shapes:
        if shape not in titles and _role(shape) not in _FURNITURE:
            _read_shape(archive, builder, shape, related, place)
    for shape in _shapes(find(archive.optional_xml(related.get("notesSlide", "")), "cSld/spTree")):
        if _role(shape) not in _FURNITURE:
            _paragraphs(builder, shape, (f" slide {number} notes", ""), bulleted=False)


def _read_shape(archive: Archive, builder: Builder, shape: Element, related: dict[str, str], place: Place) -> None:
    if local_name(shape) != "graphicFrame":
        _paragraphs(builder, shape, place, bulleted=_role(shape) in ("body", "obj"))
    for table in descendants(shape, "tbl"):
        _table(builder, table, place)
    for chart in descendants(shape, "chart"):
        _chart(builder, archive.optional_xml(related.get(attribute(chart, "id"), "")), place)
    for diagram in descendants(shape, "relIds"):
        _paragraphs(builder, archive.optional_xml(related.get(attribute(diagram, "dm"), "")), place, bulleted=True)


def _shapes(tree: Element | None) -> Iterator[Element]:
    for child in [] if tree is None else tree:
        tag = local_name(child)
        if attribute(child.find("*/{*}cNvPr"), "hidden") in ("1", "true"):
            continue
        if tag in ("grpSp", "AlternateContent", "Choice"):
            yield from _shapes(child)
        elif tag in ("sp", "graphicFrame"):
            yield child


def _role(shape: Element) -> str:
    return next((attribute(placeholder, "type", "obj") for placeholder in descendants(shape, "ph")), "")


def _text(paragraph: Element) -> tuple[str, list[Span]]:
    text = ""
    marks: list[Span] = []
    for run in paragraph:
        style = find(run, "rPr")
        written = unsymbol("".join(part.text or "" for part in children(run, "t")))
        written += "".join(map(equation_text, descendants(run, "oMath"))) + ("\n" if local_name(run) == "br" else "")
        if attribute(style, "baseline", "0")[0] not in "-0":
            written = raised(written)
        if attribute(style, "strike", "noStrike") != "noStrike" and written.strip():
            written = STRUCK_OPEN + written + STRUCK_CLOSE
        if attribute(style, "b") in ("1", "true") or find(style, "hlinkClick") is not None:
            start = marks.pop()[0] if marks and marks[-1][1] == len(text) else len(text)
            marks.append((start, len(text) + len(written)))
        text += written
    return text, marks


def _paragraphs(builder: Builder, shape: Element | None, place: Place, bulleted: bool) -> None:
    paragraphs, numbering = list(descendants(shape, "p")), SlideNumbering()
    for paragraph in paragraphs:
        has_bullet = find(paragraph, "pPr/buChar") is not None or find(paragraph, "pPr/buAutoNum") is not None
        inherits_one = bulleted and len(paragraphs) > 1 and find(paragraph, "pPr/buNone") is None
        kind: Kind = "item" if has_bullet or inherits_one else "prose"
        text, marks = _text(paragraph)
        label = numbering.next_label(paragraph) if text.strip() else ""
        reading = Reading(text, [(0, 1, f"{label} {text[0]}")] if label else [], marks)
        builder.prose(reading, kind=kind, locate=lambda _: place)


def _table(builder: Builder, table: Element, place: Place) -> None:
    rows = [
        [
            Cell(
                join_lines([_text(paragraph)[0] for paragraph in descendants(cell, "p")]),
                int(attribute(cell, "gridSpan", "1")),
                int(attribute(cell, "rowSpan", "1")),
            )
            for cell in children(row, "tc")
            if not {attribute(cell, "hMerge"), attribute(cell, "vMerge")} & {"1", "true"}
        ]
        for row in children(table, "tr")
    ]
    has_header = attribute(find(table, "tblPr"), "firstRow") in ("1", "true")
    grid = spread(builder.name, rows)
    add_table(builder, [Row(cells, place, has_header and not at) for at, cells in enumerate(grid)])


def _chart(builder: Builder, chart: Element | None, place: Place) -> None:
    title = "".join(part.text or "" for part in descendants(find(chart, "chart/title"), "t"))
    for series in descendants(chart, "ser"):
        name = " ".join(value.text or "" for value in descendants(find(series, "tx"), "v"))
        labels = _points(find(series, "cat")) or _points(find(series, "xVal"))
        for index, value in (_points(find(series, "val")) or _points(find(series, "yVal"))).items():
            builder.row(row_text(["Chart", "Category", name or "Value"], [title, labels.get(index, ""), value]), place)


def _points(source: Element | None) -> dict[str, str]:
    code = next((found.text or "" for found in descendants(source, "formatCode")), "")
    points: dict[str, str] = {}
    for point in descendants(source, "pt"):
        value = "".join(part.text or "" for part in children(point, "v"))
        if code and value.lstrip("-")[:1].isdigit():
            value = shown_number(float(value), attribute(point, "formatCode", code))
        index = attribute(point, "idx")
        points[index] = f"{value} {points.get(index, '')}".strip()
    return points
