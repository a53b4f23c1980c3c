"""Keeping the ledger's spans when a reader makes other sentences of the same bytes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from kbc.document import Document, Sentence
from kbc.facts import CompiledSource, Extraction, make_fact
from kbc.models.naming import EMBEDDED
from kbc.store.spans import current_wording, spans_in
from kbc.text.size import shorten
from kbc.workspace import Workspace

_SHINGLE = 6
_MOST_OF_IT = 0.6
_SHORTEST_SENTENCE = 8
_TELLING_SHINGLES = 15
"""About four words in a row, which two sentences of one source seldom share by chance."""


def carried_extraction(old: CompiledSource, document: Document) -> Extraction | None:
    """What a model made of the very same sentences, at their new places. A new title alone is not worth its price."""
    readings = [[(one.text, one.is_content) for one in each.sentences] for each in (old.document, document)]
    if old.extraction.engine == EMBEDDED or not old.extraction.complete or readings[0] != readings[1]:
        return None
    facts = []
    for fact in old.extraction.facts:
        moved = make_fact(old.path, document.sentences, fact.sentences, fact.text)
        moved.lead, moved.verifier = fact.lead, fact.verifier
        moved.topics, moved.heading, moved.summary = fact.topics, fact.heading, fact.summary
        facts.append(moved)
    return replace(old.extraction, facts=facts, passages=[])


def carry_spans_over(ws: Workspace, old: CompiledSource, new: CompiledSource) -> None:
    """Records what became of each sentence that an event names, and reports those that nothing stands for."""
    before, after = old.document.sentences, new.document.sentences
    old_texts, new_texts = {sentence.text for sentence in before}, {sentence.text for sentence in after}
    gone = {
        text: span["near"]
        for span in spans_in(ws.ledger.events)
        if span["source"] == old.id
        for text in current_wording(ws.index, span, old_texts)
        if text in old_texts and text not in new_texts
    }
    if not gone:
        return
    matcher = Matcher(before, after)
    reworded = {}
    for text, near in gone.items():
        number = min((at for at, sentence in enumerate(before) if sentence.text == text), key=lambda at: abs(at - near))
        reworded[text] = [after[at].text for at in matcher.successors(number)]
    lost = [text for text, successors in reworded.items() if not successors]
    found = {text: successors for text, successors in reworded.items() if successors}
    ws.ledger.add("reread", source=new.id, path=new.path, reworded=found, lost=lost)
    for text in lost:
        ws.notify(
            f"{new.path}: a filed answer or a chosen passage cites “{shorten(text, 200)}”, which the new reader"
            " leaves out. It is off the pages, and the ledger keeps its words."
        )


class Matcher:
    """Both readings are of the same bytes, so shared letters show descent, where after an edit they would not."""

    def __init__(self, before: Sequence[Sentence], after: Sequence[Sentence]) -> None:
        self._before, self._after = before, after

    def successors(self, number: int) -> list[int]:
        """The new sentences that hold what old sentence `number` said."""
        old = self._before[number]
        same_characters = [at for at, new in enumerate(self._after) if new.quote == old.quote]
        # Read in another encoding, a sentence shares no letters with itself, but stands where it stood.
        same_stretch = [at for at, new in enumerate(self._after) if _stretch(new) == _stretch(old)]
        recoded = [at for at in same_stretch if _ascii(self._after[at].quote) == _ascii(old.quote)]
        return same_characters[:1] or recoded or self._by_shared_letters(number)

    def _by_shared_letters(self, number: int) -> list[int]:
        whole = self._old[number]
        overlaps = [(len(whole & new), at) for at, new in enumerate(self._new) if not whole.isdisjoint(new)]
        place = self._before[number].place
        overlaps.sort(key=lambda pair: (-pair[0], self._after[pair[1]].place != place, pair[1]))
        chosen, left, holds_one_whole = [], set(whole), False
        for _, at in overlaps:
            shared = left & self._new[at]
            is_inside = len(shared) >= _MOST_OF_IT * len(self._new[at])
            is_telling = len(shared) >= min(_TELLING_SHINGLES, _MOST_OF_IT * len(whole))
            if (is_inside or is_telling) and not self._has_closer_parent(at, number, shared):
                chosen.append(at)
                left -= shared
                holds_one_whole |= is_inside and (len(shared) >= _SHORTEST_SENTENCE or len(shared) * 3 >= len(whole))
        return sorted(chosen) if holds_one_whole or len(left) <= (1 - _MOST_OF_IT) * len(whole) else []

    def _has_closer_parent(self, at: int, number: int, shared: set[str]) -> bool:
        """A dropped "costs 9 euros" must not pass for the "costs 6 euros" that the source had all along."""
        new = self._new[at]
        own = len(new & self._old[number])
        return any(len(shared & other) >= 0.8 * len(shared) and len(new & other) > own for other in self._old)

    @cached_property
    def _old(self) -> list[set[str]]:
        return [_shingles(sentence.text) for sentence in self._before]

    @cached_property
    def _new(self) -> list[set[str]]:
        return [_shingles(sentence.text) for sentence in self._after]


def _shingles(text: str) -> set[str]:
    """Without spaces and hyphens, since those are what readers disagree about."""
    letters = re.sub(r"[\W_]+", "", text.casefold())
    return {letters[at : at + _SHINGLE] for at in range(max(len(letters) - _SHINGLE + 1, 1))}


def _stretch(sentence: Sentence) -> tuple[str, int]:
    return sentence.place, sentence.start


def _ascii(text: str) -> bytes:
    return text.encode("ascii", "ignore")
