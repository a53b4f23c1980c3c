"""The pages that list: an index for each folder, and the log."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby

from kbc.facts import short_id
from kbc.markdown.addresses import relative_address
from kbc.markdown.inline import escape, link
from kbc.store.events import AnyEvent
from kbc.store.manifest import PageKind, PageRecord
from kbc.text.size import counted, shorten
from kbc.wiki.page import Page

_LOGGED_EVENTS = 1000
_LAST = {"answers": 1, "notes": 2, "sources": 3}
"""Subjects come first on the front page."""
_ABOUT_A_PAGE = {
    "edit": "edit: Changed",
    "outside": "outside edit: Found a change in",
    "rename": "rename: A page is now",
}
_PIN_VERBS = {"added": "Compiled", "accepted": "Accepted a change to", "moved": "Followed a move to"}
_LISTED_IN_FULL = 30
_MAIN_PAGES = 15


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
            blocks.insert(1, _scope(wiki, totals, children[wiki]))
            for child in sorted(
                children[wiki], key=lambda child: (_LAST.get(child.rpartition("/")[2], 0), -totals[child])
            ):
                blocks += _overview(path, child, listed[child], totals[child])
            blocks += ["## Changes", f"- {link('Log', 'log.md')}"]
        else:
            blocks.insert(1, "\n".join(_folder_entry(path, child, totals[child]) for child in children[folder]))
        pages.append(Page(short_id("index", path), PageKind.INDEX, path, title, "\n\n".join(filter(None, blocks))))
    return pages


def _scope(wiki: str, totals: Mapping[str, int], folders: list[str]) -> str:
    sources = totals.get(f"{wiki}/sources", 0)
    subjects = sum(totals[folder] for folder in folders if folder.rpartition("/")[2] not in _LAST)
    return f"{counted(subjects, 'subject')}, from {counted(sources, 'source')}." if subjects else ""


def _overview(front: str, folder: str, records: list[PageRecord], total: int) -> list[str]:
    """A folder's main pages, which are those that most sources feed, each with the sentence that opens it."""
    name, index = folder.rpartition("/")[2], relative_address(front, f"{folder}/index.md")
    ranked = sorted(records, key=lambda record: (-record.sources, record.title.casefold(), record.path))
    shown = ranked if total <= _LISTED_IN_FULL else [] if name == "sources" else ranked[:_MAIN_PAGES]
    more = link(f"All {counted(total, 'page')}", index) if len(shown) < total else ""
    return [f"## {link(name.capitalize(), index)}", "\n".join(_entry(front, record) for record in shown), more]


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
        case "keep":
            return f"write: Kept {shorten(event['title'], 200)}"
        case "unfile":
            return "unfile: Withdrew a filed question or a kept page"
        case kind if kind in _ABOUT_A_PAGE:
            return f"{_ABOUT_A_PAGE[kind]} {event['path']}"
        case "rebuild" | "blocked":
            checks = ", ".join(f"{count} {verdict}" for verdict, count in sorted(event["verdicts"].items()))
            cleared = f"Published and cleared {counted(len(event.get('clears', ())), 'round')}"
            return f"rebuild: {cleared if event['type'] == 'rebuild' else 'Blocked'}; checks: {checks or 'none'}"
        case "rollback":
            return f"rollback: Restored snapshot {event['snapshot']}"
    return _describe_adoption(event)


def _describe_adoption(event: AnyEvent) -> str:
    if event["type"] == "adopt" and event["records"]:
        return f"adopt: Recorded {counted(len(event['records']), 'page')} of the user's"
    return f"release: {event['path']} was {event['why']}" if event["type"] == "release" else ""


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _entries(page: str, records: list[PageRecord]) -> str:
    ordered = sorted(records, key=lambda record: (record.title.casefold(), record.path))
    return "\n".join(_entry(page, record) for record in ordered)


def _entry(page: str, record: PageRecord) -> str:
    return f"- {link(record.title, relative_address(page, record.path))}: {escape(record.description)}"


def _folder_entry(page: str, folder: str, pages: int) -> str:
    address = relative_address(page, f"{folder}/index.md")
    return f"- {link(folder.rpartition('/')[2] + '/', address)}: {counted(pages, 'page')}"
