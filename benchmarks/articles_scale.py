"""Planning and publishing articles from stored replies, once and tenfold: `python -m benchmarks.articles_scale DATA`.

The replies are simulated, as in benchmarks.articles. Getting them takes most of the time, and is not measured.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.speed import Command, report, run
from kbc import KnowledgeBase

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from scripted_author import Author
from scripted_model import ScriptedModel

_SETTINGS = '[compile]\nstyle = "articles"\n[llm]\ncontext_tokens = 100000\n'


def measure(data: Path) -> None:
    with TemporaryDirectory() as folder:
        keeper = Path(folder, "keeper")
        subprocess.run(["git", "clone", "-q", data / "wikis/agentic.bundle", keeper], check=True)
        once, tenfold = (_from_stored_replies(keeper, Path(folder, str(copies)), copies) for copies in (1, 10))
        report("articles, tenfold", tenfold.seconds, once.seconds, f"once, {tenfold.megabytes:.0f} MB")


def _from_stored_replies(keeper: Path, root: Path, copies: int) -> Command:
    base = KnowledgeBase.init(root)
    (root / "schema/kbc.toml").write_text(_SETTINGS, "utf-8")
    titles = [page.stem.replace("-", " ") for page in sorted((keeper / "wiki").glob("*/*.md"))]
    named = re.compile(rf"(?i)\b(?:{'|'.join(map(re.escape, titles))})\b")
    author = Author()
    with (
        author.knowing_the_plants(),
        ScriptedModel(author) as model,
        patch.dict(os.environ, model.environment, KBC_LOCAL_MODELS="off"),
    ):
        # Each copy has its own spelling of the subjects, so that the articles multiply with the sources.
        for mark in "bcdfghjklm"[:copies]:
            author.subjects = [f"{mark}{title}" for title in titles]
            for file in (keeper / "raw").glob("*.md"):
                text = named.sub(rf"{mark}\g<0>", file.read_text("utf-8"))
                (root / "raw" / f"{mark}-{file.name}").write_text(text, "utf-8")
            base.compile()
            model.requests.clear()
        for made in ("wiki", ".kbc/articles"):
            shutil.rmtree(root / made)
        timed = run(root, "compile")
        print(f"{len(list(root.glob('wiki/concepts/*')))} articles, with {len(model.requests)} calls", flush=True)
    return timed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    measure(parser.parse_args().data)
