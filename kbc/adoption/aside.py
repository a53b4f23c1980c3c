"""Text of a user's page on its way to `kbc review`."""

from typing import Any

from kbc.adoption.pages import UserPage
from kbc.adoption.standing import facts_behind
from kbc.store.events import AnyEvent, RawQuote
from kbc.store.spans import span_of
from kbc.workspace import Workspace


def set_aside(
    ws: Workspace, page: UserPage, reason: str, text: str, evidence: RawQuote | None = None, **more: Any
) -> AnyEvent:
    about = {"page": page.id, "path": page.path, "title": page.title, "owner": "user"}
    spans = [span_of(ws.index, fact) for fact in facts_behind(ws, evidence)]
    return ws.ledger.add("aside", **about, reason=reason, text=text, spans=spans, **more)
