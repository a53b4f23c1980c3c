"""Retrieval and declining on question sets, kbc beside plain search: `python -m benchmarks.retrieval DATA_FOLDER`.

kbc's weights were set on the questions at even positions ("tuning"); those at odd positions are "held_out".
The local models are used if installed, unless KBC_LOCAL_MODELS=off.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.baseline import PlainSearch
from benchmarks.question_sets import QuestionSet, Record, public_sets, records

_HITS = 10
_WRONGLY_DECLINED = 0.05
_PARTS = {"": slice(None), ".tuning": slice(0, None, 2), ".held_out": slice(1, None, 2)}


@dataclass
class Outcome:
    question: Record
    hits: list[tuple[str, str]]
    """(title, sentence)"""
    answered: bool


def measure(data: Path, bases: Path) -> dict[str, float]:
    """Figures named SET.SCORE.SYSTEM, such as "squad.top1.kbc", and again with ".tuning" and ".held_out" added."""
    figures = {}
    for each in public_sets(data, bases):
        documents = records(data / "qa" / each.name / "documents.jsonl")
        asked = {"baseline": _ask_baseline(documents, each.questions), "kbc": _ask_kbc(documents, each)}
        for system, outcomes in asked.items():
            for suffix, part in _PARTS.items():
                for score, value in scores(outcomes[part]).items():
                    figures[f"{each.name}.{score}.{system}{suffix}"] = value
    return figures


def scores(outcomes: list[Outcome]) -> dict[str, float]:
    """Shares of questions.

    top1, top3: one of the first hits holds a gold answer. all_titles: the hits reach every gold document.
    absent_declined, present_declined: no answer was given, to a question without and with a gold answer.
    """
    marks = defaultdict(list)
    for outcome in outcomes:
        answers = [answer.lower() for answer in outcome.question["answers"]]
        marks["present_declined" if answers else "absent_declined"].append(not outcome.answered)
        if answers and "titles" in outcome.question:
            marks["all_titles"].append(dict(outcome.hits).keys() >= set(outcome.question["titles"]))
        elif answers:
            for depth in (1, 3):
                texts = [text.lower() for _, text in outcome.hits[:depth]]
                marks[f"top{depth}"].append(any(answer in text for text in texts for answer in answers))
    return {score: fmean(values) for score, values in marks.items()}


def _ask_baseline(documents: list[Record], questions: list[Record]) -> list[Outcome]:
    """It declines below the best threshold that the allowance permits, chosen with the gold answers in hand."""
    search = PlainSearch((document["title"], document["text"]) for document in documents)
    asked = [(q, search.search(q["question"], _HITS), search.confidence(q["question"])) for q in questions]
    search.close()
    present = sorted(confidence for question, _, confidence in asked if question["answers"])
    threshold = present[int(len(present) * _WRONGLY_DECLINED)]
    return [Outcome(question, hits, confidence >= threshold) for question, hits, confidence in asked]


def _ask_kbc(documents: list[Record], each: QuestionSet) -> list[Outcome]:
    outcomes = []
    for question in each.questions:
        hits = each.base.search(question["question"], _HITS).hits
        titled = [(documents[int(Path(hit.source).stem)]["title"], hit.text) for hit in hits]
        outcomes.append(Outcome(question, titled, each.base.query(question["question"]).answered))
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with qa/SET/documents.jsonl and qa/SET/questions.jsonl")
    with TemporaryDirectory(ignore_cleanup_errors=True) as bases:
        figures = measure(parser.parse_args().data, Path(bases))
    if not figures:
        parser.error("that folder has no qa/SET/questions.jsonl")
    columns = ("baseline", "kbc", "kbc.tuning", "kbc.held_out")
    print(" " * 26 + "".join(f"{column:>14}" for column in columns))
    for row in sorted({name.removesuffix(".kbc") for name in figures if name.endswith(".kbc")}):
        print(f"{row:26}" + "".join(f"{figures.get(f'{row}.{column}', float('nan')):14.3f}" for column in columns))


if __name__ == "__main__":
    main()
