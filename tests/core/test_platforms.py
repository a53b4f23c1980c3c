"""Machines unlike the one that the tests run on."""

import errno
import os
import sqlite3
import stat

import pytest
from bases import make_base, pages, write

from kbc.errors import StorageError


def refuse_to_sync_folders(monkeypatch, code):
    sync = os.fsync

    def refusing(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(code, os.strerror(code))
        sync(descriptor)

    monkeypatch.setattr("os.fsync", refusing)


@pytest.mark.parametrize("code", [errno.EINVAL, errno.ENOTSUP, errno.EACCES])
def test_a_share_that_refuses_to_sync_a_folder_can_hold_a_base(tmp_path, monkeypatch, code):
    refuse_to_sync_folders(monkeypatch, code)
    assert "wiki/sources/a.md" in pages(make_base(tmp_path, {"a.md": "The dome opened in 1990."}))


@pytest.mark.skipif(os.name == "nt", reason="Windows syncs no folder")
def test_a_disk_that_fails_to_sync_is_still_an_error(tmp_path, monkeypatch):
    refuse_to_sync_folders(monkeypatch, errno.EIO)
    with pytest.raises(StorageError, match="Input/output"):
        make_base(tmp_path, {"a.md": "The dome opened in 1990."})


def test_an_old_sqlite_is_named_by_doctor_and_by_a_failure(tmp_path, monkeypatch):
    base = make_base(tmp_path, {"a.md": "The dome opened in 1990."})
    assert base.doctor().exit_code == 0
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 22, 0))
    assert [check.name for check in base.doctor().checks if not check.ok] == ["SQLite"]

    def fail(*_):
        raise sqlite3.OperationalError('near "ON": syntax error')

    monkeypatch.setattr("kbc.store.search_index.SearchIndex.flush", fail)
    write(base, "raw/b.md", "The gate is green.")
    with pytest.raises(StorageError, match=r"too old.*newer SQLite"):
        base.compile()


@pytest.mark.skipif(os.name == "nt", reason="the sources' own paths would be too long")
def test_pages_of_deep_sources_keep_within_windows_limit_and_doctor_names_the_source(tmp_path):
    folder = "/".join(letter * 60 for letter in "abc")
    base = make_base(
        tmp_path, {f"{folder}/{inner}/{'n' * 60}.md": f"The {inner} is green." for inner in ("gate", "dome")}
    )
    assert sum("/sources/" in path and "nnn" in path for path in pages(base)) == 2
    assert max(map(len, pages(base))) <= 160
    [failed] = [check for check in base.doctor().checks if not check.ok]
    assert failed.detail.startswith(f"raw/{folder}")
