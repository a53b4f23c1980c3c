"""Facts of different sources that cannot both be right."""

import re
from collections.abc import Callable

from kbc.facts import Fact
from kbc.query.kinds import Wanted, what_is_wanted
from kbc.query.word_forms import family_of
from kbc.query.wording import subject_terms
from kbc.text.language import language_of
from kbc.text.terms import terms

_ON_THE_QUESTION = 0.6
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_SUBJECT = re.compile(r"(?:The|This) (\w+) ")


def disputes(facts: list[Fact], title_of: Callable[[str], str]) -> list[tuple[Fact, Fact]]:
    """`title_of` gives a source's title by its path."""
    facts = [fact for fact in facts if fact.kind != "code"]
    if len({fact.source for fact in facts}) < 2:
        return []
    from kbc.verifier import find_disagreements

    found = find_disagreements([(fact.source, fact.standalone) for fact in facts])
    pairs = ((facts[pair.first], facts[pair.second]) for pair in found)
    return [pair for pair in pairs if not _of_different_things(pair, [title_of(fact.source) for fact in pair])]


def disputes_on(question: str, facts: list[Fact], title_of: Callable[[str], str]) -> list[tuple[Fact, Fact]]:
    """Only the disputes about what was asked. Without a question, all."""
    if not question or len({fact.source for fact in facts}) < 2:
        return disputes(facts, title_of)
    asked, wanted = subject_terms(question, language_of(question)), what_is_wanted(question)

    def bears_on_it(fact: Fact) -> bool:
        said = set(terms(" ".join((title_of(fact.source), *fact.section, fact.standalone))))
        met = sum(share for term, share in asked.items() if term in said or said.intersection(family_of(term)))
        return met >= _ON_THE_QUESTION * sum(asked.values())

    facts = list(filter(bears_on_it, facts))
    if (term := wanted.term) and wanted.kind != "words":
        # Where one passage says what the thing is, a quarrel over its upkeep is beside the point.
        best = max((term.defined_by(fact.text) for fact in facts), default=0)
        facts = [fact for fact in facts if term.defined_by(fact.text) == best]
    return [pair for pair in disputes(facts, title_of) if _differ_in(wanted, pair)]


def _differ_in(wanted: Wanted, pair: tuple[Fact, Fact]) -> bool:
    """Two dates for the same founder are no dispute about who it was."""
    if not (wanted.is_measure or wanted.kind in ("date", "person")):
        return True
    first, second = (wanted.values(fact.text) for fact in pair)
    if wanted.kind == "person":
        return {name[0] for name in first} != {name[0] for name in second} or not first
    return bool(first and second)


def disputed_facts(facts: list[Fact], title_of: Callable[[str], str]) -> dict[str, Fact]:
    """Both sides of every dispute, by id."""
    return {fact.id: fact for pair in disputes(facts, title_of) for fact in pair}


def _of_different_things(pair: tuple[Fact, Fact], titles: list[str]) -> bool:
    """The tables of two yearly reports, or "The invoice is due…" in "Invoice 7" and in "Invoice 8"."""
    years = [set(_YEAR.findall(title)) for title in titles]
    if all(fact.kind == "row" for fact in pair) and all(years) and years[0].isdisjoint(years[1]):
        return True
    numbers = [_own_number(fact, title) for fact, title in zip(pair, titles, strict=True)]
    return all(numbers) and numbers[0] != numbers[1]


def _own_number(fact: Fact, title: str) -> str:
    """The number of the document, if the document is the fact's subject."""
    subject = _SUBJECT.match(fact.text)
    numbered = subject and re.match(rf"(?i){subject[1]} #?(\d+)", title)
    return numbered[1] if numbered and not _YEAR.fullmatch(numbered[1]) else ""
