"""markdown-it's blocks, a part of the file at a time, since its tokens take far more memory than the text."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_block import StateBlock, reference
from markdown_it.token import Token

from kbc.readers.limits import MAX_NESTING, MAX_SENTENCES, over_limit

_PART = 200_000
_LINK_DEFINITION = re.compile(r"(?m)^ {0,3}\[([^\[\]^\n][^\[\]\n]*)\]:[ \t]*(\S+)")
_SURE_SENTENCE = re.compile(r"\n(?:\n[^\W_]|[ \t]*(?:[-*+]|\d+\.) +[^\W_]|\| ?[^\W_])|(?<=[a-z]{4})[.!?] [A-Z]")


def refuse_if_too_long(name: str, text: str) -> None:
    """Counts only what is sure to start a sentence or a row, which is much quicker than reading."""
    if len(text) > MAX_SENTENCES * 3 and next(islice(_SURE_SENTENCE.finditer(text), MAX_SENTENCES, None), None):
        raise over_limit(name, f"{MAX_SENTENCES:,} sentences and rows")


def parse_in_parts(text: str, references: dict[str, Any]) -> Iterator[list[Token]]:
    """Tokens whose lines count from the top of `text`. `references` is filled with its link definitions."""
    if len(text) > _PART:
        references.update({normalizeReference(label): {"href": to} for label, to in _LINK_DEFINITION.findall(text)})
    start, line, size = 0, 0, _PART
    while start < len(text):
        end = text.find("\n", start + size) + 1 or len(text)
        part = text[start:end]
        tokens = _parser().parse(part, {"references": references})
        whole = len(tokens) if end == len(text) else _last_block(tokens)
        if whole < 2 and end < len(text):
            size *= 4
            continue
        lines = part.count("\n") if whole == len(tokens) else (tokens[whole].map or [0])[0]
        for token in tokens if line else ():
            token.map = token.map and [token.map[0] + line, token.map[1] + line]
        yield tokens[:whole]
        start = end if whole == len(tokens) else end - len(part.split("\n", lines)[-1])
        line, size = line + lines, _PART


def _last_block(tokens: list[Token]) -> int:
    """Where the block or top-level item starts that may go on in the next part."""
    opening = (at for at in reversed(range(len(tokens))) if tokens[at].map and tokens[at].level <= 1)
    return next((at for at in opening if not tokens[at].level or tokens[at].type == "list_item_open"), 0)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 2}).enable("table")
    parser.core.ruler.enableOnly(["block"])
    parser.block.ruler.at("reference", _link_definition)
    return parser


def _link_definition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A one-word footnote looks like a link's definition, and would vanish as one."""
    is_footnote = state.src.startswith("[^", state.bMarks[line] + state.tShift[line])
    return not is_footnote and reference(state, line, end, silent)
