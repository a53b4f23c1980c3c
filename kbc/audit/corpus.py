"""Raw, read and indexed in memory."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from pathlib import Path
from typing import TypedDict

from kbc.audit.amounts import Amounts
from kbc.audit.search import Hit, SentenceIndex, keys
from kbc.document import Document
from kbc.errors import SourceError
from kbc.progress import Progress, no_progress
from kbc.readers import MAX_FILE_BYTES, is_attachment, read_document
from kbc.text.language import looks_english
from kbc.text.terms import terms

DIGEST_REVISION = 1
"""Raise it with any change to a text's terms, keys or amounts, so that no stored digest is used."""

_BY_A_SLIP = 6


@dataclass
class Source:
    path: str
    document: Document

    @property
    def title(self) -> str:
        return self.document.title

    @property
    def url(self) -> str:
        return self.document.url

    @cached_property
    def text(self) -> str:
        """All that it says, with its headings and what its header tells."""
        document = self.document
        headings = dict.fromkeys(heading for sentence in document.sentences for heading in sentence.section)
        return "\n".join([self.credits, *headings, *(sentence.text for sentence in document.sentences)])

    @cached_property
    def credits(self) -> str:
        return "\n".join([self.header, *dict.fromkeys(sentence.speaker for sentence in self.document.sentences)])

    @property
    def header(self) -> str:
        document = self.document
        return "\n".join([self.path, document.title, document.author, document.date, document.url])

    @cached_property
    def letters(self) -> str:
        return letters(self.text)

    @cached_property
    def amounts(self) -> Amounts:
        return Amounts.of(self.text, self.is_english)

    @cached_property
    def wording(self) -> str:
        """Its terms in order, between spaces."""
        return spaced(terms(self.text))

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self.wording.split())

    @cached_property
    def is_english(self) -> bool:
        sentences = [sentence for sentence in self.document.sentences if sentence.kind != "code"]
        return looks_english(" ".join(sentence.text for sentence in sentences[:: len(sentences) // 60 + 1]))


class Digest(TypedDict):
    """What takes long to work out about a source, in plain values that can be stored."""

    keys: list[str]
    wording: str
    amounts: list[float]


def digest_of(path: str, document: Document) -> Digest:
    source = Source(path, document)
    found = [" ".join(keys(sentence.text)) for sentence in document.sentences]
    return Digest(keys=found, wording=source.wording, amounts=list(filter(isfinite, source.amounts.ascending)))


def spaced(found: Iterable[str]) -> str:
    return f" {' '.join(found)} "


def letters(text: str) -> str:
    """Its letters and digits alone, so that line breaks, hyphens and punctuation make no difference."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


class Corpus:
    """Any set of sources: all of raw for an audit, or only those of one page."""

    def __init__(self, files: Mapping[str, Path] | None = None, progress: Progress = no_progress) -> None:
        self.sources: dict[str, Source] = {}
        self.unreadable: list[str] = []
        """Why, for each such file."""
        self.index = SentenceIndex()
        for done, (path, file) in enumerate((files or {}).items(), 1):
            if not is_attachment(path):
                self._read(path, file)
            progress("Reading raw", done, len(files or ()))

    def add(self, path: str, document: Document, digest: Digest | None = None) -> None:
        """Takes a source that has been read already."""
        if document.sentences and path not in self.sources:
            self.sources[path] = source = Source(path, document)
            if digest:
                source.wording, source.amounts = digest["wording"], Amounts(digest["amounts"])
            self.index.add(path, document, digest["keys"] if digest else ())
            vars(self).pop("common_words", None)

    def holding(self, text: str, as_words: bool = False) -> Source | None:
        """The first source with these letters, or these whole words, in a row."""
        found = terms(text)
        needed = set(found if as_words else found[1:-1])
        holders = (source for source in self.sources.values() if needed <= source.vocabulary)
        if as_words:
            return next((source for source in holders if spaced(found) in source.wording), None)
        return next((source for source in holders if letters(text) in source.letters), None)

    def context(self, hit: Hit) -> str:
        """What a sentence need not say: its source's title, author and date, its headings and its speaker."""
        return "\n".join([self.sources[hit.source].header, *hit.sentence.section, hit.sentence.speaker])

    @cached_property
    def common_words(self) -> set[str]:
        """The terms of the words that raw writes in lower case, and which are thus no names."""
        return lower_case_words(" ".join(source.text for source in self.sources.values()))

    def _read(self, path: str, file: Path) -> None:
        try:
            with file.open("rb") as opened:
                document = read_document(path, opened.read(MAX_FILE_BYTES + 1))
        except SourceError as error:
            self.unreadable.append(error.message)
        except OSError as error:
            self.unreadable.append(f"{path} cannot be read: {error.strerror}.")
        else:
            self.add(path, document)


def lower_case_words(text: str) -> set[str]:
    """Their terms. Only words that stand alone: a part of an address or of a file name says nothing about case."""
    counts: Counter[str] = Counter()
    for chunk, count in Counter(text.split()).items():
        counts[chunk.strip("\"'(),.:;!?")] += count
    # Transcripts write even names in lower case now and then.
    common = (word for word, count in counts.items() if word.islower() and _BY_A_SLIP * count > counts[word.title()])
    return set(terms(" ".join(filter(str.isalpha, common))))
