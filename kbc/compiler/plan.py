"""Which pages the wiki should have, and the text of those whose inputs have changed.

Pages are a function of the facts, the stored articles, the ledger and schema/. The index remembers the inputs of the
last plan; whenever that memory is in doubt every page is planned, which gives the same result more slowly.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kbc.compiler.articles.kinds import Kinds
from kbc.compiler.articles.names import ArticleNames
from kbc.compiler.intent import Intent, apply_intent, collect_intents, intent_digest
from kbc.compiler.pages import PageDrafts
from kbc.compiler.settled import LAYOUT, plan_inputs
from kbc.compiler.topics.table import TopicTable
from kbc.compiler.topics.wishes import read_wishes
from kbc.facts import short_id, topic_id
from kbc.store.state import part_id
from kbc.wiki.baselines import Baselines
from kbc.wiki.naming import assign_paths, part_path, slug, source_stem
from kbc.wiki.page import Page
from kbc.wiki.render import render
from kbc.wiki.survey import Survey
from kbc.workspace import Workspace


@dataclass
class Plan:
    paths: dict[str, str]
    """Of every page that should exist, by id."""
    inputs: str
    baselines: Baselines
    pages: dict[str, list[Page]] = field(default_factory=dict)
    """The parts of each page that may have changed."""
    memory: dict[str, Any] = field(default_factory=dict)
    postponed: set[str] = field(default_factory=set)

    def postpone(self, families: set[str]) -> None:
        """Leaves these pages as they are, for the next plan to take up."""
        self.postponed = families
        self.inputs = "" if families else self.inputs
        for family in families:
            if self.pages.pop(family, None):
                self.memory["intents"][family] = "postponed"


class Planner:
    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self.topics = TopicTable(ws.index)

    def update_topics(self) -> ArticleNames:
        """The subjects that have a page, whether a model or the embedded engine found them."""
        if self._ws.compiles_a_wiki:
            self.topics.update(read_wishes(self._ws.root), self._ws.progress)
        else:
            self.topics.paged = set()
        return ArticleNames(self._ws, self.topics)

    def plan(self, survey: Survey, everything: bool = False) -> Plan:
        ws, names = self._ws, self.update_topics()
        keys = {topic_id(key): key for key in names.listed_topics}
        titles = {source: info.title for source, info in ws.index.sources.items()}
        titles |= {page: self.topics.vocabulary.topics[key].name for page, key in keys.items()}
        titles |= {page: article.title for page, article in names.pages.items()}
        paths = assign_paths(self._wanted_names(keys, names), ws.state.renamed, self._users_paths())
        # Where a source has no page, links lead to its file.
        targets = {source: info.path for source, info in ws.index.sources.items()} | paths
        intents = collect_intents(ws, paths, self._merged_topics(names))
        renamed = repr(sorted(ws.state.renamed.items()))
        articles = names.digest and short_id(names.digest, *map(paths.__getitem__, sorted(names.pages)))
        memory = {
            "setting": short_id(str(LAYOUT), str(len(ws.state.suppressed)), renamed, articles),
            "paths": paths,
            "intents": self._digests(intents, names, targets, titles),
            "topics": keys,
        }
        plan = Plan(paths, plan_inputs(ws), Baselines(ws), memory=memory)
        drafts = PageDrafts(ws, self.topics, names, targets, titles)
        todo = sorted(paths.keys() if everything else self._due(survey, memory, names) & paths.keys())
        for done, page in enumerate(todo, 1):
            draft = drafts.of(page, keys.get(page))
            if page in intents:
                apply_intent(ws, draft, intents[page], paths, drafts.suppressed)
            plan.pages[page] = render(draft, partial(self._part_path, page, paths[page]), ws.index.by_path)
            plan.baselines.expect(plan.pages[page], survey)
            ws.progress("Planning pages", done, len(todo))
        return plan

    def _digests(
        self, intents: Mapping[str, Intent], names: ArticleNames, paths: Mapping[str, str], titles: Mapping[str, str]
    ) -> dict[str, str]:
        """By page: what it depends on beside its facts."""
        ws = self._ws
        parts = defaultdict(list, {page: [intent_digest(ws, intent, paths)] for page, intent in intents.items()})
        for filed in ws.state.questions.values():
            parts[filed.id] += [f"{paths.get(page)} {titles.get(page)}" for page in filed.answer["on"]]
            parts[filed.id].append(intent_digest(ws, Intent([filed]), paths))
        for article in ws.articles:
            cited = (ws.index.sources.get(passage.span["source"]) for passage in article.passages)
            parts[article.id] += [f"{info.file_sha} {paths[info.id]}" for info in dict.fromkeys(cited) if info]
            parts[article.id].append(ws.articles.version(article.id))
            for source in article.sources if article.id in names.pages else ():
                parts[source].append(article.id)
        return {page: short_id(*some) for page, some in parts.items()}

    def _due(self, survey: Survey, memory: dict[str, Any], names: ArticleNames) -> set[str]:
        ws = self._ws
        last = ws.index.get("plan") if ws.index.get("manifest") == ws.manifest.sha256 and survey else None
        if not last or last["setting"] != memory["setting"]:
            return set(memory["paths"])
        due: set[str] = self._dirty(last, memory) | (memory["paths"].keys() - ws.manifest.families.keys())
        due |= {article for key, article in names.taken_over.items() if topic_id(key) in due}
        return due | {found.record.family for found in survey.values() if found.conflicted}

    def _users_paths(self) -> list[str]:
        return [row["path"] for row in self._ws.state.user_pages.values()]

    def _part_path(self, page: str, path: str, part: int) -> str:
        return path if part == 1 else self._ws.state.renamed.get(part_id(page, part)) or part_path(path, part)

    def _wanted_names(self, keys: Mapping[str, str], names: ArticleNames) -> dict[str, tuple[str, str]]:
        ws, wiki = self._ws, self._ws.settings.wiki
        sources = ws.index.sources.values() if ws.compiles_a_wiki else ()
        wanted = {info.id: (f"{wiki}/sources/{source_stem(info.path)}", info.path) for info in sources}
        for page, key in keys.items():
            wanted[page] = (f"{wiki}/topics/{slug(self.topics.vocabulary.topics[key].name) or page}", key)
        if names.pages:
            kinds = Kinds(ws.root)
            for page, one in names.pages.items():
                wanted[page] = (f"{wiki}/{kinds[one.kind].folder}/{slug(one.title) or page}", one.key or page)
        for filed in ws.state.questions.values():
            wanted[filed.id] = (f"{wiki}/answers/{slug(filed.text) or filed.id}", filed.id)
        return wanted

    def _merged_topics(self, names: ArticleNames) -> dict[str, str]:
        phrases = self.topics.vocabulary.phrases
        merged = {topic_id(phrase): names.taken_over.get(topic) or topic_id(topic) for phrase, topic in phrases.items()}
        return {page: other for page, other in merged.items() if page != other and page not in names.pages}

    def _dirty(self, last: dict[str, Any], now: dict[str, Any]) -> set[str]:
        dirty = {page for page, _ in last["intents"].items() ^ now["intents"].items()}
        dirty |= self.topics.touched.sources | set(map(topic_id, self.topics.touched.topics))
        keys = last["topics"] | now["topics"]
        relocated = {page for page, _ in last["paths"].items() ^ now["paths"].items()}
        # A page that comes, goes, moves or is renamed changes the links and lists that name it.
        for page in relocated - keys.keys():
            dirty.update(topic_id(mention.topic) for mention in self.topics.of_source(page))
        for key in {keys[page] for page in relocated & keys.keys()} | self.topics.touched.renamed:
            for mention in self.topics.of_topic(key):
                dirty.add(mention.source)
                dirty.update(map(topic_id, self.topics.beside(mention)))
        return dirty | relocated
