"""Spans name evidence by its words, so they outlive a move of the source and edits elsewhere in it."""

from collections.abc import Container, Iterable, Iterator

from kbc.facts import Fact
from kbc.store.events import Span
from kbc.store.index import Index


def span_of(index: Index, fact: Fact) -> Span:
    source = index.source(index.by_path[fact.source].id)
    sentences = [source.document.sentences[number].text for number in fact.sentences]
    return {"source": source.id, "sentences": sentences, "near": fact.sentences[0]}


def resolve_spans(index: Index, spans: Iterable[Span]) -> list[Fact] | None:
    """The passages that hold the spans today, or None if raw has lost any of their sentences."""
    found: dict[str, Fact] = {}
    for span in spans:
        numbers = _locate(index, span)
        if numbers is None:
            return None
        found.update((passage.id, passage) for passage in index.passages_at(span["source"], numbers))
    return list(found.values())


def _locate(index: Index, span: Span) -> list[int] | None:
    if span["source"] not in index.sources:
        return None
    texts = [sentence.text for sentence in index.source(span["source"]).document.sentences]
    numbers: list[int] = []
    for text in current_wording(index, span, texts):
        matches = [number for number, other in enumerate(texts) if other == text]
        if not matches:
            return None
        near = numbers[-1] + 1 if numbers else span["near"]
        numbers.append(min((abs(number - near), number) for number in matches)[1])
    return numbers


def current_wording(index: Index, span: Span, texts: Container[str]) -> list[str]:
    """A span's sentences, with each that is not among `texts` followed through what rereads made of it."""
    reworded = index.reworded().get(span["source"], {})

    def follow(text: str, seen: frozenset[str]) -> list[str]:
        if text in seen or text not in reworded or text in texts:
            return [text]
        return [latest for later in reworded[text] for latest in follow(later, seen | {text})]

    return [latest for text in span["sentences"] for latest in follow(text, frozenset())]


def spans_in(value: object) -> Iterator[Span]:
    """Every span anywhere inside events, whatever their types."""
    if isinstance(value, dict) and "source" in value and "sentences" in value and "near" in value:
        yield Span(source=value["source"], sentences=value["sentences"], near=value["near"])
    elif isinstance(value, dict | list | tuple):
        for member in value.values() if isinstance(value, dict) else value:
            yield from spans_in(member)


class Suppressed:
    """The facts that a user has banned from pages and answers."""

    def __init__(self, index: Index, spans: Iterable[Span]) -> None:
        self._banned: set[tuple[str, str]] = set()
        for span in spans:
            if info := index.sources.get(span["source"]):
                wordings = ["".join(span["sentences"])]
                if any(text in index.reworded().get(info.id, ()) for text in span["sentences"]):
                    wordings += [fact.evidence for fact in resolve_spans(index, [span]) or ()]
                self._banned.update((info.path, "".join(wording.split())) for wording in wordings)

    def touches(self, fact: Fact) -> bool:
        """Whether any of a longer passage is banned."""
        text = "".join(fact.evidence.split()) if self._banned else ""
        return any(source == fact.source and banned in text for source, banned in self._banned)

    def __contains__(self, fact: Fact) -> bool:
        return bool(self._banned) and (fact.source, "".join(fact.evidence.split())) in self._banned
