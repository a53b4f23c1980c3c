"""Inline reStructuredText as edits to its source."""

import re
from collections.abc import Container, Mapping

from kbc.readers.reading import Edit, Span, raised

_OPENS = r"(?<![^\s\-:/'\"<(\[{‘“«—–\u3000-\uffef])"
_CLOSES = r"(?![^\s\-.,:;!?\\/'\")\]}>’”»—–…\u3000-\uffef])"
_MARKUP = re.compile(r"[`*\\|]|_(?!\w)")
_TOKEN = re.compile(
    r"(?=[`*\\|:\[_])(?:"
    r"(?P<literal>(?<!``)``(?=\S).{1,2000}?(?<=\S)``(?!`))"
    r"|(?P<escape>\\.)"
    rf"|(?P<interpreted>(?::(?P<role>[\w.+-]{{1,30}}(?::[\w.+-]{{1,30}})*):|{_OPENS}_?)"
    r"`(?=\S)(?P<body>[^`]{1,2000})(?<=\S)`(?P<link>__?)?)"
    rf"|(?P<strong>{_OPENS}\*\*(?=[^\s*)]).{{1,1000}}?(?<=[^\s\\])\*\*{_CLOSES})"
    rf"|(?P<emphasis>{_OPENS}\*(?=[^\s*)\"',])[^*`]{{1,1000}}(?<=[^\s\\])\*{_CLOSES})"
    r"|(?P<note>\[(?:\d+|#[\w.-]*|\*)\]_)"
    r"|(?P<citation>\[[\w.-]+\]_)"
    r"|(?P<substitution>\|(?P<name>[^|\s][^|]{0,60})\|_{0,2})"
    rf"|(?P<reference>(?<=[^\W_])__?{_CLOSES}))",
    re.DOTALL,
)
_TARGET = re.compile(r"(?<!\s)\s*<[^<>]+>$")
_LAST_NAME = re.compile(r"[^\W_]+(?:[-._+:][^\W_]+)*$")
_NUMBERED_ROLES = ("pep", "rfc", "cve", "cwe")
_PROSE_ROLES = re.compile(
    r"ref|doc|term|abbr|dfn|emphasis|strong|title(?:-reference)?|t|sub(?:script)?|guilabel|menuselection|download"
    r"|numref|pypi|issue|cite"
)


def inline_edits(
    source: str, targets: Container[str], substitutions: Mapping[str, str]
) -> tuple[list[Edit], list[Span]]:
    """`targets` holds the document's link names in lower case, which tell `name_` the link from `name_` the word."""
    edits: list[Edit] = []
    marks: list[Span] = []
    if not _MARKUP.search(source):
        return edits, marks
    position = 0
    while token := _TOKEN.search(source, position):
        start, position = token.span()
        if token.lastgroup == "interpreted":
            _interpreted(token, edits, marks)
        elif token.lastgroup == "strong":
            edits += ((start, start + 2, ""), (position - 2, position, ""))
            marks.append((start + 2, position - 2))
            position = start + 2
        elif token.lastgroup == "substitution" and token["name"] in substitutions:
            edits.append((start, position, substitutions[token["name"]]))
        elif token.lastgroup == "substitution":
            position = start + 1
        elif token.lastgroup == "reference":
            name = _LAST_NAME.search(source, max(start - 60, 0), start)
            if name and (name[0].lower() in targets or (token[0] == "__" and source[name.start() - 1] != "_")):
                edits.append((start, position, ""))
                marks.append(name.span())
        else:
            edits += _signs_removed(token)
    return edits, marks


def _signs_removed(token: re.Match[str]) -> list[Edit]:
    start, end = token.span()
    match token.lastgroup:
        case "literal" if "`" in token[0][2:-2]:
            return []
        case "escape":
            return [(start, end if token[0][1].isspace() else start + 1, "")]
        case "note":
            return [(len(token.string[:start].rstrip()) if start < 5000 else start, end, "")]
        case "citation":
            return [(end - 1, end, "")]
    return [(start, start + 1, ""), (end - 1, end, "")]


def _interpreted(token: re.Match[str], edits: list[Edit], marks: list[Span]) -> None:
    start, end = token.span()
    first, last = token.span("body")
    role, body = (token["role"] or "").lower(), token["body"]
    target = _TARGET.search(body) if (role or token["link"]) and role not in ("math", "code", "samp") else None
    if target and target.start():
        last = first + target.start()
    elif target:
        first, last, target = first + 1, last - 1, None
    if role in ("sup", "superscript"):
        edits.append((start, end, raised(body)))
    elif role == "math":
        edits += ((start, first, "$"), (last, end, "$"))
    elif role in _NUMBERED_ROLES and not target:
        number = body.partition("#")[0]
        edits.append((start, end, f"{role.upper()} {number.lstrip('0') or number}"))
        marks.append((start, end))
    elif not role or role in _NUMBERED_ROLES or _PROSE_ROLES.fullmatch(role.rpartition(":")[2]):
        edits += ((start, first, ""), (last, end, ""))
        if token["link"] or role in ("term", "dfn") or token[0][0] == "_":
            marks.append((first, last))
    else:
        if body[0] == "~" and not target:
            first += max(body.rfind("."), 0) + 1
        elif body[0] == "!":
            first += 1
        edits += ((start, first, "`"), (last, end, "`"))
