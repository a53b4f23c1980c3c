"""Plain text as HTML, with something in it picked out."""

import re
import unicodedata
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import accumulate

from markupsafe import Markup, escape

from kbc.browse.catalogue import Listed
from kbc.browse.views import Views
from kbc.markdown.inline import CODE_SPAN
from kbc.text.size import UNSPACED, shorten
from kbc.text.terms import content_terms, terms

_WORD = re.compile(rf"([{UNSPACED}]|[^\W{UNSPACED}]+)")
_TONES = ("topic", "tone-1", "tone-2", "tone-3", "tone-4")

STANDINGS = {
    "quote": ("Quoted", "These are the source’s own words."),
    "rules": ("Proved by rules", "Reworded, and kbc’s rules found that the source says the same."),
    "judge": ("Passed by the judge", "Its numbers and names are in the source, and a model found it supported."),
    "conclusion": ("Conclusion", "Drawn from the passages that it cites. It is not evidence."),
    "quoted": ("Quoted", "These are the source’s own words."),
    "matched": ("Matched", "A passage says much the same, and no fault was seen. That is no proof."),
    "inherited": ("Inherited", "No passage plainly supports it."),
}
"""A name and an explanation for how a statement was checked."""


def kind_of(page: Listed) -> str:
    """An article or a page of the user's goes by its folder, which says more than "Topic" or "Note"."""
    if page.adopted or (page.kind in ("Topic", "Kept") and page.group not in ("", "topics")):
        return page.group.capitalize() or "Page"
    return page.kind


def tone_of(page: Listed, views: Views) -> str:
    """The class that gives a page its colour: one for each folder of subjects, as far as they go."""
    if not page.is_watched or page.kind in ("Source", "Answer"):
        return page.kind.lower()
    return _TONES[list(views.groups).index(page.group) % len(_TONES)] if page.group in views.groups else _TONES[0]


def with_code(text: str, show: Callable[[str], Markup] = escape) -> Markup:
    """Backticks set as code."""
    if "`" not in text:
        return show(text)
    parts = CODE_SPAN.split(text)
    pairs = zip(parts[2::3], parts[3::3], strict=True)
    spans = (Markup("<code>{}</code>{}").format(show(code), show(after)) for code, after in pairs)
    return show(parts[0]) + Markup().join(spans)


def with_matches(text: str, query: str) -> Markup:
    wanted = set(content_terms(query))
    return with_code(text, lambda part: _marked(part, wanted))


def _marked(text: str, wanted: set[str]) -> Markup:
    parts = _WORD.split(text)

    def matches(at: int) -> bool:
        # Scripts without spaces are searched by pairs of characters.
        forms = (parts[at], "".join(parts[max(at - 2, 0) : at + 1]), "".join(parts[at : at + 3]))
        return any(" ".join(terms(form)) in wanted for form in forms)

    return Markup().join(
        Markup("<mark>{}</mark>").format(part) if at % 2 and matches(at) else part for at, part in enumerate(parts)
    )


def compared(old: str, new: str) -> tuple[Markup, Markup]:
    """Both texts, each with the words that the other lacks."""
    left, right = (re.findall(rf"[{UNSPACED}]\s*|[^\s{UNSPACED}]+\s*", text) for text in (old, new))
    before, after = Markup(), Markup()
    words = [word.strip() for word in left], [word.strip() for word in right]
    for change, a, b, c, d in SequenceMatcher(None, *words, autojunk=False).get_opcodes():
        gone, come = "".join(left[a:b]), "".join(right[c:d])
        before += gone if change == "equal" else _wrapped("del", gone)
        after += come if change == "equal" else _wrapped("ins", come)
    return before, after


def _wrapped(tag: str, text: str) -> Markup:
    words = text.rstrip()
    return Markup("<{0}>{1}</{0}>{2}").format(tag, words, text[len(words) :]) if words else Markup()


def fitted(text: str, letters: int) -> str:
    """Cut to about the width of so many Latin letters, since a label in a figure cannot wrap."""
    widths = accumulate(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
    return shorten(text, max(sum(width <= letters for width in widths), 2))


def in_margin(place: str) -> str:
    """Only the number of a long place fits. A heading gives its sheet or chapter."""
    numbered = re.search(r"(?:\b(?:row|slide|para\.|p\.) )?[\d:]+(?= notes$|$)", place)
    return numbered[0] if numbered and not place.startswith("§") else ""


def percent(share: float) -> str:
    """A loss never shows as 100%."""
    return f"{min(round(share * 100, 1), 99.9 if share < 1 else 100):g}%"


def moment(at: str) -> str:
    return f"{at[:10]} {at[11:16]} UTC"
