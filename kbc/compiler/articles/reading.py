"""The first step: a model reads each source, and points at its subjects."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from kbc.compiler.articles.prompts import ArticlePrompts
from kbc.compiler.engine import EmbeddedEngine
from kbc.compiler.model.chunks import Chunk, ask_in_halves
from kbc.compiler.model.labels import LabelChecker
from kbc.compiler.topics.phrases import common_key
from kbc.document import Document
from kbc.errors import ModelError
from kbc.facts import Extraction, Reading, Subject
from kbc.markdown.inline import plain_text
from kbc.models.llm import Llm, Outcome
from kbc.models.prompt import NoReply, Prompt, Reply
from kbc.text.passages import leans_back, sentence_runs
from kbc.text.size import estimate_tokens
from kbc.verifier import Verifier

MOST_SUBJECTS = 12
"""Of one source, which bounds the articles that a new source can have written again."""

_MOST_LINES = 8
_MOST_NAME_WORDS = 7
_LONGEST_CODE_TOKENS = 120
_NUMBER_TOKENS = 2
_NOT_A_NAME = re.compile(r"://|www\.|[\[\]<>|\\]|[.!?。]\s|\b(?:is|are|was|were|has|does|did)\b")
_LATER_PROMPTS = 1.1
_LATER_REPLIES = 0.25
"""The tokens of writing and judging for each token read, for a dry run."""


class SourceReader:
    def __init__(self, llm: Llm, prompts: ArticlePrompts, verifier: Verifier, share: float, translates: bool) -> None:
        self._llm, self._prompts, self._verifier = llm, prompts, verifier
        self._embedded, self._translates = EmbeddedEngine(share), translates

    def extract(self, documents: Mapping[str, Document]) -> dict[str, Extraction | ModelError]:
        """The embedded engine's facts stand on the source's page whatever the model makes of it."""
        chunks = {path: _chunks(document, self._prompts.reading_tokens) for path, document in documents.items()}

        def prompt(path: str, chunk: Chunk) -> Prompt:
            return self._prompts.read(documents[path], chunk.numbers, opening=chunk.opening, divisible=chunk.divisible)

        extractions = self._embedded.extract(documents, {})
        for path, asked in ask_in_halves(chunks, self._llm, prompt).items():
            failure = next((outcome for _, outcome in asked if isinstance(outcome, ModelError)), None)
            embedded = extractions[path]
            assert isinstance(embedded, Extraction)
            extractions[path] = failure or self._with_reading(embedded, documents[path], asked)
        return extractions

    def _with_reading(
        self, embedded: Extraction, document: Document, asked: Sequence[tuple[Chunk, Outcome]]
    ) -> Extraction:
        replies = [(chunk, outcome) for chunk, outcome in asked if isinstance(outcome, dict)]
        extraction = replace(embedded, engine=self._llm.model, complete=len(replies) == len(asked), reading=Reading())
        for chunk in (chunk for chunk, outcome in asked if outcome is NoReply.PENDING):
            tokens = sum(estimate_tokens(document.sentences[number].text) for number in chunk.numbers)
            self._llm.expect(3, int(tokens * _LATER_PROMPTS) + 1500, int(tokens * _LATER_REPLIES))
        if extraction.complete and replies:
            chunk, reply = replies[0]
            extraction.title = LabelChecker(document, self._verifier).title(reply["title"], chunk.numbers)
            summary = [(tidy(item["text"]), _numbers(document, chunk, item["lines"][:4])) for item in reply["summary"]]
            summary = [(text, cited) for text, cited in summary[:4] if text and cited and chunk.opening]
            extraction.reading = Reading(summary, self._subjects(document, replies))
        return extraction

    def _subjects(self, document: Document, replies: Sequence[tuple[Chunk, Reply]]) -> list[Subject]:
        texts = [document.title, document.author]
        texts += [text for one in document.sentences for text in (one.text, one.speaker, *one.section[-1:])]
        stems = f" {common_key(' '.join(dict.fromkeys(texts)))} "
        subjects: dict[str, Subject] = {}
        weights: dict[str, float] = {}
        for chunk, reply in replies:
            for rank, item in enumerate(reply["subjects"]):
                name, *aliases = (tidy(name) for name in (item["name"], *item["aliases"]))
                aliases = [alias for alias in aliases if _is_name(alias) and f" {common_key(alias)} " in stems]
                numbers = _numbers(document, chunk, item["lines"])
                # A name that the source does not use could title a page with anything.
                if not self._is_named(name, aliases, stems) or not numbers:
                    name, aliases = (aliases[0], aliases[1:]) if aliases and numbers else ("", [])
                if name:
                    key, sense = common_key(name), tidy(item["sense"])
                    subject = Subject(name, item["kind"].strip().casefold(), sense if sense.isalpha() else "", [], [])
                    subject = subjects.setdefault(key, subject)
                    subject.aliases = list(dict.fromkeys(subject.aliases + aliases))
                    subject.sentences = list(dict.fromkeys(subject.sentences + numbers))
                    weights[key] = weights.get(key, 0) + 1 / (rank + 2)
        return [subjects[key] for key in sorted(subjects, key=lambda key: -weights[key])[:MOST_SUBJECTS]]

    def _is_named(self, name: str, aliases: list[str], stems: str) -> bool:
        """Captions misspell names, so with an alias from the text it is enough that the two are alike."""
        if not _is_name(name):
            return False
        if f" {common_key(name)} " in stems or (aliases and self._translates):
            return True
        from difflib import get_close_matches

        return bool(get_close_matches(common_key(name), map(common_key, aliases), cutoff=0.6))


def tidy(text: str) -> str:
    """A model's text as one plain line, without the Markdown or the citation marks that it was asked to leave out."""
    printable = "".join(char if char.isprintable() else " " for char in text)
    unmarked = re.sub(r" ?\[P?\d+(?:, ?P?\d+)*\](?=[.,;]?\s*(?:\[|$))", "", printable)
    return " ".join(re.sub(r"\*\*([^*]+)\*\*", lambda bold: plain_text(bold[1]), unmarked).split())


def _is_name(name: str) -> bool:
    return bool(common_key(name)) and len(name.split()) <= _MOST_NAME_WORDS and not _NOT_A_NAME.search(name)


def _numbers(document: Document, chunk: Chunk, ranges: Iterable[Sequence[int]]) -> list[int]:
    """The positions that ranges of a prompt's lines stand for."""
    shown, numbers = chunk.numbers, []
    for run in ranges:
        if run and 1 <= min(run) <= max(run) <= len(shown):
            first = min(run) - 1
            last = min(max(run), first + _MOST_LINES)
            sentence = document.sentences[shown[first]]
            if first and leans_back(sentence.text) and document.sentences[shown[first - 1]].block == sentence.block:
                first -= 1
            numbers += shown[first:last]
    return list(dict.fromkeys(numbers))


def _chunks(document: Document, most_tokens: int) -> list[Chunk]:
    """As few as hold it, of like size. Reference lists, filler and long code are not read."""
    sentences, runs = document.sentences, []
    for run in sentence_runs(sentences):
        tokens = sum(estimate_tokens(sentences[number].text) + _NUMBER_TOKENS for number in run)
        first = sentences[run.start]
        if run.start == 0 or (first.section, first.speaker) != (
            sentences[run.start - 1].section,
            sentences[run.start - 1].speaker,
        ):
            tokens += estimate_tokens("".join(first.section[-2:]) + first.speaker)
        if first.is_content and tokens <= (_LONGEST_CODE_TOKENS if first.kind == "code" else most_tokens):
            runs.append((run, tokens))
    total = sum(tokens for _, tokens in runs)
    even = total / -(-total // most_tokens) if total else 0
    groups: list[list[range]] = []
    size = 0
    for run, tokens in runs:
        if not groups or size + tokens > most_tokens or size >= even:
            groups.append([])
            size = 0
        groups[-1].append(run)
        size += tokens
    return [Chunk(tuple(group), opening=position == 0) for position, group in enumerate(groups)]
