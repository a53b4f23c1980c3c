"""Which words of a question say what it is about, and which only make it a question."""

import re

from kbc.text.language import FUNCTION_WORDS
from kbc.text.terms import content_terms, ideographs, terms

_FRAME_WEIGHT = 0.3
_IDEOGRAPH_WEIGHT = 0.6
_ACROSS_WORDS = 0.15

SURVEY = (
    r"\bwhat (?:do|does|did|have) (?:all )?(?:my|our|the) (?:sources|notes|documents|docs|papers|files|authors)"
    r" (?:have to )?(?:say|said|tell \w+|think) (?:about|on|of)\b|\bwhat (?:do (?:we|you|i) know|is known) about\b"
    r"|\b(?:which|what) (?:of my )?(?:sources|notes|documents) (?:mention|discuss|cover|talk about)\b"
    r"|\bwas sagen (?:meine|die) (?:quellen|notizen) (?:über|zu[mr]?)\b|что (?:говорят|пишут) (?:мои )?источники"
    r"|(?:我的)?(?:资料|笔记|来源)[里中]?(?:是)?(?:怎么|如何)(?:说|看|讲)"
)
"""Asks what each source has on a subject."""

# Words that make a request of a subject. They are no part of what is asked.
_REQUEST = (
    rf"{SURVEY}|\bplease\b|\btell me\b|\bdo(?:es)? (?:the|my|our) \w+ say about\b|\baccording to\b"
    r"|^\s*(?:(?:can|could) you |please )?(?:explain|describe|define|summari[sz]e)\b"
)
# Words that shape a question or point at a source, and that its answer need not repeat.
_FRAME = (
    r"\bhow (?:many |much )?(?:long|old|far|large|big|heavy|tall|high|wide|deep|fast|often|well|frequently)\b"
    r"|\b(?:what|which) (?:year|century|decade|date|month)\b|\b(?:type|kind|sort|name|example)s? (?:of|for)\b"
    r"|\b(?:called|happen(?:s|ed)?|difference|differ|compared?|versus|vs|between|instead)\b|^\s*(?:list|name|show)\b"
    r"|\b(?:works?|means?|stands? for|weigh)\W*$"
    r"|\b(?:says?|said|thinks?|thought|believes?|use[sd]?|gets?|got|makes?|made)\b"
    r"|\b(?:paper|talk|video|interview|article|post|podcast|proposal|study)\b|\b\w+n't\b"
    r"|\bwie (?:lange?|hoch|groß|schwer|alt|oft|weit|breit|tief)\b|\b(?:bedeutet|heißt|означает|называется)\b"
)
_CHINESE_ASKING = (
    "为什么|為什麼|为何|什么时候|什麼時候|什么是|什麼是|是什么|是什麼|什么意思|什么样|什么|什麼"
    "|怎么样|怎么办|怎么|怎麼|怎样|如何"
    "|哪些|哪个|哪里|哪儿|哪一?|多少|多久|多[长大高重远]|几[个种]?|是谁|谁|誰|是否|是不是|有没有|请问|介绍一下|[吗嗎呢]"
)
# Jieba's tags for pronouns, particles, prepositions, conjunctions and punctuation.
_CHINESE_GRAMMAR_TAGS = ("r", "u", "y", "p", "c")
_CHINESE_LIGHT_WORDS = frozenset(
    ["是", "有", "要", "会", "能", "可以", "应该", "需要", "用", "做", "个", "中", "里", "上", "都", "一个"]
)
_KOREAN_ASKING = (
    r"(?<!\S)(?:무엇|뭐|뭔|무슨|어떤|어느|어떻게|언제|어디|누구|누가|왜|얼마|몇|며칠)\S*"
    r"|(?<!\S)(?:수|것|있나요|하나요)(?!\w)"
)
_KOREAN_ENDING = (
    r"(?<=\w)(?:[하되]나요|[하되]려면|[합됩입습]니까|인가요|[이]?란|나요|까요|가요|려면|에서는?"
    r"|으로|에게|부터|까지|하는|되는"
    r"|[은는이가을를의에와과로도])(?!\w)"
)


def subject_terms(text: str, language: str) -> dict[str, float]:
    """The terms that a question is about, in order, each with how much it counts beside its rarity."""
    lower = text.lower().replace("’", "'")
    asked = re.sub(_REQUEST, " ", lower)
    if language == "chinese":
        found = _chinese_terms(asked)
    elif language == "korean":
        found = _korean_terms(asked)
    else:
        found = _spaced_terms(asked, language)
    return found or dict.fromkeys(content_terms(text) or terms(text), 1.0)


def _spaced_terms(text: str, language: str) -> dict[str, float]:
    if function_words := FUNCTION_WORDS.get(language):
        text = re.sub(r"\w+", lambda word: " " if word[0] in function_words else word[0], text)
    plain = set(content_terms(re.sub(_FRAME, " ", text)) + ideographs(text))
    return {
        term: _script_weight(term) if term in plain else _FRAME_WEIGHT
        for term in content_terms(text) + ideographs(text)
    }


def _script_weight(term: str) -> float:
    """Japanese writes its grammar in hiragana, so a pair of characters counts less for each of those."""
    if term.isascii():
        return 1
    if "何" in term or "誰" in term:
        return 0.1
    if len(term) == 1:
        return _IDEOGRAPH_WEIGHT
    return (1, 0.45, 0.25)[sum("\u3041" <= letter <= "\u309f" for letter in term[:2])]


def _chinese_terms(text: str) -> dict[str, float]:
    """The index has every pair of characters. Of a question's pairs, those count that lie within one of its words."""
    import rjieba

    plain = re.sub(_CHINESE_ASKING, " ", text.encode(errors="replace").decode())
    words = [
        " " if tag.startswith(_CHINESE_GRAMMAR_TAGS) or word in _CHINESE_LIGHT_WORDS else word
        for word, tag in rjieba.tag(plain)
    ]
    inside = {term for word in words for term in terms(word)}
    found = {
        term: 1.0 if term.isascii() else _script_weight(term) * (1 if term in inside else _ACROSS_WORDS)
        for term in content_terms("".join(words))
    }
    # A character counts fully only as a word of its own, but it also links words of like meaning.
    return {
        letter: _IDEOGRAPH_WEIGHT if letter in inside else _FRAME_WEIGHT for letter in ideographs("".join(words))
    } | found


def _korean_terms(text: str) -> dict[str, float]:
    """A word begins with its root, so its first pair of syllables counts most."""
    found: dict[str, float] = {}
    for word in re.sub(_KOREAN_ENDING, "", re.sub(_KOREAN_ASKING, " ", text)).split():
        for place, term in enumerate(content_terms(word)):
            found[term] = 1 if place == 0 or term.isascii() else 0.5
        found |= dict.fromkeys(ideographs(word), _FRAME_WEIGHT)
    return found


def names_in(text: str, language: str) -> list[tuple[str, ...]]:
    """The terms of each word that is written as a name. German writes every noun so, which leaves only odd capitals."""
    capitalised = "" if language == "german" else r"(?<=[^.?!] )[A-ZА-Я][\w-]+|"
    words = re.findall(rf"{capitalised}\b[A-Za-z]+[A-Z][\w-]*|[ァ-ヶー]{{2,}}", text)
    return [tuple(terms(word)) for word in words if content_terms(word)]


def head_terms(text: str) -> set[str]:
    """The sort of thing asked for: "font" in "Which font is it set in?", "file size" in "What is the file size of…"."""
    asking = r"\b(?:how many|how much|which|what(?: is the| was the)?) ((?:[\w-]+ ){1,3}?)"
    found = re.search(
        rf"{asking}(?:is|are|was|were|do|does|did|can|could|has|have|had|will|should|must|of)\b", text.lower()
    )
    return set(content_terms(found[1])) if found else set()


def noun_terms(text: str) -> set[str]:
    """English words that follow an article, a preposition or "which". A source rewords a verb sooner than these."""
    marks = r"(?:\b(?:an?|the|of|on|in|for|per|with|at|from|many|much|which|what|its|his|her|their|my)|'s)"
    return set(content_terms(" ".join(re.findall(rf"{marks} (?=([\w-]+))", text.lower()))))
