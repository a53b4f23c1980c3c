"""`edit` and `review` on a page of the user's. An edit adds no citation, since the page has its own way of citing."""

from collections.abc import Sequence

from kbc.adoption.aside import set_aside
from kbc.adoption.findings import finding_of
from kbc.adoption.pages import UserPage, text_of
from kbc.adoption.rewriting import insert_statement, replace_statement
from kbc.errors import UsageError
from kbc.guard.writer import Writer
from kbc.results.changes import EditResult
from kbc.store.events import SetAside
from kbc.text.size import shorten


def edit_user_page(
    writer: Writer,
    page: UserPage,
    data: bytes,
    replacements: Sequence[tuple[str, str]],
    approved: bool,
    result: EditResult,
) -> None:
    """An edit that brings a fault waits in review, where the page's owner may approve it all the same."""
    ws, wiki = writer.ws, writer.inspection.user_wiki
    examined = wiki.examine({page: text_of(data)})[page.id]
    faults = [f for name, f in examined.faults.items() if name not in examined.known and f["kind"] != "pending"]
    if not approved:
        result.reasons = [finding_of(page, fault, with_way_out=False).message for fault in faults]
        result.reasons += ["guard.review_writes is on"] if ws.settings.guard.review_writes else []
    if not result.reasons:
        _write(writer, page, data)
        result.applied = True
        return
    pairs = [list(pair) for pair in replacements]
    old, new = ("\n".join(side) for side in zip(*replacements, strict=True))
    same = (e for e in ws.state.set_aside.values() if (e["page"], e.get("replacements")) == (page.id, pairs))
    evidence, note = faults[0]["evidence"] if faults else None, " ".join(result.reasons)
    item = next(same, None) or set_aside(ws, page, "held", new, evidence, original=old, note=note, replacements=pairs)
    result.held = [item["id"]]
    writer.publish(None)


def actions_for(event: SetAside) -> list[str]:
    if event["reason"] == "held":
        return ["approve", "drop"]
    if event["reason"] == "deleted":
        return ["keep", "drop"]
    return ["keep", "promote", "drop"] if event["reason"] in ("altered", "added") else ["promote", "drop"]


def put_back(writer: Writer, event: SetAside) -> None:
    """Puts an item's text on its page again, on the owner's word."""
    page = next((page for page in writer.inspection.user_wiki.pages if page.id == event["page"] and page.exists), None)
    if page is None:
        raise UsageError(
            f"{event['path']} is no longer a page of yours.", f"`kbc review {event['id']}` shows the text, to copy."
        )
    typed = event.get("typed") or event["text"]
    if standing := event.get("in_its_place"):
        data = replace_statement(page.data, standing, typed)
    else:
        data = insert_statement(page.data, typed, event.get("after", ""))
    if data is None:
        raise UsageError(
            f"{page.path} no longer has {shorten(standing or '', 80)!r}, whose place the text would take.",
            "Edit the page yourself, and drop the item.",
        )
    _write(writer, page, data)


def _write(writer: Writer, page: UserPage, data: bytes) -> None:
    """One round. Whatever the new text would have against it, the owner has accepted."""
    wiki = writer.inspection.user_wiki
    examined = wiki.examine({page: text_of(data)})
    own = examined[page.id]
    own.faults = {name: f for name, f in own.faults.items() if name in own.known or f["kind"] == "pending"}
    wiki.count_round(own)
    for one in examined.values():
        wiki.set_faults(one.page, one.faults, one.statements)
    wiki.rewrite(page, data)
    writer.publish(None)
