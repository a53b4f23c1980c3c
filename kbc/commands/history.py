"""What happened to the base, or to one page."""

from pathlib import Path

from kbc.adoption.naming import page_id
from kbc.adoption.wiki import UserWiki
from kbc.results.changes import History, HistoryEvent, SnapshotInfo
from kbc.store.events import AnyEvent
from kbc.store.snapshots import open_snapshots
from kbc.wiki.listings import describe_event
from kbc.wiki.survey import survey_wiki
from kbc.workspace import Workspace


def history(ws: Workspace, page: str | Path | None, limit: int) -> History:
    survey = survey_wiki(ws) if page else {}
    family = page_id(UserWiki(ws, survey), survey, page) if page else None
    homes = {name: records[0].path for name, records in ws.manifest.families.items()}
    homes |= {name: row["path"] for name, row in ws.state.user_pages.items()}
    events: list[HistoryEvent] = []
    for event in reversed(ws.ledger.events):
        families = _families(ws, event)
        if len(events) < limit and (summary := describe_event(event)) and (family is None or family in families):
            paths = [homes[page] for page in families if page in homes]
            events.append(HistoryEvent(event["id"], event["at"], event["type"], summary, paths, event.get("fidelity")))
    with open_snapshots(ws.root) as snapshots:
        return History(events, [SnapshotInfo(kept.id, kept.at, kept.reason) for kept in snapshots.all()])


def _families(ws: Workspace, event: AnyEvent) -> list[str]:
    cleared = (ws.state.rounds[name] for name in event.get("clears", ()) if name in ws.state.rounds)
    touched = [page for one in cleared for page in one["pages"]]
    families = [family for family, _, _ in (*event.get("pages", ()), *touched)] + list(event.get("records", ()))
    return list(dict.fromkeys(families or filter(None, [event.get("source") or event.get("page")])))
