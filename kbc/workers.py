"""Pure functions on several cores. Whatever a worker does not deliver is worked out in this process.

The workers are plain subprocesses: multiprocessing would import the calling program's main script again in each.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar, TypeVarTuple

from kbc.errors import KbcError, UsageError

THRESHOLD_BYTES = 1 << 20
"""Until this much has been asked for, starting workers costs more than it saves."""
_SMALLEST_BYTES = 4000
"""A short note is compiled faster than it is sent there and back."""
_MOST_WORKERS = 8
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")


class Workers:
    def __init__(self) -> None:
        self._size = _worker_count()
        self._threads = ThreadPoolExecutor(self._size)
        self._own = threading.local()
        self._workers: list[subprocess.Popen[bytes]] = []
        self._asked = 0

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers:
            with suppress(OSError), worker:
                worker.kill()

    def start(
        self, weight: int, function: Callable[[*_Arguments], _Result], *arguments: *_Arguments
    ) -> Callable[[], _Result]:
        """Returns a function that waits for the result, or raises as `function` does. `weight` is in bytes of text."""
        waiting_before, self._asked = self._asked, self._asked + weight
        if self._size < 2 or waiting_before < THRESHOLD_BYTES or weight < _SMALLEST_BYTES:
            return lambda: function(*arguments)
        future = self._threads.submit(self._ask_worker, (function, arguments))
        return lambda: future.result() or function(*arguments)

    def _ask_worker(self, call: object) -> Any:
        try:
            worker = self._worker()
            assert worker.stdin and worker.stdout
            worker.stdin.write(pickle.dumps(call))
            worker.stdin.flush()
            return pickle.load(worker.stdout)
        except (OSError, EOFError, pickle.PickleError):
            self._own.worker = None
            return None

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
            raise UsageError(f"KBC_WORKERS cannot be {asked!r}.", "Make it a whole number; 1 works in one process.")
        return max(int(asked), 1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_WORKERS)


def _serve() -> None:
    """Ends when the parent closes the pipe or dies."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not land among the replies
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with suppress(EOFError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            try:
                result = function(*arguments)
            except KbcError:
                result = None
            pickle.dump(result, replies)
            replies.flush()


if __name__ == "__main__":
    _serve()
