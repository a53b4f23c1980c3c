"""Text with its markup taken out, which still knows where each character came from."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

Edit = tuple[int, int, str]
"""Replace source[start:end] with the string."""
Span = tuple[int, int]

_NO_SPACES = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"
_WRAP_IN_CJK = re.compile(rf"(?<=[{_NO_SPACES}])[ \t]*\n\s*(?=[{_NO_SPACES}])")
_WRAP_AT_HYPHEN = re.compile(r"-(?<=\w-)\n\s*+(?!(?:and|or|to|und|oder)\b)(?=\w)")
_INVISIBLE = re.compile("\xad\n\\s*|[\0-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ufffe\uffff\ud800-\udfff]")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")


_SYMBOL_FONT = {
    0xF000 + ord(code): sign
    for code, sign in zip("abcdefghklmpqrstwDSW£³°±´¸¹»®¥·-", "αβχδεφγηκλμπθρστωΔΣΩ≤≥°±×÷≠≈→∞•−", strict=True)
}
STRUCK_OPEN, STRUCK_CLOSE = "(struck out: ", ")"


def one_line(text: str) -> str:
    """Unwrapped, with single spaces and no invisible characters."""
    if "-\n" in text:
        text = _WRAP_AT_HYPHEN.sub("-", text)
    if text.isascii():
        line = " ".join(text.split())
        if line.isprintable():
            return line
    text = _INVISIBLE.sub("", _TERMINAL_COLOUR.sub("", text))
    if "\n" in text:
        text = _WRAP_IN_CJK.sub("", text)
    return unicodedata.normalize("NFC", " ".join(text.split()))


def raised(text: str) -> str:
    """A superscript as plain text, so that 10 to the 6th does not read as 106."""
    if re.fullmatch(r"[-−+]?\d+", text, re.ASCII):
        return text.translate(str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺"))
    plain = text.strip() in ("st", "nd", "rd", "th", "er", "e", "TM", "") or not text.strip()[0].isalnum()
    return text if plain else f"^{text}"


def unsymbol(text: str, font: str = "Symbol") -> str:
    """Office stores characters of the Symbol font as private codes, and "5 µg" must not lose its µ."""
    return text if text.isascii() or font != "Symbol" else text.translate(_SYMBOL_FONT)


class Reading:
    """`text` is the source after `edits`. `marks` are spans of the source that its author singled out."""

    __slots__ = ("_edits", "_ends", "_starts", "marks", "source", "text")

    def __init__(self, source: str, edits: Sequence[Edit] = (), marks: Sequence[Span] = ()) -> None:
        self.source = self.text = source
        self.marks = marks
        self._edits: list[Edit] = []
        self._starts: list[int] = []
        self._ends: list[int] = []
        if not edits:
            return
        parts: list[str] = []
        copied = length = 0
        for edit in sorted(edits):
            start, end, replacement = edit
            if start < copied:
                continue  # inside something that is already gone
            parts += (source[copied:start], replacement)
            length += start - copied
            self._edits.append(edit)
            self._starts.append(length)
            length += len(replacement)
            self._ends.append(length)
            copied = end
        self.text = "".join(parts) + source[copied:]

    def source_span(self, start: int, end: int) -> Span:
        """The source of text[start:end], with the markup that touches it."""
        if before := bisect_left(self._starts, start):
            past = start - self._ends[before - 1]
            start = self._edits[before - 1][1] + past if past >= 0 else self._edits[before - 1][0]
        before = bisect_right(self._ends, end)
        if before < len(self._edits) and self._starts[before] < end:
            end = self._edits[before][1]
        elif before:
            end += self._edits[before - 1][1] - self._ends[before - 1]
        return start, end

    def text_offset(self, offset: int) -> int:
        """Where an offset of the source falls in `text`."""
        before = bisect_left(self._edits, (offset,))
        return self._ends[before - 1] + max(offset - self._edits[before - 1][1], 0) if before else offset

    def marked(self) -> list[tuple[int, str]]:
        """Each marked phrase after its offset in `text`, in order."""
        spans = sorted((self.text_offset(start), self.text_offset(end)) for start, end in self.marks)
        return [(start, one_line(self.text[start:end]).strip(" :.,")) for start, end in spans]
