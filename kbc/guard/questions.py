"""The questions that check a rebuild."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kbc.errors import UsageError
from kbc.store.asked import ASKED, BLOCKING, remembered_questions
from kbc.store.index import Index
from kbc.store.layout import CHECKS
from kbc.store.schema_files import read_yaml
from kbc.wiki.contents import Contents
from kbc.workspace import Workspace

_RECENT = 50


@dataclass(frozen=True)
class Question:
    text: str
    origin: str
    expect: tuple[str, ...] = ()
    """Texts that a right answer contains."""


def read_checks(root: Path) -> list[Question]:
    entries = read_yaml(root, CHECKS) or []
    questions = []
    for item in entries if isinstance(entries, list) else [entries]:
        entry = item if isinstance(item, dict) else {}
        expect = entry.get("expect") or []
        expect = expect if isinstance(expect, list) else [expect]
        fits = set(entry) <= {"question", "expect"}
        if not fits or not all(isinstance(text, str) and text.strip() for text in (entry.get("question"), *expect)):
            raise UsageError(
                f"{CHECKS} must be a list of questions, and {item!r} is not one.",
                'Write each as `- {question: "How wide is the mirror?", expect: "600 mm"}`.',
            )
        questions.append(Question(entry["question"], "checks.yaml", tuple(expect)))
    return questions


def blocked_before(ws: Workspace) -> list[Question]:
    local = (question for _, question in remembered_questions(ws.root, BLOCKING))
    return [Question(text, "blocked before") for text in dict.fromkeys((*ws.state.blocking_questions, *local))]


def recent_questions(ws: Workspace, rng: random.Random) -> list[Question]:
    """The last fifty, filed or not, shuffled."""
    filed = [(question.filed["at"], question.text) for question in ws.state.questions.values()]
    asked = sorted([*filed, *remembered_questions(ws.root, ASKED)], key=lambda pair: pair[0])
    texts = sorted(list(dict.fromkeys(text for _, text in reversed(asked)))[:_RECENT])
    rng.shuffle(texts)
    return [Question(text, "recent") for text in texts]


def probes(index: Index, wiki: Contents, with_rounds: set[str], rng: random.Random) -> Iterator[Question]:
    """Raw sentences that the wiki cites, those on pages with rounds first."""
    for families in (sorted(with_rounds & wiki.keys()), sorted(wiki.keys() - with_rounds)):
        cited = sorted({fact for family in families for said in wiki[family].said for fact in said.statement.facts})
        rng.shuffle(cited)
        for fact in filter(None, map(index.fact, cited)):
            yield Question(" ".join(fact.evidence.split()), "probe")
