"""The subjects of a long source, which names far more things than it has something to say about."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kbc.compiler.topics.definitions import definition_in
from kbc.compiler.topics.discussion import Discussion, Stems, Term, parts_of, stems_of
from kbc.compiler.topics.words import DOCUMENT_WORDS, MEASURES
from kbc.facts import Name

THEME, EXPLAINED, DISCUSSED = "theme", "explained", "discussed"
"""A theme is a topic on one source's word. The second kind needs another source, and the third several."""


class _Signs(NamedTuple):
    dwelling: float
    """Its mentions, as a multiple of those that count as sustained."""
    is_title: bool
    in_title: bool
    is_heading: bool
    definition: int


def discussed_names(title: str, author: str, headings: Iterable[str], sentences: list[str]) -> list[Name]:
    discussion = Discussion(sentences)
    defined: dict[Stems, int] = {}
    for found in filter(None, map(definition_in, sentences)):
        stems = stems_of(found.term)
        defined[stems] = max(defined.get(stems, 0), found.strength)
    whole_title, in_title, headed = stems_of(title), set(parts_of(title)), set(map(stems_of, headings))
    names = []
    for stems in sorted({*discussion.recurring(), *in_title, *defined}):
        if not (term := discussion.term(stems)):
            continue
        dwelling = term.times / discussion.sustained
        signs = _Signs(dwelling, stems == whole_title, stems in in_title, stems in headed, defined.get(stems, 0))
        if not (kind := _kind_of_name(term, signs) if term.is_name else _kind_of_phrase(term, stems, signs)):
            continue
        if full := _full_name(term.text, f"{author}; {title}", discussion):
            names += [Name(full, kind, term.times), Name(term.text, "short", 1, full)]
        else:
            names.append(Name(term.text, kind, term.times))
    return names


def _kind_of_name(term: Term, signs: _Signs) -> str:
    is_sustained = signs.dwelling >= 1
    # Initials that nobody explains are the vocabulary of a field, such as "URL".
    if re.fullmatch(r"[A-Z]{2,4}s?", term.text) and (signs.definition < 3 or len(term.text) == 2):
        return DISCUSSED if signs.definition and signs.dwelling >= 2 and len(term.text) > 2 else ""
    if re.search(r"-[a-z]+ed$", term.text) or term.text.rpartition(" ")[2].lower() in MEASURES:
        return ""
    if signs.in_title and (is_sustained or (" " in term.text and term.times >= 2)):
        return THEME
    if is_sustained and signs.definition and (signs.definition == 3 or signs.is_heading or signs.dwelling >= 2):
        return THEME
    if signs.dwelling >= 3 and term.as_subject >= 5 and not re.search(r"\d", term.text):
        return THEME if signs.is_heading or term.as_subject * 4 >= term.times else EXPLAINED
    if (signs.definition and term.times >= 3) or (signs.is_heading and is_sustained):
        return EXPLAINED
    return DISCUSSED if is_sustained and term.as_subject else ""


def _kind_of_phrase(term: Term, stems: Stems, signs: _Signs) -> str:
    is_sustained = signs.dwelling >= 1
    is_coined = signs.definition in (1, 3)
    if len(stems) == 1 and "-" not in term.text:
        # An ordinary word is a term only for an author who makes it one.
        if signs.is_title and is_sustained:
            return THEME
        is_singled_out = is_coined and (signs.in_title or signs.is_heading) and stems[0] not in DOCUMENT_WORDS
        return EXPLAINED if is_singled_out and is_sustained else ""
    if is_sustained and (signs.definition == 3 or (is_coined and len(stems) < 3 and stems[-1] not in MEASURES)):
        return THEME
    if stems[-1] in MEASURES or (len(stems) == 1 and not (signs.definition or signs.is_heading)):
        return ""
    if signs.in_title and term.times >= 3:
        return THEME if signs.is_title or signs.definition or signs.is_heading or term.as_subject >= 2 else EXPLAINED
    if is_sustained and signs.definition and (signs.is_heading or signs.dwelling >= 1.5):
        return THEME
    if (signs.definition and term.times >= 3) or (signs.is_heading and is_sustained):
        return EXPLAINED
    return DISCUSSED if is_sustained and stems[-1] not in DOCUMENT_WORDS else ""


def _full_name(word: str, byline: str, discussion: Discussion) -> str:
    """The person whom a first or last name stands for."""
    if not (word.istitle() and word.isalpha()):
        return ""
    pattern = re.compile(rf"\b(?:{word} ([A-Z][a-z]+)|([A-Z][a-z]+) {word})\b(?!['’-])")
    for found in pattern.finditer(byline):
        if discussion.is_only_a_name(found[1] or found[2]):
            return found[0]
    return ""
