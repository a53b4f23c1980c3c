"""The user's page that a name means."""

from pathlib import Path

from kbc.adoption.pages import UserPage
from kbc.adoption.wiki import UserWiki
from kbc.errors import UsageError
from kbc.wiki.finding import find_page
from kbc.wiki.survey import Survey


def path_in_base(root: Path, name: str | Path) -> str:
    text = (name.as_posix() if isinstance(name, Path) else name.strip()).replace("\\", "/")
    absolute = Path(text).resolve() if "\0" not in text else Path()
    return absolute.relative_to(root).as_posix() if absolute.is_relative_to(root) else text


def page_id(wiki: UserWiki, survey: Survey, name: str | Path) -> str:
    """Of a page of either owner."""
    page = find_user_page(wiki, name)
    return page.id if page else find_page(wiki.ws, survey, name).record.family


def find_user_page(wiki: UserWiki, name: str | Path) -> UserPage | None:
    """By path, id, title, alias or file name. None leaves the name to kbc's own pages."""
    adoption, text = wiki.ws.state.adoption, str(name).strip().replace("\\", "/")
    if adoption is None:
        return None
    spellings = (text, f"{adoption['folder']}/{text}", path_in_base(wiki.ws.root, name))
    paths, folded = {path + suffix for path in spellings for suffix in ("", ".md")}, text.casefold()
    if not paths.isdisjoint(wiki.kbcs):
        return None
    present = [page for page in wiki.pages if page.exists]
    for matches in (
        [page for page in wiki.pages if page.path in paths or page.id == text][:1],
        [page for page in present if folded == page.title.casefold()],
        [page for page in present if folded in (Path(page.path).stem.casefold(), Path(page.path).name.casefold())],
        [page for page in present if page.row and folded in map(str.casefold, page.row.get("aliases", ()))],
    ):
        if len(matches) > 1:
            listed = ", ".join(page.path for page in matches[:6])
            raise UsageError(f"{text!r} names {len(matches)} pages: {listed}.", "Give the path of one.")
        if matches:
            return matches[0]
    return None
