"""`python -m benchmarks DATA [NAME…]` runs the benchmarks one after another. docs/benchmarks.md has the method."""

import argparse
import subprocess
import sys
from pathlib import Path

NAMES = ("answers", "retrieval", "claims", "cost", "articles", "audit", "relay", "speed", "scale", "reading", "topics")

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("data", type=Path, help="the folder that holds qa/, claims/, documents/ and peps.tar.xz")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; all by default")
arguments = parser.parse_args()
if not (arguments.data / "qa").is_dir():
    parser.error(f"{arguments.data} has no qa/ folder. Name the data with `make bench DATA=folder`.")
if unknown := set(arguments.names) - set(NAMES):
    parser.error(f"there is no benchmark {min(unknown)}; choose from {', '.join(NAMES)}")
for name in arguments.names or NAMES:
    print(f"\n== {name}", flush=True)
    if code := subprocess.call([sys.executable, "-m", f"benchmarks.{name}", str(arguments.data)]):
        sys.exit(code)
