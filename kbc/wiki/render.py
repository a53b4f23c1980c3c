"""Statements and links into Markdown files of a readable size."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from kbc.markdown.addresses import relative_address
from kbc.markdown.inline import escape
from kbc.store.packed import SourceInfo
from kbc.text.size import PAGE_TOKENS, estimate_tokens, shorten
from kbc.wiki.citations import author_names, footnote
from kbc.wiki.draft import FINDINGS, Draft, Entry
from kbc.wiki.page import Page
from kbc.wiki.typesetting import footnoted, label_markdown, typeset

_AUTHORS_A_SOURCE = 3
_ROOM_FOR_FINDINGS = 200
_OUTLINE_TOKENS_A_PART = 24


def render(draft: Draft, path_of_part: Callable[[int], str], sources_by_path: Mapping[str, SourceInfo]) -> list[Page]:
    parts = _with_findings(_split(draft), draft.findings)
    paths = [path_of_part(number) for number in range(1, len(parts) + 1)]
    subjects = [_subject(entries) for entries in parts]
    pages = []
    for number, (entries, path) in enumerate(zip(parts, paths, strict=True), 1):
        title, description, byline = draft.title, draft.description, draft.byline
        if number > 1:
            title, description = f"{draft.title}, part {number}", subjects[number - 1] or f"Part {number}."
            byline = [(draft.title, paths[0])] + [("Next part", following) for following in paths[number : number + 1]]
        elif len(parts) > 1:
            outline = [
                Entry(f"Part {at}: {subject}".rstrip(": "), headings=(("Outline", ""),), target=target)
                for at, (subject, target) in enumerate(zip(subjects, paths, strict=True), 1)
            ]
            opening = len(_leading(entries))
            entries = entries[:opening] + outline[1:] + [_under_a_heading(entry) for entry in entries[opening:]]
        entries = entries + (draft.closing if number == 1 else [])
        head = [f"# {escape(title)}", " · ".join(label_markdown(path, label) for label in byline)]
        noted = {fact.id: fact for entry in entries for fact in footnoted(entry)}
        footnotes = "\n".join(footnote(path, fact, sources_by_path[fact.source]) for fact in noted.values())
        body = "\n\n".join(filter(None, [*head, *typeset(path, entries, draft.subject), footnotes]))
        cited = dict.fromkeys(fact.source for entry in entries for fact in entry.facts)
        sources = dict.fromkeys([draft.about[1]] if draft.about else []) | cited
        described = [(relative_address(path, source), sources_by_path[source].title) for source in sources]
        aliases = draft.aliases if number == 1 else []
        pages.append(Page(draft.family, draft.kind, path, title, body, description, aliases, described, number))
        pages[-1].properties = _properties(draft, [sources_by_path[source] for source in sources])
        pages[-1].checked = {
            entry.key: entry.checked_by for entry in entries if entry.facts and entry.checked_by != "quote"
        }
    return pages


def _properties(draft: Draft, sources: list[SourceInfo]) -> dict[str, str | list[str]]:
    authors = [name for source in sources for name in author_names(source.author)[:_AUTHORS_A_SOURCE]]
    dates = sorted(source.date for source in sources if source.date)
    return {"page_kind": draft.page_kind, "source_authors": authors, "source_dates": dates}


def _leading(entries: list[Entry]) -> list[Entry]:
    return entries[: next((at for at, entry in enumerate(entries) if not entry.opening), len(entries))]


def _under_a_heading(entry: Entry) -> Entry:
    entry.headings = entry.headings or (("Key facts", ""),)
    return entry


def _split(draft: Draft) -> list[list[Entry]]:
    """Breaks between sections where it can, and inside one only if that section is too long for a page."""
    sections = [list(entries) for _, entries in groupby(draft.entries, key=lambda entry: entry.headings[:1])]
    sizes = [_tokens(section) for section in sections]
    closing = _tokens(draft.closing)
    if draft.whole or sum(sizes) + closing <= PAGE_TOKENS + 100:
        return [list(draft.entries)]
    parts: list[list[Entry]] = [[]]
    room = max(PAGE_TOKENS - closing - _OUTLINE_TOKENS_A_PART * (sum(sizes) // PAGE_TOKENS + 1), 200)
    left = sum(sizes)
    for section, size in zip(sections, sizes, strict=True):
        if parts[-1] and room < size <= PAGE_TOKENS and room < PAGE_TOKENS / 2:
            parts.append([])
            room = PAGE_TOKENS
        for at, entry in enumerate(section):
            tokens = _tokens(section[max(at - 1, 0) : at + 1]) - _tokens(section[max(at - 1, 0) : at])
            # A last few lines are not worth a page of their own.
            if parts[-1] and tokens > room and left > room + 100:
                parts.append([])
                room = PAGE_TOKENS
            parts[-1].append(entry)
            room, left = room - tokens, left - tokens
    return parts


def _tokens(entries: Sequence[Entry]) -> int:
    headings = {heading for entry in entries for heading in entry.headings}
    return sum(entry.tokens for entry in entries) + sum(estimate_tokens(text) + 1 for text, _ in headings)


def _with_findings(parts: list[list[Entry]], findings: list[Entry]) -> list[list[Entry]]:
    """Puts each finding on the part that holds its evidence, or the nearest, without moving any other line."""
    if not findings:
        return parts
    cited = [(number, fact) for number, entries in enumerate(parts) for entry in entries for fact in entry.facts]
    sizes = [_tokens(entries) for entries in parts]
    limits = [max(size, PAGE_TOKENS) + _ROOM_FOR_FINDINGS for size in sizes]
    planned = len(parts)
    for finding in findings:
        evidence = finding.facts[0]
        near = [(abs(f.sentences[0] - evidence.sentences[0]), at) for at, f in cited if f.source == evidence.source]
        at = min(near)[1] if near else 0
        if sizes[at] + finding.tokens > limits[at]:
            if len(parts) == planned or sizes[-1] + finding.tokens > PAGE_TOKENS:
                parts.append([])
                sizes.append(0)
            at = len(parts) - 1
        parts[at].append(finding)
        sizes[at] += finding.tokens
    return parts


def _subject(entries: list[Entry]) -> str:
    """What a part covers: its headings or, without any, the topics that it names most."""
    headings = list(dict.fromkeys(entry.headings[0][0] for entry in entries if entry.headings))
    if len(headings) > 1 and FINDINGS in headings:
        headings.remove(FINDINGS)
    if len(headings) == 1:
        below = dict.fromkeys(entry.headings[1][0] for entry in entries if len(entry.headings) > 1)
        return shorten(f"{headings[0]}: {', '.join(below)}".rstrip(": "), 90)
    named: dict[str, list[str]] = {}
    for entry in entries:
        for start, end, target in entry.links:
            named.setdefault(target, []).append(entry.text[start:end])
    return shorten(", ".join(headings or [texts[0] for texts in sorted(named.values(), key=len, reverse=True)[:4]]), 90)
