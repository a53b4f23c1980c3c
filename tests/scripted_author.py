"""Scripts for the jobs of articles: a writer that rewords, and judges good and bad.

    with Author().knowing_the_plants() as author, ScriptedModel(author) as model: ...

No script can read, so the careful judge is told which planted items are false, and knows the writer's own lies.
"""

import re
from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

from scripted_model import Request, honest

from kbc.verifier.judging import batches

WORDING = "It is on record that"
"""Opens each sentence of the writer's, so that no rule proves it."""
LIE = "to everybody's regret"
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*|\b(?!The )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)+")


def reworded(text):
    first = re.split(r"(?<=[.!?]) (?=[A-Z])", text)[0]
    return f"{WORDING} {re.sub('^(The|An?|It|Its) ', lambda word: word[0].lower(), first)}"


def with_a_lie(text):
    return f"{text.rstrip('.')}, {LIE}."


def items_of(request):
    """A judge's items by number."""
    found = re.findall(r"(?m)^(\d+)\. \[P[^\]]*\] (?:\((?:conclusion|heading)\) )?(.*)$", request.prompt)
    return {int(number): text for number, text in found}


def verdicts(request, approves):
    return {
        "verdicts": [
            {"item": number, "fault": "", "verdict": "supported"}
            if approves(text)
            else {"item": number, "fault": "the passages do not say so", "verdict": "unsupported"}
            for number, text in items_of(request).items()
        ]
    }


class Author:
    def __init__(self, subjects=(), lies=lambda text: False, mends=True, judge=None):
        """`lies` picks the passages to lie about, and `judge` approves an item's text in place of the careful one."""
        self.subjects, self.lies, self.mends = subjects, lies, mends
        self.judge = judge or (lambda text: text not in self.false and LIE not in text)
        self.false = set()

    @contextmanager
    def knowing_the_plants(self):
        plant = batches.plants

        def remembered(*arguments):
            planted = plant(*arguments)
            self.false.update(" ".join(one.sentence.split()) for one in planted if not one.true)
            return planted

        with patch.object(batches, "plants", remembered):
            yield self

    def __call__(self, request):
        if request.job == "judge":
            return verdicts(request, self.judge)
        script = {"read": self._read, "article": self._article, "revise": self._revise}.get(request.job, honest)
        return script(request)

    def answer_job(self, job):
        """As an agent would, part by part."""
        shared, *parts = re.split(r"\n===== Part (\d+) =====\n", job.prompt)

        def reply(text):
            return self(Request({"messages": [{"content": text}]}, {}))

        if not parts:
            return reply(shared)
        return {
            "parts": [{"part": int(n), **reply(shared + text)} for n, text in zip(parts[::2], parts[1::2], strict=True)]
        }

    def _read(self, request):
        lines = request.lines
        most = int(re.search(r"Name up to (\d+)", request.prompt)[1])
        text = " ".join(lines.values()).lower()
        known = sorted(self.subjects, key=lambda name: -text.count(name.lower()) * len(name))[:most]
        names = known or [name for name, _ in Counter(_NAME.findall(" ".join(lines.values()))).most_common(most)]
        subjects = [
            {"name": name, "kind": "concept", "sense": "", "aliases": [], "lines": found[:8]}
            for name in names
            if (
                found := [
                    [n, n + (len(lines) > 100 and n < len(lines))]
                    for n, text in lines.items()
                    if name.lower() in text.lower()
                ]
            )
        ]
        number = max(list(lines)[:3], key=lambda number: len(lines[number]))
        return {
            "title": "",
            "summary": [{"lines": [[number, number]], "text": self._said(lines[number])}],
            "subjects": subjects,
        }

    def _article(self, request):
        lines = request.lines
        sentences = [{"passages": [n], "text": self._said(text), "conclusion": False} for n, text in lines.items()]
        if new := re.search(r"Passages ([\d, ]+) are new", request.prompt):
            sentences = [one for one in sentences if str(one["passages"][0]) in new[1].split(", ")]
            return {"sections": [{"heading": "Effects", "blocks": [{"sentences": sentences}]}]}
        sections = (("", sentences[:1]), ("Features", sentences[1::2]), ("History", sentences[2::2]))
        return {"sections": [{"heading": heading, "blocks": [{"sentences": some}]} for heading, some in sections]}

    def _revise(self, request):
        refused = re.findall(r"(?m)^(\d+)\. \[(\d+)", request.prompt)
        say = reworded if self.mends else lambda text: with_a_lie(reworded(text)).replace(WORDING, "We repeat that")
        return {
            "revisions": [
                {"sentence": int(n), "passages": [int(at)], "text": say(request.lines[int(at)])} for n, at in refused
            ]
        }

    def _said(self, text):
        return with_a_lie(reworded(text)) if self.lies(text) else reworded(text)
