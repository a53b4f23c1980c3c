"""Fits the weights of ranking and of the relevance floor: `python -m benchmarks.fitting DATA_FOLDER BASES_FOLDER`.

It needs NumPy, reads only the questions at even positions, and prints what belongs in kbc/query/signals.py and
kbc/query/relevance.py. The floor depends on the ranking, so run it again after changing that.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy

from benchmarks.question_sets import PARTS, QuestionSet, Record, holds_answer, public_sets, real_sets
from kbc.query.ranking import Candidate
from kbc.query.relevance import Doubts, doubts
from kbc.query.retrieve import Ranking, rank
from kbc.query.signals import Signals

# Each weight is drawn towards a value set by judgement, which it keeps where the questions hardly exercise it.
RANKING_PRIOR = {
    "sentence": 4, "sentence_focus": 3, "section": 4, "label": 3, "previous": 1.5, "leaning": 2, "introduced": 3,
    "before_focus": 2, "after_focus": 1, "passage": 4, "passage_bm25": 3, "close": 1.5, "pairs": 0.5, "numbered": 3,
    "source_has": 1, "source_about": 3, "names_about": 2, "named_source": 5, "verbatim": 4, "defines": 4, "measure": 2,
    "date": 2, "name": 1.5, "reason": 1, "enumeration": 1, "value_close": 1, "opening": 1, "log_passage_length": -0.6,
    "echo": -2, "asks": -3, "fragment": -1.2, "filler": -3, "code": -1.5,
}  # fmt: skip
FLOOR_PRIOR = {
    "said": 2, "nearby": 1, "passage": 3, "source": 2, "about": 1, "close": 1, "heading": 1, "names_not_in_source": -4,
    "names_not_in_passage": -2, "nouns_not_in_passage": -2, "nouns_not_in_source": -2,
    "asked_said": 1, "asked_in_passage": 2, "name_absent": -2, "head_absent": -1,
    "unknown": -1, "lead": 1, "defines": 1, "log_passages": -0.2, "constant": -4,
}  # fmt: skip
_PULL = 0.5
_PUBLIC_SHARE = 0.25
"""What a question that was written beside its passage counts, beside one of a keeper."""
_CAUTION = 0.35
"""Taken off both margins, since a wrong answer costs more than a passage shown as the nearest."""
_SENTENCES = 200

Example = tuple[numpy.ndarray, numpy.ndarray, float]
"""A row of signals for each choice, which choices are right, and how much the example counts."""


def fit(examples: list[Example], prior: numpy.ndarray) -> numpy.ndarray:
    """A weight whose sign goes against its prior only offsets a like signal, so it is dropped."""
    kept = numpy.ones(len(prior))
    while True:
        weights = _likeliest([(rows * kept, right, share) for rows, right, share in examples], prior * kept)
        against = weights[:-1] * prior[:-1] < 0
        if not against.any():
            return weights
        kept[:-1][against] = 0


def _likeliest(examples: list[Example], prior: numpy.ndarray) -> numpy.ndarray:
    """Makes the right choices of a softmax as likely as it can, by Newton's method."""
    weights = prior.copy()
    for _ in range(40):
        slope, curvature = _PULL * (weights - prior), _PULL * numpy.eye(len(prior))
        for rows, right, share in examples:
            odds = numpy.exp(rows @ weights - (rows @ weights).max())
            chances = odds / odds.sum()
            expected = chances @ rows
            slope += share * (expected - (odds * right) @ rows / (odds * right).sum())
            curvature += share * ((rows - expected).T * chances) @ (rows - expected)
        step = numpy.linalg.solve(curvature, slope)
        weights -= step / max(abs(step).max(), 1)
        if abs(step).max() < 0.01:
            break
    return weights


def ranking_example(question: Record, ranking: Ranking, share: float) -> Example | None:
    sentences = ranking.ranked[:_SENTENCES]
    right = numpy.array([_is_right(question, found) for found in sentences])
    if "titles" in question or not right.any():
        return None
    return numpy.array([found.signals for found in sentences], float), right, share


def floor_example(question: Record, ranking: Ranking, share: float) -> Example | None:
    """The choice is to answer or to decline. An answerable question whose answer was not found teaches neither."""
    able, answerable = ranking.able_to_answer(), bool(question["answers"])
    if not able or (answerable and share == 1 and not any(_is_right(question, found) for found in able[:5])):
        return None
    row = doubts(ranking.scorer, able[0], ranking.ranked, ranking.chains[0] if ranking.chains else None)
    return numpy.array([row, [0] * len(row)], float), numpy.array([answerable, not answerable]), share


def _is_right(question: Record, found: Candidate) -> bool:
    in_source = found.passage.source.endswith(question.get("source", ""))
    return in_source and holds_answer(question | {"all": False}, found.text)


def examples(sets: list[tuple[QuestionSet, float]], make: Callable[..., Example | None]) -> Iterator[Example]:
    for each, share in sets:
        asked = each.questions[PARTS["tuning"]]
        made = each.base._read(
            lambda ws, asked=asked, share=share: [make(q, rank(ws.index.search, q["question"]), share) for q in asked]
        )
        yield from filter(None, made)


def ranking_weights(found: list[Example]) -> dict[str, float]:
    prior = numpy.array([RANKING_PRIOR.get(name, 0) for name in Signals._fields], float)
    return dict(zip(Signals._fields, fit(found, prior), strict=True))


def floor_weights(found: list[Example]) -> dict[str, tuple[float, float]]:
    """The public sets' unanswerable questions are on absent subjects, and the keepers' on present ones."""
    prior = numpy.array([FLOOR_PRIOR.get(name, 0) for name in Doubts._fields], float)
    answerable = [(rows, right, 2 if share == 1 else 1) for rows, right, share in found if right[0]]
    absent = [(rows, right, 1) for rows, right, share in found if right[1] and share < 1]
    untold = [(rows, right, 3) for rows, right, share in found if right[1] and share == 1]
    subject, answer = fit(answerable + absent, prior), fit(answerable + untold, prior)
    subject[-1] -= _CAUTION
    answer[-1] -= _CAUTION
    return dict(zip(Doubts._fields, zip(subject, answer, strict=True), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("bases", type=Path, help="a folder that keeps the compiled collections between runs")
    arguments = parser.parse_args()
    sets = [(each, 1.0) for each in real_sets(arguments.data, arguments.bases)]
    sets += [(each, _PUBLIC_SHARE) for each in public_sets(arguments.data, arguments.bases)]
    for name, weight in ranking_weights(list(examples(sets, ranking_example))).items():
        print(f"    {name}={weight:.2f},")
    for name, (subject, answer) in floor_weights(list(examples(sets, floor_example))).items():
        print(f'    "{name}": Margins({subject:.2f}, {answer:.2f}),')


if __name__ == "__main__":
    main()
