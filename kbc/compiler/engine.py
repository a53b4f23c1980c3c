"""The two steps that an engine fills, and the engine that fills them without a model."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from kbc.document import Document
from kbc.errors import ModelError
from kbc.facts import Claim, Evidence, Extraction, source_title
from kbc.models.naming import EMBEDDED
from kbc.query.answering import Answerer
from kbc.text.passages import passages


class Engine(Answerer, Protocol):
    def extract(
        self, documents: Mapping[str, Document], earlier: Mapping[str, Extraction]
    ) -> dict[str, Extraction | ModelError]:
        """Facts for each source path. `earlier` has the committed verdicts of those whose text is unchanged."""


class EmbeddedEngine:
    """Selects the sources' own sentences. Nothing leaves the machine."""

    name = EMBEDDED

    def __init__(self, key_fact_share: float) -> None:
        self._share = key_fact_share

    def extract(
        self, documents: Mapping[str, Document], earlier: Mapping[str, Extraction]
    ) -> dict[str, Extraction | ModelError]:
        return {path: self.select(path, document) for path, document in documents.items()}

    def answer(self, question: str, evidence: Sequence[Evidence], earlier: Sequence[Claim] | None) -> list[Claim]:
        return [Claim(found.fact.standalone, [found.fact]) for found in evidence if found.needed]

    def awaits_reply(self, question: str) -> bool:
        return False

    def select(self, path: str, document: Document) -> Extraction:
        from kbc.compiler.key_facts import select_key_facts

        every = passages(path, source_title(path, document.title), document.sentences)
        return Extraction(select_key_facts(path, document, every, self._share), passages=every)
