"""A page's entries as Markdown."""

import re
from collections.abc import Sequence

from kbc.facts import Fact
from kbc.markdown.addresses import relative_address
from kbc.markdown.fences import fenced
from kbc.markdown.inline import Link, escape, link
from kbc.wiki.citations import footnote_mark, link_citation
from kbc.wiki.draft import Entry, Label

_BOLD = "\0"
"""Stands for a link's address while the text around it is escaped."""


def typeset(page: str, entries: list[Entry], subject: str = "") -> list[str]:
    """The blocks of a page, with each heading where it first applies."""
    blocks: list[str] = []
    linked = {page}
    last: Entry | None = None
    for entry in entries:
        headings = _headings(page, entry.headings, last.headings if last else ())
        if headings and entry.prose:
            linked = {page}  # so that a section's text does not depend on those above it
        blocks += headings
        neighbour = None if headings else last
        if entry.prose:
            _add_prose(blocks, page, entry, neighbour, linked, "" if last else subject)
        elif _is_item(entry) and neighbour and _is_item(neighbour):
            blocks[-1] += f"\n- {_line(page, entry, linked)}"
        else:
            blocks.append(("- " if _is_item(entry) else "") + _line(page, entry, linked))
        last = entry
    return blocks


def footnoted(entry: Entry) -> list[Fact]:
    """The facts that a footnote quotes: all of an article's, and those that a line of a list puts in other words."""
    if entry.prose:
        return list(entry.facts)
    said = " ".join(entry.text.split())
    return [fact for fact in entry.facts if " ".join(fact.evidence.split()) not in said]


def _headings(page: str, headings: tuple[Label, ...], above: tuple[Label, ...]) -> list[str]:
    lines = []
    for depth, (text, target) in enumerate(headings):
        if headings[: depth + 1] != above[: depth + 1] or depth == len(headings) - 1 < len(above) - 1:
            # "Notes" is the reader's heading.
            text = "Notes in the source" if text.strip(" #").lower() == "notes" else text
            lines.append(f"{'#' * (depth + 2)} {label_markdown(page, (text, target))}")
    return lines


def _is_item(entry: Entry) -> bool:
    return not (entry.prose or entry.is_code or entry.opening)


def _add_prose(
    blocks: list[str], page: str, entry: Entry, neighbour: Entry | None, linked: set[str], subject: str
) -> None:
    prose = entry.prose
    assert prose
    marks = "".join(map(footnote_mark, entry.facts)) + (f" *({escape(entry.tail[0])})*" if entry.tail[0] else "")
    goes_on = bool(neighbour and neighbour.prose and neighbour.prose[:2] == prose[:2])
    if prose.shape == "table":
        row = _row(entry.cells, marks)
        head = f"{_row(prose.columns)}\n{'| --- ' * len(prose.columns)}|"
        blocks.append(f"{blocks.pop() if goes_on else head}\n{row}")
        return
    sentence = (
        _with_bold(entry.text, "" if prose.shape == "quote" else subject, _first_links(page, entry, linked)) + marks
    )
    opening, gap = {"paragraph": ("", " "), "list": ("- ", "\n"), "quote": ("> ", "\n>\n")}[prose.shape]
    blocks.append(f"{blocks.pop()}{gap}{opening}{sentence}" if goes_on else opening + sentence)


def _row(cells: Sequence[str], marks: str = "") -> str:
    escaped = (escape(cell).replace("\\|", "|").replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(escaped)}{marks} |"


def _with_bold(text: str, subject: str, links: list[Link]) -> str:
    name = re.search(rf"(?i)(?<![\w`]){re.escape(subject)}s?(?![\w`])", text) if subject and "`" not in text else None
    if name is None:
        return escape(text, links)
    apart = [link for link in links if link[1] <= name.start() or link[0] >= name.end()]
    marked = escape(text, sorted([*apart, (*name.span(), _BOLD)]))
    return re.sub(rf"\[((?:[^\[\]\\]|\\.)*)\]\({_BOLD}\)", r"**\1**", marked)


def _first_links(page: str, entry: Entry, linked: set[str]) -> list[Link]:
    """Links each page at its first mention."""
    links = []
    for start, end, target in entry.links:
        if target not in linked:
            linked.add(target)
            links.append((start, end, relative_address(page, target)))
    return links


def _line(page: str, entry: Entry, linked: set[str]) -> str:
    if not entry.facts:
        return ("!" if entry.is_image else "") + label_markdown(page, (entry.text, entry.target))
    after = " ".join(link_citation(page, fact) for fact in entry.facts)
    after += "".join(map(footnote_mark, footnoted(entry)))
    after += f" ({label_markdown(page, entry.tail)})" if entry.tail[0] else ""
    if entry.is_code:
        return f"{fenced(entry.text)}\n{after}"
    return f"{escape(entry.text, _first_links(page, entry, linked))} {after}"


def label_markdown(page: str, label: Label) -> str:
    return link(label[0], relative_address(page, label[1])) if label[1] else escape(label[0])
