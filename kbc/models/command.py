"""One run of the user's own command, which reads a prompt and prints the reply."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kbc.errors import ModelError
from kbc.models.route import COMMAND_VARIABLE

MOST_OUTPUT_BYTES = 8_000_000
_POLL_SECONDS = 0.1
_NO_ATTACHMENTS = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
"""Even with no tools, Claude Code reads any file that a prompt names as @path, and a source could name one."""
_SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1", "2>/dev/null"}


@dataclass(frozen=True)
class Run:
    exit_code: int | None
    """None if kbc ended it."""
    output: str
    errors: str
    flooded: bool


class Command:
    def __init__(self, line: str, timeout_seconds: float) -> None:
        program, *arguments = split_command(line)
        found = shutil.which(program)
        if found is None:
            raise ModelError(
                f"{COMMAND_VARIABLE} begins with {Path(program).name!r}, and no such program can be run.",
                "Install it, or give its full path, in quotes if that has spaces. No shell or alias is used.",
            )
        self.name = Path(program).name
        """For messages. The arguments may hold a key."""
        self._words = [str(Path(found).absolute()), *arguments]
        self._timeout = timeout_seconds
        self._running: set[subprocess.Popen[bytes]] = set()
        self._starting = threading.Lock()
        self._closed = False

    def run(self, model: str, text: str) -> Run:
        # Files, unlike pipes, cannot be held open by something that the command left running.
        with (
            tempfile.TemporaryDirectory(prefix="kbc-", ignore_cleanup_errors=True) as folder,
            tempfile.TemporaryFile() as prompt,
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile() as errors,
        ):
            prompt.write(text.encode("utf-8", "replace"))
            prompt.seek(0)
            process = self._start(model, folder, prompt.fileno(), output.fileno(), errors.fileno())
            exit_code = self._wait(process, output.fileno(), errors.fileno())
            output.seek(0)
            errors.seek(0)
            printed, complained = (
                file.read(MOST_OUTPUT_BYTES).decode("utf-8-sig", "replace") for file in (output, errors)
            )
            return Run(exit_code, printed, complained, _flooded(output.fileno(), errors.fileno()))

    def close(self) -> None:
        """Ends the runs in flight. Ctrl-C does not reach them, since each is a process group of its own."""
        with self._starting:
            self._closed = True
            for process in self._running:
                _kill_group(process)

    def _start(self, model: str, folder: str, prompt: int, output: int, errors: int) -> "subprocess.Popen[bytes]":
        environment = {name: value for name, value in os.environ.items() if name != COMMAND_VARIABLE}
        with self._starting:
            if self._closed:
                raise ModelError("The run was interrupted.")
            try:
                process = subprocess.Popen(
                    self._words,
                    stdin=prompt,
                    stdout=output,
                    stderr=errors,
                    cwd=folder,
                    env=environment | _NO_ATTACHMENTS | {"KBC_MODEL": model, "PWD": folder},
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                raise ModelError(
                    f"The command `{self.name}` cannot be started: {error}.",
                    f"Correct {COMMAND_VARIABLE}. A script needs its #! line, or its interpreter in front of it.",
                ) from None
            self._running.add(process)
        return process

    def _wait(self, process: "subprocess.Popen[bytes]", *outputs: int) -> int | None:
        deadline = time.monotonic() + self._timeout
        try:
            while time.monotonic() < deadline and not _flooded(*outputs):
                with suppress(subprocess.TimeoutExpired):
                    return process.wait(_POLL_SECONDS)
            _kill_group(process)
            process.wait()
            return None
        finally:
            with self._starting:
                self._running.discard(process)


def split_command(line: str) -> list[str]:
    """The same on every system: spaces divide, quotes join, and a backslash is itself, as Windows' paths need."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        words = list(lexer)
    except ValueError:
        raise ModelError(f"{COMMAND_VARIABLE} has a quotation mark that is not closed.", "Close it.") from None
    if operator := next((word for word in words if word in _SHELL_OPERATORS), None):
        raise ModelError(
            f"{COMMAND_VARIABLE} holds `{operator}`, and it is run without a shell.",
            "Put the pipeline in a script, and name the script.",
        )
    return [str(Path(word).expanduser()) if word.startswith("~/") else word for word in words]


def _flooded(*outputs: int) -> bool:
    return any(os.fstat(output).st_size > MOST_OUTPUT_BYTES for output in outputs)


def _kill_group(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
