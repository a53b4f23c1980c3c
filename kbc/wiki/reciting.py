"""Giving the statements that somebody wrote the citations that code found for them."""

import re
from collections.abc import Sequence

from kbc.facts import Claim
from kbc.markdown.inline import links_in
from kbc.wiki.citations import BLOCK_ID, FOOTNOTE_MARK, footnote, footnote_mark, link_citation
from kbc.wiki.page import PageFile
from kbc.wiki.statements import Statement
from kbc.workspace import Workspace

_DEFINITION = re.compile(rf"{FOOTNOTE_MARK.pattern}:")


def recite(ws: Workspace, path: str, text: str, page: PageFile, claims: Sequence[tuple[Statement, Claim]]) -> str:
    """`text` is the file that `page` was read from. Every other character stays as it is."""
    rows = text.split("\n")
    definitions = [at for at, row in enumerate(rows) if _DEFINITION.match(row) and row.strip() in page.body]
    if definitions:
        defined = {FOOTNOTE_MARK.findall(rows[at])[0] for at in definitions}
        noted = (claim for one, claim in claims if not one.citation_links() and one.kind != "code")
        new = {fact.id: fact for claim in noted for fact in claim.facts if fact.id not in defined}
        ending = "\r" if rows[definitions[-1]].endswith("\r") else ""
        for fact in new.values():
            rows[definitions[-1]] += f"\n{footnote(path, fact, ws.index.by_path[fact.source])}{ending}"
    for statement, claim in reversed(claims):
        as_footnotes = bool(definitions) and not statement.citation_links() and statement.kind != "code"
        if as_footnotes and statement.facts == tuple(fact.id for fact in claim.facts):
            continue
        row, last = statement.last_line - 1, statement.markdown.rpartition("\n")[2]
        end = statement.end - page.body.rfind("\n", 0, statement.end) - 1
        cited = _cited(path, last, statement, claim, as_footnotes)
        cited = cited.replace("\n", "\r\n") if rows[row].endswith("\r") else cited
        rows[row] = rows[row][: end - len(last)] + cited + rows[row][end:]
    return "\n".join(rows)


def _cited(path: str, typed: str, statement: Statement, claim: Claim, as_footnotes: bool) -> str:
    """The statement's last line, with the claim's citations in place of any that it came with."""
    if as_footnotes:
        citations, gap = "".join(map(footnote_mark, claim.facts)), ""
    else:
        citations, gap = " ".join(link_citation(path, fact) for fact in claim.facts), " "
    own = [link.span() for link in links_in(typed) if link[3] in statement.facts]
    quoted = () if as_footnotes or not own else [fact.id for fact in claim.facts]
    own = sorted(own + [mark.span() for mark in FOOTNOTE_MARK.finditer(typed) if mark[1] not in quoted])
    for start, end in reversed(own):
        typed, citations = typed[:start] + citations + typed[end:], ""
    if own:
        return typed
    if statement.kind == "code":
        return f"{typed}\n{citations}"
    if statement.kind == "row":
        return f"{typed.removesuffix('|').rstrip()}{gap}{citations} |"
    end = block_id.start() if (block_id := BLOCK_ID.search(typed)) else len(typed)
    return f"{typed[:end]}{gap}{citations}{typed[end:]}"
