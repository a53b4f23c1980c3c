"""Handing each page to what drafts its kind."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from kbc.compiler.articles.names import ArticleNames
from kbc.compiler.drafts import Drafter
from kbc.compiler.topics.table import TopicTable
from kbc.facts import topic_id
from kbc.store.spans import Suppressed
from kbc.wiki.draft import Draft
from kbc.workspace import Workspace

if TYPE_CHECKING:
    from kbc.compiler.articles.drafting import ArticleDrafter


class PageDrafts:
    def __init__(
        self,
        ws: Workspace,
        topics: TopicTable,
        names: ArticleNames,
        paths: Mapping[str, str],
        titles: Mapping[str, str],
    ) -> None:
        self._ws, self._names, self._paths = ws, names, paths
        self.suppressed = Suppressed(ws.index, ws.state.suppressed)
        # A topic that became an article is linked as that.
        taken_over = {topic_id(key): article for key, article in names.taken_over.items()}
        linked = {topic: paths[article] for topic, article in taken_over.items()} | dict(paths)
        named = {topic: titles[article] for topic, article in taken_over.items()} | dict(titles)
        self._embedded = Drafter(ws, topics, linked, named, self.suppressed)
        self._topic_of = {article: key for key, article in sorted(names.taken_over.items())}

    @cached_property
    def _articles(self) -> "ArticleDrafter":
        from kbc.compiler.articles.drafting import ArticleDrafter

        return ArticleDrafter(self._ws, self._names, self._paths, self.suppressed)

    def of(self, page: str, topic: str | None) -> Draft:
        ws = self._ws
        if article := self._names.pages.get(page):
            if article.is_prose or page not in self._topic_of:
                return self._articles.page(article)
            listed = self._embedded.topic(self._topic_of[page])
            return replace(
                listed,
                family=page,
                page_kind=article.kind,
                title=article.title,
                aliases=sorted({*listed.aliases, *article.aliases}),
            )
        if topic is not None:
            return self._embedded.topic(topic)
        if page not in ws.index.sources:
            return self._embedded.answer(ws.state.questions[page])
        draft = self._embedded.source(ws.index.sources[page])
        if ws.articles.ids():
            self._articles.open_source_page(draft)
        return draft
