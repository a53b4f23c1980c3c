"""PDFs on one core and on all, and the refusal of huge tables: `python -m benchmarks.reading DATA_FOLDER`."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from kbc.readers.limits import MAX_SENTENCES

_PDFS = 100
_ROWS = MAX_SENTENCES * 11 // 10
_TABLES = {
    "rows.csv": ("part,mass\n", "lens {},2 kg\n"),
    "rows.md": ("| part | mass |\n|---|---|\n", "| lens {} | 2 kg |\n"),
    "rows.jsonl": ("", '{{"part": "lens {}"}}\n'),
}


def compile_files(
    folder: Path, files: dict[str, bytes], workers: str = ""
) -> tuple[float, resource.struct_rusage, int]:
    """The seconds, the resources and the exit code of a first compile."""
    command = [sys.executable, "-m", "kbc"]
    subprocess.run([*command, "init", str(folder)], check=True, capture_output=True)
    for name, data in files.items():
        (folder / "raw" / name).write_bytes(data)
    environment = os.environ | {"KBC_WORKERS": workers, "KBC_LOCAL_MODELS": "off", "KBC_MODEL": ""}
    began = perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([*command, "-C", str(folder), "compile"], env=environment, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return perf_counter() - began, usage, process.returncode


def pdfs(documents: Path, scratch: Path) -> None:
    samples = [(documents / name).read_bytes() for name in ("table-warn-report.pdf", "google-doc.pdf")]
    files = {f"{number}.pdf": samples[number % 2] + b"\n%%%d" % number for number in range(_PDFS)}
    seconds, facts = [], []
    for workers in ("1", ""):
        folder = scratch / f"pdfs{workers}"
        seconds.append(compile_files(folder, files, workers)[0])
        facts.append({file.name: file.read_bytes() for file in (folder / ".kbc/facts").iterdir()})
    print(f"{len(facts[0])} PDFs: {seconds[0]:.1f} s in one process, {seconds[1]:.1f} s on {os.cpu_count()} cores")
    print(f"  {seconds[0] / seconds[1]:.2f} times as fast; the same facts files: {facts[0] == facts[1]}")


def tables(scratch: Path) -> None:
    for name, (header, row) in _TABLES.items():
        data = (header + "".join(map(row.format, range(_ROWS)))).encode()
        _, usage, code = compile_files(scratch / name, {name: data})
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        seconds = usage.ru_utime + usage.ru_stime
        print(f"{name}, {_ROWS:,} rows: exit {code} after {seconds:.1f} s of CPU, {megabytes:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        tables(Path(temporary))
        pdfs(Path(sys.argv[1], "documents"), Path(temporary))
