"""What the edits since a commit deleted or altered."""

from contextlib import suppress

from kbc.audit.folders import Folders
from kbc.audit.git import Repository
from kbc.audit.pages import WikiPage, read_wiki_page
from kbc.errors import SourceError
from kbc.results import FactChange
from kbc.wiki.contents import Contents, PageContents, Said, diff_contents
from kbc.wiki.statements import Statement

_RENAMED = 0.5


def changes_since(folders: Folders, ref: str, pages: dict[str, WikiPage]) -> list[FactChange]:
    """By page. A statement that moved to another page is no change."""
    old = {}
    for path, data in Repository(folders, ref).pages():
        with suppress(SourceError):
            old[path] = read_wiki_page(path, data)
    new_pages = [page for path, page in pages.items() if path not in old]
    before = {path if path in pages else _renamed(page, new_pages): page for path, page in old.items()}
    changes = diff_contents(_contents(before), _contents(pages))
    arrived = {change.new for change in changes}
    return [change for change in changes if change.old and change.old not in arrived]


def _renamed(page: WikiPage, new_pages: list[WikiPage]) -> str:
    """Claims the new page that has most of this one's statements."""
    texts = {claim.text for claim in page.claims}
    for at, other in enumerate(new_pages):
        if sum(claim.text in texts for claim in other.claims) >= _RENAMED * len(texts) > 0:
            return new_pages.pop(at).path
    return page.path


def _contents(pages: dict[str, WikiPage]) -> Contents:
    return {
        path: PageContents(
            page.title,
            "",
            [
                Said(Statement("sentence", claim.text, claim.text, line=claim.line), path, "", False)
                for claim in page.claims
            ],
        )
        for path, page in pages.items()
    }
