"""The last step: every sentence of an article is checked, and a refused one goes back to its writer once."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from kbc.compiler.articles.prompts import ArticlePrompts
from kbc.compiler.articles.reading import tidy
from kbc.compiler.model.judge import Tally
from kbc.compiler.model.labels import is_fair_heading
from kbc.compiler.model.prompts import NEUTRAL_HEADINGS
from kbc.errors import ModelError
from kbc.facts import short_id
from kbc.models.llm import Llm
from kbc.models.prompt import NoReply, Prompt, Reply
from kbc.results import RejectedClaim
from kbc.store.articles import Article, Block, Section, Written
from kbc.text.language import looks_english
from kbc.text.passages import leans_back
from kbc.verifier import Verification
from kbc.verifier.judging import NO_JUDGE, PENDING, Case, Checker, Cited
from kbc.verifier.literals import missing_literals
from kbc.verifier.result import JUDGE, SUPPORTED, UNVERIFIED
from kbc.wiki.statements import row_in_words

CELL_BORDER = " | "

_MOST_CITED = 6
_MOST_HEADING_WORDS = 8
_POINTS_BACK = re.compile(
    r"(?i)\b(?:he|his|him|she|her|it|its|they|their|them|this|these|those|such|both|same|former|latter"
    r"|also|too|likewise|instead|however|then)\b|^(?:that|the)\b"
)


@dataclass
class Work:
    """An article on its way through the check."""

    article: Article
    passages: list[Cited]
    worth: float = 0
    has_writer: bool = True
    """What an agent handed in is its own to correct."""
    awaits_judge: bool = False
    awaits_writer: bool = False
    unjudged: set[str] = field(default_factory=set)
    """The sentences that only a judge could pass, where there is none."""

    def cases(self) -> Iterator[tuple[Written, Case]]:
        return _cases(self.article.sections, self.passages, self.article.id, self._is_left_out)

    def _is_left_out(self, sentence: Written) -> bool:
        return sentence.text in self.unjudged or (bool(sentence.fault) and (sentence.revised or not self.has_writer))


_Asked = tuple[Work, Written | Section, Case]


def read_sections(reply: Reply, passages: int) -> list[Section]:
    """A sentence that cites nothing that its writer was shown is left out, and so is a repeated one."""
    sections, seen = [], set()
    for row in reply["sections"]:
        blocks = []
        for block in row["blocks"]:
            sentences = []
            for item in block["sentences"]:
                text, cited = tidy(item["text"]), _positions(item["passages"], passages)
                if text and cited and text not in seen:
                    seen.add(text)
                    sentences.append(Written(text, cited, item["conclusion"]))
            blocks += [_block(block["type"], sentences, [tidy(name) for name in block["columns"]])] if sentences else []
        sections += [Section(tidy(row["heading"]).strip("# "), blocks)] if blocks else []
    return sections


def _cases(
    sections: Sequence[Section], passages: Sequence[Cited], group: str, is_left_out: Callable[[Written], bool]
) -> Iterator[tuple[Written, Case]]:
    for section in sections:
        before = ""
        for block in section.blocks:
            for sentence in block.sentences:
                said = as_a_sentence(sentence, block)
                after = before if block.type != "table" and _leans_on_the_last(said) else ""
                cited = tuple(dict.fromkeys(passages[at] for at in sentence.passages))
                yield sentence, Case(said, cited, "conclusion" if sentence.conclusion else "statement", after, group)
                before = before if is_left_out(sentence) else said


def as_a_sentence(sentence: Written, block: Block) -> str:
    """A row with its columns' names, so that those are checked with it."""
    if block.type != "table":
        return sentence.text
    return row_in_words(block.columns, sentence.text.split(CELL_BORDER))


def digest_of(before: str) -> str:
    return short_id(before)[:8] if before else ""


def _leans_on_the_last(text: str) -> bool:
    """Whether it may mean something else after another sentence. In another language any may."""
    return bool(_POINTS_BACK.search(text)) or not looks_english(text)


def check(works: Sequence[Work], checker: Checker, tally: Tally, again: bool = False) -> None:
    """Checks the sentences that are not decided. `again` checks those that have passed as well."""
    _ask([one for work in works for one in _undecided(work, checker, again)], checker, tally)
    # A sentence that is left out for good gives the next one another to lean on.
    while asked := [one for work in works if not work.awaits_judge for one in _after_another(work)]:
        _ask(asked, checker, tally)


def _undecided(work: Work, checker: Checker, again: bool) -> Iterator[_Asked]:
    for sentence, case in work.cases():
        if not sentence.fault and (again or not sentence.verifier or sentence.after != digest_of(case.after)):
            yield work, sentence, case
    unpassed = (section for section in work.article.sections if section.heading and not section.heading_passed)
    yield from ((work, one, heading) for one in unpassed if (heading := _heading_case(one, work, checker)))


def _after_another(work: Work) -> Iterator[_Asked]:
    return ((work, one, case) for one, case in work.cases() if one.verifier and one.after != digest_of(case.after))


def _ask(asked: Sequence[_Asked], checker: Checker, tally: Tally) -> None:
    for (work, target, case), found in zip(asked, checker.check_all([case for _, _, case in asked]), strict=True):
        work.awaits_judge |= found.rule == PENDING
        if isinstance(target, Section):
            target.heading_passed = found.verdict == SUPPORTED
        elif found.rule != PENDING:
            _decide(work, target, case, found, tally)


def refused_by_code(prompt: Prompt, reply: Reply) -> list[RejectedClaim]:
    """What can be told of a writer's reply without a judge."""
    passages = [Cited(*passage) for passage in prompt.payload["passages"]]
    if prompt.job == "revise":
        rows = [row for row in reply["revisions"] if row["text"].strip()]
        reply = {
            "sections": [
                {
                    "heading": "",
                    "blocks": [
                        {"type": "list", "columns": [], "sentences": [row | {"conclusion": False} for row in rows]}
                    ],
                }
            ]
        }
    cases = (case for _, case in _cases(read_sections(reply, len(passages)), passages, "", lambda _: False))
    missing = ((case, missing_literals(case.sentence, case.evidence, case.context)) for case in cases)
    return [RejectedClaim(prompt.payload["title"], case.sentence, found[0].reason) for case, found in missing if found]


def revise(works: Sequence[Work], llm: Llm, prompts: ArticlePrompts) -> list[ModelError]:
    """Puts the writer's second try in place of each refused sentence. Returns any failures."""
    due = [(work, refused) for work in works if (refused := _to_revise(work.article))]
    asked = [prompts.revise(work.article.title, work.passages, refused, work.worth) for work, refused in due]
    failures = []
    for (work, refused), outcome in zip(due, llm.ask_all(asked), strict=True):
        if outcome is NoReply.PENDING or isinstance(outcome, ModelError):
            work.awaits_writer = True
            failures += [outcome] if isinstance(outcome, ModelError) else []
            continue
        revisions = {row["sentence"]: row for row in outcome["revisions"]} if isinstance(outcome, dict) else {}
        for number, sentence in enumerate(refused, 1):
            sentence.revised = True
            if row := revisions.get(number):
                _take_revision(work, sentence, tidy(row["text"]), _positions(row["passages"], len(work.passages)))
    return failures


def _to_revise(article: Article) -> list[Written]:
    return [sentence for sentence in article.sentences if sentence.fault and not sentence.revised]


def _take_revision(work: Work, sentence: Written, text: str, cited: list[int]) -> None:
    block = next(
        b for section in work.article.sections for b in section.blocks if any(s is sentence for s in b.sentences)
    )
    fits = block.type != "table" or len(text.split(CELL_BORDER)) == len(block.columns)
    if text and cited and fits:
        sentence.text, sentence.passages, sentence.fault = _finished(text, block.type), cited, ""


def _decide(work: Work, sentence: Written, case: Case, found: Verification, tally: Tally) -> None:
    has_moved = bool(sentence.verifier) and sentence.after != digest_of(case.after)
    if has_moved and found.verdict == SUPPORTED and found.checked_by != JUDGE and leans_back(sentence.text):
        found = Verification(UNVERIFIED, "it points back at a sentence that is left out", "words")
    if found.verdict == SUPPORTED:
        sentence.verifier, sentence.after = found.verifier, digest_of(case.after)
        if not has_moved:
            tally.accept()
        return
    if found.rule == NO_JUDGE:  # then there is nothing that the writer could mend
        work.unjudged.add(sentence.text)
    sentence.verifier, sentence.fault = "", "" if found.rule == NO_JUDGE else found.reason
    sentence.revised |= has_moved  # or revising would have no end
    tally.reject(work.article.title, sentence.text, found.reason)


def _heading_case(section: Section, work: Work, checker: Checker) -> Case | None:
    """None if code can decide."""
    heading = section.heading
    cited = list(dict.fromkeys(work.passages[at] for sentence in section.sentences for at in sentence.passages))
    if heading in NEUTRAL_HEADINGS or is_fair_heading(heading, [one.text for one in cited], checker.verifier):
        section.heading_passed = True
    if section.heading_passed or len(heading.split()) > _MOST_HEADING_WORDS:
        return None
    return Case(heading, tuple(cited), "heading", group=work.article.id)


def _positions(numbers: Sequence[int], passages: int) -> list[int]:
    fits = 0 < len(set(numbers)) <= _MOST_CITED and all(1 <= number <= passages for number in numbers)
    return sorted({number - 1 for number in numbers}) if fits else []


def _block(kind: str, sentences: list[Written], columns: list[str]) -> Block:
    rows = [[cell.strip() for cell in sentence.text.strip("|").split("|")] for sentence in sentences]
    if kind == "table" and all(columns) and all(len(cells) == len(columns) > 1 for cells in rows):
        for sentence, cells in zip(sentences, rows, strict=True):
            sentence.text = CELL_BORDER.join(cells)
        return Block("table", sentences, columns)
    for sentence in sentences:
        sentence.text = _finished(sentence.text, kind)
    return Block("paragraph" if kind == "paragraph" else "list", sentences)


def _finished(text: str, kind: str) -> str:
    """In a paragraph a sentence needs its full stop, or the next would read as part of it."""
    return f"{text}." if kind == "paragraph" and text[-1].isalnum() and text[-1] < "\u0900" else text
