"""A source's file in .kbc/facts/: a header line, then its facts, names and every extracted sentence, a line each."""

from typing import Any

import orjson

from kbc.document import Document, Sentence
from kbc.facts import VERBATIM, CompiledSource, Extraction, Fact, Name, Reading, Subject
from kbc.store.files import sha256

_FACT_DEFAULTS = {"kind": "prose", "lead": "", "topics": (), "heading": "", "summary": False, "speaker": ""}


def encode_source(source: CompiledSource) -> bytes:
    document, extraction = source.document, source.extraction
    header: dict[str, Any] = {
        "source": source.id,
        "path": source.path,
        "sha256": source.sha256,
        "reader": document.reader,
        "title": document.title,
        "author": document.author,
        "date": document.date,
        "url": document.url,
        "warnings": document.warnings,
        "engine": extraction.engine,
        "engine_title": extraction.title,
        "aliases": extraction.aliases,
        "complete": extraction.complete,
    }
    if document.images:
        header["images"] = document.images
    rows: list[Any] = [header, *map(fact_row, extraction.facts)]
    rows.append({"names": [(name.text, name.kind, name.count, name.of) for name in source.names]})
    if extraction.reading:
        rows.append({"reading": extraction.reading})
    section: tuple[str, ...] = ()
    for sentence in document.sentences:
        if sentence.section != section:
            section = sentence.section
            rows.append({"section": section})
        rows.append(_sentence_row(sentence))
    body = b"\n".join(map(orjson.dumps, rows)) + b"\n"
    return body + _seal(body)


def decode_source(data: bytes) -> CompiledSource | None:
    """None for a file that kbc did not write as it stands: edited, cut short or merged."""
    data = data.replace(b"\r\n", b"\n")
    body = data[: data.rfind(b"\n", 0, -1) + 1]
    if not body or data[len(body) :] != _seal(body):
        return None
    header, *rows = orjson.loads(b"[" + body[:-1].replace(b"\n", b",") + b"]")
    facts, names, sentences = [], [], []
    section: tuple[str, ...] = ()
    reading = None
    for row in rows:
        if type(row) is list:
            text, quote, start, place, anchor, block, kind, gap, marked, *voice = row
            sentences.append(
                Sentence(text, quote or text, start, place, anchor, block, section, kind, gap, tuple(marked), *voice)
            )
        elif "id" in row:
            facts.append(fact_from_row(header["path"], row))
        elif "names" in row:
            names = [Name(*name) for name in row["names"]]
        elif "reading" in row:
            summary = [(text, cited) for text, cited in row["reading"]["summary"]]
            reading = Reading(summary, [Subject(**subject) for subject in row["reading"]["subjects"]])
        else:
            section = tuple(row["section"])
    described = (header[key] for key in ("reader", "author", "date", "url", "warnings"))
    aliases = [(name, alias) for name, alias in header["aliases"]]
    extraction = Extraction(
        facts, header["engine"], header["engine_title"], aliases, header["complete"], reading=reading
    )
    document = Document(header["title"], sentences, *described)
    document.images = [(path, description) for path, description in header.get("images", ())]
    return CompiledSource(header["source"], header["path"], header["sha256"], document, extraction, names)


def fact_row(fact: Fact) -> dict[str, Any]:
    row = {
        "id": fact.id,
        "text": fact.text,
        "quotes": fact.quotes,
        "place": fact.place,
        "anchor": fact.anchor,
        "sentences": fact.sentences,
        "section": fact.section,
        "verdict": "supported",
        "verifier": fact.verifier,
    }
    if fact.evidence != fact.text:
        row["evidence"] = fact.evidence
    row.update({key: getattr(fact, key) for key, usual in _FACT_DEFAULTS.items() if getattr(fact, key) != usual})
    return row


def fact_from_row(path: str, row: dict[str, Any]) -> Fact:
    return Fact(
        row["id"],
        path,
        row["text"],
        tuple(row["sentences"]),
        tuple(row["quotes"]),
        row.get("evidence", row["text"]),
        row["place"],
        row["anchor"],
        tuple(row["section"]),
        row.get("kind", "prose"),
        row.get("lead", ""),
        row.get("verifier", VERBATIM),
        tuple(row.get("topics", ())),
        row.get("heading", ""),
        row.get("summary", False),
        row.get("speaker", ""),
    )


def _sentence_row(s: Sentence) -> tuple[object, ...]:
    """The speaker and `is_content` close the row only where one of them is unusual."""
    row = (s.text, s.quote != s.text and s.quote, s.start, s.place, s.anchor, s.block, s.kind, s.gap, s.marked)
    return (*row, s.speaker, s.is_content) if s.speaker or not s.is_content else row


def _seal(body: bytes) -> bytes:
    return orjson.dumps({"checksum": sha256(body)}) + b"\n"
