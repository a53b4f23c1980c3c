"""What a hundred write-backs leave of a wiki of articles: `python -m benchmarks.write_backs BASE`.

BASE is any base of articles whose model is "agent". It is copied, and not changed. The write-backs are seeded, and
whatever jobs they give rise to are answered by a simulated model that knows which sentences are false.
"""

import argparse
import json
import os
import random
import re
import shutil
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from kbc import GuardError, KnowledgeBase, UsageError
from kbc.wiki.page import read_page
from kbc.wiki.statements import Statement, parse_statements

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from scripted_author import LIE, Author

_WRITE_BACKS = 100
_FAULTS = {
    "number": lambda text: re.sub(r"(?<![\w^./#-])\d+", lambda found: str(int(found[0]) + 7001), text, count=1),
    "reversal": lambda text: re.sub(r" (is|are|was|can) (?!not)", r" \1 in no way ", text, count=1),
    "invention": lambda text: text.replace(".[^", f", {LIE}.[^", 1),
    "deletion": lambda text: "",
}
_FALSE = re.compile(rf"in no way|{LIE}|\b7\d{{3}}\b")


def measure(original: Path, seed: int = 0) -> dict[str, float]:
    author = Author()
    careful = author.judge
    author.judge = lambda text: careful(text) and not _FALSE.search(text)
    with (
        TemporaryDirectory() as folder,
        patch.dict(os.environ, KBC_MODEL="agent", KBC_LOCAL_MODELS="off"),
        author.knowing_the_plants(),
    ):
        base = KnowledgeBase(shutil.copytree(original, Path(folder, "base")))
        before, rng = _statements(base), random.Random(seed)
        done = Counter(_write_back(base, author, rng, before) for _ in range(_WRITE_BACKS))
        if not base.rebuild().published:
            raise RuntimeError("The last rebuild was not published.")
        after = {(path, one.text, one.tail) for path, one in _statements(base)}
        lost = [one for path, one in before if (path, one.text, one.tail) not in after]
        return {
            **done,
            "rebuilds": base.status().guard.rebuilds - KnowledgeBase(original).status().guard.rebuilds,
            "statements": len(before),
            "share_intact": 1 - len(lost) / len(before),
            "conclusions": sum(one.is_conclusion for _, one in before),
            "conclusions_lost": sum(one.is_conclusion for one in lost),
            "kept_pages": sum(page.kind == "Kept" for page in base.status().pages),
            "false_statements": len(
                {text for _, text, _ in after if _FALSE.search(text)} - {s.text for _, s in before}
            ),
        }


def _statements(base: KnowledgeBase) -> list[tuple[str, Statement]]:
    paths = [page.path for page in base.status().pages if page.kind in ("Topic", "Kept")]
    bodies = ((path, read_page((base.root / path).read_bytes()).body) for path in paths)
    return [(path, one) for path, body in bodies for one in parse_statements(body) if one.facts]


def _write_back(base: KnowledgeBase, author: Author, rng: random.Random, known: list[tuple[str, Statement]]) -> str:
    path, statement = rng.choice([pair for pair in known if pair[1].is_conclusion] * 10 + known)
    way = rng.choice(["file-back", "file-back", "edit", "outside edit"])
    changed = {kind: fault(statement.markdown) for kind, fault in _FAULTS.items()}
    kind = rng.choice([kind for kind in changed if changed[kind] != statement.markdown] + ["faithful"] * 3)
    new = changed.get(kind, statement.markdown.replace(".[^", ", as is reported.[^", 1))
    with suppress(GuardError, UsageError):  # a refusal, or text that an earlier write-back has changed
        if way == "file-back":
            said = next((one.text for one in parse_statements(new)), statement.text)
            question = f"What is known about {base.show(path).title}, point {rng.choice('abcdefgh')}?"
            base.file_back(question, [{"text": said, "citations": list(statement.facts)}])
        elif way == "edit":
            base.edit(path, statement.markdown, new)
        else:
            file = base.root / path
            file.write_text(file.read_text("utf-8").replace(statement.markdown, new, 1), "utf-8", newline="\n")
            base.compile()
    for job in base.jobs(limit=100).jobs:
        base.jobs(job.id, json.dumps(author.answer_job(job)), limit=0)
    for item in base.review().items:
        with suppress(GuardError, UsageError):
            if "yet to see it" in item.note:
                base.review(item.id, action="approve")
    return f"{way}s_{'faithful' if kind == 'faithful' else 'with_a_fault'}".replace(" ", "_").replace("-", "_")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path)
    for figure, value in measure(parser.parse_args().base).items():
        print(f"{figure:42} {value:g}")
