"""Which pages the wiki should have, and the text of those whose inputs have changed.

Pages are a function of the facts, the ledger and schema/topics.yaml. The index remembers the inputs of the last plan;
whenever that memory is in doubt every page is planned, which gives the same result more slowly.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kbc.compiler.drafts import Drafter
from kbc.compiler.intent import Intent, apply_intent, collect_intents, intent_digest
from kbc.compiler.settled import LAYOUT, plan_inputs
from kbc.compiler.topics.table import TopicTable
from kbc.compiler.topics.wishes import read_wishes
from kbc.facts import short_id, topic_id
from kbc.store.spans import Suppressed
from kbc.store.state import part_id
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

    def update_topics(self) -> TopicTable:
        self.topics.update(read_wishes(self._ws.root), self._ws.progress)
        return self.topics

    def plan(self, survey: Survey, everything: bool = False) -> Plan:
        ws, topics = self._ws, self.update_topics()
        keys = {topic_id(key): key for key in topics.paged}
        titles = {source: info.title for source, info in ws.index.sources.items()}
        titles |= {page: topics.vocabulary.topics[key].name for page, key in keys.items()}
        paths = assign_paths(self._wanted_names(keys), ws.state.renamed)
        intents = collect_intents(ws, paths, self._merged_topics())
        digests = {page: intent_digest(ws, intent, paths) for page, intent in intents.items()}
        for filed in ws.state.questions.values():
            linked = [f"{paths.get(page)} {titles.get(page)}" for page in filed.answer["on"]]
            own = intent_digest(ws, Intent([filed]), paths)
            digests[filed.id] = short_id(digests.get(filed.id, ""), own, *linked)
        setting = short_id(str(LAYOUT), str(len(ws.state.suppressed)), repr(sorted(ws.state.renamed.items())))
        plan = Plan(
            paths, plan_inputs(ws), memory={"setting": setting, "paths": paths, "intents": digests, "topics": keys}
        )

        last = ws.index.get("plan") if ws.index.get("manifest") == ws.manifest.sha256 and survey else None
        if everything or not last or last["setting"] != setting:
            dirty = set(paths)
        else:
            dirty = self._dirty(last, plan.memory) | (paths.keys() - ws.manifest.families.keys())
            dirty |= {found.record.family for found in survey.values() if found.conflicted}

        suppressed = Suppressed(ws.index, ws.state.suppressed)
        drafter = Drafter(ws, topics, paths, titles, suppressed)
        for done, page in enumerate(todo := sorted(dirty & paths.keys()), 1):
            if page in keys:
                draft = drafter.topic(keys[page])
            elif page in ws.index.sources:
                draft = drafter.source(ws.index.sources[page])
            else:
                draft = drafter.answer(ws.state.questions[page])
            if page in intents:
                apply_intent(ws, draft, intents[page], paths, suppressed)
            path_of_part = partial(self._part_path, page, paths[page])
            plan.pages[page] = render(draft, path_of_part, ws.index.title_of)
            ws.progress("Planning pages", done, len(todo))
        return plan

    def _part_path(self, page: str, path: str, part: int) -> str:
        return path if part == 1 else self._ws.state.renamed.get(part_id(page, part)) or part_path(path, part)

    def _wanted_names(self, keys: Mapping[str, str]) -> dict[str, tuple[str, str]]:
        ws, wiki = self._ws, self._ws.settings.wiki
        wanted = {
            source: (f"{wiki}/sources/{source_stem(info.path)}", info.path) for source, info in ws.index.sources.items()
        }
        for page, key in keys.items():
            wanted[page] = (f"{wiki}/topics/{slug(self.topics.vocabulary.topics[key].name) or page}", key)
        for filed in ws.state.questions.values():
            wanted[filed.id] = (f"{wiki}/answers/{slug(filed.text) or filed.id}", filed.id)
        return wanted

    def _merged_topics(self) -> dict[str, str]:
        phrases = self.topics.vocabulary.phrases
        return {topic_id(phrase): topic_id(topic) for phrase, topic in phrases.items() if phrase != topic}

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
