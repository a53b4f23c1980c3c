"""Looking at one page or one fact."""

from pathlib import Path

from kbc.adoption.naming import find_user_page
from kbc.adoption.wiki import UserWiki
from kbc.document import Sentence
from kbc.guard.fidelity import measure_fidelity
from kbc.results.knowledge import FactView, PageView
from kbc.store.files import sha256
from kbc.wiki.finding import find_page, page_hash
from kbc.wiki.keys import FACT_ID
from kbc.wiki.page import decode_page
from kbc.wiki.survey import survey_wiki
from kbc.workspace import Workspace

_CONTEXT_SENTENCES = 2


def show(ws: Workspace, name: str | Path) -> PageView | FactView:
    if FACT_ID.fullmatch(str(name)) and (view := _show_fact(ws, str(name))):
        return view
    survey = survey_wiki(ws)
    wiki = UserWiki(ws, survey)
    if (page := find_user_page(wiki, name)) and page.exists:
        described = (page.path, page.id, page.title, decode_page(page.data), page.hash)
        return PageView(*described, wiki.rounds(page), wiki.fidelity(page), owner="user")
    found = find_page(ws, survey, name)
    data = (ws.root / str(found.path)).read_bytes()
    found.sha256, record = sha256(data), found.record
    rounds, fidelity = len(ws.rounds_of(record)), measure_fidelity(ws, found).score
    if found.drift and record.counts_rounds:
        ws.notify(f"{found.path} was edited outside kbc, and is shown as it stands. `kbc lint` checks the edit.")
    return PageView(str(found.path), record.id, record.title, decode_page(data), page_hash(found), rounds, fidelity)


def _show_fact(ws: Workspace, fact_id: str) -> FactView | None:
    fact = ws.index.fact(fact_id)
    if fact is None:
        return None
    source = ws.index.source(ws.index.by_path[fact.source].id)
    sentences, first, last = source.document.sentences, fact.sentences[0], fact.sentences[-1]

    def around(neighbours: list[Sentence]) -> str:
        return " ".join(sentence.text for sentence in neighbours if sentence.section == fact.section)

    return FactView(
        fact.id,
        fact.standalone,
        fact.quote,
        fact.source,
        fact.label,
        source.title,
        list(fact.section),
        fact.verifier,
        before=around(sentences[max(first - _CONTEXT_SENTENCES, 0) : first]),
        evidence=fact.evidence,
        after=around(sentences[last + 1 : last + 1 + _CONTEXT_SENTENCES]),
        pages=[record.path for record in ws.manifest.pages() if fact.id in record.lines],
    )
