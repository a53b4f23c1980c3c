"""Whether sentences answer what was asked, beyond having its words."""

from kbc.query.question import Question, merged
from kbc.query.ranking import Candidate
from kbc.text.terms import terms

_AS_MUCH = 0.5


def can_answer(question: Question, found: Candidate) -> bool:
    """Rules out a question, a title, filler, and a sentence without the kind of thing that was asked for."""
    wanted, signals = question.wanted, found.signals
    if signals.asks or signals.filler or (signals.echo and not wanted.is_yes_or_no):
        return False
    if wanted.kind == "definition":
        return signals.defines > 0
    if not _has_cues(question):
        return True
    if wanted.kind in ("length", "mass"):
        return _measures_the_subject(question, found)
    if wanted.is_measure:
        return bool(signals.measure)
    if wanted.kind in ("date", "person"):
        return bool(signals.date or signals.name) or wanted.is_implied(found.text)
    return True


def what_is_missing(question: Question, answer: list[Candidate], closest: Candidate) -> str:
    """What sentences that can each answer still lack, in words for the reader. `closest` matches best of all."""
    wanted = question.wanted
    if not _is_to_the_point(answer[0], closest):
        return wanted.description
    if wanted.kind == "reason" and _has_cues(question) and not _gives_a_reason(question, answer):
        return "a reason"
    said = merged(*(found.said for found in answer))
    for side in wanted.sides:
        telling = max(sorted(side), key=lambda term: question.weights.get(term, 0))
        if telling in question.weights and telling not in said:
            return "both sides of the comparison"
    return ""


def _has_cues(question: Question) -> bool:
    """The cues of other languages are enough to prefer a sentence, but too few to rule one out."""
    return question.language in ("", "english")


def _gives_a_reason(question: Question, answer: list[Candidate]) -> bool:
    reasons = (found for found in answer if found.signals.reason or question.wanted.is_implied(found.text))
    return any(_is_to_the_point(found, answer[0]) for found in reasons)


def _is_to_the_point(found: Candidate, closest: Candidate) -> bool:
    """Whether it goes on from the closest sentence, or has nearly as much of the question."""
    follows = found.passage.source_id == closest.passage.source_id and 0 <= found.number - closest.number <= 3
    return follows or sum(found.said.values()) >= _AS_MUCH * sum(closest.said.values())


def _measures_the_subject(question: Question, found: Candidate) -> bool:
    """In "The barn is 80 m below the dome" the length comes before the dome, and is not the dome's."""
    subject = question.weights.keys() - question.frame
    is_told_before = not subject.isdisjoint(found.said.keys() - found.own.keys())
    for value in question.wanted.values(found.text):
        leading = " ".join([found.text[: value.start()], *found.text[value.end() :].split()[:1]])
        if is_told_before or not subject.isdisjoint(question.matches(terms(leading))):
            return True
    return False
