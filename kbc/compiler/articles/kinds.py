"""schema/pages.yaml: the kinds of page, each with its folder and the brief for its writer."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from kbc.errors import UsageError
from kbc.store.layout import KINDS
from kbc.store.schema_files import read_yaml
from kbc.wiki.naming import slug

DEFAULT_KINDS = """\
# The kinds of page. A subject of no known kind gets the first, and a kind with `on_request` is only for
# `kbc write --keep`. After a change, run `kbc compile`.

- name: concept
  folder: concepts
  brief: >-
    Define it, then explain how it works and why it matters. Cover the evidence for it, its limits, and where the
    sources disagree.
- name: person
  folder: people
  brief: >-
    Say who they are and what they are known for, then set out their work and their views by theme.
- name: project
  folder: projects
  brief: >-
    Say what it is, who makes it and what it is for. Then cover how it works, its results and how it was received.
- name: comparison
  folder: comparisons
  on_request: true
  brief: >-
    Say what is being compared. Set the sides against each other point by point, in a table where that helps, and
    end with what follows.
- name: essay
  folder: essays
  on_request: true
  brief: >-
    State a thesis, and argue it from the evidence, weighing what speaks against it. End with what follows.
"""
_EXAMPLE = "Write each as `- {name: recipe, folder: recipes, brief: Give the ingredients, then the steps.}`."
_TAKEN = ("sources", "answers", "notes")


class Kind(NamedTuple):
    name: str
    folder: str
    brief: str
    on_request: bool


class Kinds:
    def __init__(self, root: Path) -> None:
        entries = read_yaml(root, KINDS)
        if not entries:
            import yaml

            entries = yaml.load(DEFAULT_KINDS, yaml.BaseLoader)
        if isinstance(entries, dict):
            entries = [{"name": name, **entry} if isinstance(entry, dict) else entry for name, entry in entries.items()]
        self.by_name = {kind.name: kind for kind in map(_kind, entries if isinstance(entries, list) else [entries])}

    def __getitem__(self, name: str) -> Kind:
        return self.by_name.get(name.strip().casefold()) or next(iter(self.by_name.values()))

    @property
    def of_subjects(self) -> list[str]:
        """The names that a reader of sources may choose from."""
        return [name for name, kind in self.by_name.items() if not kind.on_request] or list(self.by_name)

    def of_subject(self, name: str) -> Kind:
        return self[name if name in self.of_subjects else self.of_subjects[0]]

    def named(self, name: str) -> Kind:
        if name.strip().casefold() not in self.by_name:
            raise UsageError(
                f"There is no kind of page {name!r}.", f"Choose from {', '.join(self.by_name)}, or add it to {KINDS}."
            )
        return self[name]


def _kind(entry: Any) -> Kind:
    fits = isinstance(entry, dict) and "name" in entry and set(entry) <= set(Kind._fields)
    if not fits or not all(isinstance(value, str) for value in entry.values()) or not slug(entry["name"]):
        raise UsageError(f"{KINDS}: {entry!r} is not a kind of page.", _EXAMPLE)
    folder = entry.get("folder", "").strip("/ ") or slug(entry["name"])
    if not re.fullmatch(r"\w[\w -]*(?<! )", folder) or folder.casefold() in _TAKEN or slug(folder).endswith("-page"):
        raise UsageError(
            f"{KINDS}: {folder!r} cannot hold pages.", f"Name one plain folder other than {', '.join(_TAKEN)}."
        )
    on_request = entry.get("on_request", "").casefold() in ("true", "yes")
    return Kind(entry["name"].strip().casefold(), folder, " ".join(entry.get("brief", "").split()), on_request)
