"""Which articles the wiki should have today: one for each subject, source and kept page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from kbc.compiler.articles.kinds import Kinds
from kbc.compiler.articles.prompts import Commission
from kbc.compiler.articles.subjects import plan_subjects
from kbc.compiler.topics.wishes import read_wishes
from kbc.facts import Fact, short_id, topic_id
from kbc.store.articles import Article, Block, Passage, Section, Written, decode_section
from kbc.store.events import Kept
from kbc.store.index import Index
from kbc.store.spans import Suppressed, resolve_spans, span_of
from kbc.text.excerpts import excerpts
from kbc.workspace import Workspace


@dataclass
class Wanted:
    article: Article
    """With its passages. It has sections only if they came without a writing prompt."""
    commission: Commission | None
    """None if no model is to write it."""


def facts_of(index: Index, passage: Passage) -> list[Fact]:
    """Empty if raw has lost it."""
    fact = index.fact(passage.fact)
    return [fact] if fact else resolve_spans(index, [passage.span]) or []


def passages_of(index: Index, facts: Sequence[Fact]) -> list[Passage]:
    return [Passage(fact.id, span_of(index, fact)) for fact in facts]


def subject_articles(ws: Workspace, kinds: Kinds, tokens: int) -> Iterator[Wanted]:
    suppressed = Suppressed(ws.index, ws.state.suppressed)
    subjects = plan_subjects(ws.index, read_wishes(ws.root), suppressed, tokens)
    taken = {subject.key for subject in subjects}
    for subject in subjects:
        # A page keeps its id, and so its notes, when another of its names becomes the commonest.
        former = (key for key in sorted(subject.other_keys - taken) if ws.articles.get(topic_id(key)))
        key = subject.key if ws.articles.get(topic_id(subject.key)) else next(former, subject.key)
        kind = kinds.of_subject(subject.kind)
        described = (subject.title, kind.name, key, subject.aliases, subject.sources)
        article = Article(topic_id(key), "subject", *described, subject.passages)
        yield Wanted(article, Commission(subject.title, kind.brief))


def summaries(ws: Workspace) -> Iterator[Wanted]:
    for source in map(ws.index.source, sorted(ws.index.sources)):
        facts: dict[str, Fact] = {}
        sentences = []
        for text, numbers in source.extraction.reading.summary if source.extraction.reading else ():
            cited = excerpts(source, numbers)
            facts |= {fact.id: fact for fact in cited}
            sentences.append(Written(text, [list(facts).index(fact.id) for fact in cited]))
        if sentences:
            article = Article(source.id, "summary", source.title, sources=[source.id])
            article.passages = passages_of(ws.index, list(facts.values()))
            article.sections = [Section("", [Block("paragraph", sentences)])]
            yield Wanted(article, None)


def kept_page(ws: Workspace, kept: Kept, kinds: Kinds, tokens: int, has_writer: bool) -> Wanted:
    chosen = [Passage(fact, span) for fact, span in zip(kept["facts"], kept["spans"], strict=True)]
    standing = [passage for passage in chosen if facts_of(ws.index, passage)]
    kind = kinds[kept["kind"]]
    article = Article(kept["page"], "kept", kept["title"], kind.name, passages=chosen, stale=standing != chosen)
    article.sections = list(map(decode_section, kept.get("sections", ())))
    if not has_writer or (article.sections and not article.stale):
        return Wanted(_with_sources(article), None)
    if article.stale:
        from kbc.compiler.articles.choosing import choose_passages

        # What is left of the chosen evidence, and whatever raw now says in place of the rest.
        kept_facts = [fact for passage in standing for fact in facts_of(ws.index, passage)]
        standing = passages_of(ws.index, choose_passages(ws, kept["title"], kept["brief"], tokens, kept_facts))
    article = replace(article, passages=standing, sections=[], stale=not standing)
    brief = " ".join(filter(None, (kind.brief, kept["brief"])))
    return Wanted(
        _with_sources(article), Commission(kept["title"], brief, tuple(kept["outline"])) if standing else None
    )


def kept_id(title: str) -> str:
    return short_id("kept", " ".join(title.casefold().split()))


def _with_sources(article: Article) -> Article:
    return replace(article, sources=list(dict.fromkeys(passage.span["source"] for passage in article.passages)))
