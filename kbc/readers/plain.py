"""Plain text: paragraphs, and the headings, lists and tables that people type into it."""

import re
from itertools import pairwise

from kbc.document import Document, Kind
from kbc.readers.builder import Builder
from kbc.readers.decoding import decode
from kbc.readers.dialogue import with_speakers
from kbc.readers.lines import meant_breaks
from kbc.readers.metadata import read_front_matter, read_header
from kbc.readers.paper.marked_up import set_paper_parts_aside
from kbc.readers.paper.reader import is_paper, read_paper
from kbc.readers.reading import Reading, one_line
from kbc.readers.stamps import Transcript, is_transcript
from kbc.readers.tables import Row, add_table

_PARAGRAPH = re.compile(r"^[^\S\n]*+\S.*(?:\n[^\S\n]*+\S.*)*", re.MULTILINE)
_RULE = re.compile(r"\s*([-=~*_#+])(?:\1| ){2,}\s*")
_TABLE_RULE = re.compile(r"[-=+|: \t]*[-=]{2}[-=+|: \t]*")
_BULLET = re.compile(r"\s*(?:[-*+•◦▪‣–]\s+|[・●]\s*|(?P<number>\(?(?:\d{1,2}|[a-z])[.)])\s+)(?=\S)")
_NUMBERED_HEADING = re.compile(
    r"(\d{1,2}(?:\.\d{1,2})+)\.?\s+[A-Z]|(?i:chapter|part|appendix) [\dIVXA-Z]+\b|第.{1,4}章"
)
_LOG_ENTRY = re.compile(r"\[?\d{4}-\d\d-\d\d[ T]\d\d:|\[?\d\d?:\d\d\b")
# Aozora Bunko's notation for pronunciation guides and typesetting notes.
_RUBY = re.compile(r"《[ぁ-ヿ]+》|｜(?=[^《\n]{1,20}《)|［＃[^］\n]*］")
_AOZORA_PREFACE = re.compile(
    r"(?P<title>.+)\n(?:.+\n){0,2}?(?P<author>.+)\n\n-{20,}\n【テキスト中に現れる記号について】[^-]*(?:-[^-]+)*-{20,}\n"
)


def read(name: str, data: bytes) -> Document:
    text, warnings = decode(name, data)
    builder = Builder(name, text, warnings)
    body = read_front_matter(text, builder.metadata)
    builder.add_properties()
    if is_paper(text, body):
        return read_paper(builder, body)
    if preface := _AOZORA_PREFACE.match(text):
        builder.metadata.fill(preface.groupdict())
        body = preface.end()
    elif not body:
        body, fields = read_header(text, builder.metadata, one_line)
        builder.row(fields, (0, body))
    transcript = Transcript(builder, text, lambda _: ([], [])) if is_transcript(text) else None
    paragraphs = list(_PARAGRAPH.finditer(text, body))
    for number, paragraph in enumerate(paragraphs):
        source, offset = paragraph[0], paragraph.start()
        if transcript and transcript.take(source, offset):
            continue
        if number == 0 and len(paragraphs) > 1 and not builder.metadata.title and _is_title(source):
            builder.heading(0, _reading(source).text, paragraph.span())
        elif not _table(builder, source, offset):
            taken = _heading(builder, source, offset, is_last=number == len(paragraphs) - 1)
            _prose(builder, source[taken:], offset + taken)
    if transcript:
        transcript.finish()
    return with_speakers(name, set_paper_parts_aside(builder.finish()))


def _reading(source: str) -> Reading:
    return Reading(source, [] if source.isascii() else [(*ruby.span(), "") for ruby in _RUBY.finditer(source)])


def _is_title(source: str) -> bool:
    line = _reading(source).text.strip()
    looks_like_prose = line[-1:] in ".,;:!。、" or line[:1].islower() or ": " in line or ". " in line
    return "\n" not in line and len(line) <= 80 and line[:1].isalnum() and not (looks_like_prose or _BULLET.match(line))


def _heading(builder: Builder, source: str, offset: int, is_last: bool) -> int:
    """Reads a heading at the start of a paragraph, and returns its length."""
    lines = source.split("\n", 3)
    over = 1 if len(lines) > 2 and _RULE.fullmatch(lines[0]) else 0
    text = lines[over].strip()
    count = 1
    if len(text) > 100 or not any(map(str.isalpha, text)) or text[-1] in ".,;。":
        return 0
    if len(lines) > over + 1 and (rule := _RULE.fullmatch(lines[over + 1])):
        level, count = (1 if rule[1] in "=#*" else 2), over + 2
    elif over:
        return 0
    elif hashes := re.match(r"(#{1,6}) +", text):
        level, text = len(hashes[1]), text[hashes.end() :]
    elif len(lines) > 1 or is_last:
        return 0
    elif numbered := _NUMBERED_HEADING.match(text):
        level = 2 + (numbered[1] or "").count(".")
    elif text.isupper() and text.isascii() and 3 < len(text) <= 50 and not re.search(r"[!:]|\d\d", text):
        level = 2
    else:
        return 0
    length = sum(len(line) + 1 for line in lines[:count])
    builder.heading(level, text, (offset, offset + length - 1))
    return length


def _table(builder: Builder, source: str, offset: int) -> bool:
    """Reads lines whose cells are set off by tabs, bars or aligned runs of spaces."""
    if "\n" not in source:
        return False
    lines = [line for line in re.finditer(r".+", source) if not _TABLE_RULE.fullmatch(line[0])]
    if len(lines) < 2 or _BULLET.match(lines[0][0]):
        return False
    if all("\t" in line[0].strip(" ")[1:] for line in lines):
        grid = [line[0].split("\t") for line in lines]
        if len({len(cells) for cells in grid}) > 1 and "\t\t" in source:
            grid = [list(filter(None, cells)) for cells in grid]  # tabs typed to line things up
    elif all("|" in line[0] for line in lines):
        grid = [line[0].strip().removeprefix("|").removesuffix("|").split("|") for line in lines]
    elif len(lines) > 2 and all("  " in line[0].strip() for line in lines):
        grid = _aligned_cells([line[0] for line in lines])
    else:
        return False
    if not grid:
        return False
    spans = [(offset + line.start(), offset + line.end()) for line in lines]
    add_table(builder, [Row(cells, span) for cells, span in zip(grid, spans, strict=True)])
    return True


def _aligned_cells(lines: list[str]) -> list[list[str]]:
    width = max(map(len, lines))
    if width > 400:
        return []
    inked = "".join(" " if all(not line[at : at + 1].strip() for line in lines) else "x" for at in range(width))
    cuts = [gap.end() for gap in re.finditer(r"(?<=x) {2,}(?=x)", inked)]
    return [[line[a:b] for a, b in pairwise([0, *cuts, width])] for line in lines] if cuts else []


def _prose(builder: Builder, source: str, offset: int) -> None:
    """Splits a paragraph where a list item or a line of its own begins."""
    starts = {0, *meant_breaks(source)}
    in_list = False
    previous = ""
    for line in re.finditer(r".+", source):
        # A wrapped line may happen to start with a dash or a number.
        may_open_list = in_list or not previous or previous.rstrip()[-1:] in ":.：。" or line.start() in starts
        if _BULLET.match(line[0]) and (may_open_list or len(previous) < 45):
            in_list = True
            starts.add(line.start())
        elif _RULE.fullmatch(line[0]):
            starts |= {line.start(), line.end()}
        elif line[0].startswith("\u3000") or (_LOG_ENTRY.match(line[0]) and _LOG_ENTRY.match(source)):
            starts.add(line.start())
        previous = line[0]
    for start, end in pairwise([*sorted(starts), len(source)]):
        kind: Kind = "prose"
        if bullet := _BULLET.match(source, start, end):
            start, kind = bullet.start("number") if bullet["number"] else bullet.end(), "item"
        builder.prose(_reading(source[start:end]), offset + start, kind)
