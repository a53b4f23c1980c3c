"""A page's links, citations, footnote marks, images and formulas as HTML. Nothing loads from outside the site."""

import re
from html import escape
from urllib.parse import unquote

from markdown_it.token import Token

from kbc.markdown.addresses import resolve_address
from kbc.web.addresses import Links
from kbc.web.maths import typeset_maths
from kbc.web.sentences import CUT
from kbc.web.syntax import html_token
from kbc.wiki.keys import FACT_ID
from kbc.wiki.naming import slug

_FOLLOWED = re.compile(r"(?i)https?://|mailto:")
_LOST = 'title="No source holds this fact"'


class Inline:
    def __init__(self, path: str, links: Links, defined: set[str]) -> None:
        """`defined` has the labels of the page's footnotes."""
        self._path, self._links, self._defined = path, links, defined
        self.numbers: dict[str, int] = {}
        """Of each footnote, in the order of their marks."""

    def convert(self, tokens: list[Token], footnote: str = "") -> list[Token]:
        """`footnote` is the label of the one that `tokens` stand in."""
        shown: list[Token] = []
        closing, in_tail = "", False
        for token in tokens:
            if token.type == "link_open":
                title = str(token.attrs.get("title", ""))
                if FACT_ID.fullmatch(title) and not in_tail and not token.level:
                    shown.append(html_token('<span class="tail">'))
                    in_tail = True
                opening, closing = self._link(str(token.attrs["href"]), title, footnote)
                token = html_token(opening)
            elif token.type == "link_close":
                token, closing = html_token(closing), ""
            elif token.type in ("softbreak", "hardbreak") and in_tail and not token.level:
                shown.append(html_token("</span>"))
                in_tail = False
            elif html := self._leaf(token, in_link=bool(closing)):
                token = html_token(html)
            shown.append(token)
        return [*shown, html_token("</span>")] if in_tail else shown

    def evidence(self, facts: list[str]) -> str:
        """Marks for a statement that has none of its own."""
        found = ((address, self._links.source_title(fact)) for fact in facts if (address := self._links.fact(fact)))
        return "".join(f'<a class="cite near" href="{escape(to)}" aria-label="{escape(by)}"></a>' for to, by in found)

    def note_id(self, label: str) -> str:
        return f"note_{self.numbers.setdefault(label, len(self.numbers) + 1)}"

    def _leaf(self, token: Token, in_link: bool) -> str:
        """Empty for what the renderer can be left with."""
        if token.type == "image":
            return self._image(str(token.attrs["src"]), token.content)
        if token.type == "footnote_ref":
            return self._mark(token.meta["label"])
        if token.type in ("math_inline", "math_inline_double"):
            return typeset_maths(CUT.sub("", token.content).strip("`"), token.type == "math_inline_double")
        if token.type == "code_inline" and not in_link and (source := self._links.named_source(token.content)):
            return f'<a href="{escape(source)}"><code>{escape(token.content)}</code></a>'
        return ""

    def _mark(self, label: str) -> str:
        is_fact = FACT_ID.fullmatch(label)
        if not is_fact and label not in self._defined:
            return escape(f"[^{label}]")
        note, number = self.note_id(label), self.numbers[label]
        defined = f' aria-details="{note}"' if label in self._defined else ""
        if not is_fact:
            return f'<a class="mark" href="#{note}"{defined}>{number}</a>'
        if quote := self._links.fact(label):
            return f'<a class="cite mark" href="{escape(quote)}"{defined}>{number}</a>'
        return f'<span class="cite mark lost" {_LOST}>{number}</span>'

    def _image(self, address: str, description: str) -> str:
        if shown := self._links.picture(resolve_address(self._path, address) or ""):
            return f'<img src="{escape(shown)}" alt="{escape(description)}" loading="lazy">'
        return f'<span class="unlinked">[image: {escape(description or address)}]</span>'

    def _link(self, address: str, title: str, footnote: str) -> tuple[str, str]:
        path = resolve_address(self._path, address) or ""
        is_source = self._links.named_source(path)
        fact = title if FACT_ID.fullmatch(title) else footnote if is_source and FACT_ID.fullmatch(footnote) else ""
        if fact and (quote := self._links.fact(fact)):
            return f'<a class="cite" href="{escape(quote)}">', "</a>"
        if fact:
            return f'<span class="cite lost" {_LOST}>', "</span>"
        if _FOLLOWED.match(address):
            return f'<a class="outside" rel="noreferrer" href="{escape(address)}">', "</a>"
        if target := self._links.path(path):
            fragment = "" if is_source else slug(unquote(address.partition("#")[2]))
            target += f"#{fragment}" if fragment else ""
            return f'<a href="{escape(target)}">', "</a>"
        return f'<span class="unlinked" title="Not in this wiki: {escape(address)}">', "</span>"
