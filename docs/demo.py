"""`make demo`: the main job on a scratch copy of the sample. It stops with an error if a step does not do as told."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

SAMPLE = Path(__file__).parents[1]
PAGE = "wiki/sources/handbook.md"
CAMERA = "How much does the guide camera weigh?"
QUESTIONS = [
    CAMERA,
    "When must the dome stay closed?",
    "How long does the dome shutter take to open?",
    "When was the Heron Telescope built?",
    "Who locks the gate?",
]


class Demo:
    def __init__(self, base: Path, screen: Console) -> None:
        self.base, self.screen = base, screen

    def step(self, title: str) -> None:
        self.screen.print(Text(f"\n# {title}", "bold magenta"))

    def kbc(self, *arguments: str, expect: str) -> None:
        self.screen.print(Text.assemble(("$ ", "dim"), (shlex.join(("kbc", *arguments)), "bold")))
        environment = os.environ | {
            "KBC_MODEL": "",
            "KBC_MODEL_COMMAND": "",
            "KBC_LOCAL_MODELS": "off",
            "COLUMNS": str(self.screen.width),
        }
        if self.screen.is_terminal:
            environment["FORCE_COLOR"] = "1"
        done = subprocess.run(
            [sys.executable, "-m", "kbc", *arguments],
            cwd=self.base,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        output = Text.from_ansi(done.stdout.rstrip())
        self.screen.print(output, soft_wrap=True)
        if done.returncode or expect not in " ".join(output.plain.split()):
            sys.exit(f"The demo expected {expect!r} and exit code 0 from this step, which gave {done.returncode}.")

    def run(self) -> None:
        self.step(
            "Compile ten sources into articles. A model wrote and judged them earlier, and its replies are stored"
        )
        self.kbc("init", expect="")
        self.kbc("compile", expect="10 sources")
        self.step("A model-written article. Every sentence was checked against the passages in its footnotes")
        self.kbc("show", "Main mirror", expect="(conclusion)")
        self.step("Ask. Two sources disagree here, and kbc shows both")
        self.kbc("query", "How often is the main mirror recoated?", expect="three years")
        self.step("File answers back. Each is a round on the pages that it touches")
        for question in QUESTIONS[:-1]:
            self.kbc("query", question, "--file-back", expect=PAGE)
        self.kbc("status", expect="4/5")
        self.step("The fifth round on a page trips the guard, and the wiki is rebuilt from raw")
        self.kbc("query", QUESTIONS[-1], "--file-back", expect="5 rounds cleared")

        self.screen.export_text(clear=True)  # the picture shows only what follows
        self.step(f"Something changes 200 g to 800 g in {PAGE}")
        page = self.base / PAGE
        page.write_bytes(page.read_bytes().replace(b"200 g", b"800 g", 1))
        self.kbc("status", expect="corrupted")
        self.step("Answers come from raw, so the error does not spread")
        self.kbc("query", CAMERA, expect="200 g")
        self.step("The rebuild finds it, repairs it, and checks old answers against new")
        self.kbc("rebuild", "--seed", "1", expect="repaired")
        if b"800 g" in page.read_bytes():
            sys.exit("The altered number is still on the page.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", type=Path, help="save the last steps as an SVG file")
    picture = parser.parse_args().picture
    sys.stdout.reconfigure(encoding="utf-8")
    screen = Console(record=True, **({"width": 108, "force_terminal": True} if picture else {}))
    with tempfile.TemporaryDirectory(prefix="kbc-demo-") as folder:
        for name in ("raw", "schema", ".kbc/replies"):
            shutil.copytree(SAMPLE / name, Path(folder, name))
        Demo(Path(folder), screen).run()
    if picture:
        drawn = screen.export_svg(title="kbc")
        # Rich would load its font from the network.
        start, end = drawn.index("@font-face"), drawn.index(".terminal-", drawn.index("@font-face"))
        picture.write_text(drawn[:start] + drawn[end:], "utf-8", newline="\n")


if __name__ == "__main__":
    main()
