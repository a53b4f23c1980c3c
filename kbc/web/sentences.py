"""Finding each statement of a page again among the renderer's tokens, which know their lines and no more.

Where one statement follows another in a paragraph, a numbered cut goes into the Markdown between them.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markdown_it.token import Token

from kbc.browse.pages import ShownStatement

CUT = re.compile(" ?\ufdd0(\\d+)\ufdd1")
"""The space keeps emphasis in front of it working. Unicode reserves the two characters for a program's own use."""


def without_reserved(markdown: str) -> str:
    return markdown.replace("\ufdd0", "\ufffd")


def with_cuts(body: str, statements: Sequence[ShownStatement]) -> str:
    body, parts, done = without_reserved(body), [], 0
    for number, (before, after) in enumerate(pairwise(statements), 1):
        if before.statement.block == after.statement.block:
            parts += [body[done : before.statement.end], f" \ufdd0{number}\ufdd1"]
            done = before.statement.end
    return "".join([*parts, body[done:]])


def first_on_each_row(statements: Sequence[ShownStatement]) -> dict[int, int]:
    """By a line of the body, the number of the first statement that is on it."""
    return {row: number for number, shown in reversed(list(enumerate(statements))) for row in shown.rows}


def split_at_cuts(tokens: list[Token], number: int) -> Iterator[tuple[int, list[Token]]]:
    """Each statement's number and tokens. Emphasis that runs over a cut is closed, and opened again."""
    piece: list[Token] = []
    opened: list[Token] = []
    for token in tokens:
        opened = [*opened, token] if token.nesting > 0 else opened[:-1] if token.nesting else opened
        if token.type != "text":
            piece.append(token)
            continue
        text, *rest = CUT.split(token.content)
        piece.append(token.copy(content=text))
        for following, text in zip(rest[::2], rest[1::2], strict=True):
            yield number, piece + [_closing(one) for one in reversed(opened)]
            number, piece = int(following), [*opened, token.copy(content=text)]
    yield number, piece


def _closing(opening: Token) -> Token:
    return Token(opening.type.replace("_open", "_close"), opening.tag, -1)
