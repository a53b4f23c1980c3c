"""A page as entries, before it is split into parts and set in Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kbc.facts import Fact, checked_by
from kbc.markdown.inline import Link
from kbc.store.manifest import PageKind
from kbc.text.size import estimate_tokens, statement_tokens
from kbc.wiki.keys import cited_key

FINDINGS = "Filed findings"


DISAGREEMENT = "Where sources disagree"


Label = tuple[str, str]
"""A text, and the path in the base that it links to, if any."""


class Prose(NamedTuple):
    """How a sentence of an article is set. It cites by footnotes."""

    block: int
    """The sentences of one paragraph, list or table share it."""
    shape: Literal["paragraph", "list", "table", "quote"]
    columns: Sequence[str] = ()
    cells: Sequence[str] = ()


@dataclass(slots=True)
class Entry:
    """One line of a page: a statement if it has facts, otherwise a list item that links to `target`."""

    text: str
    facts: Sequence[Fact] = ()
    headings: tuple[Label, ...] = ()
    links: Sequence[Link] = ()
    """Spans of `text` and the paths that they link to."""
    tail: Label = ("", "")
    target: str = ""
    opening: bool = False
    """Set as a paragraph and not as a list item."""
    prose: Prose | None = None
    verifier: str = ""
    """Who passed its wording, where that is not its fact's."""
    is_image: bool = False
    """Shows `target` where another entry would link to it."""

    @property
    def is_code(self) -> bool:
        return bool(self.facts) and not self.prose and self.facts[0].kind == "code" and self.text == self.facts[0].text

    @property
    def tokens(self) -> int:
        return statement_tokens(self.text + self.tail[0]) if self.facts else estimate_tokens(self.text) + 1

    @property
    def checked_by(self) -> str:
        return checked_by(self.verifier or self.facts[0].verifier)

    @property
    def key(self) -> str:
        """The key that its line will have."""
        tail = " ".join(f"({self.tail[0]})".split()) if self.tail[0] else ""
        return cited_key(self.text, tuple(fact.id for fact in self.facts), tail, self.cells)

    @property
    def cells(self) -> Sequence[str]:
        """An edit that has replaced a row's text knows nothing of cells."""
        cells = self.prose.cells if self.prose else ()
        return cells if " ".join(" ".join(cells).split()) == self.text else [self.text]


@dataclass
class Draft:
    """A page before it is split into parts."""

    family: str
    kind: PageKind
    title: str
    description: str
    entries: list[Entry]
    byline: list[Label] = field(default_factory=list)
    findings: list[Entry] = field(default_factory=list)
    closing: list[Entry] = field(default_factory=list)
    """Links that end the first part."""
    aliases: list[str] = field(default_factory=list)
    about: Label | None = None
    """The source that the page is of."""
    whole: bool = False
    page_kind: str = ""
    """Its kind in schema/pages.yaml."""
    subject: str = ""
    """The name that an article's first sentence sets in bold."""
