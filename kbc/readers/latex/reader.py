"""A LaTeX file's sections, paragraphs, lists, tables and displayed mathematics. pylatexenc parses it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from pylatexenc import latexwalker

from kbc.document import Document, Kind
from kbc.readers.builder import Builder, Place, line_place
from kbc.readers.decoding import decode
from kbc.readers.latex.inline import Node, arguments, macro_name, option, parse, text_of
from kbc.readers.latex.source import prepare
from kbc.readers.nested import local_picture
from kbc.readers.reading import Reading, Span
from kbc.readers.tables import Cell, Row, add_table, spread

_LEVELS = ("part", "chapter", "section", "subsection", "subsubsection", "frametitle", "paragraph", "subparagraph")
_MATHS = re.compile(r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath)\*?")
_TABLES = ("tabular", "tabular*", "tabularx", "longtable")
_DRAWINGS = ("tikzpicture", "picture", "filecontents", "CCSXML")
_CITED = re.compile(r"\s*\((?:see|e\.g\.|cf\.)?[\s,;]*\0[\s,;\0]*\)|\s*\0")
_BOOKTABS_TRIM = re.compile(r"(\\cmidrule)\([lr]+\)")


def read(name: str, data: bytes) -> Document:
    source, warnings = decode(name, data)
    text, listings = prepare(_BOOKTABS_TRIM.sub(r"\1", source))
    builder = Builder(name, None, warnings)
    nodes = parse(text.partition("\\end{document}")[0] + ("\\end{document}" if "\\end{document}" in text else ""))
    _describe(builder, nodes)
    body = next((node for node in nodes if getattr(node, "environmentname", "") == "document"), None)
    reader = _Reader(builder, text, listings)
    reader.walk(body.nodelist if body else nodes)
    reader.flush()
    for picture in (node for node in _all(nodes) if macro_name(node) == "includegraphics" and arguments(node)):
        builder.images += local_picture(arguments(picture)[0].latex_verbatim()[1:-1])
    if others := [text_of(arguments(n)) for n in _all(nodes) if macro_name(n) in ("input", "include", "subfile")]:
        builder.warnings.append(f"It includes {', '.join(others[:5])}; each is read only if it is in raw/ itself.")
    return builder.finish(titled=bool(builder.metadata.title))


def _all(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from _all(getattr(node, "nodelist", None) or [])


def _describe(builder: Builder, nodes: list[Node]) -> None:
    fields: dict[str, list[str]] = {"title": [], "author": [], "date": []}
    for node in _all(nodes):
        if macro_name(node) == "author" and arguments(node):
            # Below each name stands an address.
            people = re.split(r"\\[Aa][Nn][Dd]\b", arguments(node)[0].latex_verbatim()[1:-1])
            names = (re.sub(r"\$[^$]*\$", "", person.split("\\\\")[0]) for person in people)
            fields["author"] += [text_of(parse(name)).strip() for name in names]
        elif macro_name(node) in fields:
            fields[macro_name(node)] = [text_of(arguments(node))]
    builder.metadata.fill({key: ", ".join(filter(None, values)) for key, values in fields.items()})


class _Reader:
    def __init__(self, builder: Builder, source: str, listings: list[str]) -> None:
        self._builder, self._listings = builder, listings
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        self._text = ""
        self._starts: list[tuple[int, int]] = []
        """For each piece of `_text`, its offset there and its line in the file."""
        self._marks: list[Span] = []
        self._footnotes: list[Node] = []
        self._counts: list[int | None] = []
        """For each open list its last number, or None if it has no numbers."""

    def walk(self, nodes: list[Node]) -> None:
        for node in nodes:
            if isinstance(node, latexwalker.LatexCharsNode):
                self._characters(node)
            elif getattr(node, "displaytype", "") == "display" or _MATHS.fullmatch(
                getattr(node, "environmentname", "")
            ):
                self._display(node)
            elif isinstance(node, latexwalker.LatexEnvironmentNode):
                self.flush()
                self._environment(node)
                self.flush()
            elif isinstance(node, latexwalker.LatexGroupNode):
                self.walk(node.nodelist)
            elif not self._structure(node):
                start = len(self._text)
                self._add(text_of([node]), node.pos)
                if macro_name(node) == "textbf":
                    self._marks.append((start, len(self._text)))

    def flush(self) -> None:
        text, starts, footnotes = self._text, self._starts, self._footnotes
        kind: Kind = "item" if self._counts else "prose"

        def locate(offset: int) -> Place:
            offset += len(text[offset:]) - len(text[offset:].lstrip())
            start, line = starts[bisect_right(starts, (offset, 1 << 60)) - 1]
            return line_place(line + text.count("\n", start, offset))

        reading = Reading(text, [(*cited.span(), "") for cited in _CITED.finditer(text)], self._marks)
        self._builder.prose(reading, 0, kind, (), locate)
        self._text, self._starts, self._marks, self._footnotes = "", [], [], []
        for footnote in footnotes:
            self.walk(arguments(footnote))
            self.flush()

    def _line(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def _add(self, text: str, position: int) -> None:
        self._starts.append((len(self._text), self._line(position)))
        self._text += text

    def _characters(self, node: Node) -> None:
        position = node.pos
        for at, piece in enumerate(re.split(r"(\n[ \t]*\n\s*)", node.chars)):
            if at % 2:
                self.flush()
            else:
                self._add(piece, position)
            position += len(piece)

    def _structure(self, node: Node) -> bool:
        name, place = macro_name(node), line_place(self._line(node.pos))
        if name == "footnote":
            self._footnotes.append(node)
            return True
        if name not in (*_LEVELS, "item", "bibitem", "caption", "par", "kbclisting", "resizebox"):
            return False
        self.flush()
        if name in _LEVELS:
            self._builder.heading(_LEVELS.index(name) + 1, _CITED.sub("", text_of(arguments(node))), place)
        elif name == "item":
            self._add(self._item_label(node), node.pos + node.len)
        elif name == "kbclisting":
            self._builder.code(self._listings[int(text_of(arguments(node)))], place)
        elif name in ("caption", "resizebox"):
            self.walk(arguments(node)[-1:])
            self.flush()
        return True

    def _item_label(self, item: Node) -> str:
        if label := text_of([option(item)]).strip():
            return f"{label} " if label[-1] in ".):" else f"{label}: "
        if self._counts and (count := self._counts[-1]) is not None:
            self._counts[-1] = count + 1
            is_inner = sum(open_count is not None for open_count in self._counts) > 1
            return f"({chr(ord('a') + count % 26)}) " if is_inner else f"{count + 1}. "
        return ""

    def _display(self, node: Node) -> None:
        """A formula is part of the sentence that leads into it."""
        formula = "".join(child.latex_verbatim() for child in node.nodelist)
        formula = " ".join(re.sub(r"\\label\{[^{}]*\}|\\no(?:number|tag)|(?m:^\{\}\n)", "", formula).split())
        stop = formula[-1] if re.search(r"(?<!\\)(?<!\\right)[.,]$", formula) else ""
        formula = formula.removesuffix(stop).rstrip()
        if re.search(r"&|\\\\", formula) and not getattr(node, "environmentname", "equation").startswith("equation"):
            formula = f"\\begin{{aligned}} {formula} \\end{{aligned}}"
        self._add(f" ${formula}${stop} ", node.pos)

    def _environment(self, node: Node) -> None:
        name, builder = node.environmentname, self._builder
        if name in _TABLES:
            self._table(node)
        elif name in ("itemize", "enumerate", "description"):
            self._counts.append(0 if name == "enumerate" else None)
            self.walk(node.nodelist)
            self.flush()
            self._counts.pop()
        elif name in ("abstract", "thebibliography"):
            title = "Abstract" if name == "abstract" else "References"
            builder.heading(_LEVELS.index("section") + 1, title, line_place(self._line(node.pos)))
            builder.is_content = name == "abstract"
            self.walk(node.nodelist)
            self.flush()
            builder.close_sections(_LEVELS.index("section") + 1)
            builder.is_content = True
        elif name == "frame" and node.nodelist and isinstance(node.nodelist[0], latexwalker.LatexGroupNode):
            title = text_of(node.nodelist[:1])
            builder.heading(_LEVELS.index("frametitle") + 1, title, line_place(self._line(node.pos)))
            self.walk(node.nodelist[1:])
        elif name not in _DRAWINGS:
            self.walk(node.nodelist)

    def _table(self, table: Node) -> None:
        rows: list[list[list[Node]]] = [[[]]]
        for node in table.nodelist:
            if macro_name(node) in ("\\", "tabularnewline"):
                rows.append([[]])
            elif getattr(node, "specials_chars", "") == "&":
                rows[-1].append([])
            else:
                rows[-1][-1].append(node)
        rows = [row for row in rows if any(text_of(cell).strip() for cell in row)]
        places = [line_place(self._line(max(node.pos for cell in row for node in cell))) for row in rows]
        grid = spread(self._builder.name, ([_cell(cell) for cell in row] for row in rows))
        for at, row in enumerate(rows):
            for below in grid[at + 1 : at + _count(row[0], "multirow")]:
                below[0] = below[0] or grid[at][0]
        add_table(self._builder, list(map(Row, grid, places)), expects_header=True)


def _cell(nodes: list[Node]) -> Cell:
    return Cell(_CITED.sub("", text_of(nodes)).strip(), _count(nodes, "multicolumn"))


def _count(cell: list[Node], macro: str) -> int:
    """How many columns or rows the cell covers."""
    counts = [text_of(arguments(node)[:1]).strip() for node in cell if macro_name(node) == macro]
    return int(counts[0]) if counts and counts[0].isdecimal() else 1
