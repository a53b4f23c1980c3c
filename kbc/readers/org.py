"""Org files, as Org would export them: no drawers, comments, or subtrees marked noexport or COMMENT."""

import re
from collections.abc import Callable

from kbc.document import Document, Kind
from kbc.readers.builder import Builder
from kbc.readers.decoding import decode
from kbc.readers.nested import local_picture
from kbc.readers.reading import STRUCK_CLOSE, STRUCK_OPEN, Edit, Reading, Span
from kbc.readers.tables import Row, add_table

_KEYWORD = re.compile(r"(?im)^[ \t]*#\+(\w+):[ \t]*(.*)")
_HEADLINE = re.compile(r"(\*+)[ \t]+(.*?)(?:[ \t]+(:[\w@#%:]+:))?[ \t]*$")
_BLOCK = re.compile(r"(?i)\s*#\+begin_(\w+)")
_DRAWER = re.compile(r"\s*:(?!END:)[\w-]+:\s*$", re.IGNORECASE)
_UNSEEN = re.compile(r"\s*(?:#(?:\s|$|\+)|CLOCK:|-{5,}\s*$|$)")
_PLANNING = re.compile(r"\b(SCHEDULED|DEADLINE|CLOSED): *[<\[]([^>\]]+)[>\]]")
_ITEM = re.compile(r"(?:\s*[-+]|\s+\*|\s*(?P<number>\d+[.)]))[ \t]+(?:\[(?P<box>[ Xx-])\][ \t]+)?")
_FIXED = re.compile(r"\s*:(?: |$)")
_MATHS = re.compile(r"\s*(?:\\begin\{(?P<name>[\w*]+)\}|\\\[|\$\$)")
_DISPLAYS = ("equation", "align", "gather", "multline")
_INLINE = re.compile(
    r"(?P<maths>\\\(.+?\\\)|\$[^\s$][^$]*(?<!\s)\$(?!\d))"
    r"|\[\[(?P<target>[^\]\[]+)\](?:\[(?P<label>[^\]\[]+)\])?\]|(?P<note>\[fn:[\w-]*(?::(?P<aside>[^\]\[]*))?\])"
    r"|(?<![^\s({'\"-])(?P<sign>[*/_=~+])(?P<inner>[^\s*](?:[^\n]{0,300}?(?:\n[^\n]{0,300}?)??\S)??)(?P=sign)"
    r"(?![^\s.,;:!?')}\"\[-])|(?P<term> ::(?=\s))|[<\[](?P<day>\d{4}-\d\d-\d\d[^>\]\n]{0,25})[>\]]|\\\\(?=\n)"
)
_PICTURE = re.compile(r"(?i).*\.(?:png|jpe?g|gif|svg|webp)")


def read(name: str, data: bytes) -> Document:
    builder = Builder(name, *decode(name, data))
    _Reader(builder).read()
    return builder.finish(titled=bool(builder.metadata.title))


def _inline(source: str, start: int = 0, end: int | None = None) -> tuple[list[Edit], list[Span]]:
    edits: list[Edit] = []
    marks: list[Span] = []
    for found in _INLINE.finditer(source, start, len(source) if end is None else end):
        if sign := found["sign"]:
            opening, closing = {"=": "``", "~": "``", "+": (STRUCK_OPEN, STRUCK_CLOSE)}.get(sign, ("", ""))
            edits += [(found.start(), found.start("inner"), opening), (found.end("inner"), found.end(), closing)]
            edits += [] if sign in "=~" else _inline(" " * found.start("inner") + found["inner"])[0]
        elif found["maths"]:
            signs = [(found.start(), found.start() + 2, "$"), (found.end() - 2, found.end(), "$")]
            edits += signs if found[0][0] == "\\" else []
        else:
            edits.append((*found.span(), _shown(found)))
        if sign == "*" or found["target"]:
            marks.append(found.span())
    return edits, marks


def _shown(found: re.Match[str]) -> str:
    if target := found["target"]:
        return found["label"] or ("" if _PICTURE.fullmatch(target) else re.sub(r"^(?:file:|roam:|[*#])", "", target))
    if found["aside"]:
        return f" ({found['aside'].strip()})"
    return ":" if found["term"] else found["day"] or ""


def _plain(source: str) -> str:
    return Reading(source, _inline(source)[0]).text


class _Reader:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._source = builder.source or ""
        self._lines = self._source.split("\n")
        keywords = [(key.lower(), value) for key, value in _KEYWORD.findall(self._source)]
        builder.metadata.fill({key: _plain(value) for key, value in reversed(keywords)})
        self._excluded = {"noexport", "crypt", "ARCHIVE"}
        self._states = {"TODO": "To do", "DONE": "Done"}
        for key, value in keywords:
            words = [re.sub(r"\(.*", "", word) for word in value.split()]
            if key == "exclude_tags":
                self._excluded.update(words)
            elif key in ("todo", "seq_todo", "typ_todo"):
                self._states = {word: word.capitalize() for word in words if word != "|"} | self._states

    def read(self) -> None:
        at = 0
        while at < len(self._lines):
            at = self._element(at)

    def _element(self, at: int) -> int:
        """Reads what starts on a line, and returns the line after it."""
        line = self._lines[at]
        if headline := _HEADLINE.match(line):
            return self._headline(at, headline)
        if block := _BLOCK.match(line):
            return self._block(at, block[1].lower())
        if _DRAWER.match(line) and (end := self._find(at + 1, lambda text: text.strip().upper() == ":END:")):
            return end + 1
        if (caption := _KEYWORD.match(line)) and caption[1].lower() == "caption":
            self._prose(at, at + 1, "prose", [(0, caption.start(2), "")])
        elif _PLANNING.match(line.lstrip()):
            dates = (f"{key.capitalize()}: {day}" for key, day in _PLANNING.findall(line))
            self._builder.row("; ".join(dates), self._span(at, at + 1))
        elif not _UNSEEN.match(line):
            return self._text(at)
        return at + 1

    def _text(self, at: int) -> int:
        line = self._lines[at]
        if line.lstrip().startswith("|"):
            return self._table(at)
        if _FIXED.match(line):
            end = self._run(at, lambda text: bool(_FIXED.match(text)))
            self._builder.code("\n".join(text.lstrip()[2:] for text in self._lines[at:end]), self._span(at, end))
            return end
        if (maths := _MATHS.match(line)) and (maths["name"] or "equation").startswith(_DISPLAYS):
            closing = f"\\end{{{maths['name']}}}" if maths["name"] else "\\]" if "[" in maths[0] else "$$"
            last = at if closing in line[maths.end() :] else self._find(at + 1, lambda text: closing in text)
            if last is not None:
                start, stop = self._span(at, last + 1)
                source = self._source[start:stop]
                formula = source.strip().removeprefix(maths[0].strip()).replace(closing, "")
                formula = (
                    f"\\begin{{aligned}} {formula} \\end{{aligned}}"
                    if "&" in formula and "align" in closing
                    else formula
                )
                self._builder.prose(Reading(source, [(0, len(source), f"${' '.join(formula.split())}$")]), start)
                return last + 1
        end = self._run(at + 1, lambda text: not _starts_element(text))
        item = _ITEM.match(line)
        self._prose(at, end, "item" if item else "prose", [(0, item.end(), _item_label(item))] if item else [])
        return end

    def _headline(self, at: int, headline: re.Match[str]) -> int:
        level, text = len(headline[1]), headline[2]
        first, _, rest = text.partition(" ")
        state = self._states.get(first, "")
        text = re.sub(r"^\[#\w+\] *| *\[\d*(?:%|/\d*)\]", "", rest.lstrip() if state else text)
        if text.split()[:1] == ["COMMENT"] or self._excluded.intersection((headline[3] or "").split(":")):
            return self._run(at + 1, lambda line: not re.match(rf"\*{{1,{level}}}[ \t]", line))
        # An outline's leaves are what it says, however short they are.
        self._builder.heading(
            level, f"{state}: {_plain(text)}" if state else _plain(text), self._span(at, at + 1), True
        )
        return at + 1

    def _block(self, at: int, kind: str) -> int:
        end = self._find(at + 1, lambda line: line.strip().lower() == f"#+end_{kind}")
        if end is None or kind not in ("src", "example", "comment", "export"):
            return at + 1  # a quotation or the like holds ordinary text
        if kind in ("src", "example") and not re.search(r":exports\s+none", self._lines[at]):
            code = re.sub(r"(?m)^(\s*),(?=\*|#\+)", r"\1", "\n".join(self._lines[at + 1 : end]))
            self._builder.code(code, self._span(at, end + 1))
        return end + 1

    def _table(self, at: int) -> int:
        end = self._run(at, lambda line: line.lstrip().startswith("|"))
        rows: list[Row] = []
        headers = None
        for number in range(at, end):
            line = self._lines[number].strip()
            cells = [_plain(cell.strip()) for cell in line[1:].removesuffix("|").split("|")]
            if line.startswith("|-"):
                headers = headers or (len(rows) if number < end - 1 else 0) or None
            elif not all(re.fullmatch(r"(?:<[lrc]?\d*>)?", cell) for cell in cells):
                rows.append(Row(cells, self._span(number, number + 1)))
        add_table(self._builder, rows, headers)
        return end

    def _prose(self, at: int, end: int, kind: Kind, edits: list[Edit]) -> None:
        start, stop = self._span(at, end)
        source = self._source[start:stop]
        for link in re.findall(r"\[\[(?:file:)?([^\]\[]+)\]\]", source):
            self._builder.images += local_picture(link)
        inner, marks = _inline(source, edits[0][1] if edits else 0)
        self._builder.prose(Reading(source, edits + inner, marks), start, kind)

    def _span(self, at: int, end: int) -> Span:
        return self._builder.line_starts[at], self._builder.line_starts[end] - 1

    def _run(self, at: int, belongs: Callable[[str], bool]) -> int:
        return next((end for end in range(at, len(self._lines)) if not belongs(self._lines[end])), len(self._lines))

    def _find(self, at: int, matches: Callable[[str], bool]) -> int | None:
        """No block reaches past a headline."""
        end = self._run(at, lambda line: not matches(line) and not _HEADLINE.match(line))
        return end if end < len(self._lines) and matches(self._lines[end]) else None


def _starts_element(line: str) -> bool:
    patterns = (_HEADLINE, _UNSEEN, _DRAWER, _ITEM, _FIXED, _MATHS)
    return line.lstrip().startswith(("|", "[fn:")) or any(pattern.match(line) for pattern in patterns)


def _item_label(item: re.Match[str]) -> str:
    state = {None: "", " ": "To do: ", "-": "Partly done: "}.get(item["box"], "Done: ")
    return f"{item['number']} {state}" if item["number"] else state
