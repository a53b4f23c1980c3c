"""What note apps and site generators add to Markdown's blocks, taken out before markdown-it sees it.

Characters are blanked and never removed, so that offsets and line numbers hold.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from kbc.readers.limits import MAX_NESTING
from kbc.readers.reading import Span

# Code is matched only to be passed over.
_CODE = r"^[ \t>]*(?:[-*] )?(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})(?s:.*?)(?:^[ \t>]*(?P=fence)|\Z)|`[^`\n]+`"
_PRIVATE = re.compile(
    rf"{_CODE}|(?P<found>(?<![\d%])%%(?:(?:(?!\n\n)[\s\S]){{0,5000}}?%%|(?<![^\n]%%)[\s\S]*?%%|(?<![^\n]%%)(?=\n)[\s\S]*))",
    re.MULTILINE,
)
_TEMPLATE_CODE = re.compile(r"<%(?:(?!<%)[\s\S]){0,5000}?%>|\{\{ ?(?i:date|time|title)(?::[^{}\n]*)? ?\}\}")
_MACHINERY = re.compile(
    rf"{_CODE}|(?P<found>{_TEMPLATE_CODE.pattern}"
    r"|\{\{[<%][^{}\n]*[>%]\}\}|\{%[^{}\n]*%\}|\{/\*[\s\S]{0,5000}?\*/\}|\{\{(?:query|embed|video|renderer)\b[^\n]*\}\}"
    r"|^import [\w{*][^;'\"]{0,300} from ['\"][^\n]*|^export (?:const|default|function) .*(?:\n.+)*"
    r"|^[ \t]*(?:id|collapsed|heading|card-[\w-]+|logseq\.[\w.-]+):: .*|^[ \t]*:LOGBOOK:[\s\S]{0,5000}?:END:)",
    re.MULTILINE,
)
_SIGNS_OF_MACHINERY = ("<%", "{{", "{%", "{/*", " from '", ' from "', "\nexport ", ":: ", ":LOGBOOK:")
_DISPLAY_MATHS = re.compile(
    rf"{_CODE}|(?P<found>\$\$(?:[^$\n]|\n(?![ \t]*\n)){{1,5000}}\$\$"
    r"|^[ \t>]*\\\[(?=[ \t]*\n|[^\n]*[\\^_=][^\n]*\\\])(?:(?!\n\n)[\s\S]){1,5000}?\\\])",
    re.MULTILINE,
)
_CONTAINER = re.compile(
    rf"{_CODE}|^[ \t]*(?P<found>(?P<colons>:{{3,}})(?P<directive>[^\n]*)"
    r"|(?P<indenting>(?:!!!|\?\?\?\+?) [\w -]+(?: ?\"[^\n]*\")?|=== \"[^\n]*\")"
    r"|<(?P<closing>/?)(?P<component>[A-Z][a-z][\w.]*)(?:\s[^<>]{0,1000})?>)[ \t]*$",
    re.MULTILINE,
)
_MAY_BE_CONTAINER = re.compile(r"\n[ \t]*(?::::|!!! |\?\?\?|=== \"|</?[A-Z][a-z])")
_LABEL = re.compile(r"\b(?:label|title)=[\"']([^\"'\n]+)|^\s*\w+\[(.+)\]|^[^\"]* \"(.+)\"$|^\s*\w+ +([^{]+)$")
_WARNS = re.compile(r"(?i)\b(?:warning|danger|caution|deprecated)\b")
_INDENTED = re.compile(r"(?:\n(?:[ \t]*(?=\n)|(?: {4}|\t).*))*")
_DRAWING_TEXT = re.compile(r"(?ms)^#+ Text Elements\n(.*?)(?=^%%|^#+ (?:Element Links|Embedded [Ff]iles|Drawing)|\Z)")
_MOST_SIBLINGS = 30
MORE_MATHS = "\ue000"
"""Stands in the outline for a line of a formula."""


def blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def without_private_text(text: str, body: int) -> str:
    """Obsidian hides %% comments %%, and of an Excalidraw file it shows only the words in the drawing."""
    if "excalidraw-plugin:" in text[:body] and (drawn := _DRAWING_TEXT.search(text, body)):
        return text[:body] + blank(text[body : drawn.start(1)]) + drawn[1] + blank(text[drawn.end() :])
    return text[:body] + _rewrite(_PRIVATE, text[body:], blank) if "%%" in text else text


def _rewrite(pattern: re.Pattern[str], text: str, rewrite: Callable[[str], str]) -> str:
    return pattern.sub(lambda found: rewrite(found[0]) if found["found"] else found[0], text)


class _Container(NamedTuple):
    span: Span
    label: str


class Blocks:
    """A file's body as CommonMark."""

    def __init__(self, text: str) -> None:
        if any(sign in text for sign in _SIGNS_OF_MACHINERY):
            text = _rewrite(_MACHINERY, text, blank)
        self._containers: list[_Container] = []
        if _MAY_BE_CONTAINER.search("\n" + text):
            self._containers = sorted(_containers(text))
            text = _rewrite(_CONTAINER, text, blank)
        self.text = text
        """Lines up with the file."""
        text = _unindented(text, self._containers)
        if "$$" in text or "\\[" in text:
            text = _rewrite(_DISPLAY_MATHS, text, _without_block_syntax)
        self.outline = text
        """The same lines for markdown-it, which is to see no list in a formula and no code in a tab."""

    def label_at(self, offset: int) -> str:
        """The titles of the admonitions and tabs around this place."""
        before = bisect_right(self._containers, offset, key=lambda container: container.span[0])
        near = self._containers[max(before - _MOST_SIBLINGS, 0) : before]
        return ", ".join(label for (_, end), label in near if label and offset < end)


def _without_block_syntax(formula: str) -> str:
    """Each further line becomes a word, which continues the paragraph in any list or quote."""
    return formula.partition("\n")[0] + f"\n{MORE_MATHS}" * formula.count("\n")


def _containers(text: str) -> Iterator[_Container]:
    opened: list[tuple[int, str]] = []
    for mark in _CONTAINER.finditer(text):
        if mark["indenting"] and (body := _INDENTED.match(text, mark.end())):
            yield _Container(body.span(), _label(mark["indenting"]))
        elif mark["closing"] or (mark["colons"] and not mark["directive"].strip()):
            if opened:
                start, label = opened.pop()
                yield _Container((start, mark.start()), label)
        elif mark["found"] and not mark["found"].endswith("/>") and len(opened) < MAX_NESTING:
            opened.append((mark.end(), _label((mark["directive"] or mark["found"]).strip())))


def _label(opening: str) -> str:
    if given := _LABEL.search(opening):
        return given[given.lastindex or 0].strip()
    return warns[0].capitalize() if (warns := _WARNS.search(opening)) else ""


def _unindented(text: str, containers: list[_Container]) -> str:
    if not containers:
        return text
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    for (start, end), _ in containers:
        inside = range(bisect_right(starts, start), min(bisect_right(starts, end - 1), len(lines)))
        indent = min((len(lines[at]) - len(lines[at].lstrip()) for at in inside if lines[at].strip()), default=0)
        for at in inside:
            lines[at] = lines[at][indent:]
    return "\n".join(lines)
