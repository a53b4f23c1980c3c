"""The one parser of pages. Every character of a page, seen or not, belongs to one statement."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import unquote

from kbc.markdown.blocks import HIDDEN, Block, read_blocks
from kbc.markdown.inline import links_in, plain_text
from kbc.wiki.citations import BLOCK_ID, Paragraph, Piece
from kbc.wiki.keys import FACT_ID, checksum, cited_key, uncited_key

Kind = Literal["sentence", "caption", "row", "columns", "heading", "callout", "code", "footnote", "value", "unseen"]

SYNTHESIS_LABEL = "synthesis, not evidence"
CONCLUSION_LABEL = "conclusion"

_LETTERS = {
    "sentence": "s",
    "caption": "p",
    "row": "r",
    "columns": "t",
    "heading": "h",
    "callout": "o",
    "code": "c",
    "unseen": "u",
}
_FOOTNOTE = re.compile(r"\[\^([^\]\s]+)\]:")
_IMAGE = re.compile(r"\s*!\[")
_BULLET = re.compile(r"^[\s>]*(?:[-*+]\s+)*")
_LAYOUT = str.maketrans("_'", '*"', "\\<>|")
_TAG = re.compile(r"(?<!\S)#(?!\d+\b)[\w/-]+")


@dataclass(slots=True)
class Statement:
    """A sentence, or several under one citation; a row, heading, caption or code block; a value of the front matter."""

    kind: Kind
    markdown: str
    """Exactly as it was typed."""
    text: str
    """What a reader sees in front of the citations."""
    facts: tuple[str, ...] = ()
    tail: str = ""
    """The brackets after them: an author and date, a filed question, or the mark of a conclusion."""
    line: int = 1
    """Where it starts in the file."""
    start: int = 0
    """The offset of `markdown` in the text that was parsed."""
    block: int = 0
    """Counts paragraphs, items, rows and the like."""
    section: tuple[str, ...] = ()
    """The headings above it, from the second level down."""
    name: str = ""
    """A value's key, a footnote's label, or a heading's # marks."""
    quoted: bool = False
    """Whether it stands in a block quote or a callout."""
    cells: tuple[str, ...] = ()
    """What a reader sees in each cell of a row or of a table's head."""
    columns: tuple[str, ...] = ()
    """The cells of the head above a row."""
    key: str = field(init=False)

    def __post_init__(self) -> None:
        if self.facts:
            self.key = cited_key(self.text, self.facts, self.tail, self.cells)
        else:
            self.key = uncited_key(self.name if self.kind in ("value", "footnote") else _LETTERS[self.kind], self.text)

    @property
    def end(self) -> int:
        return self.start + len(self.markdown)

    @property
    def last_line(self) -> int:
        return self.line + self.markdown.count("\n")

    @property
    def form(self) -> str:
        """A hash of all that was typed, addresses and comments too. Wrapping, bullets and escapes do not change it."""
        return form_of(self.markdown, self.key)

    @property
    def claim(self) -> str:
        """What it asserts, which a #tag does not."""
        return self.text if self.facts or "#" not in self.text else " ".join(_TAG.sub("", self.text).split())

    @property
    def claim_in_full(self) -> str:
        """A row's values mean nothing without the names of their columns."""
        return row_in_words(self.columns, self.cells) if self.columns else self.claim

    @property
    def is_label(self) -> bool:
        """Whether it names what follows, and need not be a sentence."""
        return not self.facts and (self.kind in ("heading", "columns", "callout") or self.name == "title")

    @property
    def is_conclusion(self) -> bool:
        return self.tail in (f"({SYNTHESIS_LABEL})", f"({CONCLUSION_LABEL})")

    def has_tail_of(self, key: str) -> bool:
        return self.key.rpartition(".")[2] == key.rpartition(".")[2]

    def citation_links(self) -> list[re.Match[str]]:
        markdown = self.markdown.rpartition("\n")[2] if self.kind == "code" else self.markdown
        return [link for link in links_in(markdown.replace("\n", " ")) if link[3] in self.facts]


def row_in_words(columns: Sequence[str], cells: Sequence[str]) -> str:
    # In lower case, a column's name is not taken for somebody's.
    names = (name[:1].lower() + name[1:] if name[1:].islower() else name for name in columns)
    return "; ".join(f"{name}: {cell}" for name, cell in zip(names, cells, strict=False))


def form_of(markdown: str, key: str) -> str:
    bare = BLOCK_ID.sub("", markdown) if "^" in markdown else markdown
    bare = "".join(_BULLET.sub("", bare).split()).translate(_LAYOUT)
    return checksum(key + unquote(re.sub("-{2,}", "-", bare)))[:6]


def parse_statements(text: str, first_line: int = 1, known: Container[str] = ()) -> list[Statement]:
    """`known` keys settle where a statement starts, when uncited sentences stand in front of a cited one."""
    statements: list[Statement] = []
    headings: dict[int, str] = {}
    columns: tuple[str, ...] = ()
    line, counted = first_line, 0
    for number, block in enumerate(read_blocks(text)):
        for statement in _of_block(text, block, known):
            line += text.count("\n", counted, statement.start)
            counted = statement.start
            statement.line, statement.block, statement.quoted = line, number, block.quoted
            if block.level:
                headings = {level: heading for level, heading in headings.items() if level < block.level}
            statement.section = tuple(headings.values())
            if block.level > 1:
                headings[block.level] = statement.text
            columns = statement.cells if block.kind == "columns" else columns
            statement.columns = columns if block.kind == "row" else ()
            if _cites_the_code_above(statement, statements):
                statement = _with_citation(text, statements.pop(), statement)
            statements.append(statement)
    return statements


def _of_block(text: str, block: Block, known: Container[str]) -> list[Statement]:
    markdown = text[block.start : block.end]
    if block.kind in ("code", "unseen"):
        return [Statement(block.kind, markdown, block.shown, start=block.start)]
    if block.kind == "footnote":
        label = found[1] if (found := _FOOTNOTE.search(markdown)) and FACT_ID.fullmatch(found[1]) else "f"
        return [Statement("footnote", markdown, _seen(block.shown), start=block.start, name=label)]
    if block.kind != "paragraph":
        return [_statement(text, block, [Paragraph(block.shown).whole()], block.kind)]
    paragraph = Paragraph(block.shown)
    if paragraph.ends_in_its_only_citation:  # as in a list of facts, where finding sentences is most of the work
        whole = _statement(text, block, [paragraph.whole()])
        if not known or whole.key in known:
            return [whole]
    statements: list[Statement] = []
    waiting: list[Piece] = []
    for piece in paragraph.pieces():
        waiting.append(piece)
        if piece.facts:
            runs = (_statement(text, block, waiting[at:]) for at in range(len(waiting)))
            whole = next(runs)
            cited = whole if whole.key in known else next((run for run in runs if run.key in known), whole)
            before = [other for other in waiting if block.start + other.end <= cited.start]
            statements += [*(_statement(text, block, [other]) for other in before), cited]
            waiting = []
    return statements + [_statement(text, block, [piece]) for piece in waiting]


def _statement(text: str, block: Block, pieces: list[Piece], kind: Kind = "sentence") -> Statement:
    start, last = block.start + pieces[0].start, pieces[-1]
    said = "".join(piece.said for piece in pieces)
    markdown = text[start : block.start + last.end]
    if pieces[0].start:
        start, markdown = start + len(markdown) - len(markdown.lstrip()), markdown.lstrip()
    kind = "caption" if kind == "sentence" and _IMAGE.match(said) else kind
    cells = tuple(_seen(Paragraph(cell).whole().said) for cell in block.cells)
    seen = (_seen(said), last.facts, _seen(last.tail))
    return Statement(kind, markdown.rstrip(), *seen, start=start, name="#" * block.level, cells=cells)


def _seen(markdown: str) -> str:
    return plain_text(markdown.replace(HIDDEN, "").replace("\n", " "))


def _cites_the_code_above(statement: Statement, above: list[Statement]) -> bool:
    return bool(statement.facts and not statement.text and above and above[-1].kind == "code" and not above[-1].facts)


def _with_citation(text: str, code: Statement, citation: Statement) -> Statement:
    place = (code.line, code.start, code.block, code.section)
    return Statement("code", text[code.start : citation.end], code.text, citation.facts, citation.tail, *place)
