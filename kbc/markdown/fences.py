"""Fenced code blocks."""

import re
from collections.abc import Callable, Iterator


def fenced(code: str) -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", code)), default=0) + 1)
    # Indented, such a line can be taken neither for the reader's notes nor for git's conflict markers.
    indent = " " if re.search(r"(?m)^(?:## Notes|<{7}|={7}|>{7}|\|{7})", code) else ""
    return "\n".join(indent + line for line in (fence, *code.split("\n"), fence))


FENCE = re.compile(r"( {0,3})(`{3,}(?=[^`]*$)|~{3,})")


def fence_end(lines: list[str], start: int) -> int | None:
    """The line that closes a code fence opened at `start`. A fence that never closes is no fence."""
    if opening := FENCE.match(lines[start]):
        for number in range(start + 1, len(lines)):
            closing = lines[number].strip()
            if closing.startswith(opening[2]) and not closing.strip(opening[2][0]):
                return number
    return None


def split_at_code(markdown: str) -> Iterator[tuple[str, bool]]:
    """Runs of lines, each with whether it is a fenced code block."""
    rows, start, at = markdown.split("\n"), 0, 0
    has_fence = "```" in markdown or "~~~" in markdown
    while has_fence and at < len(rows):
        if (end := fence_end(rows, at)) is not None:
            if start < at:
                yield "\n".join(rows[start:at]), False
            yield "\n".join(rows[at : end + 1]), True
            start = end + 1
        at = (at if end is None else end) + 1
    if start < len(rows):
        yield "\n".join(rows[start:]), False


def rewrite_prose(markdown: str, rewrite: Callable[[str], str]) -> str:
    return "\n".join(run if is_code else rewrite(run) for run, is_code in split_at_code(markdown))
