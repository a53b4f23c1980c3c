"""Changes of form that keep a sentence's meaning."""

import random
import re

from kbc import english
from kbc.text.size import UNSPACED
from kbc.verifier import lexicon

_SAME = """
    often/frequently usually/typically typically/usually mainly/chiefly primarily/mainly approximately/roughly
    roughly/approximately requires/needs required_to/needed_to almost/nearly nearly/almost entire/whole
    quickly/rapidly rapidly/quickly additional/extra multiple/several crucial/vital essential/vital although/though
    whereas/while demonstrates/shows demonstrate_that/show_that allows/permits
    remains/stays remain/stay provides/supplies provide/supply produces/yields produce/yield
    difficult/hard substantially/considerably consistently/reliably purchased/bought began/started begins/starts
    is_able_to/can are_able_to/can in_order_to/to
    due_to/owing_to because_of/owing_to rather_than/instead_of
    cannot/can't does_not/doesn't do_not/don't did_not/didn't doesn't/does_not don't/do_not isn't/is_not aren't/are_not
    can't/cannot won't/will_not didn't/did_not a_lot_of/plenty_of many/numerous mistakes/errors
    methods/techniques approaches/methods big/large
"""
_SYNONYMS = dict(pair.replace("_", " ").split("/") for pair in _SAME.split())
_REPLACEABLE = re.compile(
    rf"(?<![\w'-])(?<!\ba )(?<!\ban )(?<!\bas )(?<!\bhow )(?<!\btoo )(?:{'|'.join(_SYNONYMS)})(?![\w'-])"
)
_SPELLED = {str(value): word for word, value in english.CARDINALS.items() if 2 <= value <= 12}
_FRAMES = (
    "In fact, {}.",
    "Notably, {}.",
    "Indeed, {}.",
    "In addition, {}.",
    "Moreover, {}.",
    "Reportedly, {}.",
    "By one account, {}.",
    "According to one source, {}.",
    "One source notes that {}.",
)
"""Ways in which an article leads into a sentence, none of which adds to it."""
_CLOSINGS = ("{}, according to one account.", "{}, by one account.", "{}, as one source notes.")
_QUOTING = ('"{}"', "“{}”", "«{}»", "„{}“", "{}", "({})")


def reworded(sentence: str, rng: random.Random) -> str:
    sentence = _REPLACEABLE.sub(lambda word: _SYNONYMS[word[0]] if rng.random() < 0.8 else word[0], sentence)
    sentence = re.sub(r"(?<=[a-z] )\d\d?(?= [a-z]{3,}s\b)", lambda number: _SPELLED.get(number[0], number[0]), sentence)
    return re.sub(r"(?<=\d)%(?![\w-])", " percent", sentence) if rng.random() < 0.3 else sentence


def reported(sentence: str, rng: random.Random, passage: str = "", quoting: bool = False) -> str:
    """The sentence in a frame that adds nothing. Quotation marks are one in any language."""
    if quoting:
        return rng.choice(_QUOTING).format(sentence)
    sentence = re.sub(r"^(?:And|But|So|Now|Well)\b,? (.)", lambda opening: opening[1].upper(), sentence)
    continuing = _continuing(sentence, passage)
    if continuing == sentence or re.match(r"\w+(?: \w+){0,2}, ", sentence):
        return rng.choice(_CLOSINGS).format(sentence.removesuffix("."))
    return rng.choice(_FRAMES).format(continuing.removesuffix("."))


def joined(first: str, second: str, passage: str, rng: random.Random, is_english: bool = False) -> str:
    if re.search(f"[{UNSPACED}]。$", first):
        return first + second
    joint = rng.choice(("; ", ", and ")) if is_english else "; "
    return first.rstrip(".।") + joint + _continuing(second, passage)


def _continuing(sentence: str, passage: str) -> str:
    """Without its opening capital, unless that may be a name's."""
    first = re.split(r"[ ,'-]", sentence)[0]
    if first == "I":
        return sentence
    small = first.lower() in lexicon.FUNCTION_WORDS | lexicon.RELATIONS | {*lexicon.HEDGES, *lexicon.UNIVERSALS}
    plural = re.fullmatch(r"[A-Z][a-z]+(?:s|ing|ion)", first) and not re.search(rf"[a-z,] {first}\b", passage)
    ordinary = small or plural or re.search(rf"\b{re.escape(first.lower())}\b", passage)
    second_capital = re.match(r"\S+ [A-Z]", sentence) and not small
    return sentence[0].lower() + sentence[1:] if ordinary and first.istitle() and not second_capital else sentence
