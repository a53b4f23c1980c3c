"""A page file: kbc's front matter and text, and the reader's own keys and notes."""

import codecs
import json
import re
from dataclasses import dataclass, field
from typing import Any

from kbc.markdown.addresses import relative_address
from kbc.markdown.fences import fence_end
from kbc.markdown.front_matter import find_front_matter, split_entries
from kbc.store.manifest import PageKind
from kbc.wiki.keys import FACT_ID

NOTES_HEADING = "## Notes"
OWN_KEYS = (
    "type",
    "id",
    "title",
    "description",
    "aliases",
    "page_kind",
    "source_authors",
    "source_dates",
    "sources",
    "rounds",
    "okf_version",
)


_INLINE_LIST = re.compile(r"([^:\n]+: *)\[([^\[\]\"'\n]*)\]\s*")
_NOTES = re.compile(r"##[ \t]+Notes[ \t]*(?:#+[ \t]*)?$")
_FOOTNOTE = re.compile(rf"(?m)^(\[\^{FACT_ID.pattern}\]):.*(?:\n[ \t]+\S.*)*\n*")
_CONFLICT = re.compile(
    # Git makes the markers longer around a conflict that it found while settling a rename.
    r"(?m)^<{7,}(?: .*)?\n((?:.*\n)*?)(?:\|{7,}(?: .*)?\n(?:.*\n)*?)?={7,}\n((?:.*\n)*?)>{7,}(?: .*)?(?:\n|\Z)"
)
_UNSAFE_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_ROUNDS = re.compile(r"(?m)^rounds:[ \t]*(?:[\"']?\d+[\"']?)?(?=[ \t]*\r?$|[ \t]+#)")

# A page that an old editor saved in Windows-1252 must not lose its reader's accents.
codecs.register_error(
    "kbc-legacy",
    lambda error: (
        (error.object[error.start : error.start + 1].decode("cp1252", "replace"), error.start + 1)
        if isinstance(error, UnicodeDecodeError)
        else ("?", 0)
    ),
)


@dataclass(slots=True)
class Page:
    """One file as the compiler plans it."""

    family: str
    """The id of the page that this file is a part of."""
    kind: PageKind
    path: str
    title: str
    body: str
    description: str = ""
    aliases: list[str] = field(default_factory=list)
    sources: list[tuple[str, str]] = field(default_factory=list)
    """Relative address and title."""
    part: int = 1
    properties: dict[str, str | list[str]] = field(default_factory=dict)
    """Flat, since Obsidian can neither show nor filter on the nested `sources`."""
    checked: dict[str, str] = field(default_factory=dict)
    """Either "rules" or "judge", by the key of each statement that is no quote."""

    def links_to(self, path: str) -> bool:
        return f"]({relative_address(self.path, path)})" in self.body


@dataclass
class ReaderParts:
    """What belongs to the reader in a page, and how their editor saves it."""

    keys: str = ""
    aliases: list[str] = field(default_factory=list)
    notes: str = ""
    newline: str = "\n"
    bom: bool = False
    block_ids: dict[str, str] = field(default_factory=dict)
    """By what the statement that each ends cites or, failing that, says."""

    def __bool__(self) -> bool:
        return bool(self.keys.strip() or self.aliases or self.notes.strip() or self.block_ids)

    def add_keys(self, theirs: str) -> None:
        """Lists are joined. Of any other two values for one key the second becomes a note, to keep the YAML valid."""
        chunks: dict[str, str] = {}
        before, found = split_entries(union_of_lines(self.keys, theirs))
        for key, chunk, _, _ in found:
            lists = [_INLINE_LIST.fullmatch(text) for text in (chunks.get(key, ""), chunk)]
            if lists[0] and lists[1]:
                items = dict.fromkeys(item.strip() for match in lists if match for item in match[2].split(","))
                chunks[key] = f"{lists[0][1]}[{', '.join(filter(None, items))}]\n"
            elif chunks.setdefault(key, chunk) != chunk:
                self.add_notes(f"```yaml\n{chunk}```")
        self.keys = before + "".join(chunks.values())

    def add_notes(self, text: str) -> None:
        if text.strip():
            self.notes = (self.notes.rstrip("\n") + "\n" if self.notes.strip() else "") + "\n" + text.strip("\n") + "\n"


@dataclass
class PageFile:
    """A page as it stands on disk, with git's conflict markers settled by keeping both sides."""

    own: dict[str, str]
    """The YAML of each key that kbc writes."""
    body: str
    body_line: int
    notes_line: int
    reader: ReaderParts
    conflicted: bool = False
    own_lines: dict[str, int] = field(default_factory=dict)
    """Where each of kbc's keys stands in the file."""
    theirs: dict[str, str] = field(default_factory=dict)
    """kbc's keys as the other side of a conflict has them, where they differ."""

    def value(self, key: str) -> Any:
        """The value of one of kbc's keys; None if it is absent or not valid YAML."""
        chunk = self.own.get(key, "")
        text = chunk.partition(":")[2].strip()
        if not text or (text.isascii() and text.isalnum()):
            return text or None
        try:
            return json.loads(text)
        except ValueError:
            import yaml

            try:
                return next(iter(yaml.load(chunk, yaml.BaseLoader).values()))
            except (yaml.YAMLError, AttributeError, RecursionError):
                return None

    def aliases(self) -> list[str]:
        value = self.value("aliases")
        return [str(alias) for alias in value] if isinstance(value, list) else [str(value)] if value else []


def decode_page(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    return data.decode("utf-8-sig", "kbc-legacy")


def read_page(data: bytes) -> PageFile:
    text = decode_page(data)
    newline = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
    text = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
    ours = _one_side(text, 1) if "<<<<<<<" in text else text
    page = _split(ours)
    if ours != text:
        theirs = _split(_one_side(text, 2))
        page.conflicted = True
        page.body = union_of_lines(page.body, theirs.body)
        page.reader.notes = union_of_lines(page.reader.notes, theirs.reader.notes)
        page.reader.add_keys(theirs.reader.keys)
        _join_own_keys(page, theirs)
    page.reader.newline, page.reader.bom = newline, data.startswith(codecs.BOM_UTF8)
    return page


def own_keys(page: Page, page_id: str, rounds: int, reader_aliases: list[str]) -> dict[str, str]:
    if page.kind.is_listing:
        return {}
    # Quoted only where YAML would take the hex digits for a number.
    shown_id = quoted(page_id) if re.fullmatch(r"\d*e?\d*|0b[01]*", page_id) else page_id
    values = {
        "type": page.kind.value,
        "id": shown_id,
        "title": quoted(page.title),
        "description": quoted(page.description),
    }
    keys = {key: f"{key}: {value}\n" for key, value in values.items()}
    keys["aliases"] = aliases_key(page.aliases + reader_aliases)
    keys |= {
        key: f"{key}: {quoted(value)}\n" if isinstance(value, str) else _list_key(key, value)
        for key, value in page.properties.items()
        if value
    }
    sources = "".join(f"  - {{resource: {address}, title: {quoted(title)}}}\n" for address, title in page.sources)
    return {**keys, "sources": f"sources:\n{sources}" if sources else "sources: []\n", "rounds": f"rounds: {rounds}\n"}


def aliases_key(aliases: list[str]) -> str:
    return _list_key("aliases", aliases)


def _list_key(key: str, items: list[str]) -> str:
    return f"{key}: [{', '.join(map(quoted, dict.fromkeys(items)))}]\n" if items else ""


def compose_page(own: dict[str, str], body: str, reader: ReaderParts) -> bytes:
    front = "".join(own.values()) + reader.keys
    text = (f"---\n{front}---\n" if front else "") + body.rstrip("\n") + "\n"
    if "type" in own or reader.notes.strip():
        text += f"\n{NOTES_HEADING}\n{reader.notes}"
    return text.replace("\n", reader.newline).encode("utf-8-sig" if reader.bom else "utf-8", "replace")


def encode_like(original: bytes, text: str) -> bytes:
    return text.encode("utf-8-sig" if original.startswith(codecs.BOM_UTF8) else "utf-8", "replace")


def with_rounds(data: bytes, rounds: int) -> bytes:
    """The file with its `rounds:` line set and every other character as it was."""
    text = decode_page(data)
    end = body_start(text)
    return encode_like(data, _ROUNDS.sub(f"rounds: {rounds}", text[:end], count=1) + text[end:])


def body_start(text: str) -> int:
    """Where the front matter ends in a page with any line ends."""
    front = find_front_matter(text)
    return 0 if front.is_toml else front.end


def _split(text: str) -> PageFile:
    start = body_start(text)
    own, keys = _sort_keys(find_front_matter(text).text if start else "")
    own_lines = {key: text.count("\n", 0, text.find(entry[: len(key) + 1], 0, start)) + 1 for key, entry in own.items()}
    first_line = text.count("\n", 0, start) + 1
    lines = text[start:].split("\n")
    number = 0
    while number < len(lines) and not _NOTES.match(lines[number]):
        number = (fence_end(lines, number) or number) + 1
    body, notes = _with_its_footnotes("\n".join(lines[:number]), "\n".join(lines[number + 1 :]))
    return PageFile(own, body, first_line, first_line + number + 1, ReaderParts(keys, notes=notes), own_lines=own_lines)


def _with_its_footnotes(body: str, notes: str) -> tuple[str, str]:
    """Formatters move footnotes to the end of the file, which puts kbc's among the reader's notes."""
    moved = [found for found in _FOOTNOTE.finditer(notes) if found[1] in body and f"{found[1]}:" not in body]
    if not moved:
        return body, notes
    for found in reversed(moved):
        notes = notes[: found.start()] + notes[found.end() :]
    notes = notes.rstrip("\n") + "\n" if notes.strip() else ""
    return "\n".join([body, *(found[0] for found in moved)]), notes


def _join_own_keys(page: PageFile, theirs: PageFile) -> None:
    """What only the other side typed into kbc's keys must be found too, and then set aside."""
    aliases = aliases_key(page.aliases() + theirs.aliases())
    page.theirs = {key: entry for key, entry in theirs.own.items() if entry != page.own.get(key)}
    if aliases:
        page.own["aliases"] = aliases


def _sort_keys(front: str) -> tuple[dict[str, str], str]:
    """Splits by lines and not by parsing, so that the reader's keys stay as typed even when they are not valid."""
    own: dict[str, str] = {}
    keys, found = split_entries(front)
    for key, chunk, _, _ in found:
        if key in OWN_KEYS:
            own[key] = own.get(key, "") + re.sub(r"(?m)^#.*\n", "", chunk)
            keys += "".join(re.findall(r"(?m)^#.*\n", chunk))
        else:
            keys += chunk
    return own, keys


def _one_side(text: str, side: int) -> str:
    def choose(conflict: re.Match[str]) -> str:
        # Wholly inside a code block, the markers are somebody's example.
        inside_code = len(re.findall(r"(?m)^ {0,3}```", text[: conflict.start()])) % 2
        return conflict[0] if inside_code and "```" not in conflict[0] else conflict[side]

    return _CONFLICT.sub(choose, text)


def union_of_lines(ours: str, theirs: str) -> str:
    from difflib import SequenceMatcher

    left, right = ours.split("\n"), theirs.split("\n")
    lines: list[str] = []
    for change, a, b, c, d in SequenceMatcher(None, left, right, autojunk=False).get_opcodes():
        lines += left[a:b] + ([] if change == "equal" else right[c:d])
    return "\n".join(lines)


def quoted(text: str) -> str:
    return _UNSAFE_IN_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))
