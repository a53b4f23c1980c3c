"""What articles cost on a real raw folder: `python -m benchmarks.articles DATA_FOLDER`.

The model is simulated. Its subjects are the titles of the keeper's own pages that each source names most, it writes a
sentence for each passage, and one in ten of those is refused. So prompts and jobs are real, and replies are not.
"""

import argparse
import json
import os
import subprocess
import sys
import zlib
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from kbc import KnowledgeBase

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from scripted_author import Author

_ADDED_LAST = 3


def measure(data: Path) -> dict[str, float]:
    with TemporaryDirectory() as folder, patch.dict(os.environ, KBC_MODEL="agent", KBC_LOCAL_MODELS="off"):
        keeper = Path(folder, "keeper")
        subprocess.run(["git", "clone", "-q", data / "wikis/agentic.bundle", keeper], check=True)
        subjects = [page.stem.replace("-", " ") for page in sorted((keeper / "wiki").glob("*/*.md"))]
        sources = sorted((keeper / "raw").glob("*.md"), key=lambda file: zlib.crc32(file.name.encode()))
        late = [file for file in sources if file.stat().st_size > 50_000][:_ADDED_LAST]
        base = KnowledgeBase.init(Path(folder, "base"))
        author = Author(subjects, lies=lambda text: zlib.crc32(text.encode()) % 10 == 0)
        with author.knowing_the_plants():
            return _measure(base, author, [file for file in sources if file not in late], late)


def _measure(base: KnowledgeBase, author: Author, first: list[Path], late: list[Path]) -> dict[str, float]:
    base.add(*first)
    jobs, characters = _work(base, author)
    figures = {f"{kind}_jobs": count for kind, count in jobs.items()}
    figures["sources"], figures["agent_jobs"] = len(first), jobs.total()
    figures["prompt_characters_per_source_character"] = characters / sum(len(one.read_text("utf-8")) for one in first)
    figures["articles"] = len(_articles(base))
    if not base.rebuild().published:
        raise RuntimeError("The rebuild was not published.")
    figures["jobs_after_a_rebuild"] = base.status().jobs
    rewritten = []
    for file in late:
        before = _articles(base)
        base.add(file)
        _work(base, author)
        rewritten.append(sum(before[name] != inputs for name, inputs in _articles(base).items() if name in before))
    return figures | {"most_articles_written_again_for_a_source": max(rewritten)}


def _work(base: KnowledgeBase, author: Author) -> tuple[Counter[str], int]:
    """As an agent that answers all that waits, compiles, and looks again."""
    jobs: Counter[str] = Counter()
    characters = 0
    while base.compile().jobs:
        for job in base.jobs(limit=10_000).jobs:
            jobs[job.job] += 1
            characters += len(job.prompt)
            base.jobs(job.id, json.dumps(author.answer_job(job)), limit=0)
    return jobs, characters


def _articles(base: KnowledgeBase) -> dict[str, str]:
    stored = (json.loads(file.read_bytes()) for file in (base.root / ".kbc/articles").iterdir())
    return {article["id"]: article["inputs"] for article in stored if article["role"] == "subject"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    for figure, value in measure(parser.parse_args().data).items():
        print(f"{figure:42} {value:g}")
