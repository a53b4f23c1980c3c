"""Somebody else's wiki page: what it claims, what it cites and where it links."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, zip_longest

from kbc.audit.front_matter import read_keys
from kbc.errors import SourceError
from kbc.markdown.inline import CODE_SPAN, LINK, plain_text
from kbc.markdown.wikilinks import WIKILINK
from kbc.readers import is_readable
from kbc.text.terms import terms
from kbc.wiki.page import body_start, decode_page
from kbc.wiki.statements import Statement, parse_statements

_SOURCE_KEY = re.compile(
    r"(?:sources?|raw)(?:_(?:file|path|url|source|page|link|ref|doc)s?)?|url|resource|references|citations|origin(?:al)?"
)
_SOURCE_WORDS = (
    r"(?:(?:raw|primary|key|original) )?(?:sources?|references?|citations?|bibliography|footnotes|raw)"
    r"(?: (?:files?|material|used|cited|documents?))?|quellen?|fuentes|出典|参考(?:文献|资料)?|来源|출처"
)
_SOURCES_HEADING = re.compile(rf"(?i)\W*(?:{_SOURCE_WORDS})(?: (?:and|&) .*| \(\d+\))?\W*")
_SOURCES_LINE = re.compile(rf"(?i)[\s>*_-]*(?:{_SOURCE_WORDS})[*_]*[:：]|\s*\[\^[^\]\s]+\]:")
_OWN_THOUGHTS = (
    r"synthes[ie]s|inferen\w+|inferred|speculat\w+|interpretation|opinion|editorial|hypothesis|todo|question|gap"
    r"|analysis|commentary|(?:my|our|own) (?:take|reading|view|notes?|thoughts)"
)
_OWN_CALLOUT = re.compile(
    rf"(?i)\s*>[\s>]*(?:\[![\w-]*\][+-]?[^\n]*?\b|\[!|[*_]+(?:[\w'’-]+ ){{0,2}})(?:{_OWN_THOUGHTS})"
)
_OWN_LINE = re.compile(r"(?i)^[\s*_-]*(?:synthesis|inference|my take)[*_]*:")
_OWN_MARK = re.compile(r"(?i)\^?[\[(](?:inferred|synthesis|speculation)\b[^\])]*[\])](?![(\]])")
_SKIPPED_HEADING = re.compile(
    r"(?i)\W*(?:see also|related(?: \w+)?|further reading|(?:back|external |cross-?)?links|cross-references"
    r"|(?:table of )?contents|navigation|change ?log|(?:page|revision) history|metadata|tags|open questions"
    r"|(?:my|our) (?:take|reading|view|notes|thoughts)|siehe auch|関連(?:項目)?|相关\w*)\W*"
)
_HOUSEKEEPING = re.compile(
    r"(?i)(?:(?:last |date )?(?:updated|modified|ingested|added|accessed|retrieved|reviewed|compiled|clipped)"
    r"|created|tags|confidence|related|see also|aliases|type|status)(?: on)?:|(?:see|compare|cf\.|back to) "
)
_BLOCK_MARKS = re.compile(r"(?m)^[\s>]*(?:(?:[-*+]|\d+[.)])\s+(?:\[.\] )?)?")
_CELL_BORDER = re.compile(r"(?<!\\)\|(?![^\[\]]*\]\])")
_QUOTING_NOTE = re.compile(r'raw/.* [—–-] .*["“]')
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->|%%.*?%%", re.DOTALL)

_DEFINITION = re.compile(r" {0,3}\[[^\]^]+\]:\s*(\S+)")
_URL = re.compile(r"https?://(?:[^\s<>()\[\]\"`]|\([^\s()]*\))*[^\s<>(\[\]\"`.,;:]")
_FILE = re.compile(r"(?<![\w./%-])[\w./%-]{1,300}\.[A-Za-z]\w{1,7}\b")
_IN_RAW = re.compile(r"(?:^|/)[._]?raw/", re.IGNORECASE)
_ASIDE = re.compile(r"(?i)\^\[([^\[\]]*)\]|[(\[](?:sources?|src|ref|via):\s([^()\[\]]*)[)\]]")
_TIME = r"\d{1,3}:[0-5]\d(?::[0-5]\d)?"
_LOCATOR = re.compile(
    rf"(?<![\w:.])(?<!ratio of )(?:at |[~@])?{_TIME}(?: ?[-–] ?{_TIME})?(?![\d:]| ?[ap]\.?m\b| ratio| split)"
    r"|(?:[§¶]+ ?|\b(?:pp?|[Cc]h|[Ss]ec|[Ff]ig|[Ee]q)\. ?|\bL(?=\d+[-–]L?\d)"
    r"|\b(?i:section|chapter|figure|table|slide|page|line|appendix|step|footnote|part)s? )"
    r"\d+(?:\.\d+)*(?:[-–]L?\d+(?:\.\d+)*)?"
    r"|\[\d{1,3}(?:, ?\d{1,3})*\]"
)
_LEFTOVERS = re.compile(r"[ \t]*[(\[](?:see|from|at|and|[\s,;`–-])*[)\]](?!\()|(?<=\S)[ \t]+(?=[.,;](?:\s|$))")
_QUOTATION_MARK = re.compile(r'(?P<opens>“|(?<![^\s(\[—–])"(?=\S))|["”]')
_LEAST_TERMS = 3


@dataclass(slots=True)
class Reference:
    target: str
    line: int
    form: str
    """ "wikilink", "link", or "name" for a path, address or title that stands bare."""
    cites: bool
    """Whether it stands where sources are listed."""


@dataclass(slots=True)
class Claim:
    text: str
    line: int
    blockquote: bool = False
    inside_quotation: bool = False
    """Whether an earlier sentence opened a quotation that runs on into this one."""
    span: tuple[int, int] = (0, 0)
    """Where its Markdown stands in the page's text, with \\n for line ends. A first sentence includes its bullet."""


@dataclass
class WikiPage:
    path: str
    title: str = ""
    aliases: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    """Its folders and its declared type."""
    references: list[Reference] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)

    @cached_property
    def about_a_source(self) -> bool:
        return any(re.match(r"(?i)source|summar|literature", kind) for kind in self.kinds)


def read_wiki_page(path: str, data: bytes) -> WikiPage:
    """Raises SourceError for a file that is not text."""
    text = re.sub(r"\r\n?", "\n", decode_page(data))
    if "\0" in text:
        raise SourceError(f"{path} is not a text file.", "Save it as Markdown, or move it out of the wiki.")
    front = text[: body_start(text)]
    keys = read_keys(front)
    page = WikiPage(path, aliases=[value.text for value in keys.get("aliases", ())])
    page.kinds = [*path.split("/")[-3:-1], *(value.text for value in keys.get("type", ()))]
    for value in (value for key, values in keys.items() if _SOURCE_KEY.fullmatch(key) for value in values):
        if not value.text.isdecimal():  # some wikis count their sources here
            page.references += _linked(value.text, value.line, True) or [
                Reference(value.text, value.line, "name", True)
            ]
    statements = parse_statements(text[len(front) :], front.count("\n") + 1)
    titles = (statement.text for statement in statements if statement.name == "#")
    page.title = next((value.text for value in keys.get("title", ())), next(titles, ""))
    page.claims = _claims(list(_asserting(statements, page)), len(front))
    return page


def _asserting(statements: list[Statement], page: WikiPage) -> Iterator[Statement]:
    """The statements that speak for the sources. The references of all go to `page`."""
    apart = 0  # the level of the heading whose section holds no claims
    listing = in_own_callout = False
    line_above = 0
    for _, group in groupby(statements, key=lambda statement: statement.block):
        block = list(group)
        first = block[0]
        if first.kind == "heading" and (not apart or len(first.name) <= apart):
            level = len(first.name)
            listing = level > 1 and _SOURCES_HEADING.fullmatch(first.text) is not None
            apart = level if listing or (level > 1 and _SKIPPED_HEADING.fullmatch(first.text)) else 0
        runs_on = in_own_callout and first.line == line_above + 1 and _is_quoted(first)
        in_own_callout, line_above = runs_on or _OWN_CALLOUT.match(first.markdown) is not None, block[-1].last_line
        if first.kind != "code":
            silent = _read_references(block, listing and first.kind != "heading", page)
            if (listing or not apart) and not in_own_callout:
                yield from (statement for statement in block if statement.line not in silent)


def _read_references(block: list[Statement], listing: bool, page: WikiPage) -> set[int]:
    """Returns the lines that claim nothing: lists of sources, bare links, and the writer's own thoughts."""
    lines: dict[int, str] = defaultdict(str)
    for statement in block:
        uncommented = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), statement.markdown)
        for number, piece in enumerate(uncommented.split("\n"), statement.line):
            lines[number] += f" {piece}" if lines[number] else piece
    silent = set()
    for number, line in lines.items():
        label = _SOURCES_LINE.match(line)
        page.references += _annotated(line[label.end() if label else 0 :], number, listing or bool(label))
        # The note on a listed source is a claim only where it quotes that source.
        if label or (listing and not _QUOTING_NOTE.search(line)) or _OWN_LINE.match(line) or _is_only_links(line):
            silent.add(number)
    return silent


def _claims(statements: list[Statement], offset: int) -> list[Claim]:
    claims: list[Claim] = []
    columns: list[str] = []
    block, quoting, in_callout = -1, False, False
    for statement in statements:
        quoting, block = quoting and statement.block == block, statement.block
        in_callout = _is_quoted(statement) and (in_callout or statement.kind == "callout")
        if statement.kind == "columns":
            columns = _cells(statement)
        if statement.kind not in ("sentence", "row") or _is_own_thought(statement, claims):
            continue
        text = _row(columns, statement) if statement.kind == "row" else _sentence(statement)
        if _is_claim(text):
            span = offset + statement.start, offset + statement.end
            claims.append(Claim(text, statement.line, statement.quoted and not in_callout, quoting, span))
        quoting = _ends_in_quotation(text, quoting)
    return claims


def _is_quoted(statement: Statement) -> bool:
    """An empty line of a block quote is no part of any paragraph, and does not end the quote."""
    return statement.quoted or statement.markdown.lstrip().startswith(">")


def _is_own_thought(statement: Statement, above: list[Claim]) -> bool:
    """A mark that follows a full stop belongs to the claim before, which is then taken back."""
    mark = _OWN_MARK.search(statement.markdown)
    if mark and not statement.markdown[: mark.start()].strip():
        del above[-1:]
        return False
    return bool(mark) or statement.is_conclusion


def _sentence(statement: Statement) -> str:
    return statement.text if statement.facts else _said(_BLOCK_MARKS.sub("", statement.markdown))


def _row(columns: list[str], statement: Statement) -> str:
    cells = zip_longest(columns, _cells(statement), fillvalue="")
    return "; ".join(f"{column}: {cell}" if column else cell for column, cell in cells if cell)


def _cells(statement: Statement) -> list[str]:
    row = statement.markdown.partition("\n")[0].strip(" >").removeprefix("|")
    return [_said(cell.replace("\\|", "|")) for cell in _CELL_BORDER.split(row)]


def _said(markdown: str) -> str:
    line = " ".join(_OWN_MARK.sub("", _COMMENT.sub("", markdown)).split())
    return " ".join(plain_text(_without_citations(line).removeprefix("``")).split()).lstrip("—– ")


def _is_claim(text: str) -> bool:
    figure = any(map(str.isdigit, text))
    # A question mark inside a quotation does not make a question of the sentence around it.
    asks = text.endswith(("?", "？")) and not _ends_in_quotation(text, False)
    return len(terms(text)) >= _LEAST_TERMS - figure and not asks and not _HOUSEKEEPING.match(text)


def _ends_in_quotation(text: str, starts_in_one: bool) -> bool:
    marks = list(_QUOTATION_MARK.finditer(CODE_SPAN.sub("x", text)))
    return bool(marks[-1]["opens"]) if marks else starts_in_one


def _is_only_links(line: str) -> bool:
    rest = LINK.sub("", WIKILINK.sub("", line))
    return rest != line and re.fullmatch(r"\s*(?:\d+[.)])?[^\w|]*", rest) is not None


def _linked(line: str, number: int, cites: bool) -> list[Reference]:
    found = [Reference(link["target"], number, "wikilink", cites) for link in WIKILINK.finditer(line)]
    return found + [Reference(link[2], number, "link", cites) for link in LINK.finditer(WIKILINK.sub("", line))]


def _annotated(line: str, number: int, cites: bool) -> list[Reference]:
    """In a list of sources, the note after a source's path names other files without citing them."""
    head, *notes = re.split(" [—–-] ", line, maxsplit=1)
    if cites and notes and _IN_RAW.search(re.sub("[`(\\[ ]", "/", head)):
        return _references(head, number, True) + _references(notes[0], number, False)
    return _references(line, number, cites)


def _references(line: str, number: int, cites: bool) -> list[Reference]:
    if definition := _DEFINITION.match(line):
        return [Reference(definition[1], number, "link", cites)]
    found = _linked(CODE_SPAN.sub("", line), number, cites)
    rest = LINK.sub("", WIKILINK.sub("", line))
    names = [(url, cites) for url in _URL.findall(rest)]
    rest = _URL.sub("", rest)
    spans = [span[2] for span in CODE_SPAN.finditer(rest)]
    asides = " ".join(aside[1] or aside[2] or "" for aside in _ASIDE.finditer(rest))
    whole = re.sub(r"^[\s>]*(?:[-*+]|\d+[.)])?\s*", "", rest).strip(" *_")
    spaced = _IN_RAW.search(whole.partition(" ")[0]) and is_readable(whole)
    for name in [whole] if spaced and "`" not in whole else (*spans, *_FILE.findall(CODE_SPAN.sub("", rest))):
        if "." in name and is_readable(name) and (cites or name in asides or _IN_RAW.search(name)):
            names.append((name, True))
    if cites and whole and not (found or names):
        names.append((whole, True))
    return found + [Reference(name, number, "name", cited) for name, cited in names]


def _without_citations(line: str) -> str:
    bare = WIKILINK.sub(_kept_wikilink, line)
    bare = LINK.sub(_kept_link, bare)
    bare = _URL.sub(lambda url: url[0] if url.string[: url.start()].endswith(("](", "]: ")) else "", bare)
    bare = _FILE.sub(lambda name: "" if _IN_RAW.search(name[0]) else name[0], _ASIDE.sub("", bare))
    bare = _LOCATOR.sub("", bare)
    return line if bare == line else _LEFTOVERS.sub("", bare)


def _kept_wikilink(link: re.Match[str]) -> str:
    """A slug such as 2024-05-talk is an address, and states no number."""
    is_address = link["embed"] or (not link["alias"] and re.search(r"[/#]|\d[-_]|[-_]\d|\.\w+$", link["target"]))
    return "" if is_address or (link["alias"] and _stands_apart(link)) else link[0]


def _kept_link(link: re.Match[str]) -> str:
    is_file = any(is_readable(name) for name in _FILE.findall(link[1]))
    if is_file or link[1].isdecimal() or link.string[: link.start()].endswith("!") or _stands_apart(link):
        return ""
    return f"[{link[1]}](x)"


def _stands_apart(link: re.Match[str]) -> bool:
    """Whether it is in brackets of its own, or follows the line's last full stop."""
    before, after = link.string[: link.start()].rstrip(), link.string[link.end() :].strip()
    return (before.endswith("(") and after.startswith((")", ",", ";"))) or (not after and before.endswith((".", "。")))
