"""Who made a page, when, and whether kbc stands behind all of it, in the Open Knowledge Format's keys."""

from collections.abc import Iterable
from importlib import metadata
from typing import Any

from kbc.browse.pages import OpenPage
from kbc.facts import Fact
from kbc.wiki.statements import SYNTHESIS_LABEL
from kbc.workspace import Workspace

_VERIFIER = "process:kbc-verifier"


class Trust:
    """Times come from the ledger, so that every clone exports the same bytes."""

    def __init__(self, ws: Workspace) -> None:
        self._ws, self._producer = ws, f"kbc/{metadata.version('kbc')}"
        self._last_event: dict[str, str] = {}
        """By the id of a source or a page."""
        events: list[Any] = ws.ledger.events
        for event in sorted(events, key=lambda event: event["at"]):
            touched = [event["source"]] if event["type"] == "pin" else [page[0] for page in event.get("pages", ())]
            self._last_event.update(dict.fromkeys(touched, event["at"]))

    def keys(self, page: OpenPage, cited: Iterable[Fact]) -> dict[str, Any]:
        if page.listed.record is None:
            return {}
        ws, facts = self._ws, list(cited)
        causes = [page.listed.record.family, *(ws.index.by_path[fact.source].id for fact in facts)]
        at = max(ws.state.built_at, *(self._last_event.get(cause, "") for cause in causes))
        keys: dict[str, Any] = {"generated": {"by": self._producer, **({"at": at} if at else {})}}
        unchecked = page.edits or page.deleted or page.file.reader.notes.strip() or SYNTHESIS_LABEL in page.file.body
        if at and facts and not unchecked:
            keys["verified"] = [{"by": _VERIFIER, "at": at}]
        return keys
