"""How many false claims the verifier stops, and how many true ones it passes.

Usage: python -m benchmarks.claims DATA_FOLDER

Uses the entailment model when the `models` extra is installed; KBC_LOCAL_MODELS=off measures the rules alone.
The rules were developed on the first half of each data set, so the second half is the fairer figure. It is not
independent for FEVER Symmetric, whose second half holds variants of pairs in the first.
"""

import json
import random
import re
import sys
import tarfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from kbc.config import LocalModelSettings
from kbc.models.local import load_local_models
from kbc.verifier import Verifier
from kbc.verifier.literals import missing_literals

_SENTENCES_PER_KIND = 150
_HALVES = ("first", "second")
_PROSE = ("articles", "wiki-prose", "close-rewording", "wice", "faithbench")
_LITERAL_FAULTS = ("name", "number", "quotation")

# These lists are the benchmark's own, and many of their words are not in the verifier's.
_UNITS = [
    ["miles", "metres", "feet", "km", "inches", "furlongs"],
    ["years", "months", "weeks", "days", "hours", "seconds", "generations"],
    ["million", "billion", "thousand"],
    ["tons", "kg", "pounds", "barrels", "bushels"],
    ["bytes", "bits", "characters", "lines"],
]
_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_NAMES = ["Okafor", "Lindqvist", "Moreau", "Tanaka", "Brazil", "Oxford", "Siemens", "Margaret"]
_HEDGES = [
    "may",
    "might",
    "could",
    "often",
    "usually",
    "probably",
    "possibly",
    "sometimes",
    "some",
    "about",
    "approximately",
    "nearly",
    "generally",
]
_OPPOSITES = """
    increased/decreased large/small high/low before/after more/less first/last early/late won/lost best/worst
    north/south public/private possible/impossible added/removed new/old common/rare easy/difficult major/minor
    abundant/scarce ancient/recent conquered/surrendered formal/casual complex/trivial important/negligible
    independent/subordinate popular/obscure stable/volatile famous/unknown strict/lenient special/ordinary
    useful/pointless clear/vague many/few always/never created/abolished specific/general existing/missing
    known/secret supported/blocked original/derivative modern/archaic free/captive necessary/superfluous
"""
_INVENTIONS = [", which caused a dispute", " and was widely praised", " for safety reasons", " at great expense"]
_NAME = r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*\b"

Corruption = Callable[[str, random.Random], str | None]


def _replace(sentence: str, pattern: str, rng: random.Random, new: Callable[[str], str]) -> str | None:
    matches = list(re.finditer(pattern, sentence))
    if not matches:
        return None
    match = rng.choice(matches)
    return sentence[: match.start()] + new(match.group()) + sentence[match.end() :]


def _other(word: str, group: Sequence[str], rng: random.Random) -> str:
    return rng.choice([other for other in group if other != word])


def _number(sentence: str, rng: random.Random) -> str | None:
    return _replace(sentence, r"(?<!\d)\d{1,3}(?!\d)", rng, lambda old: str(int(old) + rng.randint(1, 9)))


def _unit(sentence: str, rng: random.Random) -> str | None:
    groups = {unit: group for group in _UNITS for unit in group}
    return _replace(sentence, rf"(?<=\d )(?:{'|'.join(groups)})\b", rng, lambda old: _other(old, groups[old], rng))


def _date(sentence: str, rng: random.Random) -> str | None:
    def shifted(old: str) -> str:
        return str(int(old) + rng.choice((-10, -1, 1, 3))) if old.isdigit() else _other(old, _MONTHS, rng)

    return _replace(sentence, rf"\b(?:1\d{{3}}|20\d\d|{'|'.join(_MONTHS)})\b", rng, shifted)


def _name(sentence: str, rng: random.Random) -> str | None:
    names = _NAMES + re.findall(_NAME, sentence) * 3
    return _replace(sentence, _NAME, rng, lambda old: rng.choice([name for name in names if name not in old]))


def _negation(sentence: str, rng: random.Random) -> str | None:
    dropped = _replace(sentence, r" (?:not|never|no)\b(?! only)", rng, lambda _: "")
    return dropped or _replace(sentence, r"\b(?:is|was|are|were|can|will)\b(?! not)", rng, lambda old: f"{old} not")


def _hedge(sentence: str, rng: random.Random) -> str | None:
    loose = "|".join(hedge for hedge in _HEDGES if hedge != "about")
    pattern = rf"\b(?:{loose}|(?:about|up to|at least|more than)(?= \d)) "
    return _replace(sentence, pattern, rng, lambda old: rng.choice(("", "will ")) if old[:-1] in _HEDGES[:3] else "")


def _antonym(sentence: str, rng: random.Random) -> str | None:
    pairs = [pair.split("/") for pair in _OPPOSITES.split()]
    opposite = dict(pairs) | {second: first for first, second in pairs}
    return _replace(sentence, rf"\b(?:{'|'.join(opposite)})\b", rng, opposite.__getitem__)


def _roles(sentence: str, rng: random.Random) -> str | None:
    """Swaps two names, numbers or nouns, unless they are only items of one list."""
    matches = list(re.finditer(rng.choice((_NAME, r"(?<= )\d+(?= )", r"(?<=\bthe )[a-z]{4,}\b")), sentence))
    if len(matches) < 2:
        return None
    first, second = sorted(rng.sample(matches, 2), key=lambda match: match.start())
    between = sentence[first.end() : second.start()]
    if not re.search(r"\b(?!(?:and|or|the)\b)[a-z]+", between):
        return None
    return sentence[: first.start()] + second.group() + between + first.group() + sentence[second.end() :]


def _invention(sentence: str, rng: random.Random) -> str | None:
    return f"{sentence[:-1]}{rng.choice(_INVENTIONS)}."


CORRUPTIONS: dict[str, Corruption] = {
    "number": _number,
    "unit": _unit,
    "date": _date,
    "name": _name,
    "negation": _negation,
    "hedge": _hedge,
    "antonym": _antonym,
    "roles": _roles,
    "invention": _invention,
}


def _records(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def _halves(items: list) -> list[list]:
    return [items[: len(items) // 2], items[len(items) // 2 :]]


def _sentences(text: str) -> Iterator[str]:
    for paragraph in text.split("\n\n"):
        for sentence in re.split(r"(?<=[a-z)]{2}\.) (?=[A-Z])", " ".join(paragraph.split())):
            if re.fullmatch(r"[A-Z][^`*=|:]{40,300}\.", sentence):
                yield sentence


def real_sentences(data: Path) -> list[list[str]]:
    """Sentences of Wikipedia articles and of PEPs, in two halves that share no document."""
    collections = [
        [row["text"] for row in _records(data / "qa" / name / "documents.jsonl")] for name in ("squad", "hotpot")
    ]
    with tarfile.open(data / "peps.tar.xz") as archive:
        files = (archive.extractfile(member) for member in archive)
        collections.append([file.read().decode("utf-8", "replace") for file in files if file][::8])
    halves = zip(*map(_halves, collections), strict=True)
    return [[sentence for texts in half for text in texts for sentence in _sentences(text)] for half in halves]


def corrupted(sentences: Sequence[str], kind: str) -> list[tuple[str, str]]:
    """Seeded pairs of a changed sentence and its original."""
    rng = random.Random(kind)
    changed = ((CORRUPTIONS[kind](sentence, rng), sentence) for sentence in rng.sample(sentences, len(sentences)))
    return [(claim, sentence) for claim, sentence in changed if claim and claim != sentence][:_SENTENCES_PER_KIND]


def _passed(verifier: Verifier, pairs: Sequence[tuple[str, str]]) -> float:
    results = verifier.check_all([(claim, evidence, "") for claim, evidence in pairs])
    return sum(result.verdict == "supported" for result in results) / len(results)


def _covered(pairs: Sequence[tuple[str, str]]) -> float:
    """The plain baseline: a claim passes if the evidence has each of its words of four letters or more."""
    words = [[set(re.findall(r"\w{4,}|\d+", text.lower())) for text in pair] for pair in pairs]
    return sum(claim <= evidence for claim, evidence in words) / len(words)


def _share(flags: Sequence[bool]) -> float:
    return sum(flags) / len(flags)


def measure_literals(data: Path) -> dict[str, float]:
    """The first step alone, on prose. A sentence that it stops never reaches a judge."""
    figures = {}
    seconds = sentences = 0
    for name in _PROSE:
        rows = [row for row in _records(data / "claims" / f"{name}.jsonl") if row.get("kind") != "conclusion"]
        checks = [(row["claim"], row["evidence"], row.get("title", "")) for row in rows]
        started = time.process_time()
        passed = [(row, not missing_literals(*check)) for row, check in zip(rows, checks, strict=True)]
        seconds, sentences = seconds + time.process_time() - started, sentences + len(rows)
        figures[f"literals.{name}.true_passed"] = _share([ok for row, ok in passed if row["supported"]])
        figures[f"literals.{name}.false_stopped"] = _share([not ok for row, ok in passed if not row["supported"]])
        if faults := [not ok for row, ok in passed if row.get("fault") in _LITERAL_FAULTS]:
            figures[f"literals.{name}.literal_faults_stopped"] = _share(faults)
    figures["literals.cpu_seconds_per_1000"] = 1000 * seconds / sentences
    return figures


def measure(data: Path) -> dict[str, float]:
    verifier = Verifier(load_local_models(LocalModelSettings(), None))
    figures = measure_literals(data)
    for name in ("fever-symmetric", "vitaminc"):
        rows = _records(data / "claims" / f"{name}.jsonl")
        for part, some in zip(("all", *_HALVES), (rows, *_halves(rows)), strict=True):
            true, false = ([(r["claim"], r["evidence"]) for r in some if r["supported"] is on] for on in (True, False))
            figures[f"{name}.{part}.false_stopped"] = 1 - _passed(verifier, false)
            figures[f"{name}.{part}.true_passed"] = _passed(verifier, true)
            if part == "all":
                figures[f"{name}.word_coverage.false_stopped"] = 1 - _covered(false)
                figures[f"{name}.word_coverage.true_passed"] = _covered(true)
    for part, sentences in zip(_HALVES, real_sentences(data), strict=True):
        pairs = {kind: corrupted(sentences, kind) for kind in CORRUPTIONS}
        everything = [pair for some in pairs.values() for pair in some]
        for kind, some in {**pairs, "all": everything}.items():
            figures[f"corruptions.{part}.{kind}_stopped"] = 1 - _passed(verifier, some)
        originals = [sentence for _, sentence in everything]
        figures[f"corruptions.{part}.untouched_stopped"] = 1 - _passed(verifier, [(one, one) for one in originals])
        among_others = [(one, f"The page was revised. {one} More follows below.") for one in originals]
        figures[f"corruptions.{part}.untouched_in_passage_stopped"] = 1 - _passed(verifier, among_others)
    return figures


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for figure, value in measure(Path(sys.argv[1])).items():
        print(f"{figure:56} {value:.3f}")
