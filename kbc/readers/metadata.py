"""Title, author, date and address, from front matter and mail-style headers."""

import datetime
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from kbc.markdown.front_matter import find_front_matter, split_entries
from kbc.markdown.wikilinks import WIKILINK, shown_text

_KEYS = {
    "title": ("title", "subject", "headline"),
    "author": ("author", "authors", "speaker", "speakers", "creator", "by", "from", "channel"),
    "date": ("published", "date", "date_published", "datepublished", "upload_date", "pubdate", "created"),
    "url": ("url", "source", "link", "source_url", "canonical"),
}
_NUMBERING = re.compile(r"[A-Z]{2,5}")
_HOUSEKEEPING = re.compile(r"content-.*|mime-.*|x-.*|message-id|received|post-history|discussions-to|last-modified")
_APP_SETTING = re.compile(r"cssclass(?:es)?|layout|permalink|slug|publish|draft|toc|uu?id|.*-plugin|sidebar_\w+")
_TEMPLATE_CODE = re.compile(r"<%|\{\{")
_FIELD = re.compile(r":?([A-Za-z][\w-]{0,30}):(?:[ \t]+|(?=\n))(.*(?:\n[ \t]+\S.*)*)(?:\n|\Z)")

_FRONT_MATTER_LINE = re.compile(r"[\"']?\w[\w .\"'/-]{0,40}(?::(?:\s|$)|\s*=)|[\s#\[\]}-]|$")
_MONTHS = "january february march april may june july august september october november december"
_DATE_FORMS = (
    r"(?P<y>\d{4})[-/.:年](?P<m>\d\d?)[-/.:月](?P<d>\d\d?)(?:日|[T ].*)?",
    r"(?:[A-Za-z]+,? )?(?P<d>\d\d?)(?:st|nd|rd|th)?[- ](?P<m>[A-Za-z]{3,9})\.?,?[- ](?P<y>\d{4})(?:,? \d\d?:.*)?",
    r"(?:[A-Za-z]+,? )?(?P<m>[A-Za-z]{3,9})\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{4})(?:,? \d\d?:.*)?",
)


@dataclass(slots=True)
class Metadata:
    title: str = ""
    author: str = ""
    date: str = ""
    url: str = ""
    only_speaker: str = ""
    """Who gives the talk, if exactly one person is named."""
    properties: list[tuple[str, tuple[int, int]]] = field(default_factory=list)
    """The rest of the front matter: "name: value", and its span in the file."""

    def fill(self, fields: Mapping[str, str]) -> set[str]:
        """Sets what is still unknown from fields with lower-case names, and returns the names that it used."""
        used = set()
        speakers = re.sub(r" *\([^()]*\)", "", fields.get("speaker") or fields.get("speakers", "")).strip()
        if not re.search(r",|&| and ", speakers):
            self.only_speaker = self.only_speaker or speakers
        for attribute, keys in _KEYS.items():
            for key in keys:
                value = fields.get(key, "").strip()
                if attribute == "url" and not value.startswith(("http://", "https://")):
                    continue
                if value and not getattr(self, attribute):
                    setattr(self, attribute, _without_addresses(value) if attribute == "author" else value)
                    used.add(key)
        return used


def iso_date(written: str) -> str:
    """ISO 8601 if the form leaves no doubt; otherwise as written."""
    written = " ".join(written.split())
    for form in _DATE_FORMS:
        if found := re.fullmatch(form, written):
            month = found["m"].lower()
            named = next((at for at, full in enumerate(_MONTHS.split(), 1) if full.startswith(month)), 0)
            try:
                return datetime.date(int(found["y"]), named or int(month), int(found["d"])).isoformat()
            except ValueError:
                break
    return written


def read_front_matter(text: str, metadata: Metadata) -> int:
    """Returns where the body starts. Prose between two rules is not front matter."""
    found = find_front_matter(text[:100_000])
    if not found.end or not all(_FRONT_MATTER_LINE.match(line) for line in found.text.split("\n")):
        return 0
    simple = re.findall(r"(?m)^[\"']?(\w[\w .-]*)[\"']?[ \t]*[:=][ \t]*(.*)", found.text)
    if found.text.strip() and not simple:
        return 0
    fields = _yaml_mapping(found.text) or {key: value.strip().strip("\"'") for key, value in simple}
    values = {str(key).strip().lower(): flat_value(value) for key, value in fields.items()}
    values = {key: value for key, value in values.items() if value and not _TEMPLATE_CODE.search(value)}
    used = metadata.fill(values)
    for entry in [] if found.is_toml else split_entries(found.text)[1]:
        key, start = entry.key.lower(), found.start + entry.start
        if key in values and key not in used and not _APP_SETTING.fullmatch(key):
            text = f"{entry.key.replace('_', ' ')}: {values[key]}"
            metadata.properties.append((text, (start, start + len(entry.text))))
    return found.end


def read_header(text: str, metadata: Metadata, clean: Callable[[str], str]) -> tuple[int, str]:
    """Reads "Name: value" lines at the top. Returns where the body starts, and the other fields as a row."""
    position = len(text) - len(text.lstrip("\n"))
    fields: dict[str, str] = {}
    while (found := _FIELD.match(text, position)) and found[1] not in fields:
        fields[found[1]] = clean(found[2])
        position = found.end()
    lowered = {key.lower(): value for key, value in fields.items()}
    known = lowered.keys() & {"title", "subject", "author", "authors", "date", "created"}
    if len(fields) < 2 or not known or text[position : position + 80].partition("\n")[0].strip():
        return 0, ""
    used = metadata.fill(lowered)
    label, number = next(iter(fields.items()))
    if _NUMBERING.fullmatch(label) and number.isdecimal():
        metadata.title = f"{label} {int(number)}: {metadata.title}".rstrip(": ")
        used.add(label.lower())
    others = (
        f"{key}: {_without_addresses(value)}"
        for key, value in fields.items()
        if value and key.lower() not in used and not _HOUSEKEEPING.fullmatch(key.lower()) and value[0] != "$"
    )
    return position, "; ".join(others)


def _yaml_mapping(block: str) -> dict[object, object] | None:
    if block.count("[") + block.count("{") + block.count("- ") > 2000:
        return None  # the C parser recurses without a limit
    from kbc.markdown.metadata import read_metadata

    return read_metadata(block, as_text=True)


def flat_value(value: object, depth: int = 0) -> str:
    if isinstance(value, dict) and depth < 3:
        return flat_value(value.get("name"), depth + 1)
    if isinstance(value, list) and depth < 3:
        return ", ".join(filter(None, (flat_value(item, depth + 1) for item in value[:30])))
    if not isinstance(value, str) or value in ("null", "~"):
        return ""
    return WIKILINK.sub(shown_text, value[:2000])


def _without_addresses(people: str) -> str:
    return re.sub(r" ?<[^<>]*(?:@| at )[^<>]*>", "", people).strip(" ,") or people
