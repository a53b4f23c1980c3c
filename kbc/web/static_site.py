"""`kbc export site`."""

from pathlib import Path

from kbc.browse.catalogue import Catalogue
from kbc.browse.destination import Files, write_export
from kbc.browse.llms_txt import llms_txt
from kbc.browse.views import Views
from kbc.guard import opening
from kbc.progress import Progress
from kbc.results.export import ExportResult
from kbc.web.addresses import Links
from kbc.web.site import Site
from kbc.workspace import Workspace


def export_site(root: Path, folder: str | Path, progress: Progress) -> ExportResult:
    return opening.read(root, progress, lambda ws: write_export(ws, "site", folder, _files(ws)))


def _files(ws: Workspace) -> Files:
    views = Views(ws, Catalogue(with_adopted=True))
    site = Site(views, static=True)
    yield "llms.txt", llms_txt(ws, views.wiki, Links(views, "llms.txt").page)
    files = list(site.files())
    for done, file in enumerate(files, 1):
        if (data := site.render(file)) is not None:
            yield file, data
        ws.progress("Exporting", done, len(files))
