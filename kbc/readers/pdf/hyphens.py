"""Joining a PDF's lines, with the document's own spelling to tell "exam-ple" from "work-hours"."""

import re
from collections import Counter

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]++)[-\xad]\n([^\W\d_]+)")
_PREFIXES = ("non", "self", "well")


class Unwrapper:
    def __init__(self, text: str) -> None:
        """`text` is the whole document, with its lines as printed."""
        text = text.lower()
        self._spellings = Counter(_WORD.findall(_BROKEN_WORD.sub(" ", text)))
        halves = _BROKEN_WORD.findall(text)
        joined = sum(head + tail in self._spellings for head, tail in halves)
        hyphenated = sum(f"{head}-{tail}" in self._spellings for head, tail in halves)
        # Word processors break lines only at hyphens that are already there.
        self._breaks_words = joined > 0 or hyphenated < 2

    def unwrap(self, lines: list[str]) -> tuple[str, list[int]]:
        """The lines as one text, and where each starts in it."""
        text, starts = lines[0], [0]
        for line in lines[1:]:
            last = text[-200:].replace("\n", " ").rpartition(" ")[2]
            if last.endswith("\xad") or (last.endswith("-") and self._only_breaks_word(last, line)):
                text = text[:-1]
            elif len(last) < 2 or last[-1] not in "-–—/@" or re.match(r"(?:and|or)\b", line):
                in_address = "://" in last and last[-1] in "._=?&%" and not line[:1].isupper()
                text += "" if in_address else "\n"
            starts.append(len(text))
            text += line
        return text, starts

    def _only_breaks_word(self, last: str, following: str) -> bool:
        head, tail = re.search(r"[^\W\d_]+(?=-$)", last), _WORD.match(following)
        if not head or not tail or "://" in last:
            return False
        before, after = head[0].lower(), tail[0].lower().partition("-")[0]
        joined, hyphenated = self._spellings[before + after], self._spellings[f"{before}-{after}"]
        if joined or hyphenated:
            return joined > hyphenated
        if not tail[0][0].islower() or head[0].isupper() or before in _PREFIXES or after in ("and", "or"):
            return False
        both_are_words = all(len(half) > 3 and half in self._spellings for half in (before, after))
        return self._breaks_words and not both_are_words
