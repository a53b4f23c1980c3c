"""Inline Markdown as edits to its source. markdown-it gives no offsets inside a block, and a quote needs them."""

import html.entities
import re
import unicodedata
from collections.abc import Container
from dataclasses import dataclass

from kbc.markdown.maths import MATHS
from kbc.markdown.wikilinks import WIKILINK
from kbc.readers import is_attachment
from kbc.readers.reading import STRUCK_CLOSE, STRUCK_OPEN, Edit, Reading, Span, raised

BLOCK_TAGS = (
    "address|article|aside|blockquote|body|caption|center|dd|details|div|dl|dt|figcaption|figure|footer|h[1-6]|head"
    "|header|hr|html|li|main|nav|ol|p|section|summary|table|tbody|td|tfoot|th|thead|tr|ul"
)
_TAGS = re.compile(
    f"{BLOCK_TAGS}|a|abbr|audio|b|big|br|cite|code|del|dfn|em|font|i|iframe|img|ins|kbd|mark|picture|pre|q|s|samp"
    "|small|source|span|strike|strong|sub|sup|svg|path|time|tt|u|var|video|wbr"
)
_TAG_TEXT = {"br": " ", "code": "`", "tt": "`", "kbd": "`", "td": " ", "li": " ", "p": " ", "div": " "}
_MARKUP = re.compile(r"[`*_\[\\<&~=^$]")
_TOKEN = re.compile(
    r"(?=[`*_\[\]!\\<&~=$^])(?:"
    r"(?P<code>(?<!`)(?P<ticks>`++)(?s:.{1,2000}?)(?<!`)(?P=ticks)(?!`))"
    r"|(?P<display>\$\$[^$]{1,5000}\$\$|\\\((?s:.{1,500}?)\\\)|\\\[(?=\s|[^\]]*?(?:\\[a-z]|[\^_=]))(?s:.{1,5000}?)\\\])"
    r"|(?P<escape>\\[!-/:-@\[-`{-~\n])"
    rf"|(?P<maths>{MATHS.pattern})"
    r"|(?P<footnote_link>(?i:<sup\b[^<>]*>\s*(?:<a\s|\[)(?:(?!<sup).){1,600}?</sup>)"
    r"|\[(?:\\?\[\w{1,3}\\?\]|<sup>\w{1,3}</sup>)\]\([^\s()]*(?:\([^\s()]*\)[^\s()]*)?(?: \"[^\"]*\")?\))"
    r"|(?P<aside>\^\[[^\[\]]{1,500}\])"
    rf"|(?P<wikilink>{WIKILINK.pattern})"
    r"|(?P<footnote>\[\^[^\]\s]{1,50}\]:?)"
    r"|(?P<open>!?\[)|(?P<close>\])"
    r"|(?P<comment><!--(?s:(?!<!--).)*?-->)"
    r"|(?P<autolink><(?:[a-zA-Z][\w+.-]{1,31}:(?!:)[^\s<>]*|[\w.+-]+@[\w.-]+)>)"
    r"|(?P<tag></?(?P<tag_name>[a-zA-Z][a-zA-Z0-9]*+)(?:\s[^<>]*)?/?>)"
    r"|(?P<entity>&#?\w{1,30};)"
    r"|(?P<run>\*+|_+|~~+|==+)"
    r"|(?P<block_id>(?<=\s)\^[a-zA-Z0-9-]{4,}\s*\Z))"
)
_DESTINATION = re.compile(
    r"""\(\s*+(?:<[^<>\n]*>|(?:[^\s()\\]|\\.|\((?:[^\s()]|\([^\s()]*+\))*+\))*+)"""
    r"""(?:\s++(?:"(?:[^"\\]|\\.){0,1000}"|'[^']{0,1000}'|\([^()]*\)))?\s*\)"""
)
_LABEL = re.compile(r"\[([^\[\]]{0,200})\]")
_GLUED_BEFORE = re.compile(r"[A-Za-zÀ-ɏ,;:]\[[A-Za-z\dÀ-ɏ*`]")
_GLUED_AFTER = re.compile(r"(?!(?:s|es|ed|d|ing|ers?|n|en|ly|al)\b)[A-Za-z\d]")
_SUPERSCRIPT = re.compile(r"([^<>]{1,30})</sup>", re.IGNORECASE)


@dataclass(slots=True)
class _Run:
    """What is still unpaired of a run of emphasis characters."""

    start: int
    end: int


def read_inline(source: str, references: Container[str] = ()) -> Reading:
    """`references` holds the document's link labels, in upper case."""
    return Reading(source, *inline_edits(source, references))


def inline_edits(source: str, references: Container[str] = ()) -> tuple[list[Edit], list[Span]]:
    if not _MARKUP.search(source):
        return [], []
    scanner = _Scanner(source, references)
    position = 0
    while token := _TOKEN.search(source, position):
        position = scanner.take(token)
    return scanner.edits, scanner.marks


class _Scanner:
    def __init__(self, source: str, references: Container[str]) -> None:
        self.source = source
        self.references = references
        self.edits: list[Edit] = []
        self.marks: list[Span] = []
        self.brackets: list[Span] = []
        self.runs: dict[str, list[_Run]] = {}
        self.closed_tags: set[str] | None = None

    def take(self, token: re.Match[str]) -> int:
        """Handles one token and returns where to go on."""
        start, end = token.span()
        match token.lastgroup:
            case "code":
                self._code(start, end, len(token["ticks"]))
            case "wikilink":
                self._wikilink(start, end)
            case "open":
                self.brackets.append((start, end))
            case "close" if self.brackets:
                return self._link(self.brackets.pop(), start)
            case "tag":
                return self._tag(token)
            case "run":
                self._emphasis(start, end)
            case _:
                self.edits += _plain_edits(token)
        return end

    def _code(self, start: int, end: int, ticks: int) -> None:
        if ticks > 1 and "`" not in self.source[start + ticks : end - ticks]:
            self.edits += ((start + 1, start + ticks, ""), (end - ticks, end - 1, ""))

    def _wikilink(self, start: int, end: int) -> None:
        inner = self.source.index("[[", start) + 2
        target, bar, _ = self.source[inner : end - 2].partition("|")
        stands_alone = len(self.source.strip()) == end - start
        if self.source[start] == "!" and (stands_alone or is_attachment(target.rstrip("\\"))):
            self.edits.append((start, end, ""))
            return
        shown = inner + len(target) + 1 if bar else inner + target.startswith("#")
        stop = end - 2
        if not bar and (fragment := target.find("#", 1)) > 0 and fragment < len(target) - 1:
            stop = inner + fragment
            heading = target[fragment + 1 :]
            self.edits.append((stop, end - 2, "" if heading.startswith("^") else f" > {heading}"))
        self.edits += ((start, shown, ""), (end - 2, end, ""))
        self.marks.append((shown, stop))

    def _link(self, opening: Span, close: int) -> int:
        source = self.source
        end = close + 1
        if target := _DESTINATION.match(source, end):
            end = target.end()
        else:
            label = _LABEL.match(source, end)
            key = label[1] if label and label[1] else source[opening[1] : min(close, opening[1] + 200)]
            if " ".join(key.split()).upper() not in self.references:
                return end
            end = label.end() if label else end
        if source[opening[0]] == "!":
            is_caption = len(source.strip()) == end - opening[0] and source.count(" ", opening[1], close) >= 3
            if not is_caption:
                self.edits.append((opening[0], end, ""))
                return end
        elif source[opening[1] : close].isdigit() and source[opening[0] - 1 : opening[0]].strip():
            return self._numbered_citation(close, end)
        else:
            self.marks.append((opening[1], close))
        # Clippers drop the spaces around a link. An ending such as the "s" of "[mill](…)s" is no lost space.
        glued_before = _GLUED_BEFORE.fullmatch(source[max(opening[0] - 1, 0) : opening[1] + 1])
        glued_after = _GLUED_AFTER.match(source, end) and source[close - 1].isalnum()
        self.edits += ((*opening, " " if glued_before else ""), (close, end, " " if glued_after else ""))
        return end

    def _numbered_citation(self, close: int, end: int) -> int:
        """Keeps the brackets, or "in 1990[2](#note)" would read as 19902."""
        self.edits.append((close + 1, end, ""))
        return end

    def _tag(self, token: re.Match[str]) -> int:
        name, written = token["tag_name"].lower(), token[0]
        start, end = token.span()
        if self.closed_tags is None:
            self.closed_tags = set(re.findall(r"</(\w+)", self.source.lower()))
        # What merely looks like a tag, as in List<int> or "the <table> element", is text.
        is_markup = name in self.closed_tags or "=" in written or name in ("br", "hr", "wbr")
        if not (is_markup and _TAGS.fullmatch(name)):
            return start + 1
        if name == "sup" and written[1] != "/" and (power := _SUPERSCRIPT.match(self.source, end)):
            if not _MARKUP.search(power[1]):
                self.edits.append((start, power.end(), raised(power[1])))
                return power.end()
        elif name in ("s", "del", "strike"):
            self.edits.append((start, end, STRUCK_CLOSE if written[1] == "/" else STRUCK_OPEN))
            return end
        self.edits.append((start, end, _TAG_TEXT.get(name, "")))
        return end

    def _emphasis(self, start: int, end: int) -> None:
        source = self.source
        sign = source[start]
        before, after = source[start - 1 : start] or " ", source[end : end + 1] or " "
        if sign in "~=" and end - start != 2:
            return
        if before.isascii() and after.isascii() and before.isalnum() and after.isalnum():
            is_arithmetic = end - start == 1 or (before.isdigit() and after.isdigit())
            if sign != "*" or is_arithmetic:
                return  # snake_case, 2*3*4 and a==b
        opens, closes = _flanks(after, before), _flanks(before, after)
        if sign == "_":
            opens, closes = opens and not before.isalnum(), closes and not after.isalnum()
        waiting = self.runs.setdefault(sign, [])
        while closes and waiting and start < end:
            opener = waiting[-1]
            if opens and (opener.end - opener.start) + (end - start) == 3:
                break
            width = 2 if min(opener.end - opener.start, end - start) > 1 else 1
            left, right = (STRUCK_OPEN, STRUCK_CLOSE) if sign == "~" else ("", "")
            self.edits += ((opener.end - width, opener.end, left), (start, start + width, right))
            if width == 2 and sign != "~":
                self.marks.append((opener.end, start))
            opener.end -= width
            start += width
            if opener.start == opener.end:
                waiting.pop()
        if opens and start < end:
            waiting.append(_Run(start, end))


def _plain_edits(token: re.Match[str]) -> list[Edit]:
    """For the tokens that mean the same wherever they stand."""
    start, end = token.span()
    written = token[0]
    match token.lastgroup:
        case "escape":
            return [(start, start + 1, "")]
        case "footnote" | "footnote_link" | "comment" | "block_id":
            return [(start, end, "")]
        case "autolink":
            return [(start, start + 1, ""), (end - 1, end, "")]
        case "aside":
            return [(start, start + 2, " ("), (end - 1, end, ")")]
        case "display":
            return [(start, end, _formula(written))]
        case "entity" if written[1] == "#" or written[1:] in html.entities.html5:
            return [(start, end, html.unescape(written))]
    return []


def _formula(written: str) -> str:
    """Between single dollar signs, unless it is only text in escaped brackets or between two price ratings."""
    inner = " ".join(written[2:-2].split())
    if re.search(r"[\\^_=+<>]", inner) or (re.search("[A-Za-z]", inner) and not re.search(r"[^\W\d]{3}", inner)):
        return f"${inner}$"
    return written if written[0] == "$" else f"{written[1]}{written[2:-2]}{written[-1]}"


def _flanks(inner: str, outer: str) -> bool:
    """CommonMark's rule for a delimiter that leans on `inner`, eased for scripts without spaces."""
    if inner.isspace():
        return False
    return unicodedata.category(inner)[0] not in "PS" or not outer.isalnum() or outer >= "\u3000"
