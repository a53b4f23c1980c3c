"""The user's pages in the form in which two wikis are compared."""

from collections.abc import Container

from kbc.adoption.pages import text_of
from kbc.adoption.sources import parse
from kbc.wiki.contents import PageContents, Said
from kbc.wiki.statements import Statement


def contents_of(path: str, data: bytes, corrupted: Container[str] = ()) -> PageContents:
    page = parse(path, text_of(data))
    said = [
        Said(Statement("sentence", claim.text, claim.text, line=claim.line), path, "", claim.text not in corrupted)
        for claim in page.claims
    ]
    return PageContents(page.title, "", said)
