"""Facts: claims tied to the sentences of one source."""

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from kbc.document import Document, Kind, Sentence

VERBATIM = "verbatim"
OMISSION = " … "


def short_id(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:12]


def checked_by(verifier: str) -> str:
    """Which of the three steps passed a claim, from the name of who did."""
    return "quote" if verifier == VERBATIM else "judge" if verifier.startswith("judge") else "rules"


def source_title(path: str, given: str) -> str:
    name = path.rpartition("/")[2]
    return " ".join((given or name.rpartition(".")[0] or name).split())


@dataclass(slots=True)
class Fact:
    id: str
    source: str
    """The source's path in the base, such as "raw/handbook.md"."""
    text: str
    """The claim."""
    sentences: tuple[int, ...]
    """Ascending positions of its evidence in the document."""
    quotes: tuple[str, ...]
    """The source's characters, one string for each unbroken run of `sentences`."""
    evidence: str
    """Those sentences as a person reads them."""
    place: str
    anchor: str
    section: tuple[str, ...]
    kind: Kind
    lead: str = ""
    """What the claim needs in front of it when it is shown away from its neighbours."""
    verifier: str = VERBATIM
    """Who found the claim supported."""
    topics: tuple[str, ...] = ()
    """Subjects that a model named for it, each grounded in the source."""
    heading: str = ""
    """A model's checked heading for it; pages fall back on the source's own."""
    summary: bool = False
    """Whether it opens the source's page."""
    speaker: str = ""
    """Who said all of its evidence, if the source tells."""

    @property
    def quote(self) -> str:
        return OMISSION.join(self.quotes)

    @property
    def label(self) -> str:
        """How a citation of it reads, such as "handbook.md:12"."""
        return self.source.rpartition("/")[2] + self.place

    @property
    def standalone(self) -> str:
        text = f"{self.lead}: {self.text}" if self.lead and self.kind != "code" else self.text
        return f"{self.speaker}: {text}" if self.speaker and self.kind != "code" else text


def make_fact(source: str, sentences: Sequence[Sentence], numbers: Sequence[int], claim: str | None = None) -> Fact:
    """The fact that cites `numbers`. Without a claim it is those sentences themselves."""
    cited = sorted(set(numbers))
    first = sentences[cited[0]]
    quotes, evidence = [first.quote], first.text
    for previous, number in pairwise(cited):
        sentence = sentences[number]
        if number == previous + 1 and sentence.block == sentences[previous].block:
            quotes[-1] += sentence.gap + sentence.quote
            evidence += (" " if sentence.gap else "") + sentence.text
        else:
            quotes.append(sentence.quote)
            evidence += " " + sentence.text
    text = evidence if claim is None else claim
    kind = first.kind if text == evidence else "prose"
    # White space is left out of the id, so that rewrapping a source does not rename its facts.
    # Nor does git, when it composes the accents in a file's name.
    fact_id = short_id(unicodedata.normalize("NFC", source), " ".join(OMISSION.join(quotes).split()), text)
    fact = Fact(
        fact_id, source, text, tuple(cited), tuple(quotes), evidence, first.place, first.anchor, first.section, kind
    )
    if first.speaker and all(sentences[number].speaker == first.speaker for number in cited):
        fact.speaker = first.speaker
    return fact


@dataclass(slots=True)
class Subject:
    """Something that one source has something to say about."""

    name: str
    kind: str
    sense: str
    """A few words that tell it from anything else of the same name."""
    aliases: list[str]
    sentences: list[int]
    """Positions in the document, the most telling first."""


@dataclass(slots=True)
class Reading:
    summary: list[tuple[str, list[int]]] = field(default_factory=list)
    """Sentences as the model gave them, not yet checked, each with the positions that it cites."""
    subjects: list[Subject] = field(default_factory=list)


@dataclass(slots=True)
class Extraction:
    """What an engine takes from one source for the wiki."""

    facts: list[Fact]
    engine: str = "embedded"
    """Either "embedded" or the model's name."""
    title: str = ""
    """A model's checked title, for a document without one."""
    aliases: list[tuple[str, str]] = field(default_factory=list)
    """A model's checked (topic, other name) pairs."""
    complete: bool = True
    """False while embedded facts stand in for replies that an agent has yet to give."""
    passages: list[Fact] = field(default_factory=list, compare=False)
    """The whole source as verbatim facts, if the engine has made them anyway. They are not stored."""
    reading: Reading | None = None
    """What a model found in the source, where the wiki is written as articles."""


@dataclass(slots=True)
class Name:
    """A phrase that one source puts forward as a subject."""

    text: str
    kind: str
    """Why: "title", "heading", "marked", "defined", "model", "name", "phrase", or "alias" and "short" of `of`.

    A long source gives "theme", "explained", "discussed" and "abbreviation". A "sense" has its context in `of`."""
    count: int = 1
    of: str = ""


@dataclass(slots=True)
class CompiledSource:
    """Everything that the wiki knows of one source."""

    id: str
    path: str
    sha256: str
    document: Document
    extraction: Extraction
    names: list[Name] = field(default_factory=list)

    @property
    def title(self) -> str:
        return source_title(self.path, self.document.title or self.extraction.title)


@dataclass(slots=True)
class Claim:
    """One statement of an answer, with the facts that it cites."""

    text: str
    facts: list[Fact]
    verdict: str = "supported"
    reason: str = ""
    verifier: str = VERBATIM
    synthesis: bool = False
    """A comparison or conclusion over its facts that passed the checks for one. Its verdict is "unverified"."""
    final: bool = False
    """Whether no judge could overturn its refusal."""
    pending: bool = False
    """Whether a judge has yet to see it."""


@dataclass(slots=True)
class Evidence:
    """A passage of raw that was retrieved for a question."""

    fact: Fact
    title: str
    """Its source's title."""
    needed: bool
    """Whether an answer made of the sources' own sentences quotes it."""


@cache
def topic_id(key: str) -> str:
    return short_id("topic", key)
