"""Reading many sources on several cores. Whatever a worker does not deliver is read in this process.

The workers are plain subprocesses: multiprocessing would import the calling program's main script again in each.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Self

from kbc.document import Document
from kbc.errors import SourceError, UsageError
from kbc.readers import ReadOptions, extension, read_document

THRESHOLD_BYTES = 1 << 20
"""Until this much has been asked for, starting workers costs more than it saves."""
_SMALLEST_BYTES = 4000
"""A short note is read faster than it is sent there and back."""
_PDF_WEIGHT = 5
_MOST_WORKERS = 8


class ReaderPool:
    def __init__(self) -> None:
        self._size = _worker_count()
        self._threads = ThreadPoolExecutor(self._size)
        self._own = threading.local()
        self._workers: list[subprocess.Popen[bytes]] = []
        self._asked = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers:
            with suppress(OSError), worker:
                worker.kill()

    def start(self, name: str, data: bytes, options: ReadOptions) -> Callable[[], Document]:
        """Returns a function that waits for the document, and raises as `read_document` does."""
        weight = len(data) * (_PDF_WEIGHT if extension(name) == "pdf" else 1)
        waiting_before, self._asked = self._asked, self._asked + weight
        if self._size < 2 or waiting_before < THRESHOLD_BYTES or weight < _SMALLEST_BYTES:
            return lambda: read_document(name, data, options)
        future = self._threads.submit(self._ask_worker, name, data, options)
        return lambda: future.result() or read_document(name, data, options)

    def _ask_worker(self, name: str, data: bytes, options: ReadOptions) -> Document | None:
        try:
            worker = self._worker()
            assert worker.stdin and worker.stdout
            pickle.dump((name, data, options), worker.stdin)
            worker.stdin.flush()
            document: Document | None = pickle.load(worker.stdout)
        except (OSError, EOFError, pickle.PickleError):
            self._own.worker = None
            return None
        return document

    def _worker(self) -> "subprocess.Popen[bytes]":
        if getattr(self._own, "worker", None) is None:
            self._own.worker = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            )
            self._workers.append(self._own.worker)
        worker: subprocess.Popen[bytes] = self._own.worker
        return worker


def _worker_count() -> int:
    if asked := os.environ.get("KBC_WORKERS"):
        if not asked.isdecimal():
            raise UsageError(f"KBC_WORKERS cannot be {asked!r}.", "Make it a whole number; 1 reads in one process.")
        return max(int(asked), 1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_WORKERS)


def _serve() -> None:
    """Ends when the parent closes the pipe or dies."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not land among the replies
    with suppress(EOFError):
        while True:
            request = pickle.load(sys.stdin.buffer)
            try:
                document = read_document(*request)
            except SourceError:
                document = None
            pickle.dump(document, replies)
            replies.flush()


if __name__ == "__main__":
    _serve()
