"""What stands beside a page's lines and is no column: a manuscript's line numbers, and drop capitals."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from kbc.readers.pdf.layout import boxes_of, main_size
from kbc.readers.pdf.page import DROP_CAPITAL, Word, is_one_capital

_FEWEST_NUMBERS = 5


def without_line_numbers(words: list[Word]) -> list[Word]:
    """A table's row numbers count up as well, but what stands beside those is not running text."""
    by_edge: dict[tuple[str, int], list[Word]] = defaultdict(list)
    for word in words:
        if word.text.isdecimal() and len(word.text) < 6:
            by_edge["left", round(word.left / 3)].append(word)
            by_edge["right", round(word.right / 3)].append(word)
    dropped: set[int] = set()
    for stack in sorted(by_edge.values(), key=len, reverse=True):
        stack = sorted((word for word in stack if id(word) not in dropped), key=lambda word: word.baseline)
        if len(stack) >= _FEWEST_NUMBERS and _counts_up(stack) and _is_beside_prose(stack, words):
            left, right = min(word.left for word in stack), max(word.right for word in stack)
            dropped.update(id(w) for w in words if w.text.isdecimal() and w.left < right and w.right > left)
    return [word for word in words if id(word) not in dropped] if dropped else words


def _counts_up(stack: list[Word]) -> bool:
    steps = [int(below.text) - int(above.text) for above, below in pairwise(stack)]
    return any(steps.count(step) >= 0.85 * len(steps) for step in (1, 5))


def _is_beside_prose(stack: list[Word], words: list[Word]) -> bool:
    left, right = min(word.left for word in stack), max(word.right for word in stack)
    top, bottom = stack[0].baseline - stack[0].size, stack[-1].baseline + stack[0].size
    text = [w for w in words if top < w.baseline < bottom and not (w.text.isdecimal() and left <= w.left < right)]
    if any(word.left < right + word.size * 0.5 and word.right > left - word.size * 0.5 for word in text):
        return False
    lines = [box for box in boxes_of(text) if len(box.words) > 4]
    # Numbered lines start in mid-sentence, where numbered steps and rows start afresh.
    beside = [box for box in lines if any(abs(box.baseline - number.baseline) < box.size * 0.6 for number in stack)]
    going_on = sum(box.text[0].islower() or box.text[0] >= "\u3000" for box in beside)
    return sum(len(box.words) for box in lines) >= 0.75 * len(text) and going_on * 4 >= len(stack)


def with_drop_capitals_joined(words: list[Word]) -> list[Word]:
    body = main_size(words)
    for capital in [word for word in words if word.size > body * DROP_CAPITAL and is_one_capital(word.text)]:
        beside = [
            word
            for word in words
            if word.size * DROP_CAPITAL < capital.size
            and -word.size * 0.3 < word.left - capital.right < word.size * 1.2
            and capital.baseline - capital.size < word.baseline < capital.baseline + word.size * 0.4
        ]
        if not beside:
            continue
        beside = list({round(word.baseline): word for word in sorted(beside, key=lambda word: -word.left)}.values())
        first = min(beside, key=lambda word: word.baseline)
        stands_alone = _is_a_word(capital.text, first.text, words)
        joined = replace(first, text=capital.text + (" " if stands_alone else "") + first.text)
        # The lines beside it start at its edge, or they would pass for an indented paragraph.
        widened = {id(word): replace(joined if word is first else word, left=capital.left) for word in beside}
        words = [widened.get(id(word), word) for word in words if word is not capital]
    return words


def _is_a_word(capital: str, rest: str, words: list[Word]) -> bool:
    """ "A" before "MILL" is an article and before "FTER" is not, which the page's other words may tell."""
    if capital[-1] not in "AI":
        return False
    known = {word.text.casefold().strip(".,;:") for word in words if word.text is not rest}
    rest = rest.casefold().strip(".,;:")
    return len(rest) > 2 and rest in known and capital[-1].casefold() + rest not in known
