"""Extraction, answers and edits, each as a small job whose reply is checked."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from kbc.compiler.model.answers import CheckStatements, checked_statements, topped_up
from kbc.compiler.model.assembly import assemble_facts
from kbc.compiler.model.chunks import Chunk, ask_about
from kbc.compiler.model.judge import Tally
from kbc.compiler.model.labels import LabelChecker
from kbc.compiler.model.prompts import Prompts
from kbc.compiler.model.proposals import read_proposals, verify_proposals
from kbc.compiler.model.research import MOST_SEARCHES, evidence_room, research_prompt
from kbc.document import Document
from kbc.errors import ModelError
from kbc.facts import Claim, Evidence, Extraction, checked_by
from kbc.models.llm import Llm, Outcome
from kbc.models.prompt import NoReply, Reply
from kbc.query.answering import is_fileable
from kbc.query.evidence import Gathered
from kbc.query.wide import wide_evidence
from kbc.verifier import Verifier
from kbc.verifier.result import JUDGE
from kbc.workspace import Workspace


class ModelEngine:
    def __init__(
        self,
        llm: Llm,
        verifier: Verifier,
        instructions: str,
        key_fact_share: float,
        *,
        check: CheckStatements | None = None,
        read: Callable[[Mapping[str, Document]], dict[str, Extraction | ModelError]] | None = None,
    ) -> None:
        """`check` puts statements to a judge. `read` reads sources for articles, in place of proposing facts."""
        self.name = llm.model
        self._check, self._read = check, read
        self.tally = Tally()
        self._llm, self._verifier, self._share = llm, verifier, key_fact_share
        self._prompts = Prompts(instructions, llm.settings.context_tokens)
        self._unanswered: set[str] = set()

    def extract(
        self, documents: Mapping[str, Document], earlier: Mapping[str, Extraction]
    ) -> dict[str, Extraction | ModelError]:
        if self._read:
            return self._read(documents)
        extractions: dict[str, Extraction | ModelError] = {}
        for path, asked in ask_about(documents, self._llm, self._prompts).items():
            failure = next((outcome for _, outcome in asked if isinstance(outcome, ModelError)), None)
            extractions[path] = failure or self._extraction(path, documents[path], asked, earlier.get(path))
        return extractions

    def answer(self, question: str, evidence: Sequence[Evidence], earlier: Sequence[Claim] | None) -> list[Claim]:
        """From the given evidence alone: for a brief, and for questions that were filed with this prompt."""
        shown = self._prompts.passages_that_fit(question, evidence)
        claims: list[Claim] = []
        while shown:
            reply = self._llm.ask(self._prompts.answer(question, shown, divisible=len(shown) > 1))
            claims = self._checked(question, reply, shown, earlier)
            shown = shown[: len(shown) // 2] if reply is NoReply.TOO_LONG else []
        return topped_up(question, claims, evidence)

    def research(
        self,
        ws: Workspace,
        question: str,
        gathered: Gathered,
        within: Collection[str] | None = None,
        earlier: Sequence[Claim] | None = None,
    ) -> tuple[Gathered, list[Claim]]:
        room = evidence_room(self._prompts.purpose, question, self._llm.context_tokens)
        needed = [found for found in gathered.evidence if found.needed]
        read = gathered
        if not gathered.research:
            read = replace(gathered, evidence=wide_evidence(ws, [question], needed, room, within), research="first")
        if not read.evidence:
            return gathered, topped_up(question, [], needed)
        read, reply = self._ask_about(ws, question, read)
        if isinstance(reply, dict) and read.research == "first" and (searches := _searches_in(reply)):
            lines = {line for statement in reply["statements"] for line in statement["passages"]}
            kept = [found for line, found in enumerate(read.evidence, 1) if found.needed or line in lines]
            read = replace(read, evidence=wide_evidence(ws, searches, kept, room, within), research="last")
            read, reply = self._ask_about(ws, question, read)
        claims = self._checked(question, reply, read.evidence, earlier)
        declines = isinstance(reply, dict) and not reply["statements"]
        # Only a model whose prose a judge has passed is trusted to leave out what the words alone would quote.
        if (declines and not read.certain) or any(
            checked_by(claim.verifier) == JUDGE for claim in filter(is_fileable, claims)
        ):
            needed = []
        return read, topped_up(question, claims, needed)

    def _ask_about(self, ws: Workspace, question: str, read: Gathered) -> tuple[Gathered, Reply | NoReply]:
        """Shows less for as long as the prompt or its reply does not fit."""
        while True:
            prompt = research_prompt(
                ws.index,
                self._prompts.purpose,
                question,
                read.evidence,
                self._llm.context_tokens,
                last=read.research == "last",
            )
            reply = self._llm.ask(prompt)
            if reply is not NoReply.TOO_LONG or not prompt.divisible:
                return read, reply
            half = sorted(read.evidence, key=lambda found: not found.needed)[: len(read.evidence) // 2]
            read = replace(read, evidence=[found for found in read.evidence if found in half])

    def _checked(
        self, question: str, reply: Reply | NoReply, shown: Sequence[Evidence], earlier: Sequence[Claim] | None
    ) -> list[Claim]:
        claims = []
        if isinstance(reply, dict):
            settled = earlier is not None and not self._llm.fresh
            claims = checked_statements(
                reply, shown, self._verifier, earlier, self.tally, settled=settled, check=self._check
            )
        if reply is NoReply.PENDING or any(claim.pending for claim in claims):
            self._unanswered.add(question)
        return [claim for claim in claims if not claim.pending]

    def awaits_reply(self, question: str) -> bool:
        return question in self._unanswered

    def propose_edits(self, instruction: str, page_text: str, evidence: Sequence[Evidence]) -> list[tuple[str, str]]:
        """Exact (old, new) replacements, not yet verified. Each `old` is part of one line and occurs once."""
        reply = self._llm.ask(self._prompts.edits(instruction, page_text, evidence))
        edits = []
        for old, new in dict.fromkeys((edit["old"], edit["new"]) for edit in _edits_in(reply)):
            if old.strip() and page_text.count(old) == 1 and "\n" not in old.strip("\n"):
                edits.append((old, new))
            else:
                self.tally.reject("", new, f"{old!r} is not a piece of one line that occurs once on the page")
        return edits

    def _extraction(
        self, path: str, document: Document, asked: Sequence[tuple[Chunk, Outcome]], earlier: Extraction | None
    ) -> Extraction:
        replies = [(chunk, outcome) for chunk, outcome in asked if isinstance(outcome, dict)]
        checker = LabelChecker(document, self._verifier)
        extraction = Extraction([], self.name, complete=len(replies) == len(asked))
        proposals = []
        for chunk, reply in replies:
            proposals += read_proposals(path, document, chunk, reply, checker, self.tally)
            aliases = (checker.alias(pair["topic"], pair["alias"], chunk.numbers) for pair in reply["aliases"])
            extraction.aliases = list(dict.fromkeys([*extraction.aliases, *filter(None, aliases)]))
            if chunk.opening:
                extraction.title = checker.title(reply["title"], chunk.numbers)
        # Only a finished result from these same replies says anything by lacking a claim.
        settled = earlier is not None and earlier.engine == self.name and earlier.complete and not self._llm.fresh
        verify_proposals(document, proposals, self._verifier, earlier, self.tally, settled=settled)
        extraction.facts = assemble_facts(path, document, [chunk for chunk, _ in replies], proposals, self._share)
        return extraction


def _searches_in(reply: Reply) -> list[str]:
    return [search for search in reply["searches"] if search.strip()][:MOST_SEARCHES]


def _edits_in(reply: Outcome) -> list[dict[str, str]]:
    return [edit for edit in reply["edits"] if edit["old"] != edit["new"]] if isinstance(reply, dict) else []
