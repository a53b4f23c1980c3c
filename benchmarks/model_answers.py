"""Has an agent, as the model, answer a question set in a few large rounds, and scores the answers.

    python -m benchmarks.model_answers DATA_FOLDER WORK_FOLDER [--set wiki]

Each run takes in WORK_FOLDER/replies/ID.json, asks every question again, and writes the prompts that still wait to
WORK_FOLDER/prompts/ID.txt. Run it until none does. Give each prompt to a model that has not seen the answers, and
each judge's prompt to a fresh one. With `--model NAME` an endpoint answers instead, in one run.
"""

import argparse
import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.question_sets import ANSWER_CHARACTERS, Record, holds_answer, real_sets
from kbc.compiler.choice import EngineRun
from kbc.compiler.model import ModelEngine
from kbc.errors import UsageError
from kbc.facts import Claim, Fact
from kbc.models.jobs import AGENT, bundle_jobs
from kbc.query.answering import find_answer
from kbc.query.grounding import check_statements
from kbc.query.presenting import present_answer
from kbc.results.knowledge import Answer
from kbc.store.schema_files import instructions_for_prompts
from kbc.workspace import Workspace


def ask_all(ws: Workspace, model: str, questions: list[Record]) -> list[Answer]:
    run = EngineRun(ws, model)
    if run.llm:
        # A first pass only collects what a judge has to see, so that it gets a few large batches.
        doubtful = []

        def collect(statements: Sequence[tuple[str, Sequence[Fact]]]) -> list[Claim]:
            doubtful.extend(statements)
            return [Claim(text, list(facts), "unverified") for text, facts in statements]

        collector = ModelEngine(run.llm, ws.verifier, instructions_for_prompts(ws.root), 1, check=collect)
        for question in questions:
            find_answer(ws, collector, question["question"])
        check_statements(ws, doubtful, run.checker)
    answers = []
    for question in questions:
        gathered, claims = find_answer(ws, run.engine, question["question"])
        answers.append(present_answer(ws, question["question"], claims, gathered))
    bundle_jobs(ws.root)
    return answers


def scores(questions: list[Record], answers: list[Answer]) -> dict[str, float]:
    """`right` goes by the set's strings, which a true rewording may lack; `cited` also looks in the quotations."""
    answerable = [
        (question, answer) for question, answer in zip(questions, answers, strict=True) if question["answers"]
    ]

    def told(answer: Answer) -> str:
        return answer.answer[:ANSWER_CHARACTERS] if answer.answered else ""

    def quoted(answer: Answer) -> str:
        return " ".join(citation.quote for statement in answer.statements for citation in statement.citations)

    return {
        "right": fmean(holds_answer(question, told(answer)) for question, answer in answerable),
        "cited": fmean(holds_answer(question, f"{told(answer)} {quoted(answer)}") for question, answer in answerable),
        "declined": fmean(not a.answered for q, a in zip(questions, answers, strict=True) if not q["answers"]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--set", default="wiki")
    parser.add_argument("--model", default=AGENT)
    arguments = parser.parse_args()
    [asked] = real_sets(arguments.data, arguments.work, [arguments.set])
    prompts, replies = arguments.work / "prompts", arguments.work / "replies"
    replies.mkdir(exist_ok=True)
    for reply in sorted(replies.glob("*.json")):
        try:
            asked.base.jobs(reply.stem, reply.read_text("utf-8"))
            reply.rename(reply.with_suffix(".taken"))
        except UsageError as error:
            print(f"{reply.name}: {error.message} {error.fix}")

    answers = asked.base._read(lambda ws: ask_all(ws, arguments.model, asked.questions))
    shutil.rmtree(prompts, ignore_errors=True)
    prompts.mkdir()
    waiting = asked.base.jobs(limit=1000).jobs
    for job in waiting:
        (prompts / f"{job.id}.txt").write_text(job.prompt, encoding="utf-8")
        print(f"{job.job:10}{len(job.prompt):8,} characters  {prompts / job.id}.txt -> {replies / job.id}.json")
    told = [question | {"given": answer.answer} for question, answer in zip(asked.questions, answers, strict=True)]
    (arguments.work / "answers.json").write_text(json.dumps(told, ensure_ascii=False, indent=1), encoding="utf-8")
    figures = ", ".join(f"{name} {value:.2f}" for name, value in scores(asked.questions, answers).items())
    print(f"{len(waiting)} prompts wait, so quotations stand in: {figures}" if waiting else f"Final: {figures}")


if __name__ == "__main__":
    main()
