"""Scoring each sentence of some passages, in the light of its neighbours, its headings and its source."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from math import exp, log
from operator import mul

from kbc.query.question import Match, Question, merged, weight_beyond
from kbc.query.signals import WEIGHTS, Signals
from kbc.query.sources import SourceMatch, SourceMatches
from kbc.store.search_index import IndexedSentence, Passage, SearchIndex
from kbc.text.passages import leans_back
from kbc.text.terms import STOP_WORDS, terms

_NEIGHBOURS = 5
_FADING_TERMS = 50
"""A neighbour's term counts 1/e as much after this many terms in between."""
_NEAR_VALUE = 30
"""In characters."""
_QUESTION_END = re.compile(r"(?<!right)(?<!know)(?<!okay)[?？][\"”」)]?$")
_REASONS_HEADING = re.compile(r"(?i)\b(?:why|rationale|motivation|reasons?)\b")
_VALUE_SIGNALS = {
    "date": "date",
    "person": "name",
    "place": "name",
    "name": "name",
    "reason": "reason",
    "list": "enumeration",
}


@dataclass(slots=True, eq=False)
class Candidate:
    """A sentence, with the weight that each of the question's terms earns in it."""

    passage: Passage
    at: int
    signals: Signals
    by_words: float
    own: Match
    said: Match
    """In the sentence, its headings, and the sentence that it leans on or that introduces it."""
    around: Match
    """Anywhere in the passage or its headings."""
    by_meaning: float = 0
    """What the local models add."""

    @property
    def score(self) -> float:
        return self.by_words + self.by_meaning

    @property
    def number(self) -> int:
        return self.passage.first + self.at

    @property
    def sentence(self) -> IndexedSentence:
        return self.passage.sentences[self.at]

    @property
    def text(self) -> str:
        return self.sentence.text


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda c: (-round(c.score, 9), c.passage.source, c.number))


def is_question(text: str) -> bool:
    return _QUESTION_END.search(text[-12:]) is not None


@dataclass(slots=True)
class _Line:
    """A sentence among its neighbours."""

    sentence: IndexedSentence
    terms: list[str]
    own: Match


@dataclass(slots=True)
class _Setting:
    """What the sentences of one passage share."""

    passage: Passage
    source: SourceMatch
    section: Match
    label: Match
    around: Match
    bm25: float
    length: int
    opens_section: bool
    heading_terms: set[str]
    heading_pairs: set[tuple[str, str]]


class Scorer:
    def __init__(self, index: SearchIndex, question: Question) -> None:
        self.index, self.question = index, question
        self.sources = SourceMatches(index, question)
        self._usual_length = index.totals().usual_length
        self._passages: dict[int, Passage] = {}
        self._lines: dict[int, list[_Line]] = {}

    def score(self, ids: Iterable[int]) -> list[Candidate]:
        """Every sentence of those passages, as far as the question allows their sources."""
        wanted = set(ids)
        unread = {passage + step for passage in wanted for step in (-1, 0, 1)} - self._passages.keys()
        self._passages |= {passage.id: passage for passage in self.index.passages(unread)}
        passages = (self._passages[passage] for passage in sorted(wanted & self._passages.keys()))
        return [found for p in passages if self.question.allows(p.source_id) for found in self._score_passage(p)]

    def _score_passage(self, passage: Passage) -> Iterator[Candidate]:
        before, own, after = self._beside(passage, -1), self._lines_of(passage), self._beside(passage, 1)
        setting = self._setting(passage, own)
        lines = before + own + after
        for at in range(len(own)):
            place = len(before) + at
            earlier = lines[max(place - _NEIGHBOURS, 0) : place][::-1]
            yield self._candidate(setting, at, earlier, lines[place + 1 : place + 1 + _NEIGHBOURS])

    def _lines_of(self, passage: Passage) -> list[_Line]:
        if passage.id not in self._lines:
            split = (joined.split() for joined in passage.sentence_terms)
            self._lines[passage.id] = [
                _Line(sentence, found, self.question.matches(found))
                for sentence, found in zip(passage.sentences, split, strict=True)
            ]
        return self._lines[passage.id]

    def _beside(self, passage: Passage, step: int) -> list[_Line]:
        """The passage before or after, if the text runs on. One row says nothing about the next."""
        other = self._passages.get(passage.id + step)
        runs_on = other and other.section == passage.section and other.sentences[0].kind != "row"
        return self._lines_of(other) if other and runs_on else []

    def _setting(self, passage: Passage, lines: list[_Line]) -> _Setting:
        heading = passage.heading_terms.split()
        section, label = (
            self.question.matches(found.split()) for found in (passage.section_terms, passage.label_terms)
        )
        matches = [merged(section, label), *(line.own for line in lines)]
        holders = Counter(chain(*matches))
        around = merged(*matches)
        length = sum(len(line.terms) for line in lines)
        damping = 0.6 * (0.4 + 0.6 * max(length / self._usual_length, 0.7))
        bm25 = sum(weight * holders[term] / (holders[term] + damping) for term, weight in around.items())
        previous = self._passages.get(passage.id - 1)
        opens = previous is None or previous.section != passage.section
        pairs = self.question.pairs.keys() & pairwise(heading)
        source = self.sources[passage.source_id]
        titled = {*terms(passage.title), *passage.section_terms.split()}
        return _Setting(passage, source, section, label, around, bm25, length, opens, titled, pairs)

    def _candidate(self, setting: _Setting, at: int, earlier: list[_Line], later: list[_Line]) -> Candidate:
        """`earlier` and `later` have the nearest sentence first."""
        question, passage, source = self.question, setting.passage, setting.source
        line = self._lines[passage.id][at]
        text, own, is_asked = line.sentence.text, line.own, question.wanted.kind != "words"
        said = merged(own, setting.section, setting.label)
        previous = _without(earlier[0].own, said) if earlier else {}
        leaning = previous if previous and leans_back(text) else {}
        introduced = _without(_introduction(line, earlier), said)
        pairs = question.pairs.keys() & pairwise(line.terms) if len(own) > 1 else set()
        signals = Signals(
            sentence=sum(own.values()),
            sentence_focus=sum(weight * source.focus[term] for term, weight in own.items()),
            section=weight_beyond(setting.section, own),
            label=sum(_without(setting.label, own | setting.section).values()),
            previous=sum(previous.values()),
            leaning=sum(leaning.values()),
            introduced=sum(introduced.values()),
            before_focus=_nearby_weight(earlier, said, source),
            after_focus=_nearby_weight(later, said, source),
            passage=sum(setting.around.values()),
            passage_bm25=setting.bm25,
            close=self._close_weight(line.terms) if len(own) > 1 else 0,
            pairs=sum(question.weights[term] for term in set(chain(*pairs))),
            numbered=sum(question.pairs[pair] for pair in pairs | setting.heading_pairs if pair[1][0].isdigit()),
            source_has=source.has_weight,
            source_about=source.about_weight,
            names_about=source.names_about,
            named_source=question.sources.get(passage.source_id, 0) ** 2,
            verbatim=question.wording.count(" ") > 2
            and question.wording in f" {passage.sentence_terms[at]} "
            and not is_asked,
            defines=self._defines(setting, at, line),
            **self._value_signals(line, setting),
            opening=1 / (1 + (passage.first + at) / 15),
            section_opening=at == 0 and setting.opens_section,
            log_passage_length=log(setting.length + 40),
            log_length=log(min(len(line.terms), 60) + 5),
            echo=is_asked and self._is_echo(line, setting) and not leans_back(text),
            asks=is_asked and is_question(text),
            fragment=len(line.terms) < 8 and line.sentence.kind != "row" and not text.endswith((".", "。")),
            filler=not line.sentence.is_content and line.sentence.kind != "row",
            code=line.sentence.kind == "code",
        )
        score = sum(map(mul, signals, WEIGHTS))
        return Candidate(passage, at, signals, score, own, said | leaning | introduced, setting.around)

    def _defines(self, setting: _Setting, at: int, line: _Line) -> float:
        term = self.question.wanted.term
        if term is None:
            return 0
        heading = setting.passage.section.rpartition(" / ")[2] or setting.passage.title
        opens_own_section = (
            at == 0 and setting.opens_section and re.fullmatch(term.pattern, heading.strip(" .0123456789"))
        )
        return max(term.defined_by(line.sentence.text) if line.own else 0, 0.6 if opens_own_section else 0)

    def _value_signals(self, line: _Line, setting: _Setting) -> dict[str, float]:
        wanted, text = self.question.wanted, line.sentence.text
        signals = dict.fromkeys(("measure", "date", "name", "reason", "enumeration", "value_close"), 0.0)
        if wanted.kind in ("", "words"):
            return signals
        values = wanted.values(text[:2000])
        if wanted.kind == "reason" and _REASONS_HEADING.search(setting.passage.section):
            signals["reason"] = 0.6
        if values or (wanted.kind == "person" and line.sentence.speaker):
            signals["measure" if wanted.is_measure else _VALUE_SIGNALS[wanted.kind]] = 1
        if line.own and wanted.kind != "list":
            spans = (text[max(value.start() - _NEAR_VALUE, 0) : value.end() + _NEAR_VALUE] for value in values[:4])
            signals["value_close"] = max(
                (sum(self.question.matches(terms(span)).values()) for span in spans), default=0
            )
        return signals

    def _close_weight(self, found: list[str]) -> float:
        forms = self.question.forms
        places = [(at, forms[term]) for at, term in enumerate(found) if term in forms]
        near = [
            (one, other)
            for (at, one), (then, other) in pairwise(places)
            if then - at <= 3 and one.keys() != other.keys()
        ]
        return sum(merged(*chain(*near)).values())

    def _is_echo(self, line: _Line, setting: _Setting) -> bool:
        """A title, or the question over again."""
        return len(line.terms) < 30 and not set(line.terms).difference(
            self.question.forms, setting.heading_terms, STOP_WORDS
        )


def _without(match: Match, covered: Match) -> Match:
    return {term: weight for term, weight in match.items() if term not in covered}


def _introduction(line: _Line, earlier: Sequence[_Line]) -> Match:
    """The terms of the question that a sentence replies to, or of the words that lead into its list or code."""
    for other in earlier:
        if other.sentence.text.endswith((":", "：")) or (other is earlier[0] and is_question(other.sentence.text)):
            return other.own
        if not line.sentence.kind == other.sentence.kind == "item":
            break
    return {}


def _nearby_weight(lines: Sequence[_Line], said: Match, source: SourceMatch) -> float:
    seen, total, distance = set(said), 0.0, 0
    for line in lines:
        for term, weight in line.own.items():
            if term not in seen:
                seen.add(term)
                total += weight * source.focus[term] * exp(-distance / _FADING_TERMS)
        distance += len(line.terms)
    return total
