"""Bringing a page's record from format 1, which had a key for each line and none for what a reader does not see."""

import re

from kbc.markdown.inline import links_in, visible
from kbc.markdown.wikilinks import shown_text, wikilinks_in
from kbc.store.manifest import PageRecord
from kbc.wiki.citations import BLOCK_ID
from kbc.wiki.keys import FACT_ID, checksum, cited_key, text_digest
from kbc.wiki.page import PageFile
from kbc.wiki.statements import Statement
from kbc.wiki.values import page_statements

_BULLET = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])\s+")


def upgrade_record(record: PageRecord, page: PageFile) -> None:
    """Each line of the page that the record knows gives its statements. A key that no line has stays, as a loss."""
    old, marks = record.known_keys(), set(record.links.split())
    blocks: dict[int, list[Statement]] = {}
    own: list[Statement] = []
    met: set[str] = set()
    for statement in page_statements(page, old):
        if statement.block >= 0:
            blocks.setdefault(statement.block, []).append(statement)
        elif statement.kind == "value" and _is_own_value(statement, record, old):
            own.append(statement)
            met.add(text_digest(statement.text))
    for statements in blocks.values():
        key = _line_key(" ".join(statement.markdown for statement in statements))
        own += statements if key in old else [statement for statement in statements if statement.key in old]
        met |= {key, *(statement.key for statement in statements)}
    lost = [key for key in record.lines.split() if key not in met]
    record.lines = " ".join([*(statement.key for statement in own), *lost])
    record.forms = " ".join(statement.form for statement in own if _has_only_own_links(statement, marks))
    record.links, record.format = "", 2


def _is_own_value(value: Statement, record: PageRecord, old: set[str]) -> bool:
    if value.name == "sources":
        return "://" not in value.text
    expected = {"type": [record.kind.value], "id": [record.id], "aliases": record.aliases}
    return value.text in expected[value.name] if value.name in expected else text_digest(value.text) in old


def _line_key(markdown: str) -> str:
    content = _BULLET.sub("", markdown, count=1) if _BULLET.match(markdown) else markdown
    content = content.replace("\n", " ")
    citations = [link for link in links_in(content) if link[3] and FACT_ID.fullmatch(link[3])]
    if not citations:
        return text_digest(visible(content))
    tail = visible(BLOCK_ID.sub("", content[citations[-1].end() :]))
    return cited_key(visible(content[: citations[0].start()]), tuple(link[3] for link in citations), tail)


def _has_only_own_links(statement: Statement, marks: set[str]) -> bool:
    if statement.kind in ("value", "code"):
        return True
    links = links_in(statement.markdown.replace("\n", " "))
    labels = [link[1] for link in links] + [link[2] for link in links if ":" in link[2].partition("#")[0]]
    labels += map(shown_text, wikilinks_in(statement.markdown))
    plain = all(not link[3] or link[3] in statement.facts for link in links) and "<!--" not in statement.markdown
    return plain and all(checksum(" ".join(label.split())) in marks for label in labels)
