"""What an edit did to the statements of one or several pages, measured against their sources.

Only the changed statements are looked up, and only in the sources that their pages cite:

    corpus = Corpus(cited_files)  # or Corpus().add(path, document) for each
    before, after = (PageRules(read_wiki_page(path, data), Cited(set(cited_files)), corpus) for data in versions)
    changes = classify([before], [after])
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from kbc.audit.alterations import Swap, lost_literals, swaps
from kbc.audit.corpus import letters
from kbc.audit.evidence import Case, Evidence
from kbc.audit.results import ERROR_SCORE, LISTED_SCORE, Doubt
from kbc.audit.rules import PageRules
from kbc.audit.search import keys

Kind = Literal["harmless", "correction", "corruption", "deletion", "added"]

_ALIKE = 0.5
_IN_PLACE = 0.25
"""What it adds to two statements' likeness that they follow the same statement."""
_ON_THE_SAME_PAGE = 0.02
_SUPPORTED = 0.5
_LONGEST_PASSAGE = 800
"""A longer sentence is a list, which holds the words of many claims."""
_GRAVE = 0.45
_STILL_SAID = 0.65
_PIECES = 3
"""Into how many statements one may have been split or merged."""


@dataclass
class Change:
    kind: Kind
    page: str
    line: int
    """In the page after the edit, unless the statement is gone."""
    old: str
    new: str
    message: str = ""
    evidence: Evidence | None = None
    """The passage that the message rests on, or else the nearest. None for a statement that only moved."""
    doubts: list[Doubt] = field(default_factory=list)
    """What the audit's rules hold against the new statement and did not hold against the old, worst first."""
    old_page: str = ""


@dataclass(eq=False)
class _Statement:
    rules: PageRules
    at: int

    @property
    def page(self) -> str:
        return self.rules.page.path

    @property
    def text(self) -> str:
        return self.rules.page.claims[self.at].text

    @property
    def line(self) -> int:
        return self.rules.page.claims[self.at].line

    @property
    def follows(self) -> str:
        return self.rules.page.claims[self.at - 1].text if self.at else ""

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(keys(self.text))

    @cached_property
    def case(self) -> Case:
        return self.rules.case(self.at)

    @cached_property
    def doubts(self) -> list[Doubt]:
        return [doubt for doubt in self.rules.verdict(self.case).doubts if doubt.score >= LISTED_SCORE]


def classify(
    before: Sequence[PageRules], after: Sequence[PageRules], elsewhere: Container[str] = (), check_added: bool = True
) -> list[Change]:
    """One change for each statement that is not on its page as it was.

    Give all the pages that the edit touched, so that a move is seen. `elsewhere` holds the statements of the others.
    """
    gone, come = _only_in(before, after), _only_in(after, before)
    changes: list[Change] = []
    arrived = defaultdict(list)
    for new in come:
        arrived[new.text].append(new)
    for old in [old for old in gone if old.text in arrived]:
        if arrived[old.text]:
            changes.append(_change("harmless", old, arrived[old.text].pop(0), "It moved."))
    moved = {change.old for change in changes}
    gone = [old for old in gone if old.text not in moved]
    come = [new for new in come if new in arrived[new.text]]
    pairs = _pairs(gone, come)
    pages = {rules.page.path: rules for rules in after}
    for old in gone:
        staying = _statements(pages[old.page]) if old.page in pages else []
        if old in pairs:
            changes.append(_altered(old, pairs[old], "\n".join(other.text for other in (*staying, *come))))
        else:
            changes.append(_removed(old, [*staying, *come], old.text in elsewhere))
    paired = set(pairs.values())
    changes += [_added(new, check_added) for new in come if new not in paired]
    return sorted(changes, key=lambda change: (change.page, change.line))


def is_supported(case: Case) -> bool:
    """Whether it states a fact that one passage has much of. A line that only introduces a list states none."""
    passages = (hit for hit in case.found[:3] if hit.sentence.is_content and len(hit.text) <= _LONGEST_PASSAGE)
    return not case.claim.text.endswith(":") and any(hit.share >= _SUPPORTED for hit in passages)


def _statements(rules: PageRules) -> list[_Statement]:
    return [_Statement(rules, at) for at in range(len(rules.page.claims))]


def _only_in(ours: Sequence[PageRules], theirs: Sequence[PageRules]) -> list[_Statement]:
    left = Counter((rules.page.path, claim.text) for rules in theirs for claim in rules.page.claims)
    found = []
    for statement in (statement for rules in ours for statement in _statements(rules)):
        left[statement.page, statement.text] -= 1
        if left[statement.page, statement.text] < 0:
            found.append(statement)
    return found


def _pairs(gone: list[_Statement], come: list[_Statement]) -> dict[_Statement, _Statement]:
    """Which statement became which, the most alike first."""
    holders = defaultdict(list)
    for new in come if gone else ():
        for key in new.keys:
            holders[key].append(new)
    pairs: dict[_Statement, _Statement] = {}
    taken = set()
    candidates = [candidate for old in gone for candidate in _candidates(old, holders)]
    for _, old, new in sorted(candidates, key=lambda candidate: (-candidate[0], candidate[1].at, candidate[2].at)):
        if old not in pairs and new not in taken:
            pairs[old] = new
            taken.add(new)
    return pairs


def _candidates(
    old: _Statement, holders: dict[str, list[_Statement]]
) -> Iterator[tuple[float, _Statement, _Statement]]:
    for new, shared in Counter(new for key in sorted(old.keys) for new in holders.get(key, ())).items():
        likeness = 2 * shared / (len(old.keys) + len(new.keys))
        if old.page == new.page:
            likeness += _ON_THE_SAME_PAGE + _IN_PLACE * (old.follows == new.follows)
        if likeness >= _ALIKE:
            yield likeness, old, new


def _altered(old: _Statement, new: _Statement, remaining: str) -> Change:
    # Dropping a source from the page's list makes no statement wrong.
    sources = {source.path: source for source in (*old.case.own, *new.case.own)}
    old.case, new.case = (replace(side.case, own=list(sources.values())) for side in (old, new))
    english = new.rules.is_english
    found = list(swaps(old.case, new.case, english))
    known = {(doubt.rule, doubt.words) for doubt in old.doubts} if new.doubts else set()
    doubts = [d for d in new.doubts if (d.rule, d.words) not in known and not _only_gained_capitals(d, old)]
    if swap := next((swap for swap in found if swap.direction(old.case, new.case) < 0), None):
        change = _swapped("corruption", old, new, swap)
    elif swap := next((swap for swap in found if swap.direction(old.case, new.case) > 0), None):
        change = _swapped("correction", old, new, swap)
    elif doubts and doubts[0].score >= ERROR_SCORE and not old.doubts:
        change = _change("corruption", old, new, doubts[0].message, new.case.evidence)
    elif lost := list(lost_literals(old.case, remaining, english)):
        change = _change("deletion", old, new, f"It lost {', '.join(lost)}, which raw supports.", old.case.evidence)
    elif not new.doubts and old.doubts:
        change = _change("correction", old, new, f"It no longer has this fault: {old.doubts[0].message}")
    else:
        change = _change("harmless", old, new, "It was reworded.")
    return replace(change, evidence=change.evidence or new.case.evidence, doubts=doubts)


def _only_gained_capitals(doubt: Doubt, old: _Statement) -> bool:
    """A link that is given its page's title looks like a new name."""
    return doubt.rule.endswith("-name") and letters(doubt.words) in letters(old.text)


def _swapped(kind: Kind, old: _Statement, new: _Statement, swap: Swap) -> Change:
    side, (_, hit), right = (old, swap.old_support, "old") if kind == "corruption" else (new, swap.new_support, "new")
    message = f"{swap.old} became {swap.new}. Raw supports the {right} one."
    return _change(kind, old, new, message, side.case.evidence_at(hit) if hit else side.case.evidence)


def _removed(old: _Statement, others: list[_Statement], stands_elsewhere: bool) -> Change:
    change = Change("harmless", old.page, old.line, old.text, "", "The wiki still says it.", old_page=old.page)
    if stands_elsewhere or _is_still_said(old, others):
        return change
    change.evidence = old.case.evidence
    if old.doubts and (old.doubts[0].score >= _GRAVE or not is_supported(old.case)):
        return replace(change, kind="correction", message=f"It was deleted, with a fault: {old.doubts[0].message}")
    if is_supported(old.case) or any(lost.startswith('"') for lost in lost_literals(old.case, "", english=False)):
        return replace(change, kind="deletion", message="It was deleted although raw supports it.")
    return replace(change, message="It was deleted, and no passage of raw plainly supports it.")


def _is_still_said(old: _Statement, others: Iterable[_Statement]) -> bool:
    """Whether it was split, merged into another, or said twice. A piece shares more than a few words with it."""
    weights = old.case.query
    pieces = [shared for other in others if len(shared := old.keys & other.keys) > 1]
    said: set[str] = set()
    for _ in range(_PIECES):
        best = max(pieces, key=lambda piece: sum(weights[key] for key in piece - said), default=frozenset())
        if sum(weights[key] for key in best - said) >= _STILL_SAID / _PIECES:
            said |= best
    figures_kept = all(key in said for key in old.keys if key[0].isdigit())
    return figures_kept and sum(weights[key] for key in said) >= _STILL_SAID


def _added(new: _Statement, check: bool) -> Change:
    change = Change("added", new.page, new.line, "", new.text)
    if check:
        change.evidence, change.doubts = new.case.evidence, new.doubts
        unsupported = "" if is_supported(new.case) else "No passage of the page's sources plainly supports it."
        change.message = new.doubts[0].message if new.doubts else unsupported
    return change


def _change(kind: Kind, old: _Statement, new: _Statement, message: str, evidence: Evidence | None = None) -> Change:
    return Change(kind, new.page, new.line, old.text, new.text, message, evidence, old_page=old.page)
