"""The close reading of two statements with nearly the same words: do they really conflict?"""

import re
from functools import lru_cache

from kbc.text.size import UNSPACED
from kbc.verifier import lexicon
from kbc.verifier.clauses import read
from kbc.verifier.reading import Reading, Word
from kbc.verifier.rows import cell_values
from kbc.verifier.tokens import Token, says_same, tokenize
from kbc.verifier.verbatim import RAISED, ROW

_OWN_SOURCE = re.compile(
    r"(?i)\b(?:this|these|here|above|below|following|I|my|today|yesterday|tonight|example)\b|[:?]$|://|\[\d+\]"
)
_LABELS = lexicon.words(
    "version release step section chapter figure table page item phase stage level option part line room number "
    "issue revision case rule type model build candidate alpha beta"
)
_OCCASIONS = lexicon.words("date time day week month quarter year id no run updated measured recorded checked")
_ANSWERS = ({"yes", "no"}, {"true", "false"})
_HARMLESS = lexicon.words("main primary now currently about around approximately roughly every each total exactly can")
_SCALES = [
    {"mg": 0.001, "g": 1, "kg": 1e3, "tonne": 1e6, "lb": 453.592, "oz": 28.3495},
    {"mm": 0.001, "cm": 0.01, "m": 1, "km": 1e3, "inch": 0.0254, "ft": 0.3048, "mi": 1609.34},
    {"ms": 0.001, "s": 1, "min": 60, "h": 3600, "day": 86400, "week": 604800, "month": 2629800, "year": 31557600},
    {"ml": 0.001, "l": 1},
]


@lru_cache(maxsize=20_000)
def conflict(first: str, second: str) -> str:
    """What the two disagree on, or "" if they may both hold."""
    if ROW.match(first):
        return _row_conflict(first, second)
    if _OWN_SOURCE.search(first) or _OWN_SOURCE.search(second):
        return ""
    if re.search(f"[{UNSPACED}]{{4}}", first):
        return _unspaced_conflict(first, second)
    one, other = read(first), read(second)
    if not (_is_about_the_same(one, other) and _is_about_the_same(other, one)):
        return ""
    ours, theirs = _unshared_values(one, other), _unshared_values(other, one)
    denials = [[w for w in reading.words if w.token.kind == "negation"] for reading in (one, other)]
    if not (ours or theirs) and sorted(map(len, denials)) == [0, 1]:
        denying, affirming = (one, other) if denials[0] else (other, one)
        if _denies(denying, affirming):
            return f'one source says "{(denials[0] or denials[1])[0].token.text}" and the other does not'
    if len(ours) == len(theirs) == 1 and not any(denials) and _clash(one, ours[0], other, theirs[0]):
        return f"one source says {ours[0].token.text} and the other says {theirs[0].token.text}"
    return ""


def _row_conflict(first: str, second: str) -> str:
    """Under the headers that both have. Another word, or another date beside a measurement, makes it another row."""
    ours, theirs = (dict(list(cell_values(row).items())[1:]) for row in (first, second))
    cells = {header: (tokenize(ours[header]), tokenize(theirs[header])) for header in ours if header in theirs}
    measured = any(token.kind == "number" for tokens, _ in cells.values() for token in tokens)
    clashes = []
    for header, (one, other) in cells.items():
        if len(one) != len(other):
            return ""
        for a, b in zip(one, other, strict=True):
            if a.lower == b.lower or _agree(a, b):
                continue
            if header in _LABELS or header in _OCCASIONS:
                return ""
            if a.kind == b.kind == "number":
                clashes += [header] if _differ(a, b) else []
            elif {a.lower, b.lower} in _ANSWERS or (a.kind == b.kind == "date" and (_is_event(header) or not measured)):
                clashes.append(header)
            else:
                return ""
    return f"one source says {ours[clashes[0]]} and the other says {theirs[clashes[0]]}" if clashes else ""


def _extra(reading: Reading, other: Reading) -> list[Word]:
    keys = {word.token.key for word in other.words}
    plain = (word for word in reading.words if not word.token.is_value and word.token.kind != "negation")
    return [word for word in plain if word.token.key not in keys and word.token.lower not in _HARMLESS]


def _is_event(header: str) -> bool:
    return header.endswith("ed") or header in lexicon.IRREGULAR


def _is_about_the_same(reading: Reading, other: Reading) -> bool:
    """Whether `reading` states something, and its further words leave the subject as it is."""
    # Without a subject, a sentence is about whatever its own document is about.
    finite = (segment for segment in reading.segments if segment.verb_at is not None)
    if not any(segment.clause.subject or segment.pronoun or "there" in segment.words[0].before for segment in finite):
        return False
    if reading.text[0].islower() and reading.words[0].before:
        return False
    if any(
        word.token.lower in ("may", "might", "could", "some") and word.token.kind == "hedge" for word in reading.words
    ):
        return False
    keys = {word.token.key for word in other.words}
    passive = any(word.passive for word in other.words)
    for word in _extra(reading, other):
        narrows = any(near.token.key in keys and not near.token.is_value for near in word.phrase)
        situates = word.case not in ("", "by", "of") or (word.case == "of" and word.token.kind == "name")
        if (
            narrows
            or situates
            or word.token.kind in ("condition", "hedge")
            or (word.early and not word.case and word.token.kind == "name" and not passive)
        ):
            return False
    return True


def _unshared_values(reading: Reading, other: Reading) -> list[Word]:
    theirs = [word.token for word in other.words if word.token.is_value]
    values = (word for word in reading.words if word.token.is_value)
    return [word for word in values if not any(_agree(word.token, token) for token in theirs)]


def _agree(one: Token, other: Token) -> bool:
    return one.unit == other.unit and (says_same(one, other) or says_same(other, one))


def _denies(denying: Reading, affirming: Reading) -> bool:
    """Polarity needs the very same words in the same order: any further one may be the exception."""
    keys = [[w.token.key for w in reading.words if w.token.kind != "negation"] for reading in (denying, affirming)]
    keys = [[key for key in side if key != "can"] for side in keys]
    conditional = any(word.token.kind == "condition" for word in denying.words)
    denial = next(word for word in denying.words if word.token.kind == "negation")
    main = denial.token.lower not in ("non", "without") and not denial.segment.openers
    return main and not conditional and (keys[0] == keys[1] or _is_passive_of(denying, affirming, keys))


def _is_passive_of(one: Reading, other: Reading, keys: list[list[str]]) -> bool:
    voices = {any(word.passive for word in reading.words) for reading in (one, other)}
    return len(voices) == 2 and sorted(keys[0]) == sorted(keys[1])


def _clash(one: Reading, ours: Word, other: Reading, theirs: Word) -> bool:
    if _is_label(one, ours) or _is_label(other, theirs) or ours.token.kind != theirs.token.kind:
        return False
    if ours.case != theirs.case and not {ours.case, theirs.case} <= lexicon.PLAIN_PREPOSITIONS | {"", "of"}:
        return False
    if ours.token.kind == "date":
        # Two equal measurements may well be made on two dates.
        measured = any(
            word.token.kind == "number" and (":" in word.token.key or not _is_label(one, word)) for word in one.words
        )
        return not (measured or ours.token.bound or theirs.token.bound)
    return _differ(ours.token, theirs.token)


def _is_label(reading: Reading, word: Word) -> bool:
    """The number of "Python 3.9", "step 2" or "the third dome" says which thing is meant."""
    token, previous = word.token, reading.previous(word)
    if any(other.token.kind == "condition" for other in word.segment.words):
        return True
    if token.unit:
        return False
    named = previous and not set(word.before) - {"-", "#"} and not previous.verb
    if named and previous and (previous.token.text[0].isupper() or previous.token.lower in _LABELS):
        return True
    following = reading.next(word)
    counts = following is not None and following in word.phrase and following.token.lower.endswith("s")
    version = token.kind == "number" and "." in token.key and not counts
    heads = word.early and (not word.case or token.kind == "number") and not counts
    return version or heads or token.key.endswith("th")


def _differ(one: Token, other: Token) -> bool:
    if {one.bound, other.bound} - {"", "about"} and one.bound != other.bound:
        return False
    if one.bound in ("more than", "less than"):
        return False
    scale = next((scale for scale in _SCALES if one.unit in scale and other.unit in scale), None)
    if one.unit != other.unit and not scale:
        return False
    try:
        amounts = [float(token.key) * (scale[token.unit] if scale else 1) for token in (one, other)]
    except ValueError:
        return one.unit == other.unit
    leeway = 0.15 if "about" in (one.bound, other.bound) else 0.03 if one.unit != other.unit else 0
    return abs(amounts[0] - amounts[1]) > leeway * max(map(abs, amounts))


def _unspaced_conflict(first: str, second: str) -> str:
    """Without a grammar, only the same sentence with one other number after its topic particle or verb."""
    ours, theirs = (re.split(rf"(\d+(?:[.,]\d+)*[{RAISED}]*)", text) for text in (first, second))
    changed = [at for at, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b]
    if len(ours) != len(theirs) or len(changed) != 1 or changed[0] % 2 == 0:
        return ""
    at = changed[0]
    if ours[at - 1].endswith("第") or not re.search("[はが是为為有은는]", "".join(ours[:at])):
        return ""
    return f"one source says {ours[at]} and the other says {theirs[at]}"
