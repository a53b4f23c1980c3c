"""Speech as it is transcribed: who is speaking, and what is only noise."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, count
from operator import eq

from kbc.document import Sentence
from kbc.readers.reading import Edit, Reading
from kbc.text.terms import STOP_WORDS

NAME = r"[^\W\d_a-z][\w.'’-]*(?: (?:van |von |de |der |al )?[^\W_a-z][\w.'’-]*){0,3}(?: \([^()\n]{1,40}\))?"
_TURN = re.compile(
    rf"\s*(?:(?P<mark>>>+|&gt;&gt;|[-–](?= ))\s*)?"
    rf"(?:(?:\*\*(?P<bold>[^*\n]{{1,50}}?)(?::\*\*|\*\*:)|\[(?P<bracketed>{NAME})\]:|(?P<name>{NAME}):)(?:\s+|$))?"
)
_NOT_A_NAME = re.compile(r"(?i)(?:note|step|tip|rule|example|question|answer|warning|first|second|third|number)\b")
_SOUNDS = "music|applause|laugh|silence|snort|throat|sigh|gasp|cough|cheer|noise|crosstalk|chuckl|groan|音楽"
_NOISE = re.compile(
    r"(?=[\[(♪>,UuEHhMm]|erm)(?:"  # most characters fail here
    rf"(?P<sound>[\[(](?i:[a-z ]{{0,20}}(?:{_SOUNDS})[a-z ]{{0,20}})[\])]|♪|>>+)\s*"
    r"|(?P<aside>,\s++(?:you\s+know|I\s+mean|like),)"
    r"|(?:,\s++|(?<![\w'’-]))(?:[Uu]h-huh|Mm-hmm|[Uu](?:hm|h+|m+)|[Ee]rm|[Hh]mm+|[Mm]hm)(?![\w'’-]),?)"
)
_WORD = re.compile(r"([\w'’-]+)")
_ONLY_WORDS = re.compile(r"(?:[A-Za-z'’]++\s++)*+(?:[A-Za-z'’]++,\s++)?")
_SAID_TWICE_ON_PURPOSE = frozenset(("that", "had", "very", "really", "many", "no", "so", "is", "do", "much", "more"))
_LONGEST_STUTTER = 3
_SPACE_BEFORE_STOP = re.compile(r" (?=[,.?!](?: |$))")
_TOKEN = re.compile(r"\w\w+|\d")
_COURTESY_CUES = frozenset(
    (
        "hello",
        "hi",
        "hey",
        "good",
        "welcome",
        "thank",
        "thanks",
        "subscribe",
        "see",
        "hear",
        "description",
        "sponsor",
        "applause",
    )
)
_OPENING_FILLER = re.compile(
    r"^(?:(?:yeah|okay|ok|oh|well|like|right|all right|you know|I mean|so), )+(?=\w+ \w)", re.I
)
_LOWER_CASE_WORD = re.compile(r"\s*[a-z](?![A-Z])")
_ENGLISH = re.compile(r"\b(?:the|and|that|you|this)\b")
_COURTESY = re.compile(
    r"(?i)^(?:\w+,? ){0,3}(?:hello|hi|hey|good (?:morning|afternoon|evening)|welcome (?:back|to|every\w+))\b(?!.{60})"
    r"|\bthank(?:s| you)(?: \w+){0,3} for (?:having|watching|listening|joining|coming|tuning|being)"
    r"|\b(?:like and|to|please) subscribe\b|\bsee you (?:all )?(?:next|in the next|soon)"
    r"|\bcan (?:you|everyone) (?:all )?hear"
    r"|\blinks? (?:is |are )?in the description|\btoday's sponsor|\bround of applause"
)
_CHAT = """
    yeah yes yep yup okay ok alright right sure cool great good nice awesome amazing perfect fine wow oh ah hey hi hello
    bye goodbye thanks thank sorry please exactly totally absolutely definitely indeed interesting true well like know
    mean think guess see go going gonna get got let lets kind sort thing things stuff really actually basically just man
    dude anyway maybe everyone everybody guys folks lot bit little pretty sense makes sounds now one way all very too
    re ve ll don didn doesn isn
"""
_SMALL_TALK = STOP_WORDS.union(_CHAT.split())


def starts_turn(text: str, at: int = 0) -> bool:
    return turn_at(text, at) is not None


def turn_at(text: str, at: int) -> tuple[int, str] | None:
    """If somebody starts to speak there: where their words begin, and their name if it is given."""
    found = _TURN.match(text, at)
    assert found is not None
    name = " ".join((found["bold"] or found["bracketed"] or found["name"] or "").split())
    if name and not _NOT_A_NAME.match(name):
        return found.end(), name
    return (found.end("mark"), "") if found["mark"] else None


def noise_edits(speech: str) -> list[Edit]:
    """Takes out sounds and, in English, hesitations and stutters: "um" is a word in German."""
    is_english = _ENGLISH.search(speech) is not None
    found = [(*noise.span(), " ") for noise in _NOISE.finditer(speech) if is_english or noise["sound"]]
    if is_english:
        # "a uh a" is a stutter too.
        found += _stutters(Reading(speech, [(start, end, " " * (end - start)) for start, end, _ in found]).text)
    edits: list[Edit] = []
    for start, end, filling in sorted(found):
        if edits and not speech[edits[-1][1] : start].strip():
            edits[-1] = (edits[-1][0], max(end, edits[-1][1]), edits[-1][2] or filling)
        else:
            edits.append((start, end, filling))
    return [_passing_capital_on(speech, edit) for edit in edits]


def _stutters(speech: str) -> Iterator[Edit]:
    """The first of two equal runs of words, unless they are a name such as "Bora Bora"."""
    pieces = _WORD.split(speech)
    words = [word.lower() for word in pieces[1::2]]
    ends = list(accumulate(map(len, pieces)))
    for size in range(1, _LONGEST_STUTTER + 1):
        for at in compress(count(), map(eq, words, words[size:])):
            if words[at : at + size] != words[at + size : at + 2 * size] or words[at] in _SAID_TWICE_ON_PURPOSE:
                continue
            start, end = ends[2 * at], ends[2 * (at + size)]
            is_name = speech[end].isupper() and words[at].partition("'")[0] != "i"
            if not is_name and _ONLY_WORDS.fullmatch(speech, start, end):
                yield start, end, ""


def _passing_capital_on(speech: str, edit: Edit) -> Edit:
    """After "Um," the next word starts the sentence."""
    start, end, filling = edit
    following = _LOWER_CASE_WORD.match(speech, end)
    if following and re.match(r"(?!I\b)[A-Z]", speech[start : start + 2]):
        return start, following.end(), filling + following[0][-1].upper()
    return edit


def is_small_talk(text: str) -> bool:
    words = set(_TOKEN.findall(text.lower()))
    return words <= _SMALL_TALK or (not words.isdisjoint(_COURTESY_CUES) and _COURTESY.search(text) is not None)


class Voices:
    """Follows the turns of one recording, across its blocks."""

    def __init__(self) -> None:
        self._speaker = ""
        self._turns: list[list[Sentence]] = [[]]

    def hear(self, sentences: Sequence[Sentence], offsets: Sequence[int], turns: Sequence[tuple[int, str]]) -> None:
        """Finishes a block's sentences, which lie at `offsets`. `turns` has each turn's offset and name."""
        starts = [start for start, _ in turns]
        passed = 0
        for sentence, offset in zip(sentences, offsets, strict=True):
            if (reached := bisect_right(starts, offset)) > passed:
                passed, self._speaker = reached, turns[reached - 1][1]
                self._turns.append([])
            sentence.speaker = self._speaker
            sentence.text = _tidied(sentence.text)
            sentence.is_content = not is_small_talk(sentence.text)
            self._turns[-1].append(sentence)
        if passed < len(turns):
            self._speaker = turns[-1][1]

    def credit(self, only_speaker: str) -> None:
        """Gives a talk to its one named speaker. Short turns may be the host's or the audience's, and stay unnamed."""
        total = sum(map(len, self._turns))
        for turn in self._turns:
            if len(turn) * 5 >= total:
                for sentence in turn:
                    sentence.speaker = sentence.speaker or only_speaker


def _tidied(text: str) -> str:
    """Closes the holes that noise leaves."""
    tidy = _OPENING_FILLER.sub("", _SPACE_BEFORE_STOP.sub("", text).lstrip(",. "))
    lost_capital = text[0].isupper() and tidy.partition(" ")[0].islower()
    return (tidy[0].upper() + tidy[1:] if lost_capital else tidy) or text
