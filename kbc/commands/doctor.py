"""Checking that a base and this machine can do what the settings ask."""

import os
import sqlite3
from importlib.util import find_spec

from kbc.commands.status import judge_record
from kbc.compiler.topics.wishes import read_wishes
from kbc.config import SETTINGS_FILE
from kbc.guard.questions import read_checks
from kbc.models.naming import EMBEDDED, asked_model, recorded_model
from kbc.models.route import waits_for_agent
from kbc.results.doctor import Diagnosis, DoctorResult
from kbc.store import sqlite_support
from kbc.store.files import read_if_present
from kbc.store.layout import LEDGER
from kbc.text.size import counted
from kbc.workspace import Workspace

_LONGEST_WINDOWS_PATH = 259


def doctor(ws: Workspace) -> DoctorResult:
    """Settings that cannot be read raise their own error, as in any command."""
    schema = (
        f"{counted(len(read_checks(ws.root)), 'check')}, {counted(len(read_wishes(ws.root).topics), 'wanted topic')}"
    )
    checks = [Diagnosis("settings", True, f"{SETTINGS_FILE} is valid; {schema}")]
    if b"merge=union" in (read_if_present(ws.root / ".gitattributes") or b""):
        checks.append(Diagnosis("git", True, f"{LEDGER} merges by union"))
    elif (ws.root / ".git").exists():
        checks.append(Diagnosis("git", False, ".gitattributes lacks kbc's lines", "Run `kbc init` to add them."))
    checks += [_check_sqlite(), _check_paths(ws)]
    off = (
        "switched off by KBC_LOCAL_MODELS"
        if find_spec("sentence_transformers")
        else "the `models` extra is not installed"
    )
    checks.append(Diagnosis("local models", True, "in use" if ws.local_models else f"not in use: {off}"))

    model, compiled = asked_model(ws), recorded_model(ws)
    switch = "" if model == compiled else f"; the wiki is compiled with {compiled} until `kbc rebuild`"
    checks.append(Diagnosis("model", True, model + switch))
    if (judge := judge_record(ws)) and judge.batches:
        fix = (
            ""
            if judge.trusted
            else f"Pages keep the sources' words. Name a better model as llm.judge in {SETTINGS_FILE}."
        )
        checks.append(Diagnosis("judge", judge.trusted, str(judge), fix))
    if model == EMBEDDED or waits_for_agent(model):
        return DoctorResult(checks)
    from kbc.models.doctor import check_endpoint

    endpoint = [Diagnosis(**vars(found)) for found in check_endpoint(model, ws.settings.llm)]
    return DoctorResult(checks + endpoint, endpoint_failed=not all(check.ok for check in endpoint))


def _check_sqlite() -> Diagnosis:
    if shortcoming := sqlite_support.sqlite_shortcoming():
        return Diagnosis("SQLite", False, shortcoming, sqlite_support.FIX)
    return Diagnosis("SQLite", True, sqlite3.sqlite_version)


def _check_paths(ws: Workspace) -> Diagnosis:
    """A base that works here may be cloned on Windows."""
    paths = [LEDGER, *ws.index.by_path, *(record.path for record in ws.manifest)]
    longest = max(paths, key=_windows_length)
    room = _LONGEST_WINDOWS_PATH - _windows_length(f"/{longest}")
    if room >= _windows_length(str(ws.root) if os.name == "nt" else "C:/Users/name/notes"):
        return Diagnosis("paths", True, f"on Windows, the base's own folder may have a path of {room} characters")
    return Diagnosis(
        "paths",
        False,
        f"{longest} is past Windows' limit of {_LONGEST_WINDOWS_PATH} characters for a whole path",
        "Shorten its name, or on Windows switch on long paths, for the system and for git (core.longpaths).",
    )


def _windows_length(path: str) -> int:
    return len(path.encode("utf-16-le", "replace")) // 2
