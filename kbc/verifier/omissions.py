"""Objects to a shortening that says more than its source: a dropped condition, alternative or restriction."""

import re
from collections.abc import Iterable, Iterator

from kbc.verifier import lexicon
from kbc.verifier.alignment import Alignment
from kbc.verifier.reading import Reading, Word
from kbc.verifier.result import Objection
from kbc.verifier.scopes import is_condition, operators
from kbc.verifier.tokens import stem, stems
from kbc.verifier.verbs import is_adverb, is_past

_SUPERLATIVE = re.compile(r"(?!\w*(?:forest|interest|quest|harvest|priest)$|(?:con|pro)test|\w+thwest)\w{3,}est")
_CIRCUMSTANCES = frozenset(map(stem, ("in", "on", "at", "for", "with", "under", "above", "below", "during", "after")))


def omissions(alignment: Alignment) -> Iterator[Objection]:
    # A sentence that only supplies the subject's name has nothing to lose.
    names = [found for word, found in alignment.pairs.items() if word.early and found.token.kind == "name"]
    parts = {found.segment.part for found in alignment.used}
    stating = {found.segment.sentence for found in alignment.used if found not in names}
    for found in alignment.source.words:
        if found.segment.part not in parts:
            continue
        if is_condition(found) and (found.segment.sentence in stating or not stating):
            yield from _condition(alignment, found)
        if found in alignment.used:
            yield from _restrictions(alignment, found)
        else:
            yield from _modifier(alignment, found)
            yield from _circumstance(alignment, found)
    yield from _alternatives(alignment)
    yield from _subjects(alignment)
    yield from _settings(alignment)


def _require(alignment: Alignment, words: Iterable[Word], rule: str, final: bool = True) -> Iterator[Objection]:
    dropped = [word for word in words if word not in alignment.used and not word.segment.aside]
    if dropped:
        # A claim with new words may have reworded them.
        final = (final and len(dropped) > len(alignment.missing)) or alignment.only_cuts
        reason = f'the claim drops "{alignment.source.quote(dropped)}", which limits what the source says'
        yield Objection(rule, reason, final=final)


def _governed(alignment: Alignment, operator: Word) -> list[Word]:
    over = operators(alignment.source)
    return [word for word in alignment.source.words if any(op.word is operator for op in over.get(word, ()))]


def _condition(alignment: Alignment, found: Word) -> Iterator[Objection]:
    if found.token.key in ("whether", "otherwise"):
        return
    stated = [found, *_governed(alignment, found)]
    said = [word for word in alignment.used if not word.early]
    if said and not alignment.near_copy and all(_stands_apart(alignment, word, found) for word in said):
        return
    if found not in alignment.used:
        yield Objection("condition", f'the claim drops the condition "{alignment.source.show(stated)}"')
    else:
        yield from _require(alignment, stated, "condition")


def _stands_apart(alignment: Alignment, word: Word, condition: Word) -> bool:
    """In "A if B, and it never C", the condition is not about C."""
    if word.segment.part != condition.segment.part:
        return True
    host = alignment.source.previous(condition)
    if not host or host.early or host.segment.part != condition.segment.part:
        return False
    later = (segment for segment in alignment.source.segments if condition.at < segment.words[0].at <= word.at)
    return any(segment.has_subject and "," in segment.openers and segment.openers & {"and", "but"} for segment in later)


def _restrictions(alignment: Alignment, found: Word) -> Iterator[Objection]:
    """Both "not on Windows" and "the largest in Spain" grow when they are cut short."""
    token = found.token
    later = [word for word in found.segment.words if word.at > found.at]
    ranks = token.lower in lexicon.RANKING or token.key == "all" or (token.is_value and token.key.endswith("th"))
    superlative = token.kind == "word" and bool(found.determiner) and _SUPERLATIVE.fullmatch(token.lower) is not None
    if (token.kind == "negation" and token.lower != "non") or token.lower in ("lack", "absence"):
        yield from _require(alignment, later, "negation")
    elif token.lower in ("too", "enough"):
        yield from _require(alignment, [word for word in later if word.case in ("to", "for")][:1], "condition")
    elif ranks or superlative:
        following = alignment.source.next(found)
        if superlative and following and following.before == ("and",):
            # "The largest and oldest dome in Leeds".
            found = following.phrase[-1]
            later = [word for word in found.segment.words if word.at >= found.at]
        field = [word for word in later if word in found.phrase]
        beyond = later[len(field) : len(field) + 1]
        if beyond and beyond[0].case in ("in", "of", "to") and not beyond[0].token.is_value:
            field += beyond[0].phrase
        # "The first town to have trams" is not the first town.
        field += [word for word in later if word.verb and word.case == "to" and word.follows is found.follows][:1]
        rank = [word for word in found.phrase if word.at == found.at - 1 and word.token.kind == "number"]
        yield from _require(alignment, rank + field, "hedge")


def _modifier(alignment: Alignment, found: Word) -> Iterator[Objection]:
    following = alignment.source.next(found)
    if not following:
        return
    text = found.token.lower
    modified = following.phrase if is_adverb(found.token) else [word for word in found.phrase if word.at > found.at]
    used = any(word in alignment.used for word in modified)
    if text in lexicon.NEGATIONS and found.token.kind == "name":
        if following in alignment.used:
            yield Objection("negation", f'the claim drops the source\'s "{found.token.text}"')
    elif text in lexicon.PLACING:
        used = following in alignment.used and following.token.kind == "name" and following in found.phrase
    elif not is_adverb(found.token):
        # The claim may have the noun as a verb: "plays chess" for "a former chess player".
        as_verb = used and any(modified[-1].token.lower.startswith(word.token.key) for word in alignment.missing)
        kept = used and (as_verb or modified[-1] in alignment.used)
        used = kept and (text, modified[-1].token.lower) != ("fictional", "character")
    if text == "originally" and following.verb and all(word.clause.past for word in alignment.pairs):
        return
    if used and text in lexicon.ALTERING | lexicon.PLACING:
        yield Objection("hedge", f'the claim drops the source\'s "{found.token.text}"')
    counted = following in alignment.used and following.token.is_value and following in found.phrase
    if counted and (found.token.key == "all" or found.token.kind == "symbol"):
        yield Objection("unit", f'the claim drops "{found.token.text}" before {following.token.text}')


def _circumstance(alignment: Alignment, found: Word) -> Iterator[Objection]:
    """What happened in Rome happened, but what fails on Windows does not simply fail."""
    clause, previous = found.clause, alignment.source.previous(found)
    if found is not found.phrase[0] or found.case not in _CIRCUMSTANCES or found.segment.aside:
        return
    # "Was rare in the north" tells of no event.
    quality = clause.copular and previous and previous.token.text.islower() and not (previous.case or found.early)
    if clause.past and not quality:
        return
    if any(word in alignment.used for word in found.phrase) or found in clause.own:
        return
    if found.follows and is_past(found.follows.token) and all(word.clause.past for word in alignment.pairs):
        return  # "Is a club founded in 1990 in Leeds" tells of an event too.
    if any(word.case == found.case and _is_listed_with(alignment, word, found) for word in alignment.used):
        return
    predicate = [word for word in alignment.used if word.clause is clause and not word.early]
    if not predicate or (clause.copular and any(word.determiner and not word.case for word in predicate)):
        return
    if previous and previous.token.lower in lexicon.RELATIONS:
        previous = alignment.source.previous(previous)
    bare = previous and (previous.verb or previous.token.is_value or (clause.copular and not previous.case))
    if (found.early and found.token.kind != "date") or (bare and previous in alignment.used and not found.early):
        yield from _require(alignment, found.phrase, "condition")


def _is_listed_with(alignment: Alignment, word: Word, first: Word) -> bool:
    """Whether both are names in one list, as in "on Windows and Linux" or "in Leeds, England"."""
    between = alignment.source.words[first.at : word.at + 1]
    names = all(one.token.kind == "name" and lexicon.PREPOSITIONS.isdisjoint(one.before) for one in between[1:])
    return names and word.at > first.at and word.segment is not first.segment


def _settings(alignment: Alignment) -> Iterator[Objection]:
    """General statements hold only "in rooms where …" or "taken with food, …"."""
    source, used = alignment.source, alignment.used
    said = {found.clause for found in used if not found.early and not found.clause.past}
    for segment in source.segments:
        first = segment.words[0]
        host = source.previous(first)
        if "where" in segment.openers and host and segment.clause in said:
            yield from _require(alignment, host.phrase, "condition")
        opens = is_past(first.token) and not (host and host.segment.part == segment.part) and not segment.auxiliaries
        general = not any(word.token.text[0].isupper() or word.token.is_value for word in segment.words[1:])
        subject = segment.clause.subject
        general &= all(word.token.kind != "name" for word in subject)
        if opens and general and not first.before and any(clause.subject is subject for clause in said):
            yield from _require(alignment, segment.words, "condition")


def _alternatives(alignment: Alignment) -> Iterator[Objection]:
    source, used = alignment.source, alignment.used
    for segment in source.segments:
        first = segment.words[0]
        other = source.previous(first)
        restates = "," in segment.openers and (first.token.bound, first.token.unit) == ("about", "%")
        if "or" in segment.openers and other and not (segment.aside or restates or _is_a_choice(source, other)):
            sides = [any(word in used for word in side.phrase) for side in (other, first)]
            if sides[0] != sides[1] and (sides[0] or first in used):
                dropped = source.show((first if sides[0] else other).phrase)
                yield Objection("hedge", f'the claim drops the alternative "{dropped}"')
    if any(token.key == "respectively" for token in source.tokens):
        parts = {word.segment.part for word in used}
        paired = {word.segment.part for word in source.words if "respectively" in source.after(word)} & parts
        yield from _require(alignment, (word for word in source.words if word.segment.part in paired), "roles")


def _is_a_choice(source: Reading, word: Word) -> bool:
    """What can be paid by card or cheque can be paid by card."""
    return not word.early and [operator.key for operator in operators(source).get(word, ())] == ["can"]


def _subjects(alignment: Alignment) -> Iterator[Objection]:
    """What holds for unsigned packages, or for users who paid, does not hold for packages or users."""
    source, used = alignment.source, alignment.used
    for clause in dict.fromkeys(found.clause for found in source.words if found in used and not found.early):
        heads = [word for word in clause.own if word in used and word is word.phrase[-1] and not word.case]
        if not heads or heads[0].token.kind == "name":
            continue
        denied = any(word.token.kind == "negation" for word in alignment.claim.words)
        if heads[0].determiner in ("a", "an") and clause.past and not (clause.copular or denied):
            continue  # If a man with a lamp came, a man came.
        definite = heads[0].determiner not in ("", "a", "an")
        limits = [word for word in clause.own if word.is_noun and not (definite and word.token.is_value)]
        following = source.next(clause.own[-1])
        if following and following.segment.openers and following.segment.openers <= lexicon.RELATIVES:
            # Where the clause's end is not known, the main verb may be in it.
            limits += following.segment.words[: 1 if following.clause is clause else None]
        limits = [word for word in limits if word.token.key not in stems(frozenset(lexicon.UNIVERSALS))]
        yield from _require(alignment, limits, "condition", final=not definite)
