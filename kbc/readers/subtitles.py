"""SRT and WebVTT: cues joined into sentences, each cited by the time at which it starts."""

import html
import re
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from kbc.document import Document
from kbc.errors import SourceError
from kbc.readers.builder import Builder, Place
from kbc.readers.decoding import decode
from kbc.readers.reading import Reading
from kbc.readers.speech import Voices, noise_edits, starts_turn, turn_at
from kbc.readers.stamps import cue_breaks, ends_block, seconds, time_place

_TIMING = re.compile(r"\s*((?:\d+:)?\d+:\d+)(?:[.,]\d+)?\s*-+>\s*((?:\d+:)?\d+:\d+)")
_VOICE = re.compile(r"<v(?:\.[\w.]+)?\s+([^<>]+)>")
_STYLING = re.compile(r"<rt>[^<>]*</rt>|</?(?:[biucv]|font|lang|ruby)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.I)
_SOUND = re.compile(r"\[(?:music|applause|laughter|silence|音楽)\]|♪", re.IGNORECASE)
_LONG_PAUSE_SECONDS = 10


class _Cue(NamedTuple):
    start: int
    end: int
    line: int
    text: str


def read(name: str, data: bytes) -> Document:
    text, warnings = decode(name, data)
    builder = Builder(name, None, warnings)
    if heading := re.match(r"WEBVTT[ \t]+(?:- *)?(?!FILE\b)(.*)", text):
        builder.metadata.title = heading[1]
    if "->" not in text and text.strip() and not text.startswith("WEBVTT"):
        raise SourceError(f"{name} has no subtitle timings.", "If it is plain text, name it .txt.")
    block: list[_Cue] = []
    voices = Voices()
    length = 0
    for cue in _cues(text.split("\n")):
        if block and (
            ends_block(length, block[-1].text)
            or starts_turn(cue.text)
            or cue.start - block[-1].end > _LONG_PAUSE_SECONDS
        ):
            _add(builder, block, voices)
            block, length = [], 0
        block.append(cue)
        length += len(cue.text)
    _add(builder, block, voices)
    return builder.finish()


def _cues(lines: list[str]) -> list[_Cue]:
    """One for each line of speech."""
    cues: list[_Cue] = []
    timing: re.Match[str] | None = None
    speaker = ""
    opens_cue = False
    for number, line in enumerate(lines):
        after_blank = number > 0 and not lines[number - 1].strip()
        if found := _TIMING.match(line):
            timing, opens_cue = found, True
            continue
        if after_blank and re.match(r"(?:NOTE|STYLE|REGION)\b", line):
            timing = None
        is_label = (
            number + 1 < len(lines) and _TIMING.match(lines[number + 1]) and (after_blank or line.strip().isdigit())
        )
        if timing is None or is_label:
            continue
        spoken = html.unescape(_SOUND.sub("", _STYLING.sub("", line))).strip()
        start, end = seconds(timing[1]), seconds(timing[2])
        if not spoken:
            continue
        # Automatic captions scroll: each cue starts with the line that the one before ended on.
        if opens_cue and cues and spoken == cues[-1].text and start <= cues[-1].end and not _VOICE.search(line):
            cues[-1] = cues[-1]._replace(end=end)
            continue
        if (voice := _VOICE.search(line)) and voice[1] != speaker:
            speaker = voice[1]
            spoken = f"**{speaker}:** {spoken}"
        elif speaker and not voice and opens_cue:
            speaker, spoken = "", spoken if starts_turn(spoken) else f">> {spoken}"
        elif (named := re.match(r"([^:]{1,40}): (?=[a-z])", spoken)) and _last_named(cues, named[0]):
            spoken = spoken[named.end() :]  # meeting tools repeat the name on each cue of one sentence
        cues.append(_Cue(start, end, number + 1, spoken))
        opens_cue = False
    return cues


def _last_named(cues: list[_Cue], label: str) -> bool:
    return next((cue.text.startswith(label) for cue in reversed(cues[-20:]) if starts_turn(cue.text)), False)


def _add(builder: Builder, cues: list[_Cue], voices: Voices) -> None:
    """`cues` are of one turn."""
    texts = [cue.text for cue in cues]
    turns = []
    if texts and (turn := turn_at(texts[0], 0)):
        texts[0] = texts[0][turn[0] :]
        turns.append((0, turn[1]))
    starts = [0, *accumulate(len(text) + 1 for text in texts)][:-1]

    def locate(offset: int) -> Place:
        cue = cues[bisect_right(starts, offset) - 1]
        return time_place(cue.start), f"L{cue.line}"

    text = "\n".join(texts)
    block = builder.prose(Reading(text, noise_edits(text)), breaks=cue_breaks(text, starts), locate=locate)
    voices.hear(block, [0] * len(block), turns)
    for sentence in block:
        sentence.quote = sentence.text
