"""Telling a line break that its author meant from one that only wraps the text."""

import re

_LABEL = re.compile(r"(?:\*\*)?[^\W\d_][\w '’/-]{0,30}(?:\*\*)?(?:::?(?:\*\*)?\s|：)")
UNFINISHED = re.compile(
    r"(?:[,;(、，&/-]|\b(?:a|an|the|of|in|on|at|by|to|for|from|with|and|or|as|is|are|was|were|that|than|not))$"
)
_NARROWEST_WRAP = 45
_NARROWEST_FULL_WIDTH_WRAP = 12


def meant_breaks(block: str) -> list[int]:
    """Offsets of the lines that start something new, such as each line of an address or of "Name: value" notes."""
    lines = block.split("\n")
    if len(lines) == 1:
        return []
    longest = max(map(len, lines))
    width = max(_NARROWEST_WRAP, longest)
    labelled = _LABEL.match(lines[0].lstrip()) is not None
    is_prose = block.rstrip().endswith((".", "!", "?", ":"))
    breaks = []
    offset = 0
    for number, line in enumerate(lines[:-1]):
        offset += len(line) + 1
        room_left = len(line) < width * 0.65
        if not (room_left or labelled):
            continue
        following = lines[number + 1].lstrip()
        if not following or UNFINISHED.search(line.rstrip()[-8:]):
            continue
        word = following.split(None, 1)[0]
        first = word.lstrip('*_["“')[:1]
        opens = (first.isalpha() if is_prose else first.isalnum()) and not first.islower()
        if first >= "\u3000":  # full-width text wraps anywhere, so only a short line tells
            meant = len(line) < _NARROWEST_FULL_WIDTH_WRAP or len(line) * 1.5 < longest
        else:
            meant = opens and len(line) + len(word) < (longest if is_prose else width) * 0.65
        if meant or (labelled and _LABEL.match(following)):
            breaks.append(offset)
    return breaks
