"""Telling, without planning a page, that a compile has nothing to do."""

from kbc.facts import short_id
from kbc.store.layout import KINDS, TOPICS
from kbc.wiki.survey import Survey
from kbc.workspace import Workspace

LAYOUT = 4
"""Raise it with any change to what pages say, so that no cache vouches for pages of the older layout."""


def plan_inputs(ws: Workspace) -> str:
    """A digest of everything that a plan depends on."""
    sources = sorted(info.file_sha for info in ws.index.sources.values())
    events = sorted(event["id"] for event in ws.ledger.events)
    return short_id(
        str(LAYOUT),
        ws.settings.wiki,
        *(str(ws.stamps.sha256(path)) for path in (TOPICS, KINDS)),
        ws.articles.digest(),
        *sources,
        *events,
    )


def is_settled(ws: Workspace, survey: Survey) -> bool:
    """Whether the last published plan had these very inputs, and every page is as it was left."""
    if (
        not survey
        or ws.journal
        or (ws.index.get("inputs"), ws.index.get("manifest")) != (plan_inputs(ws), ws.manifest.sha256)
    ):
        return False
    return all(
        found.path == found.record.path
        and not (found.drift or found.conflicted or found.had_counted_edit)
        and (not found.record.counts_rounds or found.shown_rounds == str(len(ws.rounds_of(found.record))))
        for found in survey.values()
    )
