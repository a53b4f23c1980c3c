"""Whether the SQLite that Python brings can hold kbc's index."""

import sqlite3
from contextlib import closing

OLDEST = (3, 24)
"""The first with upserts."""
FIX = "Install kbc under a Python with a newer SQLite, such as one from python.org, uv or conda-forge."
_FEATURES = {"FTS5": "create virtual table probe using fts5(text)", "JSON": "select * from json_each('[]')"}


def sqlite_shortcoming() -> str:
    """Empty if there is none."""
    if sqlite3.sqlite_version_info < OLDEST:
        return f"SQLite {sqlite3.sqlite_version} is too old: kbc needs {OLDEST[0]}.{OLDEST[1]} or later."
    with closing(sqlite3.connect(":memory:")) as db:
        for feature, probe in _FEATURES.items():
            try:
                db.execute(probe)
            except sqlite3.OperationalError:
                return f"SQLite {sqlite3.sqlite_version} was built without {feature}, which kbc needs."
    return ""
