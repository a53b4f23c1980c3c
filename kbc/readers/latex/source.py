"""What TeX does to a file before it is typeset. Every line keeps its number."""

import re
from typing import NamedTuple

_CODE_OR_UNSEEN = re.compile(
    r"\\begin\{(?P<name>verbatim\*?|Verbatim|lstlisting|minted)\}(?:\[[^\]\n]*\])?(?:\{\w+\})?(?P<code>.*?)\\end\{(?P=name)\}"
    r"|(?P<kept>\\verb\*?(?P<sign>[^\w\s])[^\n]*?(?P=sign)|\\(?:url|href)\{[^{}]*\}|\\[\\%])"
    r"|(?P<line>^[ \t]*%[^\n]*)|%[^\n]*|\\begin\{comment\}.*?\\end\{comment\}|\\iffalse\b.*?\\(?:fi|else)\b"
    r"|\\(?:[vh]skip|kern) *-?[\d.]+ ?(?:pt|e[mx]|[cm]m|in)",
    re.DOTALL | re.MULTILINE,
)
_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
_DEFINITION = re.compile(
    rf"\\(?:(?:re)?newcommand|providecommand|def)\*?\s*\{{?\\([A-Za-z]+)\}}?\s*(?:\[(\d)\]|((?:#\d)*))\s*{_GROUP}"
)
_MOST_ROUNDS = 4
_MOST_GROWTH = 10


class Prepared(NamedTuple):
    text: str
    listings: list[str]
    """`\\kbclisting{N}` stands for each in the text."""


def prepare(source: str) -> Prepared:
    listings: list[str] = []

    def replace(found: re.Match[str]) -> str:
        if found["kept"]:
            return re.sub(r"(?<!\\)%", r"\\%", found[0]) if found[0].startswith(("\\url", "\\href")) else found[0]
        lines = found[0].count("\n")
        if found["name"]:
            listings.append(found["code"].lstrip(" \t"))
            return f"\\kbclisting{{{len(listings) - 1}}}" + "\n" * lines
        # Something has to stay on each line, or a comment would end its paragraph.
        return "{}" if found["line"] else "\n{}" * lines

    return Prepared(_expanded(_CODE_OR_UNSEEN.sub(replace, source)), listings)


def _expanded(text: str) -> str:
    """The author's own macros often hold the very names and figures that a paper is about."""
    macros = {
        name: (int(count or len(parameters) // 2), " ".join(body.replace("\\xspace", "").split()))
        for name, count, parameters, body in _DEFINITION.findall(text)
    }
    text = _DEFINITION.sub(lambda found: "\n" * found[0].count("\n"), text)
    limit = len(text) * _MOST_GROWTH + 10_000
    for name, (count, body) in list(macros.items()) * _MOST_ROUNDS:
        if f"\\{name}" in text and len(text) + text.count(f"\\{name}") * len(body) < limit:
            text = _with_one_expanded(text, name, count, body, limit)
    return text


def _with_one_expanded(text: str, name: str, count: int, body: str, limit: int) -> str:
    def expand(use: re.Match[str]) -> str:
        given = ["", *use.groups()]
        shown = re.sub(r"#(\d)", lambda slot: "".join(given[int(slot[1]) : int(slot[1]) + 1]), body)
        return shown + "\n{}" * (use[0].count("\n") - shown.count("\n"))

    expanded = re.sub(rf"\\{name}(?![A-Za-z])" + (rf"\s*{_GROUP}" * count or r"(?:\{\})?"), expand, text)
    return expanded if len(expanded) < limit else text
