"""The subjects that one source puts forward: by its title, headings, links, definitions and recurring names."""

import re
from collections import Counter
from collections.abc import Iterator

from kbc.compiler.topics.definitions import without_citations
from kbc.compiler.topics.homonyms import senses
from kbc.compiler.topics.long_sources import discussed_names
from kbc.compiler.topics.phrases import HAN, KATAKANA, Token, common_key, joined, key_of, opens_clause, tokenize
from kbc.compiler.topics.words import (
    CALENDAR,
    CONNECTORS,
    DOCUMENT_WORDS,
    FUNCTION_WORDS,
    NAME_PARTS,
    PEOPLES,
    POINTERS,
    VAGUE,
)
from kbc.document import Sentence
from kbc.facts import CompiledSource, Name

_ARTICLE = re.compile(r"(?i)^(?:the|an?|our) (?=\S)")
_NUMBERING = re.compile(r"^(?!\d{4} )(?:\d+(?:\.\d+)*[.)]?|[IVX]+\.) +(?=\D)(?![a-z])")
_DEFINITION = re.compile(r"^(.{1,48}?)(?: \([^()]{1,80}\))?(?: (?:is|are|was) (?:an?|the) | refers to | means |とは)")
_ABBREVIATED = re.compile(r"\(([A-Z][A-Za-z0-9]{1,8})[,;)]")
_EXPANDED = re.compile(r"\b([A-Z]{2,8}) \(([^(),;]{5,70})\)")
_ALSO_CALLED = re.compile(
    r"^([^,()]{2,48}?)(?:, | \()(?:also (?:known as|called)|a\.?k\.?a\.?) (?:the )?[\"“]?([^,()\"”]{2,40}?)[\"”]?[,)]"
)
_JAPANESE_NAME = f"[{KATAKANA}]{{4,}}(?:・[{KATAKANA}]+)*|(?<![{HAN}\\d])[{HAN}]{{4,9}}(?![{HAN}])(?=[はがのをに])"
_IDENTIFIER = re.compile(r"[A-Za-z]{2,}-\d+[a-z]?$")
_LOWER_CASE_WORD = re.compile(r"(?<![\w`./-])[a-zà-öø-ÿ]+(?![\w`/-])")
_LETTER_NAMES = "CDR"
"""Other single capitals are initials, variables and list labels far more often than names."""

_REQUIREMENT_WORDS = {"MUST", "SHOULD", "SHALL", "MAY", "NOT"}
_SHORT = 6000
_UNFIT = FUNCTION_WORDS | CALENDAR
_GENERIC = DOCUMENT_WORDS | VAGUE | _UNFIT
_NO_NAME_ALONE = _GENERIC | NAME_PARTS


def find_names(source: CompiledSource) -> list[Name]:
    facts = source.extraction.facts
    texts = [without_citations(s.text) for s in source.document.sentences if s.kind != "code" and s.is_content]
    prose = " ".join(texts)
    headings = list(dict.fromkeys(heading for fact in facts for heading in fact.section))
    if len(prose) > _SHORT and _is_english(prose):
        running = [without_citations(s.text) for s in source.document.sentences if _is_running_text(s)]
        names = discussed_names(source.title, source.document.author, map(heading_subject, headings), running)
        names += [Name(subject, "title") for subject in _titled(source.title, prose)]
    else:
        names = _names_in_facts(source, headings, prose)
    found = Counter((topic, "model", "") for fact in facts for topic in fact.topics)
    known = {common_key(name.text) for name in names}
    for text in (source.title, *headings, *(text for text in texts if "(" in text or ", also " in text)):
        for name, alias in _aliases(text):
            is_subject = len(prose) <= _SHORT or not known.isdisjoint((common_key(name), common_key(alias)))
            if is_subject and key_of(name) != key_of(alias):
                found[alias, "alias" if len(prose) <= _SHORT else "abbreviation", name] += 1
    found.update((alias, "alias", name) for name, alias in source.extraction.aliases)
    names += [Name(text, kind, count, of) for (text, kind, of), count in sorted(found.items())]
    names = _with_initials(_with_surnames([name for name in names if common_key(name.text)], prose))
    return names + senses(source.title, texts)


def _titled(title: str, prose: str) -> Iterator[str]:
    """The parts of a long source's title that name something, unlike "Position" or "Full Workshop"."""
    parts, folded = title_parts(title), prose.lower()
    for part in parts:
        words = re.findall(r"[^\W\d]+", part.lower())
        is_proper = any(f" {word}" not in prose for word in words)
        is_discussed = (len(words) > 1 or len(parts) == 1) and folded.count(part.lower()) >= 3
        if (is_proper or is_discussed) and _is_specific(part.lower()) and (subject := _subject(part, set(), prose)):
            yield subject


def _is_english(prose: str) -> bool:
    return sum(prose.count(word) for word in (" the ", " and ", " of ", " to ", " is ")) * 300 > len(prose)


def _is_running_text(sentence: Sentence) -> bool:
    return sentence.is_content and sentence.kind in ("prose", "item")


def _names_in_facts(source: CompiledSource, headings: list[str], prose: str) -> list[Name]:
    """A short note has no room for passing remarks, so whatever it names may matter."""
    sentences, facts = source.document.sentences, source.extraction.facts
    lower_case = set(_LOWER_CASE_WORD.findall(" ".join(set(prose.split()))))
    folded = prose.lower()
    found: Counter[tuple[str, str, str]] = Counter()

    def put_forward(text: str, kind: str, of: str = "") -> None:
        if subject := _subject(text, lower_case, prose):
            found[subject, kind, of] += 1

    for part in title_parts(source.title):
        put_forward(part, "title")
    for heading in headings:
        # A subject is spoken of in the text; a heading such as "Open issues" only labels it.
        subject = heading_subject(heading).lower()
        if _is_specific(subject) and folded.count(subject.removesuffix("s")) >= (1 if len(prose) < _SHORT else 3):
            put_forward(heading_subject(heading), "heading")
    for fact in facts:
        if fact.kind == "code":
            continue
        text = without_citations(fact.text)
        tokens = tokenize(text)
        found.update((name, "name", "") for name in set(_capitalised_names(text, tokens, lower_case, fact.kind)))
        found.update((phrase, "phrase", "") for phrase in set(_definite_phrases(text, tokens)))
        if not fact.text.isascii():
            found.update((name, "name", "") for name in set(re.findall(_JAPANESE_NAME, fact.text)))
        for phrase in (phrase for number in fact.sentences for phrase in sentences[number].marked):
            if _is_specific(phrase.lower()) or phrase.istitle():
                put_forward(phrase, "marked")
        if (
            fact.kind != "row"
            and (definition := _DEFINITION.match(fact.text))
            and _is_specific(heading_subject(definition[1]).lower())
        ):
            put_forward(definition[1], "defined")
    return [Name(text, kind, count, of) for (text, kind, of), count in sorted(found.items())]


def title_parts(title: str) -> list[str]:
    """ "PEP 8: Style Guide" names two subjects."""
    return [heading_subject(part) for part in re.split(r": | [-–—|] ", title)]


def heading_subject(heading: str) -> str:
    return _ARTICLE.sub("", _NUMBERING.sub("", re.sub(r" ?[(（][^()（）]*[)）]$", "", heading.strip())))


def _is_specific(phrase: str) -> bool:
    words = common_key(phrase).split()
    return (
        bool(words)
        and words[0] not in VAGUE
        and words[0] != "new"
        and words[-1] not in DOCUMENT_WORDS
        and words[0] not in POINTERS
    )


def _subject(text: str, lower_case: set[str], prose: str) -> str:
    """`text` as a topic's name, or nothing if it does not read as a noun phrase."""
    text = _ARTICLE.sub("", text.strip(" .:：\"“”'")).replace("`", "")
    tokens = tokenize(text)
    if not tokens or re.fullmatch(r"\d+[a-z]{1,2}", text) or tokens[0][0] or tokens[-1][1] != len(text):
        return ""
    words = [word for _, _, word in tokens]
    if not text.isascii() and " " not in text and len(words) > 1:
        return text if len(text) <= 10 and all(joined(text, tokens, at) for at in range(1, len(words))) else ""
    if len(words) > 5 or not all(joined(text, tokens, at) for at in range(1, len(words))) or re.search(r"[/@_]", text):
        return ""
    if any(word.stem in _UNFIT and (word.stem != "of" or word in (words[0], words[-1])) for word in words):
        return ""
    if all(word.stem in _GENERIC or not any(map(str.isalpha, word.stem)) for word in words):
        return ""
    if words[0].stem in POINTERS and len(words) > 1 and (len(words[1].stem) < 3 or words[1].stem[0].isdigit()):
        return ""
    if len(words) == 1 and (
        (len(text) == 1 and text not in _LETTER_NAMES) or re.search(r"\.(?:com|org|md|txt|html)$", text)
    ):
        return ""
    # A heading's capitals say nothing; the running text shows how the phrase is written.
    if text.lower() != text and (text.lower() in lower_case or (len(words) > 1 and text.lower() in prose)):
        return text if text.isupper() else text.lower()
    return text


def _capitalised_names(text: str, tokens: list[Token], lower_case: set[str], kind: str) -> Iterator[str]:
    at = 0
    while at < len(tokens):
        start, _, word = tokens[at]
        if not word.exact[0].isupper() or text[start] == "`":
            if _IDENTIFIER.match(word.exact) or (
                text[start] == "`" and re.fullmatch(r"(?:[A-Z][a-z]+){2,}", word.exact)
            ):
                yield word.exact
            at += 1
            continue
        end = _end_of_name(text, tokens, at)
        run, at = tokens[at:end], end
        if kind == "row" and text[run[-1][1] : run[-1][1] + 1] == ":":
            continue
        opening = opens_clause(text, start) and run[0][2].exact.istitle() and len(run[0][2].exact) > 1
        if opening and (run[0][2].exact.lower() in lower_case or run[0][2].stem in _GENERIC):
            run, opening = run[1:], False
        while run and (run[0][2].stem in _UNFIT or run[0][2].stem in CONNECTORS) and not run[0][2].exact[1:].isupper():
            run, opening = run[1:], False
        while len(run) > 1 and run[-1][2].exact in _REQUIREMENT_WORDS:
            run = run[:-1]
        if run and _is_name(run, opening, lower_case):
            yield text[run[0][0] : run[-1][0] + run[-1][2].length] if len(run) > 1 else run[0][2].exact


def _end_of_name(text: str, tokens: list[Token], at: int) -> int:
    """Capitalised words, with "of" or "van" between them, or one such word and its number."""

    def continues(position: int) -> bool:
        previous = tokens[position - 1]
        possessive = previous[1] - previous[0] > previous[2].length
        return joined(text, tokens, position) and not possessive and text[tokens[position][0]] != "`"

    end = at + 1
    while continues(end):
        word = tokens[end][2].exact
        if word[0].isupper() and word != "I":
            end += 1
        elif word in CONNECTORS and continues(end + 1) and tokens[end + 1][2].exact.istitle():
            end += 2
        elif re.fullmatch(r"\d+(?:\.\d+)?", word) and _takes_number(tokens[end - 1][2].exact, word):
            return end + 1
        else:
            break
    return end


def _takes_number(name: str, number: str) -> bool:
    return (name.isupper() and len(name) > 1) or "." in number or len(number) <= 2


def _is_name(run: list[Token], opening: bool, lower_case: set[str]) -> bool:
    words = [word for _, _, word in run]
    if (
        len(words) > 6
        or not words[0].exact[0].isalpha()
        or any(word.stem in CALENDAR for word in words if word.exact.istitle() or len(words) == 1)
    ):
        return False
    if len(words) > 1:
        points = words[-2].stem in POINTERS and (len(words[-1].stem) < 3 or words[-1].stem[0].isdigit())
        numbered_word = words[1].stem[0].isdigit() and words[0].exact.lower() in lower_case and words[0].exact.istitle()
        adjective = words[-1].stem in PEOPLES and all(word.stem in NAME_PARTS for word in words)
        return not (points or numbered_word or adjective or all(word.stem in _GENERIC for word in words))
    word = words[0]
    if len(word.exact) == 1:
        return word.exact in _LETTER_NAMES
    if ("-" in word.exact and word.exact.rpartition("-")[2].islower()) or re.fullmatch(r"[IVX]+|.*[_@].*", word.exact):
        return False
    if not word.exact.istitle() or not word.exact.isalpha():
        shouted = (
            word.exact.isupper() and (len(word.exact) > 6 or word.exact.lower() in lower_case) and len(word.exact) > 2
        )
        return not shouted and (word.stem not in _NO_NAME_ALONE or word.exact == "US")
    return not opening and word.exact.lower() not in lower_case and word.stem not in _NO_NAME_ALONE


def _definite_phrases(text: str, tokens: list[Token]) -> Iterator[str]:
    """Two lower-case words between "the" and the end of the noun phrase: "the main mirror is"."""
    for at in range(len(tokens) - 2):
        if tokens[at][2].stem != "the" or not (joined(text, tokens, at + 1) and joined(text, tokens, at + 2)):
            continue
        first, last = tokens[at + 1][2], tokens[at + 2][2]
        phrase = text[tokens[at + 1][0] : tokens[at + 2][0] + last.length]
        ends = not joined(text, tokens, at + 3) or tokens[at + 3][2].stem in FUNCTION_WORDS
        ends = ends or tokens[at + 3][2].exact.endswith(("s", "ed"))
        if not ends or not re.fullmatch(r"[a-z]{3,} [a-z]{3,}", phrase) or last.exact.endswith(("ed", "ly", "ing")):
            continue
        if (
            first.stem not in _UNFIT
            and first.stem not in VAGUE
            and first.stem != "new"
            and last.stem not in _GENERIC
            and last.stem == last.exact
        ):
            yield phrase


def _aliases(text: str) -> Iterator[tuple[str, str]]:
    for match in _ABBREVIATED.finditer(text):
        words = text[: match.start()].split()[-10:]
        expansions = (" ".join(words[start:]) for start in reversed(range(len(words))))
        if name := next((name for name in expansions if _abbreviates(match[1], name)), None):
            yield name, match[1]
    yield from ((match[2], match[1]) for match in _EXPANDED.finditer(text) if _abbreviates(match[1], match[2]))
    if match_also := _ALSO_CALLED.match(text):
        name, alias = (_subject(part, set(), "") for part in match_also.groups())
        if name and alias:
            yield name, alias


def _abbreviates(short: str, name: str) -> bool:
    letters = short.removesuffix("s").upper()
    words = re.split(r"[ -]", name)
    if len(words) < 2 or not all(word.isalnum() for word in words) or words[0].lower() in FUNCTION_WORDS:
        return False
    initials = "".join(word[0] for word in words if word.lower() not in FUNCTION_WORDS)
    return letters in (initials.upper(), "".join(word[0] for word in words).upper())


def _with_surnames(names: list[Name], prose: str) -> list[Name]:
    """In a source that names "Ada Okafor", a bare "Okafor" is she. "The Peruvian Amazon" is nobody's name."""
    full: dict[str, list[str]] = {}
    for name in names:
        words = name.text.split()
        personal = all(word.istitle() and word.isalpha() and word.lower() not in _NO_NAME_ALONE for word in words)
        if name.kind == "name" and 2 <= len(words) <= 3 and personal and f"the {name.text}" not in prose:
            full.setdefault(words[-1], []).append(name.text)
    for name in names:
        if name.kind == "name" and len(full.get(name.text, ())) == 1:
            name.kind, name.of = "short", full[name.text][0]
    return names


def _with_initials(names: list[Name]) -> list[Name]:
    """In a source that names the "European Union", "EU" is the same, although nobody spells that out.

    Only for bodies and places: two letters match some person's name by chance too often.
    """
    full: dict[str, list[str]] = {}
    for name in names:
        words = name.text.split()
        if name.kind == "name" and len(words) > 1 and all(map(str.istitle, words)) and words[0].lower() in NAME_PARTS:
            full.setdefault("".join(word[0] for word in words), []).append(name.text)
    for name in names:
        if name.kind == "name" and len(full.get(name.text, ())) == 1:
            name.kind, name.of = "alias", full[name.text][0]
    return names
