"""Quotations that were altered, spliced or made up. One that was only tidied is counted, and not listed.

Only quotation marks make a quotation: wikis set their own summaries as block quotes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

from kbc.audit.corpus import letters
from kbc.audit.evidence import Case
from kbc.audit.names import names, proper_words
from kbc.audit.results import SLIGHT, Doubt
from kbc.audit.search import Hit
from kbc.english import CARDINALS, words
from kbc.text.size import UNSPACED, shorten
from kbc.text.terms import STOP_WORDS, terms
from kbc.verifier import lexicon
from kbc.verifier.tokens import stem, stems

_QUOTED = re.compile(r'`[^`]*`|“([^“”]+)(?:”|$)|(?<!\w)"(\S[^"”]*)(?:["”]|$)|„([^„“”]+)[“”]|«([^«»]+)»|「([^「」]+)」')
_INTRODUCTION = re.compile(r"(?::|\b(?:is|was))\s*\W$")
_SPEAKER = re.compile(r"(?i)\b(?:s?he|his|her|authors|paper)\b")
_ELISION = re.compile(r"\[[^\[\]]*\]|\.\s?\.\s?\.|…")
_FILLERS = "um uh like just really know mean kind sort basically actually very well okay yeah right going gonna"
_IDLE = frozenset(terms(f"{_FILLERS} {' '.join(STOP_WORDS)}"))
_DIGITS = {terms(word)[0]: str(value) for word, value in CARDINALS.items()}
_CONTRACTION = re.compile(r"n't$|'\w+$")
_DENIALS = re.compile(r"not|no|never|cannot|without|\w+n't")
_SPEECH = lexicon.REPORTING | words(
    "call note describe put word quote speak promise declare remark explain admit label observe conclude"
)
_BLEEP = "[ __ ]"
_LEAST_TERMS = 3
_LEAST_TERMS_ALONE = 5
"""A shorter phrase that raw lacks is more often a coinage in scare quotes than a quotation."""
_SAME_MATTER = 0.4
_RECOGNISED = 0.5
_PLAINLY_RECOGNISED = 0.7
_PASSAGES_READ = 3
_LONGEST = 120
_LONG_RUN = 6
_LONGEST_ASIDE = 5
_SOUNDS_ALIKE = 0.66


@dataclass(slots=True)
class Match:
    """A quotation beside the passage that is most like it."""

    hit: Hit | None
    kept: int
    """How many of its content words the passage has, in order."""
    added: list[str]
    """Those that the passage has in no place or spelling."""
    turned: bool = False
    """Whether only one of them has a negation."""
    widest_gap: int = 0
    """The most words in a row that it leaves out."""

    @property
    def likeness(self) -> float:
        return self.kept / max(self.kept + len(self.added), 1)


def quoted(case: Case) -> list[str]:
    """What stands between quotation marks, one of which may be in an earlier sentence."""
    found = _QUOTED.finditer(('"' if case.claim.inside_quotation else "") + case.claim.text)
    return [match[match.lastindex].strip(" .,;") for match in found if match.lastindex]


def is_verbatim(case: Case, quotation: str) -> bool:
    """Whether the sources have it letter for letter, apart from spaces, punctuation and marked cuts."""
    pieces = map(letters, _ELISION.split(quotation))
    return all(any(piece in source.letters for source in case.own) for piece in pieces)


def quotation_doubts(case: Case) -> Iterator[Doubt]:
    for quotation in quoted(case):
        if len(terms(quotation)) < _LEAST_TERMS or is_verbatim(case, quotation):
            continue
        yield _doubt(case, quotation, _is_attributed(case, quotation))


def _is_attributed(case: Case, quotation: str) -> bool:
    """Whether the page gives it as somebody's words. Most marks in a wiki are around its own examples and coinages."""
    claim = case.claim
    before, _, after = claim.text.partition(quotation)
    if not any(map(str.isalnum, before)) and (claim.blockquote or claim.inside_quotation):
        return True
    nearby = [*re.findall(r"\w+", before)[-3:], *re.findall(r"\w+", after)[:2]]
    introduced = _INTRODUCTION.search(before) or any(stem(word.lower()) in stems(_SPEECH) for word in nearby)
    frame = f"{before.rpartition('; ')[2]} {' '.join(nearby)}"
    speaker = _SPEAKER.search(frame) or any(proper_words(case, name) for name in names(frame))
    return bool(introduced and speaker)


def _doubt(case: Case, quotation: str, attributed: bool) -> Doubt:
    # Each character of an unspaced script is a term, so such a quotation must be longer to be one.
    least = _LEAST_TERMS_ALONE * (3 if re.search(f"[{UNSPACED}]", quotation) else 1)
    short = len(terms(quotation)) < least
    match = closest_match(case, quotation)
    if (match.added or not match.kept) and (hit := _in_uncited_source(case, quotation)):
        message = f"The quotation is from {hit.source}, which the page does not cite."
        return Doubt("uncited-source", SLIGHT if short else 0.45, quotation, message, hit.passage)
    if _is_spliced(case, quotation) and (match.added or match.widest_gap > _LONGEST_ASIDE):
        message = "The quotation joins two separate passages, with no mark between them."
        return Doubt("altered-quotation", 0.5, quotation, message, case.nearest)
    if match.hit and match.likeness >= _RECOGNISED and match.kept > 1:
        return _altered(case, quotation, match, match.hit, attributed)
    long = len(terms(quotation)) >= least + _LEAST_TERMS
    # A short phrase with capitals is given as somebody's term, and not as the writer's manner of speaking.
    is_term = quotation[0].isupper() and not re.search(r"\b[a-z]{4}", quotation)
    score = (0.7 if long else 0.5) if attributed and not short else 0.36 if long or is_term else SLIGHT
    message = f'No source has the words "{shorten(quotation, 80)}".'
    return Doubt("absent-quotation", score, quotation, message, case.nearest, True)


def _in_uncited_source(case: Case, quotation: str) -> Hit | None:
    index, ours = case.corpus.index, _telling(quotation)[:_LONGEST]
    exact = case.corpus.holding(quotation)
    query = index.query(quotation)
    for hit in index.search(query, [exact.path]) if exact else index.search_everywhere(query):
        match = _compare(ours, hit, index.text_around(hit, len(ours)))
        tidied = match.kept >= _LEAST_TERMS_ALONE and not match.added and match.widest_gap <= _LEAST_TERMS
        if (exact or tidied) and all(hit.source != source.path for source in case.own):
            return hit
    return None


def _altered(case: Case, quotation: str, match: Match, hit: Hit, attributed: bool) -> Doubt:
    recognised = match.likeness >= _PLAINLY_RECOGNISED and match.kept > _LEAST_TERMS
    if match.turned and recognised and not match.added:
        message = "The quotation and the source differ by a negation."
        return Doubt("altered-quotation", 0.55 if hit.is_spoken else 0.9, quotation, message, hit.passage)
    if not match.added:
        return Doubt("altered-quotation", SLIGHT, quotation, "The quotation is tidied, with no mark.", hit.passage)
    new_words = " ".join(word.strip(".,;:!?") for word in quotation.split() if set(terms(word)) & set(match.added))
    message = f'The source\'s wording does not have "{shorten(new_words, 80)}".'
    # A long run of the source's own words is a quotation, whoever the page credits.
    if (attributed and match.kept >= _LEAST_TERMS) or (recognised and match.kept >= _LONG_RUN):
        score = min(0.56 + 0.04 * len(match.added) + 0.01 * min(match.kept, 10) + 0.04 * attributed, 0.9)
        # One word may still be a mishearing that the writer put right.
        score -= 0.08 * (hit.is_spoken and len(match.added) == 1)
    else:
        at_hand = case.share >= _SAME_MATTER and hit.number == case.found[0].number
        score = 0.4 if attributed or recognised or at_hand else SLIGHT
    return Doubt("altered-quotation", score, quotation, message, hit.passage)


def closest_match(case: Case, quotation: str) -> Match:
    pieces = [_telling(piece)[:_LONGEST] for piece in _ELISION.split(quotation)]
    best = [_closest(case, piece) for piece in pieces if piece] or [Match(None, 0, [])]
    worst = max(best, key=lambda match: (len(match.added), match.kept))
    added = [term for match in best for term in match.added]
    kept, turned = sum(match.kept for match in best), any(match.turned for match in best)
    return Match(worst.hit, kept, added, turned, max(match.widest_gap for match in best))


def _closest(case: Case, ours: list[str]) -> Match:
    hits = (*case.search(" ".join(ours))[:_PASSAGES_READ], *case.found[:2])
    matches = (_compare(ours, hit, case.corpus.index.text_around(hit, len(ours))) for hit in hits)
    return min(matches, key=lambda match: (len(match.added), -match.kept, match.turned), default=Match(None, 0, ours))


def _telling(text: str) -> list[str]:
    """The terms that a tidy quotation keeps, with one word for every negation and without stammers."""
    found = ("not" if _DENIALS.fullmatch(term) else _CONTRACTION.sub("", term) for term in terms(text))
    return [term for term, _ in groupby(_DIGITS.get(term, term) for term in found if term not in _IDLE)]


def _compare(ours: list[str], hit: Hit, passage: str) -> Match:
    theirs = _telling(passage)
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    kept, turned, added, run_together = 0, False, [], letters(passage)
    for at, (kind, start, end, their_start, their_end) in enumerate(blocks):
        gone, come = theirs[their_start:their_end], ours[start:end]
        if kind == "equal":
            kept += len(come)
        elif come + gone == ["not"] and 0 < at < len(blocks) - 1:
            turned = True
        else:
            # What stands at an edge was replaced by the words next to the rest.
            near = gone[-len(come) :] if at == 0 else gone[: len(come) + 1]
            strange = (term for term in come if not _is_there(term, theirs, run_together))
            added += [term for term in strange if not any(_is_spelled(term, other, hit) for other in near)]
    del added[: hit.text.count(_BLEEP)]
    gaps = (their_end - their_start for kind, _, _, their_start, their_end in blocks[1:-1] if kind != "equal")
    return Match(hit, kept, added, turned, max(gaps, default=0))


def _is_there(term: str, theirs: list[str], run_together: str) -> bool:
    """Papers break words over lines, and a writer may abbreviate."""
    return term in theirs or (term in run_together if len(term) > 3 else len(term) < 3 and term.isalpha())


def _is_spelled(term: str, other: str, hit: Hit) -> bool:
    """Transcripts spell by ear."""
    if hit.is_spoken and term[0] == other[0]:
        return True
    return term.isalpha() and SequenceMatcher(None, term, other).ratio() >= _SOUNDS_ALIKE


def _is_spliced(case: Case, quotation: str) -> bool:
    """Whether it falls into two runs that the sources have apart."""
    ours = quotation.split()[:_LONGEST]
    cut = _LEAST_TERMS
    while cut < len(ours) - _LEAST_TERMS and is_verbatim(case, " ".join(ours[: cut + 1])):
        cut += 1
    halves = ours[:cut], ours[cut + (ours[cut : cut + 1] == ["and"]) :]
    return all(len(half) >= _LEAST_TERMS and is_verbatim(case, " ".join(half)) for half in halves)
