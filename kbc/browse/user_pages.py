"""One of the user's own pages as it stands, with each statement's evidence."""

from bisect import bisect_right

from kbc.adoption.pages import UserPage
from kbc.adoption.wiki import UserWiki
from kbc.browse.catalogue import Listed
from kbc.browse.pages import OpenPage, OutsideEdit, ShownStatement, rows_of
from kbc.markdown.front_matter import find_front_matter
from kbc.wiki.page import read_page
from kbc.wiki.statements import parse_statements

_FAULTS = {"corrupted": "Changed away from its source", "shortened": "Shortened", "unsupported": "Not supported"}


def open_user_page(wiki: UserWiki, user_page: UserPage, listed: Listed) -> OpenPage:
    file, start = read_page(user_page.data), find_front_matter(user_page.text).end
    # Here a heading "Notes" is like any other.
    file.body, file.body_line, file.reader.notes = user_page.text[start:], 1, ""
    page = OpenPage(listed, file, wiki.rounds(user_page), user_page.has_new_edit, wiki.fidelity(user_page))
    page.statements = [ShownStatement(one, rows_of(one, file)) for one in parse_statements(file.body)]
    starts = [start + shown.statement.start for shown in page.statements]
    for found in next(wiki.statements([user_page])):
        if not (at := bisect_right(starts, found.start)):
            continue
        shown = page.statements[at - 1]
        shown.evidence = found.facts
        if found.standing in _FAULTS:
            shown.edit = OutsideEdit(shown.rows, found.text, False, found.note, named=_FAULTS[found.standing])
            page.edits.append(shown.edit)
        else:
            shown.standing, shown.doubt = found.standing, found.note
    faults = wiki.faults(user_page).values()
    page.deleted = [fault["old"] for fault in faults if fault["kind"] == "deletion" and not fault["new"]]
    return page
