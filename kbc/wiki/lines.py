"""A page's text as statements and other lines, each with a key that ignores white space and link targets."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from zlib import crc32

from kbc.facts import short_id
from kbc.markdown.fences import FENCE, fence_end
from kbc.markdown.inline import links_in, visible
from kbc.markdown.wikilinks import shown_text, wikilinks_in
from kbc.wiki.page import PageFile

FACT_ID = re.compile(r"[0-9a-f]{12}")
SYNTHESIS_LABEL = "synthesis, not evidence"
BLOCK_ID = re.compile(r" \^[A-Za-z0-9-]+(?=\s*$)")
"""Obsidian ends a line with one when another note links to that line."""

_BULLET = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])\s+")
_CODE_OR_EMPHASIS = re.compile(r"`[^`]*`|(\*\*|__|==|(?<![\w*])[*_])(?=\S)(.+?)(?<=\S)\1(?!\w)")
_LONGEST_WRAP = 30


@dataclass(slots=True)
class Line:
    """A statement, a code block with its citation, or any other line."""

    markdown: str
    number: int
    text: str
    """What a reader sees in front of the citations."""
    facts: tuple[str, ...] = ()
    tail: str = ""
    """What a reader sees after them: an author and date, a filed question, or the label of a synthesis."""
    is_code: bool = False
    links: tuple[str, ...] = ()
    """The labels of its links and citations, and any addresses outside the base."""

    @property
    def key(self) -> str:
        return line_key(self.text, self.facts, self.tail)

    @property
    def claim(self) -> str:
        """The text without a reader's bold or highlighting."""
        return self.text if self.is_code else _CODE_OR_EMPHASIS.sub(lambda match: match[2] or match[0], self.text)

    @property
    def is_heading(self) -> bool:
        return self.markdown.lstrip().startswith("#")

    def has_tail_of(self, key: str) -> bool:
        return self.key.rpartition(".")[2] == key.rpartition(".")[2]

    @property
    def last_number(self) -> int:
        return self.number + self.markdown.count("\n")


def line_key(text: str, facts: tuple[str, ...], tail: str) -> str:
    """ "FACT+FACT.TEXT.TAIL" for a statement, and only the hash of its text for any other line."""
    digest = short_id(" ".join(text.split()))[:10]
    if not facts:
        return digest
    return f"{'+'.join(facts)}.{digest}.{f'{crc32(tail.encode()):x}' if tail else ''}"


def keys_of(lines: list[Line]) -> str:
    return " ".join(dict.fromkeys(line.key for line in lines))


def link_marks(lines: Iterable[Line]) -> set[str]:
    """Keys leave links out, since a label names a place that may shift. These show that a person changed one."""
    return {f"{crc32(' '.join(link.split()).encode()):x}" for link in {link for line in lines for link in line.links}}


def facts_of_key(key: str) -> tuple[str, ...]:
    return tuple(key.partition(".")[0].split("+"))


def parse_lines(text: str, first_number: int = 1, known: Container[str] | None = None) -> list[Line]:
    """With `known` keys, a line that a formatter wrapped is put together again."""
    rows = text.split("\n")
    lines = []
    at = 0
    while at < len(rows):
        if not rows[at].strip():
            at += 1
            continue
        end = fence_end(rows, at)
        line = _parse_line(rows[at], first_number + at) if end is None else _parse_code(rows, at, end, first_number)
        if known is not None and end is None and not (line.facts and line.key in known):
            line = _unwrapped(rows, at, first_number, known) or line
        lines.append(line)
        at = line.last_number - first_number + 1
    return lines


def page_lines(page: PageFile, known: Container[str] | None = None) -> list[Line]:
    """The generated part of a page. Its title and description count as lines, so that changes to them are kept."""
    front = [
        Line(page.own[key].strip(), 0, " ".join(str(page.value(key) or page.own[key].partition(":")[2]).split()))
        for key in ("title", "description")
        if key in page.own
    ]
    return front + parse_lines(page.body, page.body_line, known)


def _parse_line(markdown: str, number: int) -> Line:
    bullet = _BULLET.match(markdown)
    content = markdown[bullet.end() :] if bullet else markdown
    content = content.replace("\n", " ")
    found = links_in(content)
    links = (*(match[1] for match in found), *(match[2] for match in found if ":" in match[2].partition("#")[0]))
    links += tuple(map(shown_text, wikilinks_in(content)))
    citations = [match for match in found if match[3] and FACT_ID.fullmatch(match[3])]
    if not citations:
        return Line(markdown, number, visible(content), links=links)
    ends = [match.start() for match in citations[1:]] + [len(content)]
    tail = " ".join(content[match.end() : end] for match, end in zip(citations, ends, strict=True))
    facts = tuple(match[3] for match in citations)
    tail = BLOCK_ID.sub("", tail) if "^" in tail else tail
    return Line(markdown, number, visible(content[: citations[0].start()]), facts, visible(tail), links=links)


def _parse_code(rows: list[str], start: int, end: int, first_number: int) -> Line:
    opening = FENCE.match(rows[start])
    code = "\n".join(row.removeprefix(opening[1] if opening else "") for row in rows[start + 1 : end])
    after = next((at for at in range(end + 1, min(end + 3, len(rows))) if rows[at].strip()), None)
    citation = _parse_line(rows[after], 0) if after else None
    if after and citation and citation.facts and not citation.text:
        markdown = "\n".join(rows[start : after + 1])
        return replace(citation, markdown=markdown, number=first_number + start, text=code, is_code=True)
    return Line("\n".join(rows[start : end + 1]), first_number + start, code, is_code=True)


def _unwrapped(rows: list[str], start: int, first_number: int, known: Container[str]) -> Line | None:
    """The longest known line: a statement short of its citation may be known too, as the page's description."""
    longest = None
    for end in range(start + 1, min(start + _LONGEST_WRAP, len(rows))):
        if not rows[end].strip() or _BULLET.match(rows[end]):
            break
        line = _parse_line("\n".join(rows[start : end + 1]), first_number + start)
        if line.key in known:
            longest = line
    return longest
