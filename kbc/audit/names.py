"""Names that the sources do not have, or not in that place."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from kbc.audit.corpus import letters, spaced
from kbc.audit.evidence import ANYWHERE, Case
from kbc.audit.results import SLIGHT, Doubt
from kbc.audit.search import Hit, keys
from kbc.english import CARDINALS, MONTHS, WEEKDAYS
from kbc.text.passages import leans_back
from kbc.text.terms import STOP_WORDS, terms
from kbc.verifier import lexicon

_WORD = re.compile(r"`[^`]*`|[^\W\d_]\.(?= [^\W\d_])|\w+(?:['’](?!s\b)\w+)?")
_CONTRACTION = re.compile(r"['’](?:ve|re|ll|d|m)$")
_PEOPLES = re.compile(r"(?:ans?|ese|ish|ic|ists?|ism|i|rench|utch)$")
_CALENDAR = {*map(str.lower, MONTHS), *WEEKDAYS}
_SMALL = STOP_WORDS | lexicon.FUNCTION_WORDS | lexicon.RELATIONS | _CALENDAR | CARDINALS.keys() | lexicon.HEDGES.keys()
_ORDINARY_ENDING = re.compile(
    r"\w{3}(?:[st]ions?|ments?|ity|ities|ness|ings?|ive|ical|able|ous|ful|ance|ence|ed|ways|ly)$"
)
_RECOGNISED = 0.3
_SAME_STATEMENT = 0.5
_OTHER_MATTER = 0.5
"""A sentence with at most this part of the best one's share treats something else."""
_LONGEST_SENTENCE = 500
_RARE = 5
_SAME_NAME = 0.6
_IMPLIED = 0.6


@dataclass(slots=True)
class Name:
    text: str
    before: str
    after: str

    @property
    def words(self) -> list[str]:
        return [word for word in re.findall(r"\w+(?:['’]\w+)?", self.text) if len(word) > 1]

    @property
    def opens(self) -> bool:
        """Whether any word would have a capital there."""
        return not self.before.strip() or self.before.rstrip().endswith((":", ";", ".", '"', "“", "—", "–", " -"))

    @property
    def slot(self) -> set[tuple[str, str]]:
        """The nearest content word on each side, and whether it is a full name that leads its sentence."""
        before, after = keys(self.before[-60:]), keys(self.after[:60].removeprefix("'s").removeprefix("’s"))[:1]
        after += before[-1:] if self.before.endswith(" by ") else []  # "built by Lee" is "Lee built"
        leads = {("leads", "")} if not self.before and len(self.words) > 1 else set()
        return {("before", key) for key in before[-1:]} | {("after", key) for key in after} | leads


def names(text: str) -> list[Name]:
    """Runs of capitalised words, outside code."""
    spans: list[tuple[int, int]] = []
    for word in _WORD.finditer(text):
        if not word[0][0].isupper() or _CONTRACTION.sub("", word[0].lower()) in _SMALL:
            continue
        if any(map(str.isdigit, word[0])):
            continue
        if spans and text[spans[-1][1] : word.start()] in (" ", "-"):
            spans[-1] = spans[-1][0], word.end()
        else:
            spans.append(word.span())
    return [Name(text[start:end], text[:start], text[end:]) for start, end in spans]


def proper_words(case: Case, name: Name, common_in_wiki: Container[str] = ()) -> list[str]:
    """A word that anyone writes in lower case is a term in Title Case, or just opens the sentence."""
    if not name.words or _ORDINARY_ENDING.search(name.words[-1]):
        return []
    common = case.corpus.common_words
    return [word for word in name.words if not any(term in common or term in common_in_wiki for term in terms(word))]


def name_doubts(case: Case, common_in_wiki: Container[str]) -> Iterator[Doubt]:
    for name in names(case.claim.text):
        proper = proper_words(case, name, common_in_wiki)
        # An abbreviation is often the writer's own, and a people is named after its country.
        if not proper or name.text.removesuffix("s").isupper() or (len(name.words) == 1 and _PEOPLES.search(name.text)):
            continue
        if absent := [word for word in proper if not _is_known(case, word)]:
            yield _unknown(case, name, absent)
        elif doubt := _misplaced(case, name, proper):
            yield doubt


def name_support(case: Case, words: list[str]) -> tuple[float, Hit | None]:
    """How well the sources tie these words of a name to the rest of the claim, and where."""
    wanted = set(keys(" ".join(words)))
    rest = case.without(wanted)
    found = [(hit.share, hit) for key in sorted(wanted) for hit in rest.having(key)[:1]]
    for hit in rest.found[:3]:
        # A source seldom names its own author or subject in the sentence at hand.
        if wanted.intersection(keys(case.corpus.context(hit))):
            found.append((hit.share, hit))
        elif case.corpus.sources[hit.source].vocabulary.intersection(terms(" ".join(words))):
            found.append((_IMPLIED * hit.share, hit))
    known = sum(_is_known(case, word) for word in words) / len(words)
    share, best = max(found, key=lambda pair: pair[0], default=(0, None))
    return known * (share + ANYWHERE), best


def _unknown(case: Case, name: Name, absent: list[str]) -> Doubt:
    text, is_full = name.text, len(name.words) > 1
    rival, hit = _rival(case, name) if name.after[:1] != ":" or is_full else ("", None)  # a label has a capital anyway
    if hit and SequenceMatcher(None, text.lower(), rival.lower()).ratio() >= _SAME_NAME:
        # Transcripts spell names by ear, and the wiki's writer may have put one right.
        return Doubt("unknown-name", 0.36, text, f"The source spells {text} as {rival}.", hit.passage)
    other = case.corpus.holding(text, as_words=True)
    message = f"{text} is only in {other.path}, which the page does not cite." if other else f"{text} is in no source."
    if hit:
        convicts = hit.share >= _SAME_STATEMENT and is_full and len(absent) > 1 and not hit.is_spoken
        message = f"{message} The source names {rival} there."
        return Doubt("unknown-name", 0.72 if convicts else 0.5, text, message, hit.passage)
    # A page often links to what other sources tell of, and a lone first word has its capital anyway.
    explained = other is not None or (name.opens and not is_full)
    score = SLIGHT if explained else 0.45 if len(absent) > 1 else 0.36
    return Doubt("unknown-name", score, text, message, case.nearest, by_absence=True)


def _misplaced(case: Case, name: Name, proper: list[str]) -> Doubt | None:
    """The rest of the claim is in a sentence that names someone else, and this name is only in other matters."""
    wanted = set(keys(" ".join(proper)))
    rival, hit = _rival(case, name)
    # A source seldom names its own author or subject in the sentence at hand.
    if hit is None or wanted.intersection(keys(case.corpus.context(hit))) or wanted & hit.said or leans_back(hit.text):
        return None
    rest = case.without(wanted)
    holders = min((rest.having(key) for key in sorted(wanted)), key=len, default=[])
    # A name that is all over the sources may be implied.
    if len(holders) > _RARE or any(other.share > rest.share * _OTHER_MATTER for other in holders):
        return None
    if "there" in hit.text.split() and any(other.number == hit.number - 1 for other in holders):
        return None
    message = f"The page names {name.text} where the source names {rival}."
    return Doubt("changed-name", min(0.25 + 0.3 * rest.share, 0.55), name.text, message, hit.passage)


def _is_known(case: Case, word: str) -> bool:
    """In any spelling: a paper may break it over lines, or a transcript into two words."""
    found = terms(word)
    if not found or case.has(spaced(found)):
        return True
    return len(word) > 5 and any(letters(word) in source.letters for source in case.own)


def _rival(case: Case, name: Name) -> tuple[str, Hit | None]:
    """A name of the best sentences that the claim lacks, with the same word beside it or the same surname."""
    hits = [hit for hit in case.found[:2] if hit.share >= _RECOGNISED and len(hit.text) <= _LONGEST_SENTENCE]
    claimed, surname = set(terms(case.claim.text)), set(terms(" ".join(name.words[1:])))
    for hit in hits:
        for other in names(hit.text):
            found = set(terms(other.text))
            if claimed >= found or other.text.isupper() or not proper_words(case, other):
                continue
            if found & surname or (name.slot & other.slot and found & claimed <= set(terms(name.text))):
                return other.text, hit
    return "", None
