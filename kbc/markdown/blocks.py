"""Markdown as blocks that hold every character of it, each with the part that a reader sees."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, count, takewhile
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

BlockKind = Literal["paragraph", "heading", "callout", "columns", "row", "code", "footnote", "unseen"]

HIDDEN = "\uffff"
"""Stands in for each character of a comment or of struck-out text."""

_HIDING = re.compile(
    r"^ {0,3}(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?^ {0,3}(?P=fence)"  # code and escapes are matched to be passed over
    r"|\\.|(?<!`)(?P<ticks>`++)[^\n]+?(?<!`)(?P=ticks)(?!`)"
    r"|(?P<hidden><!--.*?-->|^ {0,3}<!--.*|%%.*?%%|~~(?=[^\s~])(?:(?!\n\n).)*?(?<=\S)~~"
    r"|<(?P<tag>script|style|template|del|s|strike|\w+(?=[^<>]*(?:\shidden\b|display: *none)))\b[^<>]*>"
    r".*?(?:</(?P=tag)>|\Z))",
    re.MULTILINE | re.DOTALL | re.IGNORECASE,
)
_MAY_HIDE = re.compile(r"<[!a-zA-Z]|%%|~~")
_OPENS_A_PART = re.compile(
    r"(?P<footnote>\[\^[^\]\s]+\]:)|(?P<callout>\[![\w-]+\][+-]?)|(?P<unseen>\[[^\]]+\]: *\S+ *$)"
)
_CELL_BORDER = re.compile(r"\[\[[^\[\]]*\]\]|\\.|(\|)")


@dataclass(slots=True)
class Block:
    kind: BlockKind
    start: int
    end: int
    """It covers whole lines."""
    shown: str = ""
    """Its characters, with spaces for bullets, borders and other marks of the block. Of code, just the code."""
    level: int = 0
    """Of a heading."""
    quoted: bool = False
    cells: tuple[str, ...] = ()
    """The Markdown in each cell of a row."""


def read_blocks(text: str) -> list[Block]:
    masked = _HIDING.sub(_mask, text) if _MAY_HIDE.search(text) else text
    lines = _Lines(text, masked)
    blocks: list[Block] = []
    done = 0
    for block in lines.blocks(_parser().parse("\n".join(lines.parsed))):
        blocks += [*_unseen(text, done, block.start), block]
        done = block.end
    return blocks + _unseen(text, done, len(text))


class _Lines:
    def __init__(self, text: str, masked: str) -> None:
        self._text = text
        self._masked = masked.replace("\r", " ").replace("\0", "\ufffd").split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._masked)]
        self.parsed = [line if line.strip(f" \t{HIDDEN}") else "" for line in self._masked]

    def blocks(self, tokens: "list[Token]") -> Iterator[Block]:
        quotes = 0
        for at, token in enumerate(tokens):
            quotes += token.nesting * (token.tag == "blockquote")
            if token.map is None:
                continue
            first, last = token.map
            if token.type == "paragraph_open":
                yield from self._paragraph(first, tokens[at + 1].content, bool(quotes))
            elif token.type == "heading_open":
                shown = self._only(first, tokens[at + 1].content.split("\n"), last)
                yield Block("heading", *self._span(first, last), shown, int(token.tag[1]), bool(quotes))
            elif token.type == "tr_open":
                kind: BlockKind = "columns" if tokens[at - 1].type == "thead_open" else "row"
                row = _CELL_BORDER.sub(lambda found: " " if found[1] else found[0], self._masked[first])
                inside = takewhile(lambda one: one.type != "tr_close", map(tokens.__getitem__, count(at)))
                cells = tuple(one.content for one in inside if one.type == "inline")
                yield Block(kind, *self._span(first, last), row.replace(">", " ", quotes), 0, bool(quotes), cells)
            elif token.type in ("fence", "code_block"):
                yield Block("code", *self._span(first, last), token.content.removesuffix("\n"), quoted=bool(quotes))

    def _paragraph(self, first: int, content: str, quoted: bool) -> Iterator[Block]:
        """Footnotes, link definitions and a callout's title are lines of a paragraph to CommonMark."""
        contents = content.split("\n")
        while not self._masked[first].strip(" \t>").strip() and first + len(contents) < len(self._masked):
            first += 1  # a line of other white space than CommonMark's, which the parser has stripped
        parts: list[tuple[BlockKind, int, list[str]]] = []
        for number, line in enumerate(contents, first):
            opening = _OPENS_A_PART.match(line.lstrip())
            if opening and (quoted or not opening["callout"]):
                kind: BlockKind = "footnote" if opening["footnote"] else "callout" if opening["callout"] else "unseen"
                parts.append((kind, number, [line.lstrip()[opening.end() :]]))
            elif parts and parts[-1][0] in ("paragraph", "footnote"):
                parts[-1][2].append(line)
            else:
                parts.append(("paragraph", number, [line]))
        for kind, number, lines in parts:
            last = number + len(lines)
            yield Block(kind, *self._span(number, last), self._only(number, lines, last), quoted=quoted)

    def _only(self, first: int, contents: list[str], last: int) -> str:
        """The lines, with spaces for whatever is not their content."""
        shown = [" " * len(line) for line in self._masked[first:last]]
        for at, content in enumerate(contents[: len(shown)]):
            line, content = self._masked[first + at], content.strip()
            shown[at] = (" " * max(line.rfind(content), 0) + content).ljust(len(line))
        return "\n".join(shown)

    def _span(self, first: int, last: int) -> tuple[int, int]:
        return self._starts[first], min(self._starts[last] - 1, len(self._text))


def _mask(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", HIDDEN, found[0]) if found["hidden"] else found[0]


def _unseen(text: str, start: int, end: int) -> list[Block]:
    """Rules, comments and empty items."""
    between = text[start:end]
    if not between.strip():
        return []
    return [Block("unseen", start + len(between) - len(between.lstrip("\n")), start + len(between.rstrip()))]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Blocks alone. What stands inside HTML is read as Markdown, since a reader sees it either way.
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(["reference", "inline", "text_join"])
