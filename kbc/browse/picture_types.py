"""The kinds of image that a browser shows."""

import posixpath

_TYPES = {
    "png": "image/png",
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "gif": "image/gif",
    "webp": "image/webp",
    "avif": "image/avif",
    "bmp": "image/bmp",
    "svg": "image/svg+xml",
}


def picture_type(path: str) -> str:
    return _TYPES.get(posixpath.splitext(path)[1][1:].lower(), "")
