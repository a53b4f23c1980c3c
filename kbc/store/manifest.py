"""What kbc wrote on each page, as keys of its statements: the baseline for fidelity in every clone.

Git merges the file by union. A page that two clones both changed then has two records: a statement is
kbc's if either has it, and is missed only if both have it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Any
from zlib import crc32

import orjson

from kbc.store.files import sha256
from kbc.store.state import part_id

STUB = "stub"

_KEYS_A_ROW = 24
"""A listing's keys are spread over rows of about this size, so that one more page changes one short row."""


class PageKind(StrEnum):
    SOURCE = "Source"
    TOPIC = "Topic"
    ANSWER = "Answer"
    KEPT = "Kept"
    NOTE = "Note"
    """Holds only text that was kept from review."""
    INDEX = "Index"
    LOG = "Log"

    @property
    def is_listing(self) -> bool:
        """A listing is made from the other pages. It has no front matter and no rounds."""
        return self in (PageKind.INDEX, PageKind.LOG)

    @classmethod
    def _missing_(cls, value: object) -> "PageKind":
        return cls.NOTE


@dataclass
class PageRecord:
    family: str
    part: int
    kind: PageKind
    path: str
    title: str
    description: str = ""
    aliases: list[str] = field(default_factory=list)
    plan: str = ""
    """A digest of the planned text of all parts. While it holds, the page is left alone."""
    text: str = ""
    """A digest of this part's planned text."""
    counted: str = ""
    """The signature of the outside edit that has been recorded as a round."""
    lines: str = ""
    """The keys of its statements, in order."""
    optional: str = ""
    """Keys that only one side of a merge wrote."""
    forms: str = ""
    """Hashes of the statements as they were typed, links and all."""
    layout: str = ""
    """A hash of their order and paragraphs."""
    checked: dict[str, str] = field(default_factory=dict)
    """For "rules" and "judge", hashes of the statements that each passed. Any other that cites a fact is a quote."""
    sources: int = 0
    """How many it cites."""
    merged: bool = False
    """Whether git has merged two versions of the page since, so that its statements may be in any order."""
    format: int = 2
    links: str = ""
    """In format 1, hashes of the links' labels."""
    unknown: dict[str, Any] = field(default_factory=dict)
    """Keys that a later kbc or a person added, which are written back as they are."""

    @property
    def id(self) -> str:
        return part_id(self.family, self.part)

    @property
    def counts_rounds(self) -> bool:
        return not self.kind.is_listing

    def statement_keys(self) -> list[str]:
        """Of the statements that cite a fact."""
        return [key for key in self.lines.split() if "." in key]

    def checked_by(self, key: str) -> str:
        """Which step passed a cited statement of kbc's: "quote", "rules" or "judge"."""
        return next((step for step, passed in self.checked.items() if _short(key) in passed.split()), "quote")

    def note_checks(self, steps: Mapping[str, str]) -> None:
        """`steps` are by the key of each statement."""
        steps = {key: self.checked_by(key) for key in self.statement_keys()} | dict(steps)
        self.checked = {
            step: passed
            for step in ("rules", "judge")
            if (passed := " ".join(_short(key) for key in steps if steps[key] == step))
        }

    def known_keys(self) -> set[str]:
        return {*self.lines.split(), *self.optional.split()}


def _short(key: str) -> str:
    return key.split(".")[1][:6]


_FIELDS = {known.name for known in fields(PageRecord)} - {"unknown"}


class Manifest:
    def __init__(self, data: bytes) -> None:
        self.sha256 = sha256(data)
        self.families: dict[str, list[PageRecord]] = {}
        self.damaged_lines: list[int] = []
        records: dict[tuple[str, int], PageRecord] = {}
        spread: dict[str, list[dict[str, str]]] = defaultdict(list)
        for number, line in enumerate(data.splitlines(), 1):
            try:
                row = orjson.loads(line) if line.startswith(b"{") else {}
                if "of" in row:
                    spread[row["of"]].append({"lines": str(row["lines"]), "forms": str(row["forms"])})
                elif row and _stays_inside((record := _decode(row)).path):
                    twin = records.get((record.family, record.part))
                    records[record.family, record.part] = _merged(twin, record) if twin else record
            except (ValueError, TypeError, KeyError, AttributeError):
                self.damaged_lines.append(number)
        for key in sorted(records):
            self.families.setdefault(key[0], []).append(_gathered(records[key], spread.get(key[0], [])))

    def __iter__(self) -> Iterator[PageRecord]:
        return (record for parts in self.families.values() for record in parts)

    def pages(self) -> list[PageRecord]:
        """All but the listings, by path."""
        return sorted((record for record in self if record.counts_rounds), key=lambda record: record.path)

    def encode(self) -> bytes:
        # The empty lines let git merge changes to neighbouring records without a conflict.
        rows = (row for family in sorted(self.families) for record in self.families[family] for row in _rows(record))
        return b"\n\n".join(map(orjson.dumps, rows)) + b"\n"


def _decode(row: dict[str, Any]) -> PageRecord:
    known = {key: value for key, value in row.items() if key in _FIELDS}
    known.update(kind=PageKind(row["kind"]), format=row.get("format", 1))
    unknown = {key: value for key, value in row.items() if key not in _FIELDS}
    return PageRecord(**known, unknown=unknown)


def _rows(record: PageRecord) -> Iterator[dict[str, Any]]:
    row = {key: value for key, value in vars(record).items() if (value or key == "title") and key != "unknown"}
    if record.counts_rounds or record.format == 1:
        yield row | record.unknown
        return
    lines, forms = row.pop("lines", "").split(), row.pop("forms", "").split()
    yield row | record.unknown
    count = 1 << (len(lines) // _KEYS_A_ROW).bit_length()
    spread: list[dict[str, list[str]]] = [{"lines": [], "forms": []} for _ in range(count)]
    for name, keys in (("lines", lines), ("forms", forms)):
        for key in sorted(keys):
            spread[crc32(key.encode()) % count][name].append(key)
    yield from ({"of": record.family} | {name: " ".join(keys) for name, keys in one.items()} for one in spread)


def _gathered(record: PageRecord, rows: list[dict[str, str]]) -> PageRecord:
    if rows:
        lines, record.forms = (" ".join(row[name] for row in rows) for name in ("lines", "forms"))
        record.lines, record.optional = ("", lines) if record.merged else (lines, record.optional)
    return record


def _stays_inside(path: str) -> bool:
    """A clone can bring any manifest, and kbc overwrites and deletes the files that it names."""
    parts = path.split("/")
    plain = path.endswith(".md") and "\\" not in path and ":" not in parts[0] and ".." not in parts
    return plain and len(parts) > 1 and parts[0].lower() not in ("", "raw", "schema") and parts[0][0] != "."


def _merged(first: PageRecord, second: PageRecord) -> PageRecord:
    if first == second:
        return first
    both = list((Counter(first.lines.split()) & Counter(second.lines.split())).elements())
    either = (first.known_keys() | second.known_keys()).difference(both)
    return replace(
        first,
        plan=STUB if first.plan == second.plan == STUB else "",
        text="",
        aliases=list(dict.fromkeys(first.aliases + second.aliases)),
        lines=" ".join(both),
        optional=" ".join(sorted(either)),
        forms=" ".join(sorted({*first.forms.split(), *second.forms.split()})),
        merged=True,
        format=min(first.format, second.format),
        links=" ".join(sorted({*first.links.split(), *second.links.split()})),
        unknown=second.unknown | first.unknown,
    )
