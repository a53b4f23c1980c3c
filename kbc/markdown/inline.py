"""Text into Markdown that shows exactly that text, and Markdown back into what a reader sees."""

import html
import re
from collections.abc import Iterable, Iterator

from kbc.markdown.maths import MATHS, on_a_page
from kbc.markdown.wikilinks import WIKILINK, shown_text

# A span that opens with = or $= would run as a query in Obsidian's Dataview, so it is escaped instead.
CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?![`=]|\$=| +\$?=)(.+?)(?<!`)\1(?!`)")
_ACTIVE = re.compile(
    r"[\\`*\[\]<$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<!\S)[#^](?=\S)|%(?=%)|(?<=%)%|=(?==)|~(?=~)|\{(?=[{%])"
)
_MAY_BE_ACTIVE = re.compile(r"[\\`*\[\]<$_&#^%=~{]")
_ENTITIES = {"<": "&lt;", "&": "&amp;"}
_OPENS_BLOCK = re.compile(r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?=[-+=>#|~]))")
_TARGET = r"(?:<[^<>\n]*>|(?:[^\s()]++|\([^\s()]*\))*)"
LINK = re.compile(rf'\[((?:[^\[\]\\`]++|\\.|`[^`]*`|`)*+)\]\(\s*({_TARGET})(?:\s+["\']([^"\']*)["\'])?\s*\)')

_INLINE = re.compile(
    r"(?=[\\`&\[!$])(?:"  # most characters fail here, before six alternatives are tried
    r"\$`(?P<maths>[^`]+)`\$|"
    rf"\\(?P<escaped>[!-/:-@\[-`{{-~])|(?P<code>(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`))|(?P<entity>&#?\w+;)"
    rf"|{WIKILINK.pattern}|(?P<link>{LINK.pattern}))"
)
_EMPHASIS = re.compile(
    r"\\.|(?<!`)(`++).+?(?<!`)\1(?!`)|\]\([^()\s]*\)"  # escapes, code and addresses are matched to be passed over
    rf"|{MATHS.pattern}"
    r"|(?P<mark>(?<![^\W_])(?:[*_]++|==)(?=\S)|(?<=\S)(?:[*_]++|==)(?![^\W_])|!(?=\[)|\[\^[^\]\s]+\])"
)
_MAY_EMPHASISE = re.compile(r"[*_]|==|!\[|\[\^")
_HAS_MARKUP = re.compile(r"[\\\[&$]")

Link = tuple[int, int, str]
"""A span of a text and the address that it links to."""


def escape(text: str, links: Iterable[Link] = ()) -> str:
    """One line of Markdown. Code and formulas stay what they are; nothing else in `text` can act on the page."""
    parts, done = [], 0
    for start, end, address in links:
        before = _escape_around_code(text[done:start])
        parts += [before[:-1] + "\\!" if before.endswith("!") else before, link(text[start:end], address)]
        done = end
    line = " ".join("".join([*parts, _escape_around_code(text[done:])]).split())
    opening = _OPENS_BLOCK.match(line)
    return f"{opening[0]}\\{line[opening.end() :]}" if opening else line


def link(label: str, address: str, title: str = "") -> str:
    label = " ".join(label.split())
    escaped = _escape_plain(label) if "]" in label or "``" in label else _escape_around_code(label)
    return f'[{escaped}]({address} "{title}")' if title else f"[{escaped}]({address})"


def visible(markdown: str) -> str:
    """A line without its links and escapes."""
    if _HAS_MARKUP.search(markdown):
        markdown = _INLINE.sub(_visible_part, markdown)
    return " ".join(markdown.split())


def plain_text(markdown: str) -> str:
    """What `visible` gives, without emphasis and footnote marks either."""
    if _MAY_EMPHASISE.search(markdown):
        markdown = _EMPHASIS.sub(lambda match: "" if match["mark"] else match[0], markdown)
    return visible(markdown)


def inline_spans(markdown: str) -> Iterator[re.Match[str]]:
    """Each escape, code span, entity, wikilink and link. The group `code`, `target` or `link` tells which."""
    return _INLINE.finditer(markdown)


def links_in(markdown: str) -> list[re.Match[str]]:
    """Matches of LINK (label, address, title) that are real links: not escaped, and not inside code."""
    if "](" not in markdown:
        return []
    found = (LINK.match(markdown, match.start()) for match in _INLINE.finditer(markdown) if match["link"])
    return [match for match in found if match]


def _escape_around_code(text: str) -> str:
    if "`" not in text:
        return _escape_around_maths(text)
    parts, done = [], 0
    for span in CODE_SPAN.finditer(text):
        parts += [_escape_around_maths(text[done : span.start()]), span[0]]
        done = span.end()
    return "".join([*parts, _escape_around_maths(text[done:])])


def _escape_around_maths(text: str) -> str:
    parts, done = [], 0
    for formula in MATHS.finditer(text) if "$" in text else ():
        parts += [_escape_plain(text[done : formula.start()]), on_a_page(formula[0])]
        done = formula.end()
    return "".join([*parts, _escape_plain(text[done:])])


def _escape_plain(text: str) -> str:
    if not _MAY_BE_ACTIVE.search(text):
        return text
    return _ACTIVE.sub(lambda match: _ENTITIES.get(match[0]) or "\\" + match[0], text)


def _visible_part(match: re.Match[str]) -> str:
    if match["maths"]:
        return f"${match['maths']}$"
    if match["link"]:
        label = LINK.match(match["link"])
        return _INLINE.sub(_visible_part, label[1]) if label else match[0]
    if match["entity"]:
        return html.unescape(match[0])
    return match["embed"] + shown_text(match) if match["target"] else match["escaped"] or match[0]
