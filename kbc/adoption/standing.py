"""How each statement of a user's page stands to raw."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kbc.adoption.pages import UserPage
from kbc.adoption.sources import Sources, parse
from kbc.audit.changes import is_supported
from kbc.audit.rules import PageRules, Verdict
from kbc.facts import Fact
from kbc.results.adoption import UserStatement
from kbc.store.events import Fault, RawQuote
from kbc.workspace import Workspace

_MOST_PASSAGES = 3
_WORTH_SHOWING = 0.25
_BY_FAULT = {"corruption": "corrupted", "unsupported": "unsupported", "deletion": "shortened"}


def rules_of(sources: Sources, pages: Sequence[UserPage]) -> list[PageRules]:
    parsed = [parse(page.path, page.text) for page in pages]
    return sources.rules((page, sources.cited_by(page)) for page in parsed)


def standing_of(verdict: Verdict) -> str:
    if verdict.outcome == "flagged" or not is_supported(verdict.case):
        return "inherited"
    return "quoted" if verdict.outcome == "verbatim" else "matched"


def count_standings(rules: PageRules) -> dict[str, int]:
    cases = map(rules.case, range(len(rules.page.claims)))
    # The rules can only speak against a statement, so they are spared those without support.
    standings = (standing_of(rules.verdict(case)) if is_supported(case) else "inherited" for case in cases)
    return dict(sorted(Counter(standings).items()))


def statements_of(ws: Workspace, rules: PageRules, faults: dict[str, Fault]) -> Iterator[UserStatement]:
    against = {fault["new"]: fault for fault in faults.values() if fault["kind"] in _BY_FAULT}
    for verdict in rules.verdicts():
        case, claim = verdict.case, verdict.case.claim
        hits = [hit for hit in case.found[:_MOST_PASSAGES] if hit.share >= max(_WORTH_SHOWING, case.share / 2)]
        facts = [fact for hit in hits for fact in _passages_at(ws, hit.source, case.corpus.index.position(hit))]
        standing, note = standing_of(verdict), verdict.doubts[0].message if verdict.outcome == "flagged" else ""
        if fault := against.get(claim.text):
            standing, note = _BY_FAULT[fault["kind"]], fault["message"]
            facts[:0] = facts_behind(ws, fault["evidence"])
        ids = list(dict.fromkeys(fact.id for fact in facts))
        yield UserStatement(claim.text, claim.line, *claim.span, standing, ids, note)


def facts_behind(ws: Workspace, quote: RawQuote | None) -> list[Fact]:
    """Empty if raw no longer has it."""
    info = ws.index.by_path.get(quote["source"]) if quote else None
    if not (quote and info):
        return []
    opening = quote["text"].rstrip("… ")
    sentences = ws.index.source(info.id).document.sentences
    numbers = [at for at, sentence in enumerate(sentences) if " ".join(sentence.text.split()).startswith(opening)]
    numbers.sort(key=lambda at: sentences[at].place != quote["place"])
    return ws.index.passages_at(info.id, numbers[:1])


def _passages_at(ws: Workspace, path: str, number: int) -> list[Fact]:
    info = ws.index.by_path.get(path)
    return ws.index.passages_at(info.id, [number]) if info else []
