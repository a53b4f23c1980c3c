"""Narrowing a search or a question to some of the sources."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from kbc.errors import UsageError
from kbc.store.packed import SourceInfo
from kbc.text.size import counted
from kbc.workspace import Workspace

_DATE = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01]))?)?(?![\d-])")


@dataclass(frozen=True)
class Filters:
    source: str | None = None
    """Part of a source's path or title, or a pattern such as "minutes/*.md"."""
    author: str | None = None
    """Part of the author's name."""
    since: str | None = None
    """YYYY, YYYY-MM or YYYY-MM-DD, like `until`. Both ends count."""
    until: str | None = None


NO_FILTERS = Filters()


def sources_within(ws: Workspace, filters: Filters) -> set[str] | None:
    """The paths of the sources that pass, or None if nothing is filtered."""
    source, author = (" ".join((text or "").casefold().split()) for text in (filters.source, filters.author))
    since, until = _checked_date(filters.since), _checked_date(filters.until)
    if since and until and since[: len(until)] > until:
        raise UsageError(f"No day is both since {since} and until {until}.", "Swap the two dates.")
    if not (source or author or since or until):
        return None
    passing = [
        info for info in ws.index.sources.values() if _is_named(info, source) and author in info.author.casefold()
    ]
    if since or until:
        dates = {info.path: date[0] for info in passing if (date := _DATE.match(info.date))}
        if undated := len(passing) - len(dates):
            ws.notify(f"Left out: {counted(undated, 'source')} without a date that can be compared.")
        passing = [info for info in passing if info.path in dates and _is_between(dates[info.path], since, until)]
    if not passing:
        ws.notify("No source passes the filters.")
    return {info.path for info in passing}


def _checked_date(given: object) -> str:
    text = str(given or "").strip()
    if text and not _DATE.fullmatch(text):
        raise UsageError(f"{text!r} is not a date.", "Write it as 2025, 2025-04 or 2025-04-07.")
    return text


def _is_named(info: SourceInfo, name: str) -> bool:
    path, pattern = info.path.casefold(), name.replace("\\", "/").removeprefix("./")
    inside = path.removeprefix("raw/")
    if pattern in (path if "/" in pattern else inside) or name in info.title.casefold():
        return True
    return fnmatchcase(path, pattern) or fnmatchcase(path, f"*/{pattern}")


def _is_between(date: str, since: str, until: str) -> bool:
    """Dates of unlike precision are compared as far as both go."""
    return date[: len(since)] >= since[: len(date)] and date[: len(until)] <= until[: len(date)]
