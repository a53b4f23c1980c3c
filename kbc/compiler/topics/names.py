"""The subjects that one source puts forward: by its title, headings, links, definitions and recurring names."""

import re
from collections import Counter
from collections.abc import Iterator

from kbc.compiler.topics.capitals import LETTER_NAMES, capitalised_names, with_initials, with_surnames
from kbc.compiler.topics.definitions import without_citations
from kbc.compiler.topics.homonyms import senses
from kbc.compiler.topics.long_sources import discussed_names
from kbc.compiler.topics.phrases import HAN, KATAKANA, Token, common_key, joined, key_of, tokenize
from kbc.compiler.topics.words import (
    DOCUMENT_WORDS,
    FUNCTION_WORDS,
    GENERIC,
    POINTERS,
    UNFIT,
    VAGUE,
)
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
_LOWER_CASE_WORD = re.compile(r"(?<![\w`./-])[a-zà-öø-ÿ]+(?![\w`/-])")

_SHORT = 6000


def find_names(source: CompiledSource) -> list[Name]:
    facts = source.extraction.facts
    content = [sentence for sentence in source.document.sentences if sentence.kind != "code" and sentence.is_content]
    texts = [without_citations(sentence.text) for sentence in content]
    prose = " ".join(texts)
    headings = list(dict.fromkeys(heading for fact in facts for heading in fact.section))
    if len(prose) > _SHORT and _is_english(prose):
        running = [text for text, sentence in zip(texts, content, strict=True) if sentence.kind != "row"]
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
    names = with_initials(with_surnames([name for name in names if common_key(name.text)], prose))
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
    for fact in (fact for fact in facts if fact.kind != "code"):
        text = without_citations(fact.text)
        tokens = tokenize(text)
        found.update((name, "name", "") for name in set(capitalised_names(text, tokens, lower_case, fact.kind)))
        found.update((phrase, "phrase", "") for phrase in set(_definite_phrases(text, tokens)))
        found.update((name, "name", "") for name in set(() if text.isascii() else re.findall(_JAPANESE_NAME, text)))
        for phrase in (phrase for number in fact.sentences for phrase in sentences[number].marked):
            if _is_specific(phrase.lower()) or phrase.istitle():
                put_forward(phrase, "marked")
        if fact.kind != "row":
            put_forward(_defined_subject(fact.text), "defined")
    return [Name(text, kind, count, of) for (text, kind, of), count in sorted(found.items())]


def _defined_subject(sentence: str) -> str:
    found = _DEFINITION.match(sentence)
    return found[1] if found and _is_specific(heading_subject(found[1]).lower()) else ""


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
    if any(word.stem in UNFIT and (word.stem != "of" or word in (words[0], words[-1])) for word in words):
        return ""
    if all(word.stem in GENERIC or not any(map(str.isalpha, word.stem)) for word in words):
        return ""
    if words[0].stem in POINTERS and len(words) > 1 and (len(words[1].stem) < 3 or words[1].stem[0].isdigit()):
        return ""
    if len(words) == 1 and (
        (len(text) == 1 and text not in LETTER_NAMES) or re.search(r"\.(?:com|org|md|txt|html)$", text)
    ):
        return ""
    # A heading's capitals say nothing; the running text shows how the phrase is written.
    if text.lower() != text and (text.lower() in lower_case or (len(words) > 1 and text.lower() in prose)):
        return text if text.isupper() else text.lower()
    return text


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
            first.stem not in UNFIT
            and first.stem not in VAGUE
            and first.stem != "new"
            and last.stem not in GENERIC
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
