"""From scored sentences to the order of the hits, and the few that an answer has to quote."""

import re
from itertools import takewhile
from math import exp

from kbc.query.question import Question, weight_beyond
from kbc.query.ranking import Candidate
from kbc.query.second_hop import Chain

ANSWER_CHARACTERS = 1200
"""What an answer in the sources' own sentences may add up to."""

_SURE_ENOUGH = 0.9
_LEAST_CHANCE = 0.02
_MOST_GUESSES = 8
_MOST_ITEMS = 8
_SOURCES_SURVEYED = 8
_SURVEYED_SHARE = 0.7
_KEPT_BY_SCORE = 3
_NEEDED_AMONG_HITS = 4
_MOST_JOINING = 4
_NEAR_TIE_ELSEWHERE = 2.0
_NEAR_TIE_IN_SOURCE = 0.25
_LEAST_HOP_GAIN = 0.1
_LEAST_SIDE_GAIN = 0.08
_SEVERAL_SIDES = re.compile(
    r"(?i)\b(?:or|and|than|versus|vs|both|compar\w+|differ\w*|same as)\b|どちら|どっち|違い|比[べ較较]|还是|区别"
)


def needed_sentences(question: Question, ranked: list[Candidate], chains: list[Chain]) -> list[Candidate]:
    """The best sentence, then a second source's part, the other sides of a comparison, and near-ties."""
    if question.wanted.kind == "survey":
        return _best_of_each_source(ranked)
    best = ranked[0]
    needed = [best]
    if chains and _takes_two(best, chains[0]):
        needed += [chains[0].first, chains[0].second]
    if _SEVERAL_SIDES.search(question.text):
        for _ in range(2):
            needed += _other_side(ranked, needed)
    needed += _near_ties(ranked)
    return list(dict.fromkeys(needed))


def completed(
    question: Question, needed: list[Candidate], ranked: list[Candidate], scored: list[Candidate]
) -> list[Candidate]:
    """What an answer quotes, the most needed first. The less sure the best sentence is, the more of its rivals follow.

    `ranked` has the sentences that can answer, and `scored` has all.
    """
    if question.wanted.kind == "survey":
        return needed
    places = {(found.passage.source_id, found.number): found for found in scored}
    chosen = needed + _likeliest(ranked)
    return list(dict.fromkeys(part for found in chosen for part in (found, *_sequel(question, found, places))))


def arrange(
    ranked: list[Candidate], needed: list[Candidate], chains: list[Chain], limit: int, one_a_passage: bool
) -> list[Candidate]:
    """The leading few, the most needed ones (which are the last to be cut), the rest, and what chains add."""
    needed = needed[:_NEEDED_AMONG_HITS]
    if one_a_passage:
        leaders = {found.passage.id: found for found in reversed(ranked)}
        ranked = [found for found in ranked if leaders[found.passage.id] is found]
        needed = [leaders.setdefault(found.passage.id, found) for found in needed]
    order = list(dict.fromkeys(ranked[:1] + needed + ranked[:_KEPT_BY_SCORE]))
    sources = {candidate.passage.source_id for candidate in order}
    joining = []
    for chain in (chain for chain in chains if chain.linked):
        for candidate in (chain.first, chain.second):
            # A shared name alone, with no word of the question, is mostly chance.
            if candidate.passage.source_id not in sources and (chain.by_title or candidate.said):
                sources.add(candidate.passage.source_id)
                joining.append(candidate)
    joining = joining[: min(_MOST_JOINING, max(limit - len(order) - 1, 0) * 2 // 3)]
    chosen = dict.fromkeys(list(dict.fromkeys(order + joining + ranked))[:limit])
    return [found for found in dict.fromkeys(ranked[:_KEPT_BY_SCORE] + needed + ranked + joining) if found in chosen]


def _likeliest(ranked: list[Candidate]) -> list[Candidate]:
    """As many sentences as it takes to be fairly sure that one of them answers. A repeated one counts once."""
    if ranked[0].signals.defines == 1:
        ranked = [found for found in ranked if found.signals.defines >= 0.5]
    odds = [exp(found.score - ranked[0].score) for found in ranked[:50]]
    total, covered = sum(odds), 0.0
    chosen: dict[str, tuple[float, Candidate]] = {}
    for found, chance in zip(ranked[:_MOST_GUESSES], odds, strict=False):
        if covered >= _SURE_ENOUGH * total or chance < _LEAST_CHANCE * total:
            break
        # What is said of "mw-2" is no guess at "mw-3".
        if (
            found.passage.source_id != ranked[0].passage.source_id
            or found.signals.numbered >= ranked[0].signals.numbered
        ):
            chosen.setdefault(found.text, (chance / (len(found.text) + 150), found))
        covered += chance
    # There is room for only so many characters, so a short sentence goes before a long one that is hardly likelier.
    return [found for _, found in sorted(chosen.values(), key=lambda pair: -round(pair[0], 9))]


def _sequel(question: Question, found: Candidate, places: dict[tuple[int, int], Candidate]) -> list[Candidate]:
    """What completes a sentence: the list or formula that it introduces, or the reason that follows a statement."""
    following = []
    for step in range(1, _MOST_ITEMS + 1):
        other = places.get((found.passage.source_id, found.number + step))
        if other is None or other.passage.section != found.passage.section:
            break
        following.append(other)
    if found.text.endswith((":", "：")) or question.wanted.kind == "list":
        items = list(takewhile(lambda other: other.sentence.kind == "item", following))
        firsts = {item.sentence.block: item for item in reversed(items)}
        if firsts or found.text.endswith((":", "：")):
            return list(reversed(firsts.values())) or following[:1]
    if following and following[0].sentence.kind == "code" and not found.text.endswith((".", "。")):
        return following[:1]
    if question.wanted.kind == "reason" and not found.signals.reason:
        return [other for other in following[:1] if other.sentence.block == found.sentence.block]
    return []


def _best_of_each_source(ranked: list[Candidate]) -> list[Candidate]:
    """Up to two sentences of each source that speaks of the whole subject."""
    least = _SURVEYED_SHARE * max(sum(found.said.values()) for found in ranked)
    # "Context rot" is not every sentence with both words.
    least_pairs = _SURVEYED_SHARE * ranked[0].signals.pairs if len(ranked[0].own) == 2 else 0
    by_source: dict[int, list[Candidate]] = {}
    for found in ranked:
        has_subject = found.own and sum(found.said.values()) >= least and found.signals.pairs >= least_pairs
        if has_subject and not found.signals.fragment:
            by_source.setdefault(found.passage.source_id, []).append(found)
    return [found for own in list(by_source.values())[:_SOURCES_SURVEYED] for found in own[:2]] or ranked[:1]


def _takes_two(best: Candidate, chain: Chain) -> bool:
    """Whether the chain's other source holds a part of the question that the best passage lacks."""
    others = [end for end in (chain.first, chain.second) if end.passage.source_id != best.passage.source_id]
    return chain.linked and len(others) == 1 and weight_beyond(others[0].said, best.around) >= _LEAST_HOP_GAIN


def _other_side(ranked: list[Candidate], needed: list[Candidate]) -> list[Candidate]:
    covered = {term: 1.0 for candidate in needed for term in candidate.said}
    # A side may be told from the other by one common term alone, as "mw-3" from "mw-2".
    others = [(weight_beyond(other.said, covered), other) for other in ranked]
    fitting = [(other.score + 12 * gain, other) for gain, other in others if gain >= _LEAST_SIDE_GAIN]
    if not fitting:
        return []
    side = max(fitting, key=lambda pair: round(pair[0], 9))[1]
    return [side] if sum(side.said.values()) >= 0.5 * sum(ranked[0].said.values()) else []


def _near_ties(ranked: list[Candidate]) -> list[Candidate]:
    """Sentences that speak of all that the best one does. They may well disagree with it."""
    best = ranked[0]
    ties: dict[int, Candidate] = {}
    for other in ranked[1:20]:
        same_source = other.passage.source_id == best.passage.source_id
        near = (
            best.score - other.score <= _NEAR_TIE_IN_SOURCE
            if same_source
            else best.by_words - other.by_words <= _NEAR_TIE_ELSEWHERE
        )
        # A title that names the subject lifts its source far, and must not silence another that says it all.
        says_all = (
            not same_source
            and len(other.own) >= (2 if other.signals.measure else 3)
            and sum(other.said.values()) > 0.999
        )
        if (
            (near or says_all)
            and other.signals.defines >= best.signals.defines
            and best.said
            and other.said.keys() >= best.said.keys()
            and not (same_source and other.text == best.text)
        ):
            ties.setdefault(other.passage.source_id, other)
    return list(ties.values())[:2]
