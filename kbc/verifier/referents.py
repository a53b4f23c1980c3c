"""Spells out whom the evidence is about, where it says "she" or "Lee" and the claim says "Ann Lee"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile

from kbc.verifier import lexicon
from kbc.verifier.clauses import read
from kbc.verifier.reading import Reading, Word
from kbc.verifier.tokens import Token, says_same, tokenize
from kbc.verifier.verbatim import plain

_PRONOUNS = ("he", "she", "it", "they")
_POSSESSIVES = ("his", "her", "its", "their")
_NAME = re.compile(r"\b[A-Z][\w.&-]*(?::? (?:(?:of|the|an?|de|van|von|&) )*[A-Z0-9][\w.&-]*)*")
_ABBREVIATED = re.compile(r" \(([A-Z]{2,8})\)")
_NOT_NAMES = lexicon.ALTERING | lexicon.PLACING
_EVERYONE = lexicon.words("everyone everybody everything anyone anybody anything")
_INSTITUTIONS = lexicon.words("university college company corporation inc ltd")
_THIS = re.compile(r"This( (?:change|proposal|idea|option|approach|feature))?(?= )")
_SHORTEST_HEADING = 3
_EMPTY_IT = re.compile(r"(?i)it(?:'s)? (?:\w+ ){0,3}(?:that|whether|\w+(?:ble|ant|ary|ful|sy|cult|fe|rd|ter|st) to)\b")


@dataclass(frozen=True)
class Referent:
    short: str
    name: str
    evidence: str
    """With `name` in place of `short`."""


def referents(claim: str, evidence: str, context: str) -> Iterator[Referent]:
    """The names come from the claim. The context must have them too."""
    ours, source = read(claim), read(evidence)
    yield from _named_earlier(ours, source)
    yield from _heading(ours, source, context)
    for match in _ABBREVIATED.finditer(source.text):
        full = re.search(_spelled_out(match[1]), source.text[: match.start()][-200:])
        if full and any(token.text == match[1] for token in ours.tokens):
            start = match.start() - len(full.group())
            yield Referent(full.group(), match[1], source.text[:start] + match[1] + source.text[match.end() :])
    opening = _open_reference(source)
    if opening and _count(opening[-1], ours) >= _count(opening[-1], source):
        opening = []  # The claim keeps it, so its new name stands for something else.
    for name in [*_names(ours), _subject(ours)]:
        new = [token for token in name if token.is_content and not _occurs(token, source.tokens)]
        if not new or not all(_occurs(token, tokenize(context)) for token in new):
            continue
        article = next((t for t in ours.tokens if t.key == "the" and t.end + 1 == name[0].start), name[0])
        text = ours.text[article.start : name[-1].end]
        for short in filter(None, (_short_name(name, new, source), opening)):
            start, end = short[0].start, short[-1].end
            spelled = f"{text}'s" if short[0].key in _POSSESSIVES else text
            yield Referent(source.text[start:end], spelled, source.text[:start] + spelled + source.text[end:])


def _named_earlier(claim: Reading, source: Reading) -> Iterator[Referent]:
    """A later subject "Lee" or "this dome" is the "Ann Lee" or "steel dome" before it, if there is only one."""
    said = [word.token.key for word in claim.words]
    for clause in dict.fromkeys(word.clause for word in source.words):
        short = clause.own
        if not short or short != short[0].phrase or short[0].case or not all(word.is_noun for word in short):
            continue
        named = all(word.token.text[0].isupper() for word in short) and not short[0].determiner
        pointed = short[0].before[-1:] in (("the",), ("this",), ("these",))
        ending = [word.token.lower for word in short]
        earlier = [
            word.phrase
            for word in source.words[: short[0].at]
            if word is word.phrase[-1] and [other.token.lower for other in word.phrase[-len(short) :]] == ending
        ]
        longer = [phrase for phrase in earlier if len(phrase) > len(short)]
        if pointed and len(earlier) == 1 and all(word.is_noun for word in earlier[0]):
            full = _as_claimed(earlier[0], source, said)
        elif named and len({source.show(phrase) for phrase in longer}) == 1:
            forename = longer[0][-len(short) - 1].token
            full = longer[0] if forename.kind == "name" and forename.lower not in _NOT_NAMES else []
        else:
            continue
        if len(full) > len(short) and all(word.token.kind not in ("hedge", "negation") for word in full):
            name, start, end = source.show(full), short[0].token.start, short[-1].token.end
            yield Referent(source.text[start:end], name, source.text[:start] + name + source.text[end:])


def _as_claimed(phrase: list[Word], source: Reading, said: list[str]) -> list[Word]:
    """`phrase` with the phrases after it that the claim has too: "the army under Lee"."""
    following = source.next(phrase[-1])
    while following and following.segment is phrase[0].segment and following.token.key in said:
        if following.verb or following.early != phrase[0].early or not (following.early or following.case == "of"):
            break
        phrase, following = [*phrase, following], source.next(following)
    return phrase


def _heading(claim: Reading, source: Reading, context: str) -> Iterator[Referent]:
    """Under "Close the old dome", an opening "This" is "Closing the old dome". Under "History" it is not history."""
    this = _THIS.match(source.text)
    heading = read(plain(re.split(r"\n| > |\. ", context.strip())[-1]))
    opening = claim.words[: len(heading.words)]
    if not this or len(heading.words) < _SHORTEST_HEADING or "?" in heading.text or len(opening) < len(heading.words):
        return
    same = all(
        says_same(a.token, b.token) and (a.token.unit, a.token.bound, a.case) == (b.token.unit, b.token.bound, b.case)
        for a, b in zip(opening, heading.words, strict=True)
    )
    alone = this[1] or (source.words and source.words[0].segment.verb_at == 0)
    if same and alone and (this[1] or opening[0].token.lower.endswith("ing")):
        name = claim.text[: opening[-1].token.end]
        yield Referent(this.group(), name, name + source.text[this.end() :])


def _spelled_out(initials: str) -> str:
    """A pattern for the words that end a text and have these initials."""
    return "(?i)\\b" + "[ -](?:(?:of|the|and|for|on) )*".join(f"{letter}[\\w']*" for letter in initials) + "$"


def _count(token: Token, reading: Reading) -> int:
    return sum(other.lower == token.lower for other in reading.tokens)


def _occurs(token: Token, tokens: list[Token]) -> bool:
    return any(says_same(token, other) for other in tokens)


def _subject(claim: Reading) -> list[Token]:
    """The claim's subject, if it only says who or what: "all domes" and "three domes" say more than "they"."""
    own = next((word.clause.own for word in claim.words if word.clause.own), [])
    own = [word for word in own if word.is_noun or word.token.kind != "word"]
    own = [word for word in own if not word.segment.aside]
    if not own or own[0].token.is_value or own[0].token.lower in _EVERYONE:
        return []
    span = [token for token in claim.tokens if own[0].token.start <= token.start < own[-1].token.end]
    if any(token.kind in ("hedge", "negation", "condition") or token.lower in lexicon.UNIVERSALS for token in span):
        return []
    lower = [token for token in span[1:] if token.is_content and token.text.islower()]
    # Several plain words would describe it, and the source would have to bear that out.
    return span if len(lower) <= 1 and not (lower and any(word.case for word in own)) else []


def _names(claim: Reading) -> Iterator[list[Token]]:
    """Each run of capitalised words, with the small words inside a title."""
    for match in _NAME.finditer(claim.text):
        span = [token for token in claim.tokens if match.start() <= token.start and token.end <= match.end()]
        span = list(dropwhile(lambda token: token.kind != "name", span))
        if span and not any(token.kind == "date" for token in span):
            yield span


def _open_reference(source: Reading) -> list[Token]:
    """The "she", "its" or "the company" that opens the first sentence's subject, where nothing before explains it."""
    finite = (segment for segment in source.segments if segment.verb_at is not None and not segment.aside)
    first = next((segment for segment in finite if segment.pronoun or segment.clause.own), None)
    if not first or first.sentence:
        return []
    if first.pronoun:
        verb = first.words[min(first.verb_at or 0, len(first.words) - 1)].token
        found = [token for token in source.tokens if token.key in _PRONOUNS and token.kind == "function"][:1]
        return [t for t in found if t.start < verb.start and not _EMPTY_IT.match(source.text, t.start)]
    own = first.clause.own
    if not own or any(word.token.kind == "name" and not word.case for word in source.words[: own[0].at]):
        return []
    at = source.tokens.index(own[0].token)
    if at and source.tokens[at - 1].key in _POSSESSIVES:
        return [source.tokens[at - 1]]
    alone = len(own) == 1 and own[0].token.lower in lexicon.GENERIC_NOUNS and first.clause.subject == own
    alone &= "(" not in source.after(own[0])
    return source.tokens[at - 1 : at + 1] if alone and own[0].before[-1:] in (("the",), ("this",)) else []


def _short_name(name: list[Token], new: list[Token], source: Reading) -> list[Token]:
    """The "Lee" of "Ann Lee" or the "Yale" of "Yale University", if the source never gives that name another form."""
    kept = [token for token in name if token not in new]
    if len(name) > 4 or any(not token.text[0].isupper() for token in name):
        return []
    forenames = name[: len(new)] == new and all(t.kind == "name" and t.lower not in _NOT_NAMES for t in new)
    if not kept or not (forenames or (new == name[-1:] and new[0].lower in _INSTITUTIONS)):
        return []
    tokens = source.tokens
    spelling = [token.text for token in kept]
    places = [at for at in range(len(tokens)) if [t.text for t in tokens[at : at + len(kept)]] == spelling]
    beside = [tokens[near] for at in places for near in (at - 1, at + len(kept)) if 0 <= near < len(tokens)]
    if not places or any(token.kind == "name" or token.key == "-" for token in beside):
        return []
    return tokens[places[0] : places[0] + len(kept)]
