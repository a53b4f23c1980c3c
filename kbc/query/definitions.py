"""Questions that ask what something is, and the sentences that say so."""

import re
from dataclasses import dataclass

from kbc.text.terms import STOP_WORDS, content_terms, terms

_WORDS = r"(?P<term>[^\s,?]+(?: [^\s,?]+){0,3}?)"
_SCOPE = r"(?:,? (?:in|under|according to) .+)?"
_ASKS = (
    rf"(?:what|who)(?:'s| is| are| was| were)(?: exactly| meant by)? (?P<article>(?:an?|the) )?{_WORDS}{_SCOPE}",
    rf"what (?:does|do) (?:(?:an?|the) )?{_WORDS} (?:mean|stand for){_SCOPE}",
    rf"(?:define|what is the (?:definition|meaning) of) (?:(?:an?|the) )?{_WORDS}{_SCOPE}",
    rf"was (?:ist|sind|bedeutet) (?P<article>(?:eine?|der|die|das) )?{_WORDS}",
    rf"(?:qu'est-ce qu(?:e |')|qué (?:es|son) |che cos'è |o que [eé] |wat is |что такое )(?:u[nm][ea]? |een )?{_WORDS}",
    r"(?:什么是|什麼是|什么叫|何为) ?(?P<term>.{1,20})",
    r"(?P<term>[^的]{1,20}?) ?(?:是什么(?:意思)?|是什麼|とは(?:何.*)?|(?:이?란|[은는이가]) (?:무엇|뭐|뭔).*)",
)
_DEFINITE = ("the ", "der ", "die ", "das ")
_MAY_ASK_MORE = r"(?i)^who|^what (?:was|were)\b|^what(?:'s| is| are) (?:one|some|another|two|three)\b|とは"
_ASIDE = r"""["”’*`]*(?: ?[(\[（][^)\]）]{1,60}[)\]）])?"""
_SAYS_WHAT = (
    r",? (?:is|are|was|were) (?:(?:\w+ly|just|kind of|like|um|uh),? )*(?:an?|the|one|when|where|how|what|defined|any)\b"
    r"| (?:refers? to|means?|stands? for|denotes?|describes?|consists? of|is short for)\b"
    r"|, (?:an?|the|which (?:is|are|means|stands)|or|where) |:\s| ?[—–] | \((?![\d\[])[a-z][^)]{8}"
    r"| (?:ist|sind) (?:eine?|der|die|das)\b| (?:bezeichnet|bedeutet|est une?|es una?|è una?|é uma?|is een|это)\b"
    r"| ?(?:就?是|指|即|とは|：)|이?란 |[은는] .*(?:입니다|이다)"
)
_INTRODUCES = (
    r"(?:\b(?:called|known as|termed|dubbed|referred to as|(?:call|term|name) (?:this|it|these|them)(?: \w+)?"
    r"""|we (?:call|term|define|introduce|propose|present))|称为|叫做|所谓) ?(?:an? |the )?["“‘]?"""
)


@dataclass(frozen=True, slots=True)
class Term:
    """Something whose meaning is asked for."""

    terms: tuple[str, ...]
    pattern: str
    """Finds it in a sentence, in the singular or the plural."""
    insists: bool
    """Whether nothing but a definition answers. "What is the fee?" may as well ask for a value."""

    def defined_by(self, text: str) -> float:
        """1 for a sentence in the form of a definition, less for one that only has it as its subject, or 0."""
        found = 0.0
        for mention in re.finditer(self.pattern, text):
            before, after = text[: mention.start()], text[mention.end() :]
            opens = len(content_terms(re.split(r"[,;:] ", before)[-1])) <= 1
            is_subject = opens and not re.search(r"(?i)\b(?:of|on|in|for|with|to|about|by|from) (?:\w+ )?$", before)
            if re.search(f"(?i){_INTRODUCES}$", before) or (
                before.endswith(("(", "（")) and after.startswith((")", "）"))
            ):
                return 1
            if says := re.match(f"{_ASIDE}(?:{_SAYS_WHAT})", after):
                is_told = len(terms(after[says.end() :])) > 1 or says[0].endswith("다")
                found = max(found, is_told * (1 if is_subject else 0.5))
            elif is_subject and len(before) < 12 and len(terms(after)) > 3:
                found = max(found, 0.6 if re.match(rf"{_ASIDE} (?:is|are) (?!\w+ed\b)", after) else 0.4)
        return found

    def phrases(self) -> list[str]:
        """Runs of terms that a definition is likely to hold."""
        name = " ".join(self.terms)
        after = (f"{name} {verb}" for verb in ("is", "are", "refer", "mean", "stand", "which is", "a", "an", "ist"))
        return [*after, *(f"{verb} {name}" for verb in ("call", "introduc", "propos", "known as"))]


def term_to_define(question: str) -> Term | None:
    plain = question.replace("’", "'").strip(" ?？.。!¿")
    asked = next(filter(None, (re.fullmatch(asks, plain, re.IGNORECASE) for asks in _ASKS)), None)
    name = (asked["term"] if asked else plain).strip("\"'“”‘`")
    words = re.findall(r"[^\W_]+[+#]*", name)
    if not content_terms(name) or len(words) > (5 if asked else 3):
        return None
    # "The weight of X", "X's revenue" and "written in C" ask about something else.
    if re.search(r"'s\b|^\w+(?:ed|en)$" if asked else r"'s\b", name) or words[-1].lower() in STOP_WORDS:
        return None
    definite = asked is not None and (asked.groupdict().get("article") or "").lower() in _DEFINITE
    if STOP_WORDS.intersection(words) - {"as", "of"}:
        return None
    is_short = len(content_terms(name)) <= 3 and "of" not in words
    insists = asked is not None and not definite and is_short and not re.search(_MAY_ASK_MORE, plain)
    pattern = r"[\W_]{0,2}".join(map(re.escape, words)).removesuffix("s")
    bounded = rf"(?i)(?<![a-zа-я0-9]){pattern}(?:e?s)?(?![a-zа-я0-9])"
    return Term(tuple(terms(name)), bounded, insists)
