"""A page that somebody asks for. What they asked is intent, and outlives every rebuild."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from kbc.commands.file_back import read_statement
from kbc.compiler.articles.checking import read_sections
from kbc.compiler.articles.choosing import choose_passages
from kbc.compiler.articles.commissions import kept_id
from kbc.compiler.articles.kinds import Kinds
from kbc.compiler.choice import EngineRun
from kbc.errors import GuardError, UsageError
from kbc.facts import Fact
from kbc.guard.writer import Writer
from kbc.models.jobs import pending_jobs
from kbc.models.naming import recorded_model
from kbc.results.knowledge import Brief
from kbc.store.spans import span_of
from kbc.wiki.page import decode_page
from kbc.workspace import Workspace


def keep_page(
    ws: Workspace,
    topic: str,
    kind: str | None = None,
    brief: str = "",
    outline: Sequence[str] = (),
    statements: Sequence[Mapping[str, Any]] = (),
    chosen: Sequence[Fact] = (),
    making_room: Callable[[Writer, str], None] | None = None,
) -> Brief:
    """For a page that is handed over, `chosen` has its evidence, and `making_room` takes the new page's id."""
    title, brief, *headings = (
        " ".join(t.encode("utf-8", "replace").decode().split()) for t in (topic, brief, *outline)
    )
    if not title:
        raise UsageError("A kept page needs a title.", 'Give one, as in `kbc write "Care of the mirror" --keep`.')
    if ws.settings.guard.review_writes:
        raise GuardError(
            "guard.review_writes is on, and a kept page cannot wait in review.", "Switch it off to write one."
        )
    kinds, page = Kinds(ws.root), kept_id(title)
    if earlier := ws.state.kept.get(page):
        kind, brief, headings = kind or earlier["kind"], brief or earlier["brief"], headings or earlier["outline"]
    chosen_kind = kinds.named(kind) if kind else kinds[""]
    writer, run = Writer(ws), EngineRun(ws, recorded_model(ws))
    handed_in, facts = _handed_in(ws, statements)
    writer.admit()
    facts = facts or choose_passages(
        ws, title, " ".join([brief, *headings]).strip(), run.article_prompts.passage_tokens, chosen
    )
    if chosen:  # a page that is handed over keeps to its own sources
        facts = [fact for fact in facts if any(fact.source == one.source for one in chosen)]
    if not facts:
        return Brief(title, "")
    intent = {"title": title, "kind": chosen_kind.name, "brief": brief, "outline": headings, **handed_in}
    evidence = {"facts": [fact.id for fact in facts], "spans": [span_of(ws.index, fact) for fact in facts]}
    if making_room:
        making_room(writer, page)
    ws.ledger.add("keep", page=page, pages=[(page, 1, 1)], **intent, **evidence)
    result = Brief(title, "", len(facts), problems=run.update_articles())
    waiting = set(ws.state.set_aside)
    writer.publish(writer.plan())
    result.held = [item for item, event in ws.state.set_aside.items() if item not in waiting and event["page"] == page]
    if rebuilt := writer.conclude():
        ws.notify(f"This write tripped the guard. The rebuild: {rebuilt.outcome}.")
    result.page, result.usage, result.jobs = ws.manifest.families[page][0].path, run.usage(), len(pending_jobs(ws.root))
    result.text = decode_page((ws.root / result.page).read_bytes())
    return result


def _handed_in(ws: Workspace, statements: Sequence[Mapping[str, Any]]) -> tuple[dict[str, Any], list[Fact]]:
    """An agent's own sentences as sections, and the facts that they cite."""
    if isinstance(statements, str | Mapping):
        raise UsageError("The statements are not a list.", 'Give each as {"text": "…", "citations": ["FACT ID"]}.')
    ids: dict[str, int] = {}
    sections: list[dict[str, Any]] = []
    for statement in statements:
        text, cited = read_statement(ws, statement)
        if not 0 < len(cited) <= 6:
            raise UsageError(f"{text!r} must cite 1 to 6 facts.", "Give the ids that `search` and `show` return.")
        heading = str(statement.get("heading") or (sections[-1]["heading"] if sections else ""))
        if not sections or heading != sections[-1]["heading"]:
            sections.append({"heading": heading, "blocks": []})
        if not sections[-1]["blocks"] or statement.get("new_paragraph"):
            sections[-1]["blocks"].append({"type": "paragraph", "columns": [], "sentences": []})
        passages = [ids.setdefault(fact, len(ids) + 1) for fact in cited]
        sentence = {"text": text, "passages": passages, "conclusion": bool(statement.get("conclusion"))}
        sections[-1]["blocks"][-1]["sentences"].append(sentence)
    read = [asdict(section) for section in read_sections({"sections": sections}, len(ids))]
    return {"sections": read} if read else {}, [fact for fact in map(ws.index.fact, ids) if fact]
