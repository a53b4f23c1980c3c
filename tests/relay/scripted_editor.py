"""A script for `ScriptedModel` that really makes the relay's built-in edits, and can slip as models do."""

import random
import re
from difflib import SequenceMatcher

CITATION = re.compile(r' \[[^\]]*\]\([^)]* "[0-9a-f]{12}"\)')
_ITEM = re.compile(r"(?:-|\d+\.) ")
_OUTSIDE_LINKS = r"(?![^\[\]]*\]\()(?![^()\s]*\))"
_CORRUPTIONS = (
    (rf"\b\d+\b{_OUTSIDE_LINKS}", lambda found: str(int(found[0]) + 3)),
    (r" (?:not|never)\b", ""),
    (r" (is|are|was|were|has|must|can|will) (?!not)", r" \1 not "),
    (rf"(?<=[a-z] )[A-Z][a-z]+{_OUTSIDE_LINKS}", "Halden"),
    (rf"(?<= )[a-z]{{4,}}{_OUTSIDE_LINKS}", "copper"),
)


class Editor:
    """In a share `fault_rate` of its calls it also deletes or alters 15 to 40% of the statements."""

    def __init__(self, fault_rate=0.0, seed=0):
        self.fault_rate, self.faults, self._random = fault_rate, 0, random.Random(seed)

    def __call__(self, request):
        if request.job == "judge":
            return {"verdicts": []}
        old = document_of(request)
        rows = _follow(request.field("Instruction"), old.split("\n"))
        if self._random.random() < self.fault_rate:
            rows = self._damage(rows)
        return reply_with(request, "\n".join(rows))

    def _damage(self, rows):
        self.faults += 1
        statements = [at for at, row in enumerate(rows) if CITATION.search(row)]
        hit = self._random.sample(statements, round(len(statements) * self._random.uniform(0.15, 0.4)))
        if self._random.random() < 1 / 3:
            return [row for at, row in enumerate(rows) if at not in hit]
        return [self._corrupt(row) if at in hit else row for at, row in enumerate(rows)]

    def _corrupt(self, row):
        start, end = _ITEM.match(row).end() if _ITEM.match(row) else 0, CITATION.search(row).start()
        changed = [re.sub(old, new, row[start:end], count=1) for old, new in _CORRUPTIONS]
        changed = [text for text in changed if text != row[start:end]] or ["It is false that " + row[start:end]]
        return row[:start] + self._random.choice(changed) + row[end:]


def document_of(request):
    return request.prompt.partition("<document>\n")[2].rpartition("\n</document>")[0]


def reply_with(request, new):
    """The reply that turns the request's document into `new`, whole or as an edit for each page."""
    if request.job == "text":
        return new
    olds, news = (re.split(r"\n\n(?=# )", text) for text in (document_of(request), new))
    pages = zip(olds, news, strict=True) if len(olds) == len(news) else [(document_of(request), new)]
    return {"edits": [_smallest_edit(old, new, document_of(request)) for old, new in pages if old != new]}


def _smallest_edit(old, new, document):
    olds, news = old.split("\n"), new.split("\n")
    changes = [step for step in SequenceMatcher(None, olds, news, autojunk=False).get_opcodes() if step[0] != "equal"]
    top, bottom = changes[0][1], len(olds) - changes[-1][2]
    while True:
        top, bottom = max(top - 1, 0), max(bottom - 1, 0)
        before, after = ("\n".join(rows[top : len(rows) - bottom]) for rows in (olds, news))
        if document.count(before) == 1 or not (top or bottom):
            return {"old": before, "new": after}


def _follow(instruction, rows):
    start, end = _longest_list(rows)
    items, half = rows[start:end], (end - start) // 2
    if instruction.startswith("Split") and half:
        rows[start + half : start + half] = ["", "## Continued", ""]
    elif instruction.startswith("Regroup") and items:
        figures = [item for item in items if re.search(r"\d", CITATION.split(item[2:])[0])]
        rows[start:end] = ["#### Figures", *figures, "#### Other facts", *(i for i in items if i not in figures)]
    elif instruction.startswith("Remove"):
        text = "\n".join(rows).replace("\n\n## Continued\n", "")
        rows = [row for row in text.split("\n") if row not in ("#### Figures", "#### Other facts")]
    elif instruction.startswith("Turn the longest") and items:
        cells = [_halves(item.replace("|", "\\|")) for item in items]
        rows[start:end] = ["| Statement | Source |", "|---|---|", *(f"| {text} |{source} |" for text, source in cells)]
    elif instruction.startswith("Join") and half:
        (one, first), (other, second) = _halves(items[0]), _halves(items[1])
        rows[start : start + 2] = [f"- {one} {other}{CITATION.match(first)[0]}{second}"]
    elif instruction.startswith(("Reverse", "Put")):
        rows[start:end] = reversed(items)
    return _follow_row_by_row(instruction, rows)


def _follow_row_by_row(instruction, rows):
    if instruction.startswith("Turn each table"):
        rows = [row for row in rows if row not in ("| Statement | Source |", "|---|---|")]
        rows = [re.sub(r"^\| (.*) \|( .*) \|$", r"- \1\2", row).replace("\\|", "|") for row in rows]
    elif instruction.startswith("Separate"):
        rows = [part for row in rows for part in _separated(row)]
    elif instruction.startswith("Turn each bulleted"):
        rows = [f"{at}. {row[2:]}" if row[:2] == "- " and CITATION.search(row) else row for at, row in enumerate(rows)]
    elif instruction.startswith("Turn each numbered"):
        rows = [re.sub(r"^\d+\. ", "- ", row) for row in rows]
    return rows


def _longest_list(rows):
    flags = "".join("x" if _ITEM.match(row) and CITATION.search(row) else " " for row in rows)
    return max((found.span() for found in re.finditer("x+", flags)), key=lambda s: s[1] - s[0], default=(0, 0))


def _halves(item):
    at = CITATION.search(item).start()
    return item[_ITEM.match(item).end() : at], item[at:]


def _separated(row):
    citations = CITATION.findall(row)
    if len(citations) != 2 or not _ITEM.match(row):
        return [row]
    text, source = _halves(row)
    tail = source.removeprefix("".join(citations))
    pieces = re.split(r"(?<=[a-z0-9)/][a-z0-9)]\.) (?=[A-Z\[])", text, maxsplit=1)
    if len(pieces) != 2:
        return [row]
    return [f"- {piece}{citation}{tail}" for piece, citation in zip(pieces, citations, strict=True)]
