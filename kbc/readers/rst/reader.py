"""reStructuredText, line by line. docutils' full parser is several times slower and keeps no offsets."""

import re
from textwrap import dedent

from kbc.document import Document, Kind
from kbc.readers.builder import Builder
from kbc.readers.decoding import decode
from kbc.readers.metadata import read_header
from kbc.readers.reading import Reading, Span, one_line
from kbc.readers.rst.inline import inline_edits
from kbc.readers.rst.tables import Table, csv_table, drawn_table, list_table
from kbc.readers.tables import Row, add_table

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1+")
_BULLET = re.compile(
    r"(?:[-*+•‣]|(?P<number>\(?(?:\d{1,3}|[a-zA-Z#]|[ivx]{2,4})\)|(?:\d{1,3}|[a-zA-Z#]|[ivx]{2,4})\.))(?:\s+|$)"
)
_FIELD = re.compile(r":([^:`\s][^:`]{0,80}):(?:\s+|$)")
_DIRECTIVE = re.compile(r"\.\.\s+([\w.:+-]+?) ?::(?:\s+|$)")
_IN_CELL = re.compile(r"\.\. (?:code-block|code|image)::.*")
_FOOTNOTE = re.compile(r"\.\.\s+\[[^\]\s]+\](?:\s+|$)")
_SIMPLE_BORDER = re.compile(r"=+(?: +=+)+")
_GRID_BORDER = re.compile(r"\+-[-+]+-\+")
_TARGET = re.compile(r"\.\. +_`?([^:`\n]+)`?:|\n([^\n]+)\n[-=~^'\"*+#]{3}")
_SUBSTITUTION = re.compile(r"\.\. +\|([^|\n]+)\| +(\w+):: *(.*(?:\n +[^\s:.].*)*)")
_CODE = re.compile(
    r"code|code-block|sourcecode|parsed-literal|math|doctest|test(?:code|output)|productionlist|grammar-snippet"
)
_UNSEEN = re.compile(
    r"image|contents|toctree|include|literalinclude|raw|index|meta|highlight|sectnum|role|default-role|target-notes"
    r"|class|rst-class|(?:py:)?(?:current)?module|testsetup|testcleanup|tabularcolumns|graphviz|mermaid|auto\w+"
)
_ARGUMENT_UNSEEN = ("figure", "container", "only", "tab-set", "glossary", "hlist")
_VERSION_NOTES = {"versionadded": "Added in version", "versionchanged": "Changed in version"}
_VERSION_NOTES |= {"deprecated": "Deprecated since version", "versionremoved": "Removed in version"}


def read(name: str, data: bytes) -> Document:
    builder = Builder(name, *decode(name, data))
    _Reader(builder).read()
    return builder.finish()


class _Reader:
    """Each method that reads a construct takes its first line and returns the line after it."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.text = text = builder.source or ""
        self.starts = builder.line_starts
        # List and directive markers are blanked in `lines` as they are read, which keeps every offset.
        self.lines = text.split("\n")
        self.count = len(self.lines)
        self.bare = [line.strip() for line in self.lines] + ["", ""]
        self.targets = {(link or title).strip().lower() for link, title in _TARGET.findall(text)}
        self.targets |= {name.lower() for name in re.findall(r"`(\w[\w.-]*)\s+<", text)}
        self.substitutions: dict[str, str] = {}
        for name, kind, value in _SUBSTITUTION.findall(text):
            self.substitutions[name] = self._plain(value) if kind == "replace" else _characters(kind, value)
        self.styles: list[tuple[str, bool]] = []
        self.item_indents: list[int] = []
        self.numbers: dict[int, str] = {}
        """What stands before the item that starts on a line."""
        self.counts: dict[int, int] = {}
        """By indentation, the last number of each open list."""
        self.has_prose = False

    def read(self) -> None:
        body, fields = read_header(self.text, self.builder.metadata, self._plain)
        self.builder.row(fields, (0, body))
        at = self.text.count("\n", 0, body) + (0 < body == len(self.text))
        while at < self.count:
            at = self._block(at) if self.bare[at] else at + 1

    def _block(self, at: int) -> int:
        line, indent = self.bare[at], self._indent(at)
        self._close_lists(line, indent)
        if after := self._heading(at):
            return after
        if line[0].isalpha() and line[1:2].isalpha() and line[0] not in "ivx":
            return self._paragraph(at)
        if line.startswith((".. ", "..\t", "__ ")) or line == "..":
            return self._explicit(at)
        if _SIMPLE_BORDER.fullmatch(line) or _GRID_BORDER.fullmatch(line):
            return self._drawn_table(at)
        if line.startswith(">>>"):
            return self._code(at, self._blank_after(at))
        if (bullet := _BULLET.match(line)) and not self._only_looks_numbered(at, bullet):
            self.numbers[at] = self._item_number(bullet[0].strip(), indent)
            self._blank(at, bullet.end())
            self.item_indents.append(indent + 1)
            return at
        if field := _FIELD.match(line):
            return self._field(at, field)
        if line.startswith("| ") or line == "|":
            self._blank(at, 1)
            return self._prose(at, self._indented_end(at, indent, stop_at_blank=True))
        return self._paragraph(at)

    def _close_lists(self, line: str, indent: int) -> None:
        while self.item_indents and indent < self.item_indents[-1]:
            self.item_indents.pop()
        if self.counts and not _BULLET.match(line):
            self.counts = {outer: count for outer, count in self.counts.items() if outer < indent}

    def _item_number(self, marker: str, indent: int) -> str:
        """Empty for a bullet. "#." counts on from the item before."""
        written = marker.strip("().")
        count = int(written) if written.isdecimal() else self.counts.get(indent, 0) + 1
        self.counts = {outer: held for outer, held in self.counts.items() if outer < indent} | {indent: count}
        return marker.replace("#", str(count)) if marker[-1] in ".)" else ""

    def _indent(self, at: int) -> int:
        line = self.lines[at]
        width = len(line) - len(line.lstrip())
        return len(line[:width].expandtabs()) if "\t" in line else width

    def _blank(self, at: int, length: int) -> None:
        line = self.lines[at]
        start = len(line) - len(line.lstrip())
        self.lines[at] = line[:start] + re.sub(r"\S", " ", line[start : start + length]) + line[start + length :]
        self.bare[at] = self.lines[at].strip()

    def _blank_after(self, at: int) -> int:
        return self.bare.index("", at)

    def _indented_end(self, at: int, indent: int, stop_at_blank: bool = False) -> int:
        """The line after the last of those below `at` that are indented further than `indent`."""
        end = at + 1
        for number in range(at + 1, self.count):
            if self.bare[number]:
                if self._indent(number) <= indent:
                    break
                end = number + 1
            elif stop_at_blank:
                break
        return end

    def _span(self, first: int, end: int) -> Span:
        return self.starts[first], self.starts[min(end, self.count)] - 1

    def _plain(self, source: str) -> str:
        return one_line(Reading(source, inline_edits(source, self.targets, self.substitutions)[0]).text)

    def _only_looks_numbered(self, at: int, bullet: re.Match[str]) -> bool:
        """As in a paragraph that starts "A. Einstein was"."""
        following = self.bare[at + 1]
        if not bullet["number"] or not following or _BULLET.match(following):
            return False
        return self._indent(at + 1) <= self._indent(at)

    def _heading(self, at: int) -> int:
        line, below = self.bare[at], self.bare[at + 1]
        overlined = line == self.bare[at + 2] and bool(below) and _ADORNMENT.fullmatch(line) is not None
        if not overlined and not (
            below[:1] == below[-1:] and _ADORNMENT.fullmatch(below) and len(below) >= min(len(line), 4)
        ):
            return 0
        if self._indent(at) or (not overlined and self._indent(at + 1)):
            return 0
        style = (line[0] if overlined else below[0], overlined)
        if style not in self.styles:
            self.styles.append(style)
        title = at + overlined
        self.builder.heading(self.styles.index(style) + 1, self._plain(self.bare[title]), self._span(title, title + 1))
        return title + 2

    def _paragraph(self, at: int) -> int:
        indent = self._indent(at)
        end = at + 1
        is_term = bool(self.bare[end]) and self._indent(end) > indent and not self.bare[at].endswith("::")
        if is_term:
            if _BULLET.match(self.bare[end]) or self.bare[end].startswith((".. ", ">>>")):
                return self._prose(at, end)
            indent = self._indent(end)
        while self.bare[end]:
            here = self._indent(end)
            if here != indent and (here < indent or self.bare[end - 1].endswith(":") or _BULLET.match(self.bare[end])):
                break
            end += 1
        self._prose(at, end, is_term)
        return self._literal(end, indent) if self.bare[end - 1].endswith("::") else end

    def _prose(self, at: int, end: int, is_term: bool = False, label: tuple[int, int, str] | None = None) -> int:
        source = "\n".join(self.lines[at:end]).rstrip()
        edits, marks = inline_edits(source, self.targets, self.substitutions)
        if source.endswith("::"):
            edits.append((len(source) - (1 if source[-3:-2].strip() else 2), len(source), ""))
        if is_term:
            term_end = len(self.lines[at].rstrip())
            if self.bare[at].rstrip("*`")[-1:] not in ":.?!,":
                edits.append((term_end, term_end + 1, ": "))
                marks.append((0, term_end))
        if label:
            edits.append(label)
        if number := self.numbers.get(at):
            start = len(source) - len(source.lstrip())
            edits.append((start - 1, start, f"{number} "))
        kind: Kind = "item" if self.item_indents or is_term else "prose"
        self.builder.prose(Reading(source, edits, marks), self.starts[at], kind)
        self.has_prose = True
        return end

    def _literal(self, at: int, indent: int) -> int:
        end = self._indented_end(at - 1, indent)
        if end == at and self.bare[at + 1][:1] in (">", "$", "%", "|", "#"):
            end = self._blank_after(at + 1)  # quoted instead of indented
        return self._code(at, end)

    def _code(self, at: int, end: int) -> int:
        if at < end:
            self.builder.code(dedent("\n".join(self.lines[at:end])), self._span(at, end))
        return end

    def _field(self, at: int, field: re.Match[str]) -> int:
        end = self._indented_end(at, self._indent(at), stop_at_blank=True)
        value = self._plain("\n".join(self.bare[at:end])[field.end() :])
        if not self.has_prose and self.builder.metadata.fill({field[1].lower(): value}):
            return end
        if value or self.has_prose:
            self.builder.row(f"{self._plain(field[1])}: {value}", self._span(at, end))
        return self._literal(end, self._indent(end - 1)) if value.endswith("::") else end

    def _explicit(self, at: int) -> int:
        line, indent = self.bare[at], self._indent(at)
        if note := _FOOTNOTE.match(line):
            self._blank(at, note.end())
            self.item_indents.append(indent + 1)
            return self._prose(at, self._indented_end(at, indent, stop_at_blank=True))
        if directive := _DIRECTIVE.match(line):
            return self._directive(at, directive)
        # Comments, link targets and substitutions. An empty comment takes nothing with it.
        is_comment = not line.startswith((".. _", ".. |", "__ ")) and (line != ".." or bool(self.bare[at + 1]))
        return self._indented_end(at, indent, stop_at_blank=not is_comment)

    def _directive(self, at: int, directive: re.Match[str]) -> int:
        name, indent = directive[1].lower(), self._indent(at)
        argument = self.bare[at][directive.end() :]
        end = self._indented_end(at, indent)
        if _UNSEEN.fullmatch(name) and not (name == "class" and "(" in argument):
            return at + 1 if name.endswith("class") and not name.startswith("auto") else end
        is_code = _CODE.fullmatch(name)
        head_end = at + 1
        while not is_code and head_end < end and self.bare[head_end] and not _FIELD.match(self.bare[head_end]):
            head_end += 1
        options, body = self._options(head_end, end)
        if name == "math":
            formula = " ".join(" ".join([argument, *self.bare[body:end]]).split())
            start, stop = self._span(at, end)
            self.builder.prose(Reading(self.text[start:stop], [(0, stop - start, f"${formula}$")]), start)
            return end
        if is_code:
            return self._code(body, end)
        self._blank(at, directive.end())
        if name in _VERSION_NOTES and argument:
            start = len(self.lines[at]) - len(self.lines[at].lstrip())
            version = argument.split()[0]
            label = f"{_VERSION_NOTES[name]} {version}{'.' if argument == version and end == at + 1 else ':'}"
            self._prose(at, head_end, label=(start, start + len(version), label))
        elif name not in _ARGUMENT_UNSEEN:
            if not argument and body == head_end:
                return at + 1
            self._prose(at, head_end)
            if self.bare[head_end - 1].endswith("::") and head_end > at + 1:
                return self._literal(head_end, self._indent(head_end - 1))
        if name in ("list-table", "csv-table"):
            parse = list_table if name == "list-table" else csv_table
            return self._table(parse(self.lines[body:end], options), body, end)
        return body

    def _options(self, at: int, end: int) -> tuple[dict[str, str], int]:
        """A directive's options, and the line after them."""
        options: dict[str, str] = {}
        while at < end and (option := _FIELD.match(self.bare[at])):
            following = self._indented_end(at, self._indent(at), stop_at_blank=True)
            options[option[1]] = " ".join(self.bare[at:following])[option.end() :]
            at = following
        return options, at

    def _drawn_table(self, at: int) -> int:
        end = self._blank_after(at)
        if self.bare[at][0] == "=":
            borders = (number for number in range(at + 1, self.count) if _SIMPLE_BORDER.fullmatch(self.bare[number]))
            for count, number in enumerate(borders, 1):
                if count == 2 or not self.bare[number + 1]:
                    end = number + 1
                    break
        return self._table(drawn_table(self.builder.name, self.lines[at:end]), at, end)

    def _table(self, table: Table | None, at: int, end: int) -> int:
        if table is None:
            return self._code(at, end)  # kept as drawn, so that no value gets the wrong header
        rows = [
            Row([self._plain(_IN_CELL.sub("", cell)) for cell in cells], self._span(at + first, at + last))
            for cells, (first, last) in zip(table.grid, table.lines, strict=True)
        ]
        add_table(self.builder, rows, table.header_rows or (None if len(table.grid and table.grid[0]) > 2 else 0))
        return end


def _characters(kind: str, codes: str) -> str:
    numbers = re.findall(r"(?:U\+|0x|\\u|&#x)([0-9A-Fa-f]{2,5})", codes) if kind == "unicode" else []
    return "".join(chr(int(number, 16)) for number in numbers)
