"""Interviews and meeting exports, in which each turn opens with a name and not with a time."""

import re
from collections import Counter
from itertools import groupby

from kbc.document import Document, Sentence
from kbc.readers.reading import Reading, one_line
from kbc.readers.speech import NAME, Voices, noise_edits

_TIME = r"\d\d?:\d\d(?::\d\d)?"
_LABEL = re.compile(rf"(?P<name>(?:(?! [(\[]?{_TIME})[^:]){{2,60}})(?:(?P<time> [(\[]?{_TIME}[)\]]?):?|:)(?: |$)")
_SAYS_SO = re.compile(r"(?i)transcript|interview|podcast|episode")
_FEWEST_TURNS = 4


def with_speakers(name: str, document: Document) -> Document:
    """Moves the names from the text to the sentences' speakers, if the document is a dialogue."""
    prose = [sentence for sentence in document.sentences if sentence.kind == "prose"]
    speakers = _speakers(prose, says_so=_SAYS_SO.search(f"{name} {document.title}") is not None)
    if not speakers:
        return document
    for _, section in groupby(prose, key=lambda sentence: sentence.section):
        _hear(list(section), speakers)
    document.sentences = [sentence for sentence in document.sentences if sentence.text]
    return document


def _speakers(prose: list[Sentence], says_so: bool) -> set[str]:
    """Labels such as "Owner:" and "Due:" take turns too, so a single word needs a time or a telling title."""
    labels = [label for sentence in prose if ":" in sentence.text[:60] and (label := _LABEL.match(sentence.text))]
    labels = [label for label in labels if re.fullmatch(NAME, label["name"])]
    turns = Counter(
        label["name"]
        for label in labels
        if says_so or label["time"] or re.fullmatch(r"\S+(?: \S+){1,2}", label["name"])
    )
    recurring = {name for name, count in turns.items() if count > 1}
    paragraphs = len({sentence.block for sentence in prose})
    is_dialogue = len(recurring) > 1 and sum(turns[name] for name in recurring) >= max(_FEWEST_TURNS, paragraphs / 3)
    if not is_dialogue or any(sentence.speaker for sentence in prose):
        return set()
    return recurring | {name for name in turns if " " in name}


def _hear(sentences: list[Sentence], speakers: set[str]) -> None:
    voices = Voices()
    turns: list[tuple[int, str]] = []
    for sentence in sentences:
        if (label := _LABEL.match(sentence.text)) and label["name"] in speakers:
            turns = [(0, label["name"])]
            sentence.text = sentence.text[label.end() :]
        sentence.text = one_line(Reading(sentence.text, noise_edits(sentence.text)).text)
        if sentence.text:
            voices.hear([sentence], [0], turns)
            turns = []
