"""Putting a plan into the wiki, with the indexes and the log that follow from it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kbc.facts import short_id
from kbc.store.articles import decode_section
from kbc.store.spans import resolve_spans
from kbc.wiki.listings import index_pages, log_page
from kbc.wiki.publish import Publisher
from kbc.workspace import Workspace

if TYPE_CHECKING:
    from kbc.compiler.plan import Plan


def place_plan(ws: Workspace, publisher: Publisher, plan: Plan, repair: bool = False) -> None:
    planned_paths = set(plan.paths.values())
    publisher.baselines = plan.baselines
    for done, pages in enumerate(plan.pages.values(), 1):
        publisher.place(pages, repair)
        ws.progress("Writing pages", done, len(plan.pages))
    for family, records in list(ws.manifest.families.items()):
        if records[0].counts_rounds and not any(family in kept for kept in (plan.paths, plan.postponed, ws.state.pins)):
            publisher.retire(family, planned_paths)
    _set_aside_lost_wording(ws, plan)
    _set_aside_unpublished_sentences(ws, plan)


def publish(ws: Workspace, publisher: Publisher, plan: Plan | None) -> None:
    """Without a plan only events are recorded, and the index vouches for no more pages than it did."""
    plan_is_current = plan is not None or ws.index.get("manifest") == ws.manifest.sha256
    if ws.compiles_a_wiki and (plan is not None or ws.manifest.families):
        _place_listings(ws, publisher)
    if plan is not None:
        ws.index.set("plan", plan.memory)
    ws.index.set("inputs", plan.inputs if plan else "")
    publisher.publish(plan_is_current)


def _place_listings(ws: Workspace, publisher: Publisher) -> None:
    listings = [records[0].family for records in ws.manifest.families.values() if not records[0].counts_rounds]
    disturbed = any(publisher.survey[family].drift or publisher.survey[family].conflicted for family in listings)
    merged = any(not ws.manifest.families[family][0].plan for family in listings)
    if listings and not (ws.journal or ws.ledger.pending or disturbed or merged):
        return
    pages = {page.family: page for page in index_pages(ws.settings.wiki, ws.manifest)}
    log = log_page(ws.settings.wiki, ws.ledger.events)
    for page in (*pages.values(), log):
        found = publisher.survey.get(page.family)
        publisher.place([page], repair=bool(found and found.drift))
    for family in set(listings) - {*pages, log.family}:
        publisher.retire(family, ())


def _set_aside_lost_wording(ws: Workspace, plan: Plan) -> None:
    """An editor's own words go to review when a rebuild, a rollback or a change of raw takes them off the page."""
    for edit in ws.state.edits:
        for addition in edit["added"]:
            item = short_id(edit["id"], addition["text"])
            if item in ws.ledger or addition["verbatim"]:
                continue
            stands = edit["id"] not in ws.state.cleared and edit["page"] in plan.paths
            if not stands or (edit["page"] in plan.pages and resolve_spans(ws.index, addition["spans"]) is None):
                about = {key: edit[key] for key in ("page", "path", "title")}
                original = " ".join(sentence for span in addition["spans"] for sentence in span["sentences"])
                fields = {"text": addition["text"], "original": original, "spans": addition["spans"]}
                ws.ledger.add("aside", id=item, **about, reason="reworded", **fields)


def _set_aside_unpublished_sentences(ws: Workspace, plan: Plan) -> None:
    """What an agent handed in for a kept page goes to review if it is refused, or the page is written again."""
    for event in (event for event in ws.ledger.events if event["type"] == "keep" and event.get("sections")):
        article, is_current = ws.articles.get(event["page"]), ws.state.kept.get(event["page"]) is event
        if event["page"] not in plan.pages or (is_current and not (article and article.inputs)):
            continue
        now = {sentence.text: sentence for sentence in article.sentences} if article else {}
        for handed_in in (one for row in event["sections"] for one in decode_section(row).sentences):
            standing = now.get(handed_in.text)
            if not (standing and standing.verifier and article and article.is_prose):
                note = standing.fault or "no judge has passed it" if standing else "its page was written again"
                about = {"page": event["page"], "path": plan.paths[event["page"]], "title": event["title"]}
                fields = {
                    "text": handed_in.text,
                    "note": note,
                    "spans": [event["spans"][at] for at in handed_in.passages],
                }
                ws.ledger.add(
                    "aside", id=short_id(event["page"], handed_in.text), **about, reason="unsupported", **fields
                )
