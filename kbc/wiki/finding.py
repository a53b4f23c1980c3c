"""The page that a user means by a name."""

from pathlib import Path

from kbc.errors import UsageError
from kbc.store.manifest import PageKind
from kbc.wiki.survey import FoundPage, Survey
from kbc.workspace import Workspace


def page_hash(found: FoundPage) -> str:
    return (found.sha256 or "")[:12]


def find_page(ws: Workspace, survey: Survey, name: str | Path) -> FoundPage:
    """By path, id, title, alias, file name, or the path of its source."""
    text = name.as_posix() if isinstance(name, Path) else name.strip()
    pages = [found for found in survey.values() if found.path]
    absolute = Path(text).resolve() if "\0" not in text else Path()
    inside = absolute.relative_to(ws.root).as_posix() if absolute.is_relative_to(ws.root) else text
    paths = {
        f"{folder}{path}{suffix}"
        for path in (text.replace("\\", "/"), inside)
        for folder in ("", f"{ws.settings.wiki}/")
        for suffix in ("", ".md")
    }
    source = next(
        (ws.index.by_path[path].id for path in (text, inside, f"raw/{text}") if path in ws.index.by_path), None
    )
    folded = text.casefold()
    for matches in (
        [found for found in pages if found.path in paths or found.record.id in (text, source)],
        [found for found in pages if found.record.title == text],
        [found for found in pages if folded in map(str.casefold, (found.record.title, *found.record.aliases))],
        [found for found in pages if str(found.path).rpartition("/")[2] in (folded, f"{folded}.md")],
    ):
        # A topic gathers more than the source of the same name.
        topics = [found for found in matches if found.record.kind == PageKind.TOPIC]
        if len(matches) == 1 or len(topics) == 1:
            return (topics or matches)[0]
        if matches:
            listed = ", ".join(sorted(str(found.path) for found in matches)[:6])
            raise UsageError(f"{text!r} names {len(matches)} pages: {listed}.", "Give the path of one.")
    from difflib import get_close_matches

    labels = [label for found in pages for label in (found.record.title, str(found.path))]
    labels += [label for row in ws.state.user_pages.values() for label in (row["title"], row["path"])]
    close, listing = get_close_matches(text, labels, n=1), "show index" if ws.compiles_a_wiki else "status --json"
    fix = f"Did you mean {close[0]!r}?" if close else f"`kbc search` finds facts, and `kbc {listing}` lists the pages."
    raise UsageError(f"There is no page or fact {text!r}.", fix if labels else "Run `kbc compile` first.")
