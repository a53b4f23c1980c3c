"""An llms.txt: a wiki's purpose, and a line for each page."""

from collections import defaultdict
from collections.abc import Callable

from kbc.browse.catalogue import Listed, Wiki
from kbc.markdown.inline import escape, link, plain_text
from kbc.store.schema_files import instructions_for_prompts
from kbc.text.size import shorten
from kbc.workspace import Workspace

TITLE = "Knowledge base"
_SKIPPABLE = "Optional"
"""The convention's name for the section that a reader with little room leaves out."""


def purpose(ws: Workspace) -> str:
    """The first paragraph of schema/AGENTS.md."""
    paragraphs = (part for part in instructions_for_prompts(ws.root).split("\n\n") if not part.startswith("#"))
    return shorten(plain_text(next(paragraphs, "")), 400)


def llms_txt(ws: Workspace, wiki: Wiki, address_of: Callable[[Listed], str]) -> bytes:
    sections: dict[str, list[str]] = defaultdict(list)
    for page in wiki.pages.values():
        if not page.is_listing:
            description = escape(page.record.description) if page.record else ""
            entry = f"- {link(page.title, address_of(page))}" + (f": {description}" if description else "")
            sections[page.kind].append(entry)
    # Where nothing gathers what the sources say, their own pages are the wiki.
    if len(sections) > 1 and "Source" in sections:
        sections[_SKIPPABLE] = sections.pop("Source")
    blocks = [f"# {TITLE}", *([f"> {escape(said)}"] if (said := purpose(ws)) else [])]
    blocks += [f"## {escape(kind)}\n\n" + "\n".join(entries) for kind, entries in sections.items()]
    return ("\n\n".join(blocks) + "\n").encode("utf-8", "replace")
