"""Loading and running sentence-transformers models. Importing PyTorch takes seconds, so it waits for the first load."""

import gc
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

Runner = Callable[[Sequence[tuple[str, ...]]], list[list[float]]]
"""Gives a row of numbers for each input, which is one text or a pair."""

_LIBRARY_LOGGERS = ("sentence_transformers", "transformers", "huggingface_hub")


def load_embedder(name: str) -> Runner:
    model = _load("SentenceTransformer", name)

    def run(inputs: Sequence[tuple[str, ...]]) -> Any:
        texts = [text for (text,) in inputs]
        return model.encode(texts, batch_size=16, normalize_embeddings=True, show_progress_bar=False).tolist()

    return run


def load_reranker(name: str) -> Runner:
    """Its rows hold one logit."""
    model = _load("CrossEncoder", name)
    import torch

    # Twice as fast where the processor has the type, and an order needs no more digits.
    processor = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    if model.device.type == "cpu" and (processor.get("avx512_bf16") or processor.get("amx_bf16")):
        model.to(torch.bfloat16)
    return lambda pairs: _logits(model, pairs)[:, -1:].tolist()


def load_entailment(name: str) -> Runner:
    """Its rows hold the probabilities of entailment, neutral and contradiction, whatever the model's own order."""
    model = _load("CrossEncoder", name)
    labels = {label.lower(): int(column) for column, label in model.config.id2label.items()}
    wanted = ("entailment", "neutral", "contradiction")
    if not labels.keys() >= set(wanted):
        raise ValueError(f"its labels are {', '.join(labels)} instead of {', '.join(wanted)}")
    return lambda pairs: _logits(model, pairs).softmax(dim=1)[:, [labels[label] for label in wanted]].tolist()


LOADERS = {"embedding": load_embedder, "reranker": load_reranker, "entailment": load_entailment}


def _logits(model: Any, pairs: Sequence[tuple[str, ...]]) -> Any:
    with _quiet():
        scores = model.predict(
            list(pairs), batch_size=8, activation_fn=lambda x: x, convert_to_tensor=True, show_progress_bar=False
        )
    return scores.reshape(len(pairs), -1).float()


def _load(kind: str, name: str) -> Any:
    with _quiet(), _without_collection():
        import sentence_transformers
        from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    model_class = getattr(sentence_transformers, kind)
    with _quiet():
        try:
            # A model that is already here loads without a word to the hub, which is quicker and works offline.
            return model_class(name, local_files_only=True)
        except (OSError, ValueError):
            return model_class(name)


@contextmanager
def _quiet() -> Iterator[None]:
    levels = {logger: logger.level for logger in map(logging.getLogger, _LIBRARY_LOGGERS)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


@contextmanager
def _without_collection() -> Iterator[None]:
    """These imports make millions of lasting objects, which the collector would scan again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
