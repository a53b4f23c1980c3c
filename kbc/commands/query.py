"""Answering a question in cited statements."""

from typing import TYPE_CHECKING

from kbc.compiler.choice import EngineRun, asked_model
from kbc.query.answering import answer_from
from kbc.query.evidence import gather
from kbc.query.presenting import checked_question, present_answer
from kbc.results.knowledge import Answer
from kbc.store.asked import ASKED, remember_question
from kbc.store.ledger import now
from kbc.workspace import Workspace

if TYPE_CHECKING:
    pass


def query(ws: Workspace, text: str) -> Answer:
    question = checked_question(ws, text)
    remember_question(ws.root, ASKED, question, now())
    run = EngineRun(ws, asked_model(ws), private=True)
    answer = present_answer(ws, question, answer_from(run.engine, question, gather(ws, question).evidence))
    answer.usage = run.usage()
    return answer
