"""Articles as they were written and checked, a file for each in .kbc/articles/. Pages are planned from these."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import orjson

from kbc.facts import short_id
from kbc.store.events import Span
from kbc.store.files import sha256

ARTICLES = ".kbc/articles"


@dataclass
class Written:
    """A sentence, a list item, or a table's row with " | " between its cells."""

    text: str
    passages: list[int]
    """Positions in the article's passages."""
    conclusion: bool = False
    verifier: str = ""
    """Who passed it. Empty if nobody has."""
    fault: str = ""
    """Why it was refused, where its writer could do better."""
    revised: bool = False
    """Whether it has been back to its writer."""
    after: str = ""
    """A digest of the sentence that it was passed after, if it may mean something else after another."""


@dataclass
class Block:
    type: Literal["paragraph", "list", "table"]
    sentences: list[Written]
    columns: list[str] = field(default_factory=list)


@dataclass
class Section:
    heading: str
    """Empty for the lead."""
    blocks: list[Block]
    heading_passed: bool = False

    @property
    def sentences(self) -> list[Written]:
        return [sentence for block in self.blocks for sentence in block.sentences]


@dataclass
class Passage:
    fact: str
    span: Span
    """For when the fact's id is no more, as after a move of its source."""


@dataclass
class Article:
    id: str
    role: Literal["subject", "summary", "kept"]
    title: str
    kind: str = ""
    key: str = ""
    """A subject's name as topics are keyed."""
    aliases: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    """The ids of all that discuss it, whether or not they gave a passage."""
    passages: list[Passage] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    brief: str = ""
    """A digest of what its writer was asked, but for the passages."""
    inputs: str = ""
    """A digest of that and the passages. Empty until it is written."""
    stale: bool = False
    """Whether a kept page has lost evidence and could not be written again."""

    @property
    def sentences(self) -> list[Written]:
        return [sentence for section in self.sections for sentence in section.sentences]

    @property
    def is_prose(self) -> bool:
        """Whether enough of it was passed to stand. Otherwise a list of facts reads better."""
        sentences = self.sentences
        return bool(sentences) and 2 * sum(bool(sentence.verifier) for sentence in sentences) >= len(sentences)


def article_path(article_id: str) -> str:
    return f"{ARTICLES}/{article_id}.json"


class Articles:
    """Each is decoded when it is first needed."""

    def __init__(self, root: Path) -> None:
        self._files = {file.stem: file.read_bytes() for file in sorted((root / ARTICLES).glob("*.json"))}
        self._decoded: dict[str, Article | None] = {}

    def __iter__(self) -> Iterator[Article]:
        return filter(None, map(self.get, sorted(self._files)))

    def ids(self) -> set[str]:
        return set(self._files)

    def get(self, article_id: str) -> Article | None:
        if article_id not in self._decoded:
            article = decode_article(self._files[article_id]) if article_id in self._files else None
            self._decoded[article_id] = article if article and article.id == article_id else None
        return self._decoded[article_id]

    def files(self) -> dict[str, bytes]:
        """By path in the base."""
        return {article_path(article_id): data for article_id, data in self._files.items()}

    def version(self, article_id: str) -> str:
        return sha256(self._files.get(article_id, b""))[:12]

    def digest(self) -> str:
        return short_id(*map(self.version, sorted(self._files)))

    def put(self, article: Article) -> bytes | None:
        """Returns its file, if that has changed."""
        row = asdict(article)
        data = orjson.dumps({"checksum": sha256(orjson.dumps(row))[:16], **row}) + b"\n"
        # A line for each passage and sentence keeps diffs short.
        data = data.replace(b'{"fact":', b'\n{"fact":').replace(b'{"text":', b'\n{"text":')
        changed = data != self._files.get(article.id)
        self._files[article.id], self._decoded[article.id] = data, article
        return data if changed else None

    def remove(self, article_id: str) -> None:
        self._files.pop(article_id, None)
        self._decoded.pop(article_id, None)


def decode_article(data: bytes) -> Article | None:
    """None for a file that was edited, cut short or merged. It is then made again from the stored replies."""
    try:
        row = orjson.loads(data)
        if row.pop("checksum") != sha256(orjson.dumps(row))[:16]:
            return None
        passages = [Passage(**passage) for passage in row.pop("passages")]
        return Article(passages=passages, sections=list(map(decode_section, row.pop("sections"))), **row)
    except (ValueError, TypeError, KeyError, AttributeError):
        return None


def decode_section(row: dict[str, Any]) -> Section:
    blocks = [
        Block(block["type"], [Written(**sentence) for sentence in block["sentences"]], block["columns"])
        for block in row["blocks"]
    ]
    return Section(row["heading"], blocks, row["heading_passed"])
