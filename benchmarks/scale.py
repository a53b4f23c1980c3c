"""Many small notes, as ratios within one run: `python -m benchmarks.scale [DATA_FOLDER] [--notes 2000]`."""

import argparse
import difflib
import os
import resource
import tempfile
from pathlib import Path

import kbc
from benchmarks.speed import Command, report, run

_PASTED_LINES = 2000


def measure(notes: int) -> None:
    os.environ |= {"KBC_LOCAL_MODELS": "off", "KBC_MODEL": ""}
    with tempfile.TemporaryDirectory() as scratch:
        small, large = _base(Path(scratch, "small"), notes // 10), _base(Path(scratch, "large"), notes)
        for command in (["compile"], ["lint", "--ignore", "orphan"]):
            once, tenfold = (_cpu_seconds(base, *command) for base in (small, large))
            report(f"{command[0]}, {notes:,} notes", tenfold, once, "a tenth as many")
        print(f"the largest command took {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")
        imports = min(_cpu_seconds(None, "-c", "import typer, rich.console, sqlite3") for _ in range(3))
        for command in (["status"], ["query", "Who parked the telescope?"], ["check"]):
            # The first run after a compile hashes the new files.
            report(command[0], min(_cpu_seconds(large, *command) for _ in range(3)), imports, "imports")

        before = _committed(large)
        sizes = {
            top: sum(len(text) for path, text in before.items() if path.startswith(top)) for top in (".kbc", "raw")
        }
        print(f"committed .kbc is {sizes['.kbc'] / sizes['raw']:.1f} times raw")
        _write_note(large, notes)
        run(large, "compile")
        changed = sum(_changed_bytes(before.get(path, ""), text) for path, text in _committed(large).items())
        print(f"one more note changes {changed / 1000:.1f} KB of committed text")

        page = small / "wiki/sources/day-1.md"
        pasted = "".join(
            f"- The Heron Telescope was cleaned on day {day} by the night shift.\n" for day in range(_PASTED_LINES)
        )
        page.write_text(page.read_text("utf-8").replace("## Notes", f"{pasted}\n## Notes"), "utf-8")
        report(f"status, {_PASTED_LINES:,} lines pasted", _cpu_seconds(small, "status"), imports, "imports")


def _base(root: Path, notes: int) -> Path:
    kbc.KnowledgeBase.init(root)
    for day in range(notes):
        _write_note(root, day)
    return root


def _write_note(root: Path, day: int) -> None:
    weather = ("clear", "hazy", "windy", "humid")[day % 4]
    text = (
        f"# Day {day}\n\nThe night was {weather}, with seeing of {day % 7 + 1} arcseconds. The Heron Telescope took "
        f"{day * 13 % 211 + 3} frames before midnight.\n\nThe Guide Camera lost its star {day % 9 + 2} times. Ann Lee "
        f"parked the telescope after {day * 7 % 400 + 20} minutes, and logged {day * 3 % 50 + 2} visitors.\n"
    )
    (root / f"raw/day-{day}.md").write_text(text, "utf-8")


def _cpu_seconds(base: Path | None, *arguments: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    try:
        run(base, *arguments) if base else Command(*arguments)
    except SystemExit as failure:
        if not str(failure).endswith("exited with 1."):  # findings, or no answer
            raise
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def _committed(root: Path) -> dict[str, str]:
    files = {file.relative_to(root).as_posix(): file for file in root.rglob("*") if file.is_file()}
    return {
        path: file.read_text("utf-8")
        for path, file in files.items()
        if not path.startswith((".kbc/local", ".kbc/cache"))
    }


def _changed_bytes(old: str, new: str) -> int:
    """The lines that git would show as added or removed."""
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm="") if old != new else ()
    return sum(len(line) for line in lines if not line.startswith(("@@", "---", "+++")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not needed: the notes are made up")
    parser.add_argument("--notes", type=int, default=2000)
    measure(parser.parse_args().notes)
