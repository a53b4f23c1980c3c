"""Questions on real collections, as their keepers would ask them: `python -m benchmarks.answers DATA_FOLDER`.

The local models are used if installed, unless KBC_LOCAL_MODELS=off.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.question_sets import (
    ANSWER_CHARACTERS,
    PARTS,
    QuestionSet,
    Record,
    holds_answer,
    real_sets,
    translated_sets,
)
from kbc import KnowledgeBase

SCORES = ("right", "wrong", "in_ten_hits", "in_ten_passages", "declined", "characters")
"""Of answerable questions: answered rightly, answered wrongly, and found by search. Of the others: declined."""


def marks(base: KnowledgeBase, question: Record) -> dict[str, float]:
    answer = base.query(question["question"])
    if not question["answers"]:
        return {"declined": not answer.answered}
    right = answer.answered and holds_answer(question, answer.answer[:ANSWER_CHARACTERS])
    found: dict[str, float] = {"right": right, "wrong": answer.answered and not right}
    for score, passages in (("in_ten_hits", False), ("in_ten_passages", True)):
        hits = base.search(question["question"], 10, passages=passages).hits
        found[score] = holds_answer(question, " ".join(hit.text for hit in hits))
    return found | ({"characters": len(answer.answer)} if answer.answered else {})


def scores(sets: list[QuestionSet], parts: list[str]) -> dict[str, float]:
    """Figures named SET.PART.SCORE. The set "all" pools the questions of the others."""
    gathered = defaultdict(list)
    for each in sets:
        for part in parts:
            for question in each.questions[PARTS[part]]:
                for score, mark in marks(each.base, question).items():
                    for name in (f"{each.name}.{part}", f"{each.name}.both", f"all.{part}", "all.both"):
                        gathered[f"{name}.{score}"].append(mark)
    return {name: fmean(values) for name, values in gathered.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--bases", type=Path, help="a folder that keeps the compiled collections between runs")
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--parts", nargs="+", default=["tuning", "held_out"])
    parser.add_argument("--languages", action="store_true", help="ask about the translated Debian FAQ instead")
    arguments = parser.parse_args()
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        bases = arguments.bases or Path(scratch)
        if arguments.languages:
            figures = scores(translated_sets(arguments.data, bases), ["all"])
        else:
            figures = scores(real_sets(arguments.data, bases, arguments.sets), arguments.parts)
    print(" " * 20 + "".join(f"{score:>16}" for score in SCORES))
    for row in sorted({name.rpartition(".")[0] for name in figures}):
        print(f"{row:20}" + "".join(f"{figures.get(f'{row}.{score}', float('nan')):16.2f}" for score in SCORES))


if __name__ == "__main__":
    main()
