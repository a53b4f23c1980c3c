"""A page's Markdown as HTML, with each statement marked by how it stands. HTML in it stays text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from markdown_it.token import Token
from markupsafe import Markup

from kbc.browse.pages import OpenPage, OutsideEdit, ShownStatement
from kbc.browse.views import Views
from kbc.web.addresses import Links
from kbc.web.inline import Inline
from kbc.web.maths import typeset_maths
from kbc.web.sentences import CUT, first_on_each_row, split_at_cuts, with_cuts, without_reserved
from kbc.web.syntax import PARSER, html_token
from kbc.web.wording import STANDINGS
from kbc.wiki.naming import slug

_BLOCKS = ("fence", "code_block", "math_block")


@dataclass
class Article:
    lead: Markup
    sections: Markup
    notes: Markup
    footnotes: list[tuple[str, Markup]]
    """Each with its id, in the order of their numbers."""
    contents: list[tuple[str, str, str]]
    """The tag, id and text of each heading of the second or third level."""
    standings: dict[str, int]
    """How many statements have each."""
    unplaced: list[OutsideEdit]
    """Edits that the body has no place for."""


def render_article(page: OpenPage, views: Views, links: Links) -> Article:
    texts = with_cuts(page.file.body, page.statements), without_reserved(page.file.reader.notes)
    body, notes = (PARSER.parse(views.with_plain_links(page.listed, text)) for text in texts)
    if not body or body[0].tag != "h1":
        body.insert(0, html_token(f"<h1>{escape(page.listed.title)}</h1>"))
    defined = {token.meta["label"] for token in (*body, *notes) if token.type == "footnote_reference_open"}
    article = _Article(Inline(page.listed.path, links, defined), has_notes=bool(notes))
    body = article.convert(body, page.statements)
    contents = list(article.contents)
    notes = article.convert(notes, ())
    lead = next((at for at, token in enumerate(body) if token.tag == "h2" and not token.level), len(body))
    counts = Counter(shown.standing for shown in page.statements)
    return Article(
        lead=_rendered(body[:lead]),
        sections=_rendered(body[lead:]),
        notes=_rendered(notes),
        footnotes=article.footnotes(),
        contents=contents,
        standings={standing: counts[standing] for standing in STANDINGS if counts[standing]},
        unplaced=[edit for edit in page.edits if id(edit) not in article.placed],
    )


class _Article:
    def __init__(self, inline: Inline, has_notes: bool) -> None:
        self._inline = inline
        self._ids = {"", "main", "suggestions", "footnotes", "tint", "notes" if has_notes else ""}
        self._footnotes: dict[str, list[Token]] = {}
        self.contents: list[tuple[str, str, str]] = []
        self.placed: set[int] = set()

    def convert(self, tokens: list[Token], statements: Sequence[ShownStatement]) -> list[Token]:
        """What is left once the footnotes are put by."""
        for opening, inline in pairwise(tokens):
            if opening.type == "heading_open":
                self._name_heading(opening, inline)
        by_row = first_on_each_row(statements)
        numbers = {
            at: by_row.get(token.map[0], -1)
            for at, token in enumerate(tokens)
            if token.map and token.type in ("inline", *_BLOCKS)
        }
        # A row's cells are one statement, like code and its citation. What is said of it follows the last.
        last = set({number: at for at, number in numbers.items()}.values())
        kept: list[Token] = []
        labels: list[str] = []
        for at, token in enumerate(tokens):
            token.attrs.pop("style", None)
            if token.type == "footnote_reference_open":
                labels.append(token.meta["label"])
            elif token.type == "footnote_reference_close":
                labels.pop()
            else:
                label = labels[-1] if labels else ""
                made = self._statements(token, statements, numbers[at], at in last, label) if at in numbers else [token]
                (self._footnotes.setdefault(label, []) if label else kept).extend(made)
        return kept

    def footnotes(self) -> list[tuple[str, Markup]]:
        ids = {label: self._inline.note_id(label) for label in (*self._inline.numbers, *self._footnotes)}
        return [(note, _rendered(self._footnotes.get(label, []))) for label, note in ids.items()]

    def _statements(
        self, token: Token, statements: Sequence[ShownStatement], first: int, ends: bool, footnote: str
    ) -> list[Token]:
        if token.type in _BLOCKS:
            if token.type == "math_block":
                token = html_token(typeset_maths(CUT.sub("", token.content), display=True))
            return self._marked("div", [token], statements[first], ends) if first >= 0 else [token]
        children: list[Token] = []
        for number, piece in split_at_cuts(token.children or [], first):
            piece = self._inline.convert(piece, footnote)
            children += self._marked("span", piece, statements[number], ends) if number >= 0 else piece
        token.children = children
        return [token]

    def _marked(self, tag: str, tokens: list[Token], shown: ShownStatement, ends: bool) -> list[Token]:
        if not (shown.standing or shown.edit):
            return tokens
        classes = "statement" + (" edited" + (" bad" if shown.edit.fault else "") if shown.edit else "")
        about = f' data-standing="{shown.standing}"' if shown.standing else ""
        about += f' data-doubt="{escape(shown.doubt)}"' if shown.doubt else ""
        marks = self._inline.evidence(shown.evidence) if ends else ""
        remark = self._remark(shown.edit) if ends and shown.edit else ""
        return [html_token(f'<{tag} class="{classes}"{about}>'), *tokens, html_token(f"{marks}</{tag}>{remark}")]

    def _remark(self, edit: OutsideEdit) -> str:
        self.placed.add(id(edit))
        detail = f": {edit.fault.rstrip('.')}." if edit.fault else "."
        was = f"<span>The source has: {escape(edit.original)}</span>" if edit.original else ""
        kind = "remark bad" if edit.fault else "remark"
        return f'<small class="{kind}"><b>{edit.label}</b>{escape(detail)}{was}</small>'

    def _name_heading(self, heading: Token, inline: Token) -> None:
        text = "".join(child.content for child in inline.children or ())
        name = slug(text)
        while name in self._ids:
            name += "-"
        self._ids.add(name)
        heading.attrs["id"] = name
        if heading.tag in ("h2", "h3"):
            self.contents.append((heading.tag, name, text))


def _rendered(tokens: list[Token]) -> Markup:
    return Markup(CUT.sub("", PARSER.renderer.render(tokens, PARSER.options, {})))
