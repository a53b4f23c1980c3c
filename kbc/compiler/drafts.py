"""What each kind of page says, before it is split and set in Markdown."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import groupby

from kbc.compiler.images import Images
from kbc.compiler.intent import section_headings
from kbc.compiler.topics.phrases import Match
from kbc.compiler.topics.table import DEFINES, Mention, TopicTable
from kbc.facts import Fact, topic_id
from kbc.markdown.inline import Link
from kbc.query.disputes import disputed_facts
from kbc.query.filing.questions import shown_question
from kbc.query.filing.records import recorded_claims
from kbc.store.manifest import PageKind
from kbc.store.packed import SourceInfo
from kbc.store.spans import Suppressed
from kbc.store.state import FiledQuestion
from kbc.text.size import PAGE_TOKENS, counted, shorten, statement_tokens
from kbc.wiki.draft import DISAGREEMENT, Draft, Entry, Label
from kbc.wiki.statements import SYNTHESIS_LABEL
from kbc.workspace import Workspace

_DESCRIPTION = 160
_TOPIC_TOKENS = 2 * PAGE_TOKENS - 400
_FACTS_COMPARED = 100
_TOPICS_LISTED = 15
_OTHER_SOURCES_LISTED = 50
"""Those with most on a topic. Nobody reads a longer list, and each new source would rewrite its record."""
_OPENING_STATEMENTS = 3
_OTHER_FACTS = "Other facts"


class Drafter:
    def __init__(
        self,
        ws: Workspace,
        topics: TopicTable,
        paths: Mapping[str, str],
        titles: Mapping[str, str],
        suppressed: Suppressed,
    ) -> None:
        self._ws, self._topics, self._paths, self._titles, self._suppressed = ws, topics, paths, titles, suppressed
        self._topic_paths = {key: paths[topic_id(key)] for key in topics.paged if topic_id(key) in paths}
        self._images = Images(ws.root)

    def source(self, info: SourceInfo) -> Draft:
        facts = self._ws.index.page_facts(info.id)
        mentions = [mention for mention in self._topics.of_source(info.id) if mention.topic in self._topic_paths]
        matches = {mention.position: mention.matches for mention in mentions}
        entries, introduction = [], ""
        is_conversation = len({fact.speaker for fact in facts}) > 1 or any(f.speaker not in info.author for f in facts)
        for position, fact in enumerate(facts):
            if fact not in self._suppressed:
                # Under its heading, or after its list's introduction, a fact needs no lead.
                alone = fact.kind == "item" and bool(fact.lead) and not introduction.startswith(fact.lead[:100])
                alone = alone and fact.lead not in (*fact.section, info.title)
                entry = self._entry(fact, matches.get(position, ()), alone)
                entry.opening = fact.summary or (not position and fact.kind == "prose" and not fact.section)
                entry.headings = () if entry.opening else section_headings(fact)
                if is_conversation and fact.speaker and not alone:
                    entry.tail = (fact.speaker, "")
                entries.append(entry)
                introduction = introduction if fact.kind != "prose" else fact.text
        if not any(fact.section for fact in facts) and any(entry.headings for entry in entries):
            for entry in entries:
                entry.headings = entry.headings or (() if entry.opening else ((_OTHER_FACTS, ""),))
            entries = _grouped(entries)
        entries.sort(key=lambda entry: not entry.opening)

        prose = next((entry.text for entry in entries if entry.facts[0].kind == "prose"), "")
        description = shorten(prose or f"{counted(len(entries), 'fact')} from {info.path}.", _DESCRIPTION)
        about = (info.path.rpartition("/")[2], info.path)
        byline = [about, *((text, "") for text in (info.author, info.date, info.url) if text)]
        draft = Draft(info.id, PageKind.SOURCE, info.title, description, entries, byline, about=about)
        draft.whole = sum(statement_tokens(fact.text) for fact in facts) <= PAGE_TOKENS
        draft.closing = self._topic_list(mentions, {target for entry in entries for _, _, target in entry.links})
        draft.closing[:0] = self._images.entries(info.path, self._ws.index.images(info.id))
        return draft

    def topic(self, key: str) -> Draft:
        topic, sources = self._topics.vocabulary.topics[key], self._ws.index.sources
        mentions = self._best_first(self._topics.of_topic(key))
        loaded: dict[str, tuple[Mention, Fact]] = {}
        for mention in mentions[:_FACTS_COMPARED]:
            fact = self._ws.index.page_fact(mention.source, mention.position)
            if fact not in self._suppressed and (mention.score > 0.25 or not loaded):
                loaded.setdefault(fact.text, (mention, fact))

        def entry(fact: Fact, *headings: Label) -> Entry:
            made = self._entry(fact, loaded[fact.text][0].matches, alone=True, but=key)
            made.headings, made.opening, made.tail = headings, not headings, self._attribution(fact)
            return made

        disputed = disputed_facts([fact for _, fact in loaded.values()], self._ws.index.title_of)
        rest = [(mention, fact) for mention, fact in loaded.values() if fact.id not in disputed]
        defining = [fact for mention, fact in sorted(rest, key=lambda pair: -pair[0].score) if mention.score >= DEFINES]
        about = [fact for mention, fact in rest if _starts_with_topic(mention) and not fact.lead]
        opening = defining[:1]
        if topic.standing == "model":
            others = sorted((fact for fact in about if fact not in defining), key=lambda fact: not fact.summary)
            opening = (defining + others)[:_OPENING_STATEMENTS]
        shown = _within(_TOPIC_TOKENS, [(mention, fact) for mention, fact in rest if fact not in opening])
        by_heading = sum(bool(fact.heading) for _, fact in shown) > len(shown) / 2
        order = {source: rank for rank, source in enumerate(dict.fromkeys(mention.source for mention, _ in shown))}
        body = [
            entry(fact, (fact.heading or _OTHER_FACTS, "") if by_heading else self._source_label(mention.source))
            for mention, fact in sorted(shown, key=lambda pair: (order[pair[0].source], pair[0].position))
        ]
        entries = [
            *map(entry, opening),
            *(entry(fact, (DISAGREEMENT, "")) for fact in disputed.values()),
            *_grouped(body),
        ]

        mentioning = sorted({mention.source for mention in mentions}, key=lambda source: sources[source].path)
        listed = ("Sources" if by_heading or not shown else "Also mentioned in", "")
        quoted = {self._ws.index.by_path[made.facts[0].source].id for made in entries}
        unquoted = [source for source in dict.fromkeys(mention.source for mention in mentions) if source not in quoted]
        linked = quoted.union(unquoted[:_OTHER_SOURCES_LISTED]).difference(() if by_heading else order)
        for source in mentioning:
            if source in linked:
                title, target = self._source_label(source)
                entries.append(Entry(title, headings=(listed,), target=target))
        more = f" and {counted(len(mentioning) - 1, 'other source')}" if len(mentioning) > 1 else ""
        summary = f"{counted(len(mentions), 'fact')} from {self._titles[mentions[0].source]}{more}."
        description = shorten((opening + about)[0].text if opening or about else summary, _DESCRIPTION)
        return Draft(topic_id(key), PageKind.TOPIC, topic.name, description, entries, aliases=topic.aliases)

    def answer(self, filed: FiledQuestion) -> Draft:
        claims = recorded_claims(self._ws.index, filed.answer)
        claims = [claim for claim in claims if not any(fact in self._suppressed for fact in claim.facts)]
        disputed = disputed_facts([fact for claim in claims for fact in claim.facts], self._ws.index.title_of)
        entries = []
        for claim in claims:
            tail = (SYNTHESIS_LABEL, "") if claim.synthesis else self._attribution(claim.facts[0])
            contested = not claim.synthesis and any(fact.id in disputed for fact in claim.facts)
            headings = ((DISAGREEMENT, ""),) if contested else ()
            entries.append(
                Entry(claim.text, claim.facts, headings, tail=tail, opening=not contested, verifier=claim.verifier)
            )
        entries.sort(key=lambda entry: not entry.opening)
        told = [claim.text for claim in claims if not claim.synthesis]
        description = "The sources disagree." if disputed else told[0] if told else "The sources no longer answer this."
        draft = Draft(
            filed.id,
            PageKind.ANSWER,
            shown_question(self._ws.index, filed),
            shorten(description, _DESCRIPTION),
            entries,
        )
        draft.byline = [] if claims else [(description, "")]
        draft.closing = [
            Entry(self._titles[page], headings=(("Filed on", ""),), target=self._paths[page])
            for page in filed.answer["on"]
            if page in self._paths
        ]
        return draft

    def _entry(self, fact: Fact, matches: Iterable[Match], alone: bool, but: str = "") -> Entry:
        text = fact.standalone if alone else fact.text
        shift = len(text) - len(fact.text)
        links: list[Link] = [
            (start + shift, end + shift, self._topic_paths[topic])
            for start, end, topic in matches
            if topic != but and topic in self._topic_paths
        ]
        return Entry(text, [fact], links=links)

    def _topic_list(self, mentions: list[Mention], linked: set[str]) -> list[Entry]:
        """The source's main topics, and any other that its text does not already link to."""
        names = self._topics.vocabulary.topics
        weights: Counter[str] = Counter()
        for mention in mentions:
            weights[mention.topic] += int(mention.score * 4)
        ranked = sorted(weights, key=lambda key: (-weights[key], key))
        listed = ranked[:_TOPICS_LISTED] + [
            key for key in ranked[_TOPICS_LISTED:] if self._topic_paths[key] not in linked
        ]
        listed.sort(key=lambda key: (names[key].name.casefold(), key))
        return [Entry(names[key].name, headings=(("Topics", ""),), target=self._topic_paths[key]) for key in listed]

    def _best_first(self, mentions: list[Mention]) -> list[Mention]:
        """Each further fact of a source counts for less, so that many sources are heard."""
        ranked = []
        for source, own in groupby(mentions, key=lambda mention: mention.source):
            path = self._ws.index.sources[source].path
            best = sorted(own, key=lambda mention: -mention.score)
            # A source that keeps returning to the topic knows more of it than one that names it in passing.
            weight = min(len(best), 10) / 10
            ranked += [(0.4 * rank - m.score - weight, path, m.position, m) for rank, m in enumerate(best)]
        return [mention for *_, mention in sorted(ranked)]

    def _source_label(self, source: str) -> Label:
        return self._titles[source], self._paths[source]

    def _attribution(self, fact: Fact) -> Label:
        info = self._ws.index.by_path[fact.source]
        authors = re.split(r"[,;] ", info.author)
        author = f"{authors[0]} et al." if len(authors) > 2 else info.author
        # A statement that somebody spoke opens with their name.
        return ", ".join(filter(None, ("" if fact.speaker else shorten(author, 60), info.date))), ""


def _starts_with_topic(mention: Mention) -> bool:
    return mention.score >= 2.5 and any(
        start <= len("The ") for start, _, topic in mention.matches if topic == mention.topic
    )


def _grouped(entries: list[Entry]) -> list[Entry]:
    """Entries with the same heading together, in the order in which the headings first come, and the rest last."""
    order = {headings: rank for rank, headings in enumerate(dict.fromkeys(entry.headings for entry in entries))}
    order[((_OTHER_FACTS, ""),)] = len(order)
    return sorted(entries, key=lambda entry: order[entry.headings])


def _within(tokens: int, ranked: list[tuple[Mention, Fact]]) -> list[tuple[Mention, Fact]]:
    for kept, (_, fact) in enumerate(ranked):
        tokens -= statement_tokens(fact.standalone) + 10
        if tokens < 0:
            return ranked[:kept]
    return ranked
