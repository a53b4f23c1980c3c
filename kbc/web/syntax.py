"""The Markdown that the viewer reads: GitHub's tables, footnotes and maths, and Obsidian's callouts."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath.index import dollarmath_plugin, math_inline_dollar
from mdit_py_plugins.footnote import footnote_plugin

from kbc.markdown.maths import MATHS
from kbc.wiki.citations import BLOCK_ID

_CALLOUT = re.compile(r"\[!([\w-]+)\][+-]? *(.*)\n?")
_WARNINGS = ("warning", "caution", "attention", "danger", "error", "failure", "bug")
_dollar_maths = math_inline_dollar(allow_space=True, allow_digits=True, allow_double=True)


class _Parser(MarkdownIt):
    """Leaves addresses as they were written: the article decides what becomes of each."""

    def normalizeLink(self, url: str) -> str:
        return url


def html_token(text: str) -> Token:
    return Token("html_inline", "", 0, content=text)


def _maths(state: StateInline, silent: bool) -> bool:
    """Tells a formula from prices as the rest of kbc does."""
    opens = state.src.startswith(("$$", "$`"), state.pos) or MATHS.match(state.src, state.pos, state.posMax)
    return bool(opens) and _dollar_maths(state, silent)


def _obsidian(state: StateCore) -> None:
    """Gives a callout's title a paragraph of its own, and hides block ids."""
    tokens = state.tokens
    for at in reversed(range(len(tokens))):
        if tokens[at].type != "inline":
            continue
        tokens[at].content = BLOCK_ID.sub("", tokens[at].content)
        opens_a_quote = tokens[at - 1].type == "paragraph_open" and tokens[at - 2].type == "blockquote_open"
        if opens_a_quote and (callout := _CALLOUT.match(tokens[at].content)):
            tokens[at - 2].attrs["class"] = "callout warn" if callout[1].lower() in _WARNINGS else "callout"
            tokens[at - 1 : at + 2] = _title_apart(tokens[at - 1 : at + 2], callout)


def _title_apart(paragraph: list[Token], callout: re.Match[str]) -> list[Token]:
    opening, inline, closing = paragraph
    first, end = inline.map or (0, 0)
    title = inline.copy(content=callout[2] or callout[1].capitalize(), map=[first, first + 1], children=[])
    inline.content, inline.map = inline.content[callout.end() :], [first + 1, end]
    return [opening.copy(attrs={"class": "title"}), title, closing, *(paragraph if inline.content else ())]


PARSER = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"])
PARSER.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
PARSER.use(dollarmath_plugin, allow_labels=False, allow_blank_lines=False)
PARSER.inline.ruler.at("math_inline", _maths)
PARSER.core.ruler.after("block", "obsidian", _obsidian)
