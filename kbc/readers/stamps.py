"""Transcripts: sentences that run across time stamps are joined, and cited by the time at which they start."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import islice, pairwise

from kbc.readers.builder import Builder, Place
from kbc.readers.reading import Edit, Reading, Span
from kbc.readers.speech import Voices, noise_edits, starts_turn, turn_at

_TIME = r"(?:\d{1,2}:)?\d{1,3}:[0-5]\d(?:[.,]\d{1,3})?"
_RANGE = rf"{_TIME}(?: ?(?:-->|[-–]) ?{_TIME})?"
_LINKED = rf"\[{_RANGE}\](?:\([^\s()]*\))?"
# A bare time counts only alone on its line or with hours and seconds: "09:30 Coffee" is an agenda.
_STAMP = re.compile(
    rf"^[ \t>]*(?:[-*] +)?(?P<stamp>\*\*(?:{_LINKED}|{_RANGE})\*\*|{_LINKED}|\({_RANGE}\)|`{_RANGE}`"
    rf"|{_RANGE}(?=[ \t]*$)|(?=0\d?:\d\d:\d\d|0:\d\d){_RANGE})(?:[ \t]*[·:–—-](?=\s))?[ \t]*",
    re.MULTILINE,
)
_INNER_STAMP = re.compile(rf"(?<=\s)(?P<stamp>{_LINKED}|\*\*{_RANGE}\*\*)[ \t]*")
_FULL_STOP = re.compile(r"[.!?](?:\s|$)|[。！？]")
_MINUTE_MARK = re.compile(r":[0-5]\d")
_ANY_TIME = re.compile(_TIME)
_CAPTIONS = re.compile(rf"(?:\[{_TIME}\] [^\n]*+\s*+)++\Z")
_STAMPS_TO_JUDGE_BY = 300
_BLOCK_LENGTH = 600
_UNPUNCTUATED_LENGTH = 200

InlineEdits = Callable[[str], tuple[list[Edit], list[Span]]]


def seconds(time: str) -> int:
    total = 0
    for part in time.replace(",", ".").partition(".")[0].split(":"):
        total = total * 60 + int(part)
    return total


def time_place(second: int) -> str:
    hours, minutes = divmod(second // 60, 60)
    return f" {hours}:{minutes:02}:{second % 60:02}" if hours else f" {minutes}:{second % 60:02}"


def is_transcript(text: str) -> bool:
    """Whether lines start with rising times that count from the start of a recording, unlike those of a diary."""
    first = list(islice(_MINUTE_MARK.finditer(text), _STAMPS_TO_JUDGE_BY))
    if len(first) < 2:
        return False
    if len(first) == _STAMPS_TO_JUDGE_BY:
        text = text[: first[-1].end() + 100]
    times = [_stamp_seconds(stamp) for stamp in _stamps(text)]
    steps = [later - earlier for earlier, later in pairwise(times)]
    if not steps or not _STAMP.search(text) or sum(step >= 0 for step in steps) < len(steps) * 0.8:
        return False
    return times[0] < 5 * 60 or re.search(r"(?i)transcript", text) is not None or _runs_on(text)


def captions_start(text: str) -> int:
    """Where the text becomes nothing but stamped lines, which need no Markdown parser. Otherwise its length."""
    start = text.find("\n\n[0:") + 2
    return start if start > 1 and _CAPTIONS.match(text, start) else len(text)


def cue_breaks(text: str, cue_starts: list[int]) -> list[int]:
    """Cues at which a sentence must start: a new speaker's, and every few in speech without punctuation."""
    breaks = []
    last = 0
    sparse = len(_FULL_STOP.findall(text)) * _UNPUNCTUATED_LENGTH * 2 < len(text)
    for start in cue_starts:
        if starts_turn(text, start) or (sparse and start - last > _UNPUNCTUATED_LENGTH):
            breaks.append(start)
            last = start
    return breaks


def ends_block(length: int, last_cue: str) -> bool:
    return length > _BLOCK_LENGTH and last_cue.rstrip().endswith((".", "!", "?", "。", "！", "？"))


class Transcript:
    """Gathers the stamped paragraphs of a text file into blocks."""

    def __init__(self, builder: Builder, text: str, inline_edits: InlineEdits) -> None:
        self._builder = builder
        self._text = text
        self._inline_edits = inline_edits
        self._parts: list[str] = []
        self._start = self._end = 0
        self._awaits_words = False
        self._voices = Voices()

    def take(self, source: str, offset: int) -> bool:
        """Adds a paragraph if it belongs to the transcript."""
        stamp = _STAMP.search(source)
        if not stamp and not self._awaits_words:
            self.flush()
            return False
        if self._parts and ends_block(self._end - self._start, self._parts[-1]):
            self.flush()
        if not self._parts:
            self._start = self._end = offset
        self._parts.append(" " * (offset - self._end) + source)
        self._end = offset + len(source)
        last_line = source.rstrip().rpartition("\n")[2]
        self._awaits_words = not last_line[-1:].isalpha() and _STAMP.fullmatch(last_line) is not None
        return True

    def finish(self) -> None:
        self.flush()
        self._voices.credit(self._builder.metadata.only_speaker)

    def flush(self) -> None:
        if not self._parts:
            return
        # Stamps are found in the parts one by one, since the line ends between them were blanked.
        stamps: list[tuple[int, int, int]] = []
        length = 0
        for part in self._parts:
            stamps += [(length + s.start("stamp"), length + s.end(), _stamp_seconds(s)) for s in _stamps(part)]
            length += len(part)
        joined = "".join(self._parts)
        pieces: list[str] = []
        copied = 0
        for start, end, _ in stamps:
            pieces += (joined[copied:start], " " * (end - max(start, copied)))
            copied = end
        source = re.sub(r"(?m)^([ \t]*)[-*](?= {5})", r"\1 ", "".join(pieces) + joined[copied:])
        source = re.sub(r"\n(?:(?<=\s\n)|(?=[ \t]*\n))", " ", source)
        starts = [start for start, _, _ in stamps]
        offset = self._start

        def locate(at: int) -> Place:
            line = bisect_right(self._builder.line_starts, offset + at)
            cue = bisect_right(starts, at)
            return time_place(stamps[cue - 1][2]) if cue else f":{line}", f"L{line}"

        breaks = [*starts[:1], *cue_breaks(source, starts)]
        turns = [(start, turn) for start in starts if (turn := turn_at(source, start))]
        for start, (end, _) in turns:
            source = source[:start] + " " * (end - start) + source[end:]
        edits, marks = self._inline_edits(source)
        reading = Reading(source, edits + noise_edits(source), marks)
        block = self._builder.prose(reading, offset, "prose", breaks, locate)
        self._voices.hear(block, [s.start - offset for s in block], [(start, name) for start, (_, name) in turns])
        self._parts = []
        self._awaits_words = False


def _stamps(text: str) -> list[re.Match[str]]:
    if text.count(":") == 1 and (only := _STAMP.match(text)):
        return [only]
    found = {stamp.start("stamp"): stamp for pattern in (_INNER_STAMP, _STAMP) for stamp in pattern.finditer(text)}
    return [found[start] for start in sorted(found)]


def _stamp_seconds(stamp: re.Match[str]) -> int:
    return seconds(_ANY_TIME.findall(stamp["stamp"])[0])


def _runs_on(text: str) -> bool:
    """Whether some cue picks up in mid-sentence."""
    return any(text[stamp.end() : stamp.end() + 3].strip()[:1].islower() for stamp in _STAMP.finditer(text))
