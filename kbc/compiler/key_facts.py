"""Choosing which of a source's own sentences go on its page."""

import math
import re
from collections import Counter
from itertools import chain

from kbc.compiler.fluency import is_fluent, is_spoken
from kbc.compiler.topics.definitions import definition_in
from kbc.document import Document
from kbc.facts import Fact, source_title
from kbc.text.passages import leans_back
from kbc.text.size import PAGE_TOKENS, UNSPACED, estimate_tokens, statement_tokens
from kbc.text.terms import STOP_WORDS

_MOST_TOKENS = 20 * PAGE_TOKENS
_FEWEST_TOKENS = 5
_MOST_DEFINITIONS = 30
_ANY_WORD = f"[{UNSPACED}]{{2}}|[^\\W\\d_{UNSPACED}]{{3,}}"
_ASCII_WORD = re.compile("[a-z]{3,}")
_DEFINES = re.compile(
    r"\b(?:(?:is|are|was|were) (?:an?|the)|means|refers to|is called|known as|proposes|defines)\b|とは"
)
_CHATTER = re.compile(
    r"\b(?:I|me|my|thanks?|[Ss]ee|below|above|following|as follows|e\.g|TODO|TBD)\b|https?://|^(?:And|Also|Or|So|Then|Here)\b"
)
_SIGNPOST = re.compile(
    r"^(?:Fig(?:ure|\.)|Table) \d+[:.]|^(?:In this|This|The next) (?:section|appendix)"
    r"|^(?:Figure|Table) \w+ (?:summari[sz]es|reports|lists|presents|provides|illustrates)"
    r"|\bin (?:Figure|Table|Section|Appendix) \S+$"
)
_LONGEST_SIGNPOST = 50
_BACK_MATTER = re.compile(
    r"(?i)(?:references?|footnotes?|notes and references|copyright|licen[cs]e|acknowledge?ments?|bibliography|see also"
    r"|external links|further reading|(?:table of )?contents|change ?(?:log|history)|thanks|credits)\b.{0,16}$"
)
_DIGIT = re.compile(r"\d")
_SENTENCE_ENDS = tuple('.!。！"”)」')


def select_key_facts(path: str, document: Document, passages: list[Fact], share: float) -> list[Fact]:
    """All of a source that fits on one page; otherwise each section's best passage, then the best of the rest."""
    title = source_title(path, document.title)
    content = [fact for fact in passages if document.sentences[fact.sentences[0]].is_content]
    candidates = list({fact.id: fact for fact in reversed(content)}.values())[::-1]
    sizes = [statement_tokens(fact.text) for fact in candidates]
    if sum(sizes) <= PAGE_TOKENS:
        return candidates

    candidates = _without_rambling(candidates)
    whole, sizes = sum(sizes), [statement_tokens(fact.text) for fact in candidates]
    # Taking a full share of a talk would take even the weakest of the little that is fluent.
    room = min(max(PAGE_TOKENS * 0.85, share * min(whole, sum(sizes) * 1.25)), _MOST_TOKENS)
    scores = _scores(candidates, document, title)
    best_first = sorted((i for i, score in enumerate(scores) if score > 0), key=lambda i: -scores[i])
    section_leaders = {candidates[i].section[:2]: i for i in reversed(best_first)}
    chosen: set[int] = set()
    for i in [
        *_definitions(candidates, scores, best_first),
        *sorted(section_leaders.values(), key=lambda i: -scores[i]),
        *best_first,
    ]:
        group = [j for j in with_what_it_introduces(candidates, sizes, i) if j not in chosen]
        size = sum(sizes[j] for j in group)
        if size <= min(room, PAGE_TOKENS):
            chosen.update(group)
            room -= size
    return [candidates[i] for i in sorted(chosen)]


def _without_rambling(candidates: list[Fact]) -> list[Fact]:
    """Captions that lack punctuation or are not English cannot be judged, and stay as they are."""
    spoken = " ".join(fact.text for fact in candidates if is_spoken(fact))
    if min(spoken.count(". "), spoken.count(" the ")) * 500 <= len(spoken):
        return candidates
    return [fact for fact in candidates if not is_spoken(fact) or is_fluent(fact.text)] or candidates


def _definitions(candidates: list[Fact], scores: list[float], best_first: list[int]) -> list[int]:
    """The best definition of each term that the source goes on to use, since a topic's page opens with one.

    A term that the author sets out to define brings enough other facts for that page.
    """
    best: dict[str, tuple[int, float, int]] = {}
    for i, fact in enumerate(candidates):
        if scores[i] > 0 and (found := definition_in(fact.text)):
            term = found.term.lower().removesuffix("s")
            best[term] = max(best.get(term, (0, 0, 0)), (found.strength, scores[i], i))
    texts = [(i, candidates[i].text.lower()) for i in best_first]
    chosen = []
    for term, (strength, _, i) in sorted(best.items(), key=lambda entry: entry[1], reverse=True)[:_MOST_DEFINITIONS]:
        using = [j for j, text in texts if term in text and j != i]
        if len(using) >= 2:
            chosen += [i, *using[:2]] if strength == 3 else [i]
    return chosen


def with_what_it_introduces(candidates: list[Fact], sizes: list[int], i: int) -> list[int]:
    """A sentence that ends in a colon comes with the short example or list after it, or not at all."""
    if candidates[i].kind == "code" or not candidates[i].text.endswith((":", "：")):
        return [i]
    end = i + 1
    while end < len(candidates) and candidates[end].kind == candidates[i + 1].kind != "prose":
        end += 1
    return list(range(i, end)) if end > i + 1 and sum(sizes[i:end]) <= PAGE_TOKENS // 8 else []


def _scores(candidates: list[Fact], document: Document, title: str) -> list[float]:
    words = [set() if fact.kind == "code" else _words(fact.text) for fact in candidates]
    spread = Counter(chain.from_iterable(words))
    title_words = _words(title)
    weight = {word: math.log(count) + (word in title_words) for word, count in spread.items()}
    heaviest = max(weight.values(), default=0) or 1
    seen_in_section: Counter[tuple[str, ...]] = Counter()
    back_matter = {section for section in {f.section for f in candidates} if any(map(_BACK_MATTER.match, section))}
    scores = []
    for fact, found in zip(candidates, words, strict=True):
        if fact.kind == "code" or fact.section in back_matter:
            scores.append(0.0)
            continue
        number = fact.sentences[0]
        opens_paragraph = number == 0 or document.sentences[number - 1].block != document.sentences[number].block
        # fsum, because a set's order differs from run to run and must not change the sum.
        centrality = math.fsum(map(weight.__getitem__, found)) / heaviest / math.sqrt(len(found) + 8)
        score = 0.2 + centrality + 0.5 * opens_paragraph + 0.9 / (1 + seen_in_section[fact.section])
        score += 0.4 * bool(_DEFINES.search(fact.text)) + 0.2 * bool(_DIGIT.search(fact.text))
        score += 2 / (1 + len(scores))
        scores.append(score * _readability(fact, opens_section=not seen_in_section[fact.section]))
        seen_in_section[fact.section] += 1
    return scores


def _words(text: str) -> set[str]:
    found = _ASCII_WORD.findall(text.lower()) if text.isascii() else re.findall(_ANY_WORD, text.lower())
    return set(found) - STOP_WORDS


def _readability(fact: Fact, opens_section: bool) -> float:
    """How well the passage reads without its neighbours, from 0 to 1."""
    tokens = estimate_tokens(fact.text)
    if fact.kind == "prose" and tokens < _FEWEST_TOKENS and not fact.text.endswith((":", "：")):
        return 0.0  # an interjection would otherwise fill the last of the room
    if tokens < _LONGEST_SIGNPOST and _SIGNPOST.search(fact.text):
        return 0.0
    value = min(1.0, tokens / 14, 90 / max(tokens, 1))
    if fact.kind == "row":
        return 0.6 * value
    leans = not opens_section and leans_back(fact.text)
    if leans or fact.text.endswith(("?", "？")) or fact.text[0].islower() or fact.text[0] == "(":
        value *= 0.35
    if not fact.text.endswith(_SENTENCE_ENDS):
        value *= 0.6
    if _CHATTER.search(fact.text):
        value *= 0.6
    return value * (0.7 if fact.kind == "item" else 1)
