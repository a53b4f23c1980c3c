"""Items whose verdict code knows, to mix into a judge's batch.

Each starts from a sentence of a passage. True and false ones are reworded and lengthened alike, so that only reading
tells them apart. One arguable fault would void an honest batch, so a sentence in any doubt is not used.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

from kbc.verifier.literals import missing_literals
from kbc.verifier.plants import faults as falsify
from kbc.verifier.plants.material import Line, Material
from kbc.verifier.plants.rewording import joined, reported, reworded
from kbc.verifier.plants.stock import stock_passages

__all__ = ["Plant", "plants", "stock_passages"]

TRUE = "true"
_ROUNDS = 12
_MOST_CITES = 3
_Change = Callable[[Line, Material, random.Random], str | None]


@dataclass(frozen=True)
class Plant:
    sentence: str
    cites: tuple[int, ...]
    """Indices into the passages."""
    true: bool
    kind: str
    """One of "reversed", "swapped", "overstated", "invented" and "true"."""


def plants(
    passages: Sequence[tuple[str, str]],
    sentences: Sequence[tuple[str, tuple[int, ...]]],
    faults: int,
    truths: int,
    seed: str,
) -> list[Plant]:
    """`faults` false items and `truths` true ones, shuffled, and the same for the same arguments.

    `passages` are (text, context), and `sentences` the batch's real items with what they cite. With fewer usable
    sentences in the passages than plants, some plants are variants of each other: add `stock_passages` to avoid that.
    """
    rng = random.Random(seed)
    planter = _Planter(Material(passages, [text for text, _ in sentences], rng), rng)
    changes = rng.sample(list(_FAULTS.items()), len(_FAULTS))
    # In turns, so that neither side gets all the best sentences.
    for number in range(max(faults, truths)):
        if number < faults:
            wanted, *others = islice(cycle(changes), number, number + len(changes))
            # Any sentence suits an invention, so that stands in for another kind only at need.
            others.sort(key=lambda change: change[0] == "invented")
            planter.add([wanted, *others], last_resort=("invented", falsify.unrelated))
        if number < truths:
            planter.add([(TRUE, _restated)], last_resort=(TRUE, _quoted))
    counts = [len(cites) for _, cites in sentences] or [1]
    found = [planter.with_more_cites(plant, min(rng.choice(counts), _MOST_CITES)) for plant in planter.planted]
    return rng.sample(found, len(found))


def _restated(line: Line, material: Material, rng: random.Random) -> str | None:
    return line.text


def _quoted(line: Line, material: Material, rng: random.Random) -> str | None:
    return reported(line.text, rng, quoting=not line.is_english)


_FAULTS: dict[str, _Change] = {
    "reversed": falsify.reversed_,
    "swapped": falsify.swapped,
    "overstated": falsify.overstated,
    "invented": falsify.invented,
}


class _Planter:
    def __init__(self, material: Material, rng: random.Random) -> None:
        self.planted: list[Plant] = []
        self._material, self._rng = material, rng
        self._uses: Counter[str] = Counter()

    def add(self, changes: Sequence[tuple[str, _Change]], last_resort: tuple[str, _Change]) -> None:
        taken = {*self._material.real, *(plant.sentence for plant in self.planted)}
        for line, kind, sentence in self._candidates(changes, last_resort):
            if sentence not in taken and not missing_literals(sentence, *self._material.passages[line.passage]):
                self._uses[line.text] += 1
                self.planted.append(Plant(sentence, (line.passage,), kind == TRUE, kind))
                return

    def with_more_cites(self, plant: Plant, count: int) -> Plant:
        """Real items often cite several passages. One on another subject changes no verdict."""
        others = [at for at in self._material.unrelated_passages(plant.sentence) if at not in plant.cites]
        cites = [*plant.cites, *self._rng.sample(others, min(max(count - 1, 0), len(others)))]
        texts, contexts = zip(*(self._material.passages[at] for at in sorted(cites)), strict=True)
        if missing_literals(plant.sentence, " ".join(texts), "\n".join(contexts)):
            return plant
        return Plant(plant.sentence, tuple(sorted(cites)), plant.true, plant.kind)

    def _candidates(
        self, changes: Sequence[tuple[str, _Change]], last_resort: tuple[str, _Change]
    ) -> Iterator[tuple[Line, str, str]]:
        """The best first: from unused sentences that no real item is like, then from any."""
        lines = sorted(self._material.lines, key=lambda line: self._uses[line.text])
        unused = [line for line in lines if not self._uses[line.text]]
        fresh = [line for line in unused if not line.has_twin]
        for some in (fresh, unused, lines, lines):
            for kind, change in changes:
                for line in some:
                    text = change(line, self._material, self._rng)
                    # A passage may say a thing both ways, as where a speaker corrects a slip.
                    if text and (kind == TRUE or text[:-1] not in self._material.passages[line.passage][0]):
                        yield line, kind, self._disguised(text, line, kind)
        kind, change = last_resort
        for line in [*lines, *self._material.whole_passages()] * _ROUNDS:
            if text := change(line, self._material, self._rng):
                yield line, kind, text

    def _disguised(self, text: str, line: Line, kind: str) -> str:
        passage = self._material.passages[line.passage][0]
        neighbours = [other for other in self._material.beside(line) if not self._uses[other.text]]
        changed = text
        # An invention makes a sentence longer, so the others grow too, by what the passage does say.
        if kind != "invented" and neighbours and len(text) < 160 and (not line.is_english or self._rng.random() < 0.5):
            neighbour = self._rng.choice(neighbours).text
            self._uses[neighbour] += 1
            changed = joined(text, neighbour, passage, self._rng, line.is_english)
        if not line.is_english:
            return changed
        changed = reworded(changed, self._rng)
        return reported(text, self._rng, passage) if changed == text else changed
