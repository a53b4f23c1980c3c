"""A page's Markdown as HTML. HTML in it stays text, and nothing in it loads or links outside the site unasked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from kbc.browse.catalogue import Wiki
from kbc.browse.pages import OpenPage, OutsideEdit
from kbc.markdown.addresses import resolve_address
from kbc.web.addresses import Links
from kbc.wiki.keys import FACT_ID
from kbc.wiki.naming import slug

_FOLLOWED = re.compile(r"(?i)https?://|mailto:")


class _Parser(MarkdownIt):
    """Leaves addresses as they were written: `_Article._link` decides what becomes of each."""

    def normalizeLink(self, url: str) -> str:
        return url


_PARSER = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"])


@dataclass
class Article:
    body: Markup
    notes: Markup
    contents: list[tuple[str, str]]
    """The id and text of each main heading."""
    unplaced: list[OutsideEdit]
    """Edits that the body has no line for."""


def render_article(page: OpenPage, wiki: Wiki, links: Links) -> Article:
    article = _Article(page.listed.path, links)
    tokens = _PARSER.parse(wiki.with_plain_links(page.listed, page.file.body))
    if not tokens or tokens[0].tag != "h1":
        tokens.insert(0, _html(f"<h1>{escape(page.listed.title)}</h1>"))
    body = article.render(tokens, page.edits)
    contents = list(article.contents)
    notes = article.render(_PARSER.parse(wiki.with_plain_links(page.listed, page.file.reader.notes)), ())
    return Article(body, notes, contents, [edit for edit in page.edits if id(edit) not in article.placed])


class _Article:
    def __init__(self, path: str, links: Links) -> None:
        self._path, self._links = path, links
        self._ids = {"", "main", "notes", "suggestions"}
        self.contents: list[tuple[str, str]] = []
        self.placed: set[int] = set()

    def render(self, tokens: list[Token], edits: Sequence[OutsideEdit]) -> Markup:
        by_row = {row: edit for edit in edits for row in edit.rows}
        for opening, inline in pairwise(tokens):
            if opening.type == "heading_open":
                self._name_heading(opening, inline)
        shown: list[Token] = []
        # Backwards, so that a table row's remark is in its last cell.
        for token in reversed(tokens):
            token.attrs.pop("style", None)
            remarks = self._remarks(token, by_row) if by_row else ""
            if token.type == "inline":
                token.children = self._inline(token.children or [])
            if remarks and token.children is not None:
                token.children = [_html('<span class="edited">'), *token.children, _html(f"{remarks}</span>")]
            shown += (
                [_html(f"{remarks}</div>"), token, _html('<div class="edited">')]
                if remarks and token.children is None
                else [token]
            )
        return Markup(_PARSER.renderer.render(shown[::-1], _PARSER.options, {}))

    def _remarks(self, token: Token, by_row: dict[int, OutsideEdit]) -> str:
        remarks = ""
        for row in range(*token.map) if token.map and token.type in ("inline", "fence", "code_block") else ():
            if (edit := by_row.get(row)) and id(edit) not in self.placed:
                self.placed.add(id(edit))
                detail = f": {edit.fault.rstrip('.')}." if edit.fault else "."
                was = f"<span>The source has: {escape(edit.original)}</span>" if edit.original else ""
                kind = "remark bad" if edit.fault else "remark"
                remarks += f'<small class="{kind}"><b>{edit.label}</b>{escape(detail)}{was}</small>'
        return remarks

    def _name_heading(self, heading: Token, inline: Token) -> None:
        text = "".join(child.content for child in inline.children or ())
        name = slug(text)
        while name in self._ids:
            name += "-"
        self._ids.add(name)
        heading.attrs["id"] = name
        if heading.tag == "h2":
            self.contents.append((name, text))

    def _inline(self, tokens: list[Token]) -> list[Token]:
        shown: list[Token] = []
        closing, in_tail = "", False
        for token in tokens:
            if token.type == "link_open":
                title = str(token.attrs.get("title", ""))
                if FACT_ID.fullmatch(title) and not in_tail and not token.level:
                    shown.append(_html('<span class="tail">'))
                    in_tail = True
                opening, closing = self._link(str(token.attrs["href"]), title)
                token = _html(opening)
            elif token.type == "link_close":
                token = _html(closing)
            elif token.type == "image":
                name = token.content or str(token.attrs["src"])
                token = _html(f'<span class="unlinked">[image: {escape(name)}]</span>')
            elif token.type in ("softbreak", "hardbreak") and in_tail and not token.level:
                shown.append(_html("</span>"))
                in_tail = False
            shown.append(token)
        return [*shown, _html("</span>")] if in_tail else shown

    def _link(self, address: str, title: str) -> tuple[str, str]:
        if FACT_ID.fullmatch(title):
            if quote := self._links.fact(title):
                return f'<a class="cite" href="{escape(quote)}">', "</a>"
            return '<span class="cite lost" title="No source holds this fact">', "</span>"
        if _FOLLOWED.match(address):
            return f'<a class="outside" rel="noreferrer" href="{escape(address)}">', "</a>"
        if target := self._links.path(resolve_address(self._path, address) or ""):
            fragment = slug(unquote(address.partition("#")[2]))
            target += f"#{fragment}" if fragment else ""
            return f'<a href="{escape(target)}">', "</a>"
        return f'<span class="unlinked" title="Not in this wiki: {escape(address)}">', "</span>"


def _html(text: str) -> Token:
    return Token("html_inline", "", 0, content=text)
