"""How many seeded faults `kbc audit` finds, and how fast it is: `python -m benchmarks.audit DATA_FOLDER`.

The pages in audit_wiki/ are model-written paraphrases of Wikipedia (as in SQuAD and HotpotQA, CC BY-SA 4.0), of PEPs
and of a post on the V8 blog (CC BY 3.0), and their faults are model-labelled. The rules were tuned on tuning.txt, where
nearly every claim has a place for a fault, and on tuning_sparse.txt. held_out.txt has sources of its own. Its writer
wrote the pages with faults before reading the rules and the last nine pages after, and then tuned the rules, seeing
only how many faults of each kind were found there.

In those files "=== PATH" starts a page, and {kind: true => false} is a place for a fault. <<first .. last>> is a
quotation, which is taken from the data at run time; <<first .. last / old / new>> alters it, and
<<first .. last + first .. last>> splices two. One pair of quotation marks around a side only keeps its spaces.
"""

import argparse
import json
import random
import re
import tarfile
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from kbc import KnowledgeBase
from kbc.audit.results import AuditFinding
from kbc.readers import read_document

_PAGES = Path(__file__).parent / "audit_wiki"
_FAULTS = 100
_PEP_NUMBERS = (13, 405, 527, 541, 581, 594, 602, 615, 632, 644, 657, 659, 668, 680, 686, 703, 714, 715, 731, 761)
_PEPS_CITED = tuple(f"pep-{number:04}.rst" for number in _PEP_NUMBERS)
_WEB_PAGES = ("v8-blog.html", "wikipedia-mozilla.html")
_OTHER_PEPS = 40
_SHORTEST_PASSAGE = 1250
_TOP = 50
_PLACE = re.compile(r"\{(\w+): (.*?) => (.*?)\}")
_QUOTATION = re.compile(r"<<(.+?)(?: / ([^<>]+?) / (.+?))?>>")
_NUMBER_RULES = ("changed-number", "absent-number")
_NAME_RULES = ("unknown-name", "changed-name")
_QUOTATION_RULES = ("altered-quotation", "absent-quotation")
# tuning.txt uses only the first kind of each line, and "invented".
_RULES = {
    **dict.fromkeys(("number", "invented", "date"), _NUMBER_RULES),
    **dict.fromkeys(("name", "swapped"), _NAME_RULES),
    **dict.fromkeys(("quotation", "spliced", "fabricated"), _QUOTATION_RULES),
    **dict.fromkeys(("reversed", "antonym"), ("reversed",)),
    "uncited": ("uncited-source",),
    "source": ("missing-source",),
    "link": ("broken-link",),
}
_TIMED_PAGES, _TIMED_CLAIMS_A_PAGE, _TIMED_BYTES = 350, 30, 8_000_000


@dataclass(frozen=True)
class Fault:
    page: str
    line: int
    kind: str

    def is_found_by(self, finding: AuditFinding) -> bool:
        return (finding.page, finding.line) == (self.page, self.line) and finding.rule in _RULES[self.kind]


def measure(data: Path) -> dict[str, float]:
    return accuracy(data, "held_out") | accuracy(data, "tuning_sparse") | accuracy(data, "tuning") | speed(data)


def accuracy(data: Path, part: str) -> dict[str, float]:
    """found: faults with a finding of their kind on their line. precision: the share of findings that are such faults.

    false_alarms: findings on lines without a fault.
    clean.*: findings for 100 claims of the same pages without any fault.
    """
    with TemporaryDirectory() as folder:
        root = Path(folder)
        raw = write_raw(root, data)
        write_pages(root, part, raw, 0)
        clean = KnowledgeBase.audit(root)
        faults = write_pages(root, part, raw, _FAULTS)
        seeded = KnowledgeBase.audit(root)
    findings = seeded.findings
    true = [any(fault.is_found_by(finding) for fault in faults) for finding in findings]
    claims = sum(clean.claims.values())
    faulty_lines = {(fault.page, fault.line) for fault in faults}
    false_alarms = [finding for finding in findings if (finding.page, finding.line) not in faulty_lines]
    true_claims = sum(seeded.claims.values()) - sum(fault.kind not in ("source", "link") for fault in faults)
    figures = {
        "faults": len(faults),
        "found": _found(faults, findings),
        "found_as_errors": _found(faults, [finding for finding in findings if finding.severity == "error"]),
        "findings": len(findings),
        "precision": sum(true) / max(len(true), 1),
        f"top_{_TOP}_precision": sum(true[:_TOP]) / _TOP,
        "true_claims": true_claims,
        "false_alarms_per_100_true_claims": 100 * len(false_alarms) / true_claims,
        "clean.claims": claims,
        "clean.errors_per_100_claims": 100 * clean.errors / claims,
        "clean.warnings_per_100_claims": 100 * (len(clean.findings) - clean.errors) / claims,
    }
    for kind in _RULES:
        if alike := [fault for fault in faults if fault.kind == kind]:
            figures |= {f"{kind}.seeded": len(alike), f"{kind}.found": _found(alike, findings)}
    return {f"{part}.{name}": value for name, value in figures.items()}


def _found(faults: list[Fault], findings: list[AuditFinding]) -> int:
    return sum(any(map(fault.is_found_by, findings)) for fault in faults)


def write_raw(root: Path, data: Path) -> str:
    """The articles, long passages, and more PEPs than are cited. Returns the text that quotations are taken from."""
    texts = []
    for line in (data / "qa/squad/documents.jsonl").read_text("utf-8").splitlines():
        article = json.loads(line)
        title = article["title"]
        header = f'---\ntitle: "{title}"\nsource: https://en.wikipedia.org/wiki/{title.replace(" ", "_")}\n---\n'
        _write(root / "raw/articles" / _file_name(title), header + article["text"])
        texts.append(article["text"])
    for line in (data / "qa/hotpot/documents.jsonl").read_text("utf-8").splitlines():
        passage = json.loads(line)
        if len(passage["text"]) > _SHORTEST_PASSAGE:
            _write(root / "raw/passages" / _file_name(passage["title"]), f"# {passage['title']}\n\n{passage['text']}")
            texts.append(passage["text"])
    for name in _WEB_PAGES:
        page = (data / "documents" / name).read_text("utf-8")
        _write(root / "raw/articles" / name, page)
        texts += [sentence.text for sentence in read_document(name, page.encode()).sentences]
    peps = _peps(data)
    for name in {*_PEPS_CITED, *random.Random(0).sample(sorted(peps), _OTHER_PEPS)}:
        _write(root / "raw/peps" / name, peps[name])
    return " ".join(" ".join([*texts, *(peps[name] for name in _PEPS_CITED)]).split())


def _file_name(title: str) -> str:
    return f"{re.sub(r'[^a-z0-9]+', '-', title.lower())}.md"


def write_pages(root: Path, part: str, raw: str, count: int) -> list[Fault]:
    """Writes a part's pages, with faults in `count` of their places."""
    pages = _pages(part)
    places = [
        Fault(f"wiki/{path}", number, place[1])
        for path, lines in pages.items()
        for number, line in enumerate(lines, 1)
        for place in _PLACE.finditer(line)
    ]
    # A line with two places of one kind gets both faults, and they count as one.
    faults = random.Random(0).sample(list(dict.fromkeys(places)), count)
    for path, lines in pages.items():
        written = []
        for number, line in enumerate(lines, 1):
            for place in list(_PLACE.finditer(line)):
                text = place[3 if Fault(f"wiki/{path}", number, place[1]) in faults else 2]
                line = line.replace(place[0], text[1:-1] if text.startswith('"') else text)
            written.append(_QUOTATION.sub(lambda quotation: _quoted(quotation, raw), line))
        _write(root / "wiki" / path, "\n".join(written))
    return faults


def _quoted(quotation: re.Match[str], raw: str) -> str:
    ends, old, new = quotation.groups()
    patterns = (".{0,90}?".join(map(re.escape, piece.split(" .. "))) for piece in ends.split(" + "))
    pieces = [re.search(pattern, raw) for pattern in patterns]
    text = " ".join(piece[0] for piece in pieces if piece)
    if not all(pieces) or (old and old not in text):
        raise ValueError(f"The data has no passage for {quotation[0]}.")
    return f'"{text.replace(old, new) if old else text}"'


def _pages(part: str) -> dict[str, list[str]]:
    pieces = re.split(r"(?m)^=== (.*)\n", (_PAGES / f"{part}.txt").read_text("utf-8"))
    return {path: text.split("\n") for path, text in zip(pieces[1::2], pieces[2::2], strict=True)}


def speed(data: Path) -> dict[str, float]:
    """Times generated pages. Each cites three PEPs, and loses or replaces a third of the words of their sentences."""
    chance = random.Random(0)
    with TemporaryDirectory() as folder:
        root, size, sentences = Path(folder), 0, {}
        peps = _peps(data)
        for name in chance.sample(sorted(peps), len(peps)):
            if size < _TIMED_BYTES:
                _write(root / "raw" / name, peps[name])
                size += len(peps[name].encode())
                found = read_document(name, peps[name].encode()).sentences
                sentences[name] = [s.text for s in found if s.kind == "prose" and len(s.text) > 60] or [name]
        words = " ".join(texts[0] for texts in sentences.values()).split()
        for number in range(_TIMED_PAGES):
            cited = chance.sample(sorted(sentences), 3)
            claims = [chance.choice(sentences[chance.choice(cited)]) for _ in range(_TIMED_CLAIMS_A_PAGE)]
            body = "\n".join(f"- {_garbled(claim, words, chance)}" for claim in claims)
            _write(root / f"wiki/page-{number}.md", f"---\nsources: [{', '.join(cited)}]\n---\n# Page\n\n{body}\n")
        started, cpu = time.perf_counter(), time.process_time()
        result = KnowledgeBase.audit(root)
        return {
            "speed.seconds": time.perf_counter() - started,
            "speed.cpu_seconds": time.process_time() - cpu,
            "speed.pages": result.pages,
            "speed.claims": sum(result.claims.values()),
            "speed.raw_megabytes": size / 1e6,
        }


def _garbled(sentence: str, words: list[str], chance: random.Random) -> str:
    choices = (chance.choices((word, "", chance.choice(words).lower()), (4, 1, 1))[0] for word in sentence.split())
    return " ".join(filter(None, choices))


def _peps(data: Path) -> dict[str, str]:
    with tarfile.open(data / "peps.tar.xz") as archive:
        files = ((member.name, archive.extractfile(member)) for member in archive if member.name.endswith(".rst"))
        return {name.rpartition("/")[2]: file.read().decode() for name, file in files if file}


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="holds qa/, documents/ and peps.tar.xz")
    for name, value in measure(parser.parse_args().data).items():
        print(f"{name:48} {value:,.3f}".rstrip("0").rstrip("."))
