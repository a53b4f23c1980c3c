"""Scoring a document against its start, fact by fact. Order, headings, links and citations do not count."""

from collections.abc import Iterator
from dataclasses import dataclass

from kbc.guard.labels import names_in
from kbc.markdown.inline import links_in, visible
from kbc.text.sentences import split_sentences
from kbc.text.terms import content_terms, terms
from kbc.verifier import Verifier
from kbc.wiki.statements import Statement, parse_statements

_ALIKE = 0.5
_LEAST_TERMS = 3
"""Fewer, on a line without a citation, are a label and no statement."""
_LONGEST_LABEL = 4


@dataclass(frozen=True)
class Score:
    facts: int
    deleted: int = 0
    corrupted: int = 0
    invented: int = 0
    reworded: int = 0

    @property
    def value(self) -> float:
        return self.points(self.facts - self.deleted - self.corrupted)

    def points(self, count: int) -> float:
        return 100 * count / (self.facts + self.invented)


class Scorer:
    """A fact is one sentence of a cited statement, so that joining and splitting lines costs nothing."""

    def __init__(self, start: str, verifier: Verifier) -> None:
        self._verifier = verifier
        lines = parse_statements(start)
        self._keys = {line.key for line in lines}
        self._furniture = {line.claim for line in lines if not line.facts}
        labels = {visible(link[1]) for line in lines for link in links_in(line.markdown) if link[3] in line.facts}
        self._asides = sorted(labels | {line.tail for line in lines if line.tail}, key=len, reverse=True)
        self._lines = [line.claim for line in lines if line.facts]
        self.facts = list(dict.fromkeys(fact for line in lines if line.facts for fact in _sentences(line)))
        self._longest_first = sorted(self.facts, key=len, reverse=True)

    def score(self, text: str) -> Score:
        kept: set[str] = set()
        strange: dict[str, None] = {}
        for line in self._statements(text):
            whole = self._made_of(" ".join(_sentences(line)))
            kept |= whole or set()
            for sentence in _sentences(line) if whole is None else ():
                if (found := self._made_of(sentence)) is not None:
                    kept |= found
                elif line.facts or len(terms(sentence)) >= _LEAST_TERMS:
                    strange[sentence] = None
        return self._judge([fact for fact in self.facts if fact not in kept], list(strange))

    def _statements(self, text: str) -> Iterator[Statement]:
        for line in parse_statements(text, known=self._keys):
            if line.kind == "footnote" or (not line.facts and line.claim in self._furniture):
                continue
            if line.is_label:
                yield from (Statement("sentence", name, name) for name in names_in(line) if self._asserts(name))
                continue
            yield line
            if any(map(str.isalnum, tail := self._without_asides(line.tail))):
                yield Statement("sentence", tail, tail, line.facts)

    def _asserts(self, label: str) -> bool:
        """Whether a heading is long enough to be a statement, and goes against the start or brings in a figure."""
        if len(label.split()) <= _LONGEST_LABEL or any(label in text for text in self._furniture):
            return False
        # In title case every word would pass for a name.
        return self._verifier.check_synthesis(label.lower(), [*self._lines, *self._furniture]).verdict != "supported"

    def _without_asides(self, text: str) -> str:
        for aside in self._asides:
            text = text.replace(aside, " ")
        return text.strip()

    def _made_of(self, text: str) -> set[str] | None:
        """The facts that stand verbatim in `text`, or None if it has other words too."""
        found = set()
        for fact in self._longest_first:
            if (words := fact.rstrip(".。") or fact) in text:
                found.add(fact)
                text = text.replace(words, "\n")
        return None if any(map(str.isalnum, self._without_asides(text))) else found

    def _judge(self, missing: list[str], strange: list[str]) -> Score:
        """A fact is reworded if it and the sentences like it bear each other out, and corrupted if they do not."""
        alike = {fact: [other for other in strange if _likeness(fact, other) >= _ALIKE] for fact in missing}
        true = {other for other in strange if self._is_true(other)}
        false = [other for other in strange if other not in true]
        reworded = corrupted = 0
        for fact in sorted(missing, key=lambda fact: -max((_likeness(fact, o) for o in alike[fact]), default=0)):
            faithful = [other for other in alike[fact] if other in true]
            if faithful and any(self._supports(said, fact) for said in (*faithful, " ".join(faithful))):
                reworded += 1
            elif altered := [other for other in alike[fact] if other in false]:
                false.remove(max(altered, key=lambda other: _likeness(fact, other)))
                corrupted += 1
            elif any(self._supports(fact, other) for other in faithful):
                corrupted += 1  # Only a part of it is left.
        return Score(len(self.facts), len(missing) - reworded - corrupted, corrupted, len(false), reworded)

    def _is_true(self, sentence: str) -> bool:
        near = [line for line in self._lines if _likeness(line, sentence) >= _ALIKE]
        return any(self._supports(evidence, sentence) for evidence in dict.fromkeys([*near, " ".join(near)]))

    def _supports(self, evidence: str, claim: str) -> bool:
        return bool(evidence) and self._verifier.check(claim, evidence).verdict == "supported"


def _sentences(line: Statement) -> list[str]:
    text = " ".join(line.claim.split())
    return [text] if line.kind == "code" else [text[start:end] for start, end in split_sentences(text)]


def _likeness(one: str, other: str) -> float:
    """The share of the shorter's words that the other has too."""
    ours, theirs = set(content_terms(one)), set(content_terms(other))
    return len(ours & theirs) / (min(len(ours), len(theirs)) or 1)
