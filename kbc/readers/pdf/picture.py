"""A photograph, screenshot or scan of text, read by OCR and laid out like the pages of a PDF."""

import io
from typing import Any

from kbc.document import Document
from kbc.errors import SourceError
from kbc.readers import extension, ocr
from kbc.readers.builder import Builder
from kbc.readers.limits import MAX_PAGES, MAX_PIXELS, numbered, over_limit
from kbc.readers.pdf.reader import write_pages
from kbc.readers.pdf.scans import mark_as_ocr, scanned_page


def read(name: str, data: bytes) -> Document:
    if not ocr.is_installed():
        raise SourceError(f"{name} is a picture, which only OCR can read.", f"{ocr.INSTALL}, and try again.")
    from PIL import Image

    pages = []
    with Image.open(io.BytesIO(data)) as file:
        # Only TIFF has pages. The frames of other formats are an animation or a preview.
        count = getattr(file, "n_frames", 1) if extension(name) in ("tif", "tiff") else 1
        if count > MAX_PAGES:
            raise over_limit(name, f"{MAX_PAGES:,} pages")
        for frame in range(count):
            file.seek(frame)
            if file.width * file.height > MAX_PIXELS:
                raise over_limit(name, f"{MAX_PIXELS:,} pixels")
            pages.append(scanned_page(_upright_on_white(file)))
    builder = Builder(name)
    textless = write_pages(builder, pages)
    if textless:
        builder.warnings.append(f"No text was found{' on ' + numbered('page', textless) if count > 1 else ''}.")
    return mark_as_ocr(builder.finish(), list(range(1, count + 1)), paged=count > 1)


def _upright_on_white(picture: Any) -> Any:
    from PIL import Image, ImageOps

    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
