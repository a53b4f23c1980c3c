"""The two ways in which a page cites a fact, and cutting a paragraph at its citations and full stops.

A list of facts uses a link whose title is the fact's id. An article uses a footnote whose label is. A reworded line of
a list has both, since neither Obsidian nor GitHub follows a link to a line of a Markdown file.
"""

import re
from typing import NamedTuple

from kbc.facts import Fact
from kbc.markdown.addresses import relative_address
from kbc.markdown.blocks import HIDDEN
from kbc.markdown.inline import LINK, escape, inline_spans, link
from kbc.store.packed import SourceInfo
from kbc.text.sentences import split_sentences
from kbc.text.size import shorten
from kbc.wiki.keys import FACT_ID

BLOCK_ID = re.compile(r" \^[A-Za-z0-9-]+(?=\s*$)")
"""Obsidian ends a paragraph with one when another note links to it."""

FOOTNOTE_MARK = re.compile(rf"(?<!\\)\[\^({FACT_ID.pattern})\]")

_LONGEST_NAME = 60
_LONGEST_TITLE = 90
_CITED = "\ufffe"
_CITATIONS = re.compile(f"{_CITED}(?:[\\s{HIDDEN}]*{_CITED})*")
_BRACKETS = re.compile(rf"\s*[*_]?\((?:[^(){_CITED}]|\([^(){_CITED}]*\))*\)[*_]?(?!{_CITED})")
_LAST_BRACKETS = re.compile(rf"\s*\([^{_CITED}]*\)\s*\Z")
_AFTER_A_STOP = re.compile(rf"(?<=[.!?…。])(?:[*_=\"'”’)\]{_CITED}{HIDDEN}]|\[\^[^\]\s]+\])+")
_RUNS_ON = re.compile(r"[,;.!?]|\s+[a-z\d]")


class Piece(NamedTuple):
    start: int
    end: int
    said: str
    """Its Markdown, less the citations and what follows them in brackets."""
    facts: tuple[str, ...] = ()
    tail: str = ""


def link_citation(page: str, fact: Fact) -> str:
    return link(fact.label, place_address(page, fact), fact.id)


def footnote_mark(fact: Fact) -> str:
    return f"[^{fact.id}]"


def footnote(page: str, fact: Fact, source: SourceInfo) -> str:
    """The quote, who said it, and a link to its place: all that a reader needs to check a sentence."""
    who = fact.speaker or credited(source.author)
    credit = ", ".join(filter(None, (who, shorten(source.title, _LONGEST_TITLE), source.date)))
    place = link(fact.label, place_address(page, fact))
    # The credit gives the title, which nobody said.
    quote = fact.standalone if fact.text == fact.evidence and fact.lead != source.title else fact.evidence
    return f"{footnote_mark(fact)}: {escape(f'“{quote}” — {credit}')} ({place})"


def author_names(authors: str) -> list[str]:
    return [shorten(name, _LONGEST_NAME) for name in re.split(r"[,;] ", authors) if name]


def credited(authors: str) -> str:
    names = author_names(authors)
    return f"{names[0]} et al." if len(names) > 2 else shorten(authors, _LONGEST_NAME)


def place_address(page: str, fact: Fact) -> str:
    return relative_address(page, fact.source) + (f"#{fact.anchor}" if fact.anchor else "")


class Paragraph:
    def __init__(self, shown: str) -> None:
        if block_id := "^" in shown and BLOCK_ID.search(shown):
            shown = shown[: block_id.start()].ljust(len(shown))
        self._shown = shown = shown.replace("\n", " ")
        self._facts: list[tuple[int, str]] = []
        self._masked = self._mask(shown.replace(_CITED, " "))
        """Of the same length, with nothing in a link, a citation or code that could pass for the end of a sentence."""
        self._citations = [(*found.span(), self._tail_end(found.end())) for found in _CITATIONS.finditer(self._masked)]

    @property
    def ends_in_its_only_citation(self) -> bool:
        return len(self._citations) == 1 and not self._masked[self._citations[0][2] :].strip()

    def whole(self) -> Piece:
        """A row or a heading is one statement, wherever its citations stand."""
        return self._piece(0, len(self._shown))

    def pieces(self) -> list[Piece]:
        """They cover all of it. Each is one sentence, or what is left of one after a citation."""
        ends = sorted(end for end in self._ends() if self._masked[end:].strip(f" \t{HIDDEN}"))
        return [self._piece(start, end) for start, end in zip([0, *ends], [*ends, len(self._shown)], strict=True)]

    def _ends(self) -> set[int]:
        masked = self._masked
        # A footnote mark in mid-sentence cites that sentence.
        ends = {
            tail_end
            for start, end, tail_end in self._citations
            if not (
                self._shown.startswith("[^", start) and masked[:start][-1:].isalnum() and _RUNS_ON.match(masked, end)
            )
        }
        closed = _AFTER_A_STOP.sub(lambda found: ")" * len(found[0]), masked)
        for _, end in split_sentences(closed.replace(_CITED, " ")):
            follower = len(masked) - len(masked[end:].lstrip(f" {HIDDEN}"))
            if not any(start <= follower and end <= tail_end for start, _, tail_end in self._citations):
                ends.add(end)
        return ends

    def _piece(self, start: int, end: int) -> Piece:
        said, tails, done = [], [], start
        for cite_start, cite_end, tail_end in self._citations:
            if start <= cite_start < end:
                said.append(self._shown[done:cite_start])
                tails.append(self._shown[cite_end:tail_end])
                done = tail_end
        facts = tuple(dict.fromkeys(fact for at, fact in sorted(self._facts) if start <= at < end))
        return Piece(start, end, "".join(said) + self._shown[done:end], facts, " ".join(tails))

    def _tail_end(self, start: int) -> int:
        # A question in brackets may hold a bracket that is never closed.
        found = _LAST_BRACKETS.match(self._masked, start) or _BRACKETS.match(self._masked, start)
        return found.end() if found else start

    def _mask(self, shown: str) -> str:
        parts, done = [], 0
        for span in inline_spans(shown):
            size = len(span[0])
            found = LINK.match(span[0]) if span["link"] else None
            if found and found[3] and FACT_ID.fullmatch(found[3]):
                self._facts.append((span.start(), found[3]))
                mask = _CITED * size
            elif span["code"] or span["target"] or found:
                mask = "X" * size
            else:
                continue
            parts += [shown[done : span.start()], mask]
            done = span.end()
        masked = "".join([*parts, shown[done:]]).replace("\\\\", "XX")  # an escaped backslash escapes nothing
        return FOOTNOTE_MARK.sub(self._mask_mark, masked) if "[^" in masked else masked

    def _mask_mark(self, mark: re.Match[str]) -> str:
        self._facts.append((mark.start(), mark[1]))
        return _CITED * len(mark[0])
