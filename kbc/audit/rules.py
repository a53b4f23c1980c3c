"""From a page's claims to their outcomes: find each one's evidence, then put the rules to it."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from kbc.audit.citations import Cited
from kbc.audit.corpus import Corpus, Source
from kbc.audit.evidence import Case, open_case
from kbc.audit.names import name_doubts, names
from kbc.audit.numbers import number_doubts
from kbc.audit.pages import WikiPage
from kbc.audit.quotations import quotation_doubts
from kbc.audit.results import ERROR_SCORE, LISTED_SCORE, Doubt
from kbc.audit.reversals import reversal_doubts
from kbc.audit.search import Hit, keys
from kbc.text.language import looks_english
from kbc.text.terms import terms

_RESEMBLES = 0.25
_WELL_MATCHED = 0.5
_CLEARLY_BETTER = 0.25
_LONGEST_STATEMENT = 800
"""A longer sentence is a list, which holds the words of many claims and says none of them."""
_LEAST_SHARED_KEYS = 4
_PRECEDING = 6
_SHARED_LANGUAGE = 0.2
_UNSEEN_SOURCE_PULL = 0.27
"""A doubt that rests on absence moves halfway to this, so that a weak one is no longer listed."""
_BELOW_AN_ERROR = ERROR_SCORE - 0.02


@dataclass(slots=True)
class Verdict:
    case: Case
    outcome: str
    doubts: list[Doubt]
    """Worst first."""


class PageRules:
    """Holds the claims of one page against its sources."""

    def __init__(self, page: WikiPage, cited: Cited, corpus: Corpus, common_in_wiki: Container[str] = ()) -> None:
        self.page, self._cited, self._corpus, self._common_in_wiki = page, cited, corpus, common_in_wiki
        text = " ".join(claim.text for claim in page.claims)
        self.is_english, words = looks_english(text), Counter(terms(text))
        own = [corpus.sources[path] for path in sorted(cited.sources & corpus.sources.keys())]
        candidates = own or list(corpus.sources.values())
        legible = [source for source in candidates if _same_language(self.is_english, words, source)]
        self.sources = legible if own else _related(page, corpus, legible)
        self._only_elsewhere = cited.elsewhere and not own
        self._all_at_hand = not cited.elsewhere and len(legible) == len(own) == len(cited.sources) > 0
        self._if_no_source = "no_local_evidence" if legible or self._only_elsewhere else "other_language"

    def case(self, at: int) -> Case:
        claims = self.page.claims
        return open_case(claims[at], claims[max(at - _PRECEDING, 0) : at], self._corpus, self.sources)

    def verdicts(self) -> Iterator[Verdict]:
        return (self.verdict(self.case(at)) for at in range(len(self.page.claims)))

    def verdict(self, case: Case) -> Verdict:
        if not self.sources:
            return Verdict(case, self._if_no_source, [])
        if any(case.claim.text.rstrip(".。") == hit.text.rstrip(".。") for hit in case.found[:3]):
            return Verdict(case, "verbatim", [])
        doubts = self._doubts(case)
        if self._only_elsewhere:  # the page's real source may say otherwise than raw
            doubts = [replace(doubt, by_absence=True) for doubt in doubts if not doubt.by_absence]
        elif case.share < _WELL_MATCHED or any(doubt.score >= LISTED_SCORE for doubt in doubts):
            doubts = self._by_uncited_source(case) or doubts
        unseen = not self._all_at_hand or case.claim.line in self._cited.lines_linking_out
        doubts = sorted(map(_discounted, doubts) if unseen else doubts, key=lambda doubt: -doubt.score)
        if doubts and doubts[0].score >= LISTED_SCORE:
            return Verdict(case, "flagged", doubts)
        outcome = "paraphrased" if case.share >= _RESEMBLES else "no_local_evidence" if unseen else "unmatched"
        return Verdict(case, outcome, doubts)

    def _doubts(self, case: Case) -> list[Doubt]:
        doubts = [*quotation_doubts(case), *number_doubts(case, self.is_english)]
        if self.is_english:
            misquoted = " ".join(d.words for d in doubts if d.rule == "altered-quotation" and d.score >= LISTED_SCORE)
            doubts += [doubt for doubt in reversal_doubts(case) if doubt.words not in misquoted]
            doubts += name_doubts(case, self._common_in_wiki)
        return doubts

    def _by_uncited_source(self, case: Case) -> list[Doubt]:
        """A source that the page does not cite can explain a claim, and never convicts one."""
        best = _plain_match(self._corpus.index.search_everywhere(case.query))
        if best is None or best.share < case.share + _CLEARLY_BETTER or any(best.source == s.path for s in case.own):
            return []
        message = f"The page does not cite {best.source}, and its own sources do not say this."
        return [Doubt("uncited-source", 0.25 + 0.2 * best.share, "", message, best.passage)]


def _plain_match(hits: list[Hit]) -> Hit | None:
    statements = (hit for hit in hits[:3] if len(hit.text) <= _LONGEST_STATEMENT)
    return next((hit for hit in statements if hit.share >= _WELL_MATCHED and len(hit.said) >= _LEAST_SHARED_KEYS), None)


def _related(page: WikiPage, corpus: Corpus, candidates: list[Source]) -> list[Source]:
    """The sources of a page that cites none. One like sentence may be chance, unless a name or the title links them."""
    links: Counter[str] = Counter()
    title = set(terms(page.title))
    for claim in page.claims if candidates else ():
        if hit := _plain_match(corpus.index.search_everywhere(corpus.index.query(claim.text))):
            named = any(
                hit.said.issuperset(keys(name.text)) for name in names(claim.text) if len(name.words) > name.opens
            )
            titled = bool(title) and title <= corpus.sources[hit.source].vocabulary
            links[hit.source] += 1 + (named or titled or claim.text == hit.text)
    return [source for source in candidates if links[source.path] > 1]


def _discounted(doubt: Doubt) -> Doubt:
    if not doubt.by_absence or doubt.score < LISTED_SCORE:
        return doubt
    message = f"{doubt.message} It may come from a source that could not be checked."
    return replace(doubt, score=min((doubt.score + _UNSEEN_SOURCE_PULL) / 2, _BELOW_AN_ERROR), message=message)


def _same_language(english: bool, words: Counter[str], source: Source) -> bool:
    if english or source.is_english:
        return english == source.is_english
    return sum(map(words.__getitem__, source.vocabulary.intersection(words))) >= _SHARED_LANGUAGE * words.total()
