"""Changes that make a sentence plainly false of its passage. Each gives None where it could be argued."""

import random
import re
from decimal import Decimal
from itertools import combinations

from kbc.verifier.literals.amounts import Amount, find_amounts
from kbc.verifier.literals.dates import find_dates
from kbc.verifier.plants.material import Line, Material
from kbc.verifier.plants.rewording import joined
from kbc.verifier.plants.stock import INVENTIONS, stock_sentences

_SUBORDINATE = re.compile(
    r"(?i)\b(?:that|which|who|whose|what|how|why|where|when|while|whereas|although|though|because|since|as|once|after"
    r"|before|and|but|so)\b|[;(—–]"
)
_OPEN_EITHER_WAY = re.compile(
    r"(?i)\b(?:if|unless|whether|or|either|may|might|could|would|some|sometimes|often|many|several|few|only|until|even"
    r"|not|no|never|none|neither|but|without|cannot|rarely|hardly|less|least|nothing)\b|n't"
)
"""With one of these, both a sentence and its denial may hold, or the denial is hard to read."""
_CASUAL = re.compile(
    r"(?i)\b(?:i|you|my|like|kind of|sort of|a bit|a little|enough|right|here|stuff|really|pretty|go ahead|at all)\b"
    r"|'s\b.* is |\bthis (?:is|was|should)\b|\b(\w+ \w+) \1\b"
)
"""In talk, a denial or a stronger word may pass for a manner of speaking."""
_AUXILIARY = re.compile(
    r" (is|are|was|were|will|must|should|can|(?:has|have)(?= been))(?: also| still| now| already)? "
    r"(?!(?:a few|just|very|then|half|so|all|more|most|far|almost|about|still|such|non|\w+ly)\b)"
)
_DENIAL = re.compile(
    r" (is|are|was|were|will|must|should|can)(?: not|n't|not) (?!just|merely|simply|always|yet|necessarily)"
)
_PAIRS = """
    higher/lower better/worse increases/decreases increased/decreased improves/degrades improved/degraded
    faster/slower larger/smaller stronger/weaker highest/lowest easier/harder rose/fell outperforms/underperforms
    outperform/underperform enables/prevents reduces/increases cheaper/dearer longer/shorter
"""
_OPPOSITE = {one: other for pair in _PAIRS.split() for one, other in (pair.split("/")[::-1], pair.split("/"))}
_POINTING = re.compile(rf"(?<![\w-])(?<!\ba )(?<!\ban )(?:{'|'.join(_OPPOSITE)})(?![\w-])")
_STRONGER = (
    (
        r"^(?:Some|Many|Several|Most) (?=[a-z-]+s\b|[a-z-]+ [a-z-]+s\b)(?!of)",
        ("Without exception, all ", "Absolutely all "),
    ),
    (
        r"(?<!most )(?<!more )(?<!how )\b(?:often|sometimes|usually|typically|frequently|occasionally) ",
        ("always and without exception ", "in every single case "),
    ),
    (
        r"\b(?:may|might|can(?= (?:lead|cause|result|become|help|improve|reduce)\b)) (?!\w+ly )",
        ("will in every single case ", "will always and inevitably "),
    ),
    (r"\btends to ", ("is absolutely guaranteed to ",)),
    (r"\btend to ", ("are absolutely guaranteed to ",)),
)
_ABSOLUTE = re.compile(r"(?i)\b(?:not|no|never|cannot|without|always|all|every|if|whether|or)\b|n't")
_MOST_FIGURES = 4
_FURTHEST_VERB = 90
_IN_ANY_ORDER = re.compile(r"(?i)\b(?:or|between|ranges?|ranging|varying|oder|zwischen|ou|entre)\b")
_ONLY_LISTED = re.compile(r"(?i)[\W\d]*(?:(?:and|or|to|vs|versus|und|oder|bis|et|ou|y|o|e|и)\b)?[\W\d]*")


def reversed_(line: Line, material: Material, rng: random.Random) -> str | None:
    text = line.text
    if not line.is_english or _CASUAL.search(text):
        return None
    denial = _DENIAL.search(text)
    if denial and _in_main_clause(text, denial):
        affirmed = f"{text[: denial.start()]} {denial[1]} {text[denial.end() :]}"
        return None if _OPEN_EITHER_WAY.search(affirmed) or re.search(r"\b(?:but|any\w*)\b", text) else affirmed
    if _OPEN_EITHER_WAY.search(text):
        return None
    pointing = list(_POINTING.finditer(text))
    # With the opposite in the passage as well, the changed sentence may be true of something there.
    if len(pointing) == 1 and _OPPOSITE[pointing[0][0]][:5] not in material.passages[line.passage][0]:
        word = pointing[0]
        if _in_main_clause(text, word) and not re.match(r" (?:to|the)\b", text[word.end() :]):
            return text[: word.start()] + _OPPOSITE[word[0]] + text[word.end() :]
    verb = _AUXILIARY.search(text)
    if (
        verb
        and _in_main_clause(text, verb)
        and not re.search(r"(?i)\b(?:all|every\w*|each|both|there|most)\b", text[: verb.start()])
    ):
        return f"{text[: verb.start()]} {'cannot' if verb[1] == 'can' else verb[1] + ' not'} {text[verb.end() :]}"
    return None


def _in_main_clause(text: str, word: re.Match[str]) -> bool:
    return word.start() <= _FURTHEST_VERB and not _SUBORDINATE.search(text, 0, word.start())


def overstated(line: Line, material: Material, rng: random.Random) -> str | None:
    if not line.is_english or _CASUAL.search(line.text) or _ABSOLUTE.search(line.text):
        return None
    for hedge, absolutes in _STRONGER:
        if (found := re.search(hedge, line.text)) and _in_main_clause(line.text, found):
            return line.text[: found.start()] + rng.choice(absolutes) + line.text[found.end() :]
    return None


def swapped(line: Line, material: Material, rng: random.Random) -> str | None:
    """Two figures of one kind change places, in any language."""
    text = line.text
    figures = _figures(line)
    pairs = [
        (one, other)
        for one, other in combinations(figures, 2)
        if _is_comparable(text, one, other)
        and (not _ONLY_LISTED.fullmatch(text, one.end, other.start) or (text[: one.start].endswith("from ")))
    ]
    if not pairs or len(figures) > _MOST_FIGURES or _IN_ANY_ORDER.search(text):
        return None
    one, other = rng.choice(pairs)
    first, second = text[one.start : one.end], text[other.start : other.end]
    return text[: one.start] + second + text[one.end : other.start] + first + text[other.end :]


def _figures(line: Line) -> list[Amount]:
    """Numbers in digits that stand alone: no label ("GPT-4", "(2)"), end of a range, or day of a month."""
    text = line.text
    dates = find_dates(text, line.is_english)
    figures = []
    for amount in find_amounts(text, line.is_english):
        before, after = text[: amount.start], text[amount.end :]
        labels = line.is_english and re.search(r"(?<!^)\b[A-Z][\w.-]* ?$|[A-Za-z]$", before)
        attached = re.search(r"[-–/+±~]$|\d $", before) or re.match(r"[-–/A-Za-z]", after)
        enumerates = not amount.unit and re.match(r"[)\]]|\. ", after)
        dated = any(date.start <= amount.start < date.end for date in dates)
        if not (amount.spelled or labels or attached or enumerates or dated or amount.sizes & {0, 1}):
            figures.append(amount)
    return figures


def _is_comparable(text: str, one: Amount, other: Amount) -> bool:
    years = [bool(re.fullmatch(r"(?:1[5-9]|20)\d\d", text[amount.start : amount.end])) for amount in (one, other)]
    sizes = [float(size) for amount in (one, other) for size in amount.sizes if isinstance(size, Decimal)]
    if len(one.sizes | other.sizes) != 2 or len(sizes) != 2 or years[0] != years[1] or one.unit != other.unit:
        return False
    # Bare numbers may be versions or labels, whose order says nothing.
    measured = one.unit or any(len(amount.counts) > 3 or not amount.counts.isascii() for amount in (one, other))
    return years[0] or (bool(measured) and max(sizes) > 1.1 * min(sizes))


def invented(line: Line, material: Material, rng: random.Random) -> str | None:
    """The sentence, and then something that the passage is silent on."""
    if line.is_english:
        tails = [tail for tail in INVENTIONS if material.is_foreign_to(tail, line.passage)]
        return f"{line.text[:-1]}, {rng.choice(tails)}." if tails and len(line.text) < 200 else None
    others = material.unrelated_lines(line.passage)
    if not others:
        return None
    other = min(rng.sample(others, min(len(others), 3)), key=lambda other: len(other.text))
    return joined(line.text, other.text, material.passages[other.passage][0], rng)


def unrelated(line: Line, material: Material, rng: random.Random) -> str | None:
    """A sentence on another subject altogether."""
    others = [text for text in stock_sentences() if material.is_foreign_to(text, line.passage)]
    return rng.choice(others) if others else None
