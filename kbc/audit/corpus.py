"""Raw, read and indexed in memory."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kbc.audit.search import SentenceIndex
from kbc.document import Document
from kbc.errors import SourceError
from kbc.progress import Progress
from kbc.readers import MAX_FILE_BYTES, is_attachment, read_document
from kbc.text.language import looks_english
from kbc.text.terms import terms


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
        header = (self.path, document.title, document.author, document.date, document.url)
        return "\n".join([*header, *headings, *(sentence.text for sentence in document.sentences)])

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


def spaced(found: Iterable[str]) -> str:
    return f" {' '.join(found)} "


class Corpus:
    def __init__(self, files: Mapping[str, Path], progress: Progress) -> None:
        self.sources: dict[str, Source] = {}
        self.unreadable: list[str] = []
        """Why, for each such file."""
        self.index = SentenceIndex()
        for done, (path, file) in enumerate(files.items(), 1):
            if not is_attachment(path):
                self._read(path, file)
            progress("Reading raw", done, len(files))

    def having(self, wording: str) -> Source | None:
        """The first source with these terms in a row."""
        words = set(wording.split())
        holders = (source for source in self.sources.values() if words <= source.vocabulary)
        return next((source for source in holders if wording in source.wording), None)

    @cached_property
    def common_words(self) -> set[str]:
        """The terms of the words that raw writes in lower case, and which are thus no names."""
        return {word for source in self.sources.values() for word in lower_case_words(source.text)}

    def _read(self, path: str, file: Path) -> None:
        try:
            with file.open("rb") as opened:
                document = read_document(path, opened.read(MAX_FILE_BYTES + 1))
        except SourceError as error:
            self.unreadable.append(error.message)
        except OSError as error:
            self.unreadable.append(f"{path} cannot be read: {error.strerror}.")
        else:
            if document.sentences:
                self.sources[path] = Source(path, document)
                self.index.add(path, document)


def lower_case_words(text: str) -> set[str]:
    """Their terms. Only words that stand alone: a part of an address or of a file name says nothing about case."""
    chunks = (chunk.strip("\"'(),.:;!?") for chunk in set(text.split()))
    return set(terms(" ".join(word for word in chunks if word.isalpha() and word.islower())))
