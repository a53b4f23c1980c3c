"""Titles and topics on a real wiki: `python -m benchmarks.topics DATA_FOLDER [--sample SEED]`.

`--sample` also prints random topics and statements, for a reader to label.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import kbc
from kbc.readers import read_document
from kbc.store.facts_file import decode_source

_TOPICS_SAMPLED = 40
_STATEMENTS_SAMPLED = 100


def comparable(name: str) -> str:
    """Without case, punctuation and plural endings."""
    return re.sub(r"s\b|[\W_]", "", name.casefold())


def right_titles(raw: Path, titles: dict[str, str]) -> int:
    found = {name: read_document(name, (raw / name).read_bytes()).title for name in titles}
    return sum(comparable(found[name]) == comparable(title) for name, title in titles.items())


def published_statements(root: Path) -> list[str]:
    sources = (decode_source(file.read_bytes()) for file in sorted((root / ".kbc" / "facts").glob("*.jsonl")))
    return [f"{fact.label}  {fact.text}" for source in sources if source for fact in source.extraction.facts]


def measure(data: Path, scratch: Path, seed: int | None) -> None:
    kept, root = scratch / "kept", scratch / "base"
    subprocess.run(["git", "clone", "--quiet", str(data / "wikis" / "agentic.bundle"), str(kept)], check=True)
    titles = json.loads((data / "wikis" / "agentic-titles.json").read_text(encoding="utf-8"))
    print(f"titles: {right_titles(kept / 'raw', titles)} of {len(titles)}")

    base = kbc.KnowledgeBase.init(root)
    shutil.copytree(kept / "raw", root / "raw", dirs_exist_ok=True)
    started = time.process_time()
    base.compile()
    print(f"compile: {time.process_time() - started:.1f} CPU s in this process")

    pages = [page.title for page in base.status().pages if page.path.startswith("wiki/topics/")]
    topics = sorted(title for title in pages if not re.search(r", part \d+$", title))
    keepers = {comparable(page.stem) for page in (kept / "wiki").rglob("*.md")}
    shared = sum(comparable(topic) in keepers for topic in topics)
    print(f"topics: {len(topics)}; the keeper has a page of the same name for {shared} ({shared / len(topics):.0%})")
    if seed is not None:
        chance = random.Random(seed)
        print(*chance.sample(topics, _TOPICS_SAMPLED), sep="\n")
        print(*chance.sample(published_statements(root), _STATEMENTS_SAMPLED), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.topics")
    parser.add_argument("data", type=Path, help="the folder that holds wikis/")
    parser.add_argument("--sample", type=int, metavar="SEED")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(arguments.data, Path(folder), arguments.sample)
