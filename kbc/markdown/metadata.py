"""The values of front matter, read and written with python-frontmatter. Import this late: it loads PyYAML.

No page is loaded and dumped in place, since that would change how its keys were typed.
"""

import re
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

_HANDLER = YAMLHandler()


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


# PyYAML writes YAML 1.1, and would not quote what 1.2 reads as a number, such as the id 123456789e12.
_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"(?:[-+]?\.?\d[\d.]*(?:[eE][-+]?\d+)?|0o[0-7]+)$"), list("-+.0123456789")
)


def read_metadata(front: str, *, as_text: bool = False) -> dict[Any, Any] | None:
    """None unless it is a mapping. With `as_text` every value stays a string, so `No` and `2024-13-01` survive."""
    options = {"Loader": getattr(yaml, "CBaseLoader", yaml.BaseLoader)} if as_text else {}
    try:
        keys = _HANDLER.load(front, **options)
    except (yaml.YAMLError, ValueError):
        return None
    return {} if keys is None else keys if isinstance(keys, dict) else None


def with_front_matter(keys: dict[str, Any], body: str) -> bytes:
    front = _HANDLER.export(keys, Dumper=_Dumper, sort_keys=False, width=10**6) if keys else ""
    return ((front and f"---\n{front}\n---\n") + body.strip("\n") + "\n").encode("utf-8", "replace")
