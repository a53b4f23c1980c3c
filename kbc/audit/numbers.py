"""Numbers and dates that the source gives otherwise, or not at all."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kbc.audit.corpus import Source, spaced
from kbc.audit.evidence import ANYWHERE, Case
from kbc.audit.figures import MULTIPLES, Figure, agree, figures, is_worked_out, rounds_to, unit_scale
from kbc.audit.results import ERROR_SCORE, SLIGHT, Doubt
from kbc.audit.search import Hit, keys
from kbc.english import AMOUNTS

_SENTENCES_READ = 10
_FIGURES_SOUGHT = 4
_COMPARING = re.compile(
    r"(?i)\b(?:than|more|fewer|less|gap|differen|of which|rest|remain|(?:up|down) (?:from|by|\d)"
    r"|increas|decreas|improv|reduc|drop|rise|rose|gr[eo]w|fall|fell|gain|cut|sav|jump|declin|faster|slower)"
)
_BY_CHANCE = 0.2
"""The fit below which a short or rounded figure may be the same by chance."""
_IDIOMS = AMOUNTS | {"1", "0", "1th", "2th", "3th"}
"""Spelled out, these seldom count anything: "one reason", "the first to say so"."""
_RANKS = ("2th", "3th")
"""These count after all where the source plainly gives another rank."""
_SAME_PLACE = 0.4
"""The fit from which a figure of the source is taken to be the one that the claim repeats."""
_MUCH_BETTER = 0.3
_AS_GOOD = 0.11
_MOST_FIGURES = 6
"""A sentence with more is a flattened table, in which no figure has a place."""
_EXACT = 0.05
_PLAIN_FIT = 0.6
_CLOSE_FIT = 0.85
_FEW_SOURCES = 3


@dataclass(slots=True)
class _Place:
    figure: Figure
    sentence: Hit


def number_doubts(case: Case, english: bool) -> Iterator[Doubt]:
    claimed = figures(case.claim.text)
    best = [hit for hit in case.found[:2] if len(hit.said) > 2]
    # Most figures stand in the best passage as they do on the page, and reading all others takes time.
    if all(_is_idle(ours, english) or any(_is_copied(ours, hit) for hit in best) for ours in claimed):
        return
    places = _places(_sentences_on(case, claimed))
    unclaimed = [place for place in places if not any(agree(ours, place.figure) for ours in claimed)]
    for ours in claimed:
        doubt = None if _is_idle(ours, english) else _doubt(case, ours, places, unclaimed)
        if doubt and (not is_idiom(ours) or doubt.score >= ERROR_SCORE):
            yield doubt


def _is_idle(ours: Figure, english: bool) -> bool:
    """Other languages spell numbers and name months in their own ways."""
    idiom = is_idiom(ours) or ours.token.lower.endswith("dozen")
    return (ours.spelled and not english) or (idiom and ours.token.key not in _RANKS)


def _is_copied(ours: Figure, hit: Hit) -> bool:
    return re.search(rf"(?<![\w.,]){re.escape(ours.token.text)}(?![.,]?\w)", hit.text) is not None


def number_support(case: Case, ours: Figure) -> tuple[float, Hit | None]:
    """How well the sources give this figure in the claim's surroundings, and where."""
    places = [place for place in _places(_sentences_on(case, [ours])) if agree(ours, place.figure)]
    best = max(places, key=lambda place: _fit(case, ours, place), default=None)
    fit, hit = (_fit(case, ours, best), best.sentence) if best else (0.0, None)
    fit += _EXACT * any(place.figure.token.key == ours.token.key for place in places)
    if case.found and case.share > fit and _in_header(case, ours):
        return case.share, case.found[0]
    return fit + ANYWHERE * any(_gives(source, ours) for source in case.own), hit


def _sentences_on(case: Case, claimed: Sequence[Figure]) -> list[Hit]:
    """A long claim draws on several sentences, and a figure's own may hold little else of it."""
    hits = {hit.number: hit for hit in case.found[:_SENTENCES_READ]}
    for ours in claimed[:_FIGURES_SOUGHT]:
        for key in (*keys(ours.token.text)[:1], *keys(ours.counts), *_other_spellings(ours)):
            hits |= {hit.number: hit for hit in case.having(key)[:2] if hit.number not in hits}
    return list(hits.values())


def _places(hits: list[Hit]) -> list[_Place]:
    return [_Place(figure, hit) for hit in hits for figure in figures(hit.text)]


def _doubt(case: Case, ours: Figure, places: list[_Place], unclaimed: list[_Place]) -> Doubt | None:
    text = ours.token.text
    same = max((_fit(case, ours, place) for place in places if _repeats(case, ours, place)), default=None)
    rivals = [(_fit(case, ours, place), place) for place in unclaimed if _could_replace(ours, place.figure)]
    fit = max((fit for fit, _ in rivals), default=0)
    # In a list of dates all fit about as well, and the nearest is the likeliest to have been meant.
    likely = (place for other, place in rivals if other >= fit - _AS_GOOD)
    rival = min(likely, key=lambda place: abs(_size(ours) - _size(place.figure)), default=None)
    # A claim often joins two sentences, and a year or a long number in the second is no accident.
    lead = _MUCH_BETTER * (1 + (_is_distinctive(ours) and (same or 0) >= _MUCH_BETTER))
    if same is not None and (fit < _SAME_PLACE or fit < same + lead):
        return None
    run_together = bool(ours.label) and case.has(spaced([ours.label + ours.token.key]))  # GPT 4 and GPT4
    if run_together or _in_header(case, ours) or _is_ratio_given(ours, places):
        return None
    if (fit < 2 * _SAME_PLACE or ours.counts in MULTIPLES) and _follows_from_others(case, ours, places):
        return None
    given = same is not None or any(_gives(source, ours) for source in case.own)
    if not given and (hit := _in_uncited_source(case, ours)):
        message = f"{text} is from {hit.source}, which the page does not cite."
        return Doubt("uncited-source", 0.38, text, message, hit.passage)
    if rival and _is_counterpart(case, ours, rival, given):
        message = f"The page says {text} where the source says {rival.figure.token.text}."
        return Doubt("changed-number", _gravity(case, ours, rival, given), text, message, rival.sentence.passage)
    if given:
        return Doubt("absent-number", SLIGHT, text, f"No passage like this gives {text}.", case.nearest, True)
    # A date or a small count is mostly the writer's own knowledge, and a factor the writer's own sum.
    measured = ours.is_specific and ours.token.kind != "date" and not ours.shape.endswith("s")
    score = 0.5 if measured else 0.36 if ours.is_specific or ours.counts in MULTIPLES else SLIGHT
    if measured and ours.token.unit and not any(_gives(source, ours) for source in case.corpus.sources.values()):
        score = ERROR_SCORE
    return Doubt("absent-number", score, text, f"{text} is not in the page's sources.", case.nearest, True)


def _in_uncited_source(case: Case, ours: Figure) -> Hit | None:
    """A page often repeats a figure from another page, without that page's source."""
    if not _is_distinctive(ours) or ours.token.kind == "date":
        return None
    hits = case.corpus.index.search_everywhere(case.query)
    fitting = (hit for hit in hits if hit.share >= _BY_CHANCE and any(agree(ours, f) for f in figures(hit.text)))
    return next(fitting, None)


def _is_counterpart(case: Case, ours: Figure, rival: _Place, given: bool) -> bool:
    """Whether the source's figure is the one that the claim repeats. It takes more if the sources have both."""
    fit = _fit(case, ours, rival)
    if len(figures(rival.sentence.text)) > _MOST_FIGURES:
        return False
    if given:
        return fit >= _PLAIN_FIT and rival.sentence in case.found[:2]
    # Free paraphrase keeps few words. Yet if the likeliest sentence measures the same thing, that is the place.
    likeliest = _are_alike(ours, rival.figure) and rival.sentence in case.found[:2]
    return fit >= (_BY_CHANCE if likeliest else _SAME_PLACE)


def _gravity(case: Case, ours: Figure, rival: _Place, given: bool) -> float:
    """Only a figure that the sources have nowhere, in place of one that measures the same, is an error."""
    fit = _fit(case, ours, rival)
    dated = ours.token.kind == "date" and _is_one_part_off(ours.token.date, rival.figure.token.date)
    alike = dated or _are_alike(ours, rival.figure) or len(ours.neighbours & rival.figure.neighbours) > 1
    # A range or a version is often the writer's own, and a transcript hears a version wrongly.
    loose = ours.partner or (ours.label and rival.sentence.is_spoken)
    # Among many sources, some sentence fits by chance.
    if given or loose or not alike or fit < (_PLAIN_FIT if len(case.own) <= _FEW_SOURCES else _CLOSE_FIT):
        return min(0.3 + 0.2 * fit, 0.55)
    return min(0.52 + 0.2 * fit, 0.9)


def _are_alike(ours: Figure, theirs: Figure) -> bool:
    return ours.token.unit == theirs.token.unit != "" or bool(ours.things & theirs.things) or ours.shape.endswith("s")


def _gives(source: Source, ours: Figure) -> bool:
    """Whether the source has the amount anywhere, in any spelling or rounded."""
    token = ours.token
    if ours.amount is None or token.kind == "date":
        parts = [part for part in token.date[::2] if part] or map(float, re.findall(r"\d+", token.key))
        only_a_day = token.date[1] and not token.date[0]
        return not only_a_day and all(part in source.amounts.near(part) for part in parts)
    scales = (1, 0.01) if token.unit == "%" else (1,)
    amount = abs(ours.amount)
    return any(rounds_to(near / scale, ours, False) for scale in scales for near in source.amounts.near(amount * scale))


def _follows_from_others(case: Case, ours: Figure, places: list[_Place]) -> bool:
    """Enough figures give any result by chance, so only those that the claim is plainly about may be operands."""
    beside = [figure for figure in figures(case.claim.text) if figure is not ours]
    nearby = [place.figure for place in places if abs(place.sentence.number - case.found[0].number) <= 3]
    dates = [figure for figure in (*beside, *nearby) if figure.token.kind == "date"]
    best = [hit for hit in case.found[:2] if hit.share >= _MUCH_BETTER]
    sourced = [place.figure for place in places if place.sentence in best]
    above = [figure for claim in case.preceding for figure in figures(claim.text)]
    last = [figure for claim in case.preceding[-1:] for figure in figures(claim.text)]
    comparing = _COMPARING.search(case.claim.text) is not None
    if any(is_worked_out(ours, given, comparing) for given in ([*sourced, *dates], [*beside, *last])):
        return True
    # A total may also be of the lines above it.
    return ours.counts not in MULTIPLES and ours.amount is not None and is_worked_out(ours, above, comparing=False)


def is_idiom(figure: Figure) -> bool:
    return figure.spelled and figure.token.key in _IDIOMS


def _size(figure: Figure) -> float:
    return figure.amount or figure.token.date[0]


def _other_spellings(ours: Figure) -> list[str]:
    """2.5 million is also written 2,500,000, and the other way round. A version has only its own."""
    if ours.label:
        return [ours.token.key]
    amount = ours.amount or 0
    return [f"{amount / scale:.15g}" for scale in (1, 1e3, 1e6, 1e9) if amount >= 1e4 and amount / scale >= 0.1]


def _repeats(case: Case, ours: Figure, place: _Place) -> bool:
    one, other = ours.token, place.figure.token
    telling = (
        (one.key == other.key and (_is_distinctive(ours) or len(one.key) > 4))
        or one.unit.partition("/")[0] == other.unit.partition("/")[0] != ""
        or unit_scale(one, other) is not None
        or one.kind == "date"
    )
    least = _BY_CHANCE if one.unit == other.unit else _SAME_PLACE
    return agree(ours, place.figure) and (telling or _fit(case, ours, place) >= least)


def _is_distinctive(figure: Figure) -> bool:
    """A year or a long number that the source has anywhere was hardly made up. A short one may be there by chance."""
    token = figure.token
    return bool(token.date[0] or token.date[2]) if token.kind == "date" else len(token.key.strip("0")) > 2


def _fit(case: Case, ours: Figure, place: _Place) -> float:
    """How well a figure's surroundings match the claim's, whatever the two amounts are."""
    theirs, sentence = place.figure, place.sentence
    own = {key: case.query.get(key, 0) for key in keys(ours.token.text)}
    matched = sum(weight for key, weight in own.items() if key in sentence.said)
    words = (sentence.share - matched) / max(1 - sum(own.values()), 0.2)
    one, other = ours.token, theirs.token
    measures = bool(one.unit) and one.unit == other.unit
    counts = bool(ours.things & theirs.things) or (bool(ours.label) and ours.label == theirs.label)
    surroundings = 0.1 * len(ours.neighbours & theirs.neighbours) + 0.15 * (measures or counts)
    # Most of a date, the other end of a range or the amount before a unit is the same: one part has slipped.
    slipped = (
        _is_one_part_off(one.date, other.date)
        or (bool(ours.partner) and ours.partner == theirs.partner)
        or (one.key == other.key and one.unit != other.unit and unit_scale(one, other) is not None)
    )
    return words + min(surroundings, 1.2 * words) + 0.4 * slipped


def _is_one_part_off(ours: tuple[int, int, int], theirs: tuple[int, int, int]) -> bool:
    same = [a == b for a, b in zip(ours, theirs, strict=True) if a and b]
    return len(same) > 1 and same.count(False) == 1


def _could_replace(ours: Figure, theirs: Figure) -> bool:
    one, other = ours.token, theirs.token
    if ours.shape != theirs.shape or (is_idiom(theirs) and not other.unit):
        return False
    if one.kind == "date":
        return bool(other.date[0]) if one.date[0] else bool(other.date[1])
    if ours.spelled and theirs.label and "." in other.key:
        return False  # a count is no version
    if one.unit != other.unit:
        return unit_scale(one, other) is not None
    # Without a unit, only the thing counted or the size tells that two numbers are about the same.
    same_thing = bool(ours.things & theirs.things) or ours.label == theirs.label != ""
    shared = len(ours.neighbours & theirs.neighbours) + (ours.shape.endswith("th") or (ours.spelled and theirs.spelled))
    if not (same_thing or one.unit or ours.is_specific or shared > 1):
        return False
    low, high = sorted((abs(ours.amount or 1), abs(theirs.amount or 1)))
    return bool(one.unit) or high <= (100 if same_thing else 10) * low


def _in_header(case: Case, ours: Figure) -> bool:
    """A source's title, date and headings are in none of its sentences."""
    texts = [text for source in case.own for text in (source.title, source.document.date)]
    texts += [heading for found in case.found[:2] for heading in found.sentence.section]
    return any(
        agree(ours, figure) and figure.token.unit == ours.token.unit for text in texts for figure in figures(text)
    )


def _is_ratio_given(ours: Figure, places: list[_Place]) -> bool:
    """A page may write 20:1 or 3/4 for "20 to 1" or "three of four"."""
    parts = set(re.split("[:/]", ours.token.key))
    sentences = {place.sentence for place in places} if len(parts) > 1 else ()
    return any(parts <= {figure.token.key for figure in figures(sentence.text)} for sentence in sentences)
