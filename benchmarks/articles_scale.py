"""Planning and publishing articles from stored replies, once and tenfold: `python -m benchmarks.articles_scale DATA`.

The replies are simulated, as in benchmarks.articles. Getting them takes most of the time, and is not measured.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.speed import Command, report, respelled, run, write_variant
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
    author = Author()
    with author.knowing_the_plants(), ScriptedModel(author) as model:
        with patch.dict(os.environ, model.environment, KBC_LOCAL_MODELS="off"):
            for copy in range(copies):
                for file in (keeper / "raw").glob("*.md"):
                    write_variant(file, root, copy)
            author.subjects = {respelled(title, copy) if copy else title for title in titles for copy in range(copies)}
            author.subjects = sorted(author.subjects)
            base.compile()
            for made in ("wiki", ".kbc/articles", ".kbc/cache"):
                shutil.rmtree(root / made)
            model.requests.clear()
            base.status()  # makes the index again
            timed = run(root, "compile")
        print(f"{len(list(root.glob('wiki/concepts/*')))} articles, with {len(model.requests)} calls", flush=True)
    return timed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    measure(parser.parse_args().data)
