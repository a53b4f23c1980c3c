"""A cited brief on one subject: the last rendering of facts, which never goes back into the wiki."""

from itertools import groupby
from pathlib import Path

from kbc.compiler.choice import EngineRun
from kbc.facts import Claim, Fact
from kbc.markdown.fences import fenced
from kbc.markdown.inline import escape
from kbc.models.naming import asked_model
from kbc.query.answering import answer_from
from kbc.query.disputes import disputed_facts
from kbc.query.evidence import as_evidence, gather
from kbc.query.filing.records import is_verbatim
from kbc.results.knowledge import Brief
from kbc.store.files import write_atomically
from kbc.store.manifest import PageKind
from kbc.store.outputs import check_output_file
from kbc.text.size import shorten
from kbc.wiki.draft import DISAGREEMENT
from kbc.wiki.keys import facts_of_key
from kbc.workspace import Workspace

_MOST_FACTS = 40
_FACTS_SUMMARISED = 10
_FACTS_A_PARAGRAPH = 4


def write_brief(ws: Workspace, topic: str, output: Path | None) -> Brief:
    topic = " ".join(topic.encode("utf-8", "replace").decode().split())
    if output:
        check_output_file(ws.root, ws.settings.wiki, output)
    title, facts = _facts_on(ws, topic)
    if not facts:
        return Brief(topic, "")
    run = EngineRun(ws, asked_model(ws), private=True)
    summary = []
    if run.model:
        passages = [
            p
            for fact in facts[:_FACTS_SUMMARISED]
            for p in ws.index.passages_at(ws.index.by_path[fact.source].id, fact.sentences)
        ]
        evidence = [
            as_evidence(ws, passage, False) for passage in {passage.id: passage for passage in passages}.values()
        ]
        claims = answer_from(run.engine, f"What are the most important facts about {title}?", evidence)
        summary = [claim for claim in claims if claim.verdict == "supported" and not is_verbatim(claim)]
    brief = Brief(topic, _compose(ws, title, summary, facts), len(facts), usage=run.usage())
    if output:
        write_atomically(output, brief.text.encode())
        brief.output = str(output)
    return brief


def _facts_on(ws: Workspace, topic: str) -> tuple[str, list[Fact]]:
    """The facts that kbc put on the subject's page, if it has one, and otherwise what a search finds."""
    pages = [record for record in ws.manifest.pages() if record.part == 1 and record.kind != PageKind.ANSWER]
    named = [record for record in pages if topic.casefold() in map(str.casefold, (record.title, *record.aliases))]
    if not named:
        return topic, [found.fact for found in gather(ws, topic).evidence]
    page = max(named, key=lambda record: (record.kind == PageKind.TOPIC, record.title == topic))
    ids = (
        fact
        for part in ws.manifest.families[page.family]
        for key in part.statement_keys()
        for fact in facts_of_key(key)
    )
    return page.title, list(filter(None, map(ws.index.fact, list(dict.fromkeys(ids))[:_MOST_FACTS])))


def _compose(ws: Workspace, title: str, summary: list[Claim], facts: list[Fact]) -> str:
    notes: dict[str, Fact] = {}

    def cited(text: str, evidence: list[Fact]) -> str:
        notes.update((fact.id, fact) for fact in evidence)
        marks = "".join(f"[^{list(notes).index(fact.id) + 1}]" for fact in evidence)
        return f"\n\n{fenced(text)}\n{marks}\n\n" if evidence[0].kind == "code" else escape(text) + marks

    def paragraph(some: list[Fact]) -> str:
        if all(fact.kind in ("row", "item") for fact in some):
            return "\n".join(f"- {cited(fact.standalone, [fact])}" for fact in some)
        return " ".join(cited(fact.standalone, [fact]) for fact in some).strip()

    disputed = list(disputed_facts(facts, ws.index.title_of).values())
    rest = [fact for fact in facts if fact not in disputed]
    blocks = [f"# {escape(title)}", " ".join(cited(claim.text, claim.facts) for claim in summary)]
    order = list(dict.fromkeys(fact.source for fact in rest))
    rest.sort(key=lambda fact: (order.index(fact.source), fact.sentences))
    for source, own in groupby(rest, key=lambda fact: fact.source):
        blocks.append(f"## {escape(ws.index.title_of(source))}" if len(order) > 1 else "")
        for _, alike in groupby(own, key=lambda fact: fact.kind):
            some = list(alike)
            blocks += [paragraph(some[at : at + _FACTS_A_PARAGRAPH]) for at in range(0, len(some), _FACTS_A_PARAGRAPH)]
    if disputed:
        blocks += [f"## {DISAGREEMENT}", "\n".join(f"- {cited(fact.standalone, [fact])}" for fact in disputed)]
    blocks.append("\n".join(f"[^{number}]: {_reference(ws, fact)}" for number, fact in enumerate(notes.values(), 1)))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _reference(ws: Workspace, fact: Fact) -> str:
    info = ws.index.by_path[fact.source]
    parts = (shorten(info.author, 80), info.title, info.date, fact.source + fact.place, f"fact {fact.id}")
    return escape(", ".join(filter(None, parts))) + "."
