"""Checking the topics, headings, titles and aliases that a model offers. One that fails is left out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kbc.compiler.model.prompts import NEUTRAL_HEADINGS
from kbc.document import Document
from kbc.text.size import estimate_tokens
from kbc.text.terms import content_terms, terms
from kbc.verifier import Verifier
from kbc.verifier.result import CONTRADICTED

_MOST_TOPICS = 5
_LONGEST_NAME_TOKENS = 20
_MOST_NAME_WORDS = 7
_MOST_HEADING_WORDS = 4
_NEUTRAL = {heading.casefold(): heading for heading in NEUTRAL_HEADINGS}
_MARKUP = re.compile(r"://|www\.|\]\(|\[\[|[<>|\\]")
_SENTENCE = re.compile(r"\b(?:is|are|was|were|has|have|had|does|did)\b|[a-z]{4}[.!?](?: |$)|。")
_NEGATION = re.compile(r"\b(?:no|not|never)\b(?![.-])|n['’]t\b", re.I)
_QUOTE = "[\"“”'‘’「」]?"
_ALSO_CALLED = (
    r"\s*[,(（]?\s*(?:(?:is|are|was|were|also|often|commonly|formerly|sometimes|better)\s+)*"
    r"(?:known as|called|named|referred to as|abbreviated(?: as| to)?|short for|a\.?k\.?a\.?|通称|別名|略称)"
    r"[:：]?\s*(?:the\s+)?"
)


@dataclass(frozen=True)
class Labels:
    topics: tuple[str, ...] = ()
    heading: str = ""
    summary: bool = False

    def __or__(self, other: "Labels") -> "Labels":
        topics = _distinct((*self.topics, *other.topics))
        return Labels(topics, self.heading or other.heading, self.summary or other.summary)


class LabelChecker:
    def __init__(self, document: Document, verifier: Verifier) -> None:
        self._document, self._verifier = document, verifier
        self._blocks: dict[int, list[str]] = defaultdict(list)
        for sentence in document.sentences:
            self._blocks[sentence.block].append(sentence.text)

    def labels(self, cited: Sequence[int], topics: Iterable[str], heading: str, summary: bool) -> Labels:
        """Names must occur in the cited paragraphs or above them, or a fact would go to a page that it is not about."""
        sentences = [self._document.sentences[number] for number in cited]
        nearby = [text for block in sorted({sentence.block for sentence in sentences}) for text in self._blocks[block]]
        nearby += [self._document.title, *sentences[0].section]
        heading = _tidy(heading)
        if heading.casefold() in _NEUTRAL:
            heading = _NEUTRAL[heading.casefold()]
        elif len(heading.split()) > _MOST_HEADING_WORDS or not is_fair_heading(heading, nearby, self._verifier):
            heading = ""
        names = (_without_article(_tidy(topic), nearby) for topic in topics)
        grounded = _distinct(name for name in names if _is_grounded(name, nearby, self._verifier))
        # A page's own name says nothing as a heading on it.
        if content_terms(heading) in map(content_terms, (self._document.title, *grounded[:1])):
            heading = ""
        return Labels(grounded, heading[:1].upper() + heading[1:] if heading.islower() else heading, summary)

    def title(self, offered: str, numbers: Sequence[int]) -> str:
        sentences = [self._document.sentences[number] for number in numbers]
        texts = [text for sentence in sentences for text in (sentence.text, *sentence.section)]
        title = _tidy(offered)
        return title if not self._document.title and is_fair_heading(title, texts, self._verifier) else ""

    def alias(self, topic: str, alias: str, numbers: Sequence[int]) -> tuple[str, str] | None:
        """Two names are merged only where a sentence says that they name one thing."""
        texts = [self._document.sentences[number].text for number in numbers]
        topic, alias = (_without_article(_tidy(name), texts) for name in (topic, alias))
        if terms(topic) == terms(alias):
            return None
        for text in texts:
            linked = _renames(text, topic, alias) or _renames(text, alias, topic)
            if linked and all(_is_grounded(name, [text], self._verifier) for name in (topic, alias)):
                return topic, alias
        return None


def is_fair_heading(heading: str, texts: Iterable[str], verifier: Verifier) -> bool:
    """A heading names its section, so it may not turn a text round, as "Touch the mirror" does "Never touch…"."""
    if _NEGATION.search(heading):
        # Above a list it would negate every item, so it must be the source's own line.
        texts = [text for text in texts if terms(text) == terms(heading)]
    return any(
        _is_grounded(heading, [text], verifier) and verifier.check_synthesis(heading, [text]).verdict != CONTRADICTED
        for text in texts
    )


def _is_grounded(name: str, texts: Iterable[str], verifier: Verifier) -> bool:
    """Its words must stand together in one text: picked from all over, they could say anything."""
    if len(name) > 1 and name.isalpha() and name.isupper() and name.isascii():
        # WHO and IT are not stop words.
        return any(re.search(rf"(?<![A-Za-z]){name}(?![A-Za-z])", text) for text in texts)
    wanted = content_terms(name)
    too_long = estimate_tokens(name) > _LONGEST_NAME_TOKENS or len(name.split()) > _MOST_NAME_WORDS
    if not wanted or too_long or _MARKUP.search(name) or _SENTENCE.search(name):
        return False
    return any(_holds_phrase(text, name, wanted) and verifier.grounded(name, text) for text in texts)


def _holds_phrase(text: str, phrase: str, wanted: list[str]) -> bool:
    if phrase.casefold() in text.casefold():
        return True
    found = content_terms(text)
    # A pair may be turned round: "mirror upkeep" for "upkeep of the mirror".
    orders = [wanted, wanted[::-1]] if len(wanted) == 2 else [wanted]
    return any(found[at : at + len(wanted)] in orders for at in range(len(found)))


def _renames(text: str, name: str, other: str) -> bool:
    link = _ALSO_CALLED + (r"|\s*[(（]" if abbreviates(name, other) or abbreviates(other, name) else "")
    pattern = f"{re.escape(name)}{_QUOTE}(?:{link}){_QUOTE}{re.escape(other)}(?![a-z0-9])"
    return re.search(pattern, text, re.IGNORECASE) is not None


def abbreviates(short: str, long: str) -> bool:
    letters = [letter for letter in short if letter.isupper()]
    remaining = iter(long.upper().removeprefix("THE "))
    return len(letters) >= 2 and len(short) * 2 <= len(long) and all(letter in remaining for letter in letters)


def _without_article(name: str, texts: Iterable[str]) -> str:
    """An article stays only where the source gives it a capital in mid-sentence, as in The Hague."""
    kept = name[:1].isupper() and any(re.search(rf"[a-z,] {re.escape(name)}", text) for text in texts)
    return name if kept else re.sub(r"^(?:[Tt]he|[Aa]n?) ", "", name)


def _tidy(name: str) -> str:
    printable = "".join(char if char.isprintable() else " " for char in name)
    return " ".join(printable.split()).strip('"“”*`:;, ').lstrip("# ")


def _distinct(topics: Iterable[str]) -> tuple[str, ...]:
    first_spelling: dict[str, str] = {}
    for topic in topics:
        first_spelling.setdefault(topic.casefold(), topic)
    return tuple(first_spelling.values())[:_MOST_TOPICS]
