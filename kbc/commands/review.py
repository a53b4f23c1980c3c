"""Text that was set aside, and what a person decides about it."""

from collections.abc import Sequence

from kbc.commands.compile import apply_changes
from kbc.commands.edit import edit
from kbc.commands.file_back import file_back
from kbc.commands.user_pages import actions_for, put_back
from kbc.errors import GuardError, UsageError
from kbc.guard.writer import Writer
from kbc.markdown.fences import fenced
from kbc.markdown.inline import escape, links_in
from kbc.query.grounding import ground
from kbc.query.presenting import citations_of
from kbc.raw.add import Adder
from kbc.raw.scan import RawChanges, scan_raw
from kbc.results.changes import Review, ReviewItem
from kbc.store.events import SetAside
from kbc.store.manifest import PageKind
from kbc.store.spans import resolve_spans, span_of
from kbc.wiki.naming import slug
from kbc.wiki.page import compose_page, read_page
from kbc.wiki.publish import stub_page
from kbc.wiki.statements import parse_statements
from kbc.workspace import Workspace

ACTIONS = ("keep", "promote", "drop", "suppress", "approve")


def list_items(ws: Workspace, names: Sequence[str] = ()) -> Review:
    events = [_find(ws, name) for name in names] or list(ws.state.set_aside.values())
    return Review([_item(ws, event) for event in events])


def settle_items(ws: Workspace, action: str, names: Sequence[str]) -> Review:
    events = _chosen(ws, action, names)
    result, writer = Review(), Writer(ws)
    writer.settle()
    for event in events:
        _carry_out(writer, action, event, result)
        ws.ledger.add("resolve", item=event["id"], action=action)
        if action == "keep":
            writer.publish(None)
        result.settled.append(event["id"])
    writer.settle()
    result.items = list_items(ws).items
    return result


def _chosen(ws: Workspace, action: str, names: Sequence[str]) -> list[SetAside]:
    if action not in ACTIONS or not names:
        raise UsageError(
            f"Cannot {action} {'these items' if names else 'without an id'}.",
            f"Give one of {', '.join(ACTIONS)}, and ids from `kbc review`.",
        )
    events = list({event["id"]: event for event in (_find(ws, name) for name in names)}.values())
    for event in events:
        if action not in _actions(event):
            raise UsageError(
                f"Item {event['id']} is {event['reason']} text, so {action} does not apply.",
                f"Choose from: {', '.join(_actions(event))}.",
            )
    return events


def _carry_out(writer: Writer, action: str, event: SetAside, result: Review) -> None:
    ws = writer.ws
    if action == "keep" and "owner" in event:
        put_back(writer, event)
    elif action == "keep":
        _keep(writer, event)
    elif action == "promote":
        _promote(writer, event, result)
    elif action == "approve":
        _approve(ws, event, result)
        writer.look_again()
    elif action == "suppress" and event.get("question"):
        ws.ledger.add("unfile", page=event["page"])
    elif action == "suppress":
        ws.ledger.add("suppress", spans=event["spans"])


def _find(ws: Workspace, name: str) -> SetAside:
    matches = [event for item, event in ws.state.set_aside.items() if name and item.startswith(name)]
    if len(matches) != 1:
        raise UsageError(
            f"{len(matches) or 'No'} items in review have an id that starts with {name!r}.",
            f"`kbc review` lists them, and the actions are {', '.join(ACTIONS)}.",
        )
    return matches[0]


def _actions(event: SetAside) -> list[str]:
    if "owner" in event:
        return actions_for(event)
    if event["reason"] == "held":
        return ["approve", *(["keep"] if event["text"].strip() else []), "drop"]
    if event["reason"] == "deleted":
        return ["suppress", "drop"]
    return ["keep", "promote", "drop"] if _words_of(event) else ["keep", "drop"]


def _words_of(event: SetAside) -> list[str]:
    """Each statement as a reader saw it, with whatever a person typed after its citation."""
    told = (
        f"{one.text} {one.tail}".strip() if one.tail and not event.get("own_tail") else one.text
        for one in parse_statements(event["text"])
    )
    return list(filter(None, told))


def _as_a_source(event: SetAside) -> str:
    """The words, which no link or mark can turn into anything else, and each address that they linked to."""
    blocks: dict[int, list[str]] = {}
    for one in parse_statements(event["text"]):
        tail = "" if event.get("own_tail") else one.tail
        words = fenced(one.text) if one.kind == "code" else escape(f"{one.text} {tail}")
        addresses = (link[2].strip("<>") for link in links_in(one.markdown) if "://" in link[2])
        blocks.setdefault(one.block, []).extend([words, *(f"<{address}>" for address in addresses)])
    return "\n\n".join(" ".join(parts) for parts in blocks.values() if any(parts))


def _item(ws: Workspace, event: SetAside) -> ReviewItem:
    facts, note = resolve_spans(ws.index, event.get("spans", ())) or [], event.get("note", "")
    statements = parse_statements(event["text"])
    is_typed_over_kbcs = event["reason"] in ("altered", "added") and "owner" not in event
    if is_typed_over_kbcs and len(statements) == 1 and statements[0].claim:
        claim = ground(ws, statements[0].claim, statements[0].facts)
        facts = facts or (claim.facts if claim.verdict != "unverified" else [])
        # If the words hold, what the person changed is a link, a citation or a remark after it.
        note = f"typed as {event['text']}" if claim.verdict == "supported" else f"{claim.verdict}: {claim.reason}"
    text = "\n".join(_words_of(event)) or event["text"]
    records = ws.manifest.families.get(event["page"])
    evidence = [citation for fact in facts for citation in citations_of(fact)]
    page = event["path"] or (records[0].path if records else event["title"])
    original = (
        "\n".join(line.text for line in parse_statements(event["original"]))
        if (event["reason"] == "held" or ("owner" in event and event["text"])) and "original" in event
        else event.get("original", "")
    )
    described = (event["id"], page, event["reason"], text, original, note, evidence, _actions(event), event["at"])
    return ReviewItem(*described, event.get("typed") or event["text"], event.get("owner", "kbc"))


def _keep(writer: Writer, event: SetAside) -> None:
    ws = writer.ws
    if event["page"] not in ws.manifest.families:
        path = f"{ws.settings.wiki}/notes/{slug(event['title']) or 'page'}--{event['page'][:6]}.md"
        writer.publisher.place([stub_page(event["page"], PageKind.NOTE, path, event["title"])])
        writer.publish(None)
    found = writer.inspection.survey[event["page"]]
    if found.path is None:
        raise UsageError(
            f"{found.record.path} has been deleted.", "Run `kbc rebuild` to bring it back, then keep the text."
        )
    page = read_page((ws.root / found.path).read_bytes())
    page.reader.add_notes(event["text"])
    writer.publisher.rewrite(found, compose_page(page.own, page.body, page.reader), found.record)


def _promote(writer: Writer, event: SetAside, result: Review) -> None:
    """The text becomes a source of the user's own, cited beside the fact that it corrects."""
    from kbc.markdown.metadata import with_front_matter

    ws = writer.ws
    title = f"Reader's note on {event['title']}"
    body = _as_a_source(event)
    note = with_front_matter({"title": title, "date": event["at"][:10]}, body)
    path = Adder(ws).add_bytes(f"notes/{slug(event['title']) or 'note'}-{event['id'][:6]}.md", note, "The text")
    writer.publish(None)
    changes = scan_raw(ws)
    compiled = apply_changes(writer, RawChanges(changes.files, new=[new for new in changes.new if new == path]))
    result.problems += compiled.problems
    if path in ws.index.by_path:
        spans = [span_of(ws.index, fact) for fact in ws.index.passages(ws.index.by_path[path].id)]
        if spans:
            ws.ledger.add("choose", page=event["page"], added=[{"spans": spans, "beside": event.get("fact")}])
    ws.notify(f"The text is now the source {path}.")


def _approve(ws: Workspace, event: SetAside, result: Review) -> None:
    if "statements" in event:
        if not all(ws.index.fact(fact) for statement in event["statements"] for fact in statement["citations"]):
            raise GuardError(f"Item {event['id']} cites text that raw no longer has.", "Drop it, and ask again.")
        filed = file_back(ws, event["title"], event["statements"], approved=True)
        result.rebuild = filed.rebuild or result.rebuild
        return
    edited = edit(
        ws,
        event["page" if "owner" in event else "path"],
        [(old, new) for old, new in event["replacements"]],
        approved=True,
    )
    if not edited.applied:
        raise GuardError(
            f"Item {event['id']} no longer passes: {'; '.join(edited.reasons)}.", "Drop it, and make the edit again."
        )
    result.rebuild = edited.rebuild or result.rebuild
