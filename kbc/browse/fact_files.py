"""Facts for other programs. They come from the compiled sources, so no edit of a page reaches them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import orjson

from kbc.browse.destination import Files
from kbc.browse.sources import distinct_passages
from kbc.markdown.fences import fenced
from kbc.markdown.inline import escape
from kbc.markdown.metadata import with_front_matter
from kbc.store.spans import Suppressed
from kbc.wiki.keys import facts_of_key
from kbc.workspace import Workspace


def json_lines(ws: Workspace) -> Files:
    yield "facts.jsonl", b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in fact_rows(ws))


def markdown_files(ws: Workspace) -> Files:
    for row in fact_rows(ws):
        body = fenced(row["text"]) if row["kind"] == "code" else escape(row["text"])
        yield f"{row['id']}.md", with_front_matter({"type": "Fact", **row}, body)


def _pages_by_fact(ws: Workspace) -> dict[str, list[str]]:
    pages: dict[str, list[str]] = defaultdict(list)
    for record in ws.manifest.pages():
        for fact_id in {fact_id for key in record.statement_keys() for fact_id in facts_of_key(key)}:
            pages[fact_id].append(record.path)
    return pages


def fact_rows(ws: Workspace) -> Iterator[dict[str, Any]]:
    """What was extracted from each source, and any other passage of it that a page cites."""
    pages, suppressed = _pages_by_fact(ws), Suppressed(ws.index, ws.state.suppressed)
    for done, (_, info) in enumerate(sorted(ws.index.by_path.items()), 1):
        facts = {fact.id: fact for fact in distinct_passages(ws, info) if fact.id in pages}
        facts |= {fact.id: fact for fact in ws.index.source(info.id).extraction.facts}
        for fact in sorted(facts.values(), key=lambda fact: fact.sentences):
            if fact not in suppressed:
                yield {
                    "id": fact.id,
                    "text": fact.standalone,
                    "kind": fact.kind,
                    "quotes": list(fact.quotes),
                    "source": fact.source,
                    "place": fact.label,
                    "section": list(fact.section),
                    "source_title": info.title,
                    "author": info.author,
                    "date": info.date,
                    "url": info.url,
                    "verifier": fact.verifier,
                    "pages": pages.get(fact.id, []),
                }
        ws.progress("Exporting", done, len(ws.index.sources))
