"""Quotations, code, addresses and markup, which must be in the source as they stand."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from kbc.markdown.inline import CODE_SPAN, visible
from kbc.text.size import UNSPACED, shorten
from kbc.verifier.result import Objection

_LINK = re.compile(
    r"!?\[\[[^\]]{0,600}\]?\]?|\]\([^)\s]*\)?|\]\[[^\]]{0,300}\]|\[\^[^\]]{0,300}\]|\]:\s*\S+|</?[A-Za-z!][^<>]*>|<!--|%%"
    r"|(?:(?<![A-Za-z])[A-Za-z][A-Za-z0-9+.-]{0,20}://|\b(?i:mailto|javascript|data|file|tel):(?=\S)|\b(?i:www)\.)"
    rf"[^\s<>\"。、{UNSPACED}]+"
    r"|(?a:\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)"
)
QUOTATION = re.compile(
    r"(?<![0-9])\"([^\"]+)\"|«([^«»]+)»|»([^«»]+)«|「([^「」]+)」|『([^『』]+)』"
    r"|(?<![\w'])['‚]([^\W\d](?:[^']|(?<=\w)'(?=\w)){0,600})'(?!\w)"
)
_LEFT_OUT = re.compile(r"\.{3}|\[[^\]]{0,60}\]")
_WORD = re.compile(rf"\d+(?:[.,]\d+)*|[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_HESITATIONS = frozenset({"um", "uh", "uhm", "erm"})
_SHOWN = 80


def links(text: str) -> list[str]:
    """Addresses, and the Markdown or HTML that would make one."""
    return [link.rstrip(".,;:!?)'") for link in _LINK.findall(text)]


def unquoted(claim: str) -> str:
    """The claim's own words."""
    for pattern in (CODE_SPAN, _LINK, QUOTATION):
        claim = pattern.sub("…", claim)
    return claim


def missing_quoted(claim: str, source: str) -> Iterator[Objection]:
    for span in CODE_SPAN.finditer(claim):
        if not re.search(rf"(?<![a-z0-9]){re.escape(span[2].strip().lower())}(?![a-z0-9])", source.lower()):
            yield Objection("quotation", f"the passages do not have the code `{shorten(span[2], _SHOWN)}`")
    prose = CODE_SPAN.sub(lambda span: " ".join(_WORD.findall(span[2])), claim)
    for link in links(prose):
        # An address that goes on is another address.
        if not re.search(rf"(?<![\w@]\.)(?<![A-Za-z0-9]){re.escape(link)}(?a:(?!/?[.?#-]?\w))", source) and (
            link not in links(source)
        ):
            yield Objection("link", f"the passages do not have the link or markup {shorten(link, _SHOWN)}")
    for match in QUOTATION.finditer(prose):
        quotation = match[match.lastindex or 0].strip(" .,;:")
        if not any(_is_quoted(quotation, text) for text in _as_written_and_shown(source)):
            reason = f'the passages do not have the words "{shorten(quotation, _SHOWN)}"; quote exactly, or not at all'
            yield Objection("quotation", reason)


def _is_quoted(quotation: str, source_words: str) -> bool:
    """The parts around an ellipsis or an editor's brackets must come in their order."""
    at = 0
    for part in filter(str.strip, map(_spoken, _LEFT_OUT.split(re.sub(r"\[(\w)\]", r"\1", quotation)))):
        at = source_words.find(part, at)
        if at < 0:
            return False
        at += len(part) - 1
    return True


@lru_cache(maxsize=256)
def _as_written_and_shown(source: str) -> tuple[str, str]:
    return _spoken(source), _spoken(visible(source))


def _spoken(text: str) -> str:
    """The words alone, without case, punctuation, or a speaker's hesitations and stutters."""
    said = (word for word in _WORD.findall(text.casefold()) if word not in _HESITATIONS)
    return f" {' '.join(word for word, _ in groupby(said))} "
