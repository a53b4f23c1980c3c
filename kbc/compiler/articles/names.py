"""Which articles have a page, what they are called, and where a text names one."""

from collections.abc import Mapping
from functools import cached_property

from kbc.compiler.topics.phrases import Matcher, common_key, key_of
from kbc.compiler.topics.table import TopicTable
from kbc.facts import short_id, topic_id
from kbc.markdown.inline import Link
from kbc.store.articles import Article, Passage
from kbc.workspace import Workspace


class ArticleNames:
    def __init__(self, ws: Workspace, topics: TopicTable) -> None:
        self._ws, self._topics = ws, topics
        self.pages = {
            article.id: article
            for article in ws.articles
            if article.role == "kept" or (article.role == "subject" and self._has_a_page(article))
        }
        self._subjects = [article for article in self.pages.values() if article.role == "subject"]

    @cached_property
    def digest(self) -> str:
        """Changes whenever a link between pages may."""
        names = (f"{one.id} {one.kind} {one.title} {one.aliases} {one.is_prose}" for one in self.pages.values())
        return short_id(*names, *sorted(self.listed_topics)) if self.pages else ""

    @cached_property
    def taken_over(self) -> dict[str, str]:
        """Leads from the key of an embedded topic to the id of the article on the same subject."""
        named = ((name, article.id) for article in self._subjects for name in (*article.aliases, article.title))
        found = {self._topics.matcher.topic_of(name, {}): article for name, article in named}
        found |= {key: topic_id(key) for key in self._topics.paged if topic_id(key) in self.pages}
        return {key: article for key, article in found.items() if key is not None and key in self._topics.paged}

    @cached_property
    def listed_topics(self) -> set[str]:
        """The embedded topics that keep their lists: all, until the model has shown that it can do better."""
        written = [article for article in self._subjects if article.inputs]
        read = sum(info.complete for info in self._ws.index.sources.values())
        prose = sum(article.is_prose for article in written)
        is_proven = 2 * prose > len(self._subjects) and 2 * read >= len(self._ws.index.sources)
        rest = self._topics.paged - self.taken_over.keys()
        return {key for key in rest if not is_proven or self._topics.vocabulary.topics[key].standing == "wanted"}

    def is_shown_as_a_fact(self, article: Article, passage: Passage) -> bool:
        """Until it is written, only a model's word ties a passage to a subject that it does not name."""
        stems = f" {common_key(' '.join(passage.span['sentences']))} "
        names = (article.title.partition(" (")[0], *article.aliases)
        return article.role == "kept" or any(f" {common_key(name)} " in stems for name in names)

    def of_source(self, source: str) -> list[Article]:
        return self._by_source.get(source, [])

    def links(self, text: str, paths: Mapping[str, str], on: Article) -> list[Link]:
        found = self._matcher.find(text, self._homonyms(on.sources))
        return [(start, end, paths[page]) for start, end, page in found if page != on.id and page in paths]

    def named_in(self, text: str, source: str) -> list[str]:
        """The keys of the topics with a page that a text from this source names, in order."""
        articles = [page for _, _, page in self._matcher.find(text, self._homonyms([source]))]
        topics = self._topics.named_in(text, source)
        articles += [self.taken_over[key] for key in topics if key in self.taken_over]
        keys = [self.pages[page].key for page in articles] + [key for key in topics if key in self.listed_topics]
        return list(dict.fromkeys(keys))

    def _has_a_page(self, article: Article) -> bool:
        return article.is_prose or any(self.is_shown_as_a_fact(article, passage) for passage in article.passages)

    @cached_property
    def _by_source(self) -> dict[str, list[Article]]:
        found: dict[str, list[Article]] = {}
        for article in self._subjects:
            for source in article.sources:
                found.setdefault(source, []).append(article)
        return found

    @cached_property
    def _matcher(self) -> Matcher:
        plain = [article for article in self._subjects if " (" not in article.key]
        names = [(alias, one) for one in plain for alias in one.aliases] + [(one.title, one) for one in plain]
        return Matcher({_key(name, article): article.id for name, article in names})

    def _homonyms(self, sources: list[str]) -> dict[str, str]:
        """A name of several subjects means the one that the same sources discuss."""
        near = list({one.id: one for source in sources for one in self.of_source(source) if " (" in one.key}.values())
        keys = [_key(one.title.partition(" (")[0], one) for one in near]
        return {key: one.id for key, one in zip(keys, near, strict=True) if keys.count(key) == 1}


def _key(name: str, article: Article) -> str:
    """The project Pi is not the number, so a name of one word that is no concept keeps its capitals."""
    return key_of(name, proper=article.kind != "concept")
