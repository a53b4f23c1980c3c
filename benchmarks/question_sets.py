"""The collections that questions are asked about, each compiled once into a folder of bases.

The questions in benchmarks/questions/ are model-written and model-labelled. Those at even positions were used to fit
kbc's weights, and those at odd positions were not.
"""

import json
import re
import shutil
import subprocess
import tarfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kbc import KnowledgeBase

ANSWER_CHARACTERS = 1200
PARTS = {"all": slice(None), "tuning": slice(0, None, 2), "held_out": slice(1, None, 2)}
_QUESTIONS = Path(__file__).parent / "questions"
_DOCUMENTS = ("handbook.docx", "wikipedia-mozilla.html", "v8-blog.html", "winter-sports.epub", "autogen.pptx")

Record = dict[str, Any]


@dataclass
class QuestionSet:
    name: str
    base: KnowledgeBase
    questions: list[Record]


def records(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def holds_answer(question: Record, text: str) -> bool:
    plain = _plain(text)
    found = [_plain(answer) in plain for answer in question["answers"]]
    return bool(found) and (all(found) if question.get("all") else any(found))


def real_sets(data: Path, bases: Path, names: list[str] | None = None) -> list[QuestionSet]:
    """Questions as a collection's keeper would ask them."""
    known = {
        "wiki": ("agentic", _clone_wiki, data / "wikis/agentic-questions.jsonl"),
        "talks": ("agentic", _clone_wiki, _QUESTIONS / "talks.jsonl"),
        "peps": ("peps", _unpack_peps, _QUESTIONS / "peps.jsonl"),
        "documents": ("documents", _copy_documents, _QUESTIONS / "documents.jsonl"),
        "sample": ("sample", _copy_sample, _QUESTIONS / "sample.jsonl"),
    }
    return [
        QuestionSet(name, _compiled(bases / folder, fill, data), records(questions))
        for name, (folder, fill, questions) in known.items()
        if name in (names or known)
    ]


def translated_sets(data: Path, bases: Path) -> list[QuestionSet]:
    """The same questions on the Debian FAQ in each language, if debian-faq/LANGUAGE/ has its HTML pages."""
    questions = records(_QUESTIONS / "debian-faq.jsonl")
    folders = {language: data / "debian-faq" / language for language in sorted({q["language"] for q in questions})}
    return [
        QuestionSet(
            language,
            _compiled(bases / language, _copy_pages, folder),
            [question for question in questions if question["language"] == language],
        )
        for language, folder in folders.items()
        if folder.is_dir()
    ]


def public_sets(data: Path, bases: Path) -> list[QuestionSet]:
    """Those under qa/, whose questions were written beside their passages. Document N becomes raw/0000N.md."""
    return [
        QuestionSet(path.parent.name, _compiled(bases / path.parent.name, _write_articles, path.parent), records(path))
        for path in sorted(data.glob("qa/*/questions.jsonl"))
    ]


def _compiled(folder: Path, fill: Callable[[Path, Path], object], data: Path) -> KnowledgeBase:
    if (folder / ".kbc/ledger.jsonl").exists():
        return KnowledgeBase(folder)
    fill(data, folder / "raw")
    base = KnowledgeBase.init(folder)
    base.compile()
    return base


def _clone_wiki(data: Path, raw: Path) -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as clone:
        subprocess.run(["git", "clone", "--quiet", data / "wikis/agentic.bundle", clone], check=True)
        shutil.copytree(Path(clone, "raw"), raw)


def _unpack_peps(data: Path, raw: Path) -> None:
    raw.mkdir(parents=True)
    with tarfile.open(data / "peps.tar.xz") as archive:
        for member in archive:
            if content := archive.extractfile(member):
                (raw / Path(member.name).name).write_bytes(content.read())


def _copy_documents(data: Path, raw: Path) -> None:
    raw.mkdir(parents=True)
    for name in (*_DOCUMENTS, "federal-register-three-column.pdf"):
        shutil.copy(data / "documents" / name, raw)


def _copy_pages(folder: Path, raw: Path) -> None:
    raw.mkdir(parents=True)
    for page in folder.glob("*.html"):
        shutil.copy(page, raw)


def _copy_sample(_: Path, raw: Path) -> None:
    shutil.copytree(Path(__file__).parent.parent / "raw", raw)


def _write_articles(folder: Path, raw: Path) -> None:
    raw.mkdir(parents=True)
    for number, document in enumerate(records(folder / "documents.jsonl")):
        # Numbered, so that the title reaches kbc only as a heading.
        markdown = f"# {_literal(document['title'])}\n\n{_literal(document['text'])}\n"
        (raw / f"{number:05}.md").write_text(markdown, encoding="utf-8")


def _literal(text: str) -> str:
    """Plain text as Markdown that reads the same."""
    return re.sub(r"[\\`*_\[\]<#]", r"\\\g<0>", text)


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())
