"""The models of the `models` extra. Each method gives None when its model is off or cannot be used."""

import logging
import os
import re
import struct
import threading
from collections.abc import Callable, Sequence
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from kbc.config import LocalModelSettings
from kbc.models import runners
from kbc.models.result_cache import ResultCache
from kbc.text.language import looks_english
from kbc.text.size import shorten

Progress = Callable[[int, int], None]

_USE_RESIDENT = threading.Event()
_SAVED_TOGETHER = 256
_SAME_TOPIC_COSINE = 0.85
_MULTILINGUAL = re.compile(r"(?i)multilingual|mmarco|xlm|xnli|labse|mdeberta|\bm3\b")


def load_local_models(settings: LocalModelSettings, cache_folder: Path | None) -> "LocalModels | None":
    if os.environ.get("KBC_LOCAL_MODELS", "").lower() == "off" or find_spec("sentence_transformers") is None:
        return None
    return LocalModels(settings, cache_folder)


def reads(model: str, text: str) -> bool:
    """Whether a model suits the language of `text`. It is taken for English-only unless its name says otherwise."""
    return bool(_MULTILINGUAL.search(model)) or looks_english(text)


def keep_models_loaded() -> None:
    """For a process that lives for one command: has a resident process run the models, and outlive it."""
    _USE_RESIDENT.set()


class LocalModels:
    def __init__(self, settings: LocalModelSettings, cache_folder: Path | None) -> None:
        self.settings = settings
        idle = settings.keep_loaded_seconds
        embedders = {"embedding": settings.embedding, "multilingual_embedding": settings.multilingual_embedding}
        rerankers = {"reranker": settings.reranker, "multilingual_reranker": settings.multilingual_reranker}
        # Turning a model off turns its multilingual stand-in off too.
        self.embedders = [
            Embedder(*each, cache_folder, idle) for each in embedders.items() if each[1] and settings.embedding
        ]
        self._rerankers = [
            Reranker(*each, cache_folder, idle) for each in rerankers.items() if each[1] and settings.reranker
        ]
        self._entailment = _CachedModel("entailment", settings.entailment, cache_folder, idle)

    def entail(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, float, float]] | None:
        """For each (premise, hypothesis), the probabilities of entailment, neutral and contradiction.

        A pair in a language that the model does not read is neutral.
        """
        readable = [pair for pair in pairs if all(reads(self.settings.entailment, text) for text in pair)]
        rows = self._entailment.results(readable)
        if rows is None:
            return None
        verdicts = {pair: struct.unpack("<3f", row) for pair, row in zip(readable, rows, strict=True)}
        return [verdicts.get(pair, (0.0, 1.0, 0.0)) for pair in pairs]

    def reranker_for(self, texts: Sequence[str]) -> "Reranker | None":
        """The first that reads the language of them all."""
        return next((model for model in self._rerankers if all(map(model.reads, texts))), None)

    def similar_pairs(self, names: list[str]) -> list[tuple[int, int]]:
        """Positions of names that may mean the same, the earlier first. Only a suggestion: a person decides."""
        readable = [at for at, name in enumerate(names) if reads(self.settings.embedding, name)]
        vectors = (
            self.embedders[0].embed([names[at] for at in readable]) if self.embedders and len(readable) > 1 else None
        )
        if vectors is None:
            return []
        # Vectors barely tell "Python 2" from "Python 3", or C from C++.
        marks = [re.findall(r"\d+|[+#]", name) for name in names]
        pairs = []
        for start in range(0, len(readable), 512):
            rows, columns = (vectors[start : start + 512] @ vectors.T >= _SAME_TOPIC_COSINE).nonzero()
            pairs += [(readable[start + row], readable[column]) for row, column in zip(rows, columns, strict=True)]
        return [(first, second) for first, second in pairs if first < second and marks[first] == marks[second]]


class _CachedModel:
    """A model that is loaded only for an input it has not seen, and given up after its first failure."""

    def __init__(self, setting: str, name: str, folder: Path | None, idle_seconds: float) -> None:
        self._setting, self._name, self._folder, self._idle_seconds = setting, name, folder, idle_seconds
        self._cache = ResultCache(folder / f"{setting}.sqlite" if folder else None)
        self._run: runners.Runner | None = None
        self._usable = bool(name)
        self._lock = threading.Lock()

    def reads(self, text: str) -> bool:
        return self._setting.startswith("multilingual") or reads(self._name, text)

    def stored(self, inputs: Sequence[tuple[str, ...]]) -> dict[int, bytes]:
        keys = [self._key(texts) for texts in inputs]
        known = self._cache.get(keys)
        return {at: known[key] for at, key in enumerate(keys) if key in known}

    def results(self, inputs: Sequence[tuple[str, ...]], progress: Progress | None = None) -> list[bytes] | None:
        """The model's row for each input, as little-endian 32-bit floats."""
        if not self._usable:
            return None
        keys = [self._key(texts) for texts in inputs]
        known = self._cache.get(keys)
        missing = {key: texts for key, texts in zip(keys, inputs, strict=True) if key not in known}
        # Inputs of like length waste the least on padding.
        waiting = sorted(missing, key=lambda key: sum(map(len, missing[key])))
        for start in range(0, len(waiting), _SAVED_TOGETHER):
            some = waiting[start : start + _SAVED_TOGETHER]
            rows = self._compute([missing[key] for key in some])
            if rows is None:
                return None
            fresh = {key: struct.pack(f"<{len(row)}f", *row) for key, row in zip(some, rows, strict=True)}
            self._cache.put(fresh)
            known.update(fresh)
            if progress:
                progress(start + len(some), len(waiting))
        return [known[key] for key in keys]

    def _key(self, texts: tuple[str, ...]) -> bytes:
        return blake2b(repr((self._name, *texts)).encode(), digest_size=16).digest()

    def _load(self) -> runners.Runner:
        role = self._setting.removeprefix("multilingual_")
        if _USE_RESIDENT.is_set() and self._folder and self._idle_seconds:
            from kbc.models.resident import resident_runner

            return resident_runner(self._folder, self._idle_seconds, role, self._name)
        return runners.LOADERS[role](self._name)

    def _compute(self, inputs: list[tuple[str, ...]]) -> list[list[float]] | None:
        # Tokenizers refuse lone surrogates, which a command line can hold.
        inputs = [tuple(text.encode(errors="replace").decode() for text in texts) for texts in inputs]
        with self._lock:
            if not self._usable:
                return None
            try:
                self._run = self._run or self._load()
                return self._run(inputs)
            except Exception as error:  # The libraries share no root error, and none may stop the lexical path.
                self._usable = False
                logging.getLogger("kbc").warning(
                    f"The {self._setting} model {self._name} cannot be used, so kbc compares words alone in its place: "
                    f"{shorten(str(error), 200) or type(error).__name__} "
                    f'Correct `{self._setting}` under [local_models] in schema/kbc.toml, or set it to "".'
                )
                return None


class Reranker(_CachedModel):
    def logits(self, question: str, texts: Sequence[str]) -> list[float] | None:
        """How well each text answers."""
        rows = self.results([(question, text) for text in texts])
        return None if rows is None else [struct.unpack("<f", row)[0] for row in rows]


class Embedder(_CachedModel):
    def embed(self, texts: Sequence[str]) -> Any | None:
        """A NumPy matrix with a unit vector for each text."""
        rows = self.results([(text,) for text in texts])
        return _matrix(rows) if rows else None

    def store_vectors(self, texts: Sequence[str], progress: Progress) -> None:
        """Embeds the texts that have no vector yet. An interrupted run keeps what it finished."""
        self.results([(text,) for text in texts], progress)

    def stored_vectors(self, texts: Sequence[str]) -> tuple[list[int], Any]:
        """The positions of the texts that have a vector already, and the matrix of those. Runs no model."""
        rows = self.stored([(text,) for text in texts])
        return list(rows), _matrix(list(rows.values())) if rows else None

    def save_table(self, table: bytes) -> None:
        """Keeps all of a base's vectors in one piece, which is far quicker to read than each by its text."""
        self._cache.put({self._key(()): table})

    def saved_table(self) -> bytes:
        return self.stored([()]).get(0, b"")


def _matrix(rows: list[bytes]) -> Any:
    import numpy

    return numpy.frombuffer(b"".join(rows), dtype="<f4").reshape(len(rows), -1)
