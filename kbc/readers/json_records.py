"""JSON and JSON Lines: a row for each record, and sentences for long strings."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from kbc.document import Document
from kbc.errors import SourceError
from kbc.readers import ReadOptions, extension
from kbc.readers.builder import Builder, line_place
from kbc.readers.chat.exports import read_export
from kbc.readers.decoding import decode, without_fence
from kbc.readers.limits import MAX_CELLS, MAX_NESTING, MAX_SENTENCES, over_limit
from kbc.readers.tables import Row, add_table, is_figure
from kbc.text.size import shorten

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf"{_STRING}|[\[\]{{}}]|[^\s,:\[\]{{}}\"]+")
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*(?s:.{{0,5000}}?)\*/|,(?=\s*[\]}}])")
_SPACE = re.compile(r"[\s\x1e]*")
_NAMING_KEY = re.compile(r"(?i)(?:title|name|label|subject|question|id|key)")
_PROSE_LENGTH = 200
_ROW_LENGTH = 600


@dataclass(slots=True)
class _Node:
    line: int
    key: str
    kind: str
    """The opening bracket, or empty for a plain value."""
    text: str = ""
    children: list["_Node"] = field(default_factory=list)


def read(name: str, data: bytes, options: ReadOptions) -> Document:
    text, warnings = decode(name, data)
    text = without_fence(text)
    builder = Builder(name, None, warnings)
    if text.count(",") > MAX_CELLS:
        raise over_limit(name, f"{MAX_CELLS:,} values")
    text, values = _parsed(name, text, builder.warnings)
    if sum(len(value) if isinstance(value, list) else 1 for _, value in values) > MAX_SENTENCES + 1:
        raise over_limit(name, f"{MAX_SENTENCES:,} sentences and rows")
    if conversation := read_export(name, values, builder.warnings, options.root):
        return conversation
    del values
    root = _tree(name, text)
    if len(root.children) == 1 and root.children[0].kind == "{":
        builder.metadata.fill({child.key.lower(): child.text[:300] for child in root.children[0].children})
    _add(builder, root, 0)
    return builder.finish(titled=False)


def _parsed(name: str, text: str, warnings: list[str]) -> tuple[str, list[tuple[int, Any]]]:
    """The text as valid JSON, and its top-level values, each after the number of its line."""
    try:
        return text, _values(text)
    except json.JSONDecodeError:
        # Settings files allow comments and trailing commas.
        text = _COMMENT.sub(lambda found: found[1] or re.sub(r".", " ", found[0]), text)
    try:
        return text, _values(text)
    except json.JSONDecodeError as error:
        whole_lines = text.rpartition("\n")[0]
        # A log that was copied while its program was writing ends in the middle of a line.
        if extension(name) != "json" and whole_lines.strip() and error.pos > len(whole_lines):
            warnings.append(f"Its last line, {error.lineno}, breaks off and was not read.")
            return _parsed(name, whole_lines + "\n", warnings)
        raise SourceError(
            f"{name} is corrupt: it is not valid JSON at line {error.lineno} ({error.msg}).", "Correct that line."
        ) from None


def _values(text: str) -> list[tuple[int, Any]]:
    decoder = json.JSONDecoder(strict=False, parse_int=float)
    values = []
    line, counted, position = 1, 0, 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        line += text.count("\n", counted, space.end())
        counted = space.end()
        value, position = decoder.raw_decode(text, counted)
        values.append((line, value))
    return values


def _tree(name: str, text: str) -> _Node:
    """Valid JSON with what json.loads drops: line numbers, repeated keys and numbers as written."""
    stack = [_Node(1, "", "[")]
    key: str | None = None
    line, counted = 1, 0
    for token in _TOKEN.finditer(text):
        written = token[0]
        line += text.count("\n", counted, token.start())
        counted = token.start()
        if written in "]}":
            stack.pop()
            continue
        value = written
        if written[0] == '"':
            value = json.loads(written, strict=False) if "\\" in written else written[1:-1]
        if stack[-1].kind == "{" and key is None:
            key = value
            continue
        opens = written in "[{"
        node = _Node(line, key or "", written if opens else "", "" if opens or written == "null" else value.strip())
        stack[-1].children.append(node)
        key = None
        if opens:
            stack.append(node)
            if len(stack) > MAX_NESTING + 1:
                raise over_limit(name, f"{MAX_NESTING} levels of nesting")
    return stack[0]


def _add(builder: Builder, node: _Node, level: int) -> None:
    if node.kind == "{":
        _record(builder, node, level)
    elif not node.kind:
        for paragraph in re.split(r"\n\s*\n", node.text):
            builder.paragraph(paragraph, line_place(node.line), "prose" if _is_prose(node) else "item")
    elif node.children and all(child.kind == "[" and _is_flat(child) for child in node.children):
        rows = [Row([cell.text for cell in row.children], line_place(row.line)) for row in node.children]
        add_table(builder, rows, expects_header=any(is_figure(cell) for row in rows for cell in row.cells))
    else:
        for child in node.children:
            _add(builder, child, level)


def _record(builder: Builder, record: _Node, level: int) -> None:
    members = list(_members(record, ""))
    fields = [(key, node) for key, node in members if not node.kind and not _is_prose(node)]
    larger = [(key, node) for key, node in members if node.kind or _is_prose(node)]
    naming = next((pair for pair in fields if _NAMING_KEY.fullmatch(pair[0])), None)
    label = f"{naming[0]}: {naming[1].text}" if naming else ""
    if larger and naming and naming[1].text != builder.metadata.title:
        level += 1
        builder.heading(
            level, shorten(label if naming[0].lower() == "id" else naming[1].text, 80), ("", ""), keep=False
        )
    row: list[str] = []
    line = length = 0
    for key, node in fields:
        if length > _ROW_LENGTH:
            builder.row("; ".join(row), line_place(line))
            row, length = [label] if label and f"{key}: {node.text}" != label else [], 0
        line = line if length else node.line
        row.append(f"{key}: {node.text}")
        length += len(row[-1])
    builder.row("; ".join(row), line_place(line))
    for key, node in larger:
        builder.heading(level + 1, key, line_place(node.line), keep=False)
        _add(builder, node, level + 1)
    if larger:
        builder.close_sections(level + 1 - bool(naming and naming[1].text != builder.metadata.title))


def _members(record: _Node, prefix: str) -> Iterator[tuple[str, _Node]]:
    """Small inner objects and lists are folded into their record, as "address.city" and "a, b"."""
    keyed_records = len(record.children) > 1 and all(child.kind == "{" for child in record.children)
    for child in record.children:
        key = prefix + child.key
        if child.kind == "{" and not (keyed_records and not prefix):
            yield from _members(child, key + ".")
        elif child.kind == "[" and _is_flat(child) and sum(len(item.text) for item in child.children) < _ROW_LENGTH:
            texts = [item.text for item in child.children if item.text]
            if texts:
                yield key, _Node(child.line, key, "", (" / " if any("," in t for t in texts) else ", ").join(texts))
        elif child.children or child.text.strip():
            yield key, child


def _is_flat(node: _Node) -> bool:
    return not any(child.kind or _is_prose(child) for child in node.children)


def _is_prose(node: _Node) -> bool:
    return len(node.text) > _PROSE_LENGTH and (" " in node.text or not node.text.isascii())
