"""Where sentences begin and end. When in doubt two stay together, since half a sentence can mislead."""

import re

_LONGEST_SENTENCE = 1200


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_NEVER_LAST = _words(
    "MR MRS Mr Mrs Ms Mx Dr Drs Prof Messrs Mme Mlle Sra Hon Rev Fr Gen Col Maj Capt Lt Sgt Adm Gov Sen Rep Pres Mt Ft "
    "e.g E.g i.e I.e eg ie cf Cf vs viz a.k.a aka w.r.t approx Approx incl excl esp z.B d.h bzw vgl ggf Nr"
)
_BEFORE_A_NUMBER = _words(
    "no nos fig figs eq eqs p pp vol vols ch chap sec sect art para ref refs tab ver op ca c b d r fl est ext tel "
    "alg algo thm lem prop cor def defn ex eqn eqns tbl secs tabs appx abb kap bd "
    "jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs fri sat sun min max avg "
    "stat doc pt rs abs app rev"
)
_SOMETIMES_LAST = _words(
    "Inc Ltd Co Corp Bros Jr Sr St Ave Blvd Rd Dept Univ Assn Esq Calif Mass Fla Pub Fed Reg Proc Natl Int Sci "
    "Mio Mrd Tsd usw evtl inkl bspw "
    "al lit ed eds v resp sp spp subsp var dept govt misc ibid trans cont assoc const equiv impl"
)
_OPENING_WORDS = _words(
    "The This That These Those There It Its He She They We You His Her Their Our In On At As An If When While But "
    "However For After Before Since Although Because Some Many Most All Each Both Then Thus So What Why How See Note"
)
_AFTER_AN_ORDINAL = _words(
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember Jahrhundert Jahrhunderts"
)

# The first branch steps over inline code, formulas and short bracketed CJK speech, whose stops end nothing.
_STOP = re.compile(
    r"(?=[$`「『（.!?…。！？｡．।؟۔\n])"
    r"(?:(?P<whole>`[^`]{1,300}`|「[^「」]{0,120}」|『[^『』]{0,120}』|（[^（）]{0,120}）"
    r"|\$(?=[^\s\d$][^$\n]{0,600}?[\\^_=])[^$\n]{1,1000}(?<!\s)\$(?!\w))"
    r"|(?P<spaced>(?<![.!?…])[.!?…।؟۔]++)[\"'”’»)\]]*+(?:\[\d{1,3}\]|[⁰¹²³⁴-⁹])*+(?=\s)"
    r"|(?P<wide>[。！？｡]+|．(?!\d))[」』）”’)]*"
    r"|\n[^\S\n]*\n)"
)
_NEXT_WORD = re.compile(r"\s*+([\"'“‘«(\[¿¡]*+)\s*+(\w+\.?|\S)")
_CODE_NUMBER = re.compile(r"\s+\S{0,12}\d")
_DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]")
_LIST_NUMBER = re.compile(r"\(?(?:\d{1,3}(?:\.\d+)*|[a-zA-Z]|[ivxIVX]{1,4})")
_QUOTING_PARTICLES = ("と", "って", "など", "の", "を", "が", "は", "、", "，")


def split_sentences(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence, without the white space around it. A blank line always ends one."""
    spans: list[tuple[int, int]] = []
    start = 0
    for stop in _STOP.finditer(text):
        kind = stop.lastgroup
        if kind == "whole":
            if stop[0][-2:] not in ("。」", "。』") or text.startswith(_QUOTING_PARTICLES, stop.end()):
                continue
        elif kind == "spaced":
            if not _ends_sentence(text, start, stop):
                continue
        elif kind == "wide" and stop[0][-1] != "。" and text.startswith(_QUOTING_PARTICLES, stop.end()):
            continue
        _add_span(spans, text, start, stop.end())
        start = stop.end()
    _add_span(spans, text, start, len(text))
    return spans


def _ends_sentence(text: str, start: int, stop: re.Match[str]) -> bool:
    following = _NEXT_WORD.match(text, stop.end())
    if following is None:
        return True
    opener, word = following.groups()
    first = word[0]
    if first in ".,;:)":
        return False
    if stop["spaced"] != ".":
        return not first.islower() and (stop["spaced"][-1] in "!?।؟۔" or first.isupper())
    at = stop.start()
    before = text[max(start, at - 30) : at].split()
    last = before[-1].lstrip("\"'“‘([") if before and not text[at - 1].isspace() else ""
    if last in _NEVER_LAST:
        return False
    if first.islower():
        return len(last) > 4 and last.isalpha() and last.islower() and last not in _SOMETIMES_LAST and stop[0] == "."
    is_before_number = (first.isdigit() and last.lower() in _BEFORE_A_NUMBER) or (
        last in ("No", "Nos") and _CODE_NUMBER.match(text, stop.end())
    )
    if is_before_number or (len(before) == 1 and at - start <= 30 and _LIST_NUMBER.fullmatch(last)):
        return False
    return stop[0] != "." or _ends_before_capital(before, last, opener, word)


def _ends_before_capital(before: list[str], last: str, opener: str, word: str) -> bool:
    """`last` is the word before the full stop, and `word` the one after it."""
    initial = len(last) == 1 and last.isupper()
    if initial and last in "ACFJKLV" and len(before) > 1 and before[-2][-1].isdigit() and not word.endswith("."):
        return True  # a unit, as in "rated 5 V."
    if initial and len(before) > 1 and before[-2] in ("Appendix", "Section", "Part", "Annex", "Exhibit"):
        return True
    if initial or last.rpartition("-")[2] in _SOMETIMES_LAST or ("." in last and _DOTTED.fullmatch(last)):
        return word in _OPENING_WORDS or (word in ("A", "I") and not initial)
    if last == "etc":
        return opener != "("
    return not (word in _AFTER_AN_ORDINAL and len(last) <= 2 and last.isdigit())


def _add_span(spans: list[tuple[int, int]], text: str, start: int, end: int) -> None:
    piece = text[start:end]
    end = start + len(piece.rstrip())
    start += len(piece) - len(piece.lstrip())
    while end - start > _LONGEST_SENTENCE:
        cut = _best_cut(text, start + _LONGEST_SENTENCE // 3, start + _LONGEST_SENTENCE)
        if kept := text[start:cut].rstrip():
            spans.append((start, start + len(kept)))
        start = cut
        while text[start].isspace():
            start += 1
    if start < end:
        spans.append((start, end))


def _best_cut(text: str, earliest: int, latest: int) -> int:
    for pause in ("; ", ";\n", ". ", ", ", "、", "，", "\n", " "):
        if (found := text.rfind(pause, earliest, latest)) >= 0:
            return found + 1
    return latest
