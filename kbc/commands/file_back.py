"""Filing an answer, kbc's or an agent's, into the wiki."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kbc.commands.query import query
from kbc.compiler.choice import EngineRun, judge_use
from kbc.compiler.engine import Engine
from kbc.errors import KbcError, UsageError
from kbc.facts import Claim, Fact, short_id
from kbc.models.naming import asked_model
from kbc.query.answering import find_answer, is_fileable
from kbc.query.evidence import Gathered, as_evidence, gather, with_other_sides
from kbc.query.filing.questions import false_assertion
from kbc.query.filing.recording import answer_fields
from kbc.query.filing.records import question_id, recorded_claims
from kbc.query.filters import NO_FILTERS, Filters, sources_within
from kbc.query.presenting import checked_question, present_answer
from kbc.results import shell_word
from kbc.results.knowledge import Answer
from kbc.store.asked import ASKED, remember_question
from kbc.store.events import AnyEvent
from kbc.store.ledger import now
from kbc.store.spans import resolve_spans, span_of
from kbc.workspace import Workspace

if TYPE_CHECKING:
    from kbc.compiler.plan import Plan
    from kbc.guard.writer import Writer


_STATEMENT_FORM = 'Give each as {"text": "…", "citations": ["FACT ID"]}, with the ids that `search` and `show` return.'


def query_and_file(ws: Workspace, text: str, filters: Filters = NO_FILTERS) -> Answer:
    from kbc.guard.writer import Writer

    writer, question = Writer(ws), checked_question(ws, text)
    try:
        writer.admit()
    except KbcError as refusal:
        if refusal.exit_code == 3:
            refusal.result = answer = query(ws, question, filters)
            answer.rebuild = writer.rebuilt
        raise
    run = EngineRun(ws, asked_model(ws))
    gathered, claims = find_answer(ws, run.engine, question, sources_within(ws, filters))
    answer = file_answer(writer, question, claims, gathered, run.engine)
    answer.usage = run.usage()
    return answer


def file_back(ws: Workspace, text: str, statements: Sequence[Mapping[str, Any]], approved: bool = False) -> Answer:
    """Files an answer that an agent wrote, through the same checks, rounds and guard."""
    from kbc.guard.writer import Writer

    writer, question = Writer(ws), checked_question(ws, text)
    if not statements or isinstance(statements, str | Mapping):
        raise UsageError("There is no list of statements to file.", _STATEMENT_FORM)
    given = [read_statement(ws, statement) for statement in statements]
    writer.admit()
    claims = _verified(ws, given)
    cited = {fact.id: as_evidence(ws, fact, True) for claim in filter(is_fileable, claims) for fact in claim.facts}
    others = [found for found in gather(ws, question, raw_only=True).evidence if found.fact.id not in cited]
    claims = with_other_sides(claims, [*cited.values(), *others], question) if cited else claims
    answer = file_answer(writer, question, claims, Gathered(list(cited.values())), None, approved)
    answer.usage = judge_use(ws)
    return answer


def read_statement(ws: Workspace, statement: Mapping[str, Any]) -> tuple[str, list[str]]:
    from kbc.wiki.keys import FACT_ID

    text = statement.get("text") if isinstance(statement, Mapping) else None
    if not isinstance(text, str) or not text.strip() or not isinstance(statement.get("citations", []), list | tuple):
        raise UsageError(f"{statement!r} is not a statement.", _STATEMENT_FORM)
    cited = []
    for citation in statement.get("citations", []):
        # A hit or a citation may be handed back as it came.
        fact = citation.get("fact") if isinstance(citation, Mapping) else citation
        if fact is None and isinstance(citation, Mapping) and "quote" in citation:
            continue
        if not isinstance(fact, str) or not FACT_ID.fullmatch(fact) or ws.index.fact(fact) is None:
            raise UsageError(f"There is no fact {citation!r} to cite.", _STATEMENT_FORM)
        cited.append(fact)
    return " ".join(text.encode("utf-8", "replace").decode().split()), cited


def _verified(ws: Workspace, given: Sequence[tuple[str, list[str]]]) -> list[Claim]:
    from kbc.query.grounding import check_statements, ground_all

    cited = [_as_passages(ws, filter(None, map(ws.index.fact, ids))) for _, ids in given]
    several = [(text, facts) for (text, _), facts in zip(given, cited, strict=True) if len(facts) > 1]
    drawn = iter(check_statements(ws, several, ws.checker))
    grounded = iter(ground_all(ws, [one for one, facts in zip(given, cited, strict=True) if len(facts) <= 1]))
    claims = [next(drawn if len(facts) > 1 else grounded) for facts in cited]
    return [replace(claim, facts=_as_passages(ws, claim.facts)) for claim in claims]


def _as_passages(ws: Workspace, facts: Iterable[Fact]) -> list[Fact]:
    """As the ledger's spans will give them back."""
    return resolve_spans(ws.index, [span_of(ws.index, fact) for fact in facts]) or []


def file_answer(
    writer: "Writer",
    question: str,
    claims: list[Claim],
    gathered: Gathered,
    engine: Engine | None,
    approved: bool = False,
) -> Answer:
    ws, page = writer.ws, question_id(question)
    answer, fileable = present_answer(ws, question, claims, gathered), list(filter(is_fileable, claims))
    about = {"page": page, "path": "", "title": question}
    if fault := fileable and false_assertion(ws.index, question, [fact for one in fileable for fact in one.facts]):
        ws.notify(f"This states something and asks nothing, and {fault}. Ask it as a question to file the answer.")
        claims, fileable = [Claim(question, fileable[0].facts, "contradicted", fault)], []
    answer.held = [_hold(ws, about, claim, by_agent=engine is None) for claim in claims if not is_fileable(claim)]

    event = None
    if fileable and _is_filed(ws, page, fileable):
        ws.notify("This answer is filed already.")
    elif fileable and ws.settings.guard.review_writes and not approved:
        statements = [{"text": claim.text, "citations": [fact.id for fact in claim.facts]} for claim in fileable]
        spans = [span_of(ws.index, fact) for claim in fileable for fact in claim.facts]
        item = {"reason": "held", "text": answer.answer, "note": "guard.review_writes is on", "spans": spans}
        waiting = (e for e in ws.state.set_aside.values() if e["page"] == page and e.get("statements") == statements)
        answer.held.append(
            (next(waiting, None) or ws.ledger.add("aside", **about, **item, statements=statements))["id"]
        )
    elif fileable:
        if approved and not ws.settings.guard.review_writes and (filed := ws.state.questions.get(page)):
            # A statement that waited for its judge joins those that were filed with it.
            fileable = list({one.text: one for one in (*recorded_claims(ws.index, filed.filed), *fileable)}.values())
        topics = writer.planner.update_topics()
        fields = answer_fields(ws, topics, question, fileable, gathered.evidence, engine, gathered.research)
        drawn_on = {gathered.through.get(fact.id, page) for claim in fileable for fact in claim.facts} - {page}
        inherits = sorted({round_id for other in drawn_on for round_id in ws.rounds.ids(other, 1, 1)})
        event = ws.ledger.add("file", page=page, question=question, pages=[], inherits=inherits, **fields)
    else:
        remember_question(ws.root, ASKED, question, now())

    plan = writer.plan()
    answer.filed = _touch_pages(event, plan) if event else []
    writer.publish(plan)
    answer.held = [item for item in answer.held if item in ws.state.set_aside]
    if answer.held:
        ws.notify(f"Not everything was filed: see `kbc review {shell_word(answer.held[0])}`.")
    answer.rebuild = writer.conclude() if event else writer.rebuilt
    return answer


def _touch_pages(event: AnyEvent, plan: "Plan") -> list[str]:
    """Which part of a split page takes the finding is known only from the plan."""
    paths, page = [], event["page"]
    for family in (page, *event["on"]):
        parts = plan.pages.get(family, [])
        if touched := next((part for part in parts if family == page or part.links_to(plan.paths[page])), None):
            event["pages"].append((family, touched.part, len(parts)))
            paths.append(touched.path)
    return paths


def _hold(ws: Workspace, about: dict[str, str], claim: Claim, by_agent: bool) -> str:
    """What waits for a judge is held, so that `kbc review approve` can try it again."""
    spans = [span_of(ws.index, fact) for fact in claim.facts]
    item: dict[str, Any] = {"reason": "unsupported", "text": claim.text, "note": claim.reason, "spans": spans}
    if claim.pending and by_agent:
        item |= {"reason": "held", "statements": [{"text": claim.text, "citations": [one.id for one in claim.facts]}]}
    name = short_id(about["page"], claim.text + (" pending" if claim.pending else ""))
    return str(ws.ledger.add("aside", id=name, **about, **item)["id"])


def _is_filed(ws: Workspace, page: str, claims: list[Claim]) -> bool:
    """Whether the page has these statements, or had them before a rebuild wrote them again."""
    filed = ws.state.questions.get(page)
    return filed is not None and any(
        {claim.text for claim in claims} <= {claim.text for claim in recorded_claims(ws.index, event)}
        for event in (filed.answer, filed.filed)
    )
