"""A process that keeps the local models loaded between commands, since loading them takes seconds.

It listens on a private socket or named pipe, answers only those who can read its key in the base's cache folder, and
ends after some idle minutes.
"""

import os
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path
from typing import Any

import orjson

from kbc.models import runners

_CARD = "resident.json"
"""Has the address, the key and the Python of the running process."""
_START_SECONDS = 15


def resident_runner(folder: Path, idle_seconds: float, role: str, name: str) -> runners.Runner:
    """Runs the model in the resident process or, where there can be none, in this one."""
    own: list[runners.Runner] = []
    # The resident has another working directory.
    model = str(Path(name).resolve()) if Path(name).exists() else name

    def run(inputs: Sequence[tuple[str, ...]]) -> list[list[float]]:
        reply = None if own else _ask(folder / _CARD, idle_seconds, {"role": role, "name": model, "inputs": inputs})
        if reply is None:
            own[:] = own or [runners.LOADERS[role](name)]
            return own[0](inputs)
        if "error" in reply:
            raise RuntimeError(reply["error"])
        rows: list[list[float]] = reply["rows"]
        return rows

    return run


def _ask(card: Path, idle_seconds: float, request: dict[str, Any]) -> Any:
    with suppress(OSError, EOFError):
        if connection := _connect(card) or _start(card, idle_seconds):
            with connection:
                connection.send_bytes(orjson.dumps(request))
                return orjson.loads(connection.recv_bytes())
    return None


def _connect(card: Path) -> Connection | None:
    with suppress(OSError, EOFError, ValueError, KeyError, TypeError, AuthenticationError):
        known = orjson.loads(card.read_bytes())
        if known["python"] == sys.executable:
            return Client(str(known["address"]), authkey=bytes.fromhex(known["key"]))
    return None


def _start(card: Path, idle_seconds: float) -> Connection | None:
    card.parent.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-P", "-m", __name__, str(card.resolve()), str(idle_seconds)]
    quiet = subprocess.DEVNULL
    apart = getattr(subprocess, "DETACHED_PROCESS", 0)
    process = subprocess.Popen(
        command,
        stdin=quiet,
        stdout=quiet,
        stderr=quiet,
        cwd=tempfile.gettempdir(),
        start_new_session=True,
        creationflags=apart,
    )
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if connection := _connect(card):
            return connection
        time.sleep(0.05)
    return None


def serve(card: Path, idle_seconds: float) -> None:
    key, loaded = secrets.token_bytes(32), dict[tuple[str, str], runners.Runner]()
    asked, working = threading.Event(), threading.Lock()

    def answer_all(listener: Listener) -> None:
        while True:
            with suppress(OSError, EOFError, AuthenticationError), listener.accept() as connection, working:
                connection.send_bytes(orjson.dumps(_answer(connection.recv_bytes(), loaded)))
                asked.set()

    with Listener(authkey=key) as listener:
        # mkstemp makes a file that only its owner can read.
        handle, draft = tempfile.mkstemp(dir=card.parent)
        with os.fdopen(handle, "wb") as file:
            file.write(orjson.dumps({"address": listener.address, "key": key.hex(), "python": sys.executable}))
        Path(draft).replace(card)
        threading.Thread(target=answer_all, args=(listener,), daemon=True).start()
        while asked.wait(idle_seconds) or not working.acquire(blocking=False):
            asked.clear()
        with suppress(OSError):
            if key.hex() in card.read_text("utf-8"):
                card.unlink()


def _answer(data: bytes, loaded: dict[tuple[str, str], runners.Runner]) -> dict[str, Any]:
    try:
        request = orjson.loads(data)
        role, name = model = request["role"], request["name"]
        if model not in loaded:
            loaded[model] = runners.LOADERS[role](name)
        return {"rows": loaded[model]([tuple(texts) for texts in request["inputs"]])}
    except Exception as error:  # The libraries share no root error, and the command that asked reports it.
        return {"error": str(error) or type(error).__name__}


if __name__ == "__main__":
    serve(Path(sys.argv[1]), float(sys.argv[2]))
