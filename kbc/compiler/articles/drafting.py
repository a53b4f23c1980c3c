"""What an article's page says: the sentences that passed, and the sources' own where too few did."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count

from kbc.compiler.articles.checking import CELL_BORDER, as_a_sentence, digest_of
from kbc.compiler.articles.commissions import facts_of
from kbc.compiler.articles.names import ArticleNames
from kbc.facts import VERBATIM, Fact
from kbc.store.articles import Article, Block, Section, Written
from kbc.store.manifest import PageKind
from kbc.store.spans import Suppressed
from kbc.text.size import counted, shorten
from kbc.text.terms import content_terms
from kbc.wiki.citations import credited
from kbc.wiki.draft import Draft, Entry, Label, Prose
from kbc.wiki.statements import CONCLUSION_LABEL
from kbc.workspace import Workspace

SOURCES = "Sources"

_DESCRIPTION = 280
_ANY_HEADING = "Further details"
_STALE = "Stale: some of its evidence is no longer in raw, and there was no model to write it again."


class ArticleDrafter:
    def __init__(self, ws: Workspace, names: ArticleNames, paths: Mapping[str, str], suppressed: Suppressed) -> None:
        self._ws, self._names, self._paths, self._suppressed = ws, names, paths, suppressed

    def page(self, article: Article) -> Draft:
        evidence = self._evidence(article)
        entries = self._prose(article, evidence) if article.is_prose else []
        is_prose = bool(entries)
        entries = entries or self._facts(article, evidence)
        kind = PageKind.KEPT if article.role == "kept" else PageKind.TOPIC
        sources = dict.fromkeys(fact.source for entry in entries for fact in entry.facts)
        summary = f"{counted(len(entries), 'passage')} from {counted(len(sources), 'source')}."
        description = shorten(entries[0].text if is_prose else summary, _DESCRIPTION)
        draft = Draft(article.id, kind, article.title, description, entries, aliases=article.aliases, whole=is_prose)
        draft.subject = article.title.partition(" (")[0] if article.role == "subject" else ""
        draft.page_kind = article.kind
        draft.byline = [(_STALE, "")] if article.stale else []
        if is_prose:
            labels = map(self._source_label, sources)
            draft.closing = [Entry(title, headings=((SOURCES, ""),), target=target) for title, target in labels]
        return draft

    def open_source_page(self, draft: Draft) -> None:
        """Puts the model's summary above a source's own sentences, and links its subjects below them."""
        summary = self._ws.articles.get(draft.family)
        opening = self._prose(summary, self._evidence(summary)) if summary and summary.is_prose else []
        if opening:
            told = {entry.text for entry in opening}
            rest = [entry for entry in draft.entries if entry.text not in told]
            draft.entries = opening + [
                replace(e, opening=False, headings=e.headings or (("Key facts", ""),)) for e in rest
            ]
            draft.description = shorten(opening[0].text, _DESCRIPTION)
        subjects = self._names.of_source(draft.family)
        listed = [Entry(one.title, headings=(("Topics", ""),), target=self._paths[one.id]) for one in subjects]
        targets = {entry.target for entry in listed}
        others = [entry for entry in draft.closing if entry.target not in targets]
        draft.closing = (
            sorted(listed + others, key=lambda entry: (entry.headings, entry.text.casefold())) if listed else others
        )

    def _evidence(self, article: Article) -> list[list[Fact]]:
        found = (facts_of(self._ws.index, passage) for passage in article.passages)
        return [[] if any(map(self._suppressed.touches, facts)) else facts for facts in found]

    def _prose(self, article: Article, evidence: list[list[Fact]]) -> list[Entry]:
        entries: list[Entry] = []
        headings: tuple[Label, ...] = ()
        numbers = count()
        for section in article.sections:
            if section.heading and (entries or section.heading.casefold() != article.title.casefold()):
                headings = ((section.heading if section.heading_passed else _ANY_HEADING, ""),)
            for entry in self._of_section(section, evidence, numbers, opens=not entries):
                entry.headings, entry.opening = headings, not headings
                entry.links = self._names.links(entry.text, self._paths, article)
                entries.append(entry)
        return list({entry.key: entry for entry in entries}.values())

    def _of_section(
        self, section: Section, evidence: list[list[Fact]], numbers: Iterator[int], opens: bool
    ) -> Iterator[Entry]:
        before = ""
        for block in section.blocks:
            number, entries = next(numbers), []
            for sentence in block.sentences:
                stands = sentence.verifier and all(evidence[at] for at in sentence.passages)
                if stands and sentence.after in ("", digest_of(before)):
                    entries.append(_entry(sentence, block, number, evidence))
                    before = as_a_sentence(sentence, block)
            # Among its fellows a refused sentence is better left out. The first of a page, or a whole block, is missed.
            missed = (
                [] if entries and (block.sentences[0].verifier or not opens) else block.sentences[: 1 if entries else 2]
            )
            yield from filter(None, (self._own_words(sentence, evidence, next(numbers)) for sentence in missed))
            yield from entries
            opens = False

    def _own_words(self, sentence: Written, evidence: list[list[Fact]], number: int) -> Entry | None:
        """The source's sentence that comes nearest to a refused one."""
        index, said = self._ws.index, set(content_terms(sentence.text))
        cited = [fact for at in sentence.passages for fact in evidence[at]]
        runs = [run for fact in cited for run in index.passages_at(index.by_path[fact.source].id, fact.sentences)]
        runs = [run for run in runs if run.kind != "code" and run not in self._suppressed]
        if sentence.conclusion or not runs:
            return None
        best = max(runs, key=lambda run: len(said.intersection(content_terms(run.text))))
        return Entry(best.standalone, [best], prose=Prose(number, "quote"), verifier=VERBATIM)

    def _facts(self, article: Article, evidence: list[list[Fact]]) -> list[Entry]:
        entries = []
        for passage, facts in zip(article.passages, evidence, strict=True):
            for fact in facts if self._names.is_shown_as_a_fact(article, passage) else ():
                info = self._ws.index.by_path[fact.source]
                credit = ", ".join(filter(None, ("" if fact.speaker else credited(info.author), info.date)))
                links = self._names.links(fact.standalone, self._paths, article)
                entries.append(Entry(fact.standalone, [fact], (self._source_label(fact.source),), links, (credit, "")))
        return entries

    def _source_label(self, path: str) -> Label:
        info = self._ws.index.by_path[path]
        return info.title, self._paths[info.id]


def _entry(sentence: Written, block: Block, number: int, evidence: list[list[Fact]]) -> Entry:
    facts = list({fact.id: fact for at in sentence.passages for fact in evidence[at]}.values())
    cells = sentence.text.split(CELL_BORDER) if block.type == "table" else []
    text = " ".join(" ".join(cells).split()) or sentence.text
    tail = (CONCLUSION_LABEL if sentence.conclusion else "", "")
    return Entry(
        text, facts, tail=tail, prose=Prose(number, block.type, block.columns, cells), verifier=sentence.verifier
    )
