"""The kind of answer that a question asks for, and whether a sentence holds one."""

import re
from dataclasses import dataclass
from functools import cache

from kbc.english import AMOUNTS, CARDINALS, MONTH_NAMES, SCALES, UNIT_SIZES, UNITS, WEEKDAY_NAMES
from kbc.query.definitions import Term, term_to_define
from kbc.query.wording import SURVEY
from kbc.text.terms import content_terms

# The kind whose words come first in the question is the one asked for, and among equals the first here.
_ASKS = {
    "mass": r"\bhow heavy\b|\bhow much\b.*\bweigh|\bwhat is the (?:weight|mass) of|\bwie schwer\b|有多重",
    "length": r"\bhow (?:tall|wide|deep|thick|high)(?= (?:is|are|was|were)\b)|\bwhat is the (?:height|width|depth) of",
    "money": r"\bhow much\b.*\b(?:costs?|paid|pay)\b(?<!in the cost)|\bwhat does\b.*\bcost\b|\bwie teuer\b|多少钱",
    "duration": r"\bhow (?:long|often|frequently|soon)\b|\bwie (?:lange?|oft)\b|как (?:долго|часто)|多久|多长时间",
    "quantity": (
        r"\bhow (?:many|much|old|far|large|big|tall|high|wide|deep|fast|accurate|late)\b"
        r"|\bwhat (?:percent|percentage|share|proportion|fraction)\b|\bwie (?:viele?|hoch|groß|alt|weit|breit|tief)\b"
        r"|\b(?:combien|cuánt[oa]s?|quant[oaie]s?|hoeveel|сколько)\b|多少|多[大高远]|几[个种次天年]|얼마|몇|며칠"
        r"|いくつ|いくら|どの[くぐ]らい|何[人%％個回歳種度位キメ]"
    ),
    "date": (
        r"\bwhen (?:did|was|were|is|are|does|do|will|has)\b|\b(?:what|which) (?:year|date|century|decade|month|day)\b"
        r"|\bwhen\W*$|\bwann\b|^\W*(?:quand|cuándo|quando|wanneer|когда)\b|каком году|いつ|何年|何月|何世紀"
        r"|何时|什么时候|哪一?[年天]|언제"
    ),
    "reason": (
        r"\b(?:why|how come|warum|wieso|weshalb|wozu|pourquoi|por qué|perché|waarom|почему|зачем)\b"
        r"|なぜ|理由|为什么|為什麼|为何|(?<!\S)왜"
    ),
    "person": r"\b(?:who|whom|whose|wer)\b|^\W*(?:qui|quién|chi|quem|кто)\b|誰|谁|누가|누구",
    "place": r"\b(?:where|wo|где)\b",
    "list": (
        r"\b(?:what|which)(?: are| were)?(?: the| \S+(?: \S+)?'s)? (?:two|three|four|five|six|seven)\b"
        r"|^\W*list\b|哪些"
    ),
    "name": r"\b(?:what|which)\b.*\b(?:called|named?|nickname|term|known as)\b|呼[ぶば]|何と|叫什么",
    "": r"\b(?:what|which|how|wie|welche\w*|что|как\w*)\b|^\W*(?:is|are|was|do|does|did|can|should)\b|[?？]",
}
_OPENS_A_QUESTION = r"(?:wh(?:at|ich|om?|ose|y)|how|list|tell me|explain|define|(?:when|where) (?:did|does|is|was))\b"
_WANTED = {
    "mass": "a weight",
    "length": "a length",
    "money": "a price",
    "duration": "a time or a length",
    "quantity": "a figure",
    "date": "a date or a time",
    "reason": "a reason",
    "person": "a person",
    "definition": "a definition",
}
_MEASURES = ("mass", "length", "money", "duration", "quantity")
_NUMBER_WORDS = "|".join(sorted({*CARDINALS, *SCALES, *AMOUNTS}))
_NUMBER = rf"(?<![\w.:-])(?!\d\d?:\d\d)\d[\d,.]*|(?<![\x00-\x7f])\d[\d,.]*|\b(?i:{_NUMBER_WORDS})\b(?! of\b(?<=ne of))"
_OTHER_NUMBERS = (
    r"[一二两三四五六七八九十百千万亿半]|\b(?:zwei|drei|vier|fünf|sechs|zehn|zwölf|deux|trois|dos|tres"
    r"|дв[ае]|двух|тр[иё]х?|четыр\w+|пят[ьи])\b"
)
_PERIOD = (
    r"(?i:\b(?:seconds?|minutes?|hours?|days?|nights?|weeks?|months?|years?|decades?|centur\w+"
    r"|daily|\w+(?:ennial|annual)\w*|annual\w*|hourly|nightly|weekly|monthly|yearly|once|until|every|each|never|always)\b)"
)
_DATE = (
    r"(?<!\d)(?:1\d|20)\d\d|\d(?:th|st|nd|rd)\b|\d ?(?:BC|AD|[ap]m|[年月日世년월일시])|\d:\d\d"
    rf"|\b(?:{'|'.join(MONTH_NAMES + WEEKDAY_NAMES)})s?\b|요일|[周天]|[一二三四五六七八九十][年月日号点]"
)
_OCCASION = (
    r"(?i)\b(?:when|whenever|if|after|before|during|once|until|since|while|ago"
    r"|as soon as)\b|\d|\b(?:at|on|in|every|each|last|next) (?:\w+ ){0,2}"
    r"(?:dusk|dawn|noon|night|day|morning|evening|week|weekend|month|year|spring|summer|autumn|winter|start|end|time)"
)
_REASON = (
    r"(?i)\b(?:because|cuz|due to|since|so that|in order to|reasons?|as a result|thanks to|owing to"
    r"|that's why|therefore"
    r"|weil|denn|deshalb|daher|damit|wegen|parce|car|porque|perché|omdat|потому|поскольку|так как|чтобы|из-за)\b"
    r"|ため|理由|因为|因為|由于|为了|原因|所以|因此|때문|위해|므로"
)
_IMPLIED_REASON = (
    r"(?i)\b(?:so|thus|hence|why|as(?! well)|for|to [a-z]+|if|but|too|otherwise|would|\w+n't|not|no"
    r"|(?:allow|mean|make|help|ensure|prevent|avoid|cause|give|lead)\w*|rationale|motivation)\b|[:;—]|, \w+ing\b"
)
_ROLE = (
    r"\b(?:I|[Ww]e|[a-z]{3,}(?:[eo]r|ist|ian|[ae]nt|ee|m[ae]n|ary)s?|people|staff|team|council|board|child\w*"
    r"|users?|you|\w*(?:one|body)|[a-z]+ (?:group|party|family|government|army|company))\b|\bby (?:the|an?) "
)
_NO_DOER = "(?:is|are|was|were|be|been|to|not|never|who|and)"
_NAME = r"[A-ZÀ-ÞА-Я][\w'’-]+(?: [A-ZÀ-ÞА-Я][\w'’-]+)*"
_ENUMERATION = r"(?:[,;、，][^,;、，]+){2}|\((?:1|i|a)\)|:"
_NAMING = r"\b(?:called|known as|named|termed|referred|dubbed)\b|呼[ぶばび]|称为|叫做"


@dataclass(frozen=True, slots=True)
class Wanted:
    kind: str
    """A key of `_ASKS`, "definition", "survey", or "words" for what is no question."""
    question: str
    term: Term | None
    """What a definition would be of. "What is the X?" and a bare X have one, but do not insist on a definition."""
    sides: tuple[frozenset[str], ...]
    """For a comparison, the terms of each thing compared."""

    @property
    def is_measure(self) -> bool:
        return self.kind in _MEASURES

    @property
    def is_yes_or_no(self) -> bool:
        return (
            re.match(r"(?i)(?:is|are|was|were|do|does|did|can|should|must|may|has|have|will)\b", self.question)
            is not None
        )

    @property
    def description(self) -> str:
        return _WANTED.get(self.kind, "an answer")

    def values(self, text: str) -> list[re.Match[str]]:
        """The quantities, dates, names or cues of the wanted kind in a sentence, other than the question's own."""
        pattern = _value_pattern(self.kind)
        found = [value for value in pattern.finditer(text) if value[0] not in self.question] if pattern else []
        if self.kind in ("person", "place"):
            asked = set(content_terms(self.question))
            return [name for name in found if _is_new_name(name, asked)]
        return found

    def is_implied(self, text: str) -> bool:
        """Whether a sentence with no such value may still tell: "at dusk", "the last observer", "to keep it dry"."""
        deed = re.match(r"(?i)who (\w+ \w+)", self.question)
        if deed and re.search(rf"(?i)\b(?!{_NO_DOER}\b)\w+ {deed[1]}\b", text):
            return True  # whatever stands where the question has "who"
        pattern = {"date": _OCCASION, "person": _ROLE, "reason": _IMPLIED_REASON}.get(self.kind)
        return pattern is not None and any(found[0] not in self.question for found in re.finditer(pattern, text))


def what_is_wanted(question: str) -> Wanted:
    lower = question.lower().replace("’", "'")
    if re.search(SURVEY, lower):
        return Wanted("survey", question, None, ())
    # A statement, such as a claim whose evidence is sought, may well have a "who" or a "which" in it.
    if lower.rstrip("\"')”").endswith((".", "!")) and "?" not in lower and not re.match(_OPENS_A_QUESTION, lower):
        return Wanted("words", question, None, ())
    places = {kind: found.start() for kind, asks in _ASKS.items() if (found := re.search(asks, lower))}
    kind = min(places, key=places.__getitem__, default="words")
    if kind == "money" and re.search(r"\bhow much (?:more|less|\w+er)\b", lower):
        kind = "quantity"
    term = term_to_define(question) if kind in ("", "words", "person") else None
    if term and term.insists:
        kind = "definition"
    return Wanted(kind, question, term, _sides(lower) if kind != "words" else ())


def _sides(question: str) -> tuple[frozenset[str], ...]:
    side = r"((?:[\w'+#.-]+ ){0,3}?[\w'+#.-]+)"
    comparisons = (
        rf"\b(?:differences?|distinction) between {side} and {side}\W*$",
        rf"\b(?:how do|compare) {side} (?:and|with|to) {side}(?: differ| compare)?\W*$(?<!work\?)",
        rf"\bhow does {side} (?:differ from|compare (?:to|with)) {side}\W*$",
        rf"^(?:which|who|what)\b[^,]+, {side} or {side}\W*$",
        rf"^(?:is|are|was|were) {side} (?:(?:more|less) \w+|\w+er) than {side}\W*$",
        rf"^{side} (?:vs\.?|versus) {side}\W*$",
    )
    if not re.search(r"\b(?:differ\w*|distinction|compare|or|than|vs|versus)\b", question):
        return ()
    found = next(filter(None, (re.search(comparison, question) for comparison in comparisons)), None)
    first, second = (frozenset(content_terms(found[n]) if found else ()) for n in (1, 2))
    return (first - second, second - first) if first - second and second - first else ()


def _is_new_name(name: re.Match[str], asked: set[str]) -> bool:
    """A capital that opens a sentence says nothing, and "Hill Observatory" is no news about "the observatory"."""
    words = content_terms(name[0])
    is_name = len(words) > 1 or (words and name.start() > 0)
    return bool(is_name) and asked.isdisjoint(words) and name[0] not in MONTH_NAMES + WEEKDAY_NAMES


@cache
def _value_pattern(kind: str) -> re.Pattern[str] | None:
    patterns = {
        "mass": _with_unit({*UNIT_SIZES[0], "µg", "ton"}),
        "length": _with_unit({*UNIT_SIZES[1], "nm", "µm"}) + r"|\d+ (?:char|column|pixel|px|level|stor[ei]|floor)",
        "money": r"[$€£¥] ?\d[\d,.]*|(?i:\b(?:free|cents?|pence)\b)|\d ?[元円원]|"
        + _with_unit({"$", "€", "£", "¥", "lb"}),
        "duration": f"{_NUMBER}|{_PERIOD}|{_OTHER_NUMBERS}",
        "quantity": f"{_NUMBER}|{_OTHER_NUMBERS}",
        "date": _DATE,
        "reason": _REASON,
        "person": _NAME,
        "place": _NAME,
        "list": _ENUMERATION,
        "name": _NAMING,
    }
    return re.compile(patterns[kind]) if kind in patterns else None


def _with_unit(symbols: set[str]) -> str:
    """A number with one of the units, but not as part of a rate such as km/h."""
    spellings = "|".join(re.escape(written) for written, symbol in UNITS.items() if symbol in symbols)
    return rf"(?:{_NUMBER})[ \u00a0-]?(?:{spellings})(?![a-zA-Z/])"
