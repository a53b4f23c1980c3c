"""Answering a question in cited statements."""

from kbc.compiler.choice import EngineRun
from kbc.models.naming import asked_model
from kbc.query.answering import find_answer
from kbc.query.filters import NO_FILTERS, Filters, sources_within
from kbc.query.presenting import checked_question, present_answer
from kbc.results.knowledge import Answer
from kbc.store.asked import ASKED, remember_question
from kbc.store.ledger import now
from kbc.workspace import Workspace


def query(ws: Workspace, text: str, filters: Filters = NO_FILTERS) -> Answer:
    question, within = checked_question(ws, text), sources_within(ws, filters)
    remember_question(ws.root, ASKED, question, now())
    run = EngineRun(ws, asked_model(ws), private=True)
    gathered, claims = find_answer(ws, run.engine, question, within)
    answer = present_answer(ws, question, claims, gathered)
    answer.usage = run.usage()
    return answer
