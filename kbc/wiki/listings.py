"""The pages that list: an index for each folder, and the log."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from kbc.facts import short_id
from kbc.markdown.addresses import relative_address
from kbc.markdown.inline import escape, link
from kbc.store.events import AnyEvent
from kbc.store.manifest import PageKind, PageRecord
from kbc.text.size import counted, shorten
from kbc.wiki.page import Page

_LOGGED_EVENTS = 1000
_KINDS = {
    "sources": "a page for each source, with its key facts",
    "topics": "what all sources say about one subject",
    "answers": "questions that were filed, with their evidence",
}
_ABOUT_A_PAGE = {
    "edit": "edit: Changed",
    "outside": "outside edit: Found a change in",
    "rename": "rename: A page is now",
}
_PIN_VERBS = {"added": "Compiled", "accepted": "Accepted a change to", "moved": "Followed a move to"}
_LISTED_IN_FULL = 60


def index_pages(wiki: str, records: Iterable[PageRecord]) -> list[Page]:
    listed: dict[str, list[PageRecord]] = defaultdict(list)
    totals: dict[str, int] = defaultdict(int, {wiki: 0})
    for record in records:
        if record.counts_rounds and record.part == 1 and record.path.startswith(f"{wiki}/"):
            folder = _parent(record.path)
            listed[folder].append(record)
            while folder != _parent(wiki):
                totals[folder] += 1
                folder = _parent(folder)
    children: dict[str, list[str]] = defaultdict(list)
    for folder in sorted(totals):
        children[_parent(folder)].append(folder)

    pages = []
    for folder in sorted(totals):
        path = f"{folder}/index.md"
        title = "Index" if folder == wiki else folder.removeprefix(f"{wiki}/").capitalize()
        blocks = [f"# {escape(title)}", _entries(path, listed[folder])]
        if folder == wiki:
            for child in children[wiki]:
                name = child.rpartition("/")[2]
                heading = link(name.capitalize(), relative_address(path, f"{child}/index.md"))
                summary = counted(totals[child], "page") + (f": {_KINDS[name]}." if name in _KINDS else ".")
                # A small wiki is listed in full; a large one leaves that to its folders.
                short = totals[child] <= _LISTED_IN_FULL
                blocks += [f"## {heading}", summary, _entries(path, listed[child]) if short else ""]
            blocks += ["## Changes", f"- {link('Log', 'log.md')}"]
        else:
            blocks.insert(1, "\n".join(_folder_entry(path, child, totals[child]) for child in children[folder]))
        pages.append(Page(short_id("index", path), PageKind.INDEX, path, title, "\n\n".join(filter(None, blocks))))
    return pages


def log_page(wiki: str, events: list[AnyEvent]) -> Page:
    told = [(event["at"][:10], summary) for event in events if (summary := describe_event(event))]
    newest = sorted(told[-_LOGGED_EVENTS:], key=lambda entry: entry[0])[::-1]
    blocks = ["# Log"]
    for day, entries in groupby(newest, key=lambda entry: entry[0]):
        blocks += [f"## {day}", "\n".join(f"- {escape(summary)}" for _, summary in entries)]
    if len(told) > _LOGGED_EVENTS:
        blocks.append("`kbc history` lists earlier events.")
    return Page(short_id("log"), PageKind.LOG, f"{wiki}/log.md", "Log", "\n\n".join(blocks))


def describe_event(event: AnyEvent) -> str:
    """A greppable line that starts with the kind of event; empty for the ledger's bookkeeping."""
    match event["type"]:
        case "pin":
            return f"compile: {_PIN_VERBS[event['why']]} {event['path']}"
        case "retire" if not event.get("again"):
            return f"remove: Retired the facts of {event['path']}"
        case "reread":
            lost = "".join(f"; no longer found: “{shorten(text, 80)}”" for text in event["lost"])
            return f"reread: Read {event['path']} again{lost}"
        case "file":
            return f"file-back: {shorten(event['question'], 200)}"
        case "unfile":
            return "unfile: Withdrew a filed question"
        case kind if kind in _ABOUT_A_PAGE:
            return f"{_ABOUT_A_PAGE[kind]} {event['path']}"
        case "rebuild" | "blocked":
            checks = ", ".join(f"{count} {verdict}" for verdict, count in sorted(event["verdicts"].items()))
            cleared = f"Published and cleared {counted(len(event.get('clears', ())), 'round')}"
            return f"rebuild: {cleared if event['type'] == 'rebuild' else 'Blocked'}; checks: {checks or 'none'}"
        case "rollback":
            return f"rollback: Restored snapshot {event['snapshot']}"
    return ""


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _entries(page: str, records: list[PageRecord]) -> str:
    ordered = sorted(records, key=lambda record: (record.title.casefold(), record.path))
    return "\n".join(
        f"- {link(record.title, relative_address(page, record.path))}: {escape(record.description)}"
        for record in ordered
    )


def _folder_entry(page: str, folder: str, pages: int) -> str:
    address = relative_address(page, f"{folder}/index.md")
    return f"- {link(folder.rpartition('/')[2] + '/', address)}: {counted(pages, 'page')}"
