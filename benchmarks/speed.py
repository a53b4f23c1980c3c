"""Whole commands on the PEPs, as ratios within one run: `python -m benchmarks.speed DATA_FOLDER [--once]`.

`--once` leaves out the tenfold corpus, which takes most of the time.
"""

import compileall
import os
import re
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from timeit import timeit
from unittest.mock import patch

import kbc
from benchmarks.baseline import indexing_seconds

_COPIES = 10
_QUESTIONS = [
    "What is the maximum line length?",
    "Which operator is used for matrix multiplication?",
    "How are members of the steering council elected?",
    "What does the wheel file name contain?",
    "When was Python 3.8 released?",
    "Why was the global interpreter lock made optional?",
    "How do assignment expressions affect the scope of a comprehension?",
]
_FILED = _QUESTIONS[:4]
"""Too few to trip the guard."""


class Command:
    """One run of a command: its seconds and, where the system tells, its peak memory."""

    def __init__(self, *arguments: str) -> None:
        began = perf_counter()
        process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.megabytes = float("nan")
        if hasattr(os, "wait4"):
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            self.megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        if process.wait():
            sys.exit(f"{' '.join(arguments)} exited with {process.returncode}.")
        self.seconds = perf_counter() - began


def run(base: Path, *arguments: str) -> Command:
    return Command("-m", "kbc", "-C", str(base), *arguments)


def report(name: str, seconds: float, yardstick: float, of: str) -> None:
    print(f"{name:28} {seconds:8.3f} s  {seconds / yardstick:7.3f} × {of}", flush=True)


def measure(data: Path, scaled: bool) -> None:
    os.environ |= {"KBC_LOCAL_MODELS": "off", "KBC_MODEL": ""}
    compileall.compile_dir(Path(kbc.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        with tarfile.open(data / "peps.tar.xz") as archive:
            archive.extractall(Path(scratch, "texts"), filter="data")
        texts = sorted(Path(scratch, "texts").rglob("*.rst"))
        base = kbc.KnowledgeBase.init(Path(scratch, "once")).root
        for file in texts:
            shutil.copy(file, base / "raw")

        indexing = min(indexing_seconds(base / "raw") for _ in range(5))
        print(f"{len(texts)} sources; the baseline indexes them in {indexing:.2f} s")
        first = run(base, "compile")
        report("first compile", first.seconds, indexing, f"baseline, {first.megabytes:.0f} MB")
        _start_up(base)
        warm = _warm_search(base)
        _small_writes(base, texts, first.seconds)
        report("rebuild", run(base, "rebuild", "--seed", "0").seconds, indexing, "baseline")
        if find_spec("sentence_transformers"):
            _with_models(base)
        if scaled:
            large = kbc.KnowledgeBase.init(Path(scratch, "large")).root
            for copy in range(_COPIES):
                for file in texts:
                    _write_variant(file, large, copy)
            tenfold = run(large, "compile")
            report("compile, tenfold", tenfold.seconds, first.seconds, f"first compile, {tenfold.megabytes:.0f} MB")
            report("warm search, tenfold", _warm_search(large), warm, f"warm search ({warm:.3f} s)")


def _start_up(base: Path) -> None:
    jobs: dict[str, Callable[[str], Command]] = {
        "imports": lambda _: Command("-c", "import typer, rich.console, sqlite3"),
        "status": lambda _: run(base, "status"),
        "query": lambda question: run(base, "query", question),
        "compile with nothing to do": lambda _: run(base, "compile"),
    }
    # Interleaved, so that a busy moment costs all of them alike.
    rounds = [[job(question).seconds for job in jobs.values()] for question in _QUESTIONS]
    imports, *medians = map(statistics.median, zip(*rounds, strict=True))
    for name, seconds in zip(list(jobs)[1:], medians, strict=True):
        report(name, seconds, imports, f"imports ({imports:.3f} s)")


def _small_writes(base: Path, texts: list[Path], first: float) -> None:
    def adding() -> Iterable[float]:
        for file in texts[len(texts) // 10 :: len(texts) // 5]:
            _write_variant(file, base, 1)
            yield run(base, "compile").seconds

    report("adding one source", statistics.median(adding()), first, "first compile")
    filing = (run(base, "query", question, "--file-back").seconds for question in _FILED)
    report("one file-back", statistics.median(filing), first, "first compile")


def _with_models(base: Path) -> None:
    with patch.dict(os.environ, KBC_LOCAL_MODELS=""):
        print(f"with models: a rebuild that also embeds, {run(base, 'rebuild').seconds:.0f} s")
        print(f"with models: cold query, {statistics.median(run(base, 'query', q).seconds for q in _FILED):.2f} s")
        library = kbc.KnowledgeBase(base)
        library.query("Which module parses TOML files?")
        for name in ("warm", "repeated"):
            times = [timeit(partial(library.query, question), number=1) for question in _QUESTIONS[len(_FILED) :]]
            print(f"with models: {name} query, {statistics.median(times):.2f} s")


def _warm_search(base: Path) -> float:
    library = kbc.KnowledgeBase(base)
    times = [timeit(partial(library.search, question), number=1) for question in _QUESTIONS * 4]
    return statistics.median(times[len(_QUESTIONS) :])


def _write_variant(file: Path, base: Path, copy: int) -> None:
    """A copy with other numbers and with a third of its long words respelled, so that its facts and names are new."""

    def respell(word: re.Match[str]) -> str:
        return word[0] if len(word[0]) % 3 else word[0][:3] + chr(ord("a") + copy) + word[0][4:]

    text = file.read_text("utf-8")
    if copy:
        # Same lengths, so that underlines and tables still fit.
        text = text.translate({ord(str(digit)): str((digit + copy - 1) % 9 + 1) for digit in range(1, 10)})
        head, gap, body = text.partition("\n\n")
        text = head + gap + re.sub(r"(?<![:.-])(?<!\.\. )\b[A-Za-z]{7,}\b(?!:)", respell, body)
    target = base / "raw" / f"copy-{copy}" / file.name
    target.parent.mkdir(exist_ok=True)
    target.write_text(text, "utf-8")


if __name__ == "__main__":
    measure(Path(sys.argv[1]), scaled="--once" not in sys.argv)
